//! Minutes of random work on one runtime, whose memory and descriptors must stay flat.
//!
//! The seed fixes the jobs. How they interleave is left to the real clock and the other threads.

use std::future::pending;
use std::rc::Rc;

use chaski::net::{TcpListener, TcpStream, UdpSocket};
use chaski::prelude::*;
use chaski::structured::{self, Scope, with_cleanup};
use chaski::time::Instant;
use chaski::{Runtime, Spawner, iter};
use fastrand::Rng;
use futures::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Drops, heap};

const JOBS_A_ROUND: usize = 200;
const HOUR: Duration = Duration::from_secs(3600);
const LOOPBACK: &str = "127.0.0.1:0";
/// Room for a table that doubles late, or a few more threads in the blocking pool.
const SLACK_BYTES: usize = 128 << 10;

/// What lives for the whole run, and so would keep whatever a job left in it.
struct World {
    lock: Mutex<()>,
    semaphore: Semaphore,
    root: CancellationToken,
    status: (WatchSender<u64>, WatchReceiver<u64>),
    events: BroadcastSender<u64>,
    requests: Sender<(u64, OneshotSender<u64>)>,
    neighbour: Spawner,
    echo: std::net::SocketAddr,
    cleanups: Drops,
}

async fn job(world: Rc<World>, mut rng: Rng) {
    let (number, pause) = (rng.u64(..1 << 32), Duration::from_micros(rng.u64(..2000)));
    match rng.u8(..13) {
        0 => {
            let start = Instant::now();
            timeout(HOUR, sleep(pause)).await.unwrap();
            assert!(start.elapsed() >= pause, "a timer fired early");
        }
        1 => {
            let _held = (world.semaphore.acquire().await, world.lock.lock().await);
            yield_now().await;
        }
        2 => {
            let (reply, answer) = oneshot();
            world.requests.send((number, reply)).await.unwrap();
            assert_eq!(answer.await, Ok(number + 1));
        }
        3 => assert_eq!(world.neighbour.spawn(async move { number }).await, Ok(number)),
        4 => {
            let mut timer = sleep(HOUR);
            assert!(timeout(pause, &mut timer).await.is_err());
            world.neighbour.spawn(timeout(pause, timer)).await.unwrap().unwrap_err();
        }
        5 => assert_eq!(spawn_blocking(move || number).await, Ok(number)),
        6 => {
            let (watcher, subscriber) = (world.status.1.clone(), world.events.subscribe());
            let publish = async { (world.status.0.send(number), world.events.send(number)) };
            _ = join((watcher.changed(), subscriber.recv(), publish)).await;
        }
        7 => _ = timeout(pause, world.root.child_token().run(pending::<()>())).await,
        8 => {
            let mut group = TaskGroup::<u8, (), ()>::new();
            group.spawn(0, pending());
            group.spawn(1, async { Ok(()) });
            group.next().await.unwrap();
        }
        9 => {
            let region = with_cleanup(async |cleanup| {
                let token = world.cleanups.token();
                cleanup.defer_async(async move { _ = (yield_now().await, token) });
                pending::<Result<(), ()>>().await
            });
            let scope = Scope::local(async |scope| scope.start(region).await);
            assert!(structured::timeout(pause, scope).await.is_err());
        }
        10 => {
            let run = iter::from_iter(0..8).for_each_concurrent(3, async |_| yield_now().await);
            assert!(run.await.into_result().is_ok());
        }
        11 => {
            let (mut stream, mut echoed) = (TcpStream::connect(world.echo).await.unwrap(), [0; 8]);
            stream.write_all(&number.to_le_bytes()).await.unwrap();
            stream.read_exact(&mut echoed).await.unwrap();
            assert_eq!(echoed, number.to_le_bytes());
        }
        _ => {
            let (socket, mut datagram) = (UdpSocket::bind(LOOPBACK).await.unwrap(), [0; 8]);
            socket.connect(socket.local_addr().unwrap()).await.unwrap();
            socket.send(&number.to_le_bytes()).await.unwrap();
            socket.recv(&mut datagram).await.unwrap();
            assert_eq!(datagram, number.to_le_bytes());
        }
    }
}

/// Runs a round of jobs, a third of them aborted at a random moment, and checks that all end.
async fn round(world: &Rc<World>, rng: &mut Rng) {
    let mut jobs = Vec::new();
    for _ in 0..JOBS_A_ROUND {
        jobs.push(spawn(job(Rc::clone(world), rng.fork())));
        if rng.u8(..3) == 0 {
            jobs[jobs.len() - 1 - rng.usize(..jobs.len().min(20))].abort();
            yield_now().await;
        }
    }
    for job in jobs {
        let outcome = timeout(Duration::from_secs(60), job).await.expect("a job hangs");
        assert!(!outcome.is_err_and(|error| error.is_panic()), "a job failed");
    }
    assert_eq!(Rc::strong_count(world), 1, "a job was not dropped");
    assert!(world.lock.try_lock().is_some() && world.semaphore.available_permits() == 4);
}

/// Starts a second runtime that answers requests, and an echo server on this one.
async fn world() -> World {
    let ((requests, inbox), (reply, neighbour)) = (channel::<(_, OneshotSender<_>)>(4), oneshot());
    std::thread::spawn(move || {
        let runtime = Runtime::new();
        reply.send(runtime.spawner()).unwrap();
        runtime.block_on(async {
            while let Some((number, reply)) = inbox.recv().await {
                _ = reply.send(number + 1);
            }
        });
    });
    let listener = TcpListener::bind(LOOPBACK).await.unwrap();
    let echo = listener.local_addr().unwrap();
    spawn(async move {
        loop {
            let (mut stream, mut bytes) = (listener.accept().await.unwrap().0, [0; 8]);
            spawn(async move {
                stream.read_exact(&mut bytes).await?;
                stream.write_all(&bytes).await
            });
        }
    });
    World {
        lock: Mutex::new(()),
        semaphore: Semaphore::new(4),
        root: CancellationToken::new(),
        status: watch(0),
        events: broadcast(8).0,
        requests,
        neighbour: neighbour.await.unwrap(),
        echo,
        cleanups: Drops::default(),
    }
}

fn setting(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().unwrap())
}

#[test]
#[ignore = "takes minutes, and needs its process to itself: `cargo xtask soak`"]
fn memory_and_descriptors_stay_flat() {
    const STAGES: u32 = 6;
    let stage = Duration::from_secs(setting("CHASKI_SOAK_SECONDS").unwrap_or(180)) / STAGES;
    let seed = setting("CHASKI_SOAK_SEED").unwrap_or_else(|| fastrand::u64(..));
    println!("seed {seed}");
    Runtime::new().block_on(async {
        let (world, mut rng) = (Rc::new(world().await), Rng::with_seed(seed));
        let (mut jobs, mut first) = (0, None);
        for _ in 0..STAGES {
            // The least of a stage leaves out what other threads happened to be holding.
            let (end, mut bytes, mut descriptors) = (deadline_after(stage), usize::MAX, usize::MAX);
            while Instant::now() < end {
                round(&world, &mut rng).await;
                jobs += JOBS_A_ROUND;
                if Instant::now() + stage / 4 >= end {
                    sleep(Duration::from_millis(1)).await;
                    bytes = bytes.min(heap::process_bytes());
                    descriptors = descriptors.min(std::fs::read_dir("/dev/fd").unwrap().count());
                }
            }
            println!("{jobs} jobs: {bytes} bytes, {descriptors} descriptors");
            let (first_bytes, first_descriptors) = *first.get_or_insert((bytes, descriptors));
            assert!(bytes <= first_bytes + SLACK_BYTES, "memory grows");
            assert!(descriptors <= first_descriptors, "descriptors leak");
        }
        assert!(world.cleanups.count() > 0, "the run was too short to reach every kind of job");
    });
}
