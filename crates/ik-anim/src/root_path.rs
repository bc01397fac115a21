//! Finds a smooth path on the floor under a clip's hips. Its axes are left, up and forward.

use std::ops::{Add, Mul};

use ik::nalgebra::{Isometry3, UnitQuaternion, Vector3};

type Vector = Vector3<f64>;

/// The path follows the hips over about this many seconds to either side, so that their sway stays with them.
const SMOOTHING: f64 = 0.25;
/// At the end of a steady turn, a blur falls short by this share of what it turns over its own reach.
const LAG: f64 = 0.45;

/// What is under the hips in one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading {
    pub at: Vector,
    /// The way that they face. It is short while they are upside down.
    ahead: Vector,
}

/// A place on the floor, and the radians that it is turned by, which may count whole turns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    pub at: Vector,
    pub yaw: f64,
}

fn yaw(ahead: Vector) -> f64 {
    ahead.x.atan2(ahead.z)
}

fn turn(from: Vector, to: Vector) -> f64 {
    from.cross(&to).y.atan2(from.dot(&to))
}

impl Heading {
    /// `pelvis` is the identity for one that stands and faces forward.
    pub fn new(hips: Vector, pelvis: UnitQuaternion<f64>) -> Self {
        // One that lies has no level forward, but still has a left.
        let ahead = pelvis * Vector::z() + (pelvis * Vector::x()).cross(&Vector::y());
        let [at, ahead] = [hips, ahead].map(|it| Vector::new(it.x, 0.0, it.z));
        Self { at, ahead }
    }

    pub fn waypoint(self) -> Waypoint {
        Waypoint { at: self.at, yaw: yaw(self.ahead) }
    }
}

impl Waypoint {
    pub fn isometry(self) -> Isometry3<f64> {
        Isometry3::new(self.at, Vector::y() * self.yaw)
    }
}

/// It begins and ends where the hips do. If their sway is the same at both ends, as in a loop, say that it `closes`: then
/// it also turns exactly as far as they do.
pub(crate) fn path(hips: &[Heading], fps: f64, closes: bool) -> Vec<Waypoint> {
    let (radius, last) = ((SMOOTHING * fps).ceil() as usize, hips.len() - 1);
    let share = |frame: usize| frame as f64 / last.max(1) as f64;
    let line = |frame: usize| hips[0].at.lerp(&hips[last].at, share(frame));
    let sway: Vec<_> = (0..=last).map(|frame| hips[frame].at - line(frame)).collect();
    let ahead: Vec<_> = hips.iter().map(|it| it.ahead).collect();
    let [sway, ahead] = [sway, ahead].map(|it| smoothed(&it, radius));
    let turned = |sum: &mut f64, frame: usize| {
        *sum += turn(ahead[frame.saturating_sub(1)], ahead[frame]);
        Some(*sum)
    };
    let yaws: Vec<_> = (0..=last).scan(yaw(ahead[0]), turned).collect();
    // A blur lags at a clip's ends, which is made up over the time that it reaches.
    let reach = (2 * radius).min(last);
    let near = |gap: usize| (1.0 - gap as f64 / reach.max(1) as f64).max(0.0).powi(2);
    let behind = [yaws[0] - yaws[reach], yaws[last] - yaws[last - reach]]
        .map(|it| LAG * it * f64::from(reach < last));
    let missed =
        turn(ahead[last], hips[last].ahead) - turn(ahead[0], hips[0].ahead) - behind[1] + behind[0];
    let waypoint = |frame: usize| {
        let [start, end] = [near(frame), near(last - frame)];
        let more = if closes { missed * (share(frame) - 0.5) } else { 0.0 };
        Waypoint {
            at: line(frame) + sway[frame] - sway[0] * start - sway[last] * end,
            yaw: yaws[frame] + behind[0] * start + behind[1] * end + more,
        }
    };
    (0..=last).map(waypoint).collect()
}

/// Each value with its neighbours, so many to either side.
pub(crate) fn windows<V>(values: &[V], radius: usize) -> impl Iterator<Item = &[V]> {
    (0..values.len())
        .map(move |at| &values[at.saturating_sub(radius)..(at + radius + 1).min(values.len())])
}

/// The mean of each value with its neighbours.
pub(crate) fn blurred<V: Copy + Add<Output = V> + Mul<f64, Output = V>>(
    values: &[V],
    radius: usize,
) -> Vec<V> {
    let mean = |it: &[V]| it[1..].iter().fold(it[0], |sum, &it| sum + it) * (1.0 / it.len() as f64);
    windows(values, radius).map(mean).collect()
}

/// Blurred twice, so that a step becomes a curve with no corner.
pub(crate) fn smoothed<V: Copy + Add<Output = V> + Mul<f64, Output = V>>(
    values: &[V],
    radius: usize,
) -> Vec<V> {
    blurred(&blurred(values, radius), radius)
}
