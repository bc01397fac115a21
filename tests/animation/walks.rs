//! Walks of different lengths in one blend, and the planter that follows it.

use allocation_counter::measure;
use ik::{Placement, feet::Planter, ground::HeightFunction, nalgebra::Matrix4};
use ik_anim::{Binding, Compressor, Mesh, Skin, graph::*};

use super::{footprints::Trail, *};

/// The walk again: two strides to a loop, slower, and beginning on the other foot.
fn stroll() -> Clip {
    let walk = PERSON.clip("Walk");
    let stride = f64::from(walk.duration());
    baked(&PERSON.skeleton, "Stroll", 3.0, |seconds, pose| {
        walk.sample(walk.wrap((seconds / 1.5 + 0.45) * stride).1, pose)
    })
}

fn animator(clips: impl Into<Vec<Clip>>, layer: Layer, has_feet: bool) -> Animator {
    let graph = Graph::builder(&PERSON.skeleton, clips.into()).layer(layer);
    let graph = graph.parameter(Parameter::new("speed", 0.0).smooth_time(0.3));
    Animator::new(&if has_feet { graph.feet(&PERSON.body) } else { graph }.build().unwrap())
}

#[test]
fn walks_of_different_lengths_blend_in_step() {
    let mix = Tree::mix(["Walk", "Stroll"].map(|name| (1.0.into(), Tree::clip(name))));
    let layer = Layer::new("legs").state(State::new("move", mix));
    // They are one motion, so in step the two clips have the same pose.
    let disagreement = |has_feet: bool| {
        let mut animator =
            animator([PERSON.clip("Walk").clone(), stroll()], layer.clone(), has_feet);
        let ankle = |it: Playing| {
            PERSON.at(
                &sampled(&PERSON.skeleton, it.clip(), it.seconds().into()),
                PERSON.body.legs()[0].end(),
            )
        };
        let frame = |_| {
            animator.update(1.0 / 30.0, &mut []);
            let ankles: Vec<_> = animator.playing().map(ankle).collect();
            (ankles[0] - ankles[1]).norm()
        };
        (0..150).map(frame).fold(0.0, f64::max)
    };
    assert_under!(disagreement(true), 0.03);
    assert!(disagreement(false) > 0.4);
}

#[test]
fn the_layer_that_has_the_legs_sets_the_pace() {
    let walking = |name, speed: f64| {
        Layer::new(name).state(State::new("walk", Tree::clip("Walk")).speed(speed))
    };
    let speed_of = |layers: &[Layer]| {
        let graph = Graph::builder(&PERSON.skeleton, [PERSON.clip("Walk").clone()]);
        let graph = layers.iter().cloned().fold(graph, GraphBuilder::layer).feet(&PERSON.body);
        let mut animator = Animator::new(&graph.build().unwrap());
        animator.update(0.1, &mut []);
        animator.velocity().norm()
    };
    let (alone, arms) = (speed_of(&[walking("legs", 1.0)]), ik_anim::Mask::none());
    assert!(alone > 0.5);
    for layers in [
        [walking("hidden", 0.0), walking("legs", 1.0)],
        [walking("legs", 1.0), walking("off", 3.0).weight(0.0)],
        [walking("legs", 1.0), walking("arms", 3.0).mask(arms)],
    ] {
        assert_abs_diff_eq!(speed_of(&layers), alone, epsilon = 1e-6);
    }
}

fn locomotion(fade: Fade) -> Layer {
    let moving =
        Tree::line("speed", [(1.1, Tree::clip("Walk")), (3.0, Tree::clip("Run"))]).unwrap();
    Layer::new("legs")
        .state(State::new("idle", Tree::clip("Idle")))
        .state(State::new("move", moving))
        .transition(
            Transition::new("idle", "move", 0.4).when(Condition::above("speed", 0.1)).fade(fade),
        )
        .transition(
            Transition::new("move", "idle", 0.5).when(Condition::at_most("speed", 0.1)).fade(fade),
        )
}

fn wanted_speed(frame: usize) -> f64 {
    [0.0, 1.1, 1.1, 2.0, 2.0, 3.0, 3.0, 1.1, 1.1, 0.0, 0.0][frame / 60]
}

#[test]
fn planted_feet_hold_from_idle_to_a_run_and_back() {
    let mut animator = animator(PERSON.clips.clone(), locomotion(Fade::Smooth), true);
    let mut planter = Planter::new(&PERSON.skeleton, &PERSON.body).unwrap();
    let (mut at, mut pose, mut trail) =
        (Vector::zeros(), PERSON.skeleton.rest_pose(), Trail::default());
    for frame in 0..660 {
        animator.set(0, wanted_speed(frame));
        animator.update(1.0 / 60.0, &mut pose);
        at += animator.velocity() / 60.0;
        _ = planter.update(
            &mut pose,
            animator.motion(Placement::at(at)),
            HeightFunction::new(Y, |_| 0.0),
        );
        trail.push(&PERSON, &pose, at, |leg| planter.feet().nth(leg).map(|it| it.is_planted()));
        if frame % 120 == 59 && wanted_speed(frame) != 2.0 {
            assert_abs_diff_eq!(animator.velocity().z, wanted_speed(frame), epsilon = 0.05);
        }
    }
    let measures = trail.measure();
    assert!(measures.stances > 15, "{measures:?}");
    // As it comes to a stop, the planter takes no step for less than this.
    assert_under!(measures.slip, 0.02, measures);
    assert_under!(measures.depth, 0.01, measures);
}

#[test]
fn a_frame_does_not_allocate() {
    let compressor = Compressor::new(&PERSON.skeleton);
    let mut clips = PERSON.clips.clone();
    clips[0] = compressor.compress(&clips[0]).unwrap().clip;
    let binding = Binding::new(Some(3), Matrix4::identity());
    let mesh = Mesh::rigid(vec![Default::default(); 3], None, vec![[0, 1, 2]], binding).unwrap();
    let (mut pose, mut model, mut skin) =
        (PERSON.skeleton.rest_pose(), Vec::new(), Skin::default());
    PERSON.skeleton.model_pose(&pose, &mut model);
    skin.update(&mesh, &model, &[], &Matrix4::identity());
    for fade in [Fade::Smooth, Fade::Frozen, Fade::Inertialized] {
        let mut animator = animator(clips.clone(), locomotion(fade), true);
        let counted = measure(|| {
            for frame in 0..120 {
                animator.set(0, wanted_speed(frame * 77 % 660));
                animator.update(1.0 / 60.0, &mut pose);
                _ = std::hint::black_box((
                    animator.events().count(),
                    animator.motion(Placement::default()),
                ));
                PERSON.skeleton.model_pose(&pose, &mut model);
                skin.update(&mesh, &model, animator.morphs(), &Matrix4::identity());
            }
        });
        assert_eq!(counted.count_total, 0, "{fade:?}");
    }
}
