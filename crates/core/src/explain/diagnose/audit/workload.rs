//! Finds the workload that a pod belongs to.

use super::Subject;
use crate::world::views::{Deployment, Pod, StatefulSet, View};
use crate::world::{Kind, World, words};

pub fn of<'a>(world: &'a World, pod: &'a Pod) -> Subject<'a> {
    let namespace = &pod.meta.namespace;
    let Some(owner) = &pod.meta.owner else {
        return Subject::of(pod);
    };
    let hash = (pod.meta.labels.get("pod-template-hash")).filter(|_| owner.kind == "ReplicaSet");
    let deployment = hash.and_then(|hash| owner.name.strip_suffix(hash)?.strip_suffix('-'));
    let (object, meta) = match deployment {
        Some(name) => (
            words::object(Kind::Deployment, name),
            world.get::<Deployment>(namespace, name).map(View::meta),
        ),
        None if owner.is_stateful_set() => (
            words::object(Kind::StatefulSet, &owner.name),
            (world.get::<StatefulSet>(namespace, &owner.name)).map(View::meta),
        ),
        // Owners of other kinds are not read, so use the pod's annotations.
        None => (
            format!("{}/{}", owner.kind.to_lowercase(), owner.name),
            Some(&pod.meta),
        ),
    };
    Subject {
        object,
        namespace: namespace.clone(),
        meta,
    }
}
