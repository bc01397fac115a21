//! Finds how each bone would lie in a T-pose.

use super::{Evidence, Limb, across, frame, middle};
use crate::retarget::{Model, Rotation, Vector};

/// The weight of a hinge's usual way against that which the poses show, as the square of a bend's sine.
const USUAL_HINGE: f64 = 0.02;
/// A head stays level on a trunk that leans by less than these radians.
const LEVEL_HEAD: f64 = 0.5;

/// Each joint's frame, in its own. It also gives the limbs their hinges. `facing` is the body's frame as it stands, and
/// `feet` are those of its feet, in model space.
pub(super) fn find(
    evidence: &Evidence,
    limbs: &mut [Limb],
    chest: Option<usize>,
    facing: Rotation,
    feet: &[Rotation],
) -> Vec<Rotation> {
    let Evidence { skeleton, body, standing, .. } = evidence;
    // These are in model space, as it stands. A joint that has no frame of its own shares its parent's.
    let mut frames = vec![None; standing.len()];
    if body.is_humanoid() && !evidence.is_neutral {
        trunk(evidence, limbs, chest, facing * Vector::y(), &mut frames);
    }
    let (legs, arms) = limbs.split_at_mut(feet.len());
    for arm in arms {
        let bones = arm.bones(standing);
        // An elbow bends forward, or up if the arm points forward already.
        let bends = if (bones[0].normalize().dot(&(facing * Vector::z()))).abs() < 0.95 {
            Vector::z()
        } else {
            Vector::y()
        };
        let hinge = hinge(evidence, arm, bones[0].cross(&(facing * bends)));
        for (joint, bone) in [arm.root, arm.mid].into_iter().zip(bones) {
            frames[joint] = frame(bone * arm.side, bone.cross(&hinge).cross(&bone) * -arm.side);
        }
        arm.hinge = Vector::y() * -arm.side;
    }
    for (leg, &foot) in legs.iter_mut().zip(feet) {
        let left = facing * Vector::x();
        let hinge = hinge(evidence, leg, left);
        // A foreleg may bend the other way.
        let sign = if feet.len() > 2 { hinge.dot(&left).signum() } else { 1.0 };
        for (joint, bone) in [leg.root, leg.mid].into_iter().zip(leg.bones(standing)) {
            frames[joint] = frame(hinge * sign, -bone);
        }
        (frames[leg.end], leg.hinge) = (Some(foot), Vector::x() * sign);
    }
    for &joint in skeleton.parents_first() {
        frames[joint] =
            frames[joint].or(skeleton.joints()[joint].parent().and_then(|it| frames[it]));
    }
    let own =
        |(joint, frame): (&Model, Option<_>)| joint.rotation().inverse() * frame.unwrap_or(facing);
    standing.iter().zip(frames).map(own).collect()
}

/// For a body that stands in some frame of a clip, where its trunk may lean and twist. Each joint is taken to be
/// straight on average.
fn trunk(
    Evidence { body, standing, samples, .. }: &Evidence,
    limbs: &[Limb],
    chest: Option<usize>,
    up: Vector,
    frames: &mut [Option<Rotation>],
) {
    let ((legs, arms), spine) = (limbs.split_at(2), body.spine());
    let back = spine.iter().position(|&it| Some(it) == chest).map_or(0, |it| it + 1);
    let trunk = body.pelvis().into_iter().chain(spine.iter().copied());
    for (place, joint) in trunk.chain(body.head()).enumerate() {
        let share = (place as f64 / back.max(1) as f64).min(1.0);
        let own = |model: &[Model]| {
            let [hips, shoulders] = [legs, arms].map(|limbs| across(limbs, model).normalize());
            let trunk = (middle(arms, model) - middle(legs, model)).normalize();
            let is_level = Some(joint) == body.head() && trunk.angle(&up) < LEVEL_HEAD;
            let ways = [hips.lerp(&shoulders, share), if is_level { up } else { trunk }];
            ways.map(|way| model[joint].rotation().inverse() * way)
        };
        let add = |sum: [Vector; 2], more: [Vector; 2]| [sum[0] + more[0], sum[1] + more[1]];
        let [left, up] = samples.iter().map(|model| own(model)).fold(own(standing), add);
        frames[joint] = frame(left, up).map(|own| standing[joint].rotation() * own);
    }
}

/// The axis that a limb bends about, in model space as it stands.
fn hinge(
    Evidence { skeleton, standing, samples, .. }: &Evidence,
    limb: &Limb,
    usual: Vector,
) -> Vector {
    let upper = skeleton.joints()[limb.mid].parent().unwrap_or(limb.root);
    let bend = |model: &[Model]| {
        let [above, below] = limb.bones(model).map(|it| it.try_normalize(0.0).unwrap_or_default());
        let axis = model[upper].rotation().inverse() * above.cross(&below);
        axis * axis.norm()
    };
    let seen = samples.iter().fold(bend(standing), |sum, model| sum + bend(model));
    standing[upper].rotation() * seen / (samples.len() + 1) as f64
        + usual.try_normalize(0.0).unwrap_or_default() * USUAL_HINGE
}
