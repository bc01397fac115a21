//! From blend channels to [`Morph`]s. Each is known by its index among the scene's.

use std::collections::HashMap;

use ik_anim::{Morph, MorphTarget};

use super::vector;

pub(super) fn read(scene: &ufbx::Scene) -> Vec<Morph> {
    let mut owners = vec![""; scene.blend_channels.len()];
    for node in &scene.nodes {
        for channel in node.mesh.iter().flat_map(|mesh| channels(mesh)) {
            owners[channel.element.typed_id as usize] = &node.element.name;
        }
    }
    let morph = |(channel, mesh): (&ufbx::BlendChannel, &str)| {
        let rest = Some(channel.weight as f32).filter(|it| it.is_finite()).unwrap_or(0.0);
        Morph::new(&*channel.element.name, mesh, rest)
    };
    scene.blend_channels.into_iter().zip(owners).map(morph).collect()
}

fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

/// For vertices that were made from these `points` of a mesh. Of a channel's shapes, only the last counts.
pub(super) fn targets(mesh: &ufbx::Mesh, points: &[usize]) -> Vec<MorphTarget> {
    let mut vertices = HashMap::<usize, Vec<u32>>::new();
    if !mesh.blend_deformers.is_empty() {
        for (&point, vertex) in points.iter().zip(0..) {
            vertices.entry(point).or_default().push(vertex);
        }
    }
    let target = |channel: &ufbx::BlendChannel| {
        let shape = channel.target_shape.as_deref()?;
        let offsets = shape.offset_vertices.iter().zip(shape.position_offsets.iter()).enumerate();
        let offsets = offsets.flat_map(|(index, (&point, &position))| {
            let normal =
                vector::<f32>(shape.normal_offsets.get(index).copied().unwrap_or_default());
            // Blender stores a shape's vertex group so.
            let weight = shape.offset_weights.get(index).map_or(1.0, |&weight| weight as f32);
            let own = vertices.get(&(point as usize)).into_iter().flatten();
            own.map(move |&vertex| (vertex, vector::<f32>(position) * weight, normal * weight))
        });
        Some(MorphTarget::new(channel.element.typed_id as usize, offsets))
    };
    channels(mesh).filter_map(target).collect()
}
