//! The files of Terraform and OpenTofu.

use serde_json::Value;

use crate::support::{GOOD, Project, assert_has, assert_lacks, columns, gaps};

fn report(text: &str) -> Value {
    Project::new(&[("main.tf", text), ("app.yaml", GOOD)]).report(".")
}

fn found(report: &Value) -> Vec<String> {
    columns(&report["findings"], "severity rule object/kind location/line location/column")
}

const MANIFESTS: &str = r#"resource "kubernetes_manifest" "service" {
  manifest = {
    apiVersion = "v1"
    "kind"     = "Service"
    metadata   = { name = "${var.name}-a", labels = merge(local.labels, { a = 1 }) }
    spec = {
      (var.key) = true
      clusterIP = "010.0.0.1"
      selector  = var.selector
      ports     = [{ port = "80", targetPort = var.port }, var.other]
    }
  }
}

resource "kubectl_manifest" "job" {
  yaml_body = <<-YAML
    ---
    metadata: {name: ${lookup(var.names, "a", "b: c")}}
    kind: CronJob
    %{ if var.labels ~}
    labels: é
    %{ endif ~}
    apiVersion: batch/v1beta1
  YAML
}

resource "kubectl_manifest" "budget" {
  count = var.legacy ? 1 : 0
  yaml_body = yamlencode({
    apiVersion = "policy/v1beta1", kind = "PodDisruptionBudget", metadata = { name = "a" }
  })
}

resource "kubernetes_manifest" "quoted" {
  manifest = yamldecode("kind: CronJob\nmetadata: {name: ${var.a}}\napiVersion: batch/v1beta1")
}

resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1", kind = "ConfigMap", metadata = { name = "a" }
    data = { "a.json" = jsonencode({ a = 1 }), size = -3, none = null, empty = "" }
  }
}
"#;

#[test]
fn manifests_are_objects_at_their_exact_place() {
    for text in [MANIFESTS, &MANIFESTS.replace('\n', "\r\n")] {
        let report = report(text);
        assert_eq!(gaps(&report), [""; 0]);
        let mut found = found(&report);
        found.sort();
        assert_eq!(
            found,
            [
                "error api-version CronJob 23 17",
                "error api-version CronJob 35 81",
                "error ip-cidr Service 8 19",
                "warning api-version PodDisruptionBudget 30 18",
            ]
        );
        assert_eq!(
            columns(&report["unseen"], "kind reason"),
            ["terraform kubectl_manifest job: yaml_body has lines that are computed"]
        );
    }
}

#[test]
fn typed_resources_are_findings_or_unseen() {
    let report = report(
        r#"resource "kubernetes_cron_job" "old" {}
resource "kubernetes_cron_job_v1" "new" {}
resource "kubernetes_horizontal_pod_autoscaler" "plain" {
  spec {}
}
resource "kubernetes_horizontal_pod_autoscaler" "by_metric" {
  spec {
    dynamic "metric" {}
  }
}
resource "kubernetes_ingress" "off" { count = 0 }
data "kubernetes_ingress" "read" {}
# resource "kubernetes_ingress" "gone" {}
# k136-lint: ignore[api-version]
resource "kubernetes_pod_security_policy" "known" {}
"#,
    );
    assert_eq!(
        found(&report),
        ["error api-version CronJob 1 10", "error api-version HorizontalPodAutoscaler 6 10"]
    );
    assert_has(&columns(&report["findings"], "help")[0], "kubernetes_cron_job_v1");
    assert_eq!(columns(&report["unseen"], "kind line"), ["terraform 2", "terraform 3"]);
    assert_eq!(report["summary"]["suppressed"], 1);
}

#[test]
fn every_old_type_has_a_lifecycle() {
    let rows = crate::data::table("terraform-resources.tsv");
    let mut text = String::new();
    for row in &rows {
        text += &format!("resource \"{}\" \"a\" {{\nspec {{\nmetric {{}}\n}}\n}}\n", row["type"]);
    }
    let rules = columns(&report(&text)["findings"], "severity rule");
    assert_eq!(rules, vec!["error api-version"; rows.len()]);
}

#[test]
fn a_helm_release_is_a_chart_release() {
    let release = |body: &str| {
        format!(
            "resource \"helm_release\" \"edge\" {{\n  name = \"edge\"\n  version = \"4.15.0\"\n  \
             chart = \"ingress-nginx\"\n  {body}\n}}\n"
        )
    };
    for body in [
        "set {\n name = \"controller.image.tag\"\n value = \"v1.9.0\"\n}",
        "set = [{ name = \"controller.image.tag\", value = \"v1.9.0\" }]",
        "values = [yamlencode({ controller = { image = { tag = \"v1.9.0\" } } }), var.more]",
        "values = [<<EOF\ncontroller: {image: {tag: v1.9.0}}\nEOF\n]",
    ] {
        let report = report(&release(body));
        assert_eq!(
            columns(&report["findings"], "rule location/line"),
            ["ingress-nginx-controller 4"]
        );
        assert_has(&report["findings"].to_string(), "1.9.0");
        assert_eq!(columns(&report["unseen"], "kind line"), ["chart-release 4"]);
    }
    let text = "resource \"helm_release\" \"a\" {\n  set_sensitive = [{ name = \"a\", value = \"hunter2\" }]\n  \
        chart = \"ingress-nginx\"\n  repository_password = \"hunter3\"\n}\n";
    assert_lacks(&Project::new(&[("main.tf", text)]).run(".").stdout, "hunter");
}

#[test]
#[ignore = "needs helm"]
fn a_local_chart_is_rendered_with_the_resources_values() {
    let budget = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}";
    let template = format!(
        "{{{{ if .Values.old }}}}\n{budget}\n{{{{ end }}}}\n\
         {{{{ range .Values.extraObjects }}}}\n---\n{{{{ toYaml . }}}}\n{{{{ end }}}}\n"
    );
    let project = Project::new(&[
        ("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        ("shop/templates/a.yaml", &template),
        ("old.yaml", "old: true\n"),
    ]);
    for (body, severity, unseen) in [
        ("set = [{ name = \"old\", value = true }]", "error", 0),
        ("values = [yamlencode({ old = true })]", "error", 0),
        ("values = [file(\"${path.module}/old.yaml\")]", "error", 0),
        ("values = [\"old: true\", var.more]", "warning", 1),
        ("set = [{ name = \"old\", value = true }, { name = \"a\", value = var.a }]", "warning", 1),
        (&format!("values = [\"extraObjects: [{budget}]\"]"), "error", 0),
    ] {
        let head =
            "resource \"helm_release\" \"a\" {\n name = \"a\"\n chart = \"${path.module}/shop\"";
        project.write("main.tf", format!("{head}\n {body}\n}}\n"));
        let report = project.report(".");
        assert_eq!(gaps(&report), [""; 0], "{body}");
        let found = columns(&report["findings"], "severity rule");
        assert_eq!(found, [format!("{severity} api-version")], "{body}");
        assert_eq!(report["summary"]["unseen"], unseen, "{body}");
    }

    std::fs::remove_file(project.path("main.tf")).unwrap();
    let helmfile =
        format!("releases:\n- name: a\n  chart: ./shop\n  values:\n  - extraObjects: [{budget}]\n");
    project.write("helmfile.yaml", helmfile);
    assert_eq!(crate::support::places(&project.report(".")), ["helmfile.yaml 5"]);
}

#[test]
fn the_json_syntax_is_read_alike_and_neither_is_rewritten() {
    let json = r#"{"resource": [{"kubernetes_ingress": {"//": "a", "old": {"spec": {}}}},
 {"kubernetes_manifest": {"a": {"manifest": {"kind": "CronJob", "metadata": {"name": "${var.a}"},
   "apiVersion": "batch/v1beta1"}}}}]}"#;
    let project = Project::new(&[("main.tf.json", json), ("main.tofu", MANIFESTS)]);
    assert_eq!(
        columns(&project.report("main.tf.json")["findings"], "object/kind location/line"),
        ["Ingress 1", "CronJob 3"]
    );
    assert_eq!(project.run(". --fix").code, 1);
    assert_eq!([project.read("main.tf.json"), project.read("main.tofu")], [json, MANIFESTS]);
}

#[test]
fn a_computed_manifest_is_unseen_unless_it_is_a_file_of_the_input() {
    for (value, unseen) in [
        ("file(\"${path.module}/app.yaml\")", 0),
        ("file(\"${path.module}/missing.yaml\")", 1),
        ("templatefile(\"app.yaml\", {})", 1),
        ("each.value", 1),
    ] {
        let text = format!("resource \"kubectl_manifest\" \"a\" {{\n  yaml_body = {value}\n}}\n");
        assert_eq!(report(&text)["summary"]["unseen"], unseen, "{value}");
    }
}

#[test]
fn an_empty_heredoc_hides_nothing_after_it() {
    let job = "resource \"kubectl_manifest\" \"job\" {\n  yaml_body = <<-EOT\n    \
               apiVersion: batch/v1beta1\n    kind: CronJob\n    metadata: {name: a}\n  EOT\n}\n";
    for value in [
        "<<EOT\nEOT\n\n",
        "<<-EOT\n  EOT\n\n",
        "[<<EOT\nEOT\n]\n",
        "trimspace(\n  <<-EOT\n  EOT\n)",
        "<<FIN_É\nFIN_É\n\n",
        // These are not empty.
        "<<EOT\nword\nEOT\n",
        "<<EOT\ncat <<EOT\nEOT\n",
        "<<EOT\na=<<END\nEND\nEOT",
    ] {
        let text = format!("variable \"a\" {{\n  default = {value}\n}}\n{job}");
        for text in [text.replace('\n', "\r\n"), text] {
            assert_eq!(found(&report(&text)), ["error api-version CronJob 9 17"], "{value}");
        }
    }
}

#[test]
fn broken_deep_and_huge_files_are_gaps() {
    let resource = |value: String| {
        format!("resource \"kubernetes_manifest\" \"a\" {{\n  manifest = {value}\n}}\n")
    };
    for value in [
        "{ password = \"hunter2\" b }".to_owned(),
        "[".repeat(100_000),
        "{a=".repeat(100_000),
        "f(".repeat(100_000),
        "\"${".repeat(100_000),
        "!".repeat(100_000),
        "a ? b : ".repeat(100_000),
        "1 + ".repeat(100_000),
        format!("1\n#{}", "x".repeat(17 << 20)),
    ] {
        let report = report(&resource(value));
        assert_eq!(columns(&report["gaps"], "source"), ["main.tf"]);
        assert_lacks(&report.to_string(), "hunter2");
    }
    assert_eq!(gaps(&report("resource \"aws_vpc\" \"a\" {")), [""; 0]);
}
