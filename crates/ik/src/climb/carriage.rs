//! Carries a character's placement along with its body, so that its root and all its skin come too.

use super::{crag::Face, site::Site};
use crate::{
    Placement,
    whole_body::{Rotation, Vector},
};

/// The time constant with which a drift dies away.
const DRIFTING: f64 = 0.2;

/// A rigid motion of the climber's space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Shift {
    pub rotation: Rotation,
    pub translation: Vector,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carriage {
    /// It takes the climber's space to the world.
    pub space: Placement,
    /// The platform that this rides on, and where that was.
    platform: Option<(u64, Placement)>,
    /// These take model space to the climber's: where the animated pose stands, and where the character now is.
    pub standing: Shift,
    pub shown: Shift,
    /// The velocity with which the animated pose goes on, while the climber fades in over it.
    pub drift: Vector,
    /// The game's own placement, which counts once the climber has let go.
    pub given: Option<Placement>,
}

impl Shift {
    /// The one that has this rotation, and takes one point to another.
    pub fn taking(rotation: Rotation, from: Vector, to: Vector) -> Self {
        Self { rotation, translation: to - rotation.rotate(from) }
    }

    pub fn apply(&self, point: Vector) -> Vector {
        self.rotation.rotate(point) + self.translation
    }

    pub fn undo(&self, point: Vector) -> Vector {
        self.rotation.unrotate(point - self.translation)
    }
}

impl Carriage {
    pub fn at(space: Placement) -> Self {
        Self { space, ..Self::default() }
    }

    pub fn shift_origin(&mut self, shift: Vector) {
        let platform = self.platform.as_mut().map(|it| &mut it.1);
        [Some(&mut self.space), self.given.as_mut(), platform]
            .into_iter()
            .flatten()
            .for_each(|it| it.origin += shift);
    }

    pub fn in_world(&self, shift: Shift) -> Placement {
        Placement {
            origin: self.space.point_to_world::<f64>(shift.translation).into(),
            rotation: Rotation::from(self.space.rotation_to_world::<f64>(shift.rotation)).unit(),
            ..self.space
        }
    }

    /// Moves the climber's space as its platform has moved in `dt` seconds, and the animated pose in that space.
    pub(super) fn ride(&mut self, face: &mut Face, dt: f64) {
        self.standing.translation += self.drift * dt;
        self.drift = self.drift * (1.0 - dt / DRIFTING).max(0.0);
        let (Face::Rock(rock, _), Some((id, was))) = (face, self.platform) else { return };
        self.platform = rock
            .platform(id)
            .filter(|it| it.origin.is_finite() && it.rotation.is_finite())
            .map(|it| (id, it));
        if let Some((_, now)) = self.platform.filter(|it| it.1 != was) {
            let turn = now.rotation * was.rotation.inverse();
            self.space.origin = now.origin + turn.rotate(self.space.origin - was.origin);
            self.space.rotation = (turn * self.space.rotation).unit();
        }
    }

    /// From now on it rides on the rock that is near a point.
    pub(super) fn attach(&mut self, site: &mut Site, point: Vector) {
        let id = site.platform_near(point);
        if let Face::Rock(rock, _) = &mut site.crag.face
            && id != self.platform.map(|it| it.0)
        {
            self.platform = id.and_then(|id| Some((id, rock.platform(id)?)));
        }
    }
}
