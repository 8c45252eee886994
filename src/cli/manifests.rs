//! `reseat manifests`: print what `kubectl apply -k manifests` installs.

use super::terminal;

const NAMESPACE: &str = include_str!("../../manifests/namespace.yaml");
pub const CONTROLLER: &str = include_str!("../../manifests/controller.yaml");
pub const IMAGE: &str = concat!("reseat:", env!("CARGO_PKG_VERSION"));

#[derive(clap::Args)]
pub struct Args {
    /// Print only the CustomResourceDefinitions
    #[arg(long)]
    crds: bool,
    /// The image to run, built from reseat's Dockerfile
    #[arg(long, default_value = IMAGE, value_parser = image, conflicts_with = "crds")]
    image: String,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut yaml = serde_saphyr::to_string_multiple(&reseat_api::crds())?;
    if !args.crds {
        let controller = CONTROLLER.replace(IMAGE, &args.image);
        yaml = format!("{yaml}---\n{NAMESPACE}---\n{controller}");
    }
    terminal::write(&yaml)
}

/// Accepts only the characters of an image reference, none of which needs escaping in YAML.
pub fn image(text: &str) -> Result<String, &'static str> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@[]".contains(c);
    if text.is_empty() || !text.chars().all(allowed) {
        return Err("not an image reference such as registry.example.com/reseat:0.2.0");
    }
    Ok(text.into())
}
