//! One character's goals and memory.

use alloc::vec::Vec;

use nalgebra::Vector3;

use super::{
    ChainId, Detail, Effector, Muzzle, Target,
    arm::Shoulder,
    fade::{self, Fade},
    section::Turned,
    trunk::Attention,
};
use crate::{
    Real, Side,
    feet::{PlanterState, Trouble, space::Upright},
    rig::tap::StateStamp,
};

/// What one character has been asked for, and what it remembers between frames. Get one from
/// [`CharacterRig::character`](super::CharacterRig::character).
///
/// Clone it to roll back to later. The same frames then give the same poses, bit for bit, and
/// [`clone_from`](Clone::clone_from) does not allocate.
#[derive(Debug)]
pub struct Character<T: Real = f32> {
    pub(super) status: Status,
    pub(super) feet: PlanterState,

    /// There is one for each arm, then one for each chain, and last a spare that takes what is asked of a missing part.
    pub(super) effectors: Vec<Effector<T>>,
    pub(super) parts: Vec<Part>,
    /// The joints of the back, and those of the neck.
    pub(super) sections: [Vec<Turned>; 2],
}

/// All that needs no allocation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status {
    pub detail: Detail,
    pub plants_feet: bool,
    /// Whether there has been a frame since it was made or reset.
    pub has_begun: bool,
    /// Whether the last frame left the pose alone, for a trouble.
    pub is_refused: bool,
    pub feet: Fade,
    /// The fade of the shoulders, the lean and the twist bones.
    pub help: Fade,
    pub stamp: StateStamp,
    pub upright: Option<Upright>,
    pub attention: Attention,
    pub trouble: Option<Trouble>,
}

/// What an effector belongs to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub tip: usize,
    /// Only an arm has these.
    pub side: Option<Side>,
    pub shoulder: Shoulder,
}

impl<T: Real> Character<T> {
    /// Turns the eyes, the head and the back toward a target. It gives up on one that is behind the back, and takes it
    /// up again when it comes round.
    pub fn look_at(&mut self, target: impl Into<Target>) {
        let (target, attention) = (target.into(), &mut self.status.attention);
        attention.on_arm.take_if(|_| attention.look_at.is_none_or(|it| it.anchor != target.anchor));
        attention.look_at = Some(target);
    }

    /// Fades the gaze back to the animation.
    pub fn stop_looking(&mut self) {
        self.status.attention.look_at = None;
    }

    /// Turns the back until a weapon points at a target. The animation or a [hand](Self::hand) should hold the weapon
    /// roughly ahead. Like a gaze, it gives up on a target behind the back. It fades out while the weapon's hand is
    /// held anywhere but on the chest.
    pub fn aim(&mut self, muzzle: Muzzle, target: impl Into<Target>) {
        let weapon = &mut self.status.attention.weapon;
        (weapon.muzzle, weapon.target) = (Some(muzzle), Some(target.into()));
    }

    /// Fades the aim back to the animation.
    pub fn stop_aiming(&mut self) {
        self.status.attention.weapon.target = None;
    }

    /// Makes the gaze turn and fade so many times as fast. The default is 1, and it is kept from 0.1 to 100.
    pub fn set_gaze_speed(&mut self, speed: f64) {
        let Attention { head, eyes, .. } = &mut self.status.attention;
        [head.speed, eyes.speed] = [fade::usable_speed(speed); 2];
    }

    /// Likewise for the aim.
    pub fn set_aim_speed(&mut self, speed: f64) {
        self.status.attention.weapon.sight.speed = fade::usable_speed(speed);
    }

    /// The hand on one side, or the foremost if there are several. If there is none, what is asked of it does nothing,
    /// and it has no [report](super::CharacterReport::hand).
    pub fn hand(&mut self, side: Side) -> &mut Effector<T> {
        self.effector(self.hand_index(side))
    }

    /// Likewise, the hand of the arm with this index among the [body's](crate::Body::arms).
    pub fn arm(&mut self, index: usize) -> &mut Effector<T> {
        self.effector(self.arm_index(index))
    }

    /// Likewise, a chain that was [added](super::CharacterRig::add_chain) to its rig before it was made.
    pub fn chain(&mut self, chain: ChainId) -> &mut Effector<T> {
        self.effector(self.chain_index(chain))
    }

    /// Fades the planting of the feet in or out. It is on by default.
    pub fn plant_feet(&mut self, is_on: bool) {
        self.status.plants_feet = is_on;
    }

    /// Sets how much runs. The goals stay, and come back with their level.
    pub fn set_detail(&mut self, detail: Detail) {
        self.status.detail = detail;
    }

    /// Forgets the last frame, as after a teleport. The goals stay, and the next frame has them in full.
    pub fn reset(&mut self) {
        (self.status.has_begun, self.status.attention.on_arm) = (false, None);
    }

    /// Says that `shift` has been added to every world position, as when a large world moves its origin. Targets in the
    /// world move with it.
    pub fn shift_origin(&mut self, shift: impl Into<Vector3<f64>>) {
        let (shift, attention) = (shift.into(), &mut self.status.attention);
        self.status.stamp.mark_replaced();
        self.feet.shift_origin(shift);
        self.effectors.iter_mut().for_each(|it| it.shift_origin(shift.into()));
        attention
            .look_at
            .iter_mut()
            .chain(&mut attention.weapon.target)
            .for_each(|it| it.shift_origin(shift.into()));
    }

    fn effector(&mut self, index: Option<usize>) -> &mut Effector<T> {
        &mut self.effectors[index.unwrap_or(self.parts.len())]
    }

    pub(super) fn hand_index(&self, side: Side) -> Option<usize> {
        self.parts.iter().position(|it| it.side == Some(side))
    }

    pub(super) fn arm_index(&self, arm: usize) -> Option<usize> {
        self.parts.get(arm)?.side.and(Some(arm))
    }

    pub(super) fn chain_index(&self, ChainId(index): ChainId) -> Option<usize> {
        self.parts.get(index)?.side.is_none().then_some(index)
    }
}

impl<T: Real> Clone for Character<T> {
    fn clone(&self) -> Self {
        Self {
            status: self.status,
            feet: self.feet.clone(),

            effectors: self.effectors.clone(),
            parts: self.parts.clone(),
            sections: self.sections.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.status = source.status;
        self.feet.clone_from(&source.feet);

        self.effectors.clone_from(&source.effectors);
        self.parts.clone_from(&source.parts);
        self.sections.clone_from(&source.sections);
    }
}
