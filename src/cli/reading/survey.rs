//! The lists that a [`Survey`] is made from.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::join_all;
use futures::{StreamExt, stream};
use jiff::Timestamp;

use super::Session;
use crate::cli::exit::lacks_crds;
use crate::cli::target;
use crate::cluster::{ApiError, Cache, Query};
use reseat_core::explain::forecast::{FailedList, Installation, Liveness, Survey, volumes_on};
use reseat_core::operation::Group;
use reseat_core::volume::{claim_of_data, is_kept};
use reseat_core::world::views::{Assigned, Class, Object, Operation, Policy, Volume, VolumePhase};
use reseat_core::world::{Kind, Read, Settings};

const NAMESPACED: [Kind; 8] = [
    Kind::Pod,
    Kind::Claim,
    Kind::StatefulSet,
    Kind::Deployment,
    Kind::Service,
    Kind::Budget,
    Kind::Policy,
    Kind::Operation,
];
pub const FORBIDDEN: &str = "forbidden";
const LEASES: &str = "leases";
const CLUSTER_WIDE: [Kind; 4] = [Kind::Volume, Kind::Node, Kind::Class, Kind::Capacity];

/// Surveys these namespaces, where "" means all. `drafts` replace the policies of the same names.
pub async fn of(session: &Session, namespaces: &[&str], drafts: &[Policy]) -> Result<Survey> {
    let cache = Cache::new(session.api.clone());
    with_cache(&cache, session, &lists(namespaces), drafts).await
}

/// Surveys the session's namespace for a request, which no policy need select.
pub async fn for_request(session: &Session, drafts: &[Policy]) -> Result<Survey> {
    let cache = Cache::new(session.api.clone());
    let mut survey = with_cache(&cache, session, &lists(&[&session.namespace]), drafts).await?;
    add_default_instance(&mut survey, &cache, session).await;
    update_from_cache(&mut survey, &cache, drafts);
    Ok(survey)
}

/// Chooses the instance for requests that no policy selects: the one that the user names, that all
/// policies name, that is called `default`, or that is the only one.
pub async fn add_default_instance(survey: &mut Survey, cache: &Cache, session: &Session) {
    let named = BTreeSet::from_iter(
        (survey.world.all::<Policy>("")).map(|policy| policy.spec.controller_id.clone()),
    );
    let by_policies = named.first().filter(|_| named.len() == 1).cloned();
    let id = match session.controller_id.clone().or(by_policies) {
        Some(id) => id,
        None => {
            let usual = Settings::default().controller_id;
            match super::find_installation(session, &usual).await {
                Ok(found) if found.liveness == Liveness::NotInstalled => {
                    super::installation::only_id(session).await.unwrap_or(usual)
                }
                _ => usual,
            }
        }
    };
    if survey.installation(&id).is_none() {
        let found = super::find_installation(session, &id).await;
        add_installation(survey, cache, &id, found).await;
    }
    survey.default_instance = Some(id);
}

/// Surveys the namespaces that have a pod or a PV on the node, or only the one given with `-n`.
pub async fn of_node(session: &Session, node: &str, drafts: &[Policy]) -> Result<Survey> {
    if session.is_namespace_named {
        return of(session, &[&session.namespace], drafts).await;
    }
    let reads = [Read::one(Kind::Node, "", node), Read::all(Kind::Volume, "")];
    let mut world = session.read(&reads).await?;
    let on_node = Query {
        fields: format!("spec.nodeName={node}"),
        ..Query::default()
    };
    let store = |pods: Vec<Object>, _| pods.into_iter().for_each(|pod| drop(world.put(pod)));
    session.api.list(Kind::Pod, &on_node, store).await?;
    let claims = volumes_on(&world, node).filter_map(|volume| volume.claim_ref.as_ref());
    let pods = world
        .objects(Kind::Pod, "")
        .map(|pod| &*pod.meta().namespace);
    let namespaces: BTreeSet<&str> = pods.chain(claims.map(|pvc| &*pvc.namespace)).collect();
    of(session, &Vec::from_iter(namespaces), drafts).await
}

/// Surveys the namespace whose data is on the PV, and that of any PVC that has borrowed the PV.
pub async fn of_volume(session: &Session, name: &str) -> Result<Survey> {
    let world = session.read(&[Read::one(Kind::Volume, "", name)]).await?;
    let claims = (world.get::<Volume>("", name).into_iter())
        .flat_map(|pv| [pv.claim_ref.clone(), claim_of_data(&world, pv)]);
    let namespaces: BTreeSet<_> = claims.flatten().map(|pvc| pvc.namespace).collect();
    let namespaces = Vec::from_iter(namespaces.iter().map(|name| &**name));
    of(session, &namespaces, &[]).await
}

pub fn lists<'a>(namespaces: &[&'a str]) -> Vec<(Kind, &'a str)> {
    let namespaced = namespaces
        .iter()
        .flat_map(|name| NAMESPACED.map(|kind| (kind, *name)));
    namespaced
        .chain(CLUSTER_WIDE.map(|kind| (kind, "")))
        .collect()
}

/// Like [`of`], but fills the caller's cache.
pub async fn with_cache(
    cache: &Cache,
    session: &Session,
    lists: &[(Kind, &str)],
    drafts: &[Policy],
) -> Result<Survey> {
    let mut survey = without_scales(cache, session, lists, drafts).await?;
    let world = &survey.world;
    let scales = (world.all::<Policy>("")).flat_map(|policy| Group::scale_reads(world, policy));
    if let Err(error) = cache.refresh(&scales.collect::<Vec<_>>()).await {
        let assumed = "owners other than StatefulSets have all their replicas";
        survey.note("scale", cause(&error), assumed);
    }
    update_from_cache(&mut survey, cache, drafts);
    Ok(survey)
}

/// Like [`with_cache`], but skips the owners' scale subresources, which cost one request each.
pub async fn without_scales(
    cache: &Cache,
    session: &Session,
    lists: &[(Kind, &str)],
    drafts: &[Policy],
) -> Result<Survey> {
    let mut survey = Survey {
        namespaces: (lists.iter().filter(|(kind, _)| *kind == Kind::Pod))
            .map(|(_, name)| name.to_string())
            .collect(),
        ..Survey::default()
    };
    let list = async |&(kind, namespace): &(Kind, &str)| {
        (kind, cache.refresh(&[Read::all(kind, namespace)]).await)
    };
    let outcomes: Vec<_> = stream::iter(lists).map(list).buffered(16).collect().await;
    for (kind, outcome) in outcomes {
        match outcome {
            Ok(()) => {}
            Err(error) if matches!(kind, Kind::Pod | Kind::Claim) => return Err(error.into()),
            Err(error) if matches!(error.code(), Some(403 | 404)) => {
                record_failure(&mut survey, kind, error)
            }
            Err(error) => return Err(error.into()),
        }
    }
    // Namespaces matter only for replaced or unbound PVs, and most tenants may not list them.
    let needs_namespace = |volume: &Volume| {
        reseat_core::stored::volume::replaced_by(volume).is_some()
            || volume.claim_ref.is_some() && volume.phase != VolumePhase::Bound
    };
    if cache.world().all("").any(needs_namespace) {
        cache.refresh(&[Read::all(Kind::Namespace, "")]).await.ok();
    }
    update_from_cache(&mut survey, cache, drafts);
    find_installations(&mut survey, cache, session).await;
    Ok(survey)
}

/// Copies the cache's current contents into the survey.
pub fn update_from_cache(survey: &mut Survey, cache: &Cache, drafts: &[Policy]) {
    survey.take(cache.world().clone(), Timestamp::now(), drafts);
}

pub async fn find_installations(survey: &mut Survey, cache: &Cache, session: &Session) {
    survey.installations.clear();
    survey.unread.retain(|unread| unread.resource != LEASES);
    let world = &survey.world;
    let policies = world
        .all::<Policy>("")
        .map(|policy| &*policy.spec.controller_id);
    let operations = world
        .all::<Operation>("")
        .filter_map(|op| op.controller_id().or(op.spec.controller_id.as_deref()));
    // PVs are cluster-scoped, so consider only kept or unbound PVs from the surveyed namespaces.
    let is_relevant = |volume: &&Volume| {
        let claim = volume
            .claim_ref
            .as_ref()
            .filter(|_| volume.phase != VolumePhase::Bound || is_kept(volume));
        let origin = claim.and_then(|_| claim_of_data(world, volume));
        (claim.into_iter().chain(&origin)).any(|pvc| {
            (survey.namespaces.iter()).any(|name| name.is_empty() || pvc.namespace == *name)
        })
    };
    let volume_owners = world
        .all::<Volume>("")
        .filter(is_relevant)
        .flat_map(|volume| {
            let class = world.get::<Class>("", &volume.class);
            (volume.controller_id().into_iter()).chain(class.and_then(Class::controller_id))
        });
    let ids: BTreeSet<String> = (policies.chain(operations).chain(volume_owners))
        .filter_map(|id| target::name(id).ok())
        .collect();
    let found = join_all(ids.iter().map(|id| super::find_installation(session, id))).await;
    for (id, found) in ids.iter().zip(found) {
        add_installation(survey, cache, id, found).await;
    }
}

async fn add_installation(
    survey: &mut Survey,
    cache: &Cache,
    id: &str,
    found: Result<Installation>,
) {
    let found = found.unwrap_or_else(|error| {
        let why = error
            .downcast_ref()
            .map_or_else(|| error.to_string(), cause);
        let assumed = "reseat runs, unpaused and with its default limits";
        survey.note(LEASES, why, assumed);
        Installation::unknown(id)
    });
    if matches!(found.liveness, Liveness::Running | Liveness::Stopped)
        && let Err(error) = cache.refresh(&[found.settings.read_instance()]).await
    {
        record_failure(survey, Kind::Instance, error);
    }
    survey.installations.push(found);
}

fn record_failure(survey: &mut Survey, kind: Kind, error: ApiError) {
    let assumed = match kind {
        Kind::Volume => "no volume is kept, and none is tied to a node",
        Kind::Node => "every node is Ready",
        Kind::Class => "every class makes volumes on demand",
        Kind::Capacity => "every class has room",
        Kind::StatefulSet => "no pod has PVCs of its own",
        Kind::Deployment => "no Deployment names a PVC that has no pod",
        Kind::Service => "no Service selects a primary",
        Kind::Instance => "reseat is not paused",
        _ => "the cluster has none",
    };
    survey.note(kind.plural(), cause(&error), assumed);
    if let ApiError::Refused { code, message, .. } = error {
        survey.failures.push(FailedList {
            kind,
            code,
            message,
        });
    }
}

/// Returns the API server's error if one of these kinds could not be listed.
pub fn require(survey: &Survey, kinds: &[Kind]) -> Result<(), ApiError> {
    let failure = survey
        .failures
        .iter()
        .find(|failure| kinds.contains(&failure.kind));
    failure.map_or(Ok(()), |failure| {
        Err(ApiError::Refused {
            verb: "list",
            resource: failure.kind.plural(),
            code: failure.code,
            message: failure.message.clone(),
        })
    })
}

pub(super) fn cause(error: &ApiError) -> String {
    match error.code() {
        _ if lacks_crds(error) => "the CRDs are not installed".into(),
        Some(403) => FORBIDDEN.into(),
        _ => error.to_string(),
    }
}
