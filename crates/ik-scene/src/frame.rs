//! What a [`Player`] has just solved.

use ik::{
    ModelTransform, Pose, Real, Report,
    ground::{Hit, Probe},
    nalgebra::{Point3, UnitQuaternion, Vector3},
};

use crate::{ClimbState, FootState, Player, Pole, Trial};

/// One solved frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, T: Real = f32> {
    pub(crate) player: &'a Player<T>,
    pub(crate) index: usize,
}

/// What a goal asked for in one [`Frame`], in model space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlacedGoal<T: Real = f32> {
    /// The tip.
    pub joint: usize,
    /// Where its path and its attachment put it.
    pub unsmoothed: Option<Point3<T>>,
    /// That after smoothing: what the solver saw.
    pub position: Option<Point3<T>>,
    /// The tip's orientation, as [`ModelTransform::rotation`] means it.
    pub rotation: Option<UnitQuaternion<T>>,
    /// Which way the chain should bend.
    pub pole: Option<Pole<T>>,
    /// The point that should arrive, in the tip's own frame.
    pub offset: Vector3<T>,
    /// The axis, in that frame, that should point at the position instead.
    pub aim: Option<Vector3<T>>,
    /// The frame that the file's position is in: that of `attach`, or else the identity.
    pub anchor: ModelTransform<T>,
}

impl<'a, T: Real> Frame<'a, T> {
    /// Its number, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Seconds since the first frame.
    pub fn time(&self) -> f64 {
        self.index as f64 / self.player.scene().fps()
    }

    /// The local pose before IK.
    pub fn input(&self) -> &'a Pose<T> {
        &self.player.input
    }

    /// The local pose after IK.
    pub fn solved(&self) -> &'a Pose<T> {
        &self.player.solved
    }

    /// Each of the [walk's](crate::Scene::walk) feet.
    pub fn feet(&self) -> impl Iterator<Item = FootState<'a>> + use<'a, T> {
        self.player.walker.iter().flat_map(|walker| walker.feet())
    }

    /// The probes that the foot planter cast in this frame, and their answers.
    pub fn probes(&self) -> &'a [(Probe, Option<Hit>)] {
        self.player.walker.as_ref().map_or(&[], |walker| &walker.probes)
    }

    /// How the scene's [climb](crate::Scene::climb) stands.
    pub fn climb(&self) -> Option<&'a ClimbState<T>> {
        self.player.climb.as_ref()
    }

    /// The goals of the solve with this index.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    pub fn goals(&self, solve: usize) -> impl Iterator<Item = PlacedGoal<T>> + use<'a, T> {
        let solve = &self.player.solves[solve];
        solve.goals.iter().zip(&solve.marks).map(|(goal, mark)| PlacedGoal {
            joint: goal.joint,
            unsmoothed: mark.unsmoothed,
            position: mark.position,
            rotation: mark.drawn,
            pole: goal.pole,
            offset: goal.offset,
            aim: goal.aim,
            anchor: mark.anchor,
        })
    }

    /// A report for each goal of the solve with this index, as that solve left it.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    pub fn reports(&self, solve: usize) -> &'a [Report<T>] {
        &self.player.solves[solve].reports
    }

    /// The solve with this index, ready to run again as it ran in this frame.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    pub fn trial(&self, solve: usize) -> Trial<T> {
        Trial::new(self.player, solve)
    }
}
