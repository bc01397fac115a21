//! The built-in rigs' clips, made from a path for each foot. They walk in place along Z.

use std::f64::consts::{PI, TAU};

use ik::{
    Goal, Pose, Real, Skeleton, TwoBone,
    nalgebra::{UnitQuaternion, Vector3},
};
use ik_anim::{Baker, Clip};

const FPS: f64 = 60.0;

pub(crate) struct Cycle {
    name: &'static str,
    frames: usize,
    /// Metres in one cycle.
    stride: f64,
    /// The share of the cycle for which a foot is down.
    duty: f64,
    lift: f64,
    /// The foot's pitch as it lands and as it leaves, in degrees. Positive raises the heel.
    pitch: [f64; 2],
    /// How far behind its place at rest the middle of a foot's stance is.
    lag: f64,
    /// The joints of each leg, the phase at which it lands, and the way that its knee points.
    legs: &'static [([&'static str; 4], f64, f64)],
    /// Poses everything else at a phase.
    body: fn(&mut Poser, f64),
}

const BIPED: &[([&str; 4], f64, f64)] = &[
    (["hip_l", "knee_l", "foot_l", "toe_l"], 0.0, 1.0),
    (["hip_r", "knee_r", "foot_r", "toe_r"], 0.5, 1.0),
];

pub(super) const HUMANOID: &[Cycle] = &[
    Cycle {
        name: "Walk",
        frames: 66,
        stride: 1.21,
        duty: 0.6,
        lift: 0.035,
        pitch: [-14.0, 42.0],
        lag: 0.075,
        legs: BIPED,
        body: walk,
    },
    Cycle { frames: 180, ..still("Idle", breathe) },
    Cycle {
        name: "Run",
        frames: 40,
        stride: 2.0,
        duty: 0.33,
        lift: 0.2,
        pitch: [-4.0, 58.0],
        lag: 0.15,
        legs: BIPED,
        body: run,
    },
    still("Aim", |poser, _| poser.aim(0.0, 0.0)),
    still("AimLeft", |poser, _| poser.aim(60.0, 0.0)),
    still("AimRight", |poser, _| poser.aim(-60.0, 0.0)),
    still("AimUp", |poser, _| poser.aim(0.0, 35.0)),
    still("AimDown", |poser, _| poser.aim(0.0, -35.0)),
];

/// One pose of a biped that stands.
const fn still(name: &'static str, body: fn(&mut Poser, f64)) -> Cycle {
    Cycle {
        name,
        frames: 0,
        stride: 0.0,
        duty: 1.0,
        lift: 0.0,
        pitch: [0.0; 2],
        lag: 0.0,
        legs: BIPED,
        body,
    }
}

pub(super) const DOG: &[Cycle] = &[Cycle {
    name: "Walk",
    frames: 54,
    stride: 0.6,
    duty: 0.64,
    lift: 0.04,
    pitch: [0.0, 24.0],
    lag: 0.01,
    legs: &[
        (["thigh_l", "shin_l", "foot_l", "toe_l"], 0.0, 1.0),
        (["upper_arm_l", "forearm_l", "hand_l", "paw_l"], 0.22, -1.0),
        (["thigh_r", "shin_r", "foot_r", "toe_r"], 0.5, 1.0),
        (["upper_arm_r", "forearm_r", "hand_r", "paw_r"], 0.72, -1.0),
    ],
    body: amble,
}];

struct Poser<'a> {
    skeleton: &'a Skeleton<f64>,
    pose: Pose<f64>,
}

impl Poser<'_> {
    fn joint(&self, name: &str) -> usize {
        self.skeleton.find(name).expect("a cycle names joints of its own rig")
    }

    /// By degrees about Z, then X, then Y.
    fn rotate(&mut self, name: &str, [x, y, z]: [f64; 3]) {
        let (joint, about) = (self.joint(name), |axis, degrees: f64| {
            UnitQuaternion::from_axis_angle(&axis, degrees.to_radians())
        });
        self.pose[joint].rotation =
            about(Vector3::y_axis(), y) * about(Vector3::x_axis(), x) * about(Vector3::z_axis(), z);
    }

    fn shift(&mut self, name: &str, by: [f64; 3]) {
        let joint = self.joint(name);
        self.pose[joint].translation += Vector3::from(by);
    }

    /// `swing` is the left arm's, in degrees backward.
    fn hang_arms(&mut self, swing: f64) {
        for (side, sign) in [("l", 1.0), ("r", -1.0)] {
            self.rotate(&format!("shoulder_{side}"), [4.0 + swing * sign, 0.0, -80.0 * sign]);
            self.rotate(&format!("elbow_{side}"), [0.0, -sign * (22.0 - 0.6 * swing * sign), 0.0]);
        }
    }

    /// With both hands out in front, so many degrees to the left and upward.
    fn aim(&mut self, yaw: f64, pitch: f64) {
        self.shift("pelvis", [0.0, -0.012, 0.01]);
        self.rotate("spine", [0.0, 0.4 * yaw, 0.0]);
        self.rotate("chest", [-0.3 * pitch, 0.6 * yaw, 0.0]);
        self.rotate("neck", [-0.5 * pitch, 0.0, 0.0]);
        for (side, sign) in [("l", 1.0), ("r", -1.0)] {
            self.rotate(
                &format!("shoulder_{side}"),
                [0.0, -95.0 * sign, (0.7 * pitch - 5.0) * sign],
            );
            self.rotate(&format!("elbow_{side}"), [0.0, -24.0 * sign, 0.0]);
        }
    }
}

fn walk(poser: &mut Poser, phase: f64) {
    let (ahead, aside) = ((TAU * phase).cos(), (TAU * (phase - 0.05)).sin());
    poser
        .shift("pelvis", [0.015 * aside, -0.041 - 0.017 * (2.0 * TAU * (phase - 0.02)).cos(), 0.0]);
    poser.rotate("pelvis", [2.0, -5.0 * ahead, 1.5 * aside]);
    poser.rotate("spine", [1.0, 4.0 * ahead, -1.5 * aside]);
    poser.rotate("chest", [0.0, 5.0 * ahead, 0.0]);
    poser.rotate("neck", [0.0, -4.0 * ahead, 0.0]);
    poser.hang_arms(17.0 * ahead);
}

fn run(poser: &mut Poser, phase: f64) {
    let (ahead, bounce) = ((TAU * (phase + 0.08)).cos(), (2.0 * TAU * (phase - 0.17)).cos());
    poser.shift("pelvis", [0.01 * (TAU * phase).sin(), -0.06 - 0.025 * bounce, 0.0]);
    poser.rotate("pelvis", [7.0, -7.0 * ahead, 0.0]);
    poser.rotate("spine", [3.0, 8.0 * ahead, 0.0]);
    poser.rotate("chest", [0.0, 9.0 * ahead, 0.0]);
    poser.rotate("neck", [-7.0, -10.0 * ahead, 0.0]);
    for (side, sign) in [("l", 1.0), ("r", -1.0)] {
        poser.rotate(&format!("shoulder_{side}"), [12.0 + 32.0 * ahead * sign, 0.0, -76.0 * sign]);
        poser.rotate(&format!("elbow_{side}"), [0.0, -sign * (88.0 - 14.0 * ahead * sign), 0.0]);
    }
}

fn breathe(poser: &mut Poser, phase: f64) {
    let breath = (TAU * phase).sin();
    poser.shift("pelvis", [0.008 * breath, -0.012, 0.01]);
    poser.rotate("chest", [breath, 0.0, 0.0]);
    poser.hang_arms(0.0);
}

fn amble(poser: &mut Poser, phase: f64) {
    let (sway, nod) = ((TAU * phase).cos(), (2.0 * TAU * phase).cos());
    poser.shift("pelvis", [0.0, -0.03 - 0.005 * nod, 0.0]);
    poser.rotate("pelvis", [0.0, -3.0 * sway, 0.0]);
    poser.rotate("spine", [0.0, 4.0 * sway, 0.0]);
    poser.rotate("neck", [3.0 * nod, -sway, 0.0]);
    poser.rotate("tail", [0.0, 14.0 * sway, 0.0]);
    poser.rotate("tail_2", [0.0, 12.0 * (TAU * phase).sin(), 0.0]);
}

fn ease(share: f64) -> f64 {
    0.5 - 0.5 * (PI * share.clamp(0.0, 1.0)).cos()
}

impl Cycle {
    /// At a phase since it landed: how far a foot is from its place at rest, and its pitch.
    fn foot(&self, phase: f64) -> (Vector3<f64>, f64) {
        let swing = if phase > self.duty { (phase - self.duty) / (1.0 - self.duty) } else { 0.0 };
        let ahead = self.stride * (0.5 * self.duty - phase + ease(swing)) - self.lag;
        let [landing, leaving] = self.pitch;
        // The heel rises through the last 45% of a stance.
        let (rising, peak) = (0.55 * self.duty, self.duty + 0.07);
        let pitch = match phase < peak {
            true => {
                landing * (1.0 - ease(phase / 0.12))
                    + leaving * ease((phase - rising) / (peak - rising)).powi(2)
            }
            false => leaving + (landing - leaving) * ease((phase - peak) / (1.0 - peak)),
        };
        (Vector3::new(0.0, self.lift * (PI * swing).sin().powi(2), ahead), pitch.to_radians())
    }

    fn clip<T: Real>(&self, skeleton: &Skeleton<f64>) -> Clip<T> {
        let rest = skeleton.rest_pose();
        let narrowed = |pose: &Pose<f64>| pose.iter().map(|local| local.cast()).collect::<Vec<_>>();
        let mut baker = Baker::new(&narrowed(&rest), FPS);
        let mut poser = Poser { skeleton, pose: rest.clone() };
        let solver = |(names, ..): &([&str; 4], f64, f64)| {
            let [hip, knee, ankle, toe] = names.map(|name| poser.joint(name));
            (
                TwoBone::new(skeleton, hip, knee, ankle).expect("a cycle's legs are limbs"),
                [ankle, toe],
            )
        };
        let mut solvers: Vec<_> = self.legs.iter().map(solver).collect();
        for frame in 0..=self.frames {
            let phase = (frame as f64 / self.frames.max(1) as f64).fract();
            poser.pose.clone_from(&rest);
            (self.body)(&mut poser, phase);
            for (&(_, landing, knee), (solver, joints)) in self.legs.iter().zip(&mut solvers) {
                let [ankle, toe] =
                    joints.map(|joint| skeleton.model_transform(&rest, joint).position());
                let (offset, pitch) = self.foot((phase - landing).rem_euclid(1.0));
                let [rotate, heel_rise] = [pitch, pitch.max(0.0)]
                    .map(|it| UnitQuaternion::from_axis_angle(&Vector3::x_axis(), it));
                let goal = Goal::at(toe + heel_rise * (ankle - toe) + offset).rotation(rotate);
                solver.solve(&mut poser.pose, goal.pole_direction([0.0, 0.0, knee]));
                poser.pose[joints[1]].rotation = heel_rise.inverse();
            }
            baker.push(&narrowed(&poser.pose));
        }
        baker.finish(self.name)
    }
}

pub(crate) fn clips<T: Real>(cycles: &[Cycle], skeleton: &Skeleton<T>) -> Vec<Clip<T>> {
    let skeleton = skeleton.cast().expect("f64 holds any skeleton");
    cycles.iter().map(|cycle| cycle.clip(&skeleton)).collect()
}
