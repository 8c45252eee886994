//! A local Kubernetes cluster for reseat's demo, tests and benchmarks.
//!
//! etcd, the API server, the controller manager and the scheduler are the real programs, on
//! loopback. The kubelet and the storage provisioner are stand-ins, so no container runs. Only
//! movers do, as processes, and a volume is a folder. A [`Fixture`] is one user's part of such a
//! [`Cluster`], with a reseat of its own.
//!
//! The layers, each using only those before it: `process`, `client`, `tools`, `stand_ins`,
//! `cluster`, `proxy`, `fixture`.

pub mod client;
pub mod cluster;
pub mod fixture;
pub mod process;
mod progress;
pub mod prometheus;
pub mod proxy;
pub mod stand_ins;
pub mod tools;
pub mod trace;
pub mod wait;

pub use cluster::Cluster;
pub use fixture::Fixture;
