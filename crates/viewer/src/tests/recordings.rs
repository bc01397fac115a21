//! A recording in the viewer, from the list of its faults to their fixes.

#[path = "../../../../examples/record.rs"]
#[allow(dead_code, reason = "the example's `main`")]
mod example;

use egui::{Key, Modifiers, accesskit::Role};
use egui_kittest::kittest::Queryable;
use ik::record::Recorder;

use super::{panels::*, *};

fn faults() -> (TempDir, PathBuf) {
    let (folder, path) = write("game.ikrec", "");
    example::play(&Recorder::stream(fs::File::create(&path).unwrap()), true).unwrap();
    (folder, path)
}

fn visit(window: &mut Window, words: &str) {
    window.get_all_by_label_contains(words).next().unwrap().click();
    settle(window);
}

#[test]
fn the_manuals_fixes_are_made_beside_the_original_and_saved() {
    let (folder, path) = faults();
    let mut window = window(&path);
    assert!(shows(&window, "bit for bit") && shows(&window, "state: standing"));
    assert_eq!(window.state().title(), "game.ikrec");

    visit(&mut window, "elbow_r flips");
    assert_eq!(bench(&window).session.stage.moment.index, 62);
    click(&mut window, "Steps");
    assert!(!bench(&window).steps.trace.is_empty());
    click(&mut window, "Pose");
    choose(&mut window, "Pole", "A direction");
    let goal = crate::document::Place::Goal(bench(&window).session.goal);
    let crate::app::Screen::Scene(open) = &mut window.state_mut().screen else { panic!() };
    open.session.set(goal, "pole_direction", crate::document::draft::numbers([0.0, -1.0, 0.0]));
    settle(&mut window);
    assert!(
        shows(&window, "it has 2 suspect moments, and the original has 3")
            && !shows(&window, "flips")
    );

    visit(&mut window, "knee_l is at its 80° stop");
    enter(&mut window, Role::SpinButton, "Range", "150");
    assert!(shows(&window, "it has 1 suspect moment,"));
    let (now, original) =
        (&bench(&window).session, &bench(&window).surveys.original.as_ref().unwrap().stage);
    let foot = now.document.scene().find_joint("foot_l").unwrap();
    assert_eq!(original.moment.index, 134);
    assert!(((now.stage.moment.at(foot) - original.moment.at(foot)).norm() - 0.115).abs() < 1e-3);

    choose(&mut window, "Solver", "dls");
    assert!(bench(&window).session.picked_goal().unwrap().iterations > 1);
    press(&mut window, Modifiers::COMMAND, Key::S);
    click(&mut window, "Save");
    assert_solves_alike(&bench(&window).session, &folder.path().join("game.toml"));
}

#[test]
fn a_frame_is_exported_and_never_over_the_recording() {
    let (folder, path) = faults();
    let (mut window, bytes) = (window(&path), fs::read(&path).unwrap());
    visit(&mut window, "knee_l is at its 80° stop");
    click(&mut window, "File");
    visit(&mut window, "Export this frame");
    click(&mut window, "Save");
    let exported = Session::open(&folder.path().join("game-frame-134.toml")).unwrap();
    assert_eq!(
        exported.picked_goal().unwrap().miss,
        bench(&window).session.picked_goal().unwrap().miss
    );

    assert!(Session::open(&path).unwrap().save(&path).unwrap_err().contains("a recording's name"));
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn every_kind_of_character_can_be_picked_and_looked_at_on_every_tab() {
    let fixture =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/recording/fixtures/version-1.ikrec");
    let mut window = window(fixture);
    for (name, goals, words) in [
        ("walker", 1, "Locked"),
        ("climber", 0, "On hold"),
        ("reacher", 3, "Reached"),
        ("person", 9, "Missed"),
    ] {
        choose(&mut window, "Character", name);
        press(&mut window, Modifiers::NONE, Key::ArrowRight);
        assert!(
            shows(&window, words) && bench(&window).session.stage.moment.goals.len() >= goals,
            "{name}"
        );
        if goals > 0 {
            ["Steps", "Compare", "Pose"].into_iter().for_each(|tab| click(&mut window, tab));
        }
    }
    assert_eq!(window.state().title(), "version-1.ikrec");
}

#[test]
fn a_damaged_recording_is_refused_in_its_own_words() {
    let (_folder, path) = faults();
    let mut bytes = fs::read(&path).unwrap();
    bytes[5000] ^= 1;
    fs::write(&path, bytes).unwrap();
    let error = Session::open(&path).err().unwrap();
    assert!(
        error.starts_with(&format!("{}: the recording is damaged at byte", path.display())),
        "{error}"
    );
}
