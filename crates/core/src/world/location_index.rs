//! An index of PVs by the location of their storage.

use std::collections::BTreeSet;

use super::Text;
use super::views::{Location, Site, Volume};

#[derive(Clone, Debug, Default)]
pub struct LocationIndex(BTreeSet<(Location, Text)>);

impl LocationIndex {
    pub fn replace(&mut self, old: Option<&Volume>, new: Option<&Volume>) {
        let entry = |volume: &Volume| Some((volume.location()?, volume.meta.name.clone()));
        if let Some(old) = old.and_then(entry) {
            self.0.remove(&old);
        }
        self.0.extend(new.and_then(entry));
    }

    /// The names of the PVs at this place, inside it or around it.
    pub fn overlapping(&self, place: &Location) -> Vec<&Text> {
        let from = |path: &str, site: &Site| {
            let (path, site) = (path.into(), site.clone());
            self.0.range((Location { path, site }, Text::default())..)
        };
        let (path, inside) = (&*place.path, format!("{}/", place.path));
        let mut found: Vec<_> = from(&inside, &Site::AnyHost)
            .take_while(|(other, _)| other.path.starts_with(&inside))
            .collect();
        let ends = path
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([path.len()]);
        for around in ends.map(|end| &path[..end]) {
            // Every node of a pool has the same paths, so only the sites in question are visited.
            let is_anywhere = place.site == Site::AnyHost;
            let own = Some(&place.site).filter(|_| !is_anywhere);
            for site in own.into_iter().chain([&Site::AnyHost]) {
                let is_there =
                    |other: &Location| other.path == around && (is_anywhere || other.site == *site);
                found.extend(from(around, site).take_while(|(other, _)| is_there(other)));
            }
        }
        let overlapping = found.into_iter().filter(|(other, _)| other.overlaps(place));
        overlapping.map(|(_, name)| name).collect()
    }
}
