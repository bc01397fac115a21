//! The last guard, which keeps a sole above the ground that this frame's probes saw, whatever was planned.

use super::{Foot, Phase, Shape, SoleProbes, support::at_edges};
use crate::{
    feet::{
        animated::FootPose,
        geometry::{Plane, capped, easing},
        probes::Probes,
    },
    math::Lane,
};

/// A runner's sole that is no deeper than this rises out at only so many legs a second, since a jolt would show more than it does.
const GRAZE: [f32; 2] = [0.025, 3.0];
/// A sole that is still this deep once it has been lifted has met a riser.
const RISER: f32 = 0.07;
/// A riser takes no more than this many legs a second off a foot's speed.
const MOST_BRAKING: f32 = 12.0;
/// A foot that has to hurry over the ground is kept this far above it, or it would look like a slide.
const CLEARANCE: f32 = 0.04;
/// That begins at this speed, in legs a second, and is whole at twice that.
const HURRYING: f32 = 1.7;
/// One that slides, or that its corrections move, at twice that speed is kept this far above it, even as it lands.
const SKIMMING: [f32; 2] = [0.09, 4.0];
/// A planted foot that has slid this far is picked up for the rest of its slide, as a person's would be.
const LONGEST_SLIDE: f32 = 0.2;
/// A foot that the body is waiting to stand on is let down to this height, at so many legs a second.
const REACHING: [f32; 2] = [0.025, 3.0];
/// As such a foot passes a stair's edge, it drops to this height: at once in a run, and otherwise no faster than it slides.
const MOST_GAP: f32 = 0.085;

/// What the guard may do in a frame.
#[derive(Clone, Copy)]
pub(in crate::feet) struct Guard {
    /// How fast it lifts a foot at most, beyond stopping the animation's own fall.
    pub fastest: f32,
    /// From 0 to 1, how far the body has gone over to a run.
    pub running: f32,
    /// How many feet are down, if the body is on the ground.
    pub down: Option<usize>,
    pub dt: f32,
}

impl Foot {
    /// Finds how far above the ground the guard should keep the sole. `running` is from 0 to 1, and the foot is to
    /// `land` in so many seconds.
    #[inline]
    pub(in crate::feet) fn find_clearance(
        &mut self,
        pose: &FootPose,
        [running, land]: [f32; 2],
        dt: f32,
    ) {
        let hurry = |speed: f32| CLEARANCE * (speed / HURRYING - 1.0).smooth_step();
        let speed = self.velocity.length();
        // In the air, only the speed that its corrections add counts as sliding, unless a blend is dragging it over the floor.
        let sliding = match self.phase == Phase::Stance || self.dip > 0.0 {
            true => speed,
            false => speed.min(self.corrections.offset.rate.length()),
        };
        // Some clips stand a little above their floor, and a step has to show beyond that.
        let own = pose.clearance(self.thickness).at_most(CLEARANCE) * f32::from(self.was_down);
        self.slid = if self.phase == Phase::Stance { self.slid + speed * dt } else { 0.0 };
        let wanted = match self.phase {
            Phase::Stance => {
                // A leg that is too short has lifted its foot already.
                let hurried = (0.8 + 0.8 * running) * hurry(speed) - self.shortfall.y.at_least(0.0);
                let far = ((self.slid - LONGEST_SLIDE) / 0.06).smooth_step() * speed.smooth_step();
                hurried.max((1.125 * CLEARANCE + own) * far)
            }
            Phase::Step(left) if self.step_lift > 0.0 => {
                (CLEARANCE + own) * ((left - 0.04) / 0.05).smooth_step()
            }
            Phase::Step(0.0) => 0.0,
            _ if self.was_down => hurry(speed),
            // A swing that goes as it is animated keeps the animation's own clearance.
            _ => hurry(sliding) * (land / 0.1).smooth_step(),
        };
        let wanted = wanted.max(SKIMMING[0] * (sliding / SKIMMING[1] - 1.0).smooth_step());
        self.corrections.clearance.chase(wanted, 85.0, dt);
    }

    /// Lifts the sole out of the ground, and gives how deep it was.
    #[inline]
    pub(in crate::feet) fn guard(
        &mut self,
        answers: (SoleProbes, &Probes),
        shape: &Shape,
        Guard { fastest, running, down, dt }: Guard,
    ) -> f32 {
        let depth = self.depth(answers, shape, dt);
        let (lack, is_up) = (depth + self.corrections.clearance.value, self.phase != Phase::Stance);
        let (mut rise, is_alone) = (0.0, down == Some(usize::from(!is_up)));
        // A leg that is already far short of its foot's height would not follow it any higher.
        if lack > 1e-4 && self.shortfall.y > -0.3 {
            rise = lack.at_most(GRAZE[1] * dt).max(lack - GRAZE[0] * running);
            rise = rise.at_most(fastest * dt + self.last.fall);
            let (rate, share) = (&mut self.corrections.lift.rate, if is_up { 0.22 } else { 0.0 });
            *rate = rate.at_least(share * rise / dt.at_least(1e-3));
            if is_up && depth > 0.0 {
                // A leg that is short of its path does not follow until that has caught up.
                rise += (1.0 - 0.3 * running) * self.shortfall.y.at_least(0.0);
            }
            // A runner's planted foot is dragged too fast to wait, and would then dart.
            if lack > rise + RISER + running * if is_up { 0.03 } else { 1.0 } {
                self.wait_at_riser(dt);
            }
        } else if is_alone && is_up && self.was_down && lack > -1.0 {
            rise = -(-lack - REACHING[0]).within(0.0, REACHING[1] * dt);
        }
        let gap = -depth - self.shortfall.y.at_least(0.0);
        if is_alone && self.was_down && gap < 0.3 {
            let most =
                if running > 0.1 { 1.0 } else { self.velocity.length().at_most(REACHING[1]) * dt };
            rise -= (gap + rise - self.underfoot.gap.max(MOST_GAP)).within(0.0, most);
        }
        self.underfoot.gap = gap + rise;
        self.corrections.lift.value += rise;
        self.ball.y += rise;
        let [heel, toe, _] = self.sole_heights(shape);
        self.underfoot.nearer = (heel.min(toe) + depth - rise).at_least(0.0);
        depth
    }

    /// How deep the sole is in the ground. That is negative above it, and far below zero where there is none.
    #[inline]
    fn depth(&self, (asked, probes): (SoleProbes, &Probes), shape: &Shape, dt: f32) -> f32 {
        let heights = self.sole_heights(shape);
        let mut floor = Plane { at: self.posed_ball(), gradient: self.corrections.tilt.value };
        // The shortfall is the last frame's, and some of it may be gone in this one.
        let short = (floor.at.y - self.ball.y).at_least(0.0);
        floor.at.y -= short.at_most(0.015 + short * easing(dt, 0.04));
        let mut depth = f32::MIN;
        if self.phase == Phase::Stance {
            let places = [self.ball - self.sole, self.ball, self.ball - self.sole * 0.5];
            for (end, place) in places.into_iter().enumerate() {
                let ground = self.support.plane.height(place) + self.underfoot.heights[end];
                depth = depth.max(ground - floor.height(place) - at_edges(heights)[end]);
            }
        } else if let SoleProbes::Corners(first, count) = asked {
            // A sole that points down may meet an edge ahead of its heel.
            let slant =
                0.15 * self.corrections.point.value * (heights[0] - heights[1]).at_least(0.0);
            let third = heights[if self.is_tucked() { 0 } else { 2 }];
            let heights = [heights[0] - slant, heights[1], third];
            let ground = |corner: usize| {
                let at = probes.hit(first + corner)?.plane.at;
                Some(at.y - floor.height(at))
            };
            // A tall heel comes up as it swings out, so it clears a stair that is higher than the one under the ankle.
            // It stays down in a step under a standing body.
            let swing =
                self.heel_swing(self.last.foot, self.corrections.heel.value).min(self.thickness[0]);
            let risen = swing * swing / self.thickness[0].at_least(0.05)
                * f32::from(self.step_lift == 0.0 || !self.was_down);
            for corner in 0..count {
                let Some(mut height) = ground(corner) else { continue };
                if corner < 2
                    && corner + 4 < count
                    && let Some(middle) = ground(corner + 4)
                {
                    height -= (height - middle).within(0.0, risen);
                }
                depth = depth.max(height - heights[corner / 2]);
            }
        }
        depth
    }

    /// Takes back this frame's move, for a foot that has met a riser and has yet to be lifted over it.
    fn wait_at_riser(&mut self, dt: f32) {
        let lost = capped(self.velocity, MOST_BRAKING);
        self.velocity -= lost;
        self.ball -= lost * dt;
        self.corrections.offset.value -= lost * dt;
        self.room.held_back = lost * dt;
    }
}
