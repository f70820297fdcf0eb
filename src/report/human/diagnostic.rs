//! One finding, drawn by miette.

use std::fmt::{self, Display};

use anstyle::Style;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode, ThemeCharacters, ThemeStyles,
};

use super::snippet::Snippet;
use crate::finding::{Finding, Severity};
use crate::report::terminal::{Terminal, style_of};
use crate::report::text::plain;

#[derive(Debug)]
struct Drawn {
    severity: Severity,
    headline: String,
    label: String,
    help: String,
    snippet: Option<Snippet>,
}

pub(super) fn render(finding: &Finding, link: &str, terminal: Terminal) -> String {
    let fault = &finding.fault;
    let code = terminal.paint(style_of(fault.severity), &format!("{}[{}]", fault.severity, finding.rule));
    let label = plain(&fault.label).into_owned();
    let drawn = Drawn {
        severity: fault.severity,
        headline: format!("{code}: {}", plain(&finding.headline())),
        snippet: Snippet::new(&finding.site, terminal.width, &label),
        help: plain(&fault.help).into_owned(),
        label,
    };
    let mut text = String::new();
    if handler(fault.severity, terminal).render_report(&mut text, &drawn).is_err() {
        text = format!("{}\n", drawn.headline);
    }
    let mut footer = |name: &str, body: &str| {
        text += &terminal.wrap(&format!("  {} ", terminal.paint(Style::new().dimmed(), name)), &plain(body));
        text.push('\n');
    };
    if drawn.snippet.is_none() {
        footer("at:", &finding.site.place());
    }
    finding.remarks().iter().for_each(|note| footer("note:", note));
    footer("see:", link);
    text
}

fn handler(severity: Severity, terminal: Terminal) -> GraphicalReportHandler {
    let mut styles = if terminal.has_colour { ThemeStyles::ansi() } else { ThemeStyles::none() };
    styles.highlights = vec![match severity {
        Severity::Error => styles.error,
        Severity::Warning => styles.warning,
        Severity::Info => styles.advice,
    }];
    GraphicalReportHandler::new_themed(GraphicalTheme { characters: ThemeCharacters::unicode(), styles })
        .with_width(terminal.width)
        .without_primary_span_start()
        .with_break_words(false)
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
}

impl Display for Drawn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.headline)
    }
}

impl std::error::Error for Drawn {}

impl Diagnostic for Drawn {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Info => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.snippet.as_ref().map(|snippet| snippet as &dyn SourceCode)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = LabeledSpan::new_primary_with_span(Some(self.label.clone()), self.snippet.as_ref()?.marked.clone());
        Some(Box::new(std::iter::once(label)))
    }
}
