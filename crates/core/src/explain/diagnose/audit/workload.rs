//! What makes a pod, as a person names it.

use super::Subject;
use crate::world::views::{Deployment, Pod, StatefulSet};
use crate::world::{Kind, World, words};

pub fn of<'a>(world: &'a World, pod: &'a Pod) -> Subject<'a> {
    let namespace = &pod.meta.namespace;
    let Some(owner) = &pod.meta.owner else {
        return Subject::of(pod);
    };
    let hash = (pod.meta.labels.get("pod-template-hash")).filter(|_| owner.kind == "ReplicaSet");
    let (object, meta) =
        match hash.and_then(|hash| owner.name.strip_suffix(hash)?.strip_suffix('-')) {
            Some(name) => (
                words::object(Kind::Deployment, name),
                world.get::<Deployment>(namespace, name).map(|it| &it.meta),
            ),
            None if owner.is_stateful_set() => (
                words::object(Kind::StatefulSet, &owner.name),
                world
                    .get::<StatefulSet>(namespace, &owner.name)
                    .map(|it| &it.meta),
            ),
            // An owner of any other kind is not read, so its pod's annotations stand in.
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
