# shellcheck shell=bash disable=SC2154
# Runs a story's functions part_NAME on the test CSI driver, several at once. Each has a namespace of its own,
# and must leave no backend volume. PARTS names those to run, and AT_ONCE says how many run together.

# shellcheck source=sandbox/real-cluster/csi-driver/driver.sh
source "$here/csi-driver/driver.sh"

chart_flags=()

end_part() {
  local status=$?
  set +e
  stop_jobs
  ((status != 0)) || return 0
  kubectl get pods,pvc,podop -o wide
  kubectl get events --sort-by .metadata.resourceVersion | tail -n 30
  # A stuck move would count against the limit on copies, and so fail other parts.
  kubectl delete namespace "$namespace" --wait=false
}

run_part() { # NAME
  namespace=${1//_/-}-$$
  trap end_part EXIT
  use_namespace "$namespace"
  kubectl create namespace "$namespace"
  "part_$1"
  stop_jobs
  delete_namespace_and_volumes "$namespace"
}

run_in_turn() { # NAMES...
  local part log outcome status=0
  trap stop_jobs EXIT
  for part in "$@"; do
    log=$state/log/${story##*/}-$part.log
    # In the background, because `set -e` has no effect in a command whose status is tested.
    run_part "$part" >"$log" 2>&1 &
    outcome=passed
    wait $! || outcome=FAILED status=1
    printf '%s\n%s\n' "$(step "The part $part $outcome")" "$(<"$log")"
  done
  return $status
}

run_parts() { # ALL-NAMES...
  local chosen part index=0 queue queues=() runner runners=() status=0
  read -ra chosen <<<"${PARTS:-$*}"
  for part in "${chosen[@]}"; do
    [[ " $* " == *" $part "* ]] || fail "there is no part '$part', only: $*"
    queues[index++ % ${AT_ONCE:-4}]+=" $part"
  done

  step "The test driver and reseat start"
  start_driver
  chart "${chart_flags[@]}"
  # A failed drain leaves these in a cluster that is kept.
  kubectl label nodes --all reseat.dev/retire- >/dev/null
  kubectl uncordon --selector kubernetes.io/os >/dev/null

  for queue in "${queues[@]}"; do
    # shellcheck disable=SC2086 # It is a list of names.
    run_in_turn $queue &
    runners+=($!)
  done
  for runner in "${runners[@]}"; do wait "$runner" || status=1; done
  ((status == 0)) || fail "a part failed; the driver's logs are $state/log/csi-driver-*.log"
  step "Proved"
}
