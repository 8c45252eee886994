//! A kubeconfig's `oidc` auth provider, whose ID token is refreshed when it expires.

use std::io::{Write, stderr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use http::request::Builder;
use http::{Request, StatusCode, Uri, header};
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use serde_json::{Value, json};
use tower::ServiceExt;

use super::credentials::Credentials;
use super::kubeconfig::{Entry, parse_url, text};
use super::{proxy, transport};
use reseat_api::printable;
use reseat_core::world::escape;

const DEADLINE: Duration = Duration::from_secs(30);
/// A token is refreshed this long before it expires, to allow for clock skew.
const MARGIN_SECONDS: i64 = 10;

pub struct Oidc {
    /// The user as last read from the kubeconfig.
    stored: Entry,
    settings: Value,
}

impl Oidc {
    pub fn new(stored: Entry) -> Self {
        let settings = stored.fields["auth-provider"]["config"].clone();
        Self { stored, settings }
    }

    pub async fn obtain(&mut self) -> Result<Credentials> {
        // kubectl may have used up the refresh token meanwhile.
        if !self.is_valid()
            && let Some(stored) = self.stored.reread_user()
            && stored.fields != self.stored.fields
        {
            *self = Self::new(stored);
        }
        if !self.is_valid() {
            let refreshed = tokio::time::timeout(DEADLINE, self.refresh()).await;
            let tokens = refreshed.unwrap_or_else(|late| Err(late.into()));
            self.save(tokens.context("cannot refresh the OIDC id-token")?);
        }
        Ok(Credentials {
            token: self.setting("id-token").map(String::from),
            expires: self.expiry(),
            identity: None,
        })
    }

    fn setting(&self, name: &str) -> Option<&str> {
        text(&self.settings[name])
    }

    fn required(&self, name: &str) -> Result<&str> {
        self.setting(name)
            .with_context(|| format!("the kubeconfig has no {name}, so log in again"))
    }

    fn expiry(&self) -> Option<Timestamp> {
        let claims = BASE64_URL_SAFE_NO_PAD.decode(self.setting("id-token")?.split('.').nth(1)?);
        let seconds = serde_json::from_slice::<Value>(&claims.ok()?).ok()?["exp"].as_f64()? as i64;
        Timestamp::from_second(seconds.saturating_sub(MARGIN_SECONDS)).ok()
    }

    fn is_valid(&self) -> bool {
        self.expiry().is_some_and(|at| Timestamp::now() < at)
    }

    /// Saves the tokens in the kubeconfig. A refresh token may be single-use, so kubectl needs the
    /// new one too.
    fn save(&mut self, tokens: Value) {
        json_patch::merge(&mut self.settings, &tokens);
        let patch = json!({"auth-provider": {"config": tokens}});
        if let Err(error) = self.stored.update_user(&patch) {
            let file = self.stored.file.display();
            let warning = format!("cannot save the new OIDC tokens in {file}: {error:#}");
            writeln!(stderr(), "warning: {}", printable(&warning, 1000)).ok();
        }
    }

    /// Returns the new ID token and refresh token.
    async fn refresh(&self) -> Result<Value> {
        let grant = [
            ("grant_type", "refresh_token"),
            ("refresh_token", self.required("refresh-token")?),
        ];
        let issuer = self.required("idp-issuer-url")?.trim_end_matches('/');
        let discovery = format!("{issuer}/.well-known/openid-configuration");
        let (status, provider) = self
            .send(&discovery, Request::builder(), String::new())
            .await?;
        let endpoint = text(&provider["token_endpoint"])
            .with_context(|| format!("{discovery} answered {status}, with no token_endpoint"))?;

        // An issuer takes the client's name and secret either in a header or in the form.
        let (id, secret) = (self.required("client-id")?, self.setting("client-secret"));
        let login = [id, secret.unwrap_or_default()].map(escape).join(":");
        let basic = BASE64_STANDARD.encode(login);
        let post =
            || Request::post("/").header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
        let form = |more: &[(&str, &str)]| {
            form_urlencoded::Serializer::new(String::new())
                .extend_pairs(grant)
                .extend_pairs(more)
                .finish()
        };
        let with_basic_auth = post().header(header::AUTHORIZATION, format!("Basic {basic}"));
        let (mut status, mut answer) = self.send(endpoint, with_basic_auth, form(&[])).await?;
        if !status.is_success() {
            let mut client = vec![("client_id", id)];
            client.extend(secret.map(|secret| ("client_secret", secret)));
            (status, answer) = self.send(endpoint, post(), form(&client)).await?;
        }
        let cause = text(&answer["error_description"])
            .or(text(&answer["error"]))
            .unwrap_or("no cause given");
        ensure!(
            status.is_success(),
            "{endpoint} answered {status} ({}), so log in again",
            printable(cause, 300)
        );

        let id_token = text(&answer["id_token"])
            .context("the issuer sent none; log in with the scope openid")?;
        let refresh_token = text(&answer["refresh_token"]).or(self.setting("refresh-token"));
        Ok(json!({"id-token": id_token, "refresh-token": refresh_token}))
    }

    async fn send(&self, url: &str, request: Builder, body: String) -> Result<(StatusCode, Value)> {
        let exchange = async {
            let mut origin = parse_url(url)?.into_parts();
            let path = origin.path_and_query.replace("/".parse()?);
            let path = path.context("it has no path")?;
            let mut config = kube::Config::new(Uri::from_parts(origin)?);
            config.proxy_url = proxy::from_environment(&config.cluster_url);
            if let Some(bundle) = self.authority()? {
                config.root_cert = Some(transport::authorities(&bundle)?);
            }
            let request = request.uri(path).body(body.into_bytes().into())?;
            let response = transport::build(config)?.oneshot(request).await;
            let response = response.map_err(anyhow::Error::from_boxed)?;
            let status = response.status();
            let body = Limited::new(response.into_body(), 1 << 20).collect().await;
            let body = body.map_err(anyhow::Error::from_boxed)?.to_bytes();
            anyhow::Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
        };
        exchange
            .await
            .with_context(|| format!("no answer from {url}"))
    }

    fn authority(&self) -> Result<Option<Vec<u8>>> {
        if let Some(data) = self.setting("idp-certificate-authority-data") {
            let bundle = BASE64_STANDARD.decode(data);
            return bundle.map(Some).context("idp-certificate-authority-data");
        }
        let file = self.setting("idp-certificate-authority");
        file.map(std::fs::read)
            .transpose()
            .context("idp-certificate-authority")
    }
}
