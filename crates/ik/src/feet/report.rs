//! What a planter says of each foot.

use nalgebra::{Point3, Vector3};

use super::{foot::Foot, geometry::UP, space::Space};

/// A foot meets or leaves the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Footstep {
    /// It has come down: the time for a sound or a puff of dust.
    Landed,
    /// It has lifted.
    Lifted,
}

/// Something wrong with what a planter was given. Unless it is the gait, the pose is left alone, and the
/// next frame starts afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[must_use]
pub enum Trouble {
    /// The pose is too short, or not finite.
    #[error("the pose is too short, or not finite")]
    Pose,
    /// A number of the motion is not finite, or its scale is zero.
    #[error("the motion is not finite, or has a scale of zero")]
    Motion,
    /// The gait was found for other legs. The planter has worked from the pose alone.
    #[error("the gait is of another skeleton")]
    Gait,
    /// There was not one answer for each probe.
    #[error("there was not one answer for each probe")]
    Answers,
    /// [`answer`](super::Planter::answer) did not follow an [`ask`](super::Planter::ask) with the same
    /// motion, or the planter was restored or reset between them.
    #[error("the answers are not for the last probes that were asked")]
    NotAsked,
    /// A [`Crowd`](super::Crowd) was given slices of different lengths, or a state with another number of
    /// legs. The state is left alone too.
    #[error("the crowd's slices differ in length, or the state is of another skeleton")]
    Crowd,
    /// A [`Character`](crate::character::Character) was given to another rig than its own, or was made before a chain
    /// was added to that and has not been [refitted](crate::character::CharacterRig::refit).
    #[error("the character is of another rig, or is older than one of its chains")]
    Character,
}

/// One foot, as the last frame left it. Everything is in world space.
#[derive(Clone, Copy, Debug)]
pub struct FootReport<'a> {
    pub(super) foot: &'a Foot,
    pub(super) space: Space,
}

impl FootReport<'_> {
    /// Whether it is locked to the ground.
    pub fn is_planted(&self) -> bool {
        self.foot.is_planted
    }

    /// What it did in that frame, if anything.
    pub fn footstep(&self) -> Option<Footstep> {
        self.foot.footstep
    }

    /// The ground under its ankle, where it stands or last stood.
    pub fn contact(&self) -> Point3<f64> {
        self.space.point_to_world(self.foot.contact_point())
    }

    /// Square to its sole there.
    pub fn normal(&self) -> Vector3<f64> {
        self.space.normal_to_world(UP - self.foot.support.plane.gradient)
    }

    /// The ground's [tag](crate::ground::Hit::with_surface) there.
    pub fn surface(&self) -> u32 {
        self.foot.support.surface
    }

    /// The platform there, if it is one.
    pub fn platform(&self) -> Option<u64> {
        self.foot.support.platform
    }

    /// Where the ball of the foot is going to land next, once that is planned.
    pub fn landing(&self) -> Option<Point3<f64>> {
        self.foot.plan.as_ref().map(|plan| self.space.point_to_world(plan.foothold.plane.at))
    }

    /// How far the leg was too short for where the foot should be. A planted foot then hovers or
    /// slides by as much: the stride is too long for the clip, or the ground too steep for the stride.
    pub fn shortfall(&self) -> f64 {
        self.space.way_to_world(UP * self.foot.shortfall.length()).length()
    }
}
