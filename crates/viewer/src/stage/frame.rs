//! One solved frame, in model space.

use ik::{
    ModelTransform, Placement, Pole, Pose, Reach, Real, Report, Skeleton, Transform,
    nalgebra::{Matrix3, Point3, UnitQuaternion, Vector3},
};
use ik_scene::{PartState, PlacedGoal, Player, place_roots};

use super::{ClimbState, FootState, LayersState, Ray, SceneInfo};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GoalId {
    pub solve: usize,
    pub goal: usize,
}

pub struct SolvedFrame {
    pub index: usize,
    pub input: Pose<f64>,
    pub solved: Pose<f64>,
    pub model: Vec<ModelTransform<f64>>,
    pub morphs: Vec<f32>,
    pub layers: LayersState,
    /// In the order of the file.
    pub goals: Vec<GoalState>,
    pub parts: Vec<PartState>,
    pub feet: Vec<FootState>,
    pub rays: Vec<Ray>,
    /// The joints of the others in a crowd, one character after another.
    pub crowd: Vec<Point3<f64>>,
    pub climb: Option<ClimbState>,
    /// Where model space is in the world. Only a recording has the two apart.
    pub placement: Placement,
    pub notes: Vec<(String, String)>,
    pub problem: Option<String>,
}

/// Which pose a moment has as its solved one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Input,
    Solved,
    Recorded,
}

pub struct GoalState {
    pub id: GoalId,
    pub joint: usize,
    pub root: Point3<f64>,
    /// The top of its own branch, where a pole's triangle begins.
    pub pivot: Point3<f64>,
    /// The point that should arrive.
    pub tip: Point3<f64>,
    /// The direction that should point at the goal instead.
    pub aim: Option<Vector3<f64>>,
    pub reach: Reach<f64>,
    /// The sum of the chain's bones, or if that is 0, the rig's size.
    pub length: f64,
    pub unsmoothed: Option<Point3<f64>>,
    pub position: Option<Point3<f64>>,
    pub rotation: Option<UnitQuaternion<f64>>,
    /// From the frame that the file's position is in.
    pub anchor: Matrix3<f64>,
    pub pole: Option<PoleState>,
    pub distance: f64,
    pub degrees: f64,
    pub iterations: u32,
    /// In words.
    pub miss: Option<String>,
    /// The joint to look at for the miss.
    pub culprit: Option<usize>,
    pub weak_pole: bool,
    pub blocked_pole: bool,
    pub is_swinging: bool,
}

/// A pole of any kind, as a point. A direction is drawn from the middle of the chain.
#[derive(Clone, Copy)]
pub struct PoleState {
    pub at: Point3<f64>,
    pub key: &'static str,
    /// A value for that key that gives this point, and how it changes as the point moves.
    pub value: Vector3<f64>,
    pub to_file: Matrix3<f64>,
}

impl SolvedFrame {
    /// Of the player's last frame.
    pub(super) fn new<T: Real>(player: &Player<T>, info: &SceneInfo, shown: Shown) -> Self {
        let frame = player.current().expect("a scene has at least one frame");
        let ([before, placement], has_ik) = (frame.placements(), shown != Shown::Input);
        // A recorded joint that is not finite is drawn at rest, and listed as a suspect moment.
        let widened = |pose: &Pose<T>| -> Pose<f64> {
            let locals = pose.iter().map(|local| local.cast::<f64>()).zip(info.skeleton.joints());
            let is_finite = |it: &Transform<f64>| {
                (it.translation.sum() + it.rotation.coords.sum() + it.scale.sum()).is_finite()
            };
            locals
                .map(|(local, joint)| if is_finite(&local) { local } else { *joint.rest() })
                .collect()
        };
        let mut input = widened(frame.input());
        if before != placement {
            let back = Placement::new(
                placement.point_to_model::<f64>(Point3::origin()),
                placement.rotation_to_model::<f64>(UnitQuaternion::identity()),
            );
            let back = back.with_scale(Vector3::repeat(
                placement.direction_to_model::<f64>(Vector3::x()).norm(),
            ));
            [before, back].into_iter().for_each(|it| place_roots(&info.skeleton, &mut input, it));
        }
        let (others, mut crowd) =
            (if has_ik { frame.crowd_solved() } else { frame.crowd_input() }, Vec::new());
        player.scene().skeleton().model_pose_batch(others, &mut crowd);
        let probes = frame.probes().iter().enumerate();
        let mut moment = Self {
            index: frame.index(),
            solved: match shown {
                Shown::Input => input.clone(),
                Shown::Solved => widened(frame.solved()),
                Shown::Recorded => widened(frame.recorded().unwrap_or(frame.solved())),
            },
            model: Vec::new(),
            morphs: frame.morphs().into(),
            layers: frame.animator().map(LayersState::new).unwrap_or_default(),
            goals: Vec::new(),
            parts: frame.parts().filter(|_| has_ik).collect(),
            feet: frame.feet().map(|foot| FootState::new(foot, placement)).collect(),
            climb: frame.climb().map(|state| ClimbState::new(state, player.scene().skeleton())),
            rays: probes
                .map(|(index, probe)| Ray::new(probe, frame.probe_is_guessed(index)))
                .collect(),
            crowd: crowd.iter().map(|joint| joint.position().map(T::widen)).collect(),
            notes: frame.notes().into(),
            problem: frame.problem().map(Into::into),
            input,
            placement,
        };
        info.skeleton.model_pose(&moment.solved, &mut moment.model);
        let skeleton = player.scene().skeleton();
        for solve in (0..info.solves.len()).filter(|_| has_ik) {
            let goals = frame.goals(solve).zip(frame.reports(solve));
            for (goal, (placed, report)) in goals.enumerate() {
                let state = moment.state(GoalId { solve, goal }, &placed, report, info, skeleton);
                moment.goals.push(state);
            }
        }
        moment
    }

    pub fn at(&self, joint: usize) -> Point3<f64> {
        self.model[joint].position()
    }

    pub fn goal(&self, id: GoalId) -> Option<&GoalState> {
        self.goals.iter().find(|goal| goal.id == id)
    }

    fn state<T: Real>(
        &self,
        id: GoalId,
        placed: &PlacedGoal<T>,
        report: &Report<T>,
        info: &SceneInfo,
        skeleton: &Skeleton<T>,
    ) -> GoalState {
        let (chain, joint) = (info.chain(id), &self.model[placed.joint]);
        let finite = |at: Option<Point3<T>>| {
            at.map(|at| at.map(T::widen)).filter(|at| at.coords.sum().is_finite())
        };
        let length: f64 =
            chain.windows(2).map(|bone| (self.at(bone[1]) - self.at(bone[0])).norm()).sum();
        let goal = placed.goal.cast::<f64>();
        let mut state = GoalState {
            id,
            joint: placed.joint,
            root: self.at(chain[0]),
            pivot: self.at(info.branch(id)[0]),
            tip: joint.point(goal.offset),
            aim: goal.aim.and_then(|(axis, _)| joint.direction(axis).try_normalize(0.0)),
            reach: info.skeleton.reach(&self.solved, chain[0], placed.joint).unwrap_or_default(),
            length: if length.is_normal() { length } else { info.size },
            unsmoothed: finite(placed.unsmoothed),
            position: finite(placed.goal.point()),
            rotation: goal.rotation.map(|it| UnitQuaternion::new_normalize(*it)),
            anchor: placed.anchor.matrix().fixed_view::<3, 3>(0, 0).map(T::widen),
            pole: None,
            distance: report.distance().widen(),
            degrees: report.angle().widen().to_degrees(),
            iterations: report.iterations(),
            miss: report.miss().map(|miss| info.shortened(&miss.explain(skeleton).to_string())),
            culprit: report.miss().and_then(|miss| miss.joint()),
            weak_pole: report.pole_is_weak(),
            blocked_pole: report.pole_is_blocked(),
            is_swinging: report.is_swinging_over(),
        };
        let heading = || {
            state.rotation.unwrap_or_else(|| {
                info.skeleton.model_transform(&self.input, placed.joint).rotation()
            })
        };
        let pole = goal.pole.map(|pole| match pole {
            Pole::Point(value) => {
                PoleState { at: value.into(), key: "pole", value, to_file: Matrix3::identity() }
            }
            Pole::Direction(way) => state.direction("pole_direction", way, Default::default()),
            Pole::FromTip(way) => state.direction("pole_from_tip", way, heading()),
        });
        state.pole = pole.filter(|pole| pole.at.coords.sum().is_finite());
        state
    }
}

impl GoalState {
    /// Where the goal is, or for one that has only a rotation, its tip.
    pub fn place(&self) -> Point3<f64> {
        self.position.unwrap_or(self.tip)
    }

    /// Where a pole that is a direction is drawn from.
    pub fn middle(&self) -> Point3<f64> {
        self.pivot.lerp(&self.place(), 0.5)
    }

    fn direction(
        &self,
        key: &'static str,
        value: Vector3<f64>,
        frame: UnitQuaternion<f64>,
    ) -> PoleState {
        let scale = self.length * 0.35 / value.norm();
        let at = self.middle() + frame * value * scale;
        let to_file = frame.inverse().to_rotation_matrix().into_inner() / scale;
        PoleState { at, key, value, to_file }
    }
}
