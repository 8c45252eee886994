//! `reseat pause` and `resume`, for one policy, one roll or a whole instance.

use anyhow::{Result, bail};
use clap::ArgGroup;

use super::exit::Stop;
use super::reading::{self, Session};
use super::roll::record;
use super::target::{self, Target};
use super::terminal;
use reseat_api::keys;
use reseat_core::explain::forecast::Liveness;
use reseat_core::world::views::{Operation, Policy};
use reseat_core::world::{Kind, Settings};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject").args(["policy", "instance"]).required(true)))]
pub struct Args {
    /// The ReseatPolicy, or sts/NAME for its roll
    #[arg(value_parser = target::of(&[Kind::Policy, Kind::StatefulSet]))]
    policy: Option<Target>,
    /// The whole instance: every policy's operations, and the release and wiping of volumes. Without
    /// --controller-id, it is the one that this namespace's policies name
    #[arg(long)]
    instance: bool,
}

pub async fn run(session: &Session, args: Args, paused: bool) -> Result<()> {
    let what = match args.policy {
        Some(_) if session.controller_id.is_some() => {
            bail!(Stop::Usage("--controller-id is for --instance".into()))
        }
        Some(set) if set.kind == Kind::StatefulSet => set_roll(session, &set.name, paused).await?,
        Some(policy) => set_policy(session, &policy.name, paused).await?,
        None => set_instance(session, paused).await?,
    };
    terminal::say(&match paused {
        true => {
            format!("{what} is paused. Operations wait before their commit; those past it finish.")
        }
        false => format!("{what} is resumed."),
    })
}

async fn set_policy(session: &Session, name: &str, paused: bool) -> Result<String> {
    let world = session.list(&[Kind::Policy]).await?;
    let policy = world.object(Kind::Policy, &session.namespace, name);
    let policy = policy.ok_or_else(|| session.not_found(Kind::Policy, name))?;
    session.api.pause_policy(policy, paused).await?;
    Ok(format!("Policy {name}"))
}

async fn set_roll(session: &Session, set: &str, paused: bool) -> Result<String> {
    let world = session.list(&[Kind::Operation]).await?;
    let members = record::in_progress(&world, &session.namespace, set);
    let Some(first) = members.first() else {
        bail!(
            "no roll of {set} is in progress; to resume one that has stopped: {}",
            session.with_namespace(&format!("reseat roll {set} --resume"))
        );
    };
    let is_marked = |op: &&&Operation| op.meta.annotations.has(keys::ROLL_PAUSED);
    for operation in members.iter().filter(is_marked).chain([first]) {
        session.api.pause_roll(operation, paused).await?;
    }
    Ok(format!("The roll of {set}"))
}

async fn set_instance(session: &Session, paused: bool) -> Result<String> {
    let id = match session.controller_id.clone() {
        Some(id) => id,
        None => local_id(session).await?,
    };
    let found = reading::find_installation(session, &id).await?;
    if found.liveness == Liveness::NotInstalled {
        bail!("no reseat has the controller id {id}; name another with --controller-id");
    }
    session.api.pause_instance(&found.settings, paused).await?;
    Ok(format!(
        "The instance {id} in namespace {}",
        found.settings.namespace
    ))
}

async fn local_id(session: &Session) -> Result<String> {
    let world = session.list(&[Kind::Policy]).await.unwrap_or_default();
    let mut ids = world
        .all::<Policy>("")
        .map(|policy| &policy.spec.controller_id);
    let Some(first) = ids.next() else {
        return Ok(Settings::default().controller_id);
    };
    match ids.find(|id| *id != first) {
        Some(other) => bail!(
            "this namespace's policies name the instances {first} and {other}; choose with --controller-id"
        ),
        None => Ok(first.clone()),
    }
}
