# `verbose` shows the report of a run that passes, so that warnings and a chart that could not be rendered are seen.
- id: k136-lint
  name: k136-lint
  description: Finds what a Kubernetes upgrade will break. Builds from source, with Rust 1.95 or later.
  entry: k136-lint --hook
  language: rust
  files: (?i)\.(ya?ml|json)$|(^|/)Kustomization$|(^|/)templates/(.*/)?_[^/]*$
  require_serial: true
  verbose: true

- id: k136-lint-system
  name: k136-lint
  description: Finds what a Kubernetes upgrade will break. Uses the k136-lint on PATH.
  entry: k136-lint --hook
  language: system
  files: (?i)\.(ya?ml|json)$|(^|/)Kustomization$|(^|/)templates/(.*/)?_[^/]*$
  require_serial: true
  verbose: true
