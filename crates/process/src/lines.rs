//! Splitting a stream into lines without copying them.

use std::time::Duration;
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::ChildStdout;

/// The longest line that is accepted, in bytes, without its 0x0A.
pub const MAX_LINE: usize = 64 << 20;

/// What a pipe usually holds, so one read empties it.
const READ_SIZE: usize = 64 << 10;

#[derive(Debug)]
pub enum LineError {
    /// A line passed [`MAX_LINE`]. It is dropped, and reading may go on with the next.
    TooLong,
    Io(io::Error),
}

impl fmt::Display for LineError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(formatter, "a line was longer than {} MiB", MAX_LINE >> 20),
            Self::Io(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for LineError {}

/// Reads lines that end at byte 0x0A and nowhere else.
///
/// Reading and splitting are separate calls, so that a caller can handle all the lines of one read as a batch.
pub struct LineReader<R> {
    reader: R,
    buffer: Vec<u8>,
    /// Where the next line begins.
    start: usize,
    /// Where the complete lines end. What follows has no 0x0A, and is not searched again while it grows.
    complete: usize,
    /// Whether what arrives is the rest of a line that was too long.
    skipping: bool,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, complete: 0, skipping: false }
    }

    /// Reads once and returns the number of bytes. Cancel-safe.
    ///
    /// Zero is the end of the stream, after which a last line with no 0x0A is handed out too.
    pub async fn fill(&mut self) -> Result<usize, LineError> {
        self.make_room();
        let old_end = self.buffer.len();
        // Stopping one byte past the limit means that no complete line can exceed it.
        let limit = READ_SIZE.min(MAX_LINE + 1 - (old_end - self.complete));
        let read = (&mut self.reader).take(limit as u64).read_buf(&mut self.buffer).await.map_err(LineError::Io)?;
        if self.skipping {
            let newline = memchr::memchr(b'\n', &self.buffer[old_end..]);
            self.buffer.drain(old_end..old_end + newline.map_or(read, |at| at + 1));
            self.skipping = newline.is_none();
        }
        if read == 0 {
            self.complete = self.buffer.len();
        } else if let Some(at) = memchr::memrchr(b'\n', &self.buffer[old_end..]) {
            self.complete = old_end + at + 1;
        } else if self.buffer.len() - self.complete > MAX_LINE {
            self.buffer.truncate(self.complete);
            self.buffer.shrink_to_fit();
            self.skipping = true;
            return Err(LineError::TooLong);
        }
        Ok(read)
    }

    /// The next line that has been read, without its 0x0A. A carriage return before that is kept.
    pub fn next_line(&mut self) -> Option<&[u8]> {
        let rest = &self.buffer[self.start..self.complete];
        if rest.is_empty() {
            return None;
        }
        let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        self.start = self.complete.min(self.start + length + 1);
        Some(&rest[..length])
    }

    fn make_room(&mut self) {
        if self.start > 0 {
            self.buffer.drain(..self.start);
            self.complete -= self.start;
            self.start = 0;
            if self.buffer.len() <= READ_SIZE {
                self.buffer.shrink_to(4 * READ_SIZE);
            }
        }
        self.buffer.reserve(READ_SIZE);
    }
}

impl LineReader<ChildStdout> {
    /// Leaves the pipe to fill. On Unix it leaves the reactor meanwhile, which would wake at each of the child's
    /// writes although nobody is reading.
    pub async fn rest(self, time: Duration) -> Result<Self, LineError> {
        #[cfg(unix)]
        {
            let pipe = self.reader.into_owned_fd().map_err(LineError::Io)?;
            #[cfg(target_os = "linux")]
            crate::unix::widen(&pipe);
            tokio::time::sleep(time).await;
            Ok(Self { reader: ChildStdout::from_std(pipe.into()).map_err(LineError::Io)?, ..self })
        }
        #[cfg(not(unix))]
        {
            tokio::time::sleep(time).await;
            Ok(self)
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncWriteExt, duplex, repeat};

    use super::*;

    /// Every line's length, with `None` for one that was too long.
    async fn lengths(reader: &mut LineReader<impl AsyncRead + Unpin>) -> Vec<Option<usize>> {
        let mut lengths = Vec::new();
        loop {
            let read = reader.fill().await;
            while let Some(line) = reader.next_line() {
                lengths.push(Some(line.len()));
            }
            match read {
                Ok(0) => return lengths,
                Ok(_) => {}
                Err(LineError::TooLong) => lengths.push(None),
                Err(error) => panic!("{error}"),
            }
        }
    }

    #[tokio::test]
    async fn only_0x0a_ends_a_line_and_the_last_needs_none() {
        let mut reader = LineReader::new("a\r\n\nb\u{2028}c\u{85}\rd\nlast".as_bytes());
        reader.fill().await.unwrap();
        assert_eq!(reader.next_line(), Some(&b"a\r"[..]));
        assert_eq!(reader.next_line(), Some(&b""[..]));
        assert_eq!(reader.next_line(), Some("b\u{2028}c\u{85}\rd".as_bytes()));
        assert_eq!(reader.next_line(), None);
        assert_eq!(reader.fill().await.unwrap(), 0);
        assert_eq!(reader.next_line(), Some(&b"last"[..]));
        assert_eq!(reader.next_line(), None);
    }

    #[tokio::test]
    async fn a_cancelled_fill_loses_nothing() {
        let (mut writer, reader) = duplex(64);
        let mut reader = LineReader::new(reader);
        writer.write_all(b"one\ntw").await.unwrap();
        reader.fill().await.unwrap();
        assert!(tokio::time::timeout(Duration::ZERO, reader.fill()).await.is_err());
        writer.write_all(b"o\n").await.unwrap();
        reader.fill().await.unwrap();
        assert_eq!(reader.next_line(), Some(&b"one"[..]));
        assert_eq!(reader.next_line(), Some(&b"two"[..]));
    }

    /// Searching the whole buffer after each of these 65,536 reads would take hours.
    #[tokio::test]
    async fn the_longest_line_may_arrive_in_small_reads_and_its_memory_is_given_back() {
        let (mut writer, reader) = duplex(1024);
        tokio::spawn(async move {
            for _ in 0..MAX_LINE / 1024 {
                writer.write_all(&[b'x'; 1024]).await.unwrap();
            }
            writer.write_all(b"\nend\n").await.unwrap();
        });
        let mut reader = LineReader::new(reader);
        assert_eq!(lengths(&mut reader).await, [Some(MAX_LINE), Some(3)]);
        assert!(reader.buffer.capacity() <= 4 * READ_SIZE);
    }

    #[tokio::test]
    async fn a_longer_line_is_reported_once_and_skipped() {
        for excess in [1, 3 * READ_SIZE] {
            let long = repeat(b'x').take((MAX_LINE + excess) as u64);
            let mut reader = LineReader::new(b"a\n".chain(long).chain(&b"\nend\n"[..]));
            assert_eq!(lengths(&mut reader).await, [Some(1), None, Some(3)]);
        }
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_rest_loses_nothing() {
        let mut command = tokio::process::Command::new("seq");
        let mut child = command.arg("50000").stdout(std::process::Stdio::piped()).spawn().unwrap();
        let mut reader = LineReader::new(child.stdout.take().unwrap());
        let mut count = 0;
        while reader.fill().await.unwrap() > 0 {
            reader = reader.rest(Duration::from_millis(1)).await.unwrap();
            while let Some(line) = reader.next_line() {
                count += 1;
                assert_eq!(line, count.to_string().as_bytes());
            }
        }
        assert_eq!(count, 50000);
        child.wait().await.unwrap();
    }
}
