//! Whether one value has the type that a field takes, and what to say when it has not.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use crate::document::{Node, Step, Typed};
use crate::finding::{Change, Diagnostic, FixStatus, Safety, words};
use crate::kubernetes::schema::Scalar;
use crate::kubernetes::{is_placeholder, quantity};
use crate::rules::contract::Check;

/// Base64 as Go reads it.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// The type that a field takes, without what is inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expected {
    Scalar(Scalar),
    List,
    Mapping,
}

/// Whether a value that is not null is a scalar of this type.
pub(super) fn is_scalar(node: Node<'_>, scalar: Scalar) -> bool {
    if !node.is_scalar() {
        return false;
    }
    match (scalar, node.typed()) {
        (Scalar::String | Scalar::IntOrString | Scalar::Int64OrString, Typed::String)
        | (Scalar::Boolean, Typed::Bool(_))
        | (Scalar::Int64 | Scalar::Int64OrString, Typed::Int(_))
        | (Scalar::Number | Scalar::Quantity, Typed::Int(_) | Typed::Float(_)) => true,
        (Scalar::Int32 | Scalar::IntOrString, Typed::Int(number)) => i32::try_from(number).is_ok(),
        (Scalar::Quantity, Typed::String) => quantity::is_valid(node.text()),
        (Scalar::Bytes, Typed::String) => is_base64(node.text()),
        _ => false,
    }
}

/// Decodes a piece at a time, so that a large Secret needs no copy. Go passes over line breaks.
fn is_base64(text: &str) -> bool {
    const PIECE: usize = 256;
    let mut decoded = [0; PIECE];
    let mut pieces = text.as_bytes().chunks(PIECE);
    pieces.all(|piece| BASE64.decode_slice(piece, &mut decoded).is_ok())
        || BASE64.decode(text.replace(['\r', '\n'], "")).is_ok()
}

/// Whether a value is null or stands for something that a tool fills in, so that its type is not
/// known.
pub(super) fn is_open(node: Node<'_>) -> bool {
    if node.is_scalar() {
        // A final `$` ends a regular expression, and begins no variable.
        let text = node.text().trim_end_matches('$');
        // `1GB` is written like a variable's name, which cannot begin with a digit.
        let is_amount = text.starts_with(|first: char| first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
        return node.is_null() || (is_placeholder(text) && !is_amount);
    }
    // `{name}` is a placeholder that YAML reads as a mapping.
    let mut entries = node.entries();
    match (entries.next(), entries.next()) {
        (Some((key, value)), None) => is_open_key(key) || (value.is_null() && node.is_flow()),
        _ => false,
    }
}

/// Whether a key is a patch directive such as `$patch`, or a placeholder.
pub(super) fn is_open_key(key: Node<'_>) -> bool {
    let text = key.text();
    // In lower case, `LOG_LEVEL` does not pass for a placeholder. As a key it is misplaced data.
    text.is_empty() || is_placeholder(&text.to_ascii_lowercase())
}

/// What a message calls a value: its field's name, and its place in that field.
pub(super) fn name_of(node: Node<'_>) -> String {
    let Some(parent) = node.parent() else {
        return "the object".to_owned();
    };
    match node.steps_from(parent).first() {
        Some(Step::Key(key)) => format!("`{}`", words::brief(key)),
        _ => format!("an item of {}", name_of(parent)),
    }
}

/// The diagnostic for a value of another type. It never repeats the value, which may be a secret.
pub(super) fn wrong_type(node: Node<'_>, expected: Expected, check: &Check<'_>) -> Diagnostic {
    let name = name_of(node);
    let wanted = expected.description();
    let message = match (expected, node.typed()) {
        _ if !node.is_scalar() => format!("{name} must be {wanted}, but is {}", type_of(node)),
        (Expected::Scalar(Scalar::Bytes | Scalar::Quantity), Typed::String)
        | (Expected::Scalar(Scalar::Int32 | Scalar::IntOrString), Typed::Int(_)) => {
            format!("{name} is not {}", expected.exact_description())
        }
        _ => format!("{name} must be {wanted}, but is {}", type_of(node)),
    };
    let diagnostic = Diagnostic::error(message).label(format!("expected {wanted}"));
    let (help, fix) = remedy(node, expected, check);
    diagnostic.help(help).fix(fix)
}

fn remedy(node: Node<'_>, expected: Expected, check: &Check<'_>) -> (String, FixStatus) {
    let general = format!("Write {}.", expected.exact_description());
    let Expected::Scalar(scalar) = expected else {
        return (general, FixStatus::None);
    };
    if !node.is_scalar() {
        return (general, FixStatus::None);
    }
    let text = node.text();
    if scalar == Scalar::String {
        let change = Change::replace(node, text.into());
        let fix = check.fix(Safety::Unsafe, "Put the value in quotes", vec![change]);
        return ("Put the value in quotes.".to_owned(), fix);
    }
    let unquoted = match scalar {
        Scalar::Boolean => text.parse::<bool>().ok().map(Into::into),
        Scalar::Int32 | Scalar::Int64 if text == "0" || !text.starts_with('0') => {
            text.parse::<i32>().ok().map(Into::into)
        }
        _ => None,
    };
    let Some(unquoted) = unquoted else {
        return (general, FixStatus::None);
    };
    let fix = check.fix(Safety::Unsafe, "Remove the quotes", vec![Change::replace(node, unquoted)]);
    ("Remove the quotes.".to_owned(), fix)
}

fn type_of(node: Node<'_>) -> &'static str {
    if node.is_mapping() {
        return "a mapping";
    }
    if node.is_sequence() {
        return "a list";
    }
    match node.typed() {
        Typed::Null => "null",
        Typed::Bool(_) => "a boolean",
        Typed::Int(_) => "an integer",
        Typed::Float(_) => "a decimal number",
        Typed::String => "a string",
    }
}

impl Expected {
    fn description(self) -> &'static str {
        match self {
            Self::List => "a list",
            Self::Mapping => "a mapping",
            Self::Scalar(Scalar::String) => "a string",
            Self::Scalar(Scalar::Bytes) => "a string in base64",
            Self::Scalar(Scalar::Boolean) => "a boolean",
            Self::Scalar(Scalar::Int32 | Scalar::Int64) => "an integer",
            Self::Scalar(Scalar::Number) => "a number",
            Self::Scalar(Scalar::Quantity) => "a quantity",
            Self::Scalar(Scalar::IntOrString | Scalar::Int64OrString) => "an integer or a string",
        }
    }

    fn exact_description(self) -> &'static str {
        match self {
            Self::List => "a list, with `- ` before each item",
            Self::Mapping => "a mapping of keys to values",
            Self::Scalar(Scalar::Boolean) => "true or false",
            Self::Scalar(Scalar::Int32) => "an integer of at most 32 bits",
            Self::Scalar(Scalar::IntOrString) => "a string, or an integer of at most 32 bits",
            Self::Scalar(Scalar::Quantity) => "a quantity such as 500m, 2 or 1Gi",
            _ => self.description(),
        }
    }
}
