//! Gateways, and the references to them. A host lives in the namespace of its certificate, which then needs no grant.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::hosts::Certificate;
use super::ingress::Ingress;
use super::names::{self, Names};
use super::objects::object;
use super::{Document, Parent};
use crate::finding::words;

const MAX_LISTENERS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ports {
    Http,
    Https,
    Both,
}

/// Where one host's routes attach.
pub(super) struct Attachment {
    namespace: String,
    gateway: String,
    /// The HTTP and the HTTPS listener. Those of an existing Gateway are known only by their ports.
    sections: Option<(String, String)>,
}

impl Attachment {
    pub fn references(&self, from: &str, ports: Ports) -> Value {
        let mut parent = json!({"name": self.gateway});
        if self.namespace != from {
            parent["namespace"] = names::or_default(&self.namespace).into();
        }
        let with = |key: &str, value: Value| {
            let mut parent = parent.clone();
            parent[key] = value;
            parent
        };
        let section = |name: &str| with("sectionName", name.into());
        match (&self.sections, ports) {
            (Some((http, _)), Ports::Http) => json!([section(http)]),
            (Some((_, https)), Ports::Https) => json!([section(https)]),
            (Some((http, https)), Ports::Both) => json!([section(http), section(https)]),
            (None, Ports::Http) => json!([with("port", 80.into())]),
            (None, Ports::Https) => json!([with("port", 443.into())]),
            (None, Ports::Both) => json!([parent]),
        }
    }
}

struct Gateway {
    name: String,
    listeners: Vec<Value>,
    sections: Names,
}

pub(super) struct Gateways<'o> {
    parent: &'o Parent,
    /// By namespace and Ingress class.
    created: BTreeMap<(String, String), Vec<Gateway>>,
    names: Names,
    certificates: BTreeSet<String>,
    guests: BTreeSet<String>,
}

impl<'o> Gateways<'o> {
    pub fn new(parent: &'o Parent) -> Self {
        Self {
            parent,
            created: BTreeMap::new(),
            names: Names::default(),
            certificates: BTreeSet::new(),
            guests: BTreeSet::new(),
        }
    }

    /// Adds a host's listeners, open to the namespaces of its routes. `first` is the Ingress of the first of them.
    pub fn attach(
        &mut self,
        host: &str,
        certificate: Option<&Certificate<'_>>,
        first: &Ingress<'_>,
        users: &BTreeSet<&str>,
    ) -> Attachment {
        if let Parent::Existing { namespace, name } = self.parent {
            self.certificates.extend(certificate.map(|certificate| {
                let host = if host.is_empty() { "any host" } else { host };
                format!("{host} (Secret {}/{})", names::or_default(certificate.namespace), certificate.secret)
            }));
            self.guests
                .extend(users.iter().map(|user| names::or_default(user).to_owned()).filter(|user| user != namespace));
            return Attachment { namespace: namespace.clone(), gateway: name.clone(), sections: None };
        }
        let namespace = certificate.map_or(first.namespace(), |certificate| certificate.namespace);
        let gateways = self.created.entry((namespace.to_owned(), first.class.clone())).or_default();
        let needed = 1 + usize::from(certificate.is_some());
        let mut gateway =
            gateways.pop_if(|last| last.listeners.len() + needed <= MAX_LISTENERS).unwrap_or_else(|| Gateway {
                name: self.names.claim(namespace, &first.class),
                listeners: Vec::new(),
                sections: Names::default(),
            });
        let [http, https] = ["http", "https"].map(|scheme| gateway.sections.claim("", &format!("{scheme}-{host}")));
        let listener = |name: &str, port: u16, protocol: &str| {
            let mut listener = json!({"name": name, "port": port, "protocol": protocol});
            if !host.is_empty() {
                listener["hostname"] = host.into();
            }
            if users.iter().any(|&user| user != namespace) {
                let values = BTreeSet::from_iter(users.iter().map(|user| names::or_default(user)));
                let expression = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": values});
                listener["allowedRoutes"] =
                    json!({"namespaces": {"from": "Selector", "selector": {"matchExpressions": [expression]}}});
            }
            listener
        };
        gateway.listeners.push(listener(&http, 80, "HTTP"));
        if let Some(certificate) = certificate {
            let mut secure = listener(&https, 443, "HTTPS");
            secure["tls"] = json!({"mode": "Terminate", "certificateRefs": [{"name": certificate.secret}]});
            gateway.listeners.push(secure);
        }
        let attachment = Attachment {
            namespace: namespace.to_owned(),
            gateway: gateway.name.clone(),
            sections: Some((http, https)),
        };
        gateways.push(gateway);
        attachment
    }

    /// The Gateways, and what their owner has to do.
    pub fn finish(self) -> (Vec<Document>, Vec<String>) {
        let (mut documents, mut notes) = (Vec::new(), Vec::new());
        match self.parent {
            Parent::New { class } => {
                for ((namespace, _), gateways) in self.created {
                    documents.extend(gateways.into_iter().map(|Gateway { name, listeners, .. }| Document {
                        comments: Vec::new(),
                        object: object(
                            "Gateway",
                            &namespace,
                            &name,
                            json!({"gatewayClassName": class, "listeners": listeners}),
                        ),
                    }));
                }
                if !documents.is_empty() {
                    notes.push("Each Gateway usually gets an address of its own, so DNS must move.".to_owned());
                }
            }
            Parent::Existing { namespace, name } => {
                if !self.certificates.is_empty() {
                    notes.push(format!(
                        "Gateway {namespace}/{name} needs listeners on 80, and on 443 for {}. A Secret in another namespace needs a ReferenceGrant.",
                        words::list(self.certificates, usize::MAX)
                    ));
                }
                if !self.guests.is_empty() {
                    let guests = words::list(self.guests, usize::MAX);
                    notes.push(format!(
                        "The allowedRoutes of Gateway {namespace}/{name} must admit routes from {guests}."
                    ));
                }
            }
        }
        (documents, notes)
    }
}
