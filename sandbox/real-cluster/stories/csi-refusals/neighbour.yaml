# A pod that uses the only attachment that node3 allows. story.sh fills in the class.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: neighbour}
spec:
  storageClassName: CLASS
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: neighbour}
spec:
  nodeSelector: {kubernetes.io/hostname: node3}
  terminationGracePeriodSeconds: 1
  containers:
    - name: neighbour
      image: localhost/pause:1
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: neighbour}}
