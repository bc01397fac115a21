//! Solvers on limbs that are not three joints in a line. A loose foot should go just where it would as its shin's child.

use ik::{
    Goal, Placement, Pose, TwoBone,
    climb::Climber,
    feet::{Gait, Motion, Planter},
    ground::HeightFunction,
    nalgebra::Point3,
};
use ik_anim::{Actor, Retargeter};
use support::{Vector, X, Y, Z, degrees_apart, walls, world};

use super::{
    menagerie::{Creature, Ending, Kind, Traits},
    *,
};

/// One creature with its feet on its shins, and the same with them loose.
fn twins(kind: Kind, seed: u64) -> [Creature; 2] {
    let loose =
        Ending::Loose { is_marked: seed.is_multiple_of(2), has_control: seed.is_multiple_of(3) };
    [Ending::Child, loose]
        .map(|ending| Creature::new(Traits::plain(kind, ending), &mut Random::new(seed)))
}

fn stiff_legged(kind: Kind) -> Creature {
    Creature::new(Traits::plain(kind, Ending::Bare), &mut Random::new(7))
}

fn body(creature: &Creature) -> Body<f64> {
    creature.body(&creature.hints().up(Y).forward(Z))
}

fn end(creature: &Creature, pose: &Pose<f64>, limb: &Limb) -> Vector {
    world(&creature.skeleton(), pose, limb.end()).point(limb.offset())
}

#[track_caller]
fn assert_same_legs(twins: &[Creature; 2], poses: &[Pose<f64>; 2], most: f64) {
    for &joint in twins[0].legs.as_flattened() {
        let [joined, loose] = [0, 1].map(|it| world(&twins[it].skeleton(), &poses[it], joint));
        let gaps = [
            (joined.position() - loose.position()).norm(),
            degrees_apart(joined.rotation(), loose.rotation()).to_radians(),
        ];
        assert!(gaps.iter().all(|&gap| gap < most), "joint {joint}: {gaps:?}");
    }
}

#[test]
fn a_two_bone_solve_takes_a_loose_foot_along() {
    for seed in 0..12 {
        let (mut twins, mut random) = (twins(Kind::Quadruped, seed), Random::new(seed));
        // The armature is mirrored, as some exporters leave it.
        let armature = Transform::new(random.direction(), random.rotation(), [-2.0, 2.0, 2.0]);
        twins.iter_mut().flat_map(|it| &mut it.frames).for_each(|rig| *rig = rig.mounted(armature));
        let [hip, knee, foot] = twins[0].legs[random.below(4)];
        let [from, to] = [hip, foot].map(|it| twins[0].frames[3].world(it).position());
        let at = from.lerp(&to, 0.7) + random.direction() * 0.3;
        let goal = Goal::at(at).pole_direction(random.direction());
        let goal = if seed < 6 { goal.rotation(random.rotation()) } else { goal };
        let poses = twins.each_ref().map(|creature| {
            let (mut leg, mut pose) = (
                TwoBone::new(&creature.skeleton(), hip, knee, foot).unwrap(),
                creature.frames[3].input(),
            );
            let untouched = pose.clone();
            _ = leg.solve(&mut pose, goal.weight(0.0));
            assert_eq!(pose, untouched);
            let allocations =
                allocation_counter::measure(|| assert!(leg.solve(&mut pose, goal).reached()));
            assert_eq!(allocations.count_total, 0);
            assert!((world(&creature.skeleton(), &pose, foot).position() - at).norm() < 1e-6);
            pose
        });
        assert_same_legs(&twins, &poses, 1e-6);
    }
}

#[test]
fn a_limb_with_no_end_joint_reaches_and_one_of_one_bone_is_aimed() {
    for creature in [Kind::Person, Kind::Blocky].map(stiff_legged) {
        let (skeleton, leg) = (creature.skeleton(), body(&creature).legs()[0].clone());
        let (mut pose, hip) =
            (skeleton.rest_pose(), creature.frames[0].world(leg.root()).position());
        assert!(end(&creature, &pose, &leg).y.abs() < 0.02, "it ends on the floor");
        let at = hip + Z * 0.4 - Y * 0.5 + X * 0.1;
        let mut solver = TwoBone::new(&skeleton, leg.root(), leg.mid(), leg.end()).unwrap();
        let report = solver.solve(&mut pose, Goal::at(at).offset(leg.offset::<f64>()));
        let line = end(&creature, &pose, &leg) - hip;
        assert!(
            line.angle(&(at - hip)) < 1e-6 && report.reached() != leg.is_one_bone(),
            "{report:?}"
        );
        assert!(
            (line.norm() - if leg.is_one_bone() { 1.0 } else { (at - hip).norm() }).abs() < 0.02
        );
    }
}

fn slope(at: Point3<f64>) -> f64 {
    0.3 * at.z + 0.15 * at.x
}

/// The poses of a walk up the slope, each with its placement.
fn walk_uphill(creature: &Creature, body: &Body<f64>) -> Vec<(Pose<f64>, Vector)> {
    let mut planter = Planter::new(&creature.skeleton(), body).unwrap();
    let poses: Vec<_> = creature.poses().collect();
    let sample = |seconds: f64, pose: &mut Pose<f64>| {
        pose.clone_from(&poses[(seconds * 60.0).round() as usize % 60])
    };
    let gait = Gait::new(&planter, 1.0, sample).unwrap();
    let frame = |frame: u32| {
        let (seconds, mut pose) = (f64::from(frame) / 60.0, poses[0].clone());
        sample(seconds, &mut pose);
        let at = gait.velocity() * seconds;
        let at = at + Y * (slope(at.into()) - body.floor());
        let motion =
            Motion::new(Placement::new(at, Rotation::identity()), 1.0 / 60.0).gait(&gait, seconds);
        let ground = HeightFunction::new(Y, slope);
        let allocations = allocation_counter::measure(|| {
            assert_eq!(planter.update(&mut pose, motion, ground), None)
        });
        assert_eq!(allocations.count_total, 0);
        (pose, at)
    };
    (0..90).map(frame).collect()
}

#[test]
fn loose_feet_are_planted_as_joined_ones_are() {
    for (seed, kind) in (0..).zip([Kind::Person, Kind::Quadruped, Kind::Raptor]) {
        let twins = twins(kind, seed);
        let [joined, loose] = twins.each_ref().map(|it| walk_uphill(it, &body(it)));
        assert!(joined[89].1.z > 0.5, "it travels");
        joined
            .into_iter()
            .zip(loose)
            .step_by(7)
            .for_each(|(a, b)| assert_same_legs(&twins, &[a.0, b.0], 1e-3));
    }
}

#[test]
fn legs_with_no_ankle_or_no_knee_stand_on_a_slope_wherever_their_floor_is() {
    for (kind, lowered) in
        [(Kind::Person, 0.0), (Kind::Blocky, 0.0), (Kind::Quadruped, 1.0), (Kind::Blocky, 1.0)]
    {
        let mut creature = stiff_legged(kind);
        let hints = creature.hints().up(Y).forward(Z);
        creature
            .frames
            .iter_mut()
            .for_each(|rig| *rig = rig.mounted(Transform::from_translation(Y * -lowered)));
        let (body, mut lowest) = (creature.body(&hints), Vec::new());
        for (pose, at) in walk_uphill(&creature, &body) {
            let height = |leg: &Limb| {
                let foot = end(&creature, &pose, leg) + at;
                foot.y - slope(foot.into())
            };
            lowest.push(body.legs().iter().map(height).fold(f64::MAX, f64::min));
        }
        // With no IK, the slope puts a foot 0.1 or more into the ground.
        lowest.sort_by(f64::total_cmp);
        assert!(
            lowest[0] > -0.025 && lowest[45] < 0.06,
            "{kind:?}: {} and {}",
            lowest[0],
            lowest[45]
        );
    }
}

#[test]
fn a_climber_puts_loose_feet_and_bare_shins_on_their_holds() {
    let [_, loose] = twins(Kind::Person, 2);
    for creature in [loose, stiff_legged(Kind::Person)] {
        let (body, skeleton) = (body(&creature), creature.skeleton());
        let skeleton = skeleton.with_limits(body.anatomical_limits(&skeleton, [])).unwrap();
        let holds = walls::columns(&mut Random::new(1), 10);
        let (wall, mut climber) = (walls::wall(&holds), Climber::new(&skeleton, &body).unwrap());
        climber.start(&wall, &[10, 11, 0, 1]).unwrap();
        let mut pose = skeleton.rest_pose();
        assert!(climber.update(&mut pose, &wall, 0.0).iter().all(|it| it.reached()));
        for (leg, hold) in body.legs().iter().zip(&holds) {
            let tip = leg
                .toe()
                .map_or(end(&creature, &pose, leg), |toe| world(&skeleton, &pose, toe).position());
            let shin = |pose: &Pose<f64>| {
                (end(&creature, pose, leg) - world(&skeleton, pose, leg.mid()).position()).norm()
            };
            assert!(
                (tip - hold.position().coords).norm() < 0.005
                    && (shin(&pose) - shin(&skeleton.rest_pose())).abs() < 1e-6
            );
        }
    }
}

#[test]
fn a_pose_is_retargeted_to_and_from_loose_feet() {
    let twins = twins(Kind::Person, 6);
    let (skeletons, bodies) =
        (twins.each_ref().map(Creature::skeleton), twins.each_ref().map(body));
    for [from, to] in [[0, 1], [1, 0]] {
        let [source, target] = [from, to].map(|it| Actor::new(&skeletons[it], &bodies[it]));
        let mut poses = twins.each_ref().map(|it| it.frames[4].input());
        let (given, made) = (poses[from].clone(), &mut poses[to]);
        *made = skeletons[to].rest_pose();
        Retargeter::new(source, target).unwrap().pose(&given, made);
        assert_same_legs(&twins, &poses, 1e-6);
    }
}

#[test]
fn a_robots_fixed_base_climbs() {
    let creature = Creature::new(Traits::plain(Kind::Person, Ending::Child), &mut Random::new(2));
    let body = body(&creature);
    let climbs = |has_hinges: bool| {
        let hinges = body.limbs().map(|limb| (limb.root(), support::rigs::hinge(X, -90.0, 90.0)));
        // Joint 0 is the root, and joint 1 is the pelvis.
        let limits = hinges.filter(|_| has_hinges).chain([0, 1].map(|it| (it, ik::Limit::Fixed)));
        Climber::new(&creature.skeleton().with_limits(limits).unwrap(), &body).is_ok()
    };
    assert!(climbs(true) && !climbs(false));
}

#[test]
fn a_walk_whose_feet_wait_and_then_rush_has_its_mean_speed() {
    let creature = Creature::new(Traits::plain(Kind::Person, Ending::Child), &mut Random::new(2));
    let (skeleton, body) = (creature.skeleton(), body(&creature));
    let planter = Planter::new(&skeleton, &body).unwrap();
    // In turn, each leg slides back by 0.4 in half a second, swings forward as fast, and waits for a second.
    let sample = |seconds: f64, pose: &mut Pose<f64>| {
        *pose = skeleton.rest_pose();
        for (leg, lead) in body.legs().iter().zip([0.0, 1.0]) {
            let time = (seconds + lead) % 2.0;
            let lift = (1.0 - 4.0 * (time - 0.75).abs()).clamp(0.0, 0.2);
            pose[leg.root()].translation +=
                Y * lift - Z * (0.4 - 0.8 * (time - 0.5).abs()).max(0.0);
        }
    };
    let gait = Gait::new(&planter, 2.0, sample).unwrap();
    assert!((gait.velocity().z - 0.4 / 1.5).abs() < 0.04, "{}", gait.velocity());
    assert_eq!([0.25, 0.75, 1.5].map(|seconds| gait.is_down(0, seconds)), [true, false, true]);
}
