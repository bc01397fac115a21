//! The MOTION section.

use ik::Real;
use ik_anim::{Channel, Clip};
use ik_smooth::{Smooth, Track};

use super::{
    hierarchy::Node,
    keys::{Keys, keyed_offset, positions_add},
    words::Words,
};
use crate::read::MOST_NUMBERS;

pub(super) fn read<T: Real>(
    words: &mut Words<'_>,
    nodes: &[Node],
    warnings: &mut Vec<String>,
) -> Result<Option<Clip<T>>, String> {
    let frames = match words.next() {
        None => 0,
        Some(word) if word.eq_ignore_ascii_case("frames") => words.count()?,
        other => return words.unexpected(other, "Frames:"),
    };
    let keyed = nodes.iter().enumerate().filter(|(_, node)| !node.channels.is_empty());
    let mut moving: Vec<_> = keyed.map(|(joint, node)| (joint, node, Keys::default())).collect();
    moving.sort_by_key(|(_, node, _)| node.channel_order);
    let width: usize = nodes.iter().map(|node| node.channels.len()).sum();
    if frames == 0 || width == 0 {
        let why = if width > 0 { "it declares no frames, so " } else { "" };
        warnings.push(format!("{why}it has no motion"));
        return Ok(None);
    }
    if frames.saturating_mul(width as u64) > MOST_NUMBERS {
        return words.fault(format!(
            "{frames} frames of {width} channels pass the limit of {MOST_NUMBERS} numbers"
        ));
    }
    let step = frame_time(words, frames)?;
    let mut row = vec![0.0; width];
    let mut last = None;
    for frame in 0..frames {
        last = Some(read_row(words, &mut row, last, frame, frames)?);
        let mut rest = &row[..];
        for (_, node, keys) in &mut moving {
            keys.push(node, rest.split_off(..node.channels.len()).unwrap_or_default());
        }
    }
    if words.next().is_some() {
        if last.is_some_and(|[_, end]| end == words.line) {
            return misfit(words, last.unwrap_or_default(), width);
        }
        warnings.push(format!("it has more rows than the {frames} frames that it declares, and those from line {} on were left out", words.line));
    }

    let adds = positions_add(nodes, &moving, frames as usize);
    if adds {
        warnings.push(
            "its positions below the root are about zero, so they were added to the offsets".into(),
        );
    }
    let mut channels = Vec::new();
    for (joint, node, mut keys) in moving {
        if adds && node.parent.is_some() {
            let offset = keyed_offset(node).map(T::of);
            keys.translations.iter_mut().for_each(|translation| *translation += offset);
        }
        let own = [
            track(keys.translations, step).map(Channel::Translation),
            track(keys.rotations, step).map(Channel::Rotation),
            track(keys.scales, step).map(Channel::Scale),
        ];
        channels.extend(own.into_iter().flatten().map(|channel| (joint, channel)));
    }
    Ok(Some(Clip::new("motion", channels)))
}

fn frame_time(words: &mut Words<'_>, frames: u64) -> Result<f64, String> {
    match words.next() {
        Some(word) if word.eq_ignore_ascii_case("frametime") => {}
        Some(word) if word.eq_ignore_ascii_case("frame") => words.expect("Time")?,
        other => return words.unexpected(other, "Frame Time:"),
    }
    match words.number()? {
        step if frames == 1 || step > 0.0 && step < 1e9 => Ok(step),
        step => words.fault(format!(
            "the frame time is {step:?}, and should be a number of seconds above 0"
        )),
    }
}

/// Gives the row's first and last lines. It may be wrapped, but no line holds parts of two rows.
fn read_row(
    words: &mut Words<'_>,
    row: &mut [f64],
    last: Option<[usize; 2]>,
    frame: u64,
    frames: u64,
) -> Result<[usize; 2], String> {
    let (mut first_line, width) = (0, row.len());
    for (place, value) in row.iter_mut().enumerate() {
        let Some(word) = words.next() else {
            return words.fault(format!("the file is cut short: it has {frame} whole frames of {width} numbers, and declares {frames}"));
        };
        if place == 0 {
            if let Some(last) = last.filter(|[_, end]| *end == words.line) {
                return misfit(words, last, width);
            }
            first_line = words.line;
        }
        *value = words.as_number(Some(word))?;
    }
    Ok([first_line, words.line])
}

fn misfit<V>(words: &mut Words<'_>, [first, last]: [usize; 2], width: usize) -> Result<V, String> {
    words.line = first;
    let amount = if first == last { "many" } else { "few" };
    words.fault(format!("this row has too {amount} numbers for the {width} channels"))
}

fn track<T: Real, V: Smooth<Scalar = T>>(values: Vec<V>, step: f64) -> Option<Track<V>> {
    let times = (0_u32..).map(|frame| T::of(f64::from(frame) * step));
    Track::linear(times.zip(values)).ok()
}
