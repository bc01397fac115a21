//! What one limb holds on to.

use super::site::Site;
use crate::whole_body::{Rotation, Vector, surface::Plane};

/// On bare rock, the joint that grips is this many limbs off the surface.
pub(super) const RELIEF: f64 = 0.055;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Grip {
    pub on: On,
    /// Where the limb's tip is, and the unit normal of the rock there.
    pub position: Vector,
    pub normal: Vector,
    /// The hold's own turn.
    pub turn: Rotation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum On {
    /// The limb hangs, and goes along with the body.
    #[default]
    Nothing,
    /// The hold with this index, at this share of the way along it.
    Hold(usize, f64),
    Rock,
    /// A foot stands on level ground, or a palm presses on it.
    Floor,
}

impl Grip {
    pub(super) fn on_rock(rock: Plane, site: &Site) -> Self {
        let position = rock.point + rock.normal * (RELIEF * site.unit);
        Self { on: On::Rock, position, normal: rock.normal, ..Self::default() }
    }

    /// That of a foot that hangs under a `root`. Its position serves only to time the move.
    pub(super) fn hanging(root: Vector, normal: Vector, site: &Site) -> Self {
        Self { position: root - site.up * site.unit, normal, ..Self::default() }
    }

    pub fn is_held(&self) -> bool {
        self.on != On::Nothing
    }

    pub fn hold(&self) -> Option<usize> {
        let On::Hold(index, _) = self.on else { return None };
        Some(index)
    }
}
