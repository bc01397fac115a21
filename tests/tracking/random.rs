//! Random limited rigs, under goals and poles that wander in and out of reach.

use ik::{AnyGoal, Pole, SolverKind};
use support::{
    Random, Rig, Vector, assert_under,
    rigs::{ball, random_limit},
};

use crate::play::{CHAINS, MOST_POP, Play, at};

/// A smooth path about the origin, as a sum of two waves along each axis.
fn wander(random: &mut Random, size: f64) -> impl Fn(f64) -> Vector + use<> {
    let waves = [(); 6].map(|()| {
        (random.direction() * size * 0.45, random.between(0.2, 2.5), random.between(0.0, 7.0))
    });
    move |seconds| waves.iter().map(|(way, rate, phase)| way * (rate * seconds + phase).sin()).sum()
}

pub fn play(seed: u64, fps: Option<f64>) -> (SolverKind, Play) {
    let random = &mut Random::new(seed);
    let kind = if random.chance(0.1) { SolverKind::Aim } else { random.pick(&CHAINS) };
    let count = if kind == SolverKind::TwoBone { 2 } else { 2 + random.below(6) };
    let size = random.pick(&[0.01, 0.3, 40.0]);
    let bones = (0..count).map(|_| {
        (random.direction() * size * random.between(0.3, 1.0), random_limit(random, size))
    });
    let rig = Rig::chain(Vec::from_iter(bones));
    let tip = rig.tip();
    let rig = rig
        .limited(
            tip,
            if random.chance(0.5) {
                ball(random.direction(), 50.0, 40.0)
            } else {
                ik::Limit::Unlimited
            },
        )
        .randomly_posed(random, 1.0);
    let reach = rig.bones() * random.between(0.3, 1.1);
    let (goal, pole) = (wander(random, reach), wander(random, reach));
    let (pole_kind, weight, axis) =
        (random.below(3), random.pick(&[1.0, 1.0, 1.0, 0.6]), random.direction());
    let rotation = random.chance(0.25).then(|| random.rotation());
    let goals = (0..180).map(|frame| f64::from(frame) / 60.0).map(|seconds| match kind {
        SolverKind::Aim => AnyGoal {
            aim: Some((axis, (goal(seconds) * 4.0).into())),
            weight,
            ..AnyGoal::default()
        },
        _ => {
            let pole =
                [None, Some(Pole::Point(pole(seconds))), Some(Pole::Direction(pole(seconds)))];
            AnyGoal { pole: pole[pole_kind], rotation, weight, ..at(goal(seconds)) }
        }
    });
    (kind, Play::new(&rig, kind, fps, goals))
}

fn none_pops(seeds: std::ops::Range<u64>) {
    let (mut met, mut popped) = ([0.0; 2], 0);
    for seed in seeds.clone() {
        let [(kind, tracked), (_, plain)] = [Some(60.0), None].map(|fps| play(seed, fps));
        assert_under!(tracked.pop(), MOST_POP, (seed, kind));
        assert_under!(tracked.excess(), 0.05, (seed, kind));
        popped += usize::from(plain.pop() > MOST_POP);
        met = [met[0] + tracked.met(), met[1] + plain.met()];
    }
    let [tracked, plain] = met.map(|it| it / seeds.clone().count() as f64);
    println!(
        "Plain solves pop on {popped} rigs. They meet {plain:.3} of the goals, and tracked ones {tracked:.3}."
    );
    assert!(popped * 3 > seeds.count(), "the cases are too easy");
    assert_under!(plain * 0.9, tracked);
}

#[test]
fn none_of_a_few_random_rigs_pops() {
    none_pops(0..40);
}

#[test]
fn a_tip_that_cannot_fold_to_a_goal_that_passes_the_root_does_not_pop() {
    assert_under!(play(4432, Some(60.0)).1.pop(), MOST_POP);
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn none_of_ten_thousand_random_rigs_pops() {
    none_pops(0..10_000);
}
