#!/bin/bash
# With nothing installed, a PostgreSQL under load is moved although the command is killed in each phase.
# Then its old volume is browsed and its PVC is renamed. It must come before any story that installs reseat.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../postgres/app.sh"
export RESEAT_IMAGE=localhost/reseat:proof

state_is() { kubectl get podop -o 'jsonpath={range .items[*]}{.status.phase}/{.status.reason}{"\n"}{end}' | grep -Eq "$1"; }
claim_name() { kubectl get pvc data-postgres-0 --ignore-not-found -o name; }
temporary() { kubectl get jobs,pods,pvc --selector reseat.dev/command -o name; }
browse() { reseat browse "$1" --image localhost/busybox:1 "${@:2}"; }

# Runs the move until the condition holds, and then kills it. Releasing its Lease saves the next run 15 s.
kill_once() { # CONDITION...
  local command
  reseat move postgres-0 --to-node node3 --yes &
  command=$!
  until "$@" 2>/dev/null; do kill -0 $command || fail "the move ended before: $*"; done
  kill -9 $command
  wait $command || true
  echo "Killed at: $(kubectl get podop -o 'jsonpath={range .items[*]}{.status.phase}/{.status.reason} {end}')"
  kubectl patch lease reseat-default -n reseat-system --type merge --patch '{"spec": {"holderIdentity": null}}'
}

step "PostgreSQL takes writes on node2, and nothing is installed"
prints "" kubectl get crds,validatingadmissionpolicies -o name
offer device_volume node2-standalone-1 1024 Filesystem
create_namespace 1Gi
create_postgres 1Gi
fill 5
start_writer
intact_on node2-standalone-1

step "The move is killed while it copies, once the pod is told to stop, in the hand-over, and before the end"
offer device_volume node3-standalone-1 1024 Filesystem
kill_once state_is '^Copying/Copying'
kill_once state_is '^Removing/'
kubectl create -f "$story/../postgres/hold.yaml"
kill_once prints "" claim_name
kubectl delete -f "$story/../postgres/hold.yaml"
kill_once state_is '^Recovering/'
reseat move postgres-0 --to-node node3 --yes
intact_on node3-standalone-1

step "The old volume is browsed on a cordoned node"
kubectl cordon node2
prints "$(kubectl exec postgres-0 -- cat /data/postgres/pg_hba.conf | sha256sum)" \
  bash -c "reseat browse pv/node2-standalone-1 --image localhost/busybox:1 -- cat postgres/pg_hba.conf | sha256sum"
# shellcheck disable=SC2016 # The pod's shell expands it.
large=$(browse pv/node2-standalone-1 -- sh -c 'f=$(ls -S postgres/pg_wal/0* | head -1); sha256sum <$f; echo $f')
prints "${large%$'\n'*}" bash -c "reseat browse pv/node2-standalone-1 --image localhost/busybox:1 -- cat ${large#*$'\n'} | sha256sum"
kubectl uncordon node2
echo 'touch /data/postgres/x 2>&1; exit 7' | browse pvc/data-postgres-0 >"$state/browse.txt" || (($? == 7))
grep -q 'Read-only file system' "$state/browse.txt"
echo 'tty; exit' | script --quiet --return --command "reseat browse data-postgres-0 --image localhost/busybox:1" /dev/null | grep -q /dev/pts/
prints "" temporary

step "Its PVC is renamed, and renamed back"
kubectl scale statefulset postgres --replicas 0
kubectl wait --for delete pod/postgres-0 --timeout "${patience}s"
reseat rename sts/postgres orders --yes
prints node3-standalone-1 volume_of orders-0
reseat rename pvc/data-orders-0 data-postgres-0 --yes
kubectl scale statefulset postgres --replicas 1
await_postgres
intact_on node3-standalone-1

step "The old volume is dropped, and reseat leaves nothing behind"
reseat drop pv/node2-standalone-1 --yes
reseat uninstall --yes
await "$patience" prints "" kubectl get crds,validatingadmissionpolicies -o name
await "$patience" prints "" kubectl get namespace reseat-system --ignore-not-found -o name
kubectl delete namespace standalone --wait=false
# The dropped PV has Retain, and the story `life` expects no PV with reseat's annotations.
kubectl delete pv node2-standalone-1
step "Proved"
