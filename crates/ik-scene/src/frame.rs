//! What a [`Player`] has just solved.

use ik::{
    Placement, Pose, Real, Report,
    ground::{Hit, Probe},
};

use ik_anim::graph::Animator;

use crate::{
    ClimbState, Difference, FootState, PlacedGoal, Player, Scene, Trial, recording::Replay,
};

/// One solved frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, T: Real = f32> {
    pub(crate) player: &'a Player<T>,
    pub(crate) index: usize,
}

impl<'a, T: Real> Frame<'a, T> {
    /// The scene that it is of.
    pub fn scene(&self) -> &'a Scene<T> {
        self.player.scene()
    }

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

    /// How the scene's [layers](Scene::blending) stand.
    pub fn animator(&self) -> Option<&'a Animator<T>> {
        self.player.animator.as_ref()
    }

    /// The local poses of the others in the scene's crowd, before IK. Their roots are in the world.
    pub fn crowd_input(&self) -> &'a [Pose<T>] {
        self.player.crowd.as_ref().map_or(&[], |crowd| &crowd.inputs)
    }

    /// The same with their feet planted.
    pub fn crowd_solved(&self) -> &'a [Pose<T>] {
        self.player.crowd.as_ref().map_or(&[], |crowd| &crowd.planted)
    }

    /// Each of the [walk's](Scene::walk) feet, or none in a recorded frame in which no planter ran.
    pub fn feet(&self) -> impl Iterator<Item = FootState<'a>> + use<'a, T> {
        let recorded = self.replay().and_then(Replay::planted).into_iter().flat_map(|it| it.feet());
        let own = self.player.walker.iter().zip(&self.player.actor);
        own.flat_map(|(walker, actor)| walker.feet(actor)).chain(recorded)
    }

    /// The probes that the foot planter cast in this frame, and their answers.
    pub fn probes(&self) -> &'a [(Probe, Option<Hit>)] {
        let recorded = self.replay().and_then(Replay::planted).map_or(&[][..], |it| it.probes().0);
        self.player.walker.as_ref().map_or(recorded, |walker| &walker.probes)
    }

    /// Whether the [probe](Self::probes) with this index was never recorded, and was answered from the
    /// nearest plane that was.
    pub fn probe_is_guessed(&self, index: usize) -> bool {
        self.replay()
            .and_then(Replay::planted)
            .is_some_and(|it| it.probes().1.get(index) == Some(&true))
    }

    /// The footholds that the planter has last weighed for each foot, in the world.
    pub fn footholds(&self) -> &'a [ik::debug::Candidate] {
        let recorded = self.replay().and_then(Replay::planted).map(|it| &it.planter);
        let own = self.player.actor.as_ref().and_then(|it| it.planter());
        recorded.or(own).map_or(&[], |planter| planter.candidates())
    }

    /// The steps of a whole-body solve. Any other has none.
    pub fn body_steps(&self, solve: usize) -> &'a [ik::debug::BodyStep] {
        let solve = &self.player.solves[solve];
        solve.poser.as_ref().map_or(&solve.body_steps, |(poser, _)| poser.steps())
    }

    /// How the scene's [climb](Scene::climb) stands.
    pub fn climb(&self) -> Option<&'a ClimbState<T>> {
        self.player.climb.as_ref().or(self.replay().and_then(Replay::climb))
    }

    /// Where model space is in the world, for the [input](Self::input) and for all else. Only a recording
    /// has the two apart. See [`place_roots`](crate::place_roots).
    pub fn placements(&self) -> [Placement; 2] {
        self.replay().map(|replay| replay.placements).unwrap_or_default()
    }

    /// The local pose after IK, as the recording has it.
    pub fn recorded(&self) -> Option<&'a Pose<T>> {
        Some(&self.replay()?.recorded)
    }

    /// How [`solved`](Self::solved) differs from that, if it does in any bit.
    pub fn difference(&self) -> Option<Difference> {
        self.replay()?.difference
    }

    /// The names and texts that the game has [noted](ik::record::RecordedPose::note).
    pub fn notes(&self) -> &'a [(String, String)] {
        self.replay().map_or(&[], |replay| &replay.notes)
    }

    /// Why this frame of a recording could not be played, as when the file has been written over.
    pub fn problem(&self) -> Option<&'a str> {
        self.replay()?.problem.as_deref()
    }

    /// What a recorded planter said was wrong with its input, if anything.
    pub fn trouble(&self) -> Option<ik::feet::Trouble> {
        self.replay()?.planted()?.trouble
    }

    /// Whether a changed recording went back to the recorded state here, so that the motion may jump.
    pub fn is_cut(&self) -> bool {
        self.replay().is_some_and(|replay| replay.is_cut)
    }

    /// As [`goals`](Self::goals), from the last frame in which that solve ran.
    pub fn last_goals(&self, solve: usize) -> &'a [PlacedGoal<T>] {
        &self.player.solves[solve].placed
    }

    pub(crate) fn replay(&self) -> Option<&'a Replay<T>> {
        self.player.replay.as_ref()
    }

    /// The goals of the solve with this index. A recorded solve has none in a frame in which it did not run.
    ///
    /// # Panics
    /// If the scene has no such [solve](Scene::solves).
    pub fn goals(&self, solve: usize) -> impl Iterator<Item = PlacedGoal<T>> + use<'a, T> {
        let solve = &self.player.solves[solve];
        solve.placed.iter().copied().filter(|_| solve.is_active())
    }

    /// A report for each goal of the solve with this index, as that solve left it.
    ///
    /// # Panics
    /// If the scene has no such [solve](Scene::solves).
    pub fn reports(&self, solve: usize) -> &'a [Report<T>] {
        let solve = &self.player.solves[solve];
        if solve.is_active() { &solve.reports } else { &[] }
    }

    /// The solve with this index, ready to run again as it ran in this frame.
    ///
    /// # Panics
    /// If the scene has no such [solve](Scene::solves).
    pub fn trial(&self, solve: usize) -> Trial<T> {
        Trial::new(self.player, solve)
    }
}
