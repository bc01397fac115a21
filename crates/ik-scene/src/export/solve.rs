//! A solve as it was in one frame.

use ik::{
    Real, Skeleton,
    nalgebra::{UnitQuaternion, Vector3},
    record::format::Joints,
};

use super::{list, name, number, write_keys};
use crate::{
    Frame, Pole, SolverKind,
    goal::{Goal, Mark, product},
    write::Digits,
};

pub(super) fn write_head<T: Real>(joints: &Joints, skeleton: &Skeleton<T>) -> String {
    let keys = [
        ("solver", Some(format!("{:?}", SolverKind::of(joints.kind).name()))),
        ("root", Some(name(skeleton, joints.root))),
        ("mid", joints.mid.map(|mid| name(skeleton, mid))),
    ];
    format!("\n[[solve]]\n{}", write_keys(keys))
}

impl<T: Real> Frame<'_, T> {
    /// The `[[solve]]` table with this index, with every setting and goal as it was in this frame.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    #[doc(hidden)]
    pub fn write_solve(&self, index: usize) -> String {
        let (solve, skeleton) = (&self.player.solves[index], self.player.scene().skeleton());
        let (kind, it) = (solve.solver(), solve.settings);
        let narrow = |value: f64| number(T::of(value.clamp(0.0, 1e30)));
        let degrees = |radians: f64| Digits::All.degrees(T::of(radians.max(0.0)));
        let whole = |count: u64, most: i64| count.min(most as u64).to_string();
        let keys = [
            ("soften", it.soften.map(narrow)),
            ("stretch", it.stretch.map(narrow)),
            ("max_step", it.max_step.map(degrees)),
            ("taper", it.taper.map(narrow)),
            ("pull", it.pull.map(narrow)),
            ("iterations", it.iterations.map(|it| whole(it.into(), crate::build::MOST_ITERATIONS))),
            ("restarts", it.restarts.map(|it| it.to_string())),
            ("seed", it.seed.map(|it| whole(it, u32::MAX.into()))),
            ("tolerance", it.tolerance.map(narrow)),
            ("angle_tolerance", it.angle_tolerance.map(degrees)),
        ];
        let mut text = write_head(&solve.joints, skeleton)
            + &write_keys(keys.into_iter().filter(|it| !kind.refuses(it.0)));
        let is_tree = kind == SolverKind::Fabrik && solve.goals.len() > 1;
        let mut places = String::new();
        for (goal, mark) in solve.goals.iter().zip(&solve.marks) {
            let bare = Goal { weight: goal.weight, ..Goal::bare(goal.joint) };
            text += &match is_tree {
                true => self.write_goal(kind, &bare, &Mark { drawn: None, ..*mark }),
                false => self.write_goal(kind, goal, mark),
            };
            // A scene's goal either aims or goes somewhere, so one that does both becomes two.
            if mark.place.is_some() && kind == SolverKind::Dls {
                let mark = Mark { position: mark.place, drawn: None, ..*mark };
                places += &self.write_goal(kind, &Goal { aim: None, ..goal.clone() }, &mark);
            }
        }
        text + &places
    }

    fn write_goal(&self, kind: SolverKind, goal: &Goal<T>, mark: &Mark<T>) -> String {
        let aim = goal.aim.filter(|_| !kind.refuses("aim"));
        let bends = mark.position.is_some() && aim.is_none();
        let pole = goal.pole.filter(|_| bends).map(|pole| match pole {
            Pole::Point(it) => ("pole", Some(list(&it))),
            Pole::Direction(it) => ("pole_direction", Some(list(&it))),
            Pole::FromTip(it) => ("pole_from_tip", Some(list(&it))),
        });
        let align = goal.align.zip(mark.direction).filter(|_| kind == SolverKind::Dls);
        let align = align.map(|([axis, _], direction)| [axis, direction]);
        let is_direction = |it: &Vector3<T>| it.norm().widen().is_normal();
        let rotation = mark.drawn.filter(|it| it.norm().widen().is_normal());
        let is_spoilt = rotation.is_none() && mark.drawn.is_some()
            || !(goal.weight + goal.importance).is_finite()
            || align.is_some_and(|it| !it.iter().all(is_direction))
            || aim.is_some_and(|axis| axis.amax() == T::zero());
        let align = align.filter(|_| !is_spoilt && rotation.is_none());
        let unusual =
            |value: T, usual: T| (value != usual && value.is_finite()).then(|| number(value));
        let position = match mark.position {
            _ if is_spoilt => {
                Some("[nan, nan, nan] # in place of another number that was not usable".into())
            }
            None if kind != SolverKind::Dls || rotation.is_none() && align.is_none() => {
                Some(list(&[T::zero(); 3]))
            }
            position => position.map(|at| list(&at.coords)),
        };
        let keys = [
            ("joint", Some(name(self.player.scene().skeleton(), goal.joint))),
            ("position", position),
            ("rotation", rotation.map(|it| list(&self.as_product(goal.joint, it).coords))),
            ("axis", align.map(|[axis, _]| list(&axis))),
            ("direction", align.map(|[_, direction]| list(&direction))),
            ("aim", aim.map(|axis| if is_spoilt { "[0, 0, 1]".into() } else { list(&axis) })),
            ("up_axis", goal.up.map(|[axis, _]| list(&axis))),
            ("up", goal.up.map(|[_, direction]| list(&direction))),
            pole.unwrap_or(("pole", None)),
            ("twist", (bends && goal.twist != T::zero()).then(|| Digits::All.degrees(goal.twist))),
            ("offset", goal.offset.iter().any(|&it| it != T::zero()).then(|| list(&goal.offset))),
            ("weight", unusual(goal.weight.clamp(T::zero(), T::one()), T::one())),
            ("priority", (goal.priority != 0).then(|| goal.priority.to_string())),
            ("importance", unusual(goal.importance.max(T::zero()), T::one())),
        ];
        format!(
            "\n[[solve.goal]]\n{}",
            write_keys(keys.into_iter().filter(|it| !kind.refuses(it.0)))
        )
    }

    /// A model rotation as a file means it. The two differ below a mirror.
    fn as_product(&self, joint: usize, drawn: UnitQuaternion<T>) -> UnitQuaternion<T> {
        let (skeleton, pose) = (self.player.scene().skeleton(), self.solved());
        if skeleton.lineage(joint).skip(1).all(|above| pose[above].scale.min() > T::zero()) {
            return drawn;
        }
        product(skeleton, pose, joint)
            * skeleton.model_transform(pose, joint).rotation().inverse()
            * drawn
    }
}
