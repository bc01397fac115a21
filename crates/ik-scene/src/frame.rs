//! What a [`Player`] has just solved.

use ik::{
    Placement, Pose, Real, Report,
    ground::{Hit, Probe},
};

use ik_anim::graph::Animator;

use crate::{ClimbState, Difference, FootState, PlacedGoal, Player, Trial, recording::Tape};

/// One solved frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, T: Real = f32> {
    pub(crate) player: &'a Player<T>,
    pub(crate) index: usize,
}

impl<'a, T: Real> Frame<'a, T> {
    /// Its number, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Seconds since the first frame, or in a recording, on the game's clock.
    pub fn time(&self) -> f64 {
        self.player.scene().time_of(self.index)
    }

    /// The local pose before IK.
    pub fn input(&self) -> &'a Pose<T> {
        &self.player.input
    }

    /// The local pose after IK.
    pub fn solved(&self) -> &'a Pose<T> {
        &self.player.solved
    }

    /// The weight of each of the rig's morphs.
    pub fn morphs(&self) -> &'a [f32] {
        &self.player.morphs
    }

    /// How the scene's [layers](crate::Scene::blending) stand.
    pub fn animator(&self) -> Option<&'a Animator<T>> {
        self.player.animator.as_ref()
    }

    /// The local poses of the others in the scene's crowd, before IK. Their roots are in the world.
    #[doc(hidden)]
    pub fn crowd_input(&self) -> &'a [Pose<T>] {
        self.player.extras.as_ref().map_or(&[], |extras| &extras.inputs)
    }

    /// The same with their feet planted.
    #[doc(hidden)]
    pub fn crowd_solved(&self) -> &'a [Pose<T>] {
        self.player.extras.as_ref().map_or(&[], |extras| &extras.planted)
    }

    /// Each of the [walk's](crate::Scene::walk) feet, or none in a recorded frame in which no planter ran.
    #[doc(hidden)]
    pub fn feet(&self) -> impl Iterator<Item = FootState<'a>> + use<'a, T> {
        let recorded = self.tape().and_then(Tape::planted).into_iter().flat_map(|it| it.feet());
        self.player.walker.iter().flat_map(|walker| walker.feet()).chain(recorded)
    }

    /// The probes that the foot planter cast in this frame, and their answers.
    #[doc(hidden)]
    pub fn probes(&self) -> &'a [(Probe, Option<Hit>)] {
        let recorded = self.tape().and_then(Tape::planted).map_or(&[][..], |it| it.probes().0);
        self.player.walker.as_ref().map_or(recorded, |walker| &walker.probes)
    }

    /// Whether the [probe](Self::probes) with this index was never recorded, and was answered from the
    /// nearest plane that was.
    #[doc(hidden)]
    pub fn probe_is_guessed(&self, index: usize) -> bool {
        self.tape()
            .and_then(Tape::planted)
            .is_some_and(|it| it.probes().1.get(index) == Some(&true))
    }

    /// How the scene's [climb](crate::Scene::climb) stands.
    #[doc(hidden)]
    pub fn climb(&self) -> Option<&'a ClimbState<T>> {
        self.player.climb.as_ref().or(self.tape().and_then(Tape::climb))
    }

    /// Where model space is in the world, for the [input](Self::input) and for all else. Only a recording
    /// has the two apart. See [`place_roots`](crate::place_roots).
    #[doc(hidden)]
    pub fn placements(&self) -> [Placement; 2] {
        self.tape().map(|tape| tape.placements).unwrap_or_default()
    }

    /// The local pose after IK, as the recording has it.
    #[doc(hidden)]
    pub fn recorded(&self) -> Option<&'a Pose<T>> {
        Some(&self.tape()?.recorded)
    }

    /// How [`solved`](Self::solved) differs from that, if it does in any bit.
    #[doc(hidden)]
    pub fn difference(&self) -> Option<Difference> {
        self.tape()?.difference
    }

    /// The names and texts that the game has [noted](ik::record::RecordedPose::note).
    #[doc(hidden)]
    pub fn notes(&self) -> &'a [(String, String)] {
        self.tape().map_or(&[], |tape| &tape.notes)
    }

    /// Why this frame of a recording could not be played, as when the file has been written over.
    #[doc(hidden)]
    pub fn problem(&self) -> Option<&'a str> {
        self.tape()?.problem.as_deref()
    }

    pub(crate) fn tape(&self) -> Option<&'a Tape<T>> {
        self.player.tape.as_ref()
    }

    /// The goals of the solve with this index. A recorded solve has none in a frame in which it did not run.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    #[doc(hidden)]
    pub fn goals(&self, solve: usize) -> impl Iterator<Item = PlacedGoal<T>> + use<'a, T> {
        let solve = &self.player.solves[solve];
        solve.placed.iter().copied().filter(|_| solve.is_active())
    }

    /// A report for each goal of the solve with this index, as that solve left it.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    pub fn reports(&self, solve: usize) -> &'a [Report<T>] {
        let solve = &self.player.solves[solve];
        if solve.is_active() { &solve.reports } else { &[] }
    }

    /// The solve with this index, ready to run again as it ran in this frame.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    #[doc(hidden)]
    pub fn trial(&self, solve: usize) -> Trial<T> {
        Trial::new(self.player, solve)
    }
}
