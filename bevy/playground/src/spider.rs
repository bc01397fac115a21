//! A spider with no clip, which follows the player at a distance and watches.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_ik::{GeneratedWalk, LookAt};

use crate::{Files, player::Player};

/// Where it would like to be from the player, in metres, and its top speed.
const OFFSET: Vec2 = Vec2::new(-1.3, -0.7);
const SPEED: f32 = 1.3;
/// It gets over what is no higher than this.
const STEP_HEIGHT: f32 = 0.3;

#[derive(Component, Default)]
pub struct Spider {
    velocity: Vec2,
}

pub fn spawn(
    mut commands: Commands,
    assets: Res<AssetServer>,
    files: Res<Files>,
    player: Single<Entity, With<Player>>,
) {
    let face = commands.spawn((Transform::from_xyz(0.0, 1.5, 0.0), ChildOf(*player))).id();
    let scene =
        WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(files.spider.clone())));
    let placed =
        Transform::from_xyz(OFFSET.x, 0.0, OFFSET.y).with_rotation(Quat::from_rotation_y(2.0));
    commands.spawn((
        Name::new("spider"),
        Spider::default(),
        scene,
        placed,
        GeneratedWalk::default(),
        LookAt::new(face),
    ));
}

pub fn prowl(
    time: Res<Time>,
    spider: Single<(&mut Transform, &mut Spider)>,
    player: Single<(&Transform, &Children), (With<Player>, Without<Spider>)>,
    physics: SpatialQuery,
) {
    let ((mut placed, mut spider), dt) = (spider.into_inner(), time.delta_secs());
    let toward = (player.0.translation - placed.translation).xz();
    let wanted = (1.5 * (toward + OFFSET)).clamp_length_max(SPEED);
    spider.velocity.smooth_nudge(&wanted, 4.0, dt);
    placed.rotation.smooth_nudge(&Quat::from_rotation_y(toward.x.atan2(toward.y)), 2.0, dt);

    let next = placed.translation + Vec3::new(spider.velocity.x, 0.0, spider.velocity.y) * dt;
    let filter = SpatialQueryFilter::from_excluded_entities(player.1.iter());
    let hit = physics.cast_ray(
        next + Vec3::Y * STEP_HEIGHT,
        Dir3::NEG_Y,
        2.0 * STEP_HEIGHT,
        true,
        &filter,
    );
    // A ray that starts inside something has met a wall, and one that meets nothing a drop.
    if let Some(hit) = hit.filter(|it| it.distance > 0.0) {
        placed.translation = next + Vec3::Y * (STEP_HEIGHT - hit.distance);
    }
}
