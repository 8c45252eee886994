//! Has Kubernetes delete a command's pods if the command is killed.
//!
//! They are owned by a Job that runs no pod of its own, and that has a deadline. The command keeps moving
//! that deadline. Once it passes, the Job fails and is deleted with its dependents.

use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::cluster::{Api, ApiError};
use reseat_api::keys;
use reseat_core::world::escape;

const LIFETIME: Duration = Duration::from_secs(120);
const EXTEND_EVERY: Duration = Duration::from_secs(3);
const JOBS: &str = "jobs";

pub struct Expiry {
    api: Api,
    path: String,
    reference: Value,
    _extending: AbortOnDropHandle<()>,
}

fn jobs_in(namespace: &str) -> String {
    format!("/apis/batch/v1/namespaces/{}/jobs", escape(namespace))
}

impl Expiry {
    /// `pod` serves as the template, because admission has accepted it.
    pub async fn start(
        api: &Api,
        namespace: &str,
        verb: &str,
        pod: &Value,
    ) -> Result<Self, ApiError> {
        let job = json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"generateName": format!("reseat-{verb}-"), "labels": {keys::COMMAND: verb}},
            "spec": {
                "parallelism": 0,
                "completions": 1,
                "activeDeadlineSeconds": LIFETIME.as_secs(),
                "ttlSecondsAfterFinished": 0,
                "template": {"spec": pod["spec"]},
            },
        });
        let created = api
            .call("create", JOBS, &jobs_in(namespace), Some(&job))
            .await?;
        let metadata = &serde_json::from_str::<Value>(&created)?["metadata"];
        let path = format!(
            "{}/{}",
            jobs_in(namespace),
            escape(metadata["name"].as_str().unwrap_or_default())
        );
        Ok(Self {
            // As their controller, the Job would release pods that it has not created.
            reference: json!({"apiVersion": "batch/v1", "kind": "Job", "name": metadata["name"], "uid": metadata["uid"]}),
            _extending: AbortOnDropHandle::new(tokio::spawn(keep_extending(
                api.clone(),
                path.clone(),
            ))),
            api: api.clone(),
            path,
        })
    }

    pub fn adopt(&self, manifest: &mut Value) {
        manifest["metadata"]["ownerReferences"] = json!([self.reference]);
    }

    pub fn owns(&self, object: &Value) -> bool {
        object["metadata"]["ownerReferences"][0]["uid"] == self.reference["uid"]
    }

    pub async fn end(&self) -> Result<(), ApiError> {
        delete(&self.api, &self.path).await
    }

    /// Deletes the Job that owns `object`, and so its dependents. Returns false if its command still runs.
    pub async fn end_abandoned(
        api: &Api,
        namespace: &str,
        object: &Value,
    ) -> Result<bool, ApiError> {
        let Some(name) = object["metadata"]["ownerReferences"][0]["name"].as_str() else {
            return Ok(true);
        };
        let path = format!("{}/{}", jobs_in(namespace), escape(name));
        let deadline = async || {
            let job = api
                .get(JOBS, &path)
                .await?
                .filter(|job| job["metadata"]["labels"][keys::COMMAND].is_string());
            Ok::<_, ApiError>(job.and_then(|job| job["spec"]["activeDeadlineSeconds"].as_u64()))
        };
        let (first, started) = (deadline().await?, Instant::now());
        while first.is_some() && started.elapsed() < EXTEND_EVERY * 3 {
            sleep(Duration::from_millis(500)).await;
            match deadline().await? {
                None => return Ok(true),
                later if later != first => return Ok(false),
                _ => {}
            }
        }
        if first.is_some() {
            delete(api, &path).await?;
        }
        Ok(true)
    }
}

async fn delete(api: &Api, path: &str) -> Result<(), ApiError> {
    let options = json!({"propagationPolicy": "Background"});
    match api.call("delete", JOBS, path, Some(&options)).await {
        Err(error) if !error.is_stale() => Err(error),
        _ => Ok(()),
    }
}

async fn keep_extending(api: Api, path: String) {
    let (monotonic, wall) = (Instant::now(), SystemTime::now());
    loop {
        sleep(EXTEND_EVERY).await;
        // The monotonic clock stands still while a laptop sleeps.
        let age = monotonic.elapsed().max(wall.elapsed().unwrap_or_default());
        let patch = json!({"spec": {"activeDeadlineSeconds": (age + LIFETIME).as_secs()}});
        api.call("patch", JOBS, &path, Some(&patch)).await.ok();
    }
}
