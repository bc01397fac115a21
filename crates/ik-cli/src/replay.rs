//! `ik replay`: solves a recording again, says whether that is what was recorded, and lists its suspect moments.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use ik::Real;
use ik_analysis::{Survey, Suspect};
use ik_scene::{AnyScene, Difference, Recording, Scene};
use ik_scene_file::{Failure, write_whole};
use serde::Serialize;

use crate::{
    Outcome, json, refusal,
    table::{self, counted, number, plain, warn},
};

/// More are only in the JSON.
const MOST_ROWS: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// A recording (.ikrec), or a scene, which may play one with changes
    file: PathBuf,
    /// Print every frame's pose and reports as JSON, as `ik solve` does
    #[arg(long)]
    json: bool,
    /// With --json, print the suspect moments and the first difference instead
    #[arg(long, requires = "json")]
    suspects: bool,
    /// Take only this character. By default the list has all, and frames are the first one's
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// Write one frame as a small scene file, for a bug report or a test
    #[arg(long, value_name = "OUT.toml", requires = "frame", conflicts_with = "json")]
    export: Option<PathBuf>,
    /// The frame to export, from 0
    #[arg(long, value_name = "N", requires = "export")]
    frame: Option<usize>,
}

/// What one character comes to.
#[derive(Serialize)]
struct Summary {
    name: String,
    frames: usize,
    /// Whether the scene changes what was recorded, so that a difference is no fault.
    changed: bool,
    first_difference: Option<Deviation>,
    first_significant_difference: Option<Deviation>,
    guessed_frames: usize,
    suspects: Vec<Moment>,
    omitted: usize,
}

#[derive(Serialize)]
struct Deviation {
    frame: usize,
    time: f64,
    joint: String,
    distance: f64,
    angle: f64,
    in_report: bool,
}

#[derive(Serialize)]
struct Moment {
    kind: &'static str,
    first: usize,
    last: usize,
    worst: usize,
    time: f64,
    joint: String,
    size: f64,
    text: String,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<Outcome, Failure> {
    let path = arguments.file.display();
    let is_one = arguments.export.is_some() || arguments.json && !arguments.suspects;
    let in_file = |why: String| refusal(&arguments.file, &why);
    let (recording, scenes) = open(arguments, is_one)?;
    let (mut summaries, mut warned) = (Vec::new(), HashSet::new());
    for scene in scenes {
        let scene = scene?;
        // Each character of a recording has all its warnings.
        let warnings = with_scene!(&scene, |scene| scene.warnings());
        warnings.iter().filter(|&it| warned.insert(it.clone())).for_each(|warning| warn(warning));
        if let Some((output, frame)) = arguments.export.as_ref().zip(arguments.frame) {
            let text = with_scene!(&scene, |scene| export(scene, frame)).map_err(in_file)?;
            if !output.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
                return Err(refusal(output, "a scene's name should end in .toml"));
            }
            scene.check_output(output)?;
            write_whole(output, |out| out.write_all(text.as_bytes()))?;
            // Its opening comments say what the frame has lost.
            let mut comments = text.lines().map_while(|line| line.strip_prefix("# "));
            comments.try_for_each(|line| writeln!(out, "{line}"))?;
            return Ok(Outcome::Ran);
        }
        summaries.push(with_scene!(&scene, |scene| summarise(scene)).map_err(in_file)?);
        if is_one {
            with_scene!(&scene, |scene| json::write_scene(scene, out))?;
        }
    }
    if is_one {
        for verdict in verdicts(&summaries, recording.as_deref()) {
            warn(&format!("{path}: {verdict}"));
        }
    } else if arguments.json {
        let warnings = recording.as_ref().map_or(&[][..], |it| it.warnings());
        json::write(&serde_json::json!({ "warnings": warnings, "characters": summaries }), out)?;
        writeln!(out)?;
    } else {
        write(&plain(&path.to_string()), &summaries, recording.as_deref(), out)?;
    }
    let is_astray = |it: &Summary| !it.changed && it.first_significant_difference.is_some();
    Ok(if summaries.iter().any(is_astray) { Outcome::Differs } else { Outcome::Ran })
}

/// A recording, and its characters that are asked for, one at a time.
type Opened = (Option<Arc<Recording>>, Box<dyn Iterator<Item = Result<AnyScene, ik_scene::Error>>>);

fn open(arguments: &Arguments, is_one: bool) -> Result<Opened, Failure> {
    let path = &arguments.file;
    if crate::is_scene(path) && (path.extension().is_some() || !path.exists()) {
        if arguments.character.is_some() {
            return Err(refusal(path, "a scene names its character in [rig]"));
        }
        let scene = AnyScene::open(path)?;
        return Ok((scene.recording().cloned(), Box::new([Ok(scene)].into_iter())));
    }
    let recording = Arc::new(Recording::open(path)?);
    let chosen = match &arguments.character {
        Some(name) => {
            let index = recording.find_character(name).map_err(|why| refusal(path, &why))?;
            index..index + 1
        }
        None if is_one => {
            crate::warn_of_other_characters(&recording, "--character picks another");
            0..1
        }
        None => 0..recording.characters().len(),
    };
    let opened = Some(recording.clone());
    Ok((opened, Box::new(chosen.map(move |index| AnyScene::replay(&recording, index)))))
}

fn export<T: Real>(scene: &Scene<T>, index: usize) -> Result<String, String> {
    let mut player = scene.player();
    player.head_for(index);
    while let Some(frame) = player.advance() {
        if frame.index() == index {
            return frame.problem().map_or_else(|| Ok(frame.export()), |why| Err(why.into()));
        }
    }
    Err(format!("there is no frame {index}: the last is {}", scene.frame_count() - 1))
}

fn summarise<T: Real>(scene: &Scene<T>) -> Result<Summary, String> {
    let survey: Survey = ik_analysis::survey(scene, |_| Some(())).unwrap_or_default();
    survey.problem.map_or(Ok(()), Err)?;
    let name = |joint: usize| scene.skeleton().joints()[joint].name().to_owned();
    let deviation = |(frame, it): (usize, Difference)| Deviation {
        frame,
        time: scene.time_of(frame),
        joint: name(it.joint),
        distance: it.distance,
        angle: it.degrees,
        in_report: it.is_in_report,
    };
    let moment = |it: Suspect| Moment {
        kind: it.fault.name(),
        first: *it.frames.start(),
        last: *it.frames.end(),
        worst: it.worst,
        time: scene.time_of(it.worst),
        joint: name(it.joint),
        size: it.size,
        text: it.words,
    };
    let character = scene.recording().and_then(|(it, index)| it.characters().nth(index));
    Ok(Summary {
        name: character.unwrap_or_default().into(),
        frames: scene.frame_count(),
        changed: scene.changes_recording(),
        first_difference: survey.first_difference.map(deviation),
        first_significant_difference: survey.first_significant.map(deviation),
        guessed_frames: survey.guessed.into_iter().map(Iterator::count).sum(),
        suspects: survey.suspects.into_iter().map(moment).collect(),
        omitted: survey.omitted,
    })
}

/// A sentence for each character whose replay is not the recording.
fn verdicts(summaries: &[Summary], recording: Option<&Recording>) -> Vec<String> {
    let verdict = |it: &Summary| {
        let Deviation { frame, time, joint, distance, angle, in_report } =
            it.first_significant_difference.as_ref().or(it.first_difference.as_ref())?;
        let (name, writer) = (&it.name, recording?.writer());
        let (distance, angle) = (number(*distance), number(*angle));
        let gap = match in_report {
            true => format!("the goal of {joint} has another report"),
            false => format!("{joint} is {distance} away, and its local rotation {angle}° off"),
        };
        let gap = format!("at frame {frame} ({} s), {gap}", number(*time));
        let guessed = (it.guessed_frames > 0)
            .then(|| format!("; in {}, probes were guessed", counted(it.guessed_frames, "frame")));
        let words = match (it.changed, &it.first_significant_difference, &it.first_difference) {
            (true, ..) => {
                format!("with the scene's changes, {name} differs from the recording: first {gap}")
            }
            (_, Some(_), Some(bit)) if bit.frame < *frame => {
                format!(
                    "{name} differs from what {writer} recorded: slightly from frame {}, and {gap}",
                    bit.frame
                )
            }
            (_, Some(_), _) => format!("{name} differs from what {writer} recorded: first {gap}"),
            _ => format!("{name} is within the tolerance of what {writer} recorded: first {gap}"),
        };
        Some(words + &guessed.unwrap_or_default())
    };
    summaries.iter().filter_map(verdict).collect()
}

fn write(
    title: &str,
    summaries: &[Summary],
    recording: Option<&Recording>,
    out: &mut impl Write,
) -> io::Result<()> {
    let frames = counted(summaries.iter().map(|it| it.frames).sum(), "frame");
    writeln!(out, "{title}: {}, {frames}", counted(summaries.len(), "character"))?;
    let verdicts = verdicts(summaries, recording);
    if verdicts.is_empty() && recording.is_some() {
        writeln!(out, "Solved again, every frame is as it was recorded, bit for bit.")?;
    }
    verdicts.iter().try_for_each(|verdict| writeln!(out, "Solved again, {}.", plain(verdict)))?;
    let mut moments: Vec<_> = summaries
        .iter()
        .flat_map(|it| it.suspects.iter().map(move |moment| (it, moment)))
        .collect();
    moments.sort_by(|a, b| b.1.size.total_cmp(&a.1.size));
    let count = moments.len() + summaries.iter().map(|it| it.omitted).sum::<usize>();
    if count == 0 {
        return writeln!(out, "\nNo suspect moments.");
    }
    writeln!(out, "\n{}, worst first:\n", counted(count, "suspect moment"))?;
    let row = |&(of, it): &(&Summary, &Moment)| {
        [
            if summaries.len() > 1 { of.name.clone() } else { String::new() },
            it.kind.into(),
            if it.first == it.last {
                it.first.to_string()
            } else {
                format!("{} to {}", it.first, it.last)
            },
            format!("{} ({:.2} s)", it.worst, it.time),
            it.text.clone(),
        ]
    };
    let rows = moments.iter().take(MOST_ROWS).map(row);
    table::write(out, ["character", "fault", "frames", "worst", "cause"], rows)?;
    if count > MOST_ROWS {
        writeln!(
            out,
            "\n{} lesser ones are left out. `--json --suspects` lists up to 1,000 for each character.",
            count - MOST_ROWS
        )?;
    }
    Ok(())
}
