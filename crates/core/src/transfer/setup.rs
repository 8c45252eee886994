//! Creates the staging PVCs and the movers, and detects a mover that is stuck or lost.

use std::net::IpAddr;

use serde_json::Value;

use super::{Failure, MOVER_TIMEOUT, Transfer, names};
use crate::world::views::{Claim, Node, Pod, PodPhase, View, Volume};
use crate::world::{Effect, Next, Text, Verdict};
use crate::{nudge, volume};
use reseat_api::mover::End;
use reseat_api::{CopyMode, Duration, PinnedClaim, Reason};

const SCHEDULED_WITHIN: Duration = Duration::seconds(5);
const SLOW_AFTER: Duration = Duration::seconds(120);

/// What depends on the purpose of the copy.
pub trait Manifests {
    /// The PVC through which the receiver writes the copy of `claim`.
    fn staging_claim(&self, claim: &str) -> Option<Value>;

    fn mover(&self, end: End) -> Value;

    /// Fails if the PV that a staging PVC got is not suitable.
    fn check_target(&self, volume: &Volume) -> Result<(), Verdict>;
}

impl Transfer<'_> {
    /// None once the movers run, on PVs that are reserved as copies. In a cold transfer the sender comes later.
    pub fn set_up(self, manifests: &impl Manifests) -> Result<Option<Next>, Failure> {
        let (world, operation) = (self.inputs.world, self.operation);
        self.check_target_node()?;
        for pin in &operation.status.claims {
            if let Some(next) = self.stage(pin, manifests)? {
                return Ok(Some(next));
            }
        }
        // Two receivers must never write to one PV.
        let is_current = |pod: &Pod| {
            End::BOTH
                .iter()
                .any(|end| pod.meta.name == names::pod_name(operation, *end))
        };
        if let Some(old) = world
            .movers_of::<Pod>(operation)
            .find(|pod| !is_current(pod))
        {
            let message = format!("waiting for the earlier mover {} to stop", old.meta.name);
            return Ok(Some(match old.meta.deleting {
                true => self
                    .within_timeout(Verdict::new(Reason::MoverPending, message))?
                    .into(),
                false => Effect::Delete(old.pin()).into(),
            }));
        }
        if let Some(next) = self.start_movers(manifests)? {
            return Ok(Some(next));
        }
        let is_staged = |pin: &&PinnedClaim| {
            self.target(pin)
                .is_some_and(|pv| volume::copy::is_for(pv, operation))
        };
        let Some(unbound) = operation.status.claims.iter().find(|pin| !is_staged(pin)) else {
            return Ok(None);
        };
        let message = format!(
            "waiting for claim {} to be bound",
            names::staging_name(operation, &unbound.name)
        );
        Ok(Some(
            self.within_timeout(Verdict::new(Reason::MoverPending, message))?
                .into(),
        ))
    }

    /// The movers that run from the start.
    pub fn early_movers(self) -> &'static [End] {
        match self.copy.mode {
            CopyMode::Cold => &[End::Receiver],
            CopyMode::Live | CopyMode::Unused => &[End::Receiver, End::Sender],
        }
    }

    fn start_movers(self, manifests: &impl Manifests) -> Result<Option<Next>, Failure> {
        let (copy, ends) = (self.copy, self.early_movers());
        // A mover that goes missing later is a failure.
        let is_starting = !copy.paired && !copy.warm;
        if let Some(&end) = ends
            .iter()
            .find(|end| is_starting && self.mover(**end).is_none())
        {
            if end == End::Sender {
                self.check_source_node()?;
            }
            return Ok(Some(self.create(end, manifests.mover(end)).into()));
        }
        let to = self
            .mover(End::Receiver)
            .and_then(|pod| pod.node.as_deref());
        if let Some(to) = to.filter(|to| copy.to.as_deref() != Some(to)) {
            return Ok(Some(self.record(None, |copy| copy.to = Some(to.into()))));
        }
        for &end in ends {
            if let (Err(verdict), Some(pod)) = (self.address(end)?, self.mover(end)) {
                let verdict = self.within_timeout(verdict)?;
                let due = SCHEDULED_WITHIN.after(pod.meta.created);
                return Ok(Some(
                    match nudge::scheduler(self.inputs, self.operation, pod, verdict) {
                        Next::Wait(verdict, None) if self.inputs.now < due => {
                            Next::Wait(verdict, Some(due))
                        }
                        next => next,
                    },
                ));
            }
        }
        Ok(None)
    }

    pub fn check_target_node(self) -> Result<(), Verdict> {
        self.check_node(self.copy.to.as_ref(), "going to")
    }

    /// A sender on a lost node would be garbage collected and created again, endlessly.
    pub(super) fn check_source_node(self) -> Result<(), Verdict> {
        self.check_node(self.copy.from.as_ref(), "coming from")
    }

    fn check_node(self, node: Option<&String>, direction: &str) -> Result<(), Verdict> {
        let world = self.inputs.world;
        let is_lost = |name: &&String| {
            !world.is_blind_to_nodes && world.get("", name).is_none_or(Node::is_out_of_service)
        };
        node.filter(is_lost).map_or(Ok(()), |node| {
            let message = format!("node {node}, which the data was {direction}, is lost");
            Err(Verdict::new(Reason::MoverFailed, message))
        })
    }

    fn target(&self, pin: &PinnedClaim) -> Option<&Volume> {
        (pin.copy.as_ref()).and_then(|pv| self.inputs.world.exact("", &pv.name, &pv.uid))
    }

    /// The next write for one new PV: create its staging PVC, reserve the PV, record it.
    fn stage(self, pin: &PinnedClaim, manifests: &impl Manifests) -> Result<Option<Next>, Verdict> {
        let (world, operation, target) = (self.inputs.world, self.operation, self.target(pin));
        let (namespace, name) = (
            &operation.meta.namespace,
            names::staging_name(operation, &pin.name),
        );
        let failed = |message: String| Err(Verdict::new(Reason::CopyFailed, message));
        let staging = names::find::<Claim>(world, operation, &name);
        let was_staged =
            self.copy.pass > 0 || target.is_some_and(|pv| volume::copy::is_for(pv, operation));
        if staging.map_or(was_staged, |pvc| pvc.meta.deleting) {
            return failed(format!("the staging claim {name} was deleted"));
        }
        let is_available = |pv: &Volume| {
            !pv.meta.deleting && (pv.claim_ref.is_none() || pv.names(namespace, &name))
        };
        if let Some(lost) = pin
            .copy
            .as_ref()
            .filter(|_| !target.is_some_and(is_available))
        {
            return failed(format!("the new volume {} was deleted or taken", lost.name));
        }
        let Some(staging) = staging else {
            let (namespace, name) = (namespace.clone(), Text::from(&name));
            let create = |manifest| {
                Effect::CreateClaim {
                    namespace,
                    name,
                    manifest,
                }
                .into()
            };
            return Ok(manifests.staging_claim(&pin.name).map(create));
        };
        let Some(volume) = world.volume_of(staging) else {
            return Ok(None);
        };
        if volume::sharers(world, volume).next().is_some()
            || !volume::copy::is_for(volume, operation) && volume::holds_old_data(world, volume)
        {
            let message = format!(
                "the new volume {} is not an empty disk: it holds replaced data, or shares its storage with another volume",
                volume.meta.name
            );
            return Err(Verdict::new(Reason::StorageShared, message));
        }
        manifests.check_target(volume)?;
        if let Some(mark) = volume::copy::mark(volume, operation, staging) {
            return Ok(Some(mark.into()));
        }
        let (claim, copy) = (pin.name.clone(), Some(volume.meta.pinned()));
        Ok((pin.copy != copy).then(|| {
            Next::Record(
                Box::new(move |status| {
                    let pins = status.claims.iter_mut().filter(|pin| pin.name == claim);
                    pins.for_each(|pin| pin.copy = copy.clone());
                }),
                None,
            )
        }))
    }

    pub(super) fn create(self, end: End, manifest: Value) -> Effect {
        Effect::CreateMover {
            namespace: self.operation.meta.namespace.clone(),
            name: Text::from(&names::pod_name(self.operation, end)),
            manifest,
        }
    }

    /// The mover's address, or else what it still waits for.
    pub fn address(self, end: End) -> Result<Result<IpAddr, Verdict>, Failure> {
        let (now, name) = (self.inputs.now, names::pod_name(self.operation, end));
        let what = format!("the {} {name}", end.as_str());
        let Some(pod) = self.mover(end).filter(|pod| !pod.meta.deleting) else {
            return Err(Failure::MoverLost(format!("{what} was deleted")));
        };
        if pod.is_finished() {
            let exit = pod.exit.as_deref().unwrap_or("no reason is given");
            return Err(Failure::MoverLost(format!("{what} has ended ({exit})")));
        }
        if let Some(address) = pod.ip.filter(|_| pod.phase == PodPhase::Running) {
            return Ok(Ok(address));
        }
        let stuck = |cause: String| Verdict::new(Reason::MoverStuck, format!("{what} {cause}"));
        let is_slow = now >= SLOW_AFTER.after(pod.meta.created);
        let unschedulable =
            (pod.unschedulable.as_ref()).filter(|_| is_slow || self.has_no_room(end));
        Ok(Err(match (&pod.fault, unschedulable) {
            (Some(fault), _) => stuck(format!("cannot start ({}): {}", fault.reason, fault.detail)),
            (_, Some(why)) => stuck(format!("has no node: {why}")),
            _ if is_slow && end == End::Sender => stuck("has not started; reseat why quotes its Events, and if the volume allows no second mount, move it with --cold".into()),
            _ if is_slow => stuck("has not started; reseat why quotes its Events".into()),
            _ => Verdict::new(Reason::MoverPending, format!("waiting for {what} to start")),
        }))
    }

    /// Whether the scheduler finds no node for the mover. A PVC that is new, or about to be bound, keeps a
    /// pod unschedulable for a moment too.
    pub fn has_no_room(self, end: End) -> bool {
        self.mover(end).is_some_and(|pod| {
            (pod.unschedulable.as_ref()).is_some_and(|why| !why.contains("unbound"))
                && self.inputs.now >= SCHEDULED_WITHIN.after(pod.meta.created)
        })
    }

    /// Whether the volume seems to allow no second mount. The kubelet reports that only in Events, and leaves the
    /// sender Pending. The running receiver shows that the image is not the cause.
    pub fn is_second_mount_stuck(self) -> bool {
        let is_stuck = |pod: &Pod| {
            pod.phase == PodPhase::Pending
                && pod.node.is_some()
                && pod.fault.is_none()
                && self.inputs.now >= SLOW_AFTER.after(pod.meta.created)
        };
        self.copy.mode == CopyMode::Live
            && self.copy.pass == 0
            && self.mover(End::Sender).is_some_and(is_stuck)
            && (self.mover(End::Receiver)).is_some_and(|pod| pod.phase == PodPhase::Running)
    }

    /// Returns the reason to wait, or fails if the wait has been too long.
    fn within_timeout(self, verdict: Verdict) -> Result<Verdict, Verdict> {
        let since = self.copy.updated_at.max(self.inputs.world.leading_since);
        if self.inputs.now < MOVER_TIMEOUT.after(since) {
            return Ok(verdict);
        }
        let message = format!("after {MOVER_TIMEOUT}: {}", verdict.message);
        Err(Verdict::new(Reason::MoverFailed, message))
    }
}
