//! What a StatefulSet makes a replica from, and so what a successor will be.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::world::views::{Claim, Meta, Owner, Pod, StatefulSet, split_ordinal};
use crate::world::{Kind, Probe, Text, World};
use reseat_api::keys;

#[derive(Clone, Copy)]
pub struct Templates<'a>(pub(super) &'a StatefulSet);

impl<'a> Templates<'a> {
    /// Those of the owner that has, or would have, a pod of this name.
    pub fn of_replica(world: &'a World, namespace: &str, pod: &str) -> Option<Self> {
        world.get(namespace, split_ordinal(pod)?.0).map(Self)
    }

    /// The replica that a PVC of this name is made for.
    pub fn replica_of(world: &World, namespace: &str, claim: &str) -> Option<String> {
        let (_, ordinal) = split_ordinal(claim)?;
        world.all::<StatefulSet>(namespace).find_map(|set| {
            let pod = set.pod_name(ordinal);
            set.template_of(&pod, claim).map(|_| pod)
        })
    }

    pub fn owner(self) -> Owner {
        Owner {
            api_version: Kind::StatefulSet.api_version().into(),
            kind: Kind::StatefulSet.name().into(),
            name: self.0.meta.name.clone(),
            uid: self.0.meta.uid.clone(),
            controller: true,
        }
    }

    pub fn claims(self, pod: &str) -> impl Iterator<Item = Text> {
        (self.0.claim_templates.iter())
            .map(move |template| Text::from(&format!("{}-{pod}", template.meta.name)))
    }

    /// Whether a pod of this name is made from today's template, rather than as it was before.
    fn is_updated(self, pod: &str) -> bool {
        (self.0.ordinal_of(pod)).is_some_and(|ordinal| ordinal >= self.0.partition)
    }

    /// Whether the successor of `pod` may differ from it.
    pub fn changes(self, pod: &Pod) -> bool {
        let made_from = pod.meta.labels.get(keys::REVISION);
        self.is_updated(&pod.meta.name)
            && (made_from.is_none() || made_from != self.0.revision.as_deref())
    }

    /// The pod of this name as the template describes it, before admission.
    pub fn pod(self, name: &str) -> Pod {
        let template = &self.0.pod_template;
        Pod {
            meta: Meta {
                namespace: self.0.meta.namespace.clone(),
                name: name.into(),
                labels: template.meta.labels.clone(),
                owner: Some(Arc::new(self.owner())),
                ..Meta::default()
            },
            claims: self
                .claims(name)
                .chain(template.claims.iter().cloned())
                .collect(),
            ..template.clone()
        }
    }

    /// What the manifests below are made from.
    pub fn probe(self) -> Probe {
        Probe::manifest(self.0)
    }

    /// The pod as the StatefulSet controller would send it. None if that is not known.
    pub fn pod_manifest(self, world: &World, name: &str) -> Option<Value> {
        let spec = &world
            .manifest(&self.probe())
            .filter(|_| self.is_updated(name))?["spec"];
        let templates = self.0.claim_templates.iter().zip(self.claims(name));
        let volume = |(template, claim): (&Claim, Text)| json!({"name": template.meta.name, "persistentVolumeClaim": {"claimName": claim}});
        let mut volumes: Vec<Value> = templates.map(volume).collect();
        let others = spec["template"]["spec"]["volumes"]
            .as_array()
            .into_iter()
            .flatten();
        let is_overridden = |volume: &Value| {
            (self.0.claim_templates.iter()).any(|template| volume["name"] == *template.meta.name)
        };
        volumes.extend(others.filter(|volume| !is_overridden(volume)).cloned());
        let mut owner = json!(self.owner().pinned());
        owner["controller"] = true.into();
        let mut pod = spec["template"].clone();
        let identity = json!({
            "apiVersion": "v1",
            "kind": Kind::Pod.name(),
            "metadata": {
                "name": name,
                "namespace": self.0.meta.namespace,
                "ownerReferences": [owner],
                "labels": {
                    keys::POD_NAME: name,
                    "apps.kubernetes.io/pod-index": self.0.ordinal_of(name)?.to_string(),
                    keys::REVISION: self.0.revision,
                },
            },
            "spec": {"hostname": name, "subdomain": spec["serviceName"], "volumes": volumes},
        });
        json_patch::merge(&mut pod, &identity);
        Some(pod)
    }

    /// The template of this PVC, with the labels that the StatefulSet controller adds.
    pub fn claim_manifest(self, world: &World, pod: &str, claim: &str) -> Option<Value> {
        let spec = &world.manifest(&self.probe())?["spec"];
        let name = &*self.0.template_of(pod, claim)?.meta.name;
        let mut templates = spec["volumeClaimTemplates"].as_array()?.iter();
        let mut claim = templates
            .find(|template| template["metadata"]["name"] == name)?
            .clone();
        let labels = spec["selector"]
            .get("matchLabels")
            .cloned()
            .unwrap_or(json!({}));
        json_patch::merge(&mut claim, &json!({"metadata": {"labels": labels}}));
        Some(claim)
    }

    pub fn stateful_set(self) -> &'a StatefulSet {
        self.0
    }
}
