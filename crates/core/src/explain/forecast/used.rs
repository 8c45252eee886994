//! How full a PVC is, as its kubelet reports it, and whether its data fits a smaller volume.

use std::fmt;

use serde::Serialize;

use super::{Outcome, Plan, Survey};
use crate::operation::Subject;
use crate::world::views::{Claim, Operation, quantity};
use crate::world::{Reading, words};
use reseat_api::Reason;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Used {
    pub bytes: u64,
    /// What a process that is not root can still write.
    pub available_bytes: u64,
    pub capacity_bytes: u64,
    pub inodes: u64,
    /// 0 if the file system has no limit.
    pub capacity_inodes: u64,
}

impl Used {
    /// Space that is reserved for root counts as used.
    pub fn share_of_bytes(self) -> f64 {
        share(
            self.capacity_bytes.saturating_sub(self.available_bytes),
            self.capacity_bytes,
        )
    }

    pub fn share_of_inodes(self) -> f64 {
        share(self.inodes, self.capacity_inodes)
    }

    pub fn reading(self) -> Reading {
        Reading {
            capacity: self.capacity_bytes,
            fullness: self.share_of_bytes().max(self.share_of_inodes()),
        }
    }

    pub fn describe(used: Option<Self>) -> String {
        used.map_or("usage unknown".into(), |used| used.to_string())
    }
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64 * f64::from(whole > 0)
}

impl fmt::Display for Used {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let percent = |share: f64| (share * 100.0).floor();
        write!(
            f,
            "{} used ({}%)",
            words::size(self.bytes),
            percent(self.share_of_bytes())
        )?;
        match self.capacity_inodes {
            0 => Ok(()),
            _ => write!(
                f,
                ", {} ({}%)",
                words::count(self.inodes as usize, "inode"),
                percent(self.share_of_inodes())
            ),
        }
    }
}

impl Survey {
    /// None if no kubelet reports it, or its driver reports a whole disk.
    pub fn used(&self, claim: &Claim) -> Option<Used> {
        self.usage
            .get(&claim.meta.uid)
            .copied()
            .filter(|used| self.world.is_own_file_system(claim, used.capacity_bytes))
    }
}

pub(super) fn add_to_data(survey: &Survey, plan: &mut Plan) {
    let world = &survey.world;
    for data in &mut plan.data {
        let claim = world
            .get::<Claim>(&data.namespace, &data.claim)
            .filter(|pvc| pvc.volume.as_ref() == Some(&data.volume));
        (data.is_bound, data.used) = (claim.is_some(), claim.and_then(|pvc| survey.used(pvc)));
    }
}

/// Adds to the plan what is known about each PVC that gets a smaller volume.
pub(super) fn check_fit(survey: &Survey, operations: &[Operation], plan: &mut Plan) {
    let (world, mut unknown) = (&survey.world, Vec::new());
    for operation in operations
        .iter()
        .filter(|op| !op.spec.destination.is_empty())
    {
        let (namespace, spec) = (&operation.meta.namespace, &operation.spec);
        let subject = Subject::named(world, namespace, spec);
        let is_meant = |pvc: &&Claim| {
            spec.claims.is_empty() || spec.claims.iter().any(|name| pvc.meta.name == *name)
        };
        for claim in subject.existing_claims().filter(is_meant) {
            let name = &claim.meta.name;
            let asked = spec
                .destination
                .size_of(name)
                .and_then(|size| Some((size, quantity::bytes(size)?)));
            let Some((size, bytes)) =
                asked.filter(|(_, bytes)| *bytes < claim.bytes() && claim.volume.is_some())
            else {
                continue;
            };
            let Some(used) = survey.used(claim) else {
                unknown.push(name.clone());
                continue;
            };
            let has = format!("claim {name} has {} of data", words::size(used.bytes));
            // XFS counts up to 2% of its size as used when it is empty, and cannot be smaller than 300Mi.
            let overhead = if bytes < 300 << 20 {
                0
            } else {
                used.capacity_bytes / 50
            };
            if operation.is_move() && used.bytes.saturating_sub(overhead) > bytes {
                for pod in plan
                    .pods
                    .iter_mut()
                    .filter(|pod| pod.namespace == *namespace && pod.name == operation.replica())
                {
                    (pod.outcome, pod.reason) =
                        (Outcome::Refused, Some(Reason::DoesNotFit.as_str().into()));
                    pod.message = Some(format!("{has}, which does not fit in {size}"));
                }
                plan.outcome = Outcome::Refused;
            } else if used.bytes > bytes {
                plan.warnings.push(format!("{has}, which probably does not fit in {size}; how much of that is the file system's own cannot be checked"));
            } else if used.bytes > bytes - bytes / 5 {
                plan.warnings
                    .push(format!("{has}, which leaves little room in {size}"));
            }
        }
    }
    if !unknown.is_empty() {
        let cause = survey
            .usage_failure
            .as_deref()
            .unwrap_or("no kubelet reports it");
        plan.warnings.push(format!(
            "whether the data of {} fits the smaller size cannot be checked, because its usage is unknown ({cause}); a move that does not fit fails, and loses nothing",
            words::listing(unknown.iter().map(|name| &**name))
        ));
    }
}
