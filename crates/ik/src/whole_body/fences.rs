//! Collisions: the places where a body is near an obstacle or itself, and the springs that keep them apart.

use alloc::{vec, vec::Vec};

use super::{
    Vector,
    figure::{Figure, Pair},
    goal::Wishes,
    layout::Layout,
    obstacle::{Shape, nearest_shares},
    rank::Rank,
};
use crate::{
    math::Lane,
    solver::{
        chain::Chain,
        linkage::{Linkage, Springs},
    },
};

/// Parts that are farther apart than this share of a limb are ignored in a step.
const NEAR: f64 = 0.12;
const MOST_FENCES: usize = 128;
/// A part starts to push back this share of a limb before it touches, so that it comes to rest without a jolt.
const CUSHION: f64 = 0.05;
const CUSHION_FORCE: f64 = 3.0;
/// The stiffness of one part of the body against another. If it were rigid, two limbs that touch near
/// their holds would be levered far apart in one frame.
const FLESH: f64 = 1500.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fence {
    pub link: usize,
    pub point: Vector,
    /// The unit direction that leads out of the collision.
    pub normal: Vector,
    pub gap: f64,
    cushion: f64,
    /// The link that it is near, unless that is an obstacle.
    pub other: Option<usize>,
    /// While the collision is active, this is how far along the normal each of the two links must move.
    shifts: Option<[f64; 2]>,
    pub force: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Fences {
    all: Vec<Fence>,
    count: usize,
}

impl Fence {
    fn stiffness(&self) -> f64 {
        match self.other {
            Some(_) => FLESH.at_most(4.0 * Rank::Reach.most_force() / (-self.gap).at_least(1e-6)),
            None => Rank::Clearance.stiffness(-self.gap),
        }
    }
}

impl Fences {
    pub fn new() -> Self {
        Self { all: vec![Fence::default(); MOST_FENCES], count: 0 }
    }

    pub fn near(&self) -> &[Fence] {
        &self.all[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// When there are too many, the nearest are kept.
    #[inline]
    fn add(
        &mut self,
        link: usize,
        point: Vector,
        normal: Vector,
        [gap, cushion]: [f64; 2],
        other: Option<usize>,
    ) {
        if gap >= NEAR {
            return;
        }

        let fence = Fence { link, point, normal, gap, cushion, other, shifts: None, force: 0.0 };
        if let Some(slot) = self.all.get_mut(self.count) {
            (*slot, self.count) = (fence, self.count + 1);
        } else if let Some(slot) =
            self.all.iter_mut().max_by(|a, b| a.gap.total_cmp(&b.gap)).filter(|it| it.gap > gap)
        {
            *slot = fence;
        }
    }

    pub fn find(
        &mut self,
        figure: &Figure,
        chain: &Chain<f64>,
        layout: &Layout,
        wishes: &Wishes,
        is_thorough: bool,
    ) {
        self.count = 0;
        let (pairs, riders) =
            if is_thorough { (&figure.pairs[..], &figure.riders[..]) } else { (&[][..], &[][..]) };
        pairs.iter().for_each(|pair| self.between(pair, layout));
        let riders = || {
            riders.iter().zip(&layout.riders).map(|(rider, &offset)| {
                (
                    rider.link,
                    layout.at[rider.link] + chain.current[rider.link].chain_rotation.rotate(offset),
                )
            })
        };
        // A point that is far from its joint moves fast, so it gets more padding.
        let padding = |link: usize, at: Vector| {
            wishes.padding * (1.0 + 4.0 * (at - layout.at[link]).length()).at_most(4.0)
        };
        for obstacle in wishes.obstacles() {
            match obstacle.0 {
                Shape::HalfSpace { point, normal } => {
                    let level = layout.point(point).dot(normal);
                    for (link, (&at, flesh)) in layout.at.iter().zip(&figure.flesh).enumerate() {
                        self.add(
                            link,
                            at,
                            normal,
                            [at.dot(normal) - level - flesh.radius, cushion(flesh.radius)],
                            None,
                        );
                    }
                    riders().for_each(|(link, at)| {
                        self.add(
                            link,
                            at,
                            normal,
                            [at.dot(normal) - level, padding(link, at)],
                            None,
                        )
                    });
                }
                Shape::Capsule { ends, radius } => {
                    let (ends, radius) = (ends.map(|end| layout.point(end)), radius / chain.unit);
                    for bone in &figure.bones {
                        let radii =
                            bone.ends.map(|link| figure.flesh[link].radius.at_most(bone.radius));
                        self.around(
                            ends,
                            radius,
                            bone.link,
                            bone.ends.map(|link| layout.at[link]),
                            radii,
                        );
                    }
                    riders()
                        .for_each(|(link, at)| self.around(ends, radius, link, [at; 2], [0.0; 2]));
                }
            }
        }
    }

    /// Adds the collision of a capsule with a bone, which tapers from one radius to the other.
    fn around(
        &mut self,
        ends: [Vector; 2],
        radius: f64,
        link: usize,
        bone: [Vector; 2],
        radii: [f64; 2],
    ) {
        let [s, t] = nearest_shares(bone, ends);
        let (point, own) = (bone[0].lerp(bone[1], s), radii[0] + (radii[1] - radii[0]) * s);
        let away = point - ends[0].lerp(ends[1], t);
        self.add(
            link,
            point,
            way_out(away, bone),
            [away.length() - radius - own, cushion(own)],
            None,
        );
    }

    #[inline]
    fn between(&mut self, &Pair { bones, clearance }: &Pair, layout: &Layout) {
        let [ours, theirs] = bones.map(|bone| bone.ends.map(|link| layout.at[link]));
        // This is a quick bound on their distance, from their middles and their lengths. Most pairs end here.
        let apart = (ours[0] + ours[1]) - (theirs[0] + theirs[1]);
        let along = (ours[1] - ours[0]).dot(apart).abs() + (theirs[1] - theirs[0]).dot(apart).abs();
        let (squared, room) = (apart.length_squared(), 2.0 * (clearance + NEAR));
        if squared > along && (squared - along) * (squared - along) > room * room * squared {
            return;
        }
        let [s, t] = nearest_shares(ours, theirs);
        let point = ours[0].lerp(ours[1], s);
        let away = point - theirs[0].lerp(theirs[1], t);
        // A wrist or an ankle is slimmer than the rest.
        let slimming =
            bones[0].radius * s * s + if bones[1].is_lower { bones[1].radius * t * t } else { 0.0 };
        let clearance = (clearance - 0.5 * slimming).at_least(0.0);
        let sizes = [away.length() - clearance, cushion(0.5 * clearance)];
        self.add(bones[0].link, point, way_out(away, ours), sizes, Some(bones[1].link));
    }

    /// How deep the body is in an obstacle.
    pub fn depth(&self) -> f64 {
        self.near()
            .iter()
            .filter(|it| it.other.is_none())
            .fold(0.0, |depth, fence| depth.at_least(-fence.gap))
    }

    pub fn cushion(&self, springs: &mut [Springs], share: f64) {
        for fence in self.near().iter().filter(|it| it.gap < it.cushion && it.cushion > 1e-6) {
            let pressed = (1.0 - fence.gap / fence.cushion).at_most(1.0);
            let (stiffness, force) = (
                2.0 * CUSHION_FORCE * pressed / fence.cushion,
                CUSHION_FORCE * pressed * pressed * share,
            );
            springs[fence.link].push(fence.point, fence.normal, stiffness, force);
            if let Some(other) = fence.other {
                springs[other].push(fence.point, fence.normal, stiffness, -force);
            }
        }
    }

    /// Adds a spring for each active collision.
    pub fn enforce(&self, springs: &mut [Springs]) {
        for fence in self.near() {
            let links = [Some(fence.link), fence.other].into_iter().flatten();
            for (link, shift) in links.zip(fence.shifts.into_iter().flatten()) {
                springs[link].push(
                    fence.point,
                    fence.normal,
                    fence.stiffness(),
                    fence.stiffness() * shift,
                );
            }
        }
    }

    /// Activates the collisions that a step would pass through. With `may_release`, it also drops those that hold the
    /// step back. Says whether they were right as they were.
    ///
    /// A spring is on one link only, so two links that would meet each give way by half.
    pub fn review(&mut self, linkage: &Linkage, may_let_go: bool) -> bool {
        let mut is_settled = true;
        for fence in &mut self.all[..self.count] {
            let shift = |link| linkage.shift_of(link, fence.point).dot(fence.normal);
            let (ours, theirs) = (shift(fence.link), fence.other.map_or(0.0, shift));
            let depth = theirs - ours - fence.gap;
            if let Some([wanted, _]) = fence.shifts {
                fence.force = fence.stiffness() * (wanted - ours);
                if fence.force < 0.0 && may_let_go && fence.other.is_none() {
                    (fence.shifts, fence.force, is_settled) = (None, 0.0, false);
                }
            } else if depth > 1e-6 {
                let share = if fence.other.is_some() { 0.5 * depth } else { depth };
                (fence.shifts, is_settled) = (Some([ours + share, theirs - share]), false);
            }
        }
        is_settled
    }
}

fn cushion(radius: f64) -> f64 {
    CUSHION.at_most(0.6 * radius)
}

/// A bone that runs through the very middle of something leaves it sideways.
#[inline]
fn way_out(away: Vector, bone: [Vector; 2]) -> Vector {
    match away.length_squared() > 1e-18 {
        true => away.unit(),
        false => (bone[1] - bone[0] + Vector::one() * 1e-6).perpendicular().unit(),
    }
}
