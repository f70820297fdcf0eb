//! The syntax that the CRDs demand of names, and names that are valid and unique.

use std::collections::HashSet;

/// Leaves room for a counter within 63 characters, since implementations put names into labels.
const MAX_STEM: usize = 56;

pub fn is_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
        && !text.starts_with('-')
        && !text.ends_with('-')
}

pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_label)
}

pub(super) fn is_hostname(text: &str) -> bool {
    text.len() <= 253 && is_subdomain(text.strip_prefix("*.").unwrap_or(text))
}

pub(super) fn is_header(text: &str) -> bool {
    (1..=256).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

pub(super) fn is_printable(text: &str, most: usize) -> bool {
    (1..=most).contains(&text.len()) && text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

/// Any text as a DNS label.
pub(super) fn slug(text: &str) -> String {
    let text = text.replace('*', "wildcard").to_ascii_lowercase();
    let words: Vec<_> =
        text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(MAX_STEM).collect();
    if stem.is_empty() { "ingress".to_owned() } else { stem.trim_end_matches('-').to_owned() }
}

/// Where an object with no namespace lands unless kubectl is told otherwise.
pub(super) fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}

/// The names that are taken for one kind.
#[derive(Default)]
pub(super) struct Names(HashSet<(String, String)>);

impl Names {
    pub fn claim(&mut self, namespace: &str, wish: &str) -> String {
        let stem = slug(wish);
        let (mut name, mut count) = (stem.clone(), 1_usize);
        while !self.0.insert((or_default(namespace).to_owned(), name.clone())) {
            count += 1;
            name = format!("{stem}-{count}");
        }
        name
    }
}
