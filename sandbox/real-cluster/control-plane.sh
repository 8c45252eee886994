#!/bin/bash
# The cluster's first process: enters new namespaces, then starts the control plane and the nodes.
# cluster.sh runs it. It calls itself once for each layer of namespaces.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

case ${1:-} in
'')
  enter_cgroups "reseat-cluster-$$" >"$state/cgroups"
  exec unshare --net --mount --propagation private --uts --ipc --cgroup "$0" isolated
  ;;
isolated)
  mount_sys
  exec unshare --pid --fork --kill-child --mount-proc "$0" init
  ;;
esac

hide_host() {
  local setting file
  # First, because it is often a link into /run.
  echo "nameserver 127.0.0.1" >"$state/resolv.conf"
  mount --bind "$state/resolv.conf" /etc/resolv.conf
  mount -t tmpfs tmpfs /run
  # The kubelet writes these host-wide settings unless they already read as it wants them.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=/run/sysctl.$(basename "${setting%=*}")
    echo "${setting#*=}" >"$file"
    mount --bind -o ro "$file" "/proc/sys/${setting%=*}"
  done
}

new_certificate() { # NAME SUBJECT FLAGS...
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7 \
    -keyout "$pki/$1.key" -out "$pki/$1.crt" -subj "${@:2}" 2>/dev/null
}

new_identity() { # NAME SUBJECT [ALTERNATIVE-NAMES]
  new_certificate "$1" "$2" -CA "$pki/ca.crt" -CAkey "$pki/ca.key" \
    -addext basicConstraints=critical,CA:FALSE ${3:+-addext "subjectAltName=$3"}
  cat >"$pki/$1.conf" <<END
apiVersion: v1
kind: Config
current-context: real
clusters: [{name: real, cluster: {server: "https://$api:6443", certificate-authority: "$pki/ca.crt"}}]
users: [{name: $1, user: {client-certificate: "$pki/$1.crt", client-key: "$pki/$1.key"}}]
contexts: [{name: real, context: {cluster: real, user: $1}}]
END
}

start_api_server() {
  # Python refuses an authority that does not say what its key is for.
  new_certificate ca /CN=ca -addext keyUsage=keyCertSign
  new_identity admin /O=system:masters/CN=admin
  new_identity api /CN=api "IP:$api,IP:10.96.0.1,DNS:kubernetes.default.svc"
  openssl genrsa -out "$pki/tokens.key" 2048 2>/dev/null
  etcd --data-dir /run/etcd --listen-client-urls http://127.0.0.1:2379 \
    --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380 \
    >"$state/log/etcd.log" 2>&1 &
  kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$api" --bind-address "$api" \
    --service-cluster-ip-range 10.96.0.0/24 --authorization-mode Node,RBAC --allow-privileged \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --client-ca-file "$pki/ca.crt" --tls-cert-file "$pki/api.crt" --tls-private-key-file "$pki/api.key" \
    --service-account-issuer https://kubernetes.default.svc --service-account-key-file "$pki/tokens.key" \
    --service-account-signing-key-file "$pki/tokens.key" --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate "$pki/admin.crt" --kubelet-client-key "$pki/admin.key" \
    --kubelet-certificate-authority "$pki/ca.crt" >"$state/log/apiserver.log" 2>&1 &
  await 120 kubectl get --raw /readyz
}

start_controllers() {
  kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
    --flex-volume-plugin-dir "$state/flex" --service-account-private-key-file "$pki/tokens.key" \
    --root-ca-file "$pki/ca.crt" >"$state/log/controller-manager.log" 2>&1 &
  kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 >"$state/log/scheduler.log" 2>&1 &
}

# CoreDNS is not a pod, so that no drain evicts it.
start_dns() {
  cat >"$state/Corefile" <<END
. {
  bind $api
  errors
  kubernetes cluster.local in-addr.arpa {
    kubeconfig "$KUBECONFIG" real
  }
}
END
  coredns -conf "$state/Corefile" >"$state/log/coredns.log" 2>&1 &
}

# Node 1 shares the control plane's network, so that the API server can reach Services.
start_node() {
  new_identity "node$1" "/O=system:nodes/CN=system:node:node$1" "IP:$subnet.$1"
  if (($1 == 1)); then
    "$here/node.sh" "$1" &
    return
  fi
  ip netns add "node$1"
  ip link add "veth$1" type veth peer name eth0 netns "node$1"
  ip link set "veth$1" master br0 up
  ip -n "node$1" addr add "$subnet.$1/24" dev eth0
  ip -n "node$1" link set eth0 up
  ip -n "node$1" link set lo up
  nsenter "--net=/run/netns/node$1" "$here/node.sh" "$1" &
}

use_cluster
hide_host
ip link set lo up
ip link add br0 address 02:00:00:00:00:01 type bridge
ip addr add "$api/24" dev br0
ip link set br0 up
start_api_server
start_controllers
start_dns
for node in "${nodes[@]}"; do start_node "$node"; done
for node in "${nodes[@]}"; do await 120 kubectl wait --for condition=Ready "node/node$node" --timeout 30s; done
await 60 kubectl get serviceaccount/default configmap/kube-root-ca.crt
await 60 busybox nslookup -type=a kubernetes.default.svc.cluster.local "$api"
touch "$state/ready"
# bash reaps orphans while it waits.
sleep infinity &
wait $!
