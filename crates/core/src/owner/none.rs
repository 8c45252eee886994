//! Pods that are never recreated.

use super::Workload;
use super::custom::Custom;
use crate::world::views::{Claim, Pod};

pub struct NoOwner;

impl Workload<'_> for NoOwner {
    fn has_replicas(&self) -> bool {
        true
    }

    fn why_no_successor(&self, _: &str, _: usize) -> Option<&'static str> {
        Some("the pod had no owner")
    }
}

pub struct Job<'a>(pub Custom<'a>);

impl<'a> Workload<'a> for Job<'a> {
    fn is_own_claim(&self, pod: &Pod, claim: &Claim) -> bool {
        self.0.is_own_claim(pod, claim)
    }

    fn why_no_successor(&self, _: &str, _: usize) -> Option<&'static str> {
        Some("a Job's pod is no replica")
    }
}
