//! Editing, saving and reloading.

use ik::{Limit, SolverKind};

use super::*;
use crate::document::{Document, Place};

/// A later time than any before, whatever the file system's clock.
fn rewrite(path: &Path, text: &str) {
    let before = fs::metadata(path).unwrap().modified().unwrap();
    fs::write(path, text).unwrap();
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(before + std::time::Duration::from_secs(2))
        .unwrap();
}

#[test]
fn every_solver_saves_a_file_that_solves_alike() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["two-bone", "ccd", "fabrik", "reach"] {
        for &kind in ik_scene_file::SOLVERS {
            let mut session = Session::open(name.as_ref()).unwrap();
            let tips = |session: &Session| {
                session.stage.moment.goals.iter().map(|it| it.joint).collect::<Vec<_>>()
            };
            let (before, picked) = (tips(&session), session.picked_goal().unwrap().joint);
            session.go_to(20);
            session.switch_solver(kind);
            assert!(!matches!(session.notice, Some(Err(_))), "{name} with {kind:?}");
            assert!(session.stage.info.solves.iter().all(|solve| solve.kind == kind));
            assert_eq!((tips(&session), session.picked_goal().unwrap().joint), (before, picked));
            session.save(&folder.path().join("saved.toml")).unwrap();
            assert_solves_alike(&session, &folder.path().join("saved.toml"));
        }
    }
}

#[test]
fn a_body_splits_into_its_limbs() {
    let mut session = Session::open("reach".as_ref()).unwrap();
    session.switch_solver(SolverKind::TwoBone);
    assert!(
        session
            .notice
            .clone()
            .unwrap()
            .unwrap()
            .contains("split it into 4 solves and dropped priority")
    );
    let named = |solve, key| {
        session.document.draft().get(Place::Solve(solve), key).unwrap().as_str().unwrap()
    };
    let limbs = [0, 1, 2, 3].map(|solve| [named(solve, "root"), named(solve, "mid")]);
    assert_eq!(
        limbs,
        [
            ["hip_l", "knee_l"],
            ["hip_r", "knee_r"],
            ["shoulder_l", "elbow_l"],
            ["shoulder_r", "elbow_r"]
        ]
    );
}

#[test]
fn edits_work_however_the_file_is_written() {
    let rig = ARM.split("[[solve]]").next().unwrap();
    let inline = format!(
        r#"{rig}solve = [{{ solver = "CCD", root = "Shoulder", taper = 0.5, goal = [{{ joint = "HAND", position = [0.6, 1.2, 0] }}] }}]
limits.Elbow.hinge = [0, 0, 1]"#
    );
    let scattered =
        ARM.replace("[[solve.goal]]", "[limits.ELBOW]\nhinge = [0, 0, 1]\n\n[[solve.goal]]");
    for written in [inline, scattered, format!("\u{feff}{}", ARM.replace('\n', "\r\n"))] {
        let (folder, mut session) = open(&written);
        assert!(!session.document.is_edited());
        session.set_limit(1, &Limit::hinge([0.0, 0.0, 1.0], 0.0..=0.5));
        session.switch_solver(SolverKind::Fabrik);
        session.set(Place::Goal(session.goal), "weight", 0.99);
        assert_eq!(session.notice, None);
        assert_eq!(session.picked_goal().unwrap().culprit, Some(1));
        let path = folder.path().join("scene.toml");
        session.save(&path).unwrap();
        assert_solves_alike(&session, &path);
        let saved = fs::read_to_string(&path).unwrap();
        assert!(
            saved.starts_with("# An arm.") && saved.contains("degrees = [0, 28.648]"),
            "{saved}"
        );
        assert_eq!(
            saved.matches("\r\n").count(),
            if written.contains('\r') { saved.lines().count() } else { 0 }
        );
    }
}

#[test]
fn an_edit_that_makes_no_scene_is_refused_with_the_cause() {
    let (_folder, mut session) = open(ARM);
    session.set(Place::Goal(session.goal), "weight", 2);
    assert_eq!(session.notice, Some(Err("`weight` should be from 0 to 1, not 2.0".into())));
    assert_eq!(text(&session), ARM);
}

#[test]
fn a_scene_saved_elsewhere_still_finds_its_rig_even_after_undo() {
    let (folder, rig) = write("leg.gltf", RIG);
    let mut session = Session::open(&rig).unwrap();
    [0, 2].into_iter().for_each(|joint| session.pick_joint(joint));
    session.document.end_gesture();
    session.set_limit(1, &Limit::Fixed);
    assert!(session.save(&rig).is_err() && fs::read_to_string(&rig).unwrap() == RIG);

    let path = folder.path().join("scenes/leg.toml");
    assert!(session.save(&path).unwrap_err().contains("leg.toml: cannot be written"));
    fs::create_dir(path.parent().unwrap()).unwrap();
    session.save(&path).unwrap();
    assert_solves_alike(&session, &path);
    assert!(session.change(Document::undo));
    assert!(
        text(&session).contains(r#"file = "../leg.gltf""#) && !text(&session).contains("fixed")
    );
}

#[test]
fn a_changed_file_reloads_and_a_broken_one_leaves_the_last_good_scene() {
    let (folder, mut session) = open(ARM);
    let path = folder.path().join("scene.toml");
    session.set(Place::Goal(session.goal), "twist", 10);
    rewrite(&path, &ARM.replace("[0.6, 1.2, 0]", "[0.5, 1.2, 0]"));
    session.reload_if_changed();
    assert!((at(&session, "hand").x - 0.5).abs() < 1e-5 && session.document.owns_its_file());

    rewrite(&path, &ARM.replace("mid = \"elbow\"", "mid = \"elbo\""));
    session.reload_if_changed();
    assert!(
        session.document.problem().unwrap().contains("scene.toml:11:7: there is no joint \"elbo\"")
    );
    assert!((at(&session, "hand").x - 0.5).abs() < 1e-5);
    assert!(!session.document.owns_its_file(), "saving would lose what is being typed there");

    rewrite(&path, ARM);
    session.reload_if_changed();
    assert_eq!((session.document.problem(), text(&session).as_str()), (None, ARM));
    (0..2).for_each(|_| assert!(session.change(Document::undo)));
    assert!(text(&session).contains("twist = 10"));
}

#[test]
fn a_changed_rig_reloads_and_keeps_the_edits() {
    let (_folder, rig) = write("leg.gltf", RIG);
    let mut session = Session::open(&rig).unwrap();
    [0, 2].into_iter().for_each(|joint| session.pick_joint(joint));
    rewrite(&rig, &RIG.replace("[0, 5, -40]", "[0, 5, -60]"));
    session.reload_if_changed();
    assert_eq!((at(&session, "tail").z, session.stage.moment.goals.len()), (-60.0, 1));
}

#[test]
fn edits_outlast_a_touched_file_and_a_rig_that_is_half_written() {
    let (folder, rig) = write("leg.gltf", RIG);
    let (path, scene) = (folder.path().join("leg.toml"), "rig.file = 'leg.gltf'\n");
    fs::write(&path, scene).unwrap();
    let mut session = Session::open(&path).unwrap();
    session.set_limit(1, &Limit::Fixed);
    for (file, contents, is_sound) in [(&path, scene, true), (&rig, "{", false), (&rig, RIG, true)]
    {
        rewrite(file, contents);
        session.reload_if_changed();
        assert!(
            text(&session).contains("fixed") && session.document.problem().is_none() == is_sound
        );
    }
    rewrite(&path, "rig.file = 'later.gltf'");
    session.reload_if_changed();
    assert!(session.document.problem().is_some() && !session.document.has_displaced_edits());
    fs::write(folder.path().join("later.gltf"), RIG).unwrap();
    session.reload_if_changed();
    assert!(session.document.problem().is_none() && session.document.has_displaced_edits());
}

#[test]
fn a_bare_rig_opens_with_its_limbs_ready_and_its_pose_untouched() {
    let (folder, _) = write("walk.toml", "");
    let (scene, rig) = (folder.path().join("walk.toml"), folder.path().join("walk.bvh"));
    fs::write(&scene, include_str!("../../../../examples/scenes/elbow-flip.toml")).unwrap();
    let AnyScene::F32(flip) = AnyScene::open(&scene).unwrap() else { panic!("not f32") };
    ik_bake::bake(&flip, "flip", &rig, |_| {}).unwrap();

    let mut session = Session::open(&rig).unwrap();
    for clip in [None, Some("motion"), None, Some("motion")] {
        session.set_clip(clip);
        session.go_to(30);
        let (info, moment) = (&session.stage.info, &session.stage.moment);
        assert_eq!(
            moment.goals.iter().map(|goal| info.name(goal.joint)).collect::<Vec<_>>(),
            ["foot_l", "foot_r", "hand_l", "hand_r"]
        );
        let input = |joint| info.skeleton.model_transform(&moment.input, joint).position();
        assert!(
            (0..moment.model.len()).all(|joint| (moment.at(joint) - input(joint)).norm() < 2e-3)
        );
        assert!(!session.document.is_edited() && !session.document.can_undo());
    }
    let (moment, hand) = (session.stage.moment.clone(), at(&session, "hand_r"));
    session.edit(|draft, stage| {
        crate::document::chains::attach(draft, stage, &moment.goals[3], false)
    });
    session.go_to(0);
    assert!((at(&session, "hand_r") - hand).norm() < 1e-3);
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, real) = write("real.toml", ARM);
    let link = folder.path().join("link.toml");
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    let mut session = Session::open(&link).unwrap();
    session.remove_goal();
    session.save(&link).unwrap();
    assert!(link.is_symlink() && !fs::read_to_string(&real).unwrap().contains("solve"));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
