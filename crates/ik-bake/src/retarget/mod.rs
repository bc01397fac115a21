//! Stores other rigs' motion on one, with a map file's corrections.

mod angles;
mod output;

use std::{collections::BTreeMap, ops::Range, path::Path};

use ik::{Body, Real};
use ik_anim::{Clip, Figures, Retargeter, Travel};
use ik_formats::Rig;
use ik_scene::{Scene, clip_names, describe_body, explain_doubt};
use ik_scene_file::{
    Failure, Problem, read_text,
    tables::{self, Maybe, Text},
};
use serde::Deserialize;

/// A map file as it is written. `docs/retargeting.md` describes each key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Map {
    #[serde(default)]
    joints: BTreeMap<Text, Text>,
    source: Maybe<tables::Body>,
    target: Maybe<tables::Body>,
}

/// What a [`Retargeting`] takes from each source, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RetargetOptions<'a> {
    /// The names of the clips. With none it is that of the source's scene, or else its first.
    pub clips: &'a [String],
    /// Whether to take every clip instead.
    pub takes_all: bool,
    /// The part of each to take. By default, all.
    pub seconds: Range<f64>,
    /// A file that corrects the bodies and the pairing of joints.
    pub map: Option<&'a Path>,
    /// As for [`Retargeter::set_plants_feet`].
    pub plants_feet: bool,
    /// As for [`Retargeter::set_arm_spread`].
    pub arm_spread: Option<f64>,
    /// As for [`Retargeter::set_travel`].
    pub travel: Travel,
}

impl Default for RetargetOptions<'_> {
    fn default() -> Self {
        Self {
            clips: &[],
            takes_all: false,
            seconds: 0.0..f64::INFINITY,
            map: None,
            plants_feet: true,
            arm_spread: None,
            travel: Travel::Auto,
        }
    }
}

/// One target, and the file that its new clips go into. [Pair](Self::pair) it with each source, [retarget](Self::retarget)
/// their clips, on any threads, and [write](Self::write) them all.
pub struct Retargeting<'a, U: Real> {
    scene: &'a Scene<U>,
    rig: Rig<U>,
    body: Body<U>,
    options: RetargetOptions<'a>,
    output: &'a Path,
    map: Map,
    map_text: String,
}

/// One source's joints as they are paired with the target's, and the clips to take from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pairing<'a, T: Real> {
    /// The source's clips that were asked for.
    pub clips: Vec<&'a Clip<T>>,
    /// The target's units of travel to one of the source's.
    pub scale: f64,
    /// How much farther out its arms hang, in radians.
    pub arm_spread: f64,
    /// The name of each of the target's joints, and of the source's that it follows: none, one or two.
    pub joints: Vec<(String, Vec<String>)>,
    retargeter: Retargeter,
}

/// A new clip of the target's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retargeted<U: Real> {
    /// It has the name of its source's clip, unless you give it another.
    pub clip: Clip<U>,
    /// What was measured of it, if the rigs have legs.
    pub figures: Option<Figures>,
}

impl<'a, U: Real> Retargeting<'a, U> {
    /// `output` is a `.glb`, `.bvh` or `.csv` file. A GLB may be the target's own. `warn` is told what had to be judged.
    ///
    /// # Errors
    /// If `output` has another extension or is any other file that is read, or if the map cannot be used.
    pub fn new(
        target: &'a Scene<U>,
        options: RetargetOptions<'a>,
        output: &'a Path,
        warn: impl FnMut(String),
    ) -> Result<Self, Failure> {
        output::check(target, options.map, output)?;
        let map_text = options.map.map(read_text).transpose()?.unwrap_or_default();
        let in_map = |problem| in_map(problem, &options, &map_text);
        let map: Map = toml::from_str(&map_text).map_err(|error| in_map(error.into()))?;
        let (rig, body) = described(target.rig(), &map.target).map_err(in_map)?;
        doubts("target", &rig, &body).into_iter().for_each(warn);
        Ok(Self { scene: target, rig, body, options, output, map, map_text })
    }

    /// Pairs the target with a source. `warn` is told what had to be judged.
    ///
    /// # Errors
    /// If the two cannot be paired, if it lacks a clip that is asked for, or if the output is one of its files.
    pub fn pair<'s, T: Real>(
        &self,
        source: &'s Scene<T>,
        mut warn: impl FnMut(String),
    ) -> Result<Pairing<'s, T>, Failure> {
        if !output::replaces_own_file(self.scene, self.output) {
            source.check_output(self.output)?;
        }
        let (rig, body) =
            described(source.rig(), &self.map.source).map_err(|it| self.in_map(it))?;
        doubts("source", &rig, &body).into_iter().for_each(&mut warn);
        let clips = self.pick_clips(source, warn)?;
        let advice = "`ik inspect` shows what was found, and a --map file can correct it";
        let retargeter = Retargeter::new(rig.actor(&body), self.rig.actor(&self.body));
        self.pairing(source, clips, retargeter.map_err(|why| format!("{why}: {advice}"))?)
    }

    /// Pairs the target with itself, to [clean](Retargeter::cleaner) its own clips.
    ///
    /// # Errors
    /// If it has no legs, or lacks a clip that is asked for.
    pub fn clean(&self, warn: impl FnMut(String)) -> Result<Pairing<'a, U>, Failure> {
        let clips = self.pick_clips(self.scene, warn)?;
        self.pairing(
            self.scene,
            clips,
            Retargeter::cleaner(self.rig.actor(&self.body)).map_err(Failure::input)?,
        )
    }

    /// Retargets one of a pairing's [`clips`](Pairing::clips).
    ///
    /// # Errors
    /// As for [`Retargeter::clip`].
    pub fn retarget<T: Real>(
        &self,
        pairing: &Pairing<T>,
        clip: &Clip<T>,
    ) -> Result<Retargeted<U>, Failure> {
        let mut retargeter = pairing.retargeter.clone();
        let made =
            retargeter.clip_as(clip, self.options.seconds.clone()).map_err(Failure::input)?;
        Ok(Retargeted { clip: made, figures: retargeter.figures() })
    }

    fn in_map(&self, problem: Problem) -> Failure {
        in_map(problem, &self.options, &self.map_text)
    }

    fn pairing<'s, T: Real>(
        &self,
        source: &Scene<T>,
        clips: Vec<&'s Clip<T>>,
        mut retargeter: Retargeter,
    ) -> Result<Pairing<'s, T>, Failure> {
        let (sources, joints) = (source.joint_names(), self.scene.joint_names());
        let broken = |rule: &'static str| {
            move |it: Problem| {
                self.in_map(Problem { message: format!("{rule}, and {}", it.message), ..it })
            }
        };
        for (joint, source) in &self.map.joints {
            let source = (!source.get_ref().trim().is_empty()).then(|| sources.find(source));
            let joint = joints.find(joint).map_err(broken("the target's joints go on the left"))?;
            let source =
                source.transpose().map_err(broken("the source's joints go on the right"))?;
            retargeter.set_source(joint, source);
        }
        retargeter.set_plants_feet(self.options.plants_feet);
        retargeter.set_travel(self.options.travel);
        self.options.arm_spread.into_iter().for_each(|radians| retargeter.set_arm_spread(radians));
        let pair = |joint: usize| {
            (
                joints.name(joint).into(),
                retargeter.sources(joint).map(|it| sources.name(it).into()).collect(),
            )
        };
        Ok(Pairing {
            joints: (0..self.rig.skeleton.joints().len()).map(pair).collect(),
            scale: retargeter.scale(),
            arm_spread: retargeter.arm_spread(),
            retargeter,
            clips,
        })
    }

    fn pick_clips<'s, T: Real>(
        &self,
        source: &'s Scene<T>,
        mut warn: impl FnMut(String),
    ) -> Result<Vec<&'s Clip<T>>, Failure> {
        let (all, own) = (&source.rig().clips, source.playback().clip);
        let first = all.get(own.unwrap_or(0)).ok_or(Failure::input("the source has no clips"))?;
        if self.options.takes_all {
            return Ok(all.iter().collect());
        } else if !self.options.clips.is_empty() {
            let names = clip_names(source.rig());
            let find = |name: &String| {
                Ok(&all[names.search(name).map_err(|why| format!("in the source, {why}"))?])
            };
            return self.options.clips.iter().map(find).collect();
        } else if own.is_none() && all.len() > 1 {
            let (name, count) = (first.name(), all.len());
            warn(format!(
                "this is {name:?}, the first of the source's {count} clips: --clip picks another, and --all-clips takes all"
            ));
        }
        Ok(vec![first])
    }
}

fn in_map(problem: Problem, options: &RetargetOptions, text: &str) -> Failure {
    problem.in_file(&options.map.map_or("the rig".into(), Path::to_string_lossy), text).into()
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
