//! Faults that are planted in scenes, found with the viewer, and cured there.

use egui::{Key, Modifiers, accesskit::Role};
use egui_kittest::kittest::Queryable;
use ik::debug::{Bound, Verdict};
use ik_analysis::Fault;

use super::{
    panels::{bench, click, enter, press, window},
    *,
};
use crate::explain::{job::Cancel, steps::Steps, survey::survey};

const WALKER: &str = "[rig]\nbuiltin = 'humanoid'\nclip = 'Walk'\n[play]\nseconds = 1.2\n[feet]\n";
const STAIRS: &str =
    "[ground]\nprofile = [[1, 0], [1, -0.3], [1.3, -0.3], [1.3, -0.6], [1.6, -0.6], [1.6, -0.9]]\n";
const STUCK: &str =
    "[rig]\nbuiltin = 'humanoid'\n[play]\nseconds = 1\n[climb]\nstart = [0, 1, 2, 3]
wall = { point = [0, 0, 0.35], normal = [0, 0, -1] }
holds = [[0.2, 1.6, 0.3], [-0.2, 1.6, 0.3], [0.2, 0.2, 0.3], [-0.2, 0.2, 0.3], [0.1, 2.7, 0.3]]\n";

fn faults(session: &Session) -> Vec<Fault> {
    let found = survey(session.document.scene(), &Cancel::default()).unwrap();
    found.suspects.iter().map(|it| it.fault).collect()
}

#[test]
fn what_an_animator_would_see_is_listed_and_a_plain_walk_has_none_of_it() {
    let cross = "[[solve]]\nsolver = 'two-bone'\nroot = 'hip_l'\nmid = 'knee_l'
        goal = [{ joint = 'foot_l', attach = 'foot_r', position = [0, 0, 0] }]";
    let sideways = "[limits]\nelbow_l = 'unlimited'\n[[solve]]\nsolver = 'ccd'\nroot = 'elbow_l'
        goal = [{ joint = 'hand_l', position = [0.6, 1.7, 0] }]";
    let jump = "[[solve]]\nsolver = 'two-bone'\nroot = 'hip_l'\nmid = 'knee_l'
        goal = [{ joint = 'foot_l', attach = 'hip_r', path = [[0.5, 0.2, -0.8, 0], [0.51, 0.2, -0.5, 0]] }]";
    let pit = "weight = 0\nradius = 1.2\n[ground]\nprofile = [[-0.7, 0], [-0.7, -0.25], [1, -0.25], [1, 0]]";
    let steep = format!("max_crouch = 0.3\nvelocity = [0, 0, 2.2]\n{STAIRS}");
    for (fault, keys) in [
        (Fault::Buried, "[ground]\nboxes = [[-1, -0.1, -1, 1, 2.5, 3]]"),
        (Fault::Airborne, pit),
        (Fault::Crouch, &steep),
        (Fault::Snap, jump),
        (Fault::Crossed, cross),
        (Fault::OffHinge, sideways),
    ] {
        let found = faults(&open(&format!("{WALKER}{keys}")).1);
        assert!(found.contains(&fault), "{fault:?} is not among {found:?}");
    }
    assert_eq!(faults(&open(WALKER).1), []);
}

#[test]
fn a_step_height_that_is_too_low_is_named_and_so_is_a_climber_that_runs_out_of_holds() {
    let (_folder, session) =
        open(&format!("{}step_height = 0.05\n{STAIRS}", WALKER.replace("1.2", "2")));
    let found = survey(session.document.scene(), &Cancel::default()).unwrap();
    assert!(
        found
            .suspects
            .iter()
            .any(|it| it.fault == Fault::Slide && it.words.contains("more than `step_height`"))
    );
    let bare = STUCK.replace(", [0.1, 2.7, 0.3]]", "]\nalong = [0, 1, 0]");
    assert!(faults(&open(&bare).1).contains(&Fault::Stuck));
}

#[test]
fn a_faded_planter_is_named_as_the_cause_and_its_slider_cures_it() {
    let ramp = "weight = 0.2\n[ground]\nprofile = [[-2, 0.8], [4, -1.6]]";
    let (_folder, path) = write("scene.toml", &format!("{WALKER}{ramp}"));
    let mut window = window(&path);
    assert!(faults(&bench(&window).session).contains(&Fault::Hover));
    assert!(window.query_all_by_label_contains("weight is only 0.2").next().is_some());
    enter(&mut window, Role::SpinButton, "Weight", "1");
    assert!(!faults(&bench(&window).session).contains(&Fault::Hover));
}

#[test]
fn footholds_on_a_stair_are_refused_for_its_edge_and_the_one_taken_is_on_a_tread() {
    let (_folder, mut session) = open(&format!("{WALKER}{STAIRS}"));
    let (mut steps, mut seen) = (Steps::default(), Vec::new());
    for frame in (0..70).step_by(5) {
        session.go_to(frame);
        session.stage.wait_for(frame);
        steps.update(&session);
        seen.extend(steps.candidates.iter().copied());
    }
    let tread = |z: f64| -0.3 * ((z - 0.7) / 0.3).floor().clamp(0.0, 3.0);
    let mut taken = seen.iter().filter(|it| it.verdict == Verdict::Chosen).map(|it| it.position);
    assert!(taken.clone().any(|at| at.y < -0.2));
    assert!(taken.all(|at| (at.y - tread(at.z)).abs() < 1e-3));
    assert!(seen.iter().any(|it| matches!(it.verdict, Verdict::Overhangs | Verdict::NearRiser)));
}

#[test]
fn a_stuck_climber_says_why_each_hold_was_refused_and_goes_on_with_another() {
    let (_folder, path) = write("scene.toml", STUCK);
    let mut window = window(&path);
    window.get_by_label_contains("the climber is stuck").click();
    window.run_steps(2);
    click(&mut window, "Steps");
    assert!(window.query_all_by_label_contains("Hold 4: it is too far").next().is_some());

    let (_folder, mut session) = open(STUCK);
    session.add_hold([0.2, 1.9, 0.3].into());
    session.go_to(30);
    session.stage.wait_for(30);
    assert!(!faults(&session).contains(&Fault::Stuck));
}

#[test]
fn a_whole_bodys_steps_name_the_stop_that_bounds_it() {
    let scene = "[rig]\nbuiltin = 'humanoid'\n[limits]\npelvis = 'fixed'\n[[solve]]\nsolver = 'whole-body'\nroot = 'pelvis'
        goal = [{ joint = 'foot_l', position = [0.1, 0.9, 0] }]";
    let (_folder, session) = open(scene);
    let (mut steps, knee) =
        (Steps::default(), session.document.scene().find_joint("knee_l").unwrap());
    steps.update(&session);
    assert!(steps.bounds.last().unwrap().1.contains(&(knee, Bound::Stop)));
    let (_, last) = steps.trace.last().unwrap().joints.iter().find(|it| it.0 == knee).unwrap();
    assert!((last - at(&session, "knee_l")).norm() < 1e-4);
}

#[test]
fn a_shared_prefix_is_hidden_and_stays_in_the_file() {
    let joint = |index: u8| {
        let parent =
            index.checked_sub(1).map(|it| format!(", parent = 'rig:bone{it}'")).unwrap_or_default();
        format!("{{ name = 'rig:bone{index}', translation = [0, 1, 0.1]{parent} }},")
    };
    let (_folder, mut session) =
        open(&format!("joint = [{}]", (0..14).map(joint).collect::<String>()));
    [0, 2].into_iter().for_each(|joint| session.pick_joint(joint));
    assert_eq!(session.stage.info.label(2), "bone2");
    assert!(text(&session).contains("joint = \"rig:bone2\""));
    let goal = session.picked_goal().unwrap();
    assert!((goal.pole.unwrap().at - goal.root).norm() > goal.reach.farthest());
}

#[test]
fn limits_are_fitted_from_the_menu_and_keys_turn_the_camera() {
    let mut window = window("reach");
    click(&mut window, "Edit");
    window.get_by_label_contains("Fit a person's limits").click();
    window.run_steps(2);
    let Some(Ok(news)) = &bench(&window).session.notice else { panic!("no limits were fitted") };
    assert!(news.starts_with("Fitted") && text(&bench(&window).session).contains("knee_l ="));

    for (key, axis) in [(Key::Num1, 2), (Key::Num2, 0), (Key::Num3, 1)] {
        press(&mut window, Modifiers::NONE, key);
        let view = &bench(&window).view;
        let camera = view.controls.camera;
        let way = (camera.lens(view.pane).eye - camera.focus).normalize();
        assert!(way[axis].abs() > 0.999, "{way}");
    }
}
