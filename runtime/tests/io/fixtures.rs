//! Runtimes, connections and processes for the tests.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use chaski::net::{TcpListener, TcpStream};

use crate::support::{ms, with_time_limit};

pub const ANY_PORT: &str = "127.0.0.1:0";
/// Far longer than anything that is meant to finish.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Runs `test` on a new runtime and the real clock.
pub fn run<F: Future<Output = std::io::Result<()>>>(test: impl FnOnce() -> F + Send + 'static) {
    with_time_limit(|| chaski::Runtime::new().block_on(test())).unwrap();
}

/// Both ends of a TCP connection.
pub async fn connection() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind(ANY_PORT).await.unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    (client, listener.accept().await.unwrap().0)
}

/// Bytes in which a misplaced run shows.
pub fn pattern(length: usize) -> Vec<u8> {
    let period: Vec<u8> = (0..251).collect();
    let mut bytes = period.repeat(length.div_ceil(period.len()));
    bytes.truncate(length);
    bytes
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(ms(2));
    }
}

/// A child process, which does not outlive its test.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(piped.spawn().unwrap())
    }

    /// The last word of the first line that it prints.
    pub fn announced_address(&mut self) -> String {
        let mut line = String::new();
        BufReader::with_capacity(1, self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.split_whitespace().last().unwrap().trim_start_matches("http://").to_owned()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Its status, and what is left of its output and errors, which must fit in their pipes.
    pub fn finish(mut self) -> (ExitStatus, String, String) {
        wait_until("the process ends", || self.0.try_wait().unwrap().is_some());
        let output = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        let errors = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        (self.0.wait().unwrap(), output, errors)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// One of the crate's examples. `cargo test --test io` does not build them, so this does if need be.
pub fn example(name: &str) -> Command {
    static BUILDING: Mutex<()> = Mutex::new(());
    let test = std::env::current_exe().unwrap();
    let profile = test.ancestors().nth(2).unwrap();
    let path = profile.join("examples").join(name);
    let _alone = BUILDING.lock();
    if is_fresh(&path) != Some(true) {
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--quiet", "--package", "chaski", "--examples", "--target-dir"]);
        build.arg(profile.parent().unwrap());
        build.args(profile.ends_with("release").then_some("--release"));
        assert!(build.status().unwrap().success());
    }
    Command::new(path)
}

/// Whether `program` is newer than every source in the dependency file that cargo left beside it.
fn is_fresh(program: &Path) -> Option<bool> {
    let modified = |path: &Path| path.metadata().ok()?.modified().ok();
    let (built, rule) = (modified(program)?, std::fs::read_to_string(program.with_extension("d")));
    let is_older = |source: &str| modified(source.as_ref()).is_some_and(|edited| edited <= built);
    Some(rule.ok()?.split_once(": ")?.1.split_whitespace().all(is_older))
}
