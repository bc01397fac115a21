//! Skeletons, spaces and reach.

use approx::assert_abs_diff_eq;
use ik::{
    Ccd, Dls, Joint, Limit, Placement, Pose, Real, Skeleton, Transform, TwoBone,
    nalgebra::Point3,
    smooth::{Decay, Rate, lerp},
};
use support::{Random, Rig, Vector, X, Y, degrees_apart, rigs, world};

use crate::assert_near;

fn any_local(random: &mut Random) -> Transform<f64> {
    let scale = Vector::from_fn(|_, _| random.between(0.5, 2.0) * random.pick(&[1.0, -1.0]));
    Transform { translation: random.direction(), rotation: random.rotation(), scale }
}

/// Thirty joints with two roots, in which parents come after their children.
fn tangle(random: &mut Random) -> Skeleton<f64> {
    let joints = (0..30).map(|index| {
        let parent = (index < 28).then(|| index + 1 + random.below(29 - index));
        Joint::new("", parent, any_local(random))
    });
    Skeleton::new(joints).unwrap()
}

#[test]
fn model_transforms_match_matrices_in_any_order_and_scale() {
    let skeleton = tangle(&mut Random::new(1));
    let (pose, mut model) = (skeleton.rest_pose(), Vec::new());
    skeleton.model_pose(&pose, &mut model);
    for (joint, whole) in model.into_iter().enumerate() {
        let expected = world(&skeleton, &pose, joint);
        for actual in [whole, skeleton.model_transform(&pose, joint)] {
            assert_near(actual.point(X + Y).coords, expected.point(X + Y), 1e-10);
            assert_near(
                actual.matrix().transform_point(&Y.into()).coords,
                expected.point(Y),
                1e-10,
            );
            assert_near(actual.inverse_point(expected.point(Y)).unwrap().coords, Y, 1e-8);
            assert!(degrees_apart(actual.rotation(), expected.rotation()) < 1e-9);
        }
    }
}

#[test]
fn a_batch_of_model_poses_has_the_bits_of_single_ones() {
    fn check<T: Real>(random: &mut Random) {
        let skeleton = tangle(random).cast::<T>().unwrap();
        // Only some lanes have mirrors, and some poses are left over.
        let pose = |index| {
            let locals = (0..30).map(|_| any_local(random));
            let plain = |it: Transform<f64>| Transform { scale: it.scale.abs(), ..it };
            locals.map(|it| if index % 20 == 3 { it } else { plain(it) }.cast()).collect()
        };
        let poses: Vec<Pose<T>> = (0..53).map(pose).collect();
        let (mut one, mut all) = (Vec::new(), vec![Default::default(); 5000]);
        skeleton.model_pose_batch(&poses, &mut all);
        assert_eq!(all.len(), 53 * 30);
        for (pose, model) in poses.iter().zip(all.chunks(30)) {
            skeleton.model_pose(pose, &mut one);
            assert_eq!(one, model);
        }
        Skeleton::new([]).unwrap().model_pose_batch(&poses, &mut all);
        assert_eq!(all, []);
    }
    check::<f32>(&mut Random::new(3));
    check::<f64>(&mut Random::new(4));
}

#[test]
fn a_placement_is_one_more_parent() {
    let mut random = Random::new(2);
    let character = Transform {
        translation: X * 1e4,
        rotation: random.rotation(),
        scale: Vector::new(2.0, -2.0, 2.0),
    };
    let placement =
        Placement::new(character.translation, character.rotation).with_scale(character.scale);
    let rig = rigs::leg().turned(0, random.rotation());
    let (in_world, in_model) = (rig.mounted(character).world(2), rig.world(2));
    let point: Point3<f32> = placement.point_to_model(in_world.position());
    assert_near(point.coords.cast(), in_model.position(), 1e-7);
    assert_near(placement.point_to_world(point).coords, in_world.position(), 1e-6);
    assert!(
        degrees_apart(placement.rotation_to_model(in_world.rotation()), in_model.rotation()) < 1e-9
    );
    assert!(
        degrees_apart(placement.rotation_to_world(in_model.rotation()), in_world.rotation()) < 1e-9
    );
    let way = Vector::new(0.3, -1.0, 2.0);
    let carried = placement.direction_to_world(in_model.point(way) - in_model.position());
    assert_near(carried, in_world.point(way) - in_world.position(), 1e-9);
}

#[test]
fn a_coordinate_is_read_and_set_even_past_half_a_turn() {
    let rest = Transform {
        rotation: support::turn(support::X, 90.0),
        ..Transform::from_translation([1.0, 0.0, 0.0])
    };
    let joint = |limit| Joint::<f64>::new("", None, rest).with_limit(limit);
    let hinge = joint(Limit::hinge([0.0, 0.0, 2.0], -0.1..=3.7));
    let slider = joint(Limit::slider([0.0, 3.0, 0.0], 0.0..=0.5));

    let turned = Transform { rotation: rest.rotation * support::turn(support::Z, 200.0), ..rest };
    assert_abs_diff_eq!(hinge.coordinate(&turned).unwrap().to_degrees(), 200.0, epsilon = 1e-9);
    assert!(
        degrees_apart(hinge.local_at(200_f64.to_radians()).unwrap().rotation, turned.rotation)
            < 1e-9
    );
    let slid = Transform { translation: Vector::new(1.0, 0.0, 0.25), ..rest };
    assert_abs_diff_eq!(slider.coordinate(&slid).unwrap(), 0.25, epsilon = 1e-12);

    let ball = joint(Limit::Unlimited);
    assert_eq!((ball.coordinate(&turned), ball.local_at(1.0)), (None, None));
    let middle = Skeleton::new([hinge, slider, ball]).unwrap().middle_pose();
    assert_abs_diff_eq!(middle[0].rotation.angle_to(&rest.rotation), 1.8, epsilon = 1e-9);
    assert_near(middle[1].translation, slid.translation, 1e-12);
    assert_eq!(middle[2], rest);
}

#[test]
fn reach_has_a_blind_zone_where_one_bone_outweighs_the_rest() {
    let reach = |rig: Rig| {
        rig.skeleton::<f64>()
            .reach(&rig.input(), 0, rig.find("tip"))
            .map(|it| [it.nearest(), it.farthest()])
            .unwrap()
    };
    let doubled =
        rigs::leg().mounted(Transform { scale: Vector::repeat(-2.0), ..Default::default() });
    assert_abs_diff_eq!(reach(doubled)[..], [0.1, 1.7], epsilon = 1e-12);
    assert_abs_diff_eq!(reach(rigs::rope(3))[..], [0.0, 3.0]);
    assert_abs_diff_eq!(
        reach(rigs::leg().limited(1, Limit::slider(Y, -0.02..=0.01)))[..],
        [0.03, 0.87],
        epsilon = 1e-12
    );
    assert_eq!(reach(rigs::leg().limited(0, Limit::Free)), [0.0, f64::INFINITY]);
}

#[test]
fn set_up_errors_name_the_joint_and_the_cause() {
    let joint = |name, parent| Joint::<f32>::new(name, parent, Transform::identity());
    let words = |joints: &[Joint]| Skeleton::new(joints.to_vec()).unwrap_err().to_string();
    assert_eq!(
        words(&[joint("a", Some(1)), joint("b", Some(0))]),
        r#"joint "a": it is its own ancestor"#
    );
    assert_eq!(words(&[joint("a", Some(1))]), r#"joint "a": its parent is not in the skeleton"#);
    assert!(words(&[joint("a", None).with_stiffness(f32::NAN)]).contains("stiffness"));
    assert!(
        words(&[joint("a", None).with_limit(Limit::hinge([0.0; 3], 0.0..=1.0))]).contains("axis")
    );
    assert!(
        words(&[joint("a", None).with_limit(Limit::hinge([1.0; 3], 1.0..=0.0))])
            .contains("backward")
    );

    assert!(
        words(&[joint("a", None).with_limit(Limit::hinge([1.0; 3], 0.0..=150.0))])
            .contains("degrees")
    );

    let leg = rigs::leg().skeleton::<f32>();
    assert_eq!(
        Ccd::new(&leg, 2, 0).unwrap_err().to_string(),
        r#"joint "j0" is not below "tip" in the skeleton"#
    );
    assert_eq!(
        Ccd::new(&leg, 0, 3).unwrap_err().to_string(),
        "there is no joint 3: the skeleton has 3"
    );
    assert!(TwoBone::new(&leg, 0, 0, 2).is_err() && TwoBone::new(&leg, 0, 2, 1).is_err());
    assert_eq!(
        Dls::new(&leg, 0, &[]).unwrap_err().to_string(),
        "0 tips given, but 1 to 256 are needed"
    );
}

#[test]
fn each_part_of_a_transform_is_smoothed_by_itself() {
    let to = Transform {
        translation: X * 4.0,
        rotation: support::turn(Y, 120.0),
        scale: Vector::repeat(5.0),
    };
    let decayed = Decay::new(Transform::identity(), Rate::half_life(1.0)).update(to, 2.0);
    for got in [decayed, lerp(Transform::identity(), to, 0.75)] {
        assert_near(got.translation, X * 3.0, 1e-12);
        assert_near(got.scale, Vector::repeat(4.0), 1e-12);
        assert!(degrees_apart(got.rotation, support::turn(Y, 90.0)) < 1e-10);
    }
}
