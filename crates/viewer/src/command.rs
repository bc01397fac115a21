//! The command line.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::Parser;
use ik_scene_file::Failure;

use crate::{
    App,
    app::{Screen, builtins},
    render::{self, pictures},
    view::{framing::Side, skeleton::Layers},
    workbench::{Tab, Workbench},
};

const SIDES: std::ops::RangeInclusive<u32> = 200..=4096;

/// A strip or an animation has at most so many pictures, and so many pixels in all.
const MOST_PICTURES: u32 = 1200;
const MOST_PIXELS: u64 = 400_000_000;

const EXIT_STATUS: &str = "Exits with 0 if it ran; with 2 if the input is wrong, or there is no display or \
                           graphics adapter; and with 1 if the snapshot could not be written.";

/// A debugger for inverse kinematics: see why an elbow flips, or a hand stops short.
#[derive(Parser)]
#[command(name = "ik-viewer", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[arg(default_value = "reach", help = source_help())]
    source: PathBuf,
    /// Write a picture of the window and exit. This needs no display
    #[arg(long, value_name = "OUT.png", value_parser = picture_path)]
    snapshot: Option<PathBuf>,
    /// Have the snapshot show the view alone, from the start until so many seconds: as a strip, or as an animation if it is a .gif
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "snapshot", conflicts_with = "show")]
    until: Option<f64>,
    /// How many pictures the strip or the animation has [default: 6, or 20 a second]
    #[arg(long, value_name = "N", requires = "until", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_PICTURES)))]
    count: Option<u32>,
    /// Start paused, so many seconds in. A recording's are those of the game's clock
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// Start paused at this frame, from 0
    #[arg(long, value_name = "N", conflicts_with = "time")]
    frame: Option<usize>,
    /// Show this character of a recording
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// The size of the window, or of each picture [default: 1440x900, or 360x480 with --until]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Look at the character from this side
    #[arg(long, value_name = "SIDE", value_enum, ignore_case = true)]
    view: Option<Side>,
    /// Start with these hidden
    #[arg(long, value_name = "WHAT", value_enum, value_delimiter = ',', ignore_case = true)]
    hide: Vec<Layer>,
    /// Show a recording on the meshes of this rig file, whose joints have the same names
    #[arg(long, value_name = "RIG")]
    mesh: Option<PathBuf>,
    /// Play this clip of the rig
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Also show the rig file that the clip was retargeted from. Without --clip, the rig plays its last
    #[arg(long, value_name = "SOURCE")]
    beside: Option<PathBuf>,
    /// The tab to start on
    #[arg(long, value_name = "TAB", value_enum, default_value_t, ignore_case = true)]
    show: Tab,
}

fn source_help() -> String {
    format!(
        "A scene file, a rig file, a recording, or a built-in: {}",
        builtins().collect::<Vec<_>>().join(", ")
    )
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layer {
    Mesh,
    Bones,
    Ghost,
    Limits,
    Reach,
    Labels,
    Probes,
    Trails,
}

fn hide(layers: &mut Layers, layer: Layer) {
    *match layer {
        Layer::Mesh => &mut layers.mesh,
        Layer::Bones => &mut layers.bones,
        Layer::Ghost => &mut layers.ghost,
        Layer::Limits => &mut layers.limits,
        Layer::Reach => &mut layers.reach,
        Layer::Labels => &mut layers.labels,
        Layer::Probes => &mut layers.probes,
        Layer::Trails => &mut layers.trails,
    } = false;
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_picture = |path: &PathBuf| has_extension(path, "png") || has_extension(path, "gif");
    Some(text.into())
        .filter(is_picture)
        .ok_or("its name should end in .png, or for an animation in .gif")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&it: &f64| it >= 0.0 && it.is_finite())
        .ok_or("it should be a number of seconds, 0 or more")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or(format!(
        "it should be like 1440x900, with each side from {} to {}",
        SIDES.start(),
        SIDES.end()
    ))
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut app = App::open(&arguments.source)?;
    arguments.beside.iter().try_for_each(|source| app.show_beside(source))?;
    arguments.clip.iter().try_for_each(|clip| app.set_clip(clip))?;
    arguments.character.iter().try_for_each(|name| app.set_character(name))?;
    arguments.frame.into_iter().try_for_each(|frame| app.go_to_frame(frame))?;
    // A race that has not begun makes an empty picture.
    let is_race = arguments.snapshot.is_some() && matches!(app.screen, Screen::Smoothing(_));
    let start = arguments.until.filter(|_| arguments.frame.is_none()).map(|_| 0.0);
    arguments
        .time
        .or(start)
        .or(is_race.then_some(5.0))
        .into_iter()
        .try_for_each(|it| app.go_to(it))?;
    app.show_tab(arguments.show)?;
    if let (Some(path), Screen::Scene(bench)) = (&arguments.snapshot, &app.screen) {
        // A picture may be one of the rig's textures.
        bench.session.document.scene().check_output(path)?;
    }
    if let Some(file) = &arguments.mesh {
        let Workbench { session, view, .. } = app.workbench("--mesh")?;
        view.rig_mesh.borrow(file, &session.stage.info)?;
    }
    if let Some(side) = arguments.view {
        let Workbench { session, view, .. } = app.workbench("--view")?;
        view.framing.look_from(side, &mut view.controls, session);
    }
    for &layer in &arguments.hide {
        hide(&mut app.workbench("--hide")?.view.layers, layer);
    }
    let size = arguments.size.unwrap_or([1440, 900]);
    match (&arguments.snapshot, arguments.until) {
        (Some(path), Some(until)) => write_range(&mut app, arguments, until, path),
        (Some(path), None) if has_extension(path, "gif") => {
            Err(Failure::Input("an animation needs --until, which says where it ends".into()))
        }
        (Some(path), None) => pictures::snapshot(&mut app, size, path),
        (None, _) => render::run_window(&mut app, size),
    }
}

/// Writes a strip or an animation, from the frame on show.
fn write_range(
    app: &mut App,
    arguments: &Arguments,
    until: f64,
    path: &Path,
) -> Result<(), Failure> {
    let bench = app.workbench("--until")?;
    bench.is_picture = true;
    let (info, first) = (&bench.session.stage.info, bench.session.frame());
    let last = info.nearest_frame(until, first..=info.frames - 1);
    let (seconds, is_gif) = (info.time_of(last) - info.time_of(first), has_extension(path, "gif"));
    if until < info.time_of(first) - 0.5 / info.fps {
        return Err(Failure::Input(format!(
            "--until {until} is before the start, at {:.2} s",
            info.time_of(first)
        )));
    }
    let count = arguments.count.unwrap_or(if is_gif {
        ((seconds * 20.0).round() as u32).max(1)
    } else {
        6
    });
    let size = arguments.size.unwrap_or([360, 480]);
    if count > MOST_PICTURES || u64::from(count) * u64::from(size[0] * size[1]) > MOST_PIXELS {
        let most =
            format!("{MOST_PICTURES} pictures or {} million pixels", MOST_PIXELS / 1_000_000);
        return Err(Failure::Input(format!(
            "{count} pictures of that size pass the limit of {most}: lower --count"
        )));
    }
    // An animation's last picture lasts until the end, and a strip's is of the end.
    let gaps = if is_gif { count } else { (count - 1).max(1) } as usize;
    let frames: Vec<_> = (0..count as usize)
        .map(|index| first + ((last - first) * index + gaps / 2) / gaps)
        .collect();
    let each = Duration::from_secs_f64((seconds / f64::from(count)).clamp(0.02, 600.0));
    match is_gif {
        true => pictures::animation(app, size, (&frames, each), path),
        false => pictures::strip(app, size, &frames, path),
    }
}

/// Runs `ik-viewer` with the process's arguments.
pub fn main() -> ExitCode {
    ik_scene_file::tidy_up_when_stopped();
    let (status, message) = match run(&Arguments::parse()) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Input(message)) => (2, message),
        Err(Failure::Output(error)) => (1, error.to_string()),
    };
    let _ = writeln!(io::stderr(), "error: {}", ik_scene_file::plain(&message));
    ExitCode::from(status)
}
