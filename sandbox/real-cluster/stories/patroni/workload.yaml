# Three PostgreSQL servers under Patroni, each on its own node and local disk. A commit is acknowledged
# only once a standby has it. Patroni keeps its state in ConfigMaps, and labels the primary.
apiVersion: v1
kind: Service
metadata: {name: patroni-primary}
spec:
  selector: {application: patroni, cluster-name: main, role: primary}
  ports: [{port: 5432}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: patroni}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {application: patroni, cluster-name: main}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: patroni}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: patroni}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: patroni}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: patroni}
subjects: [{kind: ServiceAccount, name: patroni}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  patroni.yaml: |
    scope: main
    kubernetes: {namespace: patroni, labels: {application: patroni}}
    restapi: {listen: "0.0.0.0:8008"}
    bootstrap:
      initdb: [no-locale, no-sync]
      dcs:
        synchronous_mode: true
        synchronous_mode_strict: true
        loop_wait: 2
        # For a very busy host.
        retry_timeout: 20
        ttl: 45
        postgresql: {use_pg_rewind: true, parameters: {shared_buffers: 16MB}}
    postgresql:
      listen: 0.0.0.0:5432
      data_dir: /data/postgres
      basebackup: {checkpoint: fast}
      authentication: {superuser: {username: app}, replication: {username: standby}}
      pg_hba: [local all all trust, host all all all trust, host replication all all trust]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: patroni}
spec:
  # In order, so that patroni-0 is the first primary.
  replicas: 3
  selector: {matchLabels: {application: patroni, cluster-name: main}}
  template:
    metadata:
      labels: {application: patroni, cluster-name: main}
    spec:
      serviceAccountName: patroni
      securityContext: {runAsUser: 1000, runAsGroup: 1000}
      # The Service's variables would begin with PATRONI_, which Patroni reads as settings.
      enableServiceLinks: false
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {application: patroni}}}
      containers:
        - name: patroni
          image: localhost/programs:1
          command: [patroni, /settings/patroni.yaml]
          env:
            - {name: PATRONICTL_CONFIG_FILE, value: /settings/patroni.yaml}
            - {name: PATRONI_SUPERUSER_USERNAME, value: app}
            - {name: PGHOST, value: localhost}
            - {name: PATRONI_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: PATRONI_POSTGRESQL_CONNECT_ADDRESS, value: "$(POD_IP):5432"}
            - {name: PATRONI_RESTAPI_CONNECT_ADDRESS, value: "$(POD_IP):8008"}
          readinessProbe:
            httpGet: {port: 8008, path: /readiness}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 5
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /settings}
            - {name: programs, mountPath: /programs, readOnly: true}
      volumes:
        - {name: settings, configMap: {name: settings}}
        - {name: programs, hostPath: {path: /run/programs}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: patroni
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
