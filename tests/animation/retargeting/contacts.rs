//! What touches on one build touches on another.

use super::{builds::*, *};

fn pair() -> [Figure; 2] {
    [USUAL, ODD].map(|build| Figure::built(&person(build)))
}

#[test]
fn hands_that_meet_still_meet() {
    let [source, target] = pair();
    let clap = source.posed(None, &[("Arm", turn(Y, -70.0)), ("ForeArm", turn(Y, -80.0))]);
    let apart = |figure: &Figure, pose| {
        (figure.place(pose, "LeftHand") - figure.place(pose, "RightHand")).norm()
    };
    assert_under!(apart(&source, &clap), 0.1);
    assert_under!(apart(&target, &target.following(&source, &clap)), 0.1);
}

#[test]
fn hands_on_the_head_stay_there() {
    let [source, target] = pair();
    let given = source.posed(None, &[("Arm", turn(Z, 50.0)), ("ForeArm", turn(Z, 125.0))]);
    let apart = |figure: &Figure, pose: &Pose| {
        (figure.place(pose, "LeftHand") - figure.place(pose, "Head")).norm()
    };
    assert_abs_diff_eq!(
        apart(&target, &target.following(&source, &given)),
        apart(&source, &given),
        epsilon = 0.02
    );
}

#[test]
fn knees_and_hands_on_the_floor_stay_on_it() {
    let [source, target] = pair();
    let kneeling = [("Leg", turn(X, 90.0)), ("Foot", turn(X, 60.0))];
    let crawling = [
        ("Hips", turn(X, 80.0)),
        ("UpLeg", turn(X, -80.0)),
        ("Arm", turn(X, -80.0) * turn(Z, -90.0)),
    ];
    for (height, turns, joints) in
        [(0.54, kneeling.to_vec(), 1), (0.5, [&kneeling[..], &crawling].concat(), 2)]
    {
        let given = source.posed(Some(height), &turns);
        let pose = target.following(&source, &given);
        for name in &["LeftLeg", "RightHand"][..joints] {
            let [theirs, ours] = [(&source, &given), (&target, &pose)]
                .map(|(it, pose)| it.place(pose, name).y / it.leg_length());
            assert!(theirs < 0.1 && (ours - theirs).abs() < 0.04, "{name}: {theirs} {ours}");
        }
    }
}

#[test]
fn arms_stay_out_of_a_stout_skin() {
    let [source, target] = [USUAL, ODD].map(|build| Figure::built(&person(build)));
    let ring = |joint: usize| {
        (0..16).map(move |step| {
            (joint, (turn(Y, 22.5 * f64::from(step)) * X * 0.34 + Y * 0.05).into(), 1.0)
        })
    };
    let hints = BodyHints::new()
        .skin(["Hips", "Spine", "Chest"].into_iter().flat_map(|it| ring(target.joint(it))));
    let given = source.posed(None, &[("Arm", turn(Z, -85.0))]);
    let out = |actor: Actor| {
        let mut pose = target.skeleton.rest_pose();
        Retargeter::new(source.actor(), actor).unwrap().pose(&given, &mut pose);
        ["LeftForeArm", "LeftHand"].map(|it| target.place(&pose, it).x)
    };
    assert!(out(target.actor()).iter().all(|&it| it < 0.32));
    assert!(out(target.actor().skin(&hints)).iter().all(|&it| it > 0.34));
}

#[test]
fn no_random_pose_puts_a_joint_farther_under_the_floor_than_the_sources() {
    let ([source, target], mut random) = (pair(), Random::new(5));
    let mut retargeter = Retargeter::new(source.actor(), target.actor()).unwrap();
    let lowest = |it: &Figure, pose: &Pose| {
        (1..pose.len()).map(|joint| it.at(pose, joint).y).fold(f64::MAX, f64::min)
    };
    for case in 0..300 {
        let (mut given, mut pose) = (source.skeleton.rest_pose(), target.skeleton.rest_pose());
        given[1..].iter_mut().for_each(|it| {
            it.rotation = turn(random.direction(), random.between(0.0, 90.0)).cast()
        });
        given[1].translation.y -= lowest(&source, &given) as f32;
        retargeter.pose(&given, &mut pose);
        assert_under!(-lowest(&target, &pose), 1e-3, case);
    }
}

#[test]
fn a_clip_on_the_spot_still_begins_and_ends_in_its_idle() {
    let plain = Figure::built(&person(USUAL));
    let crouch = plain.posed(
        Some(0.875),
        &[("UpLeg", turn(X, -30.0)), ("Leg", turn(X, 60.0)), ("Foot", turn(X, -30.0))],
    );
    let clip = baked(&plain.skeleton, "shuffle", 2.0, |seconds, pose| {
        *pose = crouch.clone();
        pose[1].translation.z = 0.1 * (1.0 - (std::f64::consts::PI * seconds).cos()) as f32 / 2.0;
    });
    let made = Retargeter::cleaner(plain.actor()).unwrap().clip(&clip, ..).unwrap();
    for pose in plain.frames(&made) {
        assert_under!(
            (plain.place(&pose, "LeftFoot") - plain.place(&crouch, "LeftFoot")).xz().norm(),
            1e-3
        );
    }
}

#[test]
fn cleaning_stops_a_skate_and_keeps_the_travel() {
    for (pace, sunk) in [(1.3, 0.0), (0.8, 0.05)] {
        let skater = strolling(pace, 0.0);
        let given =
            baked(&skater.skeleton, "sunk", skater.clips[0].duration().into(), |seconds, pose| {
                skater.clips[0].sample(seconds as f32, pose);
                pose[0].translation.y -= sunk;
            });
        let mut cleaner = Retargeter::cleaner(skater.actor()).unwrap();
        let made = cleaner.clip(&given, ..).unwrap();
        let [before, after] =
            [&given, &made].map(|it| Trail::of(&skater, it, Vector::zeros()).measure());
        assert!(
            before.slip > 0.1 && after.stances >= 4 && after.slip < 0.005 && after.depth < 0.002,
            "{before:?} {after:?}"
        );
        let figures = cleaner.figures().unwrap();
        assert!(figures.source.slide > 0.1 && figures.result.slide < 0.005, "{figures:?}");
        assert_abs_diff_eq!(figures.source.penetration, before.depth, epsilon = 0.01);
        let [theirs, ours] = [&given, &made]
            .map(|it| skater.frames(it))
            .map(|it| skater.at(it.last().unwrap(), 0) - skater.at(&it[0], 0));
        assert_under!((theirs - ours).norm(), 0.01);
    }
}
