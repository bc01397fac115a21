//! The places near a body that its limbs might take.

use core::ops::Deref;

use arrayvec::ArrayVec;

use super::Context;
use crate::{
    climb::{
        Y, Z,
        grip::{Grip, On, RELIEF},
        physique::{Limb, Physique},
        site::Site,
    },
    whole_body::{Rotation, Vector, surface::Plane},
};

/// There is room for a spot for each limb, and for the bare rock and the holds near them. A spot's index is a byte.
const MOST_SPOTS: usize = 255;
const MOST_HOLDS: usize = 96;
/// Holds that are farther than so many limbs from where every limb is at ease are not looked at.
const RANGE: f64 = 1.6;
/// An edge has a spot about every so many limbs.
const SPACING: f64 = 0.17;
/// Bare rock is followed from where a limb is at ease in strides of this share of its length: so many ahead in an easy
/// search and in a hard one, and one to each side.
const STRIDE: f64 = 0.2;
const STRIDES: [usize; 2] = [3, 4];
/// The queries that follow it are made from this many limbs off it.
const HOVER: f64 = 0.1;

/// Which limbs may take the bare rock.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    None,
    Feet,
    All,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Spot {
    pub grip: Grip,
    /// Its position in limbs, and what its normal adds to the way that the body faces.
    pub at: Vector,
    pub normal: Vector,
    /// How far it is along the way, over the surface.
    pub ahead: f64,
    /// A bit for each limb that may take it.
    pub takes: u64,
    /// A number that is the same for this place in every search.
    pub key: u64,
}

/// The first spots are those that the limbs have.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Spots(alloc::boxed::Box<ArrayVec<Spot, MOST_SPOTS>>);

impl Deref for Spots {
    type Target = [Spot];

    fn deref(&self) -> &[Spot] {
        &self.0
    }
}

pub(super) fn key(grip: &Grip, unit: f64) -> u64 {
    match grip.on {
        On::Nothing => 0,
        On::Hold(index, share) => (index as u64 + 1) << 16 | (share * 4096.0) as u64,
        On::Rock | On::Floor => {
            let cells = grip.position.to_array().map(|it| (it / (0.05 * unit)) as i64 as u64);
            cells.into_iter().fold(1, |key, it| key.wrapping_mul(0x0010_0000_01b3).wrapping_add(it))
        }
    }
}

impl Spot {
    pub(super) fn new(physique: &Physique, site: &Site, grip: Grip, takes: u64) -> Self {
        let normal = physique.facing_part(site, &grip);
        Self {
            grip,
            at: grip.position * (1.0 / site.unit),
            normal,
            ahead: 0.0,
            takes,
            key: key(&grip, site.unit),
        }
    }
}

impl Spots {
    /// Takes the grips that are `held`, and the places near a body that has this root and frame and is going some `way`.
    pub(in crate::climb) fn gather(
        &mut self,
        Context { physique, site, .. }: &mut Context,
        held: impl Iterator<Item = Grip>,
        (root, frame): (Vector, Rotation),
        (bare, way, is_hard): (Use, Vector, bool),
    ) {
        self.0.clear();
        self.0.extend(held.map(|grip| Spot::new(physique, site, grip, 0)));
        let (unit, out) = (site.unit, frame.rotate(-Z));
        let ease = |limb: usize| root + frame.rotate(physique.limbs[limb].ease) * unit;
        for (index, share, _) in nearest_holds(site, root, (0..physique.limbs.len()).map(ease)) {
            let Some((hold, grip)) = site.hold(index).zip(site.grip(index, share, out)) else {
                continue;
            };
            let spot = Spot::new(
                physique,
                site,
                grip,
                physique.limbs_that(|it| hold.takes[usize::from(it.is_hand)]),
            );
            match self.0.iter_mut().find(|it| it.key == spot.key) {
                Some(held) => held.takes = spot.takes,
                None => self.0.push(spot),
            }
        }

        let is_allowed =
            |it: &(usize, &Limb)| bare == Use::All || bare == Use::Feet && !it.1.is_hand;
        for (index, limb) in physique.limbs.iter().enumerate().filter(is_allowed) {
            let from = root + frame.rotate(limb.root) * unit;
            // The floor at the foot of the rock is no way up it, so a biped looks higher.
            let base = [0.0, 0.25, 0.5].into_iter().find_map(|rise| {
                let rock = rock_toward(
                    site,
                    from,
                    ease(index) + (out * HOVER + frame.rotate(Y) * rise) * unit,
                );
                rock.filter(|it| {
                    !(physique.is_upright && !limb.is_hand && site.is_level(it.normal))
                })
            });
            // Where the body is bent round an edge, that place is no guide, so a hard search goes on from the grip.
            let grip = self.0[index].grip;
            let is_own = grip.on == On::Rock && (base.is_none() || is_hard);
            let own =
                Plane { point: grip.position - grip.normal * (RELIEF * unit), normal: grip.normal };
            let Some(base) = is_own.then_some(own).or(base) else { continue };
            let mut add = |site: &Site, rock| {
                _ = self.0.try_push(Spot::new(
                    physique,
                    site,
                    Grip::on_rock(rock, site),
                    1 << index,
                ))
            };
            add(site, base);
            let along = if way == Vector::zero() { frame.rotate(Y) } else { way };
            let along =
                Rotation::between(out, base.normal).rotate(along) * (STRIDE * limb.length * unit);
            let aside = along.cross(base.normal) * 1.3;
            let lines =
                [(along, STRIDES[usize::from(is_hard)]), (along + aside, 1), (along - aside, 1)];
            for (mut stride, count) in
                lines.into_iter().take(if physique.is_upright { 3 } else { 1 })
            {
                let mut last = base;
                for _ in 0..count {
                    let from = last.point + last.normal * (HOVER * unit);
                    let Some(next) = rock_toward(site, from, from + stride) else { break };
                    (stride, last) =
                        (Rotation::between(last.normal, next.normal).rotate(stride), next);
                    add(site, next);
                }
            }
        }
        if bare != Use::None && physique.is_upright {
            let hanging = Grip::hanging(root, out, site);
            _ = self.0.try_push(Spot::new(
                physique,
                site,
                hanging,
                physique.limbs_that(|it| !it.is_hand),
            ));
        }

        let centre = site
            .probe(root, -out * unit)
            .map_or(root - out * (physique.limbs[0].ease.z * unit), |it| it.point);
        self.measure(physique.limbs.len(), centre * (1.0 / unit), [out, way]);
    }

    /// Finds how far each spot is along the `way`, which is that at a `centre` on a face with the normal `out`. The grips of
    /// the `limbs` are measured from there, and each other spot from a grip, so that at most one edge lies between.
    fn measure(&mut self, limbs: usize, centre: Vector, [out, way]: [Vector; 2]) {
        let way_at = |spot: &Spot| {
            let normal = if spot.normal == Vector::zero() { out } else { spot.normal };
            Rotation::between(out, normal).rotate(way)
        };
        // Unfolding the rock about the edge between two faces gives the distance over them.
        let unfolded = |from: Vector, way: Vector, to: &Spot| {
            let there = way_at(to);
            (to.at - from).dot(way + there) / (1.0 + way.dot(there)).max(0.7)
        };
        let (grips, others) = self.0.split_at_mut(limbs);
        grips.iter_mut().for_each(|it| it.ahead = unfolded(centre, way, it));
        for spot in others {
            let own = grips.iter().enumerate().filter(|it| spot.takes >> it.0 & 1 == 1);
            let distance = |it: &Spot| (it.at - spot.at).length_squared();
            let held = own.map(|it| it.1).filter(|it| it.grip.is_held());
            spot.ahead = match held.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                Some(grip) => grip.ahead + unfolded(grip.at, way_at(grip), spot),
                None => unfolded(centre, way, spot),
            };
        }
    }
}

/// The first rock on the way from one point in the open to another, or else that which is nearest to the other.
fn rock_toward(site: &mut Site, from: Vector, to: Vector) -> Option<Plane> {
    site.probe(from, to - from).or_else(|| site.nearest(to, 0.7 * site.unit))
}

/// The holds and the points along edges that are nearest to some `places`, each as an index, a share and a squared distance.
fn nearest_holds(
    site: &Site,
    root: Vector,
    places: impl Iterator<Item = Vector> + Clone,
) -> ArrayVec<(usize, f64, f64), MOST_HOLDS> {
    let (mut nearest, limb, centre) =
        (ArrayVec::new(), site.length_out(site.unit), site.point_out(root));
    let extent =
        places.clone().map(|it| (it - root).length()).fold(0.0, f64::max) / site.unit + RANGE;
    let mut range = RANGE * RANGE * site.unit * site.unit;
    for (index, hold) in site.crag.holds.iter().enumerate() {
        let middle = hold.share_nearest(centre);
        let distance = (hold.position + hold.span * middle - centre).length_squared();
        if distance > extent * extent * limb * limb || !hold.is_there() {
            continue;
        }
        let gaps = (hold.span.length() / (SPACING * limb) + 0.5) as u64;
        let (middle, near) = ((middle * gaps as f64) as u64, (extent / SPACING) as u64 + 1);
        for point in middle.saturating_sub(near)..=middle.saturating_add(near).min(gaps) {
            let share = if gaps == 0 {
                0.5 * f64::from(hold.is_edge())
            } else {
                point as f64 / gaps as f64
            };
            let at = site.point_in(hold.position + hold.span * share);
            let distance =
                places.clone().map(|it| (it - at).length_squared()).fold(f64::MAX, f64::min);
            if nearest.is_full() {
                let kept = MOST_HOLDS * 3 / 4;
                let by_distance =
                    |a: &(usize, f64, f64), b: &(usize, f64, f64)| a.2.total_cmp(&b.2);
                range = nearest.select_nth_unstable_by(kept, by_distance).1.2;
                nearest.truncate(kept);
            }
            if distance < range {
                nearest.push((index, share, distance));
            }
        }
    }
    nearest
}
