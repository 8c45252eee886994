# A Deployment with two PVCs, and a StatefulSet that the story scales down. One policy selects both.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata: {name: shop}
spec:
  selector: {matchLabels: {team: shop}}
  move: on-node-retire
  settleFor: 1s
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files}
spec: {storageClassName: evacuate, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: index}
spec: {storageClassName: evacuate, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels: {app: shop, team: shop}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: shop
          image: localhost/busybox:1
          command: [sleep, "100000"]
          volumeMounts:
            - {name: files, mountPath: /files}
            - {name: index, mountPath: /index}
      volumes:
        - {name: files, persistentVolumeClaim: {claimName: files}}
        - {name: index, persistentVolumeClaim: {claimName: index}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: archive}
spec:
  selector: {matchLabels: {app: archive}}
  template:
    metadata:
      labels: {app: archive, team: shop}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: archive
          image: localhost/busybox:1
          command: [sleep, "100000"]
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {storageClassName: evacuate, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
