//! `reseat manifests`: print what `kubectl apply -k manifests` installs.

use super::terminal;

const NAMESPACE: &str = include_str!("../../manifests/namespace.yaml");
pub const CONTROLLER: &str = include_str!("../../manifests/controller.yaml");
/// The image that the files in `manifests/` name.
pub const IMAGE_IN_FILES: &str = concat!("reseat:", env!("CARGO_PKG_VERSION"));
/// The default image. A release builds the name of its own in.
pub const IMAGE: &str = match option_env!("RESEAT_RELEASE_IMAGE") {
    Some(image) => image,
    None => IMAGE_IN_FILES,
};

#[derive(clap::Args)]
pub struct Args {
    /// Print only the CustomResourceDefinitions
    #[arg(long)]
    crds: bool,
    /// The image of reseat to run
    #[arg(long, default_value = IMAGE, value_parser = image, conflicts_with = "crds")]
    image: String,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut yaml = serde_saphyr::to_string_multiple(&reseat_api::crds())?;
    if !args.crds {
        let controller = CONTROLLER.replace(IMAGE_IN_FILES, &args.image);
        yaml = format!("{yaml}---\n{NAMESPACE}---\n{controller}");
    }
    terminal::write(&yaml)
}

/// Accepts only the characters of an image reference, none of which needs escaping in YAML.
pub fn image(text: &str) -> Result<String, &'static str> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@[]".contains(c);
    if text.is_empty() || !text.chars().all(allowed) {
        return Err("not an image reference such as registry.example.com/reseat:0.3.0");
    }
    Ok(text.into())
}
