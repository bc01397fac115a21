//! The camera, the light, and the words on the screen.

use bevy::{
    core_pipeline::tonemapping::Tonemapping, light::CascadeShadowConfigBuilder, prelude::*,
};
use bevy_ik::{ClimbEnded, Footstep, IkCharacter, IkDetail, IkGizmos, RecordingSaved};

use crate::player::Player;

const KEYS: &str = "WASD move   Shift run   Space jump   E climb or let go\nI turns IK off   G shows the bones   F9 saves a recording";
/// From the player's chest to the camera.
const EYE: Vec3 = Vec3::new(-1.6, 0.9, 4.2);

/// The line that says what has just happened.
#[derive(Component)]
pub struct News;

pub fn spawn(mut commands: Commands) {
    commands.insert_resource(ClearColor(Color::srgb(0.62, 0.76, 0.9)));
    commands.insert_resource(GlobalAmbientLight { brightness: 450.0, ..default() });
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Transform::from_translation(EYE + Vec3::Y).looking_to(-EYE, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 2400.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 14.0, ..default() }.build(),
        Transform::default().looking_to(Vec3::new(0.35, -1.0, -0.6), Vec3::Y),
    ));
    let words = || (TextFont::from_font_size(15.0), TextColor(Color::srgb(0.05, 0.08, 0.14)));
    let column = Node {
        flex_direction: FlexDirection::Column,
        margin: px(10).all(),
        row_gap: px(6),
        ..default()
    };
    commands
        .spawn((column, children![(Text::new(KEYS), words()), (News, Text::default(), words())]));
}

pub fn follow(
    time: Res<Time>,
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    camera.translation.smooth_nudge(&(player.translation + Vec3::Y + EYE), 5.0, time.delta_secs());
}

pub fn take_keys(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    mut characters: Query<(Entity, &mut IkCharacter, Has<IkGizmos>)>,
    mut news: Single<&mut Text, With<News>>,
) {
    for (entity, mut character, is_drawn) in &mut characters {
        if keys.just_pressed(KeyCode::KeyI) {
            let was_off = character.detail == IkDetail::Off;
            character.detail = if was_off { IkDetail::Full } else { IkDetail::Off };
            news.0 = if was_off { "IK is on" } else { "IK is off" }.into();
        }
        if keys.just_pressed(KeyCode::KeyG) {
            commands.entity(entity).remove::<IkGizmos>().insert_if(IkGizmos, || !is_drawn);
        }
    }
}

pub fn show_messages(
    (mut climbs, mut saves, mut footsteps): (
        MessageReader<ClimbEnded>,
        MessageReader<RecordingSaved>,
        MessageReader<Footstep>,
    ),
    player: Single<Entity, With<Player>>,
    mut news: Single<&mut Text, With<News>>,
) {
    for ClimbEnded { refusal, .. } in climbs.read() {
        news.0 =
            refusal.as_ref().map(|why| format!("Cannot climb here: {why}")).unwrap_or_default();
    }
    for RecordingSaved(path) in saves.read() {
        news.0 = format!("Saved {}", path.display());
    }
    // A game would play a sound here.
    for step in footsteps.read().filter(|it| it.character == *player && it.has_landed) {
        debug!("a footstep at {:.2}", step.position);
    }
}
