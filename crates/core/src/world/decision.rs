//! What goes into a reconciler's pure `decide`, and what comes out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::views::{Instance, Object, View};
use super::{Effect, Kind, Read, Ref, World, advice};
use reseat_api::{Duration, Reason, printable};

/// One instance's configuration, as far as decisions depend on it.
///
/// The leader publishes it on its Lease, whose name and namespace say the rest.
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
    pub allow_host_network_hooks: bool,
    /// None: moves are refused.
    pub mover_image: Option<String>,
    pub mover_pull_secrets: Vec<String>,
    pub max_copies: usize,
    pub max_copies_per_node: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            controller_id: "default".into(),
            namespace: "reseat-system".into(),
            max_keep: Duration::seconds(168 * 3600),
            max_automatic_per_hour: 10,
            allow_host_network_hooks: false,
            mover_image: None,
            mover_pull_secrets: Vec::new(),
            max_copies: 4,
            max_copies_per_node: 2,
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

    /// Holds everything back while the instance is paused, or while that cannot be told.
    pub fn check_not_paused(&self) -> Result<(), Verdict> {
        let (namespace, name) = (&self.settings.namespace, self.settings.instance_name());
        match self.world.object(Kind::Instance, namespace, &name) {
            Some(Object::Instance(instance)) if instance.paused => Err(Verdict::new(
                Reason::Paused,
                format!(
                    "the reseat instance {} is paused; to lift that: {}",
                    self.settings.controller_id,
                    advice::resume_instance(&self.settings.controller_id)
                ),
            )),
            Some(Object::Undecodable(instance)) => Err(Verdict::new(
                Reason::Undecodable,
                format!(
                    "ConfigMap {namespace}/{name} cannot be read ({}); mend or delete it",
                    instance.error
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// A reason, and the same in a sentence that says what would change it.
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
    /// The step stands only if `decide` still returns it after these fresh reads.
    pub confirm: Vec<Read>,
    /// When to decide again even if nothing has changed.
    pub recheck: Option<Timestamp>,
}

impl Decision {
    pub const DONE: Self = Self {
        step: Step::Done,
        confirm: Vec::new(),
        recheck: None,
    };

    pub fn act(effect: Effect) -> Self {
        let step = Step::Act(effect, None);
        Self { step, ..Self::DONE }
    }

    pub fn announce(effect: Effect, notice: Notice) -> Self {
        let step = Step::Act(effect, Some(notice));
        Self { step, ..Self::DONE }
    }

    pub fn wait(notice: Notice) -> Self {
        Self {
            recheck: notice.verdict.until,
            step: Step::Wait(notice),
            ..Self::DONE
        }
    }

    pub fn confirming(mut self, reads: impl IntoIterator<Item = Read>) -> Self {
        for read in reads {
            if !self.confirm.contains(&read) {
                self.confirm.push(read);
            }
        }
        self
    }

    pub fn recheck_at(self, at: Timestamp) -> Self {
        let recheck = Some(self.recheck.map_or(at, |earlier| earlier.min(at)));
        Self { recheck, ..self }
    }
}
