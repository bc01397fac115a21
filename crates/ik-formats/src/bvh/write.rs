//! Writes a clip as BVH.
//!
//! BVH has no rest rotations and no scale. So each joint's frame is turned to lie along the model's
//! axes at rest, and any change in a bone's length goes into position channels.

use std::{
    collections::HashSet,
    io::{self, Write},
};

use ik::{
    ModelTransform, Placement, Pose, Real, Skeleton,
    nalgebra::{UnitQuaternion, Vector3},
};
use ik_anim::Clip;

/// Deeper joints are not indented further, or a long chain's text would be quadratic.
const DEEPEST_INDENT: usize = 32;

struct Sampler<'a, T: Real> {
    skeleton: &'a Skeleton<T>,
    clip: &'a Clip<T>,
    fps: f64,
    /// What the roots are placed in.
    origin: ModelTransform<f64>,
    pose: Pose<T>,
    model: Vec<ModelTransform<f64>>,
    /// Each joint's model rotation at rest, inverted.
    unrest: Vec<UnitQuaternion<f64>>,
}

impl<T: Real> Sampler<'_, T> {
    fn place(&mut self) {
        for &joint in self.skeleton.parents_first() {
            let parent = self.skeleton.joints()[joint].parent().map(|parent| self.model[parent]);
            self.model[joint] = parent.unwrap_or(self.origin).child(&self.pose[joint].cast());
        }
    }

    fn go_to(&mut self, frame: usize) {
        self.clip.sample(T::of(frame as f64 / self.fps), &mut self.pose);
        self.place();
    }

    /// A joint's translation and rotation as BVH has them.
    fn local(&self, joint: usize) -> (Vector3<f64>, UnitQuaternion<f64>) {
        let world = |joint: usize| {
            (self.model[joint].position().coords, self.model[joint].rotation() * self.unrest[joint])
        };
        let (at, rotation) = world(joint);
        let (origin, frame) = self.skeleton.joints()[joint].parent().map(world).unwrap_or_default();
        (frame.inverse() * (at - origin), frame.inverse() * rotation)
    }
}

/// Writes a clip as BVH, at `fps` frames a second from time 0 to its end. Played back, each joint is
/// where the clip and then `placement` put it. A name's braces and control characters become underscores.
///
/// `progress` is told the share that is done, from 0 to 1.
///
/// # Errors
/// Those of `out`, or if `fps` is not a finite number above 0.
pub fn write_bvh<T: Real>(
    skeleton: &Skeleton<T>,
    clip: &Clip<T>,
    fps: f64,
    placement: Placement,
    out: &mut dyn Write,
    mut progress: impl FnMut(f64),
) -> io::Result<()> {
    if !(fps.is_normal() && fps > 0.0) {
        let why = "the frame rate should be above 0";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
    }
    let (count, frames) =
        (skeleton.joints().len(), (clip.duration().widen() * fps).round() as usize + 1);
    let mut sampler = Sampler {
        skeleton,
        clip,
        fps,
        origin: ModelTransform::default().child(&placement.into()),
        pose: skeleton.rest_pose(),
        model: vec![ModelTransform::default(); count],
        unrest: Vec::new(),
    };
    sampler.place();
    sampler.unrest = sampler.model.iter().map(|joint| joint.rotation().inverse()).collect();
    let offsets: Vec<_> = (0..count).map(|joint| sampler.local(joint).0).collect();
    let below_roots = || (0..count).filter(|&joint| skeleton.joints()[joint].parent().is_some());
    let longest = below_roots().map(|joint| offsets[joint].norm()).fold(0.0, f64::max);
    let size = if longest.is_normal() { longest } else { 1.0 };

    // All joints get positions or none does, so that a reader can tell that they replace the offsets.
    let stretches = (0..frames).any(|frame| {
        progress(0.25 * frame as f64 / frames as f64);
        sampler.go_to(frame);
        below_roots().any(|joint| (sampler.local(joint).0 - offsets[joint]).norm() > size * 1e-5)
    });
    let decimals = (7.0 - size.log10()).clamp(1.0, 20.0) as usize;
    let has_position = |joint: usize| stretches || skeleton.joints()[joint].parent().is_none();
    let moving = hierarchy(skeleton, clip, &offsets, has_position, decimals, out)?;

    writeln!(out, "MOTION\nFrames: {frames}\nFrame Time: {}", 1.0 / fps)?;
    let mut angles = vec![[0.0; 3]; count];
    for frame in 0..frames {
        progress(0.25 + 0.75 * frame as f64 / frames as f64);
        sampler.go_to(frame);
        for (place, &joint) in moving.iter().enumerate() {
            let (at, rotation) = sampler.local(joint);
            out.write_all(if place == 0 { b"" } else { b" " })?;
            if has_position(joint) {
                write!(out, "{:.decimals$} {:.decimals$} {:.decimals$} ", at.x, at.y, at.z)?;
            }
            angles[joint] = nearest_angles(rotation, angles[joint]);
            let [z, x, y] = angles[joint];
            write!(out, "{z:.5} {x:.5} {y:.5}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Gives the joints that have channels, in their order.
fn hierarchy<T: Real>(
    skeleton: &Skeleton<T>,
    clip: &Clip<T>,
    offsets: &[Vector3<f64>],
    has_position: impl Fn(usize) -> bool,
    decimals: usize,
    out: &mut dyn Write,
) -> io::Result<Vec<usize>> {
    let joints = skeleton.joints();
    let (mut children, mut waiting, mut moving) =
        (vec![Vec::new(); joints.len()], Vec::new(), Vec::new());
    for (index, joint) in joints.iter().enumerate().rev() {
        match joint.parent() {
            Some(parent) => children[parent].push(index),
            None => waiting.push((Some(index), 0)),
        }
    }
    let keyed: HashSet<usize> = clip.channels().iter().map(|(joint, _)| *joint).collect();
    writeln!(out, "HIERARCHY")?;
    // `None` closes a joint.
    while let Some((next, depth)) = waiting.pop() {
        let tabs = "\t".repeat(depth.min(DEEPEST_INDENT));
        let Some(joint) = next else {
            writeln!(out, "{tabs}}}")?;
            continue;
        };
        let (name, at) = (joints[joint].name(), offsets[joint]);
        let offset = format!("OFFSET {:.decimals$} {:.decimals$} {:.decimals$}", at.x, at.y, at.z);
        let ends = |parent: usize| {
            children[parent].len() == 1 && name.strip_suffix("_end") == Some(joints[parent].name())
        };
        let is_still = !keyed.contains(&joint) && !has_position(joint);
        if children[joint].is_empty() && is_still && joints[joint].parent().is_some_and(ends) {
            writeln!(out, "{tabs}End Site\n{tabs}{{\n{tabs}\t{offset}\n{tabs}}}")?;
            continue;
        }
        let name = name.replace(|letter: char| letter.is_control() || "{}".contains(letter), "_");
        let channels = if has_position(joint) { "6 Xposition Yposition Zposition" } else { "3" };
        let keyword = if depth == 0 { "ROOT" } else { "JOINT" };
        writeln!(out, "{tabs}{keyword} {name}\n{tabs}{{\n{tabs}\t{offset}")?;
        writeln!(out, "{tabs}\tCHANNELS {channels} Zrotation Xrotation Yrotation")?;
        if children[joint].is_empty() {
            writeln!(out, "{tabs}\tEnd Site\n{tabs}\t{{\n{tabs}\t\tOFFSET 0 0 0\n{tabs}\t}}")?;
        }
        moving.push(joint);
        waiting.push((None, depth));
        waiting.extend(children[joint].iter().map(|&child| (Some(child), depth + 1)));
    }
    Ok(moving)
}

/// Degrees about Z, X and Y, as near to `last` as they can be, for readers that blend angles.
fn nearest_angles(rotation: UnitQuaternion<f64>, last: [f64; 3]) -> [f64; 3] {
    let bone = rotation * Vector3::y();
    // In gimbal lock any Z will do. The others are found from what it leaves, so they make up for it.
    let z = if bone.xy().norm() < 1e-9 { last[0].to_radians() } else { (-bone.x).atan2(bone.y) };
    let left = (UnitQuaternion::new(Vector3::z() * -z) * rotation).to_rotation_matrix();
    let [z, x, y] = [z, left[(2, 1)].atan2(left[(1, 1)]), left[(0, 2)].atan2(left[(0, 0)])]
        .map(f64::to_degrees);
    let unwrapped = |angles: [f64; 3]| {
        [0, 1, 2].map(|axis| angles[axis] + ((last[axis] - angles[axis]) / 360.0).round() * 360.0)
    };
    let [one, other] = [[z, x, y], [z + 180.0, 180.0 - x, y + 180.0]].map(unwrapped);
    let change = |angles: [f64; 3]| (Vector3::from(angles) - Vector3::from(last)).norm();
    if change(one) <= change(other) { one } else { other }
}
