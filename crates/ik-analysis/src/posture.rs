//! What an animator sees in a pose, though no solver reports it: a body in the ground or in the air, a crouch, crossed legs,
//! and a joint that is bent off its hinge.

use ik::{
    Limb, ModelTransform, Real, Skeleton,
    climb::Rest,
    nalgebra::{Point3, Vector3},
};
use ik_scene::{Frame, Scene, Walk};

use crate::{
    Fault,
    suspects::{Owner, SuspectList, name, percent},
};

/// A hip or a knee that is so many legs deep in the ground is buried.
const BURIED: f64 = 0.05;
/// A body is in the air if no foot is within so many legs of the ground.
const AIRBORNE: f64 = 0.08;
/// A biped crouches if each knee that bears it is bent by so many degrees more than the animation's.
const CROUCH: f64 = 50.0;
/// Ankles that are so many legs apart in height are enough to explain that.
const UNLEVEL: f64 = 0.2;
/// Shins that come within so many legs of each other pass through each other.
const CROSSED: f64 = 0.04;
/// A joint is off its hinge if its lower bone leaves the hinge's plane by so many degrees more than the animation's does.
const OFF_HINGE: f64 = 20.0;

pub(super) struct Posture<T: Real> {
    /// The arms and the legs that bend about a known axis.
    hinged: Vec<(Limb, Vector3<T>)>,
    /// The model pose after IK, and before it.
    models: [Vec<ModelTransform<T>>; 2],
}

/// The degrees by which a limb is bent from straight, from its root, its middle joint and its end.
pub(super) fn bend([root, mid, end]: [Point3<f64>; 3]) -> f64 {
    (mid - root).angle(&(end - mid)).to_degrees()
}

/// The least distance between two bones, to within a sixteenth of the first.
fn gap([from, to]: [Point3<f64>; 2], [start, end]: [Point3<f64>; 2]) -> f64 {
    let to_other = |at: Point3<f64>| {
        let share =
            ((at - start).dot(&(end - start)) / (end - start).norm_squared()).clamp(0.0, 1.0);
        (at - start.lerp(&end, share)).norm()
    };
    (0..=8).map(|part| to_other(from.lerp(&to, f64::from(part) / 8.0))).fold(f64::MAX, f64::min)
}

impl<T: Real> Posture<T> {
    pub fn new(scene: &Scene<T>) -> Self {
        let body = scene.body();
        let limbs = body.arms().iter().chain(body.legs()).filter(|it| !it.is_one_bone());
        let hinged = limbs.filter_map(|limb| Some((limb.clone(), limb.hinge()?)));
        Self { hinged: hinged.collect(), models: Default::default() }
    }

    pub fn review(&mut self, frame: &Frame<T>, list: &mut SuspectList) {
        let skeleton = frame.scene().skeleton();
        for (model, pose) in self.models.iter_mut().zip([frame.solved(), frame.input()]) {
            skeleton.model_pose(pose, model);
        }
        self.off_hinges(frame.index(), skeleton, list);
        if let Some(walk) = frame.scene().walk().filter(|_| frame.feet().next().is_some()) {
            self.walker(frame, walk, list);
        }
        _ = stuck(frame, list);
    }

    /// A limb's three joints, after IK for `side` 0, and before it for 1.
    fn points(&self, limb: &Limb, side: usize) -> [Point3<f64>; 3] {
        [limb.root(), limb.mid(), limb.end()]
            .map(|joint| self.models[side][joint].position().map(T::widen))
    }

    fn off_hinges(&self, frame: usize, skeleton: &Skeleton<T>, list: &mut SuspectList) {
        for (index, (limb, hinge)) in self.hinged.iter().enumerate() {
            let Some(parent) = skeleton.joints()[limb.mid()].parent() else { continue };
            let [solved, input] = [0, 1].map(|side| {
                let ([_, mid, end], axis) =
                    (self.points(limb, side), self.models[side][parent].direction(*hinge));
                ((end - mid).angle(&axis.map(T::widen)).to_degrees() - 90.0).abs()
            });
            if solved - input > OFF_HINGE {
                let joint = name(skeleton, limb.mid());
                let words = || {
                    format!(
                        "{joint} is bent {solved:.0}° off its hinge: give it a hinge for a limit"
                    )
                };
                let size = 0.5 * (solved - input).to_radians();
                list.add(Fault::OffHinge, Owner::Body(index), (frame, limb.mid()), size, words);
            }
        }
    }

    fn walker(&self, frame: &Frame<T>, walk: &Walk<T>, list: &mut SuspectList) {
        let (skeleton, legs, length) = (frame.scene().skeleton(), walk.legs(), walk.leg_length());
        let mut add = |fault, joint, size, words: &dyn Fn() -> String| {
            list.add(fault, Owner::Body(0), (frame.index(), joint), size, words);
        };
        // A scene's model space is its world. A recording has no ground but its probes.
        let joints = legs.iter().flat_map(|leg| [leg.root(), leg.mid()]);
        let depths = joints.filter_map(|joint| {
            let at = self.models[0][joint].position().map(T::widen);
            Some((joint, walk.terrain().depth(at, 3.0 * length)? / length))
        });
        if let Some((joint, depth)) =
            depths.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 > BURIED)
        {
            let why = "the character was moved into it, or a step is higher than `step_height`";
            let words =
                || format!("{} is buried by {}: {why}", name(skeleton, joint), percent(depth));
            return add(Fault::Buried, joint, depth, &words);
        }

        // A foot hovers only while the clip has it down, so a jump or a run's flight does not count.
        let heights = frame.feet().filter_map(|foot| foot.errors.height);
        let lowest = heights.reduce(f64::min).unwrap_or(0.0) / length;
        if lowest > AIRBORNE && frame.feet().any(|foot| foot.errors.hover / length > AIRBORNE) {
            let why = "it is placed too high, or `max_crouch` keeps its hips up";
            let words = || format!("the body is in the air by {}: {why}", percent(lowest));
            add(Fault::Airborne, legs[0].root(), lowest + AIRBORNE, &words);
        }

        let [left, right] = legs else { return };
        let bearing = legs.iter().zip(frame.feet()).filter(|(_, foot)| foot.report.is_planted());
        let bends =
            bearing.map(|(leg, _)| (leg.mid(), [0, 1].map(|side| bend(self.points(leg, side)))));
        let least = bends.min_by(|(_, a), (_, b)| (a[0] - a[1]).total_cmp(&(b[0] - b[1])));
        if let Some((knee, [solved, input])) = least.filter(|(_, it)| it[0] - it[1] > CROUCH) {
            let words = || {
                let [left, right] = [left, right].map(|leg| self.points(leg, 0)[2]);
                let why = match (left - right).dot(&walk.terrain().up()).abs() / length {
                    apart if apart > UNLEVEL => {
                        format!("its feet are {} apart in height", percent(apart))
                    }
                    _ => "a foothold is low or far".into(),
                };
                format!(
                    "the body crouches, with {} at {solved:.0}° where the clip has {input:.0}°: {why}, so shorten its stride before this",
                    name(skeleton, knee)
                )
            };
            let [solved, input] = [solved, input].map(|it| (it.to_radians() / 2.0).cos());
            add(Fault::Crouch, knee, input - solved, &words);
        }

        let [solved, input] = [0, 1].map(|side| {
            let [[_, knee, ankle], [_, other_knee, other_ankle]] =
                [left, right].map(|leg| self.points(leg, side));
            gap([knee, ankle], [other_knee, other_ankle]) / length
        });
        if solved < CROSSED && input > 2.0 * CROSSED {
            let [first, second] = [left, right].map(|leg| name(skeleton, leg.mid()));
            let words = || {
                format!(
                    "the legs cross: the shins below {first} and {second} pass through each other"
                )
            };
            add(Fault::Crossed, left.mid(), input - solved, &words);
        }
    }
}

/// A climber that wants to go on, and cannot.
fn stuck<T: Real>(frame: &Frame<T>, list: &mut SuspectList) -> Option<()> {
    let state = frame.climb()?;
    let limb = match (state.wanted_move(), state.climber().rest()?) {
        (Some(step), _) => step.limb,
        (_, Rest::LostHold(limb)) => limb,
        (_, Rest::NoHold | Rest::Blocked) => 0,
        _ => return None,
    };
    let words = || {
        format!(
            "the climber is stuck: {}",
            state.explain(frame.scene().skeleton()).unwrap_or_default()
        )
    };
    list.add(
        Fault::Stuck,
        Owner::Body(0),
        (frame.index(), *state.climber().limbs().get(limb)?),
        1.0,
        words,
    );
    Some(())
}
