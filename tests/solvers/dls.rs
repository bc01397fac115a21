//! Several goals at once.

use ik::{Budget, Dls, DlsGoal, Limit, Pose, Reason, Report, Tolerance};
use support::{
    Random, Rig, Vector, X, Y, Z, degrees_apart, narrow, narrow_rotation, rigs, turn,
    workloads::{self, body_tips, pose_goal},
    world,
};

use crate::assert_near;

fn solve(rig: &Rig, tips: &[usize], goals: &[DlsGoal]) -> (Pose, Vec<Report>) {
    let mut pose = rig.input();
    let reports = Dls::new(&rig.skeleton(), 0, tips).unwrap().solve(&mut pose, goals).to_vec();
    (pose, reports)
}

fn at(position: Vector) -> DlsGoal {
    DlsGoal::at(narrow(position))
}

fn position(rig: &Rig, pose: &Pose, joint: usize) -> Vector {
    world(&rig.skeleton(), pose, joint).position()
}

#[test]
fn a_humanoid_reaches_most_whole_poses_from_a_t_pose() {
    let (rig, tips, mut random) = (rigs::humanoid(), body_tips(), Random::new(1));
    let is_reached = |_: &usize| {
        let end = rig.randomly_posed(&mut random, 1.0);
        let goals =
            tips.map(|tip| pose_goal((end.world(tip).position(), end.world(tip).rotation())));
        solve(&rig, &tips, &goals).1.iter().all(Report::reached)
    };
    let reached = (0..400).filter(is_reached).count();
    assert!(reached >= 360, "{reached} of 400");
}

#[test]
fn restarts_solve_a_robot_arm_and_repeat_exactly() {
    let cases = workloads::arms(false);
    let run = |budget| {
        let mut arm = Dls::new(&cases.skeleton, 0, &[7]).unwrap();
        arm.set_tolerance(Tolerance::new().distance(1e-6).angle(1e-6));
        arm.set_budget(budget);
        let (mut poses, mut reached) = (cases.poses.clone(), 0);
        for (pose, goal) in poses.iter_mut().zip(&cases.goals) {
            arm.solve(pose, &[pose_goal((goal.position, goal.rotation))]);
            let flange = world(&cases.skeleton, pose, 7);
            reached += usize::from(
                (flange.position() - goal.position).norm() < 1e-6
                    && degrees_apart(flange.rotation(), goal.rotation) < 1e-4,
            );
        }
        (reached, poses)
    };
    let budget = Budget::iterations(30).restarts(100);
    let (once, restarted) = (run(budget.restarts(0)), run(budget));
    assert!(once.0 < 950 && restarted.0 >= 998, "{} and {}", once.0, restarted.0);
    assert!(restarted == run(budget) && restarted.1 != run(budget.seed(1)).1);
}

#[test]
fn importance_weighs_squared_errors() {
    let rig = rigs::leg().limited(0, Limit::Free);
    let (pose, reports) = solve(&rig, &[2, 2], &[at(-Y), at(X - Y).importance(3.0)]);
    assert_near(position(&rig, &pose, 2), X * 0.75 - Y, 1e-3);
    assert!(reports.iter().all(|report| report.miss().unwrap().reason() == Reason::Conflict));
}

#[test]
fn priorities_are_strict_at_every_level() {
    let mut random = Random::new(2);
    let ([left_hand, right_hand, left_foot, right_foot], mut conflicts) = (body_tips(), 0);
    for _ in 0..100 {
        let rig = rigs::humanoid().randomly_posed(&mut random, 0.6);
        let stay = |joint| at(rig.world(joint).position());
        let far = rig.world(right_hand).position() + random.direction() * 4.0;
        let goals = [
            stay(left_hand).priority(1),
            at(far).importance(1000.0),
            stay(left_foot).priority(9),
            stay(right_foot).priority(9),
        ];
        let (pose, reports) = solve(&rig, &body_tips(), &goals);
        for joint in [left_hand, left_foot, right_foot] {
            assert_near(position(&rig, &pose, joint), rig.world(joint).position(), 1.2e-3);
        }
        let miss = reports[1].miss().unwrap();
        assert!(reports[1].distance() < 4.0, "{miss:?}");
        if miss.reason() == Reason::Conflict {
            assert!([left_hand, left_foot, right_foot].contains(&miss.joint().unwrap()));
            conflicts += 1;
        }
    }
    assert!(conflicts >= 90, "only {conflicts} misses were put down to the other goals");
}

#[test]
fn a_goal_of_no_weight_is_not_there_and_fades_in_without_a_pop() {
    let rig = rigs::humanoid().randomly_posed(&mut Random::new(3), 0.5);
    let [left, right, ..] = body_tips();
    let goals = [left, right].map(|hand| at(rig.world(hand).position() + Z * 0.5));
    let with_weight = |weight| solve(&rig, &[left, right], &[goals[0], goals[1].weight(weight)]).0;
    let alone = solve(&rig, &[left], &goals[..1]).0;
    assert_near(position(&rig, &with_weight(0.0), right), position(&rig, &alone, right), 1e-3);
    let mut last = with_weight(0.0);
    for step in 1..=300 {
        let pose = with_weight(step as f32 / 1000.0);
        assert_near(position(&rig, &pose, left), rig.world(left).position() + Z * 0.5, 1.2e-3);
        (0..pose.len()).for_each(|joint| {
            assert_near(position(&rig, &pose, joint), position(&rig, &last, joint), 0.01)
        });
        last = pose;
    }
}

#[test]
fn aim_and_rotation_goals_need_no_position() {
    let (rig, [left, right, foot, _]) = (rigs::humanoid(), body_tips());
    let (mark, rotation) = (Vector::new(-1.0, 2.0, 3.0), turn(Y, -50.0));
    let goals = [
        DlsGoal::aimed(narrow(X), narrow(mark)).offset(narrow(Y * 0.1)),
        DlsGoal::turned(narrow_rotation(rotation)),
        at(rig.world(foot).position()),
    ];
    let (pose, reports) = solve(&rig, &[left, right, foot], &goals);
    let [gun, palm] = [left, right].map(|hand| world(&rig.skeleton(), &pose, hand));
    assert!(reports.iter().all(Report::reached));
    assert!(gun.direction(X).angle(&(mark - gun.point(Y * 0.1))).to_degrees() < 0.5);
    assert!(degrees_apart(palm.rotation(), rotation) < 0.5);
}

#[test]
fn a_pole_rolls_one_limb_and_leaves_the_other_goals() {
    let (rig, tips) = (rigs::humanoid(), body_tips());
    let places = tips.map(|tip| rig.world(tip).position() * 0.8 + Y * 0.2);
    let elbow = |side: Vector| {
        let mut goals = places.map(at);
        goals[0] = crate::at(places[0]).pole_direction(narrow(side)).into();
        let (pose, reports) = solve(&rig, &tips, &goals);
        assert!(reports.iter().all(Report::reached));
        position(&rig, &pose, rig.find("elbow_l"))
    };
    assert!(elbow(Y - Z).y > elbow(-Y - Z).y + 0.1);
}

#[test]
fn the_pull_spends_spare_freedom_on_the_preferred_pose() {
    let rig = rigs::rope(5).turned(1, turn(Z, 50.0)).turned(3, turn(Z, -70.0));
    let preferred = (1..5).fold(rigs::rope(5), |rig, joint| rig.turned(joint, turn(X, 25.0)));
    let degrees_off = |pull| {
        let (mut dls, mut pose) = (Dls::new(&rig.skeleton(), 0, &[5]).unwrap(), rig.input::<f32>());
        dls.set_preferred_pose(&preferred.input());
        dls.set_pull(pull);
        assert!(dls.solve(&mut pose, &[at(preferred.world(5).position())])[0].reached());
        pose.iter()
            .zip(&preferred.pose)
            .map(|(a, b)| degrees_apart(a.rotation.cast(), b.rotation))
            .sum::<f64>()
    };
    let [none, half, full] = [0.0, 0.5, 1.0].map(degrees_off);
    assert!(half < 0.7 * none && full < 0.01, "{none}, {half}, {full}");
}

#[test]
fn the_wrong_number_of_goals_or_one_bad_goal_changes_nothing() {
    let rig = rigs::leg();
    for goals in [&[at(X)][..], &[at(X * 0.3), at(X * f64::NAN)]] {
        let (pose, reports) = solve(&rig, &[1, 2], goals);
        assert!(
            pose == rig.input()
                && reports.iter().all(|it| it.miss().unwrap().reason() == Reason::Invalid)
        );
    }
}

#[test]
fn a_goal_in_conflict_fades_in_without_a_pop() {
    let rig = rigs::humanoid().limited(0, Limit::Fixed);
    let ([left, right, ..], marks) =
        (body_tips(), [Vector::new(1.1, 1.3, 0.2), Vector::new(-0.9, 1.3, 0.5)]);
    for priority in [0, 1] {
        let hands = |weight| {
            let (pose, _) = solve(
                &rig,
                &[left, right],
                &[at(marks[0]).priority(priority).weight(weight), at(marks[1])],
            );
            [left, right].map(|hand| position(&rig, &pose, hand))
        };
        hands(0.0999)
            .into_iter()
            .zip(hands(0.1))
            .for_each(|(faint, firm)| assert_near(faint, firm, 0.005));
    }
}

#[test]
fn a_goal_of_no_weight_or_importance_says_so_and_spoils_nothing() {
    let goals = [at(X * f64::NAN).weight(0.0), at(X * 0.3 - Y * 0.5)];
    let reasons: Vec<_> = solve(&rigs::leg(), &[1, 2], &goals)
        .1
        .iter()
        .map(|it| it.miss().map(|miss| miss.reason()))
        .collect();
    assert_eq!(reasons, [Some(Reason::Invalid), None]);
    let ignored = solve(&rigs::leg(), &[2], &[at(X * 0.5).importance(0.0)]).1[0];
    assert_eq!(ignored.miss().unwrap().reason(), Reason::Eased);
}
