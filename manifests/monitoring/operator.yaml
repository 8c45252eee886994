# Generated from manifests/chart: change that, and see docs/contributing.md.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: reseat-agent
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/instance: default
    app.kubernetes.io/name: reseat
spec:
  namespaceSelector:
    matchNames: ["reseat-agent"]
  selector:
    matchLabels:
      app.kubernetes.io/name: reseat
      app.kubernetes.io/instance: "default"
      app.kubernetes.io/component: agent
  podMetricsEndpoints:
    - port: http
      relabelings:
        - {action: replace, targetLabel: job, replacement: reseat-agent}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: reseat
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/instance: default
    app.kubernetes.io/name: reseat
spec:
  # Each alert has an entry of the same name in the runbook in docs/monitoring.md.
  groups:
    - name: reseat
      rules:
        - alert: ReseatNoLeader
          expr: absent(reseat_leader{job="reseat"} == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No reseat replica is leading, so no operation moves and new gated pods stay unready.
            runbook: docs/monitoring.md#reseatnoleader
        - alert: ReseatReplicaDown
          expr: up{job="reseat"} == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Prometheus cannot scrape the reseat replica {{ $labels.instance }}."
            runbook: docs/monitoring.md#reseatreplicadown
        - alert: ReseatOperationStuck
          # Removing should take seconds; a successor may need hours to copy its data back.
          # Waiting in line is expected until six hours after a policy's window has opened.
          expr: |
            max by (job, namespace, policy, phase) (
              (
                   reseat_policy_operation_oldest_seconds{job="reseat", phase="Queued"} > 6 * 3600
                or reseat_policy_operation_oldest_seconds{job="reseat", phase="Copying"} > 24 * 3600
                or reseat_policy_operation_oldest_seconds{job="reseat", phase="Draining"} > 3600
                or reseat_policy_operation_oldest_seconds{job="reseat", phase=~"Removing|RollingBack"} > 15 * 60
                or reseat_policy_operation_oldest_seconds{job="reseat", phase="Recovering"} > 2 * 3600
              ) unless (
                reseat_policy_operation_oldest_seconds{job="reseat", reason=~"OutsideWindow|WaitingFor(Turn|Slot)"}
                and on (job, namespace, policy)
                max_over_time(reseat_policy_operations{job="reseat", reason="OutsideWindow"}[6h])
              )
            )
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}{{ with $labels.policy }}/{{ . }}{{ end }}: an operation has been {{ $labels.phase }} for {{ $value | humanizeDuration }}."
            runbook: docs/monitoring.md#reseatoperationstuck
        - alert: ReseatHandOverFailed
          expr: max by (job, namespace, policy) (reseat_policy_operations{job="reseat", phase="Cancelled", reason="CannotHandOver"}) > 0
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}{{ with $labels.policy }}/{{ . }}{{ end }}: a PVC did not get its volume, so a replica is down or runs without its data."
            runbook: docs/monitoring.md#reseathandoverfailed
        - alert: ReseatReplicaStaysDown
          expr: max by (job, namespace, policy) (reseat_policy_operations{job="reseat", phase=~"Removing|RollingBack|Recovering", reason=~"PauseTooLong|ClaimHeld"}) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}{{ with $labels.policy }}/{{ . }}{{ end }}: a replica is down, and reseat can neither finish nor roll back."
            runbook: docs/monitoring.md#reseatreplicastaysdown
        - alert: ReseatHookKeepsReplicaDown
          expr: max by (job, namespace, policy) (reseat_policy_operations{job="reseat", phase="Removing", reason=~"HookBeforeStart|HookOutcomeUnknown"}) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}{{ with $labels.policy }}/{{ . }}{{ end }}: a BeforeStart hook keeps a replica down."
            runbook: docs/monitoring.md#reseathookkeepsreplicadown
        - alert: ReseatNodeHeld
          expr: max by (job, node) (reseat_node_held_seconds{job="reseat"}) > 3600
          labels: {severity: warning}
          annotations:
            summary: "Live data has kept node {{ $labels.node }} from being drained for {{ $value | humanizeDuration }}."
            runbook: docs/monitoring.md#reseatnodeheld
        - alert: ReseatAutomationHalted
          expr: max by (job) (reseat_automation_halted{job="reseat"}) == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: reseat reached its hourly limit of automatic replacements and starts no more.
            runbook: docs/monitoring.md#reseatautomationhalted
        - alert: ReseatGrowthAtLimit
          expr: max by (job, namespace, policy) (reseat_policy_storage_problems{job="reseat", reason="AtLimit"}) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.policy }}: a volume has reached upTo, and grows no more."
            runbook: docs/monitoring.md#reseatgrowthatlimit
        - alert: ReseatStorageBlocked
          expr: max by (job, namespace, policy, condition) (reseat_policy_storage_problems{job="reseat", reason!="AtLimit"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.policy }}: {{ $labels.condition }} has been False for 15 minutes."
            runbook: docs/monitoring.md#reseatstorageblocked
        - alert: ReseatCertificateExpiring
          expr: min by (job) (reseat_certificate_expiry_timestamp_seconds{job="reseat"}) - time() < 48 * 3600
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: reseat serves a certificate that has less than two days left.
            runbook: docs/monitoring.md#reseatcertificateexpiring
        - alert: ReseatVolumeStuck
          expr: max by (job, namespace, policy) (reseat_policy_volumes{job="reseat", state="stuck"}) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}{{ with $labels.policy }}/{{ . }}{{ end }}: released volumes that cannot go back to their pool: {{ $value }}."
            runbook: docs/monitoring.md#reseatvolumestuck
        - alert: ReseatReconcileErrors
          # The window is longer than the longest backoff, so one object that always fails is enough.
          expr: sum by (job, reconciler) (rate(reseat_reconcile_errors_total{job="reseat"}[10m])) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "The {{ $labels.reconciler }} reconciler has been failing for 30 minutes."
            runbook: docs/monitoring.md#reseatreconcileerrors
        - alert: ReseatUndecodableObjects
          expr: max by (job, resource) (reseat_undecodable_objects{job="reseat"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "reseat cannot read {{ $value }} of the cluster's {{ $labels.resource }}."
            runbook: docs/monitoring.md#reseatundecodableobjects
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: reseat
  namespace: "reseat-system"
  labels:
    app.kubernetes.io/instance: default
    app.kubernetes.io/name: reseat
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: reseat
      app.kubernetes.io/instance: "default"
      app.kubernetes.io/component: controller
  endpoints:
    - port: https
      scheme: https
      # A series' namespace is the workload's, and must not give way to reseat's own.
      honorLabels: true
      tlsConfig:
        serverName: reseat.reseat-system.svc
        ca:
          secret: {name: "reseat-default-tls", key: ca.crt}
