# A weekly scan from inside the cluster, with role.yaml alone. A failed Job means findings or gaps; its log is the report.
apiVersion: v1
kind: Namespace
metadata:
  name: k136-lint
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: k136-lint
  namespace: k136-lint
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: k136-lint
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: k136-lint}
subjects:
  - {kind: ServiceAccount, name: k136-lint, namespace: k136-lint}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: k136-lint
  namespace: k136-lint
spec:
  schedule: 0 6 * * 1
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: k136-lint
          restartPolicy: Never
          containers:
            - name: k136-lint
              # No image is published. Build one from deploy/Containerfile and name it here.
              image: registry.example.com/k136-lint:0.1.0
              # With secrets-role.yaml, drop --no-helm-releases.
              args: [--cluster, --no-helm-releases, --target=1.36]
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 256Mi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                readOnlyRootFilesystem: true
                runAsNonRoot: true
                runAsUser: 65532
                seccompProfile: {type: RuntimeDefault}
