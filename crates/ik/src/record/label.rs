//! What a skeleton, a solver or a gait was made from. It carries that, since it is made before any
//! recorder knows of it.

use alloc::{sync::Arc, vec::Vec};
use core::{
    fmt,
    sync::atomic::{AtomicU64, Ordering},
};

use super::format::{Block, Definition, Joints, Kind, Setup, append};
use crate::{Body, Real, Skeleton};

#[derive(Clone)]
pub(crate) struct Label(Arc<Labelled>);

struct Labelled {
    id: u64,
    definition: Definition,
    /// What the definition refers to.
    base: Option<Label>,
    joint_count: usize,
}

/// A number above 0 that has not been given before.
pub(super) fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Label {
    pub fn of_skeleton<T: Real>(joints: &[crate::Joint<T>]) -> Self {
        let definition = Definition::Skeleton(joints.iter().map(Into::into).collect());
        Self(Arc::new(Labelled { id: serial(), definition, base: None, joint_count: joints.len() }))
    }

    /// Of a chain's solver.
    pub fn of_chain<T: Real>(
        skeleton: &Skeleton<T>,
        kind: Kind,
        root: usize,
        tips: &[usize],
    ) -> Self {
        Self::of_solver(skeleton, Joints { kind, root, mid: None, tips: tips.into() }, None)
    }

    pub fn of_solver<T: Real>(
        skeleton: &Skeleton<T>,
        joints: Joints,
        body: Option<&Body<T>>,
    ) -> Self {
        let body = body.map(Into::into);
        skeleton.label.derive(|skeleton| Definition::Solver(Setup { skeleton, joints, body }))
    }

    /// A label whose definition refers to this one's id.
    pub fn derive(&self, definition: impl FnOnce(u64) -> Definition) -> Self {
        Self(Arc::new(Labelled {
            id: serial(),
            definition: definition(self.id()),
            base: Some(self.clone()),
            joint_count: self.joint_count(),
        }))
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.0.id
    }

    #[inline]
    pub(super) fn joint_count(&self) -> usize {
        self.0.joint_count
    }

    pub(super) fn base(&self) -> Option<&Self> {
        self.0.base.as_ref()
    }

    /// Whether anything but this copy still has it.
    pub(super) fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub(super) fn block(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        append(&mut bytes, &Block::Definition(self.id(), &self.0.definition));
        bytes
    }
}

/// A label says nothing that its owner's other fields do not.
impl PartialEq for Label {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Label")
    }
}
