//! `reseat manifests`

use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// Print only the CustomResourceDefinitions
    #[arg(long, required = true)]
    crds: bool,
}

pub fn run(_: &Args) -> anyhow::Result<()> {
    let yaml = serde_saphyr::to_string_multiple(&crate::api::crds())?;
    Ok(std::io::stdout().write_all(yaml.as_bytes())?)
}
