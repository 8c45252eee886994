//! A small blocking Kubernetes client over plain JSON values.
//!
//! It shares no code with reseat's own client, so a test sees the cluster as any other user would.

mod api;
mod https;
pub mod kinds;
mod object;
mod watch;

pub use api::{Api, ApiError};
pub use https::{Https, Reply};
pub(crate) use https::{agent, crypto_provider};
pub use kinds::Kind;
pub use object::Object;
pub use watch::{Change, Watch, World};
