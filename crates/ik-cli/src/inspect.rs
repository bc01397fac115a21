//! The output of `ik inspect`.

use std::{
    io::{self, Write},
    path::Path,
};

use ik::{Real, Skeleton};
use ik_formats::Rig;
use serde::Serialize;

use crate::{
    json,
    table::{self, counted, number, plain},
};

/// Joints deeper than this are not indented further, or a long chain's listing would be quadratic.
const DEEPEST_INDENT: usize = 24;

#[derive(Serialize)]
struct Listing<'a> {
    joints: Vec<json::Joint<'a>>,
    clips: Vec<Clip<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Clip<'a> {
    name: &'a str,
    duration: f64,
}

pub fn write<T: Real>(
    rig: &Rig<T>,
    path: &Path,
    json: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let clips: Vec<_> = rig
        .clips
        .iter()
        .map(|clip| Clip { name: clip.name(), duration: clip.duration().widen() })
        .collect();
    if json {
        let listing =
            Listing { joints: json::joints(&rig.skeleton), clips, warnings: &rig.warnings };
        serde_json::to_writer(&mut *out, &listing)?;
        return writeln!(out);
    }
    let (joints, title) =
        (counted(rig.skeleton.joints().len(), "joint"), plain(&path.to_string_lossy()));
    writeln!(out, "{title}: {joints}, {}\n", counted(clips.len(), "clip"))?;
    table::write(out, ["joint", "bone", "rest x", "y", "z"], &joint_rows(&rig.skeleton))?;
    if !clips.is_empty() {
        let row = |(index, clip): (usize, &Clip<'_>)| {
            [index.to_string(), clip.name.into(), number(clip.duration)]
        };
        writeln!(out)?;
        table::write(
            out,
            ["clip", "name", "seconds"],
            &clips.iter().enumerate().map(row).collect::<Vec<_>>(),
        )?;
    }
    rig.warnings.iter().try_for_each(|warning| writeln!(out, "\nwarning: {}", plain(warning)))
}

/// Depth first, with each joint's distance from its parent and its position, at rest in world space.
fn joint_rows<T: Real>(skeleton: &Skeleton<T>) -> Vec<[String; 5]> {
    let (joints, mut model) = (skeleton.joints(), Vec::new());
    skeleton.model_pose(&skeleton.rest_pose(), &mut model);
    let (mut children, mut waiting) = (vec![Vec::new(); joints.len()], Vec::new());
    for (index, joint) in joints.iter().enumerate().rev() {
        match joint.parent() {
            Some(parent) => children[parent].push(index),
            None => waiting.push((index, 0)),
        }
    }
    // Rounding leaves specks beside the rig's size, which would read as real offsets.
    let size = model.iter().map(|joint| joint.position().coords.norm().widen()).fold(0.0, f64::max);
    let shown =
        |value: T| number(if value.widen().abs() < size * 1e-4 { 0.0 } else { value.widen() });
    let mut rows = Vec::new();
    while let Some((index, depth)) = waiting.pop() {
        waiting.extend(children[index].iter().map(|&child| (child, DEEPEST_INDENT.min(depth + 1))));
        let at = model[index].position();
        let bone =
            joints[index].parent().map(|parent| shown((at - model[parent].position()).norm()));
        let name = format!("{}{}", " ".repeat(depth), joints[index].name());
        rows.push([name, bone.unwrap_or_default(), shown(at[0]), shown(at[1]), shown(at[2])]);
    }
    rows
}
