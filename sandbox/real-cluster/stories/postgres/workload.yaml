# A lone PostgreSQL that meets the restricted profile. app.sh fills in the class and the size.
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  selector: {app: postgres}
  ports: [{port: 5432}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: programs}
spec:
  storageClassName: ""
  accessModes: [ReadOnlyMany]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata:
      labels: {app: postgres}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise the kubelet opens the data folder to the group, and PostgreSQL refuses it.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: localhost/programs:1
          command:
            - sh
            - -ec
            - |
              if [ ! -e "$PGDATA" ]; then
                initdb --auth trust --no-locale --no-sync
                echo 'host all all all trust' >>"$PGDATA/pg_hba.conf"
              fi
              # SIGTERM would have it wait for its clients. Its usual image stops it with SIGINT too.
              postgres -c listen_addresses='*' -c min_wal_size=32MB -c max_wal_size=64MB &
              trap 'kill -INT $!; wait $!' TERM
              wait $!
          env:
            - {name: PGDATA, value: /data/postgres}
            - {name: PGHOST, value: localhost}
            - {name: POSTGRES_USER, value: app}
          readinessProbe:
            exec: {command: [pg_isready, --dbname, postgres]}
            periodSeconds: 1
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: programs, mountPath: /programs, readOnly: true}
      volumes:
        - {name: programs, persistentVolumeClaim: {claimName: programs, readOnly: true}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: CLASS
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: SIZE}}
