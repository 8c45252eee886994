# PostgreSQL under Patroni: never take the primary, and take the next replica only once the rebuilt
# one has caught up. An operation on the primary, a drain's too, waits until you switch over.
#
# Hooks speak plain HTTP without credentials. Patroni's health checks need none, but its REST API
# must listen on the pod's address and have no restapi.certfile.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: patroni
spec:
  selector:
    matchLabels: {application: patroni, cluster-name: main}
  replace: on-node-retire
  hooks:
    # /replica answers 200 only on a running replica without the noloadbalance tag. To replace one
    # that no longer starts, make sure that it is not the leader and approve both hooks.
    - name: not-primary
      at: BeforeDrain
      http: {port: 8008, path: /replica}
    # A failover can come while the pod drains.
    - name: still-not-primary
      at: BeforeRemove
      http: {port: 8008, path: /replica}
    - name: caught-up
      at: AfterReady
      http: {port: 8008, path: "/replica?lag=16MB"}
