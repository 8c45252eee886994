#!/bin/bash
# A move, an undo, an expansion and a drain on the test CSI driver, each under a writer.
# No acknowledged write is lost, no mover fails to mount, and no backend volume is left.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/parts.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/ledger.sh"

keep_volumes_for() { kubectl patch reseatpolicy ledger --type merge -p "{\"spec\": {\"keepVolumesFor\": \"$1\"}}"; }
mebibytes() { kubectl exec ledger-0 -- df -Pm /data | awk 'NR == 2 {print $2}'; }

part_move_and_undo() {
  local before_move=$state/$namespace.before-move
  own_class zonal 'attachSeconds: "1"'
  start_ledger node1
  keep_volumes_for 1h
  cp "$due" "$before_move"

  step "An attached volume moves to another zone"
  move ledger-0 --to-zone zone-b
  ledger_moved node3
  no_mover_failed_to_mount

  step "Undo brings the first volume back, without the writes made since the move"
  keep_volumes_for 2s
  reseat undo ledger-0 --yes --wait --timeout "${patience}s"
  prints "$first_volume" volume_of ledger-0
  due=$before_move prints 0 count_lost ledger-0
  (($(count_lost ledger-0) > 0)) || fail "the first volume has the writes made on the second"
  checkpoint
}

part_block() {
  own_class local
  mode=Block start_ledger node2
  step "A block volume moves to another node"
  move ledger-0 --to-node node3
  ledger_moved node3
  no_mover_failed_to_mount
}

part_expand() {
  own_class network 'attachSeconds: "1"'
  start_ledger node2
  step "A migration expands the volume and then its file system, with no restart"
  reseat migrate sts/ledger --size 1Gi --yes --detach
  hasten_node_expansion
  operation_succeeds
  kubectl wait pvc/data-ledger-0 --for 'jsonpath={.status.capacity.storage}=1Gi' --timeout "${patience}s"
  (($(mebibytes) > 512)) || fail "its file system has $(mebibytes) MiB"
  prints 1Gi field statefulset/ledger '.spec.volumeClaimTemplates[0].spec.resources.requests.storage'
  ledger_untouched
}

part_drain() {
  own_class local
  start_ledger node4
  step "A node-local volume follows a drain, which ends only when the copy is verified"
  kubectl label node node4 reseat.dev/retire=true
  kubectl drain node4 --ignore-daemonsets --timeout "${patience}s"
  [ -n "$(field podop '.items[*].status.copy.digest')" ] || fail "the drain ended before the copy was verified"
  operation_succeeds
  ledger_moved 'node[123]'
  no_mover_failed_to_mount
  kubectl label node node4 reseat.dev/retire-
  kubectl uncordon node4
}

run_parts move_and_undo block expand drain
