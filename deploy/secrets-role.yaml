# Optional: lets the scan read Helm's release records and the metadata of token Secrets.
# RBAC cannot narrow this by label, so it is access to every Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: k136-lint-secrets
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: k136-lint-secrets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: k136-lint-secrets}
subjects:
  - {kind: ServiceAccount, name: k136-lint, namespace: k136-lint}
