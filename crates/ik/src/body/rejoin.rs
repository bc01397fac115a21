//! Finds limbs that an export left under the root, and hangs them from the trunk again.

use alloc::vec::Vec;

use super::{Body, Limb, evidence, loose::Loose, point_tree::mean};
use crate::{Real, Skeleton};

/// A joint that is this many legs below the hips is a root, and no part of the trunk.
const BELOW_THE_TRUNK: f64 = 0.5;
/// Arms hang from a joint that is at least this share of the way from the hips to the shoulders.
const LOWEST_CHEST: f64 = 0.1;

impl<T: Real> Body<T> {
    /// The same humanoid, in which a thigh or a shoulder that hangs from the root is carried by the trunk, as a
    /// [loose end](Self::loose_ends) is by its limb. Its [`Proxy`](super::Proxy) then has an ordinary hierarchy. Any other
    /// body comes back as it is.
    ///
    /// # Panics
    /// If `skeleton` is not the one that the body was detected in.
    #[must_use]
    pub fn rejoined(&self, skeleton: &Skeleton<T>) -> Self {
        let mut body = self.clone();
        let Some(head) = self.head.filter(|_| self.is_humanoid()) else { return body };
        let model = evidence::model(skeleton, &self.pose);
        let at = |joint: usize| model[joint].position().coords;
        let [hips, shoulders] =
            [&self.legs, &self.arms].map(|limbs| mean(limbs.iter().map(|limb| at(limb.root))));
        let height = |joint: usize| (at(joint) - hips).dot(&self.up);
        let lowest = -BELOW_THE_TRUNK * self.legs[0].length_in(&model);
        let mut trunk: Vec<_> = skeleton.lineage(head).skip(1).collect();
        let line = trunk.clone();
        trunk.truncate(trunk.iter().take_while(|&&joint| height(joint) > lowest).count());
        let Some(&base) = trunk.last().filter(|&&base| (at(base) - hips).norm() < -lowest) else {
            return body;
        };

        let top = |limb: &Limb| {
            skeleton.lineage(limb.root).take_while(|it| *it != head && !line.contains(it)).last()
        };
        let hangs_below = |joint: usize, least: f64| {
            skeleton.joints()[joint].parent().is_none_or(|fork| height(fork) < least)
        };
        let mut carried = Vec::new();
        for joint in self.legs.iter().filter_map(top).filter(|&it| hangs_below(it, lowest)) {
            carried.push(Loose { joint, carrier: base });
        }
        if let [one, other] = carried[..] {
            body.pelvis = if one == other { self.pelvis } else { Some(base) };
            body.spine.retain(|&joint| joint != base && trunk.contains(&joint));
        }
        let rise = (shoulders - hips).dot(&self.up);
        let chest = trunk.iter().copied().find(|&joint| height(joint) < 0.95 * rise);
        let chest = chest.filter(|&chest| height(chest) > LOWEST_CHEST * rise);
        for (joint, carrier) in self.arms.iter().filter_map(|arm| top(arm).zip(chest)) {
            if hangs_below(joint, LOWEST_CHEST * rise) {
                carried.push(Loose { joint, carrier });
            }
        }
        carried.dedup();
        // A proxy puts its joints back in order, and a loose foot's place depends on its thigh's.
        body.loose.splice(0..0, carried);
        body
    }
}
