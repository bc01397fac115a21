//! Holds one foot still wherever the source's is planted, over a whole clip.
//!
//! Everything is along the target's left, up and forward, and in its units. For a clip that walks in place, it is
//! as seen from the ground that slides by.

use std::ops::Range;

use ik::nalgebra::{Isometry3, Vector6};
use ik_smooth::{Easing, Smooth};

use super::{Rotation, Vector, actor::Leg};

/// A foot that is slower than this many legs a second for long enough is planted, however high it is.
const STILL: f64 = 0.25;
const LEAST_SECONDS: f64 = 0.12;
/// A foot that has crept this share of a leg is let go, and has this many seconds to catch up.
const MOST_CREEP: f64 = 0.25;
const CATCH_UP_SECONDS: f64 = 0.2;
/// A footprint within this share of a leg from the floor is on it.
const ON_FLOOR: f64 = 0.08;
/// A foot that yaws by more than this many radians in one stance is pivoting, and keeps its yaw.
const PIVOT: f64 = 0.6;
/// A planted foot that is tilted by less than the first of these radians is laid flat. From the second on it keeps its
/// tilt.
const FLAT: [f64; 2] = [0.05, 0.25];
/// Between these radians of tilt, a foot rolls off its toe. One that is upside down has no heading.
const UPSET: [f64; 2] = [1.6, 2.8];
/// A swinging foot is at least this high, from so long after it lifts until so long before it lands.
const CLEARANCE: f64 = 0.025;
const RISING_SECONDS: f64 = 0.08;
/// For so long, a correction goes on changing as it did when the foot lifted.
const COASTING_SECONDS: f64 = 0.1;

/// One leg in one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct LegFrame {
    pub hip: Vector,
    /// The farthest that the ankle may be from that.
    pub reach: f64,
    /// The ankle, and the foot's frame.
    pub foot: Isometry3<f64>,
    /// The source's ankle and toe, scaled.
    pub source: [Vector; 2],
    /// Whether the source's gait has the foot down and, once it has been held, whether it is planted.
    pub is_down: bool,
    /// Once it has been held: how much higher the toe is than if it were on the ground.
    pub toe_clearance: f64,
}

/// Corrects the feet of these moments, which are `fps` to a second.
pub(super) fn hold(leg_frames: &mut [LegFrame], leg: &Leg, fps: f64) {
    let mut corrections = vec![None; leg_frames.len()];
    for stance in stances(leg_frames, leg.length, fps) {
        let feet = planted(&leg_frames[stance.clone()], leg);
        for (frame, foot) in stance.zip(feet) {
            corrections[frame] = Some(leg_frames[frame].foot.delta_to(foot));
        }
    }
    let (filled, is_down) = (fill(&corrections, fps), corrections.iter().map(Option::is_some));
    for ((leg_frame, correction), is_down) in leg_frames.iter_mut().zip(filled).zip(is_down) {
        (leg_frame.foot, leg_frame.is_down) = (leg_frame.foot.moved_by(correction), is_down);
    }
    clear_the_ground(leg_frames, leg, fps);
}

/// Keeps a swinging foot above the lower of the footprints that it goes between.
fn clear_the_ground(leg_frames: &mut [LegFrame], leg: &Leg, fps: f64) {
    // Each footprint is taken as the height that the ankle would have if the foot were flat there.
    let toe = |it: &LegFrame| it.foot.translation.y + (it.foot.rotation * leg.toe).y - leg.toe.y;
    let sole = |it: &LegFrame| toe(it).min(it.foot.translation.y);
    let is_down: Vec<_> = leg_frames.iter().map(|leg_frame| leg_frame.is_down).collect();
    for leg_frame in leg_frames.iter_mut().filter(|leg_frame| leg_frame.is_down) {
        leg_frame.toe_clearance = toe(leg_frame) - sole(leg_frame);
    }
    for swing in runs(&is_down, false) {
        let edges =
            [swing.start.checked_sub(1), Some(swing.end).filter(|&end| end < leg_frames.len())];
        let ground = edges.iter().flatten().map(|&edge| sole(&leg_frames[edge])).reduce(f64::min);
        // Where a clip ends, a foot may be on its way down a stair.
        let ground = ground.map_or(f64::MIN, |it| {
            if edges.contains(&None) { it.min(leg.ankle_height) } else { it }
        });
        for frame in swing {
            let nearest =
                edges.iter().flatten().map(|edge| edge.abs_diff(frame)).min().unwrap_or(0);
            // It is off the ground at once, or it would scrape as it gets under way.
            let left = (1.0 - nearest as f64 / fps / RISING_SECONDS).max(0.0);
            let wanted = CLEARANCE * leg.length * (1.0 - left * left);
            let leg_frame = &mut leg_frames[frame];
            leg_frame.foot.translation.y +=
                (ground + wanted - sole(leg_frame)).clamp(0.0, 2.0 * ON_FLOOR * leg.length);
            leg_frame.toe_clearance = toe(leg_frame) - ground;
        }
    }
}

/// A foot's rotation as a tilt from level, and the heading that comes before that.
pub(super) fn split(rotation: Rotation) -> [Rotation; 2] {
    let tilt =
        Rotation::rotation_between(&Vector::y(), &(rotation * Vector::y())).unwrap_or_default();
    [tilt, tilt.inverse() * rotation]
}

/// How far a foot's ankle is from where it would be if the foot lay flat: nowhere else, unless its heel is raised.
pub(super) fn heel_rise(toe: Vector, [tilt, heading]: [Rotation; 2]) -> Vector {
    let rise = heading * toe - tilt * heading * toe;
    let dip = -(tilt * heading * Vector::z()).y;
    let upset = (tilt.angle() - UPSET[0]) / (UPSET[1] - UPSET[0]);
    rise * Easing::SmoothStep.apply(dip / 0.03) * (1.0 - Easing::SmoothStep.apply(upset))
}

fn runs(flags: &[bool], value: bool) -> impl Iterator<Item = Range<usize>> {
    let all = flags.chunk_by(|a, b| a == b).scan(0, |end, run| {
        *end += run.len();
        Some((run[0], *end - run.len()..*end))
    });
    all.filter(move |(flag, _)| *flag == value).map(|(_, run)| run)
}

fn stances(leg_frames: &[LegFrame], leg: f64, fps: f64) -> Vec<Range<usize>> {
    let apart = |a: usize, b: usize| {
        let [ankle, toe] =
            [0, 1].map(|it| (leg_frames[a].source[it] - leg_frames[b].source[it]).norm());
        ankle.min(toe) / leg
    };
    let frames = |seconds: f64| (seconds * fps).ceil() as usize;
    let is_still = |frame: usize| {
        let [from, to] =
            [frame.saturating_sub(frames(0.03)), (frame + frames(0.03)).min(leg_frames.len() - 1)];
        apart(from, to) * fps <= STILL * (to - from) as f64
    };
    // The source's gait knows nothing of a cut, such as the one after a first frame in a T-pose.
    let is_cut = |frame: usize| frame + 1 < leg_frames.len() && apart(frame, frame + 1) * fps > 6.0;
    let mut is_down: Vec<_> =
        (0..leg_frames.len()).map(|it| leg_frames[it].is_down && !is_cut(it)).collect();
    let still: Vec<_> = (0..leg_frames.len()).map(is_still).collect();
    for run in runs(&still, true).filter(|run| run.len() > frames(LEAST_SECONDS)) {
        is_down[run].fill(true);
    }
    let mut stances = Vec::new();
    for Range { mut start, end } in runs(&is_down, true) {
        while start < end {
            let slid =
                (start + 1..end).find(|&frame| apart(start, frame) > MOST_CREEP).unwrap_or(end);
            stances.push(start..slid);
            start = slid + frames(CATCH_UP_SECONDS);
        }
    }
    stances
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

/// The foot through one stance: it rocks on its ankle as it lands, lies flat, and rises on its toe.
fn planted(stance: &[LegFrame], leg: &Leg) -> Vec<Isometry3<f64>> {
    let heading = |leg_frame: &LegFrame| split(leg_frame.foot.rotation)[1];
    let first = heading(&stance[0]);
    let yaws = || stance.iter().map(|leg_frame| first.delta_to(heading(leg_frame)).y);
    let is_pivoting = yaws().fold(0.0, f64::max) - yaws().fold(0.0, f64::min) > PIVOT;
    let usual = first.moved_by(Vector::y() * median(yaws()));

    // Each frame's rotation, and the way from its ankle to where the toe would be if the foot were flat.
    let lie = |leg_frame: &LegFrame| {
        let [tilt, own] = split(leg_frame.foot.rotation);
        let kept = Easing::SmoothStep.apply((tilt.angle() - FLAT[0]) / (FLAT[1] - FLAT[0]));
        let [tilt, heading] =
            [Rotation::identity().toward(tilt, kept), if is_pivoting { own } else { usual }];
        (tilt * heading, heading * leg.toe - heel_rise(leg.toe, [tilt, heading]))
    };
    let lies: Vec<_> = stance.iter().map(lie).collect();
    let toes = stance.iter().zip(&lies).map(|(it, (_, toe))| it.foot.translation.vector + toe);
    let mut print = Vector::from_fn(|axis, _| median(toes.clone().map(|toe| toe[axis])));
    let floor = leg.ankle_height + leg.toe.y;
    if (print.y - floor).abs() < ON_FLOOR * leg.length {
        print.y = floor;
    }
    let foot = |(rotation, toe)| Isometry3::from_parts(Vector::into(print - toe), rotation);
    lies.into_iter().map(foot).collect()
}

/// Carries the corrections of the stances smoothly through the swings between.
fn fill(known: &[Option<Vector6<f64>>], fps: f64) -> Vec<Vector6<f64>> {
    let mut filled: Vec<_> = known.iter().map(|it| it.unwrap_or_default()).collect();
    let at = |frame: Option<usize>| *known.get(frame?)?;
    for gap in runs(&known.iter().map(Option::is_some).collect::<Vec<_>>(), false) {
        let [from, to] = [at(gap.start.checked_sub(1)), at(Some(gap.end))];
        let inner = [at(gap.start.checked_sub(2)), at(Some(gap.end + 1))];
        let slopes = [from.zip(inner[0]), to.zip(inner[1])];
        let slopes = slopes.map(|it| it.map(|(edge, inner)| edge - inner).unwrap_or_default());
        let [from, to] = [from.or(to), to.or(from)].map(Option::unwrap_or_default);
        let steps = (gap.len() + 1) as f64;
        let coast =
            |step: f64| step * (1.0 - step / steps.min(COASTING_SECONDS * fps)).max(0.0).powi(2);
        for (step, frame) in (1..).map(f64::from).zip(gap) {
            filled[frame] = from.lerp(&to, Easing::SmoothStep.apply(step / steps))
                + slopes[0] * coast(step)
                + slopes[1] * coast(steps - step);
        }
    }
    filled
}
