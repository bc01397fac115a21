//! A clip as samples of its legs, with its travel, and extended so that a step can be followed past
//! either end.

use alloc::{vec, vec::Vec};

use crate::{
    Error, Pose, Real,
    feet::{
        animated::{Animated, FootPose, Trunk},
        geometry::{Rotation, Vector, Yaw, level},
        legs::Legs,
    },
    math::Vec3,
};

const RATE: f64 = 60.0;
/// Seconds that are added at each end.
const EXTENSION: f32 = 2.5;
/// A joint this near its lowest is taken to be on the floor.
pub(super) const ON_FLOOR: f32 = 0.025;

pub(super) struct Tracks {
    pub rate: f32,
    pub span: [usize; 2],
    pub is_looped: bool,
    pub has_root_motion: bool,
    pub velocity: Vector,
    /// The clip's own time that each sample was taken from.
    pub times: Vec<f64>,
    pub trunk: Vec<(Vector, Rotation)>,
    pub legs: Vec<Vec<FootPose>>,
    /// For each leg, the heights of its ankle and its toe at their lowest.
    pub lowest: Vec<[f32; 2]>,
    /// For each leg, the mean axis of its knee.
    pub hinges: Vec<Vector>,
}

impl Tracks {
    pub fn record<T: Real>(
        legs: &Legs<T>,
        duration: f64,
        mut sample: impl FnMut(T, &mut Pose<T>),
    ) -> Result<Self, Error> {
        let steps = ((duration * RATE + 0.5) as usize).max(1);
        let times: Vec<_> = (0..=steps).map(|step| duration * step as f64 / steps as f64).collect();
        let (mut trunks, mut samples) = (Vec::new(), vec![Vec::new(); legs.each.len()]);
        // The rig's own hinge counts for a little, in case the clip never bends the knee.
        let mut hinges: Vec<_> =
            legs.each.iter().map(|leg| leg.hinge * (0.02 * steps as f32)).collect();
        let (mut real, mut proxy) = (legs.rest.clone(), legs.proxy.clone());
        for &time in &times {
            sample(T::of(time), &mut real);
            if real.len() < legs.rest.len() {
                return Err(Error::NoSuchJoint { index: legs.rest.len() - 1, count: real.len() });
            }
            let pose = match &mut proxy {
                Some(proxy) => proxy.read(&real),
                None => &mut real[..],
            };
            let trunk = Trunk::of(legs, pose);
            trunks.push((level(trunk.at), trunk.axes.rotation));
            for ((leg, samples), hinge) in legs.each.iter().zip(&mut samples).zip(&mut hinges) {
                let animated = Animated::of(leg, &trunk, pose);
                let bend = animated.bend();
                if !animated.is_finite() {
                    return Err(Error::BadInput {
                        problem: "the clip puts a leg somewhere that is not finite",
                    });
                }
                samples.push(animated.foot_pose(leg));
                *hinge += bend * bend.length();
            }
        }
        let lowest = |samples: &Vec<FootPose>| {
            [0, 1]
                .map(|joint| samples.iter().map(|it| it.joints()[joint].y).fold(f32::MAX, f32::min))
        };
        let mut tracks = Self {
            rate: (steps as f64 / duration.max(1.0 / RATE)) as f32,
            span: [0, steps],
            is_looped: false,
            has_root_motion: false,
            velocity: Vector::zero(),
            lowest: samples.iter().map(lowest).collect(),
            hinges: hinges.into_iter().map(Vec3::unit).collect(),
            legs: samples,
            trunk: trunks,
            times,
        };
        tracks.find_travel();
        tracks.extend();
        Ok(tracks)
    }

    fn find_travel(&mut self) {
        let (steps, start) = (self.span[1], self.trunk[0].0);
        let travel = self.trunk[steps].0 - start;
        self.has_root_motion = travel.length() > 0.3;
        // A loop that lacks its closing frame still ends near its start.
        self.is_looped = self.mismatch(0, steps) < if self.has_root_motion { 0.02 } else { 0.3 };
        if self.has_root_motion {
            self.velocity = travel * (self.rate / steps as f32);
            return;
        }
        self.velocity = self.implied_velocity();
        for step in 0..=steps {
            let travel = self.velocity * (step as f32 / self.rate);
            self.trunk[step].0 += travel;
            self.legs.iter_mut().for_each(|leg| leg[step] = leg[step].moved(travel));
        }
    }

    /// What the joints on the floor imply. An animal's legs may disagree, as when the front ones take longer steps, so
    /// its velocity is the mean of theirs.
    fn implied_velocity(&self) -> Vector {
        let on_floor = |(samples, lowest): (&Vec<FootPose>, &[f32; 2])| -> Vec<Vector> {
            let pairs = samples.windows(2).flat_map(|pair| [(pair, 0), (pair, 1)]);
            let velocity = |(pair, joint): (&[FootPose], usize)| {
                let [from, to] = [0, 1].map(|end| pair[end].joints()[joint]);
                // Far from the origin the margin rounds away, and the lowest must still count.
                (from.y.min(to.y) <= lowest[joint] + ON_FLOOR).then(|| level(from - to) * self.rate)
            };
            pairs.filter_map(velocity).collect()
        };
        let legs: Vec<_> = self.legs.iter().zip(&self.lowest).map(on_floor).collect();
        let all = usual(&legs.concat());
        let agrees = |own: &Vector| (0.4..2.5).contains(&(own.dot(all) / all.length_squared()));
        let agreeing: Vec<_> = legs.iter().map(|leg| usual(leg)).filter(agrees).collect();
        let velocity = if agreeing.len() > 2 { mean(&agreeing) } else { all };
        Some(velocity).filter(|it| it.length() > 0.05).unwrap_or_default()
    }

    /// How unlike the feet are at two samples, as the trunk sees them.
    fn mismatch(&self, one: usize, other: usize) -> f32 {
        let travel = self.trunk[other].0 - self.trunk[one].0;
        let apart = |leg: &Vec<FootPose>| (leg[other].ankle() - leg[one].ankle() - travel).length();
        self.legs.iter().map(apart).fold(0.0, f32::max)
    }

    /// The period, in samples, after which the clip is most like it is at one of its ends.
    fn period(&self, from_end: impl Fn(usize) -> usize) -> Option<usize> {
        const WINDOW: usize = 6;
        let longest = self.span[1].saturating_sub(WINDOW).min((2.0 * self.rate) as usize);
        let unlikeness = |&period: &usize| -> f32 {
            (0..=WINDOW).map(|step| self.mismatch(from_end(step), from_end(step + period))).sum()
        };
        let periods = ((0.3 * self.rate) as usize).max(1)..=longest;
        let best = periods.min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b)));
        best.filter(|period| unlikeness(period) < 0.3 * WINDOW as f32)
    }

    /// Repeats a loop, or else the last stride at each end. An end that is like no stride is held.
    fn extend(&mut self) {
        let (steps, extra) = (self.span[1], (EXTENSION * self.rate) as usize + 2);
        let (extra, periods) = match self.is_looped {
            // Whole loops, and at least two, so that each stance near the clip is whole.
            true => (extra.div_ceil(steps).max(2) * steps, [Some(steps); 2]),
            false => (extra, [self.period(|step| step), self.period(|step| steps - step)]),
        };
        let source = |sample: usize| {
            let (is_before, is_after) = (sample < extra, sample >= extra + steps);
            match periods[usize::from(is_after)] {
                Some(period) if is_before => {
                    let repeats = (extra - sample).div_ceil(period);
                    let stride = self.trunk[period].0 - self.trunk[0].0;
                    (sample + repeats * period - extra, stride * -(repeats as f32))
                }
                Some(period) if is_after => {
                    let beyond = sample - extra - steps;
                    let repeats = (beyond + usize::from(self.is_looped)).div_ceil(period);
                    let stride = self.trunk[steps].0 - self.trunk[steps - period].0;
                    (steps + beyond - repeats * period, stride * repeats as f32)
                }
                _ => (sample.saturating_sub(extra).min(steps), Vector::zero()),
            }
        };
        let sources: Vec<_> = (0..=steps + 2 * extra).map(source).collect();
        let sources = || sources.iter().copied();
        self.times = sources().map(|(step, _)| self.times[step]).collect();
        self.trunk =
            sources().map(|(step, by)| (self.trunk[step].0 + by, self.trunk[step].1)).collect();
        for leg in &mut self.legs {
            let mut extended: Vec<_> = sources().map(|(step, by)| leg[step].moved(by)).collect();
            // No two strides are quite alike, so each extension is moved to meet the clip.
            for (end, inner, outer) in [
                (extra, extra + 1, 0..extra),
                (extra + steps, extra + steps - 1, extra + steps + 1..extended.len()),
            ] {
                let (onward, next) =
                    (extended[end].toe * 2.0 - extended[inner].toe, 2 * end - inner);
                if !self.is_looped && periods[usize::from(end > inner)].is_some() {
                    let seam = level(onward - extended[next].toe);
                    extended[outer].iter_mut().for_each(|sample| sample.toe += seam);
                }
            }
            *leg = extended;
        }
        self.span = [extra, extra + steps];
    }

    pub fn is_turning(&self) -> bool {
        let [first, last] = self.span.map(|sample| self.trunk[sample].1);
        Yaw::of(last * first.inverse()).angle().abs() > 0.5
    }

    /// FNV-1a, over words.
    pub fn digest(&self, more: impl Iterator<Item = u32>) -> u64 {
        let numbers = self.legs.iter().flatten().flat_map(|sample| sample.toe.to_array());
        numbers.map(f32::to_bits).chain(more).fold(0xcbf2_9ce4_8422_2325, |digest, number| {
            (digest ^ u64::from(number)).wrapping_mul(0x0100_0000_01b3)
        })
    }
}

fn mean(velocities: &[Vector]) -> Vector {
    velocities.iter().fold(Vector::zero(), |sum, &it| sum + it) * (1.0 / velocities.len() as f32)
}

/// The median of some level velocities, which is exact when most agree. For feet that wait for most of their time on the
/// floor and then slide back in a rush, it is the mean.
fn usual(velocities: &[Vector]) -> Vector {
    let median = |of: fn(&Vector) -> f32| {
        let mut speeds: Vec<_> = velocities.iter().map(of).collect();
        speeds.sort_by(f32::total_cmp);
        speeds.get(speeds.len() / 2).copied().unwrap_or(0.0)
    };
    let (median, mean) = (Vec3::new(median(|it| it.x), 0.0, median(|it| it.z)), mean(velocities));
    if mean.length() > 2.0 * median.length() + 0.1 { mean } else { median }
}
