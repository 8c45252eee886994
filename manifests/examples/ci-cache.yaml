# A pool of local disks for build caches. Create its PersistentVolumes with the reclaim policy Retain.
#
# When a job's claim goes, its volume returns to the pool with the data intact, so the next job
# starts warm. Any claim of the class can get that data: use it only for jobs that trust each other.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: ci-cache
  annotations:
    reseat.dev/controller-id: default
    reseat.dev/reclaim: reuse
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Retain
---
# Builders that run as a StatefulSet follow their nodes quickly and without undo, since a cache can
# be filled again. A disk that reseat replaced does not return to the pool.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: builders
spec:
  selector:
    matchLabels: {app: builder}
  replace: on-node-retire
  maxUnavailable: 50%
  nodeLossAfter: 2m
  settleFor: 0s
  keepVolumesFor: 0s
