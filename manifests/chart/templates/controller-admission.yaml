{{- if include "reseat.createsPods" . }}
{{- $account := print "system:serviceaccount:" .Release.Namespace ":" (include "reseat.name" .) }}
{{- $moves := include "reseat.moves" . }}
{{- $policies := list (print (include "reseat.instance" .) "-pods") -}}
# RBAC can only grant the creation of any pod. This narrows it to dry runs{{ if $moves }}, movers and holders{{ end }}.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ first $policies }}
  labels:
    {{- include "reseat.controllerLabels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: is-the-controller
      expression: request.userInfo.username == '{{ $account }}'
  {{- if not $moves }}
  validations:
    - expression: request.?dryRun.orValue(false)
      reason: Forbidden
      message: reseat may create a pod only as a dry run
  {{- else }}
    # A mover's dry run is judged too, so that a refusal shows before the move starts.
    - name: is-no-rehearsal
      expression: "!request.?dryRun.orValue(false) || object.metadata.?labels.orValue({}).exists(key, key in ['reseat.dev/mover', 'reseat.dev/holder'])"
  variables:
    - name: image
      expression: "'{{ include "reseat.image" . }}'"
    - name: pod
      expression: object.spec
    - name: mover
      expression: object.spec.containers[0]
    - name: contexts
      expression: "[dyn(variables.pod.securityContext), dyn(variables.mover.securityContext)]"
    - name: holds
      expression: "'reseat.dev/holder' in object.metadata.?labels.orValue({})"
  # A holder is confined like a mover, and further.
  validations:
    - expression: variables.holds || object.metadata.?labels[?'reseat.dev/mover'].orValue('') in ['sender', 'receiver']
      reason: Forbidden
      message: reseat may create a pod only as a dry run, as a mover or as a holder
    - expression: |-
        !variables.holds || request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') &&
        variables.mover.?args.orValue([]) == ['holder'] && !has(variables.pod.volumes) && !has(variables.mover.ports) &&
        !variables.mover.?securityContext.?capabilities.?add.hasValue()
      reason: Forbidden
      message: a holder runs `reseat holder` in reseat's own namespace, with no volume, port or capability
    - expression: |-
        size(variables.pod.containers) == 1 && !has(variables.pod.initContainers) &&
        variables.mover.image == variables.image
      reason: Forbidden
      messageExpression: "'a mover has one container, with the image ' + variables.image"
    - expression: |-
        !has(variables.mover.command) && !has(variables.mover.lifecycle) && !has(variables.mover.startupProbe) &&
        !has(variables.mover.livenessProbe) && !has(variables.mover.readinessProbe) &&
        (variables.holds || variables.mover.?args.orValue([]).join(' ').matches(
          '^mover (send|receive)( --(fresh|listen=[$][(]POD_IP[)]|(operation|controller-key)=[^ $]+|' +
          '(volume|device)=[-.a-z0-9]+=/volumes/[0-9]+))+$'))
      reason: Forbidden
      message: a mover runs `reseat mover` on its volumes, and nothing else
    - expression: |-
        !has(variables.mover.envFrom) && variables.mover.?env.orValue([]).all(it,
          it.name == 'POD_IP' && it.?valueFrom.?fieldRef.?fieldPath.orValue('') == 'status.podIP')
      reason: Forbidden
      message: a mover has no environment variable but POD_IP
    - expression: |-
        !variables.pod.?automountServiceAccountToken.orValue(true) &&
        variables.pod.?serviceAccountName.orValue('default') == 'default'
      reason: Forbidden
      message: a mover has no service account of its own, and no token
    # A volume at any other path could take the place of the program.
    - expression: |-
        variables.pod.?volumes.orValue([]).all(it, has(it.persistentVolumeClaim)) &&
        variables.mover.?volumeMounts.orValue([]).all(it, it.mountPath.matches('^/volumes/[0-9]+$')) &&
        variables.mover.?volumeDevices.orValue([]).all(it, it.devicePath.matches('^/volumes/[0-9]+$')) &&
        variables.mover.terminationMessagePath == '/dev/termination-log'
      reason: Forbidden
      message: a mover mounts only claims, and only in /volumes
    # A receiver reserves its successor's host ports. A mover listens only on 8444.
    - expression: |-
        !variables.pod.?hostNetwork.orValue(false) && !variables.pod.?hostPID.orValue(false) &&
        !variables.pod.?hostIPC.orValue(false) && !has(variables.pod.resourceClaims) &&
        variables.mover.?ports.orValue([]).all(it, !has(it.hostPort) || it.containerPort != 8444)
      reason: Forbidden
      message: a mover has none of its node's namespaces or devices, and listens on none of its ports
    - expression: |-
        has(variables.mover.securityContext) &&
        !variables.mover.securityContext.?privileged.orValue(false) &&
        !variables.mover.securityContext.?allowPrivilegeEscalation.orValue(true) &&
        variables.mover.securityContext.?readOnlyRootFilesystem.orValue(false) &&
        variables.mover.securityContext.?procMount.orValue('Default') == 'Default' &&
        'ALL' in variables.mover.securityContext.?capabilities.?drop.orValue([]) &&
        variables.mover.securityContext.capabilities.?add.orValue([]).all(it,
          it in ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'SETFCAP', 'MKNOD']) &&
        has(variables.pod.securityContext.seccompProfile) && !has(variables.pod.securityContext.sysctls) &&
        variables.contexts.all(it,
          it.?seccompProfile.?type.orValue('RuntimeDefault') == 'RuntimeDefault' &&
          it.?appArmorProfile.?type.orValue('') != 'Unconfined')
      reason: Forbidden
      message: a mover has no privilege beyond the capabilities that copying files takes
{{- range $role := list "mover" "holder" }}
{{- $policies = append $policies (print (include "reseat.instance" $) "-" $role "s") }}
---
# A pod's image can be changed, and the label could be taken off first.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ last $policies }}
  labels:
    {{- include "reseat.controllerLabels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: reseat.dev/{{ $role }}, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, pods/status]}
  matchConditions:
    - name: is-the-controller
      expression: request.userInfo.username == '{{ $account }}'
  validations:
    - expression: |-
        object.spec.containers == oldObject.spec.containers &&
        object.metadata.?labels[?'reseat.dev/{{ $role }}'] == oldObject.metadata.?labels[?'reseat.dev/{{ $role }}']
      reason: Forbidden
      message: reseat may change neither a {{ $role }}'s container nor the label reseat.dev/{{ $role }}
{{- end }}
  {{- end }}
{{- range $policies }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ . }}
  labels:
    {{- include "reseat.controllerLabels" $ | nindent 4 }}
spec:
  policyName: {{ . }}
  validationActions: [Deny]
{{- end }}
{{- end }}
