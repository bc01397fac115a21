//! A whole-body solver's tasks and state, as a recording has them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize, Serializer};

use crate::{
    AnyGoal, LocalPose, Pole, Pose, Real, Report,
    record::{
        format::{self, Event, GoalFields, Posing, append, to_vec3, vector},
        frame::FrameWriter,
    },
    rig::tap::Intercept,
    whole_body::{
        Balance, BodyGoal, Obstacle, Rotation, Vector, WholeBody,
        goal::RotationTask,
        obstacle::Shape,
        solver::{Blame, BodySolver},
    },
};

impl From<&BodyGoal> for AnyGoal<f64> {
    fn from(goal: &BodyGoal) -> Self {
        Self {
            position: goal.position.map(Into::into),
            rotation: goal.rotation.map(Into::into),
            pole: goal.pole.map(|pole| pole.map(Into::into)),
            offset: goal.offset.into(),
            weight: 1.0 - goal.slack,
            is_contact: goal.is_contact,
            ..Self::default()
        }
    }
}

/// It takes the numbers as they are, and leaves out a pole from the tip.
impl From<&AnyGoal<f64>> for BodyGoal {
    fn from(goal: &AnyGoal<f64>) -> Self {
        let pole = goal.pole.filter(|pole| !matches!(pole, Pole::FromTip(_)));
        Self {
            give: 0.0,
            position: goal.position.map(Into::into),
            rotation: goal.rotation.map(Into::into),
            offset: goal.offset.into(),
            pole: pole.map(|pole| pole.map(Into::into)),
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

impl<'a, T: Real, P: LocalPose<T> + ?Sized> Intercept<P, T> for &'a mut WholeBody<T> {
    type Output = &'a [Report<T>];

    fn intercept(self, pose: &mut P, dt: T) -> Self::Output {
        FrameWriter::of(pose).into_iter().for_each(|writer| self.begin_call(writer, dt));
        self.run(pose, dt);
        if let Some(writer) = FrameWriter::of(pose).and_then(FrameWriter::in_call) {
            self.stamp = writer.stamp();
            writer.end_call(&self.reports);
        }
        &self.reports
    }
}

impl<T: Real> WholeBody<T> {
    fn begin_call(&self, writer: &mut FrameWriter, dt: T) {
        let BodySolver { model_tasks, tolerance, .. } = &self.solver;
        let goals = model_tasks.goals.iter().map(Into::into);
        let settings = tolerance.cast::<T>().into();
        let Some(writer) = writer.begin_solve::<T>(&self.origin, settings, goals) else { return };
        writer.put(&Event::Posing(Posing {
            dt: dt.widen(),
            balance: model_tasks.balance.map(|it| [it.point, it.free].map(vector)),
            gaze: model_tasks.gaze.map(vector),
            root_pull: model_tasks.root_pull,
            prefers_middle: self.prefers_middle,
            weight: self.weight,
        }));
        model_tasks.obstacles().for_each(|it| writer.put(&Event::Obstacle(it.into())));
        writer.put_state(&self.origin, self.stamp, |bytes| self.solver.save(bytes));
    }

    /// For a replay: sets all that a recorded call has, but for its goals and its tolerance.
    pub fn restore_tasks(&mut self, posing: &Posing, obstacles: &[Obstacle]) {
        let balance = |[point, free]: [_; 2]| Balance { free: to_vec3(free), ..Balance::at(point) };
        self.set_balance(posing.balance.map(balance));
        self.set_gaze(posing.gaze.map(|it| it.map(T::of).into()));
        self.set_obstacles(obstacles.iter().copied());
        self.set_root_pull(T::of(posing.root_pull));
        self.set_prefers_middle(posing.prefers_middle);
        self.set_weight(T::of(posing.weight));
    }

    /// For a replay with no state: starts from the recorded `result` of the call that comes next.
    pub fn restore_posture(&mut self, input: &Pose<T>, result: &Pose<T>) {
        self.solver.resume_from(input, result);
    }

    /// For a replay: takes a recorded state. Gives `None` if it is not one of such a solver.
    pub fn restore_state(&mut self, bytes: &[u8]) -> Option<()> {
        self.solver.load(bytes).map(drop)
    }
}

/// Writes an iterator as a list, with no allocation.
pub(super) struct Listed<I>(pub I);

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
struct Kept<Links, Pins, Tips, Obstacles, Surfaces> {
    is_warm: bool,
    idle_seconds: f64,
    links: Links,
    pins: Pins,
    tips: Tips,
    // The last frame's tasks, in chain space.
    obstacles: Obstacles,
    balance: Option<([Vector; 2], f64)>,
    root: Option<Vector>,
    gaze: Option<Vector>,
    root_pull: f64,
    surfaces: Surfaces,
}

/// The core and the translation of the posture and of the last input, the tension, and the bearing.
type KeptLink = ([(Rotation, Vector); 2], f64, Option<(Rotation, f64)>);

/// A tip's goal in chain space, the force on it, and what is to blame if it misses.
#[derive(Serialize, Deserialize)]
struct KeptTip(#[serde(with = "GoalFields")] AnyGoal<f64>, Vector, Blame);

impl BodySolver {
    pub(super) fn save(&self, bytes: &mut Vec<u8>) {
        let chain_tasks = &self.chain_tasks;
        let link = |link: usize| -> KeptLink {
            let RotationTask { rotation, stiffness } = chain_tasks.rotations[link];
            let placed = [self.chain.current[link], self.input[link]];
            let bearing = (stiffness != 0.0).then_some((rotation, stiffness));
            (placed.map(|at| (at.core, at.translation)), self.state.tensions[link], bearing)
        };
        let tip =
            |it: usize| KeptTip((&chain_tasks.goals[it]).into(), self.forces[it], self.blame[it]);
        let obstacles = chain_tasks.obstacles.iter().take_while(|it| it.is_usable());
        let kept = Kept {
            is_warm: self.is_warm,
            idle_seconds: self.state.idle_seconds,
            links: Listed((0..self.input.len()).map(link)),
            pins: Listed(self.linkage.axes.iter().map(|axis| axis.pin.0)),
            tips: Listed((0..self.forces.len()).map(tip)),
            obstacles: Listed(obstacles.map(format::Obstacle::from)),
            balance: chain_tasks.balance.map(|it| ([it.point, it.free], it.stiffness)),
            root: chain_tasks.root,
            surfaces: &self.surfaces,
            gaze: chain_tasks.gaze,
            root_pull: chain_tasks.root_pull,
        };
        append(bytes, &kept);
    }

    /// Gives the bytes that follow its own.
    pub(super) fn load<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        type Owned = Kept<
            Vec<KeptLink>,
            Vec<Option<bool>>,
            Vec<KeptTip>,
            Vec<format::Obstacle>,
            Vec<crate::whole_body::surface::Surface>,
        >;
        let (kept, rest) = postcard::take_from_bytes::<Owned>(bytes).ok()?;
        let counts = [self.input.len(), self.linkage.axes.len(), self.forces.len()];
        if [kept.links.len(), kept.pins.len(), kept.tips.len()] != counts
            || kept.surfaces.len() != self.surfaces.len()
            || kept.tips.iter().any(|tip| tip.2.0.is_some_and(|it| it.1 > self.chain.last_joint))
        {
            return None;
        }
        (self.is_warm, self.state.idle_seconds) = (kept.is_warm, kept.idle_seconds);
        for (link, ([posture, input], tension, bearing)) in kept.links.into_iter().enumerate() {
            (self.chain.current[link].core, self.chain.current[link].translation) = posture;
            (self.input[link].core, self.input[link].translation) = input;
            self.state.tensions[link] = tension;
            let (rotation, stiffness) = bearing.unwrap_or_default();
            self.chain_tasks.rotations[link] = RotationTask { rotation, stiffness };
        }
        for (axis, pin) in self.linkage.axes.iter_mut().zip(kept.pins) {
            axis.pin.0 = pin;
        }
        for (tip, KeptTip(goal, force, blame)) in kept.tips.into_iter().enumerate() {
            (self.chain_tasks.goals[tip], self.forces[tip], self.blame[tip]) =
                ((&goal).into(), force, blame);
        }
        self.chain_tasks.set_obstacles(kept.obstacles.iter().map(Into::into));
        self.chain_tasks.balance =
            kept.balance.map(|([point, free], stiffness)| Balance { point, free, stiffness });
        (self.chain_tasks.gaze, self.chain_tasks.root_pull) = (kept.gaze, kept.root_pull);
        (self.chain_tasks.root, self.surfaces) = (kept.root, kept.surfaces);
        Some(rest)
    }
}
