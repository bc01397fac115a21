//! The work on the legs, for one character or one in each lane: reading them before the plans, and
//! fitting and posing them after. Each lane gets the bits that it would get alone.

use super::{
    Motion, PlanterState, Trouble,
    animated::{Animated, TrunkPose},
    bend::Bending,
    correction::LegCorrection,
    frame::Frame,
    legs::Legs,
    posing::{Limits, Poser, carriage},
    reach::Fitting,
    state::Footing,
};
use crate::{
    LocalPose, Real, Transform,
    math::{Lane, Lanes, MOST_LANES},
};

/// Fills each frame and `animated` from poses that are long enough, and notes what is not finite.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read<T: Real, L: Lanes<One = f32>>(
    legs: &Legs<T>,
    poses: impl Fn(usize, usize) -> Transform<T>,
    frames: &mut [Frame],
    animated: &mut [Animated<L>],
) {
    let mut checksum = animated[0].pose.hip.x.like(0.0);
    let trunk = TrunkPose::read(checksum, legs, &poses);
    for (animated, leg) in animated.iter_mut().zip(&legs.each) {
        animated.read(leg, &trunk, &poses);
        checksum = checksum + animated.checksum();
    }
    for (lane, frame) in frames[..L::LANES].iter_mut().enumerate() {
        frame.take(lane, &trunk, animated);
        frame.trouble = (!checksum.lane(lane).is_finite()).then_some(Trouble::Pose);
    }
}

/// Characters whose frames are [finished](Frame::finish), or given up. Each slice has one for a lane.
pub(super) struct Troop<'a, T: Real, P> {
    pub legs: &'a Legs<T>,
    pub limits: &'a mut Limits<T>,
    pub lean: f32,
    pub frames: &'a mut [Frame],
    pub states: &'a mut [PlanterState],
    pub motions: &'a [Motion<'a>],
    pub poses: &'a mut [P],
}

/// How much of a character's corrections is used, and how far its planter has faded in.
#[derive(Clone, Copy)]
struct Strength {
    weight: f32,
    presence: f32,
}

impl<T: Real, P: LocalPose<T>> Troop<'_, T, P> {
    /// Writes the poses. A frame may yet be given up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pose<L: Lanes<One = f32>>(&mut self, animated: &[Animated<L>]) {
        for (index, animated) in animated.iter().enumerate() {
            self.fit_leg(index, animated);
        }
        let mut strengths = [None; MOST_LANES];
        for (lane, strength) in strengths[..L::LANES].iter_mut().enumerate() {
            *strength = self.move_body(lane);
        }
        for (index, animated) in animated.iter().enumerate() {
            self.move_leg(index, animated, &strengths[..L::LANES]);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fit_leg<L: Lanes<One = f32>>(&mut self, index: usize, animated: &Animated<L>) {
        let (frames, states) = (&self.frames[..L::LANES], &mut self.states[..L::LANES]);
        let mut all = Fitting::blank(animated.pose.hip.x.like(0.0));
        for (lane, (frame, PlanterState { body, feet, .. })) in
            frames.iter().zip(&*states).enumerate()
        {
            all.hip.set_lane(lane, frame.carriage.point(frame.limbs[index].pose.hip));
            all.goal.set_lane(lane, &feet[index].goal);
            all.heel.set_lane(lane, &feet[index].heel);
            all.care
                .set_lane(lane, if body.footing == Footing::Grounded { body.care } else { 0.0 });
            all.dt.set_lane(lane, if frame.is_fresh { -1.0 } else { self.motions[lane].dt() });
        }
        let (corrections, shortfalls) = all.fit(&self.legs.each[index], &animated.pose);
        for (lane, (frame, PlanterState { body, feet, .. })) in
            frames.iter().zip(states).enumerate()
        {
            if frame.trouble.is_some() {
                continue;
            }
            let (foot, share) = (&mut feet[index], body.fade.smooth_step());
            let is_grounded = body.footing == Footing::Grounded;
            let (wanted, shortfall) = match is_grounded {
                true => (corrections.lane(lane), shortfalls.lane(lane)),
                false => (LegCorrection::default(), 0.0),
            };
            foot.correction.show(wanted, share);
            (foot.heel, foot.shortfall) = (all.heel.lane(lane), shortfall);
            foot.set_planted(is_grounded && foot.goal.is_down && foot.prints[0].is_solid);
            // Feet that are simply there in the first frame have not stepped.
            foot.footstep = foot.footstep.filter(|_| !frame.is_fresh || share < 1.0);
        }
    }

    /// `None` if the pose is to be left alone.
    #[inline]
    fn move_body(&mut self, lane: usize) -> Option<Strength> {
        let (frame, PlanterState { body, feet, .. }) = (&mut self.frames[lane], &self.states[lane]);
        let shown = body.correction.shown;
        let sum = feet
            .iter()
            .map(|foot| &foot.correction.shown)
            .fold(shown.tilt + shown.lean, |sum, it| sum + it.offset + it.turn + it.toe);
        if !(0.0..1e12).contains(&(sum.length_squared() + shown.lift.abs())) {
            frame.trouble.get_or_insert(Trouble::Motion);
        }
        let (weight, is_airborne) =
            (self.motions[lane].weight.within(0.0, 1.0), body.footing == Footing::Airborne);
        let presence =
            if is_airborne { 1.0 - body.fade.smooth_step() } else { body.fade.smooth_step() };
        if frame.trouble.is_some() || weight == 0.0 || is_airborne && presence == 0.0 {
            return None;
        }
        let (moved, strength) = (body.correction.weighed(weight), Strength { weight, presence });
        frame.carriage = carriage(&moved, frame.middle);
        let (frame, lean) = (&self.frames[lane], moved.lean * self.lean);
        let Self { legs, limits, poses, .. } = self;
        Poser { pose: &mut poses[lane], legs, limits, weight: weight * presence }.move_body(
            &frame.trunk,
            &frame.carriage,
            lean,
        );
        Some(strength)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn move_leg<L: Lanes<One = f32>>(
        &mut self,
        index: usize,
        animated: &Animated<L>,
        strengths: &[Option<Strength>],
    ) {
        let Self { legs, limits, frames, states, poses, .. } = self;
        let mut all = Bending::blank(animated.pose.hip.x.like(0.0));
        // A lane that is left out still needs a way to point, or its group would go the slow way.
        all.line = animated.pose.thigh + animated.pose.shin;
        for (lane, strength) in strengths.iter().enumerate() {
            let Some(Strength { weight, .. }) = *strength else { continue };
            let (foot, Frame { limbs, carriage, .. }) = (&states[lane].feet[index], &frames[lane]);
            let (correction, pose) = (foot.correction.weighed(weight), &limbs[index].pose);
            let mut line = pose.ankle() + correction.offset - carriage.point(pose.hip);
            if carriage.is_turning() {
                line = carriage.turn.unrotate(line);
                all.set_tilt(lane, carriage.turn);
            }
            all.line.set_lane(lane, line);
            all.hinge.set_lane(lane, foot.hinge);
            all.turn.set_lane(lane, correction.turn);
            all.toe.set_lane(lane, correction.toe);
            all.yaw.set_lane(lane, correction.yaw);
        }
        let [hip, knee, ankle, toe] = all.rotates(animated);
        for (lane, strength) in strengths.iter().enumerate() {
            let Some(Strength { weight, presence }) = *strength else { continue };
            let turns = [hip.lane(lane), knee.lane(lane), ankle.lane(lane), toe.lane(lane)];
            let (pose, foot) = (&frames[lane].limbs[index].pose, &states[lane].feet[index]);
            Poser { pose: &mut poses[lane], legs, limits, weight: weight * presence }
                .move_leg(index, turns, pose, foot, weight);
        }
    }
}
