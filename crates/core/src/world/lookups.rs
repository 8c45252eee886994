//! The ways to find objects in a [`World`]. Each lookup is [`record`]ed.

use std::cmp::Reverse;

use super::record::{self, Topic};
use super::views::{
    Claim, Class, Host, Node, Object, Operation, Owner, Pod, Policy, StatefulSet, View, Volume,
};
use super::{Kind, Read, Scale, Text, World};
use reseat_api::{Selector, keys};

impl World {
    pub fn get<V: View>(&self, namespace: &str, name: &str) -> Option<&V> {
        self.object(V::KIND, namespace, name).and_then(V::within)
    }

    /// The object of this name, only if it also has this UID.
    pub fn exact<V: View>(&self, namespace: &str, name: &str, uid: &str) -> Option<&V> {
        (self.get::<V>(namespace, name)).filter(|view| view.meta().uid == uid)
    }

    /// Unlike [`Self::get`], this also finds an undecodable object. Use it to conclude "gone".
    pub fn object(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Object> {
        let object = self.table(kind).get(namespace, name);
        record::name(kind, namespace, name, object.map(Object::meta));
        object
    }

    pub fn exists(&self, kind: Kind, namespace: &str, name: &str, uid: &str) -> bool {
        (self.object(kind, namespace, name)).is_some_and(|object| object.meta().uid == uid)
    }

    /// Records a lookup by name, for an object that was found in another way.
    pub fn depend_on<V: View>(&self, view: &V) {
        let meta = view.meta();
        record::name(V::KIND, &meta.namespace, &meta.name, Some(meta));
    }

    /// In order of namespace and name. An empty namespace is the whole cluster.
    pub fn all<'a, V: View>(&'a self, namespace: &str) -> impl Iterator<Item = &'a V> + use<'a, V> {
        self.objects(V::KIND, namespace).filter_map(V::within)
    }

    pub fn objects<'a>(
        &'a self,
        kind: Kind,
        namespace: &str,
    ) -> impl Iterator<Item = &'a Object> + use<'a> {
        match namespace {
            "" => record::watch(Topic::Any(kind, "")),
            _ => record::scan(|| Read::all(kind, namespace)),
        }
        self.table(kind).iter(namespace)
    }

    fn unrecorded<'a, V: View>(
        &'a self,
        namespace: &str,
    ) -> impl Iterator<Item = &'a V> + use<'a, V> {
        self.table(V::KIND).iter(namespace).filter_map(V::within)
    }

    pub fn pods_matching<'a, 's>(
        &'a self,
        namespace: &Text,
        selector: &'s Selector,
    ) -> impl Iterator<Item = &'a Pod> + use<'a, 's> {
        record::scan(|| Read::Selected(Kind::Pod, namespace.clone(), selector.clone()));
        (self.unrecorded::<Pod>(namespace)).filter(|pod| pod.meta.matches(selector))
    }

    /// The pods, or the PVCs, that a Move has created.
    pub fn movers_of<'a, V: View>(
        &'a self,
        operation: &'a Operation,
    ) -> impl Iterator<Item = &'a V> {
        let (namespace, uid) = (&operation.meta.namespace, &operation.meta.uid);
        record::watch(Topic::MoversOf(uid));
        record::require_fresh(|| {
            Read::Selected(V::KIND, namespace.clone(), Selector::having(keys::MOVER))
        });
        (self.unrecorded::<V>(namespace)).filter(move |view| view.meta().is_owned_by(uid))
    }

    /// Whether the pods of this namespace are known. Nothing that involves them is decided before.
    pub fn has_pods_of(&self, namespace: &str) -> bool {
        let is_known = (self.pod_namespaces.as_ref()).is_none_or(|held| held.contains(namespace));
        if !is_known {
            record::watch(Topic::Scope(namespace));
        }
        is_known
    }

    /// What an owner other than a StatefulSet wants, as last read.
    pub fn scale(&self, namespace: &Text, owner: &Owner) -> Option<&Scale> {
        record::poll(|| Read::Scale(namespace.clone(), owner.clone()));
        self.scales.get(&owner.uid)
    }

    pub fn has_policies(&self, namespace: &str) -> bool {
        record_policy_specs(namespace);
        self.unrecorded::<Policy>(namespace).next().is_some()
    }

    /// The policies of all namespaces. Only their specs are watched.
    pub fn all_policies(&self) -> impl Iterator<Item = &Policy> {
        record::watch(Topic::PolicySpecs);
        self.unrecorded("")
    }

    /// The pods that are on a node. This is neither watched nor read again.
    pub fn scheduled_pods(&self) -> impl Iterator<Item = (&Pod, &Text)> {
        (self.unrecorded::<Pod>("")).filter_map(|pod| Some((pod, pod.node.as_ref()?)))
    }

    /// The policies that select an object with these labels, in order of name. Only their specs are
    /// watched: before reading a status, call [`Self::depend_on`].
    pub fn policies_selecting<'l>(
        &self,
        namespace: &str,
        label: impl Fn(&str) -> Option<&'l str>,
    ) -> Vec<&Policy> {
        record_policy_specs(namespace);
        self.policies.selecting(namespace, label)
    }

    /// The policy that the operation runs under, once it is pinned.
    pub fn policy_of(&self, operation: &Operation) -> Option<&Policy> {
        self.get(&operation.meta.namespace, &operation.status.policy)
    }

    pub fn has_slot(&self, operation: &Operation) -> bool {
        (self.policy_of(operation)).is_some_and(|policy| policy.has_slot(operation))
    }

    /// The operations, open or not, that run under this policy. For the defaults, those on one owner's pods.
    pub fn operations_of<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = &'a Operation> {
        let (namespace, name) = (&policy.meta.namespace, &policy.meta.name);
        record::watch(Topic::OperationsOf(namespace, name));
        record::require_fresh(|| Read::all(Kind::Operation, namespace));
        (self.unrecorded::<Operation>(namespace)).filter(move |op| {
            *name == op.status.policy
                && (!policy.is_defaults() || op.has_owner(policy.meta.owner.as_deref()))
        })
    }

    /// The operations, open or not, on pods of this name.
    pub fn operations_on(&self, namespace: &Text, pod: &Text) -> impl Iterator<Item = &Operation> {
        record::require_fresh(|| Read::all(Kind::Operation, namespace));
        self.referrers(namespace, pod, namespace.clone())
    }

    /// It may be undecodable.
    pub fn operation_with_uid(&self, namespace: &str, uid: &str) -> Option<&Object> {
        record::watch(Topic::Operation(uid));
        let found = (self.table(Kind::Operation).iter(namespace)).find(|op| op.meta().uid == uid);
        record::require_fresh(|| match found {
            Some(op) => Read::one(Kind::Operation, namespace, &op.meta().name),
            None => Read::all(Kind::Operation, namespace),
        });
        found
    }

    /// The pods that use the PVC, without the movers that copy it.
    pub fn pods_mounting(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &Pod> {
        self.pods_holding(namespace, claim)
            .filter(|pod| pod.meta.mover_of().is_none())
    }

    /// The pods that block the PVC's deletion.
    pub fn pods_holding(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &Pod> {
        self.referrers(namespace, claim, namespace.clone())
    }

    /// The PVs whose `claimRef` has this namespace and name: bound, released or reserved.
    pub fn volumes_naming(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &Volume> {
        self.referrers(namespace, claim, Text::default())
    }

    /// The API server has no such index, so only the objects that are found can be read again.
    fn referrers<'a, V: View>(
        &'a self,
        namespace: &Text,
        name: &Text,
        own_namespace: Text,
    ) -> impl Iterator<Item = &'a V> + use<'a, V> {
        record::watch(Topic::RefersTo(V::KIND, namespace, name));
        let first = (V::KIND, namespace.clone(), name.clone(), Text::default());
        (self.references.range(first.clone()..))
            .take_while(move |entry| (entry.0, &entry.1, &entry.2) == (first.0, &first.1, &first.2))
            .filter_map(move |entry| self.table(V::KIND).get(&own_namespace, &entry.3))
            .map(|object| (object, object.meta()))
            .filter_map(|(object, meta)| {
                record::reread(V::KIND, &meta.namespace, &meta.name, Some(meta));
                V::within(object)
            })
    }

    /// The other PVs whose storage is this one's, lies inside it or contains it.
    pub fn volumes_overlapping<'a>(
        &'a self,
        volume: &'a Volume,
    ) -> impl Iterator<Item = &'a Volume> {
        let names = (volume.location()).map(|location| self.locations.overlapping(&location));
        (names.into_iter().flatten())
            .filter(|name| **name != volume.meta.name)
            .filter_map(|name| self.get("", name))
    }

    pub fn claims_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        (pod.claims.iter()).filter_map(|name| self.get(&pod.meta.namespace, name))
    }

    /// The PV bound to this very PVC. Kubernetes writes the PV's side of a binding first.
    pub fn volume_of(&self, claim: &Claim) -> Option<&Volume> {
        let named = (claim.volume.as_ref()).and_then(|name| self.get::<Volume>("", name));
        named.filter(|pv| pv.is_bound_to(claim)).or_else(|| {
            (self.referrers::<Volume>(&claim.meta.namespace, &claim.meta.name, Text::default()))
                .find(|pv| pv.is_bound_to(claim))
        })
    }

    /// The name of the PV that the PVC has, or is about to get.
    pub fn volume_name_of<'a>(&'a self, claim: &'a Claim) -> Option<&'a str> {
        let bound = self.volume_of(claim).map(|volume| &*volume.meta.name);
        bound.or(claim.volume.as_deref())
    }

    pub fn node_of(&self, pod: &Pod) -> Option<&Node> {
        self.get("", pod.node.as_ref()?)
    }

    /// The class that a PVC gets if it names none: of several defaults, the newest.
    pub fn default_class(&self) -> Option<&Class> {
        let defaults = self.all::<Class>("").filter(|class| class.is_default());
        defaults.max_by_key(|class| (class.meta.created, Reverse(&class.meta.name)))
    }

    /// Every node that has the host's label.
    pub fn nodes_at<'a, 'h>(
        &'a self,
        host: &'h Host,
    ) -> impl Iterator<Item = &'a Node> + use<'a, 'h> {
        record::scan(|| host.read());
        self.unrecorded::<Node>("").filter(|node| host.is(node))
    }

    /// The node that is this host; of several, one that is in service.
    pub fn node_at(&self, host: &Host) -> Option<&Node> {
        (self.get::<Node>("", &host.value))
            .filter(|node| host.is(node) && !node.is_out_of_service())
            .or_else(|| {
                self.nodes_at(host)
                    .min_by_key(|node| node.is_out_of_service())
            })
    }

    /// No Node is this host. One that cannot be decoded might be.
    pub fn is_host_gone(&self, host: &Host) -> bool {
        self.node_at(host).is_none()
            && (self.objects(Kind::Node, "")).all(|node| matches!(node, Object::Node(_)))
    }

    /// The host's node is gone, or tainted as out of service.
    pub fn is_host_lost(&self, host: &Host) -> bool {
        (self.node_at(host)).map_or_else(|| self.is_host_gone(host), Node::is_out_of_service)
    }

    pub fn stateful_set(&self, namespace: &str, owner: &Owner) -> Option<&StatefulSet> {
        (owner.is_stateful_set()).then(|| self.exact(namespace, &owner.name, &owner.uid))?
    }

    /// Ready, on a node that is Ready too. After its node is lost, a pod stays marked Ready for a while.
    pub fn is_healthy(&self, pod: &Pod) -> bool {
        let serves = |node: &Node| node.ready && !node.is_out_of_service();
        pod.is_ready() && !pod.is_gate_closed() && self.node_of(pod).is_some_and(serves)
    }
}

fn record_policy_specs(namespace: &str) {
    record::watch(Topic::Scope(namespace));
    record::require_fresh(|| Read::all(Kind::Policy, namespace));
}
