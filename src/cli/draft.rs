//! Turns command-line arguments into a PodOperation that has not been created yet.

use anyhow::{Result, anyhow, bail, ensure};
use regex::Regex;

use super::operations;
use super::reading::{Session, survey};
use super::target::{self, Target};
use reseat_api::{AccessMode, Action, Destination, OperationSpec, keys, printable};
use reseat_core::explain::forecast::{self, Survey};
use reseat_core::owner::Templates;
use reseat_core::world::Kind;
use reseat_core::world::views::{Class, Node, Operation, Volume, quantity};

#[derive(Clone, Default, clap::Args)]
pub struct NewVolumes {
    /// Put the new volumes on this node
    #[arg(long, value_name = "NODE", value_parser = target::of(&[Kind::Node]))]
    to_node: Option<Target>,
    /// StorageClass of the new volumes [default: the PVC's for a move, otherwise its template's]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    class: Option<String>,
    /// Size of the new volumes, such as 500Gi [default: the PVC's; for a replacement, at least its template's]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    size: Option<String>,
}

impl From<NewVolumes> for Destination {
    fn from(flags: NewVolumes) -> Self {
        Self {
            node: flags.to_node.map(|node| node.name),
            class: flags.class,
            size: flags.size,
            ..Self::default()
        }
    }
}

#[derive(Clone, Default, PartialEq, clap::Args)]
pub struct CopyOptions {
    /// Put the new volumes in this zone
    #[arg(long, value_name = "ZONE", value_parser = zone, conflicts_with = "to_node")]
    to_zone: Option<String>,
    /// Access mode of the new volumes: ReadWriteOnce, ReadWriteOncePod or ReadWriteMany [default: the PVC's]
    #[arg(long, value_name = "MODE", value_parser = access_mode)]
    access_mode: Option<AccessMode>,
    /// Read every file again once the pod has stopped, even if its timestamps are unchanged
    #[arg(long)]
    rehash: bool,
    /// Copy only once the pod has stopped, for a volume that cannot be mounted twice
    #[arg(long)]
    cold: bool,
    /// Move what can be read from a failing disk, and list the rest; this also lets a waiting move go on
    #[arg(long)]
    pub skip_unreadable: bool,
}

/// It also takes the short names that kubectl prints.
fn access_mode(text: &str) -> Result<AccessMode> {
    Ok(match &*text.to_ascii_lowercase() {
        "readwriteonce" | "rwo" => AccessMode::ReadWriteOnce,
        "readwriteoncepod" | "rwop" => AccessMode::ReadWriteOncePod,
        "readwritemany" | "rwx" => AccessMode::ReadWriteMany,
        "readonlymany" | "rox" => bail!("nothing can be copied to a ReadOnlyMany volume"),
        _ => bail!("write ReadWriteOnce, ReadWriteOncePod or ReadWriteMany"),
    })
}

fn zone(text: &str) -> Result<String> {
    let label_value = Regex::new("^[[:alnum:]]([-_.[:alnum:]]{0,61}[[:alnum:]])?$")?;
    let (quoted, label) = (printable(text, 80), keys::ZONE);
    ensure!(
        label_value.is_match(text),
        "{quoted:?} is not a zone: write a value of the node label {label}"
    );
    Ok(text.into())
}

pub fn size(text: &str) -> Result<String> {
    let fits = || quantity::bytes(text).is_some_and(|bytes| bytes < i64::MAX as u64);
    ensure!(
        Regex::new(Destination::SIZE)?.is_match(text) && fits(),
        "{:?} is not a size: write a number and a unit, such as 500Gi or 2T",
        printable(text, 80)
    );
    Ok(text.into())
}

pub struct Draft {
    pub action: Action,
    pub target: Target,
    pub claims: Vec<String>,
    pub volumes: Vec<String>,
    pub destination: Destination,
    pub copy: CopyOptions,
    pub in_place: bool,
}

impl Draft {
    pub fn new(action: Action, target: Target, claims: Vec<String>) -> Self {
        Self {
            action,
            target,
            claims,
            volumes: Vec::new(),
            destination: Destination::default(),
            copy: CopyOptions::default(),
            in_place: false,
        }
    }

    fn full_destination(&self) -> Destination {
        Destination {
            zone: self.copy.to_zone.clone(),
            access_mode: self.copy.access_mode,
            ..self.destination.clone()
        }
    }

    /// Whether the same command has created this operation on the same target.
    pub fn repeats(&self, operation: &Operation) -> bool {
        let spec = &operation.spec;
        let is_asked = |name: &String| self.claims.contains(name) || self.target.kind != Kind::Pod;
        (spec.action, spec.cold, spec.rehash) == (self.action, self.copy.cold, self.copy.rehash)
            && spec.destination == self.full_destination()
            && spec.claims.iter().all(is_asked)
            && self.claims.iter().all(|name| spec.claims.contains(name))
            && self.volumes.iter().all(|name| spec.volumes.contains(name))
    }

    pub fn into_operation(self, session: &Session, survey: &Survey) -> Result<Operation> {
        let (action, namespace) = (self.action, &session.namespace);
        if self.target.kind == Kind::Deployment {
            survey::require(survey, &[Kind::Deployment])?;
        }
        let target = self.target.replica(session, &survey.world)?;
        let mut spec = OperationSpec {
            destination: self.full_destination(),
            claims: self.claims,
            volumes: self.volumes,
            rehash: self.copy.rehash,
            cold: self.copy.cold,
            in_place: self.in_place,
            ..OperationSpec::new(action, "", "")
        };
        (spec.approved).extend((self.copy.skip_unreadable).then(|| keys::SKIP_UNREADABLE.into()));
        if target.kind == Kind::Claim && action != Action::Delete {
            spec.claims.push(target.name.clone());
        }
        for names in [&mut spec.claims, &mut spec.volumes] {
            names.sort();
            names.dedup();
        }
        check_exists(session, survey, &spec.destination)?;
        if matches!(action, Action::Restore | Action::Move) {
            spec.pod = replica_of(session, survey, &target, action)?;
            return Ok(forecast::draft_for_replica(survey, namespace, spec));
        }
        let pod = &operations::pod_of(session, &survey.world, &target)?.meta;
        (spec.pod, spec.pod_uid) = (pod.name.to_string(), pod.uid.to_string());
        Ok(forecast::draft(namespace, spec, survey.now))
    }
}

/// Checks that the destination's node and StorageClass exist. The zone is not checked: an
/// autoscaler may add its first node later.
pub fn check_exists(session: &Session, survey: &Survey, destination: &Destination) -> Result<()> {
    let world = &survey.world;
    if let Some(node) = &destination.node {
        ensure!(
            !survey.has_read(Kind::Node) || world.get::<Node>("", node).is_some(),
            session.not_found(Kind::Node, node)
        );
    }
    if let Some(class) = &destination.class {
        // Statically provisioned PVs need no StorageClass object.
        let is_known = world.get::<Class>("", class).is_some()
            || world.all::<Volume>("").any(|pv| pv.class == *class);
        let can_tell = survey.has_read(Kind::Class) && survey.has_read(Kind::Volume);
        ensure!(is_known || !can_tell, session.not_found(Kind::Class, class));
    }
    Ok(())
}

/// The name of the target's pod, which need not exist. Empty for a PVC that belongs to no pod.
fn replica_of(
    session: &Session,
    survey: &Survey,
    target: &Target,
    action: Action,
) -> Result<String> {
    let (world, namespace, name) = (&survey.world, &session.namespace, &target.name);
    let missing = match operations::pod_of(session, world, target) {
        Ok(pod) => return Ok(pod.meta.name.to_string()),
        Err(missing) => missing,
    };
    let replica = match target.kind {
        Kind::Pod => Templates::of_replica(world, namespace, name).map(|_| name.clone()),
        _ => Templates::replica_of(world, namespace, name).or_else(|| {
            world
                .object(Kind::Claim, namespace, name)
                .map(|_| String::new())
        }),
    };
    let advice = match world.object(Kind::StatefulSet, namespace, name) {
        Some(_) if action == Action::Move => format!("name one replica, such as {name}-0"),
        Some(_) => format!("for the last roll of that StatefulSet, write sts/{name}"),
        None => "if its StatefulSet was deleted, first recreate it with replicas: 0".into(),
    };
    replica.ok_or_else(|| anyhow!("{missing}; {advice}"))
}
