//! Where root motion goes.

use ik_anim::{
    Travel,
    graph::{Animator, Graph, Layer, State, Tree},
};

use super::{builds::*, *};

fn heading(figure: &Figure, pose: &Pose, joint: usize) -> f64 {
    let ahead = world(&figure.skeleton, pose, joint).rotation() * Z;
    ahead.x.atan2(ahead.z).to_degrees()
}

#[test]
fn travel_and_turning_go_on_the_root_or_the_hips_or_nowhere() {
    let (walker, target) = (strolling(1.0, 40.0), Figure::built(&person(ODD)));
    let mut retargeter = Retargeter::new(walker.actor(), target.actor()).unwrap();
    let [auto, root, hips, in_place] = [Travel::Auto, Travel::Root, Travel::Hips, Travel::InPlace]
        .map(|travel| {
            retargeter.set_travel(travel);
            target.frames(&retargeter.clip(&walker.clips[0], ..).unwrap())
        });
    assert_eq!(auto, root);
    for frame in 0..root.len() {
        let pelvis = target.at(&hips[frame], 1);
        assert_under!(
            (target.place(&root[frame], "LeftToe") - target.place(&hips[frame], "LeftToe")).norm(),
            1e-4
        );
        assert_under!((target.at(&root[frame], 0) - (pelvis - Y * pelvis.y)).norm(), 0.04, frame);
        assert_abs_diff_eq!(
            heading(&target, &root[frame], 0),
            40.0 * frame as f64 / 60.0,
            epsilon = 10.0
        );
        assert_eq!([hips[frame][0], in_place[frame][0]], [Transform::identity(); 2]);
        assert_under!(target.at(&in_place[frame], 1).xz().norm(), 0.04, frame);
        assert_under!(heading(&target, &in_place[frame], 1).abs(), 15.0, frame);
    }
    retargeter = Retargeter::new(target.actor(), walker.actor()).unwrap();
    retargeter.set_travel(Travel::Root);
    assert!(
        retargeter
            .clip(&Clip::<f32>::new("none", []), ..)
            .unwrap_err()
            .to_string()
            .contains("no joint above its hips")
    );
}

#[test]
fn each_clip_is_judged_by_where_its_own_travel_is() {
    let (plain, target) = (Figure::built(&person(USUAL)), Figure::built(&person(ODD)));
    let gliding = |joint: usize| {
        baked(&plain.skeleton, "glide", 1.0, |seconds, pose| {
            pose[joint].translation.z = 2.0 * seconds as f32
        })
    };
    let source = Figure { clips: vec![gliding(0), gliding(1)], ..plain.clone() };
    let mut retargeter = Retargeter::new(source.actor(), target.actor()).unwrap();
    retargeter.set_travel(Travel::InPlace);
    retargeter.set_plants_feet(false);
    for clip in &source.clips {
        let last = sampled(&target.skeleton, &retargeter.clip(clip, ..).unwrap(), 1.0);
        assert_under!(target.place(&last, "Hips").xz().norm(), 1e-4);
    }
}

#[test]
fn an_animators_velocity_and_turning_give_back_the_clip() {
    let walker = strolling(1.0, 70.0);
    let layer = Layer::new("legs").state(State::new("curve", Tree::clip("stroll")));
    let graph =
        Graph::builder(&walker.skeleton, walker.clips.clone()).layer(layer).feet(&walker.body);
    let (mut animator, mut pose) =
        (Animator::new(&graph.turning().build().unwrap()), walker.skeleton.rest_pose());
    animator.update(0.0, &mut pose);
    // The clip may begin anywhere in its cycle, so the character starts where that has it.
    let given = |animator: &Animator| {
        sampled(&walker.skeleton, &walker.clips[0], animator.gait().unwrap().1)
    };
    let mut yaw = heading(&walker, &given(&animator), 0) - heading(&walker, &pose, 0);
    let mut at = walker.at(&given(&animator), 0) - turn(Y, yaw) * walker.at(&pose, 0);
    let (toe, first) = (walker.joint("toe_l"), yaw);
    for _ in 0..60 {
        animator.update(1.0 / 60.0, &mut pose);
        yaw += animator.turn_rate().to_degrees() / 60.0;
        at += turn(Y, yaw) * animator.velocity() / 60.0;
        assert_under!(
            (at + turn(Y, yaw) * walker.at(&pose, toe) - walker.at(&given(&animator), toe)).norm(),
            0.03
        );
        assert_under!(heading(&walker, &pose, 0).abs(), 15.0);
    }
    assert_abs_diff_eq!(yaw - first, 70.0, epsilon = 10.0);
}
