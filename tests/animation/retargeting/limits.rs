//! Targets that have limits.

use ik::Limit;
use support::rigs::humanoid_robot;

use super::{builds::*, *};

/// A hinge's angle, and how far it is turned off its axis.
fn hinge_angles(joint: &Joint, local: &Transform) -> Option<([f64; 2], [f64; 2])> {
    let Limit::Hinge { axis, range, .. } = joint.limit() else { return None };
    let (motion, axis) =
        ((joint.rest().rotation.inverse() * local.rotation).scaled_axis(), axis.normalize());
    Some(([motion.dot(&axis), motion.cross(&axis).norm()].map(f64::from), range.map(f64::from)))
}

#[test]
fn a_robot_keeps_to_its_ranges_and_speeds_on_planted_feet() {
    let (walker, robot) = (strolling(1.0, 25.0), Figure::built(&humanoid_robot()));
    for (speed, is_slow) in [(20.0, false), (2.0, true)] {
        let speeds: Vec<_> =
            (0..robot.skeleton.joints().len()).map(|joint| (joint, speed)).collect();
        let mut retargeter =
            Retargeter::new(walker.actor(), robot.actor().top_speeds(&speeds)).unwrap();
        let frames = robot.frames(&retargeter.clip(&walker.clips[0], ..).unwrap());
        for (index, joint) in robot.skeleton.joints().iter().enumerate() {
            let all: Vec<_> =
                frames.iter().filter_map(|pose| hinge_angles(joint, &pose[index])).collect();
            let is_legal = |&([angle, off], [low, high]): &([f64; 2], [f64; 2])| {
                off < 1e-4 && (low - 1e-4..high + 1e-4).contains(&angle)
            };
            assert!(all.iter().all(is_legal), "{}", joint.name());
            all.windows(2).for_each(|it| {
                assert_under!((it[1].0[0] - it[0].0[0]).abs() * 60.0, speed, joint.name())
            });
        }
        assert_eq!(retargeter.figures().unwrap().at_top_speed.unwrap() > 0.1, is_slow);
        let ankles: Vec<_> =
            frames.iter().map(|pose| robot.place(pose, "Left_ankle_roll")).collect();
        let still = ankles.windows(2).filter(|it| (it[1] - it[0]).norm() < 1e-4).count();
        assert!(is_slow || still > frames.len() * 45 / 100, "{still} of {}", frames.len());
    }
}

#[test]
fn a_robot_is_posed_with_no_allocation() {
    let (walker, robot) = (strolling(1.0, 0.0), Figure::built(&humanoid_robot()));
    let (mut retargeter, mut pose) =
        (Retargeter::new(walker.actor(), robot.actor()).unwrap(), robot.skeleton.rest_pose());
    let frames = walker.frames(&walker.clips[0]);
    let counted =
        allocation_counter::measure(|| frames.iter().for_each(|it| retargeter.pose(it, &mut pose)));
    assert!(counted.count_total == 0 && robot.place(&pose, "pelvis").z > 1.0);
}

#[test]
fn a_limited_elbow_stops_there_and_says_so() {
    let (source, rig) = (Figure::built(&person(USUAL)), person(ODD));
    let elbow = rig.find("LeftForeArm");
    let target = Figure::built(&rig.limited(elbow, support::rigs::hinge(-Y, 0.0, 60.0)));
    let clip = baked(&source.skeleton, "bend", 1.0, |seconds, pose| {
        *pose = source.posed(None, &[("ForeArm", turn(Y, -100.0 * seconds))])
    });
    let mut retargeter = Retargeter::new(source.actor(), target.actor()).unwrap();
    let pose = sampled(&target.skeleton, &retargeter.clip(&clip, ..).unwrap(), 1.0);
    assert_under!(degrees_apart(pose[elbow].rotation.cast(), turn(Y, -60.0)), 0.1);
    assert_abs_diff_eq!(retargeter.figures().unwrap().at_a_stop.unwrap(), 0.4, epsilon = 0.05);
}
