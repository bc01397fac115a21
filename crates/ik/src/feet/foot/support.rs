//! Probes the ground under the corners of a sole. That tells a planted foot what it stands on.

use super::{Corrections, Foot, Phase, Shape};
use crate::{
    feet::{
        PlanterSettings,
        animated::FootPose,
        geometry::{Plane, UP, Vector, level},
        legs::Leg,
        probes::{Patch, Probes, mean_gradient},
        space::Drift,
    },
    math::Lane,
};

pub(in crate::feet) const SOLE_PROBES: usize = 6;
/// A sole that is longer than this is probed at its middle too.
const LONG_SOLE: f32 = 0.25;
/// A planted foot is probed again once its ball or its heel has moved this far.
const MOVED: f32 = 0.01;
/// On ground that has seemed even, a heel that comes down may go this far back before that is done.
const HEEL_RETURN: f32 = 0.06;
/// The corners that lead a walker's sole are probed where they will be in this many seconds. A runner's would find the
/// next stair, and land late.
const ANTICIPATION: f32 = 0.0072;
/// A tall heel that swings out by more than this is probed there only once its foot has been up for so many seconds.
/// A riser that it has stood beside is no reason to leap.
const HEEL_SWING: f32 = 0.1;
const LEAVING: f32 = 0.25;

/// What is known of the ground under a foot.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::feet) struct Underfoot {
    /// The ball and the heading with which it was probed, unless that has to be done again.
    probed: Option<[Vector; 2]>,
    /// How far the ground under the heel, the toe and the middle is above the support's plane.
    pub(super) heights: [f32; 3],
    /// How long the sole was then, seen from above.
    length: f32,
    /// How much nearer to the ground the guard found the sole than its own heights say.
    pub(super) nearer: f32,
    /// How far above the ground the guard left the sole.
    pub(super) gap: f32,
    /// A point of the ground that bears it.
    bearing: Vector,
    /// Whether part of it is over another platform than that, which may rise into it.
    is_astride: bool,
    /// How far it has backed off risers in this stance.
    backed_off: f32,
}

/// Which of a frame's probes are under a foot.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::feet) enum SoleProbes {
    #[default]
    None,
    /// One probe checks that the ground is still there.
    Check(usize),
    /// There are two under the heel, two under the toe, and for a long sole two under the middle, or under the ankle of
    /// a tucked foot. It holds the index of the first, and how many there are.
    Corners(usize, usize),
}

/// The sole's heights over the ground that each row of probes has found. That may reach toward a heel that is down.
#[inline]
pub(super) fn at_edges([heel, toe, middle]: [f32; 3]) -> [f32; 3] {
    [heel, toe, middle.min(0.5 * (middle + heel))]
}

impl Underfoot {
    #[inline]
    pub fn carry(&mut self, drift: &Drift) {
        if let Some([ball, heading]) = &mut self.probed {
            (*ball, *heading, self.bearing) =
                (drift.point(*ball), drift.way(*heading), drift.point(self.bearing));
        }
    }

    pub fn forget(&mut self) {
        (self.probed, self.backed_off) = (None, 0.0);
    }
}

impl Foot {
    /// Where the ball really is. A swinging leg may stay short of its path.
    #[inline]
    pub(super) fn posed_ball(&self) -> Vector {
        if self.phase == Phase::Stance { self.ball } else { self.ball + self.shortfall }
    }

    /// How far a raised heel swings out behind the ankle. `foot` is the animated vector from the ankle to the toe,
    /// and `lift` is the angle by which the heel is raised beyond that.
    #[inline]
    pub(in crate::feet) fn heel_swing(&self, foot: Vector, lift: f32) -> f32 {
        let [heel, toe] = self.thickness;
        // A hock is so high that its foot swings out however little it is pitched.
        heel * (((toe - heel - foot.y) / foot.length().at_least(0.05)).at_least(0.0) + lift)
            .within(0.0, 1.0)
            + 0.7 * (heel - 0.15).at_least(0.0)
    }

    /// How far the ends of a sole of this `length` have moved at most, since it was probed.
    #[inline]
    fn moved(&self, length: f32) -> f32 {
        self.underfoot.probed.map_or(f32::MAX, |[ball, heading]| {
            level(ball - self.ball).length() + length * (heading - self.heading).length()
        })
    }

    /// Whether it is in the air with its toe well behind its ankle, which is then the front of the foot.
    #[inline]
    pub(super) fn is_tucked(&self) -> bool {
        self.phase != Phase::Stance && self.sole.dot(self.heading) < -0.1
    }

    /// Adds the probes that the sole needs in this frame. `reach` is how far above and below its ground they go.
    #[inline]
    pub(in crate::feet) fn probe_sole(
        &self,
        (leg, settings): (&Leg, &PlanterSettings),
        (ground, reach): (f32, [f32; 2]),
        (is_tick, is_rough, running): (bool, bool, f32),
        probes: &mut Probes,
    ) -> SoleProbes {
        // A heel comes forward as it rises, and goes back as it comes down, which matters near an edge.
        let is_uneven = self.sole.length()
            > self.underfoot.length + if is_rough { 0.0 } else { HEEL_RETURN }
            || self.underfoot.heights.iter().any(|height| height.abs() > 0.02);
        let has_rolled = is_uneven && (self.sole.length() - self.underfoot.length).abs() > MOVED;
        let has_stayed = self.moved(leg.foot_length) < MOVED && !self.underfoot.is_astride;
        if self.phase == Phase::Stance && has_stayed && !has_rolled {
            return match is_tick {
                true => SoleProbes::Check(probes.add_down(self.underfoot.bearing, [0.1, 0.1])),
                false => SoleProbes::None,
            };
        }
        let ahead = self.velocity * (ANTICIPATION * (1.0 - running));
        let (left, first) = (UP.cross(self.heading) * settings.half_width(), probes.count());
        let ball = self.posed_ball();
        let (heel, toe) = (ball - self.sole, ball + self.heading * leg.forefoot);
        let Corrections { heel: lift, heel_drop, .. } = self.corrections;
        let swing = self.heel_swing(self.last.foot, lift.value) * (1.0 - heel_drop.value);
        let beyond =
            (swing - HEEL_SWING).at_least(0.0) * (1.0 - (self.elapsed / LEAVING).smooth_step());
        let heel =
            heel - self.heading * if self.phase == Phase::Stance { 0.0 } else { swing - beyond };
        let middle = heel.lerp(toe, 0.5);
        let has_middle = match self.phase {
            Phase::Stance => leg.foot_length + leg.forefoot > 0.1,
            _ => {
                ((toe - heel).length() > LONG_SOLE || self.is_tucked())
                    && (is_rough || self.plan.as_ref().is_some_and(|it| !it.is_planar))
            }
        };
        let third = if self.is_tucked() { ball - self.sole } else { middle };
        for end in [heel, toe, third].into_iter().take(2 + usize::from(has_middle)) {
            for corner in [end + left, end - left] {
                let corner = corner + ahead * f32::from((corner - middle).dot(ahead) > 0.0);
                probes.add_down(Vector { y: ground, ..corner }, reach);
            }
        }
        SoleProbes::Corners(first, probes.count() - first)
    }

    /// How far the sole is above its floor at the heel, the toe and the middle.
    #[inline]
    pub(super) fn sole_heights(&self, shape: &Shape) -> [f32; 3] {
        let heights = [
            shape.toe_height - shape.foot.y - self.thickness[0],
            shape.toe_height - self.thickness[1],
        ];
        let [heel, toe] = heights.map(|height| height.at_least(-self.dip));
        [heel, toe, 0.5 * (heel + toe)]
    }

    /// Takes the answers for a planted foot, and lays its support on the highest of them. They must be within a
    /// `step` of one of the `references`. With none, it stands on the first of those.
    pub(in crate::feet) fn find_support(
        &mut self,
        (asked, probes): (SoleProbes, &Probes),
        shape: &Shape,
        (references, step): ([Plane; 2], f32),
    ) {
        let (first, count) = match asked {
            SoleProbes::None => return,
            SoleProbes::Check(index) => {
                let is_same = |hit: Patch| (hit.plane.at.y - self.underfoot.bearing.y).abs() < 2e-3;
                return self.underfoot.probed =
                    self.underfoot.probed.filter(|_| probes.hit(index).is_some_and(is_same));
            }
            SoleProbes::Corners(first, count) => (first, count),
        };
        let is_near = |Patch { plane: Plane { at, .. }, .. }: &Patch| {
            references.iter().any(|it| (at.y - it.height(*at)).abs() <= step)
        };
        let mut hits: [_; SOLE_PROBES] = core::array::from_fn(|it| {
            (it < count).then(|| probes.hit(first + it).filter(is_near)).flatten()
        });
        self.back_off_riser(&mut hits, shape);
        let corners =
            || hits.iter().enumerate().filter_map(|(it, hit)| Some((it / 2, hit.as_ref()?)));
        let (heights, ankle) = (self.sole_heights(shape), self.ball - self.sole);
        let lowest = heights[0].min(heights[1]);
        // The corner that the sole comes to rest on, if it is lowered with a gradient.
        let rest = |gradient: Vector| {
            let floor = |(end, hit): (usize, &Patch)| {
                Plane { at: hit.plane.at, gradient }.height(ankle) - (heights[end] - lowest)
            };
            corners().map(|it| (floor(it), *it.1)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let gradient = mean_gradient(corners().map(|it| *it.1));
        let support = match rest(gradient) {
            Some((y, hit)) => {
                self.underfoot.bearing = hit.plane.at;
                Patch { plane: Plane { at: Vector { y, ..ankle }, gradient }, ..hit }
            }
            None => {
                self.underfoot.bearing = references[0].under(ankle);
                Patch { plane: Plane::level_at(self.underfoot.bearing), ..Patch::default() }
            }
        };
        self.underfoot.heights = [0, 1, 2].map(|end| {
            let above = corners()
                .filter(|it| it.0 == end)
                .map(|(_, it)| it.plane.at.y - support.plane.height(it.plane.at));
            above.fold(-1.0, f32::max)
        });
        self.underfoot.is_astride = corners().any(|it| it.1.platform != support.platform);
        self.underfoot.probed = Some([self.ball, self.heading]);
        self.underfoot.length = self.sole.length();
        self.rebase(|foot| foot.support = support);
    }

    /// Takes a planted foot back off a riser that a corner of it has just turned or rolled into, and drops that corner's
    /// hit. It would otherwise hop up a stair. A foot that is dragged into one does climb it.
    fn back_off_riser(&mut self, hits: &mut [Option<Patch>; SOLE_PROBES], shape: &Shape) {
        /// A riser is this much higher than the sole, and than the ground that was under it.
        const RISER: f32 = 0.05;
        /// A foot backs off by no more than this in a stance, since it would otherwise creep.
        const FARTHEST: f32 = 0.12;
        /// A foot that is faster than this, in legs a second, is being dragged.
        const DRAGGED: f32 = 1.0;
        let Some([ball, heading]) = self.underfoot.probed else { return };
        let heights = self.sole_heights(shape);
        // Seen from above, a sole gets longer as its heel comes down.
        let stretch = self.underfoot.length / self.sole.length().at_least(0.01);
        // The way from a corner that has met one to where that corner was last probed.
        let ways: [_; SOLE_PROBES] = core::array::from_fn(|corner| {
            let (at, end) = (hits[corner]?.plane.at, corner / 2);
            let rise = at.y
                - self.support.plane.height(at)
                - heights[end].max(self.underfoot.heights[end]);
            let [ahead, left] =
                [self.heading, UP.cross(self.heading)].map(|it| it.dot(at - self.ball));
            let ahead = if ahead < 0.0 { ahead * stretch } else { ahead };
            (rise > RISER).then(|| level(ball + heading * ahead + UP.cross(heading) * left - at))
        });
        let longest = ways
            .into_iter()
            .flatten()
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        if let Some(way) = longest
            && self.underfoot.backed_off + way.length() < FARTHEST
            && self.velocity.length() < DRAGGED
        {
            hits.iter_mut().zip(ways).filter(|it| it.1.is_some()).for_each(|it| *it.0 = None);
            self.underfoot.backed_off += way.length();
            self.ball += way;
            self.corrections.offset.value += way;
        }
    }

    /// Whether only its heel has ground under it, and the rest is out over an edge.
    pub(super) fn is_perched(&self) -> bool {
        let [heel, toe, middle] = self.underfoot.heights;
        self.underfoot.probed.is_some() && toe.max(middle) < heel - 0.08
    }

    /// Whether it has ground of about one height under the whole sole.
    pub(in crate::feet) fn lies_flat(&self) -> bool {
        self.support.is_walkable
            && self.underfoot.heights[..2].iter().all(|height| height.abs() < 0.04)
    }

    /// How far the sole is above the ground at the heel and at the toe.
    #[inline]
    pub(in crate::feet) fn room_below(&self, shape: &Shape) -> [f32; 2] {
        // A toe that hangs over an edge may be turned back onto it, so it has only half of that room.
        let overhang = -0.5 * self.underfoot.heights[1] * f32::from(self.phase == Phase::Stance);
        let [heel, toe, _] = self.sole_heights(shape);
        [heel, toe + overhang].map(|it| (it - self.underfoot.nearer).at_least(0.0))
    }

    /// Whether its toe hangs over an edge, and the heel that it stood on has risen.
    #[inline]
    pub(super) fn has_rolled_off(&self, pose: &FootPose) -> bool {
        self.underfoot.heights[1] < -0.05 && self.sole_heights(&self.shape(pose))[0] > 0.02
    }

    /// How far above its support a planted foot comes to rest, now that it has rolled since it was probed.
    #[inline]
    pub(super) fn rest_height(&self, pose: &FootPose) -> f32 {
        let [heel, toe, _] = self.underfoot.heights;
        if self.underfoot.probed.is_none() || heel.abs() + toe.abs() < 1e-3 {
            return 0.0;
        }
        let mut own = self.sole_heights(&self.shape(pose));
        let lowest = own[0].min(own[1]);
        // A heel that swings out also comes up.
        let swing = self.heel_swing(pose.foot, 0.0);
        own[0] += 0.25 * swing * swing / self.thickness[0].at_least(0.05);
        let heights = at_edges(own);
        let rests = [0, 1, 2].map(|end| self.underfoot.heights[end] - heights[end] + lowest);
        if heel.max(toe) > -1.0 { rests.into_iter().fold(-0.2, f32::max) } else { 0.0 }
    }
}
