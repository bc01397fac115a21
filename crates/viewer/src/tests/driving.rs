//! Driving a character with the keyboard.

use egui::{Event, Key, Modifiers, accesskit::Role};
use egui_kittest::kittest::Queryable;
use ik::nalgebra::Vector3;

use super::{
    panels::{Window, bench, click, press, settle, shows, window},
    *,
};
use crate::driving::Stick;

/// A walk that ends after half a second, with a step in its way.
const STROLL: &str = r#"[rig]
builtin = "humanoid"
clip = "Walk"

[feet]
velocity = [0, 0, 1]
turn = 10
weight = 1 # all of it

[ground]
profile = [[1, 0], [1, 0.15]]

[play]
seconds = 0.5
fps = 30
"#;

/// Holds keys for so many of the window's frames, which are a quarter of a second each. Gives the pelvis's move.
fn hold(window: &mut Window, keys: &[Key], modifiers: Modifiers, frames: usize) -> Vector3<f64> {
    let before = at(&bench(window).session, "pelvis");
    for pressed in [true, false] {
        let event =
            |&key| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        let held = if pressed { modifiers } else { Modifiers::NONE };
        window.input_mut().events.push(Event::ModifiersChanged(held));
        window.input_mut().events.extend(keys.iter().map(event));
        window.run_steps(if pressed { frames } else { 3 });
    }
    at(&bench(window).session, "pelvis") - before
}

fn keys(session: &Session) -> Vec<[f64; 3]> {
    crate::document::drive::keys(session.document.draft()).unwrap()
}

/// Pushes the stick this way for so many frames, at 30 a second.
fn push(session: &mut Session, way: Vector3<f64>, frames: usize) {
    session.driving.as_mut().unwrap().stick = Some(Stick { way, is_hurried: false });
    (0..frames).for_each(|_| session.advance(1.0 / 30.0));
}

#[test]
fn keys_steer_as_the_camera_sees_it_and_the_saved_drive_plays_alike() {
    let (_folder, path) = write("stroll.toml", STROLL);
    let mut window = window(&path);
    click(&mut window, "Drive");
    assert!(shows(&window, "WASD"));
    let camera = bench(&window).view.controls.camera;
    let right = hold(&mut window, &[Key::D], Modifiers::NONE, 8);
    assert!(right.dot(&camera.right()) > 1.5 && right.x.abs() < 0.1, "{right}");
    assert!((right.y - 0.15).abs() < 0.05, "it should be on the step: {right}");
    let away = hold(&mut window, &[Key::ArrowUp], Modifiers::NONE, 8);
    assert!(away.x > 1.5 && away.z.abs() < 0.4, "{away}");
    let hurried = hold(&mut window, &[Key::W], Modifiers::SHIFT, 8);
    assert!(hurried.x > 1.2 * away.x, "{hurried}");
    assert!(bench(&window).view.backdrop.as_ref().unwrap().grid.len() > 40);
    let (session, view) = (&bench(&window).session, &bench(&window).view);
    assert!((view.controls.camera.focus - at(session, "pelvis")).norm() < 0.5);

    press(&mut window, Modifiers::NONE, Key::Space);
    let seen = bench(&window).session.stage.moment.clone();
    press(&mut window, Modifiers::COMMAND, Key::S);
    let session = &bench(&window).session;
    assert_eq!(session.stage.info.frames, seen.index + 1);
    assert_eq!(session.stage.moment.solved[..], seen.solved[..]);
    assert_solves_alike(session, &path);
    let headings: Vec<_> = keys(session).iter().map(|key| key[2]).collect();
    assert_eq!(headings, [0.0, 0.0, 90.0, 90.0, 90.0, 90.0]);
    assert!(text(session).contains("[feet]\nweight = 1 # all of it\ndrive = [\n    ["));
    assert!(!shows(&window, "WASD") && !shows(&window, "legs ("));

    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert_eq!(text(&bench(&window).session), STROLL);
}

#[test]
fn typing_does_not_steer_and_a_drive_that_goes_nowhere_is_no_edit() {
    let (_folder, path) = write("stroll.toml", STROLL);
    let mut window = window(path);
    click(&mut window, "Drive");
    window.get_by_role(Role::TextInput).focus();
    settle(&mut window);
    assert!(hold(&mut window, &[Key::W], Modifiers::NONE, 4).norm() < 0.05);
    click(&mut window, "Drive");
    let session = &bench(&window).session;
    assert!(!session.document.can_undo() && session.stage.info.frames == 16);
}

#[test]
fn a_drive_takes_the_slider_of_speed_and_leaves_the_others() {
    let mut window = window("locomotion");
    click(&mut window, "Drive");
    let has_slider = |name| window.query_by_role_and_label(Role::SpinButton, name).is_some();
    assert!(has_slider("aim") && !has_slider("speed"));
    hold(&mut window, &[Key::A], Modifiers::SHIFT, 2);
    press(&mut window, Modifiers::NONE, Key::Escape);
    let [_, speed, heading] = keys(&bench(&window).session)[0];
    assert_eq!([speed, heading.abs()], [3.0, 180.0]);
}

#[test]
fn the_arrow_keys_steer_a_climber() {
    let mut window = window("boulder");
    click(&mut window, "Drive");
    hold(&mut window, &[Key::ArrowUp, Key::ArrowLeft], Modifiers::NONE, 3);
    press(&mut window, Modifiers::NONE, Key::Escape);
    let session = &bench(&window).session;
    assert!(
        keys(session).iter().any(|key| key[1..] == [-1.0, 1.0])
            && text(session).contains("stick = [")
    );
}

#[test]
fn a_drive_is_taken_over_from_the_frame_on_show() {
    let driven = "drive = [[0, 1, 0], [0.4, 0.8, 20], [0.45, 0, 180]]";
    let (folder, mut session) = open(&STROLL.replace("velocity = [0, 0, 1]\nturn = 10", driven));
    session.go_to(13);
    while !session.stage.show(13) {}
    let before = at(&session, "toe_l");
    session.start_driving();
    while session.stage.moment.index < 13 {
        session.advance(0.0);
    }
    assert_eq!(at(&session, "toe_l"), before);
    // The stick swings round in every frame, as it does while the camera orbits.
    for degrees in 0..60 {
        let (sin, cos) = f64::from(-2 * degrees).to_radians().sin_cos();
        push(&mut session, Vector3::new(sin, 0.0, cos), 1);
    }
    session.stop_driving();
    let keys = keys(&session);
    assert_eq!(keys[..2], [[0.0, 1.0, 0.0], [0.4, 0.8, 20.0]]);
    assert!(keys.len() <= 23 && keys[keys.len() - 1][2] < -110.0, "{keys:?}");
    let path = folder.path().join("driven.toml");
    fs::write(&path, text(&session)).unwrap();
    assert_solves_alike(&session, &path);
}

#[test]
fn the_stick_keeps_its_way_on_a_platform_that_spins() {
    let platform = "[[platform]]\nsize = [20, 20]\nposition = [0, 0.3, 0]\nspin = 45";
    let (_folder, mut session) = open(&format!("{STROLL}{platform}"));
    session.start_driving();
    session.advance(2.0);
    push(&mut session, Vector3::z(), 45);
    let hips = (at(&session, "hip_l") - at(&session, "hip_r")).normalize();
    assert!(hips.x > 0.9, "{hips}");
}

#[test]
fn every_built_in_walk_can_be_driven_and_a_stand_says_why_it_cannot() {
    for name in ["walk", "locomotion", "quadruped", "crowd"] {
        let mut session = Session::open(Path::new(name)).unwrap();
        session.start_driving();
        let start = session.stage.moment.at(0);
        push(&mut session, -Vector3::x(), 60);
        let moved = session.stage.moment.at(0) - start;
        assert!((-2.3..-0.5).contains(&moved.x), "{name}: {moved}");
        session.set(crate::document::Place::Top("feet"), "weight", 0.5);
        assert!(session.driving.is_none() && keys(&session).len() == 1, "{name}");
    }
    let (_folder, mut session) = open(&STROLL.replace("Walk", "Idle"));
    session.start_driving();
    assert!(session.driving.is_none() && session.take_refusal().unwrap_err().contains("nowhere"));
}

#[test]
fn a_ground_mesh_is_still_found_from_another_folder() {
    let (folder, _) = write("ground.gltf", super::layers::FACE);
    let (path, elsewhere) = (folder.path().join("walk.toml"), tempfile::tempdir().unwrap());
    fs::write(&path, STROLL.replace("profile = [[1, 0], [1, 0.15]]", "mesh = 'ground.gltf'"))
        .unwrap();
    let (mut session, moved) = (Session::open(&path).unwrap(), elsewhere.path().join("walk.toml"));
    session.save(&moved).unwrap();
    assert_solves_alike(&session, &moved);
}
