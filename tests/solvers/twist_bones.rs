//! Sharing a wrist's roll.

use ik::{Limit, TwistBones};
use support::{Random, Rig, X, Y, degrees_apart, rigs::ball, turn, world};

use crate::assert_near;

#[test]
fn bones_in_line_and_beside_it_take_their_share_and_the_hand_stays() {
    let mut random = Random::new(1);
    for _ in 0..100 {
        let mut rig = Rig::chain([0.1, 0.2, 0.1].map(|length| (X * length, Limit::Unlimited)));
        let beside = rig.add("beside", Some(0), X * 0.2, Limit::Unlimited);
        let roll = random.between(-170.0, 170.0);
        let rig = rig.turned(3, turn(Y, 40.0) * turn(X, roll)).with_random_axes(&mut random);
        let (skeleton, mut pose) = (rig.skeleton::<f64>(), rig.input());
        let bones = TwistBones::new(&skeleton, 0, 3, &[2, beside, 1]).unwrap();
        for _ in 0..2 {
            bones.apply(&mut pose);
            for (joint, share) in [(1, 0.25), (2, 0.75), (beside, 0.5), (3, 0.0)] {
                let (now, before) = (world(&skeleton, &pose, joint), rig.world(joint));
                assert_near(now.position(), before.position(), 1e-12);
                assert!(
                    degrees_apart(now.rotation(), turn(X, roll * share) * before.rotation()) < 1e-8
                );
            }
        }
    }
}

#[test]
fn a_twist_bone_keeps_to_its_limit() {
    let rig =
        Rig::chain([(X, Limit::Unlimited), (X, ball(X, 0.0, 20.0))]).turned(2, turn(X, 100.0));
    let mut pose = rig.input::<f64>();
    TwistBones::new(&rig.skeleton(), 0, 2, &[1]).unwrap().apply(&mut pose);
    assert!(
        degrees_apart(pose[1].rotation, turn(X, 20.0))
            + degrees_apart(pose[2].rotation, turn(X, 80.0))
            < 1e-3
    );
    assert!(TwistBones::<f64>::new(&rig.skeleton(), 0, 1, &[2]).is_err());
}
