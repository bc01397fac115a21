//! The mimic joints that a solve sets in motion.

use std::collections::HashSet;

use ik::{Limit, Pose, Real, Skeleton};
use ik_formats::{Mimic, Rig};

use crate::{error::Problem, solver::Solver};

#[derive(Clone, Debug)]
pub(crate) struct Gearing<T: Real> {
    mimics: Vec<Mimic<T>>,
    /// If one of them is in the solve's own chain: its solver again, with their leaders fixed.
    pub held: Option<Solver<T>>,
}

impl<T: Real> Default for Gearing<T> {
    fn default() -> Self {
        Self { mimics: Vec::new(), held: None }
    }
}

impl<T: Real> Gearing<T> {
    pub fn new(
        rig: &Rig<T>,
        root: usize,
        tips: &[usize],
        build: impl Fn(&Skeleton<T>) -> Result<Solver<T>, Problem>,
    ) -> Result<Self, Problem> {
        if rig.mimics.is_empty() {
            return Ok(Self::default());
        }
        let above_root = rig.skeleton.joints()[root].parent();
        let lineages = || tips.iter().map(|&tip| rig.skeleton.lineage(tip));
        let mut moved: HashSet<usize> = lineages()
            .flat_map(|joints| joints.take_while(|&joint| Some(joint) != above_root))
            .collect();
        let mut mimics = rig.mimics.clone();
        mimics.retain(|mimic| {
            let follows = moved.contains(&mimic.leader());
            moved.extend(follows.then_some(mimic.joint()));
            follows
        });
        let carriers: HashSet<usize> = lineages().flatten().collect();
        if !mimics.iter().any(|mimic| carriers.contains(&mimic.joint())) {
            return Ok(Self { mimics, held: None });
        }
        let geared = mimics.iter().flat_map(|mimic| [mimic.leader(), mimic.joint()]);
        let held = rig.skeleton.with_limits(geared.map(|joint| (joint, Limit::Fixed)));
        Ok(Self { held: Some(build(&held.map_err(Problem::whole)?)?), mimics })
    }

    pub fn is_idle(&self) -> bool {
        self.mimics.is_empty()
    }

    /// Moves the mimics, and says whether that has left the tips where they were.
    pub fn follow(&self, pose: &mut Pose<T>) -> bool {
        let mut is_still = true;
        for mimic in &self.mimics {
            let before = pose[mimic.joint()];
            mimic.apply(pose);
            let (after, little) = (pose[mimic.joint()], T::default_epsilon() * T::of(16.0));
            is_still &= (after.rotation.coords - before.rotation.coords).norm() <= little
                && (after.translation - before.translation).norm()
                    <= little * after.translation.norm();
        }
        is_still
    }
}
