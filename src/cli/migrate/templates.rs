//! A change to the class and size of a StatefulSet's claim templates.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::cli::exit::Stop;
use reseat_api::{Destination, keys};
use reseat_core::explain::forecast::Plan;
use reseat_core::operation::ManifestChange;
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, StatefulSet, quantity};

/// StorageClass and size in bytes, by template name.
type Storage = BTreeMap<String, (Option<String>, u64)>;

fn storage_of<'a>(templates: impl Iterator<Item = &'a Claim>) -> Storage {
    let entry = |pvc: &Claim| {
        let class = pvc.request.class.as_deref().map(String::from);
        (pvc.meta.name.to_string(), (class, pvc.request.bytes))
    };
    templates.map(entry).collect()
}

pub struct Change {
    pub before: StatefulSet,
    pub after: StatefulSet,
    is_undo: bool,
}

impl Change {
    /// None if the templates already have that class and size.
    pub fn to(
        set: &StatefulSet,
        templates: &[String],
        wanted: &Destination,
    ) -> Result<Option<Self>> {
        let all = set.claim_templates.iter();
        let names: Vec<&str> = all.clone().map(|pvc| &*pvc.meta.name).collect();
        ensure!(
            !names.is_empty(),
            "StatefulSet {} has no claim template; use reseat move for a single PVC",
            set.meta.name
        );
        ensure!(
            names.len() == 1 || !templates.is_empty() || wanted.size.is_none(),
            Stop::Usage(format!(
                "StatefulSet {} has the claim templates {}; use --template to choose which to resize",
                set.meta.name,
                names.join(", ")
            ))
        );
        let size = wanted.size.as_deref().and_then(quantity::bytes);
        let mut storage = storage_of(all);
        storage.retain(|name, _| templates.is_empty() || templates.contains(name));
        for (class, bytes) in storage.values_mut() {
            *class = wanted.class.clone().or(class.take());
            *bytes = size.unwrap_or(*bytes);
        }
        Ok(Self::of(set, &storage, wanted.size.as_deref(), false))
    }

    /// The change that reverts the last migration. None if there is nothing to revert.
    pub fn revert(set: &StatefulSet) -> Option<Self> {
        let earlier =
            serde_json::from_str(set.meta.annotations.get(keys::TEMPLATES_BEFORE)?).ok()?;
        Self::of(set, &earlier, None, true)
    }

    fn of(
        set: &StatefulSet,
        storage: &Storage,
        spelling: Option<&str>,
        is_undo: bool,
    ) -> Option<Self> {
        let mut after = set.clone();
        for template in &mut after.claim_templates {
            if let Some((class, bytes)) = storage.get(&*template.meta.name) {
                if template.request.bytes != *bytes {
                    template.size = Text::from(
                        &spelling.map_or_else(|| quantity::of_bytes(*bytes), String::from),
                    );
                }
                (template.request.class, template.request.bytes) =
                    (class.as_ref().map(Text::from), *bytes);
            }
        }
        (after != *set).then(|| Self {
            before: set.clone(),
            after,
            is_undo,
        })
    }

    /// Each template that changes, before and after.
    fn pairs(&self) -> impl Iterator<Item = (&Claim, &Claim)> {
        (self.before.claim_templates.iter())
            .zip(&self.after.claim_templates)
            .filter(|(old, new)| old != new)
    }

    pub fn apply_to(&self, manifest: &mut Value) {
        let templates = manifest["spec"]["volumeClaimTemplates"].as_array_mut();
        for template in templates.into_iter().flatten() {
            let Some((old, new)) = self
                .pairs()
                .find(|(old, _)| template["metadata"]["name"] == *old.meta.name)
            else {
                continue;
            };
            let mut patch = json!({"spec": {"storageClassName": new.request.class}});
            if old.request.bytes != new.request.bytes {
                patch["spec"]["resources"]["requests"]["storage"] = json!(new.size);
            }
            // The legacy annotation would override storageClassName.
            if old.meta.annotations.has(keys::LEGACY_CLASS) {
                patch["metadata"]["annotations"][keys::LEGACY_CLASS] = json!(new.request.class);
                if template["spec"]["storageClassName"].is_null() {
                    patch["spec"]["storageClassName"] = Value::Null;
                }
            }
            json_patch::merge(template, &patch);
        }
        let before = storage_of(self.pairs().map(|(old, _)| old));
        let note = (!self.is_undo).then(|| json!(before).to_string());
        let patch = json!({"metadata": {"annotations": {keys::TEMPLATES_BEFORE: note}}});
        json_patch::merge(manifest, &patch);
    }

    pub fn add_to_plan(&self, plan: &mut Plan) {
        let meta = &self.before.meta;
        let recreation = format!(
            "StatefulSet {} is first deleted without its pods, and created again with the changed claim templates; no pod restarts for that",
            meta.name
        );
        plan.differences.insert(0, recreation);
        plan.manifest_changes.extend(self.manifest_changes());
    }

    pub fn manifest_changes(&self) -> impl Iterator<Item = ManifestChange> {
        (self.pairs()).map(|(old, new)| ManifestChange::of_template(&self.before.meta, old, new))
    }
}
