//! An edit as a member of a cluster.

use crate::corpus::{ChangedUnit, Occurrence};

#[derive(Clone, Copy)]
pub(crate) struct Member<'c> {
    pub(crate) unit: &'c ChangedUnit,
    pub(crate) occurrence: &'c Occurrence,
}

/// How many fixes the members come from. The members are in the order of their fixes.
pub(super) fn support(members: &[Member<'_>]) -> usize {
    members.chunk_by(|a, b| a.unit.origin == b.unit.origin).count()
}

pub(super) fn confidence(members: &[Member<'_>]) -> f32 {
    members.iter().map(|member| member.occurrence.confidence).sum()
}
