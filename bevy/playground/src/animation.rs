//! Plays the player's idle, walk and run with Bevy's own animation.

use std::time::Duration;

use bevy::prelude::*;
use bevy_ik::{GeneratedWalk, IkState};

use crate::player::{Model, Player, RUN, WALK};

const FADE: Duration = Duration::from_millis(250);

/// The nodes of the idle, the walk and the run.
#[derive(Component)]
pub struct Gaits([Option<AnimationNodeIndex>; 3]);

/// It takes the clips with the shortest names that have those words. A model that has no walk gets a generated one.
pub fn start(
    mut commands: Commands,
    player: Single<Entity, (With<Player>, Without<Gaits>)>,
    (model, children): (Single<(Entity, &Model)>, Query<&Children>),
    animated: Query<(), With<AnimationPlayer>>,
    (files, mut graphs): (Res<Assets<Gltf>>, ResMut<Assets<AnimationGraph>>),
) {
    let Some(file) = files.get(&model.1.0).filter(|_| children.contains(model.0)) else { return };
    let mut graph = AnimationGraph::new();
    let nodes = ["idle", "walk", "run"].map(|word| {
        let named = file.named_animations.iter().filter(|it| it.0.to_lowercase().contains(word));
        named
            .min_by_key(|it| (it.0.len(), it.0))
            .map(|it| graph.add_clip(it.1.clone(), 1.0, graph.root))
    });
    commands
        .entity(*player)
        .insert(Gaits(nodes))
        .insert_if(GeneratedWalk::default(), || nodes[1].is_none());
    let graph = AnimationGraphHandle(graphs.add(graph));
    for entity in children.iter_descendants(model.0).filter(|&it| animated.contains(it)) {
        commands.entity(entity).insert((graph.clone(), AnimationTransitions::new()));
    }
}

pub fn blend(
    player: Single<(&Player, &Gaits, Option<&IkState>)>,
    mut animated: Query<(&mut AnimationPlayer, &mut AnimationTransitions)>,
) {
    let (player, &Gaits([idle, walk, run]), state) = *player;
    let speed = player.velocity.xz().length();
    let moving = if speed > f32::midpoint(WALK, RUN) { run.or(walk) } else { walk };
    let Some(node) = moving.filter(|_| speed > 0.15).or(idle).or(walk) else { return };
    let own = state.and_then(IkState::clip_speed).filter(|&it| it > 0.1);
    for (mut animation, mut transitions) in &mut animated {
        if transitions.get_main_animation() != Some(node) {
            transitions.play(&mut animation, node, FADE).repeat();
        }
        // The stride is held in the air, and fitted to the speed on the ground.
        let rate = if player.ground.is_some() {
            own.map_or(1.0, |it| (speed / it).clamp(0.7, 1.6))
        } else {
            0.2
        };
        animation
            .animation_mut(node)
            .into_iter()
            .for_each(|it| _ = it.set_speed(if Some(node) == idle { 1.0 } else { rate }));
    }
}
