//! The risks of approving `--budget`, `--primary` or `--last-copy`.

use crate::cli::terminal::{Page, Tone};
use reseat_api::Action;
use reseat_core::explain::forecast::Survey;
use reseat_core::operation::{Group, Roles, Subject, copies, defaults};
use reseat_core::world::views::Operation;

#[derive(Default)]
pub struct Risks {
    facts: Vec<String>,
    pub is_only_copy: bool,
}

impl Risks {
    pub fn of(survey: &Survey, operation: &Operation) -> Option<Self> {
        let (world, spec) = (&survey.world, &operation.spec);
        let name = &spec.pod;
        if !operation.phase().is_before_commit() {
            let slot = "The next operation can then start, although those peers are down.";
            return Some(Self {
                facts: vec![operation.status.message.clone(), slot.into()],
                is_only_copy: false,
            });
        }
        let subject = Subject::named(world, &operation.meta.namespace, spec);
        let pod = subject.stand_in();
        let policy = &*defaults::or_policy_of(world, &pod);
        let group = Group::of(world, policy);
        let roles = Roles::of(world, policy, &group);
        let role = roles.primary(name);
        let mut facts = Vec::from_iter(role.map(|role| format!("{name} is {role}.")));
        let outages = group.outages_besides(name);
        facts.extend(outages.map(|(peer, outage)| format!("{peer} is {}.", outage.as_str())));

        let claims: Vec<&str> = match operation.is_pinned() {
            true => (operation.status.claims.iter().map(|pvc| &*pvc.name)).collect(),
            // The controller has not chosen the PVCs yet, so assume all of them.
            false => pod.claims.iter().map(|pvc| &**pvc).collect(),
        };
        let pvc_names = claims.join(", ");
        let mut is_only_copy = false;
        if claims.is_empty() || operation.is_move() {
            facts.push(format!("{name} restarts, and keeps its data."));
        } else if spec.action == Action::Restore {
            facts.push(format!("{pvc_names} is restored to older data."));
            let risk = "Its replicas may follow, and lose every later write.";
            facts.extend(role.map(|_| risk.into()));
        } else {
            let peers = copies(world, &group, &roles, &pod, &claims);
            let peers: Vec<&str> = peers.iter().map(|peer| &*peer.meta.name).collect();
            is_only_copy = peers.is_empty();
            facts.push(match is_only_copy {
                true => format!("It is the only copy: ALL DATA on {pvc_names} will be lost."),
                false => format!(
                    "{pvc_names} is emptied. Ready copies: {}.",
                    peers.join(", ")
                ),
            });
            let risk = "Its replicas may copy its empty disk, and lose their data too.";
            facts.extend(role.map(|_| risk.into()));
            if spec.in_place {
                facts.push("There is NO UNDO: its volumes are wiped.".into());
            } else if policy.spec.keep_volumes_for.is_zero() {
                facts.push("There is NO UNDO: the policy keeps no volumes.".into());
            }
        }
        Some(Self {
            facts,
            is_only_copy,
        })
    }

    pub fn draw(&self, page: &mut Page) {
        for fact in &self.facts {
            page.wrap("  - ", Tone::Warn, fact);
        }
    }
}
