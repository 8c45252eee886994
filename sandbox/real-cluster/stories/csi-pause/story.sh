#!/bin/bash
# Measures how long PostgreSQL takes no write in a plain restart, a live move and a cold move, on a node-local
# and on an attached volume of the test CSI driver. The times are printed and not judged.
#
# ROUNDS (3) says how often each is measured. SCALE (137, which is 2 GiB) is pgbench's scale.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../postgres/app.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../../csi-driver/driver.sh"
patience=900

last_pass_seconds() {
  kubectl get podop --sort-by .metadata.creationTimestamp -o 'jsonpath={.items[-1].status.copy.passMillis}' |
    awk '{printf "%.1f\n", $1 / 1000}'
}

measure() { # CLASS
  local round restart live cold
  for round in $(seq "${ROUNDS:-3}"); do
    step "Round $round on $1: a restart, a live move and a cold move"
    # The deletion of an old volume would slow the next measurement.
    only_bound_volumes_remain csi-pause
    restart=$(pause_in kubectl delete pod postgres-0)
    live=$(pause_in move postgres-0)
    only_bound_volumes_remain csi-pause
    cold=$(pause_in move postgres-0 --cold)
    results+=("$1 $round $restart $live $cold $(last_pass_seconds)")
  done
}

step "PostgreSQL gets its rows"
start_driver
csi_class node-local local
csi_class attached network 'attachSeconds: "2"'
start_postgres 4Gi node-local
kubectl patch reseatpolicy postgres --type merge -p '{"spec": {"keepVolumesFor": "2s"}}'
fill "${SCALE:-137}"
sql checkpoint
kubectl exec postgres-0 -- du -sh /data
start_writer

results=()
measure node-local
move postgres-0 --class attached
measure attached
intact

step "The longest time without an acknowledged write, and the cold move's copy, in seconds"
printf '%s\n' "volume round restart live cold copy" "${results[@]}" | xargs printf '%-12s%6s%9s%7s%7s%7s\n'
kubectl delete pv csi-pause-programs --wait=false
delete_namespace_and_volumes csi-pause
