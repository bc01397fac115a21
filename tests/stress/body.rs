//! The whole-body solver, on a person.

use ik::{Body, BodyHints, Pose, Real, whole_body::*};
use support::{Random, Y, assert_under, excess, rigs, widen, world};

use crate::{Tally, case::tolerance_of};

pub fn whole_body<T: Real>(seed: u64, tally: &mut Tally) {
    let (mut random, rig) = (Random::new(seed), rigs::person());
    let (skeleton, tips) = (rig.skeleton::<T>(), rigs::EXTREMITIES.map(|name| rig.find(name)));
    let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new()).unwrap();
    let mut poser = WholeBody::new(&skeleton, &body, rig.find("pelvis"), &tips).unwrap();
    poser.set_tolerance(tolerance_of(1e-3));
    let (mut places, mut input) = ([None; 4], rig.input::<T>());
    for _ in 0..50 {
        let (tip, other) = (random.below(4), rig.randomly_posed(&mut random, 1.5));
        let near = other.world(tips[tip]).position();
        let away = Y + random.direction() * random.pick(&[0.0, 0.5, 1.0, 30.0, 1e30, f64::NAN]);
        let at = random.pick(&[near, near, away]);
        let goals = [BodyGoal::contact::<f64>(at), BodyGoal::reach::<f64>(at)];
        places[tip] = random.chance(0.6).then_some(at);
        poser.set_goal(tip, places[tip].map_or(BodyGoal::default(), |_| random.pick(&goals)));
        poser.set_obstacles(random.chance(0.2).then(|| Obstacle::sphere::<f64>(away, 0.3)));
        input = if random.chance(0.2) { other.input() } else { input };

        let mut pose: Pose<T> = input.clone();
        let reports =
            poser.update(&mut pose, T::of(random.pick(&[0.016, 0.016, 0.0, 5.0, f64::NAN])));
        for (joint, local) in rig.joints.iter().zip(pose.iter()) {
            assert!(local.translation.iter().all(|it| it.is_finite()), "seed {seed}");
            assert_under!((local.rotation.norm().widen() - 1.0).abs(), 1e-5, seed);
            assert_under!(excess(joint, &widen(local)), 0.02, seed);
        }
        let asked = || {
            places
                .iter()
                .zip(tips)
                .zip(reports)
                .filter_map(|((at, tip), it)| Some(((*at)?, tip, it)))
        };
        for (place, tip, _) in asked().filter(|(.., report)| report.reached()) {
            let rounding = 60.0 * T::default_epsilon().widen() * (1.0 + place.norm());
            assert_under!(
                (world(&skeleton, &pose, tip).position() - place).norm(),
                1e-3 + rounding,
                seed
            );
        }
        tally.add(asked().all(|(.., report)| report.reached()));
    }
}
