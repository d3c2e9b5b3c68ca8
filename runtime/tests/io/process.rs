//! What belongs to a whole process: signals, standard input, the limit on descriptors.
//!
//! Each test runs the test binary again, and acts on that child.

use std::cell::Cell;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::rc::Rc;

use chaski::io::{lines, stdin};
use chaski::iter::AsyncFallibleIterator;
use chaski::net::TcpListener;
use chaski::signal;
use chaski::task::spawn;
use chaski::time::{Instant, sleep, timeout};
use futures::{AsyncReadExt, FutureExt};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::raise;

use crate::fixtures::{ANY_PORT, Process, run};
use crate::support::ms;

/// Starts the calling test in a child, after the shell commands `setup`. In that child it runs
/// `test` instead, and exits.
fn child<F: Future<Output = std::io::Result<()>>>(
    setup: &str,
    test: impl FnOnce() -> F,
) -> Process {
    const MARK: &str = "CHASKI_TEST_CHILD";
    if std::env::var_os(MARK).is_some() {
        chaski::Runtime::new().block_on(test()).unwrap();
        std::process::exit(0);
    }
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup}\nexec \"$0\" --exact --nocapture \"$1\"")]);
    command.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    Process::start(command.env(MARK, ""))
}

#[track_caller]
fn succeeds(child: Process) {
    let (status, output, errors) = child.finish();
    // The harness's summary would show that the child never reached the test.
    assert!(status.success() && !output.contains("test result"), "{status}\n{output}\n{errors}");
}

#[test]
fn every_listener_hears_its_signal_even_before_its_first_poll() {
    succeeds(child("", async || {
        let (first, second, mut other) =
            (signal::ctrl_c(), signal::shutdown(), signal::terminate());
        let (listening, is_listening) = std::sync::mpsc::channel();
        let thread =
            std::thread::spawn(move || chaski::block_on((signal::ctrl_c(), listening.send(())).0));
        is_listening.recv().unwrap();
        drop(signal::ctrl_c());
        raise(SIGINT)?;
        first.await.and(second.await).and(thread.join().unwrap())?;
        assert!(timeout(ms(10), &mut other).await.is_err());
        raise(SIGTERM)?;
        other.await
    }));
}

#[test]
fn a_signal_that_nobody_listens_for_ends_the_program() {
    let (status, _, errors) = child("", async || {
        let listener = signal::terminate();
        raise(SIGTERM)?;
        listener.await?;
        eprintln!("caught the first");
        raise(SIGTERM)
    })
    .finish();
    assert_eq!((status.signal(), errors.trim()), (Some(SIGTERM), "caught the first"));
}

#[test]
fn a_signal_that_was_ignored_is_ignored_again() {
    succeeds(child("trap '' TERM", async || {
        drop(signal::terminate());
        raise(SIGTERM)
    }));
}

#[test]
#[allow(unsafe_code)]
fn signals_neither_end_nor_prolong_a_sleep() {
    use std::os::unix::thread::JoinHandleExt;

    let caught = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    signal_hook::flag::register(libc::SIGUSR1, caught.clone()).unwrap();
    let sleeper = std::thread::spawn(|| {
        let start = Instant::now();
        chaski::block_on(sleep(ms(50)));
        start.elapsed()
    });
    // They keep coming, so a sleep that began again after each would never end.
    crate::fixtures::wait_until("the sleep ends", || {
        // SAFETY: the thread has not been joined, so its id is valid.
        unsafe { libc::pthread_kill(sleeper.as_pthread_t() as _, libc::SIGUSR1) };
        sleeper.is_finished()
    });
    assert!(sleeper.join().unwrap() >= ms(50));
    assert!(caught.load(std::sync::atomic::Ordering::SeqCst));
}

#[test]
fn a_pending_read_of_standard_input_does_not_keep_the_program() {
    succeeds(child("", async || {
        let read = async { stdin().read(&mut [0; 8]).await };
        assert!(chaski::structured::timeout(ms(20), read).await.is_err());
        Ok(())
    }));
}

#[test]
fn input_survives_dropped_reads_and_readers() {
    let mut child = child("", async || {
        assert!(stdin().read(&mut [0; 8]).now_or_never().is_none());
        eprint!("!");
        for expected in ["one", "two", "three"] {
            assert_eq!(lines(stdin()).next().await?.unwrap(), expected);
        }
        assert_eq!(lines(stdin()).next().await?, None);
        Ok(())
    });
    child.0.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.0.stdin.take().unwrap().write_all(b"one\r\ntwo\nthree").unwrap();
    succeeds(child);
}

/// A listener with a connection queued, and all the descriptors that are left.
async fn starved_listener() -> (TcpListener, std::net::TcpStream, Vec<std::net::TcpStream>) {
    let listener = TcpListener::bind(ANY_PORT).await.unwrap();
    let client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let hoard = std::iter::from_fn(|| client.try_clone().ok()).collect();
    (listener, client, hoard)
}

#[test]
fn an_accept_loop_that_ignores_errors_neither_spins_nor_stops() {
    succeeds(child("ulimit -n 32", async || {
        let (listener, _client, hoard) = starved_listener().await;
        let (start, errors) = (Instant::now(), Rc::new(Cell::new(0)));
        let seen = Rc::clone(&errors);
        spawn(async move {
            while seen.get() < 3 {
                sleep(ms(1)).await;
            }
            drop(hoard);
        });
        while listener.accept().await.is_err() {
            errors.update(|count| count + 1);
        }
        assert!(errors.get() >= 3 && start.elapsed() >= ms(20 * errors.get()));
        Ok(())
    }));
}

#[test]
fn incoming_waits_out_a_shortage_of_descriptors() {
    succeeds(child("ulimit -n 32", async || {
        let (listener, _client, hoard) = starved_listener().await;
        let mut incoming = listener.incoming();
        assert!(timeout(ms(50), incoming.next()).await.is_err());
        drop(hoard);
        incoming.next().await.map(drop)
    }));
}

#[test]
fn sockets_give_their_descriptors_back() {
    succeeds(child("ulimit -n 32", async || {
        for _ in 0..40 {
            run(async || {
                let (_client, mut server) = crate::fixtures::connection().await;
                spawn(async move { server.read(&mut [0]).await });
                spawn(signal::terminate());
                chaski::task::yield_now().await;
                Ok(())
            });
        }
        Ok(())
    }));
}
