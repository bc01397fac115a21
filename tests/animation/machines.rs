//! State machines and layers, on a pole of three joints.

use ik::smooth::{Easing, Track};
use ik_anim::{Event, Mask, Morph, graph::*};

use super::*;

const FADES: [Fade; 3] = [Fade::Smooth, Fade::Frozen, Fade::Inertialized];

fn held(name: &str, degrees: f64) -> Clip<f64> {
    baked(&pole(3), name, 1.0, |_, pose| {
        pose.iter_mut().for_each(|it| it.rotation = turn(Z, degrees))
    })
}

/// Three sways of different axes and lengths, as smooth curves.
fn sways() -> Vec<Clip<f64>> {
    let sway = |(name, axis, seconds): (&str, Vector, f64)| {
        let mut baker = Baker::new(&pole(3).rest_pose(), 4000.0);
        for frame in 0..=(4000.0 * seconds) as usize {
            let wave = (frame as f64 / 4000.0 / seconds * std::f64::consts::TAU).sin();
            baker.push(
                &[Transform::new(Y + axis * 0.2 * wave, turn(axis, 25.0 + 20.0 * wave), [1.0; 3]);
                    3],
            );
        }
        baker.finish(name)
    };
    [("0", X, 1.0), ("1", Z, 1.5), ("2", Z - X, 0.75)].map(sway).into()
}

fn start(clips: Vec<Clip<f64>>, layers: impl IntoIterator<Item = Layer>) -> Animator<f64> {
    let skeleton = pole(3);
    let builder = Graph::builder(&skeleton, clips).parameter(Parameter::new("p", 0.0));
    let builder = builder.morphs(&[Morph::new("smile", "", 0.25)]);
    let mut animator =
        Animator::new(&layers.into_iter().fold(builder, GraphBuilder::layer).build().unwrap());
    animator.update(0.0, &mut []);
    animator
}

/// A state for each of three clips, which the parameter picks by its number.
fn switch(shape: impl Fn(Transition) -> Transition) -> Layer {
    ["0", "1", "2"].into_iter().zip(0..).fold(Layer::new("base"), |layer, (name, number)| {
        let transition =
            Transition::from_any(name, 0.5).when(Condition::equals("p", number.into()));
        layer.state(State::new(name, Tree::clip(name))).transition(shape(transition))
    })
}

fn degrees(animator: &mut Animator<f64>, dt: f64) -> [f64; 3] {
    let mut pose = [Transform::identity(); 3];
    animator.update(dt, &mut pose);
    pose.map(|local| local.rotation.scaled_axis().z.to_degrees())
}

/// The largest change from frame to frame in the tip's position, and in its velocity.
fn jumps(mut animator: Animator<f64>, orders: &[(f64, f64)], fps: f64) -> [f64; 2] {
    let (skeleton, mut pose) = (pole(3), pole(3).rest_pose());
    let tip = |frame: usize| {
        let due = orders.iter().rfind(|(time, _)| *time <= frame as f64 / fps);
        animator.set(0, due.map_or(0.0, |it| it.1));
        animator.update(1.0 / fps, &mut pose);
        world(&skeleton, &pose, 2).point(Y)
    };
    let tips: Vec<_> = (0..(2.0 * fps) as usize).map(tip).collect();
    let steps = tips.windows(2).map(|it| (it[1] - it[0]).norm());
    let kicks = tips.windows(3).map(|it| (it[2] - 2.0 * it[1] + it[0]).norm() * fps);
    [steps.fold(0.0, f64::max), kicks.fold(0.0, f64::max)]
}

#[test]
fn a_transition_is_continuous_however_often_it_is_interrupted() {
    // At four times the frame rate, a true jump stays as it is, and all else shrinks to a quarter.
    let shrinking = |animator: Animator<f64>, orders: &[(f64, f64)]| {
        let [coarse, fine] = [120.0, 480.0].map(|fps| jumps(animator.clone(), orders, fps));
        [0, 1].map(|it| fine[it] / coarse[it])
    };
    let restless: Vec<_> =
        (1..12).map(|it| (0.3 + f64::from(it) * 0.075, f64::from(it % 3))).collect();
    let clips = sways();
    for orders in
        [&[(0.4, 1.0)][..], &[(0.4, 1.0), (0.6, 2.0)], &[(0.4, 1.0), (0.5, 0.0)], &restless]
    {
        for fade in FADES {
            let [position, velocity] =
                shrinking(start(clips.clone(), [switch(|it| it.fade(fade))]), orders);
            assert_under!(position, 0.3, (fade, orders));
            // A pose that freezes stops dead, by design.
            assert!((velocity < 0.35) != (fade == Fade::Frozen), "{fade:?} {orders:?}: {velocity}");
        }
    }
    let cut = Transition::new("0", "1", 0.0).when(Condition::above("p", 0.0));
    let layer = Layer::new("cut")
        .state(State::new("0", Tree::clip("0")))
        .state(State::new("1", Tree::clip("1")));
    assert!(shrinking(start(clips, [layer.transition(cut)]), &[(0.4, 1.0)])[0] > 0.9);
}

#[test]
fn a_transition_follows_its_curve_and_ends_in_the_new_state() {
    for fade in FADES {
        for (easing, share) in [(Easing::Linear, 0.25), (Easing::SmoothStep, 0.15625)] {
            let clips = vec![held("0", 0.0), held("1", 8.0), held("2", 0.0)];
            let mut animator = start(clips, [switch(|it| it.fade(fade).easing(easing))]);
            animator.set(0, 1.0);
            assert_abs_diff_eq!(degrees(&mut animator, 0.125)[0], 8.0 * share, epsilon = 0.01);
            assert!(animator.is_in_transition(0) && animator.state(0) == 1);
            assert_abs_diff_eq!(degrees(&mut animator, 0.375)[0], 8.0, epsilon = 1e-9);
            assert!(!animator.is_in_transition(0));
        }
    }
}

#[test]
fn a_transition_that_cannot_be_interrupted_is_waited_for() {
    let mut animator = start(sways(), [switch(|it| it.interruptible(false))]);
    let states = [1.0, 2.0, 2.0, 2.0, 2.0].map(|order| {
        animator.set(0, order);
        animator.update(0.125, &mut []);
        animator.state(0)
    });
    assert_eq!(states, [1, 1, 1, 1, 2]);
}

#[test]
fn a_state_that_plays_once_gives_its_events_and_then_gives_way() {
    let blow = held("blow", 9.0).with_events([Event::new("hit", 0.4), Event::new("end", 1.0)]);
    let layer = Layer::new("base")
        .state(State::new("blow", Tree::clip("blow")).once().speed(2.0))
        .state(State::new("rest", Tree::clip("rest")))
        .transition(Transition::new("blow", "rest", 0.25));
    let (mut animator, mut heard) = (start(vec![blow, held("rest", 0.0)], [layer]), Vec::new());
    for frame in 1..=16 {
        animator.update(0.0625, &mut []);
        heard.extend(animator.events().map(|it| (frame, it.name().to_owned())));
        assert_eq!(animator.state(0), usize::from(frame > 8));
    }
    assert_eq!(heard, [(4, "hit".into()), (9, "end".into())]);
}

#[test]
fn a_blend_gives_a_shared_event_once_and_loses_no_other() {
    let stepping = |name| held(name, 0.0).with_events([Event::new("step", 0.3)]);
    let clips = vec![stepping("0"), stepping("1").with_events([Event::new("wave", 0.6)])];
    for share in [0.1, 0.5, 0.9] {
        let line = Tree::line("p", [(0.0, Tree::clip("0")), (1.0, Tree::clip("1"))]).unwrap();
        let layer = Layer::new("base").state(State::new("both", line));
        let (mut animator, mut heard) = (start(clips.clone(), [layer]), Vec::new());
        animator.set(0, share);
        for _ in 0..16 {
            animator.update(0.125, &mut []);
            heard.extend(animator.events().map(|it| it.name().to_owned()));
        }
        assert_eq!(heard, ["step", "wave", "step", "wave"]);
    }
}

#[test]
fn a_game_can_play_a_state_again_and_start_afresh() {
    let blow = held("blow", 8.0).with_events([Event::new("hit", 0.1)]);
    let layer = Layer::new("base")
        .state(State::new("rest", Tree::clip("rest")))
        .state(State::new("blow", Tree::clip("blow")).once());
    // Clips that no tree names may share a name.
    let clips = vec![blow, held("rest", 0.0), held("motion", 0.0), held("motion", 0.0)];
    let mut animator = start(clips, [layer]);
    let layer = animator.graph().find_layer("base").unwrap();
    let state = animator.graph().layers()[layer].find_state("blow").unwrap();
    for expected in [4.0, 6.0] {
        animator.play(layer, state, Fade::Smooth, 0.5);
        let angle = degrees(&mut animator, 0.25)[0];
        assert!(angle >= expected - 0.01 && angle <= 8.01, "{angle}");
        assert_eq!(animator.events().count(), 1);
    }
    animator.set(0, 3.0);
    animator.reset();
    assert_eq!((degrees(&mut animator, 0.1)[0], animator.parameters()), (0.0, &[0.0][..]));
}

#[test]
fn layers_replace_or_add_through_their_masks() {
    let smiling =
        |clip: Clip<f64>, weight| clip.with_morphs([(0, Track::step([(0.0, weight)]).unwrap())]);
    let clips = vec![held("low", 10.0), smiling(held("high", 30.0), 0.75), held("higher", 34.0)];
    let only = |name: &str| Layer::new(name).state(State::new(name, Tree::clip(name)));
    let from = |top| Mask::none().with_branch(&pole(3), top, 1.0);
    let layers = [
        only("low"),
        only("high").mask(from(1)).weight("p"),
        only("higher").mask(from(2)).additive("low").weight(0.5),
    ];
    let mut animator = start(clips, layers);
    for (weight, expected, smile) in
        [(0.0, [10.0, 10.0, 22.0], 0.25), (0.5, [10.0, 20.0, 32.0], 0.5)]
    {
        animator.set(0, weight);
        assert_abs_diff_eq!(degrees(&mut animator, 0.1)[..], expected[..], epsilon = 1e-9);
        assert_eq!(animator.morphs(), [smile]);
    }
}

#[test]
fn trees_nest_and_share_their_weight() {
    let line = Tree::line("p", [(0.0, Tree::clip("0")), (4.0, Tree::clip("1"))]).unwrap();
    let tree = Tree::mix([(3.0.into(), line), ("p".into(), Tree::clip("2"))]);
    let mut animator = start(sways(), [Layer::new("base").state(State::new("all", tree))]);
    animator.set(0, 1.0);
    animator.update(0.1, &mut []);
    let mut playing: Vec<_> = animator
        .playing()
        .map(|it| (it.clip().name(), it.weight(), it.seconds() / it.clip().duration()))
        .collect();
    playing.sort_by_key(|it| it.0);
    assert_eq!(playing.iter().map(|it| it.1).collect::<Vec<_>>(), [0.5625, 0.1875, 0.25]);
    // One lap of the blend lasts the weighted mean of theirs.
    playing.iter().for_each(|it| assert_abs_diff_eq!(it.2, 0.1 / 1.03125, epsilon = 1e-9));
}

#[test]
fn a_graph_that_makes_no_sense_says_where() {
    let refusal = |layer: Layer| {
        Graph::builder(&pole(3), [held("a", 0.0)]).layer(layer).build().unwrap_err().to_string()
    };
    let with = |tree: Tree| Layer::new("arms").state(State::new("wave", tree));
    let deep = (0..70).fold(Tree::clip("a"), |tree, _| Tree::mix([(1.0.into(), tree)]));
    for (layer, words) in [
        (Layer::new("arms"), r#"layer "arms": there is no state"#),
        (with(Tree::clip("b")), r#"state "wave": there is no clip "b" among ["a"]"#),
        (with(Tree::clip("a")).weight("w"), r#"no parameter "w""#),
        (with(Tree::clip("a")).transition(Transition::from_any("wave", -1.0)), "cannot last -1"),
        (with(deep), "limit of 64"),
    ] {
        let found = refusal(layer);
        assert!(found.contains(words), "{found}");
    }
}

/// The most degrees that the first joint turns in a frame, at 120 frames a second.
fn fastest_turn(mut animator: Animator<f64>, parameter: impl Fn(f64) -> f64) -> f64 {
    let mut pose = pole(3).rest_pose();
    let rotation = |frame: u32| {
        animator.set(0, parameter(f64::from(frame) / 120.0));
        animator.update(1.0 / 120.0, &mut pose);
        pose[0].rotation
    };
    let rotations: Vec<_> = (0..360).map(rotation).collect();
    rotations.windows(2).map(|it| degrees_apart(it[0], it[1])).fold(0.0, f64::max)
}

#[test]
fn no_joint_jumps_as_two_poses_pass_half_a_turn_apart() {
    // The spin makes 3° a frame, where a flip would make up to 180°.
    let spin = |name: &str, way: f64| {
        baked(&pole(3), name, 1.0, |seconds, pose| {
            pose[0].rotation = turn(Z, 360.0 * way * seconds)
        })
    };
    let clips = || vec![spin("0", 1.0), held("1", 10.0), spin("2", -1.0)];
    for (fade, begins, to) in (FADES.into_iter())
        .flat_map(|fade| (0..20).map(move |it| (fade, f64::from(it) * 0.05, f64::from(1 + it % 2))))
    {
        let animator = start(clips(), [switch(|it| it.fade(fade))]);
        let fastest = fastest_turn(animator, |seconds| if seconds < begins { 0.0 } else { to });
        assert_under!(fastest, 15.0, (fade, begins));
    }
    let alone = |name, tree| Layer::new(name).state(State::new("only", tree));
    for other in ["1", "2"] {
        let mix = Tree::line("p", [(0.0, Tree::clip("0")), (1.0, Tree::clip(other))]).unwrap();
        assert_under!(fastest_turn(start(clips(), [alone("mix", mix)]), |_| 0.5), 15.0, other);
        let layers =
            [alone("below", Tree::clip("0")), alone("above", Tree::clip(other)).weight(0.5)];
        assert_under!(fastest_turn(start(clips(), layers), |_| 0.0), 15.0, other);
    }
}
