//! Matches a selector without scanning every object in the namespace.

use std::collections::HashMap;

use crate::world::Pairs;
use reseat_api::Selector;

pub struct LabelIndex<'a, T> {
    /// Keyed by namespace and label. The key without a label lists the whole namespace.
    buckets: HashMap<Key<'a>, Vec<(&'a Pairs, T)>>,
}

type Key<'a> = (&'a str, Option<(&'a str, &'a str)>);

impl<'a, T: Copy> LabelIndex<'a, T> {
    pub fn of(items: impl Iterator<Item = (&'a str, &'a Pairs, T)>) -> Self {
        let mut buckets: HashMap<_, Vec<_>> = HashMap::new();
        for (namespace, labels, item) in items {
            for label in labels.iter().map(Some).chain([None]) {
                buckets
                    .entry((namespace, label))
                    .or_default()
                    .push((labels, item));
            }
        }
        Self { buckets }
    }

    /// Tests only the objects that have the selector's rarest label.
    pub fn matching<'s>(
        &'s self,
        namespace: &'s str,
        selector: &'s Selector,
    ) -> impl Iterator<Item = T> + 's {
        let buckets: &HashMap<Key<'s>, Vec<(&'s Pairs, T)>> = &self.buckets;
        let labels = selector
            .match_labels
            .iter()
            .map(|(key, value)| Some((&**key, &**value)));
        let bucket = |label| {
            buckets
                .get(&(namespace, label))
                .map_or(&[][..], Vec::as_slice)
        };
        let rarest = labels
            .chain([None])
            .map(bucket)
            .min_by_key(|bucket| bucket.len());
        (rarest.into_iter().flatten())
            .filter(|(labels, _)| selector.matches(|key| labels.get(key)))
            .map(|(_, item)| *item)
    }
}

pub fn selector_of<'a>(labels: impl Iterator<Item = (&'a str, &'a str)>) -> Selector {
    Selector {
        match_labels: labels
            .map(|(key, value)| (key.into(), value.into()))
            .collect(),
        ..Selector::default()
    }
}
