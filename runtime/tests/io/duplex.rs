//! The pipe in memory.

use std::io::ErrorKind;

use chaski::io::duplex;
use futures::executor::block_on;
use futures::{AsyncReadExt, AsyncWriteExt};

use crate::fixtures::{pattern, run};
use crate::reactor::gives_way;
use crate::support::{Manual, panic_message};

#[test]
fn it_carries_bytes_between_threads_and_executors() {
    run(async || {
        let (mut near, mut far) = duplex(1000);
        let writer = std::thread::spawn(move || block_on(far.write_all(&pattern(100_000))));
        let mut received = Vec::new();
        near.read_to_end(&mut received).await?;
        assert!(received == pattern(100_000));
        writer.join().unwrap()
    });
}

#[test]
fn it_holds_exactly_its_capacity_and_dropped_calls_move_nothing() {
    let (mut near, mut far) = duplex(3);
    let mut buffer = [0; 8];
    drop(Manual::waiting(far.read(&mut buffer)));
    assert_eq!(block_on(near.write(b"abcde")).unwrap(), 3);
    let writing = Manual::waiting(near.write(b"dropped"));
    assert_eq!(block_on(far.read(&mut buffer)).unwrap(), 3);
    assert!(writing.is_woken());
    drop(writing);
    assert_eq!(block_on(far.read(&mut [])).unwrap(), 0);
    Manual::waiting(far.read(&mut buffer));
}

#[test]
fn closing_ends_one_direction_and_dropping_ends_both() {
    let (mut near, mut far) = duplex(1);
    let mut buffer = [0; 8];
    let mut reading = Manual::waiting(far.read(&mut buffer));
    block_on(near.close()).unwrap();
    assert_eq!(reading.finish().unwrap(), 0);
    let mut writing = Manual::waiting(far.write_all(b"ab"));
    drop(near);
    assert_eq!(writing.finish().unwrap_err().kind(), ErrorKind::BrokenPipe);
}

#[test]
fn a_closed_pipe_gives_way_to_a_timeout() {
    run(async || {
        let (mut near, _) = duplex(1);
        gives_way(async || near.read(&mut [0]).await).await;
        gives_way(async || near.write(&[0]).await).await;
        gives_way(async || near.flush().await).await;
        gives_way(async || near.close().await).await;
        Ok(())
    });
}

#[test]
fn no_capacity_is_refused() {
    assert!(panic_message(|| duplex(0)).contains("`capacity` must be positive"));
}
