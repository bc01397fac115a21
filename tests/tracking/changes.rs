//! A character whose game changes what it asks for, or how.

use ik::{
    Side,
    character::{Muzzle, Target},
    feet::Motion,
};
use support::{Vector, X, Y, Z, assert_under, degrees_apart, turn};

use crate::game::Game;

/// The most degrees by which a joint turns in a frame, over two seconds.
fn fastest_turn(game: &mut Game, name: &str) -> f64 {
    let turns = (0..120).map(|_| {
        let before = game.joint(name).rotation();
        game.step();
        degrees_apart(before, game.joint(name).rotation())
    });
    turns.fold(0.0, f64::max)
}

#[test]
fn an_aim_fades_out_and_says_how_far_off_it_is_while_the_weapon_s_hand_opens_a_door() {
    let (mut game, target) = (Game::new(false), Vector::new(5.0, 1.5, 5.0));
    let (chest, right) = (game.find("chest"), game.find("hand_r"));
    let grip = Target::on_joint(chest, [-0.1, 0.0, 0.25]).rotation(turn(Y, 90.0));
    game.hero.hand(Side::Right).hold(grip);
    game.hero.aim(Muzzle::new(right, -X * 0.5, -X), target);
    game.step();
    for (hold, is_aimed) in [(Target::at([-0.45, 1.1, 0.2]), false), (grip, true)] {
        game.hero.hand(Side::Right).hold(hold);
        assert_under!(fastest_turn(&mut game, "chest"), 6.0);
        let (report, off) =
            (game.hero.report().aim().unwrap(), game.degrees_off("hand_r", -X, target));
        assert_eq!(report.reached(), is_aimed);
        assert_under!((f64::from(report.angle()).to_degrees() - off).abs(), 4.0, off);
    }
}

#[test]
fn a_gaze_finds_a_hand_where_it_is_held() {
    let mut game = Game::new(false);
    game.hero.hand(Side::Left).hold([0.1, 1.4, 0.4]);
    game.hero.look_at(Target::on_joint(game.find("hand_l"), Vector::zeros()));
    game.step();
    assert!(!game.hero.report().gaze().unwrap().reached());
    game.play(1.5);
    assert_under!(game.degrees_off("eye_l", Z, Vector::new(0.1, 1.4, 0.4)), 1.5);
}

#[test]
fn a_twist_bone_eases_back_when_the_target_loses_its_rotation() {
    let (mut game, point) = (Game::new(false), Target::at([0.3, 1.2, 0.35]));
    game.hero.hand(Side::Left).hold(point.rotation(turn(Y, -90.0) * turn(X, 110.0)));
    game.step();
    let rotations = ["forearm_twist_l", "elbow_l"].map(|it| game.joint(it).rotation());
    assert_under!(20.0, degrees_apart(rotations[0], rotations[1]));
    game.hero.hand(Side::Left).hold(point);
    assert_under!(fastest_turn(&mut game, "forearm_twist_l"), 10.0);
}

#[test]
fn a_hand_keeps_up_with_a_slower_tick_and_with_a_recoil_that_it_is_told_to_follow() {
    let mut game = Game { dt: 1.0 / 240.0, ..Game::new(false) };
    for frame in 0..240 {
        let point = Vector::new(0.25, 1.3, 0.3) + turn(Z, f64::from(frame / 4) * 14.0) * X * 0.1;
        game.hero.hand(Side::Left).hold(point);
        game.step();
        assert_under!((game.joint("hand_l").position() - point).norm(), 1e-3, frame);
    }
    let (mut game, chest) = (Game::new(false), game.find("chest"));
    for ahead in [0.3, 0.3, 0.22, 0.26, 0.3] {
        let point = Vector::new(0.1, 0.0, ahead);
        game.hero.hand(Side::Left).follow(Target::on_joint(chest, point));
        game.step();
        assert_under!(
            (game.joint("hand_l").position() - game.joint("chest").point(point)).norm(),
            1e-3
        );
    }
}

#[test]
fn a_part_s_speed_scales_its_time() {
    let frames = |speed: f64| {
        let mut game = Game::new(false);
        game.step();
        game.hero.set_gaze_speed(speed);
        game.hero.look_at([3.0, 1.6, 3.0]);
        game.hero.hand(Side::Left).set_speed(speed);
        game.hero.hand(Side::Left).hold([0.2, 1.5, 0.4]);
        let mut counts = [0.0; 2];
        for _ in 0..120 {
            game.step();
            counts[0] += f64::from(
                (game.joint("hand_l").position() - Vector::new(0.2, 1.5, 0.4)).norm() > 1e-3,
            );
            counts[1] += f64::from(!game.hero.report().gaze().unwrap().reached());
        }
        counts
    };
    for (usual, fast) in frames(1.0).into_iter().zip(frames(3.0)) {
        assert_under!((usual / 3.0 - fast).abs(), 2.0, usual);
    }
    assert_eq!(frames(100.0), [0.0; 2]);
}

#[test]
fn a_refused_frame_reports_no_part() {
    let mut game = Game::new(false);
    game.hero.hand(Side::Left).hold([0.2, 1.5, 0.4]);
    game.hero.look_at([3.0, 1.6, 3.0]);
    game.step();
    let motion = Motion::new(game.placement(), f64::INFINITY);
    let report = game.rig.update(&mut game.hero, &mut game.pose, motion, ());
    assert!(report.trouble().is_some() && report.hand(Side::Left).is_none());
    assert!(report.gaze().is_none() && report.feet().count() == 0);
}
