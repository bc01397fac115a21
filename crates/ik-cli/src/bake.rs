//! `ik bake`, and what it says on the way.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
    time::Instant,
};

use ik::Real;
use ik_scene::Scene;
use ik_scene_file::Failure;

use crate::table::{counted, plain, warn};

pub fn run<T: Real>(
    scene: &Scene<T>,
    path: &Path,
    output: &Path,
    out: &mut impl Write,
) -> Result<(), Failure> {
    scene.warnings().iter().for_each(|warning| warn(warning));
    // A terminal gets one line that counts up, and a log gets a line for each tenth.
    let (begun, mut shown) = (Instant::now(), None);
    let (step, end) = if io::stderr().is_terminal() { (1, '\r') } else { (10, '\n') };
    let progress = |share: f64| {
        let percent = (share * 100.0) as u32 / step * step;
        if Some(percent) != shown && begun.elapsed().as_secs() > 0 {
            shown = Some(percent);
            let _ = write!(io::stderr(), "baking: {percent}%{end}");
        }
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    ik_bake::bake(scene, &name, output, progress)?.iter().for_each(|warning| warn(warning));
    let (joints, frames) =
        (counted(scene.skeleton().joints().len(), "joint"), counted(scene.frame_count(), "frame"));
    Ok(writeln!(out, "{}: {joints}, {frames}", plain(&output.to_string_lossy()))?)
}
