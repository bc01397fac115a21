//! From what a solver was made from to its definition in the file.

use alloc::{sync::Arc, vec::Vec};
use core::any::Any;

use super::{
    format::{Block, Definition, Setup, append},
    gait,
};
use crate::{
    Body, Joint, Real, SolverSpec,
    feet::gait::samples::Samples,
    rig::tap::{Origin, Source},
};

impl Origin {
    fn source(&self) -> &Arc<Source> {
        self.0.as_ref().expect("a build that can record keeps every origin")
    }

    pub(super) fn id(&self) -> u64 {
        self.source().id
    }

    pub(super) fn base(&self) -> Option<&Self> {
        Some(&self.source().base).filter(|base| base.0.is_some())
    }

    /// Whether anything but this copy still has it.
    pub(super) fn is_in_use(&self) -> bool {
        Arc::strong_count(self.source()) > 1
    }

    /// The number of joints in the skeleton that it comes from.
    pub(super) fn joint_count<T: Real>(&self) -> usize {
        let own = || self.source().data.downcast_ref::<Vec<Joint<T>>>().map_or(0, Vec::len);
        self.base().map_or_else(own, Self::joint_count::<T>)
    }

    pub(super) fn block(&self) -> Vec<u8> {
        let (data, base) = (&*self.source().data, self.base().map_or(0, Self::id));
        let definition = definition::<f32>(data, base).or_else(|| definition::<f64>(data, base));
        let definition = definition.expect("each origin is of a known type");
        let mut bytes = Vec::new();
        append(&mut bytes, &Block::Definition(self.id(), definition));
        bytes
    }
}

/// `None` if the data is of the other precision.
fn definition<T: Real>(data: &dyn Any, base: u64) -> Option<Definition> {
    let solver = |spec: &SolverSpec, body| {
        Definition::Solver(Setup { skeleton: base, spec: spec.clone(), body })
    };
    if let Some(joints) = data.downcast_ref::<Vec<Joint<T>>>() {
        Some(Definition::Skeleton(joints.iter().map(Into::into).collect()))
    } else if let Some((spec, body)) = data.downcast_ref::<(SolverSpec, Body<T>)>() {
        Some(solver(spec, Some(body.into())))
    } else if let Some(samples) = data.downcast_ref::<Samples<T>>() {
        Some(Definition::Gait(gait::definition(samples, base)))
    } else {
        data.downcast_ref().map(|spec| solver(spec, None)).or_else(|| data.downcast_ref().cloned())
    }
}
