//! The command line.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Parser;
use ik_scene_file::Failure;

use crate::{
    App,
    app::{Screen, builtins},
    render,
    workbench::Tab,
};

const SIDES: std::ops::RangeInclusive<u32> = 200..=4096;

const EXIT_STATUS: &str = "Exits with 0 if it ran; with 2 if the input is wrong, or there is no display or \
                           graphics adapter; and with 1 if the snapshot could not be written.";

/// A debugger for inverse kinematics: see why an elbow flips, or a hand stops short.
#[derive(Parser)]
#[command(name = "ik-viewer", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[arg(default_value = "reach", help = source_help())]
    source: PathBuf,
    /// Write a picture of the window and exit. This needs no display
    #[arg(long, value_name = "OUT.png", value_parser = png_path)]
    snapshot: Option<PathBuf>,
    /// Start paused, so many seconds in. A recording's are those of the game's clock
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// Start paused at this frame, from 0
    #[arg(long, value_name = "N", conflicts_with = "time")]
    frame: Option<usize>,
    /// Show this character of a recording
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// The size of the window or the picture
    #[arg(long, value_name = "WxH", default_value = "1440x900", value_parser = size)]
    size: [u32; 2],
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

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
    Some(text.into()).filter(is_png).ok_or("the picture is a PNG, so its name should end in .png")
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
    arguments.time.or(is_race.then_some(5.0)).into_iter().try_for_each(|it| app.go_to(it))?;
    app.show_tab(arguments.show)?;
    if let (Some(path), Screen::Scene(bench)) = (&arguments.snapshot, &app.screen) {
        // A picture may be one of the rig's textures.
        bench.session.document.scene().check_output(path)?;
    }
    match &arguments.snapshot {
        Some(path) => render::snapshot(&mut app, arguments.size, path),
        None => render::run_window(&mut app, arguments.size),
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
