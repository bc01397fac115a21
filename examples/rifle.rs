//! Walks a character up stairs with a rifle, watching a drone: `cargo run --example rifle -- FILE [CLIP]`.

use ik::{Placement, Side, character::*, feet::Motion, ground::HeightFunction, nalgebra::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |index| std::env::args().nth(index);
    let file = ik_formats::Rig::<f64>::open(argument(1).unwrap_or("examples/walk.bvh".into()))?;
    let clip = file.clips.iter().find(|clip| argument(2).is_none_or(|name| clip.name() == name));
    let (clip, body) = (clip.ok_or("the file has no such clip")?, file.body()?);
    let mut rig = CharacterRig::new(&file.skeleton, &body)?;
    let planter = rig.planter().ok_or("it has no legs")?;
    let (gait, leg, mut hero) = (clip.gait(planter)?, planter.leg_length(), rig.character());

    // The rifle lies along the right forearm, and the left hand holds it ahead of the right.
    let ([_, arm], Some(chest)) = (body.arms(), rig.chest()) else { Err("it is no person")? };
    let [trunk, elbow, hand] =
        [chest, arm.mid(), arm.end()].map(|it| file.skeleton.model_transform(body.pose(), it));
    let (up, ahead) = (*body.up(), *body.forward());
    let grip = trunk.inverse_direction((ahead * 0.2 - up * 0.1) * leg).ok_or("it has no size")?;
    let barrel = hand.inverse_direction(hand.position() - elbow.position()).unwrap_or_default();
    hero.hand(Side::Right).hold(Target::on_joint(chest, grip));
    hero.hand(Side::Left).hold(Target::on_joint(arm.end(), barrel * 0.6));

    let stairs = |at: Point3<f64>| (at.coords.dot(&ahead) / (0.4 * leg)).floor() * 0.18 * leg;
    for seconds in (0..180).map(|frame| f64::from(frame) / 60.0) {
        let (mut pose, travel) = (file.skeleton.rest_pose(), gait.velocity() * seconds);
        clip.sample(clip.wrap(seconds).1, &mut pose);
        let motion = Motion::new(Placement::at(travel + up * stairs(travel.into())), 1.0 / 60.0);
        hero.look_at((ahead * 6.0 + up * 4.0 + up.cross(&ahead) * 3.0 * seconds.cos()) * leg);

        let ground = HeightFunction::new(up, stairs);
        let report = rig.update(&mut hero, &mut pose, motion.gait(&gait, seconds), ground);
        let gaze = report.gaze().map_or(f32::NAN, |it| it.angle().to_degrees());
        let left = report.hand(Side::Left).map_or(f64::NAN, |it| it.distance());
        println!("{seconds:.2} s: the gaze is {gaze:.1}° off, and the left hand {left:.4}");
    }
    Ok(())
}
