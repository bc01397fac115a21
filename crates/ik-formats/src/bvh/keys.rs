//! A joint's values in each frame, and what its positions mean.

use ik::{
    Real,
    nalgebra::{Isometry3, UnitQuaternion, Vector3},
};

use super::hierarchy::{Kind, Node};

/// How many frames are looked at to see whether a body stays under the floor.
const SAMPLED_FRAMES: usize = 16;

/// One joint's values, frame by frame, for the kinds of channel that it has.
#[derive(Default)]
pub(super) struct Keys<T: Real> {
    pub translations: Vec<Vector3<T>>,
    pub rotations: Vec<UnitQuaternion<T>>,
    pub scales: Vec<Vector3<T>>,
}

impl<T: Real> Keys<T> {
    /// Rotations are multiplied in the order that they are listed, wherever the positions come.
    pub fn push(&mut self, node: &Node, values: &[f64]) {
        let (mut translation, mut rotation, mut scale) = (None, None::<UnitQuaternion<f64>>, None);
        for (&(kind, axis), &value) in node.channels.iter().zip(values) {
            match kind {
                Kind::Position => translation.get_or_insert(node.offset)[axis] = value,
                Kind::Rotation => {
                    *rotation.get_or_insert_default() *=
                        UnitQuaternion::new(Vector3::ith(axis, value.to_radians()))
                }
                Kind::Scale => scale.get_or_insert(Vector3::repeat(1.0))[axis] = value,
            }
        }
        self.translations.extend(translation.map(|it| it.map(T::of)));
        self.rotations
            .extend(rotation.map(|it| UnitQuaternion::new_unchecked(it.coords.map(T::of).into())));
        self.scales.extend(scale.map(|it| it.map(T::of)));
    }
}

/// The part of a joint's offset that it has position channels for.
pub(super) fn keyed_offset(node: &Node) -> Vector3<f64> {
    let is_keyed = |axis| node.channels.contains(&(Kind::Position, axis));
    Vector3::from_fn(|axis, _| if is_keyed(axis) { node.offset[axis] } else { 0.0 })
}

/// Whether the positions below the roots are to be added to the offsets, as MakeHuman's are. Most files' replace them,
/// and none says which. They add only if to replace would make nonsense: bones of under half their length, or where
/// only the hips have positions, a body that stays under the floor.
pub(super) fn positions_add<T: Real>(
    nodes: &[Node],
    moving: &[(usize, &Node, Keys<T>)],
    frames: usize,
) -> bool {
    // For each joint, the length of the offsets from its root to it, and where that root begins.
    let mut depths: Vec<_> = nodes.iter().map(|node| (0.0, node.offset)).collect();
    for (joint, _, keys) in moving {
        depths[*joint].1 =
            keys.translations.first().map_or(depths[*joint].1, |it| it.map(T::widen));
    }
    for (index, node) in nodes.iter().enumerate() {
        if let Some((depth, root)) = node.parent.map(|parent| depths[parent]) {
            depths[index] = (depth + node.offset.norm(), root);
        }
    }
    let (mut kept, mut whole, mut hips) = (0.0, 0.0, None);
    for (joint, node, keys) in moving.iter().filter(|it| it.1.parent.is_some()) {
        let offset = keyed_offset(node);
        let Some(along) = offset.try_normalize(0.0) else { continue };
        // The hips' offset is their height, which is most of the way up from the floor.
        let (depth, root) = depths[*joint];
        if node.offset.norm() > 0.8 * (depth + root[node.offset.iamax()].abs()) && hips.is_none() {
            hips = Some(*joint);
            continue;
        }
        kept += keys.translations.iter().map(|it| it.map(T::widen).dot(&along)).sum::<f64>()
            / frames as f64;
        whole += offset.norm();
    }
    match hips {
        Some(hips) if whole == 0.0 => {
            let offset = nodes[hips].offset;
            let up = Vector3::ith(offset.iamax(), offset[offset.iamax()].signum());
            let is_sunk = |frame| lowest(nodes, moving, hips, frame, up) < -offset.dot(&up) / 2.0;
            (0..frames).step_by(frames.div_ceil(SAMPLED_FRAMES)).all(is_sunk)
        }
        _ => kept.abs() < whole / 2.0,
    }
}

/// The height of the lowest of the hips and the joints below them, over the hips' parent, if positions replace offsets.
fn lowest<T: Real>(
    nodes: &[Node],
    moving: &[(usize, &Node, Keys<T>)],
    hips: usize,
    frame: usize,
    up: Vector3<f64>,
) -> f64 {
    let mut locals: Vec<_> = nodes.iter().map(|node| Isometry3::from(node.offset)).collect();
    for (joint, _, keys) in moving {
        let local = &mut locals[*joint];
        local.translation.vector =
            keys.translations.get(frame).map_or(local.translation.vector, |it| it.map(T::widen));
        local.rotation = keys.rotations.get(frame).map_or(local.rotation, |it| {
            UnitQuaternion::new_unchecked(it.coords.map(T::widen).into())
        });
    }
    let mut placed = vec![None; nodes.len()];
    placed[hips] = Some(locals[hips]);
    for joint in hips + 1..nodes.len() {
        placed[joint] =
            nodes[joint].parent.and_then(|parent| Some(placed[parent]? * locals[joint]));
    }
    placed.iter().flatten().map(|it| it.translation.vector.dot(&up)).fold(f64::INFINITY, f64::min)
}
