#!/bin/bash
# What a plain copy gets wrong: writes through a shared memory map, files of many owners and kinds,
# a PVC on a drained node, a raw disk, and a volume that allows no second mount.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../writer.sh"

write() { prints stored timeout 1 busybox nc "$service" 8080 <<<"$1"; }
stored_on() { od --address-radix n --format u8 --width=8 "$(disk "$(volume_of "$1")")/ledger" | tr -d ' '; }
node_of() { kubectl get pods --selector "app=$1" -o 'jsonpath={.items[*].spec.nodeName}'; }

# Contents, links, owners, modes, times, extended attributes and ACLs.
describe() { # VOLUME
  tar --create --directory "$(disk "$1")" --sort name --numeric-owner --format pax \
    --pax-option 'exthdr.name=%f,delete=atime,delete=ctime' files | sha256sum
  python "$story/scripts/attributes.py" "$(disk "$1")/files" | sha256sum
  stat --format '%u %g %a' "$(disk "$1")"
  stat --format '%b blocks' "$(disk "$1")/files/sparse"
}

ledger_intact_on() { # VOLUME
  prints "$1" volume_of ledger
  prints "${1%%-*}" node_of ledger
  none_lost ledger
  prints "$seeded" describe "$1"
  echo "Its other files are as they were, with their owners and attributes."
  prints "Helm ledger" field pvc/data-ledger '.metadata.labels.app\.kubernetes\.io/managed-by} {.metadata.annotations.meta\.helm\.sh/release-name'
}

step "A root writer with a shared memory map, a raw disk and a ReadWriteOncePod claim"
# shellcheck disable=SC2119 # It needs no flags.
chart
use_namespace move
for class in ledger block single; do offer static_class $class; done
offer folder_volume node2-ledger-1
offer device_volume node1-block-1 32 Block
access=ReadWriteOncePod offer folder_volume node1-single-1
python "$story/scripts/seed.py" "$(disk node2-ledger-1)/files"
truncate --size 1M "$(disk node2-ledger-1)/ledger"
chown 2000:2001 "$(disk node2-ledger-1)"
chmod 750 "$(disk node2-ledger-1)"
seeded=$(describe node2-ledger-1)
kubectl apply --server-side -f "$story/policy.yaml"
await $patience prints default admission_stamp data=precious
kubectl create configmap scripts --from-file "$story/scripts"
kubectl create -f "$story/workload.yaml"
for workload in deployment/ledger statefulset/{block,single}; do kubectl rollout status "$workload" --timeout "${patience}s"; done
service=$(field service/ledger .spec.clusterIP)
start_writer
ledger_intact_on node2-ledger-1

step "The Deployment's claim moves to node3"
offer folder_volume node3-ledger-1
move deploy/ledger --to-node node3
ledger_intact_on node3-ledger-1

step "It follows the drain of a retired node, which ends only when the data has left"
offer folder_volume node4-ledger-1
kubectl label node node3 reseat.dev/retire=true
kubectl drain node3 --ignore-daemonsets --timeout "${patience}s"
rm -r "$(disk node3-ledger-1)"
await $patience prints "" operations_open
ledger_intact_on node4-ledger-1
kubectl label node node3 reseat.dev/retire-
kubectl uncordon node3

step "The raw disk moves, onto one that was not blank"
head -c 32M /dev/urandom >"$state/devices/node2-block-1"
offer device_volume node2-block-1 32 Block
kubectl exec block-0 -- dd if=/dev/urandom of=/dev/data bs=1M seek=4 count=8
move block-0 --to-node node2
prints node2-block-1 volume_of block-0
prints farewell kubectl exec block-0 -- head -n 1 /dev/data
cmp "$(field pv/node1-block-1 .spec.local.path)" "$(field pv/node2-block-1 .spec.local.path)"
echo "The two disks are the same, byte for byte."

step "The ReadWriteOncePod claim moves"
access=ReadWriteOncePod offer folder_volume node2-single-1
move single-0 --to-node node2
prints node2-single-1 volume_of single-0
prints farewell kubectl exec single-0 -- cat /data/words
await $patience prints "" left_by_moves

kubectl delete namespace move --wait=false
step "Proved"
