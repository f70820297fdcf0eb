//! Runs the HCL parser within limits on size and time.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hcl_edit::structure::Body;

use crate::document::error::{ParseError, Problem};

/// The parser needs many times the text's size in memory.
const MAX_BYTES: usize = 16 << 20;
/// The parser reads some malformed expressions twice at each level, which can take years.
const MAX_TIME: Duration = Duration::from_secs(10);

/// The parser cannot be interrupted, so one that is late is left to run until the process ends.
pub(super) fn body(source: &str) -> Result<Body, ParseError> {
    if source.len() > MAX_BYTES {
        return Err(refusal("it is larger than the limit of 16 MiB", 0));
    }
    let text = source.to_owned();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || drop(sender.send(hcl_edit::parser::parse_body(&text))));
    match receiver.recv_timeout(MAX_TIME) {
        Ok(Ok(body)) => Ok(body),
        Ok(Err(error)) => {
            let reason = format!("it does not parse as HCL: {}", error.message());
            Err(refusal(&reason, error.location().offset()))
        }
        Err(RecvTimeoutError::Timeout) => Err(refusal(
            "it takes longer to parse than the limit of 10 seconds; look for a syntax error",
            0,
        )),
        Err(RecvTimeoutError::Disconnected) => Err(refusal("the HCL parser failed on it", 0)),
    }
}

fn refusal(reason: &str, offset: usize) -> ParseError {
    Problem::Syntax(reason.to_owned()).at(offset)
}
