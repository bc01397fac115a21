//! Solves a URDF arm for a position and a rotation, and prints its joint angles:
//! `cargo run --example robot_arm -- [FILE TIP]`.

use ik::{
    Budget, Dls, DlsGoal,
    nalgebra::{UnitQuaternion, Vector3},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (file, tip) = (std::env::args().nth(1), std::env::args().nth(2));
    let rig = ik_formats::Rig::<f64>::open(file.as_deref().unwrap_or("examples/arm.urdf"))?;
    let skeleton = &rig.skeleton;
    let tip = skeleton.find(tip.as_deref().unwrap_or("flange")).ok_or("no joint has that name")?;
    let mut arm = Dls::new(skeleton, skeleton.parents_first()[0], &[tip])?;

    // The search is local, so a cold one starts away from the stops, and may try again.
    let mut pose = skeleton.middle_pose();
    arm.set_budget(Budget::iterations(30).restarts(20));
    let down = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), std::f64::consts::PI);
    let report = arm.solve(&mut pose, &[DlsGoal::at([0.4, 0.2, 0.3]).rotation(down)])[0];
    if let Some(miss) = report.miss() {
        return Err(miss.explain(skeleton).to_string().into());
    }
    rig.mimics.iter().for_each(|mimic| mimic.apply(&mut pose));

    for (joint, local) in skeleton.joints().iter().zip(pose.iter()) {
        if let Some(coordinate) = joint.coordinate(local) {
            println!("{}: {coordinate:.4}", joint.name());
        }
    }
    Ok(())
}
