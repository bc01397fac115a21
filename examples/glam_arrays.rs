//! Solves in place on an engine's own glam arrays: one character in the world, then a crowd.
//!
//! It needs `glam = "0.33"`, and the `glam` feature of `ik`.

use glam::{DQuat, DVec3, Quat, Vec3};
use ik::{
    Goal, Joint, LocalPose, Placement, Report, Skeleton, Transform, TwoBone,
    nalgebra::{UnitQuaternion, Vector3},
};

/// The engine's pose: an array for each part, in the engine's own joint order.
#[derive(Clone)]
struct EnginePose {
    translations: Vec<Vec3>,
    rotations: Vec<Quat>,
    scales: Vec<Vec3>,
}

impl LocalPose for EnginePose {
    fn joint_count(&self) -> usize {
        self.rotations.len()
    }

    fn local(&self, joint: usize) -> Transform {
        Transform::new(self.translations[joint], self.rotations[joint], self.scales[joint])
    }

    fn set_rotation(&mut self, joint: usize, rotation: UnitQuaternion<f32>) {
        self.rotations[joint] = rotation.into();
    }

    fn set_translation(&mut self, joint: usize, translation: Vector3<f32>) {
        self.translations[joint] = translation.into();
    }
}

const ANKLE: usize = 0;
const HIP: usize = 1;
const KNEE: usize = 2;

fn main() -> Result<(), ik::Error> {
    let joints = [("ankle", Some(KNEE)), ("hip", None), ("knee", Some(HIP))];
    let rest = EnginePose {
        translations: vec![Vec3::Y * -0.40, Vec3::Y * 0.9, Vec3::Y * -0.45],
        rotations: vec![Quat::IDENTITY; 3],
        scales: vec![Vec3::ONE; 3],
    };
    let joint = |(index, (name, parent))| Joint::new(name, parent, rest.local(index));
    let skeleton = Skeleton::new(joints.into_iter().enumerate().map(joint))?;
    let mut leg = TwoBone::new(&skeleton, HIP, KNEE, ANKLE)?;

    // A step that is 10 km from the world's origin, brought into the character's model space.
    let character = Placement::new(DVec3::X * 10_000.0, DQuat::from_rotation_y(1.0));
    let step = character.point_to_model(DVec3::new(10_000.2, 0.3, 0.1));
    let mut pose = rest.clone();
    let report = leg.solve(&mut pose, Goal::at(step).pole_direction(Vec3::Z));
    println!("reached: {}; the engine's knee is now {:.3}", report.reached(), pose.rotations[KNEE]);

    // The same leg of a thousand characters, on SIMD lanes.
    let mut crowd = vec![rest.clone(); 1000];
    let goal =
        |index: u16| Goal::at(Vec3::Y * (0.1 + 0.0004 * f32::from(index))).pole_direction(Vec3::Z);
    let goals: Vec<Goal> = (0..1000).map(goal).collect();
    let mut reports = vec![Report::default(); crowd.len()];
    leg.solve_batch(&mut crowd, &goals, &mut reports);
    println!("{} of the crowd reached", reports.iter().filter(|report| report.reached()).count());
    Ok(())
}
