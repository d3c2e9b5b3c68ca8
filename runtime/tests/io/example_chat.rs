//! The `chat` example, as a process.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::fixtures::{ANY_PORT, PATIENCE, Process, example};

struct Guest(BufReader<TcpStream>);

impl Guest {
    fn join(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut guest = Self(BufReader::new(stream));
        assert!(guest.hear().ends_with("joined"));
        guest
    }

    fn say(&mut self, bytes: &[u8]) {
        self.0.get_mut().write_all(bytes).unwrap();
    }

    fn hear(&mut self) -> String {
        (&mut self.0).lines().next().unwrap().unwrap()
    }
}

#[test]
fn guests_hear_each_other_come_talk_and_go() {
    let mut server = Process::start(example("chat").arg(ANY_PORT));
    let address = server.announced_address();
    let (mut first, mut second) = (Guest::join(&address), Guest::join(&address));
    second.say(b"hello\x1b[2J\r\n\xff\nbye\n");
    second.0.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
    assert_eq!(
        [(); 5].map(|()| first.hear()),
        [
            "* guest2 joined",
            "guest2: hello [2J",
            "* guest2 sent a line that is not UTF-8",
            "guest2: bye",
            "* guest2 left",
        ]
    );
}

#[test]
fn a_slow_guest_holds_nobody_up_and_is_told_exactly_what_it_missed() {
    const MESSAGES: usize = 5000;
    let mut server = Process::start(example("chat").arg(ANY_PORT));
    let address = server.announced_address();
    let (mut slow, mut talker) = (Guest::join(&address), Guest::join(&address));
    assert_eq!(slow.hear(), "* guest2 joined");
    for number in 0..MESSAGES {
        talker.say(format!("{}{number}\n", " ".repeat(4000)).as_bytes());
        assert!(talker.hear().ends_with(&format!(" {number}")));
    }
    let (mut next, mut missed) = (0, 0);
    while next < MESSAGES {
        let line = slow.hear();
        if let Some(notice) = line.strip_prefix("* you missed ") {
            let count: usize = notice.trim_end_matches(" messages").parse().unwrap();
            (next, missed) = (next + count, missed + count);
        } else {
            assert!(line.ends_with(&format!(" {next}")));
            next += 1;
        }
    }
    assert!(missed > 0);
}
