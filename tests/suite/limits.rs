//! Hostile input gets a result or a named gap, under a cap on memory and processor time.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::*;

/// The kernel ends a run that goes past a cap, which fails the test. The caps catch a blow-up, and measure nothing.
fn capped(project: &Project, arguments: &str) -> Run {
    let caps = "ulimit -d 524288 && ulimit -t 30 && PATH=$PWD/bin:$PATH RAYON_NUM_THREADS=2 exec \"$0\" \"$@\"";
    let run = project.try_tool(&format!("sh -c '{caps}' '{BINARY}' {arguments}"), "");
    assert_eq!(run.stderr, "");
    run
}

fn report(project: &Project, arguments: &str) -> Value {
    capped(project, &format!("-o json {arguments}")).json()
}

#[test]
fn a_document_past_a_limit_is_a_gap_and_its_neighbour_is_checked() {
    let bomb: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let merges: String = (1..60)
        .map(|n| format!("a{n}: &a{n} {{a: {{<<: *a{0}}}, b: {{<<: *a{0}}}}}\n", n - 1))
        .collect();
    let cases = [
        (format!("{GOOD}a0: &a0 x\n{bomb}"), "aliases expand to more than the limit"),
        (format!("{GOOD}a0: &a0 {{k: v}}\n{merges}"), "aliases expand to more than the limit"),
        (
            format!("{GOOD}data: {}{}\n", "[".repeat(200_000), "]".repeat(200_000)),
            "nesting is deeper",
        ),
        (format!("{GOOD}data:\n{}x\n", "- ".repeat(200_000)), "nesting is deeper"),
        (
            format!(
                r#"{{"apiVersion": "v1", "kind": "Pod", "a": {}1{}}}{}"#,
                r#"{"a":"#.repeat(200_000),
                "}".repeat(200_000),
                "\n"
            ),
            "nesting is deeper",
        ),
    ];
    for (text, cause) in cases {
        let report = report(&Project::new(&[("a.yaml", &format!("{text}---\n{BAD}"))]), "");
        assert_has(&gaps(&report).concat(), cause);
        assert_eq!(findings(&report).len(), 1);
    }
}

#[test]
fn a_file_past_the_size_limit_is_not_read() {
    let project = Project::new(&[]);
    File::create(project.path("huge.yaml")).unwrap().set_len(5 << 30).unwrap();
    assert_has(
        &gaps(&report(&project, "")).concat(),
        "huge.yaml cannot be read: it is larger than the limit of 4 GiB",
    );
}

#[test]
fn terraform_that_would_never_finish_parsing_is_a_gap_and_its_neighbour_is_checked() {
    let resource = "resource \"kubernetes_manifest\" \"a\" {}\n";
    let unclosed = format!("{resource}a = {}", "1-1-{".repeat(60));
    let report = report(&Project::new(&[("main.tf", &unclosed), ("a.yaml", BAD)]), "");
    assert_eq!(columns(&report["gaps"], "source"), ["main.tf"]);
    assert_has(&gaps(&report).concat(), "longer to parse than the limit of 10 seconds");
    assert_eq!(findings(&report).len(), 1);
}

#[test]
fn endless_chart_output_is_cut_off() {
    let project =
        Project::new(&[("chart/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}")]);
    project.write("chart/templates/a.yaml", GOOD);
    project.write_program("bin/helm", "#!/bin/sh\nexec yes 'a: b'\n");
    assert_has(&gaps(&report(&project, "chart")).concat(), "larger than the limit of 64 MiB");
}

#[test]
fn odd_files_get_a_result_or_a_named_gap() {
    let project = Project::new(&[("folder/good.yaml", GOOD)]);
    symlink("..", project.path("folder/up")).unwrap();
    symlink("loop.yaml", project.path("loop.yaml")).unwrap();
    symlink("/dev/zero", project.path("device.yaml")).unwrap();
    // Even root cannot read a process's memory from its start.
    symlink("/proc/self/mem", project.path("unreadable.yaml")).unwrap();
    project.tool("mkfifo pipe.yaml");
    project.write("binary.yaml", (0..=255).cycle().take(100_000).collect::<Vec<u8>>());
    project.write("latin1.yaml", [BAD.as_bytes(), b"# caf\xe9\n"].concat());
    fs::write(project.path("").join(OsStr::from_bytes(b"caf\xe9.yaml")), BAD).unwrap();

    let walked = report(&project, "");
    assert_eq!(places(&walked), ["caf\u{fffd}.yaml 6", "latin1.yaml 6"]);
    assert_eq!(columns(&walked["skipped"], "source"), ["binary.yaml"]);
    assert_eq!(
        columns(&walked["gaps"], "source"),
        ["device.yaml", "loop.yaml", "pipe.yaml", "unreadable.yaml"]
    );
    let named = gaps(&report(&project, "pipe.yaml device.yaml")).concat();
    assert_has(&named, "a pipe that nothing writes to");
    assert_has(&named, "neither a regular file nor a pipe");
}

#[test]
fn each_file_of_a_wide_deep_and_linked_tree_is_read_once() {
    let project = Project::new(&[("elsewhere/linked.yaml", BAD), ("beside.yaml", BAD)]);
    let mut names = Vec::from_iter((10..50).map(|number| format!("tree/{number}/a.yaml")));
    names.push(format!("tree/{}a.yaml", "d/".repeat(1000)));
    for name in &names {
        project.write(name, BAD);
    }
    symlink("11", project.path("tree/0-another-name")).unwrap();
    symlink("../elsewhere", project.path("tree/out")).unwrap();
    symlink("../tree", project.path("elsewhere/back")).unwrap();
    symlink("..", project.path("tree/above-the-root")).unwrap();
    names.push("tree/out/linked.yaml".to_owned());

    let report = report(&project, "tree");
    assert_eq!(columns(&report["findings"], "location/path"), names);
    assert_eq!(report["summary"]["files"], names.len());
    assert!(gaps(&report).is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn a_linked_folder_that_cannot_be_listed_is_a_gap() {
    // Even root cannot list a path of over 4,096 bytes, which this one is only through the link.
    let deep = vec!["d".repeat(204); 19].join("/");
    let link = format!("tree/{}", "l".repeat(250));
    let project = Project::new(&[("tree/a.yaml", GOOD), (&format!("far/{deep}/a.yaml"), BAD)]);
    symlink("../far", project.path(&link)).unwrap();
    assert_eq!(columns(&report(&project, "tree")["gaps"], "source"), [format!("{link}/{deep}")]);
}

#[test]
fn one_enormous_line_is_checked_and_shown_in_part() {
    let addresses = vec![r#"{"ip": "010.0.0.1"}"#; 2_000].join(",");
    let text = format!(
        r#"{{"apiVersion": "v1", "kind": "Endpoints", "metadata": {{"name": "a", "annotations": {{"a": "{}"}}}}, "subsets": [{{"addresses": [{addresses}]}}]}}"#,
        "é".repeat(4_000_000)
    );
    let project = Project::new(&[("line.json", &text)]);
    assert_eq!(report(&project, "")["summary"]["errors"], 2_000);
    let shown = capped(&project, "");
    assert_eq!(shown.code, 1);
    assert!(shown.stdout.len() < 100_000, "{} bytes", shown.stdout.len());
}

#[test]
fn a_fix_in_an_object_that_aliases_make_huge_gets_no_preview() {
    let policy = |aliases: usize| {
        format!(
            "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {{name: a}}\nspec:\n  podSelector: {{}}\n  \
             ingress:\n  - from:\n    - ipBlock: {{cidr: 10.0.0.1/24}}\n  - &rule\n    from:\n{}{}",
            "    - podSelector: {}\n".repeat(200),
            "  - *rule\n".repeat(aliases)
        )
    };
    for (aliases, has_preview) in [(1, true), (200, false)] {
        let run = capped(&Project::new(&[("a.yaml", &policy(aliases))]), "a.yaml");
        assert_eq!(run.code, 1, "{}", run.stderr);
        assert_has(&run.stdout, "fix:");
        assert_eq!(run.stdout.contains("+ - ipBlock"), has_preview, "{}", run.stdout);
    }
}

#[test]
fn a_dump_larger_than_the_cap_on_memory_is_read_from_a_pipe() {
    let project = Project::new(&[]);
    let item =
        format!("- {{apiVersion: v1, kind: ConfigMap, data: {{a: {}}}}}", "a".repeat(50_000));
    project.write("item", item);
    project.write_program(
        "check",
        "#!/bin/sh\n{ printf 'apiVersion: v1\\nkind: List\\nitems:\\n'; yes -- \"$(cat item)\" | head -n 4000; } |\n\
         (ulimit -d 150000 && RAYON_NUM_THREADS=2 exec \"$1\" -o json -)\n",
    );
    assert_eq!(
        project.try_tool(&format!("./check '{BINARY}'"), "").json()["summary"]["objects"],
        4000
    );
}
