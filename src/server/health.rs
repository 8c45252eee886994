//! `/healthz`, `/readyz` and `/metrics`.
//!
//! A replica is healthy while all its tasks run, and ready once each has succeeded once. Losing the
//! API server later does not make it unready: that would affect every replica at once, and the
//! webhook answers from memory.

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::routing::get;
use http::{StatusCode, header};

type Check = Box<dyn Fn() -> Option<String> + Send + Sync>;

#[derive(Default)]
pub struct Health {
    checks: Vec<(&'static str, Check)>,
    /// Set when the process begins to stop, with the cause if that is a failure.
    ending: OnceLock<Option<String>>,
}

impl Health {
    /// Adds a readiness check. `unready` returns why the part is not ready, if it is not.
    pub fn requires(
        mut self,
        part: &'static str,
        unready: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push((part, Box::new(unready)));
        self
    }

    pub fn end(&self, failure: Option<String>) {
        self.ending.get_or_init(|| failure);
    }

    pub fn routes(
        self: &Arc<Self>,
        render_metrics: impl Fn() -> String + Send + Sync + 'static,
    ) -> Router {
        let (live, ready, render) = (self.clone(), self.clone(), Arc::new(render_metrics));
        let scrape = async move || {
            let format = [(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)];
            (format, render())
        };
        Router::new()
            .route("/healthz", get(async move || live.liveness()))
            .route("/readyz", get(async move || ready.readiness()))
            .route("/metrics", get(scrape))
    }

    fn liveness(&self) -> (StatusCode, String) {
        answer(self.ending.get().into_iter().flatten().cloned())
    }

    fn readiness(&self) -> (StatusCode, String) {
        let stopping = self.ending.get().map(|_| "shutting down".to_owned());
        let missing = (self.checks.iter())
            .filter_map(|(part, unready)| Some(format!("{part}: {}", unready()?)));
        answer(stopping.into_iter().chain(missing))
    }
}

fn answer(problems: impl Iterator<Item = String>) -> (StatusCode, String) {
    let lines: String = problems.map(|problem| problem + "\n").collect();
    match lines.is_empty() {
        true => (StatusCode::OK, "ok\n".into()),
        false => (StatusCode::SERVICE_UNAVAILABLE, lines),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_task_fails_both_probes() {
        let health = Health::default().requires("caches", || None);
        assert_eq!(health.readiness().0, 200);
        health.end(Some("the controller died".into()));
        let (code, body) = health.liveness();
        assert_eq!((code.as_u16(), &*body), (503, "the controller died\n"));
        assert_eq!(health.readiness().0, 503);
    }

    #[test]
    fn a_replica_that_shuts_down_is_healthy_but_not_ready() {
        let health = Health::default();
        health.end(None);
        assert_eq!(health.liveness().0, 200);
        assert_eq!(health.readiness().1, "shutting down\n");
    }
}
