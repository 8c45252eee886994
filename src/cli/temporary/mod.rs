//! What `reseat copy` and `reseat browse` share: they mount a volume in a pod of their own, with no
//! operation and no controller. Rights in the PVC's namespace are enough.

mod site;
mod source;
mod workspace;

pub use site::Site;
pub use source::Source;
pub use workspace::Workspace;

use std::time::{Duration, Instant};

use crate::cluster::ApiError;

const RETRY_FOR: Duration = Duration::from_secs(120);

/// Repeats a request that can be repeated, while the API server cannot be reached.
pub async fn retrying<T>(request: impl AsyncFn() -> Result<T, ApiError>) -> Result<T, ApiError> {
    let started = Instant::now();
    loop {
        match request().await {
            Err(error) if is_transient(&error) && started.elapsed() < RETRY_FOR => {
                tokio::time::sleep(Duration::from_millis(500)).await
            }
            outcome => return outcome,
        }
    }
}

pub fn is_transient(error: &ApiError) -> bool {
    matches!(error, ApiError::Unreachable(_)) || matches!(error.code(), Some(429 | 502..=504))
}
