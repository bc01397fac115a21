//! From animation stacks to clips. ufbx bakes their layers, curves and pivots into linear keys.

use ik::Real;
use ik_anim::{Channel, Clip};
use ik_smooth::{Track, TrackError};

use super::{allocator, explain, rotation, vector};
use crate::{names, read::MOST_NUMBERS};

pub(super) fn read<T: Real>(
    scene: &ufbx::Scene,
    joint_of_node: &[Option<usize>],
) -> Result<Vec<Clip<T>>, String> {
    let stacks = || (0..scene.anim_stacks.len()).map(|index| &scene.anim_stacks[index]);
    let names = names::unique(stacks().map(|stack| Some(&*stack.element.name)).enumerate(), "clip");
    let (mut clips, mut numbers) = (Vec::new(), 0);
    for (stack, name) in stacks().zip(names) {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            // `trim_start_time` is off: with it, a child is given its parent's scale from the wrong time.
            resample_rate: scene.settings.frames_per_second.clamp(30.0, 240.0),
            ..ufbx::BakeOpts::default()
        };
        let in_clip = |why| format!("clip {name:?}: {why}");
        let baked = ufbx::bake_anim(scene, &stack.anim, options)
            .map_err(|error| in_clip(explain(&error)))?;
        let mut channels = Vec::new();
        for node in baked.nodes.iter() {
            let Some(&Some(joint)) = joint_of_node.get(node.typed_id as usize) else { continue };
            numbers += 4
                * (node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len())
                    as u64;
            if numbers > MOST_NUMBERS {
                return Err(format!("its clips pass the limit of {MOST_NUMBERS} numbers"));
            }
            let own = node_channels(node, baked.playback_time_begin, baked.playback_duration)
                .map_err(|why| {
                    in_clip(format!("{:?} {why}", scene.nodes[node.typed_id as usize].element.name))
                })?;
            channels.extend(own.into_iter().map(|channel| (joint, channel)));
        }
        let mut weights = Vec::new();
        for element in baked.elements.iter() {
            let owner = &scene.elements[element.element_id as usize];
            let percents = element.props.iter().find(|prop| &*prop.name == "DeformPercent");
            let Some(percents) =
                percents.filter(|_| owner.type_ == ufbx::ElementType::BlendChannel)
            else {
                continue;
            };
            let keys = percents
                .keys
                .iter()
                .map(|key| (key.time - baked.playback_time_begin, (key.value.x / 100.0) as f32));
            let track = within(keys, baked.playback_duration)
                .map_err(|why| in_clip(format!("{:?}: {why}", owner.name)))?;
            weights.push((owner.typed_id as usize, track));
        }
        clips.push(
            Clip::new(name, channels).lasting(T::of(baked.playback_duration)).with_morphs(weights),
        );
    }
    Ok(clips)
}

/// A stack's curves can run on past its ends, as when several takes share them.
fn within<V: ik_smooth::Smooth<Scalar = T>, T: Real>(
    keys: impl Iterator<Item = (f64, V)>,
    duration: f64,
) -> Result<Track<V>, TrackError> {
    let whole = Track::linear(keys.map(|(time, value)| (T::of(time), value)))?;
    let end = if duration > 0.0 { T::of(duration) } else { whole.end().max(T::zero()) };
    let inner = whole.times().iter().copied().filter(|&time| time > T::zero() && time < end);
    Track::linear(
        [T::zero()].into_iter().chain(inner).chain([end]).map(|time| (time, whole.sample(time))),
    )
}

fn node_channels<T: Real>(
    node: &ufbx::BakedNode,
    start: f64,
    duration: f64,
) -> Result<[Channel<T>; 3], String> {
    let vectors = |keys: &[ufbx::BakedVec3]| {
        within(keys.iter().map(|key| (key.time - start, vector::<T>(key.value))), duration)
    };
    let rotations = within(
        node.rotation_keys.iter().map(|key| (key.time - start, rotation::<T>(key.value))),
        duration,
    );
    let is_finite = node
        .translation_keys
        .iter()
        .chain(node.scale_keys.iter())
        .all(|key| vector::<f32>(key.value).sum().is_finite())
        && node.rotation_keys.iter().all(|key| rotation::<f32>(key.value).coords.sum().is_finite());
    match (vectors(&node.translation_keys), rotations, vectors(&node.scale_keys)) {
        (Ok(translation), Ok(rotation), Ok(scale)) if is_finite => Ok([
            Channel::Translation(translation),
            Channel::Rotation(rotation),
            Channel::Scale(scale),
        ]),
        _ => Err("has a key that is not finite, or is out of order".into()),
    }
}
