//! An AdmissionReview, read in one pass that borrows the few fields needed and skips the rest.

use std::borrow::{Borrow, Cow};
use std::collections::BTreeMap;
use std::ops::Deref;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::Rejection;
use reseat_api::keys;

pub(super) const API_VERSION: &str = "admission.k8s.io/v1";
pub(super) const KIND: &str = "AdmissionReview";
/// The API server's own limit on nesting.
const MAX_DEPTH: usize = 10_000;

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Str<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Envelope<'a> {
    #[serde(borrow)]
    api_version: Str<'a>,
    kind: Str<'a>,
    request: Option<Review<'a>>,
}

/// The review's request.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Review<'a> {
    #[serde(borrow)]
    pub(super) uid: Str<'a>,
    resource: Resource<'a>,
    sub_resource: Str<'a>,
    pub(super) namespace: Str<'a>,
    pub(super) name: Str<'a>,
    operation: Str<'a>,
    pub(super) object: Option<Body<'a>>,
    pub(super) old_object: Option<Body<'a>>,
    dry_run: Option<bool>,
    options: Option<Options<'a>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Resource<'a> {
    #[serde(borrow)]
    group: Str<'a>,
    resource: Str<'a>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options<'a> {
    #[serde(borrow)]
    field_manager: Str<'a>,
    dry_run: Option<Vec<Str<'a>>>,
    preconditions: Option<Preconditions<'a>>,
}

#[derive(Debug, Deserialize)]
struct Preconditions<'a> {
    #[serde(borrow)]
    uid: Option<Str<'a>>,
}

/// A pod, a PVC or an Eviction.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body<'a> {
    #[serde(borrow)]
    pub metadata: Option<Metadata<'a>>,
    pub spec: Option<Spec<'a>>,
    delete_options: Option<Options<'a>>,
}

#[derive(Debug, Deserialize)]
pub struct Metadata<'a> {
    #[serde(borrow)]
    pub labels: Option<BTreeMap<Str<'a>, Str<'a>>>,
    annotations: Option<Annotations<'a>>,
}

#[derive(Debug, Deserialize)]
struct Annotations<'a> {
    #[serde(borrow, rename = "reseat.dev/keep")]
    keep: Option<Str<'a>>,
    #[serde(rename = "reseat.dev/affinity-before")]
    affinity_before: Option<Str<'a>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec<'a> {
    #[serde(borrow)]
    pub readiness_gates: Option<Vec<Gate<'a>>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Gate<'a> {
    #[serde(borrow)]
    pub condition_type: Str<'a>,
}

impl Metadata<'_> {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.as_ref()?.get(key).map(|value| &**value)
    }

    pub fn has_annotations(&self) -> bool {
        self.annotations.is_some()
    }

    pub fn has_added_affinity(&self) -> bool {
        (self.annotations.as_ref()).is_some_and(|all| all.affinity_before.is_some())
    }

    pub fn has_keep(&self) -> bool {
        keys::is_keep(
            self.annotations
                .as_ref()
                .and_then(|all| all.keep.as_deref()),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Pod,
    Claim,
    Eviction,
    Operation,
    Other,
}

impl Subject {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pod => "pods",
            Self::Claim => "persistentvolumeclaims",
            Self::Eviction => "pods/eviction",
            Self::Operation => "podoperations",
            Self::Other => "other",
        }
    }
}

impl<'a> Review<'a> {
    pub fn parse(body: &'a [u8]) -> Result<Self, Rejection> {
        Self::decode(body).map_err(Rejection::bad_request)
    }

    fn decode(body: &'a [u8]) -> Result<Self> {
        match body.trim_ascii_start().first() {
            None => bail!("the body is empty; expected an {KIND}"),
            Some(b'{') => {}
            Some(_) => bail!("the body is not a JSON object; expected an {KIND}"),
        }
        if is_too_deep(body) {
            bail!("the JSON is nested more than {MAX_DEPTH} levels deep");
        }
        // Checking the whole body once is faster than letting the parser check each string.
        let text = str::from_utf8(body).context("the body is not UTF-8")?;
        let envelope: Envelope =
            serde_json::from_str(text).with_context(|| format!("not a valid {KIND} in JSON"))?;
        let (version, kind) = (&*envelope.api_version, &*envelope.kind);
        if (version, kind) != (API_VERSION, KIND) {
            bail!("expected an {KIND} of {API_VERSION}, not {kind:?} of {version:?}");
        }
        let review = (envelope.request).with_context(|| format!("the {KIND} has no request"))?;
        ensure!(!review.uid.is_empty(), "the request has no uid");
        Ok(review)
    }

    pub(super) fn subject(&self) -> Subject {
        let Resource { group, resource } = &self.resource;
        match (&**group, &**resource, &*self.sub_resource, &*self.operation) {
            ("", "pods", "", "CREATE" | "UPDATE") => Subject::Pod,
            ("", "persistentvolumeclaims", "", "CREATE" | "UPDATE") => Subject::Claim,
            ("", "pods", "eviction", "CREATE") => Subject::Eviction,
            ("reseat.dev", "podoperations", "", "CREATE" | "UPDATE") => Subject::Operation,
            _ => Subject::Other,
        }
    }

    pub(super) fn is_create(&self) -> bool {
        &*self.operation == "CREATE"
    }

    pub(super) fn metadata(&self) -> Option<&Metadata<'a>> {
        self.object.as_ref()?.metadata.as_ref()
    }

    pub(super) fn is_own_write(&self) -> bool {
        self.options
            .as_ref()
            .is_some_and(|options| &*options.field_manager == keys::MANAGER)
    }

    fn delete_options(&self) -> Option<&Options<'a>> {
        self.object.as_ref()?.delete_options.as_ref()
    }

    /// `kubectl drain --dry-run=server` says so only inside the Eviction.
    pub(super) fn is_dry_run(&self) -> bool {
        let inner = self
            .delete_options()
            .and_then(|options| options.dry_run.as_ref());
        self.dry_run == Some(true) || inner.is_some_and(|modes| !modes.is_empty())
    }

    pub(super) fn evicted_uid(&self) -> Option<&str> {
        self.delete_options()?
            .preconditions
            .as_ref()?
            .uid
            .as_deref()
    }
}

/// The parser skips unknown fields at any depth, so the limit on nesting is checked here.
fn is_too_deep(json: &[u8]) -> bool {
    let is_opener = |byte: u8| byte | 0x20 == b'{';
    if json.len() <= 2 * MAX_DEPTH
        || json.iter().filter(|byte| is_opener(**byte)).count() <= MAX_DEPTH
    {
        return false;
    }
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    json.iter().any(|&byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}
