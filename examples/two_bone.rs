//! Lifts a foot higher and higher, until the knee's stop is in the way.

use ik::{Goal, Joint, Limit, Skeleton, Transform, TwoBone};

fn main() -> Result<(), ik::Error> {
    let down = |length: f32| Transform::from_translation([0.0, -length, 0.0]);
    let hinge = Limit::hinge([1.0, 0.0, 0.0], 0.0..=120_f32.to_radians());
    let skeleton = Skeleton::new([
        Joint::new("hip", None, down(0.0)),
        Joint::new("knee", Some(0), down(0.45)).with_limit(hinge),
        Joint::new("ankle", Some(1), down(0.40)),
    ])?;
    let mut leg = TwoBone::new(&skeleton, 0, 1, 2)?;

    for height in [-0.9, -0.7, -0.5, -0.3] {
        let mut pose = skeleton.rest_pose();
        let report = leg.solve(&mut pose, Goal::at([0.0, height, 0.0]).pole([0.0, 0.0, 1.0]));
        match report.miss() {
            None => {
                println!("{height}: the knee bends {:.0}°", pose[1].rotation.angle().to_degrees())
            }
            Some(miss) => println!("{height}: {}", miss.explain(&skeleton)),
        }
    }
    Ok(())
}
