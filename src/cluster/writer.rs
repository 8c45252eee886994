//! Turns an [`Effect`] into its one request, and feeds the answer back into the cache so that the
//! next decision sees it.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::feed::Feed;
use super::{ApiError, Cache};
use reseat_api::keys;
use reseat_core::world::views::{Instance, Object, quantity};
use reseat_core::world::{Binding, Edits, Effect, Guard, Kind, Notice, Precondition, VolumeEdit};

#[derive(Clone)]
pub struct Writer {
    cache: Arc<Cache>,
    /// Checked before each write.
    permit: Arc<dyn Fn() -> bool + Send + Sync>,
}

struct Request {
    verb: &'static str,
    resource: &'static str,
    path: String,
    body: Value,
}

impl Writer {
    pub fn new(cache: Arc<Cache>) -> Self {
        Self::permitted_by(cache, || true)
    }

    pub fn permitted_by(
        cache: Arc<Cache>,
        permit: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        let permit = Arc::new(permit);
        Self { cache, permit }
    }

    /// Afterwards the cache holds the current target, even after a conflict.
    pub async fn perform(&self, effect: &Effect) -> Result<(), ApiError> {
        let Some(request) = request(effect) else {
            return Ok(());
        };
        let feed = Feed::new(&self.cache);
        let outcome = self.send(request).await;
        match (&outcome, effect) {
            (Err(error), _) if !error.is_stale() => {}
            // Read the target again. The response to a deletion is not the object, and the response
            // to removing its last finalizer does not show that it is gone.
            (Err(_), _)
            | (
                _,
                Effect::DeleteNow(_)
                | Effect::Delete(_)
                | Effect::Evict(_)
                | Effect::SetFinalizers(..),
            ) => {
                self.cache.refresh(&[effect.read_target()]).await?;
            }
            (Ok(body), _) => feed.observe(Object::decode(effect.target().0, body)?),
        }
        outcome.map(drop)
    }

    /// Publishes an Event. A failure is only logged.
    pub async fn publish(&self, notice: &Notice) {
        if let Err(error) = self.send(event(notice)).await {
            let reason = notice.verdict.reason.as_str();
            tracing::debug!(%error, reason, "cannot publish an Event");
        }
    }

    async fn send(&self, request: Request) -> Result<String, ApiError> {
        if !(self.permit)() {
            return Err(ApiError::NotLeader);
        }
        self.cache.check_current()?;
        let (api, body) = (self.cache.api(), Some(&request.body));
        (api.call(request.verb, request.resource, &request.path, body)).await
    }
}

fn request(effect: &Effect) -> Option<Request> {
    let (kind, namespace, name) = effect.target();
    let on = |verb, subresource: &str, body| Request {
        verb,
        resource: kind.plural(),
        path: kind.object_path(namespace, name) + subresource,
        body,
    };
    let create = |mut body: Value| {
        body["apiVersion"] = kind.api_version().into();
        body["kind"] = kind.name().into();
        body["metadata"]["name"] = json!(name);
        let path = kind.path(namespace);
        Request {
            path,
            ..on("create", "", body)
        }
    };
    let required = required(effect.precondition());
    let patch = |body| on("patch", "", only_if(&required, body));
    let set_status = |status| on("patch", "/status", replace(&required, status));
    let options = json!({"preconditions": required});
    Some(match effect {
        Effect::CreateOperation { spec, .. } => create(json!({
            "metadata": {"finalizers": [keys::OPERATION_FINALIZER]},
            "spec": spec,
        })),
        Effect::SetOperationStatus(_, status) => set_status(json!({"status": status})),
        Effect::SetPolicyStatus(_, status) => set_status(json!({"status": status})),
        Effect::SetFinalizers(_, finalizers) => {
            patch(json!({"metadata": {"finalizers": finalizers}}))
        }
        Effect::SetFieldManagers(_, entries) => {
            patch(json!({"metadata": {"managedFields": entries}}))
        }
        Effect::FollowPod(_, uid) => {
            patch(json!({"spec": {"podUID": Some(uid).filter(|uid| !uid.is_empty())}}))
        }
        Effect::Expand(_, bytes) => patch(
            json!({"spec": {"resources": {"requests": {"storage": quantity::of_bytes(*bytes)}}}}),
        ),
        Effect::SetLabels(_, labels) => patch(json!({"metadata": {"labels": edits(labels)}})),
        Effect::SetGate(_, open) => on("merge", "/status", only_if(&required, gate(*open))),
        Effect::Evict(_) => Request {
            resource: "pods/eviction",
            ..on("create", "/eviction", eviction(namespace, name, options))
        },
        Effect::Delete(_) => on("delete", "", options),
        Effect::DeleteNow(_) => on(
            "delete",
            "",
            json!({"preconditions": required, "gracePeriodSeconds": 0}),
        ),
        Effect::SetTolerations(_, all) => patch(json!({"spec": {"tolerations": all}})),
        Effect::CreateClaim { manifest, .. }
        | Effect::CreateMover { manifest, .. }
        | Effect::CreateHolder { manifest, .. } => create(manifest.clone()),
        // The status subresource accepts annotations, and needs no permission to change the spec.
        Effect::Nudge(_, at) => {
            let touch = json!({"metadata": {"annotations": {keys::HAND_OVER: at}}});
            let part = if kind == Kind::StatefulSet {
                "/status"
            } else {
                ""
            };
            on("patch", part, only_if(&required, touch))
        }
        Effect::EditVolume(_, edit) => patch(volume(edit)),
        Effect::PutGuard(None, wanted) => create(guard(wanted)),
        Effect::PutGuard(Some(_), wanted) => {
            let guard = guard(wanted);
            let parts = json!({
                "spec": guard["spec"],
                "metadata/labels": guard["metadata"]["labels"],
                "metadata/ownerReferences": guard["metadata"]["ownerReferences"],
            });
            on("patch", "", replace(&required, parts))
        }
        Effect::SetLedger {
            current, ledger, ..
        } => {
            let body = json!({"data": {Instance::LEDGER: json!(ledger).to_string()}});
            match current {
                Some(_) => patch(body),
                None => create(body),
            }
        }
        Effect::CallHook(_) | Effect::Order(..) => return None,
    })
}

/// The required `uid` and `resourceVersion`. This is also the format of a deletion's
/// `preconditions`.
type Required = Map<String, Value>;

fn required(Precondition { uid, version }: Precondition) -> Required {
    let uid = uid.map(|uid| ("uid".into(), json!(uid)));
    let version = version.map(|version| ("resourceVersion".into(), version.to_string().into()));
    uid.into_iter().chain(version).collect()
}

/// Makes a merge patch a compare-and-swap.
fn only_if(required: &Required, mut patch: Value) -> Value {
    for (field, value) in required {
        patch["metadata"][field] = value.clone();
    }
    patch
}

/// A compare-and-swap that replaces whole parts, which a merge patch cannot.
fn replace(required: &Required, mut parts: Value) -> Value {
    for (field, value) in required {
        parts[format!("metadata/{field}")] = value.clone();
    }
    let parts = parts.as_object().into_iter().flatten();
    (parts.map(|(path, value)| json!({"op": "add", "path": format!("/{path}"), "value": value})))
        .collect()
}

fn edits(edits: &Edits) -> Map<String, Value> {
    let edits = edits.iter();
    edits
        .map(|(key, value)| (key.to_string(), json!(value)))
        .collect()
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

fn gate(open: bool) -> Value {
    let (status, reason) = if open {
        ("True", "Open")
    } else {
        ("False", "Draining")
    };
    json!({"status": {"conditions": [
        {"type": keys::GATE, "status": status, "reason": reason, "lastTransitionTime": now()},
    ]}})
}

pub(super) fn eviction(namespace: &str, name: &str, delete_options: Value) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": namespace, "name": name},
        "deleteOptions": delete_options,
    })
}

fn volume(edit: &VolumeEdit) -> Value {
    let mut patch = json!({"metadata": {"annotations": edits(&edit.annotations)}});
    if let Some(policy) = &edit.reclaim_policy {
        patch["spec"]["persistentVolumeReclaimPolicy"] = json!(policy);
    }
    patch["spec"]["claimRef"] = match &edit.binding {
        Binding::Unchanged => return patch,
        Binding::Free => Value::Null,
        Binding::Reserve => json!({"uid": null, "resourceVersion": null}),
        Binding::Lock(claim) => json!({
            "apiVersion": Kind::Claim.api_version(),
            "kind": Kind::Claim.name(),
            "namespace": claim.namespace,
            "name": claim.name,
            "uid": claim.uid,
            "resourceVersion": null,
        }),
    };
    patch["metadata"]["annotations"][keys::BOUND_BY_CONTROLLER] = Value::Null;
    patch
}

fn guard(guard: &Guard) -> Value {
    json!({
        "metadata": {
            "labels": {keys::CONTROLLER_ID: guard.controller_id},
            "ownerReferences": [{
                "apiVersion": Kind::Deployment.api_version(),
                "kind": Kind::Deployment.name(),
                "name": guard.deployment.name,
                "uid": guard.deployment.uid,
                "controller": true,
            }],
        },
        "spec": {
            "selector": guard.selector,
            "minAvailable": 1,
            "unhealthyPodEvictionPolicy": "AlwaysAllow",
        },
    })
}

fn event(Notice { about, verdict }: &Notice) -> Request {
    let namespace = if about.namespace.is_empty() {
        "default"
    } else {
        &about.namespace
    };
    let nonce = format!("{}{}", about.uid, Timestamp::now().as_nanosecond());
    let body = json!({
        "metadata": {"name": reseat_api::derived_name(&about.name, &nonce)},
        "involvedObject": {
            "apiVersion": about.kind.api_version(),
            "kind": about.kind.name(),
            "namespace": about.namespace,
            "name": about.name,
            "uid": about.uid,
        },
        "type": if verdict.reason.is_warning() { "Warning" } else { "Normal" },
        "reason": verdict.reason,
        "message": verdict.message,
        "source": {"component": keys::MANAGER},
        "reportingComponent": keys::MANAGER,
        "count": 1,
        "firstTimestamp": now(),
        "lastTimestamp": now(),
    });
    Request {
        verb: "create",
        resource: "events",
        path: format!("/api/v1/namespaces/{namespace}/events"),
        body,
    }
}
