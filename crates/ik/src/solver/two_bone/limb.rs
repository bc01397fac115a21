//! The two-bone solve as a pure function of three positions.

use fearless_simd::{Simd, dispatch};
use nalgebra::{Point3, UnitQuaternion};

use super::kernel::Limb;
use crate::math::{Lane, Lanes, Quat, Real, Vec3, Wide, keep_scalar, simd_level};

/// Three joint positions and a goal, all in any one space: a two-bone solve with no skeleton,
/// limits or state.
///
/// ```
/// use ik::{LimbPoints, nalgebra::Vector3};
///
/// let (hip, knee, ankle) = ([0.0, 0.0, 0.0], [0.0, -0.45, 0.0], [0.0, -0.85, 0.0]);
/// let rotations = LimbPoints::new(hip, knee, ankle, [0.0_f32, -0.7, 0.0]).pole([0.0, 0.0, 1.0]).solve();
///
/// let knee = rotations.root() * Vector3::from(knee);
/// assert!((knee - Vector3::new(0.0, -0.38036, 0.24048)).norm() < 1e-5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct LimbPoints<T: Real = f32> {
    /// The root, the middle joint, the tip, the goal and the pole, which is the root if none.
    points: [[T; 3]; 5],
}

/// The two rotations that solve a [`LimbPoints`], in the space that its positions are in.
///
/// The upper bone's new rotation in that space is `root * old`, and the lower bone's is
/// `root * mid * old`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LimbTurns<T: Real = f32> {
    root: Quat<T>,
    mid: Quat<T>,
}

impl<T: Real> LimbTurns<T> {
    /// Rotates the whole limb about its root, after [`mid`](Self::mid).
    #[inline]
    pub fn root(&self) -> UnitQuaternion<T> {
        self.root.into()
    }

    /// Rotates the lower bone about the middle joint.
    #[inline]
    pub fn mid(&self) -> UnitQuaternion<T> {
        self.mid.into()
    }
}

impl<T: Real> LimbPoints<T> {
    /// A limb whose tip should go to `goal`, keeping its bend.
    #[inline]
    pub fn new(
        root: impl Into<Point3<T>>,
        mid: impl Into<Point3<T>>,
        tip: impl Into<Point3<T>>,
        goal: impl Into<Point3<T>>,
    ) -> Self {
        let root = root.into();
        Self { points: [root, mid.into(), tip.into(), goal.into(), root].map(Into::into) }
    }

    /// Bends it toward this point, as [`Goal::pole`](crate::Goal::pole) does.
    #[inline]
    pub fn pole(mut self, point: impl Into<Point3<T>>) -> Self {
        self.points[4] = point.into().into();
        self
    }

    /// The rotations that bring the tip as near to the goal as the bones allow. If a position is not finite, both are
    /// the identity.
    #[inline(never)]
    pub fn solve(&self) -> LimbTurns<T> {
        let (root, mid) = solve(self.row());
        LimbTurns { root, mid }
    }

    /// Solves many limbs at once on the widest SIMD lanes that the processor has. Each result is
    /// that of [`solve`](Self::solve), to within rounding. It stops at the end of the shorter slice.
    pub fn solve_batch(limbs: &[Self], rotations: &mut [LimbTurns<T>]) {
        let count = limbs.len().min(rotations.len());
        dispatch!(simd_level(), simd => solve_lanes(simd, &limbs[..count], &mut rotations[..count]));
    }

    #[inline(always)]
    fn row(&self) -> [T; 15] {
        core::array::from_fn(|index| self.points.as_flattened()[index])
    }
}

#[inline(always)]
fn solve_lanes<T: Real, S: Simd>(simd: S, limbs: &[LimbPoints<T>], rotations: &mut [LimbTurns<T>]) {
    let lanes = Wide::<T, S>::LANES;
    let whole = limbs.len() - limbs.len() % lanes;
    for (limbs, rotations) in limbs.chunks_exact(lanes).zip(rotations.chunks_exact_mut(lanes)) {
        let (root, mid) = solve(Wide::gather(simd, |lane| limbs[lane].row()));
        let (root, mid) = (root.scattered(), mid.scattered());
        for (lane, rotations) in rotations.iter_mut().enumerate() {
            keep_scalar();
            *rotations = LimbTurns { root: root.rotation(lane), mid: mid.rotation(lane) };
        }
    }
    for (limb, rotations) in limbs[whole..].iter().zip(&mut rotations[whole..]) {
        *rotations = limb.solve();
    }
}

#[inline(always)]
fn solve<L: Lane>(row: [L; 15]) -> (Quat<L>, Quat<L>) {
    let root = Vec3::new(row[0], row[1], row[2]);
    let mid = Vec3::new(row[3], row[4], row[5]);
    let (upper, lower) = (mid - root, Vec3::new(row[6], row[7], row[8]) - mid);
    let goal = Vec3::new(row[9], row[10], row[11]) - root;
    let limb = Limb::new(upper, lower, goal, Vec3::new(row[12], row[13], row[14]) - root);
    let (zero, one) = (root.x.like(0.0), root.x.like(1.0));
    let (mid, bent) = limb.bend_freely(None, [None; 2], None);
    let root = limb.aim(&bent, one);
    // Any number that was not finite has spread to the root's rotation by now.
    let broken = !root.w.unsigned().below(one + one);
    if L::rarely(broken) {
        let still = Quat::new(zero, zero, zero, one);
        return (Quat::select(broken, still, root), Quat::select(broken, still, mid));
    }
    (root, mid)
}
