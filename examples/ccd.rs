//! Curls a tail of limited vertebrae to a point, and watches each sweep get nearer.

use ik::{Ccd, Goal, Joint, Limit, Phase, Skeleton, Step, Transform};

fn main() -> Result<(), ik::Error> {
    let vertebra = |index: usize| {
        let rest = Transform::from_translation([0.0, 0.0, -0.1]);
        Joint::new(format!("tail_{index}"), index.checked_sub(1), rest).with_limit(Limit::ball(
            [0.0, 0.0, -1.0],
            35_f32.to_radians(),
            -0.2..=0.2,
        ))
    };
    let skeleton = Skeleton::new((0..9).map(vertebra))?;
    let mut tail = Ccd::new(&skeleton, 0, 8)?;
    tail.set_taper(0.3);

    // A sweep ends at the root.
    let mut watch = |step: &Step| {
        if step.phase() == Phase::Joint(0) {
            println!("sweep {}: {:.4} to go", step.iteration(), step.distance());
        }
    };
    let report =
        tail.solve_observed(&mut skeleton.rest_pose(), Goal::at([0.2, 0.45, -0.5]), &mut watch);
    println!("reached: {}", report.reached());
    Ok(())
}
