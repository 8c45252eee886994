# A PostgreSQL that has no replica: its data is only ever moved.
# Run against PostgreSQL 18. See docs/recipes.md for the RoleBinding that exec hooks need.
#
# It needs a container `postgres` with sh and psql, which lets the superuser in without a password.
apiVersion: reseat.dev/v1alpha1
kind: ReseatPolicy
metadata:
  name: postgresql
spec:
  selector:
    matchLabels: {app: postgres}
  move: on-node-retire
  hooks:
    # The shutdown then has little left to write, and the last pass little to copy.
    - name: checkpoint
      at: BeforeRemove
      actions: [Move]
      exec:
        target: Pod
        container: postgres
        timeout: 10m
        showOutput: true
        command: [sh, -c, 'psql -Xw -d postgres -U "${POSTGRES_USER:-postgres}" -c CHECKPOINT']
