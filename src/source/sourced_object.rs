//! An object together with the input it came from, which turns nodes into sites.

use std::cell::OnceCell;
use std::sync::Arc;

use super::recall::Recall;
use super::text::Input;
use super::trace::Mark;
use super::written::Written;
use super::{credentials, directive, excerpt, outline, patch, value};
use crate::document::{Node, Span};
use crate::finding::masking::{self, MASK};
use crate::finding::words;
use crate::finding::{
    Change, Diagnostic, Finding, Fix, FixStatus, Gap, Location, ObjectRef, Owner, Region, Safety,
    Site, Source, SourceKind, Stored, Subject, Unseen, UnseenKind,
};
use crate::kubernetes::{ConfigFormat, Manager, ManagerKind, Object, Origin, Substring};

const IGNORE: &str = "k136-lint.io/ignore";

/// The costly parts of a site, which are made only if the run will use them.
#[derive(Clone, Copy)]
pub struct SiteDetail {
    pub excerpt: bool,
    pub value: bool,
}

pub struct SourcedObject<'a> {
    pub object: Object<'a>,
    input: &'a Input<'a>,
    subject: OnceCell<Arc<Subject>>,
    secrets: OnceCell<Vec<Span>>,
    /// What [`Self::holding`] made it from, whose secrets it shares.
    holder: Option<&'a SourcedObject<'a>>,
}

impl<'a> SourcedObject<'a> {
    pub(super) fn new(object: Object<'a>, input: &'a Input<'a>) -> Self {
        Self { object, input, subject: OnceCell::new(), secrets: OnceCell::new(), holder: None }
    }

    /// This object as the place of one that is nested in it. Fields are still named from its root.
    ///
    /// Findings stay about this object, unless it is only a tool's file with no identity of its own
    /// in Kubernetes.
    pub fn holding(&'a self, inner: &Object<'_>) -> Self {
        let mut subject = Subject { caveat: inner.caveat, ..Subject::clone(&self.subject()) };
        let is_tool_file = matches!(
            subject.format,
            Some(ConfigFormat::Terraform | ConfigFormat::Ansible | ConfigFormat::Values)
        );
        if is_tool_file && inner.format.is_none() {
            subject.object = ObjectRef {
                api_version: Some(inner.api_version.to_owned()),
                kind: Some(inner.kind.to_owned()),
                namespace: inner.namespace.map(str::to_owned),
                name: inner.name.or(self.object.name).map(str::to_owned),
            };
            subject.format = None;
        }
        subject.ignored.extend(ignored_rules(inner));
        Self {
            subject: OnceCell::from(Arc::new(subject)),
            holder: Some(self.holder.unwrap_or(self)),
            ..Self::new(self.object.clone(), self.input)
        }
    }

    pub fn source(&self) -> &Source {
        &self.input.source
    }

    pub fn shared_source(&self) -> Arc<Source> {
        self.input.source.clone()
    }

    /// Where a node is, if its file can be read again.
    pub fn written(&self, node: Node<'_>) -> Option<Written> {
        let large = self.input.piece.map(|piece| piece.whole.clone());
        let is_kept = self.source().kind == SourceKind::File || large.is_some();
        let is_terraform = self.object.format == Some(ConfigFormat::Terraform);
        if !is_kept || node.host().is_some() || is_terraform {
            return None;
        }
        let span = Some(self.input.in_whole(node.span()));
        Some(Written { source: self.shared_source(), span, large })
    }

    /// The way back to it, if it is in a large text.
    pub fn recall(&self) -> Option<Recall> {
        Some(Recall {
            text: self.input.piece?.whole.clone(),
            source: self.shared_source(),
            origin: self.input.origin,
            start: self.start(),
        })
    }

    /// Its offset in the whole input.
    pub(super) fn start(&self) -> u32 {
        self.input.in_whole(self.object.root.span()).start
    }

    /// Whether it is one of very many stored objects, and no comment could tell it from the others.
    pub fn is_in_bulk(&self) -> bool {
        let is_in_large_dump = self.input.piece.is_some() && self.object.is_stored();
        self.source().kind == SourceKind::Cluster || (is_in_large_dump && !self.needs_lines())
    }

    pub fn subject(&self) -> Arc<Subject> {
        self.subject.get_or_init(|| Arc::new(self.describe())).clone()
    }

    fn describe(&self) -> Subject {
        let object = &self.object;
        let owned = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let namespace = object.namespace.and_then(owned);
        let owner = |reference: Node<'_>| {
            let text = |key| reference.text_at(key).and_then(owned);
            let object = ObjectRef {
                api_version: text("apiVersion"),
                kind: text("kind"),
                namespace: namespace.clone(),
                name: text("name"),
            };
            Some(Owner { uid: text("uid")?, object })
        };
        let stored = object.is_stored().then(|| {
            Box::new(Stored {
                uid: object.root.text_at("metadata.uid").unwrap_or_default().to_owned(),
                owner: object.controller().and_then(owner),
                is_dormant: object.is_dormant(),
                is_mirror: object.is_mirror(),
                is_provided: object.is_provided(),
            })
        });
        let release = self.source().release.as_ref();
        let manager = release.map(|release| Manager {
            kind: ManagerKind::HelmRelease,
            name: format!("{}/{}", release.namespace, release.name),
        });
        Subject {
            object: ObjectRef {
                api_version: owned(object.api_version),
                kind: owned(object.kind),
                namespace,
                name: object.name.and_then(owned),
            },
            format: object.format,
            source: self.input.source.clone(),
            is_partial: object.is_partial(),
            caveat: object.caveat,
            manager: manager.or_else(|| stored.as_ref().and_then(|_| object.manager())),
            stored,
            ignored: ignored_rules(object),
        }
    }

    /// Whether no finding on this object can be suppressed in place, or merged with one on another
    /// object.
    pub fn stands_alone(&self) -> bool {
        matches!(self.object.origin, Origin::Manifest | Origin::Patch)
            && !self.needs_lines()
            && self.holder.is_none()
            && self.object.annotation(IGNORE).is_none()
    }

    /// Whether a comment or a template makes a finding's line matter, even if it is never shown.
    fn needs_lines(&self) -> bool {
        !self.input.directives.is_empty() || self.source().rendering.is_some()
    }

    /// A site that names only the object, where that is enough.
    pub fn vague_site(&self) -> Option<Site> {
        (!self.needs_lines()).then(|| Site {
            subject: self.subject(),
            field: String::new(),
            location: self
                .source()
                .context
                .is_none()
                .then(|| Location { source: self.input.source.clone(), region: None }),
            excerpt: None,
            value: None,
            ignored: Vec::new(),
        })
    }

    /// The site of a word in this object, or in a document embedded in it.
    pub fn site(&self, word: Substring<'_>, detail: SiteDetail) -> Site {
        let mut site = self.unmasked_site(word, detail);
        if let Some(excerpt) = &mut site.excerpt
            && credentials::is_credential(word.node)
        {
            MASK.clone_into(&mut excerpt.marked);
            if word.part().is_some() {
                excerpt.before.clear();
                excerpt.after.clear();
            }
        }
        site
    }

    /// Masks a credential wherever the diagnostic that is reported at it quotes it.
    pub fn mask_quotations(word: Substring<'_>, diagnostic: &mut Diagnostic) {
        if word.text.is_empty() || !credentials::is_credential(word.node) {
            return;
        }
        let quotations = [word.node.text(), word.text, &words::brief(word.text)];
        diagnostic.edit_text(|text| {
            for quotation in quotations {
                *text = masking::mask_word(text, quotation);
            }
        });
    }

    fn unmasked_site(&self, word: Substring<'_>, detail: SiteDetail) -> Site {
        let with_excerpt = detail.excerpt;
        let root = self.object.root;
        let mut site = Site {
            subject: self.subject(),
            field: word.node.outermost().path_from(root),
            location: None,
            excerpt: None,
            value: None,
            ignored: Vec::new(),
        };
        if detail.value {
            site.value = Some(value::digest(word, self.secrets()));
        }
        if self.source().context.is_some() {
            site.excerpt =
                with_excerpt.then(|| Box::new(outline::of_field(root, word, self.secrets())));
            return site;
        }
        let span = word
            .part()
            .map_or_else(|| marked_node(word.node, root).span(), |part| word.node.span_of(part));
        let lines = &self.input.lines;
        let region = Region {
            start: lines.position(span.start as usize),
            end: lines.position(span.end as usize),
        };
        site.ignored = directive::ignored_at(&self.input.directives, region.start.line);
        let is_rendered = self.source().rendering.is_some();
        site.location = Some(Location {
            source: self.input.source.clone(),
            region: (!is_rendered).then_some(region),
        });
        if let Some(tracer) = self.input.tracer {
            let start =
                lines.text()[..span.start as usize].rfind('\n').map_or(0, |newline| newline + 1);
            let mark = Mark {
                word,
                node: marked_node(word.node, root),
                line: lines.text()[start..].lines().next().unwrap_or_default(),
            };
            if let Some((location, excerpt, ignored)) =
                tracer.trace(&self.object, &mark).map(|(original, span)| original.place(span))
            {
                site.ignored.extend(ignored);
                return Site {
                    location: Some(location),
                    excerpt: with_excerpt.then(|| Box::new(excerpt)),
                    ..site
                };
            }
        }
        site.excerpt = with_excerpt
            .then(|| Box::new(excerpt::of_text(lines.text(), span, root.span(), self.secrets())));
        site
    }

    fn secrets(&self) -> &[Span] {
        let secrets = &self.holder.unwrap_or(self).secrets;
        secrets.get_or_init(|| credentials::secret_spans(self.object.root, self.object.kind))
    }

    /// The operations that make the changes. Those for a live object become a command in
    /// [`Self::join_live_fixes`].
    pub fn fix(&self, safety: Safety, description: String, changes: Vec<Change<'_>>) -> FixStatus {
        if self.object.format.is_some_and(|format| !format.is_editable()) {
            return FixStatus::None;
        }
        let digest = match self.source().kind {
            SourceKind::Cluster => 0,
            SourceKind::File | SourceKind::StandardInput if !self.object.is_stored() => {
                self.input.digest()
            }
            _ => return FixStatus::None,
        };
        if changes.iter().any(Change::is_shared) {
            return FixStatus::Withheld("an alias shares the text with another place.".into());
        }
        let root = self.object.root;
        let Some(operations) =
            changes.into_iter().map(|change| change.into_operation(root)).collect()
        else {
            return FixStatus::None;
        };
        let fix = Fix {
            safety,
            description,
            command: None,
            operations,
            object_start: self.start(),
            digest,
            preview: None,
        };
        FixStatus::Offered(Box::new(fix))
    }

    /// Gives one rule's findings on a live object one command for them all, since the server
    /// refuses a patch that leaves a bad value.
    pub fn join_live_fixes(&self, findings: &mut [Finding]) {
        if self.source().kind != SourceKind::Cluster {
            return;
        }
        let fixes: Vec<&Fix> =
            findings.iter().filter_map(|finding| finding.diagnostic.fix.offered()).collect();
        let Some(safety) = fixes.iter().map(|fix| fix.safety).max() else { return };
        let operations = Vec::from_iter(fixes.iter().flat_map(|fix| &fix.operations));
        let command = patch::command(&self.object, self.source(), &operations);
        for Finding { diagnostic, .. } in findings {
            let Some(fix) = diagnostic.fix.offered_mut() else { continue };
            if command.is_none() {
                diagnostic.fix = FixStatus::None;
                continue;
            }
            fix.safety = safety;
            fix.command.clone_from(&command);
            fix.operations = Vec::new();
        }
    }

    /// An entry for part of this object that is not looked at.
    pub fn unseen(
        &self,
        kind: UnseenKind,
        node: Node<'_>,
        reason: impl std::fmt::Display,
    ) -> Unseen {
        let mut unseen =
            Unseen::new(kind, &self.source().path, format!("{}: {reason}", self.subject()));
        if self.source().rendering.is_none() {
            unseen.line = Some(self.input.lines.position(node.span().start as usize).line);
        }
        unseen
    }

    /// A gap for part of this object that could not be checked.
    pub fn gap(&self, span: Span, reason: impl std::fmt::Display) -> Gap {
        let reason = format!("{}: {reason}", self.subject());
        match &self.source().context {
            Some(context) => Gap::new(context, reason),
            None => self.input.gap(span.start as usize, reason),
        }
    }
}

/// The rules that an object's annotation suppresses.
fn ignored_rules(object: &Object<'_>) -> Vec<String> {
    let rules = object.annotation(IGNORE).into_iter().flat_map(|rules| rules.text().split(','));
    rules.map(|rule| rule.trim().to_owned()).collect()
}

/// The smallest thing to mark for a node: a scalar itself, or a collection's key or first child.
pub(super) fn marked_node<'a>(node: Node<'a>, root: Node<'a>) -> Node<'a> {
    if node.is_scalar() && !node.text().is_empty() {
        return node;
    }
    node.key()
        .filter(|_| node != root)
        .or_else(|| node.descendants().find(|inner| inner.is_scalar()))
        .unwrap_or(node)
}
