//! Builds a client from a kubeconfig and the environment, by kubectl's rules.
//!
//! kube supplies the types, TLS, impersonation and the in-cluster configuration. Each file here
//! replaces a part in which kube 5.3 differs from kubectl:
//!
//! | File | What kube does |
//! |---|---|
//! | `kubeconfig` | Rejects a missing file, a duplicate key and folded base64, and quotes secrets in errors |
//! | `credentials` | Prefers `token` to `tokenFile`, and does not renew credentials after a 401 |
//! | `plugin` | Runs the plugin three times at the start, and ignores `installHint` |
//! | `proxy` | Uses `HTTPS_PROXY` for a server on loopback |
//! | `oidc` | Does not save refreshed tokens, and ignores `idp-certificate-authority` |
//! | `transport` | Sends no password to a SOCKS5 proxy |
//!
//! `tests.rs` shows the first four rows on kube itself. The last two need features of kube that
//! reseat does not enable, and are from its source. `tests/cli/environments` tests reseat's side.

mod credentials;
mod kubeconfig;
mod oidc;
mod plugin;
mod proxy;
#[cfg(test)]
mod tests;
mod transport;

use std::path::PathBuf;

use anyhow::{Context, Result};
use tower::service_fn;

use self::credentials::Login;
pub use self::transport::explain_tls;

/// Where the cluster is: these, else `KUBECONFIG` or `~/.kube/config`, else the pod's own account.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Connection {
    /// The kubeconfig file to use
    #[arg(long, global = true, value_name = "FILE", env = "RESEAT_KUBECONFIG")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context to use
    #[arg(long, global = true, value_name = "NAME", env = "RESEAT_CONTEXT")]
    pub context: Option<String>,
}

impl Connection {
    /// Gets the credentials now: a plugin may wait for the user, which would exceed a request's
    /// deadline.
    pub(super) async fn open(&self) -> Result<kube::Client> {
        let (config, source) = kubeconfig::load(self)?;
        let namespace = config.default_namespace.clone();
        let login = Login::start(config, source)
            .await
            .context("cannot use the kubeconfig")?;
        let service = service_fn(move |request| login.clone().send(request));
        Ok(kube::Client::new(service, namespace))
    }
}
