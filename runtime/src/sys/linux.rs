//! Linux: a direct clock read, a wake-up finer than epoll's millisecond, and `membarrier`.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::LazyLock;
use std::time::Duration;

use mio::unix::SourceFd;
use mio::{Interest, Registry, Token};

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// Nanoseconds since an arbitrary moment. Skips the checked arithmetic of `std::time::Instant`.
#[inline]
pub(crate) fn monotonic_nanos() -> u64 {
    read_clock(libc::CLOCK_MONOTONIC)
}

/// True only if `moment` is still well ahead. It reads a clock that is several times cheaper than
/// the exact one, and lags it by a kernel tick of at most 10 ms.
#[inline]
pub(crate) fn is_surely_before(moment: u64) -> bool {
    const MARGIN: u64 = NANOS_PER_SECOND / 4;
    read_clock(libc::CLOCK_MONOTONIC_COARSE) + MARGIN < moment
}

#[inline]
fn read_clock(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is valid for writes. The call cannot fail for the monotonic clocks.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * NANOS_PER_SECOND + time.tv_nsec as u64
}

/// Ends the reactor's wait at a deadline, through a timerfd.
pub(crate) struct Alarm {
    timer: OwnedFd,
    rings_at: u64,
}

impl Alarm {
    pub(crate) fn new(registry: &Registry, token: Token) -> io::Result<Self> {
        let flags = libc::TFD_CLOEXEC | libc::TFD_NONBLOCK;
        // SAFETY: the call takes no pointers.
        let fd = check(unsafe { libc::timerfd_create(libc::CLOCK_MONOTONIC, flags) })?;
        // SAFETY: `fd` is open, and nothing else owns it.
        let timer = unsafe { OwnedFd::from_raw_fd(fd) };
        registry.register(&mut SourceFd(&fd), token, Interest::READABLE)?;
        Ok(Self { timer, rings_at: 0 })
    }

    /// Makes the next wait end by `deadline`, which is after `now`, and returns its timeout.
    pub(crate) fn set(&mut self, now: u64, deadline: u64) -> io::Result<Option<Duration>> {
        // An alarm that rings too soon costs one idle turn. Moving it would cost a system call
        // for each cancelled timeout.
        if now < self.rings_at && self.rings_at <= deadline {
            return Ok(None);
        }
        let mut setting =
            libc::itimerspec { it_interval: <_>::default(), it_value: <_>::default() };
        setting.it_value.tv_sec = (deadline / NANOS_PER_SECOND).min(i32::MAX as u64) as _;
        setting.it_value.tv_nsec = (deadline % NANOS_PER_SECOND) as _;
        let (fd, previous) = (self.timer.as_raw_fd(), std::ptr::null_mut());
        // SAFETY: `setting` is valid for reads, and the previous setting may be null.
        // Setting the timer also clears its count, so its descriptor is never read.
        check(unsafe { libc::timerfd_settime(fd, libc::TFD_TIMER_ABSTIME, &setting, previous) })?;
        self.rings_at = deadline;
        Ok(None)
    }
}

/// `socket.read`, without its stack frame. After a system call the processor mispredicts every
/// return, and on a loopback echo each frame costs half a percent.
#[cfg(feature = "net")]
#[inline(always)]
pub(crate) fn receive(socket: &mut impl AsRawFd, buffer: &mut [u8]) -> io::Result<usize> {
    // SAFETY: the buffer is valid for writes.
    moved(unsafe { libc::recv(socket.as_raw_fd(), buffer.as_mut_ptr().cast(), buffer.len(), 0) })
}

/// `socket.write`, likewise.
#[cfg(feature = "net")]
#[inline(always)]
pub(crate) fn send(socket: &mut impl AsRawFd, bytes: &[u8]) -> io::Result<usize> {
    let (fd, flags) = (socket.as_raw_fd(), libc::MSG_NOSIGNAL);
    // SAFETY: the bytes are valid for reads.
    moved(unsafe { libc::send(fd, bytes.as_ptr().cast(), bytes.len(), flags) })
}

#[cfg(any(feature = "net", feature = "fs"))]
#[inline(always)]
fn moved(count: impl TryInto<usize>) -> io::Result<usize> {
    count.try_into().map_err(|_| io::Error::last_os_error())
}

/// Reads from the page cache. It fails with `WouldBlock` where it would wait for the disk, and
/// otherwise if the kernel or the file system cannot tell.
#[cfg(feature = "fs")]
pub(crate) fn read_cached(file: &std::fs::File, buffer: &mut [u8]) -> io::Result<usize> {
    use libc::c_long;
    /// Both halves of the offset that means "at the file's position, and move it".
    const HERE: c_long = -1;
    let slice = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
    let (fd, flags) = (c_long::from(file.as_raw_fd()), c_long::from(libc::RWF_NOWAIT));
    // SAFETY: the one slice is valid for writes. Older C libraries have no wrapper for this call.
    moved(unsafe { libc::syscall(libc::SYS_preadv2, fd, &slice, 1_usize, HERE, HERE, flags) })
}

/// Registering for `membarrier` takes microseconds while a process has one thread, and some ten
/// milliseconds once it has more. So it is first done as the program is loaded.
#[used]
#[unsafe(link_section = ".init_array")]
static REGISTER_EARLY: extern "C" fn() = {
    extern "C" fn register_early() {
        register();
    }
    register_early
};

fn register() -> bool {
    membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED).is_ok()
}

/// Whether [`fence_all_threads`] may be called.
#[cfg_attr(all(test, chaski_loom), expect(dead_code))]
#[inline]
pub(crate) fn can_fence_all_threads() -> bool {
    // Asked again, since `main` may have forbidden the call. Registering twice costs nothing.
    static REGISTERED: LazyLock<bool> = LazyLock::new(register);
    *REGISTERED
}

/// Acts as a full memory fence on every running thread of the process.
#[cfg_attr(all(test, chaski_loom), expect(dead_code))]
pub(crate) fn fence_all_threads() {
    if let Err(error) = membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        // Neither going on nor unwinding would keep a lock exclusive.
        eprintln!("chaski: the kernel offered membarrier and then refused it: {error}");
        std::process::abort();
    }
}

fn membarrier(command: libc::c_int) -> io::Result<libc::c_int> {
    // SAFETY: the call takes no pointers.
    check(unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } as libc::c_int)
}

fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
