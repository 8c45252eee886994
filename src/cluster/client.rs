//! Requests to the API server: raw JSON in and out, with a deadline and a metric on each.

use std::time::Duration;

use http::{Method, Request, header};
use http_body_util::BodyExt;
use kube::client::Body;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::connection::{Connection, explain_tls};
use crate::metrics;
use reseat_api::{keys, printable};
use reseat_core::world::views::{Object, Owner, Roster, RosterKind};
use reseat_core::world::{Kind, Scale, api_root, escape};

pub(super) const DEADLINE: Duration = Duration::from_secs(30);
const FIRST_PAGE: usize = 100;
/// Large pages cost reseat memory. Small pages cost etcd time, because it counts the remaining keys
/// for each. So pages after the first are sized to about this many bytes.
const PAGE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Api {
    pub(super) client: kube::Client,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the API server answered {code} to {verb} {resource}: {message}")]
    Refused {
        verb: &'static str,
        resource: &'static str,
        code: u16,
        message: String,
    },
    #[error("no answer from the API server: {0}")]
    Unreachable(String),
    #[error("cannot read the API server's answer: {0}")]
    InvalidResponse(String),
    /// Returned by the writer without a request, because this replica may no longer write.
    #[error("this replica does not hold the Lease")]
    NotLeader,
    /// Returned by the writer without a request, because the cache may have missed events.
    #[error("nothing is written until {0} have been listed again")]
    NotCurrent(&'static str),
    #[error("etcd appears to have been restored from a backup; try again")]
    Restored,
}

impl ApiError {
    pub fn is_forbidden(&self) -> bool {
        self.code() == Some(403)
    }

    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    /// The object was changed or deleted since it was read.
    pub fn is_stale(&self) -> bool {
        matches!(self.code(), Some(404 | 409))
    }

    pub(super) fn unreachable(error: impl Into<anyhow::Error>) -> Self {
        let error = error.into();
        Self::Unreachable(explain_tls(error.root_cause().to_string()))
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> Self {
        Self::InvalidResponse(error.to_string())
    }
}

/// Which objects of a kind to list or watch. An empty field matches everything.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub namespace: String,
    pub labels: String,
    pub fields: String,
}

impl Query {
    pub fn within(namespace: &str) -> Self {
        Self {
            namespace: namespace.into(),
            ..Self::default()
        }
    }

    pub fn named(namespace: &str, name: &str) -> Self {
        let name = name.replace('\\', r"\\").replace(',', r"\,");
        Self {
            fields: format!("metadata.name={}", name.replace('=', r"\=")),
            ..Self::within(namespace)
        }
    }

    pub(super) fn path(&self, kind: Kind) -> String {
        let (labels, fields) = (escape(&self.labels), escape(&self.fields));
        let path = kind.path(&self.namespace);
        format!("{path}?labelSelector={labels}&fieldSelector={fields}")
    }
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageMeta {
    resource_version: String,
    #[serde(default)]
    r#continue: String,
}

pub(super) fn parse_version(version: &str) -> Result<u64, ApiError> {
    let invalid =
        |_| ApiError::InvalidResponse(format!("resourceVersion {version:?} is not a number"));
    version.parse().map_err(invalid)
}

impl Api {
    pub async fn connect(connection: &Connection) -> anyhow::Result<Self> {
        let client = connection.open().await?;
        Ok(Self { client })
    }

    /// The namespace of the kubeconfig's context, or of the pod that reseat runs in.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// A consistent list, a page at a time. `page` gets the objects and the list's version, which
    /// is also returned.
    pub async fn list(
        &self,
        kind: Kind,
        query: &Query,
        mut page: impl FnMut(Vec<Object>, u64),
    ) -> Result<u64, ApiError> {
        let (path, mut token, mut limit) = (query.path(kind), String::new(), FIRST_PAGE);
        loop {
            let path = format!("{path}&limit={limit}&continue={}", escape(&token));
            let body = self.call("list", kind.plural(), &path, None).await?;
            let listed: Page = serde_json::from_str(&body)?;
            let version = parse_version(&listed.metadata.resource_version)?;
            let objects = listed.items.iter().flatten();
            let objects = objects.map(|item| Object::decode(kind, item.get()));
            page(objects.collect::<Result<_, _>>()?, version);
            token = listed.metadata.r#continue;
            if token.is_empty() {
                return Ok(version);
            }
            let count = listed.items.map_or(0, |items| items.len());
            limit = (PAGE_BYTES * count / body.len()).clamp(20, 1000);
        }
    }

    /// The kind's current version, from which a watch can start.
    pub(super) async fn current_version(&self, kind: Kind, query: &Query) -> Result<u64, ApiError> {
        let path = format!("{}&limit=1", query.path(kind));
        let body = self.call("list", kind.plural(), &path, None).await?;
        let listed: Page = serde_json::from_str(&body)?;
        parse_version(&listed.metadata.resource_version)
    }

    /// The replicas that an owner wants: its roster if its kind has one, or else the count in its
    /// scale subresource.
    pub(super) async fn scale(&self, namespace: &str, owner: &Owner) -> Result<Scale, ApiError> {
        if let Some(kind) = RosterKind::of(owner) {
            let roster = self.roster(kind, namespace, &owner.name).await?;
            let roster =
                roster.filter(|roster| roster.meta.uid == owner.uid && !roster.meta.deleting);
            return Ok(roster.map_or(Scale::Gone, |roster| Scale::Roster(roster.into())));
        }
        let root = api_root(&owner.api_version);
        let Some(served) = self.get("discovery", &root).await? else {
            return Ok(Scale::Gone);
        };
        let resources = served["resources"].as_array().into_iter().flatten();
        let names =
            resources.filter_map(|entry| entry["name"].as_str().zip(entry["kind"].as_str()));
        let is_owner_kind =
            |(name, kind): &(&str, &str)| owner.kind == *kind && !name.contains('/');
        let Some((plural, _)) = names.clone().find(is_owner_kind) else {
            return Ok(Scale::Gone);
        };
        if !(names.clone()).any(|(name, _)| name == format!("{plural}/scale")) {
            return Ok(Scale::Unknown);
        }
        let (namespace, name) = (escape(namespace), escape(&owner.name));
        let path = format!("{root}/namespaces/{namespace}/{plural}/{name}/scale");
        Ok(match self.get("scale", &path).await? {
            Some(scale) if scale["metadata"]["uid"] == *owner.uid => {
                let replicas = scale["spec"]["replicas"].as_u64().unwrap_or(0);
                Scale::Wants(replicas.try_into().unwrap_or(u32::MAX))
            }
            _ => Scale::Gone,
        })
    }

    /// Reads the owner in the newest API version that serves it. The version in an old pod's owner
    /// reference may lack fields, or no longer be served.
    async fn roster(
        &self,
        kind: RosterKind,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Roster>, ApiError> {
        let (group, plural) = kind.group_and_plural();
        let served = self.get("discovery", &format!("/apis/{group}")).await?;
        let served = served.unwrap_or_default();
        for entry in served["versions"].as_array().map_or(&[][..], Vec::as_slice) {
            let Some(version) = entry["version"].as_str() else {
                continue;
            };
            let [version, namespace, name] = [version, namespace, name].map(escape);
            let path = format!("/apis/{group}/{version}/namespaces/{namespace}/{plural}/{name}");
            if let Some(owner) = self.get(plural, &path).await? {
                return Ok(Some(kind.decode(&owner.to_string())?));
            }
        }
        Ok(None)
    }

    /// One object as JSON, or None if it does not exist.
    pub async fn get(&self, resource: &'static str, path: &str) -> Result<Option<Value>, ApiError> {
        match self.call("get", resource, path, None).await {
            Ok(body) => Ok(Some(serde_json::from_str(&body)?)),
            Err(error) if error.code() == Some(404) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Sends a request and returns the whole response body. `verb` is get, list, create, update,
    /// delete, patch (a JSON merge patch, or a JSON patch if the body is an array), apply, or merge (a
    /// strategic merge patch). dry-create and dry-delete only change the metric's label: the path
    /// must ask for the dry run.
    pub(super) async fn call(
        &self,
        verb: &'static str,
        resource: &'static str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<String, ApiError> {
        let exchange = async { text(self.open(verb, resource, path, body).await?).await };
        within(DEADLINE, exchange).await
    }

    /// Sends a request and returns the body of a successful answer as a stream.
    pub(super) async fn open(
        &self,
        verb: &'static str,
        resource: &'static str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Body, ApiError> {
        let (method, format) = match (verb, body) {
            ("create" | "dry-create", _) => (Method::POST, "json"),
            ("update", _) => (Method::PUT, "json"),
            ("delete" | "dry-delete", _) => (Method::DELETE, "json"),
            ("patch", Some(Value::Array(_))) => (Method::PATCH, "json-patch+json"),
            ("patch", _) => (Method::PATCH, "merge-patch+json"),
            ("apply", _) => (Method::PATCH, "apply-patch+yaml"),
            ("merge", _) => (Method::PATCH, "strategic-merge-patch+json"),
            _ => (Method::GET, "json"),
        };
        let verb = if method == Method::PATCH {
            "patch"
        } else {
            verb
        };
        let uri = match method {
            Method::GET | Method::DELETE => path.to_owned(),
            _ if path.contains("fieldManager=") => path.to_owned(),
            _ if path.contains('?') => format!("{path}&fieldManager={}", keys::MANAGER),
            _ => format!("{path}?fieldManager={}", keys::MANAGER),
        };
        let body = body.map_or_else(Body::empty, |json| json.to_string().into_bytes().into());
        let request = Request::builder().method(method).uri(uri);
        let request = request.header(header::CONTENT_TYPE, format!("application/{format}"));
        let request = request.body(body).map_err(ApiError::unreachable)?;
        let response = self.client.send(request).await;
        let code = response
            .as_ref()
            .map_or(0, |response| response.status().as_u16());
        let labels = [verb, resource, &code.to_string()];
        metrics::API_REQUESTS.with_label_values(&labels).inc();
        let body = response.map_err(ApiError::unreachable)?.into_body();
        if (200..300).contains(&code) {
            return Ok(body);
        }
        let body = text(body).await?;
        let status: Value = serde_json::from_str(&body).unwrap_or_default();
        Err(ApiError::Refused {
            verb,
            resource,
            code,
            message: printable(status["message"].as_str().unwrap_or(body.trim()), 600),
        })
    }
}

pub(super) async fn within<T>(
    deadline: Duration,
    calls: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    let late = |_| ApiError::Unreachable(format!("timed out after {deadline:?}"));
    tokio::time::timeout(deadline, calls).await.map_err(late)?
}

async fn text(mut body: Body) -> Result<String, ApiError> {
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        if let Some(data) = frame.map_err(ApiError::unreachable)?.data_ref() {
            bytes.extend_from_slice(data);
        }
    }
    String::from_utf8(bytes).map_err(|error| ApiError::InvalidResponse(error.to_string()))
}
