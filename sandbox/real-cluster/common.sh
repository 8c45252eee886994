# shellcheck shell=bash disable=SC2034
# What the cluster's scripts share: where its state lives, waiting, and cgroups.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export RESEAT_CLUSTER_DIR=${RESEAT_CLUSTER_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/reseat/real-cluster}
state=$RESEAT_CLUSTER_DIR/state
pki=$state/pki
# A second cluster shares them.
export RESEAT_PROGRAMS=${RESEAT_PROGRAMS:-$RESEAT_CLUSTER_DIR/programs}
programs=$RESEAT_PROGRAMS
# Three for replicas that avoid each other, and one for them to move to.
nodes=(1 2 3 4)
# What every node has from its start.
images=(busybox pause programs)
# These addresses exist only inside the cluster's own network namespaces. Node N is $subnet.N.
subnet=10.200.0
api=$subnet.1
PATH=$PATH:/usr/sbin:/sbin:$programs/bin

fail() {
  echo "error: $*" >&2
  exit 1
}

await() { # SECONDS COMMAND...
  local deadline=$((SECONDS + $1))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { "$@" && return; fail "timed out waiting for: $*"; }
    sleep 0.3
  done
}

# The version 1 hierarchies of this process as "controllers path" lines; none under version 2.
hierarchies() { awk -F: '$2 != "" {print $2, $3}' /proc/self/cgroup; }

# Moves this process into a new cgroup in each hierarchy, and prints their folders.
enter_cgroups() { # NAME
  local controllers path folder
  if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
    mkdir -p "/sys/fs/cgroup/$1"
    echo "/sys/fs/cgroup/$1"
    echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"
    return
  fi
  while read -r controllers path; do
    # A child of the current cgroup, so that the caller's limits still apply.
    folder=/sys/fs/cgroup/${controllers#name=}${path%/}/$1
    mkdir -p "$folder"
    echo "$folder"
    if [ "$controllers" = cpuset ]; then
      cat "$folder/../cpuset.cpus" >"$folder/cpuset.cpus"
      cat "$folder/../cpuset.mems" >"$folder/cpuset.mems"
    fi
    echo $$ >"$folder/cgroup.procs"
  done <<<"$(hierarchies)"
}

# In new mount and cgroup namespaces: a /sys for this network, showing only our part of the cgroups.
mount_sys() {
  local unified=false controllers options
  [ ! -e /sys/fs/cgroup/cgroup.controllers ] || unified=true
  umount -R /sys
  mount -t sysfs sysfs /sys
  if $unified; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    # A cgroup delegates controllers only while it holds no process itself.
    mkdir /sys/fs/cgroup/daemons
    echo $$ >/sys/fs/cgroup/daemons/cgroup.procs
    sed -E 's/[^ ]+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
  else
    mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
    while read -r controllers _; do
      options=$controllers
      [[ $controllers != name=* ]] || options=none,$controllers
      mkdir "/sys/fs/cgroup/${controllers#name=}"
      mount -t cgroup -o "$options" cgroup "/sys/fs/cgroup/${controllers#name=}"
    done <<<"$(hierarchies)"
  fi
  mount -o remount,bind,ro /sys
}

use_cluster() {
  unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY all_proxy
  export KUBECONFIG=$pki/admin.conf KUBECACHEDIR=$state/kubectl-cache
}

load_image() { # NODE ARCHIVE
  ctr --address "$state/node$1/run/containerd/containerd.sock" --namespace k8s.io images import "$2" >/dev/null
}
