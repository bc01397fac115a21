//! Biovision Hierarchy: a tree of offsets, and then a row of numbers for each frame.

mod hierarchy;
mod keys;
mod motion;
mod words;
pub(crate) mod write;

use ik::{BodyHints, Joint, Real, Skeleton, Transform};

use crate::{Rig, names};

pub(crate) fn read<T: Real>(bytes: &[u8]) -> Result<Rig<T>, String> {
    let text = crate::read::text(bytes)?;
    let mut words = words::Words::new(&text);
    let nodes = hierarchy::read(&mut words)?;
    // The file's own names have first claim.
    let mut claims = Vec::from_iter(0..nodes.len());
    claims.sort_by_key(|&node| nodes[node].is_end_site);
    let mut names = vec![String::new(); nodes.len()];
    let unique =
        names::unique(claims.iter().map(|&node| (node, Some(&*nodes[node].name))), "joint");
    claims.into_iter().zip(unique).for_each(|(node, name)| names[node] = name);
    let joint = |(node, name): (&hierarchy::Node, String)| {
        Joint::new(name, node.parent, Transform::from_translation(node.offset.map(T::of)))
    };
    let skeleton = Skeleton::new(nodes.iter().zip(names).map(joint));
    let mut rig = Rig::from(skeleton.map_err(|error| error.to_string())?);
    rig.hints = BodyHints::new().likely_up([0.0, 1.0, 0.0]);
    if let Some(node) = nodes.iter().find(|it| it.name.contains(char::REPLACEMENT_CHARACTER)) {
        rig.warnings.push(format!(
            "its names are not all UTF-8, and some have lost letters, as {:?} has: save the file as UTF-8 to keep them",
            node.name
        ));
    }
    rig.clips = motion::read(&mut words, &nodes, &mut rig.warnings)?.into_iter().collect();
    Ok(rig)
}
