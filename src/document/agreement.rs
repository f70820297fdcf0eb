//! The check that the fast paths never change a result, shared by the tests and the fuzzer.

use super::chunk::split;
use super::{Lines, List, Node, Pieces, Shape, Tree, json, scanner, yaml};

fn flatten(root: Node<'_>) -> Vec<String> {
    let describe = |node: Node<'_>| {
        let slot = node.slot;
        format!(
            "{:?} {:?} {:?} {} {:?}",
            slot.style,
            slot.span.range(),
            node.typed(),
            slot.size(),
            node.text()
        )
    };
    root.descendants().map(describe).collect()
}

/// Panics if the scanners, or reading a List item by item, give anything but what the full parser
/// gives. Returns how many documents there are, and how many of them a scanner read.
///
/// A scanner never reports an error, so errors are equal whenever it gives up on all invalid input.
pub fn assert_paths_agree(text: &str) -> (usize, usize) {
    let chunks = split(text);
    let mut scanned = 0;
    for chunk in &chunks {
        let full = yaml::parse(text, chunk.range.clone());
        let full_tree = full
            .as_ref()
            .ok()
            .filter(|parsed| parsed.dropped.is_none())
            .and_then(|parsed| parsed.tree.as_ref());
        let fast: Option<Tree<'_>> = if chunk.is_json() {
            json::parse(text, chunk.range.clone(), None)
        } else {
            scanner::parse(text, chunk.range.clone())
        };
        // kubectl reads JSON as JSON, which allows a few things that YAML does not, such as a key
        // of any length.
        let is_only_json = || {
            chunk.is_json()
                && full.is_err()
                && serde_json::from_str::<serde::de::IgnoredAny>(chunk.text()).is_ok()
        };
        if let Some(fast) = fast.as_ref().filter(|_| !is_only_json()) {
            assert_eq!(
                Some(flatten(fast.root())),
                full_tree.map(|tree| flatten(tree.root())),
                "{:?}: {full:?}",
                chunk.text()
            );
            assert_eq!(fast.second_object, full_tree.and_then(|tree| tree.second_object));
            scanned += 1;
        }
        if let Some(items) = chunk.as_list().and_then(items_of) {
            let whole = fast
                .as_ref()
                .or(full_tree)
                .map(|tree| tree.root().items_at("items").map(Node::to_value).collect());
            assert_eq!(Some(items), whole, "{:?}", chunk.text());
        }
    }
    if let Some(items) = List::of_whole(text).and_then(items_of) {
        assert_eq!(
            Vec::from_iter(chunks.iter().map(|chunk| chunk.as_list().and_then(items_of))),
            [Some(items)],
            "{text:?}"
        );
    }
    (chunks.len(), scanned)
}

fn items_of(list: List<'_>) -> Option<Vec<serde_json::Value>> {
    list.items.iter().map(|item| item.with_root(|root| root.to_value())).collect()
}

/// Panics unless the pieces of a text are all of it, and give the objects that reading it whole
/// gives. Returns how many pieces there are, or nothing if the text has to be read whole.
pub fn assert_pieces_agree(text: &str, size: usize) -> Option<usize> {
    let pieces = Pieces::new(text.as_bytes(), size).collect::<Result<Vec<_>, _>>().ok()?;
    assert_eq!(String::from_iter(pieces.iter().map(|piece| piece.text.as_str())), text);
    let lines = Lines::new(text);
    let mut objects = Vec::new();
    for piece in &pieces {
        assert!(text[piece.offset..].starts_with(&piece.text));
        assert!(!text.contains('\n') || piece.start == lines.position(piece.offset));
        match &piece.shape {
            Shape::Documents => objects.extend(objects_in(&piece.text)),
            Shape::Items(head) => {
                for item in head.items(&piece.text)? {
                    objects.push(Some(item.with_root(|root| root.to_value())?));
                }
            }
            Shape::Envelope | Shape::EndWithoutKind => {}
            Shape::CutShort => objects.push(None),
        }
    }
    let whole = objects_in(text);
    if whole.contains(&None) {
        assert!(objects.contains(&None), "a flaw is missed at size {size}: {text:?}");
    } else if !objects.contains(&None) || has_kind(text) {
        assert_eq!(objects, whole, "at size {size}: {text:?}");
    }
    Some(pieces.len())
}

/// Whether the last document has a `kind`. A List without one is a gap, however it is read.
fn has_kind(text: &str) -> bool {
    let last = split(text).pop().and_then(|chunk| chunk.parse().ok()?.tree);
    last.is_some_and(|tree| tree.root().get("kind").is_some())
}

/// Each document, or each item of one that is a List, and `None` for each flaw.
fn objects_in(text: &str) -> Vec<Option<serde_json::Value>> {
    let mut objects = Vec::new();
    for chunk in split(text) {
        let parsed = chunk.parse().ok();
        let Some(parsed) = parsed.filter(|parsed| parsed.dropped.is_none() && chunk.flaw.is_none())
        else {
            objects.push(None);
            continue;
        };
        let Some(root) = parsed.tree.as_ref().map(Tree::root) else { continue };
        match root.get("items").filter(|items| items.is_sequence()) {
            Some(items) => objects.extend(items.items().map(|item| Some(item.to_value()))),
            None => objects.push(Some(root.to_value())),
        }
    }
    objects
}
