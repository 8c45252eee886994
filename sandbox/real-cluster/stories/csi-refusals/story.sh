#!/bin/bash
# One part for each switch of the test CSI driver: where the driver chooses, refuses or holds something,
# reseat still does what was asked, or waits with the pod running and says why.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../csi/parts.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../csi/ledger.sh"

says() { # WORDS COMMAND...
  local text
  text=$("${@:2}") || return
  [[ $(tr -s '[:space:]' ' ' <<<"$text") == *"$1"* ]] || { echo "expected '$1' in: $text" >&2 && return 1; }
}

claim_condition() { field pvc/data-ledger-0 ".status.conditions[?(@.type=='$1')].message"; } # TYPE
why_quotes() { await "$patience" says "$1" reseat why ledger-0; }

waits_as() { # REASON
  await_operation "jsonpath={.status.reason}=$1"
  ledger_untouched
  prints "$1" field podop '.items[*].status.reason'
}

cancel_move() {
  reseat cancel ledger-0
  await_operation 'jsonpath={.status.phase}=Cancelled'
  await "$patience" prints "" left_by_moves
  ledger_untouched
}

expansion_fails() { # CONDITION-TYPE WORDS
  await "$patience" says "$2" claim_condition "$1"
  waits_as ExpansionFailed
  [ -n "$(operations_open)" ] || fail "the migration has succeeded"
  why_quotes "$2"
  prints 512Mi field pvc/data-ledger-0 .status.capacity.storage
}

part_immediate_zone() {
  binding=Immediate own_class zonal
  start_ledger node1
  move ledger-0 --to-zone zone-b
  prints zone-b field "pv/$(volume_of ledger-0)" '.spec.nodeAffinity.required.nodeSelectorTerms[*].matchExpressions[*].values[*]'
  ledger_moved node3
  no_mover_failed_to_mount
}

part_immediate_node() {
  binding=Immediate own_class local
  start_ledger node1
  move ledger-0
  ledger_moved 'node[23]'
  no_mover_failed_to_mount
}

part_network_to_node() {
  own_class network 'attachSeconds: "1"'
  start_ledger node2
  move ledger-0 --to-node node3
  ledger_moved node3
  no_mover_failed_to_mount
}

part_attach_limit() {
  own_class limited
  start_ledger node2
  sed "s/CLASS/$namespace/" "$story/neighbour.yaml" | kubectl create -f -
  kubectl wait pod/neighbour --for condition=Ready --timeout "${patience}s"
  reseat replace ledger-0 --to-node node3 --yes
  waits_as NoNodeForSuccessor
  kubectl delete pod neighbour
  operation_succeeds
  prints node3 ledger_node
}

part_provisioning() {
  local words="the storage pool is offline"
  own_class local
  csi_class offline local "refuseProvisioning: $words"
  start_ledger node2
  reseat move ledger-0 --class offline --yes
  await "$patience" says "$words" events ProvisioningFailed
  why_quotes "$words"
  cancel_move
}

part_second_mount() {
  local words="the device is mounted for another pod"
  own_class local "refuseSecondMount: $words"
  start_ledger node2
  reseat move ledger-0 --to-node node3 --yes
  await "$patience" says "$words" mover_events FailedMount
  why_quotes "$words"
  cancel_move
  move ledger-0 --to-node node3 --cold
  ledger_moved node3
}

part_controller_expansion() {
  local words="the account has no quota left"
  own_class local "refuseControllerExpansion: $words"
  start_ledger node1
  reseat migrate sts/ledger --size 1Gi --yes --detach
  expansion_fails ControllerResizeError "$words"
}

part_node_expansion() {
  local words="the file system has errors"
  own_class local "refuseNodeExpansion: $words"
  start_ledger node3
  reseat migrate sts/ledger --size 1Gi --yes --detach
  hasten_node_expansion
  expansion_fails NodeResizeError "$words"
}

part_foreign_finalizer() {
  own_class local 'claimFinalizer: example.com/hold'
  # The new PVCs must not get the finalizer, or nothing could delete them.
  csi_class plain local
  start_ledger node2
  says example.com/hold field pvc/data-ledger-0 .metadata.finalizers
  reseat move ledger-0 --class plain --to-node node3 --yes
  waits_as ClaimHeld
  # shellcheck disable=SC2016 # It is a directive of the patch.
  kubectl patch pvc data-ledger-0 -p '{"metadata": {"$deleteFromPrimitiveList/finalizers": ["example.com/hold"]}}'
  operation_succeeds
  ledger_moved node3
}

part_topolvm_finalizer() {
  own_class local 'claimFinalizer: topolvm.io/pvc'
  start_ledger node2
  says topolvm.io/pvc field pvc/data-ledger-0 .metadata.finalizers
  move ledger-0 --to-node node1
  ledger_moved node1
  no_mover_failed_to_mount
}

run_parts immediate_zone immediate_node network_to_node attach_limit provisioning second_mount \
  controller_expansion node_expansion foreign_finalizer topolvm_finalizer
