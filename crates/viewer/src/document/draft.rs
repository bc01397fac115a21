//! A scene file's text, edited in place so that its comments and layout survive.

use std::path::{self, Path};

use ik::nalgebra::UnitQuaternion;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike, TomlError, Value};

use crate::stage::GoalId;

/// A table of a scene file.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Top(&'static str),
    Solve(usize),
    Goal(GoalId),
}

#[derive(Clone, Debug)]
pub struct Draft {
    toml: DocumentMut,
    crlf: bool,
}

/// A number with no decimal point where it needs none.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

pub fn numbers(values: impl IntoIterator<Item = f64>) -> Value {
    values.into_iter().map(number).collect::<Array>().into()
}

/// Drops the digits that are finer than a hundred-thousandth of `scale`.
pub fn tidy(value: f64, scale: f64) -> f64 {
    let decimals = (5.0 - scale.log10().floor()).clamp(0.0, 30.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

/// A list of numbers, each made [`tidy`].
pub fn tidy_list<'a>(values: impl IntoIterator<Item = &'a f64>, scale: f64) -> Value {
    numbers(values.into_iter().map(|&it| tidy(it, scale)))
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// Keeps the spaces and the comment around the old value.
pub fn overwrite(old: &mut Value, mut new: Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

impl Draft {
    pub fn parse(text: &str) -> Result<Self, TomlError> {
        Ok(Self { toml: text.parse()?, crlf: text.contains("\r\n") })
    }

    pub fn of_rig(file_name: &str) -> Self {
        let mut draft = Self { toml: DocumentMut::new(), crlf: false };
        draft.set(Place::Top("rig"), "file", file_name);
        draft
    }

    pub fn text(&self) -> String {
        let text = self.toml.to_string().replace("\r\n", "\n");
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }

    fn table(&self, place: Place) -> Option<&dyn TableLike> {
        let item = match place {
            Place::Top(name) => self.toml.get(name),
            Place::Solve(solve) => self.toml.get("solve")?.get(solve),
            Place::Goal(id) => self.toml.get("solve")?.get(id.solve)?.get("goal")?.get(id.goal),
        };
        item?.as_table_like()
    }

    /// Adds a top-level table that is missing.
    pub fn table_mut(&mut self, place: Place) -> Option<&mut dyn TableLike> {
        let item = match place {
            Place::Top(name) => self.toml.entry(name).or_insert_with(toml_edit::table),
            Place::Solve(solve) => self.toml.get_mut("solve")?.get_mut(solve)?,
            Place::Goal(id) => {
                self.toml.get_mut("solve")?.get_mut(id.solve)?.get_mut("goal")?.get_mut(id.goal)?
            }
        };
        item.as_table_like_mut()
    }

    pub fn get(&self, place: Place, key: &str) -> Option<&Item> {
        self.table(place)?.get(key)
    }

    pub fn number(&self, place: Place, key: &str) -> Option<f64> {
        as_number(self.get(place, key)?.as_value()?)
    }

    pub fn numbers<const N: usize>(&self, place: Place, key: &str) -> Option<[f64; N]> {
        let list = self.get(place, key)?.as_array()?;
        list.iter().filter_map(as_number).collect::<Vec<_>>().try_into().ok()
    }

    /// A goal's rotation, whichever way it is written.
    pub fn rotation(&self, place: Place) -> Option<UnitQuaternion<f64>> {
        let angles = self.numbers(place, "rpy").map(|degrees| {
            let [roll, pitch, yaw] = degrees.map(f64::to_radians);
            UnitQuaternion::from_euler_angles(roll, pitch, yaw)
        });
        self.numbers(place, "rotation")
            .map(|it| UnitQuaternion::new_normalize(it.into()))
            .or(angles)
    }

    /// Sets it the way that it is written.
    pub fn set_rotation(&mut self, place: Place, rotation: UnitQuaternion<f64>) {
        let angles =
            <[f64; 3]>::from(rotation.euler_angles()).map(|it| tidy(it.to_degrees(), 100.0));
        match self.get(place, "rpy") {
            Some(_) => self.set(place, "rpy", numbers(angles)),
            None => self.set(place, "rotation", tidy_list(&rotation.coords, 1.0)),
        }
    }

    pub fn keys(&self, place: Place) -> impl Iterator<Item = &str> {
        self.table(place).into_iter().flat_map(TableLike::iter).map(|(key, _)| key)
    }

    pub fn set(&mut self, place: Place, key: &str, value: impl Into<Value>) {
        let Some(table) = self.table_mut(place) else { return };
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => overwrite(old, value.into()),
            None => {
                // A table's key has no space after it, which a value's needs.
                table.remove(key);
                table.insert(key, Item::Value(value.into()));
            }
        }
    }

    /// Sets a key in place of another, whose comments it takes over.
    pub fn supersede(&mut self, place: Place, old: &str, new: &str, mut value: Value) {
        let Some(table) = self.table_mut(place) else { return };
        let above = table.key(old).map(|key| key.leaf_decor().clone()).unwrap_or_default();
        if let Some(Item::Value(old)) = table.remove(old) {
            *value.decor_mut() = old.decor().clone();
        }
        table.insert(new, Item::Value(value));
        table.key_mut(new).into_iter().for_each(|mut key| *key.leaf_decor_mut() = above.clone());
    }

    pub fn unset(&mut self, place: Place, key: &str) {
        if self.get(place, key).is_some() {
            self.table_mut(place).and_then(|table| table.remove(key));
        }
    }

    /// Lets `change` add, drop and reorder the solves, each of which comes with its goals.
    pub fn rearrange(&mut self, change: impl FnOnce(&mut Vec<(Table, Vec<Table>)>)) {
        let tables = |item: Option<Item>| -> Vec<Table> {
            let list = item.and_then(|item| item.into_array_of_tables().ok());
            list.into_iter().flatten().collect()
        };
        let apart = |mut solve: Table| {
            let goals = tables(solve.remove("goal"));
            (solve, goals)
        };
        let mut solves: Vec<_> = tables(self.toml.remove("solve")).into_iter().map(apart).collect();
        // Tables are printed by their position, so with one for all they keep the list's order.
        let position = solves.first().and_then(|(solve, _)| solve.position()).or(Some(isize::MAX));
        change(&mut solves);
        let placed = |mut table: Table| {
            table.set_position(position);
            table
        };
        let together = |(mut solve, goals): (Table, Vec<Table>)| {
            solve.insert("goal", goals.into_iter().map(placed).collect::<ArrayOfTables>().into());
            placed(solve)
        };
        self.toml
            .insert("solve", solves.into_iter().map(together).collect::<ArrayOfTables>().into());
    }

    pub fn rig_file(&self) -> Option<&Path> {
        self.get(Place::Top("rig"), "file")?.as_str().map(Path::new)
    }

    /// Keeps the files of the rig and the ground the same for a scene that moves from one path to another.
    pub fn relocate(&mut self, from: &Path, to: &Path) {
        // Real folders, since `..` below a link leads somewhere else.
        let folder = |scene: &Path| path::absolute(scene).ok()?.parent()?.canonicalize().ok();

        let Some((from, to)) = folder(from).zip(folder(to)).filter(|(from, to)| from != to) else {
            return;
        };
        for (place, key) in [("rig", "file"), ("ground", "mesh"), ("climb", "mesh")] {
            let place = Place::Top(place);
            let file = self.get(place, key).and_then(Item::as_str).map(Path::new);
            let Some(file) = file.filter(|it| it.is_relative()) else { continue };
            let file = from.join(file);
            let file = folder(&file)
                .zip(file.file_name())
                .map_or(file.clone(), |(folder, name)| folder.join(name));
            let file = pathdiff::diff_paths(&file, &to).unwrap_or(file);
            let file = file.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
            self.set(place, key, file);
        }
    }
}
