//! From animations to clips.

use ik::Real;
use ik_anim::Clip;
use ik_smooth::Track;

use super::{
    File,
    accessor::Accessors,
    document::{Animation, Document, item},
    events, morphs,
    sampler::Keys,
};
use crate::names;

pub(super) fn are_compressed(document: &Document) -> bool {
    let samplers = document.animations.iter().flat_map(|animation| &animation.samplers);
    samplers.flat_map(|it| [it.input, it.output]).any(|it| document.lacks_decoder(it.0))
}

pub(super) fn read<T: Real>(
    file: &File<'_>,
    joint_of_node: &[Option<usize>],
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip<T>>, String> {
    let buffers = file.buffers();
    let accessors = Accessors::new(&file.document, &buffers);
    let animations = file.document.animations.iter().enumerate();
    let names =
        names::unique(animations.clone().map(|(index, it)| (index, it.name.as_deref())), "clip");
    let mut warning = None;
    let clip = |((index, animation), name): ((usize, &Animation), String)| {
        let (mut channels, mut weights, mut duration) = (Vec::new(), Vec::new(), T::zero());
        for (number, channel) in animation.channels.iter().enumerate() {
            let here = |why: String| format!("animations[{index}].channels[{number}]: {why}");
            let keys = Keys::new(&accessors, animation, channel.sampler).map_err(here)?;
            // Nodes outside the skeleton count toward the duration too.
            duration = duration.max(keys.end());
            let Some((node, path)) = channel.target.in_node() else { continue };
            if let Some(own) = file.morphs.animated_by(node, path) {
                match morph_tracks(&keys, own.len()) {
                    Ok(tracks) => weights.extend(own.zip(tracks)),
                    Err(why) => _ = warning.get_or_insert(here(why)),
                }
            } else if let Some(joint) = *item(joint_of_node, "nodes", node).map_err(here)? {
                channels.extend(keys.channel(path).map_err(here)?.map(|channel| (joint, channel)));
            }
        }
        let clip = Clip::new(name, channels).lasting(duration).with_morphs(weights);
        Ok(clip.with_events(events::read(animation.extras.as_deref())))
    };
    let clips = animations.zip(names).map(clip).collect();
    warnings.extend(warning.map(|why| morphs::left_out(&why)));
    clips
}

fn morph_tracks<T: Real>(keys: &Keys<'_, T>, count: usize) -> Result<Vec<Track<f32>>, String> {
    let tracks = keys.numbers()?;
    match tracks.len() {
        given if given == count => Ok(tracks),
        given => Err(format!("it has {given} weights for each key, and not {count}")),
    }
}
