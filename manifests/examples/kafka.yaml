# Kafka brokers: one goes only while every partition is in sync elsewhere, and the next one only once it has caught up.
# NOT RUN against Kafka: written from its documentation. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs:
# - A selector that leaves out KRaft controllers, also combined ones. An empty disk makes a voter forget
#   what it agreed to. Give them a policy that only moves.
# - A container `kafka` with sh, kafka-topics.sh on its PATH, and a listener on localhost:9092. If that
#   needs credentials, add --command-config to each command.
# - Brokers that format an empty disk when they start, and keep their id.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: kafka
spec:
  selector:
    matchLabels: {app: kafka, role: broker}
  replace: on-request
  move: on-request
  hooks:
    # Asked of the pod, so that it is skipped for a lost node, whose partitions cannot be in sync.
    - name: in-sync-before
      at: BeforeDrain
      exec: &in-sync
        target: Pod
        container: kafka
        showOutput: true
        command:
          - sh
          - -ec
          - |
            # The tool would try to open the broker's own JMX port.
            unset JMX_PORT
            behind=$(kafka-topics.sh --bootstrap-server localhost:9092 --describe --under-replicated-partitions)
            ! echo "$behind" | grep 'Partition:'
    # A partition with one replica, or with no leader, may have its only good copy on this disk.
    - name: no-only-copy
      at: BeforeRemove
      actions: [Replace]
      exec:
        target: Peer
        container: kafka
        showOutput: true
        command:
          - sh
          - -ec
          - |
            unset JMX_PORT
            topics=$(kafka-topics.sh --bootstrap-server localhost:9092 --describe)
            ! echo "$topics" | grep -E 'Leader: (none|-1)|Replicas: [0-9]+[[:space:]]'
    - name: in-sync-again
      at: AfterReady
      exec: *in-sync
