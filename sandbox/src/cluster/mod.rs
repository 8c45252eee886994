//! A running control plane with its stand-ins, and the ways in: a client, kubeconfigs and kubectl.
//!
//! Everything lives in one [`Scratch`], and the user's own kubeconfig is neither read nor written.

mod components;
mod credentials;
pub(crate) mod tunnel;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use self::components::Components;
pub use self::components::free_port;
pub use self::credentials::Identity;
use crate::client::kinds::{CRD, SERVICE_ACCOUNT};
use crate::client::{Api, Https, Object};
use crate::process::{Process, Scratch, lock};
use crate::stand_ins::StandIns;
use crate::tools::{Programs, Sources};
use crate::{progress, wait};

pub struct Cluster {
    pub api: Api,
    pub stand_ins: StandIns,
    api_server: Mutex<Process>,
    api_server_flags: Vec<String>,
    /// etcd comes first.
    others: Mutex<Vec<Process>>,
    kubeconfig: PathBuf,
    has_crds: Mutex<bool>,
    components: Components,
}

impl Cluster {
    pub fn start() -> Result<Self> {
        Self::launch(&[], true)
    }

    /// Starts a cluster that only stores objects: nothing is scheduled, bound or run. It holds
    /// tens of thousands of pods on a small machine. Its API server gets these further flags.
    pub fn start_inert(api_server_flags: &[&str]) -> Result<Self> {
        Self::launch(api_server_flags, false)
    }

    fn launch(api_server_flags: &[&str], is_live: bool) -> Result<Self> {
        let components = Components::new(Sources::from_env()?.kubernetes()?, is_live)?;
        let _progress = progress::spinner("Starting a Kubernetes control plane".into());
        let api_server_flags: Vec<_> = api_server_flags.iter().map(|&flag| flag.into()).collect();
        let url = format!("https://127.0.0.1:{}", components.api_port);
        let (ca, token) = (
            &components.credentials.identity.ca,
            &components.credentials.admin_token,
        );
        let api = Api::new(Https::new(&url, ca.as_bytes())?.with_token(token));
        let kubeconfig = write_kubeconfig(&components, &url, token, "default")?;

        let mut others = vec![components.etcd(&components.scratch.unique("etcd"))?];
        let api_server = components.api_server(&api_server_flags)?;
        wait_for(&api, "/readyz", &api_server, &others)?;
        others.extend(controllers(&components, &kubeconfig)?);
        // The controller manager makes this account once its controllers run.
        let account = SERVICE_ACCOUNT.path("default", "default");
        wait_for(&api, &account, &api_server, &others)?;
        Ok(Self {
            stand_ins: StandIns::start(&api, &components.scratch, is_live)?,
            api,
            api_server: Mutex::new(api_server),
            api_server_flags,
            others: Mutex::new(others),
            kubeconfig,
            has_crds: Mutex::new(false),
            components,
        })
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.components.api_port)
    }

    /// The API server's certificate and key. A proxy that serves them is trusted by the
    /// kubeconfigs made here.
    pub fn identity(&self) -> &Identity {
        &self.components.credentials.identity
    }

    pub fn admin_token(&self) -> &str {
        &self.components.credentials.admin_token
    }

    pub fn scratch(&self) -> &Scratch {
        &self.components.scratch
    }

    pub fn programs(&self) -> &Programs {
        &self.components.programs
    }

    /// The administrator's kubeconfig.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    pub fn write_kubeconfig(&self, url: &str, token: &str, namespace: &str) -> Result<PathBuf> {
        write_kubeconfig(&self.components, url, token, namespace)
    }

    /// A token of a ServiceAccount that exists.
    pub fn account_token(&self, namespace: &str, account: &str) -> Result<String> {
        let path = format!("{}/token", SERVICE_ACCOUNT.path(namespace, account));
        let request = json!({"spec": {"expirationSeconds": 7 * 24 * 3600}});
        Ok(self.api.post(&path, &request)?.text("/status/token").into())
    }

    /// A command that sees `kubeconfig` and none of the user's own settings for kubectl or reseat.
    pub fn command(&self, program: impl AsRef<Path>, kubeconfig: &Path) -> Command {
        let mut command = self.scratch().command(program);
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("RESEAT_")
                || upper.starts_with("KUBE")
                || upper.ends_with("_PROXY")
            {
                command.env_remove(name);
            }
        }
        command
            .env("KUBECONFIG", kubeconfig)
            .env("KUBECACHEDIR", self.scratch().path().join("kubectl-cache"))
            .env("KUBERC", "off");
        command
    }

    /// kubectl, as the administrator.
    pub fn kubectl(&self) -> Command {
        self.command(self.programs().path("kubectl"), &self.kubeconfig)
    }

    /// Applies the CRDs, the first time it is called.
    pub fn install_crds(&self, reseat: &Path) -> Result<()> {
        let mut installed = lock(&self.has_crds);
        if !*installed {
            self.apply_crds(reseat)?;
            *installed = true;
        }
        Ok(())
    }

    /// Applies what `reseat manifests --crds` prints.
    pub fn apply_crds(&self, reseat: &Path) -> Result<()> {
        let mut print = self.command(reseat, &self.kubeconfig);
        let yaml = stdout_of(print.args(["manifests", "--crds"]))?;
        let file = self.scratch().write("crds.yaml", yaml)?;
        let apply = ["apply", "--server-side", "--validate=false", "-f"];
        stdout_of(self.kubectl().args(apply).arg(file))?;
        wait::until("the CRDs are established", || {
            let crds = self.api.list(&CRD.collection(""))?;
            Ok(crds.iter().all(|crd| crd.is("Established")))
        })
    }

    /// Kills the API server, starts it on the same port and waits until it is ready. etcd runs on.
    ///
    /// The scheduler restarts too. Its watches would resume at different times, and it could then
    /// schedule a pod by a PVC that has been replaced, so that the new PVC is never provisioned.
    pub fn restart_api_server(&self) -> Result<()> {
        let (mut server, mut others) = (lock(&self.api_server), lock(&self.others));
        server.kill();
        others.pop();
        *server = self.components.api_server(&self.api_server_flags)?;
        wait_for(&self.api, "/readyz", &server, &others)?;
        others.push(self.components.scheduler(&self.kubeconfig)?);
        Ok(())
    }

    /// Takes a snapshot with `etcdctl`.
    pub fn save_etcd(&self) -> Result<PathBuf> {
        self.components.save_snapshot()
    }

    /// Kills the control plane, calls `meanwhile`, and starts it on a snapshot. The revision goes
    /// back with it. Only the stand-ins are told; a [`crate::fixture::History`] is of no more use.
    pub fn restore_etcd(&self, snapshot: &Path, meanwhile: impl FnOnce()) -> Result<()> {
        let (parts, mut server) = (&self.components, lock(&self.api_server));
        let (data, mut others) = (parts.restore_snapshot(snapshot)?, lock(&self.others));
        server.kill();
        others.clear();
        meanwhile();
        self.stand_ins.list_again();
        others.push(parts.etcd(&data)?);
        *server = parts.api_server(&self.api_server_flags)?;
        wait_for(&self.api, "/readyz", &server, &others)?;
        others.extend(controllers(parts, &self.kubeconfig)?);
        Ok(())
    }

    /// The process ids of etcd and the API server.
    pub fn server_ids(&self) -> [u32; 2] {
        let api_server = lock(&self.api_server).id();
        [lock(&self.others)[0].id(), api_server]
    }

    /// Fails, quoting its log, if one of the four programs has exited.
    pub fn check_running(&self) -> Result<()> {
        lock(&self.api_server).check_running()?;
        lock(&self.others)
            .iter()
            .try_for_each(Process::check_running)
    }
}

fn controllers(parts: &Components, kubeconfig: &Path) -> Result<Vec<Process>> {
    if !parts.is_live {
        return Ok(vec![
            parts.controller_manager(kubeconfig, "serviceaccount")?,
        ]);
    }
    let controllers = [
        "*",
        // Stand-in nodes send no heartbeats, so this one would mark them NotReady.
        "-node-lifecycle-controller",
        // These cost CPU for every node, namespace and admission policy, and nothing needs them.
        "-ttl-controller",
        "-root-ca-certificate-publisher-controller",
        "-validatingadmissionpolicy-status-controller",
    ];
    Ok(vec![
        parts.controller_manager(kubeconfig, &controllers.join(","))?,
        parts.scheduler(kubeconfig)?,
    ])
}

fn wait_for(api: &Api, path: &str, api_server: &Process, others: &[Process]) -> Result<()> {
    wait::until(&format!("the control plane serves {path}"), || {
        others.iter().try_for_each(Process::check_running)?;
        api_server.check_running()?;
        Ok(api.get(path).is_ok())
    })
}

fn write_kubeconfig(
    parts: &Components,
    url: &str,
    token: &str,
    namespace: &str,
) -> Result<PathBuf> {
    let ca = BASE64_STANDARD.encode(&parts.credentials.identity.ca);
    let context = json!({"cluster": "sandbox", "user": "sandbox", "namespace": namespace});
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "sandbox", "cluster": {"server": url, "certificate-authority-data": ca}}],
        "users": [{"name": "sandbox", "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": context}],
        "current-context": "sandbox",
    });
    parts.scratch.write("kubeconfig", format!("{config:#}\n"))
}

fn stdout_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let program = command.get_program().display();
    ensure!(output.status.success(), "{program} failed: {complaint}");
    Ok(output.stdout)
}
