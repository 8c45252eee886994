# The ledger of the story `move`, as a StatefulSet. ledger.sh fills in the words in capitals.
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec:
  selector: {app: ledger}
  ports: [{port: 8080}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: ledger
  selector: {matchLabels: {app: ledger}}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [NODE, node1, node2, node3]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [NODE]}]
      containers:
        - name: ledger
          image: localhost/programs:1
          command:
            - sh
            - -ec
            - |
              [ -e /data/ledger ] || truncate -s 1M /data/ledger
              exec python /scripts/ledger.py /data/ledger
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 1
          volumeDevices: [{name: data, devicePath: /data/ledger}] # Not for Filesystem
          volumeMounts:
            - {name: data, mountPath: /data} # Not for Block
            - {name: scripts, mountPath: /scripts}
            - {name: programs, mountPath: /programs, readOnly: true}
      volumes:
        - {name: scripts, configMap: {name: scripts}}
        - {name: programs, hostPath: {path: /run/programs}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: CLASS
        volumeMode: MODE
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: SIZE}}
