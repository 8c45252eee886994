//! Runs a [`Probe`]: a dry run, an access review or a read of a manifest.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::writer::eviction;
use super::{Api, ApiError, CONNECT, Query, Rights};
use reseat_api::FENCE_MESSAGE;
use reseat_core::world::{Probe, Question, Reply};

/// The API server takes some milliseconds to see a fence that was just set.
const FENCE_RETRIES_AFTER_MILLIS: [u64; 5] = [10, 40, 150, 500, 1500];

impl Api {
    pub async fn probe(&self, probe: &Probe) -> Result<Reply, ApiError> {
        let mut reply = self.probe_once(probe).await?;
        for millis in FENCE_RETRIES_AFTER_MILLIS {
            if !matches!(probe.question, Question::Fence(..)) || reply == Reply::Fenced {
                break;
            }
            tokio::time::sleep(Duration::from_millis(millis)).await;
            reply = self.probe_once(probe).await?;
        }
        Ok(reply)
    }

    async fn probe_once(&self, probe: &Probe) -> Result<Reply, ApiError> {
        let (kind, namespace, name) = (probe.kind, &probe.namespace, &probe.name);
        let (resource, object) = (kind.plural(), kind.object_path(namespace, name));
        // The API server ignores the query of a deletion that has a body.
        let options = |uid| json!({"dryRun": ["All"], "preconditions": {"uid": uid}});
        let (verb, resource, path, body) = match &probe.question {
            Question::Manifest(uid, _) => {
                let path = Query::named(namespace, name).path(kind);
                let list = self.call("list", resource, &path, None).await?;
                let manifest = serde_json::from_str::<Value>(&list)?
                    .pointer_mut("/items/0")
                    .map(Value::take);
                let manifest = manifest.filter(|object| object["metadata"]["uid"] == **uid);
                return Ok(
                    manifest.map_or(Reply::Passed, |object| Reply::Manifest(Arc::new(object)))
                );
            }
            Question::Get(resource, path) => {
                return match self.get(resource, path).await {
                    Ok(found) => {
                        Ok(found.map_or(Reply::Passed, |found| Reply::Manifest(found.into())))
                    }
                    Err(error) => reply_to(error),
                };
            }
            Question::MayExec => {
                let missing = self.missing(Rights::default().and(namespace, "pods/exec", CONNECT));
                return Ok(match missing.await?.is_empty() {
                    true => Reply::Passed,
                    false => Reply::NotAllowed,
                });
            }
            Question::Create(manifest) | Question::Fence(_, manifest) => (
                "dry-create",
                resource,
                kind.path(namespace),
                serde_json::from_str(manifest)?,
            ),
            Question::Delete(uid) => ("dry-delete", resource, object, options(uid)),
            Question::Evict(uid) => {
                let eviction = eviction(namespace, name, options(uid));
                let path = object + "/eviction";
                ("dry-create", "pods/eviction", path, eviction)
            }
        };
        let path = format!("{path}?dryRun=All");
        match self.call(verb, resource, &path, Some(&body)).await {
            Ok(_) => Ok(Reply::Passed),
            Err(error) => reply_to(error),
        }
    }
}

fn reply_to(error: ApiError) -> Result<Reply, ApiError> {
    match &error {
        ApiError::Refused {
            code: 403, message, ..
        } if is_rbac_denial(message) => Ok(Reply::NotAllowed),
        ApiError::Refused { message, .. } if message.contains(FENCE_MESSAGE) => Ok(Reply::Fenced),
        ApiError::Refused { message, .. } if error.is_denial() => {
            Ok(Reply::Denied(message.clone()))
        }
        // Admission runs before the check for a name conflict, so a conflict means that it passed.
        // PodDisruptionBudgets are checked separately.
        ApiError::Refused { message, .. } if error.is_stale() || is_pdb_denial(message) => {
            Ok(Reply::Passed)
        }
        _ => Err(error),
    }
}

fn is_rbac_denial(message: &str) -> bool {
    message.contains("is forbidden: User ") && message.contains(" cannot ")
}

fn is_pdb_denial(message: &str) -> bool {
    message.contains("disruption budget") || message.contains("PodDisruptionBudget")
}

impl ApiError {
    /// The write was denied, so a retry will not help until someone changes something.
    pub fn is_denial(&self) -> bool {
        match self {
            // Temporary: the API server has not yet seen the change to the fence.
            Self::Refused { message, .. } if message.contains(FENCE_MESSAGE) => false,
            // A webhook chooses its own code, and one that is down gives 500.
            Self::Refused { code, message, .. } => {
                matches!(code, 400 | 403 | 422)
                    || message.contains("admission webhook")
                    || message.contains("failed calling webhook")
            }
            _ => false,
        }
    }
}
