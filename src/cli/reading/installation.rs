//! Finds a reseat instance. Its Lease gives its namespace and its settings.

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde_json::Value;

use super::Session;
use crate::cluster::{ApiError, OwnObject};
use reseat_api::{Duration, keys};
use reseat_core::explain::forecast::{CommandLease, Installation, Liveness};
use reseat_core::world::{Settings, escape};

pub async fn find(session: &Session, controller_id: &str) -> Result<Installation> {
    let mut found = Installation::unknown(controller_id);
    let (name, default_namespace) = (found.settings.instance_name(), &found.settings.namespace);
    let mut namespace = session.reseat_namespace.clone();
    let named = format!("fieldSelector=metadata.name%3D{}", escape(&name));
    let leases =
        async |namespace| list(session, "coordination.k8s.io", "leases", namespace, &named).await;
    let home = session.reseat_namespace();
    let leases = match leases(namespace.as_deref()).await {
        Err(error) if error.is_forbidden() && namespace.is_none() => {
            let at_home = leases(Some(default_namespace)).await.ok();
            at_home.filter(|found| !found.is_empty()).ok_or(error)?
        }
        leases => leases?,
    };
    let (of_commands, mut of_controllers): (Vec<_>, Vec<_>) =
        leases.into_iter().partition(is_of_a_command);
    // Anywhere else it could be a tenant's, and name an image of the tenant's choice.
    let of_command = of_commands.iter().find(|lease| namespace_of(lease) == home);
    if of_command.is_some()
        && matches!(
            OwnObject::webhooks(&session.api, &found.settings)
                .read()
                .await,
            Ok(None)
        )
    {
        of_controllers.clear();
        namespace = Some(home);
    }
    let lease = at_most_one(of_controllers, &format!("Lease {name}"))?;
    namespace = namespace.or_else(|| lease.as_ref().map(namespace_of));

    let deployments = deployments(session, controller_id, namespace.as_deref()).await;
    let deployment = at_most_one(deployments.unwrap_or_default(), "reseat's Deployment")?;
    namespace = namespace.or_else(|| deployment.as_ref().map(namespace_of));

    found.liveness = match (&lease, &deployment) {
        (Some(lease), _) if is_held(&lease["spec"]) => Liveness::Running,
        (None, None) => Liveness::NotInstalled,
        _ => Liveness::Stopped,
    };
    if let Some(mut settings) = lease.as_ref().and_then(published_settings) {
        settings.controller_id = controller_id.into();
        (found.settings, found.are_settings_known) = (settings, true);
    }
    if let Some(lease) = of_command
        && found.liveness == Liveness::NotInstalled
    {
        found.settings.mover_image = published_settings(lease).and_then(|last| last.mover_image);
        found.command_lease = Some(match is_held(&lease["spec"]) {
            true => CommandLease::Held,
            false => CommandLease::Vacant,
        });
    }
    if let Some(namespace) = namespace {
        found.settings.namespace = namespace;
    }
    if let Some(deployment) = deployment {
        found.deployment = deployment["metadata"]["name"].as_str().map(String::from);
    }
    Ok(found)
}

async fn deployments(
    session: &Session,
    id: &str,
    namespace: Option<&str>,
) -> Result<Vec<Value>, ApiError> {
    let labels = format!(
        "app.kubernetes.io/name=reseat,app.kubernetes.io/component=controller,app.kubernetes.io/instance={id}"
    );
    let labelled = format!("labelSelector={}", escape(&labels));
    list(session, "apps", "deployments", namespace, &labelled).await
}

/// Whether a controller of this instance can take over from a command, or is about to run without its Lease.
///
/// Any tenant can create a Lease or a Deployment, so another namespace counts only with a webhook configuration.
pub async fn has_controller(session: &Session, settings: &Settings) -> Result<bool, ApiError> {
    let webhooks = OwnObject::webhooks(&session.api, settings).read().await?;
    let service = (webhooks.as_ref())
        .and_then(|found| found["webhooks"][0]["clientConfig"]["service"]["namespace"].as_str());
    if service.is_some_and(|namespace| namespace != settings.namespace) {
        return Ok(true);
    }
    let named = format!(
        "fieldSelector=metadata.name%3D{}",
        escape(&settings.instance_name())
    );
    let own = Some(&*settings.namespace);
    let leases = list(
        session,
        "coordination.k8s.io",
        "leases",
        own.filter(|_| webhooks.is_none()),
        &named,
    )
    .await?;
    Ok(leases
        .iter()
        .any(|lease| is_held(&lease["spec"]) && !is_of_a_command(lease))
        || (deployments(session, &settings.controller_id, own)
            .await?
            .iter())
        .any(|deployment| deployment["status"]["readyReplicas"].as_u64() > Some(0)))
}

fn is_of_a_command(lease: &Value) -> bool {
    published_settings(lease).is_some_and(|settings| settings.in_foreground)
}

/// The ID of the only instance that has a Lease, if there is exactly one and the user may list Leases.
pub async fn only_id(session: &Session) -> Option<String> {
    let namespace = session.reseat_namespace.as_deref();
    let query = "fieldSelector=metadata.namespace!%3Dkube-node-lease";
    let leases = list(session, "coordination.k8s.io", "leases", namespace, query)
        .await
        .ok()?;
    let mut ids = (leases
        .iter()
        .filter(|lease| published_settings(lease).is_some_and(|settings| !settings.in_foreground)))
    .filter_map(|lease| lease["metadata"]["name"].as_str()?.strip_prefix("reseat-"));
    ids.next()
        .filter(|_| ids.next().is_none())
        .map(String::from)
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
    query: &str,
) -> Result<Vec<Value>, ApiError> {
    let namespace = namespace.map_or(String::new(), |name| format!("/namespaces/{name}"));
    let path = format!("/apis/{group}/v1{namespace}/{resource}?{query}");
    let list = session.api.get(resource, &path).await?.unwrap_or_default();
    Ok(list["items"].as_array().cloned().unwrap_or_default())
}

/// Fails if there are several objects: any tenant can create one of the same name in their own
/// namespace, so picking one would be unsafe.
fn at_most_one(mut objects: Vec<Value>, what: &str) -> Result<Option<Value>> {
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
        .is_some_and(|holder| !holder.is_empty())
        && renewed.is_some_and(|renewed| Timestamp::now() < lasts.after(renewed))
}
