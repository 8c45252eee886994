# Kafka brokers: one goes only while every partition is in sync elsewhere, and the next one only once it has caught up.
# NOT RUN against Kafka: written from its documentation. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs:
# - A selector that leaves out KRaft controllers, also combined ones. An empty disk makes a voter forget
#   what it agreed to. Give them a policy that only moves.
# - A container `kafka` with sh, and kafka-topics.sh on its PATH, in /opt/kafka/bin or in /opt/bitnami/kafka/bin.
# - A listener on localhost:9092. If that needs credentials or TLS, add --command-config to each command.
#   The hooks unset KAFKA_OPTS, so a JAAS file or a truststore that is named there is not used.
# - Room under the container's memory limit for a second JVM, with a heap of up to 256 MiB.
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
            # With the broker's settings, the tool would use the same ports, heap size and log files.
            unset JMX_PORT KAFKA_JMX_OPTS KAFKA_OPTS KAFKA_DEBUG
            unset KAFKA_HEAP_OPTS KAFKA_JVM_PERFORMANCE_OPTS KAFKA_GC_LOG_OPTS KAFKA_LOG4J_OPTS
            PATH=$PATH:/opt/kafka/bin:/opt/bitnami/kafka/bin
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
            unset JMX_PORT KAFKA_JMX_OPTS KAFKA_OPTS KAFKA_DEBUG
            unset KAFKA_HEAP_OPTS KAFKA_JVM_PERFORMANCE_OPTS KAFKA_GC_LOG_OPTS KAFKA_LOG4J_OPTS
            PATH=$PATH:/opt/kafka/bin:/opt/bitnami/kafka/bin
            topics=$(kafka-topics.sh --bootstrap-server localhost:9092 --describe)
            ! echo "$topics" | grep -E 'Leader: (none|-1)|Replicas: [0-9]+[[:space:]]'
    - name: in-sync-again
      at: AfterReady
      exec: *in-sync
