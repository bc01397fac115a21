//! Stairs, a slope, rubble, a moving platform and a tower, in a row along +X. Lengths are in metres.

use avian3d::prelude::*;
use bevy::prelude::*;

const STEP: Vec2 = Vec2::new(0.3, 0.17);
const STEPS: u8 = 6;
const WIDTH: f32 = 2.4;
const RUBBLE: Vec3 = Vec3::new(11.5, 0.0, 0.0);
const PLATFORM: Vec3 = Vec3::new(16.5, 0.12, 0.0);

/// With how far it has moved in this frame.
#[derive(Component, Default)]
pub struct Platform(pub Vec3);

pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut block = |size: Vec3, at: Transform, [red, green, blue]: [f32; 3]| {
        let material =
            StandardMaterial { perceptual_roughness: 0.9, ..Color::srgb(red, green, blue).into() };
        let drawn =
            (Mesh3d(meshes.add(Cuboid::from_size(size))), MeshMaterial3d(materials.add(material)));
        commands
            .spawn((drawn, at, RigidBody::Static, Collider::cuboid(size.x, size.y, size.z)))
            .id()
    };
    block(Vec3::new(200.0, 1.0, 200.0), Transform::from_xyz(10.0, -0.5, 0.0), [0.42, 0.52, 0.38]);

    let (stone, top) = ([0.72, 0.7, 0.66], STEP.y * f32::from(STEPS));
    for step in (0..STEPS).map(f32::from) {
        let (start, height) = (2.0 + STEP.x * step, STEP.y * (step + 1.0));
        let size = Vec3::new(5.0 - start, STEP.y, WIDTH);
        block(
            size,
            Transform::from_xyz(f32::midpoint(start, 5.0), height - STEP.y / 2.0, 0.0),
            stone,
        );
    }
    let (run, tilt) = (Vec3::new(3.2, -top, 0.0), Quat::from_rotation_z(-top.atan2(3.2)));
    let middle = Vec3::new(5.0, top, 0.0) + run / 2.0 - tilt * Vec3::Y * 0.5;
    block(
        Vec3::new(run.length(), 1.0, WIDTH - 0.01),
        Transform::from_translation(middle).with_rotation(tilt),
        stone,
    );

    for index in (0..60_u8).map(f32::from) {
        // Multiples of irrational numbers scatter evenly, and are the same in every run.
        let [x, z, size, turn] = [0.754_877_7, 0.569_840_3, 0.414_213_6, 0.732_050_8]
            .map(|it| (index * it).fract() - 0.5);
        let at = Transform::from_translation(RUBBLE + Vec3::new(4.0 * x, 0.0, 4.0 * z));
        let tilt = Quat::from_euler(EulerRot::YXZ, 6.0 * turn, 0.5 * size, 0.4 * turn);
        block(
            Vec3::new(0.55, 0.24 + 0.2 * size, 0.45),
            at.with_rotation(tilt),
            [0.58 + 0.15 * turn, 0.54 + 0.15 * turn, 0.5],
        );
    }
    let platform =
        block(Vec3::new(2.2, 0.2, 2.2), Transform::from_translation(PLATFORM), [0.25, 0.5, 0.8]);
    block(Vec3::new(3.0, 4.0, 3.0), Transform::from_xyz(22.0, 2.0, -0.5), [0.66, 0.6, 0.55]);
    commands.entity(platform).insert((RigidBody::Kinematic, Platform::default()));
}

pub fn move_platform(time: Res<Time>, platform: Single<(&mut Transform, &mut Platform)>) {
    let ((mut placed, mut platform), seconds) = (platform.into_inner(), time.elapsed_secs());
    let at = PLATFORM + Vec3::new(0.0, 0.1 * (1.3 * seconds).sin(), 0.7 * (0.8 * seconds).sin());
    (platform.0, placed.translation) = (at - placed.translation, at);
}
