//! Where the trunk wants to be for a set of grips, and how it is turned.

use super::{
    X, Y, Z, about, facing,
    grip::{Grip, On},
    physique::{Limb, Physique},
    site::Site,
};
use crate::{
    math::Lane,
    whole_body::{Rotation, Vector},
};

/// The shares of its length to which a body lets its higher arm straighten, and a leg. The captured climb has up to 0.95 for
/// an arm, and 0.96 for a leg.
const STRAIGHT: [f64; 2] = [0.95, 0.96];
/// It hangs no lower than leaves each hip this share of a leg above its foot.
const FOLDED: f64 = 0.38;
/// The radians by which the hips turn into the rock for each arm's length that one hand is higher than the other, and the most.
const HIP_TURN: [f64; 2] = [0.7, 0.45];
/// The share of the slant from the feet to the hands by which the trunk leans, and the most radians.
const LEAN: [f64; 2] = [0.5, 0.3];
/// A body that hangs by its hands alone is this many limbs nearer to the rock.
const HANGING: f64 = 0.14;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Posture {
    pub root: Vector,
    /// The frames of the body as a whole, and of its pelvis and its chest.
    pub frame: Rotation,
    pub trunk: [Rotation; 2],
    /// The direction that it looks in.
    pub gaze: Vector,
    /// From 0 for a body on the rock to 1 for one that stands in its animated pose.
    pub standing: f64,
}

/// The frame of a body that faces the rock at its grips. Under a roof, gravity gives it no heading, so it keeps its `last`.
pub(super) fn frame_for(
    physique: &Physique,
    site: &Site,
    grips: impl Iterator<Item = Grip> + Clone,
    last: Rotation,
) -> Rotation {
    if let Some(wall) = site.wall() {
        return wall.turn;
    }
    let held = grips.zip(&physique.limbs).filter(|it| it.0.is_held() && it.0.on != On::Floor);
    let normals = held.clone().map(|it| physique.facing_part(site, &it.0));
    let mut inward = -normals.fold(last.rotate(Z) * -0.1, |sum, it| sum + it).unit();
    // Grips at different depths tilt the body too, whatever their normals are.
    let count = held.clone().count().max(1) as f64;
    let middle = held.clone().fold(Vector::zero(), |sum, it| sum + it.0.position) * (1.0 / count);
    let (mut moment, mut spread) = (Vector::zero(), 0.3 * site.unit * site.unit);
    for offset in held.map(|it| it.0.position - middle) {
        moment += offset.across(inward) * offset.dot(inward);
        spread += offset.length_squared();
    }
    inward = (inward - moment * (1.0 / spread)).unit();

    let (uphill, carried) =
        (site.up.across(inward), Rotation::between(last.rotate(Z), inward) * last);
    let trust = ((uphill.length() - 0.25) / 0.35).smooth_step();
    let righting = Rotation::between(carried.rotate(Y), uphill).at_most(0.5 * trust);
    facing(inward, righting.rotate(carried.rotate(Y)))
}

impl Posture {
    /// A body that is turned as a whole.
    pub fn rigid(root: Vector, frame: Rotation, standing: f64) -> Self {
        Self { root, frame, trunk: [frame; 2], gaze: frame.rotate(Z), standing }
    }

    /// The posture for one grip to each limb. With a `sag` of 1 the body hangs from its higher arm.
    pub(super) fn on(
        physique: &Physique,
        site: &Site,
        grips: impl Iterator<Item = Grip> + Clone,
        (frame, sag): (Rotation, f64),
    ) -> Option<Self> {
        // From here on, lengths are in limbs and along the frame's axes.
        let held = grips.clone().zip(&physique.limbs).filter(|it| it.0.is_held());
        let held =
            held.map(|(grip, limb)| (frame.unrotate(grip.position) * (1.0 / site.unit), limb));
        let count = core::num::NonZero::new(held.clone().count())?.get() as f64;
        let sum = held.clone().fold(Vector::zero(), |sum, (at, limb)| sum + at - limb.ease);
        let mut root = sum * (1.0 / count);
        let faces = grips.map(|it| {
            [it.position * (1.0 / site.unit), physique.facing_part(site, &it)]
                .map(|it| frame.unrotate(it))
        });
        root.z += physique.past_faces(root, Z, faces.map(Into::into));
        if !physique.is_upright {
            return Some(Self::rigid(frame.rotate(root) * site.unit, frame, 0.0));
        }

        let has_feet = held.clone().any(|it| !it.1.is_hand);
        root.z += if has_feet { 0.0 } else { HANGING };
        root.y += (hanging_height(held.clone(), root) - root.y) * if has_feet { sag } else { 1.0 };
        let (moment, spread) = held.clone().fold((0.0, 0.1), |(moment, spread), (at, limb)| {
            (moment + (at - root - limb.ease).x * limb.ease.y, spread + limb.ease.y * limb.ease.y)
        });
        let leaning = frame * about(Z, (-LEAN[0] * moment / spread).within(-LEAN[1], LEAN[1]));
        // The hip under the higher hand turns in to the rock, which lengthens the reach.
        let hands = held.filter(|it| it.1.is_hand);
        let uneven: f64 = hands.clone().map(|(at, it)| (at.y - root.y) * it.side / it.length).sum();
        let turn = match hands.count() {
            2 => (-HIP_TURN[0] * uneven).within(-HIP_TURN[1], HIP_TURN[1]),
            _ => 0.0,
        };
        Some(Self {
            root: frame.rotate(root) * site.unit,
            trunk: [1.0, 0.4].map(|share| leaning * about(Y, turn * share)),
            gaze: frame.rotate(Z + Y * 0.3),
            ..Self::rigid(root, frame, 0.0)
        })
    }

    /// Moves it away from rock that is nearer to the pelvis or the head than a flat face would be, such as an edge or a roof.
    pub(super) fn make_room(&mut self, physique: &Physique, site: &mut Site, room: [f64; 2]) {
        let unit = site.unit;
        let mut push = |point: Vector, room: f64| {
            let rock = site.nearest(point, room * site.unit);
            rock.map_or(Vector::zero(), |it| {
                it.normal * (room * site.unit - (point - it.point).dot(it.normal)).at_least(0.0)
            })
        };
        self.root += push(self.root, room[0]);
        let back = self.trunk[1].rotate(physique.head);
        let away = push(self.root + back * unit, room[1]);
        let turn = Rotation::between(back, back + away * (0.6 / unit));
        self.root += away * 0.4;
        self.trunk = self.trunk.map(|it| turn * it);
    }

    /// The same with its pelvis and its chest bent forward by these radians.
    pub(super) fn bent(self, radians: [f64; 2]) -> Self {
        let trunk = radians.map(|it| self.frame * about(X, it));
        Self { trunk, gaze: self.frame.rotate(Z - Y * (0.4 * radians[1])), ..self }
    }

    pub fn lerp(&self, to: &Self, share: f64) -> Self {
        Self {
            root: self.root.lerp(to.root, share),
            frame: self.frame.nlerp(to.frame, share),
            trunk: [0, 1].map(|it| self.trunk[it].nlerp(to.trunk[it], share)),
            gaze: self.gaze.lerp(to.gaze, share),
            standing: self.standing + (to.standing - self.standing) * share,
        }
    }
}

/// The height of a `root` that hangs from a straight arm, as far as its legs fold and reach.
fn hanging_height<'a>(held: impl Iterator<Item = (Vector, &'a Limb)>, root: Vector) -> f64 {
    let (mut lowest, mut highest) = (f64::MIN, f64::MAX);
    for (at, limb) in held {
        let (level, aside) = (at.y - limb.root.y, (at - root - limb.root).across(Y));
        let length = limb.reach * STRAIGHT[usize::from(!limb.is_hand)];
        let height = (length * length - aside.length_squared()).at_least(0.0).square_root();
        if limb.is_hand {
            lowest = lowest.max(level - height);
        } else {
            lowest = lowest.max((level + FOLDED * limb.reach).min(root.y));
            highest = highest.min(level + height);
        }
    }
    if lowest > highest { 0.5 * (lowest + highest) } else { lowest }
}
