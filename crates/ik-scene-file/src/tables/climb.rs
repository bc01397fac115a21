//! The `[climb]` table as it is written.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{
        MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};
use toml::Spanned;

use super::{Expecting, Maybe, Numbers, Text, Whole};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [climb] table")]
pub struct Climb {
    pub root: Option<Text>,
    pub limbs: Maybe<Vec<Text>>,
    pub wall: Option<Plane>,
    pub mesh: Option<Text>,
    pub boxes: Maybe<Vec<Spanned<Numbers<6>>>>,
    pub up: Maybe<Numbers<3>>,
    pub holds: Maybe<Vec<Spanned<Hold>>>,
    #[serde(default)]
    pub obstacles: Vec<Spanned<Obstacle>>,
    pub start: Maybe<Vec<Spanned<Whole>>>,
    pub to: Maybe<Whole>,
    pub along: Maybe<Numbers<3>>,
    pub moves: Maybe<Vec<Move>>,
    pub stick: Maybe<Vec<Spanned<Numbers<3>>>>,
    pub mount: Maybe<bool>,
    pub top_out: Maybe<bool>,
    pub speed: Maybe<f64>,
    pub move_seconds: Maybe<f64>,
    pub weight: Maybe<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of point and normal")]
pub struct Plane {
    pub point: Spanned<Numbers<3>>,
    pub normal: Spanned<Numbers<3>>,
}

pub enum Hold {
    Place(Numbers<3>),
    Table(Box<HoldTable>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HoldTable {
    pub position: Maybe<Numbers<3>>,
    pub path: Maybe<Vec<Numbers<4>>>,
    pub to: Maybe<Numbers<3>>,
    pub normal: Maybe<Numbers<3>>,
    pub rotation: Maybe<Numbers<4>>,
    pub only: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { point = [0, 1, 0], radius = 0.2 }")]
pub struct Obstacle {
    pub point: Spanned<Numbers<3>>,
    pub normal: Maybe<Numbers<3>>,
    pub to: Maybe<Numbers<3>>,
    pub radius: Maybe<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of limb and hold")]
pub struct Move {
    pub limb: Text,
    pub hold: Spanned<Whole>,
}

impl<'de> Deserialize<'de> for Hold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Expecting::<Self>(PhantomData))
    }
}

impl<'de> Visitor<'de> for Expecting<Hold> {
    type Value = Hold;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a hold: [x, y, z], or a table with a `position` or a `path`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Hold, A::Error> {
        Numbers::deserialize(SeqAccessDeserializer::new(numbers)).map(Hold::Place)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Hold, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(table)).map(Hold::Table)
    }
}
