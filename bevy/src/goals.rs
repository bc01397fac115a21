//! Gives a character the targets that its components have in this frame.

use bevy_ecs::prelude::*;
use ik::{
    Side,
    character::{Character, Detail, Target},
};

use crate::{
    HandGoals, IkDetail, IkGoal, IkTarget, LookAt,
    spaces::{Transforms, wide},
};

/// What a target's place is worked out from.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub transforms: &'a Transforms<'a, 'a>,
    /// The character's own.
    pub joints: &'a [Entity],
}

impl Scene<'_> {
    /// `None` if its entity is gone.
    pub fn target(&self, goal: &IkGoal) -> Option<Target> {
        let mut pole = goal.pole_direction;
        let target = match goal.target {
            IkTarget::Point(point) => Target::at(wide(point)),
            IkTarget::Entity(entity) => {
                let (own, holder) =
                    self.transforms.below(entity, |it| self.joints.contains(&it))?;
                let target = match holder
                    .and_then(|holder| self.joints.iter().position(|&it| it == holder))
                {
                    Some(joint) => {
                        let turned = self.transforms.world(self.joints[joint])?.rotation;
                        pole = pole.map(|it| turned.inverse() * it);
                        Target::on_joint(joint, wide(own.translation))
                    }
                    None => Target::at(wide(own.translation)),
                };
                if goal.takes_rotation { target.rotation(own.rotation.as_dquat()) } else { target }
            }
        };
        let target = target.offset(wide(goal.offset)).weight(goal.weight.into());
        Some(pole.map_or(target, |it| target.pole_direction(wide(it))))
    }

    pub fn set_gaze_and_hands(
        &self,
        character: &mut Character,
        gaze: Option<&LookAt>,
        hands: Option<&HandGoals>,
    ) {
        match gaze
            .and_then(|it| self.target(&IkGoal { weight: it.weight, ..IkGoal::new(it.target) }))
        {
            Some(target) => character.look_at(target),
            None => character.stop_looking(),
        }
        for (side, goal) in [Side::Left, Side::Right]
            .into_iter()
            .zip(hands.map_or([None; 2], |it| [it.left, it.right]))
        {
            match goal.and_then(|it| self.target(&it)) {
                Some(target) => character.hand(side).hold(target),
                None => character.hand(side).release(),
            }
        }
    }
}

impl From<IkDetail> for Detail {
    fn from(detail: IkDetail) -> Self {
        match detail {
            IkDetail::Off => Self::Off,
            IkDetail::Low => Self::Low,
            IkDetail::Medium => Self::Medium,
            IkDetail::Full => Self::Full,
        }
    }
}
