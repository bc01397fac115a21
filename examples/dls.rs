//! One hand reaches farther and farther, while the other keeps hold of a rail.

use ik::{Dls, DlsGoal, Joint, Limit, Skeleton, Transform};

fn main() -> Result<(), ik::Error> {
    let at = |x: f32, y: f32| Transform::from_translation([x, y, 0.0]);
    let skeleton = Skeleton::new([
        Joint::new("pelvis", None, at(0.0, 1.0)).with_limit(Limit::Free),
        Joint::new("chest", Some(0), at(0.0, 0.4)).with_stiffness(0.5),
        Joint::new("elbow_l", Some(1), at(0.45, 0.0)),
        Joint::new("hand_l", Some(2), at(0.3, 0.0)),
        Joint::new("elbow_r", Some(1), at(-0.45, 0.0)),
        Joint::new("hand_r", Some(4), at(-0.3, 0.0)),
    ])?;
    let mut body = Dls::new(&skeleton, 0, &[3, 5])?;

    let rail = DlsGoal::at([0.5, 1.2, 0.3]).priority(1);
    for x in [-0.5, -0.9, -1.3] {
        let reports = body.solve(&mut skeleton.rest_pose(), &[rail, DlsGoal::at([x, 1.4, 0.3])]);
        let reach =
            reports[1].miss().map_or("reached".into(), |miss| miss.explain(&skeleton).to_string());
        println!("x = {x}: on the rail: {}; the other hand: {reach}", reports[0].reached());
    }
    Ok(())
}
