//! The `[rig]`, `[[joint]]`, `[limits]`, `[stiffness]` and `[pose]` tables.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use ik::{Joint, Limit, Pose, Real, Skeleton, Transform};
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, choose,
    tables::{self, File, Text},
};

use super::{body, joint_names, limit::limit, rotation, vector};
use crate::{builtin, inputs::Inputs, is_recording, scene::RigFile};

pub(super) fn open<T: Real>(
    name: &Text,
    folder: &Path,
    known: Option<Arc<RigFile<T>>>,
) -> Result<Arc<RigFile<T>>, Problem> {
    let path = folder.join(name.get_ref());
    if let Some(known) =
        known.filter(|known| known.path == path || known.track.is_some() && is_recording(&path))
    {
        return Ok(known);
    }
    let rig = Rig::open(&path).map_err(|error| Problem::at(name, error))?;
    Ok(Arc::new(RigFile { path, rig, track: None }))
}

/// The rig with the scene's limits on it, and its input pose.
pub(super) fn rig<T: Real>(
    file: &File,
    opened: Option<&RigFile<T>>,
    inputs: &mut Inputs,
) -> Result<(Rig<T>, Pose<T>), Problem> {
    let (mut rig, mut pose) =
        match (file.rig.file.as_ref().zip(opened), &file.rig.builtin, file.joint.first()) {
            (Some((_, RigFile { rig, .. })), None, None) => (rig.clone(), rig.skeleton.rest_pose()),
            (None, Some(name), None) => {
                let (text, cycles) = choose("built-in rig", name, builtin::RIGS)?;
                let (mut rig, pose) = rig(&File::parse(text)?, None, inputs)?;
                rig.clips = builtin::clips(cycles, &rig.skeleton).into();
                (rig, pose)
            }
            (None, None, Some(_)) => inline(&file.joint)?,
            (None, None, None) => {
                return Err(Problem::whole(
                    "there is no rig: give [rig] a `file` or a `builtin`, or add [[joint]] tables",
                ));
            }
            (Some((name, _)), ..) | (_, Some(name), _) => {
                let message = "give only one of [rig] `file`, [rig] `builtin` and [[joint]] tables";
                return Err(Problem::at(name, message));
            }
        };
    if let Some(table) = &file.body {
        body::describe(&mut rig, table)?;
    }
    if let Some(preset) = &file.rig.limits {
        body::fit_limits(&mut rig, preset, inputs)?;
    }
    rig.skeleton = amend(&rig.skeleton, &file.limits, |joint, (name, names), entry| {
        Ok(joint.with_limit(limit(name, entry, names)?))
    })?;
    rig.skeleton = amend(&rig.skeleton, &file.stiffness, |joint, _, entry| {
        Ok(joint.with_stiffness(T::of(*entry.get_ref())))
    })?;
    rig.mimics = rig.skeleton.mimics();
    if !file.pose.is_empty() {
        set_coordinates(file, &rig, &mut pose)?;
    }
    Ok((rig, pose))
}

fn set_coordinates<T: Real>(file: &File, rig: &Rig<T>, pose: &mut Pose<T>) -> Result<(), Problem> {
    let (mut keys, joints) = (Keys::of(&rig.skeleton), rig.skeleton.joints());
    let led: HashMap<_, _> = rig.mimics.iter().map(|mimic| (mimic.leader(), mimic)).collect();
    for (key, value) in &file.pose {
        let (index, name, number) = (keys.claim(key)?, key.get_ref(), *value.get_ref());
        let joint = &joints[index];
        if let Limit::Mimic { leader, .. } = *joint.limit() {
            let leader = joints[leader].name();
            let message = format!("{name:?} mimics {leader:?}, so give [pose] that one");
            return Err(Problem::at(key, message));
        }
        let coordinate =
            T::of(if joint.limit().has_angle() { number.to_radians() } else { number });
        if !coordinate.is_finite() {
            return Err(Problem::at(value, format!("in [pose], {name:?} should be finite")));
        }
        let message = || format!("[pose] takes only hinges and sliders, and {name:?} is neither");
        pose[index] = joint.local_at(coordinate).ok_or_else(|| Problem::at(key, message()))?;
        // The leader's rotation cannot hold its whole turns.
        led.get(&index).into_iter().for_each(|mimic| mimic.set(pose, coordinate));
    }
    let unnamed = rig.mimics.iter().filter(|mimic| keys.claimed[mimic.leader()].is_none());
    unnamed.for_each(|mimic| mimic.apply(pose));
    Ok(())
}

/// Changes each joint that a table names.
fn amend<T: Real, E>(
    skeleton: &Skeleton<T>,
    table: &BTreeMap<Text, E>,
    change: impl Fn(Joint<T>, (&str, &Names), &E) -> Result<Joint<T>, Problem>,
) -> Result<Skeleton<T>, Problem> {
    let (mut keys, mut joints) = (Keys::of(skeleton), skeleton.joints().to_vec());
    for (key, entry) in table {
        let index = keys.claim(key)?;
        joints[index] = change(joints[index].clone(), (key.get_ref(), &keys.names), entry)?;
    }
    Skeleton::new(joints).map_err(|error| located(&error, |index| keys.claimed[index]))
}

/// The keys of a table that may name each joint once.
struct Keys<'a> {
    names: Names,
    claimed: Vec<Option<&'a Text>>,
}

impl<'a> Keys<'a> {
    fn of<T: Real>(skeleton: &Skeleton<T>) -> Self {
        Self { names: joint_names(skeleton), claimed: vec![None; skeleton.joints().len()] }
    }

    /// The index of the key's joint.
    fn claim(&mut self, key: &'a Text) -> Result<usize, Problem> {
        let index = self.names.find(key)?;
        let Some(other) = self.claimed[index].replace(key) else { return Ok(index) };
        Err(Problem::at(
            key,
            format!("{:?} and {:?} are the same joint", other.get_ref(), key.get_ref()),
        ))
    }
}

/// Puts an error about a joint where the file speaks of it.
fn located<'a>(error: &ik::Error, place: impl Fn(usize) -> Option<&'a Text>) -> Problem {
    let place = if let ik::Error::BadJoint { index, .. } = *error { place(index) } else { None };
    Problem { span: place.map(Text::span), message: error.to_string() }
}

fn inline<T: Real>(tables: &[tables::Joint]) -> Result<(Rig<T>, Pose<T>), Problem> {
    let names = Names::new("joint", tables.iter().map(|table| table.name.get_ref().as_str()));
    let (mut joints, mut inputs, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for table in tables {
        let name = table.name.get_ref();
        if !seen.insert(name) {
            return Err(Problem::at(&table.name, format!("two joints are named {name:?}")));
        }
        let mut rest = Transform::identity();
        rest.translation = table.translation.map_or(rest.translation, vector);
        rest.scale = table.scale.map_or(rest.scale, vector);
        rest.rotation =
            table.rotation.as_ref().map_or(Ok(rest.rotation), |it| rotation(it, name))?;
        let posed = table.pose.as_ref().map_or(Ok(rest.rotation), |it| rotation(it, name))?;
        let parent = table.parent.as_ref().map(|parent| names.find(parent)).transpose()?;
        joints.push(Joint::new(name, parent, rest));
        let translation = table.pose_translation.map_or(rest.translation, vector);
        inputs.push(Transform { translation, rotation: posed, ..rest });
    }
    let written = Skeleton::new(joints)
        .map_err(|error| located(&error, |index| Some(&tables[index].name)))?;

    // The output lists parents first, so the scene's own indices do too.
    let order = written.parents_first();
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
    let sorted = order.iter().map(|&index| {
        let joint = &written.joints()[index];
        Joint::new(joint.name(), joint.parent().map(|parent| places[parent]), *joint.rest())
    });
    let skeleton = Skeleton::new(sorted).map_err(Problem::whole)?;
    Ok((skeleton.into(), order.iter().map(|&index| inputs[index]).collect()))
}
