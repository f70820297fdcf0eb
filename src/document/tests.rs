use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::seeded;

fn read(text: &str) -> Result<Vec<Value>, ParseError> {
    let trees =
        split(text).into_iter().map(|chunk| chunk.parse()).collect::<Result<Vec<_>, _>>()?;
    Ok(trees.iter().filter_map(|parsed| Some(parsed.tree.as_ref()?.root().to_value())).collect())
}

fn one(text: &str) -> Value {
    read(text).unwrap().remove(0)
}

fn tree(text: &str) -> Tree<'_> {
    split(text)[0].parse().unwrap().tree.unwrap()
}

#[test]
fn scalars_have_the_types_kubectl_gives_them() {
    let cases = [
        (
            "[y, Yes, ON, true, n, No, OFF, yEs, 'no']",
            json!([true, true, true, true, false, false, false, "yEs", "no"]),
        ),
        ("[~, null, NULL, 'null']", json!([null, null, null, "null"])),
        ("[010, 0o10, 08, 0x1F, 0b11, 1_000, +1, -7]", json!([8, 8, 8, 31, 3, 1000, 1, -7])),
        ("[1e3, 1.10, .5, 010.001]", json!([1000, 1.1, 0.5, 10.001])),
        (
            "[1:20, 2001-12-14, 010.0.0.1, =, fd00::/8, +inf]",
            json!(["1:20", "2001-12-14", "010.0.0.1", "=", "fd00::/8", "+inf"]),
        ),
        ("[!foo 1, !!str 1, !!int \"3\", !!binary aGk=]", json!(["1", "1", 3, "hi"])),
        ("{on: 1, n: 2, 80: 3, 'on': 4}", json!({"true": 1, "false": 2, "80": 3, "on": 4})),
        ("a:\nb:\n-\n- c", json!({"a": null, "b": [null, "c"]})),
    ];
    for (text, expected) in cases {
        assert_eq!(one(text), expected, "{text}");
    }
}

#[test]
fn the_last_assignment_wins_even_when_it_is_a_merge() {
    let anchors = "a: &a {k: a, x: 1}\nb: &b {k: b}\nc:\n";
    let cases = [
        ("  <<: *a\n  k: own", json!({"k": "own", "x": 1})),
        ("  k: own\n  <<: *a", json!({"k": "a", "x": 1})),
        ("  <<: [*a, *b]", json!({"k": "a", "x": 1})),
        ("  <<: *a\n  <<: *b", json!({"k": "b", "x": 1})),
        ("  '<<': *b", json!({"<<": {"k": "b"}})),
        ("  k: {one: 1}\n  k: {two: 2}", json!({"k": {"two": 2}})),
    ];
    for (text, expected) in cases {
        assert_eq!(one(&format!("{anchors}{text}"))["c"], expected, "{text}");
    }
    assert_eq!(one(r#"{"k": 1, "k": 2}"#), json!({"k": 2}));
}

#[test]
fn documents_are_split_as_kubectl_splits_them() {
    let two = vec![json!({"a": 1}), json!({"b": 2})];
    for text in [
        "a: 1\n---\nb: 2",
        "---\n# nothing\n---\nnull\n--- # comment\na: 1\r\n---\r\n\u{feff}b: 2\n...\n",
        "{\"a\": 1}{\"b\": 2}",
        "{\"a\": 1}\n---\n{\"b\": 2}",
        "{a: 1}\n---\nb: 2",
        "{\"a\": 1,}\n{\"b\": 2}",
    ] {
        assert_eq!(read(text).unwrap(), two, "{text}");
    }
    assert_eq!(one("a: |\n  ---\n  b\n"), json!({"a": "---\nb\n"}));
}

#[test]
fn text_that_kubectl_drops_is_reported() {
    for text in [
        "a: 1\n...\nb: 2\n",
        "a: 1\r---\rb: 2\r",
        "# c\n{\"a\": 1}\n{\"b\": 2}\n",
        "  a: 1\nb: 2\n",
    ] {
        let chunks = split(text);
        let parsed = chunks[0].parse().unwrap();
        assert_eq!(parsed.tree.unwrap().root().to_value(), json!({"a": 1}), "{text:?}");
        assert!(parsed.dropped.unwrap().to_string().contains("silently drops"), "{text:?}");
    }
}

#[test]
fn errors_name_their_cause() {
    let bomb: String = (1..10)
        .map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(",")))
        .collect();
    let cases = [
        ("a:\n\tb: 1\n".to_owned(), "tab"),
        ("a:\n\u{a0}\u{a0}b: 1\n".to_owned(), "non-breaking"),
        ("a:\u{a0}1\nb: 2\n".to_owned(), "non-breaking"),
        ("a:\n- b:\u{a0}1\n".to_owned(), "non-breaking"),
        ("a: 1\n{{- if .x }}\nb: 2\n".to_owned(), "template"),
        ("[a]: 1".to_owned(), "mapping key"),
        ("<<: 1".to_owned(), "`<<` needs"),
        ("a: &a [*a]".to_owned(), "contains it"),
        (format!("a0: &a0 x\n{bomb}"), "aliases expand"),
        (format!("{{\"a\": {}{}}}", "[".repeat(5000), "]".repeat(5000)), "nesting"),
    ];
    for (text, cause) in cases {
        let error = read(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text:?} gave {error}");
    }
}

#[test]
fn placeholder_values_keep_their_text() {
    assert_eq!(
        one("a: {{ ip }}\nb: {{ x }}:{{ y }}\nc: [{{ z }}]"),
        json!({"a": "{{ ip }}", "b": "{{ x }}:{{ y }}", "c": ["{{ z }}"]})
    );
}

#[test]
fn paths_quote_awkward_keys() {
    let tree = tree("a:\n- x\n- b.io/c: {d: 1}");
    let node = tree.root().select("a[]")[1].get("b.io/c").unwrap().get("d").unwrap();
    assert_eq!(node.path_from(tree.root()), r#"a[1]["b.io/c"].d"#);
    assert_eq!(node.key().unwrap().path_from(tree.root()), r#"a[1]["b.io/c"].d"#);
}

#[test]
fn embedded_spans_lead_back_to_the_outer_text() {
    for text in [
        "c: |\n  é: 1\n\n  mode: ipvs\n",
        "c: \"\\u00e9: \\\"1\\\"\\nmode: \\\n  ipvs\\n\"",
        "c: 'a: ''1''\n\n  mode: ipvs'",
        r#"{"c": "a: \ud83d\ude00\nmode: ipvs"}"#,
    ] {
        let outer = tree(text);
        let inner = outer.root().get("c").unwrap().documents().next().unwrap().unwrap();
        assert_eq!(inner.root().get("mode").unwrap().span().of(text), "ipvs", "{text}");
    }
}

#[test]
fn lists_are_cut_only_where_the_pieces_stand_alone() {
    let items = |text: &str| -> Option<Vec<Value>> {
        let list = split(text)[0].as_list()?;
        assert_eq!(list.envelope.text_at("kind"), Some("List"));
        list.items.iter().map(|item| item.with_root(|root| root.to_value())).collect()
    };
    let both = Some(vec![json!({"a": 1}), json!({"b": [2]})]);
    assert_eq!(items("items:\n- a: 1\n# note\n\n- b:\n  - 2\nkind: List\n"), both);
    assert_eq!(items("kind: List\nitems:\n  - a: 1\n  -\n    b: [2]\n"), both);
    assert_eq!(items(r#"{"items": [{"a": 1}, {"b": [2]}], "kind": "List"}"#), both);
    assert_eq!(items("kind: List\nitems:\n- &a {a: 1}\n- *a\n"), None);
    assert_eq!(items("kind: List\nitems:\n- a: \"one\n- two\"\n"), None);
    assert_eq!(items("kind: List\nitems:\n- a: 1\nitems: []\n"), None);
    for header in [":", " |", " >-", " !!str", " &a"] {
        assert_eq!(items(&format!("kind: List\nitems:{header}\n- a: 1\n")), None, "{header}");
    }
    assert_eq!(items(r#"{"kind": "List", "items": [{"a": 1}], "items": null}"#), None);
}

#[test]
fn marks_select_the_encoding() {
    assert_eq!(decode(b"\xFF\xFEa\0\xE9\0".to_vec()), ("aé".to_owned(), Encoding::Utf16Le));
    assert_eq!(decode(b"\xFE\xFF\0a\0\xE9".to_vec()), ("aé".to_owned(), Encoding::Utf16Be));
    assert_eq!(
        decode(b"\xEF\xBB\xBFa\xFF".to_vec()),
        ("a\u{fffd}".to_owned(), Encoding::Utf8WithMark)
    );
}

/// Values that mean the same in YAML 1.1 and 1.2, so that serde_yaml can be the reference.
pub fn values() -> impl Strategy<Value = Value> {
    let text = "[a-c][a-z é世😀:#'\"\\\\\n,{}-]{0,12}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    let nested = leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map("[a-c][a-zé./]{0,5}", inner, 0..5)
                .prop_map(Value::from_iter),
        ]
    });
    prop::collection::btree_map("[a-c]{1,3}", nested, 1..4).prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn trees_match_the_reference_and_spans_hold_their_values(value in values(), form in 0..4) {
        let text = match form {
            0 => serde_yaml::to_string(&value).unwrap(),
            1 => serde_yaml::to_string(&value).unwrap().replace('\n', "\r\n"),
            2 => serde_json::to_string_pretty(&value).unwrap(),
            _ => format!("# é\n{value}"),
        };
        let tree = tree(&text);
        prop_assert_eq!(tree.root().to_value(), value);
        for node in tree.root().descendants() {
            let written = node.span().of(&text);
            if let Some(parent) = node.parent() {
                prop_assert!(parent.span().contains(node.span()));
            }
            if node.is_scalar() && node.slot.style != tree::Style::BlockScalar {
                prop_assert_eq!(serde_yaml::from_str::<Value>(written).unwrap(), node.to_value());
            }
        }
    }

    #[test]
    fn positions_count_lines_and_characters(text in "([a é世\n]{0,40}|b{3000}){0,6}\n", pick in any::<prop::sample::Index>()) {
        let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
        let before = &text[..*pick.get(&offsets)];
        let line = before.matches('\n').count() as u32 + 1;
        let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
        prop_assert_eq!(Lines::new(&text).position(before.len()), Position { line, column });
    }
}

/// Pieces of YAML that are mostly valid together, and sometimes not.
const FRAGMENTS: [&str; 44] = [
    "a", "b c", "é", "1", "on", "~", "-x", "<<", "items", ":", ": ", ": ", ": ", "- ", "- ", "-",
    "\n", "\n", "\n", "\n  ", "\n  ", "\n    ", "\n ", "\r\n", " ", " # c", "#", "\"", "'",
    "\"d\\n\"", "'e''f'", "\\", "|", "|-", ">+", "[", "]", "{", "}", ", ", "&x ", "*x", "\t",
    "...",
];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn both_paths_agree_on_arbitrary_text(fragments in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..14)) {
        agreement::assert_paths_agree(&format!("items:\n- k: {}", fragments.concat()));
        agreement::assert_paths_agree(&fragments.concat());
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn both_paths_agree_on_documents_and_on_damaged_ones(value in values(), at: prop::sample::Index, damage in prop::sample::select(&FRAGMENTS[..])) {
        let list = json!({"items": [value, value], "kind": "List"});
        for mut text in [serde_yaml::to_string(&list).unwrap(), serde_json::to_string_pretty(&list).unwrap()] {
            agreement::assert_paths_agree(&text);
            text.insert_str(text.floor_char_boundary(at.index(text.len())), damage);
            agreement::assert_paths_agree(&text);
        }
    }
}

/// A List and a stream of these objects, in each syntax.
fn dumps(objects: &[Value]) -> Vec<String> {
    let list = json!({"apiVersion": "v1", "items": objects, "kind": "List"});
    let yaml = |value: &Value| serde_yaml::to_string(value).unwrap();
    vec![
        yaml(&list),
        yaml(&list).replace('\n', "\r\n"),
        format!("---\n{0}---\n{0}", yaml(&list)),
        format!("{list:#}\n{list:#}\n"),
        list.to_string(),
        objects.iter().map(|object| format!("---\n{}", yaml(object))).collect(),
        objects.iter().map(|object| format!("{object:#}\n")).collect(),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn pieces_give_what_the_whole_gives(objects in prop::collection::vec(values(), 1..6), size in 8..200usize, at: prop::sample::Index, damage in prop::sample::select(&FRAGMENTS[..])) {
        for mut text in dumps(&objects) {
            prop_assert!(agreement::assert_pieces_agree(&text, size).is_some(), "{text:?}");
            let at = text.floor_char_boundary(at.index(text.len()));
            agreement::assert_pieces_agree(&text[..at], size);
            text.insert_str(at, damage);
            agreement::assert_pieces_agree(&text, size);
        }
    }
}

#[test]
fn a_comment_above_the_first_item_is_parsed_too() {
    let list = |comment: &str| format!("items:\n# {comment}\n- a: 1\n- b: 2\n- c: 3\nkind: List\n");
    assert!(agreement::assert_pieces_agree(&list("note"), 8).is_some());
    assert_eq!(agreement::assert_pieces_agree(&list("\u{13}"), 8), None);
}

#[test]
fn every_form_of_dump_is_cut_into_small_pieces() {
    for text in dumps(&vec![json!({"kind": "Pod", "spec": {"items": [{"a": "},"}]}}); 200]) {
        let pieces = agreement::assert_pieces_agree(&text, 256).unwrap();
        assert!(pieces > text.len() / 256, "{pieces} pieces of {text}");
    }
}

#[test]
fn the_scanner_reads_what_kubectl_prints() {
    let text = "a:\n- b: one\n    two\n  c: 'it''s\n\n    long'\n  d: \"x\\ny\\\n    \\ z\"\n  e: |\n    f\n\n     g\n  h: >-\n    i\n    j\n  k: {l: [m, 'n'], o: p:q} # r\n  s:\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        assert_eq!(agreement::assert_paths_agree(&text), (1, 1));
    }
}

mod shared {
    use super::*;

    #[test]
    #[ignore = "needs ../shared"]
    fn both_paths_agree_on_the_corpus() {
        let files =
            ignore::WalkBuilder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/corpus"))
                .standard_filters(false)
                .build()
                .flatten();
        let texts =
            files.filter_map(|file| std::fs::read(file.path()).ok()).map(|bytes| decode(bytes).0);
        let (documents, scanned) = texts
            .map(|text| agreement::assert_paths_agree(&text))
            .fold((0, 0), |sum, next| (sum.0 + next.0, sum.1 + next.1));
        println!("the scanners read {scanned} of {documents} documents");
        assert!(scanned * 10 > documents * 8, "{scanned} of {documents}");
    }
}

#[test]
fn small_and_large_trees_find_the_same_parents() {
    let tree = tree("a: &x [1, {b: [], c: {d: 2}}]\ne: {}\nf: [*x, [3]]\n");
    let searched: Vec<_> = (0..=tree.slots.len()).map(|index| tree.search_parent(index)).collect();
    assert_eq!(
        searched,
        (0..=tree.slots.len()).map(|index| tree.look_up_parent(index)).collect::<Vec<_>>()
    );
    assert_eq!(searched[..5], [None, Some((0, 0)), Some((0, 1)), Some((2, 0)), Some((2, 1))]);
}

#[test]
fn keys_that_differ_in_any_one_byte_are_told_apart() {
    for length in 1..20 {
        let key = vec![b'a'; length];
        assert!(search::is_same(&key, &key) && !search::is_same(&key, &key[1..]));
        for index in 0..length {
            let mut other = key.clone();
            other[index] = b'b';
            assert!(!search::is_same(&key, &other), "byte {index} of {length}");
        }
    }
}
