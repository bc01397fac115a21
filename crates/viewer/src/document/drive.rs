//! Reads and writes the `drive` of a scene's `[feet]`.

use toml_edit::{Array, Item, Value};

use super::{
    Draft, Place,
    draft::{as_number, number, numbers, tidy},
};

const FEET: Place = Place::Top("feet");

/// Each is `[seconds, speed, heading]`.
pub fn keys(draft: &Draft) -> Option<Vec<[f64; 3]>> {
    let key = |key: &Value| {
        key.as_array()?.iter().filter_map(as_number).collect::<Vec<_>>().try_into().ok()
    };
    draft.get(FEET, "drive").and_then(Item::as_array)?.iter().map(key).collect()
}

/// Has the keys steer the character up to a `last` frame, in place of whatever else moved it.
pub fn set(draft: &mut Draft, keys: &[[f64; 3]], last: usize, fps: f64) {
    let mut list: Array = keys.iter().copied().map(numbers).collect();
    list.iter_mut().for_each(|key| key.decor_mut().set_prefix("\n    "));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    draft.set(FEET, "drive", list);
    ["player", "velocity", "turn", "crowd"].into_iter().for_each(|key| draft.unset(FEET, key));
    draft.set(Place::Top("play"), "seconds", number(time_of(last as f64, fps)));
}

/// The seconds at a frame, to a tenth of a frame or better.
pub fn time_of(frame: f64, fps: f64) -> f64 {
    tidy(frame / fps, 1e4 / fps)
}
