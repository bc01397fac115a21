//! The anatomical preset and learned limits, measured by independent kinematics.

use ik::{Joint, Limit};
use ik_anim::{Baker, learn_limits};
use support::{Vector, X, Y, Z, excess, rigs::humanoid, turn};

use super::{creatures::person, *};

/// The person rebuilt with this rest pose, any local axes and maybe a mirror, under the preset.
fn fitted(rest: &Rig, random: &mut Random) -> impl Fn(&Rig, &str) -> f64 + use<> {
    let seed = random.below(1000) as u64;
    let mount =
        Transform::new([0.0; 3], quarter_turns(random), [random.pick(&[-2.0, 2.0]), 2.0, 2.0]);
    let joints: Vec<_> = rest
        .joints
        .iter()
        .zip(&rest.pose)
        .map(|(it, local)| Joint::new(it.name(), it.parent(), *local))
        .collect();
    let rebuild = move |pose: &Rig| {
        Rig { joints: joints.clone(), pose: pose.pose.clone() }
            .with_random_axes(&mut Random::new(seed))
            .mounted(mount)
    };
    let (rig, skeleton) = (rebuild(rest), rebuild(rest).skeleton());
    let joints = limited(&skeleton, detect(&rig).anatomical_limits(&skeleton, []));
    assert!(joints.iter().zip(&rig.pose).all(|(joint, local)| excess(joint, local) < 1e-4));
    move |pose, name| excess(&joints[pose.find(name)], &rebuild(pose).pose[pose.find(name)])
}

#[test]
fn the_preset_allows_what_a_person_can_do_whatever_the_rest_pose_and_axes() {
    let turned = |turns: &[(&str, Vector, f64)]| {
        turns.iter().fold(person(false), |rig, &(name, axis, degrees)| {
            let joint = rig.find(name);
            rig.turned(joint, turn(axis, degrees))
        })
    };
    let a_pose = [
        ("upperarm_l", Z, -45.0),
        ("upperarm_r", Z, 45.0),
        ("forearm_l", Y, -30.0),
        ("forearm_r", Y, 30.0),
    ];
    let seated = [
        ("thigh_l", X, -30.0),
        ("thigh_r", X, -30.0),
        ("calf_l", X, 60.0),
        ("calf_r", X, 60.0),
        ("foot_l", X, -30.0),
        ("foot_r", X, -30.0),
    ];
    let mut random = Random::new(8);
    for rest in [&[][..], &a_pose, &seated].repeat(4) {
        let over = fitted(&turned(rest), &mut random);
        for (joint, axis, legal, illegal) in [
            ("calf_l", X, 140.0, -15.0),
            ("calf_r", X, 140.0, 170.0),
            ("forearm_l", Y, -140.0, 15.0),
            ("forearm_r", Y, 140.0, -15.0),
            ("thigh_l", X, -115.0, 70.0),
            ("thigh_r", Z, -45.0, 70.0),
            ("thigh_l", Y, 40.0, 90.0),
            ("upperarm_l", Y, -120.0, 110.0),
            ("upperarm_r", Z, 85.0, 170.0),
            ("upperarm_l", X, 80.0, 170.0),
            ("head", Y, 35.0, 100.0),
            ("spine", X, 30.0, 80.0),
        ] {
            let [inside, outside] =
                [legal, illegal].map(|degrees| over(&turned(&[(joint, axis, degrees)]), joint));
            assert!(
                inside < 1e-4 && outside > 1.0,
                "{joint} about {axis:?} from {rest:?}: {inside}, {outside}"
            );
        }
    }
}

#[test]
fn learned_limits_find_the_hinges_and_hold_every_moment() {
    let mut random = Random::new(6);
    let rig = humanoid().with_random_axes(&mut random);
    let (skeleton, mut baker) = (rig.skeleton::<f64>(), Baker::new(&rig.pose, 30.0));
    for frame in 0..300 {
        let mut pose = rig.randomly_posed(&mut random, 1.2).pose;
        pose[0].translation.x += f64::from(frame);
        pose[rig.find("hand_l")] = rig.pose[rig.find("hand_l")];
        baker.push(&pose);
    }
    let clips = [baker.finish("flail")];
    let learned = learn_limits(&skeleton, &clips);
    assert_eq!((learned[0], learned[rig.find("hand_l")]), (Limit::Free, Limit::Fixed));
    for name in ["knee_l", "elbow_r"] {
        let (Limit::Hinge { axis, range, .. }, Limit::Hinge { axis: true_axis, .. }) =
            (learned[rig.find(name)], *rig.joints[rig.find(name)].limit())
        else {
            panic!("{name}: {:?}", learned[rig.find(name)])
        };
        assert!(
            axis.angle(&true_axis) < 1e-4
                && range[0].to_degrees() > -2.1
                && range[1].to_degrees() < 152.1,
            "{range:?}"
        );
    }
    assert!(
        matches!(learned[rig.find("spine")], Limit::Ball { swing: [swing, _], .. } if swing.to_degrees() < 36.0)
    );
    let (joints, mut pose) =
        (limited(&skeleton, learned.into_iter().enumerate()), skeleton.rest_pose());
    for moment in 0..3000 {
        clips[0].sample(f64::from(moment) / 301.0, &mut pose);
        joints
            .iter()
            .zip(pose.iter())
            .for_each(|(joint, local)| assert!(excess(joint, local) < 1e-3, "{joint:?}"));
    }
}
