//! Walks any rig round a hill with no clip: `cargo run --example no-clip -- FILE`.

use ik::{Placement, feet::*, ground::HeightFunction, nalgebra::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1);
    let rig = ik_formats::Rig::<f64>::open(file.as_deref().unwrap_or("examples/walk.bvh"))?;
    let body = standing(&rig.skeleton, &rig.body()?)?;
    let mut planter = Planter::new(&rig.skeleton, &body)?;
    let (leg, up, forward) = (planter.leg_length(), body.up(), *body.forward());
    let hill = |at: Point3<f64>| 0.5 * leg * (0.5 * at.coords.dot(&forward) / leg).sin();

    let (mut at, dt) = (Vector3::zeros(), 1.0 / 60.0);
    for seconds in (0..480).map(|frame| f64::from(frame) * dt) {
        // The game moves the character as it likes. Here it gathers speed in a curve, and then stops.
        let heading = UnitQuaternion::from_axis_angle(&up, 0.4 * seconds.min(6.0));
        at += heading * forward * if seconds < 6.0 { 0.3 * seconds * leg * dt } else { 0.0 };
        let placement = Placement::new(at + *up * (hill(at.into()) - planter.floor()), heading);

        let (mut pose, motion) = (body.pose().clone(), Motion::new(placement, dt).generated());
        if let Some(trouble) = planter.update(&mut pose, motion, HeightFunction::new(*up, hill)) {
            eprintln!("{trouble}");
        }
        for (index, foot) in planter.feet().enumerate() {
            if foot.footstep() == Some(Footstep::Landed) {
                println!("{seconds:.2} s: foot {index} lands at {:.2}", foot.contact());
            }
        }
    }
    Ok(())
}
