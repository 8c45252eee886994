{{- /* Templates, because Helm never upgrades what is in a chart's crds folder. */}}
{{- if .Values.crds.install }}
{{- range splitList "\n---\n" (.Files.Get "files/crds.yaml") }}
{{- $crd := fromYaml . }}
{{- if $crd.kind }}
{{- if $.Values.crds.keep }}
{{- $crd = merge $crd (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
