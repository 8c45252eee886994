//! Logs of the long-running commands, on standard error. `RUST_LOG` sets the level.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
#[group(id = "logging")]
pub struct Args {
    /// How log lines are written
    #[arg(long, value_enum, default_value = "text", env = "RESEAT_LOG_FORMAT")]
    log_format: Format,
}

impl Args {
    pub fn start(&self) {
        let filter =
            EnvFilter::try_from_default_env().unwrap_or_else(|_| "info,kube_client=off".into());
        let logs = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_target(false)
            .with_writer(stderr);
        let colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        match self.log_format {
            Format::Text => logs.with_ansi(colour).init(),
            Format::Json => logs.json().flatten_event(true).init(),
        }
    }
}
