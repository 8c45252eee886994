{{- if eq .Values.certificates.mode "cert-manager" }}
{{- $instance := include "reseat.instance" . }}
{{- $issuer := .Values.certificates.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "kind" "Issuer" "name" (print $instance "-ca") }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $instance }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
# A CA of its own, so that the caBundle stays the same when the serving certificate is renewed.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $instance }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: {{ $instance }}-ca
  secretName: {{ $instance }}-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $instance }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $instance }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.labels" . | nindent 4 }}
spec:
  ca: {secretName: {{ $instance }}-ca}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $instance }}-serving
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.labels" . | nindent 4 }}
spec:
  secretName: {{ include "reseat.tlsSecret" . }}
  dnsNames: [{{ include "reseat.serverName" . }}]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef:
    {{- toYaml $issuer | nindent 4 }}
{{- end }}
