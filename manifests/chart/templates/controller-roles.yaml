{{- $name := include "reseat.name" . }}
{{- $instance := include "reseat.instance" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}:controller
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, persistentvolumes, nodes, namespaces, services]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, volumeattachments, csistoragecapacities, csinodes]
    verbs: [list, watch]
  # Movers must fit a namespace's limits, and a successor's data source must exist.
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get]
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies, podoperations]
    verbs: [list, watch]
  # How many replicas any kind of owner wants.
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get]
  # Which pods these owners want, and which claims are each pod's own.
  - apiGroups: [apps.kruise.io]
    resources: [statefulsets]
    verbs: [get]
  - apiGroups: [core.strimzi.io]
    resources: [strimzipodsets]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $instance }}]
    verbs: [get, patch]
  {{- if not .Values.observeOnly }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [reseat.dev]
    resources: [podoperations]
    verbs: [create, patch, delete]
  - apiGroups: [reseat.dev]
    resources: [reseatpolicies/status, podoperations/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, persistentvolumes]
    verbs: [patch, delete]
  # A hand-over creates the claim, and nudges its StatefulSet with an annotation.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create]
  - apiGroups: [apps]
    resources: [statefulsets/status]
    verbs: [patch]
  {{- if include "reseat.createsPods" . }}
  # Only as a dry run{{ if include "reseat.moves" . }}, a mover or a holder{{ end }}: an admission policy sees to that.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]
  {{- end }}
  # The traffic gate.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [create, patch, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}:controller
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "{{ $name }}:controller"}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
# For exec hooks. It is bound nowhere: each namespace that wants them binds it with a RoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-exec
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
---
# RBAC cannot limit `create` to a name; every other verb is.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}:controller
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $instance }}]
    verbs: [get, watch, patch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ $instance }}]
    verbs: [list, watch, patch]
  {{- if eq .Values.certificates.mode "self-issued" }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "reseat.tlsSecret" . }}]
    verbs: [get, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}:controller
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "{{ $name }}:controller"}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
