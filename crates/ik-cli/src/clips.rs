//! What `ik inspect` says of a rig's clips, and of how small each can be made.

use std::io::{self, Write};

use ik::{Body, Real};
use ik_anim::{Compressed, Compressor};
use ik_formats::Rig;
use serde::Serialize;

use crate::table::{self, number};

/// Joints in all the frames that are compressed unasked. They take about a second.
const USUAL_SAMPLES: usize = 500_000;

#[derive(Serialize)]
pub struct Clip<'a> {
    name: &'a str,
    duration: f64,
    frames: usize,
    compression: Option<Compression>,
    /// Why there is none.
    #[serde(skip)]
    why_not: Option<String>,
}

#[derive(Serialize)]
struct Compression {
    bytes: usize,
    ratio: f64,
    error: f64,
    height: f64,
}

/// With `is_thorough`, even the longest clips are compressed.
pub fn measure<'a, T: Real>(rig: &'a Rig<T>, body: &Body<T>, is_thorough: bool) -> Vec<Clip<'a>> {
    let (compressor, mut left) = (Compressor::new(&rig.skeleton).for_body(body), USUAL_SAMPLES);
    let samples_in_a_frame = rig.skeleton.joints().len() + rig.morphs.len();
    let measure =
        |clip: &'a ik_anim::Clip<T>| {
            let frames = clip.frame_count();
            let after = left.checked_sub(frames.saturating_mul(samples_in_a_frame));
            left = after.unwrap_or(left);
            let compressed = match after.is_some() || is_thorough {
                true => compressor.compress(clip).map_err(|why| why.to_string()),
                false => Err("that takes a while, so it needs --compress-all".into()),
            };
            let compression = |&Compressed { bytes, ratio, error, .. }: &Compressed<T>| {
                Compression { bytes, ratio, error, height: compressor.height() }
            };
            Clip {
                name: clip.name(),
                duration: clip.duration().widen(),
                frames,
                compression: compressed.as_ref().ok().map(compression),
                why_not: compressed.err(),
            }
        };
    rig.clips.iter().map(measure).collect()
}

pub fn write(clips: &[Clip<'_>], out: &mut impl Write) -> io::Result<()> {
    let row = |(index, clip): (usize, &Clip<'_>)| {
        let [bytes, ratio, error] = clip.compression.as_ref().map_or_else(Default::default, |it| {
            let percent = 100.0 * it.error / it.height;
            let error = format!("{} ({percent:.3}% of the height)", number(it.error));
            [it.bytes.to_string(), format!("{:.1}", it.ratio), error]
        });
        let (seconds, frames) = (number(clip.duration), clip.frames.to_string());
        [index.to_string(), clip.name.into(), seconds, frames, bytes, ratio, error]
    };
    let heading = ["clip", "name", "seconds", "frames", "bytes compressed", "ratio", "worst error"];
    table::write(out, heading, clips.iter().enumerate().map(row))?;
    let mut skipped = clips.iter().filter_map(|clip| clip.why_not.as_deref());
    let Some(why) = skipped.next() else { return Ok(()) };
    let count = table::counted(skipped.count() + 1, "clip");
    writeln!(out, "\nNot compressed: {count}; {}", table::plain(why))
}
