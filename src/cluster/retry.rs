//! For a command, whose connection may drop. The controller retries through its queues.

use std::time::{Duration, Instant};

use super::ApiError;

const RETRY_FOR: Duration = Duration::from_secs(120);

/// Repeats a request that can be repeated, while the API server cannot be reached.
pub async fn retrying<T>(request: impl AsyncFn() -> Result<T, ApiError>) -> Result<T, ApiError> {
    let started = Instant::now();
    loop {
        match request().await {
            Err(error) if error.is_transient() && started.elapsed() < RETRY_FOR => {
                tokio::time::sleep(Duration::from_millis(500)).await
            }
            outcome => return outcome,
        }
    }
}

impl ApiError {
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_)) || matches!(self.code(), Some(429 | 502..=504))
    }
}
