#!/bin/bash
# Takes a file on a local disk through reseat's whole life, from `helm install` to an uninstall that
# leaves nothing. It needs a cluster that has never seen reseat.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"

fetch() { timeout 10 busybox wget -qO- "http://$1"; }
count_reseat_nodes() { kubectl -n reseat-system get pods -o jsonpath='{range .items[*]}{.spec.nodeName}{"\n"}{end}' | sort -u | wc -l; }

# Kubernetes spreads connections at random: 30 miss one of two pods once in a billion runs.
served_by() { for _ in {1..30}; do fetch 10.96.0.80/name || echo error; done | sort -u | xargs; }

# Every object of any kind that mentions reseat, but for what the cluster's user made and Events.
traces() {
  local kinds
  kinds=$(kubectl api-resources --verbs list -o name | grep -Ev '^(events|componentstatuses|endpoints$)' | paste -sd,)
  kubectl get "$kinds" -A -o go-template='{{range .items}}{{.kind}} {{.metadata.name}} {{.metadata.labels}}
    {{- " "}}{{.metadata.annotations}} {{.metadata.finalizers}} {{.metadata.namespace}}{{"\n"}}{{end}}' |
    { grep reseat || true; } | grep -Ev '^(StorageClass local|Node node[0-9]+) ' || true
}

step "helm install: two replicas on different nodes, under the restricted profile"
chart
prints 2 count_reseat_nodes

step "A pod writes a file to its local volume"
use_namespace shop
create_disks local 4
kubectl apply --server-side -f "$story/policy.yaml"
await $patience prints default admission_stamp app=db
kubectl create -f "$story/workload.yaml"
kubectl rollout status statefulset/db --timeout "${patience}s"
# The file belongs to another user, in a private folder, to check that the agent has enough capabilities.
kubectl exec db-0 -- sh -c 'mkdir -m 1700 /data/orders && echo precious >/data/orders/1 && chown -R 999 /data/orders'
first=$(volume_of db-0)
peer=$(field pod/db-1 .metadata.uid)
prints precious cat "$(disk "$first")/orders/1"
await $patience prints "db-0 db-1" served_by

step "The traffic gate takes the pod out of its Service before removal"
kubectl patch pod db-0 -p '{"metadata": {"finalizers": ["hold.reseat.dev/proof"]}}'
reseat replace db-0 --yes
await $patience prints db-1 served_by
prints precious fetch "$(field pod/db-0 .status.podIP):8080/data/orders/1"
prints "" field pod/db-0 .metadata.deletionTimestamp
kubectl patch pod db-0 --type merge -p '{"metadata": {"finalizers": null}}'

step "Replace gives it an empty disk, and leaves its peer alone"
await $patience prints "" operations_open
second=$(volume_of db-0)
[ "$second" != "$first" ] || fail "db-0 is still on $first"
prints "" kubectl exec db-0 -- ls -A /data
prints "$peer" field pod/db-1 .metadata.uid
await $patience prints "db-0 db-1" served_by

step "Undo brings the file back"
# From here on nothing is kept for long, so that the agent has work.
kubectl patch reseatpolicy db --type merge -p '{"spec": {"keepVolumesFor": "5s"}}'
reseat undo db-0 --yes
await $patience prints "" operations_open
prints "$first" volume_of db-0
prints precious kubectl exec db-0 -- cat /data/orders/1

step "A retire and drain moves it to another node"
retired=$(field pod/db-0 .spec.nodeName)
kubectl label node "$retired" reseat.dev/retire=true
kubectl drain "$retired" --ignore-daemonsets --timeout "${patience}s"
await $patience prints "" operations_open
kubectl rollout status statefulset/db --timeout "${patience}s"
[ "$(field pod/db-0 .spec.nodeName)" != "$retired" ] || fail "db-0 is still on $retired"
prints "" kubectl exec db-0 -- ls -A /data
kubectl label node "$retired" reseat.dev/retire-
kubectl uncordon "$retired"

step "The agent wipes the old disk, which returns to the pool"
for name in "$first" "$second"; do await $patience prints Available field "pv/$name" .status.phase; done
prints "" ls -A "$(disk "$first")"
field "pv/$first" '.metadata.annotations.reseat\.dev/wiped'
echo

step "helm upgrade to a certificate of the user's own"
new_tls=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7)
"${new_tls[@]}" -subj /CN=own-ca -keyout "$pki/own-ca.key" -out "$pki/own-ca.crt" 2>/dev/null
"${new_tls[@]}" -subj /CN=reseat -keyout "$pki/own.key" -out "$pki/own.crt" -CA "$pki/own-ca.crt" -CAkey "$pki/own-ca.key" \
  -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:reseat.reseat-system.svc 2>/dev/null
kubectl -n reseat-system create secret generic own \
  --from-file "tls.crt=$pki/own.crt,tls.key=$pki/own.key,ca.crt=$pki/own-ca.crt"
chart --set certificates.mode=secret,certificates.secret.name=own
await $patience prints 2 kubectl -n reseat-system get deployment reseat -o 'jsonpath={.status.replicas}'
await $patience prints default admission_stamp app=db

step "Uninstall leaves nothing"
# The undo leaves these only if the owner or the binder was slow.
kubectl annotate --overwrite statefulset/db pvc/data-db-0 "reseat.dev/hand-over=$(date -u +%FT%TZ)"
reseat uninstall --yes
helm uninstall reseat --namespace reseat-system --wait
kubectl delete -f "$manifests/namespace.yaml" -f "$manifests/agent/namespace.yaml" --timeout "${patience}s"
await $patience prints "" traces
prints "db-0 db-1" served_by

step "The kustomization installs and goes as well"
overlay=$state/overlay
mkdir "$overlay"
base=$(realpath --relative-to "$overlay" "$manifests")
cat >"$overlay/kustomization.yaml" <<END
resources: ["$base", "$base/agent"]
images: [{name: reseat, newName: localhost/reseat, newTag: proof}]
END
kubectl apply -k "$overlay"
kubectl -n reseat-system rollout status deployment/reseat --timeout "${patience}s"
kubectl apply --server-side -f "$story/policy.yaml"
await $patience prints default admission_stamp app=db
reseat uninstall --yes
kubectl delete -k "$overlay" --timeout "${patience}s"
await $patience prints "" traces

kubectl delete namespace shop --wait=false
step "Proved"
