//! `reseat run`

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::anyhow;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use http::Uri;

use super::logging;
use crate::cluster::{Api, Connection};
use crate::controller::prometheus::{self, Prometheus};
use crate::server::{self, Options, WebhookUrl};
use reseat_api::{Duration, keys};
use reseat_core::world::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// The address of the one TLS listener: /mutate, /healthz, /readyz and /metrics
    #[arg(long, value_name = "IP:PORT", default_value = "[::]:8443")]
    #[arg(env = "RESEAT_LISTEN")]
    listen: SocketAddr,
    /// Manage the policies, StorageClasses and Deployments that name this id
    #[arg(long, value_name = "ID", default_value_t = Settings::default().controller_id)]
    #[arg(env = "RESEAT_CONTROLLER_ID", value_parser = dns_label::<40>)]
    controller_id: String,
    /// reseat's own namespace, for its Lease, ConfigMap and Secret; the webhooks skip it
    /// [default: the kubeconfig's, or the pod's]
    #[arg(long, value_name = "NAME", env = "RESEAT_NAMESPACE", value_parser = dns_label::<63>)]
    namespace: Option<String>,
    /// Serve this folder's tls.crt, tls.key and ca.crt, and reload them when they change
    /// [default: issue a certificate and keep it in a Secret]
    #[arg(long, value_name = "DIR", env = "RESEAT_TLS_DIR")]
    tls_dir: Option<PathBuf>,
    /// Outside a cluster: register the webhooks at this address; port 0 is the listener's
    #[arg(long, value_name = "https://HOST:PORT", env = "RESEAT_WEBHOOK_URL")]
    webhook_url: Option<WebhookUrl>,
    /// The Service in front of reseat, whose name goes into the self-issued certificate
    #[arg(long, value_name = "NAME", default_value = "reseat")]
    #[arg(env = "RESEAT_SERVICE", value_parser = dns_label::<63>)]
    service: String,
    /// Log and count what would be done, and change no pod, claim, volume or PDB
    #[arg(long, env = "RESEAT_OBSERVE_ONLY", value_parser = BoolishValueParser::new())]
    observe_only: bool,
    /// The cap on a policy's keepVolumesFor
    #[arg(long, value_name = "DURATION", default_value_t = Settings::default().max_keep)]
    #[arg(env = "RESEAT_MAX_KEEP", allow_hyphen_values = true)]
    max_keep: Duration,
    /// Halt automatic replacements past this many in an hour
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().max_automatic_per_hour)]
    #[arg(env = "RESEAT_MAX_AUTOMATIC_PER_HOUR", allow_negative_numbers = true)]
    max_automatic_per_hour: usize,
    /// The Prometheus that has the kubelets' volume statistics [default: no volume grows]
    #[arg(long, value_name = "URL", env = "RESEAT_PROMETHEUS_URL", value_parser = prometheus::url)]
    prometheus_url: Option<Uri>,
    /// How often to ask it
    #[arg(
        long,
        value_name = "DURATION",
        default_value = "30s",
        env = "RESEAT_PROMETHEUS_INTERVAL"
    )]
    #[arg(allow_hyphen_values = true, value_parser = interval)]
    prometheus_interval: Duration,
    /// Halt growth past this many operations in an hour
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().max_growth_per_hour)]
    #[arg(env = "RESEAT_MAX_GROWTH_PER_HOUR", allow_negative_numbers = true)]
    max_growth_per_hour: usize,
    /// Let hooks call pods on the host's network, where a port may be the node's
    #[arg(long, env = "RESEAT_ALLOW_HOST_NETWORK_HOOKS", value_parser = BoolishValueParser::new())]
    allow_host_network_hooks: bool,
    /// The image of reseat that movers and holders run [default: moves are refused, and no node is held]
    #[arg(long, value_name = "IMAGE", env = "RESEAT_MOVER_IMAGE")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    mover_image: Option<String>,
    /// A Secret in the workload's namespace to pull that image with; may be repeated
    #[arg(long = "mover-pull-secret", value_name = "NAME", value_parser = crate::cli::target::name)]
    #[arg(env = "RESEAT_MOVER_PULL_SECRET")]
    mover_pull_secrets: Vec<String>,
    /// The same for holders, in reseat's own namespace
    #[arg(long = "holder-pull-secret", value_name = "NAME", value_parser = crate::cli::target::name)]
    #[arg(env = "RESEAT_HOLDER_PULL_SECRET")]
    holder_pull_secrets: Vec<String>,
    /// A label for the movers' pods; may be repeated
    #[arg(long = "mover-label", value_name = "KEY=VALUE", value_parser = pair)]
    #[arg(env = "RESEAT_MOVER_LABEL")]
    mover_labels: Vec<(String, String)>,
    /// An annotation for the movers' pods; may be repeated
    #[arg(long = "mover-annotation", value_name = "KEY=VALUE", value_parser = pair)]
    #[arg(env = "RESEAT_MOVER_ANNOTATION")]
    mover_annotations: Vec<(String, String)>,
    /// How many moves may copy at once
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().max_copies)]
    #[arg(env = "RESEAT_MAX_COPIES", allow_negative_numbers = true, value_parser = at_least_one())]
    max_copies: usize,
    /// How many of them may read or write on one node
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().max_copies_per_node)]
    #[arg(env = "RESEAT_MAX_COPIES_PER_NODE", allow_negative_numbers = true, value_parser = at_least_one())]
    max_copies_per_node: usize,
    #[command(flatten)]
    logging: logging::Args,
}

/// Left to itself, glibc raises this threshold, and then keeps the freed pages of every list: megabytes for each thread.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn return_large_buffers_to_the_kernel() {
    // SAFETY: it takes no pointers, and the allocator is correct with any threshold.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10) };
}

pub async fn run(args: Args, connection: &Connection) -> anyhow::Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_large_buffers_to_the_kernel();
    args.logging.start();
    let api = Api::connect(connection).await?;
    let namespace = match args.namespace {
        Some(namespace) => namespace,
        None => dns_label::<63>(api.default_namespace())
            .map_err(|rule| anyhow!("the kubeconfig's namespace {rule}; pass --namespace"))?,
    };
    let settings = Settings {
        controller_id: args.controller_id,
        namespace,
        max_keep: args.max_keep,
        max_automatic_per_hour: args.max_automatic_per_hour,
        max_growth_per_hour: args.max_growth_per_hour,
        reads_usage: args.prometheus_url.is_some(),
        allow_host_network_hooks: args.allow_host_network_hooks,
        mover_image: args.mover_image,
        mover_pull_secrets: args.mover_pull_secrets,
        holder_pull_secrets: args.holder_pull_secrets,
        mover_labels: args.mover_labels.into_iter().collect(),
        mover_annotations: args.mover_annotations.into_iter().collect(),
        max_copies: args.max_copies,
        max_copies_per_node: args.max_copies_per_node,
        in_foreground: false,
    };
    let options = Options {
        listen: args.listen,
        tls_dir: args.tls_dir,
        webhook_url: args.webhook_url,
        service: args.service,
        observe_only: args.observe_only,
        prometheus: (args
            .prometheus_url
            .map(|url| Prometheus::new(url, args.prometheus_interval.to_std())))
        .transpose()?,
    };
    server::run(api, settings, options).await
}

/// The API server checks the syntax, in the dry run before each move.
fn pair(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((key, _)) if key.starts_with(keys::PREFIX) => Err(format!(
            "keys that start with {} are reseat's own",
            keys::PREFIX
        )),
        Some((key, value)) if !key.is_empty() => Ok((key.into(), value.into())),
        _ => Err("write KEY=VALUE".into()),
    }
}

/// A longer one would let readings expire between two answers.
fn interval(text: &str) -> Result<Duration, String> {
    let interval = text
        .parse::<Duration>()
        .map_err(|error| error.to_string())?;
    let is_valid = !interval.is_zero() && interval <= Duration::seconds(240);
    is_valid
        .then_some(interval)
        .ok_or_else(|| "must be from 1s to 4m".into())
}

fn at_least_one() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

pub(super) fn dns_label<const MAX_LEN: usize>(text: &str) -> Result<String, String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let fits = (1..=MAX_LEN).contains(&text.len());
    if fits && text.chars().all(allowed) && text.trim_matches('-') == text {
        return Ok(text.to_owned());
    }
    Err(format!(
        "must be a DNS label: 1 to {MAX_LEN} lowercase letters, digits and '-', with no '-' at either end"
    ))
}
