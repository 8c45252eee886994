#!/bin/bash
# The proof on real kubelets: builds the image, starts a cluster, and runs the stories in it.
#
#   prove.sh            the stories standalone, life, valkey, postgres, move and csi
#   prove.sh STORY...   those folders of stories/; `standalone` and then `life` need a cluster without reseat.
#                       `etcd` and `patroni` delete a Node and so its CSINode: put them after the csi stories
#
# KEEP_CLUSTER=1 uses the cluster that is up, if there is one, and leaves it up. `cluster.sh down` ends it.
# TOOLS is a PATH with Kubernetes and Helm, in place of the pinned ones that cargo would install.
#
# Run it as root. `cluster.sh check` says what else the host needs, and image.sh how to vary the image.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

finish() {
  local status=$?
  if ((status != 0)); then
    "$here/cluster.sh" exec kubectl get pods,pvc,pv,podop -A -o wide || true
    "$here/cluster.sh" exec kubectl logs -n reseat-system -l app.kubernetes.io/name=reseat --prefix --tail 30 || true
    echo "The proof failed. The logs are in $state/log and $state/node*/log." >&2
  fi
  [ -n "${KEEP_CLUSTER:-}" ] || "$here/cluster.sh" down
}

# The tag never changes, so the pods of an earlier run must be deleted to get a new binary.
load_if_changed() {
  ! cmp -s "$RESEAT_CLUSTER_DIR/bin/reseat" "$state/loaded-reseat" || return 0
  "$here/cluster.sh" load "$image"
  "$here/cluster.sh" exec kubectl delete pods --all-namespaces --selector app.kubernetes.io/name=reseat >/dev/null
  cp "$RESEAT_CLUSTER_DIR/bin/reseat" "$state/loaded-reseat"
}

(($#)) || set -- standalone life valkey postgres move csi
for story in "$@"; do
  [ -x "$here/stories/$story/story.sh" ] || fail "there is no story '$story' in $here/stories"
done

"$here/cluster.sh" check
tools=${TOOLS:-$(cd "$here/../.." && cargo run --quiet --locked --example tools)}
PATH=$RESEAT_CLUSTER_DIR/bin:$tools:$PATH

image=$RESEAT_CLUSTER_DIR/reseat.tar
mkdir -p "$RESEAT_CLUSTER_DIR/bin"
"$here/image.sh" reseat "$image"
# The command line in use is the image's own binary.
tar -xOf "$image" --wildcards --no-wildcards-match-slash '*.tar' |
  tar -x -C "$RESEAT_CLUSTER_DIR/bin" --strip-components 3 usr/local/bin/reseat

trap finish EXIT
if [ -z "${KEEP_CLUSTER:-}" ] || ! "$here/cluster.sh" running; then "$here/cluster.sh" up; fi
load_if_changed
for story in "$@"; do
  printf '\n==== The story %s\n' "$story"
  "$here/cluster.sh" exec "$here/stories/$story/story.sh"
done
