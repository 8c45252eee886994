//! The volume that a command reads: a PVC, or a kept PV.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::Site;
use crate::cli::exit::refuse;
use crate::cli::reading::Session;
use crate::cli::target::Target;
use crate::cluster::Rights;
use reseat_core::transfer::{Mount, reading_claim, why_no_second_mount};
use reseat_core::volume::{claim_of_data, is_earlier_tenants, loan, users};
use reseat_core::world::views::{Claim, Node, Volume, quantity};
use reseat_core::world::{Kind, Read, Text, words};

pub struct Source {
    pub site: Site,
    /// Such as `pvc/data`.
    pub name: String,
    pub uid: Text,
    /// For a kept PV, the PVC that is yet to be created for it, but with the PV's whole size.
    pub claim: Claim,
    pub manifest: Value,
    /// The name of the PVC whose data it is.
    data_name: Text,
    pub kept: Option<Text>,
}

impl Source {
    /// Where the target's pod would run. A kept PV is read in the namespace that it came from, unless `-n` names another.
    pub async fn site(session: &Session, target: &Target) -> Result<Site> {
        if target.kind != Kind::Volume || session.is_namespace_named {
            return Ok(Site::new(&session.api, &session.namespace));
        }
        let reads = [
            Read::one(Kind::Volume, "", &target.name),
            Read::all(Kind::Namespace, ""),
        ];
        let world = session.read(&reads).await?;
        let volume = world
            .get("", &target.name)
            .ok_or_else(|| session.not_found(Kind::Volume, &target.name))?;
        match claim_of_data(&world, volume).map(|pvc| pvc.namespace) {
            Some(name)
                if is_earlier_tenants(&world, volume)
                    || world.object(Kind::Namespace, "", &name).is_none() =>
            {
                bail!(
                    "volume {} is from namespace {name}, which was deleted; name a namespace for the pod with -n",
                    target.name
                )
            }
            name => Ok(Site::new(
                &session.api,
                name.as_deref().unwrap_or(&session.namespace),
            )),
        }
    }

    pub fn rights(site: &Site, target: &Target, subresource: &str) -> Rights {
        let rights = site.rights(subresource);
        match target.kind {
            Kind::Volume => (rights.and("", "persistentvolumes", "list patch")).and(
                &site.namespace,
                "persistentvolumeclaims",
                "create delete patch",
            ),
            _ => rights,
        }
    }

    pub async fn find(session: &Session, site: Site, target: &Target) -> Result<Self> {
        site.read().await?;
        let (name, missing) = (&target.name, || {
            session.not_found(target.kind, &target.name)
        });
        if target.kind == Kind::Volume {
            let volume = site
                .world()
                .get::<Volume>("", name)
                .cloned()
                .ok_or_else(missing)?;
            return Self::of_kept(site, &volume).await;
        }
        let manifest = site
            .manifest(Kind::Claim, name)
            .await?
            .ok_or_else(missing)?;
        let claim: Claim = serde_json::from_str(&manifest.to_string())?;
        if claim.meta.deleting {
            refuse!("claim {name} is being deleted, so no new pod can mount it");
        } else if !claim.status.is_bound {
            refuse!("claim {name} is not bound to a volume, so it has no data");
        }
        Ok(Self {
            site,
            name: words::object(Kind::Claim, name),
            uid: claim.meta.uid.clone(),
            data_name: claim.meta.name.clone(),
            kept: None,
            claim,
            manifest,
        })
    }

    async fn of_kept(site: Site, volume: &Volume) -> Result<Self> {
        let holder = volume
            .claim_ref
            .iter()
            .map(|pvc| Read::one(Kind::Claim, &pvc.namespace, &pvc.name));
        site.read_if_allowed(&Vec::from_iter(holder)).await?;
        let (mut manifest, data_name) = {
            let world = site.world();
            if let Err(why) = loan::check(&world, volume) {
                refuse!("{why}");
            }
            let metadata = json!({"namespace": site.namespace, "name": loan::claim_name(volume)});
            (
                reading_claim(&world, &site.namespace, metadata, volume),
                claim_of_data(&world, volume).unwrap_or_default().name,
            )
        };
        manifest["spec"]["resources"]["requests"]["storage"] =
            quantity::of_bytes(volume.bytes).into();
        Ok(Self {
            site,
            name: words::object(Kind::Volume, &volume.meta.name),
            uid: volume.meta.uid.clone(),
            claim: serde_json::from_str(&manifest.to_string())?,
            kept: Some(volume.meta.name.clone()),
            manifest,
            data_name,
        })
    }

    /// Reads the namespace again. A pod mounts a PVC by its name, which another may have by now.
    pub async fn check_same(&self) -> Result<()> {
        self.site.read().await?;
        let meta = &self.claim.meta;
        if self.kept.is_none()
            && !self
                .site
                .world()
                .exists(Kind::Claim, &meta.namespace, &meta.name, &meta.uid)
        {
            refuse!("{} was deleted during the copy", self.name);
        }
        Ok(())
    }

    /// The pods that may write to it now, and the workloads that want one.
    pub fn users(&self) -> Vec<String> {
        users::all(
            &self.site.world(),
            &self.site.namespace,
            &self.claim.meta.name,
        )
    }

    /// Fails if a pod uses it, and no second one can.
    pub async fn mount(&self) -> Result<Mount> {
        let mount = self.site.mount(&self.claim, &self.data_name).await?;
        let Some(node) = &mount.node else {
            return Ok(mount);
        };
        let world = self.site.world();
        let relabels = || {
            world
                .get::<Node>("", node)
                .is_some_and(|node| node.has_selinux)
                && !mount.keeps_selinux_label()
        };
        match why_no_second_mount(&world, &self.claim, relabels) {
            Some(cause) => refuse!(
                "{} cannot be mounted while a pod uses it, because {cause}; stop that pod first",
                self.name
            ),
            None => Ok(mount),
        }
    }
}
