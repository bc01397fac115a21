//! An ordinary character controller: a capsule that slides along walls and snaps to the ground.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_ik::{Climbing, IkState, PlantFeet};

use crate::{Files, level::Platform};

/// In metres and seconds.
pub const WALK: f32 = 1.2;
pub const RUN: f32 = 3.2;
const CLIMB: f32 = 0.55;
const ACCELERATION: f32 = 7.0;
const JUMP: f32 = 4.0;
const GRAVITY: f32 = 11.0;
const STEP_HEIGHT: f32 = 0.33;
const RADIUS: f32 = 0.3;
/// The height of the capsule's middle. Its underside clears a step.
const MIDDLE: f32 = 1.05;
/// A model is scaled so that its head joint is this high.
const HEAD: f32 = 1.59;

#[derive(Component, Default)]
pub struct Player {
    pub velocity: Vec3,
    /// What it stands on.
    pub ground: Option<Entity>,
}

/// The child that has the glTF scene.
#[derive(Component)]
pub struct Model(pub Handle<Gltf>);

fn capsule() -> Collider {
    Collider::capsule(RADIUS, 2.0 * (MIDDLE - STEP_HEIGHT - RADIUS))
}

pub fn spawn(mut commands: Commands, assets: Res<AssetServer>, files: Res<Files>) {
    let scene =
        WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(files.player.clone())));
    commands.spawn((
        (Name::new("player"), Player::default(), PlantFeet::default(), RigidBody::Kinematic),
        (
            Transform::from_rotation(Quat::from_rotation_y(90_f32.to_radians())),
            Visibility::default(),
        ),
        children![
            (Model(assets.load(&files.player)), scene),
            (capsule(), Transform::from_xyz(0.0, MIDDLE, 0.0))
        ],
    ));
}

/// Gives any model about the built-in one's height, with its soles at the player's origin and its face to +Z.
pub fn fit(
    player: Single<(&IkState, &mut PlantFeet), (With<Player>, Added<IkState>)>,
    mut model: Single<&mut Transform, With<Model>>,
) {
    let (state, mut feet) = player.into_inner();
    let (body, at) = (state.body(), |joint| {
        Vec3::from(state.skeleton().model_transform(state.body().pose(), joint).position())
    });
    let Some((head, leg)) = body.head().zip(body.legs().first()) else { return };
    let [up, forward] = [body.up(), body.forward()].map(|it| Vec3::from(it.into_inner()));
    let (head, leg) = (at(head).dot(up) - body.floor(), at(leg.root()).distance(at(leg.end())));
    // A character with short legs tends to have much of its height above its head joint.
    let scale = HEAD / head * (2.0 * leg / head).min(1.0).sqrt();
    let rotation = Quat::from_mat3(&Mat3::from_cols(up.cross(forward), up, forward)).inverse();
    **model = Transform {
        translation: Vec3::Y * -body.floor() * scale,
        rotation,
        scale: Vec3::splat(scale),
    };
    feet.step_height = feet.step_height.max(STEP_HEIGHT / (leg * scale));
}

/// X is to the right of the screen, and Y is up it.
fn stick(keys: &ButtonInput<KeyCode>) -> Vec2 {
    use KeyCode::*;
    let held = |either| f32::from(keys.any_pressed(either));
    Vec2::new(
        held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]),
        held([KeyW, ArrowUp]) - held([KeyS, ArrowDown]),
    )
    .normalize_or_zero()
}

pub fn climb(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<(Entity, &mut Player, &mut PlantFeet, Option<&mut Climbing>)>,
) {
    let (entity, mut player, mut feet, climbing) = player.into_inner();
    match climbing {
        Some(_) if keys.any_just_pressed([KeyCode::KeyE, KeyCode::Space]) => {
            _ = commands.entity(entity).remove::<Climbing>()
        }
        Some(mut climbing) => {
            (climbing.stick, *player) = (stick(&keys), Player::default());
            (feet.is_airborne, feet.velocity) = (false, None);
        }
        None if keys.just_pressed(KeyCode::KeyE) => {
            commands.entity(entity).insert(Climbing {
                speed: Some(CLIMB),
                entry_velocity: player.velocity,
                ..default()
            });
        }
        None => {}
    }
}

type Walker =
    (&'static mut Transform, &'static mut Player, &'static mut PlantFeet, &'static Children);

pub fn walk(
    (time, keys): (Res<Time>, Res<ButtonInput<KeyCode>>),
    player: Single<Walker, Without<Climbing>>,
    platforms: Query<&Platform>,
    physics: MoveAndSlide,
) {
    let ((mut placed, mut player, mut feet, children), dt) =
        (player.into_inner(), time.delta_secs());
    let (filter, stick) =
        (SpatialQueryFilter::from_excluded_entities(children.iter()), stick(&keys));
    let speed =
        if keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) { RUN } else { WALK };
    let level = player
        .velocity
        .with_y(0.0)
        .move_towards(Vec3::new(stick.x, 0.0, -stick.y) * speed, ACCELERATION * dt);
    if stick != Vec2::ZERO {
        placed.rotation.smooth_nudge(&Quat::from_rotation_y(stick.x.atan2(-stick.y)), 9.0, dt);
    }
    let rising = match player.ground {
        Some(_) if keys.just_pressed(KeyCode::Space) => JUMP,
        Some(_) => 0.0,
        None => player.velocity.y - GRAVITY * dt,
    };
    let carried = player.ground.and_then(|it| platforms.get(it).ok()).map_or(Vec3::ZERO, |it| it.0);
    let (middle, config) =
        (placed.translation + carried + Vec3::Y * MIDDLE, MoveAndSlideConfig::default());
    let moved = physics.move_and_slide(
        &capsule(),
        middle,
        Quat::IDENTITY,
        level.with_y(rising),
        time.delta(),
        &config,
        &filter,
        |_| MoveAndSlideHitResponse::Accept,
    );
    (placed.translation, player.velocity) =
        (moved.position - Vec3::Y * MIDDLE, moved.projected_velocity);

    let reach = MIDDLE + if player.ground.is_some() { STEP_HEIGHT } else { 0.02 };
    let hit = physics
        .spatial_query
        .cast_ray(moved.position, Dir3::NEG_Y, reach, true, &filter)
        .filter(|_| rising <= 0.0);
    if let Some(hit) = hit {
        (placed.translation.y, player.velocity.y) = (moved.position.y - hit.distance, 0.0);
    }
    player.ground = hit.map(|it| it.entity);
    (feet.is_airborne, feet.velocity) = (hit.is_none(), Some(player.velocity));
}
