//! Reading and writing in the form that completion-based runtimes need: the buffer goes in and
//! comes back. A read makes one call, and leaves in the buffer just what arrived.

/// `read`, `write` and `read_file` for a runtime whose `$extensions` borrow the buffer.
macro_rules! borrowing_io {
    ($stream:ty, $file:ty, $($extensions:ident)::+) => {
        pub async fn read(stream: &mut $stream, mut buffer: Vec<u8>) -> Vec<u8> {
            buffer.resize(buffer.capacity(), 0);
            let length = $($extensions)::+::AsyncReadExt::read(stream, &mut buffer).await.unwrap();
            buffer.truncate(length);
            buffer
        }

        pub async fn write(stream: &mut $stream, buffer: Vec<u8>) -> Vec<u8> {
            $($extensions)::+::AsyncWriteExt::write_all(stream, &buffer).await.unwrap();
            buffer
        }

        pub async fn read_file(file: &mut $file, buffer: &mut [u8]) -> usize {
            $($extensions)::+::AsyncReadExt::read(file, buffer).await.unwrap()
        }
    };
}
pub(super) use borrowing_io;
