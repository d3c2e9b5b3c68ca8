//! TCP over loopback, with both ends of every connection on one thread.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};

use harness::{Case, Row, Stopwatch, Target, cases};

const CONNECTIONS: u64 = 64;
/// Larger than a message, as a server's is: a short read shows that the socket is drained.
const BUFFER: usize = 256;
const MESSAGE: [u8; 64] = [0x5a; 64];

pub fn rows() -> Vec<Row> {
    [echo(), bulk(), connect()].map(|row| row.target(Target::WithinPercent(10.0))).into()
}

/// Cases in which `server` and `client` drive the two ends of each connection for some rounds. The
/// client returns how many echoes were right.
macro_rules! echoes {
    ($contenders:tt, |$stream:ident, $rounds:ident| $server:block $client:block) => {
        cases!($contenders, |ops| rt::run_with_io(async move {
            use rt::{AsyncReadExt as _, AsyncWriteExt as _};
            let $rounds = ops / CONNECTIONS;
            let (mut servers, mut clients) = (Vec::new(), Vec::new());
            for [client, mut $stream] in
                connections(true).into_iter().map(|ends| ends.map(rt::socket))
            {
                servers.push(rt::spawn(async move { ($server, $stream) }));
                let mut $stream = client;
                clients.push(rt::spawn(async move { ($client, $stream) }));
            }
            // As with the bare calls, opening and closing the sockets is not timed.
            let (stopwatch, mut ended) = (Stopwatch::start(), Vec::new());
            for client in clients {
                ended.push(rt::joined(client.await));
            }
            let cost = stopwatch.per(ops);
            assert_eq!(ended.iter().map(|(echoes, _)| echoes).sum::<u64>(), ops);
            cost
        }))
    };
}

fn echo() -> Row {
    let mut cases = echoes!([chaski, tokio, smol], |stream, rounds| {
        let mut buffer = [0; BUFFER];
        for _ in 0..rounds {
            let length = stream.read(&mut buffer).await.unwrap();
            stream.write_all(&buffer[..length]).await.unwrap();
        }
    } {
        let (mut buffer, mut echoes) = ([0; BUFFER], 0);
        for _ in 0..rounds {
            stream.write_all(&MESSAGE).await.unwrap();
            let length = stream.read(&mut buffer).await.unwrap();
            echoes += u64::from(buffer[..length] == MESSAGE);
        }
        echoes
    });
    // A completion-based runtime takes the buffer, and gives it back.
    cases.extend(echoes!([monoio, compio], |stream, rounds| {
        let mut buffer = Vec::with_capacity(BUFFER);
        for _ in 0..rounds {
            buffer.clear();
            buffer = rt::buffer(stream.read(buffer).await);
            buffer = rt::buffer(stream.write_all(buffer).await);
        }
    } {
        let (mut buffer, mut echoes) = (Vec::with_capacity(BUFFER), 0);
        buffer.extend(MESSAGE);
        for _ in 0..rounds {
            buffer = rt::buffer(stream.write_all(buffer).await);
            buffer.clear();
            buffer = rt::buffer(stream.read(buffer).await);
            echoes += u64::from(buffer == MESSAGE);
        }
        echoes
    }));
    cases.push(Case::new("system_calls", bare_echo));
    Row::new("socket/echo", "TCP echo, 64 connections of 64 bytes", 6400, cases)
}

fn connections(nonblocking: bool) -> Vec<[TcpStream; 2]> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let connect = |_| {
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        [client, listener.accept().unwrap().0].map(|stream| {
            stream.set_nodelay(true).unwrap();
            stream.set_nonblocking(nonblocking).unwrap();
            stream
        })
    };
    (0..CONNECTIONS).map(connect).collect()
}

/// The four calls that an echo needs, and no waiting: the limit for a runtime that makes them.
fn bare_echo(ops: u64) -> f64 {
    let mut pairs = connections(false);
    let stopwatch = Stopwatch::start();
    for _ in 0..ops / CONNECTIONS {
        for [client, server] in &mut pairs {
            let (mut request, mut echo) = ([0; MESSAGE.len()], [0; MESSAGE.len()]);
            client.write_all(&MESSAGE).unwrap();
            server.read_exact(&mut request).unwrap();
            server.write_all(&request).unwrap();
            client.read_exact(&mut echo).unwrap();
            assert_eq!(echo, MESSAGE);
        }
    }
    stopwatch.per(ops)
}

/// One connection, with the writer and the reader as two tasks.
fn bulk() -> Row {
    const BLOCK: usize = 64 << 10;
    let cases = cases!([chaski, tokio, smol], |ops| rt::run_with_io(async move {
        use rt::{AsyncReadExt as _, AsyncWriteExt as _};
        let [mut near, mut far] = connections(true).swap_remove(0).map(rt::socket);
        let (block, mut buffer, mut total) = (vec![1; BLOCK], vec![0; BLOCK], 0);
        let stopwatch = Stopwatch::start();
        rt::detach(async move {
            for _ in 0..ops {
                near.write_all(&block).await.unwrap();
            }
        });
        while let length @ 1.. = far.read(&mut buffer).await.unwrap() {
            total += length;
        }
        assert_eq!(total, ops as usize * BLOCK);
        stopwatch.per(ops)
    }));
    Row::new("socket/bulk", "64 KiB through one TCP connection", 2048, cases)
}

fn connect() -> Row {
    let cases = cases!([chaski, tokio, smol], |ops| rt::run_with_io(async move {
        use rt::{AsyncReadExt as _, AsyncWriteExt as _};
        let any_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        let listener = rt::TcpListener::bind(any_port).await.unwrap();
        let (address, stopwatch) = (listener.local_addr().unwrap(), Stopwatch::start());
        rt::detach(async move {
            for _ in 0..ops {
                listener.accept().await.unwrap().0.write_all(&MESSAGE).await.unwrap();
            }
        });
        for _ in 0..ops {
            let (mut stream, mut greeting) =
                (rt::TcpStream::connect(address).await.unwrap(), vec![]);
            stream.read_to_end(&mut greeting).await.unwrap();
            assert_eq!(greeting, MESSAGE);
        }
        stopwatch.per(ops)
    }));
    Row::new("socket/connect", "TCP connection opened, greeted and closed", 200, cases)
}
