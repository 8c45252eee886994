# shellcheck shell=bash disable=SC2154
# A lone PostgreSQL, postgres-0, and its client.

# shellcheck source-path=SCRIPTDIR
source "$story/../writer.sh"
export PGUSER=app PGDATABASE=postgres

sql() { timeout "${seconds:-60}" psql --host "$service" --no-psqlrc --no-align --tuples-only --command "$1"; }
write() { seconds=0.5 prints "INSERT 0 1" sql "insert into writes values ($1)"; }
stored_on() { sql "select number from writes"; }

# The restricted profile allows no hostPath, so the programs come as a second, read-only PVC.
programs_volume() { # NAMESPACE
  cat <<END
apiVersion: v1
kind: PersistentVolume
metadata: {name: $1-programs}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadOnlyMany]
  hostPath: {path: /run/programs}
  claimRef: {namespace: $1, name: programs}
END
}

# Its namespace is named after the story. So is its default class, of which the story has offered a first volume.
start_postgres() { # CLAIM-SIZE [CLASS]
  # shellcheck disable=SC2119 # It needs no flags.
  chart
  create_namespace "$@"
  kubectl create -f "$story/../postgres/policy.yaml"
  await "$patience" prints default admission_stamp_restricted
  create_postgres "$@"
}

create_namespace() { # CLAIM-SIZE [CLASS]
  local name=${story##*/}
  use_namespace "$name"
  kubectl create namespace "$name"
  kubectl label namespace "$name" pod-security.kubernetes.io/enforce=restricted
  (($# > 1)) || offer static_class "$name"
  offer programs_volume "$name"
}

create_postgres() { # CLAIM-SIZE [CLASS]
  postgres_manifest "$@" | kubectl create -f -
  await_postgres
  await "$patience" sql "create table if not exists writes (number bigint primary key)"
}

postgres_manifest() { sed "s/CLASS/${2:-${story##*/}}/; s/SIZE/$1/" "$story/../postgres/workload.yaml"; }

await_postgres() {
  kubectl rollout status statefulset/postgres --timeout "${patience}s"
  service=$(field service/postgres .spec.clusterIP)
}

# A PVC, because the namespace would refuse a bare pod.
admission_stamp_restricted() {
  kubectl create --dry-run=server -f - -o 'jsonpath={.metadata.labels.reseat\.dev/controller-id}' <<END
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: probe, labels: {app: postgres}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
END
}

fill() { pgbench --host "$service" --initialize --init-steps dtGvp --scale "$1" --quiet; }

intact_on() { # VOLUME
  prints "$1" volume_of postgres-0
  prints "${1%%-*}" field pod/postgres-0 .spec.nodeName
  intact
}

intact() {
  none_lost postgres-0
  pg_amcheck --host "$service" --install-missing --heapallindexed
  echo "pg_amcheck finds nothing wrong."
  await "$patience" prints "" left_by_moves
}
