//! TCP and Unix streams, and their listeners.

use std::io::{ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::net::SocketAddr;
use std::rc::Rc;

use chaski::iter::AsyncFallibleIterator;
use chaski::join::join;
use chaski::net::{TcpListener, TcpStream, UnixListener, UnixStream, resolve};
use chaski::task::{spawn, yield_now};
use chaski::time::{sleep, timeout};
use futures::{AsyncReadExt, AsyncWriteExt};
use socket2::{Domain, SockAddr, SockRef, Socket, Type};

use crate::fixtures::{ANY_PORT, connection, pattern, run};
use crate::support::{Manual, ms};

#[test]
fn split_halves_carry_more_than_the_kernel_buffers_both_ways() {
    run(async || {
        let (client, server) = connection().await;
        spawn(async move {
            let (reader, mut writer) = server.split();
            futures::io::copy(reader, &mut writer).await
        });
        let (reader, mut writer) = client.split();
        let (sent, mut echoed) = (pattern(16 << 20), Vec::new());
        let bytes = sent.clone();
        // Dropping the writing half is what ends the stream.
        spawn(async move {
            // In pieces, because valgrind reads the whole of a buffer at each system call.
            for piece in bytes.chunks(256 << 10) {
                writer.write_all(piece).await.unwrap();
            }
        });
        futures::io::copy(reader, &mut echoed).await?;
        assert!(echoed == sent);
        Ok(())
    });
}

#[test]
fn a_half_closed_stream_still_reads() {
    run(async || {
        let (mut client, mut server) = connection().await;
        client.close().await?;
        assert_eq!(server.read(&mut [0; 8]).await?, 0);
        assert_eq!(server.read(&mut [0; 8]).await?, 0);
        server.write_all(b"late").await?;
        assert_eq!(client.read(&mut [0; 8]).await?, 4);
        assert_eq!(client.write(b"more").await.unwrap_err().kind(), ErrorKind::BrokenPipe);
        Ok(())
    });
}

#[test]
fn an_empty_read_neither_waits_nor_hides_data() {
    run(async || {
        let (mut client, mut server) = connection().await;
        assert_eq!(server.read(&mut []).await?, 0);
        assert_eq!(server.read_vectored(&mut [IoSliceMut::new(&mut [])]).await?, 0);
        client.write_all(b"data").await?;
        assert_eq!(server.peek(&mut [0; 8]).await?, 4);
        assert_eq!(server.read(&mut []).await?, 0);
        assert_eq!(server.read(&mut [0; 8]).await?, 4);
        Ok(())
    });
}

#[test]
fn vectored_calls_use_every_slice() {
    run(async || {
        let (mut client, mut server) = connection().await;
        assert_eq!(client.write_vectored(&[IoSlice::new(b"abc"), IoSlice::new(b"d")]).await?, 4);
        let (mut head, mut tail) = ([0; 2], [0; 2]);
        let mut slices = [IoSliceMut::new(&mut head), IoSliceMut::new(&mut tail)];
        assert_eq!(server.read_vectored(&mut slices).await?, 4);
        assert_eq!((&head, &tail), (b"ab", b"cd"));
        Ok(())
    });
}

#[test]
fn a_reset_wakes_a_waiting_reader_and_a_waiting_writer() {
    run(async || {
        let (client, server) = connection().await;
        let (mut reader, mut writer) = client.split();
        let reading = spawn(async move { reader.read(&mut [0; 8]).await });
        let writing =
            spawn(async move { futures::io::copy(futures::io::repeat(1), &mut writer).await });
        sleep(ms(20)).await;
        drop(server);
        assert!(writing.await.unwrap().is_err());
        // Whichever comes first takes the error, and a later read sees an end of stream.
        assert!(matches!(reading.await.unwrap(), Ok(0) | Err(_)));
        Ok(())
    });
}

/// A port that is ours and refuses connections, for as long as the socket is kept.
fn refusing_port() -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&ANY_PORT.parse::<SocketAddr>().unwrap().into()).unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

#[test]
fn connect_reports_a_refusal_and_tries_the_next_address() {
    run(async || {
        let (_kept, refusing) = refusing_port();
        let error = TcpStream::connect(refusing).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ConnectionRefused);

        let listener = TcpListener::bind(ANY_PORT).await?;
        let stream = TcpStream::connect(&[refusing, listener.local_addr()?][..]).await?;
        assert_eq!(stream.peer_addr()?, listener.local_addr()?);
        assert_eq!(TcpStream::connect(&[][..]).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        Ok(())
    });
}

#[test]
fn a_bind_that_is_dropped_during_its_lookup_binds_nothing() {
    run(async || {
        let first = TcpListener::bind_shared(("localhost", 0)).await?;
        let port = first.local_addr()?.port();
        drop(futures::FutureExt::now_or_never(TcpListener::bind_shared(("localhost", port))));
        resolve(("localhost", port)).await?;
        // A second listener would take some of these.
        for _ in 0..16 {
            let client = TcpStream::connect(first.local_addr()?).await?;
            assert_eq!(first.accept().await?.1, client.local_addr()?);
        }
        Ok(())
    });
}

#[test]
fn a_host_name_is_looked_up_and_a_bad_one_is_named() {
    run(async || {
        let listener = TcpListener::bind(("localhost", 0)).await?;
        TcpStream::connect(format!("localhost:{}", listener.local_addr()?.port())).await?;
        assert_eq!(resolve(("::1", 80)).await?, ["[::1]:80".parse().unwrap()]);
        let error = resolve("localhost").await.unwrap_err();
        assert!(error.to_string().starts_with("cannot resolve `localhost`"), "{error}");
        Ok(())
    });
}

#[test]
#[cfg(target_os = "linux")]
fn connect_waits_while_the_listeners_queue_is_full_and_can_be_dropped() {
    run(async || {
        let (listener, address) = refusing_port();
        listener.listen(0)?;
        let _queued = TcpStream::connect(address).await?;
        assert!(timeout(ms(30), TcpStream::connect(address)).await.is_err());

        let folder = tempfile::tempdir()?;
        let path = folder.path().join("socket");
        let listener = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        listener.bind(&SockAddr::unix(&path)?)?;
        listener.listen(0)?;
        let _queued = UnixStream::connect(&path).await?;
        assert!(timeout(ms(10), UnixStream::connect(&path)).await.is_err());
        let (connected, accepted) =
            join((UnixStream::connect(&path), async { listener.accept() })).await;
        connected.and(accepted).map(drop)
    });
}

#[test]
fn only_shared_listeners_can_share_a_port() {
    run(async || {
        let first = TcpListener::bind_shared(ANY_PORT).await?;
        let address = first.local_addr()?;
        let second = TcpListener::bind_shared(address).await?;
        assert_eq!(TcpListener::bind(address).await.unwrap_err().kind(), ErrorKind::AddrInUse);
        drop(first);
        let _client = TcpStream::connect(address).await?;
        second.accept().await.map(drop)
    });
}

#[test]
fn every_task_that_waits_on_one_listener_gets_a_connection() {
    run(async || {
        let listener = Rc::new(TcpListener::bind(ANY_PORT).await?);
        let waiting = [(); 3].map(|()| {
            let listener = Rc::clone(&listener);
            spawn(async move { listener.accept().await })
        });
        yield_now().await;
        for _ in &waiting {
            TcpStream::connect(listener.local_addr()?).await?;
        }
        for accept in waiting {
            accept.await.unwrap()?;
        }
        Ok(())
    });
}

#[test]
fn a_dropped_accept_releases_its_waker_and_loses_no_connection() {
    run(async || {
        let folder = tempfile::tempdir()?;
        let listener = UnixListener::bind(folder.path().join("socket"))?;
        let mut incoming = listener.incoming();
        let dropped = (Manual::waiting(listener.accept()), Manual::waiting(incoming.next()));
        let mut client = UnixStream::connect(folder.path().join("socket")).await?;
        while !dropped.0.is_woken() {
            yield_now().await;
        }
        assert_eq!(dropped.0.wakers_held(), 0);
        drop(dropped);
        client.write_all(b"hi").await?;
        assert_eq!(incoming.next().await?.unwrap().read(&mut [0; 8]).await?, 2);
        Ok(())
    });
}

#[test]
fn dropped_reads_and_writes_move_no_bytes() {
    run(async || {
        let (mut client, mut server) = connection().await;
        drop(Manual::waiting(server.read(&mut [0; 8])));
        drop(Manual::waiting(server.peek(&mut [0; 8])));
        SockRef::from(&client).set_send_buffer_size(1 << 16)?;
        let mut sent = 0;
        while let Ok(count) = timeout(ms(10), client.write(&[7; 1 << 16])).await {
            sent += count?;
        }
        drop(client);
        assert_eq!(futures::io::copy(server, &mut futures::io::sink()).await?, sent as u64);
        Ok(())
    });
}

#[test]
fn a_stream_goes_to_std_and_back() {
    run(async || {
        let (ours, mut other) = UnixStream::pair()?;
        let mut blocking = ours.into_std()?;
        assert!(!SockRef::from(&blocking).nonblocking()?);
        other.write_all(b"a").await?;
        blocking.read_exact(&mut [0])?;
        blocking.write_all(b"b")?;
        let mut ours = UnixStream::from_std(blocking)?;
        assert!(timeout(ms(1), ours.read(&mut [0])).await.is_err());
        other.read_exact(&mut [0]).await
    });
}

#[test]
fn a_deadlock_report_names_the_socket_wait_and_its_place() {
    let report = crate::support::panic_message(|| {
        chaski::testing::run(async |_| {
            let (_client, mut server) = connection().await;
            server.read(&mut [0]).await
        })
    });
    assert!(
        report.contains("a socket to be readable") && report.contains("fixtures.rs"),
        "{report}"
    );
}

#[test]
fn small_writes_are_not_delayed_by_default() {
    run(async || {
        let (client, server) = connection().await;
        assert!(client.as_std().nodelay()? && server.as_std().nodelay()?);
        Ok(())
    });
}
