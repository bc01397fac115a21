//! `ik retarget` and `ik clean`.

mod report;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use ik::Real;
use ik_anim::Travel;
use ik_bake::{Failure, Pairing, RetargetOptions, Retargeted, Retargeting};
use ik_scene::{AnyScene, Scene};
use ik_scene_file::is_same_file;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::{
    refusal, scene_or_rig,
    table::{self, counted},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The rig files or scenes whose motion to take, or folders of rig files
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The rig file or scene to put it on
    target: PathBuf,
    #[command(flatten)]
    shared: Shared,
    /// How much farther out the arms should hang [default: judged from the hips and shoulders]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    arm_spread: Option<f64>,
    /// Use no IK: do not hold planted feet still, or keep any other contact
    #[arg(long)]
    no_feet: bool,
}

#[derive(clap::Args)]
pub struct CleanArguments {
    /// The rig file or scene whose motion to clean
    file: PathBuf,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    /// A .glb file, which keeps all that the rig's file has and gains the clips, and may be that same file. For one clip,
    /// a .bvh file, or a .csv file of a robot's joint angles
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The clip to take. It may be given more than once [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// Take every clip
    #[arg(long, conflicts_with = "clip")]
    all_clips: bool,
    /// A name for the new clip, if there is only one [default: from its source]
    #[arg(long)]
    name: Option<String>,
    /// A TOML file that corrects the pairing of joints, or either body
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Leave out what comes before this time of the clip
    #[arg(long, value_name = "SECONDS")]
    start: Option<f64>,
    /// Leave out what comes after this one
    #[arg(long, value_name = "SECONDS")]
    end: Option<f64>,
    /// Where the travel and the turning go
    #[arg(long, value_enum, default_value = "auto", ignore_case = true, value_name = "WHERE")]
    root_motion: RootMotion,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RootMotion {
    /// On the root if the source has them there, or if the clip travels and a joint is named as a root
    Auto,
    /// On the joint above the hips
    Root,
    /// On the hips
    Hips,
    /// Nowhere, so that the clip plays on the spot
    InPlace,
}

impl Shared {
    fn options(&self) -> Result<RetargetOptions<'_>, Failure> {
        if [self.start, self.end].into_iter().flatten().any(|it| !it.is_finite()) {
            return Err(Failure::input("--start and --end should be finite"));
        }
        let mut options = RetargetOptions::default();
        (options.clips, options.takes_all, options.map) =
            (&self.clip, self.all_clips, self.map.as_deref());
        options.seconds =
            self.start.unwrap_or(options.seconds.start)..self.end.unwrap_or(options.seconds.end);
        options.travel = match self.root_motion {
            RootMotion::Auto => Travel::Auto,
            RootMotion::Root => Travel::Root,
            RootMotion::Hips => Travel::Hips,
            RootMotion::InPlace => Travel::InPlace,
        };
        Ok(options)
    }

    fn check_count<U: Real>(&self, job: &Retargeting<U>, clips: usize) -> Result<(), Failure> {
        match self.name.is_some() && clips > 1 {
            true => Err(Failure::input("--name is for one clip, and there are several")),
            false => job.check_count(clips),
        }
    }

    /// Retargets one source's clips, each under the `name` that is made from its own.
    fn retarget<T: Real, U: Real>(
        &self,
        job: &Retargeting<U>,
        pairing: &Pairing<T>,
        name: impl Fn(&str) -> String + Sync,
        bar: &ProgressBar,
    ) -> Result<Vec<Outcome<U>>, Failure> {
        self.check_count(job, pairing.clips.len())?;
        bar.inc_length(pairing.clips.len() as u64);
        let each = pairing.clips.par_iter().map(|clip| {
            let made = job.retarget(pairing, clip);
            bar.inc(1);
            let mut made = made.map_err(|why| match pairing.clips.len() {
                1 => why,
                _ => format!("in the clip {:?}, {why}", clip.name()).into(),
            })?;
            made.clip = made.clip.named(self.name.clone().unwrap_or_else(|| name(clip.name())));
            Ok(made)
        });
        Ok(each.collect())
    }

    /// Writes the clips that were made, and names what failed. Any failure fails the command, though the rest is written.
    fn finish<U: Real>(
        &self,
        job: &Retargeting<U>,
        mut outcomes: Vec<Outcome<U>>,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        if let [Err(_)] = outcomes[..] {
            return outcomes.remove(0).map(drop);
        }
        let (count, mut made) = (outcomes.len(), Vec::new());
        for outcome in outcomes {
            outcome.map_or_else(|why| table::warn(&format!("left out {why}")), |it| made.push(it));
        }
        let names = job.write(&made, |warning| table::warn(&warning))?;
        report::clips(&made, &names, &self.output, out)?;
        match count - made.len() {
            0 => Ok(()),
            failed => Err(format!(
                "{} of {count} could not be used, and the rest were written",
                counted(failed, "clip")
            )
            .into()),
        }
    }
}

type Outcome<U> = Result<Retargeted<U>, Failure>;

/// It shows only on a terminal.
fn progress_bar(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")
        .expect("it is well formed");
    ProgressBar::new(length as u64)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// The sources, with each folder's rig files in its place. The target is none of those.
fn files(Arguments { sources, target, .. }: &Arguments) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for source in sources {
        if !source.is_dir() {
            files.push(source.clone());
            continue;
        }
        let listed =
            fs::read_dir(source).and_then(|it| it.map(|entry| Ok(entry?.path())).collect());
        let mut own: Vec<PathBuf> = listed.map_err(|why| refusal(source, &why.to_string()))?;
        own.retain(|file| {
            // macOS leaves a hidden "._" twin beside each file that it copies.
            let is_hidden =
                file.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
            let is_other = !is_same_file(file, target);
            ik_formats::is_rig_file(file) && !is_hidden && is_other
        });
        if own.is_empty() {
            return Err(refusal(source, "this folder has no rig file to take motion from"));
        }
        own.sort();
        files.append(&mut own);
    }
    Ok(files)
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<(), Failure> {
    let mut options = arguments.shared.options()?;
    (options.arm_spread, options.plants_feet) =
        (arguments.arm_spread.map(f64::to_radians), !arguments.no_feet);
    if options.arm_spread.is_some_and(|it| !it.is_finite()) {
        return Err(Failure::input("--arm-spread should be finite"));
    }
    let (files, shared) = (files(arguments)?, &arguments.shared);
    with_scene!(&scene_or_rig(&arguments.target)?, |target| {
        let job =
            Retargeting::new(target, options, &shared.output, |warning| table::warn(&warning))?;
        shared.check_count(&job, files.len())?;
        if files != arguments.sources || files.len() > 1 {
            return shared.finish(&job, batch(shared, &job, &files)?, out);
        }
        with_scene!(&scene_or_rig(&files[0])?, |source| {
            let pairing = job.pair(source, |warning| table::warn(&warning))?;
            let outcomes = shared.retarget(&job, &pairing, str::to_owned, &progress_bar(0))?;
            shared.finish(&job, outcomes, out)?;
            Ok(report::pairing(&pairing, out)?)
        })
    })
}

/// Each clip is named after its file.
fn batch<U: Real>(
    shared: &Shared,
    job: &Retargeting<U>,
    files: &[PathBuf],
) -> Result<Vec<Outcome<U>>, Failure> {
    // To go on without this one would write over it.
    files.iter().try_for_each(|file| job.check_source(file))?;
    let bar = progress_bar(files.len());
    let each = files.par_iter().flat_map(|file| {
        let opened = scene_or_rig(file);
        bar.inc(1);
        let outcomes =
            opened.map(|any| with_scene!(&any, |source| of_file(shared, job, source, file, &bar)));
        outcomes.unwrap_or_else(|why| vec![Err(why)])
    });
    Ok(each.collect())
}

fn of_file<T: Real, U: Real>(
    shared: &Shared,
    job: &Retargeting<U>,
    source: &Scene<T>,
    file: &Path,
    bar: &ProgressBar,
) -> Vec<Outcome<U>> {
    let warn =
        |warning: String| bar.suspend(|| table::warn(&format!("{}: {warning}", file.display())));
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let outcomes = job.pair(source, warn).and_then(|pairing| {
        let name = |own: &str| {
            if pairing.clips.len() > 1 { format!("{stem} {own}") } else { stem.to_string() }
        };
        shared.retarget(job, &pairing, name, bar)
    });
    let named = |outcome: Outcome<U>| outcome.map_err(|why| refusal(file, &why.to_string()));
    outcomes.unwrap_or_else(|why| vec![Err(why)]).into_iter().map(named).collect()
}

pub fn clean(
    CleanArguments { file, shared }: &CleanArguments,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let (options, warn) = (shared.options()?, |warning: String| table::warn(&warning));
    with_scene!(&scene_or_rig(file)?, |scene| {
        let job = Retargeting::new(scene, options, &shared.output, |_| {})?;
        let pairing = job.clean(warn).map_err(|why| refusal(file, &why.to_string()))?;
        let outcomes =
            shared.retarget(&job, &pairing, |own| format!("{own} clean"), &progress_bar(0))?;
        shared.finish(&job, outcomes, out)
    })
}
