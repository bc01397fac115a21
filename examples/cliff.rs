//! Takes your own character from the floor to the top of a bare cliff: `cargo run --example cliff -- [FILE]`.

use ik::{
    Placement,
    character::CharacterRig,
    climb::{Crag, Heading},
    feet::{Motion, standing},
    ground::TriangleMesh,
    nalgebra::{Point3, Vector3},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1);
    let file = ik_formats::Rig::<f32>::open(file.as_deref().unwrap_or("examples/walk.bvh"))?;
    let body = standing(&file.skeleton, &file.body()?)?;
    let mut rig = CharacterRig::new(&file.skeleton, &body)?;
    let (mut hero, mut climber) = (rig.character(), rig.climber()?);

    // A floor, a face and a top, sized by the leg, just ahead of the character. A game gives its physics instead.
    let leg = rig.planter().ok_or("it has no legs")?.leg_length();
    let [up, ahead] = [body.up(), body.forward()].map(|it| it.cast::<f64>().into_inner());
    let corner = |[along, height]: [f64; 2], side: f64| {
        Point3::from(
            up * f64::from(body.floor())
                + (ahead * along + up * height + up.cross(&ahead) * side) * leg,
        )
    };
    let profile = [[-3.0, 0.0], [0.45, 0.0], [0.45, 4.0], [3.0, 4.0]];
    let mut cliff = TriangleMesh::new(profile.windows(2).flat_map(|edge| {
        let [a, b, c, d] =
            [(0, -3.0), (1, -3.0), (1, 3.0), (0, 3.0)].map(|(end, side)| corner(edge[end], side));
        [[a, b, c], [a, c, d]]
    }));

    let mut placement = Placement::default();
    climber.set_placement(placement);
    climber.get_on(Crag::new(&mut cliff, up, &[]), body.pose(), Vector3::zeros())?;
    climber.set_speed(Some(0.5 * leg as f32));
    climber.set_heading(Heading::stick(0.0, 1.0));
    for frame in 0.. {
        let mut pose = body.pose().clone(); // each frame: your animated pose
        let motion = Motion::new(placement, 1.0 / 60.0);
        rig.update_climbing(
            &mut hero,
            &mut climber,
            &mut pose,
            motion,
            Crag::new(&mut cliff, up, &[]),
        );
        placement = climber.placement(); // draw the pose here
        let seconds = f64::from(frame) / 60.0;
        let height = placement.point_to_world::<f64>(Point3::origin()).coords.dot(&up) / leg;
        if let Some(rest) = climber.rest() {
            println!("{seconds:5.2} s: {height:.2} legs up, {}", rest.explain(&file.skeleton));
            break;
        } else if frame % 60 == 0 {
            println!(
                "{seconds:5.2} s: {height:.2} legs up, {:?}",
                climber.contacts().collect::<Vec<_>>()
            );
        }
    }
    Ok(())
}
