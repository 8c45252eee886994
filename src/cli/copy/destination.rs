//! The PVC that is copied to. An annotation marks it until the copy is complete, so that a second run
//! continues without `--overwrite`.

use std::cell::Cell;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Args;
use crate::cli::exit::refuse;
use crate::cli::temporary::{Site, Source, retrying};
use crate::cli::terminal::Progress;
use reseat_api::keys;
use reseat_core::transfer::Mount;
use reseat_core::volume::{claim_manifest, sharers, users};
use reseat_core::world::views::{Claim, Class, Volume, quantity};
use reseat_core::world::{Kind, Text, words};

pub struct Destination {
    pub site: Site,
    pub name: String,
    /// As it is, or as it will be created.
    pub claim: Claim,
    /// None if it exists.
    to_create: Option<Value>,
    source_uid: Text,
    /// Whether whatever it holds may be deleted.
    may_have_data: Cell<bool>,
    is_written: Cell<bool>,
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
        let destination = Self {
            source_uid: source.uid.clone(),
            may_have_data: Cell::new(args.overwrite || is_resumed),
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
                    .map_err(|error| anyhow::anyhow!("{error}"))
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
        } else if request.block
            && !self.may_have_data.get()
            && !meta.annotations.has(keys::INCOMPLETE_COPY)
        {
            refuse!(
                "claim {name} exists, and a block volume may hold data; to delete that, pass --overwrite"
            );
        }
        self.check_own_storage()
    }

    /// Fails if a pod other than the receiver has it, or a workload wants one.
    pub fn check_unused(&self) -> Result<()> {
        let (world, namespace) = (self.site.world(), &self.site.namespace);
        let pods = users::writers(&world, namespace, &self.name)
            .filter(|pod| !pod.meta.labels.has(keys::COMMAND));
        let users = pods.map(|pod| words::object(Kind::Pod, &pod.meta.name));
        match words::listing(users.chain(users::workloads(&world, namespace, &self.name))) {
            users if users.is_empty() => Ok(()),
            users => refuse!(
                "the target, claim {}, is in use by {users}; stop them until the copy is complete",
                self.name
            ),
        }
    }

    /// A copy deletes what the source lacks, so it must never run on a folder that has other volumes' data.
    fn check_own_storage(&self) -> Result<()> {
        let world = self.site.world();
        let volume = (world.get::<Claim>(&self.site.namespace, &self.name))
            .and_then(|pvc| world.volume_of(pvc));
        match volume.and_then(|pv| sharers(&world, pv).next()) {
            Some(other) => refuse!(
                "claim {} has the same storage as volume {}; choose another --class",
                self.name,
                other.meta.name
            ),
            None => Ok(()),
        }
    }

    pub fn exists(&self) -> bool {
        self.to_create.is_none()
    }

    pub fn is_overwritten(&self) -> bool {
        self.exists() && self.may_have_data.get()
    }

    pub fn is_written(&self) -> bool {
        self.is_written.get()
    }

    pub fn must_be_empty(&self) -> bool {
        !self.may_have_data.get()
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
        self.check_own_storage()?;
        self.check_unused()?;
        self.annotate(Some(&self.source_uid)).await?;
        self.may_have_data.set(true);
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
            json!({"metadata": {"annotations": {keys::INCOMPLETE_COPY: value}}}),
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
        if self.is_written() {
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
