# shellcheck shell=bash disable=SC2034
# What the stories share. Each runs inside the cluster, in a namespace and on disks of its own.

# shellcheck source=sandbox/real-cluster/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
story=$(cd "$(dirname "$0")" && pwd)
manifests=$here/../../manifests
# In seconds, for each wait. It only ends a failing run, so it allows for a very busy host.
patience=$((${PATIENCE:-300}))
export HELM_CACHE_HOME=$state/helm HELM_CONFIG_HOME=$state/helm HELM_DATA_HOME=$state/helm
# A story's background jobs are outside the cluster's PID namespace, so `cluster.sh down` would not kill them.
stop_jobs() { jobs -pr | xargs -r kill; }
trap stop_jobs EXIT

step() { printf '\n== [%3ds] %s\n' $SECONDS "$*"; }

prints() { # EXPECTED COMMAND...
  local actual
  actual=$("${@:2}") || return
  [ "$actual" = "$1" ] || { echo "expected '$1' and got '$actual' from: ${*:2}" >&2 && return 1; }
}

# Makes it the default of kubectl and reseat for the rest of this story.
use_namespace() {
  export KUBECONFIG=$pki/namespace-$1.conf
  cp "$pki/admin.conf" "$KUBECONFIG"
  kubectl config set-context --current --namespace "$1" >/dev/null
}

field() { kubectl get "$1" -o "jsonpath={$2}"; }
volume_of() { field "pvc/data-$1" .spec.volumeName; }
operations_open() { kubectl get podop -o 'jsonpath={range .items[*]}{.status.phase}{"."}{end}' | sed 's/Succeeded\.//g'; }

# Installs or upgrades reseat with these flags.
chart() { # HELM-FLAGS...
  kubectl apply -f "$manifests/namespace.yaml" -f "$manifests/agent/namespace.yaml"
  helm upgrade --install reseat "$manifests/chart" --namespace reseat-system --wait --timeout "${patience}s" \
    --set image.repository=localhost/reseat,image.tag=proof \
    --set agent.enabled=true,agent.namespace=reseat-agent --set 'agent.roots={/var/lib/disks}' "$@"
}

# A dry run is stored nowhere, so only the webhook can have stamped it.
admission_stamp() { # LABELS
  kubectl run probe --image localhost/busybox:1 --labels "$1" --dry-run=server \
    -o 'jsonpath={.metadata.labels.reseat\.dev/controller-id}'
}

# Where the volume nodeN-CLASS-M is, seen from outside its node.
disk() { echo "$state/${1%%-*}/lib/disks/${1#*-}"; }

# A local volume on the node that its name starts with. The variable `access` has its access mode.
volume() { # nodeN-CLASS-M SIZE PATH [MORE-SPEC]
  local rest=${1#*-}
  cat <<END
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: $1}
spec:
  storageClassName: ${rest%-*}
  capacity: {storage: $2}
  accessModes: [${access:-ReadWriteOnce}]
  local: {path: "$3"}
  ${4:-}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [${1%%-*}]}]
END
}

folder_volume() { # nodeN-CLASS-M [SIZE]
  install -d -m 777 "$(disk "$1")"
  volume "$1" "${2:-1Gi}" "/var/lib/disks/${1#*-}"
}

# Unless its mode is Block, the kubelet makes an ext4 on it. `cluster.sh down` detaches the device.
device_volume() { # nodeN-CLASS-M MEBIBYTES MODE
  local device
  mkdir -p "$state/devices"
  truncate --size "$2M" "$state/devices/$1"
  device=$(losetup --find --show "$state/devices/$1") || return
  volume "$1" "$2Mi" "$device" "volumeMode: $3"
}

offer() { "$@" | kubectl create -f - >/dev/null; }

create_disks() { # CLASS COUNT-PER-NODE
  local node number
  for node in "${nodes[@]}"; do
    for number in $(seq "$2"); do folder_volume "node$node-$1-$number"; done
  done | kubectl create -f - >/dev/null
}

static_class() { # NAME
  cat <<END
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: $1}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Retain
END
}

move() { reseat move "$@" --yes --wait --timeout "${patience}s"; }
left_by_moves() { kubectl get pods,pvc --selector reseat.dev/mover -o name; }

controllers() { kubectl get pods -n reseat-system --selector app.kubernetes.io/component=controller "$@"; }
scale_controllers() { kubectl scale -n reseat-system deployment/reseat --replicas "$1"; }
kill_controllers() {
  local node container
  controllers -o 'jsonpath={range .items[*]}{.spec.nodeName} {.status.containerStatuses[0].containerID}{"\n"}{end}' |
    while read -r node container; do
      ctr --address "$state/$node/run/containerd/containerd.sock" --namespace k8s.io tasks kill --signal KILL "${container#*//}"
    done
  scale_controllers 0
}
