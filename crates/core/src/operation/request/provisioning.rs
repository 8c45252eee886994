//! A move provisions its volume through a staging PVC, which has another name and no labels. A class whose
//! parameters depend on those cannot make the volume that the final PVC would get.

use crate::operation::replica::targets::Target;
use crate::world::views::{Class, Variable};
use crate::world::{Verdict, World};
use reseat_api::{Destination, Reason};

pub fn check(world: &World, target: &Target, destination: &Destination) -> Result<(), Verdict> {
    let old_class = target.volume.map(|pv| &*pv.class);
    let class = destination.class_of(&target.name).or(old_class);
    let Some(class) = class
        .and_then(|name| world.get::<Class>("", name))
        .filter(|class| !class.is_static())
    else {
        return Ok(());
    };
    let is_secret_by_name = |(key, value): &(&str, &str)| {
        key.ends_with("-secret-name") && Variable::ClaimName.is_in(value)
    };
    let ((parameter, value), problem) = match (
        class.parameters.iter().find(is_secret_by_name),
        class.folder_pattern(),
    ) {
        (Some(secret), _) => (
            secret,
            "names a Secret after the PVC, but the new volume is provisioned under another name",
        ),
        (_, Some(folder)) if Variable::ClaimLabel.is_in(folder.1) => (
            folder,
            "names a folder after the PVC's labels, but the new volume is provisioned without them",
        ),
        (_, Some(folder))
            if old_class == Some(&class.meta.name) && class.reused_folder_pattern().is_some() =>
        {
            (
                folder,
                "would give the new volume the folder that has the live data",
            )
        }
        _ => return Ok(()),
    };
    let message = format!(
        "for claim {}, class {} {problem} ({parameter}: {value}); choose another with --class",
        target.name, class.meta.name
    );
    Err(Verdict::new(Reason::CannotMove, message))
}
