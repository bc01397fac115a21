//! Corrects the goals of one limb through a clip, so that its end holds still where the source's is down.

use std::ops::Range;

use ik::{
    feet::lock_offsets,
    nalgebra::{Isometry3, Vector4},
};

use super::{
    footfalls::{self, Print},
    median, runs, spread,
};
use crate::{
    retarget::{Rotation, Vector, measure::Sole, ramp},
    root_path::{blurred, windows},
};

/// A lock takes out at most this much of the source's own sliding in one stance. What slides farther is meant to.
const MOST_SLIDE: f64 = 0.4;
/// Off the floor, what drifts farther than this is moving slowly, and stands on nothing.
const MOST_DRIFT: f64 = 0.06;
/// A stance within this height of the floor is on it.
const ON_FLOOR: f64 = 0.08;
/// Between these heights above its stance's level, a foot is less and less drawn down to that.
const LIFTING: [f64; 2] = [0.03, 0.08];
/// A foot that yaws by more than this many radians in one stance is pivoting, and keeps its yaw.
const PIVOT: f64 = 0.3;
/// A planted foot that is tilted by less than the first of these radians is laid flat. From the second on it keeps its tilt.
const FLAT: [f64; 2] = [0.05, 0.25];
/// The same for a foot of unknown length, such as a robot's, which has no toe to rise on.
const FLAT_ROBOT: [f64; 2] = [1.0, 1.5];
/// A foot that is low and slower than this many legs a second moves no more than the source's, even if it is not down.
const SLOW: f64 = 0.7;
/// Between these speeds a swinging foot is raised to this height, so that it does not scrape.
const SWINGING: [f64; 2] = [0.05, 0.8];
const CLEARANCE: f64 = 0.015;
/// It takes at least so many seconds to get there.
const RISING: f64 = 0.08;
/// In seconds: how long a lock takes to fade, and how long its offset lasts after that.
const FADE: f64 = 0.06;
const LASTING: f64 = 0.4;

/// One limb through a clip. Places are as seen from the floor, if that slides by.
pub(super) struct Track<'a> {
    pub source: &'a [Print],
    pub stances: &'a [Range<usize>],
    /// The target's, for a leg.
    pub sole: Option<Sole>,
    pub fps: f64,
    pub is_on_terrain: bool,
    /// Frames in which a planted end stays where the clip has it.
    pub pins: &'a [usize],
}

impl Track<'_> {
    pub fn hold(&self, goals: &mut [Isometry3<f64>]) {
        if let Some(sole) = self.sole {
            self.lay(&sole, goals);
        }
        self.lock(goals);
        if self.sole.is_some() {
            self.clear_the_floor(goals);
        }
        for goal in goals.iter_mut().filter(|_| self.sole.is_some() && !self.is_on_terrain) {
            goal.translation.y -= self.print(goal).height.min(0.0);
        }
    }

    fn print(&self, goal: &Isometry3<f64>) -> Print {
        let at = goal.translation.vector;
        let toe = self.sole.map_or(at, |sole| at + goal.rotation * sole.toe);
        Print {
            points: [at, toe],
            height: self.sole.map_or(at.y, |it| it.clearance(at, goal.rotation)),
        }
    }

    /// The share of the source's sliding that is taken out of a stance, and the height that the stance has.
    fn firmness(&self, stance: &Range<usize>) -> (f64, f64) {
        let prints = &self.source[stance.clone()];
        let (slide, level) = (footfalls::slide(prints), footfalls::level(prints));
        match self.sole.is_none() || is_on_floor(level, self.is_on_terrain) {
            true => ((MOST_SLIDE / slide).min(1.0), 0.0),
            false => ((MOST_DRIFT / slide).min(1.0), level),
        }
    }

    /// Lays the foot flat on the floor in each stance, with one heading, and carries that on through the swings.
    fn lay(&self, sole: &Sole, goals: &mut [Isometry3<f64>]) {
        let mut known = vec![None; goals.len()];
        for stance in self.stances {
            let prints = &self.source[stance.clone()];
            if !is_planted(prints, self.is_on_terrain) {
                continue;
            }
            let (level, floor) = (footfalls::level(prints), self.firmness(stance).1);
            let first = goals[stance.start].rotation;
            let yaw = |goal: &Isometry3<f64>| {
                let [from, to] = [first, goal.rotation].map(|it| it * Vector::x());
                from.cross(&to).y.atan2(from.xz().dot(&to.xz()))
            };
            let yaws = || goals[stance.clone()].iter().map(yaw);
            let is_steady = yaws().fold(0.0, f64::max) - yaws().fold(0.0, f64::min) < PIVOT;
            let usual = median(yaws());
            for frame in stance.clone() {
                let (goal, height) = (goals[frame], self.source[frame].height);
                let tilt = Rotation::rotation_between(&(goal.rotation * Vector::y()), &Vector::y())
                    .unwrap_or_default();
                let flatten = tilt.scaled_axis()
                    * (1.0 - ramp(tilt.angle(), if sole.is_guessed { FLAT_ROBOT } else { FLAT }));
                let turn = flatten + Vector::y() * ((usual - yaw(&goal)) * f64::from(is_steady));
                let drawn = 1.0 - ramp(height - level, LIFTING);
                let wanted = floor + (height - level) * (1.0 - drawn);
                let laid =
                    sole.clearance(goal.translation.vector, Rotation::new(turn) * goal.rotation);
                known[frame] = Some(turn.push(wanted - laid));
            }
        }
        for (goal, correction) in goals.iter_mut().zip(self.filled(&known)) {
            goal.rotation = Rotation::new(correction.xyz()) * goal.rotation;
            goal.translation.y += correction.w;
        }
    }

    /// Fades from one stance's last correction to the next one's first, or to none if that is long.
    fn filled(&self, known: &[Option<Vector4<f64>>]) -> Vec<Vector4<f64>> {
        let mut filled: Vec<_> = known.iter().map(|it| it.unwrap_or_default()).collect();
        for gap in runs(&known.iter().map(Option::is_some).collect::<Vec<_>>(), false) {
            let edge =
                |frame: Option<usize>| frame.and_then(|it| *known.get(it)?).unwrap_or_default();
            let [from, to] = [gap.start.checked_sub(1), Some(gap.end)].map(edge);
            let span = ((gap.len() + 1) as f64).min(LASTING * self.fps);
            for frame in gap.clone() {
                let left = |frames: usize| 1.0 - ramp(frames as f64, [0.0, span]);
                filled[frame] = from * left(frame + 1 - gap.start) + to * left(gap.end - frame);
            }
        }
        filled
    }

    fn lock(&self, goals: &mut [Isometry3<f64>]) {
        let (count, speeds) = (goals.len(), footfalls::speeds(self.source, self.fps));
        let lasting = (LASTING * self.fps).ceil() as usize;
        let (mut firmness, mut held) = (vec![0.0; count], vec![false; count]);
        for stance in self.stances {
            firmness[stance.clone()].fill(self.firmness(stance).0);
            held[stance.clone()].fill(true);
        }
        let is_slow: Vec<_> = speeds.iter().map(|&speed| speed < SLOW).collect();
        for run in runs(&is_slow, true) {
            let is_low =
                self.sole.is_some() && footfalls::level(&self.source[run.clone()]) < ON_FLOOR;
            for frame in run.clone() {
                let near =
                    frame.saturating_sub(lasting).max(run.start)..(frame + lasting).min(run.end);
                held[frame] |= is_low || firmness[near].iter().any(|&it| it > 0.0);
            }
        }
        // A frame that is far from any stance is one of its own, with no offset.
        let mut stances: Vec<_> = runs(&held, true).collect();
        for gap in runs(&held, false).filter(|gap| gap.len() > 2 * lasting + 1) {
            stances.extend([gap.start + lasting, gap.end - lasting - 1].map(|it| it..it + 1));
        }
        stances.sort_by_key(|it| it.start);

        let radius = (FADE * self.fps / 2.0).ceil() as usize;
        // The firmness fades out beyond each stance, so that a foot does not jerk into motion.
        let nearby = windows(&firmness, radius).map(|it| it.iter().copied().fold(0.0, f64::max));
        let eased = blurred(&nearby.collect::<Vec<_>>(), radius);
        let slide = |frame: usize| {
            let own = self.print(&goals[frame]).steps(&self.print(&goals[frame + 1]));
            let theirs = self.source[frame].steps(&self.source[frame + 1]);
            let kept = 1.0 - eased[frame];
            let toe = self.toe_share(&goals[frame], theirs);
            (own[0].lerp(&own[1], toe) - self.source[frame].step(&self.source[frame + 1]) * kept)
                .cast()
        };
        let offsets = lock_offsets(count, &stances, (FADE * self.fps) as f32, slide);
        let mut pinned = vec![None; count];
        for stance in &stances {
            let pin = self.pins.iter().find(|it| stance.contains(it));
            pinned[stance.clone()]
                .fill(Some(pin.map_or(Vector4::zeros(), |&it| offsets[it].cast().push(0.0))));
        }
        for ((goal, offset), pinned) in goals.iter_mut().zip(offsets).zip(self.filled(&pinned)) {
            goal.translation.vector += offset.cast() - pinned.xyz();
        }
    }

    /// 1 if the foot stands on its toe, and 0 on its heel. A flat one turns about the source's steadier point.
    fn toe_share(&self, goal: &Isometry3<f64>, source_steps: [Vector; 2]) -> f64 {
        let Some(sole) = self.sole.filter(|it| !it.is_guessed) else { return 0.0 };
        let [heel, toe] = sole.heights(goal.translation.vector, goal.rotation);
        match (heel - toe).abs() > 0.01 {
            true => f64::from(toe < heel),
            false => f64::from(source_steps[1].norm() < 2.0 * source_steps[0].norm()),
        }
    }

    /// Keeps a swinging foot off the floor, where the source's scrapes it or is under it.
    fn clear_the_floor(&self, goals: &mut [Isometry3<f64>]) {
        let prints: Vec<_> = goals.iter().map(|goal| self.print(goal)).collect();
        let mut is_down = vec![false; goals.len()];
        self.stances.iter().for_each(|it| is_down[it.clone()].fill(true));
        for swing in runs(&is_down, false) {
            let edges = [swing.start.checked_sub(1), Some(swing.end)];
            let floor = edges
                .iter()
                .filter_map(|&it| prints.get(it?))
                .map(|it| it.height)
                .fold(0.0, f64::min);
            // At a clip's end, a foot may be on its way down a stair.
            if swing.clone().any(|frame| prints[frame].height < floor - super::TERRAIN) {
                continue;
            }
            // It gains and loses its height over some frames, since a knee that is nearly straight would snap.
            let risen = |frame: usize| {
                let nearest = edges
                    .iter()
                    .flatten()
                    .filter(|&&it| it < prints.len())
                    .map(|it| it.abs_diff(frame))
                    .min();
                1.0 - nearest
                    .map_or(0.0, |it| (1.0 - it as f64 / self.fps / RISING).max(0.0))
                    .powi(2)
            };
            let needed = |frame: usize| {
                let step = |from: usize| {
                    prints.get(from + 1).map_or(0.0, |next| prints[from].step(next).norm())
                };
                let speed = step(frame).max(step(frame.saturating_sub(1))) * self.fps;
                (floor + CLEARANCE * ramp(speed, SWINGING).min(risen(frame)) - prints[frame].height)
                    .max(0.0)
            };
            let needed: Vec<_> = swing.clone().map(needed).collect();
            let eased = spread(&needed, (FADE * self.fps / 2.0).ceil() as usize, |it| *it);
            for (frame, (needed, eased)) in swing.zip(needed.into_iter().zip(eased)) {
                goals[frame].translation.y += needed + (eased - needed) * risen(frame).powi(2);
            }
        }
    }
}

/// Whether a foot stands on something through these prints of a stance.
pub(super) fn is_planted(prints: &[Print], is_on_terrain: bool) -> bool {
    is_on_floor(footfalls::level(prints), is_on_terrain) || footfalls::slide(prints) < MOST_DRIFT
}

fn is_on_floor(level: f64, is_on_terrain: bool) -> bool {
    level < ON_FLOOR && (level > -ON_FLOOR || !is_on_terrain)
}
