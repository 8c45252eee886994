//! The objects that operations need and that run nothing: the CRDs, the admission policies, and a namespace
//! for the Lease. They are created as the chart would create them, so that Helm can adopt them.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::cli::manifests::CONTROLLER;
use crate::cli::reading::Session;
use crate::cluster::{Api, ApiError};
use reseat_api::keys;
use reseat_core::operation::defaults;
use reseat_core::world::{Kind, Reply, Settings, api_root, escape};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The others confine the controller's own account.
const POLICIES: [&str; 5] = ["exec-hooks", "fence", "requests", "signatures", "volumes"];
const RELEASE: &str = "reseat";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
/// Helm 4 applies on the server, and would conflict with any other manager at its next upgrade.
const FIELD_MANAGER: &str = "helm";
const IN_FORCE_WITHIN: Duration = Duration::from_secs(60);

const NAMESPACE: (&str, &str) = ("Namespace", "namespaces");
const CRD: (&str, &str) = ("CustomResourceDefinition", "customresourcedefinitions");
const POLICY: (&str, &str) = ("ValidatingAdmissionPolicy", "validatingadmissionpolicies");
const BINDING: (&str, &str) = (
    "ValidatingAdmissionPolicyBinding",
    "validatingadmissionpolicybindings",
);

pub struct Object {
    pub kind: &'static str,
    resource: &'static str,
    manifest: Value,
}

impl Object {
    fn name(&self) -> &str {
        self.manifest["metadata"]["name"]
            .as_str()
            .unwrap_or_default()
    }

    fn api_version(&self) -> &str {
        self.manifest["apiVersion"].as_str().unwrap_or_default()
    }

    fn collection(&self) -> String {
        format!("{}/{}", api_root(self.api_version()), self.resource)
    }

    fn path(&self) -> String {
        format!("{}/{}", self.collection(), escape(self.name()))
    }

    pub(super) fn qualified_resource(&self) -> String {
        match self.api_version().split_once('/') {
            Some((group, _)) => format!("{}.{group}", self.resource),
            None => self.resource.into(),
        }
    }

    async fn apply(&self, api: &Api) -> Result<(), ApiError> {
        api.apply(self.resource, &self.path(), &self.manifest, FIELD_MANAGER)
            .await
            .map(drop)
    }

    /// None if it does not exist.
    async fn annotations(&self, api: &Api) -> Result<Option<Value>, ApiError> {
        let found = api.get(self.resource, &self.path()).await?;
        Ok(found.map(|found| found["metadata"]["annotations"].clone()))
    }
}

/// In the order of their creation.
fn all(settings: &Settings) -> Result<Vec<Object>> {
    let instance = settings.instance_name();
    let shipped: Vec<Value> = serde_saphyr::from_multiple(
        &CONTROLLER.replace(&Settings::default().instance_name(), &instance),
    )?;
    let names = POLICIES.map(|name| format!("{instance}-{name}"));
    let mut manifests = Vec::from_iter(reseat_api::crds().map(|crd| json!(crd)));
    for mut policy in shipped
        .into_iter()
        .filter(|object| names.iter().any(|name| object["metadata"]["name"] == *name))
    {
        policy["metadata"]["labels"]["app.kubernetes.io/instance"] = json!(settings.controller_id);
        manifests.push(policy);
    }
    let for_helm = json!({"metadata": {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"meta.helm.sh/release-name": RELEASE, RELEASE_NAMESPACE: settings.namespace},
    }});
    manifests
        .iter_mut()
        .for_each(|manifest| json_patch::merge(manifest, &for_helm));
    manifests.insert(
        0,
        json!({"apiVersion": "v1", "kind": NAMESPACE.0, "metadata": {"name": settings.namespace}}),
    );
    let object = |mut manifest: Value| {
        let (kind, resource) = [NAMESPACE, CRD, POLICY, BINDING]
            .into_iter()
            .find(|(kind, _)| manifest["kind"] == *kind)?;
        json_patch::merge(
            &mut manifest,
            &json!({"metadata": {"annotations": {keys::INSTALLED_BY: VERSION}}}),
        );
        Some(Object {
            kind,
            resource,
            manifest,
        })
    };
    Ok(manifests.into_iter().filter_map(object).collect())
}

/// Those that are missing, or that an older command has installed.
pub async fn to_install(session: &Session, settings: &Settings) -> Result<Vec<Object>> {
    let numbers =
        |version: &str| Vec::from_iter(version.split('.').map(|number| number.parse::<u32>().ok()));
    let (objects, is_bare) = (all(settings)?, super::lacks_crds(session).await?);
    let present = join_all(
        objects
            .iter()
            .map(|object| object.annotations(&session.api)),
    )
    .await;
    let mut due = Vec::new();
    for (object, annotations) in objects.into_iter().zip(present) {
        let is_due = match annotations {
            Err(error) if error.is_forbidden() => is_bare,
            Err(error) => return Err(error.into()),
            Ok(None) => true,
            Ok(Some(annotations)) => {
                let (version, home) = (
                    annotations[keys::INSTALLED_BY].as_str(),
                    annotations[RELEASE_NAMESPACE].as_str(),
                );
                // With two Leases, two commands could write at once.
                if let Some(other) = home.filter(|home| {
                    object.kind == POLICY.0 && version.is_some() && *home != settings.namespace
                }) {
                    bail!(
                        "earlier commands have their Lease in namespace {other}; pass --reseat-namespace {other}"
                    );
                }
                version.is_some_and(|version| numbers(version) < numbers(VERSION))
            }
        };
        due.extend(is_due.then_some(object));
    }
    Ok(due)
}

/// One line for each kind.
pub fn describe(objects: &[Object]) -> Vec<String> {
    let line = |alike: &[Object]| {
        format!(
            "- {}: {}",
            alike[0].kind,
            Vec::from_iter(alike.iter().map(Object::name)).join(", ")
        )
    };
    objects
        .chunk_by(|one, other| one.kind == other.kind)
        .map(line)
        .collect()
}

/// Returns once an operation can be created.
pub(super) async fn install(
    api: &Api,
    objects: &[Object],
    settings: &Settings,
    namespace: &str,
) -> Result<()> {
    let started = Instant::now();
    let pause = async |what: &str| {
        ensure!(
            started.elapsed() < IN_FORCE_WITHIN,
            "the API server has not loaded {what} after a minute; run this again"
        );
        tokio::time::sleep(Duration::from_millis(200)).await;
        Ok(())
    };
    let (early, policies) = objects
        .split_at(objects.partition_point(|object| [NAMESPACE.0, CRD.0].contains(&object.kind)));
    for object in early {
        object.apply(api).await?;
    }
    for kind in [Kind::Policy, Kind::Operation] {
        while api
            .get(kind.plural(), &(kind.path("") + "?limit=1"))
            .await?
            .is_none()
        {
            pause("reseat's CRDs").await?;
        }
    }
    for object in policies {
        object.apply(api).await?;
    }
    // An earlier run may have been killed just after it installed them.
    let namespace = if namespace.is_empty() {
        &settings.namespace
    } else {
        namespace
    };
    while api.probe(&defaults::probe(&namespace.into())).await? == Reply::Passed {
        pause("reseat's admission policies").await?;
    }
    Ok(())
}

/// What commands have installed, and no controller has adopted.
pub async fn installed(api: &Api, settings: &Settings) -> Result<Vec<Object>> {
    let mut found = Vec::new();
    for object in all(settings)? {
        let annotations = object.annotations(api).await?.unwrap_or_default();
        found.extend(
            annotations[keys::INSTALLED_BY]
                .is_string()
                .then_some(object),
        );
    }
    Ok(found)
}

/// Deletes them, but not the CRDs or the namespace while anything else needs those. Returns the kinds of what it deleted.
pub async fn remove(api: &Api, objects: &[Object]) -> Result<Vec<&'static str>> {
    let mut deleted = Vec::new();
    for object in objects.iter().rev() {
        let others = match (object.kind, object.resource) {
            CRD => vec![
                Kind::Policy.path("") + "?limit=1",
                format!(
                    "/apis/admissionregistration.k8s.io/v1/{}?labelSelector=app.kubernetes.io%2Fname%3Dreseat",
                    POLICY.1
                ),
            ],
            NAMESPACE => Vec::from_iter(
                [
                    Kind::Pod,
                    Kind::Claim,
                    Kind::Deployment,
                    Kind::StatefulSet,
                    Kind::Service,
                ]
                .map(|kind| kind.path(object.name()))
                .into_iter()
                .chain([format!("{}/secrets", object.path())])
                .chain([format!(
                    "/apis/coordination.k8s.io/v1/namespaces/{}/leases",
                    escape(object.name())
                )])
                .chain([Kind::Instance.path(object.name())
                    + "?fieldSelector=metadata.name!%3Dkube-root-ca.crt"]),
            ),
            _ => Vec::new(),
        };
        let mut is_needed = false;
        for path in others {
            is_needed |= api
                .get(object.resource, &path)
                .await?
                .is_some_and(|list| list["items"][0].is_object());
        }
        if !is_needed {
            api.delete_at(object.resource, &object.path()).await?;
            deleted.push(object.kind);
        }
    }
    deleted.dedup();
    Ok(deleted)
}
