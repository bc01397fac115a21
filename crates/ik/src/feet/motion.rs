//! What a game tells the planter in each frame.

use nalgebra::Vector3;

use super::{Gait, Trouble, geometry::UP, legs::Legs};
use crate::{
    Placement, Real,
    math::{Lane, Vec3},
};

/// Where a game expects its character to be, a little later. See [`Motion::path`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathPoint {
    /// How many seconds from now.
    pub seconds: f32,
    /// The character's placement then. Its height and its scale are not used.
    pub placement: Placement,
}

/// Where a character is in this frame, and what it is doing.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Motion<'a> {
    pub(crate) placement: Placement,
    pub(crate) dt: f32,
    pub(crate) gait: Option<(&'a Gait, f64)>,
    pub(crate) velocity: Option<Vec3<f64>>,
    pub(crate) path: &'a [PathPoint],
    pub(crate) contacts: &'a [f32],
    pub(crate) weight: f32,
    pub(crate) is_airborne: bool,
    pub(crate) is_generated: bool,
    pub(crate) is_clinging: bool,
    pub(crate) phases: &'a [f32],
}

impl<'a> Motion<'a> {
    /// The character is at `placement`, `dt` seconds after the last frame.
    ///
    /// The clip's floor is at height 0 in model space, and the placement should put that about on the
    /// ground under the pelvis. It may snap up a stair, as a capsule does.
    #[inline]
    pub fn new(placement: Placement, dt: impl Into<f64>) -> Self {
        Self {
            placement,
            dt: dt.into() as f32,
            gait: None,
            velocity: None,
            path: &[],
            contacts: &[],
            weight: 1.0,
            is_airborne: false,
            is_generated: false,
            is_clinging: false,
            phases: &[],
        }
    }

    /// The pose is this gait's clip at so many seconds, or a blend in which that clip leads. The time
    /// may wrap, jump, or run at any rate either way, and the gait may change from one frame to the next.
    ///
    /// Without a gait, the planter works from the pose alone.
    #[inline]
    pub fn gait(self, gait: &'a Gait, seconds: impl Into<f64>) -> Self {
        Self { gait: Some((gait, seconds.into())), is_generated: false, is_clinging: false, ..self }
    }

    /// Has the planter make up the walk from the character's motion, in place of a [gait](Self::gait). The pose should
    /// stand, at rest or in an idle. A game may change between the two in any frame.
    #[inline]
    pub fn generated(self) -> Self {
        Self { gait: None, is_generated: true, ..self }
    }

    /// A generated walk whose feet grip any surface, however steep, and reach round its corners and edges. That takes legs
    /// which are splayed, as a spider's are, and any other body walks as with [`generated`](Self::generated). The placement's up should follow the surface, as a [`Cling`](super::Cling)'s does.
    #[inline]
    pub fn clinging(self) -> Self {
        Self { is_clinging: true, ..self.generated() }
    }

    /// For a generated walk, the share of a cycle at which each of the [body's legs](crate::Body::legs) lifts. By default
    /// that follows from the body and its speed. A change takes a step or two.
    pub fn phases(self, phases: &'a [f32]) -> Self {
        Self { phases, ..self }
    }

    /// The character's world velocity over the ground that it stands on: on a platform, without the
    /// platform's own. By default it is measured, which lags a change by about 0.03 s.
    pub fn velocity(self, velocity: impl Into<Vector3<f64>>) -> Self {
        Self { velocity: Some(velocity.into().into()), ..self }
    }

    /// The game's own prediction of where the character is going, in order of time, as from motion matching or a
    /// navigation path. A few points over the next second are enough. On a platform, they are where the character
    /// would be if the platform stopped now. By default the planter expects it to go on as it is going.
    pub fn path(self, path: &'a [PathPoint]) -> Self {
        Self { path, ..self }
    }

    /// With no gait, says which feet are down: a number for each leg, above 0.5 while it is. By
    /// default that is judged from their speed. See also [`Gait::with_contacts`].
    pub fn contacts(self, contacts: &'a [f32]) -> Self {
        Self { contacts, ..self }
    }

    /// Fades everything: 0 leaves the pose alone, and 1 is the default. It is used as it is given, so change it
    /// gradually. Planning goes on at any weight.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Says that the character is off the ground, in a jump or a fall, which fades the planter out over 0.15 s.
    /// Otherwise it only notices once the ground is up to 0.3 of a leg below.
    pub fn airborne(self, is_airborne: bool) -> Self {
        Self { is_airborne, ..self }
    }

    /// As a planter with these legs can use it, with its placement's origin on the floor, and what was wrong with it.
    #[inline]
    pub(crate) fn usable<T: Real>(self, legs: &Legs<T>) -> (Self, Option<Trouble>) {
        let gait = self.gait.filter(|(gait, _)| gait.fits(legs));
        let misfit = (gait.is_some() != self.gait.is_some()).then_some(Trouble::Gait);
        let mut placement = self.placement;
        if legs.floor != 0.0 {
            let floor = legs.upright.to_model(UP * legs.floor).scaled(placement.scale);
            placement.origin += placement.rotation.rotate(floor);
        }
        (Self { gait, placement, dt: self.dt.at_least(0.0), ..self }, misfit)
    }

    /// The same animation, on a body that stands still at a placement.
    pub(crate) fn standing_at(self, placement: Placement) -> Self {
        Self { placement, velocity: None, path: &[], is_airborne: false, ..self }
    }

    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        let Placement { origin, rotation, scale } = self.placement;
        let time = self.gait.map_or(0.0, |(_, time)| time);
        let is_finite = |PathPoint { seconds, placement }: &PathPoint| {
            seconds.is_finite() && placement.origin.is_finite() && placement.rotation.is_finite()
        };
        (origin + self.velocity.unwrap_or_default()).is_finite()
            && rotation.is_finite()
            && self.path.iter().all(is_finite)
            && (scale.x * scale.y * scale.z).is_normal()
            && (time + f64::from(self.dt + self.weight)).is_finite()
    }
}
