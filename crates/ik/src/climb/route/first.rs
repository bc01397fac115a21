//! The grips that a body starts on.

use alloc::vec::Vec;

use super::{
    Context, Planner,
    judge::Fit,
    spots::{Spot, Use},
};
use crate::{
    climb::{Z, facing, grip::Grip, physique::Limb},
    whole_body::{Rotation, Vector},
};

/// Bare rock is looked for within so many limbs of the root.
const RANGE: f64 = 1.6;
/// What each limb's distance from the body costs against strain.
const DISTANCE: f64 = 0.5;

impl Planner {
    /// The easiest grips near a body with this root and frame, for the limbs that are `wanted`, with the frame that faces
    /// them. The others get none.
    pub(in crate::climb) fn first_stance<'a>(
        &'a mut self,
        context: &mut Context,
        (root, frame): (Vector, Rotation),
        wanted: fn(&Limb) -> bool,
    ) -> Option<(impl Iterator<Item = Grip> + Clone + use<'a>, Rotation)> {
        self.forget();
        let Context { physique, site, .. } = context;
        let (physique, unit) = (*physique, site.unit);
        let chest = root + frame.rotate(physique.head) * (0.7 * unit);
        let ahead = site.probe(chest, frame.rotate(Z) * (RANGE * unit));
        let rock = ahead.or_else(|| site.nearest(chest, RANGE * unit));
        let frame = match (site.wall(), rock) {
            (Some(wall), _) => wall.turn,
            (_, Some(rock)) if !(physique.is_upright && site.is_level(rock.normal)) => {
                facing(-rock.normal, site.up + frame.rotate(crate::climb::Y) * 0.1)
            }
            _ => frame,
        };
        let depth =
            rock.filter(|_| site.is_bare()).map(|it| (it.point - root).dot(frame.rotate(Z)));
        let near =
            root + frame.rotate(Z) * depth.map_or(0.0, |it| it - physique.limbs[0].ease.z * unit);
        let bare = if site.is_bare() { Use::All } else { Use::None };
        let (spots, none) = (&mut self.plan.spots, Spot::new(physique, site, Grip::default(), 0));
        spots.gather(
            context,
            physique.limbs.iter().map(|_| Grip::default()),
            (near, frame),
            (bare, Vector::zero(), false),
        );

        let (spots, count) = (&self.plan.spots, physique.limbs.len());
        let (best, trial) = self.first.split_at_mut(count);
        let mut least = f64::MAX;
        let first = physique.limbs.iter().position(wanted)?;
        'anchors: for anchor in
            spots.iter().filter(|it| it.takes >> first & 1 == 1 && it.grip.is_held())
        {
            let turned = Fit::new(physique, (frame, 1.0), [anchor].into_iter());
            let (mut middle, mut placed) =
                (anchor.at - turned.turned(physique.limbs[first].ease), 0.0);
            trial.fill(None);
            for (index, limb) in physique.limbs.iter().enumerate().filter(|it| wanted(it.1)) {
                let ease = turned.turned(limb.ease);
                let free = spots.iter().enumerate().filter(|(_, it)| {
                    let is_allowed = bare == Use::All
                        || turned.flaw(physique, index, it, stance(spots, trial, &none)).is_none();
                    it.takes >> index & 1 == 1 && it.grip.is_held() && is_allowed
                });
                let distance = |spot: &Spot| (spot.at - middle - ease).length_squared();
                let Some((spot, _)) = free.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))
                else {
                    continue 'anchors;
                };
                (trial[index], placed) = (Some(spot as u8), placed + 1.0);
                middle = middle.lerp(spots[spot].at - ease, 1.0 / placed);
            }
            let stance = stance(spots, trial, &none);
            let fit = Fit::new(physique, (frame, 1.0), stance.clone());
            let cost =
                fit.strain(physique, stance) + DISTANCE * (fit.root - root * (1.0 / unit)).length();
            if cost < least {
                least = cost;
                best.copy_from_slice(trial);
            }
        }
        let grips =
            best.iter().map(|it| it.map_or(Grip::default(), |it| spots[usize::from(it)].grip));
        (least < f64::MAX).then_some((grips, frame))
    }
}

fn stance<'a>(
    spots: &'a [Spot],
    chosen: &'a [Option<u8>],
    none: &'a Spot,
) -> impl Iterator<Item = &'a Spot> + Clone {
    chosen.iter().map(move |it| it.map_or(none, |it| &spots[usize::from(it)]))
}

/// Room for the best stance and the one that is being weighed.
pub(super) fn scratch(limbs: usize) -> Vec<Option<u8>> {
    alloc::vec![None; 2 * limbs]
}
