//! Solves a URDF arm for a position with its tool pointing down, and prints its joint angles:
//! `cargo run --example robot_arm -- [FILE TIP]`.

use ik::{Dls, DlsGoal};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (file, tip) = (std::env::args().nth(1), std::env::args().nth(2));
    let rig = ik_formats::Rig::<f64>::open(file.as_deref().unwrap_or("examples/arm.urdf"))?;
    let skeleton = &rig.skeleton;
    let tip =
        rig.find(tip.as_deref().unwrap_or("flange")).ok_or("no joint or link has that name")?;
    let mut arm = Dls::new(skeleton, skeleton.parents_first()[0], &[tip])?;

    // The tool's Z axis is to point down, at whatever yaw suits the arm.
    let goal = DlsGoal::at([0.4, 0.2, 0.3]).align([0.0, 0.0, 1.0], [0.0, 0.0, -1.0]);
    let mut pose = skeleton.rest_pose();
    let report = arm.solve(&mut pose, &[goal])[0];
    if let Some(miss) = report.miss() {
        return Err(miss.explain(skeleton).to_string().into());
    }

    for (joint, local) in skeleton.joints().iter().zip(pose.iter()) {
        if let Some(coordinate) = joint.coordinate(local) {
            println!("{}: {coordinate:.4}", joint.name());
        }
    }
    Ok(())
}
