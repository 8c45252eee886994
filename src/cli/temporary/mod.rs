//! What `reseat copy` and `reseat browse` share: they mount a volume in a pod of their own, with no
//! operation and no controller. Rights in the PVC's namespace are enough.

mod site;
mod source;
mod workspace;

pub use site::Site;
pub use source::Source;
pub use workspace::Workspace;
