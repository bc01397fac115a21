//! FABRIK's two passes over points, for one chain or a chain in each lane.

use crate::{
    Phase,
    math::{Lane, Real, Vec3},
};

/// The cosine and the sine of the most that a joint may bend.
pub(super) type Cone<T> = Option<[T; 2]>;

/// The passes stop this far inside the tolerance, since finding the rotations adds some rounding.
pub(super) const INSIDE: f64 = 0.95;

/// They give up when an iteration leaves more than this share of the squared error.
const SLOWEST: f64 = 0.9;

/// A chain of bare points on its way to a goal. The root is the first point, at the origin.
pub(super) struct PointChain<'a, T, L> {
    pub points: &'a mut [Vec3<L>],
    pub lengths: &'a [L],
    pub cones: &'a [Cone<T>],
    /// The direction in the middle of the root's cone.
    pub centre: Vec3<L>,
    pub goal: Vec3<L>,
    /// The sum of the bones.
    pub unit: L,
}

impl<T: Real, L: Lane> PointChain<'_, T, L> {
    #[inline(always)]
    pub fn gap(&self) -> Vec3<L> {
        self.goal - self.points[self.lengths.len()]
    }

    /// Makes both passes, and gives the lanes in which the squared `error` fell enough to go on. `show` gets the
    /// points after each pass. Every iteration but the first overshoots.
    #[inline(always)]
    pub fn iterate(
        &mut self,
        is_first: bool,
        error: &mut L,
        moving: L::Mask,
        mut show: impl FnMut(Phase, &[Vec3<L>]),
    ) -> L::Mask {
        let target = match is_first {
            true => self.goal,
            false => self.goal + overshoot(self.points, self.lengths, self.gap(), self.unit),
        };
        drag_in(self.points, self.lengths, self.cones, target, moving);
        show(Phase::Inward, self.points);
        drag_out(self.points, self.lengths, self.cones, self.centre, moving);
        show(Phase::Outward, self.points);
        let before = core::mem::replace(error, self.gap().length_squared());
        error.below(before * before.like(SLOWEST))
    }
}

/// The inward pass. It puts the last point on `target`, and drags all but the root after it. Only `moving` lanes
/// change.
#[inline(always)]
fn drag_in<T: Real, L: Lane>(
    points: &mut [Vec3<L>],
    lengths: &[L],
    cones: &[Cone<T>],
    target: Vec3<L>,
    moving: L::Mask,
) {
    let bones = lengths.len();
    let (points, cones) = (&mut points[..=bones], &cones[..bones]);
    let mut drag = Drag::new(target, Vec3::<T>::zero().splat(target.x), moving);
    points[bones] = Vec3::select(moving, target, points[bones]);
    for index in (1..bones).rev() {
        // Going in, a joint's cone bounds the bone before it.
        drag.pull(&mut points[index], lengths[index], cones.get(index + 1).copied().flatten());
        if index % 32 == 0 {
            drag.settle(lengths[index]);
        }
    }
}

/// The outward pass. It drags the points back to the root, whose cone is centred on `centre`.
#[inline(always)]
fn drag_out<T: Real, L: Lane>(
    points: &mut [Vec3<L>],
    lengths: &[L],
    cones: &[Cone<T>],
    centre: Vec3<L>,
    moving: L::Mask,
) {
    let bones = lengths.len();
    let (points, cones) = (&mut points[..=bones], &cones[..bones]);
    let mut drag = Drag::new(points[0], centre, moving);
    for index in 0..bones {
        drag.pull(&mut points[index + 1], lengths[index], cones[index]);
    }
}

/// A pass in progress. Each point has to wait for the one before, so the operations between them are kept few.
struct Drag<L: Lane> {
    /// Where the last bone starts.
    from: Vec3<L>,
    bone: Vec3<L>,
    /// The unit direction of that bone.
    heading: Vec3<L>,
    moving: L::Mask,
}

impl<L: Lane> Drag<L> {
    #[inline(always)]
    fn new(from: Vec3<L>, heading: Vec3<L>, moving: L::Mask) -> Self {
        Self { from, bone: Vec3::<f32>::zero().splat(from.x), heading, moving }
    }

    /// A pull out of a flat chain's plane dies away along it. This ends it before it comes to denormal
    /// numbers, which some processors are very slow on.
    #[inline(always)]
    fn settle(&mut self, length: L) {
        let (least, zero) = (length * length.like(1e-12), length.like(0.0));
        for Vec3 { x, y, z } in [&mut self.from, &mut self.bone] {
            for part in [x, y, z] {
                *part = L::select(part.unsigned().below(least), zero, *part);
            }
        }
    }

    /// Brings a point toward the one before, to a bone's length and within its cone.
    #[inline(always)]
    fn pull<T: Real>(&mut self, point: &mut Vec3<L>, length: L, cone: Cone<T>) {
        let away @ Vec3 { x, y, z } = (*point - self.from) - self.bone;
        let squared = (x * x + y * y) + (z * z + x.like(L::TINY));
        let (distance, reciprocal) = (squared.square_root(), x.like(1.0) / squared);
        let mut heading = away * (distance * reciprocal);
        self.from += self.bone;
        self.bone = away * (length * reciprocal) * distance;
        if let Some([cos, sin]) = cone {
            let (cos, sin, centre) = (x.splat(cos), x.splat(sin), self.heading);
            let outside = away.dot(centre).below(cos * distance);
            if L::any(outside & self.moving) {
                let side = away.across(centre);
                let is_clear = (squared * x.like(1e-6)).below(side.length_squared());
                let side = Vec3::select(is_clear, side, centre.perpendicular());
                heading = Vec3::select(outside, (centre * cos + side.unit() * sin).unit(), heading);
                self.bone = Vec3::select(outside, heading * length, self.bone);
            }
        }
        self.heading = heading;
        *point = Vec3::select(self.moving, self.from + self.bone, *point);
    }
}

/// How far past the goal to drag the tip, so that it ends on the goal.
///
/// A pull along the last bone reaches the root reduced by `c`, the product of the cosines between
/// the bones, and comes back reduced by `c` again. So the passes undo `c²` of it, which is nearly
/// all on a taut chain.
#[inline(always)]
fn overshoot<L: Lane>(points: &[Vec3<L>], lengths: &[L], gap: Vec3<L>, unit: L) -> Vec3<L> {
    let (zero, one) = (unit.like(0.0), unit.like(1.0));
    let (mut along, mut carried, mut count) = (Vec3::new(zero, zero, zero), one, one);
    for (ends, &length) in points.windows(2).zip(lengths) {
        let (counts, direction) = (zero.below(length), (ends[1] - ends[0]) * (one / length));
        carried = carried * L::select(counts & one.below(count), along.dot(direction), one);
        along = Vec3::select(counts, direction, along);
        count = count + L::select(counts, one, zero);
    }
    let undone = (carried * carried).at_most(one.like(0.995));
    // The estimate holds only while no bone turns far.
    let most = unit * one.like(0.5) / count;
    along * (gap.dot(along) * undone / (one - undone)).within(-most, most)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn a_pull_out_of_a_long_chains_plane_ends_before_its_squares_are_denormal() {
        let on_arc = |index: u16| (f32::from(index) * 0.003).sin_cos();
        let mut points: Vec<_> =
            (0..=1000).map(on_arc).map(|(sin, cos)| Vec3::new(sin, 1.0 - cos, 0.0)).collect();
        let target = points[1000] + Vec3::new(-0.01, 0.01, 0.01);
        drag_in::<f32, f32>(&mut points, &[0.003; 1000], &[None; 1000], target, true);
        let is_faint = |point: &&Vec3<f32>| point.z != 0.0 && !(point.z * point.z).is_normal();
        assert!(points[990].z > 1e-4);
        assert_eq!(points.iter().filter(is_faint).count(), 0);
    }
}
