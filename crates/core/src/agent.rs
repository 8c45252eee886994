//! Whether this node's agent should wipe a PV now, as far as the API server can say.
//!
//! The controller's order is only a request. Its conditions are checked again here, because the
//! order may be old, and because whoever can annotate a PV could have written it.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::stored::volume::{State, Wipe, WipeOrder};
use crate::volume::{Reclaim, check_machine_is, is_kept};
use crate::world::views::{Claim, ClaimRef, Node, Object, Pod, View, Volume, VolumePhase};
use crate::world::{Kind, Ref, Text, World};

/// Which agent this is.
#[derive(Clone, Debug)]
pub struct Identity {
    pub node: String,
    pub controller_id: String,
}

/// A PersistentVolume's name, and its path on this node.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedPath {
    pub name: String,
    pub path: PathBuf,
}

#[derive(Debug, PartialEq)]
pub enum Plan {
    /// No order, or not one for this agent.
    Nothing,
    WaitUntil(Timestamp),
    /// The order is this agent's, and following it would be unsafe.
    Refuse(Ref, String),
    Wipe(Job),
}

#[derive(Debug, PartialEq)]
pub struct Job {
    pub volume: Ref,
    /// The PVC whose data is wiped.
    pub claim: ClaimRef,
    pub claim_uid: Text,
    pub place: NamedPath,
    /// Every other PV with a path that this node may have.
    pub neighbours: Vec<NamedPath>,
}

pub fn decide(world: &World, me: &Identity, name: &str, now: Timestamp) -> Plan {
    let (Some(volume), Some(node)) = (world.get::<Volume>("", name), world.get("", &me.node))
    else {
        return Plan::Nothing;
    };
    let (Some(claim), Some(claim_uid), Some(place)) =
        (&volume.claim_ref, volume.claim_uid(), place(volume))
    else {
        return Plan::Nothing;
    };
    let State { order, wipe, .. } = volume.state();
    let may_wipe = volume.is_retained() && !volume.meta.deleting && !is_kept(volume);
    if !may_wipe || wipe == Wipe::Done || !is_mine(world, me, node, volume) {
        return Plan::Nothing;
    }
    match order {
        WipeOrder::Current(Ok(due)) if due <= now => {}
        WipeOrder::Current(Ok(due)) => return Plan::WaitUntil(due),
        WipeOrder::Current(Err(invalid)) => return Plan::Refuse(volume.pin(), invalid),
        _ => return Plan::Nothing,
    }
    if let Err(verdict) = check_machine_is(world, volume, node) {
        return Plan::Refuse(volume.pin(), verdict.message);
    }
    if let Some(obstacle) = obstacle(world, node, claim, claim_uid) {
        return Plan::Refuse(volume.pin(), obstacle);
    }
    let neighbours = (world.all::<Volume>(""))
        .filter(|other| other.meta.name != name && other.is_reachable_from(node))
        .filter_map(self::place);
    Plan::Wipe(Job {
        volume: volume.pin(),
        claim: claim.clone(),
        claim_uid: claim_uid.into(),
        place,
        neighbours: neighbours.collect(),
    })
}

/// The PV, if this agent would wipe it one day, and a PVC has it or could bind it.
pub fn observed<'a>(world: &'a World, me: &Identity, name: &str) -> Option<&'a Volume> {
    let (volume, node) = (world.get::<Volume>("", name)?, world.get("", &me.node)?);
    let is_observed = matches!(volume.phase, VolumePhase::Available | VolumePhase::Bound)
        && !matches!(volume.state().order, WipeOrder::Current(_))
        && volume.path.is_some()
        && is_mine(world, me, node, volume)
        && check_machine_is(world, volume, node).is_ok();
    is_observed.then_some(volume)
}

impl Job {
    /// The PV as it is now, while it still carries this job's mark and nothing can bind it.
    pub fn marked<'a>(&self, world: &'a World) -> Option<&'a Volume> {
        let volume: &Volume = world.exact("", &self.volume.name, &self.volume.uid)?;
        (volume.claim_uid() == Some(&self.claim_uid) && volume.state().wipe == Wipe::Running)
            .then_some(volume)
    }
}

fn place(volume: &Volume) -> Option<NamedPath> {
    Some(NamedPath {
        name: volume.meta.name.to_string(),
        path: volume.path.as_deref()?.into(),
    })
}

fn is_mine(world: &World, me: &Identity, node: &Node, volume: &Volume) -> bool {
    volume.host.as_ref().is_some_and(|host| host.is(node))
        && matches!(Reclaim::of(world, volume, &me.controller_id), Ok(Some(class)) if class.mode.wipes())
}

fn obstacle(world: &World, node: &Node, claim: &ClaimRef, claim_uid: &str) -> Option<String> {
    let ClaimRef {
        namespace, name, ..
    } = claim;
    // For a wipe in place reseat holds the name of a deleted PVC that no pod uses any more.
    let is_only_a_name = world
        .exact(namespace, name, claim_uid)
        .is_some_and(Claim::is_only_held);
    if world.exists(Kind::Claim, namespace, name, claim_uid) && !is_only_a_name {
        return Some(format!("its claim {namespace}/{name} still exists"));
    }
    // One that cannot be read might share the path, or use the PVC.
    let mut relevant = world
        .objects(Kind::Volume, "")
        .chain(world.objects(Kind::Pod, namespace));
    if let Some(object) = relevant.find(|object| matches!(object, Object::Undecodable(_))) {
        return Some(format!(
            "{} {} cannot be read",
            object.kind().name(),
            object.meta().name
        ));
    }
    // A successor names the same PVC. Only a pod that ran before the new one existed has the old.
    let namesake = world
        .get::<Claim>(namespace, name)
        .filter(|claim| claim.meta.uid != claim_uid)
        .map(|claim| claim.meta.created);
    let has_old_claim = |pod: &Pod| {
        namesake
            .is_none_or(|new| pod.meta.created < new && pod.ready_since.is_some_and(|at| at < new))
    };
    let runs_here = |pod: &Pod| pod.node.as_ref() == Some(&node.meta.name) && !pod.is_finished();
    let user = world
        .pods_mounting(namespace, name)
        .find(|pod| runs_here(pod) && has_old_claim(pod))?;
    Some(format!("pod {namespace}/{} still uses it", user.meta.name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::views::Meta;

    /// Whether a pod, created and Ready at these seconds, holds up the wipe of the old `data`.
    fn blocks(created: i64, ready: Option<i64>, new_claim: Option<i64>) -> bool {
        let at = |second| Timestamp::from_second(second).unwrap();
        let meta = |name: &str, created| Meta {
            namespace: "shop".into(),
            name: name.into(),
            uid: "new".into(),
            version: 1,
            created: at(created),
            ..Meta::default()
        };
        let node = Node {
            meta: meta("here", 0),
            ..Node::default()
        };
        let mut world = World::default();
        world.put(Pod {
            meta: meta("db-0", created),
            node: Some("here".into()),
            claims: ["data".into()].into(),
            ready_since: ready.map(at),
            ..Pod::default()
        });
        if let Some(created) = new_claim {
            world.put(Claim {
                meta: meta("data", created),
                ..Claim::default()
            });
        }
        let claim = ClaimRef {
            namespace: "shop".into(),
            name: "data".into(),
            uid: None,
        };
        obstacle(&world, &node, &claim, "old").is_some()
    }

    #[test]
    fn a_pod_that_outlived_its_claim_holds_up_the_wipe() {
        assert!(blocks(10, None, None));
        assert!(blocks(10, Some(11), Some(20)));
    }

    #[test]
    fn a_successor_does_not_even_if_it_came_before_its_claim() {
        assert!(!blocks(21, Some(22), Some(20)));
        assert!(!blocks(19, Some(22), Some(20)));
        assert!(!blocks(19, None, Some(20)));
    }
}
