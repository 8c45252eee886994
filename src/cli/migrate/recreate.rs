//! Recreates a StatefulSet with new volumeClaimTemplates, which are immutable.
//!
//! The StatefulSet is saved in a ConfigMap, deleted with its pods orphaned, and created again, all
//! with the user's credentials. If the command is interrupted, the next run finishes from the
//! ConfigMap.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::templates::Change;
use crate::cli::exit::{Stop, refuse};
use crate::cli::reading::Session;
use crate::cli::terminal::Question;
use crate::cluster::ApiError;
use reseat_api::{derived_name, keys};
use reseat_core::world::views::{Pod, StatefulSet};
use reseat_core::world::{Kind, Read};

const SET: Kind = Kind::StatefulSet;
const CONFIG_MAP: Kind = Kind::Instance;
const RECORD_KEY: &str = "statefulset.json";
const RETENTION: &str = "persistentVolumeClaimRetentionPolicy";
const TIMEOUT: Duration = Duration::from_secs(120);

pub fn record_name(set: &str) -> String {
    derived_name(&format!("reseat-migrate-{set}"), set)
}

pub struct Record {
    /// The StatefulSet to create, with the UID and managed fields of the one that it replaces.
    set: Value,
    /// The arguments of the `reseat` command that wrote the record.
    pub command: String,
}

pub async fn read_record(session: &Session, set: &str) -> Result<Option<Record>> {
    let name = record_name(set);
    let found = match get(session, CONFIG_MAP, &name).await {
        // A user who may not read ConfigMaps cannot have started a migration.
        Err(error) if error.is_forbidden() => None,
        outcome => outcome?,
    };
    // Users are told to run this command, so it must not contain shell metacharacters.
    let is_plain = |text: &&str| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || " -./".contains(c))
    };
    let parse = |found: Value| {
        let manifest: Value = serde_json::from_str(found["data"][RECORD_KEY].as_str()?).ok()?;
        let command = found["data"]["command"].as_str().filter(is_plain)?.into();
        (manifest["metadata"]["name"] == set).then_some(Record {
            set: manifest,
            command,
        })
    };
    let invalid =
        || format!("ConfigMap {name} does not hold a valid StatefulSet {set}; fix or delete it");
    found
        .map(|config_map| parse(config_map).with_context(invalid))
        .transpose()
}

async fn get(session: &Session, kind: Kind, name: &str) -> Result<Option<Value>, ApiError> {
    session
        .api
        .get(kind.plural(), &kind.object_path(&session.namespace, name))
        .await
}

/// Checks with dry runs that the StatefulSet can be recreated. Returns the manifest to save.
pub async fn rehearse(session: &Session, change: &Change) -> Result<Value> {
    let (api, meta) = (&session.api, &change.before.meta);
    let (namespace, name) = (&meta.namespace, &meta.name);
    if let Some(owner) = &meta.owner {
        refuse!(
            "StatefulSet {name} belongs to {} {}, which would revert the templates. Change the storage there, let it recreate the StatefulSet (kubectl delete sts {name} --cascade=orphan, if it does not by itself), then run: {}",
            owner.kind,
            owner.name,
            session.with_namespace(&format!("reseat migrate sts/{name}"))
        );
    }
    if let Some(finalizer) = meta.finalizers.first() {
        refuse!(
            "StatefulSet {name} has the finalizer {finalizer}, whose controller would treat the recreation as a real deletion"
        );
    }
    let live = get(session, SET, name)
        .await?
        .filter(|live| live["metadata"]["uid"] == *meta.uid);
    let mut set = live.with_context(|| format!("StatefulSet {name} has just been deleted"))?;
    if change.before.partition > change.before.ordinals.start
        && set["status"]["currentRevision"] != set["status"]["updateRevision"]
    {
        refuse!(
            "StatefulSet {name} has an unfinished partitioned update, and recreating it would lose the old revision; finish the update first"
        );
    }
    change.apply_to(&mut set);
    let server_fields =
        json!({"status": null, "metadata": {"resourceVersion": null, "creationTimestamp": null}});
    json_patch::merge(&mut set, &server_fields);
    let rehearsal = async {
        api.create(SET, namespace, &without_identity(&set), true)
            .await?;
        let record = record(&set, name, "");
        api.create(CONFIG_MAP, namespace, &record, true).await?;
        let options = json!({"dryRun": ["All"], "propagationPolicy": "Orphan"});
        api.delete(SET, namespace, name, &options).await
    };
    match rehearsal.await {
        Err(error) if error.code().is_some() => {
            refuse!("StatefulSet {name} could not be recreated: {error}")
        }
        outcome => Ok(outcome.map(|()| set)?),
    }
}

fn without_identity(recorded: &Value) -> Value {
    let mut set = recorded.clone();
    let identity = json!({"metadata": {"uid": null, "generation": null, "managedFields": null}});
    json_patch::merge(&mut set, &identity);
    set
}

fn record(set: &Value, name: &str, command: &str) -> Value {
    json!({"metadata": {"name": record_name(name)}, "data": {RECORD_KEY: set.to_string(), "command": command}})
}

pub async fn run(session: &Session, change: &Change, command: &str) -> Result<()> {
    let (api, namespace, name) = (&session.api, &session.namespace, &change.before.meta.name);
    let set = rehearse(session, change).await?;
    api.create(CONFIG_MAP, namespace, &record(&set, name, command), false)
        .await?;
    let deleted = delete_without_pods(session, &set, name).await;
    let finished = finish(session, &set, name).await;
    let retry = session.with_namespace(&format!("reseat {command}"));
    (deleted.and(finished)).with_context(|| format!("nothing is lost; to finish: {retry}"))
}

async fn delete_without_pods(session: &Session, set: &Value, name: &str) -> Result<()> {
    let (api, namespace, uid) = (&session.api, &session.namespace, &set["metadata"]["uid"]);
    let mut generation = set["metadata"]["generation"].as_i64().unwrap_or_default();
    // Otherwise the StatefulSet controller could add back a PVC's owner reference just after the
    // garbage collector removed it, and the PVC would be deleted.
    if set["spec"][RETENTION]["whenDeleted"] == "Delete" {
        let retain =
            json!({"metadata": {"uid": uid}, "spec": {RETENTION: {"whenDeleted": "Retain"}}});
        api.merge(SET, namespace, name, &retain).await?;
        generation += 1;
    }
    wait_for(
        "the StatefulSet controller to observe the change",
        async || {
            let live = get(session, SET, name).await?.unwrap_or_default();
            if live["metadata"]["uid"] != *uid || live["metadata"]["generation"] != generation {
                bail!("StatefulSet {name} was changed meanwhile");
            }
            if live["status"]["observedGeneration"] != generation {
                return Ok(false);
            }
            let unchanged =
                json!({"uid": uid, "resourceVersion": live["metadata"]["resourceVersion"]});
            let options = json!({"propagationPolicy": "Orphan", "preconditions": unchanged});
            match api.delete(SET, namespace, name, &options).await {
                Err(error) if error.is_stale() => Ok(false),
                outcome => Ok(outcome.map(|()| true)?),
            }
        },
    )
    .await
}

/// Finishes the recreation, wherever it was interrupted. If the StatefulSet was never deleted, this
/// reverts the change to its retention policy.
async fn finish(session: &Session, set: &Value, name: &str) -> Result<()> {
    let (api, namespace) = (&session.api, &session.namespace);
    wait_for("the old StatefulSet to be deleted", async || {
        Ok(!(get(session, SET, name).await?).is_some_and(|set| is_terminating(&set)))
    })
    .await?;
    if get(session, SET, name).await?.is_none() {
        api.create(SET, namespace, &without_identity(set), false)
            .await?;
    }
    let live = get(session, SET, name).await?.unwrap_or_default();
    let (recorded, meta) = (&set["metadata"], &live["metadata"]);
    let is_old = meta["uid"] == recorded["uid"];
    let has_one_change = meta["generation"].as_i64()
        == recorded["generation"]
            .as_i64()
            .map(|generation| generation + 1);
    let mut managers = meta["managedFields"].as_array().into_iter().flatten();
    if managers
        .any(|entry| entry["manager"] == keys::MANAGER && entry["fieldsV1"]["f:spec"].is_object())
    {
        if is_old && has_one_change {
            let retention = json!({"metadata": {"uid": meta["uid"]}, "spec": {RETENTION: set["spec"][RETENTION]}});
            api.merge(SET, namespace, name, &retention).await?;
        }
        // Restore the field managers, or the next apply by Helm or kubectl would conflict.
        let managers =
            json!({"metadata": {"uid": meta["uid"], "managedFields": recorded["managedFields"]}});
        api.merge(SET, namespace, name, &managers).await?;
    }
    wait_for("the set to adopt its pods", async || {
        has_adopted_pods(session, name).await
    })
    .await?;
    Ok(api
        .delete(CONFIG_MAP, namespace, &record_name(name), &json!({}))
        .await?)
}

fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

async fn has_adopted_pods(session: &Session, name: &str) -> Result<bool> {
    let namespace = &session.namespace;
    let reads = [
        Read::one(SET, namespace, name),
        Read::all(Kind::Pod, namespace),
    ];
    let world = session.read(&reads).await?;
    let set = world
        .get::<StatefulSet>(namespace, name)
        .context("the StatefulSet was deleted again")?;
    let labels = &set.pod_template.meta.labels;
    let is_orphan = |pod: &Pod| {
        set.wants(&pod.meta.name)
            && pod.meta.owner.is_none()
            && !pod.meta.deleting
            && (labels.iter()).all(|(key, value)| pod.meta.labels.get(key) == Some(value))
    };
    Ok(set.revision.is_some() && !world.all(namespace).any(is_orphan))
}

/// Finishes an earlier run that was interrupted, if there was one.
pub async fn finish_interrupted(
    session: &Session,
    name: &str,
    dry_run: bool,
    question: Question,
) -> Result<()> {
    let Some(Record { set, .. }) = read_record(session, name).await? else {
        return Ok(());
    };
    let live = get(session, SET, name).await?;
    if live.as_ref().is_none_or(is_terminating) {
        let found = format!(
            "An earlier run deleted StatefulSet {name}, and saved it in ConfigMap {}.",
            record_name(name)
        );
        if dry_run {
            refuse!("{found} Run this without --dry-run to create it again");
        }
        question.ask(&format!("{found} Recreate it from there?"))?;
    }
    match dry_run {
        true => Ok(()),
        false => finish(session, &set, name).await,
    }
}

async fn wait_for(what: &str, is_done: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !is_done().await? {
        if started.elapsed() > TIMEOUT {
            bail!(Stop::TimedOut(format!("timed out waiting for {what}")));
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    Ok(())
}
