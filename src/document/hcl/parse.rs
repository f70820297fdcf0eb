//! Runs the HCL parser within limits on size and time.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hcl_edit::structure::Body;
use regex::{Captures, Regex};

use crate::document::error::{ParseError, Problem};

/// The parser needs many times the text's size in memory.
const MAX_BYTES: usize = 16 << 20;
/// The parser reads some malformed expressions twice at each level, which can take years.
const MAX_TIME: Duration = Duration::from_secs(10);

/// A heredoc that starts a value, and whose first line is one word.
static ONE_WORD_HEREDOC: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"(?<before>(?:^|[=:,?(\[])[ \t]*)<<-?(?<marker>[\w-]+)";
    let line = r"\r?\n[ \t]*(?<word>[\w-]+)[ \t]*$";
    Regex::new(&format!("(?mR){opening}{line}")).expect("the pattern is valid")
});

/// The parser cannot be interrupted, so one that is late is left to run until the process ends.
pub(super) fn body(source: &str) -> Result<Body, ParseError> {
    if source.len() > MAX_BYTES {
        return Err(refusal("it is larger than the limit of 16 MiB", 0));
    }
    let text = ONE_WORD_HEREDOC.replace_all(source, as_string_if_empty).into_owned();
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

/// Turns a heredoc with no lines into `""`, with spaces that keep all offsets. The parser would
/// miss its end, and take the resources up to the next heredoc's end for its text.
fn as_string_if_empty(heredoc: &Captures<'_>) -> String {
    if heredoc["word"] != heredoc["marker"] {
        return heredoc[0].to_owned();
    }
    let width = heredoc[0].len() - heredoc["before"].len();
    format!("{}\"\"{}", &heredoc["before"], " ".repeat(width - 2))
}

fn refusal(reason: &str, offset: usize) -> ParseError {
    Problem::Syntax(reason.to_owned()).at(offset)
}
