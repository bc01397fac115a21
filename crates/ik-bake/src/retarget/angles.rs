//! Writes a robot's motion as a table of its joints' coordinates.

use std::io::{self, Write};

use ik::{Body, Real, Skeleton, nalgebra::Vector4};
use ik_anim::Clip;

const BASE: [&str; 8] =
    ["time", "base_x", "base_y", "base_z", "base_qx", "base_qy", "base_qz", "base_qw"];

/// The hinges and the sliders.
pub(super) fn joints<T: Real>(skeleton: &Skeleton<T>) -> Vec<usize> {
    let all = skeleton.joints().iter().enumerate();
    all.filter(|(_, it)| it.coordinate(it.rest()).is_some()).map(|(joint, _)| joint).collect()
}

/// A spreadsheet runs a cell that begins as a formula does, unless an apostrophe comes first.
fn as_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{name}", if is_formula { "'" } else { "" })
}

/// One row for each frame: the time, the model transform of the robot's base link, and each coordinate.
pub(super) fn write<T: Real>(
    skeleton: &Skeleton<T>,
    body: &Body<T>,
    clip: &Clip<T>,
    fps: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (joints, all, mut table) =
        (joints(skeleton), skeleton.joints(), csv::Writer::from_writer(out));
    table.write_record(
        BASE.map(String::from).into_iter().chain(joints.iter().map(|&it| as_text(all[it].name()))),
    )?;
    let (base, mut pose) = (body.pelvis().unwrap_or_default(), skeleton.rest_pose());
    let mut rotation = Vector4::w();
    for frame in 0..=(clip.duration().widen() * fps).round() as usize {
        let seconds = frame as f64 / fps;
        clip.sample(T::of(seconds), &mut pose);
        let placed = skeleton.model_transform(&pose, base);
        // A quaternion and its negative are one rotation, and a reader may interpolate between rows.
        let (position, own) = (placed.position(), placed.rotation().coords);
        rotation = if own.dot(&rotation) < T::zero() { -own } else { own };
        let coordinates = joints.iter().filter_map(|&it| all[it].coordinate(&pose[it]));
        let numbers = position.iter().chain(&rotation).copied().chain(coordinates).map(T::widen);
        table.write_record([seconds].into_iter().chain(numbers).map(|it| format!("{it:.7}")))?;
    }
    table.flush()
}
