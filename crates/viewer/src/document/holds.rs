//! Edits of a `[climb]` table's holds.

use ik::nalgebra::{Point3, Vector3};
use toml_edit::{Array, Item, RawString, TableLike, Value};

use super::{
    Draft, Place,
    draft::{as_number, number, overwrite, tidy, tidy_list},
};

const CLIMB: Place = Place::Top("climb");

/// However the file lists them.
fn holds(draft: &mut Draft) -> Option<&mut Array> {
    let item = draft.table_mut(CLIMB)?.get_mut("holds")?;
    item.make_value();
    item.as_array_mut()
}

/// Adds `shift` to the last three numbers of a list. `size` is the rig's.
pub fn shift_point(list: &mut Array, shift: Vector3<f64>, size: f64) {
    let first = list.len().saturating_sub(3);
    for (old, shift) in list.iter_mut().skip(first).zip(&shift).filter(|(_, shift)| **shift != 0.0)
    {
        overwrite(old, number(tidy(as_number(old).unwrap_or(0.0) + shift, size)));
    }
}

/// A path moves whole.
pub fn shift(draft: &mut Draft, hold: usize, shift: Vector3<f64>, size: f64) -> Option<()> {
    let list = match holds(draft)?.get_mut(hold)? {
        Value::InlineTable(table) if table.contains_key("path") => {
            let keys = table.get_mut("path")?.as_array_mut()?.iter_mut();
            keys.filter_map(Value::as_array_mut).for_each(|key| shift_point(key, shift, size));
            return Some(());
        }
        Value::InlineTable(table) => {
            let end = table.get_mut("to").and_then(Value::as_array_mut);
            end.into_iter().for_each(|end| shift_point(end, shift, size));
            table.get_mut("position")?
        }
        place => place,
    };
    shift_point(list.as_array_mut()?, shift, size);
    Some(())
}

pub fn add(draft: &mut Draft, at: Point3<f64>, size: f64) -> Option<()> {
    let holds = holds(draft)?;
    let mut hold = tidy_list(at.iter(), 100.0 * size);
    let is_on_lines = holds.trailing().as_str().is_some_and(|end| end.contains('\n'));
    hold.decor_mut().set_prefix(if is_on_lines { "\n    " } else { " " });
    holds.push_formatted(hold);
    Some(())
}

/// The keys that name later holds are renumbered. It refuses a hold that one of them names.
pub fn remove(draft: &mut Draft, hold: usize) -> Result<(), String> {
    let table = draft.table_mut(CLIMB).ok_or("there is no [climb] table")?;
    for (key, item) in table.iter_mut() {
        let mut indices = Vec::new();
        match key.get() {
            "to" => indices.extend(item.as_value_mut()),
            "start" => indices.extend(item.as_array_mut().into_iter().flat_map(Array::iter_mut)),
            "moves" => {
                item.make_value();
                let moves = item.as_array_mut().into_iter().flat_map(Array::iter_mut);
                indices.extend(moves.filter_map(|it| {
                    TableLike::get_mut(it.as_inline_table_mut()?, "hold")
                        .and_then(Item::as_value_mut)
                }));
            }
            _ => {}
        }
        for index in indices {
            match as_number(index).unwrap_or(-1.0) {
                named if named == hold as f64 => {
                    return Err(format!("`{}` names hold {hold}", key.get()));
                }
                named if named > hold as f64 => overwrite(index, number(named - 1.0)),
                _ => {}
            }
        }
    }
    if let Some(holds) = holds(draft).filter(|holds| hold < holds.len()) {
        let gone = holds.remove(hold);
        // The next one takes over a line break, and any comment before it.
        let breaks = |it: &RawString| it.as_str().is_some_and(|it| it.contains('\n'));
        if let Some(prefix) = gone.decor().prefix().filter(|it| hold == 0 || breaks(it))
            && let Some(next) = holds.get_mut(hold)
            && !next.decor().prefix().is_some_and(breaks)
        {
            next.decor_mut().set_prefix(prefix.clone());
        }
    }
    Ok(())
}
