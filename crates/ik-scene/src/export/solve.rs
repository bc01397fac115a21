//! A solve as it was in one frame.

use ik::{
    AnyGoal, Pole, Real, SettingRange, SettingValue, Skeleton, SolverKind, SolverSpec,
    nalgebra::{UnitQuaternion, Vector3},
};
use ik_scene_file::{Digits, refuses};

use super::{list, name, number, write_keys};
use crate::{Frame, PlacedGoal, goal::product};

pub(super) fn write_head<T: Real>(joints: &SolverSpec, skeleton: &Skeleton<T>) -> String {
    let keys = [
        ("solver", Some(format!("{:?}", joints.kind.name()))),
        ("root", Some(name(skeleton, joints.root))),
        ("mid", joints.mid.map(|mid| name(skeleton, mid))),
    ];
    format!("\n[[solve]]\n{}", write_keys(keys))
}

/// A setting's value, brought inside what a file may ask for.
fn setting<T: Real>(value: SettingValue, range: SettingRange) -> String {
    match (value, range) {
        (SettingValue::Whole(it), SettingRange::Count(most)) => it.min(most.into()).to_string(),
        (SettingValue::Whole(it), _) => it.to_string(),
        (SettingValue::Real(it), SettingRange::Angle) => Digits::All.degrees(T::of(it.max(0.0))),
        (SettingValue::Real(it), _) => number(T::of(it.clamp(0.0, 1e30))),
    }
}

impl<T: Real> Frame<'_, T> {
    /// The `[[solve]]` table with this index, with every setting and goal as it was in this frame.
    ///
    /// # Panics
    /// If the scene has no such [solve](crate::Scene::solves).
    pub fn write_solve(&self, index: usize) -> String {
        let (solve, skeleton) = (&self.player.solves[index], self.player.scene().skeleton());
        let kind = solve.solver();
        let settings = solve.settings.iter().filter(|it| !refuses(kind, it.0.name()));
        let keys = settings.map(|(it, value)| (it.name(), Some(setting::<T>(value, it.range()))));
        let (mut text, mut places) =
            (write_head(&solve.spec, skeleton) + &write_keys(keys), String::new());
        // The scene may find another body than the game did, or none.
        let is_limb = || self.scene().body().limbs().any(|it| Some(it.mid()) == solve.spec.mid);
        if kind == SolverKind::TwoBone && (solve.hinge.is_some() || is_limb()) {
            text += &write_keys([("hinge", Some(list(&solve.hinge.unwrap_or_default())))]);
        }
        for &PlacedGoal { joint, goal, .. } in &solve.placed {
            let bare =
                AnyGoal { position: goal.point(), weight: goal.weight, ..AnyGoal::default() };
            let is_tree = solve.spec.kind == SolverKind::FabrikTree;
            text += &self.write_goal(kind, joint, if is_tree { bare } else { goal });
            // A scene's goal either aims or goes somewhere, so one that does both becomes two.
            if goal.position.is_some() && goal.aim.is_some() && kind == SolverKind::Dls {
                let place = AnyGoal { aim: None, rotation: None, align: None, ..goal };
                places += &self.write_goal(kind, joint, place);
            }
        }
        text + &places
    }

    fn write_goal(&self, kind: SolverKind, joint: usize, goal: AnyGoal<T>) -> String {
        let aim = goal.aim.map(|(axis, _)| axis).filter(|_| !refuses(kind, "aim"));
        let bends = goal.point().is_some() && aim.is_none();
        let pole = goal.pole.filter(|_| bends).map(|pole| match pole {
            Pole::Point(it) => ("pole", Some(list(&it))),
            Pole::Direction(it) => ("pole_direction", Some(list(&it))),
            Pole::FromTip(it) => ("pole_from_tip", Some(list(&it))),
        });
        let align = goal.align.filter(|_| kind == SolverKind::Dls && goal.aim.is_none());
        let is_direction = |it: &Vector3<T>| it.norm().widen().is_normal();
        let rotation = goal.rotation.filter(|it| it.norm().widen().is_normal());
        let is_spoilt = rotation.is_none() && goal.rotation.is_some()
            || !(goal.weight + goal.importance).is_finite()
            || align.is_some_and(|it| !it.iter().all(is_direction))
            || aim.is_some_and(|axis| axis.amax() == T::zero());
        let align = align.filter(|_| !is_spoilt && rotation.is_none());
        let unusual =
            |value: T, usual: T| (value != usual && value.is_finite()).then(|| number(value));
        let position = match goal.point() {
            _ if is_spoilt => {
                Some("[nan, nan, nan] # in place of another number that was not usable".into())
            }
            None if kind != SolverKind::Dls || rotation.is_none() && align.is_none() => {
                Some(list(&[T::zero(); 3]))
            }
            position => position.map(|at| list(&at.coords)),
        };
        let keys = [
            ("joint", Some(name(self.player.scene().skeleton(), joint))),
            ("position", position),
            ("rotation", rotation.map(|it| list(&self.as_product(joint, it).coords))),
            ("axis", align.map(|[axis, _]| list(&axis))),
            ("direction", align.map(|[_, direction]| list(&direction))),
            ("aim", aim.map(|axis| if is_spoilt { "[0, 0, 1]".into() } else { list(&axis) })),
            ("up_axis", goal.align.map(|[axis, _]| list(&axis))),
            ("up", goal.align.map(|[_, direction]| list(&direction))),
            pole.unwrap_or(("pole", None)),
            ("twist", (bends && goal.twist != T::zero()).then(|| Digits::All.degrees(goal.twist))),
            ("offset", goal.offset.iter().any(|&it| it != T::zero()).then(|| list(&goal.offset))),
            ("weight", unusual(goal.weight.clamp(T::zero(), T::one()), T::one())),
            ("priority", (goal.priority != 0).then(|| goal.priority.to_string())),
            ("contact", goal.is_contact.then(|| "true".into())),
            ("importance", unusual(goal.importance.max(T::zero()), T::one())),
        ];
        let taken = keys.into_iter().filter(|it| !refuses(kind, it.0));
        format!("\n[[solve.goal]]\n{}", write_keys(taken))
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
