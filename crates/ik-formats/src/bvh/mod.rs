//! Biovision Hierarchy: a tree of offsets, and then a row of numbers for each frame.

mod hierarchy;
mod motion;
mod words;
pub(crate) mod write;

use ik::{BodyHints, Joint, Real, Skeleton, Transform};

use crate::{Rig, names};

pub(crate) fn read<T: Real>(bytes: &[u8]) -> Result<Rig<T>, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut words = words::Words::new(&text);
    let nodes = hierarchy::read(&mut words)?;
    let names = names::unique(nodes.iter().map(|node| Some(&*node.name)).enumerate(), "joint");
    let joint = |(node, name): (&hierarchy::Node, String)| {
        Joint::new(name, node.parent, Transform::from_translation(node.offset.map(T::of)))
    };
    let mut rig = Rig::from(
        Skeleton::new(nodes.iter().zip(names).map(joint)).map_err(|error| error.to_string())?,
    );
    rig.hints = BodyHints::new().likely_up([0.0, 1.0, 0.0]);
    rig.clips = motion::read(&mut words, &nodes, &mut rig.warnings)?.into_iter().collect();
    Ok(rig)
}
