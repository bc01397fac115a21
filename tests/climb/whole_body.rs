//! A person who stands, reaches, balances and keeps out of things.

use ik::{Limit, Pose, Reason, Report, Transform, whole_body::*};
use support::{
    Random, Rig, Vector, X, Y, Z, assert_under, degrees_apart,
    rigs::{self, EXTREMITIES},
    turn,
};

use crate::{
    DT,
    film::{Film, most},
    person::Person,
};

#[test]
fn a_goal_out_of_reach_never_pulls_a_contact_off_and_the_body_comes_to_rest() {
    let mut random = Random::new(1);
    for case in 0..12 {
        let (mut person, far) =
            (Person::new(), Y + random.direction() * random.pick(&[3.0, 30.0, 1e4]));
        let rail = Vector::new(-0.45, 1.1, 0.3);
        person.poser.set_goal(1, BodyGoal::contact::<f64>(rail));
        person.reach(far, if case % 2 == 0 { 1 } else { 40 });
        person.play(160);
        assert_under!(
            person.slip().max(most(person.film.track("hand_r").map(|at| (at - rail).norm()))),
            2e-4,
            case
        );
        assert_under!(person.film.excess(), 0.01, case);
        assert!(person.film.ends_still(), "{case}");
        assert_eq!(person.reports[0].miss().unwrap().reason(), Reason::TooFar);
        let hand = person.film.at("hand_l");
        assert_under!(
            (f64::from(person.reports[0].distance()) / (far - hand).norm() - 1.0).abs(),
            1e-5
        );
        assert!(
            (hand - person.film.at("shoulder_l")).dot(&(far - hand).normalize()) > 0.4,
            "{case}"
        );
    }
}

#[test]
fn the_whole_body_bends_to_a_goal_that_the_arm_alone_cannot_reach() {
    for goal in
        [Vector::new(0.3, 0.2, 0.5), Vector::new(1.2, 1.0, 0.2), Vector::new(-0.6, 1.3, 0.6)]
    {
        let mut person = Person::new();
        person.reach(goal, 90);
        person.play(30);
        assert_under!((person.film.at("hand_l") - goal).norm().max(person.slip()), 1e-3, goal);
        assert_under!(person.film.jolt(), 0.01, goal);
    }
}

#[test]
fn a_goal_that_leaves_the_reach_does_not_shake_the_body() {
    let mut person = Person::new();
    person.reach(Vector::new(1.0, 2.4, 0.6), 150);
    assert_eq!(person.reports[0].miss().unwrap().reason(), Reason::TooFar, "{}", person.words(0));
    // The body straightens quickly in the last centimetres, and only once.
    assert_under!(person.film.jump(), 0.1);
    person.film.places.drain(..80);
    assert_under!(person.film.jolt(), 1e-3);
}

#[test]
fn an_animation_that_meets_its_goals_passes_through_with_no_lag() {
    let (mut person, rig) = (Person::new(), rigs::person());
    (2..4).for_each(|foot| person.poser.set_goal(foot, BodyGoal::default()));
    for frame in 0..90 {
        let (wave, mut posed) = ((f64::from(frame) * 0.2).sin(), rig.clone());
        for (name, axis) in [("elbow_l", -Y), ("elbow_r", Y), ("knee_l", X), ("knee_r", X)] {
            posed = posed.turned(rig.find(name), turn(axis, 45.0 + 30.0 * wave));
        }
        posed.pose[0].translation.z = 0.05 * f64::from(frame);
        person.input = posed.input();
        person
            .poser
            .set_goal(0, BodyGoal::contact::<f64>(posed.world(rig.find("hand_l")).position()));
        person.play(1);
        let gaps = person.film.places[frame as usize]
            .iter()
            .enumerate()
            .map(|(joint, at)| (at - posed.world(joint).position()).norm());
        assert_under!(most(gaps), 1e-4, frame);
    }
}

#[test]
fn weights_fade_a_goal_and_the_whole_pose_with_no_pop() {
    let goal = Vector::new(0.3, 0.6, 0.5);
    let (mut faded, mut blended) = (Person::new(), Person::new());
    blended.poser.set_goal(0, BodyGoal::reach::<f64>(goal));
    for frame in 0..=180 {
        let weight = 0.5 - 0.5 * (std::f32::consts::TAU * frame as f32 / 180.0).cos();
        faded.poser.set_goal(0, BodyGoal::reach::<f64>(goal).weight(weight));
        blended.poser.set_weight(weight);
        for person in [&mut faded, &mut blended] {
            person.play(1);
            assert!(frame != 90 || (person.film.at("hand_l") - goal).norm() < 1e-3);
        }
        assert!(frame != 45 || faded.reports[0].miss().unwrap().reason() == Reason::Eased);
    }
    assert_eq!(blended.film.poses[0], blended.input);
    assert_under!(faded.film.jolt().max(blended.film.jolt()), 0.005);
    assert_under!(faded.slip().max(blended.film.excess()), 1e-3);
}

/// By Dempster's shares of the mass, with each part's at its middle.
fn published_centre_of_mass(film: &Film) -> Vector {
    let middle = |a: &str, b: &str| film.at(a).lerp(&film.at(b), 0.5);
    let mut sum = (film.at("pelvis") * 0.5 + middle("shoulder_l", "shoulder_r") * 0.5) * 0.497
        + film.at("head") * 0.081;
    for side in ["l", "r"] {
        let parts = [
            ("shoulder", "elbow", 0.028),
            ("elbow", "hand", 0.016),
            ("hand", "hand", 0.006),
            ("hip", "knee", 0.1),
            ("knee", "foot", 0.0465),
            ("foot", "foot", 0.0145),
        ];
        sum += parts
            .map(|(a, b, share)| middle(&format!("{a}_{side}"), &format!("{b}_{side}")) * share)
            .iter()
            .sum::<Vector>();
    }
    sum
}

#[test]
fn balance_keeps_the_centre_of_mass_over_the_feet() {
    let lean = |balance| {
        let mut person = Person::new();
        person.poser.set_balance(balance);
        person.reach(Vector::new(0.2, 0.6, 0.7), 60);
        person.play(60);
        assert!(person.reports.iter().all(Report::reached));
        let ours = person.poser.centre_of_mass().coords.cast::<f64>();
        assert_under!((ours - published_centre_of_mass(&person.film)).norm(), 0.04);
        ours.xz().norm()
    };
    assert!(lean(None) > 0.1);
    assert_under!(lean(Some(Balance::over([0.0; 3], Y))), 0.05);

    let (mut person, low) = (Person::new(), Vector::new(0.05, 0.7, 0.0));
    person.poser.set_balance(Some(Balance::at::<f64>(low)));
    person.play(1);
    assert_under!(
        (person.poser.centre_of_mass().coords.cast() - low).norm().max(person.slip()),
        0.04
    );
}

#[test]
fn hints_turn_elbows_and_the_gaze_turns_the_head() {
    for way in [-Y, X] {
        let (mut person, sight) = (Person::new(), Vector::new(1.5, 2.2, 2.0));
        person.poser.set_goal(0, BodyGoal::reach([0.25, 1.45, 0.38]).pole_direction(way));
        person.poser.set_gaze(Some(sight.cast().into()));
        person.play(30);
        let [shoulder, elbow, hand] =
            ["shoulder_l", "elbow_l", "hand_l"].map(|name| person.film.at(name));
        let line = (hand - shoulder).normalize();
        assert_under!(
            line.cross(&(elbow - shoulder)).angle(&line.cross(&way)).to_degrees(),
            15.0,
            way
        );
        let head = person.film.world("head");
        assert_under!(head.direction(Z).angle(&(sight - head.position())).to_degrees(), 3.0);
    }
}

#[test]
fn a_hold_may_move_and_turn() {
    let mut person = Person::new();
    for frame in 0..120 {
        let angle = f64::from(frame) * 0.06;
        let (place, grip) = (
            Vector::new(0.35 + 0.15 * angle.cos(), 1.2 + 0.15 * angle.sin(), 0.35),
            turn(Y, -70.0) * turn(X, 30.0 * angle.sin()),
        );
        person.poser.set_goal(0, BodyGoal::contact::<f64>(place).rotation(grip).offset(X * 0.08));
        person.play(1);
        let hand = person.film.world("hand_l");
        assert_under!((hand.point(X * 0.08) - place).norm(), 2e-4, frame);
        assert_under!(degrees_apart(hand.rotation(), grip), 0.5, frame);
    }
    assert_under!(person.film.jolt(), 0.004);
}

#[test]
fn joints_stay_out_of_obstacles_and_limbs_out_of_the_body() {
    let (centre, bar) =
        (Vector::new(0.4, 1.2, 0.45), [Vector::new(-1.0, 1.2, 0.45), Vector::new(1.0, 1.2, 0.45)]);
    let cases: [(Obstacle, &dyn Fn(Vector) -> f64); 3] = [
        (Obstacle::half_space::<f64>(Z * 0.3, -Z), &|at| 0.3 - at.z),
        (Obstacle::sphere::<f64>(centre, 0.15), &|at| (at - centre).norm() - 0.15),
        (Obstacle::capsule::<f64>(bar[0], bar[1], 0.1), &|at| (at - centre).yz().norm() - 0.1),
    ];
    for (obstacle, gap) in cases {
        let mut person = Person::new();
        person.poser.set_obstacles([obstacle]);
        person.reach(centre, 60);
        person.play(150);
        let forearm = person
            .film
            .track("elbow_l")
            .zip(person.film.track("hand_l"))
            .map(|(a, b)| a.lerp(&b, 0.5));
        assert_under!(
            most(person.film.places.iter().flatten().copied().chain(forearm).map(|at| -gap(at))),
            1e-3,
            obstacle
        );
        assert_under!(gap(person.film.at("hand_l")), 0.01, obstacle);
        assert_eq!(
            person.reports[0].miss().unwrap().reason(),
            Reason::Blocked,
            "{}",
            person.words(0)
        );
        assert!(person.film.ends_still() && person.slip() < 2e-4);
    }

    // Straight across the chest, which has to give way or be gone round.
    let mut person = Person::new();
    person.reach(Vector::new(-0.3, 1.2, 0.02), 120);
    let spine = person.film.track("spine").zip(person.film.track("chest"));
    let nearness = person.film.track("hand_l").zip(spine).map(|(hand, (low, high))| {
        -(0..=10)
            .map(|it| (hand - low.lerp(&high, f64::from(it) / 10.0)).norm())
            .fold(f64::MAX, f64::min)
    });
    assert_under!(most(nearness), -0.13);
}

#[test]
fn any_axes_scale_or_mirror_gives_the_same_pose() {
    let play = |rig: &Rig| {
        let mut person = Person::of(rig);
        person.poser.set_obstacles([Obstacle::half_space::<f64>(Z * 0.55, -Z)]);
        person.poser.set_gaze(Some([1.0, 0.0, 2.0].into()));
        person.reach(Vector::new(0.3, 0.5, 0.5), 30);
        ["elbow_l", "knee_r", "head"].map(|name| person.film.at(name))
    };
    let plain = rigs::person();
    for scale in [Vector::repeat(0.01), Vector::new(-2.0, 2.0, 2.0)] {
        // The armature's scale is undone by the rig's own root.
        let mut rig = plain
            .with_random_axes(&mut Random::new(4))
            .mounted(Transform { scale: scale.map(|it| 1.0 / it), ..Transform::identity() });
        rig = rig.mounted(Transform { scale, ..Transform::identity() });
        assert_under!(
            most(play(&rig).iter().zip(play(&plain)).map(|(a, b)| (a - b).norm())),
            5e-3,
            scale
        );
    }
}

#[test]
fn wild_input_gives_finite_and_legal_poses() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let rig = rigs::person().limited(0, if seed % 4 == 0 { Limit::Fixed } else { Limit::Free });
        let mut person = Person::of(&rig);
        for _ in 0..60 {
            let size = random.pick(&[1.0, 1.0, 1.0, 0.0, 1e3, 1e30, 1e300, f64::NAN]);
            let (at, tip) = (random.direction() * size, random.below(4));
            let goal = random.pick(&[
                BodyGoal::contact::<f64>(at),
                BodyGoal::reach::<f64>(at),
                BodyGoal::default(),
            ]);
            let (turned, weight) = (
                goal.rotation(random.rotation()).pole::<f64>(at),
                random.pick(&[1.0, 1.0, 0.3, -1.0, f64::NAN]),
            );
            person.poser.set_goal(tip, random.pick(&[goal, turned]).weight(weight));
            person.poser.set_obstacles([
                Obstacle::sphere::<f64>(random.direction(), size),
                Obstacle::half_space::<f64>(-at, at),
            ]);
            person.poser.set_balance(random.chance(0.5).then(|| Balance::over::<f64>(at, at)));
            person.poser.set_gaze(Some(at.cast().into()));
            let mut pose: Pose = rig.randomly_posed(&mut random, 1.0).input();
            person.poser.update(&mut pose, random.pick(&[DT, 0.0, 5.0, -1.0, f32::NAN]));
            _ = person.poser.can_reach(tip, turned, &mut scratch);
            person.film.add(pose);
        }
        assert!(person.film.jump().is_finite(), "{seed}");
        assert_under!(person.film.excess(), 0.01, seed);
    }
    let mut person = Person::new();
    assert_eq!(
        person.poser.update(&mut person.input[..5], DT)[0].miss().unwrap().reason(),
        Reason::Invalid
    );
}

#[test]
fn frames_and_queries_do_not_allocate() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let Person { poser, input, .. } = Person::new();
    let (mut poser, mut pose) = (poser.clone(), input);
    _ = poser.can_reach(0, BodyGoal::default(), &mut scratch);
    let count = allocation_counter::measure(|| {
        for frame in 0..20 {
            poser.set_obstacles(
                (0..frame).map(|it| Obstacle::sphere([0.1 * it as f32, 1.0, 0.5], 0.1)),
            );
            poser.set_goal(0, BodyGoal::reach([0.1 * frame as f32, 1.0, 0.5]));
            poser.update(&mut pose, DT);
            _ = poser.can_reach(1, BodyGoal::reach([-0.5, 1.0, 0.1 * frame as f32]), &mut scratch);
        }
    });
    assert_eq!(count.count_total, 0);
}

#[test]
fn a_body_that_only_trackers_place_starts_facing_their_way() {
    let rig = rigs::person();
    let (posed, mut person) =
        (rig.randomly_posed(&mut Random::new(5), 0.3).turned(0, turn(Y, 160.0)), Person::new());
    person.poser.set_root_pull(0.0);
    person.poser.set_prefers_middle(true);
    for (tip, name) in EXTREMITIES.into_iter().enumerate() {
        person.poser.set_goal(
            tip,
            BodyGoal::contact::<f64>(posed.world(rig.find(name)).position() + X * 5.0),
        );
    }
    person.play(1);
    assert!(person.reports.iter().all(Report::reached));
    assert_under!(
        degrees_apart(person.film.world("pelvis").rotation(), posed.world(0).rotation()),
        30.0
    );
}

#[test]
fn a_goal_out_of_reach_fades_in_with_no_pop() {
    let mut person = Person::new();
    for frame in 0..120 {
        person.poser.set_goal(0, BodyGoal::reach([0.0, 1.2, 3.0]).weight(frame as f32 / 60.0));
        person.play(1);
    }
    person.film.places.drain(..45);
    assert_under!(person.film.jolt(), 0.015);
}
