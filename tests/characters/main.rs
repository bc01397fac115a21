//! Body detection and limits, on made-up creatures and on real ones.

mod corpus;
mod creatures;
mod exported;
mod limits;
mod loose;
mod menagerie;

use ik::{Body, BodyHints, Joint, Limb, Skeleton, Transform};
use support::{Random, Rig, Rotation};

fn detect(rig: &Rig) -> Body<f64> {
    Body::detect(&rig.skeleton(), &rig.pose[..], &BodyHints::new()).unwrap()
}

fn bends(limbs: &[Limb]) -> Vec<[usize; 3]> {
    limbs.iter().map(|limb| [limb.root(), limb.mid(), limb.end()]).collect()
}

/// The same creature with no names, any local axes, another unit, and turned as a whole.
fn disguised(rig: &Rig, turn: Rotation, random: &mut Random) -> Rig {
    let scale = random.pick(&[0.01, 1.0, 100.0]);
    let mut rig = rig.with_random_axes(random).mounted(Transform::new(
        random.direction() * scale,
        turn,
        [scale; 3],
    ));
    rig.joints = rig
        .joints
        .iter()
        .map(|it| Joint::new("", it.parent(), *it.rest()).with_limit(*it.limit()))
        .collect();
    rig
}

/// One of the 24 turns that take axes to axes.
fn quarter_turns(random: &mut Random) -> Rotation {
    (0..6).fold(Rotation::identity(), |all, _| {
        all * support::turn(random.pick(&[support::X, support::Y, support::Z]), 90.0)
    })
}

fn limited(
    skeleton: &Skeleton<f64>,
    limits: impl IntoIterator<Item = (usize, ik::Limit<f64>)>,
) -> Vec<Joint<f64>> {
    let mut joints = skeleton.joints().to_vec();
    limits
        .into_iter()
        .for_each(|(joint, limit)| joints[joint] = joints[joint].clone().with_limit(limit));
    Skeleton::new(joints).unwrap().joints().to_vec()
}
