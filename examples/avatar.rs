//! Moves a whole body by the head and the hands of a capture: `cargo run --example avatar -- FILE`.

use ik::{Placement, Transform, character::*, ground::HeightFunction, nalgebra::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1);
    let source = ik_formats::Rig::<f64>::open(file.as_deref().unwrap_or("examples/walk.bvh"))?;
    let (body, clip) = (source.body()?, source.clips.first().ok_or("the file has no clip")?);
    let mut rig = AvatarRig::new(CharacterRig::new(&source.skeleton, &body)?)?;
    let mut avatar = rig.avatar();

    // A play space has +Y up and its floor at 0. This one lies on the capture's floor.
    let space = Placement::new(
        *body.up() * body.floor(),
        UnitQuaternion::face_towards(&body.forward(), &body.up()),
    );
    let (mut player, dt) = (body.pose().clone(), 1.0 / 90.0);
    for frame in 0..(clip.duration() / dt) as u32 {
        // A game would read these from its headset and its controllers.
        clip.sample(f64::from(frame) * dt, &mut player);
        for &device in &Device::ALL[..3] {
            let worn = Transform::from(rig.worn(device, &player));
            let position = space.point_to_model::<f64>(worn.translation);
            avatar.set(
                device,
                Placement::new(position, space.rotation_to_model::<f64>(worn.rotation)),
            );
        }

        let (mut pose, floor) =
            (body.pose().clone(), HeightFunction::new(*body.up(), |_| body.floor()));
        rig.update(&mut avatar, &mut pose, (space, dt), floor);

        if frame % 15 == 0 {
            let knee =
                |pose| source.skeleton.model_transform(pose, body.legs()[0].mid()).position();
            let error =
                (avatar.placement().point_to_world::<f64>(knee(&pose)) - knee(&player)).norm();
            println!(
                "{:.2} s: the avatar's knee is {error:.3} from the player's",
                f64::from(frame) * dt
            );
        }
    }
    Ok(())
}
