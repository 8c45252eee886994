//! Lists the PVs that reseat keeps or has yet to reclaim, and predicts the effect of `reseat drop`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::explain::forecast::{self, Installation, Survey, Unread};
use crate::operation::volumes_restored_by;
use crate::placement::{is_spare, is_static_class};
use crate::stored::volume::{Data, keep_until, replaced_at};
use crate::volume::{self, early_end};
use crate::world::views::{Assigned, Class, Volume, VolumePhase};
use crate::world::{Step, Text, Verdict};
use reseat_api::Reason;

#[derive(Serialize)]
pub struct Inventory {
    /// None means all namespaces.
    pub namespace: Option<String>,
    pub volumes: Vec<Held>,
    /// The static classes of those PVs.
    pub pools: Vec<Pool>,
    pub warnings: Vec<String>,
    pub unread: Vec<Unread>,
    #[serde(skip)]
    pub now: Timestamp,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    pub volume: Text,
    /// The PVC whose data the PV holds.
    pub namespace: Text,
    pub claim: Text,
    pub bytes: u64,
    pub class: Text,
    pub node: Option<Text>,
    pub state: State,
    /// None once it is no longer kept.
    pub keep_until: Option<Timestamp>,
    pub reason: Option<Reason>,
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum State {
    Kept,
    WipePending,
    Wiping,
    /// It is about to be reclaimed, according to its reclaim policy or its class.
    Released,
    /// It stays until a person acts.
    Stuck,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub class: Text,
    pub in_use: usize,
    pub kept: usize,
    pub spare: usize,
    /// Released, reserved or being wiped.
    pub other: usize,
}

/// What `reseat drop` is about to do, or has done.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dropping {
    #[serde(flatten)]
    pub held: Held,
    pub replaced_at: Option<Timestamp>,
    /// When the PV is released, if that must wait for the outcome of the successor.
    pub not_before: Option<Timestamp>,
    pub afterwards: &'static str,
    pub dropped: bool,
    pub warnings: Vec<String>,
    pub unread: Vec<Unread>,
}

fn managing_instance<'a>(survey: &'a Survey, volume: &Volume) -> Option<&'a Installation> {
    let class = || {
        survey
            .world
            .get::<Class>("", &volume.class)?
            .controller_id()
    };
    survey.installation(volume.controller_id().or_else(class)?)
}

impl Held {
    fn of(survey: &Survey, volume: &Volume) -> Self {
        let claim = volume::claim_of_data(&survey.world, volume).unwrap_or_default();
        let step = managing_instance(survey, volume).map(|installation| {
            volume::decide(survey.inputs(installation), &volume.meta.name).step
        });
        let verdict = match step {
            Some(Step::Wait(notice)) => Some(notice.verdict),
            _ => None,
        };
        let (reason, is_kept) = (
            verdict.as_ref().map(|verdict| verdict.reason),
            volume::is_kept(volume),
        );
        Self {
            volume: volume.meta.name.clone(),
            namespace: claim.namespace,
            claim: claim.name,
            bytes: volume.bytes,
            class: volume.class.clone(),
            node: volume.host.as_ref().map(|host| host.value.clone()),
            state: match reason {
                Some(reason) if reason.is_warning() => State::Stuck,
                _ if is_kept => State::Kept,
                Some(Reason::Wiping) => State::Wiping,
                Some(Reason::WipeScheduled | Reason::WaitingForAgent) => State::WipePending,
                _ => State::Released,
            },
            keep_until: keep_until(volume).filter(|_| is_kept),
            reason,
            message: verdict.map(|verdict| verdict.message),
        }
    }
}

impl Inventory {
    /// An empty namespace means all namespaces.
    pub fn of(survey: &Survey, namespace: &str) -> Self {
        let world = &survey.world;
        let is_held = |volume: &&Volume| {
            let is_replaced = !matches!(volume.state().data, Data::Current);
            let is_in_view = || {
                namespace.is_empty()
                    || volume::claim_of_data(world, volume)
                        .is_some_and(|claim| claim.namespace == namespace)
            };
            (volume::is_kept(volume)
                || volume.is_released()
                    && (is_replaced || managing_instance(survey, volume).is_some()))
                && is_in_view()
        };
        let mut held: Vec<Held> = world
            .all("")
            .filter(is_held)
            .map(|pv| Held::of(survey, pv))
            .collect();
        held.sort_by_cached_key(|held| {
            (held.namespace.clone(), held.claim.clone(), held.keep_until)
        });
        let mut pools: BTreeMap<&Text, Pool> = BTreeMap::new();
        for Held { class, .. } in &held {
            if is_static_class(world, class) {
                pools.entry(class).or_default().class = class.clone();
            }
        }
        for volume in world.all::<Volume>("") {
            match pools.get_mut(&volume.class) {
                Some(pool) if volume::is_kept(volume) => pool.kept += 1,
                Some(pool) if volume.phase == VolumePhase::Bound => pool.in_use += 1,
                Some(pool) if is_spare(world, volume) => pool.spare += 1,
                Some(pool) => pool.other += 1,
                None => {}
            }
        }
        Self {
            namespace: Some(namespace.to_owned()).filter(|name| !name.is_empty()),
            pools: pools.into_values().collect(),
            volumes: held,
            warnings: survey
                .installations
                .iter()
                .filter(|found| found.command_lease.is_none())
                .filter_map(Installation::not_running_warning)
                .collect(),
            unread: survey.unread.clone(),
            now: survey.now,
        }
    }
}

impl Dropping {
    /// Fails with the reason why the PV cannot be dropped.
    pub fn of(survey: &Survey, volume: &Volume) -> Result<Self, Verdict> {
        let unknown = Installation::unknown("");
        let installation = managing_instance(survey, volume).unwrap_or(&unknown);
        let at = early_end::check(survey.inputs(installation), volume, volumes_restored_by)?;
        Ok(Self {
            held: Held::of(survey, volume),
            replaced_at: replaced_at(volume),
            not_before: (at > survey.now).then_some(at),
            afterwards: forecast::after_drop(survey, volume, at),
            dropped: false,
            warnings: Vec::from_iter(
                (installation.not_running_warning())
                    .filter(|_| installation.command_lease.is_none())
                    .map(|absence| format!("{absence}; the volume stays until it runs")),
            ),
            unread: survey.unread.clone(),
        })
    }
}
