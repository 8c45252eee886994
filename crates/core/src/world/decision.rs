//! What goes into a reconciler's pure `decide`, and what comes out.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::views::{Instance, Object, View};
use super::{Effect, Kind, Read, Ref, World, advice};
use reseat_api::{Duration, OperationStatus, Reason, derived_name, printable};

/// One instance's configuration, as far as decisions depend on it.
///
/// The leader publishes it on its Lease, whose name and namespace give the two skipped fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    #[serde(skip)]
    pub controller_id: String,
    /// reseat's own namespace.
    #[serde(skip)]
    pub namespace: String,
    pub max_keep: Duration,
    pub max_automatic_per_hour: usize,
    pub max_growth_per_hour: usize,
    /// Whether it has a Prometheus to ask how full the volumes are.
    pub reads_usage: bool,
    pub allow_host_network_hooks: bool,
    /// None: moves are refused, and no node is held.
    pub mover_image: Option<String>,
    pub mover_pull_secrets: Vec<String>,
    pub holder_pull_secrets: Vec<String>,
    pub mover_labels: BTreeMap<String, String>,
    pub mover_annotations: BTreeMap<String, String>,
    pub max_copies: usize,
    pub max_copies_per_node: usize,
    /// A command runs the operations, from outside the cluster and only until it exits.
    pub in_foreground: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            controller_id: "default".into(),
            namespace: "reseat-system".into(),
            max_keep: Duration::seconds(168 * 3600),
            max_automatic_per_hour: 10,
            max_growth_per_hour: 30,
            reads_usage: false,
            allow_host_network_hooks: false,
            mover_image: None,
            mover_pull_secrets: Vec::new(),
            holder_pull_secrets: Vec::new(),
            mover_labels: BTreeMap::new(),
            mover_annotations: BTreeMap::new(),
            max_copies: 4,
            max_copies_per_node: 2,
            in_foreground: false,
        }
    }
}

impl Settings {
    /// The name of the instance's Lease, ConfigMap and webhook configuration.
    pub fn instance_name(&self) -> String {
        format!("reseat-{}", self.controller_id)
    }

    /// The name of the fence's admission policy and of its binding.
    pub fn fence_name(&self) -> String {
        self.instance_name() + "-fence"
    }

    /// The name of the PodDisruptionBudget that holds a node.
    pub fn holder_name(&self, node: &str) -> String {
        derived_name(
            &format!("reseat-holder-{node}"),
            &format!("{}/{node}", self.controller_id),
        )
    }

    pub fn read_instance(&self) -> Read {
        Read::one(Kind::Instance, &self.namespace, &self.instance_name())
    }
}

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

impl<'a> Inputs<'a> {
    pub fn instance(&self) -> Option<&'a Instance> {
        (self.world).get(&self.settings.namespace, &self.settings.instance_name())
    }

    /// Fails while the instance is paused, or while its ConfigMap cannot be read.
    pub fn check_not_paused(&self) -> Result<(), Verdict> {
        let (namespace, name) = (&self.settings.namespace, self.settings.instance_name());
        match self.world.object(Kind::Instance, namespace, &name) {
            Some(Object::Instance(instance)) if instance.paused => Err(Verdict::new(
                Reason::Paused,
                format!(
                    "the reseat instance {} is paused; to resume: {}",
                    self.settings.controller_id,
                    advice::resume_instance(&self.settings.controller_id)
                ),
            )),
            Some(Object::Undecodable(instance)) => Err(Verdict::new(
                Reason::Undecodable,
                format!(
                    "ConfigMap {namespace}/{name} cannot be read ({}); fix or delete it",
                    instance.error
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// A reason, with a message that says what would change it.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub reason: Reason,
    pub message: String,
    /// When time alone changes it.
    pub until: Option<Timestamp>,
}

impl Verdict {
    pub fn new(reason: Reason, message: impl AsRef<str>) -> Self {
        Self {
            reason,
            message: printable(message.as_ref(), 1000),
            until: None,
        }
    }

    pub fn until(self, until: Timestamp) -> Self {
        let until = Some(until);
        Self { until, ..self }
    }

    pub fn about(self, about: &impl View) -> Notice {
        Notice {
            about: about.pin(),
            verdict: self,
        }
    }
}

/// The content of an Event.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub about: Ref,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "never stored in bulk, and matched on everywhere"
)]
pub enum Step {
    /// One write, and the Event to publish once it has succeeded.
    Act(Effect, Option<Notice>),
    Wait(Notice),
    Done,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub step: Step,
    /// The step is taken only if `decide` returns it again once all that it looked up has been reread.
    pub needs_confirming: bool,
    /// No other exclusive write is decided or made until this one is in the cache. It is for limits that
    /// no compare-and-swap on a single object can enforce.
    pub is_exclusive: bool,
    /// When to decide again even if nothing has changed.
    pub recheck: Option<Timestamp>,
}

impl Decision {
    pub const DONE: Self = Self {
        step: Step::Done,
        needs_confirming: false,
        is_exclusive: false,
        recheck: None,
    };

    pub fn act(effect: Effect) -> Self {
        Self {
            step: Step::Act(effect, None),
            needs_confirming: true,
            ..Self::DONE
        }
    }

    pub fn announce(effect: Effect, notice: Notice) -> Self {
        Self::act(effect).with_event(Some(notice))
    }

    pub fn with_event(mut self, event: Option<Notice>) -> Self {
        if let Step::Act(_, notice) = &mut self.step {
            *notice = event;
        }
        self
    }

    pub fn wait(notice: Notice) -> Self {
        Self {
            recheck: notice.verdict.until,
            step: Step::Wait(notice),
            ..Self::DONE
        }
    }

    /// For a write that does no harm if it was decided from an outdated cache.
    pub fn unconfirmed(self) -> Self {
        self.confirmed_if(false)
    }

    pub fn confirmed_if(self, needs_confirming: bool) -> Self {
        Self {
            needs_confirming,
            ..self
        }
    }

    pub fn exclusive(self) -> Self {
        let is_exclusive = true;
        Self {
            is_exclusive,
            ..self
        }
    }

    pub fn recheck_at(self, at: impl Into<Option<Timestamp>>) -> Self {
        let recheck = self.recheck.into_iter().chain(at.into()).min();
        Self { recheck, ..self }
    }

    pub fn effect(&self) -> Option<&Effect> {
        match &self.step {
            Step::Act(effect, _) => Some(effect),
            Step::Wait(_) | Step::Done => None,
        }
    }
}

/// What one part of an operation needs next. The operation owns the status, and makes a [`Decision`] of it.
#[expect(clippy::large_enum_variant, reason = "never stored")]
pub enum Next {
    Do(Decision),
    /// With the time at which to decide again, if that comes before the verdict changes.
    Wait(Verdict, Option<Timestamp>),
    /// An edit of the status, with a new reason if there is one.
    Record(Box<dyn FnOnce(&mut OperationStatus)>, Option<Verdict>),
}

impl From<Effect> for Next {
    fn from(effect: Effect) -> Self {
        Self::Do(Decision::act(effect))
    }
}

impl From<Verdict> for Next {
    fn from(verdict: Verdict) -> Self {
        Self::Wait(verdict, None)
    }
}
