//! When a foot is down. That is judged by speed, since the floors of motion capture drift.

use alloc::vec::Vec;
use core::ops::Range;

use super::track::{ON_FLOOR, Tracks};
use crate::feet::geometry::{Vector, level};

/// A joint is still below this share of the body's speed, or this many legs a second.
const STILL: f32 = 0.3;
const LEAST_STILL: f32 = 0.2;
/// A low joint that goes forward at over this share of the body's speed is still swinging.
const DRAGGED: f32 = 0.65;
/// A foot waits if it keeps its place under the body for this many seconds.
const WAITING: f32 = 0.3;
/// A foot skates if it is still for less than this share of its time on the floor.
const PLANTS: f32 = 0.65;

pub(super) fn find(tracks: &Tracks, leg: usize) -> Vec<bool> {
    let (samples, lowest) = (&tracks.legs[leg], tracks.lowest[leg]);
    let velocity = |at: usize, window: usize, place: &dyn Fn(usize) -> Vector| {
        let (from, to) = (at.saturating_sub(window), (at + window).min(samples.len() - 1));
        (place(to) - place(from)) * (tracks.rate / (to - from) as f32)
    };
    let lift = |at: usize, joint: usize| samples[at].joints()[joint].y - lowest[joint];
    let foot_lift = |at: usize| lift(at, 0).min(lift(at, 1));
    // A foot is still at the top of a step on the spot too.
    let highest = (0..samples.len()).map(foot_lift).fold(0.0, f32::max);
    let low = if tracks.has_root_motion { 0.25 } else { (highest * 0.6).clamp(ON_FLOOR, 0.2) };

    let (mut still, mut on_floor, mut waits) = (Vec::new(), Vec::new(), Vec::new());
    for at in 0..samples.len() {
        let body = match tracks.has_root_motion {
            true => velocity(at, (tracks.rate * 0.3) as usize, &|at| tracks.trunk[at].0),
            false => tracks.velocity,
        };
        let slow = (STILL * body.length().max(tracks.velocity.length())).max(LEAST_STILL);
        let own = [0, 1].map(|joint| velocity(at, 1, &|at| samples[at].joints()[joint]));
        let either = |holds: &dyn Fn(usize) -> bool| holds(0) || holds(1);
        still.push(either(&|joint| lift(at, joint) < low && own[joint].length() < slow));
        on_floor.push(either(&|joint| {
            lift(at, joint) < ON_FLOOR && (body * DRAGGED - own[joint]).dot(body) >= 0.0
        }));
        waits.push(either(&|joint| {
            lift(at, joint) < ON_FLOOR && (own[joint] - body).length() < slow
        }));
    }
    // A foot that goes along with the body for so long, flat on the floor, is not swinging past it.
    for wait in runs(&waits, true).into_iter().filter(|it| it.len() as f32 > WAITING * tracks.rate)
    {
        on_floor[wait].fill(true);
    }
    let count =
        |holds: &dyn Fn(usize) -> bool| (0..samples.len()).filter(|&at| holds(at)).count() as f32;
    let skates = count(&|at| still[at] && on_floor[at]) < PLANTS * count(&|at| on_floor[at]);
    let mut down = still;
    if skates {
        down.iter_mut().zip(on_floor).for_each(|(down, on_floor)| *down |= on_floor);
    }

    for gap in runs(&down, false).into_iter().filter(|gap| gap.start > 0 && gap.end < samples.len())
    {
        let [before, after] = [gap.start - 1, gap.end].map(|at| samples[at].joints());
        let moved = [0, 1].map(|joint| level(after[joint] - before[joint]).length());
        let risen = gap.clone().map(foot_lift).fold(0.0, f32::max)
            - foot_lift(gap.start - 1).max(foot_lift(gap.end));
        let is_on_floor = gap.clone().all(|at| foot_lift(at) < ON_FLOOR);
        let is_brief = (gap.len() as f32) < if is_on_floor { 0.16 } else { 0.1 } * tracks.rate;
        if is_brief || moved[0].min(moved[1]) < 0.08 && risen < ON_FLOOR {
            down[gap].fill(true);
        }
    }
    // A foot that only pauses on its way, as some do before they land, is not down.
    for pause in runs(&down, true) {
        if (pause.len() as f32) < 0.06 * tracks.rate
            && pause.clone().all(|at| foot_lift(at) > ON_FLOOR)
            && !tracks.has_root_motion
            || pause.len() < 2
        {
            down[pause].fill(false);
        }
    }
    down
}

/// The unbroken runs of one value.
pub(super) fn runs(flags: &[bool], value: bool) -> Vec<Range<usize>> {
    let mut start = 0;
    let all = flags.chunk_by(|a, b| a == b).map(|run| {
        start += run.len();
        (run[0], start - run.len()..start)
    });
    all.filter(|(flag, _)| *flag == value).map(|(_, run)| run).collect()
}
