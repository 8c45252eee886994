//! Reads the cluster for the commands. It uses plain lists, so reseat need not be installed.

mod events;
mod installation;
mod rehearse;
pub mod survey;
mod usage;

pub use events::{read_events, warnings_in};
pub use installation::{find as find_installation, has_controller};
pub use rehearse::rehearse;
pub use usage::read_usage;

use anyhow::{Result, anyhow, bail};

use super::target;
use crate::cluster::{Api, ApiError, Cache, Connection};
use reseat_core::world::{Kind, Read, Settings, World};

#[derive(Clone, Default, clap::Args)]
pub struct Scope {
    /// The workload's namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", value_parser = target::name)]
    pub namespace: Option<String>,
    /// Where reseat itself runs [default: where its Lease is]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    pub reseat_namespace: Option<String>,
    /// The reseat instance, where no policy names one [default: default, or the only one]
    #[arg(long, value_name = "ID", value_parser = target::name)]
    pub controller_id: Option<String>,
}

#[derive(Clone)]
pub struct Session {
    pub api: Api,
    pub namespace: String,
    /// Whether the namespace came from `-n` and not from the kubeconfig.
    pub is_namespace_named: bool,
    pub controller_id: Option<String>,
    reseat_namespace: Option<String>,
}

impl Session {
    pub async fn open(connection: &Connection, scope: Scope) -> Result<Self> {
        let api = Api::connect(connection).await?;
        Ok(Self {
            is_namespace_named: scope.namespace.is_some(),
            namespace: (scope.namespace).unwrap_or_else(|| api.default_namespace().into()),
            controller_id: scope.controller_id,
            reseat_namespace: scope.reseat_namespace,
            api,
        })
    }

    pub fn within(&self, namespace: &str) -> Self {
        Self {
            namespace: namespace.into(),
            is_namespace_named: true,
            ..self.clone()
        }
    }

    /// A world that holds only what these reads return.
    pub async fn read(&self, reads: &[Read]) -> Result<World, ApiError> {
        Cache::snapshot(&self.api, reads).await
    }

    /// The namespace's objects of these kinds.
    pub async fn list(&self, kinds: &[Kind]) -> Result<World> {
        let all = |kind: &Kind| Read::all(*kind, &self.namespace);
        Ok(self.read(&Vec::from_iter(kinds.iter().map(all))).await?)
    }

    /// The one that the user has named, or else the usual one.
    pub fn reseat_namespace(&self) -> String {
        self.reseat_namespace
            .clone()
            .unwrap_or(Settings::default().namespace)
    }

    /// A list in a namespace that does not exist is empty, and no error.
    pub async fn check_namespace_exists(&self, namespace: &str) -> Result<()> {
        let kind = Kind::Namespace;
        match self
            .api
            .get(kind.plural(), &kind.object_path("", namespace))
            .await
        {
            Ok(None) => bail!("there is no namespace {namespace}"),
            Err(error) if !error.is_forbidden() => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// The namespace to list. Empty means all namespaces.
    pub fn namespace_or_all(&self, all: bool) -> &str {
        if all { "" } else { &self.namespace }
    }

    /// Adds `-n` to a command that is suggested to the user.
    pub fn with_namespace(&self, command: &str) -> String {
        format!("{command} -n {}", self.namespace)
    }

    pub fn not_found(&self, kind: Kind, name: &str) -> anyhow::Error {
        let what = format!("there is no {} {name}", kind.name());
        match kind {
            Kind::Node | Kind::Volume | Kind::Class => anyhow!(what),
            _ => anyhow!(
                "{what} in namespace {}; name another with -n",
                self.namespace
            ),
        }
    }
}
