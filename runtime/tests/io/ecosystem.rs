//! Crates that know nothing of chaski, running on it unchanged.

#[path = "../../examples/http/bridge.rs"]
mod bridge;

use chaski::io::duplex;
use chaski::iter::AsyncFallibleIterator;
use chaski::net::{TcpListener, TcpStream};
use chaski::task::spawn;
use chaski::time::{Instant, sleep};
use futures::channel::{mpsc, oneshot};
use futures::io::{BufReader, BufWriter};
use futures::stream::FuturesUnordered;
use futures::{
    AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, FutureExt, SinkExt, StreamExt, TryStreamExt,
};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};

use crate::fixtures::{ANY_PORT, connection, pattern, run};
use crate::support::ms;

async fn echo(request: Request<Incoming>) -> hyper::Result<Response<Incoming>> {
    Ok(Response::new(request.into_body()))
}

#[test]
fn hypers_client_talks_to_hypers_server() {
    run(async || {
        let (client, server) = connection().await;
        let server =
            spawn(http1::Builder::new().serve_connection(bridge::Io(server), service_fn(echo)));
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(bridge::Io(client)).await.unwrap();
        spawn(connection);
        for length in [0, 10, 4 << 20] {
            let body = Bytes::from(pattern(length));
            let request = Request::post("/").body(Full::new(body.clone())).unwrap();
            sender.ready().await.unwrap();
            let response = sender.send_request(request).await.unwrap();
            assert!(response.into_body().collect().await.unwrap().to_bytes() == body);
        }
        drop(sender);
        server.await.unwrap().map_err(std::io::Error::other)
    });
}

#[test]
fn hyper_times_out_a_silent_client_in_virtual_time() {
    chaski::testing::run(async |_| {
        let (_client, server) = duplex(64);
        let start = Instant::now();
        let mut builder = http1::Builder::new();
        let serving =
            builder.timer(bridge::Timer).serve_connection(bridge::Io(server), service_fn(echo));
        assert!(serving.await.unwrap_err().is_timeout());
        assert!(start.elapsed() > ms(10_000));
    });
}

#[test]
fn futures_io_helpers_and_combinators_drive_many_connections() {
    run(async || {
        let listener = TcpListener::bind(ANY_PORT).await?;
        let address = listener.local_addr()?;
        let server = listener.incoming().take(200).into_stream().try_for_each_concurrent(
            None,
            async |stream| {
                let (reader, writer) = AsyncReadExt::split(stream);
                let (mut lines, mut writer) =
                    (BufReader::new(reader).lines(), BufWriter::new(writer));
                while let Some(line) = lines.try_next().await? {
                    writer.write_all(line.to_uppercase().as_bytes()).await?;
                }
                writer.close().await
            },
        );
        let clients: FuturesUnordered<_> = (0..200)
            .map(async |number| {
                let (mut stream, mut reply) = (TcpStream::connect(address).await?, String::new());
                stream.write_all(format!("client\n{number}\n").as_bytes()).await?;
                stream.close().await?;
                stream.read_to_string(&mut reply).await?;
                assert_eq!(reply, format!("CLIENT{number}"));
                Ok(())
            })
            .collect();
        futures::try_join!(server, clients.try_collect::<()>()).map(drop)
    });
}

#[test]
fn futures_channels_and_select_work_with_our_timers() {
    chaski::testing::run(async |_| {
        let (mut sender, mut receiver) = mpsc::channel(1);
        let (finish, mut finished) = oneshot::channel();
        spawn(async move {
            for number in 0..5 {
                sleep(ms(10)).await;
                sender.send(number).await.unwrap();
            }
            sleep(ms(5)).await;
            finish.send("done").unwrap();
        });
        let (start, mut sum) = (Instant::now(), 0);
        let last_word = loop {
            futures::select! {
                number = receiver.select_next_some() => sum += number,
                word = finished => break word.unwrap(),
                () = sleep(ms(11)).fuse() => break "late",
            }
        };
        assert_eq!((last_word, sum, start.elapsed()), ("done", 10, ms(55)));
    });
}
