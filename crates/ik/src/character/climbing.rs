//! Hands a character over between its planter and a climber.

use super::{Character, CharacterReport, CharacterRig, frame::Frame};
use crate::{
    Error, Limit, LocalPose, Real,
    climb::{Climber, Crag, Hold},
    feet::Motion,
    ground::Rock,
};

impl<T: Real> CharacterRig<T> {
    /// A climber for one character. Where the skeleton has no limits, it keeps to the body's
    /// [anatomical](crate::Body::anatomical_limits) ones. Make one at load and clone it.
    ///
    /// # Errors
    /// Those of [`Climber::new`].
    pub fn climber(&self) -> Result<Climber<T>, Error> {
        let (skeleton, body) = (&*self.skeleton, self.body());
        let is_missing =
            |it: &(usize, Limit<T>)| *skeleton.joints()[it.0].limit() == Limit::Unlimited;
        let limits = body.anatomical_limits(skeleton, []).into_iter().filter(is_missing);
        Climber::new(&skeleton.with_limits(limits)?, body)
    }

    /// As [`update`](Self::update), for a character that may be climbing. Draw the pose at [`Climber::placement`].
    ///
    /// While the climber [is on](Climber::is_on) the rock, it decides the placement, and the game's own should follow that.
    /// The feet are handed over as it gets on and off. `up` is the world's.
    pub fn update_climbing<'a>(
        &mut self,
        (character, climber): (&'a mut Character<T>, &mut Climber<T>),
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        (mut rock, up, holds): (impl Rock, impl Into<nalgebra::Vector3<f64>>, &[Hold]),
    ) -> CharacterReport<'a, T> {
        if let Some(dt) = self.begin(character, pose.joint_count(), &motion) {
            climber.set_placement(motion.placement);
            let (standing, is_shown) = climber.standing_placement();
            let on_foot = if climber.is_on() { motion.standing_at(standing) } else { motion };
            self.plant(character, pose, (on_foot, dt, is_shown), &mut rock);
            if !climber.is_off() {
                climber.update(pose, Crag::new(&mut rock, up, holds), T::of(motion.dt.into()));
            }
            let frame =
                &mut Frame { skeleton: &self.skeleton, pose, placement: climber.placement(), dt };
            self.upper.pose(character, frame, !climber.is_on());
        }
        character.report()
    }
}
