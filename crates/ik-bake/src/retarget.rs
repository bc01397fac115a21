//! Stores one rig's motion on another, with a map file's corrections.

use std::{collections::BTreeMap, ops::Range, path::Path};

use ik::{Body, Real};
use ik_anim::{Clip, Retargeter};
use ik_formats::{Glb, Rig};
use serde::Deserialize;

use ik_scene::{Scene, clip_names, describe_body, explain_doubt};
use ik_scene_file::{
    Failure, Problem, is_same_file, read_text, refuse_overwrite,
    tables::{self, Maybe, Text},
    write_whole,
};

use crate::bake::own_file;

/// A map file as it is written. `docs/animation.md` describes each key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Map {
    #[serde(default)]
    joints: BTreeMap<Text, Text>,
    source: Maybe<tables::Body>,
    target: Maybe<tables::Body>,
}

/// What to [retarget], and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RetargetOptions<'a> {
    /// The source's clip. By default it is that of its scene, or else its first.
    pub clip: Option<&'a str>,
    /// The part of it to take. By default, all.
    pub seconds: Range<f64>,
    /// The new clip's name. By default it keeps its own.
    pub name: Option<&'a str>,
    /// A file that corrects the bodies and the pairing of joints.
    pub map: Option<&'a Path>,
    /// Whether planted feet are held still, as they are by default.
    pub plants_feet: bool,
    /// As for [`Retargeter::set_arm_spread`].
    pub arm_spread: Option<f64>,
}

impl Default for RetargetOptions<'_> {
    fn default() -> Self {
        Self {
            clip: None,
            seconds: 0.0..f64::INFINITY,
            name: None,
            map: None,
            plants_feet: true,
            arm_spread: None,
        }
    }
}

/// What was [retargeted](retarget).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retargeted {
    /// The new clip's name, which has a number if the target had one like it.
    pub name: String,
    /// Its duration.
    pub seconds: f64,
    /// How many of the target's morphs it moves.
    pub morphs: usize,
    /// The target's units of travel to one of the source's.
    pub scale: f64,
    /// How much farther out its arms hang, in radians.
    pub arm_spread: f64,
    /// The name of each of the target's joints that follows the source, and of the one or two that it follows.
    pub pairs: Vec<(String, Vec<String>)>,
    /// The names of the target's other joints, which move with their parents.
    pub unpaired: Vec<String>,
}

/// Plays a clip of the `scene`'s rig on that of `target`, and writes a GLB file, whole or not at all. It has
/// all that the target's file has, and the new clip as its last. The output may be that same file.
///
/// `warn` is told what had to be judged, or could not be kept.
///
/// # Errors
/// If `output` has another extension or is any other file that is read, if the two rigs cannot be paired, or if a file
/// cannot be read or written.
pub fn retarget<T: Real, U: Real>(
    scene: &Scene<T>,
    target: &Scene<U>,
    options: &RetargetOptions,
    output: &Path,
    mut warn: impl FnMut(String),
) -> Result<Retargeted, Failure> {
    let is_glb = |file: &Path| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("glb"));
    if !is_glb(output) {
        return Err(format!("{}: the output's name should end in .glb", output.display()).into());
    }
    // The output has all that the target's file has, so nothing is lost if it takes that one's place.
    let is_target =
        |file: &Path| is_same_file(file, output) && file.canonicalize().is_ok_and(|it| is_glb(&it));
    if !own_file(target).is_some_and(is_target) {
        scene.check_output(output)?;
        target.check_output(output)?;
        refuse_overwrite(options.map, output)?;
    }
    let text = options.map.map(read_text).transpose()?.unwrap_or_default();
    let map_name = options.map.unwrap_or(output).to_string_lossy();
    let in_map = |problem: Problem| problem.in_file(&map_name, &text);
    let map: Map = toml::from_str(&text).map_err(|error| in_map(error.into()))?;

    let (from, from_body) = described(scene.rig(), &map.source).map_err(in_map)?;
    let (to, to_body) = described(target.rig(), &map.target).map_err(in_map)?;
    doubts("source", &from, &from_body).into_iter().for_each(&mut warn);
    doubts("target", &to, &to_body).into_iter().for_each(&mut warn);
    let clip = pick_clip(&from, options.clip, scene.playback().clip, &mut warn)?;
    let advice = "`ik inspect` shows what was found, and a --map file can correct it";
    let mut retargeter = Retargeter::new(from.actor(&from_body), to.actor(&to_body))
        .map_err(|why| format!("{why}: {advice}"))?;
    let (sources, joints) = (scene.joint_names(), target.joint_names());
    let broken = |rule: &'static str| {
        move |it: Problem| in_map(Problem { message: format!("{rule}, and {}", it.message), ..it })
    };
    for (joint, source) in &map.joints {
        let source = (!source.get_ref().trim().is_empty()).then(|| sources.find(source));
        let joint = joints.find(joint).map_err(broken("the target's joints go on the left"))?;
        let source = source.transpose().map_err(broken("the source's joints go on the right"))?;
        retargeter.set_source(joint, source);
    }
    retargeter.set_plants_feet(options.plants_feet);
    options.arm_spread.into_iter().for_each(|radians| retargeter.set_arm_spread(radians));
    let made = retargeter.clip(clip, options.seconds.clone()).map_err(Failure::input)?;

    let mut glb = match own_file(target) {
        Some(file) => Glb::open(file).map_err(Failure::input)?,
        None => {
            let mut glb = Glb::new(&to.skeleton);
            to.clips.iter().for_each(|clip| _ = glb.add_clip(clip));
            glb
        }
    };
    let made = made.named(options.name.unwrap_or(clip.name()));
    let name = glb.add_clip(&made);
    write_whole(output, |out| glb.write(out))?;
    glb.warnings().iter().cloned().for_each(warn);
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
    for joint in 0..to.skeleton.joints().len() {
        let followed: Vec<_> =
            retargeter.sources(joint).map(|it| sources.name(it).into()).collect();
        match followed.is_empty() {
            true => unpaired.push(joints.name(joint).into()),
            false => pairs.push((joints.name(joint).into(), followed)),
        }
    }
    Ok(Retargeted {
        name,
        seconds: made.duration().widen(),
        morphs: made.morphs().len(),
        scale: retargeter.scale(),
        arm_spread: retargeter.arm_spread(),
        pairs,
        unpaired,
    })
}

fn described<T: Real>(
    rig: &Rig<T>,
    table: &Maybe<tables::Body>,
) -> Result<(Rig<T>, Body<T>), Problem> {
    let mut rig = rig.clone();
    table.iter().try_for_each(|table| describe_body(&mut rig, table))?;
    let body = rig.body().map_err(Problem::whole)?;
    Ok((rig, body))
}

fn doubts<T: Real>(role: &str, rig: &Rig<T>, body: &Body<T>) -> Vec<String> {
    let doubts = body.doubts().iter().map(|&doubt| explain_doubt(doubt, &rig.skeleton));
    let warnings = rig.warnings.iter().cloned().chain(doubts);
    warnings.map(|words| format!("in the {role}, {words}")).collect()
}

fn pick_clip<'a, T: Real>(
    rig: &'a Rig<T>,
    name: Option<&str>,
    own: Option<usize>,
    mut warn: impl FnMut(String),
) -> Result<&'a Clip<T>, Failure> {
    let named = name.map(|name| clip_names(rig).search(name)).transpose();
    let index = named.map_err(|why| format!("in the source, {why}"))?.or(own);
    let clip =
        rig.clips.get(index.unwrap_or(0)).ok_or(Failure::input("the source has no clips"))?;
    if index.is_none() && rig.clips.len() > 1 {
        let (name, count) = (clip.name(), rig.clips.len());
        warn(format!(
            "this is {name:?}, the first of the source's {count} clips: --clip picks another"
        ));
    }
    Ok(clip)
}
