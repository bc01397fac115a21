//! Stores a scene's solved motion.

use std::path::Path;

use ik::Real;
use ik_anim::Clip;
use ik_formats::{Glb, Props, write_bvh};

use ik_scene::Scene;
use ik_scene_file::{Failure, write_whole};

use crate::motion::Motion;

/// The most keys in a bake, with those of the rig's own clips. It is as many as a file can hold and still be read back.
pub(crate) const MOST_KEYS: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Glb,
    Bvh,
}

/// Plays every frame, and writes the solved motion to a `.glb` or `.bvh` file, whole or not at all.
/// A GLB keeps what the rig's file has, and gains one clip of this `name`, from time 0.
///
/// `progress` is told the share that is done, from 0 to 1. The result lists what could not be kept.
///
/// # Errors
/// If `output` has another extension or is a file that the scene reads, if the motion and the rig's
/// clips have over 20 million keys, or if a file cannot be read or written.
pub fn bake<T: Real>(
    scene: &Scene<T>,
    name: &str,
    output: &Path,
    mut progress: impl FnMut(f64),
) -> Result<Vec<String>, Failure> {
    let refusal = |why: &str| Failure::Input(format!("{}: {why}", output.display()));
    let format = match output.extension().map(|it| it.to_ascii_lowercase()) {
        Some(extension) if extension == "glb" => Format::Glb,
        Some(extension) if extension == "bvh" => Format::Bvh,
        _ => return Err(refusal("the output's name should end in .glb or .bvh")),
    };
    scene.check_output(output)?;
    let room = MOST_KEYS.checked_sub(scene.rig().clips.iter().map(key_count).sum());
    let room =
        room.ok_or_else(|| refusal("the rig's clips pass a bake's limit of 20 million keys"))?;
    let glb = match (format, own_file(scene)) {
        (Format::Bvh, _) => None,
        (Format::Glb, Some(source)) => Some(Glb::open(source).map_err(Failure::input)?),
        (Format::Glb, None) => Some(Glb::new(scene.skeleton())),
    };

    // Text takes longer to write than a pose does to solve.
    let solving = if format == Format::Glb { 0.9 } else { 0.4 };
    let no_props = Props::default();
    let mut motion = Motion::new(scene, glb.as_ref().map_or(&no_props, Glb::props));
    let mut player = scene.player();
    while let Some(frame) = player.advance() {
        motion.add(&frame);
        if motion.key_count() > room {
            return Err(refusal(
                "the motion and the rig's clips pass the limit of 20 million keys: lower `seconds` or `fps` in [play]",
            ));
        }
        progress(solving * frame.index() as f64 / scene.frame_count() as f64);
    }
    let (clip, props) = motion.finish(name);
    if let Some(mut glb) = glb {
        glb.add_clip_with_props(&clip, &props);
        drop((clip, props));
        write_whole(output, |out| glb.write(out))?;
        return Ok(glb.warnings().to_vec());
    }
    let progress = |share: f64| progress(solving + share * (1.0 - solving));
    let (skeleton, placement) = (scene.skeleton(), scene.rig().placement);
    write_whole(output, |out| write_bvh(skeleton, &clip, scene.fps(), placement, out, progress))?;
    Ok(lost_in_bvh(&clip))
}

/// The file that a scene's rig came from, unless that is a recording.
pub(crate) fn own_file<T: Real>(scene: &Scene<T>) -> Option<&Path> {
    scene.rig_file().filter(|_| scene.recording().is_none())
}

pub(crate) fn key_count<T: Real>(clip: &Clip<T>) -> usize {
    let of_joints: usize = clip.channels().iter().map(|(_, channel)| channel.times().len()).sum();
    of_joints + clip.morphs().iter().map(|(_, track)| track.times().len()).sum::<usize>()
}

pub(crate) fn lost_in_bvh<T: Real>(clip: &Clip<T>) -> Vec<String> {
    let has_morphs = clip.morphs().iter().any(|(_, track)| track.times().len() > 1);
    let lost = [("morphs", has_morphs), ("events", !clip.events().is_empty())];
    let words = |(what, _)| {
        format!("a BVH file has no place for the motion's {what}: write a .glb to keep them")
    };
    lost.into_iter().filter(|it| it.1).map(words).collect()
}
