//! Hands a character over between its planter and a climber.

use super::{Character, CharacterReport, CharacterRig, Detail, frame::Frame};
use crate::{
    Error, Limit, LocalPose, Real,
    climb::{Climber, Crag, crag::Face},
    feet::Motion,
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
    /// The feet are handed over as it gets on and off. The gaze, the aim and the hands' targets fade out meanwhile, and
    /// come back afterward.
    pub fn update_climbing<'a, 'b>(
        &mut self,
        character: &'a mut Character<T>,
        climber: &mut Climber<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        crag: impl Into<Crag<'b>>,
    ) -> CharacterReport<'a, T> {
        let (mut crag, Some(dt)) =
            (crag.into(), self.begin(character, pose.joint_count(), &motion))
        else {
            return character.report();
        };
        climber.set_placement(motion.placement);
        let (standing, is_shown) = climber.standing_placement();
        let on_foot =
            (if climber.is_on() { motion.standing_at(standing) } else { motion }, dt, is_shown);
        match &mut crag.face {
            Face::Rock(rock, _) => self.plant(character, pose, on_foot, rock),
            Face::Wall(_) => self.plant(character, pose, on_foot, ()),
        }
        if !climber.is_off() {
            climber.update(pose, crag, T::of(motion.dt.into()));
        }
        let detail = character.status.detail;
        character.status.detail = if climber.is_on() { Detail::Off } else { detail };
        let frame =
            &mut Frame::new((&self.skeleton, &mut self.cache), pose, climber.placement(), dt);
        self.upper.pose(character, frame, true);
        character.status.detail = detail;
        character.report()
    }
}
