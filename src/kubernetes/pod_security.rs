//! The Pod Security Standards: what in a pod spec each level forbids, by the policy's version.
//!
//! A `host` in a probe or hook is left out, since the table of fields has it.

use std::fmt;

use super::{Labels, PodSpec, TIMELINE, Version};
use crate::document::Node;

const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// The keys that a volume may have under `restricted`. `hostPath` is refused by `baseline`.
const RESTRICTED_VOLUME_KEYS: [&str; 11] = [
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "hostPath",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Baseline,
    Restricted,
}

/// What a namespace enforces.
#[derive(Clone, Copy)]
pub struct Policy {
    pub level: Level,
    version: Version,
}

/// One thing that a level forbids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Violation {
    /// A noun phrase.
    pub what: &'static str,
    /// The lowest level that forbids it.
    pub level: Level,
    since: Option<Version>,
    allowed_from: Option<Version>,
}

impl Policy {
    /// The policy that a namespace's labels enforce on a server of this version.
    pub fn of(namespace: &Labels, server: Version) -> Option<Self> {
        let level = match namespace.get("pod-security.kubernetes.io/enforce")? {
            "baseline" => Level::Baseline,
            "restricted" => Level::Restricted,
            _ => return None,
        };
        let pinned = namespace.get("pod-security.kubernetes.io/enforce-version");
        let pinned = pinned.and_then(|version| version.parse().ok());
        Some(Self { level, version: pinned.unwrap_or(server).min(server) })
    }

    pub fn forbids(self, violation: Violation) -> bool {
        (self.level == Level::Restricted || violation.level == Level::Baseline)
            && violation.since.is_none_or(|since| since <= self.version)
            && violation.allowed_from.is_none_or(|allowed| self.version < allowed)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Baseline => "baseline",
            Self::Restricted => "restricted",
        })
    }
}

impl Violation {
    fn baseline(what: &'static str) -> Self {
        Self { what, level: Level::Baseline, since: None, allowed_from: None }
    }

    fn restricted(what: &'static str) -> Self {
        Self { level: Level::Restricted, ..Self::baseline(what) }
    }

    fn since(self, version: Version) -> Self {
        Self { since: Some(version), ..self }
    }

    fn allowed_from(self, allowed_from: Option<Version>) -> Self {
        Self { allowed_from, ..self }
    }
}

/// Each kind of violation in a pod spec, with the first field that has it, if one is to blame.
pub fn violations(pod: PodSpec<'_>) -> Vec<(Violation, Option<Node<'_>>)> {
    let mut audit = Audit { pod, found: Vec::new() };
    audit.host_access();
    for owner in std::iter::once(pod.spec).chain(pod.own_containers()) {
        if let Some(context) = owner.get("securityContext") {
            audit.privileges(context);
            audit.profiles(context);
        }
    }
    audit.omissions();
    audit.found
}

struct Audit<'a> {
    pod: PodSpec<'a>,
    found: Vec<(Violation, Option<Node<'a>>)>,
}

impl<'a> Audit<'a> {
    fn add(&mut self, violation: Violation, field: Option<Node<'a>>) {
        if !self.found.iter().any(|(known, _)| *known == violation) {
            self.found.push((violation, field));
        }
    }

    /// Records the violation if the field is there and its value is not allowed.
    fn forbid(&mut self, field: Option<Node<'a>>, allowed: &[&str], violation: Violation) {
        if field.is_some_and(|field| !allowed.contains(&field.text())) {
            self.add(violation, field);
        }
    }

    /// The version from which a user namespace excuses running as root and unmasking `/proc`.
    fn user_namespace_exemption(&self) -> Option<Version> {
        let has_user_namespace = self.pod.spec.bool_at("hostUsers") == Some(false);
        has_user_namespace.then_some(TIMELINE.pod_security.user_namespace_exemption)
    }

    /// The version from which a Pod for Windows is excused from what only Linux has.
    fn windows_exemption(&self) -> Option<Version> {
        let is_windows = self.pod.spec.text_at("os.name") == Some("windows");
        is_windows.then_some(TIMELINE.pod_security.windows_exemption)
    }

    fn host_access(&mut self) {
        let pod = self.pod;
        for key in ["hostNetwork", "hostPID", "hostIPC"] {
            self.forbid(pod.spec.get(key), &["false"], Violation::baseline(key));
        }
        for port in pod.own_containers().flat_map(|container| container.items_at("ports")) {
            self.forbid(port.get("hostPort"), &["0"], Violation::baseline("a hostPort"));
        }
        for (key, source) in pod.volumes().flat_map(Node::entries) {
            if key.has_text("hostPath") {
                self.add(Violation::baseline("a hostPath volume"), Some(source));
            } else if !RESTRICTED_VOLUME_KEYS.contains(&key.text()) {
                self.add(Violation::restricted("a volume of a restricted type"), Some(source));
            }
        }
        for (key, profile) in
            pod.metadata().into_iter().flat_map(|own| own.entries_at("annotations"))
        {
            if key.text().starts_with(APP_ARMOR_ANNOTATION)
                && !profile.text().starts_with("localhost/")
            {
                let violation = Violation::baseline("no AppArmor confinement");
                self.forbid(Some(profile), &["", "runtime/default"], violation);
            }
        }
    }

    fn privileges(&mut self, context: Node<'a>) {
        let timeline = &TIMELINE.pod_security;
        let privileged = Violation::baseline("a privileged container");
        self.forbid(context.get("privileged"), &["false"], privileged);
        let host_process = Violation::baseline("hostProcess");
        self.forbid(context.at("windowsOptions.hostProcess"), &["false"], host_process);

        for capability in context.items_at("capabilities.add") {
            let added = "an added capability";
            self.forbid(Some(capability), &BASELINE_CAPABILITIES, Violation::baseline(added));
            let violation = Violation::restricted(added)
                .since(timeline.capabilities)
                .allowed_from(self.windows_exemption());
            self.forbid(Some(capability), &["NET_BIND_SERVICE"], violation);
        }

        let exemption = self.user_namespace_exemption();
        let unmasked = "an unmasked /proc";
        for violation in
            [Violation::baseline(unmasked).allowed_from(exemption), Violation::restricted(unmasked)]
        {
            self.forbid(context.get("procMount"), &["Default"], violation);
        }
        let may_be_root = Violation::restricted("no runAsNonRoot: true").allowed_from(exemption);
        self.forbid(context.get("runAsNonRoot"), &["true"], may_be_root);
        if let Some(user) = context.get("runAsUser")
            && user.as_int() == Some(0)
        {
            let root = Violation::restricted("runAsUser: 0").since(timeline.run_as_user);
            self.add(root.allowed_from(exemption), Some(user));
        }

        for name in context.select("sysctls[].name") {
            let safe_from = timeline.safe_sysctls.get(name.text()).copied();
            self.add(Violation::baseline("an unsafe sysctl").allowed_from(safe_from), Some(name));
        }
    }

    fn profiles(&mut self, context: Node<'a>) {
        let timeline = &TIMELINE.pod_security;
        let confined = ["RuntimeDefault", "Localhost"];
        let app_armor = Violation::baseline("no AppArmor confinement");
        self.forbid(context.at("appArmorProfile.type"), &confined, app_armor);
        let seccomp = Violation::baseline("no seccomp confinement").since(timeline.seccomp);
        self.forbid(context.at("seccompProfile.type"), &confined, seccomp);

        let custom = Violation::baseline("custom SELinux options");
        self.forbid(context.at("seLinuxOptions.user"), &[""], custom);
        self.forbid(context.at("seLinuxOptions.role"), &[""], custom);
        if let Some(selinux_type) = context.at("seLinuxOptions.type") {
            let safe_from = timeline.safe_selinux_types.get(selinux_type.text()).copied();
            self.forbid(Some(selinux_type), &[""], custom.allowed_from(safe_from));
        }
    }

    /// What `restricted` wants every container to say, or the Pod to say for it.
    fn omissions(&mut self) {
        let timeline = &TIMELINE.pod_security;
        let pod = self.pod;
        let windows = self.windows_exemption();
        for container in pod.own_containers() {
            if container.bool_at("securityContext.allowPrivilegeEscalation") != Some(false) {
                let violation = Violation::restricted("no allowPrivilegeEscalation: false");
                self.add(
                    violation.since(timeline.privilege_escalation).allowed_from(windows),
                    None,
                );
            }
            let mut dropped = container.items_at("securityContext.capabilities.drop");
            if !dropped.any(|capability| capability.has_text("ALL")) {
                let violation = Violation::restricted("no capabilities.drop: [ALL]");
                self.add(violation.since(timeline.capabilities).allowed_from(windows), None);
            }
            if !is_set_for(container, pod, "securityContext.runAsNonRoot") {
                let violation = Violation::restricted("no runAsNonRoot: true");
                self.add(violation.allowed_from(self.user_namespace_exemption()), None);
            }
            if !is_set_for(container, pod, "securityContext.seccompProfile") {
                let violation = Violation::restricted("no seccompProfile");
                self.add(violation.since(timeline.seccomp).allowed_from(windows), None);
            }
        }
    }
}

fn is_set_for(container: Node<'_>, pod: PodSpec<'_>, path: &str) -> bool {
    container.at(path).or(pod.spec.at(path)).is_some()
}
