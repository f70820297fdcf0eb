//! Reads a file or standard input, within the size limit and without hanging.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::LargeText;
use crate::document::{self, MAX_INPUT_BYTES};

/// How long a named pipe may go without a writer.
const PIPE_WAIT: Duration = Duration::from_secs(1);

/// Most files end within this.
const SMALL: usize = 16 << 10;
/// How much of a large input tells what kind of text it is. A smaller file is not asked its size.
const START: usize = 64 << 10;
/// An input of this size or more is not held in memory.
const LARGE: usize = 4 << 20;

thread_local! {
    /// The memory of the last text that was given back. New memory costs a page fault every 4 KiB.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub enum Content {
    Whole(String),
    Large(Arc<LargeText>),
}

impl Content {
    pub(super) fn into_text(self) -> io::Result<String> {
        match self {
            Self::Whole(text) => Ok(text),
            Self::Large(large) => large.whole(),
        }
    }

    fn large(file: File, start: &[u8]) -> Self {
        let (start, _) = document::decode(start.to_vec());
        Self::Large(Arc::new(LargeText::new(file, start)))
    }
}

pub(super) fn file(path: &Path) -> io::Result<String> {
    content(path)?.into_text()
}

/// What a regular file holds.
pub fn content(path: &Path) -> io::Result<Content> {
    let file = File::open(path)?;
    let mut bytes = SPARE.take();
    bytes.reserve(SMALL);
    if (&file).take(START as u64).read_to_end(&mut bytes)? < START {
        return text(bytes).map(Content::Whole);
    }
    let size = file.metadata()?.len();
    within_limit(size)?;
    if size >= LARGE as u64 {
        return Ok(Content::large(file, &bytes));
    }
    bytes.reserve_exact((size as usize).saturating_sub(START) + 1);
    rest(bytes, file).map(Content::Whole)
}

/// Keeps the memory of a text that is no longer needed, for the next file that this thread reads.
pub(super) fn give_back(text: String) {
    let mut bytes = text.into_bytes();
    if bytes.capacity() < LARGE {
        bytes.clear();
        SPARE.set(bytes);
    }
}

/// Reads what the user named, which may be a pipe such as `<(helm template .)`.
pub(super) fn named(path: &Path) -> io::Result<Content> {
    let kind = fs::metadata(path)?.file_type();
    if kind.is_file() {
        return content(path);
    }
    #[cfg(unix)]
    if !std::os::unix::fs::FileTypeExt::is_fifo(&kind) {
        return Err(io::Error::other("it is neither a regular file nor a pipe"));
    }
    let (sender, receiver) = mpsc::channel();
    let path = path.to_owned();
    std::thread::spawn(move || sender.send(File::open(path)));
    let opened = receiver.recv_timeout(PIPE_WAIT);
    pipe(opened.map_err(|_| io::Error::other("it is a pipe that nothing writes to"))??)
}

/// What a pipe gives. A large text goes to a temporary file with no name, since custom resources
/// are read twice. Where no such file can be made, it is held.
pub(super) fn pipe(mut reader: impl Read) -> io::Result<Content> {
    let mut bytes = Vec::new();
    if reader.by_ref().take(LARGE as u64).read_to_end(&mut bytes)? < LARGE {
        return text(bytes).map(Content::Whole);
    }
    let Ok(mut file) = tempfile::tempfile() else { return rest(bytes, reader).map(Content::Whole) };
    let copied = file
        .write_all(&bytes)
        .and_then(|()| io::copy(&mut reader.take(MAX_INPUT_BYTES), &mut file))
        .map_err(|error| io::Error::other(format!("copying it to a file in TMPDIR: {error}")))?;
    within_limit(LARGE as u64 + copied)?;
    Ok(Content::large(file, &bytes[..START]))
}

/// Reads about `size` bytes, with no more memory than that.
pub(super) fn sized(reader: impl Read, size: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(size).map_err(io::Error::other)? + 1)?;
    rest(bytes, reader)
}

/// Reads on after `bytes`.
fn rest(mut bytes: Vec<u8>, reader: impl Read) -> io::Result<String> {
    reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    text(bytes)
}

fn text(bytes: Vec<u8>) -> io::Result<String> {
    let (text, _) = document::decode(bytes);
    within_limit(text.len() as u64).map(|()| text)
}

fn within_limit(size: u64) -> io::Result<()> {
    if size > MAX_INPUT_BYTES {
        Err(io::Error::other("it is larger than the limit of 4 GiB; split it"))
    } else {
        Ok(())
    }
}
