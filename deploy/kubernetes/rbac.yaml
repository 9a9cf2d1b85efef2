# What a collector with "scheduler: kubernetes" needs. It expects the namespace "rackmedic".
apiVersion: v1
kind: ServiceAccount
metadata: {name: rackmedic-collector, namespace: rackmedic}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rackmedic-collector}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [get, patch]}
  # "delete" restarts the device plugin, and ends pods after "jobs.drainDeadline".
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
  # The note on a pod whose node has failed.
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # Only with "kubernetes.evict" or "jobs.requeueOnLostGpu".
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rackmedic-collector}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rackmedic-collector}
subjects:
  - {kind: ServiceAccount, name: rackmedic-collector, namespace: rackmedic}
