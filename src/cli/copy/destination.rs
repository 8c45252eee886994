//! The PVC that is copied to. An annotation marks it until the copy is complete, so that a second run
//! continues without `--overwrite`.

use std::cell::{Cell, OnceCell};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Args;
use crate::cli::exit::refuse;
use crate::cli::temporary::{Site, Source};
use crate::cli::terminal::Progress;
use crate::cluster::retrying;
use reseat_api::keys;
use reseat_core::transfer::Mount;
use reseat_core::volume::{claim_manifest, holds_old_data, sharers, users};
use reseat_core::world::views::{Claim, Class, Location, Volume, quantity};
use reseat_core::world::{Kind, Text, words};

pub struct Destination {
    pub site: Site,
    pub name: String,
    /// As it is, or as it will be created.
    pub claim: Claim,
    /// None if it exists.
    to_create: Option<Value>,
    source_uid: Text,
    /// Where the source's data is, if the user may read that and it is not on a node.
    source_location: Option<Location>,
    overwrites: bool,
    /// Known once it exists.
    uid: OnceCell<Text>,
    /// Whether a copy has begun, so that the next one may overwrite the PVC's contents.
    is_written: Cell<bool>,
    was_used: Cell<bool>,
}

impl Destination {
    pub async fn find(site: Site, source: &Source, args: &Args) -> Result<Self> {
        site.read().await?;
        let name = args.name.name.clone();
        let existing = site.world().get::<Claim>(&site.namespace, &name).cloned();
        let (claim, to_create) = match existing {
            Some(claim) => (claim, None),
            None => {
                let manifest = manifest(&site, source, args)?;
                (serde_json::from_str(&manifest.to_string())?, Some(manifest))
            }
        };
        let is_resumed = claim.meta.annotations.get(keys::INCOMPLETE_COPY) == Some(&source.uid);
        let volume = (source.claim.volume.as_ref())
            .and_then(|name| source.site.world().get::<Volume>("", name).cloned());
        let destination = Self {
            source_uid: source.uid.clone(),
            source_location: volume.and_then(|pv| pv.remote),
            overwrites: args.overwrite,
            uid: OnceCell::new(),
            was_used: Cell::new(false),
            is_written: Cell::new(is_resumed),
            site,
            name,
            claim,
            to_create,
        };
        match &destination.to_create {
            Some(manifest) => {
                let site = &destination.site;
                let created = site
                    .api()
                    .create(Kind::Claim, &site.namespace, manifest, true)
                    .await;
                created
                    .map_err(|error| match error.code() {
                        Some(404) => anyhow::anyhow!("there is no namespace {}", site.namespace),
                        _ => anyhow::anyhow!("{error}"),
                    })
                    .with_context(|| format!("claim {} cannot be created", destination.name))?
            }
            None => destination.check_existing(source, args)?,
        }
        destination.check_unused()?;
        Ok(destination)
    }

    fn check_existing(&self, source: &Source, args: &Args) -> Result<()> {
        let (name, Claim { meta, request, .. }) = (&self.name, &self.claim);
        let size = args.size.as_deref().and_then(quantity::bytes);
        if meta.uid == source.claim.meta.uid {
            refuse!(
                "claim {name} is the source itself; name another, or pass --to-namespace or --to-context"
            );
        } else if meta.deleting {
            refuse!("claim {name} is being deleted");
        } else if request.block != source.claim.request.block {
            refuse!(
                "one of claim {name} and {} is a block volume, and the other has a file system",
                source.name
            );
        } else if args
            .class
            .as_ref()
            .is_some_and(|class| class != request.class_name())
            || size.is_some_and(|size| size != request.bytes)
        {
            let (class, size) = (request.class_name(), words::size(request.bytes));
            refuse!(
                "claim {name} exists with class {class:?} and size {size}; delete it, or leave out --class and --size"
            );
        } else if request.block && self.must_be_empty() && !self.is_new() {
            refuse!(
                "claim {name} exists, and a block volume may hold data; to delete that, pass --overwrite"
            );
        }
        self.check_same()?;
        self.check_own_storage()
    }

    /// Whether a run of this command has created it, and none has found it empty yet.
    fn is_new(&self) -> bool {
        self.claim.meta.annotations.get(keys::INCOMPLETE_COPY) == Some("") && !self.is_written()
    }

    /// Why a target with data is refused. A new PVC may have been given the folder of another, such as the source.
    pub fn why_not_empty(&self, detail: &str) -> String {
        let (name, namespace) = (&self.name, &self.site.namespace);
        match self.is_new() {
            true => format!(
                "claim {name} is new but has data ({detail}). The data may belong to another volume, so do NOT delete the PVC until you have checked. To overwrite the data, run this and then pass --overwrite: kubectl annotate pvc {name} -n {namespace} {}-",
                keys::INCOMPLETE_COPY
            ),
            false => format!("claim {name} has data ({detail}); to delete that, pass --overwrite"),
        }
    }

    /// A pod mounts a PVC by its name.
    pub fn check_same(&self) -> Result<()> {
        let world = self.site.world();
        match world.get::<Claim>(&self.site.namespace, &self.name) {
            Some(pvc)
                if !pvc.meta.deleting
                    && *self.uid.get_or_init(|| pvc.meta.uid.clone()) == pvc.meta.uid =>
            {
                Ok(())
            }
            _ => refuse!("claim {} was deleted during the copy", self.name),
        }
    }

    /// Fails if a pod other than the receiver has it, or a workload wants one.
    pub fn check_unused(&self) -> Result<()> {
        let (world, namespace) = (self.site.world(), &self.site.namespace);
        let pods = users::writers(&world, namespace, &self.name)
            .filter(|pod| !pod.meta.labels.has(keys::COMMAND));
        let users = pods.map(|pod| words::object(Kind::Pod, &pod.meta.name));
        match words::listing(users.chain(users::workloads(&world, namespace, &self.name))) {
            users if users.is_empty() => Ok(()),
            users => {
                self.was_used.set(true);
                refuse!(
                    "the target, claim {}, is in use by {users}; stop them until the copy is complete",
                    self.name
                )
            }
        }
    }

    /// A copy deletes what the source lacks, so it must never run on a folder that has other volumes' data.
    fn check_own_storage(&self) -> Result<()> {
        let world = self.site.world();
        let volume = (world.get::<Claim>(&self.site.namespace, &self.name))
            .and_then(|pvc| world.volume_of(pvc));
        let Some(volume) = volume else {
            return Ok(());
        };
        let is_the_source = (volume.remote.as_ref().zip(self.source_location.as_ref()))
            .is_some_and(|(own, other)| own.overlaps(other));
        let sharer = sharers(&world, volume)
            .next()
            .map(|other| format!("volume {}", other.meta.name));
        if let Some(other) = sharer.or(is_the_source.then(|| "the source".into())) {
            refuse!(
                "claim {} has the same storage as {other}, so do NOT delete it unless volume {} has the reclaim policy Retain; choose another --class",
                self.name,
                volume.meta.name
            );
        } else if self.must_be_empty() && holds_old_data(&world, volume) {
            refuse!("{}", self.why_not_empty("it is a replaced volume"));
        }
        Ok(())
    }

    pub fn exists(&self) -> bool {
        self.to_create.is_none()
    }

    pub fn is_overwritten(&self) -> bool {
        !self.must_be_empty()
    }

    pub fn is_written(&self) -> bool {
        self.is_written.get()
    }

    pub fn must_be_empty(&self) -> bool {
        self.is_new() || !(self.overwrites || self.is_written())
    }

    /// With no workload of its own yet, the receiver is like the source's.
    pub async fn mount(&self, of_source: &Mount, is_other_cluster: bool) -> Result<Mount> {
        let present = self
            .site
            .world()
            .get::<Claim>(&self.site.namespace, &self.name)
            .cloned();
        let mut mount = self
            .site
            .mount(present.as_ref().unwrap_or(&self.claim), &self.name)
            .await?;
        if mount.workload.is_null() && !of_source.workload.is_null() {
            mount.workload = of_source.workload.clone();
            if is_other_cluster {
                let own = json!({"spec": {"nodeSelector": null, "affinity": null, "priorityClassName": null}});
                json_patch::merge(&mut mount.workload, &own);
            }
        }
        // The movers match their volumes by this name.
        mount.data_name = of_source.data_name.clone();
        Ok(mount)
    }

    pub async fn create(&self) -> Result<()> {
        match &self.to_create {
            Some(manifest) => Ok(self
                .site
                .api()
                .create(Kind::Claim, &self.site.namespace, manifest, false)
                .await?),
            None => Ok(()),
        }
    }

    /// Call it once the receiver has accepted the volume, and before the first write.
    pub async fn begin(&self) -> Result<()> {
        self.site.read().await?;
        self.check_same()?;
        self.check_own_storage()?;
        self.check_unused()?;
        self.annotate(Some(&self.source_uid)).await?;
        self.is_written.set(true);
        Ok(())
    }

    pub async fn complete(&self) -> Result<()> {
        self.annotate(None)
            .await
            .context("the copy is complete, but its PVC is still marked as incomplete")
    }

    async fn annotate(&self, value: Option<&str>) -> Result<()> {
        let (site, patch) = (
            &self.site,
            json!({"metadata": {"uid": self.uid.get(), "annotations": {keys::INCOMPLETE_COPY: value}}}),
        );
        Ok(retrying(async || {
            site.api()
                .merge(Kind::Claim, &site.namespace, &self.name, &patch)
                .await
        })
        .await?)
    }

    /// Deletes a PVC of this run that has no volume. Any volume may hold data, so one that has stays.
    pub async fn abandon(&self, progress: &Progress) -> Result<()> {
        let (site, name) = (&self.site, &self.name);
        let Some(found) = site.manifest(Kind::Claim, name).await? else {
            return Ok(());
        };
        let (metadata, is_unbound) = (&found["metadata"], found["spec"]["volumeName"].is_null());
        if self.is_written() && self.was_used.get() {
            // No later run may delete what that pod has written, except with --overwrite.
            self.annotate(Some("used")).await?;
        } else if self.is_written() {
            progress.step(&format!("claim {name} in namespace {} holds an incomplete copy; run the same command to continue it, or delete it", site.namespace));
        } else if !self.exists()
            && is_unbound
            && metadata["annotations"][keys::INCOMPLETE_COPY] == ""
        {
            let options = json!({"preconditions": {"uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"]}});
            site.api()
                .delete(Kind::Claim, &site.namespace, name, &options)
                .await?;
        } else if !self.exists() {
            progress.step(&format!(
                "claim {name} was created in namespace {}, and nothing was written to it",
                site.namespace
            ));
        }
        Ok(())
    }
}

fn manifest(site: &Site, source: &Source, args: &Args) -> Result<Value> {
    let mut manifest = claim_manifest::under_name(
        &source.claim,
        &source.manifest,
        &site.namespace,
        &args.name.name,
    );
    let (claim, world) = (&source.claim, site.world());
    let class = args.class.as_deref().unwrap_or(claim.request.class_name());
    // The volume may be larger than its PVC asks for, and so may the data.
    let whole =
        (claim.status.bytes > claim.request.bytes).then(|| quantity::of_bytes(claim.status.bytes));
    let mut modes = claim.request.modes.names();
    if modes == ["ReadOnlyMany"] {
        modes.insert(0, "ReadWriteOnce");
    }
    let changes = json!({
        "metadata": {"annotations": {keys::INCOMPLETE_COPY: ""}},
        "spec": {
            "storageClassName": class,
            "accessModes": modes,
            "volumeAttributesClassName": claim.request.attributes_class.as_ref().filter(|_| class == claim.request.class_name()),
            "resources": {"limits": null, "requests": {"storage": args.size.clone().or(whole).unwrap_or(claim.size.to_string())}},
        },
    });
    json_patch::merge(&mut manifest, &changes);
    let knows_classes = world.all::<Class>("").next().is_some();
    match world.get::<Class>("", class) {
        Some(found) => {
            if let Some((parameter, pattern)) = found.reused_folder_pattern() {
                refuse!(
                    "class {class} could give the copy the folder of another volume ({parameter}: {pattern}); choose another with --class"
                );
            }
        }
        None if knows_classes
            && !class.is_empty()
            && world.all::<Volume>("").all(|pv| pv.class != class) =>
        {
            bail!("the target's cluster has no StorageClass {class}; choose one with --class")
        }
        None => {}
    }
    Ok(manifest)
}
