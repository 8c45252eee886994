//! A StorageClass's instructions for its released PVs.

use crate::world::World;
use crate::world::views::{Assigned, Class, Volume};
use reseat_api::{Duration, keys};

const DEFAULT_WIPE_AFTER: Duration = Duration::seconds(600);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reclaim {
    pub mode: Mode,
    pub wipe_after: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Reuse,
    SameClaim,
    Wipe,
    WipeDelete,
}

impl Mode {
    const ALL: [Self; 4] = [Self::Reuse, Self::SameClaim, Self::Wipe, Self::WipeDelete];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reuse => "reuse",
            Self::SameClaim => "same-claim",
            Self::Wipe => "wipe",
            Self::WipeDelete => "wipe-delete",
        }
    }

    pub fn wipes(self) -> bool {
        matches!(self, Self::Wipe | Self::WipeDelete)
    }
}

impl Reclaim {
    /// None if the PV's class has not opted in with this instance. An error if an annotation is invalid.
    pub fn of(world: &World, volume: &Volume, controller_id: &str) -> Result<Option<Self>, String> {
        let class = world.get::<Class>("", &volume.class);
        let Some(class) = class.filter(|class| class.is_assigned_to(controller_id)) else {
            return Ok(None);
        };
        let (name, annotations) = (&class.meta.name, &class.meta.annotations);
        // A class that was set up for the releaser names no mode.
        let implied = (!annotations.has(keys::CONTROLLER_ID)).then_some("reuse");
        let mode = annotations.get(keys::RECLAIM).or(implied);
        let known = Mode::ALL
            .into_iter()
            .find(|known| Some(known.as_str()) == mode);
        let mode = known.ok_or_else(|| {
            let found = mode.map_or("missing".into(), |mode| format!("{mode:?}"));
            let modes = Mode::ALL.map(Mode::as_str).join(", ");
            format!(
                "StorageClass {name}: {} is {found}; use one of {modes}",
                keys::RECLAIM
            )
        })?;
        let wipe_after = wipe_after(class)?;
        Ok(Some(Self { mode, wipe_after }))
    }
}

fn wipe_after(class: &Class) -> Result<Duration, String> {
    let (name, key) = (&class.meta.name, keys::WIPE_AFTER);
    (class
        .meta
        .annotations
        .get(key)
        .map_or(Ok(DEFAULT_WIPE_AFTER), str::parse))
    .map_err(|error| format!("StorageClass {name}: {key}: {error}"))
}
