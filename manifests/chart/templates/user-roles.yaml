{{- if .Values.aggregateRoles -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "reseat.name" . }}:view
  labels:
    {{- include "reseat.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies, podoperations]
    verbs: [get, list, watch]
---
# Never the status: it holds the budget's slots and the record of what an operation may delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "reseat.name" . }}:edit
  labels:
    {{- include "reseat.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies, podoperations]
    verbs: [create, update, patch, delete, deletecollection]
{{- end }}
