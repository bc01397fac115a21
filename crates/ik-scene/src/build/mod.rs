//! From a file's keys to a checked [`Scene`].

mod body;
mod character;
mod climb;
mod crowd;
mod drive;
mod feet;
mod goal;
mod ground;
mod layers;
mod limit;
mod morphs;
pub(crate) mod replay;
mod rig;
mod solve;

use std::{path::Path, sync::Arc};

use ik::{
    Real, Skeleton, TwistBones,
    nalgebra::{UnitQuaternion, Vector3, Vector4},
};
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, checked, non_negative,
    tables::{self, File, Maybe, Numbers},
};
use toml::Spanned;

use crate::{
    Scene, Solve,
    inputs::Inputs,
    loose::assign_loose_ends,
    scene::{Playback, RigFile},
};

pub use body::describe as describe_body;

/// `path` is where the scene is, and `known` is used if it is the rig file that the scene names.
pub(crate) fn scene<T: Real>(
    file: &File,
    path: &Path,
    known: Option<Arc<RigFile<T>>>,
) -> Result<Scene<T>, Problem> {
    let (folder, mut inputs) = (path.parent().unwrap_or(Path::new("")), Inputs::default());
    inputs.files.push(path.into());
    let rig_file = file.rig.file.as_ref().map(|name| rig::open(name, folder, known)).transpose()?;
    let track = rig_file.as_ref().and_then(|it| it.track.as_ref());
    track.iter().try_for_each(|_| replay::check_keys(file))?;
    let (mut rig, mut pose) = rig::rig(file, rig_file.as_deref(), &mut inputs)?;
    layers::add_events(file, &mut rig)?;
    let (skeleton, joints) = (&rig.skeleton, joint_names(&rig.skeleton).with_links(&rig.links));
    let solved_body = file.solve.first().map(|_| rig.body()).transpose().map_err(Problem::whole)?;
    let solves = solved_body
        .iter()
        .flat_map(|body| file.solve.iter().map(|it| solve::solve(it, (skeleton, body), &joints)));
    let twist_bones = file.twist_bones.iter().map(|twist| {
        let bones =
            twist.bones.iter().map(|bone| joints.find(bone)).collect::<Result<Vec<_>, _>>()?;
        TwistBones::new(skeleton, joints.find(&twist.upper)?, joints.find(&twist.tip)?, &bones)
            .map_err(|error| Problem::at(&twist.upper, error))
    });
    let mut playback = playback(file, &rig)?;
    let feet = file.feet.as_ref().filter(|_| track.is_none());
    let mut body = feet.map(|table| feet::body(table, (&rig, &pose), &joints)).transpose()?;
    body.iter().for_each(|body| inputs.add_body(body, skeleton));
    let mut blending = layers::blending(file, (&rig, &joints), body.as_ref())?;
    let is_generated = feet
        .is_some_and(|it| it.get_ref().generates(playback.clip.is_some() || blending.is_some()));
    if let Some((table, body)) = feet
        .zip(body.as_mut())
        .filter(|_| is_generated && playback.clip.is_none() && blending.is_none())
    {
        feet::stand(table, skeleton, body, &mut pose)?;
    }
    if let Some((table, body)) = feet.zip(body.as_ref()) {
        drive::attach((table, is_generated), (&rig, body), &mut blending, &mut playback)?;
    }
    let (climb, walk) = match track {
        Some(_) => (None, None),
        None => (
            climb::climb(file, &rig, &pose, &joints, (folder, &mut inputs))?,
            feet::walk(
                file,
                (folder, &mut inputs),
                (&rig, &pose),
                (body, blending.as_ref(), is_generated),
                &mut playback,
            )?,
        ),
    };
    let directions = character::directions(file, (&rig, &joints), walk.as_ref(), &mut inputs)?;
    let mut scene = Scene {
        directions: directions.map(Arc::new),
        blending: blending.map(Arc::new),
        held_morphs: morphs::held(file, &rig.morphs)?,
        climb: climb.map(Arc::new),
        walk: walk.map(Arc::new),
        solves: solves.collect::<Result<_, _>>()?,
        twist_bones: twist_bones.collect::<Result<_, _>>()?,
        playback,
        is_changed: false,
        inputs,
        joint_names: Arc::new(joints),
        rig,
        rig_file: rig_file.clone(),
        pose,
    };
    if let Some(body) = solved_body.filter(|_| track.is_none()) {
        assign_loose_ends(&mut scene.solves, &scene.rig.skeleton, &body);
    }
    track.iter().try_for_each(|track| replay::attach(file, &mut scene, track))?;
    if scene.playback.is_tracked && scene.playback.frames > 1 && track.is_none() {
        scene.solves.iter_mut().for_each(Solve::track);
    }
    Ok(scene)
}

pub(crate) fn joint_names<T: Real>(skeleton: &Skeleton<T>) -> Names {
    Names::new("joint", skeleton.joints().iter().map(|joint| joint.name()))
}

/// The names of a rig's clips.
pub fn clip_names<T: Real>(rig: &Rig<T>) -> Names {
    Names::new("clip", rig.clips.iter().map(|clip| clip.name()))
}

fn playback<T: Real>(file: &File, rig: &Rig<T>) -> Result<Playback, Problem> {
    let mut playback = Playback {
        clip: file.rig.clip.as_ref().map(|clip| find_clip(clip, rig)).transpose()?,
        start: checked(&file.rig.time, "time", "finite", f64::is_finite)?.unwrap_or(0.0),
        looped: file.rig.looped,
        ..Playback::STILL
    };
    if let Some(play) = &file.play {
        let fps = checked(&play.fps, "fps", "above 0", |fps| fps > 0.0 && fps.is_finite())?;
        playback.fps = fps.unwrap_or(playback.fps);
        (playback.warm, playback.is_tracked) = (play.warm == Some(true), play.warm.is_none());
        let clip =
            playback.clip.map_or(0.0, |clip| rig.clips[clip].duration().widen() - playback.start);
        let paths =
            file.solve.iter().flat_map(|solve| &solve.goal).filter_map(|goal| goal.path.as_ref());
        let paths =
            paths.chain(character::tables(file).filter_map(|it| it.get_ref().path.as_ref()));
        let longest =
            paths.flat_map(|path| path.get_ref()).map(|key| key.0[0]).fold(clip.max(0.0), f64::max);
        let keys =
            file.parameters.values().filter_map(|it| it.keys.as_ref()).flat_map(Spanned::get_ref);
        let longest = keys.map(|key| key.0[0]).fold(longest, f64::max);
        let longest =
            file.feet.iter().map(|it| drive::seconds(it.get_ref())).fold(longest, f64::max);
        let seconds = non_negative(&play.seconds, "seconds")?.unwrap_or(longest);
        let steps = (seconds * playback.fps).round();
        if steps > Playback::LAST_FRAME as f64 {
            let message = format!("[play] asks for {steps:e} frames, and the limit is a million");
            let span = play.seconds.as_ref().or(play.fps.as_ref()).map(Spanned::span);
            return Err(Problem { span, message });
        }
        playback.frames = steps as usize + 1;
    }
    Ok(playback)
}

fn find_clip<T: Real>(clip: &Spanned<tables::Clip>, rig: &Rig<T>) -> Result<usize, Problem> {
    let count = rig.clips.len();
    let found = match clip.get_ref() {
        tables::Clip::Name(name) => clip_names(rig).search(name),
        tables::Clip::Index(index) => (usize::try_from(index.0)
            .ok()
            .filter(|&index| index < count))
        .ok_or_else(|| format!("there is no clip {index:?}: the rig has {count}, counting from 0")),
    };
    found.map_err(|why| Problem::at(clip, [&[why][..], &rig.warnings].concat().join("; ")))
}

fn vector<T: Real>(numbers: Numbers<3>) -> Vector3<T> {
    numbers.0.map(T::of).into()
}

fn finite(value: &Maybe<Numbers<3>>, key: &str) -> Result<Option<Vector3<f64>>, Problem> {
    Ok(checked(value, key, "finite", |it| vector::<f64>(it).norm().is_finite())?.map(vector))
}

fn direction(value: &Maybe<Numbers<3>>, key: &str) -> Result<Option<Vector3<f64>>, Problem> {
    Ok(checked(value, key, "a direction", |it| vector::<f64>(it).norm().is_normal())?.map(vector))
}

fn radians<T: Real>(degrees: f64) -> T {
    T::of(degrees.to_radians())
}

/// People type few digits, so any length but zero is made unit.
fn rotation<T: Real>(
    numbers: &Spanned<Numbers<4>>,
    owner: &str,
) -> Result<UnitQuaternion<T>, Problem> {
    let unit = Vector4::from(numbers.get_ref().0).normalize();
    match (unit.norm() - 1.0).abs() < 1e-6 {
        true => Ok(UnitQuaternion::new_unchecked(unit.map(T::of).into())),
        false => {
            Err(Problem::at(numbers, format!("a rotation for {owner:?} is zero or not finite")))
        }
    }
}
