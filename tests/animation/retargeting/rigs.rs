//! Rigs as they are exported.

use ik::Limit;

use super::{builds::*, *};

fn resting_in(figure: &Figure, pose: &Pose) -> Figure {
    let joints = figure.skeleton.joints().iter().zip(pose.iter());
    let skeleton =
        Skeleton::new(joints.map(|(it, &rest)| Joint::new(it.name(), it.parent(), rest))).unwrap();
    let keyed = |clip: &Clip| {
        let own = |seconds, pose: &mut Pose| *pose = sampled(&figure.skeleton, clip, seconds);
        baked(&skeleton, clip.name(), clip.duration().into(), own)
    };
    Figure::of(skeleton.clone(), figure.clips.iter().map(keyed).collect())
}

#[test]
fn a_source_that_was_saved_in_any_frame_keeps_its_course_and_its_floor() {
    let (walker, target) = (strolling(1.0, 0.0), Figure::built(&person(ODD)));
    for (seconds, saved) in
        [(0.2, turn(Y, 38.0)), (0.5, turn(X, 14.0)), (0.8, turn(Y, -140.0) * turn(Z, 8.0))]
    {
        let mut rest = sampled(&walker.skeleton, &walker.clips[0], seconds);
        rest[0].rotation = saved.cast() * rest[0].rotation;
        let made = retargeted(&resting_in(&walker, &rest), &target);
        let frames = target.frames(&made);
        let way = target.place(frames.last().unwrap(), "Hips") - target.place(&frames[0], "Hips");
        assert_under!(way.angle(&Z).to_degrees(), 1.0, seconds);
        let feet = Trail::of(&target, &made, Vector::zeros()).measure();
        assert!(
            feet.stances >= 4 && feet.slip < 0.005 && feet.depth < 0.005,
            "{seconds}: {feet:?}"
        );
    }
}

#[test]
fn a_get_up_that_was_saved_lying_down_ends_upright() {
    let (plain, target) = (Figure::built(&person(USUAL)), Figure::built(&person(ODD)));
    for lying in [turn(X, -90.0), turn(X, 90.0), turn(Z, 90.0)] {
        let pose = |share: f64| {
            plain.posed(Some(0.15 + 0.84 * share), &[("Hips", lying.powf(1.0 - share))])
        };
        let clip = baked(&plain.skeleton, "rise", 1.0, |seconds, own| *own = pose(seconds));
        let source = resting_in(&Figure { clips: vec![clip], ..plain.clone() }, &pose(0.0));
        let last = sampled(&target.skeleton, &retargeted(&source, &target), 1.0);
        let [head, foot] = ["Head", "LeftFoot"].map(|it| target.place(&last, it));
        assert_under!((head - target.place(&last, "Hips")).angle(&Y).to_degrees(), 1.0, lying);
        assert_under!((head - foot).angle(&Y).to_degrees(), 6.0, lying);
    }
}

#[test]
fn a_target_that_was_saved_in_mid_stride_puts_both_feet_down() {
    let (walker, plain) = (strolling(1.0, 0.0), Figure::built(&person(USUAL)));
    let stride = sampled(&plain.skeleton, &retargeted(&walker, &plain), 0.3);
    let saved = resting_in(&plain, &stride);
    let bound = saved.actor().bind_pose(plain.body.pose());
    for (actor, within) in [(saved.actor(), 0.02), (bound, 0.001)] {
        let made =
            Retargeter::new(walker.actor(), actor).unwrap().clip(&walker.clips[0], ..).unwrap();
        for foot in ["LeftFoot", "RightFoot"] {
            let lowest = saved
                .frames(&made)
                .iter()
                .map(|it| saved.place(it, foot).y)
                .fold(f64::MAX, f64::min);
            assert_abs_diff_eq!(lowest, ANKLE, epsilon = within);
        }
    }
}

#[test]
fn a_clip_on_its_own_rig_comes_out_as_it_went_in() {
    let skater = strolling(1.3, 20.0);
    for (made, given) in
        skater.frames(&retargeted(&skater, &skater)).iter().zip(skater.frames(&skater.clips[0]))
    {
        (0..made.len()).for_each(|it| {
            assert_under!((skater.at(made, it) - skater.at(&given, it)).norm(), 1e-5)
        });
    }
}

#[test]
fn limbs_under_the_root_follow_the_trunk() {
    let (source, mut rig) = (Figure::built(&person(USUAL)), person(ODD));
    let (plain, bow) = (Figure::built(&rig), source.posed(None, &[("Spine", turn(X, 45.0))]));
    for name in ["LeftArm", "RightArm", "LeftUpLeg", "RightUpLeg"] {
        rig = rig.reparented(rig.find(name), Some(0));
    }
    let loose = Figure::built(&rig);
    let [own, wanted] = [&loose, &plain].map(|it| it.following(&source, &bow));
    for name in ["LeftArm", "RightHand", "LeftLeg", "Head"] {
        assert_under!((loose.place(&own, name) - plain.place(&wanted, name)).norm(), 1e-3, name);
    }
}

#[test]
fn markers_follow_their_limbs_and_twist_bones_take_their_share() {
    let (source, mut rig) = (Figure::built(&person(USUAL)), person(ODD));
    for (marker, joint) in [("ik_foot_l", "LeftFoot"), ("ik_hand_r", "RightHand")] {
        rig.add(marker, Some(0), rig.world(rig.find(joint)).position(), Limit::Unlimited);
    }
    rig.add("lowerarm_twist_l", Some(rig.find("LeftForeArm")), X * 0.12, Limit::Unlimited);
    rig.add("upperarm_twist_l", Some(rig.find("LeftArm")), X * 0.06, Limit::Unlimited);
    // This one hangs from the upper arm, as a 3ds Max Biped's does.
    rig.add("L ForeTwist", Some(rig.find("LeftArm")), X * 0.3, Limit::Unlimited);
    let target = Figure::built(&rig);
    let bent = target.following(&source, &source.posed(None, &[("ForeArm", turn(Y, -60.0))]));
    let wanted = target.place(&bent, "LeftForeArm").lerp(&target.place(&bent, "LeftHand"), 0.25);
    assert_under!((target.place(&bent, "L ForeTwist") - wanted).norm(), 1e-4);
    let turns = [("UpLeg", turn(X, -50.0)), ("Arm", turn(X, 40.0)), ("Hand", turn(X, 60.0))];
    let pose = target.following(&source, &source.posed(None, &turns));
    for (marker, joint) in [("ik_foot_l", "LeftFoot"), ("ik_hand_r", "RightHand")] {
        assert_under!(
            (target.place(&pose, marker) - target.place(&pose, joint)).norm(),
            1e-5,
            marker
        );
    }
    let roll = |name| f64::from(pose[target.joint(name)].rotation.scaled_axis().x).to_degrees();
    assert_abs_diff_eq!(
        [roll("lowerarm_twist_l"), roll("upperarm_twist_l")][..],
        [30.0, -30.0][..],
        epsilon = 0.1
    );
}

#[test]
fn fingers_are_paired_by_their_shape_and_relax_if_the_source_has_none() {
    let with_fingers = |build, name: fn(usize, usize) -> String, order: [usize; 5]| {
        let mut rig = person(build);
        for ((side, out), finger) in SIDES.into_iter().flat_map(|side| order.map(|it| (side, it))) {
            let base = if finger == 0 {
                X * 0.03 * out + Z * 0.03
            } else {
                X * 0.09 * out + Z * (0.05 - 0.02 * finger as f64)
            };
            (0..3).fold(rig.find(&format!("{side}Hand")), |above, knuckle| {
                let way = if knuckle == 0 { base } else { X * 0.03 * out };
                rig.add(
                    &format!("{side}{}", name(finger, knuckle)),
                    Some(above),
                    way,
                    Limit::Unlimited,
                )
            });
        }
        Figure::built(&rig)
    };
    let named = |finger: usize, knuckle| {
        format!("{}{knuckle}", ["Thumb", "Index", "Middle", "Ring", "Pinky"][finger])
    };
    let source = with_fingers(USUAL, named, [0, 1, 2, 3, 4]);
    let target = with_fingers(
        ODD,
        |finger, knuckle| format!("Doigt{}", 97 - 3 * finger - knuckle),
        [3, 0, 4, 1, 2],
    );
    let curl = |pose: &Pose, number: usize| {
        f64::from(-pose[target.joint(&format!("LeftDoigt{number}"))].rotation.scaled_axis().z)
            .to_degrees()
    };
    let pose = target.following(
        &source,
        &source.posed(None, &[("Thumb0", turn(Z, -10.0)), ("Ring1", turn(Z, -40.0))]),
    );
    assert_abs_diff_eq!(
        [97, 87, 90].map(|it| curl(&pose, it))[..],
        [10.0, 40.0, 0.0][..],
        epsilon = 0.1
    );

    let bare = Figure::built(&person(USUAL));
    let pose = target.following(&bare, &bare.skeleton.rest_pose());
    assert!([94, 93, 84].iter().all(|&it| (10.0..35.0).contains(&curl(&pose, it))));
}
