//! A random player who stops, turns, walks and runs on stairs. The ground's answers are played back, so that the rays
//! cost next to nothing.

use std::ops::Range;

use ik::{
    Placement, Pose,
    feet::{Motion, Planter},
    ground::{Ground, HeightFunction, Hit, Probe},
};
use support::{
    Random, Vector, Y, Z, turn,
    workloads::{self, CASES},
};

use crate::{
    race::{Row, Side, race},
    two_bone::beside_one_solve,
    walk::{DT, Walk},
};

/// Flights of eight stairs go up and down along Z, with a landing between them.
fn height(at: Vector) -> f64 {
    let from_top = (at.z.rem_euclid(7.2) - 3.6).abs();
    0.16 * ((3.3 - from_top) / 0.3).floor().clamp(0.0, 8.0)
}

/// Notes a ground's answers in the first pass, and gives them again in later ones.
struct Echo<'a> {
    hits: &'a mut Vec<Option<Hit>>,
    next: &'a mut usize,
}

impl Ground for Echo<'_> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        if *self.next == self.hits.len() {
            self.hits.push(HeightFunction::new(Y, |at| height(at.coords)).probe(probe));
        }
        *self.next += 1;
        self.hits[*self.next - 1]
    }
}

struct Play<'a> {
    planter: Planter,
    poses: Vec<Pose>,
    hits: Vec<Option<Hit>>,
    next: usize,
    inputs: Vec<Pose>,
    motions: Vec<Motion<'a>>,
    placements: Vec<Placement>,
}

/// `clips` are the idle, the walk and the run, which are blended by speed and kept in step.
fn play(clips: &[Walk; 3]) -> Play<'_> {
    let speeds = clips.each_ref().map(|it| it.gait.velocity().norm());
    let (mut random, mut at) = (Random::new(16), Vector::zeros());
    let (mut wanted, mut speed, mut heading, mut yaw, mut phase) = (0.0, 0.0, 0.0, 0.0, 0.0);
    let (mut inputs, mut motions, mut placements) = (Vec::new(), Vec::new(), Vec::new());
    for frame in 0..CASES {
        if frame % 50 == 0 {
            wanted = speeds[random.pick(&[0, 1, 1, 2, 2])];
            heading += random.between(-90.0, 90.0);
        }
        speed += (wanted - speed) * 6.0 * DT;
        yaw += (heading - yaw) * 6.0 * DT;
        at += turn(Y, yaw) * Z * (speed * DT);
        at.y += (height(at) - at.y) * 20.0 * DT;

        let slower = usize::from(speed > speeds[1]);
        let share = (speed - speeds[slower]) / (speeds[slower + 1] - speeds[slower]);
        let running = if slower == 1 { share } else { 0.0 };
        phase += DT / (clips[1].duration() * (1.0 - running) + clips[2].duration() * running);
        let seconds = [frame as f64 * DT, phase * clips[1].duration(), phase * clips[2].duration()];
        let [from, to] = [slower, slower + 1].map(|clip| clips[clip].pose(seconds[clip]));
        let mut pose = from.clone();
        ik_anim::blend(&mut pose, [(&from[..], 1.0 - share as f32), (&to[..], share as f32)]);

        let (lead, placement) =
            (slower + usize::from(share > 0.5), Placement::new(at, turn(Y, yaw)));
        motions.push(Motion::new(placement, DT).gait(&clips[lead].gait, seconds[lead]));
        placements.push(placement);
        inputs.push(pose);
    }
    let (planter, poses) = (clips[1].planter.clone(), inputs.clone());
    Play { planter, poses, hits: Vec::new(), next: 0, inputs, motions, placements }
}

fn with_player(with_limits: bool, run: impl FnOnce(Side<'_, Play>) -> Row) -> Row {
    let clips = ["Idle", "Walk", "Run"].map(|clip| Walk::of_clip(clip, with_limits));
    let reset = |play: &mut Play| {
        play.planter.reset();
        workloads::reset(&mut play.poses, &play.inputs);
        play.next = 0;
    };
    let solve = |Play { planter, poses, hits, next, motions, .. }: &mut Play,
                 span: Range<usize>| {
        span.for_each(|frame| {
            _ = planter.update(&mut poses[frame], motions[frame], Echo { hits, next })
        });
    };
    let mut state = play(&clips);
    solve(&mut state, 0..CASES);
    let probes = Some(state.hits.len() as f64 / CASES as f64);
    let is_solved = |play: &Play, frame: usize| {
        let mut gaps = clips[1].gaps_over(&play.poses[frame], play.placements[frame], height);
        gaps.all(|gap| gap > -0.02)
    };
    Row { probes, ..run(Side { state, reset: &reset, solve: &solve, is_solved: &is_solved }) }
}

/// Beside one two-bone solve of `rebirth-ik`.
#[allow(clippy::redundant_closure, reason = "only a closure is general over the player's lifetime")]
pub fn unlimited() -> Row {
    with_player(false, |ours| beside_one_solve(ours))
}

/// With the rig's joint limits, beside none.
pub fn limited() -> Row {
    with_player(true, |ours| {
        with_player(false, |theirs| race(CASES, ours, "feet-player", Some(theirs)))
    })
}
