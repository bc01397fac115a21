//! Edits a scene's `[parameters]`.

use toml_edit::{Array, Item, Value};

use super::{
    Draft, Place,
    draft::{as_number, number, numbers, overwrite, tidy},
};

/// Gives a parameter a `value` from so many `seconds` on, and keeps all that it did before. So the character
/// is still where it was, and answers as it would in a game.
pub fn set_from(draft: &mut Draft, name: &str, seconds: f64, value: f64) {
    let parameters = draft.table_mut(Place::Top("parameters"));
    let Some(table) = parameters.and_then(|it| it.get_mut(name)).and_then(Item::as_table_like_mut)
    else {
        return;
    };
    let pair = |key: &Value| {
        Some([as_number(key.as_array()?.get(0)?)?, as_number(key.as_array()?.get(1)?)?])
    };
    let mut keys: Vec<_> = match table.get("keys").and_then(Item::as_array) {
        Some(keys) => keys.iter().filter_map(pair).collect(),
        None => vec![[
            0.0,
            table.get("value").and_then(Item::as_value).and_then(as_number).unwrap_or(0.0),
        ]],
    };
    let seconds = tidy(seconds, 1.0);
    let next = keys.partition_point(|key| key[0] < seconds);
    let ([from, before], [to, after]) =
        (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
    let reached =
        if to > from { before + (after - before) * (seconds - from) / (to - from) } else { before };
    keys.truncate(next);
    keys.extend([[seconds, reached], [seconds, value]]);

    let (name, stale, new) = match seconds > 0.0 {
        true => ("keys", "value", keys.into_iter().map(numbers).collect::<Array>().into()),
        false => ("value", "keys", number(value)),
    };
    table.remove(stale);
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => overwrite(old, new),
        None => {
            table.insert(name, Item::Value(new));
            table.fmt();
        }
    }
}
