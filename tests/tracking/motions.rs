//! What a tracker promises, one motion at a time.

use std::f64::consts::PI;

use ik::{AimGoal, AnyGoal, Ccd, Dls, DlsGoal, Goal, Pole, Reason, SolverKind, Tracker, TwoBone};
use support::{
    Random, Rig, Vector, X, Y, Z, assert_under, degrees_apart, narrow,
    rigs::{ball, hinge, humanoid, panda, panda_mid_range, tail},
    turn, world,
};

use crate::play::{CHAINS, MOST_POP, Play, at, legal_path, solver};

const DT: f32 = 1.0 / 60.0;

fn arm() -> Rig {
    let straight = Rig::chain([(X * 0.3, ball(X, 110.0, 90.0)), (X * 0.27, hinge(-Y, 0.0, 150.0))]);
    straight.turned(0, turn(Z, -60.0)).turned(1, turn(-Y, 30.0))
}

fn seconds(count: f64, fps: f64) -> impl Iterator<Item = f64> {
    (0..=(count * fps) as u32).map(move |frame| f64::from(frame) / fps)
}

/// Once round the shoulder, through the places that its limit rules out.
fn circle(fps: f64, height: f64) -> impl Iterator<Item = AnyGoal<f64>> {
    seconds(6.0, fps).map(move |it| at(turn(Y, 60.0 * it) * Vector::new(0.4, height, -0.03)))
}

#[test]
fn a_legal_motion_is_followed_and_ends_in_the_input_pose() {
    let random = &mut Random::new(1);
    for (rig, kinds) in
        [(arm(), &CHAINS[..]), (tail(), &CHAINS[1..]), (panda(panda_mid_range()), &CHAINS[1..])]
    {
        let path = legal_path(&rig, random, 2, 2.0, 60.0);
        for &kind in kinds {
            let play = Play::new(
                &rig.with_random_axes(random),
                kind,
                Some(60.0),
                path.iter().copied().map(at),
            );
            assert_under!(play.pop(), MOST_POP, kind);
            assert_under!(0.95, play.met(), kind);
            assert_under!(play.drift(), 0.1, kind);
        }
    }
}

#[test]
fn a_hand_that_circles_its_shoulder_swings_over_legally_and_says_so() {
    for kind in CHAINS {
        let [tracked, plain] =
            [Some(60.0), None].map(|fps| Play::new(&arm(), kind, fps, circle(60.0, 0.05)));
        assert_under!(30.0, plain.pop(), kind);
        assert_under!(tracked.pop(), MOST_POP, kind);
        assert_under!(tracked.excess(), 0.01, kind);
        assert_under!(plain.met() - 0.05, tracked.met(), kind);
        assert!(
            (1..80).contains(&tracked.longest_swing()),
            "{kind:?}: {}",
            tracked.longest_swing()
        );
        let mut misses = tracked
            .frames
            .iter()
            .filter(|it| it.report.is_swinging_over())
            .filter_map(|it| it.report.miss());
        assert!(misses.all(|miss| miss.reason() == Reason::Eased), "{kind:?}");
    }
}

#[test]
fn it_behaves_alike_from_30_to_240_frames_a_second() {
    for kind in CHAINS {
        let at_both_rates = |height| {
            [30.0, 240.0].map(|fps| Play::new(&arm(), kind, Some(fps), circle(fps, height)))
        };
        let [slow, fast] = at_both_rates(0.05);
        let pairs = slow.frames.iter().zip(fast.frames.iter().step_by(8));
        for (slow, fast) in pairs.filter(|(slow, fast)| {
            [slow, fast].iter().all(|it| it.report.reached() && !it.report.is_swinging_over())
        }) {
            assert_under!((slow.joints[1] - fast.joints[1]).norm(), 0.02, kind);
        }
        // One swing may begin a retry sooner or later, so this is a mean over several circles.
        let leads = [-0.2, -0.1, 0.0, 0.05, 0.1, 0.2]
            .map(at_both_rates)
            .map(|[slow, fast]| slow.met() - fast.met());
        assert_under!((leads.iter().sum::<f64>() / leads.len() as f64).abs(), 0.02, kind);
    }
}

#[test]
fn the_hand_stays_on_its_goal_while_the_elbow_goes_round_the_pole() {
    let free = Rig::chain([(X * 0.3, ik::Limit::Unlimited), (X * 0.27, hinge(-Y, 0.0, 150.0))])
        .turned(1, turn(-Y, 30.0));
    for kind in CHAINS {
        let passing = |it: f64| AnyGoal {
            pole: Some(Pole::Point(X)),
            ..at(Vector::new(0.4, 0.002, 0.2 * it - 0.2))
        };
        let [tracked, plain] = [Some(60.0), None]
            .map(|fps| Play::new(&free, kind, fps, seconds(2.0, 60.0).map(passing)));
        assert_under!(MOST_POP, plain.pop(), kind);
        assert_under!(tracked.pop(), MOST_POP, kind);
        assert_eq!(tracked.met(), 1.0, "{kind:?}");
        assert_under!(
            0.1,
            tracked.frames.last().unwrap().joints[2].z - tracked.frames.last().unwrap().joints[1].z,
            kind
        );
    }
}

#[test]
fn a_punch_is_never_late() {
    for (kind, fps) in
        CHAINS.into_iter().flat_map(|kind| [30.0, 60.0, 240.0].map(|fps| (kind, fps)))
    {
        let out = |it: f64| 0.15 + 0.35 * (PI * (it / 0.2).min(1.0)).sin().powi(2);
        let play = Play::new(
            &arm(),
            kind,
            Some(fps),
            seconds(0.3, fps).map(|it| at(Vector::new(0.1, -0.1, out(it)))),
        );
        assert_eq!((play.met(), play.longest_swing()), (1.0, 0), "{kind:?} at {fps}");
    }
}

#[test]
fn a_still_goal_gives_a_still_pose_and_a_teleport_a_fresh_one() {
    let [near, far] = [Vector::new(0.1, -0.3, 0.3), Vector::new(0.2, 0.3, -0.3)].map(at);
    for kind in CHAINS {
        let twisted = AnyGoal { twist: 0.3, ..near };
        let goals = [twisted, twisted, twisted, far];
        let [tracked, plain] = [Some(60.0), None].map(|fps| Play::new(&arm(), kind, fps, goals));
        for (tracked, plain) in tracked.frames.iter().zip(&plain.frames) {
            assert_under!((tracked.joints[1] - plain.joints[1]).norm(), 1e-5, kind);
        }
    }
}

#[test]
fn a_head_does_not_snap_as_its_target_passes_behind() {
    let neck = Rig::chain([(Y * 0.1, ball(Y, 30.0, 35.0))]).limited(1, ball(Y, 30.0, 45.0));
    let circling = |it: f64| AimGoal::<f64>::new(Z, turn(Y, 90.0 * it) * Z * 3.0).into();
    let [tracked, plain] = [Some(60.0), None].map(|fps| {
        let play = Play::new(&neck, SolverKind::Aim, fps, seconds(4.0, 60.0).map(circling));
        let skeleton = neck.skeleton();
        let heads: Vec<_> =
            play.frames.iter().map(|it| world(&skeleton, &it.pose, 1).rotation()).collect();
        assert!(play.frames.last().unwrap().report.reached());
        heads.windows(2).map(|pair| degrees_apart(pair[0], pair[1])).fold(0.0, f64::max)
    });
    assert_under!(60.0, plain);
    assert_under!(tracked, 17.0);
}

#[test]
fn a_fade_ends_in_exactly_the_input_pose() {
    for kind in CHAINS {
        let fading =
            |it: f64| AnyGoal { weight: (1.0 - it).max(0.0), ..at(Vector::new(0.1, 0.3, 0.3)) };
        let play = Play::new(&arm(), kind, Some(60.0), seconds(1.5, 60.0).map(fading));
        assert_under!(play.pop(), 8.0, kind);
        assert_eq!(play.frames.last().unwrap().pose, arm().input(), "{kind:?}");
    }
}

#[test]
fn a_new_goal_is_eased_to_and_a_bad_one_changes_nothing() {
    for kind in CHAINS {
        let (rig, mut solver) = (arm(), solver(&arm(), kind));
        let (mut tracker, skeleton) = (Tracker::default(), rig.skeleton());
        let mut hand = |tracker: &mut Tracker, goal: Vector| {
            let mut pose = rig.input();
            let report = solver.track(tracker, &mut pose, &[at(goal).cast()], DT)[0];
            (world(&skeleton, &pose, 2).position(), report, pose)
        };
        let (first, second) = (Vector::new(0.1, -0.3, 0.3), Vector::new(0.3, 0.3, 0.2));
        let mut last = hand(&mut tracker, first).0;
        let (_, report, pose) = hand(&mut tracker, X * f64::NAN);
        assert_eq!((report.miss().unwrap().reason(), pose), (Reason::Invalid, rig.input()));
        tracker.ease_to_next_goal();
        for _ in 0..60 {
            let now = hand(&mut tracker, second).0;
            assert_under!(
                (now - std::mem::replace(&mut last, now)).norm(),
                0.04 * rig.bones(),
                kind
            );
        }
        assert_under!((last - second).norm(), 1e-3, kind);
    }
}

#[test]
fn a_clone_rolls_back_to_the_bit_and_nothing_allocates() {
    for kind in CHAINS {
        let (mut solver, input) = (solver(&arm(), kind), arm().input());
        let (goals, mut pose) =
            (Vec::from_iter(circle(60.0, 0.05).map(|it| it.cast())), input.clone());
        let [mut tracker, mut saved] = [(); 2].map(|()| solver.tracker());
        let mut sums = [0.0; 2];
        let counted = allocation_counter::measure(|| {
            let mut run = |tracker: &mut Tracker, goals: &[AnyGoal]| {
                goals.iter().fold(0.0, |sum, goal| {
                    pose.clone_from(&input);
                    solver.track(tracker, &mut pose, &[*goal], DT);
                    sum + f64::from(pose[0].rotation.i)
                })
            };
            run(&mut tracker, &goals[..190]);
            saved.clone_from(&tracker);
            sums = [run(&mut tracker, &goals[190..]), run(&mut saved, &goals[190..])];
        });
        assert_eq!((counted.count_total, sums[0]), (0, sums[1]), "{kind:?}");
    }
}

#[test]
fn an_animated_input_shows_through_and_a_pose_may_be_fed_back() {
    let (rig, goal) = (tail(), Vector::new(0.3, 0.5, 0.1));
    let (skeleton, mut tail) = (rig.skeleton(), Ccd::new(&rig.skeleton(), 0, 8).unwrap());
    let (mut tracker, mut fed) = (tail.tracker(), rig.input());
    for it in seconds(2.0, 60.0) {
        let wagging = (1..8)
            .fold(rig.clone(), |rig, joint| rig.turned(joint, turn(X, 20.0 * (6.0 * it).sin())));
        let report = tail.track(&mut tracker, &mut wagging.input(), Goal::at(narrow(goal)), DT);
        assert!(report.reached() && !report.is_swinging_over(), "at {it}");
    }
    tracker.reset();
    for it in seconds(2.0, 60.0) {
        let before = world(&skeleton, &fed, 4).position();
        assert!(
            tail.track(&mut tracker, &mut fed, Goal::at(narrow(turn(Y, 40.0 * it) * goal)), DT)
                .reached()
        );
        assert!(
            it == 0.0 || (world(&skeleton, &fed, 4).position() - before).norm() < 0.01,
            "at {it}"
        );
    }
}

#[test]
fn a_goal_fades_among_others_that_stay_met() {
    let rig = humanoid();
    let (skeleton, tips) = (rig.skeleton(), ["hand_l", "hand_r"].map(|it| rig.find(it)));
    let mut body = Dls::new(&skeleton, rig.find("spine"), &tips).unwrap();
    let (mut tracker, mut last) = (body.tracker(), None);
    for it in seconds(2.0, 60.0) {
        let held = DlsGoal::from(Goal::at([0.3, 1.3, 0.35]).pole_direction([0.3, -1.0, 0.0]));
        let mut pose = rig.input();
        let goals = [held, DlsGoal::at([-0.2, 1.2, 0.45]).weight((1.0 - it).abs() as f32)];
        assert!(body.track(&mut tracker, &mut pose, &goals, DT)[0].reached(), "at {it}");
        let elbow = world(&skeleton, &pose, tips[0] - 1).position();
        assert_under!((elbow - last.replace(elbow).unwrap_or(elbow)).norm(), 0.02, it);
    }
}

#[test]
fn a_leg_with_no_pole_rolls_as_far_as_its_foot_needs() {
    let leg = Rig::chain([(-Y * 0.44, ball(-Y, 100.0, 45.0)), (-Y * 0.42, hinge(X, 0.0, 150.0))]);
    let (leg, random) = (leg.limited(2, ball(-Y, 40.0, 25.0)), &mut Random::new(3));
    let mut solver = TwoBone::new(&leg.skeleton(), 0, 1, 2).unwrap();
    let met = (0..500).filter(|_| {
        let foot = leg.randomly_posed(random, 0.9).world(2);
        let goal = Goal::<f32>::at(narrow(foot.position()))
            .rotation(support::narrow_rotation(foot.rotation()));
        solver.solve(&mut leg.input(), goal).reached()
    });
    assert_eq!(met.count(), 500);
}

#[test]
fn an_elbow_bends_about_the_hinge_that_it_is_given() {
    // The rest pose is bent 8° sideways, as a carrying angle is.
    let bare = support::rigs::arm().turned(1, turn(Z, 8.0));
    let (skeleton, random) = (bare.skeleton(), &mut Random::new(4));
    let mut solver = TwoBone::new(&skeleton, 0, 1, 2).unwrap();
    solver.set_hinge(Some(narrow(-Y)));
    for weight in [1.0, 0.9].repeat(100) {
        let goal = Goal::at(narrow(random.direction() * random.between(0.15, 0.549)));
        let (goal, mut pose) =
            (goal.pole_direction(narrow(random.direction())).weight(weight), bare.input());
        assert!(solver.solve(&mut pose, goal).reached() || weight < 1.0);
        let forearm = pose[1].rotation.cast::<f64>() * X;
        assert_under!(forearm.y.abs().asin().to_degrees(), 10.0);
        assert_under!(-1e-6, forearm.z);
    }
    let mut pose = bare.input();
    solver.solve(&mut pose, Goal::at(narrow(bare.world(2).position())));
    assert_under!(degrees_apart(pose[1].rotation.cast(), turn(Z, 8.0)), 0.1);
}
