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

    /// Goes `share` of the way to the loaded posture, comes inside the limits, and updates the kinematics.
    #[inline(always)]
    pub fn relax(&mut self, share: T) {
        for ((link, at), to) in self.links.iter().zip(&mut self.current).zip(&self.input) {
            let angular = &link.freedom.angular;
            if at.core != to.core {
                // The straight way costs far less, and leads round a limit only if it is short.
                at.core =
                    match at.core.dot(to.core).abs() > T::of(0.7) && angular.motion_count() == 3 {
                        true => angular.nearest(at.core.nlerp(to.core, share)),
                        false => angular.ease(angular.nearest(at.core), to.core, share),
                    };
            }
            at.slide_toward(to, share);
        }
        if self.gears.is_empty() { self.update_kinematics_inline() } else { self.update_blended() }
    }

    /// Goes `share` of the way to the `start` posture by a legal path, and updates the kinematics.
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
            at.slide_toward(&to, share);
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
