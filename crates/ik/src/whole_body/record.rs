//! A whole-body solver's wishes and state, as a recording has them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize, Serializer};

use super::{
    Balance, BodyGoal, Obstacle, Turn, Vector, WholeBody,
    blame::Suspects,
    engine::Engine,
    goal::{Bearing, Pole},
    obstacle::Shape,
};
use crate::{
    Pose, Real,
    record::{
        Tap,
        format::{self, Event, Posing, append, rotation, to_quat, to_vec3, vector},
    },
};

impl From<&BodyGoal> for format::Goal {
    fn from(goal: &BodyGoal) -> Self {
        Self {
            position: goal.position.map(vector),
            rotation: goal.rotation.map(rotation),
            pole: goal.pole.map(|pole| match pole {
                Pole::Point(it) => format::Pole::Point(vector(it)),
                Pole::Direction(it) => format::Pole::Direction(vector(it)),
            }),
            offset: vector(goal.offset),
            weight: 1.0 - goal.slack,
            importance: 1.0,
            is_contact: goal.is_contact,
            ..Self::default()
        }
    }
}

impl From<&format::Goal> for BodyGoal {
    fn from(goal: &format::Goal) -> Self {
        Self {
            position: goal.position.map(to_vec3),
            rotation: goal.rotation.map(to_quat),
            offset: to_vec3(goal.offset),
            pole: goal.pole.and_then(|pole| match pole {
                format::Pole::Point(it) => Some(Pole::Point(to_vec3(it))),
                format::Pole::Direction(it) => Some(Pole::Direction(to_vec3(it))),
                format::Pole::FromTip(_) => None,
            }),
            is_contact: goal.is_contact,
            slack: 0.0,
        }
        .weight(goal.weight)
    }
}

impl From<&Obstacle> for format::Obstacle {
    fn from(obstacle: &Obstacle) -> Self {
        match obstacle.0 {
            Shape::HalfSpace { point, normal } => {
                Self::HalfSpace { point: vector(point), normal: vector(normal) }
            }
            Shape::Capsule { ends, radius } => Self::Capsule { ends: ends.map(vector), radius },
        }
    }
}

impl From<&format::Obstacle> for Obstacle {
    fn from(obstacle: &format::Obstacle) -> Self {
        match *obstacle {
            format::Obstacle::HalfSpace { point, normal } => Self::half_space(point, normal),
            format::Obstacle::Capsule { ends: [from, to], radius } => {
                Self::capsule(from, to, radius)
            }
        }
    }
}

impl<T: Real> WholeBody<T> {
    pub(super) fn begin_call(&self, tap: &mut Tap, dt: T) {
        let Engine { wishes, tolerance, .. } = &self.engine;
        let goals = wishes.goals.iter().map(Into::into);
        let Some(tap) = tap.begin_solve(&self.label, tolerance.cast::<T>().recorded(), goals)
        else {
            return;
        };
        tap.put(&Event::Posing(Posing {
            dt: dt.widen(),
            balance: wishes.balance.map(|it| [it.point, it.free].map(vector)),
            gaze: wishes.gaze.map(vector),
            root_pull: wishes.root_pull,
            prefers_middle: self.prefers_middle,
            weight: self.weight,
        }));
        wishes.obstacles().for_each(|it| tap.put(&Event::Obstacle(it.into())));
        tap.put_state(&self.label, self.memo, |bytes| self.engine.save(bytes));
    }

    /// Sets all that a recorded call has, but for its goals and its tolerance.
    #[doc(hidden)]
    pub fn load_wishes(&mut self, posing: &Posing, obstacles: &[Obstacle]) {
        let balance = |[point, free]: [format::Vector; 2]| Balance {
            free: to_vec3(free),
            ..Balance::at(point)
        };
        self.set_balance(posing.balance.map(balance));
        self.set_gaze(posing.gaze.map(|it| it.map(T::of).into()));
        self.set_obstacles(obstacles.iter().copied());
        self.set_root_pull(T::of(posing.root_pull));
        self.set_prefers_middle(posing.prefers_middle);
        self.set_weight(T::of(posing.weight));
    }

    /// With no state, starts from the recorded `result` of the call that comes next.
    #[doc(hidden)]
    pub fn load_posture(&mut self, input: &Pose<T>, result: &Pose<T>) {
        self.engine.resume_from(input, result);
    }

    /// `None` if it is not a state of such a solver.
    #[doc(hidden)]
    pub fn load_state(&mut self, bytes: &[u8]) -> Option<()> {
        self.engine.load(bytes).map(drop)
    }
}

/// Writes an iterator as a list, with no allocation.
pub(crate) struct Listed<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Listed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut list = serializer.serialize_seq(Some(self.0.clone().count()))?;
        self.0.clone().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

/// All that one frame leaves to the next. The lists are borrowed on the way out, and owned on the way in.
#[derive(Serialize, Deserialize)]
struct Kept<Links, Pins, Tips, Obstacles> {
    is_warm: bool,
    calm: f64,
    links: Links,
    pins: Pins,
    tips: Tips,
    // The last frame's wishes, in chain space.
    obstacles: Obstacles,
    balance: Option<([Vector; 2], f64)>,
    gaze: Option<Vector>,
    root_pull: f64,
}

/// The core and the translation of the posture and of the last input, the tension, and the bearing.
type KeptLink = ([(Turn, Vector); 2], f64, Option<(Turn, f64)>);
type KeptTip = (format::Goal, Vector, Suspects);

impl Engine {
    pub(crate) fn save(&self, bytes: &mut Vec<u8>) {
        let aims = &self.aims;
        let link = |link: usize| -> KeptLink {
            let Bearing { rotation, stiffness } = aims.bearings[link];
            (
                [self.chain.now[link], self.input[link]].map(|at| (at.core, at.translation)),
                self.state.tensions[link],
                (stiffness != 0.0).then_some((rotation, stiffness)),
            )
        };
        let tip = |tip: usize| -> KeptTip {
            ((&aims.goals[tip]).into(), self.forces[tip], self.suspects[tip])
        };
        let obstacles = aims.obstacles.iter().take_while(|it| it.is_usable());
        let kept = Kept {
            is_warm: self.is_warm,
            calm: self.state.calm,
            links: Listed((0..self.input.len()).map(link)),
            pins: Listed(self.linkage.axes.iter().map(|axis| axis.pin.map(|end| end == 1))),
            tips: Listed((0..self.forces.len()).map(tip)),
            obstacles: Listed(obstacles.map(format::Obstacle::from)),
            balance: aims.balance.map(|it| ([it.point, it.free], it.stiffness)),
            gaze: aims.gaze,
            root_pull: aims.root_pull,
        };
        append(bytes, &kept);
    }

    /// Gives the bytes that follow its own.
    pub(crate) fn load<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        type Owned = Kept<Vec<KeptLink>, Vec<Option<bool>>, Vec<KeptTip>, Vec<format::Obstacle>>;
        let (kept, rest) = postcard::take_from_bytes::<Owned>(bytes).ok()?;
        let counts = [self.input.len(), self.linkage.axes.len(), self.forces.len()];
        if [kept.links.len(), kept.pins.len(), kept.tips.len()] != counts
            || kept.tips.iter().any(|tip| tip.2.0.is_some_and(|it| it.1 > self.chain.last_joint))
        {
            return None;
        }
        (self.is_warm, self.state.calm) = (kept.is_warm, kept.calm);
        for (link, (placed, tension, bearing)) in kept.links.into_iter().enumerate() {
            for (at, kept) in
                [&mut self.chain.now[link], &mut self.input[link]].into_iter().zip(placed)
            {
                (at.core, at.translation) = kept;
            }
            self.state.tensions[link] = tension;
            self.aims.bearings[link] = bearing
                .map(|(rotation, stiffness)| Bearing { rotation, stiffness })
                .unwrap_or_default();
        }
        for (axis, pin) in self.linkage.axes.iter_mut().zip(kept.pins) {
            axis.pin = pin.map(usize::from);
        }
        for (tip, (goal, force, suspects)) in kept.tips.into_iter().enumerate() {
            (self.aims.goals[tip], self.forces[tip], self.suspects[tip]) =
                ((&goal).into(), force, suspects);
        }
        self.aims.set_obstacles(kept.obstacles.iter().map(Into::into));
        self.aims.balance =
            kept.balance.map(|([point, free], stiffness)| Balance { point, free, stiffness });
        (self.aims.gaze, self.aims.root_pull) = (kept.gaze, kept.root_pull);
        Some(rest)
    }
}
