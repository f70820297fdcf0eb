//! Input of several MiB, which is read in pieces and must give what it would give whole.

use serde_json::{Value, json};

use crate::support::*;

/// Enough objects of `filler` to pass the size from which input is read in pieces.
const FILLERS: usize = 1_100;

fn filler(number: usize) -> Value {
    let data = json!({"text": "é ".repeat(1_400)});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("c{number}")}, "data": data})
}

fn parsed(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}

/// Fillers, with these objects at the start and at the end.
fn around(first: Value, last: Value) -> Vec<Value> {
    [first].into_iter().chain((0..FILLERS).map(filler)).chain([last]).collect()
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List"})
}

fn hazards() -> Vec<Value> {
    around(parsed(DEPRECATED), parsed(BAD))
}

/// The line and the column of the only place that has this text.
fn position(text: &str, part: &str) -> String {
    let before = text.split_once(part).unwrap().0;
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    format!("{} {column}", before.matches('\n').count() + 1)
}

#[test]
fn every_form_of_dump_is_checked_to_its_end_from_a_file_and_from_a_pipe() {
    let items = hazards();
    let forms = [
        yaml(&list(&items)),
        yaml(&list(&items)).replace('\n', "\r\n"),
        format!("{:#}\n", list(&items)),
        list(&items).to_string(),
        items.iter().map(|item| format!("---\n{}", yaml(item))).collect(),
        items.iter().map(|item| format!("{item}\n")).collect(),
    ];
    for text in forms {
        let marked = if text.starts_with('{') { "\"010.0.0.1" } else { "010.0.0.1" };
        let project = Project::new(&[("dump.yaml", &text)]);
        for report in [project.report("dump.yaml"), lint(text.as_str(), "")] {
            assert_eq!(report["summary"]["objects"], FILLERS + 2);
            assert_eq!(report["gaps"], json!([]));
            assert_eq!(columns(&report["findings"], "rule"), ["service-external-ips", "ip-cidr"]);
            let positions = columns(&report["findings"], "location/line location/column");
            assert_eq!(positions[1], position(&text, marked));
        }
    }
}

#[test]
fn a_dump_that_powershell_wrote_is_read() {
    let text = format!("\u{feff}{}", yaml(&list(&hazards())));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let report = lint(bytes, "");
    assert_eq!((findings(&report).len(), &report["gaps"]), (2, &json!([])));
}

#[test]
fn a_dump_that_was_cut_short_is_a_gap_and_its_start_is_checked() {
    let whole = list(&hazards());
    for text in [yaml(&whole), format!("{whole:#}"), whole.to_string()] {
        let end = text.rfind("ConfigMap").unwrap() + 200;
        let project = Project::new(&[("dump.yaml", &text[..text.floor_char_boundary(end)])]);
        let run = project.run("-o json");
        assert_eq!(run.code, 3);
        assert_has(&gaps(&run.json()).concat(), "cut short");
        assert_eq!(columns(&run.json()["findings"], "rule"), ["service-external-ips"]);
    }
}

#[test]
fn an_alias_to_an_earlier_item_is_followed() {
    let text = yaml(&list(&hazards())).replace("- 192.0.2.1", "- &address 010.0.0.7");
    let report = lint(text.replace("ip: 010.0.0.1", "ip: *address"), "--select ip-cidr");
    assert_eq!(report["gaps"], json!([]));
    assert_eq!(columns(&report["findings"], "object/kind"), ["Endpoints", "Service"]);
}

#[test]
fn a_comment_suppresses_in_a_late_piece() {
    let comment = "    # k136-lint: ignore[ip-cidr]\n    - ip:";
    let report = lint(yaml(&list(&hazards())).replace("    - ip:", comment), "");
    assert_eq!(columns(&report["findings"], "rule"), ["service-external-ips"]);
    assert_eq!(report["summary"]["suppressed"], 1);
}

#[test]
fn a_fix_is_previewed_and_made() {
    let policy = parsed(
        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, \
         spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 10.0.0.1/24}}]}]}}",
    );
    let text = yaml(&list(&around(parsed(GOOD), policy)));
    let project = Project::new(&[("dump.yaml", &text)]);
    assert_has(&project.run("").stdout, "+ cidr: 10.0.0.0/24");
    assert_eq!(project.run("--fix --unsafe-fixes").code, 0);
    assert!(project.read("dump.yaml") == text.replace("10.0.0.1/24", "10.0.0.0/24"));
}

#[test]
fn a_custom_resource_is_checked_against_a_definition_at_the_end_of_a_pipe() {
    let resource = parsed("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}");
    let definition = parsed(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
         metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Cluster, \
         names: {kind: Widget, plural: widgets}, versions: [{name: v2, served: true, \
         storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
    );
    let report = lint(yaml(&list(&around(resource, definition))), "");
    assert_eq!(columns(&report["findings"], "rule object/kind"), ["crd-version Widget"]);
}

#[test]
fn the_pods_of_one_owner_are_counted_across_pieces() {
    let pod = |number: usize| {
        let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "o", "controller": true});
        let metadata = json!({
            "name": format!("web-{number}"), "namespace": "shop", "uid": format!("u{number}"),
            "resourceVersion": "1", "ownerReferences": [owner], "annotations": filler(0)["data"],
        });
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": parsed(GIT_REPO_POD)})
    };
    let pods: Vec<Value> = (0..FILLERS).map(pod).collect();
    let report = lint(list(&pods).to_string(), "--select git-repo-volume");
    assert_eq!(columns(&report["findings"], "object/name pods"), [format!("web {FILLERS}")]);
}

#[test]
fn a_refused_replacement_is_reported_at_its_field_in_a_late_piece() {
    let stored = |kind: &str, name: &str| {
        let metadata = json!({"name": name, "uid": name, "resourceVersion": "1"});
        json!({"apiVersion": "v1", "kind": kind, "metadata": metadata})
    };
    let mut namespace = stored("Namespace", "shop");
    namespace["metadata"]["labels"] = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    let mut pod = stored("Pod", "web-1");
    pod["metadata"]["namespace"] = "shop".into();
    pod["metadata"]["ownerReferences"] = json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "o", "controller": true}]);
    pod["spec"] = json!({"nodeName": "a", "containers": [{"name": "web", "image": "web:1"}], "hostPID": true});
    let text = yaml(&list(&around(namespace, pod)));

    let report = lint(text.as_str(), "--select pod-replacement");
    let found = columns(&report["findings"], "object/name field location/line location/column");
    assert_eq!(found, [format!("web spec.hostPID {}", position(&text, "true\nkind: List"))]);
}
