//! What a file's clips move beside its skeleton and its morphs.

use std::collections::HashMap;

use ik::Transform;
use ik_anim::Clip;
use ik_smooth::Track;
use serde_json::json;

use super::{
    Component, Glb,
    clips::{Animation, Keys, Layout},
};
use crate::gltf::{
    File,
    accessor::Accessors,
    document::{Channel, item},
    nodes, sampler,
};

/// What a file's clips move beside its joints and morphs: nodes such as props, cameras and lights, and through
/// `KHR_animation_pointer` any other number, such as a material's colour. IK has no use for them, but a new clip that
/// is made from one of the file's should keep them.
#[derive(Clone, Debug, Default)]
pub struct Props {
    nodes: Vec<usize>,
    rest: Vec<Transform>,
    joints_above: Vec<Option<usize>>,
    properties: Vec<Property>,
    number_count: usize,
    clips: Vec<Clip>,
}

/// Something that a JSON pointer names.
#[derive(Clone, Debug)]
struct Property {
    pointer: String,
    /// The index of each of its numbers among all, with its first value.
    numbers: Vec<(usize, f32)>,
    layout: Layout,
}

impl Props {
    /// The local transform of each of the nodes.
    pub fn rest(&self) -> &[Transform] {
        &self.rest
    }

    /// For each of the nodes, the nearest joint that it hangs from.
    pub fn joints_above(&self) -> &[Option<usize>] {
        &self.joints_above
    }

    /// How many other numbers there are.
    pub fn number_count(&self) -> usize {
        self.number_count
    }

    /// One for each of the rig's clips. Its joints are the nodes, and its morphs the other numbers.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Makes props of the `joints` after the first `count`, which are the skeleton's.
    pub(super) fn split_off(
        joints: &mut Vec<(usize, Transform)>,
        count: usize,
        rig: &crate::Rig,
    ) -> Self {
        let (nodes, rest) = joints.drain(count..).unzip();
        let own = |clip: &Clip| {
            let all = clip.channels();
            let channels =
                all.iter().filter_map(|(joint, it)| Some((joint.checked_sub(count)?, it.clone())));
            Clip::new("", channels).lasting(clip.duration())
        };
        let mut joints_above: Vec<Option<usize>> = Vec::new();
        for prop in &rig.skeleton.joints()[count..] {
            let above = |parent: usize| {
                parent.checked_sub(count).map_or(Some(parent), |it| joints_above[it])
            };
            joints_above.push(prop.parent().and_then(above));
        }
        let clips = rig.clips.iter().map(own).collect();
        Self { nodes, rest, joints_above, clips, ..Self::default() }
    }

    /// A channel that is damaged is left out, with a warning.
    pub(super) fn read(
        file: &File<'_>,
        accessors: &Accessors<'_>,
        joint_of_node: &[Option<usize>],
        warnings: &mut Vec<String>,
    ) -> Self {
        let (props, of_node, of_pointer) = Default::default();
        let mut reader = Reader { file, props, of_node, of_pointer };
        let mut warning = None;
        for (index, animation) in file.document.animations.iter().enumerate() {
            let (mut channels, mut numbers, mut duration) = (Vec::new(), Vec::new(), 0.0_f32);
            for (number, channel) in animation.channels.iter().enumerate() {
                let mut read = || {
                    let keys = sampler::Keys::new(accessors, animation, channel.sampler)?;
                    duration = duration.max(keys.end());
                    match channel.target.in_node() {
                        Some((node, path)) if file.morphs.animated_by(node, path).is_some() => {}
                        Some((node, path @ ("translation" | "rotation" | "scale"))) => {
                            if item(joint_of_node, "nodes", node)?.is_none() {
                                let prop = reader.node(node)?;
                                channels.extend(keys.channel(path)?.map(|it| (prop, it)));
                            }
                        }
                        _ => {
                            let output = animation.samplers[channel.sampler.0].output.0;
                            numbers.extend(reader.property(channel, output, keys.numbers()?)?);
                        }
                    }
                    Ok::<_, String>(())
                };
                if let Err(why) = read() {
                    warning.get_or_insert(format!(
                        "a new clip cannot keep animations[{index}].channels[{number}]: {why}"
                    ));
                }
            }
            reader.props.clips.push(Clip::new("", channels).lasting(duration).with_morphs(numbers));
        }
        warnings.extend(warning);
        // The nodes have been checked already, as the skeleton was read.
        let parents = nodes::parents(&file.document.nodes).unwrap_or_default();
        let mut above = joint_of_node.to_vec();
        for node in nodes::depth_first(&file.document.nodes, &parents).unwrap_or_default() {
            above[node] = above[node].or(parents[node].and_then(|parent| above[parent]));
        }
        reader.props.joints_above = reader.props.nodes.iter().map(|&node| above[node]).collect();
        reader.props
    }
}

struct Reader<'a> {
    file: &'a File<'a>,
    props: Props,
    of_node: HashMap<usize, usize>,
    of_pointer: HashMap<String, usize>,
}

impl Reader<'_> {
    /// A node's index among the props.
    fn node(&mut self, node: usize) -> Result<usize, String> {
        let rest = nodes::rest(&self.file.document.nodes[node])?;
        Ok(*self.of_node.entry(node).or_insert_with(|| {
            self.props.nodes.push(node);
            self.props.rest.push(rest);
            self.props.nodes.len() - 1
        }))
    }

    /// Gives each track the index of its number. `output` is the accessor that they came from.
    fn property(
        &mut self,
        channel: &Channel,
        output: usize,
        tracks: Vec<Track<f32>>,
    ) -> Result<impl Iterator<Item = (usize, Track<f32>)>, String> {
        let pointer = channel.target.pointer().ok_or("what it animates is not known")?;
        let (accessor, props) = (&self.file.document.accessors[output], &mut self.props);
        let index = *self.of_pointer.entry(pointer.into()).or_insert_with(|| {
            let numbers =
                (props.number_count..).zip(tracks.iter().map(|track| track.sample(0.0))).collect();
            let is_flag =
                accessor.component_type.0 == Component::U8 as usize && !accessor.normalized;
            let layout = Layout { width: accessor.shape as usize, is_flag };
            props.number_count += tracks.len();
            props.properties.push(Property { pointer: pointer.into(), numbers, layout });
            props.properties.len() - 1
        });
        let Property { numbers, layout, .. } = &props.properties[index];
        match numbers.len() == tracks.len() && numbers.len().is_multiple_of(layout.width) {
            true => Ok(numbers.iter().map(|it| it.0).zip(tracks)),
            false => Err("its numbers do not fit what it animates".into()),
        }
    }
}

impl Glb {
    pub(super) fn add_prop_channels(&mut self, animation: &mut Animation, clip: &Clip) {
        for (prop, channel) in clip.channels().iter() {
            let place = self.props.nodes.get(*prop).map(|&node| (node, self.props.rest[*prop]));
            self.add_node_channel(animation, place, channel);
        }
        let tracks = clip.morphs();
        let tracks = tracks.iter().map(|(number, track)| (*number, track)).collect();
        for Property { pointer, numbers, layout } in self.props.properties.clone() {
            if let Some(keys) = Keys::of_numbers(&numbers, &tracks, animation.duration) {
                let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
                self.add_channel(animation, target, keys, layout);
            }
        }
    }
}
