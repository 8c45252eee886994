#!/bin/bash
# One node: containerd, the kubelet and kube-proxy. control-plane.sh runs it with the node's number.
# The node's /run, /var/lib and /var/log are the folders run, lib and log of state/nodeN.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
number=$1
name=node$number
home=$state/$name

if [ "${2:-}" != isolated ]; then
  enter_cgroups "$name" >/dev/null
  exec unshare --mount --propagation private --uts --cgroup "$0" "$number" isolated
fi

hostname "$name"
mount_sys
mkdir -p "$home"/{run,lib,log,cni}
mount --bind "$home/run" /run
mount --bind "$home/lib" /var/lib
mount --bind "$home/log" /var/log
ln -s "$programs" /run/programs
echo $$ >"$home/pid"
# Private until now, so shared only within this node.
mount --make-rshared /

# A connection to a Service needs some route before kube-proxy's rules see it.
ip route add 10.96.0.0/24 dev "$( ((number == 1)) && echo br0 || echo eth0)"
for other in "${nodes[@]}"; do
  ((other == number)) || ip route add "10.244.$other.0/24" via "$subnet.$other"
done
# Both belong to the network namespace.
sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1

cat >"$home/cni/10-pods.conflist" <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
 "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "10.244.$number.0/24"}}]}
END
cat >"$home/containerd.toml" <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"] # would create /opt/containerd
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:1"
  restrict_oom_score_adj = true # a negative score needs CAP_SYS_RESOURCE
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "$home/cni"
END
cat >"$home/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: $subnet.$number
authentication: {x509: {clientCAFile: "$pki/ca.crt"}}
tlsCertFile: "$pki/$name.crt"
tlsPrivateKeyFile: "$pki/$name.key"
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
protectKernelDefaults: true
oomScoreAdj: 0
evictionHard: {memory.available: "0%", nodefs.available: "0%", imagefs.available: "0%"}
imageGCHighThresholdPercent: 100
resolvConf: ""
clusterDNS: [$api]
clusterDomain: cluster.local
volumePluginDir: /var/lib/kubelet/volumeplugins
END

containerd --config "$home/containerd.toml" >"$state/log/containerd$number.log" 2>&1 &
for image in "${images[@]}"; do await 60 load_image "$number" "$state/$image.tar"; done
kubelet --config "$home/kubelet.yaml" --kubeconfig "$pki/$name.conf" --node-ip "$subnet.$number" \
  >"$state/log/kubelet$number.log" 2>&1 &
kube-proxy --kubeconfig "$pki/admin.conf" --proxy-mode iptables --cluster-cidr 10.244.0.0/16 \
  --conntrack-max-per-core 0 --oom-score-adj 0 >"$state/log/proxy$number.log" 2>&1 &
wait
