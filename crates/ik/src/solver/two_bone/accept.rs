//! Judges an outcome of the fast path, and writes it unless the general solve could do better or say more.

use super::{TwoBone, direct::Outcome, shape::MidJoint};
use crate::{
    Goal, LocalPose, Reach, Report,
    math::{HalfAngle, Quat, Real},
    solver::miss::{Cause, Fault},
};

impl<T: Real> TwoBone<T> {
    #[inline(always)]
    pub(super) fn accept(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
        outcome: &Outcome<T>,
    ) -> Option<Report<T>> {
        let links = &self.chain.links;
        let (root, mid, tip) = (&links[0], &links[self.shape.mid], &links[links.len() - 1]);
        let Outcome { distance, approx_angle, lengths: [upper, lower, _], .. } = *outcome;
        let tolerance = self.chain.tolerance.distance_for(outcome.bones);
        let stretches = self.stretch > T::zero()
            && (outcome.lag > T::zero()
                || outcome.span > upper + lower
                || outcome.faded_distance > tolerance);
        if stretches || !distance.is_finite() {
            return None;
        }
        let misses_position = distance > tolerance;
        let misses_angle = approx_angle > T::zero()
            && HalfAngle::from_approx_angle(approx_angle).sin
                > self.chain.tolerance.half_angle_sine();
        let mut fault = None;
        if misses_position || misses_angle {
            let (cause, joint) = self.blame(goal, outcome, tolerance)?;
            fault = Some(Fault { cause, joint, misses_position, misses_angle });
        }

        let input = |joint: usize| Quat::from(pose.local(joint).rotation);
        // A fading goal leaves a part of an input that is outside its limit.
        let fades_legally = goal.weight == T::one()
            || [mid, tip]
                .iter()
                .all(|it| !it.freedom.is_limited() || it.freedom.allows(input(it.joint)));
        let legal = (!root.freedom.is_limited()
            || root.freedom.allows(outcome.root) && root.freedom.allows(input(root.joint)))
            && (matches!(self.shape.knee, MidJoint::Hinge { .. })
                || !mid.freedom.is_limited()
                || mid.freedom.allows(outcome.mid))
            && match outcome.tip {
                Some(rotation) => {
                    tip.rotates()
                        && rotation.is_finite()
                        && (!tip.freedom.is_limited() || tip.freedom.allows(rotation))
                }
                None => !tip.freedom.is_limited() || tip.freedom.allows(input(tip.joint)),
            };
        if !legal || !fades_legally {
            return None;
        }
        pose.set_rotation(root.joint, outcome.root.into());
        pose.set_rotation(mid.joint, outcome.mid.into());
        if let Some(rotation) = outcome.tip {
            pose.set_rotation(tip.joint, rotation.into());
        }
        Some(Report {
            weak_pole: outcome.pole_strength < T::one() && goal.pole.is_some(),
            ..Report::new([distance, approx_angle], 1, fault)
        })
    }

    /// The cause of a miss and the joint to name, if the cause is plain.
    #[inline(always)]
    fn blame(
        &self,
        goal: &Goal<T>,
        outcome: &Outcome<T>,
        tolerance: T,
    ) -> Option<(Cause<T>, usize)> {
        let links = &self.chain.links;
        let (mid, tip) = (&links[self.shape.mid], links[links.len() - 1].joint);
        let Outcome { span, faded_distance, lag, held, lengths, .. } = *outcome;
        let reach = lengths.into_iter().fold(Reach::default(), Reach::with_bone);
        let (beyond, is_eased) = (span - reach.farthest(), faded_distance <= lag + tolerance);
        // A hinge that bends both ways may get nearer on its other side, unless it is straight.
        if matches!(self.shape.knee, MidJoint::Hinge { bends_both_ways: true, .. })
            && !is_eased
            && outcome.distance > beyond + tolerance
        {
            return None;
        }
        if beyond > tolerance {
            Some((Cause::TooFar, tip))
        } else if reach.nearest() - span > tolerance {
            Some((Cause::TooClose, tip))
        } else if is_eased {
            Some((if goal.weight < T::one() { Cause::Weight } else { Cause::Softened }, tip))
        } else if held > tolerance {
            let is_high = outcome.mid.dot(mid.freedom.basis[1]) > T::zero();
            Some((Cause::Stop(mid.freedom.angular.stop(Quat::identity(), 0, is_high)), mid.joint))
        } else {
            None
        }
    }
}
