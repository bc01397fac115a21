//! The geometry of two bones, with no trigonometry, for one limb or for a limb in each lane.
//!
//! Every vector is relative to the root, in any one frame. The [module above](super) has the steps.

use super::triangle::{Solution, Triangle};
use crate::math::{HalfAngle, Lane, Quat, Vec3};

/// The squared sines of 2° and 4°. A limb straighter than the first has no bend to go by; from
/// there to the second, its own bend takes over from the pole.
const STRAIGHT: [f64; 2] = [1.218e-3, 4.866e-3];

/// The squared sines of 20° and 35°. Between them, a limb's own bend takes over from the hinge that it was given.
const CLEARLY_BENT: [f64; 2] = [0.117, 0.329];

/// The length of an arbitrary axis to bend about, which any real bend outweighs.
pub(super) const FAINT_AXIS: f64 = 1e-3;

/// The squared sine of 5°: a pole nearer to the goal line than that fades out.
const WEAK_POLE: f64 = 7.596e-3;

/// From 1 for a pole well off the goal line to 0 for one on it. `normal` is the pole crossed with
/// the line's unit direction.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn pole_strength<L: Lane>(normal: Vec3<L>, pole: Vec3<L>) -> L {
    let one = pole.x.like(1.0);
    let full = pole.length_squared() * one.like(WEAK_POLE) + one.like(L::TINY);
    let off = normal.length_squared();
    if L::rarely(off.below(full)) {
        (off / full).at_most(one).square_root().smooth_step()
    } else {
        one
    }
}

/// A limb as it comes in, and where it should go.
#[derive(Clone, Copy)]
pub(super) struct Limb<L> {
    /// The bone from the root to the middle joint.
    pub upper: Vec3<L>,
    /// The bone from there to the point that should arrive.
    pub lower: Vec3<L>,
    /// The goal's distance.
    pub distance: L,
    /// The square of that distance, which is known sooner.
    squared: L,
    /// The unit direction of the goal.
    pub line: Vec3<L>,
    /// The axis that the middle joint should bend about, to point at the pole. It is not normalized.
    pub normal: Vec3<L>,
    pub pole_strength: L,
}

/// A limb with its middle joint bent.
#[derive(Clone, Copy)]
pub(super) struct Bent<L> {
    /// The vector from the root to the point that should arrive.
    pub tip: Vec3<L>,
    /// Its unit direction.
    pub direction: Vec3<L>,
    /// The unit axis, square to that, about which the bend is positive.
    pub normal: Vec3<L>,
    /// How far soft extension holds the tip back.
    pub lag: L,
    /// How far a hinge's stop does.
    pub held: L,
}

impl<L: Lane> Bent<L> {
    /// The same limb with its tip at another place. `upper` is the upper bone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with_tip(self, tip: Vec3<L>, upper: Vec3<L>) -> Self {
        // Where equal bones fold flat, the tip comes to the root from this side.
        let direction = direction_of(tip, self.normal.cross(upper), self.normal);
        let normal =
            direction_of(self.normal.across(direction), direction.perpendicular(), direction);
        Self { tip, direction, normal: normal.across(direction).unit(), ..self }
    }
}

impl<L: Lane> Limb<L> {
    /// A `pole` of zero is none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(upper: Vec3<L>, lower: Vec3<L>, goal: Vec3<L>, pole: Vec3<L>) -> Self {
        Self::at_squared(upper, lower, (goal, goal.length_squared()), pole)
    }

    /// With the goal's squared distance, which a caller may know sooner than its direction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at_squared(
        upper: Vec3<L>,
        lower: Vec3<L>,
        (goal, squared): (Vec3<L>, L),
        pole: Vec3<L>,
    ) -> Self {
        let distance = squared.square_root();
        let mut line = goal * (distance * (squared.like(1.0) / squared));
        let at_root = squared.below(squared.like(1e6 * L::TINY));
        if L::rarely(at_root) {
            line = Vec3::select(
                at_root,
                direction_of(upper + lower, upper, upper.perpendicular()),
                line,
            );
        }
        let normal = pole.cross(line);
        Self {
            upper,
            lower,
            distance,
            squared,
            line,
            normal,
            pole_strength: pole_strength(normal, pole),
        }
    }

    /// The bend axis that the pole asks for, rotated back to the limb as it comes in. Its length is about the pole's
    /// strength.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn normal_for_pole(&self, spare: Vec3<L>) -> Vec3<L> {
        let from = direction_of(self.upper + self.lower, self.upper, spare);
        Quat::raw_arc(from, self.line, spare)
            .unit()
            .unrotate(self.normal.unit() * self.pole_strength)
    }

    /// Bends a joint that can rotate any way, and gives its rotation. `bone` is the lower bone itself, if there is an
    /// offset. A straight limb with no pole bends about `rest` plus the axis of what little bend it has. With a
    /// `hinge`, the bend that is added to a nearly straight limb goes about that, whatever the pole.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bend_freely(
        &self,
        bone: Option<Vec3<L>>,
        [rest, hinge]: [Option<Vec3<L>>; 2],
        soften: Option<L>,
    ) -> (Quat<L>, Bent<L>) {
        let (one, offset, bone) =
            (self.distance.like(1.0), bone.is_some(), bone.unwrap_or(self.lower));
        let cross = self.upper.cross(bone);
        let lengths = self.upper.length_squared() * bone.length_squared() + one.like(L::TINY);
        let squared = cross.length_squared();
        let sine = squared.square_root();
        let mut axis = cross * (sine * (one / (squared + one.like(L::TINY))));
        let unclear = if hinge.is_some() { CLEARLY_BENT[1] } else { STRAIGHT[1] };
        let straight = squared.below(lengths * one.like(unclear));
        if !L::rarely(straight) {
            let triangle = if offset {
                Triangle::new(self.upper, self.lower, axis)
            } else {
                Triangle::flat(self.upper, self.lower, axis, sine)
            };
            let (angle, bent) = self.bend_triangle(triangle, one, None, soften);
            return (Quat::about(axis, angle), bent);
        }
        let span = one.like(STRAIGHT[1] - STRAIGHT[0]);
        let mut own = ((squared / lengths - one.like(STRAIGHT[0])) / span).smooth_step();
        let along = direction_of(self.upper, bone, bone);
        let chosen = match hinge {
            Some(hinge) => {
                own = self.share_of_own_bend(squared / lengths, own);
                // This keeps the sine of the plane's tilt near that share, and so the bend off the hinge as it was.
                hinge * (one + own)
            }
            None => {
                let rest = rest.unwrap_or(along.perpendicular() * one.like(FAINT_AXIS));
                let unpoled = (cross * lengths.inverse_root() + rest).unit();
                self.normal_for_pole(unpoled) + unpoled * (one - self.pole_strength)
            }
        };
        let blended = chosen.lerp(axis, own).across(along);
        axis = Vec3::select(straight, direction_of(blended, along.perpendicular(), along), axis);
        // Brings the bone into the chosen plane first, or the limb could never straighten.
        let flatten = Quat::raw_arc(bone.unit(), bone.across(axis).unit(), axis).unit();
        let triangle = Triangle::new(self.upper, flatten.rotate(self.lower), axis);
        let (angle, bent) = self.bend_triangle(triangle, one, None, soften);
        (Quat::about(axis, angle) * flatten, bent)
    }

    /// How far a limb with a hinge keeps to the plane that it comes in. That is wholly while it straightens or is
    /// clearly bent, and otherwise by the share of the new bend that it had already, times `trust`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn share_of_own_bend(&self, sine_squared: L, trust: L) -> L {
        let (one, reach) = (trust.like(1.0), self.upper.length() + self.lower.length());
        let slack = |squared: L| (reach * reach - squared).at_least(one.like(L::TINY));
        let had = slack((self.upper + self.lower).length_squared()) / slack(self.squared);
        let [least, most] = CLEARLY_BENT;
        let clear = ((sine_squared - one.like(least)) / one.like(most - least)).smooth_step();
        (had.at_most(one).square_root() * trust).at_least(clear)
    }

    /// Which side, 1 or -1, a hinge that bends both ways should take. It is the input's side, or for a straight input
    /// the pole's, or else `lean`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn side(&self, axis: Vec3<L>, lean: L) -> L {
        let lengths = self.upper.length_squared() * self.lower.length_squared();
        let mut bend = axis.dot(self.upper.cross(self.lower));
        let straight = (bend * bend).below(lengths * lean.like(0.5 * (STRAIGHT[0] + STRAIGHT[1])));
        if L::rarely(straight) {
            let faint = bend * lengths.inverse_root() * lean.like(0.1) + lean * lean.like(1e-5);
            bend = L::select(straight, self.normal_for_pole(axis).dot(axis) + faint, bend);
        }
        lean.like(1.0).signed_as(bend)
    }

    /// Bends the middle joint to `side`, and gives its angle from where the triangle has it. A hinge's triangle has it
    /// in the middle of its range, and its `stop` is measured from there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bend_triangle(
        &self,
        triangle: Triangle<L>,
        side: L,
        stop: Option<HalfAngle<L>>,
        soften: Option<L>,
    ) -> (HalfAngle<L>, Bent<L>) {
        let (mut distance, mut squared) = (self.distance, self.squared);
        if let Some(soften) = soften {
            distance = self.softened(triangle.reach(), soften);
            squared = distance * distance;
        }
        let solution = triangle.open(squared, side);
        let Solution { mut angle, tip: mut toward, distance_squared: mut squared } = solution;
        let (mut tip, mut held) = (triangle.tip_after(angle), side.like(0.0));
        if let Some(stop) = stop {
            let is_stopped = angle.passes(stop);
            angle = angle.stopped_at(stop);
            if L::rarely(is_stopped) {
                tip = triangle.tip_after(angle);
                held = (tip.length() - squared.square_root()).unsigned();
                toward = Vec3::select(is_stopped, tip, toward);
                squared = L::select(is_stopped, tip.length_squared(), squared);
            }
        }
        let direction = toward * (squared.square_root() * (side.like(1.0) / squared));
        let lag = self.distance - distance;
        if L::rarely(!triangle.is_clear(squared)) {
            let bent = Bent { tip, direction, normal: triangle.axis * side, lag, held };
            return (angle, bent.with_tip(tip, self.upper));
        }
        (angle, Bent { tip, direction, normal: triangle.normal(direction) * side, lag, held })
    }

    /// In the last share of the reach, the tip covers `x / sqrt(1 + x²)` of what is left while the
    /// goal covers `x`. The zone starts no nearer than the input's own tip, or idle feet would hover.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn softened(&self, reach: L, soften: L) -> L {
        let start = (reach - reach * soften).at_least((self.upper + self.lower).length());
        let zero = reach.like(0.0);
        let (zone, past) = ((reach - start).at_least(zero), (self.distance - start).at_least(zero));
        self.distance - past + past * zone * (zone * zone + past * past).inverse_root()
    }

    /// The root's rotation that puts a bent limb's tip on the goal line, swivelled `weight` of the way to the pole.
    /// With no pole, the bend is carried along from the input by the shortest arc.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn aim(&self, bent: &Bent<L>, weight: L) -> Quat<L> {
        let one = weight.like(1.0);
        let (from, share) = (bent.direction, self.pole_strength * weight);
        let partial = share.below(one);
        // This shortcut is for a single limb. Among many lanes, one nearly always needs the long way.
        if L::IS_SINGLE && !L::any(partial) {
            // Each of these steps keeps the part of a rotation that takes one vector to another.
            // Together they leave the answer, times its own `w`, which is no use near half a turn.
            let swing = Quat { v: from.cross(self.line), w: one + from.dot(self.line) };
            let delta = swing.raw_swung(bent.normal, self.normal.unit());
            let size = delta.dot(delta);
            if L::any(one.like(0.1).below(size)) {
                return delta.times(one / size).times(size.square_root());
            }
        }
        let swing = if L::any(partial) {
            let input = direction_of(self.upper + self.lower, from, bent.normal);
            let within_plane = Quat::raw_arc(from, input, bent.normal).unit();
            Quat::raw_arc(input, self.line, bent.normal).unit() * within_plane
        } else {
            Quat::raw_arc(from, self.line, bent.normal)
        };
        // This is the normal after the swing, times the swing's squared length.
        let once = swing.v.cross(bent.normal);
        let carried = bent.normal * swing.dot(swing)
            + ((once * swing.w) + swing.v.cross(once)) * one.like(2.0);
        let (x, y) = (carried.dot(self.normal), carried.dot(self.normal.cross(self.line)));
        let radius = (x * x + y * y).square_root();
        let mut roll = HalfAngle::raw_of_point(x, y, radius);
        if L::any(partial | radius.below(one.like(L::TINY).square_root() * one.like(1e4))) {
            // The squares of small numbers have underflowed, so start again from unit vectors.
            let (carried, normal) = (swing.unit().rotate(bent.normal), self.normal.unit());
            let (x, y) = (carried.dot(normal), carried.dot(normal.cross(self.line)));
            roll = HalfAngle::raw_of_point(x, y, (x * x + y * y).square_root())
                .unit()
                .raw_share(share)
                .unit();
        }
        (Quat::about(self.line, roll) * swing).unit()
    }
}

/// The unit direction of `vector`. If that is too short to trust beside `instead`, it is the direction of `instead`,
/// and if both are zero, some direction at right angles to `axis`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn direction_of<L: Lane>(vector: Vec3<L>, instead: Vec3<L>, axis: Vec3<L>) -> Vec3<L> {
    let squared = vector.length_squared();
    let floor = squared.like(1e6 * L::TINY);
    let noise = instead.length_squared() * squared.like(64.0 * L::ROUNDING * L::ROUNDING);
    let lost = squared.below(noise + floor);
    let direction = vector * (squared.square_root() / squared);
    if L::rarely(lost) {
        let (zero, one) = (squared.like(0.0), squared.like(1.0));
        let last = Vec3::select(
            axis.length_squared().below(floor),
            Vec3::new(one, zero, zero),
            axis.perpendicular(),
        );
        let instead = Vec3::select(instead.length_squared().below(floor), last, instead);
        return Vec3::select(lost, instead.unit(), direction);
    }
    direction
}
