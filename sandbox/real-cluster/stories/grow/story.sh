#!/bin/bash
# A writer puts more on a volume than it first has room for, and never sees ENOSPC: on a class that expands, and on
# one that does not. A real Prometheus scrapes the kubelets, which measure a volume once a minute.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../csi/parts.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../csi/ledger.sh"
write_every=0.5

start_prometheus() {
  local node targets=
  for node in "${nodes[@]}"; do targets+="$subnet.$node:10250, "; done
  cat >"$state/prometheus.yml" <<END
global: {scrape_interval: 15s}
scrape_configs:
  - job_name: kubelet
    scheme: https
    tls_config: {ca_file: "$pki/ca.crt", cert_file: "$pki/admin.crt", key_file: "$pki/admin.key"}
    static_configs: [{targets: [$targets]}]
END
  prometheus --config.file "$state/prometheus.yml" --storage.tsdb.path "$state/prometheus" \
    --web.listen-address "$api:9090" >"$state/log/prometheus.log" 2>&1 &
}

# Prints the mebibytes in the file afterwards.
append() { # MEBIBYTES
  kubectl exec ledger-0 -- sh -ec "head -c $(($1 << 20)) /dev/urandom >>/data/filler; echo \$((\$(stat -c %s /data/filler) >> 20))"
}

fill_past_the_first_size() {
  local errors=$state/$namespace.errors written=0 deadline=$((SECONDS + 3 * patience))
  kubectl patch reseatpolicy ledger --type merge \
    -p '{"spec": {"storage": [{"claim": "data", "grow": {"at": "50%", "by": "100%", "upTo": "1Gi"}}]}}'
  append 170
  step "It gets less than 1 MiB a second, until it holds more than the 512Mi that it began with"
  while ((written < 520)); do
    ((SECONDS < deadline)) || fail "only $written MiB were written: $(tail -n 3 "$errors")"
    # It fails while a move has stopped the pod.
    written=$(append 1 2>>"$errors") || written=0
    ! grep -q "No space left" "$errors" || fail "the volume was full"
    sleep 1
  done
  prints 1Gi field pvc/data-ledger-0 .status.capacity.storage
  prints "Growth $1 Succeeded" field podop '.items[*].spec.trigger} {.items[*].spec.action} {.items[*].status.phase'
  prints AtLimit field reseatpolicy/ledger '.status.conditions[?(@.type=="GrowthActive")].reason'
  reseat status | grep -E '[0-9]Mi used'
}

part_expands() {
  own_class local
  start_ledger node2
  fill_past_the_first_size Expand
  ledger_untouched
}

part_moves() {
  own_class local
  kubectl patch storageclass "$namespace" -p '{"allowVolumeExpansion": false}'
  start_ledger node3
  fill_past_the_first_size Move
  ledger_moved 'node[123]'
}

start_prometheus
chart_flags=(--set "prometheus.url=http://$api:9090")
run_parts expands moves
