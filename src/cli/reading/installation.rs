//! Finding a reseat instance: its namespace and its settings are on its Lease.

use anyhow::{Result, bail};
use jiff::Timestamp;

use serde_json::Value;

use super::Session;
use crate::cluster::ApiError;
use reseat_api::{Duration, keys};
use reseat_core::explain::forecast::{Installation, Liveness};
use reseat_core::world::Settings;

pub async fn find(session: &Session, controller_id: &str) -> Result<Installation> {
    let mut found = Installation::unknown(controller_id);
    let (name, usual) = (found.settings.instance_name(), &found.settings.namespace);
    let mut home = session.reseat_namespace.clone();
    let named = [("fieldSelector", &*format!("metadata.name={name}"))];
    let leases = async |home| list(session, "coordination.k8s.io", "leases", home, named).await;
    let lease = match leases(home.as_deref()).await {
        Err(error) if error.code() == Some(403) && home.is_none() => {
            let lease = leases(Some(usual)).await.ok().filter(|it| !it.is_empty());
            lease.ok_or(error)?.pop()
        }
        leases => only(leases?, &format!("Lease {name}"))?,
    };
    home = home.or_else(|| lease.as_ref().map(namespace_of));

    let labels = format!(
        "app.kubernetes.io/name=reseat,app.kubernetes.io/component=controller,app.kubernetes.io/instance={controller_id}"
    );
    let labelled = [("labelSelector", &*labels)];
    let deployments = list(session, "apps", "deployments", home.as_deref(), labelled).await;
    let deployment = only(deployments.unwrap_or_default(), "reseat's Deployment")?;
    home = home.or_else(|| deployment.as_ref().map(namespace_of));

    found.liveness = match (&lease, &deployment) {
        (Some(lease), _) if is_held(&lease["spec"]) => Liveness::Running,
        (None, None) => Liveness::NotInstalled,
        _ => Liveness::Stopped,
    };
    if let Some(mut settings) = lease.as_ref().and_then(published_settings) {
        settings.controller_id = controller_id.into();
        (found.settings, found.are_settings_known) = (settings, true);
    }
    if let Some(home) = home {
        found.settings.namespace = home;
    }
    if let Some(deployment) = deployment {
        found.deployment = deployment["metadata"]["name"].as_str().map(String::from);
    }
    Ok(found)
}

/// The settings of the Lease's holder or, while it is vacant, of its last holder.
fn published_settings(lease: &Value) -> Option<Settings> {
    serde_json::from_str(lease["metadata"]["annotations"][keys::SETTINGS].as_str()?).ok()
}

async fn list(
    session: &Session,
    group: &str,
    resource: &'static str,
    namespace: Option<&str>,
    query: [(&str, &str); 1],
) -> Result<Vec<Value>, ApiError> {
    let home = namespace.map_or(String::new(), |name| format!("/namespaces/{name}"));
    let query = (form_urlencoded::Serializer::new(String::new()).extend_pairs(query)).finish();
    let path = format!("/apis/{group}/v1{home}/{resource}?{query}");
    let list = session.api.get(resource, &path).await?.unwrap_or_default();
    Ok(list["items"].as_array().cloned().unwrap_or_default())
}

/// Anyone can make a namesake in a namespace of their own, so two are never chosen between.
fn only(mut objects: Vec<Value>, what: &str) -> Result<Option<Value>> {
    if let [first, second, ..] = &objects[..] {
        let (first, second) = (namespace_of(first), namespace_of(second));
        bail!("{what} is in namespace {first} and in {second}; choose with --reseat-namespace");
    }
    Ok(objects.pop())
}

fn namespace_of(object: &Value) -> String {
    (object["metadata"]["namespace"].as_str().unwrap_or_default()).into()
}

fn is_held(lease: &Value) -> bool {
    let renewed = lease["renewTime"].as_str().and_then(|at| at.parse().ok());
    let seconds = lease["leaseDurationSeconds"].as_u64().unwrap_or(0);
    let lasts = Duration::seconds(seconds.min(3600));
    lease["holderIdentity"]
        .as_str()
        .is_some_and(|it| !it.is_empty())
        && renewed.is_some_and(|renewed| Timestamp::now() < lasts.after(renewed))
}
