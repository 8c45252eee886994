#!/bin/bash
# A lone, non-root PostgreSQL in a restricted namespace, under a client that commits all the time:
# two moves and a rollback lose no acknowledged row, although reseat is killed in one hand-over.
# Its volumes are real ext4 file systems.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/app.sh"

mebibytes() { kubectl exec postgres-0 -- df -Pm /data | awk 'NR == 2 {print $2}'; }
outcomes() { kubectl get podop -o 'jsonpath={range .items[?(@.status.phase!="Succeeded")]}{.status.phase}/{.status.reason}{end}'; }

claim_name() { kubectl get pvc data-postgres-0 --ignore-not-found -o name; }
fence_refusals() { kubectl get events --field-selector reason=FailedCreate -o 'jsonpath={.items[*].message}' | grep -q 'reseat fence'; }

step "PostgreSQL takes writes on node2"
offer device_volume node2-postgres-1 1024 Filesystem
start_postgres 1Gi
fill 2
start_writer
intact_on node2-postgres-1

step "It moves to node3"
offer device_volume node3-postgres-1 1024 Filesystem
move postgres-0 --to-node node3
intact_on node3-postgres-1

step "It moves to a volume of a quarter of the size, and reseat is killed as the old PVC disappears"
offer device_volume node3-postgres-2 256 Filesystem
# The StatefulSet's own PVC would bind this one, and PostgreSQL would start empty.
offer folder_volume node1-postgres-1 2Gi
kubectl create -f "$story/hold.yaml"
reseat move postgres-0 --size 256Mi --to-node node3 --yes
await "$patience" prints "" claim_name
kill_controllers
await "$patience" prints "" controllers -o name
kubectl delete -f "$story/hold.yaml"
kubectl annotate statefulset postgres example.com/retry=now
await "$patience" fence_refusals
prints "" claim_name
echo "With reseat down, the fence refuses the StatefulSet's PVC."
scale_controllers 2
await "$patience" prints "" operations_open
prints Available field pv/node1-postgres-1 .status.phase
intact_on node3-postgres-2
(($(mebibytes) <= 256)) || fail "its file system has $(mebibytes) MiB"

step "A move that takes too long is rolled back, although the node is cordoned"
offer folder_volume node4-postgres-1
before=$(field pod/postgres-0 .metadata.uid)
kubectl patch reseatpolicy postgres --type merge -p '{"spec": {"maxMovePause": "1ms"}}'
kubectl cordon node3
! move postgres-0 --to-node node4 || fail "the move took less than a millisecond"
prints Cancelled/RolledBack outcomes
intact_on node3-postgres-2
[ "$(field pod/postgres-0 .metadata.uid)" != "$before" ] || fail "postgres-0 was never stopped"
[ "$(field pv/node4-postgres-1 .status.phase)" != Available ] || prints "" ls -A "$(disk node4-postgres-1)"
kubectl uncordon node3

kubectl delete namespace postgres --wait=false
step "Proved"
