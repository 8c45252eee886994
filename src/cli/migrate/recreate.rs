//! Claim templates are immutable, so the set is deleted without its pods and created again, with the
//! user's own credentials. Meanwhile it is on record in a ConfigMap, from which any later run finishes.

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
const PATIENCE: Duration = Duration::from_secs(120);

pub fn record_name(set: &str) -> String {
    derived_name(&format!("reseat-migrate-{set}"), set)
}

pub struct Record {
    /// The set to create, with the UID and the managed fields of the one that it replaces.
    set: Value,
    /// What followed `reseat` in the command that made the record.
    pub command: String,
}

pub async fn read_record(session: &Session, set: &str) -> Result<Option<Record>> {
    let name = record_name(set);
    let found = match get(session, CONFIG_MAP, &name).await {
        // Whoever may not read one has made none.
        Err(error) if error.code() == Some(403) => None,
        outcome => outcome?,
    };
    // People are told to run it, so it must mean nothing to a shell.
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
    let garbled = || {
        format!("ConfigMap {name} should hold StatefulSet {set}, and does not; mend or delete it")
    };
    found.map(|it| parse(it).with_context(garbled)).transpose()
}

async fn get(session: &Session, kind: Kind, name: &str) -> Result<Option<Value>, ApiError> {
    session
        .api
        .get(kind.plural(), &kind.object_path(&session.namespace, name))
        .await
}

/// Fails if it cannot be done, as far as dry runs tell. Returns what goes on record.
pub async fn rehearse(session: &Session, change: &Change) -> Result<Value> {
    let (api, meta) = (&session.api, &change.before.meta);
    let (namespace, name) = (&meta.namespace, &meta.name);
    if let Some(owner) = &meta.owner {
        refuse!(
            "StatefulSet {name} belongs to {} {}, which would put its own templates back. Change the storage there, have it create the set again (kubectl delete sts {name} --cascade=orphan, if it does not by itself), then run: {}",
            owner.kind,
            owner.name,
            session.hint(&format!("reseat migrate sts/{name}"))
        );
    }
    if let Some(finalizer) = meta.finalizers.first() {
        refuse!(
            "StatefulSet {name} has the finalizer {finalizer}, whose controller would take its deletion for a real one"
        );
    }
    let live = get(session, SET, name)
        .await?
        .filter(|it| it["metadata"]["uid"] == *meta.uid);
    let mut set = live.with_context(|| format!("StatefulSet {name} has just been deleted"))?;
    if change.before.partition > change.before.ordinals.start
        && set["status"]["currentRevision"] != set["status"]["updateRevision"]
    {
        refuse!(
            "StatefulSet {name} is held halfway through an update by its partition, and a new set would forget the old revision; finish that first"
        );
    }
    change.apply_to(&mut set);
    let server_fields =
        json!({"status": null, "metadata": {"resourceVersion": null, "creationTimestamp": null}});
    json_patch::merge(&mut set, &server_fields);
    let rehearsal = async {
        api.create(SET, namespace, &fresh(&set), true).await?;
        let record = record(&set, name, "");
        api.create(CONFIG_MAP, namespace, &record, true).await?;
        let options = json!({"dryRun": ["All"], "propagationPolicy": "Orphan"});
        api.delete(SET, namespace, name, &options).await
    };
    match rehearsal.await {
        Err(error) if error.code().is_some() => {
            refuse!("StatefulSet {name} could not be created again: {error}")
        }
        outcome => Ok(outcome.map(|()| set)?),
    }
}

fn fresh(recorded: &Value) -> Value {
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
    let deleted = orphan(session, &set, name).await;
    let finished = finish(session, &set, name).await;
    let retry = session.hint(&format!("reseat {command}"));
    (deleted.and(finished)).with_context(|| format!("nothing is lost; to finish: {retry}"))
}

async fn orphan(session: &Session, set: &Value, name: &str) -> Result<()> {
    let (api, namespace, uid) = (&session.api, &session.namespace, &set["metadata"]["uid"]);
    let mut generation = set["metadata"]["generation"].as_i64().unwrap_or_default();
    // Otherwise its controller could give a claim an owner again that the garbage collector has just freed.
    if set["spec"][RETENTION]["whenDeleted"] == "Delete" {
        let retain =
            json!({"metadata": {"uid": uid}, "spec": {RETENTION: {"whenDeleted": "Retain"}}});
        api.merge(SET, namespace, name, &retain).await?;
        generation += 1;
    }
    until("its controller to catch up", async || {
        let live = get(session, SET, name).await?.unwrap_or_default();
        if live["metadata"]["uid"] != *uid || live["metadata"]["generation"] != generation {
            bail!("StatefulSet {name} was changed meanwhile");
        }
        if live["status"]["observedGeneration"] != generation {
            return Ok(false);
        }
        let unchanged = json!({"uid": uid, "resourceVersion": live["metadata"]["resourceVersion"]});
        let options = json!({"propagationPolicy": "Orphan", "preconditions": unchanged});
        match api.delete(SET, namespace, name, &options).await {
            Err(error) if error.is_stale() => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    })
    .await
}

/// From any point at which a run can stop. A set that was never deleted stays as it was.
async fn finish(session: &Session, set: &Value, name: &str) -> Result<()> {
    let (api, namespace) = (&session.api, &session.namespace);
    until("the old set to go", async || {
        Ok(!(get(session, SET, name).await?).is_some_and(|set| is_terminating(&set)))
    })
    .await?;
    if get(session, SET, name).await?.is_none() {
        api.create(SET, namespace, &fresh(set), false).await?;
    }
    let live = get(session, SET, name).await?.unwrap_or_default();
    let (recorded, meta) = (&set["metadata"], &live["metadata"]);
    let is_old = meta["uid"] == recorded["uid"];
    let has_one_change =
        meta["generation"].as_i64() == recorded["generation"].as_i64().map(|it| it + 1);
    let mut managers = meta["managedFields"].as_array().into_iter().flatten();
    if managers.any(|it| it["manager"] == keys::MANAGER && it["fieldsV1"]["f:spec"].is_object()) {
        if is_old && has_one_change {
            let retention = json!({"metadata": {"uid": meta["uid"]}, "spec": {RETENTION: set["spec"][RETENTION]}});
            api.merge(SET, namespace, name, &retention).await?;
        }
        // With Helm or kubectl no longer the manager of its fields, their next apply would conflict.
        let managers =
            json!({"metadata": {"uid": meta["uid"], "managedFields": recorded["managedFields"]}});
        api.merge(SET, namespace, name, &managers).await?;
    }
    until("the set to adopt its pods", async || {
        has_its_pods(session, name).await
    })
    .await?;
    Ok(api
        .delete(CONFIG_MAP, namespace, &record_name(name), &json!({}))
        .await?)
}

fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

async fn has_its_pods(session: &Session, name: &str) -> Result<bool> {
    let namespace = &session.namespace;
    let reads = [
        Read::one(SET, namespace, name),
        Read::all(Kind::Pod, namespace),
    ];
    let world = session.read(&reads).await?;
    let set = world
        .get::<StatefulSet>(namespace, name)
        .context("the set has gone again")?;
    let labels = &set.pod_template.meta.labels;
    let is_orphan = |pod: &Pod| {
        set.wants(&pod.meta.name)
            && pod.meta.owner.is_none()
            && !pod.meta.deleting
            && (labels.iter()).all(|(key, value)| pod.meta.labels.get(key) == Some(value))
    };
    Ok(set.revision.is_some() && !world.all(namespace).any(is_orphan))
}

/// Finishes what a run that was cut short has left.
pub async fn finish_earlier(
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
            "An earlier run deleted StatefulSet {name}, and put it on record in ConfigMap {}.",
            record_name(name)
        );
        if dry_run {
            refuse!("{found} Run this without --dry-run to create it again");
        }
        question.ask(&format!("{found} Create it again from there?"))?;
    }
    match dry_run {
        true => Ok(()),
        false => finish(session, &set, name).await,
    }
}

async fn until(what: &str, is_done: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !is_done().await? {
        if started.elapsed() > PATIENCE {
            bail!(Stop::TimedOut(format!("timed out waiting for {what}")));
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    Ok(())
}
