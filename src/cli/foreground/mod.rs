//! In a cluster with no controller, a command runs the controller's own driver until its operations end.

mod driver;
pub mod objects;
mod rights;

pub use driver::{Driver, drive};

use anyhow::Result;

use super::exit::require_permissions;
use super::manifests;
use super::reading::Session;
use crate::cluster::ApiError;
use reseat_api::API_VERSION;
use reseat_core::explain::forecast::{Installation, Liveness, Survey};
use reseat_core::reach::Reach;
use reseat_core::world::views::Operation;
use reseat_core::world::{Kind, Settings, World, api_root};

pub const OWN_KINDS: [Kind; 2] = [Kind::Policy, Kind::Operation];

#[derive(Clone, Default, clap::Args)]
pub struct Image {
    /// The image of reseat for the pods that this command starts itself [default: the last one used, or this release's]
    #[arg(long, value_name = "IMAGE", env = "RESEAT_IMAGE", value_parser = manifests::image)]
    image: Option<String>,
}

impl Image {
    /// `found` may know the image of a controller, or of an earlier command.
    pub fn or_that_of(&self, found: Option<&Installation>) -> String {
        let known = found.filter(|found| found.are_settings_known || found.command_lease.is_some());
        (self
            .image
            .clone()
            .or_else(|| known?.settings.mover_image.clone()))
        .unwrap_or(manifests::IMAGE.into())
    }

    pub fn settings(&self, found: &Installation) -> Settings {
        Settings {
            in_foreground: true,
            mover_image: Some(self.or_that_of(Some(found))),
            ..found.settings.clone()
        }
    }
}

/// Any user may ask, whereas a list of an unknown resource can fail as forbidden.
async fn lacks_crds(session: &Session) -> Result<bool, ApiError> {
    Ok(session
        .api
        .get("discovery", &api_root(API_VERSION))
        .await?
        .is_none())
}

/// Makes the survey describe the cluster as it is once this command runs each instance that is not
/// installed. If the survey was forbidden, it lists all the permissions that are missing.
pub async fn suppose(
    session: &Session,
    survey: Result<Survey>,
    image: &Image,
    namespace: &str,
) -> Result<Survey> {
    let is_forbidden = match &survey {
        Ok(survey) => survey.failures.iter().any(|failure| failure.code == 403),
        Err(error) => error.downcast_ref().is_some_and(ApiError::is_forbidden),
    };
    let is_unread = survey
        .as_ref()
        .is_ok_and(|survey| !survey.has_read(Kind::Operation));
    let is_bare = (is_forbidden || is_unread) && lacks_crds(session).await?;
    if is_bare && is_forbidden {
        let reach = Reach {
            namespace: namespace.into(),
            ..Reach::default()
        };
        require_permissions(
            &prepare(
                session,
                &Settings::default(),
                &reach,
                &World::default(),
                &[],
            )
            .await?
            .missing_permissions,
        )?;
    }
    let mut survey = survey?;
    if is_bare {
        survey
            .failures
            .retain(|failure| !OWN_KINDS.contains(&failure.kind));
        (survey.unread).retain(|unread| !OWN_KINDS.map(Kind::plural).contains(&unread.resource));
    }
    for found in &mut survey.installations {
        if found.liveness == Liveness::NotInstalled
            || is_bare && found.liveness == Liveness::Unknown
        {
            (found.settings, found.liveness) = (image.settings(found), Liveness::NotInstalled);
        }
    }
    Ok(survey)
}

/// None if a controller runs these operations.
pub fn instance_for<'a>(
    survey: &'a Survey,
    operations: &[Operation],
) -> Option<(&'a Settings, Reach)> {
    let first = operations.first()?;
    let settings = &survey.installation_for(first)?.settings;
    settings
        .in_foreground
        .then(|| (settings, reach_of(operations)))
}

pub fn reach_of(operations: &[Operation]) -> Reach {
    Reach {
        namespace: (operations.first().map(|op| op.meta.namespace.clone())).unwrap_or_default(),
        operations: operations.iter().map(|op| op.meta.name.clone()).collect(),
        ..Reach::default()
    }
}

/// What a plan says of a run in the foreground.
pub struct Preparation {
    pub notes: Vec<String>,
    pub missing_permissions: Vec<String>,
}

pub async fn prepare(
    session: &Session,
    settings: &Settings,
    reach: &Reach,
    world: &World,
    operations: &[Operation],
) -> Result<Preparation> {
    let objects = objects::to_install(session, settings).await?;
    let rights = rights::for_request(
        rights::needed(settings, reach, &objects),
        reach,
        world,
        operations,
    );
    let mut notes = vec![
        "This command does the work itself, with your credentials, so it waits until the end.".to_owned(),
        "If it is killed or this machine sleeps, nothing is lost, but a pod may be down until you run it again.".into(),
        "Old volumes stay until you run reseat drop.".into(),
        format!("Its pods run the image {}; --image names another.", settings.mover_image.as_deref().unwrap_or_default()),
    ];
    if !objects.is_empty() {
        notes.push(format!(
            "It first creates these, and a Lease and a Secret in namespace {}. They run nothing, and stay until reseat uninstall. Helm can adopt them later.",
            settings.namespace
        ));
        notes.extend(objects::describe(&objects));
    }
    Ok(Preparation {
        notes,
        missing_permissions: session.api.missing(rights).await?,
    })
}
