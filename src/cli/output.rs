//! Standard output.

use std::io::{self, BufWriter, Write};

use super::Error;

/// A reader that has gone, as `head` does, is no error, and does not change the exit code.
pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Io("write to standard output".to_owned(), error))
        }
        _ => Ok(()),
    }
}
