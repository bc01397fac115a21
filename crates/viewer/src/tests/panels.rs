//! The whole interface, worked through its widgets.

use egui::{Key, Modifiers, accesskit::Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use ik::Limit;

use super::*;
use crate::{
    App,
    app::Screen,
    workbench::{Tab, Workbench},
};

pub type Window = Harness<'static, App>;

pub fn window(source: impl AsRef<Path>) -> Window {
    let app = App::open(source.as_ref()).unwrap();
    let mut window = Harness::builder()
        .with_size([1440.0, 900.0])
        .build_ui_state(|ui, app: &mut App| app.ui(ui), app);
    settle(&mut window);
    window
}

pub fn settle(window: &mut Window) {
    window.run_steps(2);
    while !window.state().is_settled() {
        std::thread::sleep(std::time::Duration::from_millis(10));
        window.step();
    }
    window.run_steps(2);
}

pub fn bench(window: &Window) -> &Workbench {
    let Screen::Scene(bench) = &window.state().screen else { panic!("no scene is open") };
    bench
}

pub fn click(window: &mut Window, label: &str) {
    window.get_all_by_label(label).last().unwrap().click();
    settle(window);
}

pub fn choose(window: &mut Window, list: &str, choice: &str) {
    window.get_by_role_and_label(Role::ComboBox, list).click();
    window.run_steps(3);
    click(window, choice);
}

/// Replaces what is in the last field of that label, and presses Enter.
pub fn enter(window: &mut Window, role: Role, label: &str, typed: &str) {
    window.get_all_by_role_and_label(role, label).last().unwrap().focus();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(typed.into()));
    window.key_press(Key::Enter);
    settle(window);
}

pub fn press(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    settle(window);
}

pub fn shows(window: &Window, words: &str) -> bool {
    window.query_all_by_label_contains(words).next().is_some()
}

#[test]
fn a_limit_that_is_edited_shows_as_the_reason_and_can_be_undone() {
    let (_folder, path) = write(
        "arm.toml",
        &format!("{ARM}[limits]\nelbow = {{ hinge = [0, 0, 1], degrees = [0, 150] }}"),
    );
    let mut window = window(path);
    assert!(shows(&window, "Reached") && shows(&window, "away · 1 iteration · "));
    click(&mut window, "elbow");
    enter(&mut window, Role::SpinButton, "Range", "60");
    // The bones span 0.781 at 60°, and the goal is 0.632 from the shoulder.
    assert!(
        shows(&window, "0.149 short: elbow is at its 60° stop") && shows(&window, "On its stop")
    );
    assert!(shows(&window, "arm.toml (edited)"));
    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert!(shows(&window, "Reached") && !shows(&window, "edited"));
}

#[test]
fn every_kind_of_limit_and_pole_can_be_chosen() {
    let (_folder, path) = write(
        "arm.toml",
        &ARM.replace("pole = [0.3, 0.4, 0]", "# Low,\npole = [0.3, 0.4, 0] # and out."),
    );
    let mut window = window(path);
    click(&mut window, "elbow");
    for kind in ["hinge", "ball", "angles", "slider", "fixed", "free", "unlimited"] {
        choose(&mut window, "Limit", kind);
        let session = &bench(&window).session;
        assert_eq!(
            crate::panels::joint::kind_of(session.stage.info.skeleton.joints()[1].limit()),
            kind
        );
        if let Limit::Hinge { axis, .. } = *session.stage.info.skeleton.joints()[1].limit() {
            assert!(
                axis.z == 1.0 && shows(&window, "Reached"),
                "a new hinge should allow the present bend"
            );
        }
    }
    let elbow = at(&bench(&window).session, "elbow");
    for kind in ["A direction", "A direction from the tip", "A point"] {
        choose(&mut window, "Pole", kind);
        assert!((at(&bench(&window).session, "elbow") - elbow).norm() < 1e-3, "{kind}");
    }
    let written = text(&bench(&window).session);
    assert!(written.contains("# Low,\npole = [") && written.contains("] # and out."), "{written}");
    let hand = bench(&window).session.stage.moment.model[2].rotation();
    click(&mut window, "Hold");
    assert!(bench(&window).session.picked_goal().unwrap().rotation.unwrap().angle_to(&hand) < 1e-3);
}

#[test]
fn the_solver_its_settings_and_the_weight_are_edited() {
    let mut window = window("two-bone");
    assert!(shows(&window, "Soften") && !shows(&window, "Taper"));
    choose(&mut window, "Solver", "ccd");
    assert!(!shows(&window, "Soften") && shows(&window, "Taper"));
    enter(&mut window, Role::SpinButton, "Iterations", "1");
    assert!(shows(&window, "the iterations ran out"));
    enter(&mut window, Role::SpinButton, "Iterations", "200");
    enter(&mut window, Role::SpinButton, "Weight", "0.5");
    assert!(shows(&window, "the goal's weight holds ankle back"));
}

#[test]
fn the_tree_is_searched_and_makes_chains() {
    let mut window = window("reach");
    window.get_by_role(Role::TextInput).click();
    window.run_steps(2);
    window.get_by_role(Role::TextInput).type_text("EL _l");
    window.run_steps(2);
    assert!(shows(&window, "elbow_l") && !shows(&window, "elbow_r") && !shows(&window, "spine"));

    let (_folder, path) = write("leg.gltf", RIG);
    let mut window = self::window(path);
    assert!(shows(&window, "click its root"));
    click(&mut window, "hip.L");
    click(&mut window, "foot é");
    assert!(shows(&window, "Reached") && !shows(&window, "New chain:"));
}

#[test]
fn a_flip_is_listed_and_a_click_goes_to_it() {
    let mut window =
        window(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/scenes/elbow-flip.toml"));
    assert!(!shows(&window, "The pole is in line"));
    window.get_by_label_contains("elbow_r flips").click();
    settle(&mut window);
    assert!(shows(&window, "The pole is in line"));
}

#[test]
fn time_plays_pauses_and_scrubs() {
    let mut window = window("two-bone");
    let frame = |window: &Window| bench(window).session.stage.moment.index;
    click(&mut window, "Play");
    click(&mut window, "Pause");
    let paused = frame(&window);
    press(&mut window, Modifiers::NONE, Key::ArrowRight);
    assert!(paused > 0 && frame(&window) == paused + 1);
    click(&mut window, "Frame");
    assert!(frame(&window) == 90 && shows(&window, "1.50 of 3.00 s"));
}

#[test]
fn each_tab_explains_the_goal() {
    let mut window = window("ccd");
    click(&mut window, "Steps");
    click(&mut window, "The next step (Right)");
    assert!(shows(&window, "Turned tail_"));
    click(&mut window, "Reach map");
    assert!(shows(&window, "Stopped by a limit") && !shows(&window, "Reached 0%"));
    click(&mut window, "Compare");
    assert!(shows(&window, "swing stop"), "two bones cannot do what six do");
    click(&mut window, "Use dls");
    assert!(
        text(&bench(&window).session).contains(r#"solver = "dls""#) && shows(&window, "Use ccd")
    );
}

#[test]
fn quitting_offers_to_save_and_never_replaces_a_file_unasked() {
    let (folder, taken) = write("taken.toml", "mine");
    let mut window = window("ccd");
    click(&mut window, "Remove goal");
    press(&mut window, Modifiers::COMMAND, Key::Q);
    click(&mut window, "Save");
    enter(&mut window, Role::TextInput, "The scene file", taken.to_str().unwrap());
    assert!(shows(&window, "saving will replace it") && !window.state().has_quit());
    assert_eq!(fs::read_to_string(&taken).unwrap(), "mine");
    enter(
        &mut window,
        Role::TextInput,
        "The scene file",
        folder.path().join("new").to_str().unwrap(),
    );
    assert!(window.state().has_quit() && AnyScene::open(folder.path().join("new.toml")).is_ok());
}

#[test]
fn errors_show_in_the_window() {
    let (_folder, path) = write("arm.toml", ARM);
    let mut window = window(&path);
    fs::write(&path, "solver = 3").unwrap();
    window.run_steps(4);
    assert!(shows(&window, "arm.toml:1:1: unknown key `solver`") && shows(&window, "Reached"));
    press(&mut window, Modifiers::COMMAND, Key::O);
    enter(
        &mut window,
        Role::TextInput,
        "A scene, a rig, a recording, or the name of a built-in",
        "gone.glb",
    );
    assert!(shows(&window, "gone.glb: "));
}

#[test]
fn the_smoothing_goal_is_dragged_and_the_frame_rate_set() {
    let mut window = window("smoothing");
    enter(&mut window, Role::SpinButton, "Frame rate", "120");
    let middle = window.get_by_label("Field").rect().center();
    window.drag_at(middle);
    window.hover_at(middle + vec2(100.0, 0.0));
    window.run_steps(4);
    assert!(shows(&window, "Lags by"));
    let Screen::Smoothing(screen) = &window.state().screen else { panic!() };
    assert!(
        screen.demo.fps == 120.0
            && screen.demo.now().goal.x > 0.1
            && screen.demo.now().goal.y.abs() < 0.01
    );
    choose(&mut window, "Curve", "linear");
    assert_eq!(window.get_by_role(Role::ComboBox).value().as_deref(), Some("linear"));
}

#[test]
fn odd_scenes_draw_in_every_tab_at_any_size() {
    let dot = "joint = [{ name = 'a' }, { name = 'b', parent = 'a' }]\n[[solve]]\nsolver = 'dls'\nroot = 'a'\n[[solve.goal]]\njoint = 'a'\nrotation = [0, 1, 0, 1]";
    let goal = |position| ARM.replace("[0.6, 1.2, 0]", position);
    for scene in [
        dot.into(),
        goal("[nan, 0, 0]"),
        goal("[1e30, 0, 0]"),
        goal("[0, 1, 0]"),
        "joint = [{ name = 'a' }]".into(),
    ] {
        let (_folder, path) = write("odd.toml", &scene);
        let mut window = window(path);
        for (size, tab) in [
            (1440.0, Tab::Steps),
            (320.0, Tab::Compare),
            (320.0, Tab::Steps),
            (900.0, Tab::ReachMap),
        ] {
            window.set_size(vec2(size, size * 0.7));
            let has_goal = window.state_mut().show_tab(tab).is_ok();
            press(&mut window, Modifiers::NONE, Key::F);
            let camera = bench(&window).view.controls.camera;
            assert!(
                has_goal == scene.contains("goal")
                    && camera.distance.is_normal()
                    && camera.focus.coords.sum().is_finite()
            );
        }
    }
}

#[test]
fn a_walk_shows_its_faults_with_ik_and_without() {
    let scene = "[rig]\nbuiltin = 'humanoid'\nclip = 'Idle'\n[play]\nseconds = 1\n[feet]\n\
                 [ground]\nalong = [1, 0, 0]\nprofile = [[0.05, 0], [0.05, 0.042]]";
    let (_folder, path) = write("kerb.toml", scene);
    let mut window = window(&path);
    let left_ankle = |window: &Window| at(&bench(window).session, "foot_l").y;
    assert!(shows(&window, "Locked") && !shows(&window, "New chain:"));
    assert!((left_ankle(&window) - 0.122).abs() < 1e-3);
    assert_solves_alike(&bench(&window).session, &path);
    assert!(bench(&window).view.terrain.ground.iter().all(|part| part.skins.len() == 1));

    // The kerb is 5% of a leg high.
    press(&mut window, Modifiers::NONE, Key::I);
    assert!(
        shows(&window, "IK is off") && shows(&window, "Sink 5.0%") && !shows(&window, "edited")
    );
    assert!((left_ankle(&window) - 0.08).abs() < 1e-3);

    enter(&mut window, Role::SpinButton, "Weight", "0.5");
    assert!(shows(&window, "IK is off"));
    click(&mut window, "IK");
    assert!(shows(&window, "Sink 2.5%") && text(&bench(&window).session).contains("weight = 0.5"));
}

#[test]
fn a_climb_shows_what_the_picked_limb_can_reach() {
    let (_folder, path) = write("wall.toml", WALL);
    let mut window = window(&path);
    assert!(shows(&window, "hand_l can reach 1 free hold") && !shows(&window, "New chain:"));
    assert_solves_alike(&bench(&window).session, &path);
    click(&mut window, "On hold 4");
    assert!(shows(&window, "toe_r can reach") && !shows(&window, "hand_l can reach"));
}

#[test]
fn a_parameters_slider_sets_a_character_walking() {
    let scene = "[rig]\nbuiltin = 'humanoid'\n[parameters]\nspeed = { value = 0 }\n[play]\nseconds = 1\n\
        [[layer]]\nstate = [{ clip = 'Idle' }, { clip = 'Walk' }]\n\
        transition = [{ to = 'Walk', when = 'speed > 0.5', seconds = 0 }]";
    let (_folder, path) = write("layers.toml", scene);
    let mut window = window(path);
    (0..3).for_each(|_| press(&mut window, Modifiers::NONE, Key::ArrowRight));
    assert!(shows(&window, "Idle 100%"));
    enter(&mut window, Role::SpinButton, "speed", "0.8");
    assert!(shows(&window, "Walk 100%"), "{}", text(&bench(&window).session));
    // What came before is as it was.
    press(&mut window, Modifiers::NONE, Key::ArrowLeft);
    assert!(shows(&window, "Idle 100%"));
}
