//! A scene whose rig is a recording: which character it plays, and what it changes.

use std::{path::Path, sync::Arc};

use ik::{Real, Settings, Skeleton, SolverKind, SolverSpec, nalgebra::UnitVector3};
use ik_scene_file::{
    Problem, checked, share,
    tables::{self, File, Numbers, Whole},
};
use toml::Spanned;

use super::solve::span;
use crate::{
    Recording, Scene, Solve, Terrain, Walk,
    feet::Shape,
    goal::AnimatedGoal,
    is_recording,
    recording::{Change, CharacterTrack, RecordedSolve},
    scene::{Playback, RigFile},
};

/// The recording that a scene names, and the index of its character. `known` is used if it is that one.
pub(crate) fn find(
    file: &File,
    folder: &Path,
    known: Option<&Arc<Recording>>,
) -> Result<Option<(Arc<Recording>, usize)>, Problem> {
    let Some(name) = file.rig.file.as_ref().filter(|name| is_recording(name.get_ref().as_ref()))
    else {
        let goals = file.solve.iter().flat_map(|solve| &solve.goal);
        let key =
            span(&file.rig.character).or(goals.filter_map(|goal| span(&goal.recorded)).next());
        let message = "this key is only for a scene whose [rig] `file` is a recording";
        return key.map_or(Ok(None), |key| Err(Problem::within(key, message)));
    };
    let path = folder.join(name.get_ref());
    let recording = match known.filter(|known| known.path() == path) {
        Some(known) => known.clone(),
        None => Recording::open(&path).map_err(|error| Problem::at(name, error))?.into(),
    };
    let find = |name: &tables::Text| {
        recording.find_character(name.get_ref()).map_err(|why| Problem::at(name, why))
    };
    let index = file.rig.character.as_ref().map(find).transpose()?;
    Ok(Some((recording, index.unwrap_or(0))))
}

pub(crate) fn open<T: Real>(
    recording: Arc<Recording>,
    character: usize,
) -> Result<RigFile<T>, Problem> {
    let track = CharacterTrack::new(recording, character).map_err(Problem::whole)?;
    Ok(RigFile { path: track.recording.path().into(), rig: track.rig(), track: Some(track) })
}

/// Refuses what the recording has settled already.
pub(super) fn check_keys(file: &File) -> Result<(), Problem> {
    let feet = file.feet.as_ref().map(Spanned::get_ref);
    let smoothed =
        file.solve.iter().flat_map(|solve| &solve.goal).find_map(|goal| span(&goal.smooth));
    let of_feet = |it: &tables::feet::Feet| {
        it.legs.is_some()
            || it.up.is_some()
            || it.velocity.is_some()
            || it.turn.is_some()
            || it.drive.is_some()
            || it.player.is_some()
            || it.radius.is_some()
            || [&it.step_height, &it.max_crouch, &it.max_slope].iter().any(|it| it.is_some())
            || it.pace
            || it.generate.is_some()
    };
    let given = [
        ("`clip`", span(&file.rig.clip).map(Some)),
        ("`time`", span(&file.rig.time).map(Some)),
        ("`loop`", file.rig.looped.then_some(None)),
        ("`smooth`", smoothed.map(Some)),
        ("[play]", file.play.as_ref().map(|_| None)),
        ("[pose]", file.pose.keys().next().map(|it| Some(it.span()))),
        ("[climb]", span(&file.climb).map(Some)),
        (
            "[[look_at]], [[aim]] or [[hand]]",
            super::character::tables(file).next().map(|it| Some(it.span())),
        ),
        ("[[layer]]", file.layer.first().map(|it| Some(it.span()))),
        ("[ground]", span(&file.ground).map(Some)),
        ("[[platform]]", file.platform.first().map(|it| Some(it.span()))),
        (
            "any key of [feet] but `look_ahead` and `weight`",
            feet.filter(|it| of_feet(it)).map(|_| span(&file.feet)),
        ),
    ];
    let Some((key, Some(span))) = given.into_iter().find(|it| it.1.is_some()) else {
        return Ok(());
    };
    Err(Problem { span, message: format!("a scene that plays a recording has no use for {key}") })
}

/// The solve of the recorded goal that a table names, and what the table changes.
fn change<T: Real>(
    table: &tables::Goal,
    goal: &AnimatedGoal<T>,
    track: &CharacterTrack<T>,
) -> Result<Option<(usize, Change)>, Problem> {
    let solves = track.character().solves.iter().enumerate();
    let recorded: Vec<_> = solves
        .flat_map(|(solve_index, it)| (0..it.0.tips.len()).map(move |goal| (solve_index, goal)))
        .collect();
    let should_be = format!("under {}, the number of recorded goals", recorded.len());
    let is_known = |Whole(index): Whole| (0..recorded.len() as i64).contains(&index);
    let Some(Whole(index)) = checked(&table.recorded, "recorded", &should_be, is_known)? else {
        return Ok(None);
    };
    if let Some(span) = span(&table.path).or(span(&table.attach)) {
        let message =
            "a recorded goal can be shifted by `position`, and takes no `path` or `attach`";
        return Err(Problem::within(span, message));
    }
    let ((solve_index, index), keys) = (recorded[index as usize], goal.keys.cast::<f64>());
    let change = Change {
        goal: index,
        shift: table.position.as_ref().map(|it| it.get_ref().0.into()),
        rotation: keys.rotation,
        aim: keys.aim.map(|(axis, _)| axis),
        drops_aim: table.axis.is_some(),
        align: keys.align,
        pole: keys.pole,
        twist: table.twist.as_ref().map(|_| keys.twist),
        offset: table.offset.map(|Numbers(offset)| offset.into()),
        weight: table.weight.as_ref().map(|_| keys.weight),
        priority: table.priority.as_ref().map(|_| keys.priority),
        importance: table.importance.as_ref().map(|_| keys.importance),
    };
    Ok(Some((solve_index, change)))
}

/// Has a solve take the place of a recorded one.
fn take_over<T: Real>(
    solve: &mut Solve<T>,
    (solve_index, changes): (usize, Vec<Option<Change>>),
    track: &CharacterTrack<T>,
    skeleton: &Skeleton<T>,
) -> Result<(), String> {
    let (recorded, _, solver) = &track.character().solves[solve_index];
    if (solve.spec.kind, recorded.kind) == (SolverKind::Fabrik, SolverKind::FabrikTree)
        && solve.spec.tips == recorded.tips
    {
        solve.spec.kind = SolverKind::FabrikTree;
    }
    let is_in_order =
        changes.iter().enumerate().all(|(index, it)| it.is_some_and(|it| it.goal == index));
    if solve.spec.kind == SolverKind::WholeBody && !(solve.spec == *recorded && is_in_order) {
        return Err(
            "whole-body can only stand for a recorded one, with the same root and goals".into()
        );
    }
    (solve.solver, solve.poser) = (track.solver(*solver, &solve.spec, skeleton)?, None);
    let (settings, start) = (solve.settings, skeleton.rest_pose());
    solve.recorded = Some(RecordedSolve {
        solve_index,
        is_named: true,
        settings,
        changes,
        solver: *solver,
        is_active: false,
        start,
    });
    Ok(())
}

/// Ties a scene's solves to the recorded ones, and adds those that it does not name.
pub(super) fn attach<T: Real>(
    file: &File,
    scene: &mut Scene<T>,
    track: &CharacterTrack<T>,
) -> Result<(), Problem> {
    let (skeleton, character) = (&scene.rig.skeleton, track.character());
    for (table, solve) in file.solve.iter().zip(&mut scene.solves) {
        let changes =
            table.goal.iter().zip(&solve.goals).map(|(table, goal)| change(table, goal, track));
        let changes: Vec<_> = changes.collect::<Result<_, _>>()?;
        let Some(&(solve_index, _)) = changes.iter().flatten().next() else { continue };
        if changes.iter().flatten().any(|it| it.0 != solve_index) {
            let message = "these recorded goals are not all of one recorded solve";
            return Err(Problem::at(&table.solver, message));
        }
        let changes = changes.into_iter().map(|it| Some(it?.1)).collect();
        take_over(solve, (solve_index, changes), track, skeleton)
            .map_err(|why| Problem::at(&table.solver, why))?;
    }
    for (solve_index, (joints, ..)) in character.solves.iter().enumerate() {
        let mut stand_ins = scene.solves.iter().filter_map(|it| it.recorded.as_ref());
        if !stand_ins.any(|it| it.solve_index == solve_index) {
            let mut solve = as_recorded(joints);
            let changes =
                (0..joints.tips.len()).map(|goal| Some(Change { goal, ..Change::default() }));
            take_over(&mut solve, (solve_index, changes.collect()), track, skeleton)
                .map_err(Problem::whole)?;
            solve.recorded.iter_mut().for_each(|it| it.is_named = false);
            scene.solves.push(solve);
        }
    }
    let is_as_recorded = |solve: &Solve<T>| {
        solve.recorded.as_ref().is_some_and(|it| {
            let mut changes = it.changes.iter().enumerate();
            solve.spec == character.solves[it.solve_index].0
                && it.settings == Settings::default()
                && solve.given_hinge.is_none()
                && changes.all(|(index, it)| it.is_some_and(|it| it.goal == index && it.is_none()))
        })
    };
    let has_limits = *skeleton != track.skeleton;
    if has_limits {
        track.check_solvers(skeleton).map_err(Problem::whole)?;
    }
    scene.walk = walk(file, track)?.map(Arc::new);
    scene.climb = track.climb(skeleton).map_err(Problem::whole)?.map(Arc::new);
    scene.is_changed = has_limits
        || scene.solves.len() != character.solves.len()
        || !scene.solves.iter().all(is_as_recorded)
        || !scene.twist_bones.is_empty()
        || scene.walk().is_some_and(|walk| !walk.looks_ahead || walk.weight != 1.0);
    scene.playback =
        Playback { frames: character.frames.len(), fps: track.fps(), ..Playback::STILL };
    Ok(())
}

fn as_recorded<T: Real>(joints: &SolverSpec) -> Solve<T> {
    let goals = joints.tips.iter().map(|&joint| AnimatedGoal { joint, ..AnimatedGoal::default() });
    Solve::new(joints.clone(), Settings::default(), None, goals.collect())
}

fn walk<T: Real>(file: &File, track: &CharacterTrack<T>) -> Result<Option<Walk<T>>, Problem> {
    let Some((id, _)) = track.character().planter else {
        return file.feet.as_ref().map_or(Ok(None), |table| {
            Err(Problem::at(table, "this character has no recorded feet"))
        });
    };
    let (body, keys) =
        (track.body(id).map_err(Problem::whole)?, file.feet.as_ref().map(Spanned::get_ref));
    let weight = keys.map(|keys| share(&keys.weight, "weight")).transpose()?.flatten();
    Ok(Some(Walk {
        planter: track.planter(id, &track.skeleton).map_err(Problem::whole)?,
        terrain: Terrain {
            boxes: None,
            up: UnitVector3::new_normalize(body.up().map(T::widen)),
            along: body.forward().map(T::widen),
            shape: Shape::Unknown,
            platforms: Vec::new(),
        },
        legs: body.legs().to_vec(),
        body: body.clone(),
        looks_ahead: keys.and_then(|keys| keys.look_ahead).unwrap_or(true),
        weight: weight.unwrap_or(1.0) as f32,
        travel: None,
    }))
}
