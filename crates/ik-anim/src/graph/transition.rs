//! When and how a layer goes from one state to another.

use ik_smooth::Easing;

use super::{
    machine::Change,
    tree::{Choices, Named},
};
use crate::{Error, error::require};

/// How one state gives way to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fade {
    /// Both play, and the weight passes from one to the other. Walks stay in step.
    #[default]
    Smooth,
    /// The pose stops as it is, and fades into the new state. For motions that have nothing in common.
    Frozen,
    /// Only the new state plays, and the difference in pose and velocity dies away. It is the cheapest.
    Inertialized,
}

/// Something that must hold for a [`Transition`] to start.
#[derive(Clone, Debug)]
pub struct Condition(Test);

#[derive(Clone, Debug)]
enum Test {
    Parameter(Named, fn(&f64, &f64) -> bool, f64),
    Played(f64),
}

macro_rules! comparisons {
    ($($name:ident = $compare:ident, $words:literal;)*) => {$(
        #[doc = concat!("The parameter ", $words, " `value`.")]
        pub fn $name(parameter: &str, value: f64) -> Self {
            Self(Test::Parameter(Named::new(parameter), f64::$compare, value))
        }
    )*};
}

impl Condition {
    comparisons! {
        above = gt, "is above";
        below = lt, "is below";
        at_least = ge, "is at least";
        at_most = le, "is at most";
        equals = eq, "equals";
        differs = ne, "differs from";
    }

    /// The state's clips have played so many times through: 1 is to their end.
    pub fn played(times: f64) -> Self {
        Self(Test::Played(times))
    }
}

/// A way from one [`State`](super::State) to another.
#[derive(Clone, Debug)]
#[must_use]
pub struct Transition {
    from: Option<Named>,
    pub(super) to: Named,
    conditions: Vec<Condition>,
    pub(super) change: Change,
}

impl Transition {
    /// It lasts so many `seconds`, and 0 is a cut. With no [condition](Self::when), it starts when `from` has
    /// played through.
    pub fn new(from: &str, to: &str, seconds: f64) -> Self {
        Self { from: Some(Named::new(from)), ..Self::from_any(to, seconds) }
    }

    /// As [`new`](Self::new), from every other state.
    pub fn from_any(to: &str, seconds: f64) -> Self {
        let change = Change::new(Fade::Smooth, seconds);
        Self { from: None, to: Named::new(to), conditions: Vec::new(), change }
    }

    /// Adds a condition. All of them must hold.
    pub fn when(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Sets how the weight passes. The default is smoothstep, with which no joint's velocity jumps.
    pub fn easing(self, easing: Easing) -> Self {
        Self { change: Change { easing, ..self.change }, ..self }
    }

    /// Sets the kind of fade. The default is [`Fade::Smooth`].
    pub fn fade(self, fade: Fade) -> Self {
        Self { change: Change { fade, ..self.change }, ..self }
    }

    /// By default, a transition out of the new state may start before this one ends.
    pub fn interruptible(self, is_interruptible: bool) -> Self {
        Self { change: Change { is_interruptible, ..self.change }, ..self }
    }

    pub(super) fn find(&mut self, states: &Choices, parameters: &Choices) -> Result<(), Error> {
        let seconds = self.change.seconds;
        require!((0.0..f64::MAX).contains(&seconds), "a transition cannot last {seconds} seconds");
        self.from.iter_mut().chain([&mut self.to]).try_for_each(|state| state.find(states))?;
        if self.conditions.is_empty() {
            self.conditions.push(Condition::played(1.0));
        }
        self.conditions.iter_mut().try_for_each(|condition| match &mut condition.0 {
            Test::Parameter(name, ..) => name.find(parameters),
            Test::Played(_) => Ok(()),
        })
    }

    /// Whether it starts from a state that has `played` so many times.
    pub(super) fn is_due(&self, state: usize, played: f64, parameters: &[f64]) -> bool {
        let holds = |condition: &Condition| match &condition.0 {
            Test::Parameter(name, compare, value) => compare(&parameters[name.index], value),
            Test::Played(times) => played >= times - 1e-9,
        };
        self.from.as_ref().map_or(state != self.to.index, |from| from.index == state)
            && self.conditions.iter().all(holds)
    }
}
