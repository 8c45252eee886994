//! Authenticates requests, and renews credentials that have expired or were rejected.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use jiff::{SignedDuration, Timestamp};
use kube::Config;
use kube::client::Body;
use kube::config::{AuthInfo, ExecAuthCluster, ExecConfig};
use tokio::sync::Mutex;
use tower::{BoxError, ServiceExt};

use super::kubeconfig::{Entry, text};
use super::oidc::Oidc;
use super::plugin;
use super::transport::{self, Transport};

pub enum Source {
    /// No credentials, or ones that kube itself sends: a client certificate or a password.
    None,
    Token(String),
    /// The path, and the token to use if the file cannot be read.
    TokenFile(PathBuf, Option<String>),
    Plugin(Box<ExecConfig>),
    Oidc(Oidc),
}

#[derive(Default)]
pub struct Credentials {
    pub token: Option<String>,
    /// A client certificate and its key, as PEM.
    pub identity: Option<(String, String)>,
    pub expires: Option<Timestamp>,
}

impl Source {
    /// Picks the source as kubectl does, and leaves in `info` only what the transport handles.
    pub fn take_from(info: &mut AuthInfo, user: Entry, cluster: ExecAuthCluster) -> Self {
        let token = text(&user.fields["token"]).map(String::from);
        let (file, plugin) = (info.token_file.take(), info.exec.take());
        let oidc = info
            .auth_provider
            .take_if(|provider| provider.name == "oidc");
        let has_certificate =
            info.client_certificate.is_some() || info.client_certificate_data.is_some();
        info.token = None;
        match (file, token, plugin) {
            (Some(file), token, _) => Self::TokenFile(file.into(), token),
            (_, Some(token), _) => Self::Token(token),
            _ if oidc.is_some() => Self::Oidc(Oidc::new(user)),
            (_, _, Some(mut plugin)) if !has_certificate && info.username.is_none() => {
                plugin.cluster = plugin.provide_cluster_info.then_some(cluster);
                Self::Plugin(plugin.into())
            }
            _ => Self::None,
        }
    }

    async fn obtain(&mut self) -> Result<Credentials> {
        let (token, expires) = match self {
            Self::None => (None, None),
            Self::Token(token) => (Some(token.clone()), None),
            Self::TokenFile(path, last) => {
                let read = std::fs::read_to_string(&path).map(|text| text.trim().to_owned());
                let token = read.or_else(|error| last.clone().ok_or(error));
                *last = Some(token.with_context(|| format!("cannot read {}", path.display()))?);
                let reread_at = Timestamp::now() + SignedDuration::from_mins(1);
                (last.clone(), Some(reread_at))
            }
            Self::Plugin(plugin) => return plugin::run(plugin.clone()).await,
            Self::Oidc(oidc) => return oidc.obtain().await,
        };
        Ok(Credentials {
            token,
            expires,
            identity: None,
        })
    }
}

#[derive(Clone)]
pub struct Login(Arc<Mutex<State>>);

struct State {
    config: Config,
    source: Source,
    credentials: Credentials,
    transport: Transport,
    /// Counts renewals, so that many 401s for one token cause only one renewal.
    generation: u64,
}

impl Login {
    pub async fn start(config: Config, mut source: Source) -> Result<Self> {
        let credentials = source.obtain().await?;
        let transport = transport_with(&credentials, &config)?;
        let state = State {
            config,
            source,
            credentials,
            transport,
            generation: 0,
        };
        Ok(Self(Arc::new(Mutex::new(state))))
    }

    pub async fn send(self, mut request: Request<Body>) -> Result<Response<Incoming>, BoxError> {
        let mut state = self.0.clone().lock_owned().await;
        if (state.credentials.expires).is_some_and(|at| at <= Timestamp::now()) {
            // Renew in a task, so that cancelling the request cannot lose a single-use refresh
            // token.
            let renewal = tokio::spawn(async move { state.renew().await.map(|()| state) });
            state = renewal.await?.map_err(|error| format!("{error:#}"))?;
        }
        if let Some(token) = &state.credentials.token {
            let mut bearer = HeaderValue::try_from(format!("Bearer {token}"))
                .map_err(|_| "the token has a line break or another control character in it")?;
            bearer.set_sensitive(true);
            request.headers_mut().insert(header::AUTHORIZATION, bearer);
        }
        let (transport, generation) = (state.transport.clone(), state.generation);
        drop(state);
        let response = transport.oneshot(request).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            let mut state = self.0.lock().await;
            if state.generation == generation {
                state.credentials.expires = Some(Timestamp::MIN);
            }
        }
        Ok(response)
    }
}

impl State {
    async fn renew(&mut self) -> Result<()> {
        let credentials = self.source.obtain().await?;
        if credentials.identity != self.credentials.identity {
            self.transport = transport_with(&credentials, &self.config)?;
        }
        (self.credentials, self.generation) = (credentials, self.generation + 1);
        Ok(())
    }
}

fn transport_with(credentials: &Credentials, config: &Config) -> Result<Transport> {
    let mut config = config.clone();
    if let Some((certificate, key)) = &credentials.identity {
        config.auth_info.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
        config.auth_info.client_key_data = Some(BASE64_STANDARD.encode(key).into());
    }
    transport::build(config)
}
