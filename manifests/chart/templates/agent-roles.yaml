{{- if .Values.agent.enabled }}
{{- $name := include "reseat.name" . }}
{{- $namespace := include "reseat.agentNamespace" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}-agent
  namespace: {{ quote $namespace }}
  labels:
    {{- include "reseat.agentLabels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}:agent
  labels:
    {{- include "reseat.agentLabels" . | nindent 4 }}
rules:
  # The ValidatingAdmissionPolicy narrows this patch.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # Read just before a wipe: is the claim gone, and does no pod here still name it?
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}:agent
  labels:
    {{- include "reseat.agentLabels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "{{ $name }}:agent"}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-agent, namespace: {{ quote $namespace }}}
{{- end }}
