//! The one field that the fence, an admission policy in the chart, reads of an operation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How every refusal by the fence begins.
pub const FENCE_MESSAGE: &str = "reseat fence:";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FenceEntry {
    /// The name of a PVC in this namespace.
    pub claim: String,
    /// The only volumeName that a new PVC of that name may have. If it is empty, the PVC must have
    /// none, and its label reseat.dev/created-by must be this operation's UID.
    pub volume: String,
}
