//! Files that the system has in its cache.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};

use harness::{Case, Row, Stopwatch, Target, cases};

use crate::contenders;

const BLOCK: usize = 64 << 10;

pub fn rows() -> Vec<Row> {
    vec![
        read_file().target(Target::WithinPercent(10.0)),
        lines(),
        read_small(),
        write::<BLOCK>("file/write", "write 64 KiB to a file", 1000),
        write::<64>("file/write-small", "write 64 bytes to a file", 2000),
    ]
}

fn read_file() -> Row {
    let mut cases = cases!([chaski, tokio, smol], |ops| rt::run(async move {
        let (mut file, mut buffer, mut sum) = (rt::file(cached_file(ops)), vec![0; BLOCK], 0);
        let stopwatch = Stopwatch::start();
        while let length @ 1.. = rt::AsyncReadExt::read(&mut file, &mut buffer).await.unwrap() {
            sum += touch(&buffer[..length]);
        }
        let cost = stopwatch.per(ops);
        assert_eq!(sum, ops * touch(&[1; BLOCK]));
        cost
    }));
    cases.push(Case::new("system_calls", |ops| {
        let (mut file, mut buffer, mut sum) = (cached_file(ops), vec![0; BLOCK], 0);
        let stopwatch = Stopwatch::start();
        while let length @ 1.. = file.read(&mut buffer).unwrap() {
            sum += touch(&buffer[..length]);
        }
        let cost = stopwatch.per(ops);
        assert_eq!(sum, ops * touch(&[1; BLOCK]));
        cost
    }));
    Row::new("file/read", "read 64 KiB of a cached 128 MiB file", 2048, cases)
}

fn cached_file(blocks: u64) -> File {
    let mut file = tempfile::tempfile().unwrap();
    (0..blocks).for_each(|_| file.write_all(&[1; BLOCK]).unwrap());
    file.rewind().unwrap();
    file
}

/// The least that a reader does: look at every cache line.
fn touch(bytes: &[u8]) -> u64 {
    bytes.iter().step_by(64).map(|&byte| u64::from(byte)).sum()
}

fn lines() -> Row {
    const LINE: &str = "2031-04-17T09:41:07Z,checkout,eu-north,200,17.25,ok";
    fn log(lines: u64) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(format!("{LINE}\n").repeat(lines as usize).as_bytes()).unwrap();
        file.rewind().unwrap();
        file
    }
    /// Times the reading of `$lines`, whose `$next` line is an `Option<String>`.
    macro_rules! counted {
        ($ops:ident, $lines:ident = $open:expr, $next:expr) => {{
            let (mut $lines, stopwatch, mut right) = ($open, Stopwatch::start(), 0);
            while let Some(line) = $next {
                right += u64::from(line == LINE);
            }
            assert_eq!(right, $ops);
            stopwatch.per($ops)
        }};
    }
    let cases = vec![
        Case::new("chaski", |ops| {
            use chaski::iter::AsyncFallibleIterator;
            let file = contenders::chaski::file(log(ops));
            contenders::chaski::run(async move {
                counted!(ops, lines = chaski::io::lines(file), lines.advance().await.unwrap())
            })
        }),
        Case::new("tokio", |ops| {
            use tokio::io::{AsyncBufReadExt, BufReader};
            let file = BufReader::with_capacity(BLOCK, contenders::tokio::file(log(ops)));
            contenders::tokio::run(async move {
                counted!(ops, lines = file.lines(), lines.next_line().await.unwrap())
            })
        }),
        Case::new("loop", |ops| {
            let file = BufReader::with_capacity(BLOCK, log(ops));
            counted!(ops, lines = file.lines(), lines.next().transpose().unwrap())
        }),
    ];
    Row::new("file/lines", "line of a file", 500_000, cases).target(Target::WithinPercent(10.0))
}

fn read_small() -> Row {
    let cases = cases!([chaski, tokio, smol], async |ops| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&[1; 1000]).unwrap();
        let stopwatch = Stopwatch::start();
        for _ in 0..ops {
            assert_eq!(rt::fs::read(file.path()).await.unwrap(), [1; 1000]);
        }
        stopwatch.per(ops)
    });
    Row::new("file/read-small", "read a whole file of 1 KB", 1000, cases).target(Target::Times(1.0))
}

fn write<const SIZE: usize>(name: &str, about: &str, ops: u64) -> Row {
    let cases = cases!([chaski, tokio, smol], async |ops| {
        use rt::AsyncWriteExt as _;
        let (file, bytes) = (tempfile::tempfile().unwrap(), vec![1; SIZE]);
        let (mut writer, stopwatch) = (rt::file(file.try_clone().unwrap()), Stopwatch::start());
        for _ in 0..ops {
            writer.write_all(&bytes).await.unwrap();
        }
        writer.flush().await.unwrap();
        let cost = stopwatch.per(ops);
        assert_eq!(file.metadata().unwrap().len(), ops * SIZE as u64);
        cost
    });
    Row::new(name, about, ops, cases).target(Target::TimesTokio(1.0))
}
