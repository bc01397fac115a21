//! A state machine, and how it lies over the layers below.

use super::{
    Input, Transition, Tree,
    tree::{Choices, Named},
};
use crate::{Error, Mask, error::require};

/// A [`Tree`] that a [`Layer`] can be playing.
#[derive(Clone, Debug)]
#[must_use]
pub struct State {
    name: String,
    pub(super) tree: Tree,
    pub(super) speed: Input,
    pub(super) is_looping: bool,
}

impl State {
    /// A state that loops, at a speed of 1.
    pub fn new(name: &str, tree: Tree) -> Self {
        Self { name: name.into(), tree, speed: 1.0.into(), is_looping: true }
    }

    /// Makes it play once, and hold its last pose.
    pub fn once(self) -> Self {
        Self { is_looping: false, ..self }
    }

    /// Sets its speed, as a number or a parameter. Below 0, it plays backward.
    pub fn speed(self, speed: impl Into<Input>) -> Self {
        Self { speed: speed.into(), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A state machine, whose pose lies over that of the layers before it. Under the first is the rest pose.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layer {
    name: String,
    pub(super) states: Vec<State>,
    pub(super) transitions: Vec<Transition>,
    pub(super) mask: Mask,
    pub(super) weight: Input,
    pub(super) reference: Option<Named>,
    /// How many clips its largest state has.
    pub(super) most_leaves: usize,
}

impl Layer {
    /// A layer with no states yet, which replaces the pose of every joint.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            states: Vec::new(),
            transitions: Vec::new(),
            mask: Mask::all(),
            weight: 1.0.into(),
            reference: None,
            most_leaves: 0,
        }
    }

    /// Adds a state. The layer starts in its first.
    pub fn state(mut self, state: State) -> Self {
        self.states.push(state);
        self
    }

    /// Adds a transition. Of those that are due in one frame, the first is taken.
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
    }

    /// Keeps it to some joints. A morph is not masked: it follows the layer if the layer's clips move it.
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// Sets its weight, as a number or a parameter, from 0 to 1. An additive layer takes any weight.
    pub fn weight(self, weight: impl Into<Input>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// Makes it [add](crate::add_difference) how it differs from the first frame of the `reference` clip.
    pub fn additive(self, reference: &str) -> Self {
        Self { reference: Some(Named::new(reference)), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its states, in the order that they were added.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The index of the state with this name.
    pub fn find_state(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|state| state.name == name)
    }

    /// Finds its names, and gives the indices of its states' clips.
    pub(super) fn find(
        &mut self,
        clips: &Choices,
        parameters: &Choices,
    ) -> Result<Vec<usize>, Error> {
        require!(!self.states.is_empty(), "there is no state");
        let (states, mut leaves) =
            (Choices::new("state", self.states.iter().map(State::name))?, Vec::new());
        for State { name, tree, speed, .. } in &mut self.states {
            let before = leaves.len();
            let found = tree.find([clips, parameters], 0, &mut leaves).and(speed.find(parameters));
            found.map_err(|why| Error(format!("state {name:?}: {why}")))?;
            self.most_leaves = self.most_leaves.max(leaves.len() - before);
        }
        self.transitions.iter_mut().try_for_each(|it| it.find(&states, parameters))?;
        self.reference.iter_mut().try_for_each(|clip| clip.find(clips))?;
        self.weight.find(parameters)?;
        Ok(leaves)
    }

    pub(super) fn weight_at(&self, parameters: &[f64]) -> f64 {
        let weight = self.weight.get(parameters);
        if self.reference.is_some() { weight } else { weight.clamp(0.0, 1.0) }
    }
}
