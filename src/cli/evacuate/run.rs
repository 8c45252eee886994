//! Retires the nodes, and requests the moves that no policy starts by itself. The command keeps no state:
//! it plans again after every change, so a second run continues where the first stopped.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures::future::{join_all, try_join_all};
use serde_json::json;
use tokio::time::sleep;

use super::draw::{Plan, bytes_of, name_of};
use super::{Args, check, check_names, read};
use crate::cli::exit::{Stop, refuse, require_permissions};
use crate::cli::foreground::{self, Driver, OWN_KINDS};
use crate::cli::reading::{Session, survey};
use crate::cli::terminal::{self, Tone};
use crate::cluster::{Cache, Query, watch};
use reseat_api::{Action, keys};
use reseat_core::explain::diagnose::evacuation::{Evacuation, Progress, Remaining};
use reseat_core::explain::forecast::Survey;
use reseat_core::holder::Holder;
use reseat_core::reach::Reach;
use reseat_core::world::views::{Node, Operation, PodPhase};
use reseat_core::world::{Kind, Read, Settings, Text, edited, words};

const PLAN_EVERY: Duration = Duration::from_millis(500);
const HOLDER_TIMEOUT: Duration = Duration::from_secs(120);
/// A budget or a scheduler can block an operation for a moment.
const BLOCKED_FOR: Duration = Duration::from_secs(20);
/// No more moves are requested while this many volumes have one. Each waiting move costs the controller time.
const MOST_RUNNING: usize = 32;
const CONTINUES: &str =
    "the nodes stay retired, and open operations continue; to finish, run the same command again";

/// The live data that is left in the end. None after a dry run.
pub async fn run(
    session: &Session,
    nodes: &BTreeSet<&str>,
    args: &Args,
) -> Result<Option<Evacuation>> {
    let cache = Cache::new(session.api.clone());
    let mut surveyed = read(session, &cache).await;
    let mut others = Vec::new();
    if let Ok(survey) = &mut surveyed {
        survey::add_default_instance(survey, &cache, session).await;
        // This command can stand in for only one instance.
        let id = survey.default_instance.clone();
        others.extend((survey.installations).extract_if(.., |found| {
            Some(&found.settings.controller_id) != id.as_ref()
        }));
    }
    let mut survey = foreground::suppose(session, surveyed, &args.image, "").await?;
    let instance = survey
        .installations
        .first()
        .cloned()
        .context("no instance was chosen")?;
    survey.installations.extend(others);
    let ended = (survey.world.all::<Operation>("")).filter(|op| !op.is_open());
    let earlier = HashSet::from_iter(ended.map(|op| op.meta.uid.clone()));

    let (mut plan, _) = Evacuation::plan(&with_retired(&survey, nodes), nodes, &earlier);
    check_names(session, &survey, &plan)?;
    (plan.warnings).extend(
        survey
            .installations
            .iter()
            .filter_map(|found| found.not_running_warning()),
    );
    let reach = Reach {
        nodes: nodes.iter().map(|name| Text::from(*name)).collect(),
        ..Reach::default()
    };
    // An earlier run may have left a holder.
    let has_work = !plan.volumes.is_empty() || instance.command_lease.is_some();
    let prepared = match instance.settings.in_foreground && has_work {
        true => Some(
            foreground::prepare(session, &instance.settings, &reach, &survey.world, &[]).await?,
        ),
        false => None,
    };
    let shown = Plan::of(&plan, prepared.as_ref());
    if args.dry_run {
        return args.output.show(&shown).map(|()| None);
    }
    require_permissions(shown.missing_permissions)?;
    args.question
        .confirm(args.output, &shown, &proposal(&plan))?;

    let has_crds = prepared.is_some() || !instance.settings.in_foreground;
    let mut run = Run {
        session,
        nodes,
        settings: instance.settings.clone(),
        watched: Vec::from_iter(
            survey::lists(&[""])
                .into_iter()
                .map(|(kind, _)| kind)
                .filter(|kind| survey.has_read(*kind) && (has_crds || !OWN_KINDS.contains(kind))),
        ),
        cache: &cache,
        survey,
        earlier,
        is_shown: args.output.is_text(),
        started: Instant::now(),
    };
    if prepared.is_some() {
        let work = async |driver: &Driver| {
            driver.until_running().await;
            run.evacuate_while_watching().await
        };
        return foreground::drive(session, (&instance.settings, reach), args.wait_limit, work)
            .await
            .map(Some);
    }
    tokio::select! {
        left = run.evacuate_while_watching() => left.map(Some),
        () = args.wait_limit.passed() => bail!(Stop::TimedOut(format!("timed out; {CONTINUES}"))),
        _ = tokio::signal::ctrl_c() => bail!(Stop::Interrupted(CONTINUES.into())),
    }
}

fn with_retired(survey: &Survey, nodes: &BTreeSet<&str>) -> Survey {
    let mut retired = survey.clone();
    for node in nodes
        .iter()
        .filter_map(|name| survey.world.get::<Node>("", name))
    {
        let mut node = Node {
            cordoned: true,
            ..node.clone()
        };
        node.meta.labels = edited(&node.meta.labels, &[(keys::RETIRE, Some("true"))]);
        retired.suppose(node);
    }
    retired
}

fn proposal(plan: &Evacuation) -> String {
    let departures = || plan.volumes.iter().flat_map(|volume| &volume.departure);
    let moved = departures()
        .filter(|departure| departure.action == Action::Move)
        .count();
    let emptied = match departures().count() - moved {
        0 => String::new(),
        emptied => format!(", and EMPTY {}", words::count(emptied, "volume")),
    };
    format!(
        "Retire {}, move {}{emptied}?",
        words::count(plan.nodes.len(), "node"),
        words::count(moved, "volume")
    )
}

struct Run<'a> {
    session: &'a Session,
    nodes: &'a BTreeSet<&'a str>,
    /// Those of the instance that holds the nodes.
    settings: Settings,
    cache: &'a Cache,
    watched: Vec<Kind>,
    survey: Survey,
    /// The UIDs of the operations that had ended at the start. What they failed to move is tried again.
    earlier: HashSet<Text>,
    is_shown: bool,
    started: Instant,
}

impl Run<'_> {
    async fn evacuate_while_watching(&mut self) -> Result<Evacuation> {
        let cache = self.cache;
        let watches = Vec::from_iter(
            self.watched
                .iter()
                .map(|kind| watch(cache, *kind, Query::default())),
        );
        tokio::select! {
            left = self.evacuate() => left,
            _ = join_all(watches) => bail!("the watches have stopped; {CONTINUES}"),
        }
    }

    async fn evacuate(&mut self) -> Result<Evacuation> {
        let labels = json!({keys::RETIRE: "true", keys::EVACUATED_BY: self.settings.controller_id});
        self.patch_nodes(json!({"metadata": {"labels": labels}}))
            .await?;
        self.await_holders().await?;
        self.patch_nodes(json!({"spec": {"unschedulable": true}}))
            .await?;
        self.cache.refresh(&[Read::all(Kind::Node, "")]).await?;
        self.move_volumes().await
    }

    /// A node that is gone is left out. Its volumes are reported in the end.
    async fn patch_nodes(&self, patch: serde_json::Value) -> Result<()> {
        let nodes =
            (self.nodes.iter()).filter(|name| self.survey.world.get::<Node>("", name).is_some());
        try_join_all(nodes.map(|name| self.session.api.merge(Kind::Node, "", name, &patch)))
            .await?;
        Ok(())
    }

    async fn update(&mut self) {
        self.cache.until_synced(&self.watched).await;
        self.cache.until_current().await;
        survey::update_from_cache(&mut self.survey, self.cache, &[]);
    }

    /// `kubectl drain` lists a node's pods once, and a cordon is its usual cue.
    async fn await_holders(&mut self) -> Result<()> {
        let (started, mut is_announced) = (Instant::now(), false);
        while self.settings.mover_image.is_some() {
            self.update().await;
            let (world, left) = (&self.survey.world, Evacuation::of(&self.survey, self.nodes));
            let is_held = |node: &str| {
                (Holder::of(world, &self.settings, node).pod())
                    .is_some_and(|pod| pod.phase == PodPhase::Running)
            };
            let in_use = BTreeSet::from_iter(
                left.volumes
                    .iter()
                    .filter_map(|volume| volume.node.as_deref()),
            );
            let Some(node) = (in_use.into_iter())
                .find(|node| world.get("", node).is_some_and(Node::is_up) && !is_held(node))
            else {
                break;
            };
            if started.elapsed() > HOLDER_TIMEOUT {
                bail!(
                    "the pod that blocks drains of node {node} is not running, so the nodes are labelled but not cordoned. Check reseat's log if it is installed, and run: kubectl get pods -n {} -l {}",
                    self.settings.namespace,
                    keys::HOLDER
                );
            }
            if !std::mem::replace(&mut is_announced, true) {
                self.say(Tone::Plain, "waiting for the pods that hold the nodes")?;
            }
            sleep(PLAN_EVERY).await;
        }
        Ok(())
    }

    async fn move_volumes(&mut self) -> Result<Evacuation> {
        let (mut last_progress, mut shown) = (None, Shown::default());
        loop {
            self.update().await;
            self.check_still_retired()?;
            let planning = Instant::now();
            let (plan, requests) = Evacuation::plan(&self.survey, self.nodes, &self.earlier);
            let pause = PLAN_EVERY.max(planning.elapsed() * 4);
            shown.update(self, &plan)?;
            let count = |progress| {
                plan.volumes
                    .iter()
                    .flat_map(|volume| &volume.departure)
                    .filter(|departure| departure.progress == progress)
                    .count()
            };
            if count(Progress::Planned) + count(Progress::Running) > 0 || last_progress.is_none() {
                last_progress = Some(Instant::now());
            }
            let is_blocked = last_progress.is_some_and(|at| at.elapsed() > BLOCKED_FOR);
            if plan.volumes.is_empty() {
                // The watches are separate, so together they may show a state that never existed.
                let left = check(self.session, self.nodes).await?;
                if left.volumes.is_empty() {
                    return Ok(left);
                }
            } else if is_blocked || plan.volumes.iter().all(|volume| volume.departure.is_none()) {
                return Ok(plan);
            }
            for request in requests
                .iter()
                .take(MOST_RUNNING.saturating_sub(count(Progress::Running)))
            {
                let created = self.session.api.request(request).await?;
                self.cache.refresh(&[Read::of(&created)]).await?;
            }
            sleep(pause).await;
        }
    }

    fn check_still_retired(&self) -> Result<()> {
        let mut nodes = self
            .nodes
            .iter()
            .filter_map(|name| self.survey.world.get::<Node>("", name));
        match nodes.find(|node| !node.is_retired()) {
            Some(node) => refuse!(
                "node {} is no longer retired, so no further move is requested",
                node.meta.name
            ),
            None => Ok(()),
        }
    }

    fn say(&self, tone: Tone, text: &str) -> Result<()> {
        let seconds = self.started.elapsed().as_secs();
        let lead = format!("{:>3}:{:02}  ", seconds / 60, seconds % 60);
        match self.is_shown {
            true => terminal::print(|page| page.wrap(&lead, tone, text)),
            false => Ok(()),
        }
    }
}

/// What has been printed of the progress.
#[derive(Default)]
struct Shown {
    /// For each PVC that has had live data on the nodes, its last message.
    messages: HashMap<String, String>,
    left: Option<usize>,
}

impl Shown {
    fn update(&mut self, run: &Run, plan: &Evacuation) -> Result<()> {
        // The PVCs of one operation share their message.
        let mut said = HashSet::new();
        for volume in &plan.volumes {
            let (name, tone) = (name_of(volume), tone_of(volume));
            let before = self.messages.insert(name.clone(), volume.message.clone());
            let is_news = before.as_ref() != Some(&volume.message)
                && (tone != Some(Tone::Plain) || said.insert(&volume.message));
            if let Some(tone) = tone.filter(|_| is_news) {
                run.say(tone, &format!("{name}: {}", volume.message))?;
            }
        }
        let left = BTreeSet::from_iter(plan.volumes.iter().map(name_of)).len();
        if self.left.replace(left) == Some(left) {
            return Ok(());
        }
        let total = self.messages.len();
        let size = words::size(bytes_of(&plan.volumes));
        run.say(
            Tone::Strong,
            &format!("{} of {total} done, {size} to go", total - left),
        )
    }
}

/// None while there is nothing to report.
fn tone_of(volume: &Remaining) -> Option<Tone> {
    match volume
        .departure
        .as_ref()
        .map(|departure| departure.progress)
    {
        Some(Progress::Planned) => None,
        Some(Progress::Running) => Some(Tone::Plain),
        Some(Progress::Blocked) | None => Some(Tone::Bad),
    }
}
