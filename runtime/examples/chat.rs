//! A chat room over TCP. Join it with `nc 127.0.0.1 7000`.
//!
//! Nobody waits for a slow client: it skips ahead, and is told how much it missed.

use std::io;
use std::rc::Rc;

use anyhow::{Context, Result};
use chaski::channel::{BroadcastReceiver, BroadcastRecvError, BroadcastSender, broadcast};
use chaski::iter::AsyncFallibleIterator;
use chaski::net::{ReadHalf, TcpListener, TcpStream, WriteHalf};
use chaski::race::race;
use futures::AsyncWriteExt;
use futures::io::BufReader;

const USAGE: &str = "usage: chat [ADDR]    (ADDR is 127.0.0.1:7000 unless given)";
/// How many messages a client may fall behind.
const BACKLOG: usize = 1024;
const LONGEST_MESSAGE: usize = 4096;
const LARGEST_WRITE: usize = 1 << 20;

type Room = Rc<BroadcastSender<Rc<str>>>;

#[chaski::main]
async fn main() -> Result<()> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7000".into());
    if address == "-h" || address == "--help" {
        println!("{USAGE}");
        return Ok(());
    }
    let listener =
        TcpListener::bind(&address).await.with_context(|| format!("cannot listen on {address}"))?;
    println!("listening on {}", listener.local_addr()?);

    let room = Rc::new(broadcast(BACKLOG).0);
    let mut incoming = listener.incoming();
    let mut guests = 0_u64;
    while let Some(stream) = incoming.advance().await? {
        guests += 1;
        chaski::task::spawn(visit(stream, format!("guest{guests}"), Rc::clone(&room)));
    }
    Ok(())
}

async fn visit(stream: TcpStream, name: String, room: Room) {
    let (reader, writer) = stream.split();
    let messages = room.subscribe();
    say(&room, format!("* {name} joined"));
    // Either direction ending, in whatever way, means that the guest has gone.
    _ = race((relay(messages, writer), listen(reader, &name, &room))).await;
    say(&room, format!("* {name} left"));
}

fn say(room: &Room, message: String) {
    // It fails only in an empty room.
    _ = room.send(format!("{message}\n").into());
}

/// Passes what the guest types to the room.
async fn listen(reader: ReadHalf<TcpStream>, name: &str, room: &Room) -> io::Result<()> {
    let lines = chaski::io::lines(BufReader::new(reader));
    let mut lines = lines.max_length(LONGEST_MESSAGE).recoverable();
    while let Some(line) = lines.advance().await? {
        // Control characters would let one guest drive the others' terminals.
        say(
            room,
            match line {
                Ok(text) => format!("{name}: {}", text.replace(char::is_control, " ")),
                Err(bad) => format!("* {name} sent a line that is {}", bad.fault),
            },
        );
    }
    Ok(())
}

/// Passes what the room says to the guest, with all that has piled up in one write.
async fn relay(
    messages: BroadcastReceiver<Rc<str>>,
    mut writer: WriteHalf<TcpStream>,
) -> io::Result<()> {
    loop {
        let mut text = String::new();
        let mut next = Some(messages.recv().await);
        while let Some(message) = next {
            match message {
                Ok(message) => text += &message,
                Err(BroadcastRecvError::Lagged(count)) => {
                    text += &format!("* you missed {count} messages\n");
                }
                Err(BroadcastRecvError::Closed) => return Ok(()),
            }
            next = if text.len() < LARGEST_WRITE { messages.try_recv() } else { None };
        }
        writer.write_all(text.as_bytes()).await?;
    }
}
