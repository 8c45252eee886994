{{- $name := include "reseat.name" . }}
{{- $ownCertificate := ne .Values.certificates.mode "self-issued" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.hostNetwork }}
    # An extra replica might find no node with the port free.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "reseat.controllerLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "reseat.controllerLabels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      {{- include "reseat.placement" (list . .Values) | nindent 6 }}
      # Cordoned and tainted nodes do not count, so the last usable node takes both replicas.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "reseat.controllerLabels" . | nindent 14 }}
      # The user is the image's, or the one that OpenShift assigns.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: reseat
          image: {{ include "reseat.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            {{- if include "reseat.moves" . }}
            - --mover-image={{ include "reseat.image" . }}
            - --max-copies={{ dig "move" "maxCopies" 4 .Values.AsMap | int }}
            - --max-copies-per-node={{ dig "move" "maxCopiesPerNode" 2 .Values.AsMap | int }}
            {{- range dig "move" "imagePullSecrets" list .Values.AsMap }}
            - --mover-pull-secret={{ . }}
            {{- end }}
            {{- range .Values.image.pullSecrets }}
            - --holder-pull-secret={{ . }}
            {{- end }}
            {{- range $key, $value := dig "move" "labels" dict .Values.AsMap }}
            - {{ print "--mover-label=" $key "=" $value | replace "$" "$$" | quote }}
            {{- end }}
            {{- range $key, $value := dig "move" "annotations" dict .Values.AsMap }}
            - {{ print "--mover-annotation=" $key "=" $value | replace "$" "$$" | quote }}
            {{- end }}
            {{- end }}
            - --listen=[::]:{{ .Values.port }}
            - --controller-id={{ .Values.controllerId }}
            - --namespace={{ .Release.Namespace }}
            - --service={{ $name }}
            - --max-keep={{ .Values.maxKeep }}
            - --max-automatic-per-hour={{ int .Values.maxAutomaticPerHour }}
            {{- with dig "prometheus" "url" "" .Values.AsMap }}
            - {{ print "--prometheus-url=" . | quote }}
            - --prometheus-interval={{ dig "prometheus" "interval" "30s" $.Values.AsMap }}
            - --max-growth-per-hour={{ dig "maxGrowthPerHour" 30 $.Values.AsMap | int }}
            {{- end }}
            - --log-format={{ .Values.logFormat }}
            {{- if $ownCertificate }}
            - --tls-dir=/etc/reseat/tls
            {{- end }}
            {{- if .Values.observeOnly }}
            - --observe-only
            {{- end }}
            {{- if .Values.allowHostNetworkHooks }}
            - --allow-host-network-hooks
            {{- end }}
          ports:
            - {name: https, containerPort: {{ .Values.port }}}
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- $authority := dig "prometheus" "caConfigMap" "" .Values.AsMap }}
          {{- if $authority }}
          env:
            - {name: SSL_CERT_FILE, value: /etc/reseat/prometheus/ca.crt}
          {{- end }}
          {{- if or $ownCertificate $authority }}
          volumeMounts:
            {{- if $ownCertificate }}
            - {name: tls, mountPath: /etc/reseat/tls, readOnly: true}
            {{- end }}
            {{- if $authority }}
            - {name: prometheus, mountPath: /etc/reseat/prometheus, readOnly: true}
            {{- end }}
      volumes:
        {{- if $ownCertificate }}
        - name: tls
          secret: {secretName: {{ include "reseat.tlsSecret" . | quote }}}
        {{- end }}
        {{- if $authority }}
        - name: prometheus
          configMap: {name: {{ $authority | quote }}}
        {{- end }}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
spec:
  selector:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "reseat.controllerLabels" . | nindent 6 }}
