//! `reseat rename`: the same volumes under other PVC names. Every write is made with the user's credentials.

mod report;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures::FutureExt;
use jiff::Timestamp;

use self::report::{Entry, Renames};
use super::exit::{Stop, lacks_crds, refuse, require_permissions};
use super::follow::WaitLimit;
use super::reading::Session;
use super::target::{self, Target};
use super::terminal::{Output, Progress, Question};
use crate::cluster::{Cache, Rights, Writer};
use crate::signals::Signals;
use reseat_api::keys;
use reseat_core::rebind::rename::{self, Rename, Step};
use reseat_core::volume::{claim_of_data, is_kept};
use reseat_core::world::views::{Claim, Volume};
use reseat_core::world::{Kind, Read, World, words};

const POLL: Duration = Duration::from_millis(100);
/// Kubernetes usually takes a moment for each step.
const REPORT_WAIT_AFTER: Duration = Duration::from_secs(2);
const USUAL_TIMEOUT: reseat_api::Duration = reseat_api::Duration::seconds(300);
const RUN_AGAIN: &str = "no data is at risk; to finish, run the same command again";

#[derive(clap::Args)]
#[command(mut_arg("timeout", |timeout| timeout.help("Stop after this long, and exit with 4 [default: 5m for each PVC]")))]
pub struct Args {
    /// The PVC; or sts/NAME for the PVCs of all its replicas
    #[arg(value_name = "PVC", value_parser = target::of(&[Kind::Claim, Kind::StatefulSet]))]
    target: Target,
    /// The new name of the PVC, or of the StatefulSet
    #[arg(value_name = "NAME", value_parser = target::of(&[Kind::Claim, Kind::StatefulSet]))]
    name: Target,
    /// The new namespace [default: the same]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    to_namespace: Option<String>,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    /// Accepted as for other commands; this one always waits
    #[arg(long, hide = true)]
    wait: bool,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    wait_limit: WaitLimit,
    #[command(flatten)]
    output: Output,
}

struct Renamer<'a> {
    session: &'a Session,
    to_namespace: &'a str,
    cache: Arc<Cache>,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let (namespace, to_namespace) = (
        &session.namespace,
        args.to_namespace.as_ref().unwrap_or(&session.namespace),
    );
    if (namespace, &args.target.name) == (to_namespace, &args.name.name) {
        bail!(Stop::Usage(format!(
            "both names are {} in namespace {namespace}; -n is the old namespace, and --to-namespace the new one",
            args.name.name
        )));
    }
    let renamer = Renamer {
        session,
        to_namespace,
        cache: Arc::new(Cache::new(session.api.clone())),
    };
    renamer.read().await?;
    let mut renames = Vec::new();
    let names = renamer.names(&args.target, &args.name.name)?;
    for (old, new) in &names {
        renames.extend(renamer.plan(old, new).await?);
    }
    let way_back = format!(
        "reseat rename {} {} -n {to_namespace} --to-namespace {namespace}",
        words::object(args.target.kind, &args.name.name),
        args.target.name
    );
    let mut report = renamer.report(&renames, way_back);
    if args.dry_run || renames.is_empty() {
        report.renamed = renames.is_empty();
        return args.output.show(&report);
    }
    args.question.confirm(
        args.output,
        &report,
        &format!("Rename {}?", words::count(renames.len(), "claim")),
    )?;

    let (mut signals, progress) = (Signals::new()?, Progress::start());
    let all = async {
        for rename in &renames {
            if signals.next().now_or_never().is_some() {
                bail!(Stop::Interrupted(RUN_AGAIN.into()));
            }
            renamer
                .carry_out(
                    rename,
                    &mut signals,
                    args.wait_limit.timeout.is_some(),
                    &progress,
                )
                .await?;
            progress.step(&format!(
                "claim {} is now {}/{}",
                rename.name,
                rename.new_namespace(),
                rename.new_name()
            ));
        }
        Ok(())
    };
    tokio::select! {
        outcome = all => outcome?,
        () = args.wait_limit.passed() => bail!(Stop::TimedOut(format!("timed out; {RUN_AGAIN}"))),
    }
    drop(progress);
    report.renamed = true;
    args.output.show(&report)
}

impl Renamer<'_> {
    async fn read(&self) -> Result<()> {
        let (from, to) = (&*self.session.namespace, self.to_namespace);
        let rights = (Rights::default().and("", "persistentvolumes", "get list patch"))
            .and("", "storageclasses.storage.k8s.io", "list")
            .and(from, "deployments.apps", "list")
            .and(from, "persistentvolumeclaims", "delete get list patch")
            .and(from, "pods", "list")
            .and(from, "statefulsets.apps", "list")
            .and(to, "persistentvolumeclaims", "create delete list patch");
        require_permissions(&self.session.api.missing(rights).await?)?;
        self.session.check_namespace_exists(to).await?;
        let reads = [
            (Kind::Volume, ""),
            (Kind::Class, ""),
            (Kind::Claim, from),
            (Kind::Claim, to),
        ];
        self.cache
            .refresh(&reads.map(|(kind, namespace)| Read::all(kind, namespace)))
            .await?;
        self.read_users().await
    }

    async fn read_users(&self) -> Result<()> {
        let all = |kind| Read::all(kind, &self.session.namespace);
        self.cache
            .refresh(&[Kind::Pod, Kind::StatefulSet, Kind::Deployment].map(all))
            .await?;
        match self.cache.refresh(&[all(Kind::Operation)]).await {
            Err(error) if !lacks_crds(&error) && !error.is_forbidden() => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// The old and the new name of each PVC, including those that an earlier run has begun or finished.
    fn names(&self, target: &Target, new_name: &str) -> Result<Vec<(String, String)>> {
        let (world, namespace) = (self.cache.world(), &self.session.namespace);
        if target.kind == Kind::Claim {
            return Ok(vec![(target.name.clone(), new_name.into())]);
        }
        // `data-new-db-0` would otherwise be a PVC of `db` too.
        let is_result = |pvc: &Claim| {
            let old = renamed_from(pvc, namespace).into_iter();
            let pairs = rename::claims_of_set(&world, namespace, old, (&target.name, new_name));
            pairs
                .unwrap_or_default()
                .iter()
                .any(|(_, new)| pvc.meta.name == *new)
        };
        let present = (world.all::<Claim>(namespace).filter(|pvc| !is_result(pvc)))
            .map(|pvc| pvc.meta.name.to_string());
        let begun = recorded(&world, namespace).map(|rename| rename.name);
        let finished = world
            .all::<Claim>(self.to_namespace)
            .filter_map(|pvc| renamed_from(pvc, namespace).map(String::from));
        let all = Vec::from_iter(present.chain(begun).chain(finished));
        match rename::claims_of_set(
            &world,
            namespace,
            all.iter().map(String::as_str),
            (&target.name, new_name),
        ) {
            Ok(found) if found.is_empty() => bail!(
                "no PVC in namespace {namespace} belongs to a StatefulSet {}",
                target.name
            ),
            Ok(found) => Ok(found
                .into_iter()
                .map(|(old, new)| (old.into(), new))
                .collect()),
            Err(why) => refuse!("{why}"),
        }
    }

    /// None if an earlier run has finished it.
    async fn plan(&self, old: &str, new: &str) -> Result<Option<Rename>> {
        let (api, namespace) = (&self.session.api, &self.session.namespace);
        let world = self.cache.world().clone();
        if let Some(begun) = recorded(&world, namespace).find(|rename| rename.name == old) {
            let (to_namespace, name) = (begun.new_namespace(), begun.new_name());
            if (to_namespace, name) != (self.to_namespace, new) {
                refuse!(
                    "claim {old} is being renamed already; finish that first: reseat rename pvc/{old} {name} -n {namespace} --to-namespace {to_namespace}"
                );
            }
            return Ok(Some(begun));
        }
        let claim = match (
            world.get::<Claim>(namespace, old),
            world.get::<Claim>(self.to_namespace, new),
        ) {
            (None, Some(pvc)) if renamed_from(pvc, namespace) == Some(old) => return Ok(None),
            (None, _) => return Err(self.session.not_found(Kind::Claim, old)),
            (Some(_), Some(_)) => refuse!(
                "claim {new} exists in namespace {}; if a new workload has created it empty, scale that to 0 and delete it",
                self.to_namespace
            ),
            (Some(claim), None) => claim,
        };
        let Some(volume) = world
            .volume_of(claim)
            .filter(|_| claim.status.is_bound && !claim.meta.deleting)
        else {
            refuse!("claim {old} is not bound to a volume, or is being deleted");
        };
        let manifest = async |kind: Kind, namespace: &str, name: &str| {
            let found = api
                .get(kind.plural(), &kind.object_path(namespace, name))
                .await?;
            found.with_context(|| format!("{} has just been deleted", words::object(kind, name)))
        };
        let rename = Rename::new(
            claim,
            &manifest(Kind::Claim, namespace, old).await?,
            self.to_namespace,
            new,
        );
        let of_volume = manifest(Kind::Volume, "", &volume.meta.name).await?;
        if let Err(why) = rename::check_unused(&world, claim)
            .and_then(|()| rename::check_storage(&world, &rename, volume, &of_volume))
        {
            refuse!("{why}");
        }
        if let Err(error) = api
            .create(Kind::Claim, self.to_namespace, &rename.to, true)
            .await
        {
            refuse!("claim {new} cannot be created: {error}");
        }
        Ok(Some(rename))
    }

    fn report(&self, renames: &[Rename], way_back: String) -> Renames {
        let (world, namespace) = (self.cache.world(), &self.session.namespace);
        let is_renamed = |name: &str| renames.iter().any(|rename| rename.name == name);
        let kept = world.all::<Volume>("").filter(|pv| is_kept(pv)).filter_map(|pv| {
            let pvc = claim_of_data(&world, pv).filter(|pvc| pvc.namespace == *namespace && is_renamed(&pvc.name))?;
            Some(format!("volume {} is kept for undo of claim {}, and no undo can give it to the new name", pv.meta.name, pvc.name))
        });
        let entry = |rename: &Rename| Entry {
            claim: rename.name.clone(),
            new_name: rename.new_name().into(),
            volume: rename.volume_name().into(),
        };
        Renames {
            namespace: namespace.clone(),
            to_namespace: self.to_namespace.into(),
            claims: renames.iter().map(entry).collect(),
            warnings: kept.collect(),
            renamed: false,
            way_back,
        }
    }

    /// Ctrl-C stops it only while it waits for someone else, so that the PVC usually has one name or the other.
    async fn carry_out(
        &self,
        rename: &Rename,
        signals: &mut Signals,
        has_timeout: bool,
        progress: &Progress,
    ) -> Result<()> {
        let (writer, started, mut written_at) = (
            Writer::new(self.cache.clone()),
            Instant::now(),
            Instant::now(),
        );
        let reads = [
            Read::one(Kind::Claim, &rename.namespace, &rename.name),
            Read::one(Kind::Claim, rename.new_namespace(), rename.new_name()),
            Read::one(Kind::Volume, "", rename.volume_name()),
        ];
        let cause = loop {
            self.cache.refresh(&reads).await.context(RUN_AGAIN)?;
            self.read_users().await.context(RUN_AGAIN)?;
            if !has_timeout && started.elapsed() > USUAL_TIMEOUT.to_std() {
                bail!(Stop::TimedOut(format!("timed out; {RUN_AGAIN}")));
            }
            let step = rename.next(&self.cache.world(), Timestamp::now());
            match step {
                Step::Done => return Ok(()),
                Step::Blocked(why) => break why,
                Step::Wait(why) if written_at.elapsed() > REPORT_WAIT_AFTER => {
                    progress.step(&why);
                    if tokio::time::timeout(POLL * 10, signals.next())
                        .await
                        .is_ok()
                    {
                        bail!(Stop::Interrupted(RUN_AGAIN.into()));
                    }
                }
                Step::Wait(_) => tokio::time::sleep(POLL).await,
                Step::Write(effect) => match writer.perform(&effect).await {
                    Err(error) if error.is_denial() => break error.to_string(),
                    Err(error) if !error.is_stale() => return Err(error).context(RUN_AGAIN),
                    _ => written_at = Instant::now(),
                },
            }
        };
        let take_back = || rename.take_back(&self.cache.world());
        while let Some(effect) = take_back() {
            match writer.perform(&effect).await {
                Err(error) if !error.is_stale() => break,
                _ => {}
            }
        }
        match recorded(&self.cache.world(), &rename.namespace).any(|begun| begun == *rename) {
            true => refuse!("{cause}; {RUN_AGAIN}"),
            false => refuse!("{cause}; claim {} is as it was", rename.name),
        }
    }
}

/// The unfinished renames of PVCs of this namespace.
fn recorded<'a>(world: &'a World, namespace: &'a str) -> impl Iterator<Item = Rename> {
    (world.all("").filter_map(Rename::recorded_on))
        .filter(move |rename| rename.namespace == namespace)
}

fn renamed_from<'a>(claim: &'a Claim, namespace: &str) -> Option<&'a str> {
    let from = claim.meta.annotations.get(keys::RENAMED_FROM)?;
    from.strip_prefix(namespace)?.strip_prefix('/')
}
