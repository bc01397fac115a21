//! Walks your own character up stairs: `cargo run --example stairs -- FILE [CLIP]`.

use ik::{Placement, feet::*, ground::HeightFunction, nalgebra::Point3};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (file, name) = (std::env::args().nth(1), std::env::args().nth(2));
    let rig = ik_formats::Rig::<f32>::open(file.as_deref().unwrap_or("examples/walk.bvh"))?;
    let clip = rig.clips.iter().find(|clip| name.as_ref().is_none_or(|name| clip.name() == name));
    let (clip, body) = (clip.ok_or("the file has no such clip")?, rig.body()?);
    let mut planter = Planter::new(&rig.skeleton, &body)?;
    let (gait, leg, up) = (clip.gait(&planter)?, planter.leg_length(), body.up().cast::<f64>());

    let way = gait.velocity().try_normalize(0.0).ok_or("the clip goes nowhere")?;
    let stairs = |at: Point3<f64>| (at.coords.dot(&way) / (0.4 * leg)).floor() * 0.18 * leg;
    let in_place = !gait.has_root_motion();
    for seconds in (0..240).map(|frame| f64::from(frame) / 60.0) {
        let mut pose = rig.skeleton.rest_pose();
        clip.sample(if in_place { clip.wrap(seconds).1 } else { seconds as f32 }, &mut pose);

        // What a game's capsule does: it moves on, and snaps to the ground under the hips.
        let travel = gait.velocity() * if in_place { seconds } else { 0.0 };
        let hip = rig.skeleton.model_transform(&pose, body.legs()[0].root()).position();
        let placement = Placement::at(travel + *up * stairs(hip.cast() + travel));

        let motion = Motion::new(placement, 1.0 / 60.0).gait(&gait, seconds);
        if let Some(trouble) = planter.update(&mut pose, motion, HeightFunction::new(*up, stairs)) {
            eprintln!("{trouble}");
        }
        for foot in planter.feet().filter(|foot| foot.footstep() == Some(Footstep::Landed)) {
            println!("{seconds:.2} s: a foot lands at {:.2}", foot.contact());
        }
    }
    Ok(())
}
