//! Planted feet that meet a riser, or the limit of an ankle.

use ik::{Limit, feet::Planter, nalgebra::UnitQuaternion};
use support::{Vector, Z, world};

use crate::{
    assert_under,
    character::{Character, ground},
    measures::{clearance, legs, most},
    slope,
};

#[test]
fn a_planted_foot_does_not_hop_up_a_riser_that_its_heel_turns_into() {
    let mut person = Character::person("Idle");
    let (height, ankle) = (|at: Vector| 0.15 * f64::from(at.x > 0.15), person.body.legs()[0].end());
    let frame = |frame: u16| {
        let (mut pose, gait) = (person.animated(), person.gait.clone());
        pose[ankle].rotation *=
            UnitQuaternion::from_euler_angles(0.0, -0.008 * f32::from(frame), 0.0);
        let motion = person.motion(&gait);
        _ = person.planter.update(&mut pose, motion, ground(height));
        person.shot(pose)
    };
    let shots: Vec<_> = (0..50).map(frame).collect();
    assert_under!(most(legs(&shots).map(|leg| leg.sole[1].y)), 0.005);
    assert_under!(most(legs(&shots).map(|leg| -clearance(leg, height))), 0.005);
}

#[test]
fn toes_bend_under_a_heel_that_the_ankle_s_limit_raises() {
    let (mut person, height) = (Character::person("Idle"), slope(25.0));
    let stiff = Limit::hinge([1.0, 0.0, 0.0], -0.35..=0.35);
    let ankles = person.body.legs().iter().map(|leg| (leg.end(), stiff));
    person.skeleton = person.skeleton.clone().with_limits(ankles).unwrap();
    person.planter = Planter::new(&person.skeleton, &person.body).unwrap();
    let shot = person.walk(2.0, height).pop().unwrap();
    for (leg, limb) in shot.legs.iter().zip(person.body.legs()) {
        assert_under!(0.02, leg.sole[0].y - height(leg.sole[0]));
        let toes = world(&person.skeleton, &shot.pose, limb.toe().unwrap()).direction(Z);
        assert_under!((toes.y.asin().to_degrees() - 25.0).abs(), 3.0);
    }
}
