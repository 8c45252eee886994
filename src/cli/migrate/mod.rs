//! `reseat migrate`: give the PVCs of a StatefulSet, or of a whole StorageClass, another class or size.

mod class;
mod failure;
pub mod recreate;
mod report;
mod set;
pub mod templates;

use anyhow::{Result, bail};

use super::draft;
use super::exit::Stop;
use super::foreground::Image;
use super::reading::Session;
use super::roll::RollOptions;
use super::target::{self, Target};
use reseat_core::world::Kind;

#[derive(Clone, clap::Args)]
pub struct Args {
    /// A StatefulSet, or sc/NAME for every PVC of that StorageClass
    #[arg(value_name = "STATEFULSET|sc/NAME", value_parser = target::of(&[Kind::StatefulSet, Kind::Class]))]
    target: Target,
    /// With sc/NAME, every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only this claim template; may be repeated
    #[arg(long = "template", value_name = "NAME", value_parser = target::name)]
    templates: Vec<String>,
    /// The new StorageClass [default: the template's]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    class: Option<String>,
    /// The new size, such as 500Gi [default: the template's]
    #[arg(long, value_name = "SIZE", value_parser = draft::size)]
    size: Option<String>,
    /// Leave the new volumes empty, for an application that refills them from its peers
    #[arg(long)]
    empty: bool,
    #[command(flatten)]
    image: Image,
    #[command(flatten)]
    options: RollOptions,
    /// Only the PVCs of this class.
    #[arg(skip)]
    from_class: Option<String>,
}

impl Args {
    fn command(&self) -> String {
        let flags = (self
            .templates
            .iter()
            .map(|name| format!(" --template {name}")))
        .chain(self.class.iter().map(|class| format!(" --class {class}")))
        .chain(self.size.iter().map(|size| format!(" --size {size}")))
        .chain(self.empty.then(|| " --empty".into()));
        format!(
            "migrate sts/{}{}",
            self.target.name,
            flags.collect::<String>()
        )
    }
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    match args.target.kind {
        Kind::Class => class::run(session, &args).await,
        _ if args.all_namespaces => bail!(Stop::Usage("-A is for sc/NAME".into())),
        _ => set::run(session, &args).await,
    }
}
