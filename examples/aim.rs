//! A head follows a point round to one side, with help from the neck and the chest.

use ik::{Aim, AimGoal, Joint, Limit, Skeleton, Transform};

const AHEAD: [f32; 3] = [0.0, 0.0, 1.0];
const UP: [f32; 3] = [0.0, 1.0, 0.0];

fn main() -> Result<(), ik::Error> {
    let joint = |name, parent, twist: f32| {
        let limit = Limit::ball(UP, 25_f32.to_radians(), -twist.to_radians()..=twist.to_radians());
        Joint::new(name, parent, Transform::from_translation([0.0, 0.15, 0.0])).with_limit(limit)
    };
    let skeleton = Skeleton::new([
        joint("chest", None, 20.0).with_stiffness(0.6),
        joint("neck", Some(0), 35.0),
        joint("head", Some(1), 45.0),
    ])?;
    let mut gaze = Aim::new(&skeleton, 0, 2)?;

    for degrees in [30_f32, 60.0, 90.0, 140.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let goal =
            AimGoal::new(AHEAD, [3.0 * sin, 0.55, 3.0 * cos]).up(UP, UP).offset([0.0, 0.1, 0.08]);
        let mut pose = skeleton.rest_pose();
        let report = gaze.solve(&mut pose, goal);
        let turns: Vec<f32> =
            pose.iter().map(|local| local.rotation.angle().to_degrees().round()).collect();
        let miss = report.miss().map(|miss| format!("; {}", miss.explain(&skeleton)));
        println!("{degrees}°: the joints turn {turns:?}{}", miss.unwrap_or_default());
    }
    Ok(())
}
