//! From nodes to a skeleton.

use ik::{
    Real, Skeleton, Transform,
    nalgebra::{Matrix3, Matrix4, Rotation3, UnitQuaternion, Vector3},
};

use super::document::{Document, Node, item};
use crate::hierarchy::{self, Source};

const MOST_NODES: usize = 500_000;

/// The skeleton, and for each node its joint if it has one. With no skin, every node is a joint. The `bones` are
/// joints whether or not a skin has them.
pub(super) fn skeleton<T: Real>(
    document: &Document,
    bones: impl Iterator<Item = usize>,
) -> Result<(Skeleton<T>, Vec<Option<usize>>), String> {
    let (nodes, count) = (&document.nodes, document.nodes.len());
    if !(1..=MOST_NODES).contains(&count) {
        return Err(format!("it has {count} nodes, and a skeleton needs 1 to {MOST_NODES}"));
    }
    let parents = parents(nodes)?;
    let order = depth_first(nodes, &parents)?;
    let mut skinned = vec![document.skins.is_empty(); nodes.len()];
    for (index, skin) in document.skins.iter().enumerate() {
        for joint in &skin.joints {
            item(nodes, "nodes", joint.0).map_err(|why| format!("skins[{index}]: {why}"))?;
            skinned[joint.0] = true;
        }
    }
    bones.filter(|&bone| bone < nodes.len()).for_each(|bone| skinned[bone] = true);
    let is_shown = shown(document, &parents, &order);
    let node = |index: usize| Source {
        name: nodes[index].name.as_deref(),
        parent: parents[index],
        is_bone: skinned[index],
        has_mesh: nodes[index].mesh.is_some(),
        is_elsewhere: !is_shown[index],
    };
    let sources: Vec<_> = (0..nodes.len()).map(node).collect();
    hierarchy::skeleton(&sources, &order, |node| {
        rest(&nodes[node]).map_err(|why| format!("nodes[{node}]: {why}"))
    })
}

/// For each node, whether it is in the default scene, or with none named, the first. If that has no nodes, all are.
pub(super) fn shown(document: &Document, parents: &[Option<usize>], order: &[usize]) -> Vec<bool> {
    let scene = document.scenes.get(document.scene.unwrap_or_default().0);
    let roots =
        scene.into_iter().flat_map(|scene| &scene.nodes).filter(|root| root.0 < parents.len());
    let mut is_shown = vec![roots.clone().next().is_none(); parents.len()];
    roots.for_each(|root| is_shown[root.0] = true);
    for &node in order {
        is_shown[node] |= parents[node].is_some_and(|parent| is_shown[parent]);
    }
    is_shown
}

fn children(node: &Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.0)
}

pub(super) fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, String> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for child in children(node) {
            item(nodes, "nodes", child)
                .map_err(|why| format!("nodes[{parent}].children: {why}"))?;
            if let Some(other) = parents[child].replace(parent) {
                return Err(format!(
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{parent}]"
                ));
            }
        }
    }
    Ok(parents)
}

pub(super) fn depth_first(nodes: &[Node], parents: &[Option<usize>]) -> Result<Vec<usize>, String> {
    let mut waiting: Vec<usize> =
        (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
    let (mut order, mut seen) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    while let Some(node) = waiting.pop() {
        order.push(node);
        seen[node] = true;
        waiting.extend(children(&nodes[node]).rev());
    }
    match seen.iter().position(|seen| !seen) {
        Some(node) => Err(format!("nodes[{node}] is in, or below, a loop of children")),
        None => Ok(order),
    }
}

pub(super) fn rest<T: Real>(node: &Node) -> Result<Transform<T>, &'static str> {
    let wide = |vector: [f32; 3]| Vector3::from(vector.map(f64::from));
    let Transform { translation, rotation, scale } = match &node.matrix {
        Some(matrix) => decompose(&Matrix4::from_column_slice(&matrix.map(f64::from)))?,
        None => Transform {
            translation: wide(node.translation.unwrap_or([0.0; 3])),
            rotation: UnitQuaternion::new_unchecked(
                node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]).map(f64::from).into(),
            ),
            scale: wide(node.scale.unwrap_or([1.0; 3])),
        },
    };
    let rotation = UnitQuaternion::try_new(rotation.coords.map(T::of).into(), T::of(1e-6));
    let rotation = rotation.ok_or("its rotation is zero or not finite")?;
    Ok(Transform { translation: translation.map(T::of), rotation, scale: scale.map(T::of) })
}

/// A mirror goes into the scale of X.
fn decompose(matrix: &Matrix4<f64>) -> Result<Transform<f64>, &'static str> {
    let linear: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
    let mut scale = Vector3::from_fn(|axis, _| linear.column(axis).norm());
    if linear.determinant() < 0.0 {
        scale.x = -scale.x;
    }
    let mut axes =
        [0, 1, 2].map(|axis| (scale[axis] != 0.0).then(|| linear.column(axis) / scale[axis]));
    // An axis of zero scale has no direction of its own, so it takes one from the others.
    for axis in 0..3 {
        let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
        axes[axis].get_or_insert_with(|| match (next, last) {
            (Some(next), Some(last)) => next.cross(&last),
            (Some(other), None) | (None, Some(other)) => {
                other.cross(&Vector3::ith(other.iamin(), 1.0)).normalize()
            }
            (None, None) => Vector3::ith(axis, 1.0),
        });
    }
    let turned = Matrix3::from_columns(&axes.map(Option::unwrap_or_default));
    if !turned.is_orthogonal(0.01) {
        return Err("its matrix has shear or is not finite, which glTF does not allow");
    }
    let rotation = UnitQuaternion::from(Rotation3::from_matrix_unchecked(turned));
    Ok(Transform { translation: matrix.column(3).xyz(), rotation, scale })
}
