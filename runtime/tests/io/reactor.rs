//! Edges, reused descriptors, fairness, and sockets that change runtimes.

use std::io::{PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::Duration;

use chaski::Runtime;
use chaski::net::{Pollable, TcpListener, TcpStream, UdpSocket, UnixDatagram, UnixStream};
use chaski::task::{spawn, yield_now};
use chaski::time::{Instant, sleep, timeout};
use futures::{AsyncReadExt, AsyncWriteExt};

use crate::fixtures::{ANY_PORT, connection, pattern, run};
use crate::support::{Manual, ms, with_time_limit};

/// Lets the reactor take every event that has happened so far.
async fn take_events() {
    sleep(ms(5)).await;
}

#[test]
fn the_rest_of_the_data_arrives_without_another_event() {
    run(async || {
        let (mut client, mut server) = connection().await;
        drop(Manual::waiting(server.read(&mut [0; 4])));
        client.write_all(b"0123456789").await?;
        take_events().await;
        for expected in [4, 4, 2] {
            assert_eq!(server.read(&mut [0; 4]).await?, expected);
        }
        Ok(())
    });
}

#[test]
fn an_end_of_stream_that_came_with_the_data_is_seen() {
    run(async || {
        let (mut client, mut server) = connection().await;
        client.write_all(b"last words").await?;
        client.close().await?;
        take_events().await;
        assert_eq!(server.read(&mut [0; 64]).await?, 10);
        assert_eq!(server.read(&mut [0; 64]).await?, 0);
        Ok(())
    });
}

#[test]
fn data_behind_an_urgent_byte_is_seen() {
    run(async || {
        let (mut client, mut server) = connection().await;
        client.write_all(b"before").await?;
        socket2::SockRef::from(&client).send_out_of_band(b"!")?;
        client.write_all(b"after").await?;
        take_events().await;
        assert_eq!(server.read(&mut [0; 64]).await?, 6);
        assert_eq!(server.read(&mut [0; 64]).await?, 5);
        Ok(())
    });
}

#[test]
fn closing_either_end_of_a_pipe_wakes_the_other() {
    run(async || {
        let (reader, writer) = std::io::pipe()?;
        let mut reader = Pollable::new(reader)?;
        let reading = spawn(async move { reader.read(&mut [0; 8]).await });
        take_events().await;
        drop(writer);
        assert_eq!(reading.await.unwrap()?, 0);

        let (reader, writer) = std::io::pipe()?;
        let mut writer = Pollable::new(writer)?;
        while timeout(ms(5), writer.write(&[0; 1 << 16])).await.is_ok() {}
        writer.flush().await?;
        let writing = spawn(async move { writer.write_with(|mut pipe| pipe.write(&[0])).await });
        take_events().await;
        drop(reader);
        assert_eq!(writing.await.unwrap().unwrap_err().kind(), std::io::ErrorKind::BrokenPipe);
        Ok(())
    });
}

#[test]
fn an_interrupted_call_is_made_again() {
    run(async || {
        let (reader, _writer) = std::io::pipe()?;
        let mut results = [Err(std::io::ErrorKind::Interrupted.into()), Ok(7)].into_iter();
        assert_eq!(Pollable::new(reader)?.read_with(|_| results.next().unwrap()).await?, 7);
        Ok(())
    });
}

#[test]
fn events_of_a_dropped_descriptors_duplicate_reach_nobody() {
    run(async || {
        let (old, mut old_writer) = std::io::pipe()?;
        let old = Pollable::new(old)?;
        let duplicate = PipeReader::from(old.get_ref().as_fd().try_clone_to_owned()?);
        old_writer.write_all(b"stale")?;
        drop(old);

        let (new, mut new_writer) = std::io::pipe()?;
        let new = Pollable::new(new)?;
        let mut reading = Manual::waiting(new.read_with(|mut pipe| pipe.read(&mut [0; 8])));
        old_writer.write_all(b"stale")?;
        take_events().await;
        assert!(!reading.is_woken());
        new_writer.write_all(b"new")?;
        take_events().await;
        assert_eq!(reading.finish()?, 3);

        // The same open file, under the same number, can be registered again.
        let duplicate = Pollable::new(duplicate)?.into_inner();
        assert_eq!(Pollable::new(duplicate)?.read(&mut [0; 16]).await?, 10);
        Ok(())
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_regular_file_is_refused() {
    run(async || {
        assert!(Pollable::new(tempfile::tempfile()?).is_err());
        Ok(())
    });
}

#[test]
fn a_wait_that_moves_to_another_waker_wakes_that_one() {
    run(async || {
        let (sender, receiver) = UnixDatagram::pair()?;
        let mut buffer = [0; 8];
        let mut receiving = receiver.recv(&mut buffer);
        let first = Manual::waiting(&mut receiving);
        assert_eq!(first.wakers_held(), 1);
        drop(first);
        spawn(async move { sender.send(b"moved").await });
        assert_eq!(receiving.await?, 5);
        Ok(())
    });
}

#[test]
fn a_task_that_only_yields_does_not_keep_sockets_waiting() {
    run(async || {
        spawn(async {
            loop {
                yield_now().await;
            }
        });
        // Long enough for the runtime to conclude that there is nothing to check.
        for _ in 0..1000 {
            yield_now().await;
        }
        let (mut client, mut server) = connection().await;
        let reading = spawn(async move { server.read(&mut [0; 8]).await });
        yield_now().await;
        client.write_all(b"ping").await?;
        assert_eq!(reading.await.unwrap()?, 4);
        Ok(())
    });
}

/// Asserts that a timeout ends a loop around `step`, which never waits.
pub async fn gives_way<T>(mut step: impl AsyncFnMut() -> T) {
    let endless = async {
        loop {
            step().await;
        }
    };
    assert!(timeout(ms(2), endless).await.is_err());
}

#[test]
fn operations_that_are_always_ready_give_way_to_a_timeout() {
    run(async || {
        let (client, mut server) = connection().await;
        drop(client);
        gives_way(async || server.read(&mut [0; 8]).await).await;
        gives_way(async || server.read(&mut []).await).await;
        gives_way(async || server.peek(&mut [0; 8]).await).await;
        gives_way(async || server.write(b"refused").await).await;
        gives_way(async || server.flush().await).await;
        gives_way(async || server.close().await).await;
        gives_way(async || UnixStream::connect("").await).await;
        gives_way(async || TcpStream::connect(&[][..]).await).await;
        gives_way(async || TcpListener::bind(ANY_PORT).await).await;
        let socket = UdpSocket::bind(ANY_PORT).await?;
        gives_way(async || socket.send_to(b"x", socket.local_addr().unwrap()).await).await;
        Ok(())
    });
}

#[test]
fn loopback_traffic_never_lets_the_virtual_clock_jump() {
    for _ in 0..20 {
        chaski::testing::run(async |_| {
            let start = Instant::now();
            let talk = async {
                let (mut client, mut server) = connection().await;
                spawn(async move {
                    let mut request = [0; 2];
                    while server.read_exact(&mut request).await.is_ok() {
                        let length = if request[1] == 0 { 3 << 20 } else { 1 };
                        server.write_all(&pattern(length)).await.unwrap();
                    }
                });
                // Two small writes in a row are what Nagle's algorithm would delay.
                for round in (0..40).rev() {
                    client.write_all(&[0]).await.unwrap();
                    client.write_all(&[round]).await.unwrap();
                    let mut reply = vec![0; if round == 0 { 3 << 20 } else { 1 }];
                    client.read_exact(&mut reply).await.unwrap();
                }
            };
            timeout(Duration::from_secs(1), talk).await.unwrap();
            assert_eq!(start.elapsed(), Duration::ZERO);
        });
    }
}

#[test]
fn the_virtual_clock_waits_for_bytes_that_tcp_holds_back() {
    chaski::testing::run(async |_| {
        let (mut client, mut server) = connection().await;
        // Nagle's algorithm now holds each second write until a delayed acknowledgement.
        client.set_nodelay(false).unwrap();
        for _ in 0..5 {
            client.write_all(b"a").await.unwrap();
            client.write_all(b"b").await.unwrap();
            timeout(ms(1), server.read_exact(&mut [0; 2])).await.unwrap().unwrap();
            server.write_all(b"c").await.unwrap();
            timeout(ms(1), client.read_exact(&mut [0])).await.unwrap().unwrap();
        }
        // With nothing on its way, time moves.
        assert!(timeout(ms(1), server.read(&mut [0])).await.is_err());
    });
}

#[test]
fn a_socket_works_in_whichever_runtime_polls_it() {
    with_time_limit(|| {
        let (sender, receiver) = UnixDatagram::pair().unwrap();
        let exchange = async || {
            let (mut buffer, sending) = ([0; 8], sender.send(b"ping"));
            let (received, _) = chaski::join::join((receiver.recv(&mut buffer), sending)).await;
            assert_eq!(received.unwrap(), 4);
        };
        let (first, second) = (Runtime::new(), Runtime::new());
        for runtime in [&first, &first, &second, &first] {
            runtime.block_on(exchange());
        }
        drop((first, second));
        chaski::block_on(exchange());
    });
}

#[test]
fn a_wait_that_outlives_its_runtime_is_woken_and_goes_on_in_another() {
    let ((sender, receiver), mut buffer) = (UnixDatagram::pair().unwrap(), [0; 8]);
    let (runtime, mut wait) = (Runtime::new(), Manual::new(receiver.recv(&mut buffer)));
    runtime.block_on(async { assert!(wait.poll().is_pending()) });
    drop(runtime);
    sender.as_std().send(b"late").unwrap();
    assert_eq!(chaski::block_on(async { wait.finish() }).unwrap(), 4);
}

#[test]
fn a_waiting_task_gets_its_socket_back_from_another_runtime() {
    with_time_limit(|| {
        let (sender, receiver) = UnixDatagram::pair().unwrap();
        let (receiver, home) = (Rc::new(receiver), Runtime::new());
        let shared = Rc::clone(&receiver);
        let waiting = home.block_on(async {
            let waiting = spawn(async move { shared.recv(&mut [0; 8]).await });
            yield_now().await;
            Some(waiting)
        });
        Runtime::new().block_on(receiver.send(b"borrowed")).unwrap();
        sender.as_std().send(b"ping").unwrap();
        assert_eq!(home.block_on(waiting.unwrap()).unwrap().unwrap(), 4);
    });
}

#[test]
fn without_a_runtime_an_operation_says_so() {
    let (_sender, receiver) = UnixDatagram::pair().unwrap();
    let error = futures::executor::block_on(receiver.recv(&mut [0; 8])).unwrap_err();
    assert!(error.to_string().contains("needs a running chaski runtime"), "{error}");
}
