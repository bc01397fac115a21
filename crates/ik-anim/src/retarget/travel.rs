//! Puts a clip's travel and turning on the root joint, leaves them on the hips, or takes them out.

use ik::nalgebra::{Isometry3, Translation3};

use super::{Vector, plan::blurred, posed::Posed};

/// The root's path follows the hips over about this many seconds to either side, so that their sway stays with them.
const SMOOTHING: f64 = 0.25;
/// A clip travels if the hips get this many legs from where they began.
const TRAVELLING: f64 = 0.75;

/// Where a retargeted clip has its root motion, which is its travel over the floor and its turning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Travel {
    /// On the root if the source has it there, or if the clip travels and the target has a joint that is named as a
    /// root. Otherwise it is on the hips.
    #[default]
    Auto,
    /// On the joint above the hips. If the source's own root does not move, it follows the hips along the floor.
    Root,
    /// On the hips, with the root at rest.
    Hips,
    /// Nowhere: the clip plays on the spot and faces forward.
    InPlace,
}

/// Where the source's root joint is, if that carries its travel.
pub(super) fn source_root(source: &Posed) -> Option<Isometry3<f64>> {
    let mut placed = source.placed(source.root.filter(|_| source.root_moves)?);
    placed.translation.y -= source.root_at_rest.0.y;
    Some(placed)
}

/// The point on the floor under the hips, and the way that they face. That is short while they are upside down.
pub(super) fn under_hips(source: &Posed) -> [Vector; 2] {
    let pelvis = source.frame(source.body.pelvis().unwrap_or_default());
    let ahead = pelvis * Vector::z() + (pelvis * Vector::x()).cross(&Vector::y());
    [source.hips(), ahead].map(|it| Vector::new(it.x, 0.0, it.z))
}

pub(super) fn facing([at, ahead]: [Vector; 2]) -> Isometry3<f64> {
    Isometry3::new(at, Vector::y() * ahead.x.atan2(ahead.z))
}

pub(super) fn travels(hips: &[[Vector; 2]]) -> bool {
    hips.iter().any(|it| (it[0] - hips[0][0]).norm() > TRAVELLING)
}

/// A smooth path under the hips. It begins and ends where they do, and a loop's has one heading at both ends.
pub(super) fn path(hips: &[[Vector; 2]], fps: f64, is_loop: bool) -> Vec<Isometry3<f64>> {
    let (radius, last) = ((SMOOTHING * fps).ceil() as usize, hips.len() - 1);
    let share = |frame: usize| frame as f64 / last.max(1) as f64;
    let line = |frame: usize| hips[0][0].lerp(&hips[last][0], share(frame));
    let smooth = |values: Vec<Vector>| blurred(&blurred(&values, radius), radius);
    let sway = smooth((0..=last).map(|frame| hips[frame][0] - line(frame)).collect());
    let ahead = smooth(hips.iter().map(|it| it[1]).collect());
    let seam = if is_loop { ahead[last] - ahead[0] } else { Vector::zeros() };
    let placed = |frame: usize| {
        // A blur lags at a clip's ends, which is made up over the time that it reaches.
        let near =
            |gap: usize| (1.0 - gap as f64 / (2 * radius).min(last).max(1) as f64).max(0.0).powi(2);
        let lag = sway[0] * near(frame) + sway[last] * near(last - frame);
        facing([line(frame) + sway[frame] - lag, ahead[frame] - seam * (share(frame) - 0.5)])
    };
    (0..=last).map(placed).collect()
}

/// Puts the target's root on its `path`, or takes that out of the body. [`Travel::Auto`] leaves the pose as it is.
pub(super) fn apply(target: &mut Posed, travel: Travel, path: Isometry3<f64>) {
    let Some(carrier) = target.carrier.filter(|_| travel != Travel::Auto) else { return };
    let mut body = target.placed(carrier);
    match (travel, target.root) {
        (Travel::Root, Some(root)) => {
            target.put(root, Translation3::new(0.0, target.root_at_rest.0.y, 0.0) * path);
        }
        _ => {
            for joint in target.own.skeleton.lineage(carrier).skip(1) {
                target.pose[joint] = target.own.standing[joint];
            }
            target.place();
        }
    }
    if travel == Travel::InPlace {
        let at = path.translation.vector - Vector::y() * path.translation.y;
        body = facing([at, path.rotation * Vector::z()]).inverse() * body;
    }
    target.put(carrier, body);
}
