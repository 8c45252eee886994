#!/bin/bash
# A PostgreSQL under load is cut over to a second cluster with `copy --live`, while the connection to
# that cluster keeps dropping. The relay is then timed beside tar through `kubectl exec`.
#
# The second cluster has networks of its own, so only the command can reach both.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"
# shellcheck source-path=SCRIPTDIR
source "$story/../postgres/app.sh"
export RESEAT_IMAGE=localhost/reseat:proof
far_folder=$RESEAT_CLUSTER_DIR/second
log=$state/cut-over.log

far_cluster() { RESEAT_CLUSTER_DIR=$far_folder "$here/cluster.sh" "$@"; }
far() { kubectl --context far "$@"; }
far_sql() { far exec postgres-0 -- psql --no-psqlrc --no-align --tuples-only --username app --dbname postgres --command "$1"; }
finish() { stop_jobs && far_cluster down; }
trap finish EXIT

# A link between the two clusters' first nodes carries only port 6443, to the second API server.
connect_clusters() {
  local init
  init=$(far_cluster init)
  ip link add near type veth peer name far netns "$init"
  ip addr add 10.201.0.1/30 dev near
  ip link set near up
  far_cluster exec sh -ec "ip addr add 10.201.0.2/30 dev far; ip link set far up
    iptables -t nat -I PREROUTING -i far -p tcp --dport 6443 -j DNAT --to-destination $api:6443"
  kubectl config set-cluster far --server https://10.201.0.2:6443 --tls-server-name "$api" --certificate-authority "$far_folder/state/pki/ca.crt"
  kubectl config set-credentials far --client-certificate "$far_folder/state/pki/admin.crt" --client-key "$far_folder/state/pki/admin.key"
  kubectl config set-context far --cluster far --user far --namespace cut-over
}

# Resets the open connections, and refuses new ones meanwhile.
drop_connections() {
  iptables -I OUTPUT -o near -p tcp -j REJECT --reject-with tcp-reset
  sleep 1.5
  iptables -D OUTPUT -o near -p tcp -j REJECT --reject-with tcp-reset
}

far_volume() { # NAME
  install -d -m 777 "$far_folder/state/node2/lib/disks/cut-over-$1"
  volume "node2-cut-over-$1" 2Gi "/var/lib/disks/cut-over-$1" | far create -f -
}
carried() { awk '$1 == "near:" {print $10}' /proc/net/dev; }
has_carried() { (($(carried) > $1)); }

step "A second cluster starts, and PostgreSQL takes writes in the first"
mkdir -p "$far_folder"
far_cluster up
far_cluster load "$RESEAT_CLUSTER_DIR/reseat.tar"
offer device_volume node2-cut-over-1 1024 Filesystem
create_namespace 1Gi
connect_clusters >/dev/null
create_postgres 1Gi
fill 20
start_writer
far create namespace cut-over
static_class cut-over | far create -f -
programs_volume cut-over | far create -f -
far_volume 1
postgres_manifest 1Gi | sed 's/^  serviceName: .*/&\n  replicas: 0/' | far create -f -

step "It is copied while it runs, and the connection drops three times"
before=$(carried)
reseat copy data-postgres-0 data-postgres-0 --to-context far --live --yes >"$log" 2>&1 &
copy=$!
for mebibytes in 2 12; do
  until has_carried $((before + (mebibytes << 20))); do kill -0 $copy || fail "$(<"$log")"; done
  drop_connections
done
await "$patience" grep -q "stop the application now" "$log"
drop_connections
checkpoint

step "It stops here, and starts there"
stopped=$EPOCHREALTIME
kubectl scale statefulset postgres --replicas 0
wait $copy || fail "$(<"$log")"
far scale statefulset postgres --replicas 1
await "$patience" far_sql "select 1"
awk "BEGIN {printf \"From the stop to the first answer: %.1f s\n\", $EPOCHREALTIME - $stopped}"
cat "$log"
stop_jobs
prints "" comm -23 <(cut -d' ' -f1 "$acknowledged" | sort) <(far_sql "select number from writes" | sort)
far exec postgres-0 -- pg_amcheck --username app --install-missing --heapallindexed postgres
echo "All $(count_acknowledged) acknowledged writes are in the second cluster, and pg_amcheck finds nothing wrong."

step "1 GiB of random data goes through the relay, and through tar and kubectl exec"
holder() { # NAME
  cat <<END
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: $1}
spec: {storageClassName: cut-over, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: $1}
spec:
  terminationGracePeriodSeconds: 0
  containers: [{name: shell, image: "localhost/busybox:1", command: [sleep, "3600"], volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: $1}}]
END
}
seconds() { # COMMAND...
  local from=$EPOCHREALTIME
  "$@" >"$log" 2>&1 || fail "$(<"$log")"
  awk "BEGIN {printf \"%.1f\", $EPOCHREALTIME - $from}"
}
# With the sync that a copy makes, but without its verification.
by_tar() { kubectl exec noise -- tar -c -C /data . | far exec -i by-tar -- sh -c 'tar -x -C /data && sync'; }
kubectl label namespace cut-over pod-security.kubernetes.io/enforce-
offer folder_volume node2-cut-over-2 2Gi
for number in $(seq 16); do head -c 64M /dev/urandom >"$(disk node2-cut-over-2)/$number"; done
holder noise | kubectl create -f -
far_volume 2
holder by-tar | far create -f -
kubectl wait --for condition=Ready pod/noise --timeout "${patience}s"
far wait --for condition=Ready pod/by-tar --timeout "${patience}s"
for round in 3 4 5; do
  far_volume $round >/dev/null
  far exec by-tar -- sh -c 'rm -f /data/*; sync'
  tar_seconds=$(seconds by_tar)
  copy_seconds=$(seconds reseat copy noise "noise-$round" --to-context far --best-effort --yes)
  echo "tar: $tar_seconds s; reseat copy, with the start and the deletion of its pods: $copy_seconds s"
done
cat "$log"
diff -r "$(disk node2-cut-over-2)" "$far_folder/state/node2/lib/disks/cut-over-5"

kubectl delete namespace cut-over --wait=false
step "Proved"
