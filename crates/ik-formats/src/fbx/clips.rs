//! From animation stacks to clips. ufbx evaluates their layers, curves and pivots, and that is sampled into linear keys.
//!
//! Its own baking is not used, since that stops at a curve's last key where the curve goes on.

use std::collections::{BTreeMap, HashMap};

use ik::{Real, Transform};
use ik_anim::{Channel, Clip};
use ik_smooth::{Smooth, Track};
use ufbx::{AnimCurve, AnimStack, BlendChannel, Element, Node, Scene};

use super::{
    times::{INSTANT, Moment, Times},
    transform,
};
use crate::{names, read::MOST_NUMBERS};

/// The properties that make a node's transform, and whether each is in degrees.
const TRANSFORM: [(&str, bool); 10] = [
    ("Lcl Translation", false),
    ("Lcl Rotation", true),
    ("Lcl Scaling", false),
    ("PreRotation", true),
    ("PostRotation", true),
    ("RotationOrder", false),
    ("RotationOffset", false),
    ("RotationPivot", false),
    ("ScalingOffset", false),
    ("ScalingPivot", false),
];

/// A sample of a transform counts as so many numbers, with its times.
const NUMBERS_IN_A_SAMPLE: u64 = 13;

/// One animation stack.
struct Take<'a> {
    stack: &'a AnimStack,
    /// By the element's id and the name of the property, over all layers.
    curves: HashMap<(u32, &'a str), Vec<&'a AnimCurve>>,
    span: [f64; 2],
    rate: f64,
}

/// Each curve with whether it is in degrees.
type Curves<'a> = Vec<(&'a AnimCurve, bool)>;

/// For each node, whether any take moves it.
#[cfg(feature = "gltf")]
pub(super) fn moving_nodes(scene: &Scene) -> Vec<bool> {
    let mut moves = vec![false; scene.nodes.len()];
    for take in scene.anim_stacks.into_iter().map(|stack| Take::new(scene, stack)) {
        take.moving_nodes(scene).into_keys().for_each(|node| moves[node] = true);
    }
    moves
}

pub(super) fn read<T: Real>(
    scene: &Scene,
    joint_of_node: &[Option<usize>],
) -> Result<Vec<Clip<T>>, String> {
    let stacks = || (0..scene.anim_stacks.len()).map(|index| &scene.anim_stacks[index]);
    let names = names::unique(stacks().map(|stack| Some(&*stack.element.name)).enumerate(), "clip");
    let mut room = (MOST_NUMBERS / NUMBERS_IN_A_SAMPLE) as usize;
    let clip = |(stack, name): (&AnimStack, String)| {
        let clip = Take::new(scene, stack).clip(scene, joint_of_node, &mut room);
        clip.map(|clip| clip.named(&name)).map_err(|why| format!("clip {name:?}: {why}"))
    };
    stacks().zip(names).map(clip).collect()
}

impl<'a> Take<'a> {
    fn new(scene: &Scene, stack: &'a AnimStack) -> Self {
        let mut curves = HashMap::<_, Vec<&AnimCurve>>::new();
        for prop in stack.anim.layers.into_iter().flat_map(|layer| &layer.anim_props) {
            let own = prop.anim_value.curves.iter().filter_map(|curve| curve.as_deref());
            curves.entry((prop.element.element_id, &*prop.prop_name)).or_default().extend(own);
        }
        let last_key = curves.values().flatten().map(|curve| curve.max_time).fold(0.0, f64::max);
        let (begin, end) = (stack.anim.time_begin, stack.anim.time_end);
        let span = if begin < end { [begin, end] } else { [0.0, last_key] };
        Self { stack, curves, span, rate: scene.settings.frames_per_second.clamp(30.0, 240.0) }
    }

    /// `None` if the take does not set the property. It may do so with no curves.
    fn curves_of(&self, element: &Element, name: &str, is_angle: bool) -> Option<Curves<'a>> {
        let curves = self.curves.get(&(element.element_id, name))?;
        Some(curves.iter().map(|&curve| (curve, is_angle)).collect())
    }

    /// The curves that each node's local transform depends on, for those that the take sets.
    fn moving_nodes(&self, scene: &Scene) -> BTreeMap<usize, Curves<'a>> {
        let curves = |node: &Node| {
            let own =
                TRANSFORM.map(|(name, is_angle)| self.curves_of(&node.element, name, is_angle));
            // What ignores its parent's scale is still moved by it, and a helper node has that scale.
            let scaled = std::iter::successors(node.parent.as_deref(), |it| {
                it.inherit_scale_node.as_deref()
            });
            let helpers = scaled.take(if node.is_scale_helper { usize::MAX } else { 1 });
            let above = helpers.filter_map(|it| it.scale_helper.as_deref());
            let scales = above.map(|it| self.curves_of(&it.element, "Lcl Scaling", false));
            own.into_iter().chain(scales).flatten().reduce(|all, more| [all, more].concat())
        };
        let nodes = scene.nodes.iter().enumerate();
        nodes.filter_map(|(index, node)| Some((index, curves(node)?))).collect()
    }

    /// The element and the property that have a morph's keys. Up to FBX 7.1 those are on the geometry.
    fn morph_keys<'b>(&self, channel: &'b BlendChannel) -> Option<(&'b Element, &'b str)> {
        let linked =
            channel.element.connections_dst.iter().filter(|it| &*it.dst_prop == "DeformPercent");
        let mut places = [(&channel.element, "DeformPercent")]
            .into_iter()
            .chain(linked.map(|it| (&*it.src, &*it.src_prop)));
        places.find(|(element, name)| self.curves_of(element, name, false).is_some())
    }

    fn moments(&self, curves: Curves<'a>, room: &mut usize) -> Result<Vec<Moment>, String> {
        let layers = self.stack.anim.layers.into_iter();
        let weights = layers.filter_map(|it| self.curves_of(&it.element, "Weight", false));
        // Curves have many times in common, and each is counted before they are merged.
        let mut times = Times::new(self.span, self.rate, room.saturating_mul(2));
        let mut all = curves.into_iter().chain(weights.flatten());
        let added = all.try_for_each(|(curve, is_angle)| times.add(curve, is_angle));
        let moments = added.map(|()| times.finish());
        let left = moments.as_ref().and_then(|it| room.checked_sub(it.len()));
        *room = left.ok_or(format!("the clips pass the limit of {MOST_NUMBERS} numbers"))?;
        Ok(moments.unwrap_or_default())
    }

    /// Keys from time 0, with two at a jump.
    fn sample<V>(&self, moments: &[Moment], evaluate: impl Fn(f64) -> V) -> Vec<(f64, V)> {
        let ([start, end], mut keys) = (self.span, Vec::with_capacity(moments.len()));
        for &(time, jumps) in moments {
            if jumps && time > start {
                keys.push((time - start, evaluate(time - INSTANT)));
            }
            let after = if jumps && time < end { time + INSTANT } else { time };
            keys.push((time - start, evaluate(after)));
        }
        keys
    }

    fn clip<T: Real>(
        &self,
        scene: &Scene,
        joint_of_node: &[Option<usize>],
        room: &mut usize,
    ) -> Result<Clip<T>, String> {
        let (anim, mut channels, mut weights) = (&*self.stack.anim, Vec::new(), Vec::new());
        let not_finite = |it: &Element| format!("{:?} has a key that is not finite", it.name);
        for (index, curves) in self.moving_nodes(scene) {
            let (node, Some(joint)) = (&scene.nodes[index], joint_of_node[index]) else { continue };
            let evaluate = |time| transform::<T>(&ufbx::evaluate_transform(anim, node, time));
            let keys = self.sample(&self.moments(curves, room)?, evaluate);
            let is_finite = |(_, it): &(f64, Transform<T>)| {
                let Transform { translation, rotation, scale } = it.cast::<f32>();
                (translation.sum() + rotation.coords.sum() + scale.sum()).is_finite()
            };
            let own = [
                track(&keys, |it| it.translation).map(Channel::Translation),
                track(&keys, |it| it.rotation).map(Channel::Rotation),
                track(&keys, |it| it.scale).map(Channel::Scale),
            ];
            if !keys.iter().all(is_finite) {
                return Err(not_finite(&node.element));
            }
            for channel in own {
                channels.push((joint, channel.ok_or_else(|| not_finite(&node.element))?));
            }
        }
        for (index, channel) in scene.blend_channels.iter().enumerate() {
            let Some((element, name)) = self.morph_keys(channel) else { continue };
            let curves = self.curves_of(element, name, false).unwrap_or_default();
            let evaluate = |time| ufbx::evaluate_prop(anim, element, name, time).value_vec4.x;
            let keys = self.sample(&self.moments(curves, room)?, evaluate);
            let track = track(&keys, |percent| (percent / 100.0) as f32);
            let track = track.filter(|_| keys.iter().all(|key| (key.1 as f32).is_finite()));
            weights.push((index, track.ok_or_else(|| not_finite(&channel.element))?));
        }
        Ok(Clip::new("", channels).lasting(T::of(self.span[1] - self.span[0])).with_morphs(weights))
    }
}

/// One part of some keys. What never changes has one key. `None` if a time is not finite.
fn track<K, T: Real, V: Smooth<Scalar = T> + PartialEq>(
    keys: &[(f64, K)],
    part: impl Fn(&K) -> V,
) -> Option<Track<V>> {
    let is_still = keys.array_windows().all(|[from, to]| part(&from.1) == part(&to.1));
    let kept = if is_still { &keys[..1] } else { keys };
    Track::linear(kept.iter().map(|(time, key)| (T::of(*time), part(key)))).ok()
}
