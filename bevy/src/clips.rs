//! Reads Bevy's clips: which one leads the legs, and what its gait is.

use std::sync::{Arc, PoisonError};

use bevy_animation::{
    AnimationClip, AnimationPlayer, AnimationTargetId, animated_field,
    animation_curves::AnimatedField,
    graph::{AnimationGraph, AnimationGraphHandle, AnimationNodeIndex, AnimationNodeType},
};
use bevy_asset::{AssetId, Assets};
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_transform::prelude::*;
use ik::{Pose, Skeleton, feet::Gait};

use crate::{
    binding::Found,
    rig::{Rig, Rigs},
    spaces::{to_bevy, to_ik},
};

/// A body is found from about so many poses of its clips.
const POSES: usize = 48;
/// The clip that leads goes on leading until another is so many times as heavy, so that an even blend does not flicker.
const TAKE_OVER: f32 = 1.1;

#[derive(SystemParam)]
pub struct Clips<'w, 's> {
    players: Query<'w, 's, (&'static AnimationPlayer, &'static AnimationGraphHandle)>,
    graphs: Option<Res<'w, Assets<AnimationGraph>>>,
    clips: Option<Res<'w, Assets<AnimationClip>>>,
}

fn sample(
    clip: &AnimationClip,
    targets: &[Option<AnimationTargetId>],
    seconds: f32,
    pose: &mut Pose,
) {
    for (local, target) in pose.iter_mut().zip(targets) {
        let (rest, Some(target)) = (to_bevy(local), *target) else { continue };
        *local = to_ik(&Transform {
            translation: clip
                .sample_clamped(animated_field!(Transform::translation), target, seconds)
                .unwrap_or(rest.translation),
            rotation: clip
                .sample_clamped(animated_field!(Transform::rotation), target, seconds)
                .unwrap_or(rest.rotation),
            scale: clip
                .sample_clamped(animated_field!(Transform::scale), target, seconds)
                .unwrap_or(rest.scale),
        });
    }
}

/// A node's weight through all the blends above it, unless it is masked for this target or is added to another.
fn weight(graph: &AnimationGraph, node: AnimationNodeIndex, target: AnimationTargetId) -> f32 {
    let (groups, mut weight, mut next) =
        (graph.mask_groups.get(&target).copied().unwrap_or(0), 1.0, Some(node));
    // A graph that has a cycle by mistake is followed only so far.
    for _ in 0..graph.graph.node_count() {
        let Some((index, own)) = next.and_then(|it| Some((it, graph.get(it)?))) else { break };
        next = graph.graph.neighbors_directed(index, petgraph::Direction::Incoming).next();
        let adds = next.is_some_and(|parent| {
            matches!(graph.graph[parent].node_type, AnimationNodeType::Add)
                && graph.graph.neighbors(parent).any(|it| it < index)
        });
        weight *= if adds || own.mask & groups != 0 { 0.0 } else { own.weight };
    }
    weight
}

fn clip_of(graph: &AnimationGraph, node: AnimationNodeIndex) -> Option<AssetId<AnimationClip>> {
    if let AnimationNodeType::Clip(clip) = &graph.get(node)?.node_type {
        Some(clip.id())
    } else {
        None
    }
}

impl Clips<'_, '_> {
    fn player(
        &self,
        player: Option<Entity>,
    ) -> Option<(&AnimationPlayer, &AnimationGraph, &Assets<AnimationClip>)> {
        let (player, graph) = self.players.get(player?).ok()?;
        Some((player, self.graphs.as_ref()?.get(graph)?, self.clips.as_ref()?))
    }

    /// The first of the loaded clips in a player's graph.
    pub fn of(&self, player: Option<Entity>) -> Vec<AssetId<AnimationClip>> {
        let Some((_, graph, clips)) = self.player(player) else { return Vec::new() };
        graph
            .nodes()
            .filter_map(|it| clip_of(graph, it))
            .filter(|&it| clips.contains(it))
            .take(POSES)
            .collect()
    }

    /// Some poses from all through these clips.
    pub fn poses(
        &self,
        clips: &[AssetId<AnimationClip>],
        found: &Found,
        skeleton: &Skeleton,
    ) -> Vec<Pose> {
        let clips: Vec<_> = clips.iter().filter_map(|&it| self.clips.as_ref()?.get(it)).collect();
        let each = POSES / clips.len().max(1);
        let pose = |(clip, part): (&AnimationClip, usize)| {
            let mut pose = skeleton.rest_pose();
            sample(
                clip,
                &found.targets,
                clip.duration() * (part as f32 + 0.5) / each as f32,
                &mut pose,
            );
            pose
        };
        clips.iter().flat_map(|&clip| (0..each).map(move |part| (clip, part))).map(pose).collect()
    }

    /// The clip that has the most weight on the legs, and its time. `last` is the one that led before.
    pub fn leader(
        &self,
        player: Option<Entity>,
        rig: &Rig,
        last: Option<AssetId<AnimationClip>>,
    ) -> Option<(AssetId<AnimationClip>, f32)> {
        let (player, graph, clips) = self.player(player)?;
        let hip = rig.targets[rig.solvers.body().legs().first()?.root()]?;
        let claims = player.playing_animations().filter_map(|(&node, playing)| {
            let clip = clip_of(graph, node).filter(|&it| clips.contains(it))?;
            let claim = playing.weight()
                * weight(graph, node, hip)
                * if Some(clip) == last { TAKE_OVER } else { 1.0 };
            // A clip for the arms alone says nothing of the feet, unless nothing else plays.
            let moves_legs = clips.get(clip)?.curves_for_target(hip).is_some();
            (claim > 0.0).then_some((moves_legs, claim, node, clip, playing.seek_time()))
        });
        claims
            .max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)))
            .map(|it| (it.3, it.4))
    }

    pub fn gait(&self, rig: &Rig, id: AssetId<AnimationClip>) -> Option<Arc<Gait>> {
        if let Some(known) = rig.gaits.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return known.clone();
        }
        let (clip, planter) = (self.clips.as_ref()?.get(id)?, rig.solvers.planter()?);
        let find = || {
            let gait = Gait::new(planter, clip.duration(), |seconds, pose| {
                sample(clip, &rig.targets, seconds, pose)
            });
            gait.inspect_err(|why| log::warn!("feet cannot look ahead in the clip {id}: {why}"))
                .ok()
                .map(Arc::new)
        };
        rig.gaits
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(id)
            .or_insert_with(find)
            .clone()
    }
}

/// A clip that is edited or reloaded gets its gait again.
pub fn forget_changed(
    mut changes: MessageReader<bevy_asset::AssetEvent<AnimationClip>>,
    rigs: Res<Rigs>,
) {
    for change in changes.read() {
        if let bevy_asset::AssetEvent::Modified { id } | bevy_asset::AssetEvent::Removed { id } =
            change
        {
            rigs.iter().for_each(|rig| {
                _ = rig.gaits.write().unwrap_or_else(PoisonError::into_inner).remove(id)
            });
        }
    }
}
