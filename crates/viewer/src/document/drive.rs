//! Reads and writes the `drive` of a scene's `[feet]`, or the `stick` of its `[climb]`.

use toml_edit::{Array, Item, Value};

use super::{
    Draft, Place,
    draft::{as_number, number, numbers, tidy},
};

/// The table, the key that steers, and the keys that this replaces.
fn names(draft: &Draft) -> (Place, &'static str, &'static [&'static str]) {
    let climb = Place::Top("climb");
    match ["wall", "mesh", "boxes"].iter().any(|key| draft.get(climb, key).is_some()) {
        true => (climb, "stick", &["to", "along", "moves"]),
        false => (Place::Top("feet"), "drive", &["player", "velocity", "turn", "crowd"]),
    }
}

/// Each is `[seconds, speed, heading]`, or for a climber `[seconds, right, up]`.
pub fn keys(draft: &Draft) -> Option<Vec<[f64; 3]>> {
    let key = |key: &Value| {
        key.as_array()?.iter().filter_map(as_number).collect::<Vec<_>>().try_into().ok()
    };
    let (table, name, _) = names(draft);
    draft.get(table, name).and_then(Item::as_array)?.iter().map(key).collect()
}

/// Has the keys steer the character up to a `last` frame, in place of whatever else moved it.
pub fn set(draft: &mut Draft, keys: &[[f64; 3]], last: usize, fps: f64) {
    let mut list: Array = keys.iter().copied().map(numbers).collect();
    list.iter_mut().for_each(|key| key.decor_mut().set_prefix("\n    "));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    let (table, name, others) = names(draft);
    draft.set(table, name, list);
    others.iter().for_each(|key| draft.unset(table, key));
    draft.set(Place::Top("play"), "seconds", number(time_of(last as f64, fps)));
}

/// The seconds at a frame, to a tenth of a frame or better.
pub fn time_of(frame: f64, fps: f64) -> f64 {
    tidy(frame / fps, 1e4 / fps)
}
