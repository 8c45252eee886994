//! Where a PV's data is stored. Two PVs can point at the same storage.

use serde::Deserialize;

use crate::world::{Pairs, Text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// Has no empty components and no trailing slash. The root is the empty path.
    pub path: Text,
    pub site: Site,
}

/// What a path is relative to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// An unknown node, because the PV has no node affinity.
    AnyHost,
    Host(Text),
    /// An NFS or SMB server.
    Server(Text),
    /// A CSI driver. The path is the volume handle.
    Driver(Text),
}

impl Location {
    pub fn new(site: Site, path: &str) -> Self {
        let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
        let path: String = parts.flat_map(|part| ["/", part]).collect();
        let path = Text::from(&path);
        Self { path, site }
    }

    /// Whether `other` is this location or is inside it.
    pub fn holds(&self, other: &Self) -> bool {
        let rest = other.path.strip_prefix(&*self.path);
        self.site.may_equal(&other.site)
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.holds(other) || other.holds(self)
    }
}

impl Site {
    fn may_equal(&self, other: &Self) -> bool {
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
            .any(|name| name.eq_ignore_ascii_case(key))
    })
}

impl Csi {
    /// NFS and SMB handles contain the PV's name, so one folder can have many handles. For those
    /// drivers, use the server and the path instead.
    pub fn location(&self) -> Location {
        let attribute = |name: &str| {
            let mut attributes = self.volume_attributes.iter();
            let (_, value) = attributes.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(value)
        };
        let export = match &*self.driver {
            "nfs.csi.k8s.io" => attribute("server").zip(attribute("share")),
            "smb.csi.k8s.io" => attribute("source")
                .and_then(|source| source.trim_start_matches('/').split_once('/')),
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
