//! `ik retarget`, and what it says of the pairing.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use ik_bake::{Failure, RetargetOptions, Retargeted};
use ik_scene::AnyScene;

use crate::{
    scene_or_rig,
    table::{self, counted, number, plain},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The rig file or scene whose motion to take
    source: PathBuf,
    /// The rig file or scene to put it on
    target: PathBuf,
    /// A .glb file, which keeps all that the target has and gains a clip. It may be the target itself
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    /// The source's clip [default: its first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// A name for the new clip [default: the source clip's]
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
    /// How much farther out the arms should hang [default: judged from the hips and shoulders]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    arm_spread: Option<f64>,
    /// Do not hold planted feet still with IK
    #[arg(long)]
    no_feet: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<(), Failure> {
    let Arguments { source, target, output, clip, name, map, start, end, arm_spread, no_feet } =
        arguments;
    let mut options = RetargetOptions::default();
    (options.clip, options.name, options.map) = (clip.as_deref(), name.as_deref(), map.as_deref());
    options.seconds = start.unwrap_or(options.seconds.start)..end.unwrap_or(options.seconds.end);
    (options.arm_spread, options.plants_feet) = (arm_spread.map(f64::to_radians), !no_feet);
    if [start, end, arm_spread].into_iter().flatten().any(|it| !it.is_finite()) {
        return Err(Failure::input("--start, --end and --arm-spread should be finite"));
    }
    let (source, target) = (scene_or_rig(source)?, scene_or_rig(target)?);
    let warn = |warning: String| table::warn(&warning);
    let retargeted = with_scene!(&source, |from| {
        with_scene!(&target, |to| ik_bake::retarget(from, to, &options, output, warn)?)
    });
    Ok(report(&retargeted, output, out)?)
}

fn report(retargeted: &Retargeted, output: &Path, out: &mut impl Write) -> io::Result<()> {
    let Retargeted { name, seconds, morphs, scale, arm_spread, pairs, unpaired, .. } = retargeted;
    let (file, seconds) = (plain(&output.to_string_lossy()), number(*seconds));
    write!(out, "{file}: added {name:?}, of {seconds} s, on {}", counted(pairs.len(), "joint"))?;
    if *morphs > 0 {
        write!(out, " and {}", counted(*morphs, "morph"))?;
    }
    write!(out, ", with travel scaled by {}", number(*scale))?;
    if *arm_spread != 0.0 {
        write!(out, " and arms spread by {:.0}°", arm_spread.to_degrees())?;
    }
    writeln!(out, "\n")?;
    let rows = pairs.iter().map(|(joint, from)| [joint.clone(), from.join(" and ")]);
    table::write(out, ["joint", "follows"], rows)?;
    if !unpaired.is_empty() {
        writeln!(out, "\nThese move with their parents: {}", plain(&unpaired.join(", ")))?;
    }
    Ok(())
}
