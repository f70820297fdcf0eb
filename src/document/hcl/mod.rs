//! Terraform's resource blocks as trees, in the shape that its JSON syntax gives them.
//!
//! Nothing is evaluated. An expression becomes a placeholder, such as `$(var.name)`.

mod parse;

use std::collections::BTreeMap;
use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, FuncCall, ObjectKey};
use hcl_edit::structure::Block;
use hcl_edit::template::{Element, HeredocTemplate, Template};

use super::builder::EventBuilder;
use super::error::ParseError;
use super::tree::{Span, Style, Tree};

/// The key under which a resource's tree has its type.
pub const TYPE_KEY: &str = "resource";
/// The only key of the mapping that stands for `file("PATH")`.
pub const FILE_KEY: &str = "$file";
/// What a line of a heredoc starts with where a template's expression gave whole lines.
const COMPUTED_LINES: &str = "#(";

/// The functions that change only the notation of their argument.
const CONVERSIONS: [&str; 10] = [
    "yamlencode",
    "yamldecode",
    "jsonencode",
    "jsondecode",
    "manifest_decode",
    "trimspace",
    "chomp",
    "sensitive",
    "tomap",
    "tolist",
];

pub struct Resource<'a> {
    pub type_name: String,
    pub name: String,
    /// Its arguments. The blocks of one name are a list.
    pub body: Tree<'a>,
}

/// The resources of a file whose type is wanted.
pub fn resources(
    source: &str,
    is_wanted: fn(&str) -> bool,
) -> Result<Vec<Resource<'_>>, ParseError> {
    let file = parse::body(source)?;
    let mut resources = Vec::new();
    for block in file.get_blocks("resource") {
        let [type_label, name] = &block.labels[..] else { continue };
        if !is_wanted(type_label.as_str()) {
            continue;
        }
        let range = block.span().unwrap_or_default();
        let mut writer = Writer { source, builder: EventBuilder::new(source, &range) };
        writer.builder.open(Style::FlowMapping, range.start)?;
        writer.word(block.ident.span(), TYPE_KEY)?;
        writer.word(type_label.span(), type_label.as_str())?;
        writer.arguments(block)?;
        writer.builder.close(Some(range.end))?;
        resources.extend(writer.builder.finish().map(|body| Resource {
            type_name: type_label.as_str().to_owned(),
            name: name.as_str().to_owned(),
            body,
        }));
    }
    Ok(resources)
}

/// Whether lines of this string were left out, because a template computes them.
pub fn has_computed_lines(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with(COMPUTED_LINES))
}

/// Recursion is bounded by the parser's limit on depth.
struct Writer<'a> {
    source: &'a str,
    builder: EventBuilder<'a>,
}

impl<'a> Writer<'a> {
    fn arguments(&mut self, block: &Block) -> Result<(), ParseError> {
        for attribute in block.body.attributes() {
            self.word(attribute.key.span(), attribute.key.as_str())?;
            self.argument(&attribute.value)?;
        }
        let mut by_name: BTreeMap<&str, Vec<&Block>> = BTreeMap::new();
        for inner in block.body.blocks() {
            let name = match inner.labels.first() {
                Some(label) if inner.has_ident("dynamic") => label.as_str(),
                _ => inner.ident.as_str(),
            };
            by_name.entry(name).or_default().push(inner);
        }
        for (name, blocks) in by_name {
            self.blocks(name, &blocks)?;
        }
        Ok(())
    }

    fn blocks(&mut self, name: &str, blocks: &[&Block]) -> Result<(), ParseError> {
        let first = blocks.first().and_then(|block| block.ident.span()).unwrap_or_default();
        self.word(Some(first.clone()), name)?;
        self.builder.open(Style::FlowSequence, first.start)?;
        for block in blocks {
            let range = block.span().unwrap_or_default();
            if block.has_ident("dynamic") {
                self.word(Some(range), "$(dynamic)")?;
                continue;
            }
            self.builder.open(Style::FlowMapping, range.start)?;
            self.arguments(block)?;
            self.builder.close(Some(range.end))?;
        }
        self.builder.close(None).map(drop)
    }

    /// An argument's whole value, or an item of it. Only here is a conversion looked through: deeper
    /// down, `jsonencode` gives a string where a mapping would be a fault.
    fn argument(&mut self, expression: &Expression) -> Result<(), ParseError> {
        let range = expression.span().unwrap_or_default();
        if let Expression::Array(items) = expression {
            self.builder.open(Style::FlowSequence, range.start)?;
            for item in items.iter() {
                self.argument(item)?;
            }
            return self.builder.close(Some(range.end)).map(drop);
        }
        match expression.as_func_call().and_then(with_one_argument) {
            Some((function, inner)) if CONVERSIONS.contains(&function) => self.argument(inner),
            Some(("file", path)) => {
                self.builder.open(Style::FlowMapping, range.start)?;
                self.word(Some(range.clone()), FILE_KEY)?;
                self.value(path)?;
                self.builder.close(Some(range.end)).map(drop)
            }
            _ => self.value(expression),
        }
    }

    fn value(&mut self, expression: &Expression) -> Result<(), ParseError> {
        let range = expression.span().unwrap_or_default();
        let span = Span::new(range.start, range.end);
        match expression {
            Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) => {
                self.builder.scalar(Style::Plain, span, None, true)
            }
            Expression::String(text) => self.string(span, text),
            Expression::StringTemplate(template) => self.string(span, &self.quoted(template)),
            Expression::HeredocTemplate(heredoc) => {
                let body = heredoc.template.span().unwrap_or_default();
                let span = Span::new(body.start, body.end);
                self.builder.scalar(Style::BlockScalar, span, Some(&self.heredoc(heredoc)), false)
            }
            Expression::Parenthesis(parenthesis) => self.value(parenthesis.inner()),
            Expression::Array(items) => {
                self.builder.open(Style::FlowSequence, range.start)?;
                for item in items.iter() {
                    self.value(item)?;
                }
                self.builder.close(Some(range.end)).map(drop)
            }
            Expression::Object(entries) => {
                self.builder.open(Style::FlowMapping, range.start)?;
                for (key, value) in entries.iter() {
                    self.key(key)?;
                    self.value(value.expr())?;
                }
                self.builder.close(Some(range.end)).map(drop)
            }
            _ => self.placeholder(range),
        }
    }

    fn key(&mut self, key: &ObjectKey) -> Result<(), ParseError> {
        match key {
            ObjectKey::Ident(name) => self.word(name.span(), name.as_str()),
            ObjectKey::Expression(
                text @ (Expression::String(_) | Expression::StringTemplate(_)),
            ) => self.value(text),
            ObjectKey::Expression(other) => self.placeholder(other.span().unwrap_or_default()),
        }
    }

    fn word(&mut self, range: Option<Range<usize>>, text: &str) -> Result<(), ParseError> {
        let range = range.unwrap_or_default();
        self.builder.scalar(Style::Plain, Span::new(range.start, range.end), Some(text), false)
    }

    fn string(&mut self, span: Span, text: &str) -> Result<(), ParseError> {
        self.builder.scalar(Style::DoubleQuoted, span, Some(text), false)
    }

    fn placeholder(&mut self, range: Range<usize>) -> Result<(), ParseError> {
        let text = format!("$({})", as_word(self.written(Some(range.clone()))));
        self.word(Some(range), &text)
    }

    fn written(&self, range: Option<Range<usize>>) -> &'a str {
        range.and_then(|range| self.source.get(range)).unwrap_or_default()
    }

    fn quoted(&self, template: &Template) -> String {
        let mut text = String::new();
        for element in template.iter() {
            match element {
                Element::Literal(literal) => text.push_str(literal),
                _ => text.push_str(&stand_in("$(", self.written(element.span()))),
            }
        }
        text
    }

    /// A heredoc's text. Literals stay as they are written, so that offsets lead back to the file.
    fn heredoc(&self, heredoc: &HeredocTemplate) -> String {
        let mut text = String::new();
        for element in heredoc.template.iter() {
            let range = element.span().unwrap_or_default();
            let written = self.written(Some(range.clone()));
            if element.is_literal() {
                text.push_str(written);
            } else if self.stands_alone(range) {
                text.push_str(&stand_in(COMPUTED_LINES, written));
            } else {
                text.push_str(&stand_in("$(", written));
            }
        }
        textwrap::dedent(&text)
    }

    /// Whether nothing else is on the lines where this text starts and ends.
    fn stands_alone(&self, range: Range<usize>) -> bool {
        let before = self.written(Some(0..range.start)).trim_end_matches([' ', '\t']);
        let after = self.written(Some(range.end..self.source.len()));
        before.ends_with('\n') && after.trim_start_matches([' ', '\t', '\r']).starts_with('\n')
    }
}

fn with_one_argument(call: &FuncCall) -> Option<(&str, &Expression)> {
    if call.args.len() == 1 { Some((call.name.name.as_str(), call.args.get(0)?)) } else { None }
}

/// What stands for `${…}` or `%{…}`. It has as many visible characters, which is what
/// `Node::span_of` counts.
fn stand_in(opening: &str, written: &str) -> String {
    let inside = written.get(2..written.len().saturating_sub(1)).unwrap_or_default();
    format!("{opening}{})", as_word(inside))
}

/// An expression with no character that means something in YAML or in a list of flags.
fn as_word(expression: &str) -> String {
    let mut word = String::new();
    let mut is_in_quotes = false;
    for letter in expression.chars().filter(|letter| !letter.is_ascii_whitespace()) {
        // A string in an expression may be a credential.
        is_in_quotes ^= letter == '"';
        let is_kept = !is_in_quotes && (letter.is_ascii_alphanumeric() || letter == '.');
        word.push(if is_kept { letter } else { '_' });
    }
    word
}
