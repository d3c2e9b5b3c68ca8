//! The `http` example, as a process.

use std::io::{Read, Write, read_to_string};
use std::net::TcpStream;

use crate::fixtures::{ANY_PORT, PATIENCE, Process, example};

fn send(address: &str, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

fn ask(address: &str, request_line: &str) -> String {
    read_to_string(send(address, &format!("{request_line}\r\nconnection: close\r\n\r\n"))).unwrap()
}

#[test]
fn it_serves_on_several_threads_and_keeps_its_port_to_itself() {
    let mut server = Process::start(example("http").args([ANY_PORT, "--threads", "3"]));
    let address = server.announced_address();
    for _ in 0..20 {
        assert!(ask(&address, "GET / HTTP/1.1").ends_with("\r\n\r\nHello from chaski!\n"));
    }
    assert!(ask(&address, "GET /other HTTP/1.1").starts_with("HTTP/1.1 404"));
    assert!(ask(&address, "DELETE / HTTP/1.1").starts_with("HTTP/1.1 405"));
    assert!(ask(&address, "nonsense").starts_with("HTTP/1.1 400"));

    let (status, _, errors) =
        Process::start(example("http").args([&address, "--threads=2"])).finish();
    assert!(!status.success() && errors.contains("cannot listen on"), "{errors}");

    server.signal("TERM");
    let (status, output, _) = server.finish();
    assert_eq!((status.code(), output.as_str()), (Some(0), "stopped\n"));
}

#[test]
fn ctrl_c_closes_idle_connections_and_lets_a_request_finish() {
    let mut server = Process::start(example("http").arg(ANY_PORT));
    let address = server.announced_address();
    let mut unfinished = send(&address, "GET / HTTP/1.1\r\n");
    // Connections are served in order, so this answer shows that the first has been read.
    let mut idle = send(&address, "GET / HTTP/1.1\r\n\r\n");
    idle.read_exact(&mut [0]).unwrap();

    server.signal("INT");
    read_to_string(idle).unwrap();
    unfinished.write_all(b"\r\n").unwrap();
    assert!(read_to_string(unfinished).unwrap().ends_with("Hello from chaski!\n"));
    let (status, _, errors) = server.finish();
    assert_eq!((status.code(), errors.as_str()), (Some(0), ""));
}
