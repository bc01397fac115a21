//! Characters that cannot be used, are reloaded, or are despawned, and the tools for looking into them.

use std::sync::Mutex;

use bevy::input::{
    ButtonState,
    keyboard::{Key, KeyboardInput},
};

use super::*;

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Log;

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_rig_that_cannot_be_used_says_why_once_and_the_game_goes_on() {
    log::set_logger(&Log).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let mut game = Game::new();
    for (name, local) in [
        ("lamp", Transform::from_xyz(0.0, 1.0, 0.0)),
        ("wreck", Transform::from_xyz(f32::NAN, 1.0, 0.0)),
    ] {
        game.0.world_mut().spawn((
            Name::new(name),
            Transform::default(),
            (PlantFeet::default(), Climbing::default()),
            children![(Name::new("stem"), local)],
        ));
    }
    let hero = game.spawn(
        PERSON,
        Some("Idle"),
        (PlantFeet::default(), Transform::from_xyz(0.0, 0.05, 0.0)),
    );
    game.run(1.0);
    assert!((game.at(hero, "toe_l").y - 0.02).abs() < 0.005);
    assert!(matches!(
        game.heard(),
        [ClimbEnded { refusal: Some(_), .. }, ClimbEnded { refusal: Some(_), .. }]
    ));
    let said = |words: [&str; 2]| {
        WARNINGS
            .lock()
            .unwrap()
            .iter()
            .filter(|it| words.iter().all(|word| it.contains(word)))
            .count()
    };
    assert_eq!([said(["lamp", "no legs"]), said(["wreck", "stem"])], [1, 1], "{WARNINGS:?}");
}

#[test]
fn a_camera_a_missing_prop_and_a_ship_do_not_hide_the_skeleton_or_the_ground() {
    let mut game = Game::new();
    let ship = game.block(Vec3::new(-2.0, 0.0, -2.0), Vec3::new(2.0, 1.0, 2.0));
    let hat = WorldAssetRoot(
        game.0.world().resource::<AssetServer>().load("embedded://missing.glb#Scene0"),
    );
    let capsule = (
        Collider::capsule(0.3, 1.2),
        Transform::from_xyz(0.0, 1.45, 0.0),
        Visibility::default(),
        ChildOf(ship),
    );
    let capsule = game.0.world_mut().spawn(capsule).id();
    let camera = children![(Name::new("camera"), Transform::from_xyz(0.0, 2.0, -3.0))];
    let hero = (
        PlantFeet::default(),
        Transform::from_xyz(0.0, -0.9, 0.0),
        Visibility::default(),
        ChildOf(capsule),
        camera,
    );
    let hero = game.0.world_mut().spawn(hero).id();
    game.run(0.1);
    game.entity(hero).with_child(hat);
    game.spawn(PERSON, Some("Idle"), ChildOf(hero));
    game.run(1.0);
    assert!((game.at(hero, "toe_l").y - 1.02).abs() < 0.005, "{}", game.at(hero, "toe_l"));
}

#[test]
fn a_new_scene_is_found_again_and_a_despawn_is_safe() {
    let mut game = Game::new();
    let target = game.0.world_mut().spawn(Transform::from_xyz(2.0, 1.0, 2.0)).id();
    let hero = game.spawn(PERSON, Some("Walk"), (PlantFeet::default(), LookAt::new(target)));
    let legs = |game: &Game| game.0.world().get::<IkState>(hero).map(|it| it.body().legs().len());
    assert_eq!(legs(&game), Some(2));
    game.entity(target).despawn();
    game.run(0.2);

    let file: Handle<Gltf> = game.0.world().resource::<AssetServer>().load(SPIDER);
    let scene = game.0.world().resource::<AssetServer>().load(format!("{SPIDER}#Scene0"));
    game.entity(hero).insert(WorldAssetRoot(scene));
    game.wait(|game| legs(game) == Some(8));

    // Bevy ignores a change that comes right after a load.
    game.run(0.2);
    let foot = game.joint(hero, "foot_1_l");
    game.0.world().resource::<AssetServer>().reload(file.path().unwrap());
    game.wait(|game| {
        game.0.world().get_entity(foot).is_err()
            && game
                .0
                .world()
                .get::<IkState>(hero)
                .is_some_and(|it| it.joints().contains(&game.joint(hero, "foot_1_l")))
    });

    let knee = game.joint(hero, "knee_1_l");
    game.entity(knee).despawn();
    game.run(0.2);
    game.entity(hero).despawn();
    game.run(0.2);
    assert_eq!(game.0.world_mut().query::<&IkState>().iter(game.0.world()).count(), 0);
}

#[test]
fn a_key_saves_a_recording_that_replays() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::with(|app| {
        _ = app.add_plugins(RecordPlugin {
            folder: folder.path().into(),
            seconds: 1.0,
            ..default()
        })
    });
    game.spawn(PERSON, Some("Walk"), (Name::new("hero"), PlantFeet::default()));
    game.run(2.0);
    for state in [ButtonState::Pressed, ButtonState::Released, ButtonState::Pressed] {
        let (key_code, logical_key, window) = (KeyCode::F9, Key::F9, Entity::PLACEHOLDER);
        game.0.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: None,
            repeat: false,
            window,
        });
        game.0.update();
    }
    for name in ["ik-1.ikrec", "ik-2.ikrec"] {
        let Ok(ik_scene::AnyScene::F32(scene)) = ik_scene::AnyScene::open(folder.path().join(name))
        else {
            panic!("{name}")
        };
        assert!(
            scene.frame_count() >= 60
                && scene.recording().unwrap().0.characters().all(|it| it.starts_with("hero"))
        );
    }
}

#[test]
fn gizmos_are_drawn_only_for_a_character_that_asks() {
    let mut game = Game::new();
    let hero = game.spawn(PERSON, Some("Idle"), PlantFeet::default());
    let points = |game: &Game| {
        let all = game.0.world().resource::<Assets<GizmoAsset>>().iter();
        all.flat_map(|it| it.1.buffer().list_positions.to_vec()).collect::<Vec<_>>()
    };
    game.run(0.1);
    assert!(points(&game).is_empty());
    game.entity(hero).insert(IkGizmos);
    game.run(0.1);
    assert!(points(&game).iter().any(|it| it.distance(game.at(hero, "knee_l")) < 1e-4));
}
