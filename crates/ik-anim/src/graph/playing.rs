//! What an animator tells of each clip that made its frame.

use ik::Real;

use super::clock::Leaf;
use crate::{Clip, Event};

/// A clip that has some weight in this frame.
#[derive(Clone, Copy, Debug)]
pub struct Playing<'a, T: Real = f32> {
    pub(super) clips: &'a [Clip<T>],
    /// All the leaves of its layer, and which of them it is.
    pub(super) leaves: &'a [Leaf],
    pub(super) index: usize,
    pub(super) layer: usize,
}

impl<'a, T: Real> Playing<'a, T> {
    /// The clip.
    pub fn clip(&self) -> &'a Clip<T> {
        &self.clips[self.leaf().clip]
    }

    /// Its index among the graph's [clips](super::Graph::clips).
    pub fn clip_index(&self) -> usize {
        self.leaf().clip
    }

    fn leaf(&self) -> &'a Leaf {
        &self.leaves[self.index]
    }

    /// The index of its layer.
    pub fn layer(&self) -> usize {
        self.layer
    }

    /// The index of its state in that layer.
    pub fn state(&self) -> usize {
        self.leaf().state
    }

    /// Its share of its layer, from 0 to 1, whatever that layer's own weight is.
    pub fn weight(&self) -> f64 {
        self.leaf().weight
    }

    /// The clip's time.
    pub fn seconds(&self) -> T {
        self.clip().time(self.leaf().span[1], self.leaf().is_looping)
    }

    /// Its clock before this frame and in it, in seconds. That runs on past the clip's ends.
    pub fn span(&self) -> [f64; 2] {
        self.leaf().span
    }

    /// Whether it starts again at its end.
    pub fn is_looping(&self) -> bool {
        self.leaf().is_looping
    }

    /// Those of the frame's [events](super::Animator::events) that are this clip's, in order.
    pub fn events(&self) -> impl Iterator<Item = &'a Event> + use<'a, T> {
        let (Self { clips, leaves, index, .. }, clip, leaf) = (*self, self.clip(), self.leaf());
        let rank = move |index: usize| (leaves[index].visit, leaves[index].weight, index);
        let is_its_own = move |event: &&Event| {
            let rivals = (0..leaves.len()).filter(|&other| rank(other) > rank(index));
            let mut theirs = rivals.flat_map(|rival| clips[leaves[rival].clip].events());
            theirs.all(|it| it.name() != event.name())
        };
        clip.events_in(leaf.span, leaf.is_looping).filter(is_its_own)
    }
}
