//! Every Prometheus metric. Label values come from fixed sets, or name a policy, its namespace or a held node.

use std::sync::LazyLock;

use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts,
    TextEncoder,
};

const QUICK: &[f64] = &[
    0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 1.0, 2.5, 10.0,
];
const SLOW: &[f64] = &[
    1.0, 5.0, 15.0, 60.0, 120.0, 300.0, 900.0, 1800.0, 3600.0, 14400.0, 86400.0,
];

macro_rules! metrics {
    ($($item:ident: $kind:ty = $build:expr;)+) => {
        $(pub static $item: LazyLock<$kind> = LazyLock::new(|| register($build));)+
    };
}

metrics! {
    ADMISSIONS: IntCounterVec =
        counters("admissions_total", "Admission reviews answered.", &["resource", "result"]);
    ADMISSION_DURATION: Histogram = Histogram::with_opts(
        buckets("admission_duration_seconds", "Time to decide on a review.", QUICK));
    OPERATIONS: IntGaugeVec =
        gauges("operations", "Operations on record.", &["phase", "reason"]);
    OPERATION_OLDEST: IntGaugeVec = gauges(
        "operation_oldest_seconds", "Longest time an open operation has been in a phase.", &["phase"]);
    OPERATIONS_FINISHED: IntCounterVec = counters(
        "operations_finished_total", "Operations that reached a final phase.", &["action", "phase", "reason"]);
    OPERATION_DURATION: HistogramVec = HistogramVec::new(
        buckets("operation_duration_seconds", "Time from an operation's creation to its success.", SLOW),
        &["action"]);
    POLICY_REPLICAS: IntGaugeVec =
        gauges("policy_replicas", "Replicas that a policy's group should have.", &["namespace", "policy"]);
    POLICY_AVAILABLE_REPLICAS: IntGaugeVec = gauges(
        "policy_available_replicas", "Replicas that are Ready and in no operation.", &["namespace", "policy"]);
    POLICY_OPERATIONS: IntGaugeVec =
        gauges("policy_operations", "A policy's open operations.", &["namespace", "policy", "phase", "reason"]);
    POLICY_OPERATION_OLDEST: IntGaugeVec = gauges("policy_operation_oldest_seconds",
        "Longest time one of a policy's open operations has been in a phase.", &["namespace", "policy", "phase", "reason"]);
    POLICY_VOLUMES: IntGaugeVec = gauges(
        "policy_volumes", "Released volumes, by the policy that replaced them.", &["namespace", "policy", "state"]);
    POLICY_STORAGE_PROBLEMS: IntGaugeVec = gauges("policy_storage_problems",
        "1 while a policy's StorageReady or GrowthActive is False, unless it is in progress.", &["namespace", "policy", "condition", "reason"]);
    PROMETHEUS_QUERIES: IntCounterVec =
        counters("prometheus_queries_total", "Queries for the usage of volumes.", &["result"]);
    NODE_HELD: IntGaugeVec = gauges("node_held_seconds", "How long a retired node has been held.", &["node"]);
    WAITS: IntGaugeVec =
        gauges("waits", "Objects that wait, by reason.", &["reconciler", "reason"]);
    RECONCILE_ERRORS: IntCounterVec =
        counters("reconcile_errors_total", "Reconciles that failed and will be retried.", &["reconciler"]);
    RECONCILE_DURATION: HistogramVec = HistogramVec::new(
        buckets("reconcile_duration_seconds", "Time of one reconcile.", QUICK), &["reconciler"]);
    QUEUE_DEPTH: IntGaugeVec =
        gauges("queue_depth", "Objects due for a reconcile.", &["reconciler"]);
    API_REQUESTS: IntCounterVec = counters(
        "api_requests_total", "Requests to the API server; code 0 is no answer.", &["verb", "resource", "code"]);
    CACHED_OBJECTS: IntGaugeVec = gauges("cached_objects", "Objects held in memory.", &["resource"]);
    CACHE_RESETS: IntCounter = IntCounter::with_opts(
        opts("cache_resets_total", "Times that a restore of etcd was detected, and everything was listed again."));
    UNDECODABLE_OBJECTS: IntGaugeVec =
        gauges("undecodable_objects", "Objects that reseat cannot read.", &["resource"]);
    TASKS: IntGauge = IntGauge::with_opts(opts("tasks", "Asynchronous tasks that are alive."));
    LEADER: IntGauge = IntGauge::with_opts(opts("leader", "1 while this replica holds the Lease."));
    CERTIFICATE_EXPIRY: IntGauge = IntGauge::with_opts(
        opts("certificate_expiry_timestamp_seconds", "When the certificate being served expires."));
    AUTOMATION_HALTED: IntGauge = IntGauge::with_opts(
        opts("automation_halted", "1 while --max-automatic-per-hour holds an operation back."));
    VOLUMES: IntGaugeVec = gauges("volumes", "Released volumes that reseat manages.", &["state"]);
    VOLUME_BYTES: IntGaugeVec =
        gauges("volume_bytes", "Capacity of the released volumes that reseat manages.", &["state"]);
    VOLUMES_RELEASED: IntCounterVec =
        counters("volumes_released_total", "Volumes offered again or removed.", &["mode"]);
    RELEASED_BYTES: IntCounterVec =
        counters("released_bytes_total", "Capacity of the volumes offered again or removed.", &["mode"]);
    OBSERVED_EFFECTS: IntCounterVec =
        counters("observed_effects_total", "Writes left out under --observe-only.", &["effect"]);
    HOOK_CALLS: IntCounterVec = counters("hook_calls_total", "Calls of http and exec hooks.", &["result"]);
    COPY_PASSES: IntCounterVec =
        counters("copy_passes_total", "Passes that movers have finished. The last pass also verifies the copy.", &["pass"]);
    COPY_SENT_BYTES: IntCounter = IntCounter::with_opts(opts("copy_sent_bytes_total", "Bytes that movers have sent."));
    COPY_REMAINING_BYTES: IntGauge =
        IntGauge::with_opts(opts("copy_remaining_bytes", "Bytes that the running passes still have to process."));
    MOVE_PAUSE: Histogram = Histogram::with_opts(
        buckets("move_pause_seconds", "Time from a moved pod's stop until a successor was Ready.", SLOW));
    WIPES: IntCounterVec = counters("wipes_total", "The agent's attempts to wipe a volume.", &["result"]);
    WIPED_BYTES: IntCounter = IntCounter::with_opts(opts("wiped_bytes_total", "Bytes that the agent has wiped."));
}

/// The Prometheus text exposition of every metric used so far.
pub fn render() -> String {
    let encoded = TextEncoder::new().encode_to_string(&prometheus::gather());
    encoded.unwrap_or_else(|error| format!("# cannot encode metrics: {error}\n"))
}

fn opts(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace("reseat")
}

fn counters(name: &str, help: &str, labels: &[&str]) -> prometheus::Result<IntCounterVec> {
    IntCounterVec::new(opts(name, help), labels)
}

fn gauges(name: &str, help: &str, labels: &[&str]) -> prometheus::Result<IntGaugeVec> {
    IntGaugeVec::new(opts(name, help), labels)
}

fn buckets(name: &str, help: &str, bounds: &[f64]) -> HistogramOpts {
    HistogramOpts::from(opts(name, help)).buckets(bounds.into())
}

fn register<C: Collector + Clone + 'static>(built: prometheus::Result<C>) -> C {
    let metric = built.expect("metric names and labels are constants");
    prometheus::register(Box::new(metric.clone())).expect("each metric is declared once");
    metric
}
