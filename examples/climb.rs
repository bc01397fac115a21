//! Takes your own character up a ladder: `cargo run --example climb -- [FILE]`.

use ik::{climb::*, nalgebra::Point3};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1);
    let rig = ik_formats::Rig::<f32>::open(file.as_deref().unwrap_or("examples/walk.bvh"))?;
    let body = rig.body()?;
    let skeleton = rig.skeleton.with_limits(rig.anatomical_limits(&body))?;
    let mut climber = Climber::new(&skeleton, &body)?;

    // Two holds on each of twelve rungs, sized by the leg, just ahead of the character.
    let at = |joint| skeleton.model_transform(body.pose(), joint).position();
    let (leg, up, ahead) =
        (body.legs().first().ok_or("it has no legs")?, *body.up(), *body.forward());
    let size = (at(leg.root()) - at(leg.end())).norm();
    let foot: Point3<f32> = at(body.pelvis().unwrap_or(0)) + (ahead * 0.4 - up) * size;
    let hold = |index: usize| {
        let side = up.cross(&ahead) * [0.22, -0.22][index % 2];
        Hold::at::<f32>(foot + (side + up * 0.33 * (index / 2) as f32 - ahead * 0.06) * size)
    };
    let holds: Vec<Hold> = (0..24).map(hold).collect();
    let wall = Wall::new::<f32>(foot, -ahead, up, &holds);

    climber.start_near(&wall, body.pose())?;
    climber.set_heading(Heading::to_hold(23));
    let (mut seconds, mut last_move) = (0.0, None);
    while climber.rest().is_none() {
        let mut pose = body.pose().clone(); // each frame: your animated pose
        climber.update(&mut pose, &wall, 1.0 / 60.0);
        if let Some(Move { limb, hold }) =
            climber.present_move().filter(|&it| last_move.replace(it) != Some(it))
        {
            println!(
                "{seconds:5.2} s: {} goes to hold {hold}",
                skeleton.joints()[climber.limbs()[limb]].name()
            );
        }
        seconds += 1.0 / 60.0;
    }
    climber.rest().iter().for_each(|rest| println!("{seconds:5.2} s: {}", rest.explain(&skeleton)));
    Ok(())
}
