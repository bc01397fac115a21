//! Hangs a rope between two points, sagging toward a pole.

use ik::{Fabrik, Goal, Joint, Skeleton, Transform};

fn main() -> Result<(), ik::Error> {
    let link = |index: usize| {
        let length = if index == 0 { 0.0_f32 } else { 0.25 };
        Joint::new(
            format!("rope_{index}"),
            index.checked_sub(1),
            Transform::from_translation([length, 0.0, 0.0]),
        )
    };
    let skeleton = Skeleton::new((0..9).map(link))?;
    let mut rope = Fabrik::new(&skeleton, 0, 8)?;

    let mut pose = skeleton.rest_pose();
    let report = rope.solve(&mut pose, Goal::at([1.6, 0.0, 0.0]).pole_direction([0.0, -1.0, 0.0]));
    println!("{:.4} from the goal after {} iterations", report.distance(), report.iterations());

    let mut model = Vec::new();
    skeleton.model_pose(&pose, &mut model);
    for (joint, at) in skeleton.joints().iter().zip(model) {
        println!("{}: x {:5.2}, y {:5.2}", joint.name(), at.position().x, at.position().y);
    }
    Ok(())
}
