//! A `[[solve]]` table. It is read by hand, since its settings are those of the library's own list.

use std::fmt;

use ik::Setting;
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};
use toml::Spanned;

use super::{Goal, Maybe, Numbers, Text};

pub struct Solve {
    pub solver: Text,
    pub root: Text,
    pub mid: Option<Text>,
    pub hinge: Maybe<Numbers<3>>,
    pub settings: Vec<(Setting, Spanned<f64>)>,
    pub goal: Vec<Goal>,
}

const OTHER_KEYS: [&str; 5] = ["solver", "root", "mid", "hinge", "goal"];

/// A key that the table may have.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Key(String);

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let known =
            Vec::from_iter(OTHER_KEYS.into_iter().chain(Setting::ALL.iter().map(|it| it.name())));
        match known.contains(&&*key) {
            true => Ok(Self(key)),
            false => Err(format!("unknown key `{key}`, expected one of `{}`", known.join("`, `"))),
        }
    }
}

struct Table;

impl<'de> Deserialize<'de> for Solve {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Table)
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Solve;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a [[solve]] table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Solve, A::Error> {
        let (mut solver, mut root, mut mid, mut settings, mut goal) =
            (None, None, None, Vec::new(), Vec::new());
        let mut hinge = None;
        while let Some(Key(key)) = table.next_key()? {
            match (&*key, Setting::named(&key)) {
                (_, Some(setting)) => settings.push((setting, table.next_value()?)),
                ("solver", _) => solver = Some(table.next_value()?),
                ("root", _) => root = Some(table.next_value()?),
                ("mid", _) => mid = Some(table.next_value()?),
                ("hinge", _) => hinge = Some(table.next_value()?),
                _ => goal = table.next_value()?,
            }
        }
        let solver = solver.ok_or_else(|| de::Error::missing_field("solver"))?;
        let root = root.ok_or_else(|| de::Error::missing_field("root"))?;
        Ok(Solve { solver, root, mid, hinge, settings, goal })
    }
}
