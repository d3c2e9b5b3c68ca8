//! UDP and Unix datagram sockets.

use std::io::ErrorKind;

use chaski::join::join;
use chaski::net::{UdpSocket, UnixDatagram};
use chaski::time::timeout;

use crate::fixtures::{ANY_PORT, run};
use crate::support::{Manual, heap, ms};

#[test]
fn queued_datagrams_arrive_one_by_one_after_a_single_event() {
    run(async || {
        let (sender, receiver) =
            (UdpSocket::bind(ANY_PORT).await?, UdpSocket::bind(ANY_PORT).await?);
        let mut buffer = [0; 16];
        drop(Manual::waiting(receiver.recv_from(&mut buffer)));
        drop(Manual::waiting(receiver.peek_from(&mut buffer)));
        for message in ["one", "", "three"] {
            sender.send_to(message.as_bytes(), receiver.local_addr()?).await?;
        }
        assert_eq!(receiver.peek_from(&mut buffer).await?.0, 3);
        for length in [3, 0, 5] {
            assert_eq!(receiver.recv_from(&mut buffer).await?, (length, sender.local_addr()?));
        }
        Ok(())
    });
}

#[test]
fn a_refusal_wakes_a_waiting_receiver() {
    run(async || {
        let (socket, deaf) = (UdpSocket::bind(ANY_PORT).await?, UdpSocket::bind(ANY_PORT).await?);
        // Connected to itself, it keeps its port and takes nothing from anyone else.
        deaf.connect(deaf.local_addr()?).await?;
        socket.connect(deaf.local_addr()?).await?;
        let (received, sent) = join((socket.recv(&mut [0; 8]), socket.send(b"anyone?"))).await;
        assert_eq!(received.unwrap_err().kind(), ErrorKind::ConnectionRefused);
        sent.map(drop)
    });
}

#[test]
fn abandoned_waits_leave_nothing_behind() {
    run(async || {
        let socket = UdpSocket::bind(ANY_PORT).await?;
        let abandon = async |times| {
            for _ in 0..times {
                drop(Manual::waiting(socket.recv(&mut [0; 8])));
            }
            heap::live_bytes()
        };
        assert_eq!(abandon(1).await, abandon(10_000).await);
        Ok(())
    });
}

#[test]
#[cfg(target_os = "linux")]
fn sends_wait_for_room_and_a_dropped_one_sends_nothing() {
    run(async || {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("socket");
        let (receiver, sender) = (UnixDatagram::bind(&path)?, UnixDatagram::unbound()?);
        let mut queued = 0;
        while timeout(ms(10), sender.send_to(b"x", &path)).await.is_ok() {
            queued += 1;
        }
        let (sent, _) = join((sender.send_to(b"x", &path), receiver.recv(&mut [0]))).await;
        sent?;

        sender.connect(&path)?;
        assert!(timeout(ms(10), sender.send(b"dropped")).await.is_err());
        let drain = async {
            let mut count = 0;
            while receiver.recv(&mut [0; 8]).await.unwrap() == 1 {
                count += 1;
            }
            count
        };
        let (sent, received) = join((sender.send(b"last"), drain)).await;
        assert_eq!((sent?, received), (4, queued));
        Ok(())
    });
}
