//! Keeps loose feet on their shins through solves that know nothing of them.

use ik::{Body, LocalPose, Real, Skeleton, Transform};

use crate::Solve;

/// The loose ends that one solve would leave behind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Carried<T: Real>(Vec<End<T>>);

#[derive(Clone, Debug)]
struct End<T: Real> {
    joint: usize,
    carrier: usize,
    /// Its transform as a child of its carrier, before the solve.
    held: Option<Transform<T>>,
}

impl<T: Real> Carried<T> {
    /// Gives each solve its own. A free end that the scene moves with a solve of its own is left to that.
    pub fn assign(solves: &mut [Solve<T>], skeleton: &Skeleton<T>, body: &Body<T>) {
        for (joint, carrier) in body.loose_ends() {
            let has_goal =
                |solve: &Solve<T>| solve.tips().any(|tip| skeleton.is_at_or_below(tip, joint));
            if skeleton.joints()[joint].limit().may_translate()
                && solves.iter().any(|it| it.root() == joint)
            {
                continue;
            }
            for solve in solves.iter_mut().filter(|it| !has_goal(it)) {
                if skeleton.is_at_or_below(carrier, solve.root()) {
                    solve.carried.0.push(End { joint, carrier, held: None });
                }
            }
        }
    }

    /// Notes where each is on its carrier.
    pub fn hold(&mut self, skeleton: &Skeleton<T>, pose: &impl LocalPose<T>) {
        for End { joint, carrier, held } in &mut self.0 {
            let [end, carrier] = [*joint, *carrier].map(|it| skeleton.model_transform(pose, it));
            *held = end.relative_to(&carrier);
        }
    }

    /// Puts each back there.
    pub fn bring(&self, skeleton: &Skeleton<T>, pose: &mut impl LocalPose<T>) {
        for &End { joint, carrier, held } in &self.0 {
            let parent =
                skeleton.joints()[joint].parent().map(|it| skeleton.model_transform(pose, it));
            let end = held.map(|held| skeleton.model_transform(pose, carrier).child(&held));
            if let Some(local) = end.and_then(|end| end.relative_to(&parent.unwrap_or_default())) {
                pose.set_rotation(joint, local.rotation);
                pose.set_translation(joint, local.translation);
            }
        }
    }
}
