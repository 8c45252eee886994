//! Finds the policies that select a set of labels without asking every policy of the namespace.
//!
//! Each policy is filed under one of its `matchLabels`, the one that the fewest others are filed
//! under. A lookup tries only those filed under a label that the object has.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Text;
use super::views::Policy;

type Shelf = Vec<Arc<Policy>>;

#[derive(Clone, Debug, Default)]
pub struct PolicyIndex(BTreeMap<Text, Filed>);

#[derive(Clone, Debug, Default)]
struct Filed {
    /// By a label's key, then its value.
    by_label: BTreeMap<String, BTreeMap<String, Shelf>>,
    /// Those with expressions only.
    others: Shelf,
}

impl Filed {
    fn shelf(&self, key: &str, value: &str) -> Option<&Shelf> {
        self.by_label.get(key)?.get(value)
    }
}

impl PolicyIndex {
    pub fn add(&mut self, policy: &Arc<Policy>) {
        let filed = self.0.entry(policy.meta.namespace.clone()).or_default();
        let labels = policy.spec.selector.match_labels.iter();
        let shelf = match labels.min_by_key(|(key, value)| filed.shelf(key, value).map(Vec::len)) {
            Some((key, value)) => filed
                .by_label
                .entry(key.clone())
                .or_default()
                .entry(value.clone())
                .or_default(),
            None => &mut filed.others,
        };
        shelf.push(policy.clone());
    }

    pub fn remove(&mut self, policy: &Policy) {
        let Some(filed) = self.0.get_mut(&policy.meta.namespace) else {
            return;
        };
        let take_from =
            |shelf: &mut Shelf| shelf.retain(|other| other.meta.name != policy.meta.name);
        take_from(&mut filed.others);
        for (key, value) in &policy.spec.selector.match_labels {
            let Some(values) = filed.by_label.get_mut(key) else {
                continue;
            };
            values.get_mut(value).map(take_from);
            if values.get(value).is_some_and(Vec::is_empty) {
                values.remove(value);
            }
        }
        filed.by_label.retain(|_, values| !values.is_empty());
        if filed.by_label.is_empty() && filed.others.is_empty() {
            self.0.remove(&policy.meta.namespace);
        }
    }

    /// In order of name.
    pub fn selecting<'l>(
        &self,
        namespace: &str,
        label: impl Fn(&str) -> Option<&'l str>,
    ) -> Vec<&Policy> {
        let Some(filed) = self.0.get(namespace) else {
            return Vec::new();
        };
        let shelves = (filed.by_label.iter()).filter_map(|(key, values)| values.get(label(key)?));
        let candidates = shelves.chain([&filed.others]).flatten().map(Arc::as_ref);
        let mut policies: Vec<&Policy> = candidates
            .filter(|policy| policy.spec.selects(&label))
            .collect();
        policies.sort_by_key(|policy| &policy.meta.name);
        policies
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn policy(name: &str, selector: Value) -> Arc<Policy> {
        let json =
            json!({"metadata": {"namespace": "ns", "name": name}, "spec": {"selector": selector}});
        serde_json::from_str(&json.to_string()).unwrap()
    }

    #[test]
    fn it_finds_every_policy_that_selects_however_each_is_filed_and_forgets_removed_ones() {
        let policies = [
            policy("c", json!({"matchLabels": {"app": "db", "tier": "hot"}})),
            policy("b", json!({"matchLabels": {"app": "db", "tier": "hot"}})),
            policy(
                "a",
                json!({"matchExpressions": [{"key": "app", "operator": "Exists"}]}),
            ),
            policy(
                "cold",
                json!({"matchLabels": {"app": "db", "tier": "cold"}}),
            ),
        ];
        let mut index = PolicyIndex::default();
        policies.iter().for_each(|policy| index.add(policy));
        let labels = BTreeMap::from([("app", "db"), ("tier", "hot")]);
        let found = |index: &PolicyIndex, namespace| -> Vec<String> {
            let policies = index.selecting(namespace, |key| labels.get(key).copied());
            policies.iter().map(|p| p.meta.name.to_string()).collect()
        };
        assert_eq!(found(&index, "ns"), ["a", "b", "c"]);
        assert_eq!(found(&index, "other"), [""; 0]);
        index.remove(&policies[1]);
        assert_eq!(found(&index, "ns"), ["a", "c"]);
        policies.iter().for_each(|policy| index.remove(policy));
        assert!(index.0.is_empty());
    }
}
