//! How near a chain is to its goals, and the report of that.

use super::{Chain, Target};
use crate::{
    Report,
    math::{HalfAngle, Lane, Real},
    solver::miss::{Cause, Fault, Flaw},
};

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Arrived,
    /// It could get no nearer.
    Stalled,
    /// It ran out of iterations while barely moving.
    Crawling,
    /// It ran out of iterations with the goal in sight.
    CutShort,
}

impl Ending {
    /// Why a search stopped that has used all its `iterations`, judged by the last one's gain and the error that is
    /// left.
    pub fn spent<T: Real>(iterations: u32, gain: T, left: T) -> Self {
        let more = T::of(f64::from(iterations.max(10)) * 2.0);
        if gain * more > left { Self::CutShort } else { Self::Crawling }
    }
}

/// The least gain that is worth moving for, with this tolerance. All are in units of the chain's length.
#[inline(always)]
pub(crate) fn least_gain<L: Lane>(tolerance: L, error: L) -> L {
    tolerance.at_most(error.like(1e-3)) * error.like(0.004)
        + (error.like(1.0) + error) * error.like(2.0 * L::ROUNDING)
}

impl<T: Real> Chain<T> {
    /// A search goes a little past the tolerance, so that rounding in the caller's own forward
    /// kinematics does not undo an arrival.
    pub const INSIDE: f64 = 0.98;

    #[inline(always)]
    pub fn meets(&self, target: &Target<T>, slack: T) -> bool {
        target.is_placed(&self.current, &self.space, slack)
            && target.is_oriented(&self.current, &self.space, &self.tolerance, slack)
    }

    /// Whether every active goal is within tolerance.
    #[inline]
    pub fn is_solved(&self) -> bool {
        self.targets.iter().all(|target| !target.is_active || self.meets(target, T::one()))
    }

    /// A goal's squared errors of position and of angle, in units of the chain's length.
    #[inline]
    pub fn errors(&self, target: &Target<T>) -> [T; 2] {
        let gap = target.gap(&target.faded, &self.current).unwrap_or_default();
        let approx_angle = target
            .rotation_error(&self.current)
            .map_or(T::zero(), |q| q.rotation_vector().length_squared());
        let aim = target.aim_error(&target.faded, &self.current, &self.space).unwrap_or_default();
        let angles =
            (approx_angle + aim * T::of(4.0)) * T::of(super::ANGLE_LEVER * super::ANGLE_LEVER);
        [gap.length_squared() / (self.unit * self.unit), angles]
    }

    /// The least gain, in units of the chain's length, that is worth moving for. Ignoring smaller
    /// ones keeps a chain still when its goal is still and out of reach.
    #[inline]
    pub fn least_gain(&self, error: T) -> T {
        let unit = self.unit * self.space.size.unwrap_or(T::one());
        let finest = self.targets.iter().fold(T::one(), |finest, target| {
            let wanted = &target.faded;
            let angle = self.tolerance.half_angle_sine() * T::of(2.0 * super::ANGLE_LEVER);
            let has_angle = wanted.rotation.is_some() || wanted.aim.is_some();
            let finest = if has_angle { finest.at_most(angle) } else { finest };
            if wanted.position.is_some() { finest.at_most(target.tolerance / unit) } else { finest }
        });
        least_gain(finest, error)
    }

    #[inline]
    pub fn report(&self, index: usize, ending: Ending) -> Report<T> {
        let target = &self.targets[index];
        let link = &self.links[target.link];
        let gap = target.gap(&target.requested, &self.current);
        let distance = gap.map_or(T::zero(), |gap| self.space.length_out(gap));
        let (mut approx_angle, mut misses_angle) = (T::zero(), false);
        let allowed = self.tolerance.half_angle_sine().powi(2);
        if let Some(rotation) = target.requested.rotation {
            let own_frame =
                self.current[target.link].chain_rotation * link.post_rotation.unwrap_or_default();
            let left = rotation * own_frame.inverse();
            (approx_angle, misses_angle) =
                (left.rotation_vector().length(), left.v.length_squared() > allowed);
        }
        if let Some(error) = target.aim_error(&target.requested, &self.current, &self.space) {
            let cos = (T::one() - error).at_least(T::zero()).sqrt();
            approx_angle =
                approx_angle.at_least(HalfAngle { cos, sin: error.sqrt() }.approx_angle());
            misses_angle |= error > allowed;
        }
        let misses_position = !distance.is_finite() || distance > target.tolerance;
        let fault = match self.flaw {
            Some((flaw, joint)) if misses_position || misses_angle || joint == link.joint => {
                Some((Cause::Invalid(flaw), joint))
            }
            _ => (misses_position || misses_angle).then(|| self.blame(target, ending)),
        };
        let fault =
            fault.map(|(cause, joint)| Fault { cause, joint, misses_position, misses_angle });
        Report {
            weak_pole: target.weak_pole,
            blocked_pole: target.blocked_pole,
            swinging: self.is_swinging,
            ..Report::new([distance, approx_angle], self.iteration, fault)
        }
    }

    /// The report for a goal that its solver has found unusable, and has not loaded.
    pub fn refusal(&self, index: usize) -> Report<T> {
        Report::invalid(Flaw::Goal, self.links[self.targets[index].link].joint)
    }
}
