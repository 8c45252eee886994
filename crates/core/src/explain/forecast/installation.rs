//! The settings and liveness of one reseat instance.

use serde::Serialize;

use crate::world::Settings;

pub const INSTALL: &str = "reseat manifests --image YOUR-IMAGE | kubectl apply -f -";

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Liveness {
    Running,
    /// Its Lease is vacant or has expired.
    Stopped,
    NotInstalled,
    /// Its Lease cannot be read.
    Unknown,
}

/// Where no controller is installed, commands take the instance's Lease to run operations themselves.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandLease {
    Held,
    Vacant,
}

#[derive(Clone)]
pub struct Installation {
    /// The defaults, unless `are_settings_known`.
    pub settings: Settings,
    pub are_settings_known: bool,
    pub liveness: Liveness,
    pub deployment: Option<String>,
    pub command_lease: Option<CommandLease>,
}

impl Installation {
    /// The purpose and the command for an instance that is not running.
    pub fn advice(&self) -> (&'static str, String) {
        match self.liveness {
            Liveness::NotInstalled => ("To install it", INSTALL.into()),
            _ => (
                "To see its pods",
                format!("kubectl get pods -n {}", self.settings.namespace),
            ),
        }
    }

    pub fn unknown(controller_id: &str) -> Self {
        Self {
            settings: Settings {
                controller_id: controller_id.into(),
                // The chart allows moves unless it is told not to.
                mover_image: Some("reseat".into()),
                ..Settings::default()
            },
            are_settings_known: false,
            liveness: Liveness::Unknown,
            deployment: None,
            command_lease: None,
        }
    }

    /// A warning that the plan uses the default settings, if the real ones are unknown.
    pub fn assumed_settings_warning(&self) -> Option<String> {
        if self.are_settings_known || self.liveness == Liveness::NotInstalled {
            return None;
        }
        let settings = &self.settings;
        Some(format!(
            "the settings of reseat {} cannot be read from its Lease; assuming --max-keep={}, --max-automatic-per-hour={} and no --allow-host-network-hooks. With a lower --max-keep, undo ends sooner or is not possible",
            settings.controller_id, settings.max_keep, settings.max_automatic_per_hour
        ))
    }

    /// A warning that no controller would run an operation.
    pub fn not_running_warning(&self) -> Option<String> {
        let Settings {
            controller_id: id,
            namespace,
            ..
        } = &self.settings;
        match self.liveness {
            Liveness::Running | Liveness::Unknown => None,
            _ if self.settings.in_foreground || self.command_lease == Some(CommandLease::Held) => None,
            _ if self.command_lease == Some(CommandLease::Vacant) => Some(
                "no controller is installed, so an operation continues only when you run its command again".into(),
            ),
            Liveness::NotInstalled => Some(format!(
                "no reseat with the controller id {id} runs in this cluster"
            )),
            Liveness::Stopped => Some(format!(
                "reseat {id} in namespace {namespace} has no leader: it is down, or only observes"
            )),
        }
    }
}
