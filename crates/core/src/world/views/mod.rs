//! Views of Kubernetes objects, with only the fields that decisions need.

mod assigned;
mod capacity;
mod claim;
mod condition;
mod container;
mod custom;
mod host;
mod location;
mod meta;
mod namespace;
mod node;
mod placement;
mod pod;
pub mod quantity;
mod quota_usage;
mod roster;
mod service;
mod serving;
mod storage;
mod volume;
mod workload;

use std::sync::Arc;

pub use assigned::Assigned;
pub use capacity::Capacity;
pub use claim::{Claim, ClaimStatus, Modes, VolumeRequest};
pub use custom::{Instance, LedgerEntry, Operation, Policy};
pub use host::{Host, names_an_area, selects};
pub use location::{Location, Site};
pub use meta::{Meta, Owner, Ref};
pub use namespace::Namespace;
pub use node::{Node, Taint};
pub use placement::Placement;
pub use pod::{Pod, PodPhase};
pub use quota_usage::QuotaUsage;
pub use roster::{Roster, RosterKind};
pub use service::Service;
pub use storage::{Attachment, Class, CsiNode, Variable};
pub use volume::{ClaimRef, Volume, VolumePhase};
pub use workload::{Budget, Deployment, StatefulSet, split_ordinal};

use super::Kind;

pub trait View: Sized + 'static {
    const KIND: Kind;
    fn meta(&self) -> &Meta;
    fn within(object: &Object) -> Option<&Self>;

    /// A reference to this version of the object, for use as the target of an effect.
    fn pin(&self) -> Ref {
        Ref::new(Self::KIND, self.meta())
    }
}

/// An object of which only the metadata could be decoded. It still counts as existing.
#[derive(Clone, Debug, PartialEq)]
pub struct Undecodable {
    pub kind: Kind,
    pub meta: Meta,
    pub error: String,
}

macro_rules! views {
    ($($view:ident),+) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Object {
            $($view(Arc<$view>),)+
            Undecodable(Arc<Undecodable>),
        }

        impl Object {
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$view(_) => Kind::$view,)+
                    Self::Undecodable(object) => object.kind,
                }
            }

            pub fn meta(&self) -> &Meta {
                match self {
                    $(Self::$view(view) => &view.meta,)+
                    Self::Undecodable(object) => &object.meta,
                }
            }

            /// For cluster models, which edit objects as the API server would.
            pub fn meta_mut(&mut self) -> &mut Meta {
                match self {
                    $(Self::$view(view) => &mut Arc::make_mut(view).meta,)+
                    Self::Undecodable(object) => &mut Arc::make_mut(object).meta,
                }
            }

            fn decode_view(kind: Kind, json: &str) -> serde_json::Result<Self> {
                match kind {
                    $(Kind::$view => serde_json::from_str::<$view>(json).map(Self::from),)+
                }
            }
        }

        $(impl From<$view> for Object {
            fn from(view: $view) -> Self {
                Self::$view(Arc::new(view))
            }
        }

        impl View for $view {
            const KIND: Kind = Kind::$view;

            fn meta(&self) -> &Meta {
                &self.meta
            }

            fn within(object: &Object) -> Option<&Self> {
                match object {
                    Object::$view(view) => Some(view),
                    _ => None,
                }
            }
        })+
    };
}

views!(
    Pod,
    Claim,
    Volume,
    Node,
    Namespace,
    Class,
    Capacity,
    Attachment,
    CsiNode,
    StatefulSet,
    Deployment,
    Service,
    Budget,
    Policy,
    Operation,
    Instance
);

impl Object {
    /// Fails only if not even the metadata can be read.
    pub fn decode(kind: Kind, json: &str) -> serde_json::Result<Self> {
        #[derive(serde::Deserialize)]
        struct Head {
            metadata: Meta,
        }
        Self::decode_view(kind, json).or_else(|error| {
            Ok(Self::Undecodable(Arc::new(Undecodable {
                kind,
                meta: serde_json::from_str::<Head>(json)?.metadata,
                error: reseat_api::printable(&error.to_string(), 200),
            })))
        })
    }
}
