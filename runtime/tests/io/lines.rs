//! Lines as a source.

use std::io::ErrorKind;

use chaski::io::{BadLine, DEFAULT_MAX_LINE, LineFault, duplex, lines};
use chaski::iter::AsyncFallibleIterator;
use futures::AsyncWriteExt;
use futures::executor::block_on;
use futures::io::{BufReader, repeat};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixtures::run;
use crate::reactor::gives_way;
use crate::support::{Manual, heap};

/// The same job, done on the whole input at once.
fn model(input: &[u8], limit: usize) -> Vec<Result<String, BadLine>> {
    let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
    let judge = |(line, number): (&[u8], u64)| {
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        let bad = |fault| BadLine { number, fault, bytes: line[..line.len().min(limit)].to_vec() };
        if line.len() > limit {
            return Err(bad(LineFault::TooLong(limit)));
        }
        String::from_utf8(line.to_vec()).map_err(|_| bad(LineFault::NotUtf8))
    };
    input.split_inclusive(|&byte| byte == b'\n').zip(1..).map(judge).collect()
}

const PIECES: &[&[u8]] =
    &[b"a", b"bcd", b"\n", b"\r\n", b"\r", b"\xff", b"\xef", "é".as_bytes(), "\u{feff}".as_bytes()];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lines_do_not_depend_on_how_the_bytes_arrive(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14),
        limit in 0_usize..9,
        capacity in 1_usize..20,
    ) {
        let input = pieces.concat();
        let source = lines(BufReader::with_capacity(capacity, &input[..])).max_length(limit);
        let found = source.recoverable().fold(Vec::new(), |all, line| [all, vec![line]].concat());
        prop_assert_eq!(block_on(found).unwrap(), model(&input, limit));
    }
}

#[test]
fn a_bad_line_is_an_error_that_names_it_and_the_next_line_follows() {
    let mut source = lines(&b"good\n\xff\nfar too long\nend"[..]).max_length(4);
    assert_eq!(block_on(source.next()).unwrap().unwrap(), "good");
    for message in ["line 2 is not UTF-8", "line 3 is longer than 4 bytes"] {
        let error = block_on(source.next()).unwrap_err();
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::InvalidData, message));
    }
    assert_eq!(block_on(source.next()).unwrap().unwrap(), "end");
}

#[test]
fn an_endless_line_is_refused_and_then_skipped_in_flat_memory() {
    run(async || {
        let mut source = lines(BufReader::new(repeat(b'x'))).recoverable();
        let fault = source.next().await?.unwrap().unwrap_err().fault;
        assert_eq!(fault, LineFault::TooLong(DEFAULT_MAX_LINE));
        gives_way(async || source.next().await).await;
        let before = heap::live_bytes();
        gives_way(async || source.next().await).await;
        assert_eq!(heap::live_bytes(), before);
        Ok(())
    });
}

#[test]
fn a_dropped_advancement_keeps_its_part_of_the_line() {
    let (mut writer, reader) = duplex(64);
    let mut source = lines(BufReader::new(reader));
    block_on(writer.write_all(b"first half, ")).unwrap();
    drop(Manual::waiting(source.next()));
    block_on(writer.write_all(b"second half\n")).unwrap();
    assert_eq!(block_on(source.next()).unwrap().unwrap(), "first half, second half");
}
