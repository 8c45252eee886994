image:
  # A release's chart names its image here. From a checkout, build the Dockerfile and push it where your nodes can pull it.
  repository: reseat
  # Empty means the chart's appVersion. A digest wins over the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  # Names of image pull Secrets.
  pullSecrets: []

# This instance manages the policies, StorageClasses and Deployments that name this id.
controllerId: default
# Log and count what would be done, and change no pod, claim, volume or PDB.
observeOnly: false
# The cap on a policy's keepVolumesFor.
maxKeep: 168h
# Past this many automatic replacements in an hour, automation halts.
maxAutomaticPerHour: 10
# Past this many growth operations in an hour, growth halts.
maxGrowthPerHour: 30
# A policy's `grow` needs a Prometheus that scrapes the kubelets.
prometheus:
  # Such as http://prometheus-operated.monitoring:9090
  url: ""
  interval: 30s
  # For https: a ConfigMap in reseat's namespace whose ca.crt is the authority to trust.
  caConfigMap: ""
# Let hooks call pods on the host's network, where a port may be the node's and not the tenant's.
allowHostNetworkHooks: false
# text or json.
logFormat: json

crds:
  # Turn off for a second instance in the same cluster.
  install: true
  # Leave the CRDs, and so every policy and operation, in place at `helm uninstall`.
  keep: false

# Extend the built-in view, edit and admin roles to policies and operations.
aggregateRoles: true
# Try each successor pod in a server-side dry run before the commit. That needs the right to create
# pods, which an admission policy confines.
rehearsePods: true

# Copying a volume, which two pods of reseat's image do in the workload's namespace.
move:
  # Needs the right to create pods, which an admission policy confines to such movers.
  # Without it, reseat also starts no pod to hold a retired node.
  enabled: true
  # How many moves may copy at once, in all and on one node.
  maxCopies: 4
  maxCopiesPerNode: 2
  # Names of image pull Secrets. Each namespace with something to move needs its own copy of them.
  imagePullSecrets: []
  # For the movers' pods, such as those that a NetworkPolicy or an admission policy requires.
  labels: {}
  annotations: {}

replicas: 2
# The API server must reach this port. A private GKE cluster's firewall opens only 443 and 10250.
port: 8443
# For overlay networks that a managed control plane cannot reach, such as Calico or Cilium on EKS.
hostNetwork: false
# The request covers 10,000 managed pods. The limit covers Kubernetes' 150,000, by extrapolation; see
# docs/evidence/performance.md. There is no CPU limit, because throttling would delay the webhook.
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}

webhook:
  timeoutSeconds: 3
  # Skipped besides kube-system and reseat's own namespace.
  excludeNamespaces: []

certificates:
  # self-issued, cert-manager or secret.
  mode: self-issued
  certManager:
    # An issuer that fills in ca.crt, such as {kind: ClusterIssuer, name: internal-ca}.
    # Empty means a private CA that the chart asks cert-manager to make.
    issuerRef: {}
  secret:
    # A Secret with tls.crt, tls.key and ca.crt.
    name: ""

# The DaemonSet that wipes released local volumes.
agent:
  enabled: false
  # The host folders that hold the volumes. The agent mounts these and wipes nothing outside them.
  roots: []
  # Volumes that are block devices: makes the agent privileged and mounts the host's /dev.
  blockDevices: false
  # Confine each agent to its own node's volumes. docs/security.md says which nodes that cannot suit.
  admissionPolicy: true
  # An existing namespace that allows hostPath volumes. Empty means the release's.
  namespace: ""
  # The request covers one wipe, however many files it has, and the limit eight at once.
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  # Storage nodes are often tainted, and a retired node still has disks to wipe.
  tolerations: [{operator: Exists}]

monitoring:
  # A ServiceMonitor, and a PodMonitor for the agent. Needs the Prometheus Operator.
  serviceMonitor: false
  # The alerts as a PrometheusRule. Needs the Prometheus Operator.
  rules: false
  # The dashboard as a ConfigMap with the label that Grafana's sidecar looks for.
  dashboard: false
  # Labels by which your Prometheus selects monitors and rules.
  labels: {}
