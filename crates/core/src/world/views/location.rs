//! Where a volume's data lies. Two PersistentVolumes can be the same storage.

use serde::Deserialize;

use crate::world::{Pairs, Text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// Without empty parts or a final slash, so a file system's root is the empty path.
    pub path: Text,
    pub site: Site,
}

/// What a path is relative to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// A path on a host that no node affinity names.
    AnyHost,
    Host(Text),
    /// An NFS or SMB server.
    Server(Text),
    /// A CSI driver, whose handle is the path.
    Driver(Text),
}

impl Location {
    pub fn new(site: Site, path: &str) -> Self {
        let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
        let path: String = parts.flat_map(|part| ["/", part]).collect();
        let path = Text::from(&path);
        Self { path, site }
    }

    /// Whether `other` is this very place, or lies inside it.
    pub fn holds(&self, other: &Self) -> bool {
        let rest = other.path.strip_prefix(&*self.path);
        self.site.may_be(&other.site) && rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.holds(other) || other.holds(self)
    }
}

impl Site {
    fn may_be(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::AnyHost, Self::Host(_)) | (Self::Host(_), Self::AnyHost) => true,
            _ => self == other,
        }
    }

    fn server(name: &str) -> Self {
        Self::Server(Text::from(&name.to_ascii_lowercase()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Nfs {
    server: Text,
    path: Text,
}

impl Nfs {
    pub fn location(&self) -> Location {
        Location::new(Site::server(&self.server), &self.path)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Csi {
    driver: Text,
    volume_handle: String,
    #[serde(deserialize_with = "folder_attributes")]
    volume_attributes: Pairs,
}

fn folder_attributes<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::deserialize_only(from, |key| {
        ["server", "share", "source", "subdir"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(key))
    })
}

impl Csi {
    /// The NFS and SMB drivers put the volume's name into a handle, so that one folder has many.
    pub fn location(&self) -> Location {
        let attribute = |name: &str| {
            let mut attributes = self.volume_attributes.iter();
            Some(
                attributes
                    .find(|(key, _)| key.eq_ignore_ascii_case(name))?
                    .1,
            )
        };
        let export = match &*self.driver {
            "nfs.csi.k8s.io" => attribute("server").zip(attribute("share")),
            "smb.csi.k8s.io" => {
                attribute("source").and_then(|it| it.trim_start_matches('/').split_once('/'))
            }
            _ => None,
        };
        match export {
            Some((server, share)) => {
                let folder = attribute("subdir").unwrap_or_default();
                Location::new(Site::server(server), &format!("{share}/{folder}"))
            }
            None => Location::new(Site::Driver(self.driver.clone()), &self.volume_handle),
        }
    }
}
