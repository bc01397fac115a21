//! What a tracker needs of a chain.

use super::{Chain, LinkPose};
use crate::math::Real;

impl<T: Real> Chain<T> {
    /// Whether one of the loaded goals cannot be used.
    pub fn has_flaw(&self) -> bool {
        self.flaw.is_some()
    }

    /// Swaps the present posture with the spare one.
    pub fn exchange_spare(&mut self) {
        let mut spare = core::mem::take(&mut self.spare);
        self.exchange(&mut spare);
        self.spare = spare;
    }

    /// Goes `share` of the way to the loaded posture by a legal path, and updates the kinematics.
    pub fn ease_toward_input(&mut self, share: T) {
        self.ease_toward(|chain| &chain.input, share);
    }

    /// Likewise to the `start` posture.
    pub fn ease_toward_start(&mut self, share: T) {
        self.ease_toward(|chain| &chain.start, share);
    }

    /// Likewise to the spare posture.
    pub fn ease_toward_spare(&mut self, share: T) {
        self.ease_toward(|chain| &chain.spare, share);
    }

    #[inline(always)]
    fn ease_toward(&mut self, posture: impl Fn(&Self) -> &[LinkPose<T>], share: T) {
        for index in 0..self.links.len() {
            let (to, at) = (posture(self)[index], &mut self.current[index]);
            if at.core != to.core {
                at.core = self.links[index].freedom.angular.ease(at.core, to.core, share);
            }
            at.offset = at.offset.lerp(to.offset, share);
            at.translation = at.translation.lerp(to.translation, share);
            at.leader_coordinate += (to.leader_coordinate - at.leader_coordinate) * share;
        }
        self.update_blended();
    }

    pub fn is_swinging(&self) -> bool {
        self.is_swinging
    }

    /// Says that the posture is on its way to an answer. It is then written even if its goals have no weight left.
    pub fn begin_swing(&mut self) {
        self.is_swinging = true;
        self.links.iter_mut().for_each(|link| link.weight = link.weight.at_least(T::of(T::TINY)));
    }
}
