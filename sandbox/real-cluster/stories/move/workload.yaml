# A Deployment that runs as root on a PVC of its own.
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec:
  selector: {app: ledger}
  ports: [{port: 8080}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-ledger
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: ledger}
spec:
  storageClassName: ledger
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata:
      labels: {app: ledger, data: precious}
    spec:
      containers:
        - name: ledger
          image: localhost/programs:1
          command: [python, /scripts/ledger.py, /data/ledger]
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 1
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scripts, mountPath: /scripts}
            - {name: programs, mountPath: /programs, readOnly: true}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data-ledger}}
        - {name: scripts, configMap: {name: scripts}}
        - {name: programs, hostPath: {path: /run/programs}}
---
# A replica on a raw disk. It writes while it stops, so only the last pass can copy that write.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: block}
spec:
  serviceName: block
  selector: {matchLabels: {app: block}}
  template:
    metadata:
      labels: {app: block, data: precious}
    spec:
      containers:
        - name: block
          image: localhost/busybox:1
          command: [sh, -c, "trap 'echo farewell >/dev/data; exit' TERM; sleep 86400 & wait"]
          volumeDevices: [{name: data, devicePath: /dev/data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: block
        volumeMode: Block
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 32Mi}}
---
# A replica whose volume no second pod may mount.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: single}
spec:
  serviceName: single
  selector: {matchLabels: {app: single}}
  template:
    metadata:
      labels: {app: single, data: precious}
    spec:
      containers:
        - name: single
          image: localhost/busybox:1
          command: [sh, -c, "trap 'echo farewell >/data/words; exit' TERM; sleep 86400 & wait"]
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: single
        accessModes: [ReadWriteOncePod]
        resources: {requests: {storage: 1Gi}}
