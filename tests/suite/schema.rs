//! Schemas across targets, partial objects, and custom resources from every kind of input.

use serde_json::Value;

use crate::support::*;

const RULES: &str = "--select schema,crd-version";

/// A CRD for Widgets that serves and stores one version, and lists others that it does not serve.
pub fn definition(served: &str, unserved: &[&str]) -> String {
    let schema = "{openAPIV3Schema: {type: object, properties: {spec: {type: object, \
                  required: [size], properties: {size: {type: integer}, note: {type: string}}}}}}";
    let mut text = format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
         metadata: {{name: widgets.example.com}}\nspec:\n  group: example.com\n  scope: Namespaced\n  \
         names: {{kind: Widget, plural: widgets}}\n  versions:\n  \
         - {{name: {served}, served: true, storage: true, schema: {schema}}}\n"
    );
    for name in unserved {
        text += &format!("  - {{name: {name}, served: false, storage: false, schema: {schema}}}\n");
    }
    text
}

/// A Widget, whose `spec` is on line 5.
pub fn resource(version: &str, spec: &str) -> String {
    format!(
        "apiVersion: example.com/{version}\nkind: Widget\nmetadata: {{name: a}}\nspec:\n  {spec}\n"
    )
}

fn pod(spec: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, \
         spec: {{containers: [{{name: a, image: a}}], {spec}}}}}"
    )
}

fn verdicts(report: &Value) -> Vec<String> {
    assert_eq!(gaps(report), [""; 0]);
    columns(&report["findings"], "rule severity")
}

fn located(report: &Value) -> Vec<String> {
    assert_eq!(gaps(report), [""; 0]);
    columns(&report["findings"], "rule severity location/path location/line")
}

#[test]
fn a_field_is_judged_by_the_minors_that_have_it() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, \
                 spec: {resources: {claims: []}}}";
    for (target, expected) in [("1.25", 1), ("1.26", 0), ("1.28", 0), ("1.29", 1), ("1.45", 1)] {
        let report = lint(claim, &format!("{RULES} -t {target}"));
        assert_eq!(verdicts(&report), ["schema error"][..expected], "{target}");
    }
}

#[test]
fn past_the_newest_schema_what_is_unknown_is_no_error() {
    let future = "{apiVersion: apps/v1, kind: Fleet, metadata: {name: a}}";
    assert_eq!(verdicts(&lint(future, RULES)), ["schema error"]);
    assert_eq!(verdicts(&lint(future, "-t 1.45")), ["schema warning"]);
    assert_eq!(verdicts(&lint(pod("future: true"), "-t 1.45")), ["schema warning"]);
    assert_eq!(verdicts(&lint(pod("hostPID: 3"), "-t 1.45")), ["schema error"]);
}

#[test]
fn one_fault_is_reported_by_one_rule() {
    let cases = [
        (pod("workloadRef: {name: a, podGroup: a}"), "1.36", "deprecated-field error"),
        (pod("dnsConfig: {nameservers: [{'fd00:': null}]}"), "1.36", "ip-cidr error"),
        (
            "{apiVersion: extensions/v1beta1, kind: Job, metadata: {name: a}}".into(),
            "1.36",
            "api-version error",
        ),
        (
            "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}, a: b}".into(),
            "1.36",
            "api-version error",
        ),
    ];
    for (text, target, expected) in cases {
        assert_eq!(verdicts(&lint(text.as_str(), &format!("-t {target}"))), [expected], "{text}");
    }
}

#[test]
fn a_stored_object_is_reported_only_for_what_the_target_loses() {
    let dump = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: PersistentVolumeClaim, \
                metadata: {name: a, uid: a, resourceVersion: '1'}, \
                spec: {vendorField: 1, volumeName: 2, resources: {claims: []}}}]}";
    let report = lint(dump, RULES);
    assert_eq!(columns(&report["findings"], "severity field"), ["warning spec.resources.claims"]);
}

#[test]
fn a_real_name_in_capitals_is_no_placeholder() {
    for (api_version, kind, expected) in [
        ("V1", "Service", &["error Use v1."][..]),
        ("apps/V1", "Deployment", &["error Use apps/v1."]),
        ("v1", "SERVICE", &["error Did you mean `Service`?"]),
        ("V1", "POD", &["error Did you mean `Pod`?"]),
        ("API_VERSION", "Service", &[]),
        ("apps/VERSION", "Deployment", &[]),
        ("apps/v1", "KIND", &[]),
    ] {
        let text = format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n");
        assert_eq!(columns(&lint(text, RULES)["findings"], "severity help"), expected, "{kind}");
    }
}

#[test]
fn a_whole_object_needs_a_name() {
    let map = "{apiVersion: v1, kind: ConfigMap, data: {a: b}, metadata: {namespace: a}}";
    assert_eq!(verdicts(&lint(map, RULES)), ["schema error"]);
    assert_eq!(verdicts(&lint(map.replace("namespace", "generateName"), RULES)), [""; 0]);
    assert_eq!(verdicts(&lint(map.replace("namespace", "nmae"), RULES)), ["schema error"]);
}

#[test]
fn what_a_kustomization_may_add_does_not_block() {
    let workload = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: \
                    {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}";
    let cases: [(&str, &[&str]); 4] = [
        ("", &["schema error"]),
        ("commonLabels: {a: b}", &[]),
        ("labels: [{pairs: {a: b}}]", &["schema error"]),
        ("patches: [{patch: '[]', target: {kind: Deployment}}]", &["schema warning"]),
    ];
    for (setting, expected) in cases {
        let project = Project::new(&[
            ("kustomization.yaml", &format!("resources: [base]\n{setting}\n")),
            ("base/kustomization.yaml", "resources: [web.yaml]\n"),
            ("base/web.yaml", workload),
        ]);
        for paths in [".", "base/web.yaml"] {
            let report = project.report(&format!("{RULES} {paths}"));
            assert_eq!(verdicts(&report), expected, "{setting} {paths}");
        }
    }
}

#[test]
fn a_value_is_never_repeated_in_a_message() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, \
                  data: {a: hush hush}, stringData: {b: 90210}}";
    let project = Project::new(&[("secret.yaml", secret)]);
    for format in ["human", "json"] {
        let run = project.run(&format!("-o {format}"));
        assert_eq!(run.code, 1);
        assert_lacks(&run.stdout, "hush");
        assert_lacks(&run.stdout, "90210");
    }
}

#[test]
fn spelling_and_quotes_are_fixed_on_request() {
    let text = pod("hostPID: 'true', nodeSelector: {tier: 1.10}, restartPolcy: Never");
    let project = Project::new(&[("pod.yaml", &text)]);
    assert_eq!(project.run(&format!("{RULES} --fix")).code, 1);
    assert_eq!(project.run(&format!("{RULES} --fix --unsafe-fixes")).code, 0);
    let fixed: Value = serde_yaml::from_str(&project.read("pod.yaml")).unwrap();
    let expected = pod("hostPID: true, nodeSelector: {tier: '1.10'}, restartPolicy: Never");
    assert_eq!(fixed, serde_yaml::from_str::<Value>(&expected).unwrap());
}

#[test]
fn a_custom_resource_meets_its_definition_from_a_file_a_pipe_or_standard_input() {
    let widget = resource("v1", "size: large");
    let project = Project::new(&[("a.yaml", &widget), ("z.yaml", &definition("v1", &[]))]);
    let report = project.report(RULES);
    assert_eq!(located(&report), ["schema error a.yaml 5"]);
    assert_eq!(columns(&report["findings"], "related/0/location/path"), ["z.yaml"]);
    assert_eq!(report["summary"]["objects"], 2);
    assert_eq!(located(&project.report(&format!("{RULES} a.yaml"))), [""; 0]);

    for (piped, named, at) in [("a.yaml", "z.yaml", "<stdin>"), ("z.yaml", "a.yaml", "a.yaml")] {
        let run = project.try_tool(&format!("'{BINARY}' -o json - {named}"), &project.read(piped));
        assert_eq!(located(&run.json()), [format!("schema error {at} 5")]);
    }
    #[cfg(unix)]
    {
        let script = format!("bash -c \"'{BINARY}' -o json <(cat a.yaml) <(cat z.yaml)\"");
        assert_eq!(verdicts(&project.try_tool(&script, "").json()), ["schema error"]);
    }
}

#[test]
fn a_second_reading_repeats_no_finding_gap_or_comment() {
    let ignored = resource("v1", "size: large # k136-lint: ignore[schema]");
    let text = [&definition("v1", &[]), BAD, BROKEN, &ignored, &resource("v2", "size: 1")];
    let report = Project::new(&[("all.yaml", &text.join("---\n"))]).report("");
    assert_eq!(columns(&report["findings"], "rule"), ["ip-cidr", "crd-version"]);
    assert_eq!(gaps(&report).len(), 1);
}

#[test]
fn different_definitions_give_no_error_and_like_ones_count_as_one() {
    let first = definition("v1", &[]);
    let cases: [(String, &[&str]); 3] = [
        (
            first.replace("type: integer", "description: How large., type: integer"),
            &["schema error"],
        ),
        (first.replace("note:", "remark:"), &["schema warning"]),
        (first.replace("type: integer", "type: string"), &[]),
    ];
    for (second, expected) in cases {
        let project = Project::new(&[
            ("a.yaml", &first),
            ("b.yaml", &first),
            ("c.yaml", &second),
            ("widget.yaml", &resource("v1", "size: large")),
        ]);
        assert_eq!(verdicts(&project.report(RULES)), expected);
    }
}

#[test]
fn a_custom_patch_is_checked_only_for_what_it_holds() {
    let project = Project::new(&[
        ("crd.yaml", &definition("v1", &[])),
        ("kustomization.yaml", "patches: [{path: fine.yaml}, {path: typed.yaml}, {path: v2.yaml}]"),
        ("fine.yaml", &resource("v1", "note: ${NOTE}")),
        ("typed.yaml", &resource("v1", "note: 3")),
        ("v2.yaml", &resource("v2", "note: a")),
        ("whole.yaml", &resource("v1", "note: a")),
    ]);
    let expected =
        ["schema error typed.yaml 5", "crd-version warning v2.yaml 1", "schema error whole.yaml 4"];
    assert_eq!(located(&project.report(RULES)), expected);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn rendered_custom_resources_are_traced_to_their_files() {
    let asking = "{{ if .Capabilities.APIVersions.Has \"example.com/v1\" }}v1{{ else }}v0{{ end }}";
    let project = Project::new(&[
        ("operator/Chart.yaml", "{apiVersion: v2, name: operator, version: 1.0.0}"),
        ("operator/crds/widgets.yaml", &definition("v1", &[])),
        ("operator/values.yaml", "# How large.\nsize: large\n"),
        ("operator/templates/a.yaml", &resource("v1", "size: {{ .Values.size }}")),
        ("operator/templates/b.yaml", &resource("v1beta1", "size: 1")),
        ("asks/Chart.yaml", "{apiVersion: v2, name: asks, version: 1.0.0}"),
        ("asks/templates/a.yaml", &resource(asking, "size: 1")),
        ("overlay/kustomization.yaml", "resources: [base.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("overlay/base.yaml", &resource("v1", "note: a")),
        ("overlay/patch.yaml", &resource("v1", "size: huge")),
    ]);
    let mut found = located(&project.report(&format!("{RULES} --kustomize")));
    found.sort();
    let expected = [
        "crd-version error operator/templates/b.yaml 1",
        "crd-version warning asks/templates/a.yaml null",
        "schema error operator/values.yaml 2",
        "schema error overlay/patch.yaml 5",
    ];
    assert_eq!(found, expected);

    let rendered = project.tool("helm template operator --include-crds");
    let piped = project.try_tool(&format!("'{BINARY}' -o json {RULES} -"), &rendered).json();
    let mut found = columns(&piped["findings"], "rule location/path");
    found.sort();
    assert_eq!(
        found,
        ["crd-version operator/templates/b.yaml", "schema operator/templates/a.yaml"]
    );
}
