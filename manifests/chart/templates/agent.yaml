{{- if .Values.agent.enabled }}
{{- if not .Values.agent.roots }}
{{- fail "agent.enabled needs agent.roots, the host folders that hold the volumes" }}
{{- end -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "reseat.name" . }}-agent
  namespace: {{ include "reseat.agentNamespace" . | quote }}
  labels:
    {{- include "reseat.agentLabels" . | nindent 4 }}
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 25%}
  selector:
    matchLabels:
      {{- include "reseat.agentLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "reseat.agentLabels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "reseat.name" . }}-agent
      # To read every process's mount table: a force-deleted pod can still be using its volume.
      hostPID: true
      {{- include "reseat.placement" (list . .Values.agent) | nindent 6 }}
      securityContext:
        runAsUser: 0
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: {{ include "reseat.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - agent
            - --node=$(NODE_NAME)
            - --controller-id={{ .Values.controllerId }}
            - --log-format={{ .Values.logFormat }}
            {{- range .Values.agent.roots }}
            - {{ print "--root=" . | quote }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {port: http, path: /readyz}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {port: http, path: /healthz}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.agent.resources | nindent 12 }}
          securityContext:
            readOnlyRootFilesystem: true
            {{- if .Values.agent.blockDevices }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            # Enough to remove other users' files, in sticky folders too.
            capabilities: {drop: [ALL], add: [DAC_OVERRIDE, FOWNER]}
            {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            {{- range $index, $root := .Values.agent.roots }}
            - {name: root-{{ $index }}, mountPath: {{ quote $root }}, mountPropagation: HostToContainer}
            {{- end }}
            {{- if .Values.agent.blockDevices }}
            - {name: dev, mountPath: /dev}
            {{- end }}
      volumes:
        {{- range $index, $root := .Values.agent.roots }}
        - name: root-{{ $index }}
          hostPath: {path: {{ quote $root }}, type: DirectoryOrCreate}
        {{- end }}
        {{- if .Values.agent.blockDevices }}
        - name: dev
          hostPath: {path: /dev, type: Directory}
        {{- end }}
{{- end }}
