#!/bin/bash
# A four-node Kubernetes cluster with real kubelets and containers, isolated in Linux namespaces.
#
#   cluster.sh check         say what this host lacks
#   cluster.sh up            start a fresh cluster; returns when all nodes are Ready
#   cluster.sh exec CMD...   run a command in its network, with KUBECONFIG set
#   cluster.sh node N CMD... run a command on node N, with its mounts and its network
#   cluster.sh running       succeed if the cluster is up
#   cluster.sh init          print the id of a process in its network
#   cluster.sh load TAR      give every node an image archive
#   cluster.sh down          stop everything; logs and disks stay until the next `up`
#
# Its files are under RESEAT_CLUSTER_DIR (~/.cache/reseat/real-cluster). Its DNS knows only
# cluster.local, and it has no route to the outside.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

check() {
  local program missing=()
  [ "$(uname -s)" = Linux ] || fail "real kubelets need Linux"
  [ "$(id -u)" = 0 ] || fail "real kubelets need root"
  for program in containerd ctr runc buildah busybox ip iptables openssl unshare nsenter setpriv losetup mkfs.{ext4,xfs} /usr/lib/cni/bridge; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  [ ${#missing[@]} = 0 ] || fail "missing ${missing[*]}. On Debian or Ubuntu: apt-get install" \
    "containerd runc containernetworking-plugins buildah busybox-static iproute2 iptables openssl e2fsprogs xfsprogs"
  ! ldd "$(command -v busybox)" >/dev/null 2>&1 || fail "busybox must be static: apt-get install busybox-static"
  [ -d /proc/sys/net/bridge ] || fail "Services need a kernel module: modprobe br_netfilter"
  unshare --net --mount --pid --cgroup --fork true || fail "cannot create namespaces; a container must be privileged"
}

# Prints the process that `up` started, if the id still belongs to it.
cluster_pid() {
  local pid started
  [ -f "$state/pid" ] && read -r pid started <"$state/pid" && [ "$(start_time "$pid")" = "$started" ] && echo "$pid"
}
start_time() { awk '{print $22}' "/proc/$1/stat" 2>/dev/null; }
child_of() { awk '{print $1}' "/proc/$1/task/$1/children"; }
stopped() { ! cluster_pid; }
settled() { [ -e "$state/ready" ] || stopped; }

up() {
  local program image
  check
  for program in etcd kube-{apiserver,controller-manager,scheduler,proxy} kubelet kubectl; do
    command -v "$program" >/dev/null || fail "$program is not on PATH"
  done
  down
  "$here/programs.sh"
  rm -rf --one-file-system "$state"
  mkdir -p "$state/log"
  mkdir -m 700 "$pki"
  for image in "${images[@]}"; do "$here/image.sh" "$image" "$state/$image.tar"; done
  setsid "$here/control-plane.sh" </dev/null >"$state/log/control-plane.log" 2>&1 &
  echo "$! $(start_time $!)" >"$state/pid"
  (await 400 settled) || true
  [ ! -e "$state/ready" ] || return 0
  tail -20 "$state/log/control-plane.log" >&2
  down
  fail "the cluster did not start; its logs are in $state/log"
}

# Loop devices belong to the host. A kubelet puts one of its own on top of a block volume.
detach() { # FILE
  local device
  for device in $(losetup --associated "$1" --noheadings --output NAME); do
    detach "$device"
    losetup --detach "$device"
  done
}

down() {
  local pid init folder file
  # Killing a PID namespace's first process kills the rest, which removes their mounts and networks.
  if pid=$(cluster_pid); then
    init=$(child_of "$pid")
    kill -9 "${init:-$pid}"
    await 60 stopped
  fi
  if [ -f "$state/cgroups" ]; then
    while read -r folder; do
      [ ! -d "$folder" ] || await 30 find "$folder" -depth -type d -delete
    done <"$state/cgroups"
  fi
  for file in "$state"/devices/* "$state"/csi/*/disk; do
    [ ! -e "$file" ] || detach "$file"
  done
  rm -f "$state"/{pid,cgroups,ready}
}

inside() {
  local pid
  pid=$(cluster_pid) || fail "the cluster is not running"
  use_cluster
  nsenter --target "$(child_of "$pid")" --net "$@"
}

# nsenter forks to enter a PID namespace, and passes no signal on. So setpriv ends the command with its parent.
on_node() { # NUMBER COMMAND...
  local pid
  pid=$(cluster_pid) || fail "the cluster is not running"
  exec nsenter --target "$(child_of "$pid")" --pid --mount setpriv --pdeathsig KILL \
    nsenter --target "$(<"$state/node$1/pid")" --mount --net --uts "${@:2}"
}

case ${1:-} in
check | up | down) "$1" ;;
running) cluster_pid >/dev/null && [ -e "$state/ready" ] ;;
init) child_of "$(cluster_pid)" ;;
exec) inside "${@:2}" ;;
node) on_node "${@:2}" ;;
load) for node in "${nodes[@]}"; do load_image "$node" "${2:?which archive?}"; done ;;
*)
  sed -n '2,14s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac
