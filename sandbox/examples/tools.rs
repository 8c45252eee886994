//! Prints a PATH with the pinned programs that the shell scripts use, installing them if need be.

use anyhow::Result;
use reseat_sandbox::tools::{Sources, conda_tool, helm};

fn main() -> Result<()> {
    let programs = [
        Sources::from_env()?.kubernetes()?.path("kube-apiserver"),
        helm()?,
        conda_tool("actionlint", "actionlint=1.7.12")?,
    ];
    let folders = programs.iter().filter_map(|program| program.parent());
    println!("{}", std::env::join_paths(folders)?.display());
    Ok(())
}
