//! Climbs of made-up walls.

use ik::{Limit, Reason, Skeleton, climb::*, whole_body::Obstacle};
use ik_scene::AnyScene;
use support::{
    Random, Rig, Vector, X, Y, Z, assert_under, rigs, turn,
    walls::{self, WALL, columns, hold, scattered, wall},
};

use crate::{
    DT,
    film::{Film, most},
};

struct Ascent {
    climber: Climber,
    film: Film,
    /// The farthest that a limb has been from the hold that it says it has.
    miss: f64,
    moves: usize,
}

pub fn builtin(name: &str) -> Skeleton {
    let Ok(AnyScene::F32(scene)) = AnyScene::open(name) else { panic!("no built-in {name}") };
    scene.skeleton().clone()
}

impl Ascent {
    fn of(skeleton: &Skeleton, wall: &Wall) -> Self {
        let mut climber = Climber::new(skeleton, &walls::body(skeleton, Z)).unwrap();
        climber.start_near(wall, &skeleton.rest_pose()).unwrap();
        Self { climber, film: Film::new(skeleton), miss: 0.0, moves: 0 }
    }

    fn person(holds: &[Hold]) -> Self {
        Self::of(&rigs::person().skeleton(), &wall(holds))
    }

    fn frame(&mut self, wall: &Wall, holds: &[Hold], dt: f32) {
        let (mut pose, before) = (self.film.skeleton.rest_pose(), self.holds());
        self.climber.update(&mut pose, wall, dt);
        self.film.add(pose);
        let held = self.holds();
        assert!(held.iter().filter(|it| it.is_none()).count() <= 1);
        assert!(
            (1..held.len()).all(|limb| held[limb].is_none() || !held[..limb].contains(&held[limb]))
        );
        self.moves += usize::from(held.contains(&None) && !before.contains(&None));
        for (hold, &joint) in held.iter().zip(self.climber.limbs()) {
            let gap = hold
                .and_then(|it| holds.get(it))
                .map(|it| (self.film.places.last().unwrap()[joint] - it.position().coords).norm());
            self.miss = self.miss.max(gap.unwrap_or(0.0));
        }
    }

    fn holds(&self) -> Vec<Option<usize>> {
        self.climber.holds().collect()
    }

    /// Until it rests.
    fn climb_with(&mut self, wall: &Wall, holds: &[Hold], heading: Heading, dt: f32) -> Rest {
        self.climber.set_heading(heading);
        for frame in 0..(60.0 / dt) as usize {
            self.frame(wall, holds, dt);
            if let Some(rest) = self.climber.rest().filter(|_| frame as f32 * dt > 0.3) {
                return rest;
            }
        }
        panic!("it never rests");
    }

    fn climb(&mut self, holds: &[Hold], heading: Heading) -> Rest {
        self.climb_with(&wall(holds), holds, heading, DT)
    }

    fn assert_is_sound(&self, case: impl std::fmt::Debug) {
        let film = &self.film;
        assert_under!(self.miss, 2e-4, case);
        assert_under!(film.excess(), 0.01, case);
        assert_under!(most(film.places.iter().flatten().map(|at| at.z)), WALL + 1e-3, case);
        assert_under!(film.jump(), 0.05, case);
        assert_under!(film.jolt(), 0.01, case);
        assert_under!(film.spin(), 10.0, case);
    }
}

#[test]
fn it_climbs_to_the_top_and_breathes_there() {
    let holds = columns(&mut Random::new(1), 10);
    let mut ascent = Ascent::person(&holds);
    assert_eq!(ascent.climb(&holds, Heading::to_hold(19)), Rest::Arrived);
    (0..280).for_each(|_| ascent.frame(&wall(&holds), &holds, DT));
    ascent.assert_is_sound(());
    assert_eq!(ascent.holds()[1], Some(19));
    let head: Vec<_> = ascent.film.track("head").collect();
    let stir: f64 = head.windows(2).rev().take(120).map(|it| (it[1] - it[0]).norm()).sum();
    assert!((0.001..0.015).contains(&stir), "{stir}");
    for joint in ["elbow", "hand", "knee", "foot"] {
        let [left, right] = ["l", "r"]
            .map(|side| ascent.film.track(&format!("{joint}_{side}")).collect::<Vec<_>>());
        assert_under!(
            most(left.iter().zip(right).map(|(left, right)| right.x - left.x)),
            -0.1,
            joint
        );
    }
}

#[test]
fn a_body_with_toes_and_fingers_goes_up_scattered_holds_and_down_again() {
    let holds = &scattered(&mut Random::new(2), 0.33)[..28];
    let mut ascent = Ascent::of(&builtin("climb"), &wall(holds));
    assert_eq!(ascent.climb(holds, Heading::to_hold(27)), Rest::Arrived);
    assert_eq!(ascent.climb(holds, Heading::to([0.0, 0.3, WALL])), Rest::Arrived);
    assert_under!(ascent.film.at("pelvis").y, 1.3);
    ascent.assert_is_sound(());
}

#[test]
fn it_takes_ladders_and_traverses() {
    let ladder: Vec<_> =
        (0..20).map(|it| hold([0.17, -0.17][it % 2], 0.2 + 0.3 * (it / 2) as f64)).collect();
    let ledges: Vec<_> =
        (0..18).map(|it| hold(0.4 - 0.25 * (it / 2) as f64, [0.25, 1.6][it % 2])).collect();
    for (holds, way, least) in [(ladder, Y, 2.0), (ledges, -X, 1.2)] {
        let mut ascent = Ascent::person(&holds);
        assert_eq!(ascent.climb(&holds, Heading::along(way)), Rest::NoHold);
        assert!(ascent.film.at("pelvis").dot(&way) > least, "{way}");
        ascent.assert_is_sound(way);
    }
}

#[test]
fn it_turns_to_a_wall_that_leans_or_overhangs_anywhere() {
    for (yaw, tilt) in [(140.0, 35.0), (-60.0, -30.0)] {
        let lean = turn(Y, yaw) * turn(X, tilt);
        let holds: Vec<_> = columns(&mut Random::new(3), 8)
            .iter()
            .map(|it| Hold::at(lean * it.position()))
            .collect();
        let wall = Wall::new::<f64>(lean * Z * WALL, lean * -Z, Y, &holds);
        let mut ascent =
            Ascent::of(&rigs::person().with_random_axes(&mut Random::new(4)).skeleton(), &wall);
        assert_eq!(ascent.climb_with(&wall, &holds, Heading::to_hold(15), DT), Rest::Arrived);
        ascent.film.places.iter_mut().flatten().for_each(|at| *at = lean.inverse() * *at);
        ascent.assert_is_sound(yaw);
        assert!(ascent.film.at("hip_l").x > ascent.film.at("hip_r").x + 0.17);
    }
}

#[test]
fn at_a_gap_it_says_why_and_goes_on_when_a_hold_is_added() {
    let mut holds = columns(&mut Random::new(5), 7);
    holds.push(hold(0.2, 3.6));
    let mut ascent = Ascent::person(&holds);
    let rest @ Rest::OutOfReach(step, miss) = ascent.climb(&holds, Heading::to_hold(14)) else {
        panic!()
    };
    assert!(step.hold == 14 && step.limb < 2 && miss.reason() == Reason::TooFar);
    assert!(
        rest.explain(&ascent.film.skeleton)
            .to_string()
            .starts_with("the next hold is 14, and it falls ")
    );
    holds
        .extend((0..5).flat_map(|row| [0.25, -0.2].map(|x| hold(x, 2.15 + 0.28 * f64::from(row)))));
    assert_eq!(ascent.climb(&holds, Heading::to_hold(14)), Rest::Arrived);
    ascent.assert_is_sound(());
}

/// No one move is any gain: the feet have to go up into a crouch before the next hold is in reach.
#[test]
fn it_steps_high_to_make_a_long_reach() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let places = [
        (0.2, 1.6),
        (-0.2, 1.6),
        (0.2, 0.25),
        (-0.2, 0.25),
        (0.22, 0.85),
        (-0.22, 0.85),
        (0.2, 2.5),
    ];
    let holds = places.map(|(x, y)| hold(x, y));
    let mut ascent = Ascent::person(&holds);
    ascent.climber.start(&wall(&holds), &[0, 1, 2, 3]).unwrap();
    ascent.frame(&wall(&holds), &holds, DT);
    assert!(ascent.climber.can_reach(0, holds[6].position().cast(), &mut scratch).is_err());
    assert_eq!(ascent.climb(&holds, Heading::to_hold(6)), Rest::Arrived);
    ascent.assert_is_sound(());
}

#[test]
fn a_game_can_name_each_move() {
    let mut holds = columns(&mut Random::new(6), 12);
    holds[13] = holds[13].feet_only();
    let (mut ascent, wall) = (Ascent::person(&holds), wall(&holds));
    ascent.climber.start(&wall, &[10, 11, 0, 1]).unwrap();
    ascent.frame(&wall, &holds, DT);
    assert_eq!(ascent.climber.rest(), Some(Rest::Idle));
    let mut ask = |limb, hold| ascent.climber.make_move(&wall, Move { limb, hold });
    assert_eq!(
        [ask(0, 11), ask(1, 13), ask(0, 99), ask(7, 2)],
        [Refusal::Taken, Refusal::Unsuitable, Refusal::Unsuitable, Refusal::Unsuitable].map(Err)
    );
    assert!(
        matches!(ask(0, 22), Err(Refusal::OutOfReach(miss)) if miss.reason() == Reason::TooFar)
    );
    assert_eq!([ask(2, 4), ask(3, 5)], [Ok(()), Err(Refusal::Busy)]);

    // The weight is over the other foot before this one is far from its hold.
    let middle = ascent.climber.centre_of_mass().x;
    (0..25).for_each(|_| ascent.frame(&wall, &holds, DT));
    assert!(ascent.holds()[2].is_none() && ascent.climber.centre_of_mass().x < middle - 0.04);
    assert_eq!(ascent.climb(&holds, Heading::default()), Rest::Idle);
    assert_eq!(ascent.holds(), [10, 11, 4, 1].map(Some));
    assert_under!(-most(ascent.film.track("foot_l").map(|at| WALL - at.z)), -0.12);
    ascent.assert_is_sound(());
}

#[test]
fn holds_may_move_turn_and_go() {
    let still = columns(&mut Random::new(7), 9);
    let mut ascent = Ascent::person(&still);
    ascent.climber.set_heading(Heading::to_hold(17));
    for frame in 0..1100 {
        let sway = |it: &Hold| {
            it.position()
                + X * 0.15 * (1.0 - (f64::from(frame) * 0.03).cos()) * it.position().y / 2.0
        };
        let holds: Vec<_> = still.iter().map(|it| it.moved_to(sway(it))).collect();
        ascent.frame(&wall(&holds), &holds, DT);
    }
    assert!(ascent.holds().contains(&Some(17)));
    ascent.assert_is_sound(());

    let mut holds = still;
    let mut ascent = Ascent::person(&holds);
    let (left, right) = (ascent.holds()[0].unwrap(), ascent.holds()[1].unwrap());
    holds[right] = holds[right].turned(turn(Z, -40.0));
    (0..40).for_each(|_| ascent.frame(&wall(&holds), &holds, DT));
    let fingers = ascent.film.world("hand_r").direction(-X);
    assert_under!((fingers.x.atan2(fingers.y).to_degrees() - 40.0).abs(), 10.0);
    holds[left] = Hold::at([f64::NAN; 3]);
    (0..90).for_each(|_| ascent.frame(&wall(&holds), &holds, DT));
    assert!(ascent.holds()[0].is_some_and(|it| it != left));
}

#[test]
fn it_keeps_out_of_a_bulge() {
    let (holds, centre) = (columns(&mut Random::new(8), 12), Vector::new(0.0, 2.2, 0.33));
    let bulge = [Obstacle::sphere::<f64>(centre, 0.14)];
    let (mut ascent, wall) = (Ascent::person(&holds), wall(&holds).obstacles(&bulge));
    assert_eq!(ascent.climb_with(&wall, &holds, Heading::to_hold(23), DT), Rest::Arrived);
    assert_under!(
        most(ascent.film.places.iter().flatten().map(|at| 0.14 - (at - centre).norm())),
        1e-3
    );
    assert_under!(ascent.miss, 2e-4);
}

#[test]
fn eight_legs_climb_too() {
    let holds = &scattered(&mut Random::new(9), 0.19)[..70];
    let mut ascent = Ascent::of(&builtin("spider"), &wall(holds));
    ascent.climb_with(&wall(holds), holds, Heading::along(Y), 1.0 / 20.0);
    assert!(ascent.climber.limbs().len() == 8 && ascent.film.at("body").y > 1.5);
    assert!(
        ascent.film.at("head").y > ascent.film.at("body").y + 0.1
            && ascent.film.at("body").z < WALL - 0.15
    );
    assert_under!(ascent.miss.max(ascent.film.excess()), 0.01);
}

#[test]
fn the_frame_rate_hardly_matters() {
    let holds = columns(&mut Random::new(10), 8);
    let [slow, fast] = [24, 240].map(|rate| {
        let mut ascent = Ascent::person(&holds);
        ascent.climber.set_heading(Heading::along(Y));
        ascent.frame(&wall(&holds), &holds, 0.0);
        (0..rate * 5 / 2).for_each(|_| ascent.frame(&wall(&holds), &holds, 1.0 / rate as f32));
        ascent.film.places.pop().unwrap()
    });
    assert_under!(most(slow.iter().zip(fast).map(|(a, b)| (a - b).norm())), 0.05);
}

#[test]
fn a_clone_plays_the_same_and_no_frame_allocates() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let holds = columns(&mut Random::new(11), 8);
    let mut ascent = Ascent::person(&holds);
    ascent.climber.set_heading(Heading::along(Y));
    (0..70).for_each(|_| ascent.frame(&wall(&holds), &holds, DT));
    let (mut clone, rest) = (ascent.climber.clone(), ascent.film.skeleton.rest_pose());
    (0..700).for_each(|_| ascent.frame(&wall(&holds), &holds, DT));
    let mut pose = rest.clone();
    _ = clone.can_reach(0, [0.0; 3], &mut scratch);
    let count = allocation_counter::measure(|| {
        for frame in 0..700 {
            pose.clone_from(&rest);
            clone.update(&mut pose, &wall(&holds), DT);
            _ = clone.can_reach(frame % 4, holds[frame % 16].position().cast(), &mut scratch);
        }
    });
    assert!(clone.rest().is_some() && ascent.moves > 4);
    assert_eq!((count.count_total, Some(&pose)), (0, ascent.film.poses.last()));
}

#[test]
fn what_cannot_climb_is_refused() {
    let (rig, holds) = (rigs::person(), columns(&mut Random::new(12), 8));
    let refusal = |rig: &Rig, limbs: &[&str]| {
        let (skeleton, limbs): (Skeleton, Vec<_>) =
            (rig.skeleton(), limbs.iter().map(|it| rig.find(it)).collect());
        Climber::with_limbs(&skeleton, &walls::body(&skeleton, Z), None, &limbs)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&rig, &["hand_l"]).starts_with("1 limbs given"));
    assert!(
        refusal(&rig, &["hand_l", "knee_r"]).contains("\"knee_r\": it is not at the end of a limb")
    );
    assert!(refusal(&rig, &["foot_l", "foot_l", "hand_r"]).contains("already has"));
    assert!(
        refusal(&rig.clone().limited(0, Limit::Fixed), &["hand_l", "foot_l"])
            .contains("should be free")
    );

    let Ascent { mut climber, film, .. } = Ascent::person(&holds);
    for start in [&[0, 1, 2][..], &[0, 1, 2, 2], &[0, 1, 2, 99]] {
        assert!(climber.start(&wall(&holds), start).is_err());
    }
    let mut pose = film.skeleton.rest_pose();
    assert!(!climber.update(&mut pose, &Wall::new([0.0; 3], [0.0; 3], Y, &holds), DT)[0].reached());
    assert!(climber.start_near(&wall(&holds[..1]), &pose).is_err());
    assert!(climber.holds().all(|hold| hold.is_some()));
    climber.let_go();
    assert!(!climber.update(&mut pose, &wall(&holds), DT)[0].reached());
    assert_eq!((pose, climber.rest()), (film.skeleton.rest_pose(), Some(Rest::Off)));
}

#[test]
fn an_unsteady_stick_lets_it_rest() {
    let holds = &scattered(&mut Random::new(13), 0.25)[..45];
    let mut ascent = Ascent::person(holds);
    let mut rests = |frame: u32| {
        ascent.climber.set_heading(Heading::along(Y + X * 0.25 * (f64::from(frame) / 20.0).sin()));
        ascent.frame(&wall(holds), holds, 2.0 * DT);
        ascent.climber.rest().is_some()
    };
    assert!((0..600).map(&mut rests).collect::<Vec<_>>()[450..].iter().all(|&it| it));
}

#[test]
fn it_goes_on_when_an_obstacle_moves_away() {
    let holds = columns(&mut Random::new(14), 10);
    let [shut, open] = [2.0, 9.0].map(|height| [Obstacle::half_space::<f64>(Y * height, -Y)]);
    let mut ascent = Ascent::person(&holds);
    let mut climb = |door| {
        ascent.climb_with(&wall(&holds).obstacles(door), &holds, Heading::to_hold(19), 2.0 * DT)
    };
    assert!(matches!(climb(&shut), Rest::OutOfReach(_, miss) if miss.reason() == Reason::Blocked));
    assert_eq!(climb(&open), Rest::Arrived);
}

#[test]
fn a_hold_that_goes_or_is_pulled_away_is_lost() {
    let mut holds = [(0.2, 1.6), (-0.2, 1.6), (0.2, 0.25), (-0.2, 0.25)].map(|(x, y)| hold(x, y));
    let mut ascent = Ascent::person(&holds);
    for frame in 0..120 {
        holds[0] = hold(0.2 + 0.02 * f64::from(frame), 1.6);
        ascent.frame(&wall(&holds), &holds, DT);
    }
    assert_eq!(ascent.holds().iter().flatten().count(), 3);
    assert!(
        matches!(ascent.climber.rest(), Some(Rest::LostHold(limb)) if ascent.holds()[limb].is_none())
    );
    ascent.climber.update(&mut ascent.film.skeleton.rest_pose(), &wall(&[]), DT);
    assert_eq!(ascent.holds(), [None; 4]);
}

#[test]
fn one_frame_that_is_not_finite_is_soon_forgotten() {
    let holds = columns(&mut Random::new(15), 8);
    let mut ascent = Ascent::person(&holds);
    ascent.frame(&wall(&holds), &holds, DT);
    let mut pose = ascent.film.skeleton.rest_pose();
    pose[0].translation.x = f32::NAN;
    assert!(!ascent.climber.update(&mut pose, &wall(&holds), DT)[0].reached());
    ascent.frame(&wall(&holds), &holds, DT);
    assert_under!(ascent.film.jump(), 1e-3);
}
