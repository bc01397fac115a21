//! A frame of 10,000 walking bipeds.

use std::hint::black_box;

use ik::{
    Pose,
    feet::{Crowd, Motion, Planter, PlanterState, Trouble},
};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use rebirth_ik::{Vec3, two_bone};
use support::{Random, workloads::CASES};

use crate::{
    race::{FRAMES, Row, Side, race_frames},
    two_bone::{PEER, with_their_points},
    walk::{DT, LAP, Walk, ground},
};

const CHARACTERS: usize = 10_000;

/// What plants the feet.
enum Way {
    Singly(Vec<Planter>),
    Together(Crowd, Vec<PlanterState>, Option<ThreadPool>),
}

impl Way {
    fn together(walk: &Walk, threads: Option<usize>) -> Self {
        let crowd = Crowd::new(&walk.planter);
        let pool = threads.map(|it| ThreadPoolBuilder::new().num_threads(it).build().unwrap());
        let states = vec![crowd.new_state(); CHARACTERS];
        Self::Together(crowd, states, pool)
    }
}

struct March<'a> {
    way: Way,
    /// Each character's time in the clip, and where along the ground it set out.
    clocks: Vec<(f64, f64)>,
    poses: Vec<Pose>,
    motions: Vec<Motion<'a>>,
    troubles: Vec<Option<Trouble>>,
}

impl<'a> March<'a> {
    fn animate(&mut self, walk: &'a Walk) {
        self.motions.clear();
        for ((seconds, lead), pose) in self.clocks.iter_mut().zip(&mut self.poses) {
            *seconds += DT;
            walk.sample(*seconds, pose);
            self.motions.push(walk.motion(*seconds, *lead));
        }
    }

    fn plant(&mut self) {
        let Self { way, poses, motions, troubles, .. } = self;
        match way {
            Way::Singly(planters) => {
                for (index, planter) in planters.iter_mut().enumerate() {
                    troubles[index] = planter.update(&mut poses[index], motions[index], ground());
                }
            }
            Way::Together(crowd, states, None) => {
                _ = crowd.update(states, poses, motions, ground(), troubles);
            }
            Way::Together(crowd, states, Some(pool)) => {
                _ = pool.install(|| crowd.par_update(states, poses, motions, ground(), troubles));
            }
        }
    }
}

fn with_march(walk: &Walk, way: Way, run: impl FnOnce(Side<'_, March>) -> Row) -> Row {
    let mut random = Random::new(14);
    let clocks =
        (0..CHARACTERS).map(|_| (random.between(0.0, 10.0), random.between(0.0, LAP))).collect();
    let (poses, troubles) = (vec![walk.pose(0.0); CHARACTERS], vec![None; CHARACTERS]);
    run(Side {
        state: March { way, clocks, poses, motions: Vec::new(), troubles },
        reset: &|march| march.animate(walk),
        solve: &|march, _| march.plant(),
        is_solved: &|march, index| {
            let (seconds, lead) = march.clocks[index];
            march.troubles[index].is_none() && walk.is_planted(&march.poses[index], seconds, lead)
        },
    })
}

/// Beside one two-bone solve of `rebirth-ik`.
pub fn bipeds() -> Row {
    let walk = Walk::new(false);
    with_march(&walk, Way::together(&walk, None), |ours| {
        with_their_points(|theirs| race_frames(FRAMES, (CHARACTERS, ours), PEER, (CASES, theirs)))
    })
}

fn beside(threads: Option<usize>, name: &'static str, other: impl Fn(&Walk) -> Way) -> Row {
    let walk = Walk::new(false);
    with_march(&walk, Way::together(&walk, threads), |ours| {
        with_march(&walk, other(&walk), |theirs| {
            race_frames(FRAMES, (CHARACTERS, ours), name, (CHARACTERS, theirs))
        })
    })
}

/// Beside a planter for each character.
pub fn batch() -> Row {
    beside(None, "ik, one by one", |walk| Way::Singly(vec![walk.planter.clone(); CHARACTERS]))
}

/// Two threads, beside none.
pub fn threads() -> Row {
    beside(Some(2), "ik, one thread", |walk| Way::together(walk, None))
}

/// The most that two threads gain on this machine: the peer's solves, on numbers that are in the cache.
pub fn threads_ceiling() -> Row {
    const TURNS: usize = 200;
    let work = |_| {
        let solved = (0..CASES).map(|case| {
            let (aside, up) = (Vec3::X * (case as f32 / CASES as f32), Vec3::Y);
            two_bone(Vec3::ZERO, up, up + Vec3::Z, black_box(up + aside), Some(Vec3::Z))
                .1
                .distance(up + aside)
        });
        solved.fold(0.0, f32::max)
    };
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let is_solved = &|worst: &f32, _| *worst < 1e-3;
    let together = Side {
        state: 0.0,
        reset: &|_| {},
        solve: &|worst, _| {
            *worst = pool.install(|| (0..TURNS).into_par_iter().map(work).reduce(|| 0.0, f32::max))
        },
        is_solved,
    };
    let alone =
        Side { solve: &|worst, _| *worst = (0..TURNS).map(work).fold(0.0, f32::max), ..together };
    race_frames(FRAMES, (TURNS * CASES, together), "the same, alone", (TURNS * CASES, alone))
}
