//! Where a finding is: the input, the object, the field and the text.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::words;
use crate::document::Position;
use crate::kubernetes::Form;

/// An input that objects come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// As the user would type it.
    pub path: String,
    /// From the root of the repository, so that it does not depend on the working folder.
    pub repository_path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ObjectRef {
    pub api_version: Option<String>,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

/// The object that a finding is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub object: ObjectRef,
    pub form: Option<Form>,
    pub source: Arc<Source>,
    pub is_partial: bool,
    pub is_stored: bool,
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ObjectRef { kind, namespace, name, .. } = &self.object;
        formatter.write_str(&words::brief(kind.as_deref().or(self.form.map(Form::title)).unwrap_or("object")))?;
        match (namespace, name) {
            (Some(namespace), Some(name)) => write!(formatter, " {}/{}", words::brief(namespace), words::brief(name)),
            (None, Some(name)) => write!(formatter, " {}", words::brief(name)),
            _ => Ok(()),
        }
    }
}

/// The end is the position after the last character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub region: Option<Region>,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.source.path)?;
        self.region.map_or(Ok(()), |Region { start, .. }| write!(formatter, ":{}:{}", start.line, start.column))
    }
}

/// The marked text and a little around it, with no Secret data.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub before: String,
    /// Never more than one line.
    pub marked: String,
    pub after: String,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub subject: Arc<Subject>,
    pub field: String,
    pub location: Option<Location>,
    pub excerpt: Option<Box<Excerpt>>,
}

impl Site {
    /// The shortest thing that tells a person where to look.
    pub fn place(&self) -> String {
        self.location.as_ref().map_or_else(|| self.subject.source.path.clone(), Location::to_string)
    }
}
