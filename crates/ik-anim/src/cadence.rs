//! Keeps walks of different lengths in step.

use ik::{Real, feet::Gait};

use crate::Clip;

/// How many times a second a gait is asked whether a foot is down.
const RATE: f64 = 480.0;
/// Past so many half strides in one frame, the rest is taken at one pace.
const MOST_STEPS: usize = 64;

/// When a looping clip takes its steps. Sample each clip of a blend at its own time for one *phase*, and their
/// feet are down together.
///
/// A phase counts strides. At a whole number, the body's first foot is in the middle of its contact, and half
/// way between, its second is. The middles are matched because a walk and a run land and lift in another order.
///
/// ```no_run
/// # use ik_anim::{Cadence, Clip};
/// # fn frame(clips: [&Clip; 2], cadences: [&Cadence; 2], phase: &mut f64, poses: &mut [ik::Pose; 2]) {
/// *phase = Cadence::advance(*phase, 1.0 / 60.0, [(cadences[0], 0.7), (cadences[1], 0.3)]);
/// for ((clip, cadence), pose) in clips.iter().zip(cadences).zip(poses) {
///     clip.sample(clip.wrap(cadence.seconds(*phase)).1, pose);
/// }
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Cadence {
    /// The clip's time at each half stride of one loop, rising.
    beats: Vec<f64>,
    duration: f64,
}

impl Cadence {
    /// From a clip and its [gait](Clip::gait). It may hold several strides. `None` if it takes no step, or
    /// does not loop.
    pub fn new<T: Real>(clip: &Clip<T>, gait: &Gait) -> Option<Self> {
        let duration = clip.duration().widen();
        let [first, second] = [0, 1].map(|leg| middles(gait, leg, duration));
        let stride = |index: usize| {
            let (from, to) =
                (first[index], first.get(index + 1).map_or(first[0] + duration, |&it| it));
            let all = second.iter().flat_map(|&time| [time, time + duration]);
            // Feet that come down almost together, as in a hop, do not halve a stride.
            let is_between = |time: &f64| ((time - from) / (to - from) - 0.5).abs() < 0.3;
            [from, all.into_iter().find(is_between).unwrap_or(from.midpoint(to))]
        };
        let beats: Vec<_> = (0..first.len()).flat_map(stride).collect();
        (gait.is_looped() && !beats.is_empty()).then_some(Self { beats, duration })
    }

    /// The clip's time at a phase. It goes on rising from loop to loop, so [wrap](Clip::wrap) it.
    pub fn seconds(&self, phase: f64) -> f64 {
        let step = (2.0 * phase).floor();
        self.beat(step) + self.step_seconds(step) * (2.0 * phase - step)
    }

    /// The phase after `dt` seconds of a blend of clips with these weights. A step of the blend lasts the
    /// weighted mean of theirs, so a clip that has all the weight plays as it was made.
    pub fn advance<'a>(
        phase: f64,
        dt: f64,
        blend: impl IntoIterator<Item = (&'a Self, f64), IntoIter: Clone>,
    ) -> f64 {
        let blend = blend.into_iter();
        let total: f64 = blend.clone().map(|(_, weight)| weight).sum();
        advance(phase, dt, |step| {
            blend.clone().map(|(it, weight)| it.step_seconds(step) * weight / total).sum()
        })
    }

    fn beat(&self, step: f64) -> f64 {
        let count = self.beats.len() as f64;
        self.beats[step.rem_euclid(count) as usize] + step.div_euclid(count) * self.duration
    }

    /// The seconds that the half stride with this whole number lasts.
    pub(crate) fn step_seconds(&self, step: f64) -> f64 {
        self.beat(step + 1.0) - self.beat(step)
    }
}

/// Goes from one half stride to the next, so any split of `dt` comes to the same phase. It may be negative.
pub(crate) fn advance(phase: f64, dt: f64, step_seconds: impl Fn(f64) -> f64) -> f64 {
    let (mut at, mut left) = (2.0 * phase, dt);
    for count in 1..=MOST_STEPS {
        let step = if dt < 0.0 { at.ceil() - 1.0 } else { at.floor() };
        let (end, seconds) = (if dt < 0.0 { step } else { step + 1.0 }, step_seconds(step));
        if left.abs() <= (end - at).abs() * seconds || count == MOST_STEPS {
            at += left / seconds;
            break;
        }
        (at, left) = (end, left - (end - at) * seconds);
    }
    if at.is_finite() { 0.5 * at } else { phase }
}

/// The time in the middle of each contact of one loop, in order.
fn middles(gait: &Gait, leg: usize, duration: f64) -> Vec<f64> {
    let count = (duration * RATE).ceil() as usize;
    let time = |sample: f64| sample / count as f64 * duration;
    let is_down = |sample: usize| gait.is_down(leg, time((sample % count) as f64 + 0.5));
    let landings = (count..2 * count).filter(|&sample| is_down(sample) && !is_down(sample - 1));
    let middle = |landing: usize| {
        let length = (landing..).take_while(|&sample| is_down(sample)).count();
        time(landing as f64 + 0.5 * length as f64) % duration
    };
    let mut middles: Vec<_> = landings.map(middle).collect();
    middles.sort_by(f64::total_cmp);
    middles
}
