//! Turns each of the target's joints as the source's is turned, with no IK.

use std::sync::Arc;

use ik::{Pose, Real, Transform};
use ik_smooth::slerp;

use super::{
    Rotation, Vector,
    map::{self, Drive},
    measure::Proportions,
    posed::{Posed, cast_into},
    ramp,
};
use crate::Error;

/// If two bodies' arms should hang less than this many radians apart, they get no spread.
const ALIKE: f64 = 0.07;
/// Between these heights of its wrist, a hand is less and less thought of as leaning on the floor with straight fingers.
const LEANING: [f64; 2] = [0.15, 0.35];

/// The two characters, and their poses in one frame.
#[derive(Clone, Debug)]
pub(super) struct Transfer {
    pub source: Posed,
    pub target: Posed,
    pub drives: Vec<Option<Drive>>,
    /// The arms that are paired, by their places among the source's limbs and the target's.
    pub arms: Vec<[usize; 2]>,
    /// How much farther out the target's arms hang, in radians.
    pub arm_spread: f64,
    /// For each of the target's joints, the rotation that this spread gives it.
    spreads: Vec<Rotation>,
    /// If the two have one rig, the pose that the real skeleton was given.
    given: Option<Pose<f64>>,
}

impl Transfer {
    /// With no `target`, it has the source's own rig.
    pub fn new(source: Proportions, target: Option<Proportions>) -> Result<Self, Error> {
        let source = Arc::new(source);
        let given = target.is_none().then(|| source.real_rest.clone());
        let drives = match &target {
            Some(target) => map::map(&source, target)?,
            None => (0..source.frames.len()).map(|joint| Some(Drive::Local(joint))).collect(),
        };
        let target = target.map_or_else(|| source.clone(), Arc::new);
        let shapes = target.shape.as_ref().zip(source.shape.as_ref());
        let stouter = shapes.map_or(0.0, |(own, other)| own.stoutness - other.stoutness);
        Ok(Self {
            arms: map::arms(&source, &target),
            arm_spread: stouter - stouter.clamp(-ALIKE, ALIKE),
            spreads: vec![Rotation::identity(); drives.len()],
            source: Posed::new(source),
            target: Posed::new(target),
            drives,
            given,
        })
    }

    pub fn is_onto_own_rig(&self) -> bool {
        self.given.is_some()
    }

    /// Takes a pose of the source's real skeleton. Joints that it lacks stay as they were.
    pub fn give<T: Real>(&mut self, pose: &[Transform<T>]) {
        let source = &mut self.source;
        match &source.own.proxy {
            Some(proxy) => _ = proxy.read(pose, &mut source.pose),
            None => cast_into(&mut source.pose, pose),
        }
        source.place();
        self.given.iter_mut().for_each(|given| cast_into(given, pose));
    }

    /// Writes the target's pose into one of its real skeleton.
    pub fn take<T: Real>(&mut self, pose: &mut [Transform<T>]) {
        let target = &mut self.target;
        match &target.own.proxy {
            Some(proxy) => {
                cast_into(pose, self.given.as_ref().unwrap_or(&target.own.real_standing));
                proxy.write(&mut target.pose, pose);
            }
            None => cast_into(pose, &target.pose),
        }
    }

    /// Gives the target the pose that the source has been given.
    pub fn follow(&mut self) {
        for place in 0..self.drives.len() {
            let joint = self.target.skeleton.parents_first()[place];
            self.target.pose[joint] = self.target.standing[joint];
            self.spreads[joint] =
                self.target.parent(joint).map(|it| self.spreads[it]).unwrap_or_default();
            match self.drives[joint] {
                Some(Drive::Local(from)) => {
                    self.target.pose[joint] = self.source.pose[from];
                    if self.arm_spread != 0.0 {
                        self.set_frame(joint, self.source.frame(from));
                    }
                }
                Some(Drive::Frame { from, share }) => {
                    let [first, second] = from.map(|it| self.source.frame(it));
                    self.set_frame(joint, slerp(first, second, share));
                }
                Some(Drive::Sliding(from)) => {
                    let source = &self.source;
                    let slid = source.pose[from].translation - source.standing[from].translation;
                    let slid = source.space.axes.inverse() * source.above(from).direction(slid);
                    self.target.shift(joint, slid / source.space.size);
                    self.set_frame(joint, self.source.frame(from));
                }
                None => {}
            }
            self.target.place_joint(joint);
        }
        if self.target.carrier.is_some() && !self.is_onto_own_rig() {
            let Self { source, target, .. } = self;
            let taller = target.ankle_height() - source.ankle_height();
            target.carry(source.hips() + Vector::y() * taller - target.hips());
            self.relax_fingers();
        }
    }

    /// A shoulder also turns its arm out of the body, if that hangs.
    fn set_frame(&mut self, joint: usize, frame: Rotation) {
        let target = &mut self.target;
        let arm = target.arms().iter().find(|arm| arm.root == joint);
        if let Some((arm, chest)) = arm.zip(target.chest) {
            let trunk = target.frame(chest);
            let hanging = (trunk.inverse() * frame * Vector::x() * arm.side).y.min(0.0).powi(2);
            self.spreads[joint] =
                Rotation::new(trunk * Vector::z() * (arm.side * self.arm_spread * hanging));
        }
        target.set_frame(joint, self.spreads[joint] * frame);
    }

    /// Curls the fingers that follow nothing.
    fn relax_fingers(&mut self) {
        let (own, target) = (self.target.own.clone(), &mut self.target);
        for &[from, to] in &self.arms {
            let share = ramp(self.source.at(self.source.limbs[from].end).y, LEANING);
            let knuckles = &own.hands[to - own.legs().len()].relaxed;
            for &(joint, curl) in knuckles.iter().filter(|it| self.drives[it.0].is_none()) {
                target.place_joint(joint);
                target.set_frame(joint, target.frame(joint) * Rotation::new(curl * share));
                target.place_joint(joint);
            }
        }
        target.place();
    }
}
