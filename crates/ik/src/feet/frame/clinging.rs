//! Wraps a generated walk round any surface, where the ground has no one height over a place.
//!
//! The walk is made on a level floor. Each foot is then swung up or down about the middle of that floor until it meets the
//! surface. That takes it no farther from the body, so it stays in reach in a corner and over an edge.
//!
//! ```text
//!          .--x|     the foot meets a wall on its way round
//!         /    |
//!   -----+-----+     `+` is the middle of the floor
//! ```

use super::{Context, Frame};
use crate::{
    Real,
    feet::{
        channel::Channel,
        foot::{Foot, Phase, SoleProbes},
        generator::Generator,
        geometry::{Plane, UP, Vector, capped, easing, level},
        probes::Patch,
        space::Drift,
        state::{BodyState, Footing},
    },
    math::Lane,
};

/// The way round is probed as straight pieces, between points that are so far out and up, in radii. The third piece goes
/// straight down through the floor, and the last tucks in, so that a shin does not cut through an edge.
const CURL: [[f32; 2]; 5] = [[-0.1, 0.9], [0.53, 0.92], [1.0, 0.36], [1.0, -0.15], [0.15, -0.5]];
/// The surface moves a foot off its level path by up to this many legs a second, and any more is eased.
const FASTEST_WRAP: f32 = 2.0;
/// The frequency of that easing, in radians a second.
const SETTLING: f32 = 45.0;
/// With that, a foot goes at no more than this many legs a second faster than it would on a level floor.
const FASTEST_SETTLING: f32 = 4.5;
/// A foothold is at least this share as far from its hip as the foot is in the walk, and farther if it is above the hip.
const FOLDED: f32 = 0.6;
/// A sole tilts to at most this gradient.
const MOST_TILT: f32 = 1.2;

/// The radius of the way round that passes through a point, which is given from the middle of the floor.
fn radius_through(point: Vector) -> f32 {
    let of_piece = |piece: &[[f32; 2]]| {
        let ([from_out, from_up], [to_out, to_up]) = (piece[0], piece[1]);
        let across = |out: f32, up: f32| out * (from_up - to_up) + up * (to_out - from_out);
        across(level(point).length(), point.y) / across(from_out, from_up)
    };
    CURL.windows(2).map(of_piece).fold(0.0, f32::max)
}

impl Frame {
    /// The first half of a frame.
    pub(super) fn cling<T: Real>(
        &mut self,
        (body, generator): (&mut BodyState, &mut Generator),
        feet: &mut [Foot],
        context: &Context<T>,
        drift: &Drift,
    ) {
        let (legs, dt) = (context.legs, context.motion.dt);
        let (base, is_landing) = (legs.layout.middle, body.footing == Footing::Landing);
        self.has_changed_over = !core::mem::replace(&mut body.is_clinging, true) || is_landing;
        (body.footing, body.barriers) = (Footing::Grounded, Default::default());
        body.pelvis.fade(1.0 - easing(dt, 0.1));
        for foot in &mut *feet {
            // The generator takes a planted foot to be where it would be unwrapped.
            let way = foot.ball - base;
            foot.shift = level(way) - level(way).unit() * radius_through(way);
        }
        self.generate(generator, (body, feet), context, (drift, is_landing));
        for ((limb, foot), leg) in self.limbs.iter_mut().zip(feet).zip(&legs.each) {
            limb.place(leg, self.middle, body);
            limb.contact = limb.generated.map(|it| it.contact).unwrap_or_default();
            if self.is_new || self.has_changed_over {
                // Any other walk has a swing's height in its pose, and not in its ball.
                let ball = foot.ball + UP * (foot.last.toe_height - leg.standing[1]);
                *foot = Foot { ball, ..Foot::new(leg, &limb.pose, false) };
            }
            let is_held =
                foot.phase == Phase::Stance && limb.contact.is_down && foot.support.is_walkable;
            let (out, first) = (level(limb.pose.toe - base), self.probes.count());
            let points =
                CURL.map(|[share, above]| base + out * share + UP * (above * out.length()));
            points
                .windows(2)
                .filter(|_| !is_held)
                .for_each(|it| _ = self.probes.add(it[0], it[1] - it[0]));
            limb.sole_probes = SoleProbes::Corners(first, self.probes.count() - first);
        }
    }

    /// The second half, up to the pose.
    pub(super) fn grip<T: Real>(
        &mut self,
        body: &mut BodyState,
        feet: &mut [Foot],
        context: &Context<T>,
    ) {
        let dt = context.motion.dt;
        for ((limb, foot), leg) in self.limbs.iter_mut().zip(&mut *feet).zip(&context.legs.each) {
            let SoleProbes::Corners(first, count) = limb.sole_probes else { continue };
            let (height, was_down) =
                (limb.pose.toe.y - leg.standing[1], foot.phase == Phase::Stance);
            limb.pose.toe.y = leg.standing[1];
            let (mut place, mut normal) =
                (foot.support.plane.at, (UP - foot.support.plane.gradient).unit());
            if count > 0 {
                let rays = self.probes.get(first..first + count);
                let found =
                    rays.iter().find_map(|ray| Some((ray.hit?, -ray.way.unit(), ray.normal)));
                let nothing =
                    Patch { plane: Plane::level_at(level(limb.pose.toe)), ..Patch::default() };
                let (mut patch, back);
                (patch, back, normal) = found.unwrap_or((nothing, UP, UP));
                // A foothold that is too near for the leg to fold to moves out along the surface.
                let way = patch.plane.at - limb.animated.hip;
                let along = way.across(normal);
                let own = (limb.animated.thigh + limb.animated.shin).length();
                let least = FOLDED * own + way.y.within(0.0, (1.0 - FOLDED) * own);
                let least = least * least - (way - along).length_squared();
                patch.plane.at += along.unit()
                    * (least.at_least(0.0).square_root() - along.length()).at_least(0.0);
                let gradient = level(normal) * (-1.0 / normal.y.at_least(0.1));
                foot.support = Patch {
                    plane: Plane { gradient, ..patch.plane },
                    is_walkable: found.is_some(),
                    ..patch
                };
                // It lifts back along its way round, which is known to be clear.
                place = patch.plane.at + back * height;
            }
            let velocity = limb.generated.map(|it| it.step.toe.rate).unwrap_or_default();
            let (jump, offset) = (foot.ball - place, &mut foot.easing);
            match () {
                () if self.is_new => *offset = Channel::default(),
                () if self.has_changed_over || was_down && !limb.contact.is_down => {
                    offset.value = jump
                }
                () if count > 0 => {
                    let jump = jump + velocity * dt;
                    offset.value =
                        jump + capped(offset.value - jump, (FASTEST_WRAP + velocity.length()) * dt);
                }
                () => {}
            }
            offset.chase(Vector::zero(), SETTLING, dt);
            // Where the easing would hold it back in the surface, it comes out sooner.
            let depth = (foot.support.plane.at - place - offset.value).dot(normal);
            offset.value += normal * depth.within(0.0, FASTEST_WRAP * dt);
            if !self.is_new {
                let most = (FASTEST_SETTLING + velocity.length()) * dt;
                offset.value = jump + capped(offset.value - jump, most);
            }
            foot.ball = place + offset.value;
            foot.corrections.offset = Channel::still(level(foot.ball - limb.pose.toe));
            foot.corrections.lift = Channel::still(offset.value.length());
            // The tilt is carried with the ground, which a fast roll takes past the vertical.
            foot.corrections.tilt.value = capped(foot.corrections.tilt.value, MOST_TILT);
            foot.corrections.tilt.chase(
                capped(foot.support.plane.gradient, MOST_TILT),
                0.5 * SETTLING,
                dt,
            );
            (foot.phase, foot.was_down) = (
                if limb.contact.is_down { Phase::Stance } else { Phase::Swing },
                limb.contact.is_down,
            );
            foot.remember(&limb.pose, &foot.shape(&limb.pose), limb.cleanup);
        }
        let held = feet.iter().find(|it| it.phase == Phase::Stance && it.support.is_walkable);
        body.carrier = held.map_or(body.carrier, |it| it.support.platform);
    }
}
