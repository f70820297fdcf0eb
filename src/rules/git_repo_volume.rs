use super::{Check, Rule, rule};
use crate::document::Node;
use crate::finding::{Fault, Severity, words};
use crate::kubernetes::{Object, TIMELINE};

pub const RULE: Rule = rule!("git-repo-volume", Error, check);

fn check(object: &Object<'_>, check: &mut Check<'_>) {
    let (disabled, locked) = (TIMELINE.git_repo.disabled, TIMELINE.git_repo.locked);
    for volume in object.pod_specs.iter().flat_map(|pod| pod.volumes()) {
        let Some(git_repo) = volume.get("gitRepo") else { continue };
        if volume.text_at("$patch") == Some("delete") {
            continue;
        }
        let name = words::brief(volume.text_at("name").unwrap_or_default());
        let breaks = check.target >= disabled;
        let message = if breaks {
            format!("Pods will not start: volume `{name}` is a gitRepo volume, and those are disabled")
        } else {
            format!("volume `{name}` is a gitRepo volume, which stops working in {disabled}")
        };
        let note = if check.target >= locked {
            format!(
                "The API server still accepts it, so a dry run passes. From {locked} no kubelet setting brings it back."
            )
        } else {
            format!("The kubelet gate GitRepoVolumeDriver=true brings it back from {disabled}, but not from {locked}.")
        };
        let fault =
            Fault::new(Severity::error_if(breaks), message).label(format!("the kubelet refuses this from {disabled}"));
        check.report(git_repo, fault.help(help(git_repo)).note(note).breaks_in(disabled));
    }
}

fn help(git_repo: Node<'_>) -> String {
    // The URL may hold credentials, so it is not repeated.
    let directory =
        git_repo.text_at("directory").map_or_else(String::new, |directory| format!(" {}", words::brief(directory)));
    let checkout = git_repo
        .text_at("revision")
        .map_or_else(String::new, |revision| format!(" and checks out {}", words::brief(revision)));
    format!(
        "Make the volume `emptyDir: {{}}`, and add a first init container that runs `git clone REPOSITORY{directory}` in it{checkout}."
    )
}
