//! Turns a move of a goal or a pole into an edit of the file.

use ik::nalgebra::{Matrix3, UnitQuaternion, Vector3};
use toml_edit::{Item, Value};

use crate::{
    document::{Draft, Place, draft::tidy_list, holds},
    session::{Handle, Session},
    stage::PoleState,
};

/// A handle as it was when the drag began. Each move starts from that, so rounding cannot add up.
pub struct Drag {
    draft: Draft,
    place: Place,
    /// The rig's, in model units.
    size: f64,
    held: Held,
}

enum Held {
    Goal { to_file: Matrix3<f64>, rotation: Option<UnitQuaternion<f64>>, has_position: bool },
    Pole(PoleState),
}

impl Drag {
    /// Of the picked handle.
    pub fn begin(session: &Session) -> Option<Self> {
        let goal = session.picked_goal()?;
        let held = match session.grip? {
            Handle::Goal => Held::Goal {
                to_file: goal.anchor.try_inverse()?,
                rotation: goal.rotation,
                has_position: goal.position.is_some(),
            },
            Handle::Pole => Held::Pole(goal.pole?),
        };
        Some(Self {
            draft: session.document.draft().clone(),
            place: Place::Goal(goal.id),
            size: session.stage.info.size,
            held,
        })
    }

    /// The scene with the handle moved by `shift` in model space. A path moves whole.
    pub fn moved(&self, shift: Vector3<f64>) -> Draft {
        let (mut draft, place) = (self.draft.clone(), self.place);
        let (key, value, to_file) = match self.held {
            Held::Goal { has_position: false, .. } => return draft,
            Held::Goal { to_file, .. } => {
                ("position", draft.numbers(place, "position").unwrap_or_default().into(), to_file)
            }
            Held::Pole(pole) => (pole.key, pole.value, pole.to_file),
        };
        let (shift, scale) = (to_file * shift, self.size * to_file.amax());
        let path = draft
            .table_mut(place)
            .and_then(|goal| goal.get_mut("path"))
            .and_then(Item::as_array_mut);
        match path.filter(|_| key == "position") {
            Some(keys) => keys
                .iter_mut()
                .filter_map(Value::as_array_mut)
                .for_each(|key| holds::shift_point(key, shift, scale)),
            None => draft.set(place, key, tidy_list(&(value + shift), scale)),
        }
        draft
    }

    /// The scene with the goal's rotation turned in model space.
    pub fn turned(&self, turn: UnitQuaternion<f64>) -> Draft {
        let mut draft = self.draft.clone();
        if let (Held::Goal { rotation: Some(model), .. }, Some(written)) =
            (&self.held, draft.rotation(self.place))
        {
            // As a turn in the goal's own frame, which is the same whatever it is attached to.
            draft.set_rotation(self.place, written * model.inverse() * turn * model);
        }
        draft
    }
}
