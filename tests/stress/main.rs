//! Every solver, in both precisions, on seeded random and degenerate cases: finite, legal and truthful.

mod body;
mod case;
mod chains;

use std::panic::catch_unwind;

use ik::Real;
use rayon::prelude::*;
use support::solvers::Kind;

/// Runs and checks the solves of one seed.
type Trial = fn(u64, &mut Tally);

#[derive(Default)]
struct Tally {
    solves: u64,
    reached: u64,
    failed_seeds: Vec<u64>,
}

impl Tally {
    fn add(&mut self, has_reached: bool) {
        self.solves += 1;
        self.reached += u64::from(has_reached);
    }

    fn of(trial: Trial, seed: u64) -> Self {
        let run = || {
            let mut tally = Self::default();
            trial(seed, &mut tally);
            tally
        };
        catch_unwind(run).unwrap_or(Self { failed_seeds: vec![seed], ..Self::default() })
    }

    fn join(self, other: Self) -> Self {
        Self {
            solves: self.solves + other.solves,
            reached: self.reached + other.reached,
            failed_seeds: [self.failed_seeds, other.failed_seeds].concat(),
        }
    }
}

/// Each with its percentage of the solves, and how many a seed has.
fn trials<T: Real>() -> [(&'static str, u64, u64, Trial); 11] {
    [
        ("two-bone", 15, 2, |seed, tally| chains::one_goal::<T>(Kind::TwoBone, seed, tally)),
        ("bare points", 4, 1, chains::bare_points::<T>),
        ("CCD", 12, 2, |seed, tally| chains::one_goal::<T>(Kind::Ccd, seed, tally)),
        ("FABRIK", 12, 2, |seed, tally| chains::one_goal::<T>(Kind::Fabrik, seed, tally)),
        ("FABRIK on trees", 6, 1, chains::tree::<T>),
        ("DLS", 12, 2, |seed, tally| chains::one_goal::<T>(Kind::Dls, seed, tally)),
        ("DLS on trees", 6, 1, chains::several_goals::<T>),
        ("aim", 8, 1, chains::aim::<T>),
        ("batches", 14, 35, chains::batch::<T>),
        ("whole body", 1, 50, body::whole_body::<T>),
        ("absurd numbers", 10, 1, chains::absurd::<T>),
    ]
}

fn run<T: Real>(solves: u64) {
    let mut failures = Vec::new();
    for (name, percent, each, trial) in trials::<T>() {
        let seeds = (0..(solves * percent / 100).div_ceil(each)).into_par_iter();
        let Tally { solves, reached, failed_seeds } =
            seeds.map(|seed| Tally::of(trial, seed)).reduce(Tally::default, Tally::join);
        let precision = std::any::type_name::<T>();
        println!(
            "{name}, {precision}: {solves} solves, {reached} reached, {} failed",
            failed_seeds.len()
        );
        assert!(reached > solves / 25, "{name}: only {reached} arrived, so little was tested");
        failures.extend(failed_seeds.into_iter().take(10).map(|seed| (name, seed)));
    }
    assert_eq!(failures, []);
}

#[test]
fn solves_in_f32_are_finite_legal_and_truthful() {
    run::<f32>(20_000);
}

#[test]
fn solves_in_f64_are_finite_legal_and_truthful() {
    run::<f64>(20_000);
}

#[test]
#[ignore = "takes minutes in a release build; IK_SOLVES sets another number"]
fn so_are_ten_million() {
    let solves = std::env::var("IK_SOLVES").map_or(10_000_000, |it| it.parse().unwrap());
    let outcomes = [run::<f32>, run::<f64>].map(|run| catch_unwind(|| run(solves / 2)).is_ok());
    assert_eq!(outcomes, [true; 2]);
}

/// These have an offset under a root whose scale is slightly uneven, or a planar joint that moves only by rounding.
#[test]
fn rare_cases_are_legal_and_truthful() {
    let cases = [
        (0, &[20_216, 106_550, 214_246, 261_594, 370_434][..]),
        (4, &[182_369]),
        (6, &[30_171, 58_942, 138_077, 212_819, 277_936]),
        (8, &[1336, 2265, 3336]),
    ];
    for trials in [trials::<f32>(), trials::<f64>()] {
        for (trial, seeds) in cases {
            seeds.iter().for_each(|&seed| trials[trial].3(seed, &mut Tally::default()));
        }
    }
}
