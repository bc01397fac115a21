//! Getting to a frame late in a scene, after a jump or a drag.

use ik::nalgebra::Vector3;

use super::*;
use crate::view::drag::Drag;

const LONG: &str = "[rig]\nbuiltin = 'humanoid'\nclip = 'Walk'\n[play]\nseconds = 12\n[feet]
[ground]\nrough = { height = 0.1, size = 0.5 }
[[solve]]\nsolver = 'two-bone'\nroot = 'shoulder_l'\nmid = 'elbow_l'
[[solve.goal]]\njoint = 'hand_l'\nattach = 'chest'\nposition = [0.2, 0, 0.3]\n";

fn go_to(session: &mut Session, frame: usize) {
    session.go_to(frame);
    session.stage.wait_for(frame);
}

#[test]
fn any_order_of_frames_gives_the_poses_of_plain_play() {
    let (folder, mut session) = open(LONG);
    for frame in [700, 130, 120, 0, 61] {
        session.go_to(720 - frame);
        go_to(&mut session, frame);
        assert_solves_alike(&session, &folder.path().join("scene.toml"));
    }
    // A checkpoint's own frame needs no playing.
    assert!(session.stage.show(600));
}

#[test]
fn a_late_drag_shows_at_once_and_ends_on_the_scenes_own_pose() {
    let (folder, mut session) = open(LONG);
    go_to(&mut session, 700);
    let (before, shift) = (at(&session, "hand_l"), Vector3::y() * 0.1);
    session.drag_to(Drag::begin(&session).unwrap().moved(shift));
    assert_eq!(session.stage.moment.index, 700);
    assert!((at(&session, "hand_l") - before - shift).norm() < 2e-3);

    session.end_drag();
    session.stage.wait_for(700);
    let path = folder.path().join("scene.toml");
    session.save(&path).unwrap();
    assert_solves_alike(&session, &path);
}
