//! Scene files that are written from a frame, or for a recording.

mod solve;
mod surroundings;

use std::fmt::Write;

use ik::{Limit, Pose, Real, Skeleton, SolverKind, Transform};
use ik_scene_file::{Digits, limit_with, write_name};

use crate::{Frame, Scene};

impl<T: Real> Frame<'_, T> {
    /// This frame as a scene of its own, in model space, that needs no other file. It has the frame's solves,
    /// and only the joints that they use.
    ///
    /// What a planter, a climber or a whole-body solver did depends on earlier frames. Before other solves,
    /// its result is their input pose. By itself, a planter or a climber starts afresh on what was around it.
    pub fn export(&self) -> String {
        let (scene, skeleton) = (self.player.scene(), self.player.scene().skeleton());
        let recorded = self.replay().into_iter().flat_map(|replay| replay.order.iter().copied());
        let own = (0..scene.solves.len()).filter(|&index| scene.solves[index].recorded.is_none());
        let solves: Vec<_> = recorded
            .chain(own)
            .filter(|&it| scene.solves[it].solver() != SolverKind::WholeBody)
            .collect();

        let mut text = format!("# Frame {}, at {} s.\n", self.index(), number(self.time() as f32));
        let surroundings = solves.is_empty().then(|| self.surroundings()).flatten();
        let mut is_kept = vec![solves.is_empty(); skeleton.joints().len()];
        let tips = solves.iter().flat_map(|&solve| scene.solves[solve].tips());
        keep_with_ancestors(skeleton, tips, &mut is_kept);
        for mimic in &scene.rig.mimics {
            // Each of these bounds the others, so all are kept or none.
            let geared = || mimic.followers().chain([mimic.leader()]);
            if geared().any(|joint| is_kept[joint]) {
                keep_with_ancestors(skeleton, geared(), &mut is_kept);
            }
        }
        let held = solves.iter().map(|&it| &scene.solves[it]).filter(|solve| solve.holds_root);
        let held: Vec<_> = held.map(|solve| solve.root()).collect();
        let mut pose = match solves.first() {
            Some(&first) => self.player.start_of(first).to_vec(),
            None if surroundings.is_some() => self.before_planting().0.to_vec(),
            None => self.solved().to_vec(),
        };
        pose.extend_from_slice(&self.input()[pose.len()..]);
        if surroundings.is_some() {
            text += "# It starts afresh here, with none of the plans that it had, so its pose may differ.\n";
        } else if solves.is_empty() {
            text += "# No chain was solved in it, so this is only its result.\n";
        } else if self.feet().next().is_some() || self.climb().is_some() {
            text += "# Its planter or climber depends on earlier frames, so what that did is in the input pose.\n";
        }
        if solves.iter().any(|&it| scene.solves[it].trackers.is_some()) {
            text += "# It was tracked from earlier frames. Here it is solved afresh, so its pose may differ.\n";
        }
        text += if size_of::<T>() == 8 {
            "version = 1\nprecision = \"f64\"\n"
        } else {
            "version = 1\n"
        };
        solves.iter().for_each(|&solve| text += &self.write_solve(solve));
        text += &surroundings.unwrap_or_default();
        text + &write_rig(skeleton, &pose.into_iter().collect(), &is_kept, &held)
    }
}

impl<T: Real> Scene<T> {
    /// For a recording: a `[[solve]]` table for each recorded one that the scene does not name. It changes
    /// nothing until it is edited.
    pub fn write_recorded_solves(&self) -> String {
        let (mut text, mut index) = (String::new(), 0..);
        let solves = self.track().into_iter().flat_map(|track| &track.character().solves);
        for (solve_index, (joints, ..)) in solves.enumerate() {
            let goals = joints.tips.iter().zip(&mut index).map(|(&tip, index)| {
                let joint = name(self.skeleton(), tip);
                format!("\n[[solve.goal]]\njoint = {joint}\nrecorded = {index}\n")
            });
            let table = solve::write_head(joints, self.skeleton()) + &goals.collect::<String>();
            let mut stand_ins = self.solves.iter().filter_map(|solve| solve.recorded.as_ref());
            if stand_ins.any(|it| it.solve_index == solve_index && !it.is_named) {
                text += &table;
            }
        }
        text
    }
}

/// A kept joint's limit may name its leader, so that is kept too.
fn keep_with_ancestors<T: Real>(
    skeleton: &Skeleton<T>,
    joints: impl Iterator<Item = usize>,
    is_kept: &mut [bool],
) {
    let mut waiting: Vec<_> = joints.collect();
    while let Some(index) = waiting.pop() {
        let joint = &skeleton.joints()[index];
        if !std::mem::replace(&mut is_kept[index], true) {
            waiting.extend(joint.parent());
            if let Limit::Mimic { leader, .. } = *joint.limit() {
                waiting.push(leader);
            }
        }
    }
}

/// The `held` joints are written as fixed.
fn write_rig<T: Real>(
    skeleton: &Skeleton<T>,
    pose: &Pose<T>,
    is_kept: &[bool],
    held: &[usize],
) -> String {
    let (mut limits, mut stiffness, mut joints) = (String::new(), String::new(), String::new());
    for &index in skeleton.parents_first().iter().filter(|&&it| is_kept[it]) {
        let (joint, own) = (&skeleton.joints()[index], name(skeleton, index));
        let limit = if held.contains(&index) { &Limit::Fixed } else { joint.limit() };
        if *limit != Limit::Unlimited {
            let _ = writeln!(limits, "{own} = {}", limit_with(limit, skeleton, Digits::All));
        }
        if joint.stiffness() != T::zero() {
            let _ = writeln!(stiffness, "{own} = {}", number(joint.stiffness()));
        }
        let (rest, mut posed, none) = (joint.rest(), pose[index], Transform::<T>::identity());
        let _ = writeln!(joints, "\n[[joint]]\nname = {own}");
        if !(posed.rotation.norm().widen().is_normal() && posed.scale.sum().is_finite()) {
            joints += "# Its input rotation or scale was not usable, which a scene can say only of a translation.\n";
            posed = Transform { translation: [T::of(f64::NAN); 3].into(), ..*rest };
        }
        let unless = |value: &[T], usual: &[T]| (value != usual).then(|| list(value));
        let [rotation, unrotated] = [rest, &none].map(|it| it.rotation.coords.as_slice());
        let keys = [
            ("parent", joint.parent().map(|parent| name(skeleton, parent))),
            ("translation", unless(rest.translation.as_slice(), none.translation.as_slice())),
            ("rotation", unless(rotation, unrotated)),
            ("scale", unless(posed.scale.as_slice(), none.scale.as_slice())),
            ("pose", unless(posed.rotation.coords.as_slice(), rotation)),
            ("pose_translation", unless(posed.translation.as_slice(), rest.translation.as_slice())),
        ];
        joints += &write_keys(keys);
    }
    let table = |name: &str, keys: String| {
        if keys.is_empty() { keys } else { format!("\n[{name}]\n{keys}") }
    };
    table("limits", limits) + &table("stiffness", stiffness) + &joints
}

fn write_keys(keys: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
}

fn name<T: Real>(skeleton: &Skeleton<T>, joint: usize) -> String {
    write_name(skeleton.joints()[joint].name())
}

fn number<T: Real>(number: T) -> String {
    Digits::All.number(number)
}

fn list<'a, T: Real>(numbers: impl IntoIterator<Item = &'a T>) -> String {
    Digits::All.numbers(numbers)
}
