# shellcheck shell=bash disable=SC2154,SC2034
# The workload of each part: the pod ledger-0 on a volume of the test CSI driver, and its client.

# shellcheck source=sandbox/real-cluster/stories/writer.sh
source "$story/../writer.sh"
write_every=0.1

write() { prints stored timeout 1 busybox nc "$service" 8080 <<<"$1"; }
stored_on() { kubectl exec "$1" -- head -c 1048576 /data/ledger | od --address-radix n --format u8 --width=8 | tr -d ' '; }
ledger_node() { field pod/ledger-0 .spec.nodeName; }

# Gives the part a class named after its namespace.
own_class() { csi_class "$namespace" "$@"; } # DRIVER [PARAMETERS]

# The pod prefers the node that it starts on, so it does not leave by chance. It never runs on node4
# unless it starts there, so that a part can drain that node. The variable `mode` has its volumeMode.
start_ledger() { # NODE
  local size=512Mi # XFS needs 300 MiB.
  [ "${mode:-}" != Block ] || size=16Mi
  kubectl create -f "$story/../csi/policy.yaml"
  await "$patience" prints default admission_stamp app=ledger
  kubectl create configmap scripts --from-file "$story/../move/scripts/ledger.py"
  sed "s/CLASS/$namespace/; s/NODE/$1/; s/SIZE/$size/; s/MODE/${mode:-Filesystem}/; /# Not for ${mode:-Filesystem}/d" \
    "$story/../csi/workload.yaml" | kubectl create -f -
  kubectl rollout status statefulset/ledger --timeout "${patience}s"
  prints "$1" ledger_node
  first_pod=$(field pod/ledger-0 .metadata.uid)
  first_volume=$(volume_of ledger-0)
  prints "$first_volume" backend_volumes "$namespace"
  service=$(field service/ledger .spec.clusterIP)
  acknowledged=$state/$namespace.acknowledged
  due=$acknowledged.due
  start_writer
  checkpoint
}

# It has its first volume, was never stopped, and takes writes.
ledger_untouched() {
  none_lost ledger-0
  prints "$first_pod" field pod/ledger-0 '.metadata.uid}{.metadata.deletionTimestamp'
  prints "$first_volume" field pvc/data-ledger-0 '.spec.volumeName}{.metadata.deletionTimestamp'
}

ledger_moved() { # NODE-PATTERN
  local node
  node=$(ledger_node)
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $node == $1 ]] || fail "ledger-0 is on $node, and should be on $1"
  [ "$(volume_of ledger-0)" != "$first_volume" ] || fail "ledger-0 is still on $first_volume"
  none_lost ledger-0
  await "$patience" prints "" left_by_moves
}

await_operation() { kubectl wait podop --all --for "$1" --timeout "${patience}s"; } # CONDITION

operation_succeeds() {
  await_operation condition=Complete
  prints "" operations_open
}

events() { kubectl get events --field-selector "reason=$1" -o 'jsonpath={.items[*].message}'; } # REASON
has_event() { [ -n "$(events "$1")" ]; }

# The kubelet expands a mounted volume when it next syncs the pod, which takes up to 90 s unless the pod changes.
hasten_node_expansion() {
  await "$patience" has_event FileSystemResizeRequired
  kubectl annotate pod ledger-0 example.com/sync=now
}

mover_events() { # REASON
  kubectl get events --field-selector "reason=$1,involvedObject.kind=Pod" \
    -o 'jsonpath={range .items[*]}{.involvedObject.name}: {.message}{"\n"}{end}' | sed '/^reseat-/!d'
}

no_mover_failed_to_mount() {
  [ -n "$(mover_events Started)" ] || fail "there is no Event of any mover"
  prints "" mover_events FailedMount
  prints "" mover_events FailedMapVolume
  echo "No mover has failed to mount a volume."
}
