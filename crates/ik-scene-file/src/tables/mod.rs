//! A scene file as it is written. `docs/scenes.md` describes each key.

#![allow(missing_docs, reason = "docs/scenes.md describes each")]

pub mod character;
pub mod climb;
pub mod feet;
pub mod layers;
mod solve;

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use toml::Spanned;

pub use self::solve::Solve;
use crate::error::Problem;

const VERSION: i64 = 1;

pub type Text = Spanned<String>;
pub type Maybe<V> = Option<Spanned<V>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    pub precision: Option<Text>,
    #[serde(default)]
    pub rig: Rig,
    #[serde(default)]
    pub joint: Vec<Joint>,
    #[serde(default)]
    pub limits: BTreeMap<Text, Spanned<Limit>>,
    #[serde(default)]
    pub stiffness: BTreeMap<Text, Spanned<f64>>,
    #[serde(default)]
    pub pose: BTreeMap<Text, Spanned<f64>>,
    #[serde(default)]
    pub solve: Vec<Solve>,
    #[serde(default)]
    pub twist_bones: Vec<TwistBones>,
    #[serde(default)]
    pub look_at: Vec<Spanned<character::Target>>,
    #[serde(default)]
    pub aim: Vec<Spanned<character::Target>>,
    #[serde(default)]
    pub hand: Vec<Spanned<character::Target>>,
    pub play: Option<Play>,
    pub body: Maybe<Body>,
    pub climb: Maybe<climb::Climb>,
    pub feet: Maybe<feet::Feet>,
    pub ground: Maybe<feet::Ground>,
    #[serde(default)]
    pub platform: Vec<Spanned<feet::Platform>>,
    #[serde(default)]
    pub parameters: BTreeMap<Text, layers::Parameter>,
    #[serde(default)]
    pub layer: Vec<Spanned<layers::Layer>>,
    #[serde(default)]
    pub event: Vec<layers::Event>,
    #[serde(default)]
    pub morphs: BTreeMap<Text, Spanned<f64>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [rig] table")]
pub struct Rig {
    pub file: Option<Text>,
    pub builtin: Option<Text>,
    pub character: Option<Text>,
    pub clip: Maybe<Clip>,
    pub time: Maybe<f64>,
    #[serde(default, rename = "loop")]
    pub looped: bool,
    pub limits: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [body] table")]
pub struct Body {
    pub up: Maybe<Numbers<3>>,
    pub forward: Maybe<Numbers<3>>,
    pub head: Option<Text>,
    pub legs: Option<Vec<Leg>>,
    pub arms: Option<Vec<Arm>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of root, knee, ankle and toe")]
pub struct Leg {
    pub root: Text,
    pub knee: Text,
    pub ankle: Text,
    pub toe: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of root, elbow and wrist")]
pub struct Arm {
    pub root: Text,
    pub elbow: Text,
    pub wrist: Text,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`clip` should be a name, or an index from 0")]
pub enum Clip {
    Name(String),
    Index(Whole),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[joint]] table")]
pub struct Joint {
    pub name: Text,
    pub parent: Option<Text>,
    pub translation: Option<Numbers<3>>,
    pub rotation: Maybe<Numbers<4>>,
    pub scale: Option<Numbers<3>>,
    pub pose: Maybe<Numbers<4>>,
    pub pose_translation: Option<Numbers<3>>,
}

pub enum Limit {
    Word(String),
    Table(Box<LimitTable>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitTable {
    pub hinge: Option<Numbers<3>>,
    pub degrees: Option<Numbers<2>>,
    pub ball: Option<Numbers<3>>,
    pub swing: Option<Swing>,
    pub toward: Option<Numbers<3>>,
    pub centre: Option<Numbers<3>>,
    pub twist: Option<Numbers<2>>,
    pub angles: Option<Text>,
    pub x: Option<Numbers<2>>,
    pub y: Option<Numbers<2>>,
    pub z: Option<Numbers<2>>,
    pub slider: Option<Numbers<3>>,
    pub range: Option<Numbers<2>>,
    pub planar: Option<Numbers<3>>,
    pub mimic: Option<Text>,
    pub multiplier: Option<f64>,
    pub offset: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "`swing` should be a number, or two for an elliptical cone")]
pub enum Swing {
    Round(f64),
    Oval(Numbers<2>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[solve.goal]] table")]
pub struct Goal {
    pub joint: Text,
    pub recorded: Maybe<Whole>,
    pub position: Maybe<Numbers<3>>,
    pub path: Maybe<Vec<Numbers<4>>>,
    pub curve: Option<Text>,
    pub smooth: Maybe<Smooth>,
    pub attach: Option<Text>,
    pub rotation: Maybe<Numbers<4>>,
    pub rpy: Maybe<Numbers<3>>,
    pub axis: Maybe<Numbers<3>>,
    pub direction: Maybe<Numbers<3>>,
    pub aim: Maybe<Numbers<3>>,
    pub up_axis: Maybe<Numbers<3>>,
    pub up: Maybe<Numbers<3>>,
    pub pole: Maybe<Numbers<3>>,
    pub pole_direction: Maybe<Numbers<3>>,
    pub pole_from_tip: Maybe<Numbers<3>>,
    pub twist: Maybe<f64>,
    pub offset: Option<Numbers<3>>,
    pub weight: Maybe<f64>,
    pub priority: Maybe<Whole>,
    pub importance: Maybe<f64>,
    pub contact: Maybe<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { half_life = 0.2 }")]
pub struct Smooth {
    pub half_life: Maybe<f64>,
    pub smooth_time: Maybe<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[twist_bones]] table")]
pub struct TwistBones {
    pub upper: Text,
    pub tip: Text,
    pub bones: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [play] table")]
pub struct Play {
    pub seconds: Maybe<f64>,
    pub fps: Maybe<f64>,
    pub warm: Option<bool>,
}

impl File {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let table = toml::de::DeTable::parse(text)?;
        // The version comes first, since a later one has keys that this one does not know.
        if let Some(value) = table.get_ref().get("version") {
            let Whole(version) =
                Whole::deserialize(toml::de::ValueDeserializer::from(value.clone()))?;
            if version != VERSION {
                let message = format!(
                    "this is version {version} of the scene format, and this program reads version {VERSION}"
                );
                return Err(Problem::at(value, message));
            }
        }
        Ok(Self::deserialize(toml::Deserializer::from(table))?)
    }
}

/// A whole number, written with a decimal point or without.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub i64);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.fract() == 0.0 {
            Ok(Self(number as i64))
        } else {
            Err(format!("expected a whole number, not {number}"))
        }
    }
}

impl fmt::Debug for Whole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A list of exactly `N` numbers. A plain array would drop any more without a word.
#[derive(Clone, Copy)]
pub struct Numbers<const N: usize>(pub [f64; N]);

impl<const N: usize> fmt::Debug for Numbers<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de, const N: usize> Deserialize<'de> for Numbers<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Expecting::<Self>(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Expecting::<Self>(PhantomData))
    }
}

struct Expecting<V>(PhantomData<V>);

impl<'de, const N: usize> Visitor<'de> for Expecting<Numbers<N>> {
    type Value = Numbers<N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of {N} numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Numbers<N>, A::Error> {
        let numbers = Vec::<f64>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
        let count = numbers.len();
        numbers.try_into().map(Numbers).map_err(|_| de::Error::invalid_length(count, &self))
    }
}

/// By hand, because an untagged enum would lose the name and the line of an unknown key.
impl<'de> Visitor<'de> for Expecting<Limit> {
    type Value = Limit;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, r#""free", "fixed", or a table such as {{ hinge = [1, 0, 0] }}"#)
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Limit, E> {
        Ok(Limit::Word(word.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Limit, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(Limit::Table)
    }
}
