//! The HIERARCHY section.

use std::collections::HashSet;

use ik::nalgebra::Vector3;

use super::words::Words;

const MOST_JOINTS: usize = 100_000;
const MOST_CHANNELS: u64 = 9;

#[derive(Default)]
pub(super) struct Node {
    pub name: String,
    /// An `End Site` has no name in the file, so its name is made up.
    pub is_end_site: bool,
    pub parent: Option<usize>,
    pub offset: Vector3<f64>,
    /// Where its channels come among all, since a file may list them after a child's.
    pub channel_order: usize,
    /// Each with its axis.
    pub channels: Vec<(Kind, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Position,
    Rotation,
    Scale,
}

/// Reads up to the word MOTION, or to the end. Parents come first.
pub(super) fn read(words: &mut Words<'_>) -> Result<Vec<Node>, String> {
    words.expect("HIERARCHY")?;
    let (mut nodes, mut open, mut order) = (Vec::<Node>::new(), None::<usize>, 0..);
    let mut has_offset = HashSet::new();
    loop {
        let word = words.next();
        match (word.map(str::to_ascii_lowercase).as_deref(), open) {
            (Some("root" | "joint"), _) => {
                let name = words.name().into();
                open = begin(words, &mut nodes, name, open)?;
            }
            (Some("end" | "endsite" | "end_site"), Some(parent)) => {
                words.name();
                let stem = &nodes[parent].name;
                let name = format!("{}_end", &stem[..stem.floor_char_boundary(250)]);
                open = begin(words, &mut nodes, name, open)?;
                nodes.last_mut().into_iter().for_each(|node| node.is_end_site = true);
            }
            (Some("offset"), Some(node)) if has_offset.insert(node) => {
                nodes[node].offset = Vector3::new(words.number()?, words.number()?, words.number()?)
            }
            (Some("channels"), Some(node)) if nodes[node].channels.is_empty() => {
                let count = words.count()?;
                if count > MOST_CHANNELS {
                    let why = format!("a joint has {count} channels, and can have {MOST_CHANNELS}");
                    return words.fault(why);
                }
                nodes[node].channels =
                    (0..count).map(|_| channel(words)).collect::<Result<_, _>>()?;
                nodes[node].channel_order = order.next().unwrap_or(0);
            }
            (Some("}"), Some(node)) if has_offset.contains(&node) => open = nodes[node].parent,
            (Some("}"), Some(node)) => {
                return words.fault(format!("{:?} has no OFFSET", nodes[node].name));
            }
            (Some(key @ ("offset" | "channels")), Some(node)) => {
                let (name, key) = (&nodes[node].name, key.to_uppercase());
                return words.fault(format!("{name:?} has a second {key}"));
            }
            (Some("motion") | None, None) if !nodes.is_empty() => return Ok(nodes),
            (_, Some(node)) => {
                let name = &nodes[node].name;
                let wanted = format!("OFFSET, CHANNELS, JOINT, End Site or the }} of {name:?}");
                return words.unexpected(word, &wanted);
            }
            (_, None) if nodes.is_empty() => return words.unexpected(word, "ROOT"),
            (_, None) => return words.unexpected(word, "ROOT or MOTION"),
        }
    }
}

fn begin(
    words: &mut Words<'_>,
    nodes: &mut Vec<Node>,
    name: String,
    parent: Option<usize>,
) -> Result<Option<usize>, String> {
    if nodes.len() == MOST_JOINTS {
        return words.fault(format!("the joints pass the limit of {MOST_JOINTS}"));
    }
    words.expect("{")?;
    nodes.push(Node { name, parent, ..Node::default() });
    Ok(Some(nodes.len() - 1))
}

fn channel(words: &mut Words<'_>) -> Result<(Kind, usize), String> {
    let word = words.next();
    let parse = |word: String| {
        let (axis, kind) = word.split_at_checked(1)?;
        let kinds =
            [("position", Kind::Position), ("rotation", Kind::Rotation), ("scale", Kind::Scale)];
        Some((kinds.into_iter().find(|(name, _)| *name == kind)?.1, "xyz".find(axis)?))
    };
    word.map(str::to_ascii_lowercase)
        .and_then(parse)
        .map_or_else(|| words.unexpected(word, "a channel such as Xposition or Zrotation"), Ok)
}
