//! Real sockets under virtual time.

use std::io::Write;
use std::time::Duration;

use chaski::net::{TcpListener, TcpStream};
use chaski::task::{spawn, yield_now};
use chaski::testing::{FailureKind, Harness, VirtualClock};
use chaski::time::timeout;
use futures::{AsyncReadExt, AsyncWriteExt};

use crate::support::ms;
use crate::{fails, secs};

fn pair() -> (TcpStream, std::net::TcpStream) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let near = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (TcpStream::from_std(near).unwrap(), listener.accept().unwrap().0)
}

#[chaski::test(seeds = 100)]
async fn two_tasks_talk_over_loopback_with_no_spurious_timeout(clock: VirtualClock) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let listener = TcpListener::from_std(listener).unwrap();
    spawn(async move {
        let (mut peer, _) = listener.accept().await.unwrap();
        let mut byte = [0];
        while peer.read_exact(&mut byte).await.is_ok() {
            peer.write_all(&byte).await.unwrap();
        }
    });
    let talk = async {
        let mut server = TcpStream::connect(address).await.unwrap();
        for number in 0..10 {
            let mut echo = [0];
            server.write_all(&[number]).await.unwrap();
            server.read_exact(&mut echo).await.unwrap();
            assert_eq!(echo, [number]);
        }
    };
    timeout(secs(1), talk).await.unwrap();
    assert_eq!(clock.elapsed(), Duration::ZERO);
}

#[chaski::test]
async fn a_hold_keeps_time_still_for_a_peer_outside(clock: VirtualClock) {
    let (_hold, (mut near, mut far)) = (clock.hold(), pair());
    std::thread::spawn(move || {
        std::thread::sleep(ms(10));
        far.write_all(b"late")
    });
    let mut text = String::new();
    timeout(Duration::from_nanos(1), near.read_to_string(&mut text)).await.unwrap().unwrap();
    assert_eq!((text.as_str(), clock.elapsed()), ("late", Duration::ZERO));
}

#[chaski::test]
async fn a_yielding_task_holds_up_no_socket(_: VirtualClock) {
    let (mut near, mut far) = pair();
    let reader = spawn(async move { near.read_exact(&mut [0]).await });
    yield_now().await;
    far.write_all(b"!").unwrap();
    while !reader.is_finished() {
        yield_now().await;
    }
    reader.await.unwrap().unwrap();
}

#[test]
fn a_read_that_nothing_answers_is_a_deadlock_that_names_the_socket() {
    let outcome = Harness::new().check(async |_| {
        let (mut near, _far) = pair();
        near.read_exact(&mut [0]).await
    });
    let failure = fails(outcome, FailureKind::Deadlock);
    assert!(failure.report().contains("waits for"), "{failure}");
    assert!(failure.report().contains(file!()), "{failure}");
}
