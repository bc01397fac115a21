//! Makes a pose that stands from a body's own, which in a capture may have its legs splayed or be in mid-stride.

use super::figure::{FORWARD, LEFT, UP};
use crate::{
    Body, Error, Goal, Limb, Placement, Pose, Real, Skeleton, TwoBone,
    character::frame::{Frame, Turnable, narrow},
    feet::{Planter, legs::Leg},
    math::{Lane, Quat},
};

/// A leg that is farther out than this from under its hip is splayed. This and the next are in legs.
const WIDEST: f64 = 0.2;
/// Feet that are farther than this from side by side are in a stride.
const STRIDE: f64 = 0.05;

/// `axes` takes upright axes to the model's.
pub(super) fn standing<T: Real>(
    (skeleton, body, planter): (&Skeleton<T>, &Body<T>, &Planter<T>),
    axes: Quat<f64>,
) -> Result<Pose<T>, Error> {
    let ([left, up, forward], length) =
        ([LEFT, UP, FORWARD].map(|it| axes.rotate(it)), planter.leg_length());
    let mut pose = body.pose().clone();
    let frame = &mut Frame { skeleton, pose: &mut pose, placement: Placement::default(), dt: 0.0 };
    let between = |frame: &Frame<T, Pose<T>>, from: usize, to: usize| {
        frame.placed(to).position() - frame.placed(from).position()
    };
    let legs = || body.legs().iter().zip(&planter.legs.each);

    for (limb, _) in legs() {
        let line = between(frame, limb.root(), limb.end());
        if let Some(hip) =
            Turnable::new(skeleton, limb.root()).filter(|_| line.dot(left).abs() > WIDEST * length)
        {
            frame.turn(&hip, Quat::between(line, line.across(left)));
        }
    }
    let apart = between(frame, body.legs()[0].end(), body.legs()[1].end());
    if apart.across(left).length() > STRIDE * length {
        for (limb, leg) in legs() {
            let [hip, ankle] = [limb.root(), limb.end()].map(|it| frame.placed(it));
            let foot = between(frame, limb.end(), limb.toe().unwrap_or(limb.end()));
            let rise = f64::from(leg.standing[1] - leg.standing[0]) * length;
            let flat = forward * (foot.length_squared() - rise * rise).at_least(0.0).square_root()
                + up * rise;
            let pitch = Quat::between(foot.across(left), flat);
            let rotation = Quat::between(pitch.rotate(foot), flat) * pitch * ankle.rotation();
            let goal = Goal::at(narrow::<T>(hip.position() - up * (0.99 * length)))
                .rotation(rotation.cast::<T>());
            TwoBone::for_limb(skeleton, limb)?
                .solve(frame.pose, goal.pole_direction(narrow::<T>(forward)));
        }
    }
    // The longer of two legs bends, so that both feet are on the floor.
    let gap = |frame: &Frame<T, Pose<T>>, (limb, leg): (&Limb, &Leg)| {
        frame.placed(limb.end()).position().dot(up)
            - f64::from(leg.standing[0]) * length
            - planter.floor()
    };
    frame.shift(planter.legs.trunk, up * -legs().map(|it| gap(frame, it)).fold(f64::MIN, f64::max));
    for it @ (limb, _) in legs() {
        let ankle = frame.placed(limb.end());
        let goal = Goal::at(narrow::<T>(ankle.position() - up * gap(frame, it)))
            .rotation(ankle.rotation().cast::<T>());
        TwoBone::for_limb(skeleton, limb)?
            .solve(frame.pose, goal.pole_direction(narrow::<T>(forward)));
    }
    Ok(pose)
}
