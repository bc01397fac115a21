//! The `ik` command.

mod inspect;
mod json;
mod summary;
mod table;

use std::{
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Parser, Subcommand};
use ik::Real;
use ik_formats::Rig;
use ik_scene::{AnyScene, Scene};

/// Inverse kinematics on real rigs, with the reason for every miss.
#[derive(Parser)]
#[command(name = "ik", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "Exits with 0 if it ran, whether or not the goals were reached; with 2 if \
                           the input is wrong; and with 1 if the output could not be written.";

#[derive(Subcommand)]
enum Command {
    /// Run a scene, and report on each goal
    Solve {
        #[arg(help = scene_help())]
        scene: PathBuf,
        /// Print every frame's pose and reports as JSON
        #[arg(long)]
        json: bool,
    },
    /// List a rig's joints and clips
    Inspect {
        /// A .gltf or .glb file, or a scene
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

fn scene_help() -> String {
    format!(
        "A scene file, or a built-in scene: {}",
        ik_scene::builtin_scenes().collect::<Vec<_>>().join(", ")
    )
}

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let (status, message) = match run(Arguments::parse().command, &mut out) {
        Err(wrong_input) => (2, wrong_input.to_string()),
        Ok(written) => match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                (1, format!("cannot write: {error}"))
            }
            _ => return ExitCode::SUCCESS,
        },
    };
    // With standard error closed too, there is no one left to tell.
    let _ = writeln!(io::stderr(), "error: {}", table::plain(&message));
    ExitCode::from(status)
}

/// The outer error is the input's, and the inner one the output's.
fn run(
    command: Command,
    out: &mut impl Write,
) -> Result<io::Result<()>, Box<dyn std::error::Error>> {
    Ok(match command {
        Command::Solve { scene: path, json } => match AnyScene::open(&path)? {
            AnyScene::F32(scene) => solve(&scene, &path, json, out),
            AnyScene::F64(scene) => solve(&scene, &path, json, out),
        },
        Command::Inspect { file, json } if is_scene(&file) => match AnyScene::open(&file)? {
            AnyScene::F32(scene) => inspect::write(scene.rig(), &file, json, out),
            AnyScene::F64(scene) => inspect::write(scene.rig(), &file, json, out),
        },
        Command::Inspect { file, json } => {
            inspect::write(&Rig::<f32>::open(&file)?, &file, json, out)
        }
    })
}

fn is_scene(path: &Path) -> bool {
    path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn solve<T: Real>(
    scene: &Scene<T>,
    path: &Path,
    json: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    if json { json::write_scene(scene, out) } else { summary::write(scene, path, out) }
}
