//! A whole character, through its one update.

use ik::{
    Placement, Reason, Side, SolverKind, SolverSpec,
    character::{Detail, Muzzle, Target},
    feet::{Motion, Trouble},
    record::Recorder,
};
use ik_scene::AnyScene;
use support::{Random, Vector, X, Y, Z, assert_under, degrees_apart, excess, turn, widen, world};

use crate::game::Game;

#[test]
fn eyes_head_and_back_share_a_gaze_which_is_exact_on_the_move() {
    for (has_limits, scale) in [(true, Vector::repeat(1.0)), (false, Vector::new(-2.0, 2.0, 2.0))] {
        let (mut game, target) =
            (Game { speed: 1.0, scale, ..Game::new(has_limits) }, Vector::new(6.0, 2.5, 5.0));
        game.hero.look_at(target);
        for _ in 0..120 {
            game.step();
            assert_under!(game.degrees_off("eye_l", Z, target), 1.5);
            assert_under!(game.degrees_off("head", Z, target), 3.0);
            assert_under!(f64::from(game.hero.report().gaze().unwrap().angle()), 0.03);
        }
        let turned =
            |name| degrees_apart(game.joint(name).rotation(), game.animated(name).rotation());
        assert!((10.0..0.5 * turned("head")).contains(&turned("chest")), "{}", turned("chest"));
    }
}

#[test]
fn a_gaze_gives_up_behind_the_back_and_comes_round_by_the_front() {
    let mut curves = Vec::new();
    for fps in [30.0, 240.0] {
        let (mut game, mut yaws, mut gave_up) =
            (Game { dt: 1.0 / fps, ..Game::new(false) }, Vec::new(), false);
        for frame in 0..(4.0 * fps) as u32 {
            game.hero.look_at(turn(Y, 90.0 * f64::from(frame) / fps) * Z * 3.0 + Y * 1.6);
            game.step();
            gave_up |= game.hero.report().gaze().unwrap().is_given_up();
            let ahead = game.joint("head").direction(Z);
            yaws.push(ahead.x.atan2(ahead.z).to_degrees());
        }
        assert!(
            gave_up && yaws.iter().all(|it| it.abs() < 115.0) && yaws.last().unwrap().abs() < 6.0
        );
        assert_under!(
            yaws.windows(2).map(|it| (it[1] - it[0]).abs() * fps).fold(0.0, f64::max),
            420.0
        );
        curves.push(yaws);
    }
    curves[0]
        .iter()
        .zip(curves[1].iter().step_by(8))
        .for_each(|(slow, fast)| assert_under!((slow - fast).abs(), 12.0));
}

#[test]
fn a_rifle_is_aimed_by_its_muzzle_with_both_hands_on_it() {
    let mut game = Game { speed: 1.0, ..Game::new(false) };
    let (chest, right, barrel) =
        (game.rig.chest().unwrap(), game.find("hand_r"), Vector::new(-0.15, 0.0, 0.0));
    game.hero
        .hand(Side::Right)
        .hold(Target::on_joint(chest, [-0.05, 0.02, 0.22]).rotation(turn(Y, 90.0)));
    game.hero.hand(Side::Left).hold(Target::on_joint(right, barrel));
    for frame in 0..180 {
        let target = game.at + turn(Y, 40.0 * (f64::from(frame) / 60.0).sin()) * Z * 8.0 + Y * 3.0;
        game.hero.aim(Muzzle::new(right, -X * 0.6, -X), target);
        game.hero.look_at(target);
        game.step();
        assert_under!(
            (game.joint("hand_l").position() - game.joint("hand_r").point(barrel)).norm(),
            1e-4
        );
        assert_under!(
            game.degrees_off("hand_r", -X, target),
            if frame < 30 { 4.0 } else { 1.0 },
            frame
        );
    }
}

#[test]
fn a_hand_does_not_trail_a_prop_and_shares_its_roll() {
    let (mut game, grip) = (Game::new(false), Vector::new(0.0, 0.05, 0.0));
    for frame in 0..40 {
        let (at, roll) = (
            Vector::new(0.3, 1.3 + 0.15 * (f64::from(frame) / 3.0).sin(), 0.3),
            turn(Y, -90.0) * turn(X, 80.0),
        );
        game.hero
            .hand(Side::Left)
            .hold(Target::on_prop(Placement::new(at, roll), grip).rotation(turn(X, 10.0)));
        game.step();
        assert_under!((game.joint("hand_l").position() - (at + roll * grip)).norm(), 1e-4, frame);
        assert_under!(
            degrees_apart(game.joint("hand_l").rotation(), roll * turn(X, 10.0)),
            0.1,
            frame
        );
    }
    let roll = |name| {
        2.0 * (game.pose[game.find(name)].rotation.i / game.pose[game.find(name)].rotation.w).atan()
    };
    assert_under!(f64::from(roll("forearm_twist_l") / roll("hand_l") - 0.5).abs(), 0.01);
}

#[test]
fn the_shoulder_and_the_back_help_only_where_they_are_needed() {
    let reach = |way: Vector| {
        let mut game = Game::new(false);
        game.hero.plant_feet(false);
        game.step();
        let target = if way == Vector::zeros() {
            game.joint("hand_l").position()
        } else {
            game.joint("shoulder_l").position() + way * 0.55
        };
        game.hero.hand(Side::Left).hold(target);
        game.play(1.5);
        assert_under!((game.joint("hand_l").position() - target).norm(), 1e-3, way);
        ["elbow_l", "shoulder_l", "neck"]
            .map(|it| game.joint(it).position() - game.animated(it).position())
    };
    reach(Vector::zeros()).iter().for_each(|it| assert_under!(it.norm(), 2e-3));
    let ([_, raised, still], [_, _, leaning]) = (reach(Y * 0.85), reach(Z * 1.3));
    assert!(
        raised.y > 0.03 && still.norm() < 1e-3 && leaning.z > 0.08,
        "{raised} {still} {leaning}"
    );
}

#[test]
fn an_elbow_needs_no_pole_and_keeps_to_its_hinge() {
    for (way, elbow) in [(Z, -Y), (-X * 0.7 + Z * 0.6, -Y), (Y, X), (-Y - (X + Z) * 0.5, X)] {
        let mut game = Game::new(false);
        let shoulder = game.animated("shoulder_l").position();
        game.hero.hand(Side::Left).hold(shoulder + way.normalize() * 0.38);
        game.step();
        let [root, mid, end] =
            ["shoulder_l", "elbow_l", "hand_l"].map(|it| game.joint(it).position());
        assert_under!(0.4, (mid - root.lerp(&end, 0.5)).normalize().dot(&elbow), way);
        assert_under!(
            game.joint("shoulder_l").direction(Y).dot(&(end - mid).normalize()).abs(),
            0.02,
            way
        );
    }
}

/// A player who starts, stops and turns, and a game that changes its mind about everything several times a second.
fn play_at_random(game: &mut Game, random: &mut Random, tail: ik::character::ChainId) {
    let near = game.at + game.heading * (Y * 1.2 + random.direction() * random.between(0.0, 0.9));
    let far = game.at + random.direction() * random.pick(&[0.5, 3.0, 50.0]) + Y * 1.6;
    let (side, right, chest) =
        (random.pick(&[Side::Left, Side::Right]), game.find("hand_r"), game.find("chest"));
    game.heading = turn(Y, 2.0 * game.speed * (game.time * 0.7).sin()) * game.heading;
    match random.below(150) {
        0 => game.speed = random.pick(&[0.0, 1.0]),
        1 | 2 => game.hero.look_at(far),
        3 => game.hero.stop_looking(),
        4 => game.hero.hand(side).hold(near),
        5 => game.hero.hand(side).hold(Target::at(near).rotation(random.rotation())),
        6 => game.hero.hand(Side::Left).hold(Target::on_joint(right, random.direction() * 0.2)),
        7 => game.hero.hand(side).hold(Target::on_joint(chest, Z * 0.3 + random.direction() * 0.2)),
        8 | 9 => game.hero.hand(side).release(),
        10 => game.hero.aim(Muzzle::new(chest, Z * 0.4, Z), far),
        11 => game.hero.stop_aiming(),
        12 => game.hero.set_detail(random.pick(&[
            Detail::Off,
            Detail::Low,
            Detail::Medium,
            Detail::Full,
            Detail::Full,
        ])),
        13 => game.hero.plant_feet(random.chance(0.7)),
        14 => game.hero.chain(tail).hold_all(
            [0.25, 0.5].map(|it| Target::on_joint(0, (random.direction() * 0.5 - Z) * it)),
        ),
        15 => game.hero.chain(tail).release(),
        16 => game.hero.aim(Muzzle::new(right, -X * 0.5, random.direction() - X * 2.0), far),
        17 => game.hero.aim(Muzzle::new(right, X * f64::NAN, -X), far),
        18 => game.hero.look_at(Target::at(far).weight(random.between(0.0, 1.0))),
        19 => game.hero.hand(side).hold(Target::at(near).weight(random.between(0.0, 1.0))),
        20 => game.hero.look_at(Target::on_joint(right, -X * 0.1)),
        _ => {}
    }
}

fn game_with_a_tail(has_limits: bool) -> (Game, ik::character::ChainId) {
    let mut game = Game::new(has_limits);
    let tail = game.rig.add_spline(game.find("tail_0"), game.find("tail_5"), 2).unwrap();
    game.hero = game.rig.character();
    (game, tail)
}

#[test]
fn nothing_pops_or_breaks_a_limit_however_the_game_changes_its_mind() {
    // In the last of these games a barrel points straight up or back, or a hand passes its own shoulder.
    for seed in (0..std::env::var("IK_GAMES").map_or(4, |it| it.parse().unwrap()))
        .chain([56, 195, 208, 233])
    {
        let ((mut game, tail), random) = (game_with_a_tail(seed % 2 == 0), &mut Random::new(seed));
        let (wide, names) = (
            game.skeleton.cast::<f64>().unwrap(),
            ["crown", "elbow_l", "hand_l", "elbow_r", "hand_r", "tail_5"],
        );
        let mut frames = Vec::new();
        for frame in 0..900 {
            play_at_random(&mut game, random, tail);
            game.step();
            frames
                .push(names.map(|it| game.joint(it).position() - game.joint("pelvis").position()));
            for (joint, local) in wide.joints().iter().zip(game.pose.iter()) {
                assert_under!(excess(joint, &widen(local)), 0.1, (seed, frame, joint.name()));
            }
        }
        // A pop is a step that is longer than both of its neighbours. A hand follows a jump of up to 9 cm in its target.
        for (joint, name) in names.iter().enumerate() {
            let most = if name.contains("hand") || name.contains("elbow") { 0.11 } else { 0.04 };
            let steps: Vec<_> =
                frames.windows(2).map(|it| (it[1][joint] - it[0][joint]).norm()).collect();
            for (frame, it) in steps.windows(3).enumerate() {
                assert_under!(it[1] - it[0].max(it[2]), most, (seed, frame, name));
            }
        }
        game.hero.set_detail(Detail::Off);
        game.play(2.0);
        assert_eq!(game.pose, game.input);
    }
}

#[test]
fn it_rolls_back_to_the_bit_and_never_allocates() {
    let (mut game, tail) = game_with_a_tail(true);
    let run = |game: &mut Game, seed| {
        let random = &mut Random::new(seed);
        for _ in 0..300 {
            play_at_random(game, random, tail);
            game.step();
        }
    };
    run(&mut game, 1);
    let mut other = game.clone();
    other.hero = other.rig.character();
    let counted = allocation_counter::measure(|| {
        other.hero.clone_from(&game.hero);
        run(&mut game, 2);
        run(&mut other, 2);
    });
    assert_eq!((counted.count_total, &game.pose), (0, &other.pose));
}

#[test]
fn a_recording_replays_it_to_the_bit_from_any_frame() {
    let ((mut game, tail), random) = (game_with_a_tail(true), &mut Random::new(5));
    let (recorder, folder) = (Recorder::ring(4.0, 64 << 20), tempfile::tempdir().unwrap());
    let (mut recording, mut saved) =
        (recorder.character("hero", &game.skeleton), game.hero.clone());
    for frame in 0..600 {
        play_at_random(&mut game, random, tail);
        match frame {
            450 => saved.clone_from(&game.hero),
            470 => game.hero.clone_from(&saved),
            _ => {}
        }
        game.step_recorded(&mut recording, f64::from(frame) / 60.0);
    }
    let path = folder.path().join("game.ikrec");
    recorder.save(&mut std::fs::File::create(&path).unwrap()).unwrap();
    let Ok(AnyScene::F32(scene)) = AnyScene::open(&path) else { panic!("it does not open") };
    let (mut player, mut swings) = (scene.player(), 0);
    for start in [0, 133] {
        player.head_for(start);
        while let Some(frame) = player.advance() {
            assert!(
                frame.difference().is_none() && frame.problem().is_none(),
                "frame {}",
                frame.index()
            );
            swings += (0..scene.solves().len())
                .flat_map(|it| frame.reports(it))
                .filter(|it| it.is_swinging_over())
                .count();
        }
    }
    assert!(swings > 0);
    assert_eq!(player.current().unwrap().solved(), &game.pose);
}

#[test]
fn a_shift_of_the_origin_changes_nothing() {
    let mut games = [(); 2].map(|()| Game::new(true));
    for (game, shift) in games.iter_mut().zip([Vector::zeros(), Z * 8192.0]) {
        game.hero.look_at([2.0, 1.0, 2.0]);
        game.hero.hand(Side::Left).hold([0.3, 1.2, 0.3]);
        game.play(0.2);
        game.at += shift;
        game.hero.shift_origin(shift);
        game.play(0.1);
    }
    for name in ["crown", "hand_l", "foot_l"] {
        assert_under!(
            (games[0].joint(name).position() - games[1].joint(name).position()).norm(),
            1e-5,
            name
        );
    }
}

#[test]
fn bad_input_is_reported_and_does_no_harm() {
    let (mut game, tail) = game_with_a_tail(false);
    game.hero.plant_feet(false);
    game.hero.look_at([f64::NAN; 3]);
    game.hero.aim(Muzzle::new(999, X, X), Z);
    game.hero.hand(Side::Left).hold(Target::on_joint(999, X));
    game.hero.hand(Side::Right).hold([f64::INFINITY; 3]);
    game.hero.arm(7).hold(X);
    game.hero.chain(tail).hold(X);
    game.step();
    let report = game.hero.report();
    assert_eq!(game.pose, game.input);
    assert!(
        [report.gaze(), report.aim()].iter().all(|it| it.unwrap().angle().is_nan())
            && report.arm(7).is_none()
    );
    for refused in [report.hand(Side::Left), report.hand(Side::Right), report.chain(tail).next()] {
        assert_eq!(refused.unwrap().miss().unwrap().reason(), Reason::Invalid);
    }

    let (mut older, motion) = (game.hero.clone(), Motion::new(Placement::default(), 0.1));
    assert_eq!(
        game.rig.update(&mut older, &mut game.pose[..3], motion, ()).trouble(),
        Some(Trouble::Pose)
    );
    let (root, tip) = (game.find("tail_0"), game.find("tail_5"));
    let rope = game.rig.add_chain(&SolverSpec::new(SolverKind::Fabrik, root, &[tip])).unwrap();
    assert_eq!(
        game.rig.update(&mut older, &mut game.pose, motion, ()).trouble(),
        Some(Trouble::Character)
    );
    let turret = game.rig.add_aim(root, tip, [0.0, 0.0, -1.0]).unwrap();
    game.rig.refit(&mut game.hero);
    game.hero.chain(rope).hold([0.2, 1.1, -0.4]);
    (0..90).for_each(|_| game.step());
    assert_under!(
        (world(&game.skeleton, &game.pose, tip).position() - Vector::new(0.2, 1.1, -0.4)).norm(),
        1e-3
    );
    game.hero.chain(turret).hold([3.0, 1.0, -3.0]);
    (0..90).for_each(|_| game.step());
    let aimed = world(&game.skeleton, &game.pose, tip);
    assert_under!(
        (aimed.rotation() * -Vector::z()).angle(&(Vector::new(3.0, 1.0, -3.0) - aimed.position())),
        0.02
    );
}

#[test]
fn an_elbow_swivels_so_that_its_arm_stays_out_of_the_torso() {
    let (game, mut random) = (Game::new(false), Random::new(3));
    let [shoulder, pelvis] = ["shoulder_l", "pelvis"].map(|it| game.animated(it).position());
    // The torso is 28 cm wide and 20 deep. A depth is at least this many metres.
    let depth = |at: Vector| {
        let inside = 1.0 - ((at.x - pelvis.x) / 0.14).hypot((at.z - pelvis.z) / 0.1);
        if (pelvis.y..shoulder.y).contains(&at.y) { 0.1 * inside } else { -1.0 }
    };
    for _ in 0..600 {
        // The hand goes across the belly or the small of the back.
        let [x, y, z] =
            [(-0.1, 0.15), (-0.45, -0.2), (-0.25, 0.25)].map(|it| random.between(it.0, it.1));
        let target = Vector::new(x, shoulder.y + y, pelvis.z + z);
        if depth(target) > -0.04 || (target - shoulder).norm() > 0.48 {
            continue;
        }
        let mut game = game.clone();
        game.hero.hand(Side::Left).hold(Target::at(target).rotation(random.rotation()));
        game.play(0.5);
        let [root, mid, end] =
            ["shoulder_l", "elbow_l", "hand_l"].map(|it| game.joint(it).position());
        assert_under!((end - target).norm(), 1e-3);
        let shares = (0..=10).map(|it| f64::from(it) / 10.0);
        let points = shares.flat_map(|it| [root.lerp(&mid, it), mid.lerp(&end, it)]);
        assert_under!(points.map(depth).fold(0.0, f64::max), 0.01, target);
    }
}
