//! The optional features, and the traits that an engine expects.

use ik::{nalgebra::UnitQuaternion, *};
use support::{Random, Rig, X, rigs};

#[test]
fn glam_and_mint_give_the_pose_that_arrays_do() {
    let rig = Rig::chain([(X, Limit::Unlimited); 2]);
    let solved = |goal: Goal| rig.solve(support::solvers::Kind::TwoBone, goal).pose;
    let (at, side, turn) = ([1.0, 0.5, 0.2], [0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]);
    let expected = solved(
        Goal::at(at).pole_direction(side).rotation(UnitQuaternion::new_normalize(turn.into())),
    );

    let by_glam = Goal::at(glam::Vec3::from(at)).pole_direction(glam::Vec3::from(side));
    assert_eq!(solved(by_glam.rotation(glam::Quat::from_array(turn))), expected);
    let by_mint = Goal::at(mint::Point3::from(at)).pole_direction(mint::Vector3::from(side));
    let turn = UnitQuaternion::new_normalize(mint::Quaternion::from(turn).into());
    assert_eq!(solved(by_mint.rotation(turn)), expected);
}

#[test]
fn a_skeleton_and_a_pose_survive_serde() {
    let mut random = Random::new(1);
    let rig =
        Rig::chain((0..40).map(|_| (random.direction(), rigs::random_limit(&mut random, 1.0))));
    let both: (Skeleton, Pose) = (rig.skeleton(), rig.randomly_posed(&mut random, 1.0).input());
    assert_eq!(both, serde_json::from_str(&serde_json::to_string(&both).unwrap()).unwrap());
    assert_eq!(both, postcard::from_bytes(&postcard::to_stdvec(&both).unwrap()).unwrap());
}

#[test]
fn a_stored_skeleton_keeps_its_form_and_is_checked() {
    let stored = r#"[{
        "name": "knee", "parent": null, "stiffness": 0.5,
        "rest": {"translation": [0, 2, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
        "limit": {"Hinge": {"axis": [1, 0, 0], "range": [0, 2]}}
    }]"#;
    let knee = Joint::new("knee", None, Transform::from_translation([0.0, 2.0, 0.0]));
    let plain = Skeleton::<f32>::new([knee.with_stiffness(0.5)]).unwrap();
    let hinge = Limit::hinge([1.0, 0.0, 0.0], 0.0..=2.0);
    assert_eq!(plain.with_limits([(0, hinge)]).unwrap(), serde_json::from_str(stored).unwrap());
    assert!(plain.with_limits([(1, hinge)]).is_err());

    let looped = serde_json::from_str::<Skeleton>(&stored.replace("null", "0")).unwrap_err();
    assert!(looped.to_string().contains("its own ancestor"), "{looped}");
}

/// What a component of an engine's entities must be.
const _: () = {
    const fn shared<V: Send + Sync + std::fmt::Debug + 'static>() {}
    const fn error<V: Send + Sync + std::error::Error + 'static>() {}
    shared::<(Skeleton, Pose, Body, TwoBone, Ccd, Fabrik, FabrikTree, Dls, Aim, TwistBones, Report)>(
    );
    shared::<(feet::Planter, feet::Gait, feet::Crowd, whole_body::WholeBody, climb::Climber)>();
    shared::<(record::Recorder, record::Character, ik_formats::Rig, ik_scene::AnyScene)>();
    shared::<(ik_anim::graph::Animator, ik_anim::Skin, ik_anim::Retargeter, ik_scene::Player)>();
    error::<Error>();
    error::<smooth::TrackError>();
    error::<ik_anim::Error>();
    error::<ik_formats::Error>();
    error::<ik_scene::Error>();
    error::<ik_bake::Failure>();
};
