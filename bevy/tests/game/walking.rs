//! Feet under a player, on a platform, and with no clip.

use bevy::math::bounding::Aabb3d;

use super::{
    measures::{Frame, Leg, Measures, tail},
    *,
};

/// The 99th percentile and the worst of each measure that a walk may have on stairs, in percent of a leg.
const LIMITS: [(&str, [f32; 2]); 9] = [
    ("sink", [2.0, 9.0]),
    ("hover", [1.5, 6.0]),
    ("float", [1.5, 14.0]),
    ("skid", [24.0, 85.0]),
    ("jolt", [4.5, 30.0]),
    ("bump", [0.6, 3.0]),
    ("cross", [0.1, 6.0]),
    ("sag", [27.0, 38.0]),
    ("lean", [12.0, 13.0]),
];

/// A file, its idle and its walk, and the names of its left leg's joints and of its right's.
struct Biped<'a> {
    file: &'a str,
    clips: [&'a str; 2],
    legs: [[&'a str; 4]; 2],
}

const BUILT_IN: Biped = Biped {
    file: PERSON,
    clips: ["Idle", "Walk"],
    legs: [["hip_l", "knee_l", "foot_l", "toe_l"], ["hip_r", "knee_r", "foot_r", "toe_r"]],
};

impl Game {
    /// Gives the idle and the walk these weights. The twin gets the same, so that the two stay in step.
    fn blend(&mut self, character: Entity, nodes: [AnimationNodeIndex; 2], walking: f32) {
        let player = self.player(character);
        let mut player = self.entity(player).into_mut::<AnimationPlayer>().unwrap();
        nodes
            .into_iter()
            .zip([1.0 - walking, walking])
            .for_each(|(node, weight)| _ = player.play(node).repeat().set_weight(weight));
    }

    fn node(&self, character: Entity, file: &str, clip: &str) -> AnimationNodeIndex {
        let world = self.0.world();
        let gltf = world.resource::<AssetServer>().load::<Gltf>(file.to_owned());
        let wanted = &world.resource::<Assets<Gltf>>().get(&gltf).unwrap().named_animations[clip];
        let graph = world
            .resource::<Assets<AnimationGraph>>()
            .get(world.get::<AnimationGraphHandle>(self.player(character)).unwrap())
            .unwrap();
        graph.nodes().find(|&it| matches!(&graph[it].node_type, AnimationNodeType::Clip(clip) if clip == wanted)).unwrap()
    }
}

/// A player who starts, stops and turns at random on a ridge of stairs that goes up and down along Z. Each step is 0.18 of a leg high, and twice as deep.
fn play_on_stairs(biped: &Biped, seed: u64, has_ik: bool, measures: &mut Measures) {
    let (mut game, mut random) = (Game::new(), oorandom::Rand32::new(seed));
    let [hero, twin, walker] = [(); 3].map(|()| game.spawn(biped.file, Some(biped.clips[1]), ()));
    let joints =
        [hero, twin, walker].map(|it| biped.legs.map(|leg| leg.map(|name| game.joint(it, name))));
    let [hip, knee, ankle, _] = joints[0][0].map(|it| game.placed(it).translation());
    let (leg, nodes) = (
        hip.distance(knee) + knee.distance(ankle),
        biped.clips.map(|it| game.node(hero, biped.file, it)),
    );
    let height = |z: f32| 0.18 * (16.0 - (z / 0.36).floor().abs().min(16.0));
    let tread = |index: i8| {
        Aabb3d::from_min_max(
            Vec3::new(-50.0, -1.0, 0.36 * f32::from(index)),
            Vec3::new(50.0, height(0.36 * (f32::from(index) + 0.5)), 0.36 * f32::from(index + 1)),
        )
    };
    let boxes: Vec<_> = (-16..16)
        .map(tread)
        .chain([Aabb3d::new(Vec3::NEG_Y, Vec3::new(50.0, 1.0, 50.0))])
        .collect();
    boxes.iter().for_each(|it| _ = game.block(Vec3::from(it.min) * leg, Vec3::from(it.max) * leg));

    // The character's own capsule is in the way of every ray.
    let capsule = (Collider::capsule(0.35 * leg, leg), Transform::from_xyz(0.0, leg, 0.0));
    game.entity(hero).insert((PlantFeet::default(), RigidBody::Kinematic)).with_child(capsule);
    game.run(0.1);
    let top_speed = game.0.world().get::<IkState>(hero).unwrap().clip_speed().unwrap() / leg;
    let (state, rest) = game
        .0
        .world()
        .get::<IkState>(hero)
        .map(|it| (it.skeleton(), it.skeleton().rest_pose()))
        .unwrap();
    let thickness = [2, 3].map(|it| {
        state.model_transform(&rest, state.find(biped.legs[0][it]).unwrap()).position().y / leg
    });
    game.entity(hero).get_mut::<PlantFeet>().unwrap().weight = f32::from(has_ik);
    for character in [hero, twin, walker] {
        let player = game.player(character);
        game.entity(player).get_mut::<AnimationPlayer>().unwrap().stop_all();
    }

    let (mut at, mut heading, mut walking, mut frames) =
        (Vec3::Z * -3.4, 0.0_f32, 0.0_f32, Vec::new());
    let mut last_walk = None;
    for _ in 0..16 {
        let (is_walking, turning) = (
            random.rand_float() < 0.75,
            (random.rand_float() - 0.5) * 4.0 * f32::from(random.rand_float() < 0.5),
        );
        for _ in 0..random.rand_range(30..120) {
            walking += (f32::from(is_walking) - walking).clamp(-DT / 0.3, DT / 0.3);
            heading += turning * DT;
            at += Quat::from_rotation_y(heading) * Vec3::Z * top_speed * walking * DT;
            heading += if at.z.abs() > 5.5 && at.z * heading.cos() > 0.0 { 3.0 * DT } else { 0.0 };
            for (character, floor) in [(hero, height(at.z)), (twin, 0.0)] {
                game.entity(character).insert(
                    Transform::from_translation(at.with_y(floor) * leg)
                        .with_rotation(Quat::from_rotation_y(heading)),
                );
                game.blend(character, nodes, walking);
            }
            game.blend(walker, nodes, 1.0);
            game.0.update();
            let [own, twin, walk] = joints.map(|legs| {
                legs.map(|own| {
                    let joints = own.map(|it| game.placed(it).translation() / leg);
                    Leg {
                        joints,
                        across: (joints[3] - joints[2])
                            .cross(joints[1] - joints[2])
                            .with_y(0.0)
                            .normalize_or_zero(),
                    }
                })
            });
            // The walk plays on the spot, so its planted foot goes back at about the walk's speed.
            let before = last_walk.replace(walk).unwrap_or(walk);
            let is_still = |side: usize, joint: usize| {
                ((walk[side].joints[joint] - before[side].joints[joint]) / DT + Vec3::Z * top_speed)
                    .length()
                    < 0.2 * top_speed
            };
            let is_down =
                [0, 1].map(|side| walking == 0.0 || is_still(side, 2) || is_still(side, 3));
            frames.push(Frame { own, twin, is_down, floor: height(at.z) });
        }
    }
    measures.add(&frames[30..], thickness, &boxes);
    let steps = game.heard::<Footstep>().iter().filter(|it| it.has_landed && it.character == hero);
    assert!(
        !has_ik
            || steps.clone().count() > 15
                && steps
                    .clone()
                    .all(|it| (it.position.y / leg - height(it.position.z / leg)).abs() < 0.21)
    );
}

/// The measures that are past their limits.
fn faults(biped: &Biped, has_ik: bool) -> Vec<&'static str> {
    let mut measures = Measures::default();
    // Skid is measured once for each stance, and it takes over 100 of them to have a 99th percentile.
    for seed in 1.. {
        play_on_stairs(biped, seed, has_ik, &mut measures);
        if !has_ik || measures.skid.len() > 100 {
            break;
        }
    }
    let Measures { sink, hover, float, skid, jolt, bump, cross, sag, lean } = measures;
    let tails = [sink, hover, float, skid, jolt, bump, cross, sag, lean].map(|it| tail(&it));
    println!(
        "{}, with IK {has_ik}: {:.2?}",
        biped.file,
        LIMITS.iter().map(|it| it.0).zip(tails).collect::<Vec<_>>()
    );
    LIMITS
        .into_iter()
        .zip(tails)
        .filter(|((_, most), own)| own[0] > most[0] || own[1] > most[1])
        .map(|it| it.0.0)
        .collect()
}

#[test]
fn a_player_on_stairs_keeps_to_the_limits() {
    assert_eq!(faults(&BUILT_IN, true), [""; 0]);
}

#[test]
fn with_no_ik_a_player_on_stairs_does_not() {
    assert!(faults(&BUILT_IN, false).contains(&"sink"));
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn corpus_characters_on_stairs_keep_to_the_limits() {
    let file = |name: &str| {
        format!("{}/gltf/{name}.glb", std::env::var("IK_CORPUS").expect("set IK_CORPUS"))
    };
    let legs = [
        ["DEF-thigh.L", "DEF-shin.L", "DEF-foot.L", "DEF-toe.L"],
        ["DEF-thigh.R", "DEF-shin.R", "DEF-foot.R", "DEF-toe.R"],
    ];
    assert_eq!(
        faults(
            &Biped { file: &file("Mannequin_rigify"), clips: ["Idle_Loop", "Walk_Loop"], legs },
            true
        ),
        [""; 0]
    );
}

#[test]
fn feet_ride_a_platform_that_moves_between_fixed_steps() {
    let mut game = Game::with(|app| _ = app.insert_resource(Time::<Fixed>::from_hz(25.0)));
    let platform = game.block(Vec3::new(-1.0, 0.8, -1.0), Vec3::new(1.0, 1.0, 1.0));
    game.entity(platform).insert((RigidBody::Kinematic, SurfaceTag(7)));
    let hero = game.spawn(
        PERSON,
        Some("Idle"),
        (PlantFeet::default(), Transform::from_xyz(0.0, 1.0, 0.0)),
    );
    game.run(0.5);
    let from_platform = |game: &Game| game.at(hero, "toe_l") - game.placed(platform).translation();
    let first = from_platform(&game);
    for seconds in (0..180_u8).map(|it| f32::from(it) * DT) {
        let moved = Vec3::new(1.0, 0.3, 0.5) * (1.0 - (2.0 * seconds).cos());
        game.move_to(platform, moved + Vec3::Y * 0.9);
        game.move_to(hero, moved + Vec3::Y);
        game.0.update();
        assert!(
            from_platform(&game).distance(first) < 0.003,
            "{seconds}: {} {first}",
            from_platform(&game)
        );
    }
    assert!(
        game.0
            .world()
            .get::<IkState>(hero)
            .unwrap()
            .report()
            .feet()
            .all(|it| it.is_planted() && it.surface() == 7)
    );
}

#[test]
fn a_scaled_spider_with_no_clip_steps_onto_a_kerb() {
    let mut game = Game::new();
    game.block(Vec3::new(-5.0, 0.0, 2.0), Vec3::new(5.0, 0.2, 20.0));
    let spider = game.spawn(
        SPIDER,
        None,
        (GeneratedWalk::default(), Transform::from_scale(Vec3::splat(2.0))),
    );
    let (mut last, mut held) = (Vec3::ZERO, 0);
    for z in (0..300_u16).map(|it| f32::from(it) * DT) {
        game.move_to(spider, Vec3::new(0.0, if z > 2.0 { 0.2 } else { 0.0 }, z));
        game.0.update();
        let foot = game.at(spider, "foot_2_l");
        assert!(foot.y > if foot.z > 2.02 { 0.19 } else { -0.01 }, "{z}: {foot}");
        held += usize::from(foot.distance(std::mem::replace(&mut last, foot)) < 1e-3);
    }
    assert!((120..280).contains(&held), "{held}");
    assert!(
        (0..8).all(|leg| game.heard::<Footstep>().iter().any(|it| it.leg == leg && it.has_landed))
    );
}
