//! Puts a clip's travel and turning on the root joint, leaves them on the hips, or takes them out.

use ik::nalgebra::{Isometry3, Point3, Translation3};

use super::{measure::moves, posed::Posed};
use crate::root_path::Heading;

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

/// Where the source's root joint is, from its height at rest.
pub(super) fn source_root(source: &Posed) -> Option<Isometry3<f64>> {
    Some(Translation3::new(0.0, -source.root_height, 0.0) * source.placed(source.root?))
}

/// Whether a clip has its travel on these `roots`: they move, and the hips stay with them.
pub(super) fn is_on_root(roots: &[Isometry3<f64>], hips: &[Heading]) -> bool {
    let apart = |(root, hips): (&Isometry3<f64>, &Heading)| {
        (root.inverse() * Point3::from(hips.at)).coords.xz()
    };
    let apart: Vec<_> = roots.iter().zip(hips).map(apart).collect();
    moves(roots.iter().copied()) && apart.iter().all(|it| (it - apart[0]).norm() < TRAVELLING)
}

pub(super) fn under_hips(source: &Posed) -> Heading {
    Heading::new(source.hips(), source.frame(source.body.pelvis().unwrap_or_default()))
}

pub(super) fn travels(hips: &[Heading]) -> bool {
    hips.iter().any(|it| (it.at - hips[0].at).norm() > TRAVELLING)
}

/// Puts the target's root on its `path`, or takes that out of the body. [`Travel::Auto`] leaves the pose as it is.
pub(super) fn apply(target: &mut Posed, travel: Travel, path: Isometry3<f64>) {
    let Some(carrier) = target.carrier.filter(|_| travel != Travel::Auto) else { return };
    let mut body = target.placed(carrier);
    match (travel, target.root) {
        (Travel::Root, Some(root)) => {
            target.put(root, Translation3::new(0.0, target.root_height, 0.0) * path);
        }
        _ => {
            for joint in target.own.skeleton.lineage(carrier).skip(1) {
                target.pose[joint] = target.own.standing[joint];
            }
            target.place();
        }
    }
    if travel == Travel::InPlace {
        body = Heading::new(path.translation.vector, path.rotation).waypoint().isometry().inverse()
            * body;
    }
    target.put(carrier, body);
}
