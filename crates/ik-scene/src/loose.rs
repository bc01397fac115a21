//! Finds the loose feet that a solve would leave behind, since it knows nothing of them.

use ik::{Body, Real, Skeleton};

use crate::Solve;

/// Gives each solve its own. A free end that the scene moves with a solve of its own is left to that.
pub(crate) fn assign_loose_ends<T: Real>(
    solves: &mut [Solve<T>],
    skeleton: &Skeleton<T>,
    body: &Body<T>,
) {
    for (joint, carrier) in body.loose_ends() {
        let has_goal =
            |solve: &Solve<T>| solve.tips().any(|tip| skeleton.is_at_or_below(tip, joint));
        if skeleton.joints()[joint].limit().may_translate()
            && solves.iter().any(|it| it.root() == joint)
        {
            continue;
        }
        for solve in solves.iter_mut().filter(|it| !has_goal(it) && it.poser.is_none()) {
            if skeleton.is_at_or_below(carrier, solve.root()) {
                solve.carried.push((joint, carrier));
            }
        }
    }
}
