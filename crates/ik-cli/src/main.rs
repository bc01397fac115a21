//! The `ik` command.

/// Runs something that is generic over a scene's precision.
macro_rules! with_scene {
    ($any:expr, |$scene:ident| $work:expr) => {
        match $any {
            AnyScene::F32($scene) => $work,
            AnyScene::F64($scene) => $work,
        }
    };
}

mod bake;
mod climb;
mod clips;
mod coordinates;
mod feet;
mod inspect;
mod json;
mod layers;
mod limits;
mod parts;
mod replay;
mod retarget;
mod summary;
mod table;

use std::{
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use ik::Real;
use ik_scene::{AnyScene, Recording, Scene, is_recording};
use ik_scene_file::Failure;

use crate::table::warn;

/// Inverse kinematics on real rigs, with the reason for every miss.
#[derive(Parser)]
#[command(name = "ik", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "Exits with 0 if it ran, whether or not the goals were reached; with 2 if \
                           the input is wrong; with 1 if the output could not be written; and with 3 if \
                           a replay is not what was recorded.";

/// How a command that ran came out.
#[derive(Clone, Copy)]
enum Outcome {
    Ran = 0,
    Differs = 3,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scene, and report on each goal
    Solve {
        #[arg(help = scene_help())]
        scene: PathBuf,
        /// Print every frame's pose and reports as JSON
        #[arg(long)]
        json: bool,
        /// Also write a recording of it, for `ik replay` and the viewer
        #[arg(long, value_name = "OUT.ikrec")]
        record: Option<PathBuf>,
    },
    /// Solve a recording again, and list its suspect moments
    Replay(replay::Arguments),
    /// List a rig's joints, clips and body, how well its clips compress, and what in it will hurt IK
    Inspect {
        /// A rig file (glTF, GLB, VRM, BVH, FBX or URDF), or a scene
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Compress every clip, however long that takes
        #[arg(long)]
        compress_all: bool,
    },
    /// Print a [limits] table that is learned from a rig's clips
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is help text")]
    Limits {
        /// A rig file, or a scene
        file: PathBuf,
        /// Learn only from this clip. It may be given more than once
        #[arg(long, value_name = "NAME", conflicts_with = "anatomical")]
        clip: Vec<String>,
        /// Print a person's limits instead, fitted to the rig
        #[arg(long)]
        anatomical: bool,
    },
    /// Run a scene, and store the solved motion
    Bake {
        #[arg(help = scene_help())]
        scene: PathBuf,
        /// A .glb file, which keeps all that the rig's file has and gains a clip, or a .bvh file
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Put other rigs' motion on one, and store it
    Retarget(retarget::Arguments),
    /// Take the foot skate and the floor penetration out of a rig's own motion, and store it
    Clean(retarget::CleanArguments),
    /// Print a script that completes this command in a shell, as in `source <(ik completions bash)`
    Completions {
        /// The shell that it is for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn scene_help() -> String {
    format!(
        "A scene file, or a built-in scene: {}",
        ik_scene::builtin_scenes().collect::<Vec<_>>().join(", ")
    )
}

fn main() -> ExitCode {
    ik_scene_file::tidy_up_when_stopped();
    let mut out = BufWriter::new(io::stdout().lock());
    let ran = run(Arguments::parse().command, &mut out);
    let (status, message) = match ran.and_then(|outcome| Ok(out.flush().map(|()| outcome)?)) {
        Ok(outcome) => return ExitCode::from(outcome as u8),
        Err(Failure::Input(why)) => (2, why),
        Err(Failure::Output(it)) if it.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        // An error about a file already names it.
        Err(Failure::Output(error)) if error.get_ref().is_some() => (1, error.to_string()),
        Err(Failure::Output(error)) => (1, format!("cannot write: {error}")),
    };
    // With standard error closed too, there is no one left to tell.
    let _ = writeln!(io::stderr(), "error: {}", table::plain(&message));
    ExitCode::from(status)
}

fn run(command: Command, out: &mut impl Write) -> Result<Outcome, Failure> {
    match command {
        Command::Solve { scene: path, json, record } => {
            with_scene!(open_scene(&path)?, |scene| solve(&scene, &path, json, record, out)?)
        }
        Command::Replay(arguments) => return replay::run(&arguments, out),
        Command::Retarget(arguments) => retarget::run(&arguments, out)?,
        Command::Clean(arguments) => retarget::clean(&arguments, out)?,
        Command::Completions { shell } => {
            // Into memory, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "ik", &mut script);
            out.write_all(&script)?
        }
        Command::Inspect { file, json, compress_all } => {
            let (any, options) = (scene_or_rig(&file)?, [json, compress_all]);
            with_scene!(any, |scene| inspect::write(&scene, &file, options, out)?)
        }
        Command::Limits { file, clip, anatomical } => {
            let table =
                with_scene!(scene_or_rig(&file)?, |scene| limits::table(&scene, &clip, anatomical));
            out.write_all(table.map_err(|why| refusal(&file, &why))?.as_bytes())?
        }
        Command::Bake { scene: path, output } => {
            with_scene!(open_scene(&path)?, |scene| bake::run(&scene, &path, &output, out)?)
        }
    }
    Ok(Outcome::Ran)
}

/// A bare recording plays its first character.
fn open_scene(path: &Path) -> Result<AnyScene, ik_scene::Error> {
    let scene = AnyScene::open(path)?;
    if let Some(recording) = scene.recording().filter(|_| is_recording(path)) {
        warn_of_other_characters(recording, "a scene's [rig] can name another");
    }
    Ok(scene)
}

fn warn_of_other_characters(recording: &Recording, remedy: &str) {
    let (path, mut names) = (recording.path().display(), recording.characters());
    if let (count @ 2.., Some(first)) = (names.len(), names.next()) {
        warn(&format!("{path}: this is {first:?}, the first of {count} characters: {remedy}"));
    }
}

fn scene_or_rig(path: &Path) -> Result<AnyScene, Failure> {
    if is_scene(path) || is_recording(path) {
        return Ok(open_scene(path)?);
    }
    Scene::of_rig(path).map(AnyScene::F32).map_err(Failure::input)
}

/// A fault of the input, in words that name its file.
fn refusal(file: &Path, why: &str) -> Failure {
    Failure::Input(format!("{}: {why}", file.display()))
}

fn is_scene(path: &Path) -> bool {
    path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn solve<T: Real>(
    scene: &Scene<T>,
    path: &Path,
    json: bool,
    record: Option<PathBuf>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    if let Some(output) = &record {
        if !is_recording(output) {
            return Err(refusal(output, "a recording's name should end in .ikrec"));
        } else if scene.recording().is_some() {
            return Err(refusal(path, "it plays a recording, and cannot be recorded again"));
        }
        scene.check_output(output)?;
    }
    scene.warnings().iter().for_each(|warning| warn(warning));
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if let Some(output) = record {
        scene.record(&name, &output)?;
    }
    Ok(if json { json::write_scene(scene, out) } else { summary::write(scene, path, out) }?)
}
