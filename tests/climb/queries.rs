//! Asking a whole body what it can reach.

use ik::{Reason, Report, whole_body::*};
use support::{
    Random, Vector, Y, Z, assert_under,
    rigs::{self, EXTREMITIES},
    walls,
};

use crate::{
    DT,
    film::{Film, most},
    person::{FEET, Person},
};

#[test]
fn a_query_answers_with_a_pose_or_a_reason_and_disturbs_nothing() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let (mut asked, mut left_alone, mut random) = (Person::new(), Person::new(), Random::new(2));
    assert_eq!(
        asked.poser.can_reach(0, BodyGoal::reach([0.0; 3]), &mut scratch).unwrap_err().reason(),
        Reason::Invalid
    );
    let (rail, mut answers) = (Vector::new(-0.45, 1.1, 0.3), [0; 2]);
    for frame in 0..100 {
        for person in [&mut asked, &mut left_alone] {
            person.poser.set_goal(1, BodyGoal::contact::<f64>(rail + Y * 0.001 * f64::from(frame)));
            person.play(1);
        }
        let goal = Vector::new(0.2, 1.1, 0.3) + random.direction() * random.between(0.2, 1.5);
        let answer = asked.poser.can_reach(0, BodyGoal::reach::<f64>(goal), &mut scratch);
        answers[usize::from(answer.is_ok())] += 1;
        match answer {
            Ok(reached) => {
                let (mut pose, mut film) = (asked.input.clone(), Film::new(&asked.film.skeleton));
                reached.write(&mut pose);
                film.add(pose);
                let gaps =
                    EXTREMITIES.iter().zip([goal, asked.film.at("hand_r"), FEET[0], FEET[1]]);
                assert_under!(
                    most(gaps.map(|(name, place)| (film.at(name) - place).norm())),
                    1e-3,
                    frame
                );
                assert_under!(film.excess(), 0.01);
            }
            Err(miss) => assert!(miss.distance() > 8e-4 && miss.reason() != Reason::Invalid),
        }
    }
    assert!(answers.iter().all(|&count| count > 15), "{answers:?}");
    assert_eq!(asked.film.poses, left_alone.film.poses);
    assert_eq!(
        {
            asked.poser.set_goal(9, BodyGoal::reach([0.0; 3]));
            asked.poser.can_reach(9, BodyGoal::default(), &mut scratch).unwrap_err().reason()
        },
        Reason::Invalid
    );
}

#[test]
fn a_query_does_not_keep_a_new_goal_from_waking_the_body() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let [asked, left_alone] = [true, false].map(|asks| {
        let mut person = Person::new();
        person.play(200);
        person.poser.set_goal(0, BodyGoal::reach([0.3, 0.7, 0.5]));
        if asks {
            _ = person.poser.can_reach(1, BodyGoal::reach([-0.3, 1.2, 0.3]), &mut scratch);
        }
        person.play(30);
        person.film.poses
    });
    assert!(asked == left_alone);
}

/// A pose that was made within the limits shows that its hand's place can be reached.
#[test]
fn a_query_finds_nearly_all_that_can_be_reached() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let (rig, mut random, mut found) = (rigs::person(), Random::new(3), 0);
    for _ in 0..100 {
        let (posed, mut person) = (rig.randomly_posed(&mut random, 0.7), Person::new());
        let place = |tip: usize| posed.world(rig.find(EXTREMITIES[tip])).position();
        (1..4).for_each(|tip| person.poser.set_goal(tip, BodyGoal::contact::<f64>(place(tip))));
        person.play(1);
        found += usize::from(
            person.poser.can_reach(0, BodyGoal::reach::<f64>(place(0)), &mut scratch).is_ok(),
        );
    }
    println!("{found} of 100");
    assert!(found >= 95, "{found}");
}

/// The other way to find out is to go there slowly.
#[test]
fn a_query_against_a_wall_finds_what_a_slow_reach_does() {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let (skeleton, mut random) = (crate::climber::builtin("climb"), Random::new(6));
    let tips = ["hand_l", "hand_r", "toe_l", "toe_r"].map(|name| skeleton.find(name).unwrap());
    let holds =
        [[0.2, 1.6], [-0.2, 1.6], [0.2, 0.3], [-0.2, 0.3]].map(|[x, y]| Vector::new(x, y, 0.3));
    let mut poser = WholeBody::new(&skeleton, &walls::body(&skeleton, Z), 0, &tips).unwrap();
    poser.set_obstacles([Obstacle::half_space::<f64>(Z * walls::WALL, -Z)]);
    (0..4).for_each(|tip| poser.set_goal(tip, BodyGoal::contact::<f64>(holds[tip])));
    poser.update(&mut skeleton.rest_pose(), DT);
    let (mut reachable, mut found) = (0, 0);
    for tip in (0..60).map(|case| case % 4) {
        let (place, mut slow) = (holds[tip] + random.direction().cross(&Z) * 1.1, poser.clone());
        let mut arrives = |share: f64| {
            slow.set_goal(
                tip,
                BodyGoal::reach::<f64>(
                    holds[tip].lerp(&place, share) - Z * 0.5 * share * (1.0 - share),
                ),
            );
            slow.update(&mut skeleton.rest_pose(), 0.05).iter().all(Report::reached)
        };
        if (1..=15).map(|step| arrives(f64::from(step) / 15.0)).fold(false, |_, last| last) {
            reachable += 1;
            found += u32::from(
                poser.can_reach(tip, BodyGoal::reach::<f64>(place), &mut scratch).is_ok(),
            );
        }
    }
    assert!(reachable > 25 && found + 2 >= reachable, "{found} of {reachable}");
}
