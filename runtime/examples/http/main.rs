//! A web server: hyper on chaski, one runtime a thread, with a graceful shutdown.

mod bridge;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, ensure};
use chaski::cancel::{CancellationToken, Run};
use chaski::iter::AsyncFallibleIterator;
use chaski::net::{TcpListener, TcpStream};
use chaski::{channel, task, time};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::{Method, Request, Response, StatusCode};

const USAGE: &str = "usage: http [ADDR] [--threads N]    (ADDR is 127.0.0.1:8080 unless given)";
/// How long requests in progress get to finish after Ctrl-C.
const GRACE: Duration = Duration::from_secs(5);

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let threads = arguments.opt_value_from_str("--threads").context(USAGE)?;
    let threads = threads.map_or(1, NonZeroUsize::get);
    let address: String = arguments.opt_free_from_str()?.unwrap_or("127.0.0.1:8080".into());
    ensure!(arguments.finish().is_empty(), USAGE);

    let signal = chaski::signal::shutdown();
    let (address, mut listeners) = chaski::block_on(listen(&address, threads))
        .with_context(|| format!("cannot listen on {address}"))?;
    println!("listening on http://{address}");

    let stop = CancellationToken::new();
    let own = listeners.pop().context("no listener")?;
    thread::scope(|scope| {
        let others: Vec<_> = (listeners.into_iter())
            .map(|listener| scope.spawn(|| chaski::block_on(serve(listener, &stop))))
            .collect();
        let served = chaski::block_on(async {
            let token = stop.clone();
            task::spawn(async move {
                signal.await.unwrap_or_else(|error| eprintln!("cannot catch signals: {error}"));
                token.cancel();
            });
            serve(own, &stop).await
        });
        others.into_iter().fold(served, |all, one| all.and(one.join().expect("a thread panicked")))
    })?;
    println!("stopped");
    Ok(())
}

/// One listener for each thread, all on the same port.
async fn listen(
    address: &str,
    threads: usize,
) -> io::Result<(SocketAddr, Vec<std::net::TcpListener>)> {
    // An exclusive bind first, so that a port in use is an error and not quietly shared.
    let exclusive = TcpListener::bind(address).await?;
    let address = exclusive.local_addr()?;
    if threads == 1 {
        return Ok((address, vec![exclusive.into_std()?]));
    }
    drop(exclusive);
    let mut listeners = Vec::new();
    for _ in 0..threads {
        listeners.push(TcpListener::bind_shared(address).await?.into_std()?);
    }
    Ok((address, listeners))
}

/// Accepts until `stop`, and then waits for the connections. A failure stops the other threads too.
async fn serve(listener: std::net::TcpListener, stop: &CancellationToken) -> io::Result<()> {
    // Every connection watches this thread's own token, so threads do not contend for one.
    let local_stop = stop.child_token();
    // Each connection holds a sender, so the channel closes when the last has ended.
    let (open, all_closed) = channel::channel::<Infallible>(1);
    let accepting = async {
        let listener = TcpListener::from_std(listener)?;
        let mut incoming = listener.incoming();
        while let Some(stream) = incoming.advance().await? {
            let (stop, open) = (local_stop.clone(), open.clone());
            task::spawn(async move {
                // A client that hangs up or talks nonsense is no concern of the server's.
                _ = converse(stream, stop).await;
                drop(open);
            });
        }
        Ok(())
    };
    let accepted = stop.run(accepting).await;
    stop.cancel();
    drop(open);
    if time::timeout(GRACE, all_closed.recv()).await.is_err() {
        eprintln!("gave up on connections that were still busy after {GRACE:?}");
    }
    match accepted {
        Run::Completed(result) => result,
        Run::Cancelled => Ok(()),
    }
}

async fn converse(stream: TcpStream, stop: CancellationToken) -> hyper::Result<()> {
    let service = hyper::service::service_fn(respond);
    let mut connection = pin!(
        http1::Builder::new().timer(bridge::Timer).serve_connection(bridge::Io(stream), service)
    );
    if let Run::Completed(result) = stop.run(connection.as_mut()).await {
        return result;
    }
    connection.as_mut().graceful_shutdown();
    connection.await
}

async fn respond(request: Request<Incoming>) -> hyper::http::Result<Response<Full<Bytes>>> {
    let response = Response::builder();
    match (request.method(), request.uri().path()) {
        (&Method::GET | &Method::HEAD, "/") => response.body("Hello from chaski!\n".into()),
        (_, "/") => (response.status(StatusCode::METHOD_NOT_ALLOWED).header("allow", "GET, HEAD"))
            .body(Full::default()),
        _ => response.status(StatusCode::NOT_FOUND).body("Not found\n".into()),
    }
}
