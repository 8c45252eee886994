# shellcheck shell=bash disable=SC2154
# The scenarios that prove a file of manifests/examples. The story's folder gives its name to that file,
# the namespace, the class, the policy and the set. The story defines what writer.sh asks for.

# shellcheck source=sandbox/real-cluster/stories/writer.sh
source "$story/../writer.sh"
app=${story##*/}
pods=("$app"-{0..2})
wait_flags=(--yes --wait --timeout "$((3 * patience))s")

patch_policy() { kubectl patch reseatpolicy "$app" --type merge -p "{\"spec\": $1}"; }
node_of() { field "pod/$1" .spec.nodeName; }
all_ready() { kubectl wait --for condition=Ready pod "${pods[@]}" --timeout "${patience}s" >/dev/null; }
has_left() { [ "$(volume_of "$1")" != "$2" ]; } # POD VOLUME
labelled_primary() { kubectl get pods --selector role=primary -o 'jsonpath={.items[*].metadata.name}'; }
switchovers() { kubectl get podop -o 'jsonpath={.items[*].status.hooks[?(@.name=="switchover")].name}' | wc -w; }

# An operation on a lost node's pod ends as Refused, and the Pending successor gets a new one.
unfinished() { kubectl get podop -o 'jsonpath={range .items[*]}{.status.phase}{"/"}{.status.reason}{"\n"}{end}' | sed '/^Succeeded/d; /^Refused.PodGone/d'; }

# Installs the recipe as a user would, and starts the workload. It avoids node1, which hosts the control plane.
start_recipe() { # POD-LABELS
  local node number
  # shellcheck disable=SC2119 # It needs no flags.
  chart
  use_namespace "$app"
  kubectl create namespace "$app"
  kubectl create rolebinding reseat-exec --clusterrole reseat-exec --serviceaccount reseat-system:reseat
  kubectl apply -f "$manifests/examples/$app.yaml"
  # The only change: two waits of minutes, which the recipes leave at their defaults.
  patch_policy '{"settleFor": "1s", "nodeLossAfter": "5s"}'
  await "$patience" prints default admission_stamp "$1"
  offer static_class "$app"
  for node in "${nodes[@]:1}"; do
    for number in {1..6}; do folder_volume "node$node-$app-$number"; done
  done | kubectl create -f - >/dev/null
  [ ! -d "$story/scripts" ] || kubectl create configmap scripts --from-file "$story/scripts"
  kubectl create -f "$story/workload.yaml"
  kubectl rollout status "statefulset/$app" --timeout "${patience}s"
}

# The command that docs/recipes.md has a user try first.
questions_pass() {
  local pod
  for pod in "${pods[@]}"; do await "$patience" reseat plan --pod "$pod" --check-hooks; done
  echo "The recipe's questions pass for each pod."
}

begin() { # TITLE
  step "$1"
  acknowledged_before=$(count_acknowledged)
}

survived() {
  await "$patience" prints "" unfinished
  all_ready
  none_lost "${pods[@]}"
  echo "The longest time between two of them was $(longest_pause "$acknowledged_before") s. Switchover hooks so far: $(switchovers)."
}

replace_one() { # POD
  local old
  old=$(volume_of "$1")
  reseat replace "$1" "${wait_flags[@]}"
  has_left "$1" "$old" || fail "$1 is still on $old"
}

roll_all() {
  local pod
  local -A old
  for pod in "${pods[@]}"; do old[$pod]=$(volume_of "$pod"); done
  reseat roll "$app" --yes --timeout "$((3 * patience))s"
  for pod in "${pods[@]}"; do has_left "$pod" "${old[$pod]}" || fail "$pod is still on ${old[$pod]}"; done
}

rebuilt_away_from() { # POD VOLUME
  await "$patience" has_left "$1" "$2"
  await "$patience" prints "" unfinished
  [ "$(node_of "$1")" != "${2%%-*}" ] || fail "$1 is still on ${2%%-*}"
}

# Disconnects the node and deletes its Node, as a cloud controller would. Reconnects it once the pod is replaced.
lose_node_of() { # POD
  local old node
  old=$(volume_of "$1")
  node=${old%%-*}
  for number in 1 2 3; do offer folder_volume "node1-$app-$number"; done
  kubectl get node "$node" -o json >"$state/lost-node.json"
  ip link set "veth${node#node}" down
  kubectl delete node "$node"
  rebuilt_away_from "$1" "$old"
  survived
  ip link set "veth${node#node}" up
  # A kubelet registers only when it starts.
  kubectl create -f "$state/lost-node.json"
  await "$patience" lease_renewed_after "$node" "$(date -u +%FT%T)"
}
lease_renewed_after() { [[ $(kubectl get lease "$1" --namespace kube-node-lease -o 'jsonpath={.spec.renewTime}') > $2 ]]; }

retire_node_of() { # POD
  local old node
  old=$(volume_of "$1")
  node=${old%%-*}
  kubectl label node "$node" reseat.dev/retire=true
  kubectl drain "$node" --ignore-daemonsets --timeout "${patience}s"
  rebuilt_away_from "$1" "$old"
  survived
  kubectl label node "$node" reseat.dev/retire-
  kubectl uncordon "$node"
}

strip_hooks() { patch_policy '{"hooks": null, "primary": null}'; }
strip_roles() { patch_policy '{"primary": {"guess": false}}'; }

proved() {
  kubectl delete namespace "$app" --wait=false
  step "Proved"
}
