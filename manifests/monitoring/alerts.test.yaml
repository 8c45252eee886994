# promtool test rules manifests/monitoring/alerts.test.yaml
# Each alert is shown quiet on a healthy series or too early, and then firing.
rule_files: [../chart/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a handover is quiet and five minutes without a leader is not
    interval: 1m
    input_series:
      - {series: 'reseat_leader{job="reseat", instance="a"}', values: 1x9 0x30}
      - {series: 'reseat_leader{job="reseat", instance="b"}', values: 0x10 1x8 0x20}
    alert_rule_test:
      - {alertname: ReseatNoLeader, eval_time: 16m}
      - {alertname: ReseatNoLeader, eval_time: 24m}
      - alertname: ReseatNoLeader
        eval_time: 26m
        exp_alerts: &no-leader
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No reseat replica is leading, so no operation moves and new gated pods stay unready.
              runbook: docs/monitoring.md#reseatnoleader

  - name: replicas that have vanished are no leader either
    interval: 1m
    input_series:
      - {series: 'reseat_leader{job="reseat", instance="a"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: ReseatNoLeader, eval_time: 16m, exp_alerts: *no-leader}

  - name: a replica that cannot be scraped
    interval: 1m
    input_series:
      - {series: 'up{job="reseat", instance="a"}', values: 1x30}
      - {series: 'up{job="reseat", instance="b"}', values: 0x30}
      - {series: 'up{job="other", instance="c"}', values: 0x30}
    alert_rule_test:
      - {alertname: ReseatReplicaDown, eval_time: 14m}
      - alertname: ReseatReplicaDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, instance: b}
            exp_annotations:
              summary: Prometheus cannot scrape the reseat replica b.
              runbook: docs/monitoring.md#reseatreplicadown

  - name: each phase has its own patience
    interval: 1m
    input_series:
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Removing"}', values: 0+60x30 0x400}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Draining"}', values: 0+60x80 0x400}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Recovering"}', values: 0+60x140 0x400}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Queued"}', values: 0+60x400}
    alert_rule_test:
      - {alertname: ReseatOperationStuck, eval_time: 19m}
      - alertname: ReseatOperationStuck
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Removing}
            exp_annotations:
              summary: "shop/db: an operation has been Removing for 25m 0s."
              runbook: &stuck docs/monitoring.md#reseatoperationstuck
      - {alertname: ReseatOperationStuck, eval_time: 60m}
      - alertname: ReseatOperationStuck
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Draining}
            exp_annotations: {summary: "shop/db: an operation has been Draining for 1h 10m 0s.", runbook: *stuck}
      - {alertname: ReseatOperationStuck, eval_time: 120m}
      - alertname: ReseatOperationStuck
        eval_time: 130m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Recovering}
            exp_annotations: {summary: "shop/db: an operation has been Recovering for 2h 10m 0s.", runbook: *stuck}
      - {alertname: ReseatOperationStuck, eval_time: 360m}
      - alertname: ReseatOperationStuck
        eval_time: 370m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Queued}
            exp_annotations: {summary: "shop/db: an operation has been Queued for 6h 10m 0s.", runbook: *stuck}

  - name: a copy may take a day, and its way back minutes
    interval: 1m
    input_series:
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="RollingBack"}', values: 0+60x30 0x1500}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Copying"}', values: 0+60x1500}
    alert_rule_test:
      - alertname: ReseatOperationStuck
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: RollingBack}
            exp_annotations: {summary: "shop/db: an operation has been RollingBack for 25m 0s.", runbook: *stuck}
      - {alertname: ReseatOperationStuck, eval_time: 24h}
      - alertname: ReseatOperationStuck
        eval_time: 1450m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Copying}
            exp_annotations: {summary: "shop/db: an operation has been Copying for 1d 0h 10m 0s.", runbook: *stuck}

  - name: a closed window excuses waiting in line, and nothing else
    interval: 1m
    input_series:
      # The window opens after ten hours.
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="db", phase="Queued", reason="OutsideWindow"}', values: 1x600 stale}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Queued", reason="OutsideWindow"}', values: 0+60x600 stale}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Queued", reason="WaitingForTurn"}', values: 0+60x1000}
      - {series: 'reseat_policy_operation_oldest_seconds{job="reseat", namespace="shop", policy="db", phase="Queued", reason="NoSpareVolume"}', values: 0+60x400 stale}
    alert_rule_test:
      - alertname: ReseatOperationStuck
        eval_time: 370m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Queued}
            exp_annotations: {summary: "shop/db: an operation has been Queued for 6h 10m 0s.", runbook: *stuck}
      - {alertname: ReseatOperationStuck, eval_time: 590m}
      - {alertname: ReseatOperationStuck, eval_time: 950m}
      - alertname: ReseatOperationStuck
        eval_time: 970m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db, phase: Queued}
            exp_annotations: {summary: "shop/db: an operation has been Queued for 16h 10m 0s.", runbook: *stuck}

  - name: a failed hand-over fires at once, and an operation that waits behind one does not
    interval: 1m
    input_series:
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="db", phase="Cancelled", reason="CannotHandOver"}', values: 1x2 stale}
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="db", phase="Queued", reason="CannotHandOver"}', values: 1x10}
    alert_rule_test:
      - alertname: ReseatHandOverFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, job: reseat, namespace: shop, policy: db}
            exp_annotations:
              summary: "shop/db: a PVC did not get its volume, so a replica is down or runs without its data."
              runbook: docs/monitoring.md#reseathandoverfailed
      - {alertname: ReseatHandOverFailed, eval_time: 5m}

  - name: a move that can neither finish nor roll back alerts, and one that waits before its commit does not
    interval: 1m
    input_series:
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="db", phase="Recovering", reason="PauseTooLong"}', values: 1x10}
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="web", phase="Queued", reason="ClaimHeld"}', values: 1x10}
    alert_rule_test:
      - alertname: ReseatReplicaStaysDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: reseat, namespace: shop, policy: db}
            exp_annotations:
              summary: "shop/db: a replica is down, and reseat can neither finish nor roll back."
              runbook: docs/monitoring.md#reseatreplicastaysdown

  - name: a hook that keeps a replica down has five minutes, and other hooks have longer
    interval: 1m
    input_series:
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="db", phase="Removing", reason="HookBeforeStart"}', values: 1x10}
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="etcd", phase="Removing", reason="HookBeforeStart"}', values: 1x3 stale}
      - {series: 'reseat_policy_operations{job="reseat", namespace="shop", policy="web", phase="Draining", reason="HookFailed"}', values: 1x10}
    alert_rule_test:
      - {alertname: ReseatHookKeepsReplicaDown, eval_time: 4m}
      - alertname: ReseatHookKeepsReplicaDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db}
            exp_annotations:
              summary: "shop/db: a BeforeStart hook keeps a replica down."
              runbook: docs/monitoring.md#reseathookkeepsreplicadown

  - name: the leader alone reports a halt
    interval: 1m
    input_series:
      - {series: 'reseat_automation_halted{job="reseat", instance="a"}', values: 0x4 1x10}
      - {series: 'reseat_automation_halted{job="reseat", instance="b"}', values: 0x15}
    alert_rule_test:
      - {alertname: ReseatAutomationHalted, eval_time: 4m}
      - alertname: ReseatAutomationHalted
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: reseat}
            exp_annotations:
              summary: reseat reached its hourly limit of automatic replacements and starts no more.
              runbook: docs/monitoring.md#reseatautomationhalted

  - name: one replica left on an old certificate is enough
    interval: 1m
    input_series:
      # Expiry in 49 hours, and in 30 days.
      - {series: 'reseat_certificate_expiry_timestamp_seconds{job="reseat", instance="a"}', values: 176400x90}
      - {series: 'reseat_certificate_expiry_timestamp_seconds{job="reseat", instance="b"}', values: 2592000x90}
    alert_rule_test:
      - {alertname: ReseatCertificateExpiring, eval_time: 70m}
      - alertname: ReseatCertificateExpiring
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat}
            exp_annotations:
              summary: reseat serves a certificate that has less than two days left.
              runbook: docs/monitoring.md#reseatcertificateexpiring

  - name: kept volumes are normal and stuck ones are not, even with no policy to name
    interval: 1m
    input_series:
      - {series: 'reseat_policy_volumes{job="reseat", namespace="shop", policy="db", state="kept"}', values: 5x80}
      - {series: 'reseat_policy_volumes{job="reseat", namespace="shop", state="stuck"}', values: _x40 2x40}
    alert_rule_test:
      - {alertname: ReseatVolumeStuck, eval_time: 65m}
      - alertname: ReseatVolumeStuck
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop}
            exp_annotations:
              summary: "shop: released volumes that cannot go back to their pool: 2."
              runbook: docs/monitoring.md#reseatvolumestuck

  - name: a burst of errors is quiet and a steady failure is not
    interval: 1m
    input_series:
      - {series: 'reseat_reconcile_errors_total{job="reseat", reconciler="guard"}', values: 0+50x5 250x60}
      - {series: 'reseat_reconcile_errors_total{job="reseat", reconciler="volumes"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: ReseatReconcileErrors, eval_time: 25m}
      - alertname: ReseatReconcileErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, reconciler: volumes}
            exp_annotations:
              summary: The volumes reconciler has been failing for 30 minutes.
              runbook: docs/monitoring.md#reseatreconcileerrors

  - name: both replicas see the same undecodable objects
    interval: 1m
    input_series:
      - {series: 'reseat_undecodable_objects{job="reseat", instance="a", resource="pods"}', values: 0x30}
      - {series: 'reseat_undecodable_objects{job="reseat", instance="a", resource="podoperations"}', values: 2x30}
      - {series: 'reseat_undecodable_objects{job="reseat", instance="b", resource="podoperations"}', values: 2x30}
    alert_rule_test:
      - {alertname: ReseatUndecodableObjects, eval_time: 14m}
      - alertname: ReseatUndecodableObjects
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, resource: podoperations}
            exp_annotations:
              summary: reseat cannot read 2 of the cluster's podoperations.
              runbook: docs/monitoring.md#reseatundecodableobjects

  - name: a node that is held for more than an hour
    interval: 1m
    input_series:
      - {series: 'reseat_node_held_seconds{job="reseat", node="worker-3"}', values: 0+60x70}
    alert_rule_test:
      - {alertname: ReseatNodeHeld, eval_time: 59m}
      - alertname: ReseatNodeHeld
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, node: worker-3}
            exp_annotations:
              summary: Live data has kept node worker-3 from being drained for 1h 2m 0s.
              runbook: docs/monitoring.md#reseatnodeheld

  - name: a volume at its limit alerts at once, and other problems when they last
    interval: 1m
    input_series:
      - {series: 'reseat_policy_storage_problems{job="reseat", namespace="shop", policy="db", condition="GrowthActive", reason="AtLimit"}', values: 1x30}
      - {series: 'reseat_policy_storage_problems{job="reseat", namespace="shop", policy="web", condition="GrowthActive", reason="NoData"}', values: 1x30}
    alert_rule_test:
      - alertname: ReseatGrowthAtLimit
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: db}
            exp_annotations:
              summary: "shop/db: a volume has reached upTo, and grows no more."
              runbook: docs/monitoring.md#reseatgrowthatlimit
      - {alertname: ReseatStorageBlocked, eval_time: 14m}
      - alertname: ReseatStorageBlocked
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: reseat, namespace: shop, policy: web, condition: GrowthActive}
            exp_annotations:
              summary: "shop/web: GrowthActive has been False for 15 minutes."
              runbook: docs/monitoring.md#reseatstorageblocked
