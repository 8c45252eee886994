# shellcheck shell=bash disable=SC2154
# The test CSI driver, for a story that has sourced stories/common.sh. It runs until that story ends.
# docs/evidence/real-kubelets.md lists its names and StorageClass parameters.

export CSI_BACKEND=$state/csi

start_driver() {
  local node python=("$programs/bin/python" -B)
  mkdir -p "$CSI_BACKEND"
  rm -f "$state"/log/csi-driver-*.log
  API_SERVER=$api:6443 PKI=$pki "${python[@]}" "$here/csi-driver/controller.py" >"$state/log/csi-driver-controller.log" 2>&1 &
  await "$patience" grep "is running" "$state/log/csi-driver-controller.log"
  for node in "${nodes[@]}"; do
    # gRPC's fork handlers would stop its threads for each call of `mount`.
    GRPC_ENABLE_FORK_SUPPORT=0 "$here/cluster.sh" node "$node" "${python[@]}" "$here/csi-driver/node_plugin.py" "node$node" \
      >"$state/log/csi-driver-node$node.log" 2>&1 &
  done
  for node in "${nodes[@]}"; do
    await "$patience" prints "$(kubectl get csidrivers -o 'jsonpath={.items[*].metadata.name}')" registered_on "node$node"
  done
}

registered_on() { awk '/is registered$/ {print $3}' "$state/log/csi-driver-$1.log" | sort -u | xargs; }

# The variable `binding` has its volumeBindingMode.
csi_class() { # NAME local|zonal|network|limited [PARAMETERS]
  # An empty map would be a change to `kubectl apply`, and parameters are immutable.
  local parameters=
  (($# < 3)) || parameters="parameters: {$3}"
  kubectl apply -f - <<END
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: $1}
provisioner: $2.csi.example.com
volumeBindingMode: ${binding:-WaitForFirstConsumer}
allowVolumeExpansion: true
$parameters
END
}

# The names of the PVs that the backend has volumes for, whether or not those PVs exist.
backend_volumes() { find "$CSI_BACKEND" -mindepth 1 -maxdepth 1 -name "$1.*" -printf '%f\n' | cut -d. -f2 | sort; } # NAMESPACE

# Waits for kept volumes to expire.
only_bound_volumes_remain() { # NAMESPACE
  local bound
  bound=$(kubectl get pvc --namespace "$1" -o 'jsonpath={range .items[*]}{.spec.volumeName}{"\n"}{end}' | grep '^pvc-' | sort)
  await "$patience" prints "$bound" backend_volumes "$1"
}

volume_objects() { # NAMESPACE
  kubectl get pv -o "jsonpath={.items[?(@.spec.claimRef.namespace=='$1')].metadata.name}"
}

delete_namespace_and_volumes() { # NAMESPACE
  only_bound_volumes_remain "$1"
  kubectl delete namespace "$1" --wait=false
  await "$patience" prints "" backend_volumes "$1"
  await "$patience" prints "" volume_objects "$1"
  echo "No backend volume and no PV is left."
}
