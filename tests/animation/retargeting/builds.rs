//! People of several builds, whose joints' axes are the world's, so that a test can pose them by hand.

use ik::Limit;
use support::{Rig, Rotation};

use super::*;

pub const SIDES: [(&str, f64); 2] = [("Left", 1.0), ("Right", -1.0)];
pub const ANKLE: f64 = 0.08;

/// In a T-pose. The lengths are a thigh's, a shin's, half an arm's and half the shoulders' width.
pub fn person([thigh, shin, arm, shoulder]: [f64; 4]) -> Rig {
    let (mut rig, free) = (Rig::default(), Limit::Unlimited);
    let root = rig.add("root", None, Vector::zeros(), free);
    let hips = rig.add("Hips", Some(root), Y * (thigh + shin + ANKLE + 0.05), free);
    let spine = rig.add("Spine", Some(hips), Y * 0.12, free);
    let chest = rig.add("Chest", Some(spine), Y * 0.2, free);
    let neck = rig.add("Neck", Some(chest), Y * 0.24, free);
    rig.add("Head", Some(neck), Y * 0.1, free);
    for (side, out) in SIDES {
        let arm = [
            ("Arm", X * shoulder * out + Y * 0.19),
            ("ForeArm", X * arm * out),
            ("Hand", X * arm * out),
        ];
        let leg = [
            ("UpLeg", X * 0.09 * out - Y * 0.05),
            ("Leg", -Y * thigh),
            ("Foot", -Y * shin),
            ("Toe", Z * 0.14 - Y * 0.06),
        ];
        for (top, limb) in [(chest, &arm[..]), (hips, &leg[..])] {
            limb.iter().fold(top, |above, (name, way)| {
                rig.add(&format!("{side}{name}"), Some(above), *way, free)
            });
        }
    }
    rig
}

pub const USUAL: [f64; 4] = [0.44, 0.42, 0.28, 0.19];
pub const ODD: [f64; 4] = [0.22, 0.3, 0.24, 0.27];

impl Figure {
    pub fn of(skeleton: Skeleton, clips: Vec<Clip>) -> Self {
        let mut rig = ik_formats::Rig::from(skeleton);
        rig.clips = clips.clone().into();
        Self { body: rig.body().unwrap(), skeleton: rig.skeleton, clips }
    }

    pub fn built(rig: &Rig) -> Self {
        Self::of(rig.skeleton(), Vec::new())
    }

    pub fn joint(&self, name: &str) -> usize {
        self.skeleton.find(name).unwrap()
    }

    pub fn place(&self, pose: &Pose, name: &str) -> Vector {
        self.at(pose, self.joint(name))
    }

    /// With its hips at a height, and the joints of these names turned: on both sides, as in a mirror, if there are two.
    pub fn posed(&self, height: Option<f64>, turns: &[(&str, Rotation)]) -> Pose {
        let mut pose = self.skeleton.rest_pose();
        height.into_iter().for_each(|it| pose[self.joint("Hips")].translation.y = it as f32);
        for (name, rotation) in turns {
            for (side, out) in SIDES.into_iter().chain([("", 1.0)]) {
                let own = Rotation::new(
                    rotation.scaled_axis().component_mul(&Vector::new(1.0, out, out)),
                );
                self.skeleton
                    .find(&format!("{side}{name}"))
                    .into_iter()
                    .for_each(|it| pose[it].rotation = own.cast());
            }
        }
        pose
    }

    pub fn following(&self, source: &Figure, given: &Pose) -> Pose {
        let mut pose = self.skeleton.rest_pose();
        Retargeter::new(source.actor(), self.actor()).unwrap().pose(given, &mut pose);
        pose
    }

    /// Sixty poses a second.
    pub fn frames(&self, clip: &Clip) -> Vec<Pose> {
        (0..=(clip.duration() * 60.0).round() as u32)
            .map(|it| sampled(&self.skeleton, clip, f64::from(it) / 60.0))
            .collect()
    }
}

/// The built-in humanoid in two strides of its walk, which travels at this share of its own speed and turns by so many
/// degrees a second.
pub fn strolling(pace: f64, turning: f64) -> Figure {
    let (walk, mut at) = (PERSON.clip("Walk"), Vector::zeros());
    let lap = f64::from(walk.duration());
    let clip = baked(&PERSON.skeleton, "stroll", 2.0 * lap, |seconds, pose| {
        walk.sample((seconds % lap) as f32, pose);
        let heading = turn(Y, turning * seconds);
        pose[0].translation = heading.cast() * pose[0].translation + at.cast();
        pose[0].rotation = heading.cast() * pose[0].rotation;
        at += turn(Y, turning * (seconds + 1.0 / 120.0)) * Z * 1.1 * pace / 60.0;
    });
    Figure { clips: vec![clip], ..PERSON.clone() }
}

pub fn retargeted(source: &Figure, target: &Figure) -> Clip {
    Retargeter::new(source.actor(), target.actor()).unwrap().clip(&source.clips[0], ..).unwrap()
}
