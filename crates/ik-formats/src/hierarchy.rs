//! Which of a scene's nodes are the skeleton, and how the others hang from it.

use ik::{Joint, ModelTransform, Real, Skeleton, Transform};
use ik_anim::Binding;

use crate::names;

/// A node of a file.
pub(crate) struct Source<'a> {
    pub name: Option<&'a str>,
    pub parent: Option<usize>,
    pub is_bone: bool,
    pub has_mesh: bool,
    /// Whether it is in a scene of the file other than the one that is shown.
    pub is_elsewhere: bool,
}

/// The skeleton, and for each node its joint if it has one. `order` has parents first.
///
/// The joints are the bones, the nodes above them, and the nodes below them that hold no mesh, such
/// as end sites and sockets.
pub(crate) fn skeleton<T: Real>(
    nodes: &[Source<'_>],
    order: &[usize],
    rest: impl Fn(usize) -> Result<Transform<T>, String>,
) -> Result<(Skeleton<T>, Vec<Option<usize>>), String> {
    let mut kept: Vec<bool> = nodes.iter().map(|node| node.is_bone).collect();
    for &node in order {
        kept[node] |=
            !nodes[node].has_mesh && nodes[node].parent.is_some_and(|parent| kept[parent]);
    }
    for &node in order.iter().rev() {
        if let (true, Some(parent)) = (kept[node], nodes[node].parent) {
            kept[parent] = true;
        }
    }

    let order: Vec<usize> = order.iter().copied().filter(|&node| kept[node]).collect();
    // What is shown has first claim on a name, and there, the bones.
    let mut claims = order.clone();
    claims.sort_by_key(|&node| (nodes[node].is_elsewhere, !nodes[node].is_bone, node));
    let mut names = vec![String::new(); nodes.len()];
    let unique = names::unique(claims.iter().map(|&node| (node, nodes[node].name)), "node");
    claims.into_iter().zip(unique).for_each(|(node, name)| names[node] = name);

    let mut joint_of_node = vec![None; nodes.len()];
    let mut joints = Vec::with_capacity(order.len());
    for node in order {
        joint_of_node[node] = Some(joints.len());
        let parent = nodes[node].parent.and_then(|parent| joint_of_node[parent]);
        joints.push(Joint::new(std::mem::take(&mut names[node]), parent, rest(node)?));
    }
    Ok((Skeleton::new(joints).map_err(|error| error.to_string())?, joint_of_node))
}

/// For each node, the nearest joint at or above it, and its place in that joint's frame.
pub(crate) fn mounts(
    parents: &[Option<usize>],
    order: &[usize],
    joint_of_node: &[Option<usize>],
    local: impl Fn(usize) -> Result<Transform<f64>, String>,
) -> Result<Vec<Binding>, String> {
    let mut mounts = vec![(None, ModelTransform::<f64>::default()); parents.len()];
    for &node in order {
        mounts[node] = match joint_of_node[node] {
            Some(joint) => (Some(joint), ModelTransform::default()),
            None => {
                let (joint, above) = parents[node].map(|parent| mounts[parent]).unwrap_or_default();
                (joint, above.child(&local(node)?))
            }
        };
    }
    let bind =
        |(joint, place): (_, ModelTransform<f64>)| Binding::new(joint, place.matrix().cast());
    Ok(mounts.into_iter().map(bind).collect())
}
