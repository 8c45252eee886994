//! Which PVCs can be renamed.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Rename;
use crate::owner::Templates;
use crate::stored::volume::Data;
use crate::volume::users;
use crate::world::views::{
    Claim, Class, Operation, Site, StatefulSet, Variable, Volume, split_ordinal,
};
use crate::world::{Kind, World, words};
use reseat_api::keys;

const DELETION_SECRET_NAMESPACE: &str =
    "volume.kubernetes.io/provisioner-deletion-secret-namespace";

/// Fails if anything uses the PVC, would create it again, or would block its deletion.
pub fn check_unused(world: &World, claim: &Claim) -> Result<(), String> {
    let (namespace, name) = (&claim.meta.namespace, &claim.meta.name);
    users::check_survives_scaling(world, namespace, name)?;
    if let Some(workload) = users::workloads(world, namespace, name).first() {
        return Err(format!(
            "{workload} would start a pod on claim {name}; scale it down first: kubectl scale {workload} --replicas=0 -n {namespace}"
        ));
    }
    // A pod that has finished keeps a PVC from being deleted too.
    if let Some(pod) = users::pods(world, namespace, name).next() {
        return Err(format!(
            "pod {} uses claim {name}; delete it first",
            pod.meta.name
        ));
    }
    if let Some(owner) = claim
        .meta
        .owner
        .as_ref()
        .filter(|owner| !owner.is_stateful_set())
    {
        return Err(format!(
            "claim {name} belongs to {} {}, which would create it again; delete that first, with --cascade=orphan",
            owner.kind, owner.name
        ));
    }
    if let Some(finalizer) = claim
        .unknown_finalizers()
        .find(|name| *name != keys::RENAME)
    {
        return Err(format!(
            "claim {name} has the finalizer {finalizer}; wait until it is removed"
        ));
    }
    let replica = Templates::replica_of(world, namespace, name);
    let is_about = |op: &&Operation| {
        op.own_pin(name).is_some()
            || op.spec.claims.iter().any(|claim| name == claim)
            || replica.as_ref() == Some(&op.spec.pod)
    };
    let mut open =
        (world.all::<Operation>(namespace)).filter(|op| op.is_open() || op.has_failed_hand_over());
    match open.find(is_about) {
        Some(op) => Err(format!(
            "operation {} on claim {name} has not finished",
            op.meta.name
        )),
        None => Ok(()),
    }
}

/// Fails if the PV would not work, or not stay safe, under the new name. `manifest` is the PV's.
pub fn check_storage(
    world: &World,
    rename: &Rename,
    volume: &Volume,
    manifest: &Value,
) -> Result<(), String> {
    let (state, name) = (volume.state(), &volume.meta.name);
    let is_ordinary = matches!(state.data, Data::Current)
        && state.reservation.is_none()
        && state.suspended_policy.is_none();
    if !is_ordinary || volume.meta.deleting {
        return Err(format!(
            "volume {name} is reserved, kept or being deleted; see: reseat why pv/{name}"
        ));
    }
    let class = world.get::<Class>("", &volume.class);
    let is_provisioned = manifest["metadata"]["annotations"]["pv.kubernetes.io/provisioned-by"]
        .is_string()
        && !class.is_some_and(Class::is_static);
    let named_folder = volume.location().filter(|place| {
        let has = |word: &str| place.path.contains(word);
        is_provisioned
            && !matches!(place.site, Site::Driver(_))
            && (has(&rename.name) || has(&rename.namespace))
            && !has(name)
            && !has(&rename.uid)
    });
    let folder = (class
        .and_then(Class::shared_folder_pattern)
        .map(|(key, pattern)| format!("{key}: {pattern}")))
    .or(named_folder.map(|place| place.path.to_string()));
    let names_secret = |(key, value): &(&str, &str)| {
        key.ends_with("-secret-name") && Variable::ClaimName.is_in(value)
    };
    let secret = class.and_then(|class| class.parameters.iter().find(names_secret));
    let has_local_secret = uses_secret_in(&manifest["spec"], &rename.namespace)
        || manifest["metadata"]["annotations"][DELETION_SECRET_NAMESPACE] == rename.namespace;
    let problem = match (folder, secret) {
        (Some(folder), _) => format!(
            "its folder is named after the PVC ({folder}), so a later PVC of the old name would get the same data"
        ),
        (_, Some((key, value))) if rename.name != rename.new_name() => {
            format!("its Secret is named after the PVC ({key}: {value})")
        }
        _ if has_local_secret && rename.namespace != rename.new_namespace() => {
            format!("it needs a Secret in namespace {}", rename.namespace)
        }
        _ => return Ok(()),
    };
    Err(format!(
        "volume {name} depends on claim {}: {problem}; use reseat copy instead",
        rename.name
    ))
}

/// A reference with no namespace means that of the PVC.
fn uses_secret_in(spec: &Value, namespace: &str) -> bool {
    let is_local = |given: &Value| {
        given
            .as_str()
            .is_none_or(|given| given.is_empty() || given == namespace)
    };
    let sources = spec
        .as_object()
        .into_iter()
        .flatten()
        .map(|(_, source)| source);
    sources.filter_map(Value::as_object).any(|source| {
        source.iter().any(|(key, value)| match &**key {
            "secretName" => is_local(source.get("secretNamespace").unwrap_or(&Value::Null)),
            key => key.ends_with("ecretRef") && is_local(&value["namespace"]),
        })
    })
}

/// Of these PVC names, those of the StatefulSet `set`, each with its name under `new_set`. The StatefulSet
/// need not exist any more.
pub fn claims_of_set<'a>(
    world: &World,
    namespace: &str,
    names: impl Iterator<Item = &'a str>,
    (set, new_set): (&str, &str),
) -> Result<Vec<(&'a str, String)>, String> {
    let exists = world.get::<StatefulSet>(namespace, set).is_some();
    let split = |name: &'a str| {
        let (stem, ordinal) = split_ordinal(name)?;
        let template = stem.strip_suffix(set)?.strip_suffix('-')?;
        let replica = Templates::replica_of(world, namespace, name);
        (replica == exists.then(|| format!("{set}-{ordinal}"))).then_some((name, template, ordinal))
    };
    let mut found = Vec::from_iter(names.filter_map(split));
    found.sort_by_key(|(_, template, ordinal)| (*ordinal, *template));
    found.dedup();
    // `data-my-db-0` may be of the template `data-my` of `db`, or of the template `data` of `my-db`.
    let templates = BTreeSet::from_iter(found.iter().map(|(_, template, _)| *template));
    let is_ambiguous = |long: &str| {
        !exists
            && templates
                .iter()
                .any(|short| long.starts_with(&format!("{short}-")))
    };
    if let Some((name, ..)) = found.iter().find(|(_, template, _)| is_ambiguous(template)) {
        return Err(format!(
            "{} does not exist, and claim {name} may be another StatefulSet's; rename each as pvc/NAME",
            words::object(Kind::StatefulSet, set)
        ));
    }
    Ok((found.into_iter())
        .map(|(name, template, ordinal)| (name, format!("{template}-{new_set}-{ordinal}")))
        .collect())
}
