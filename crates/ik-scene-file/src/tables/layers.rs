//! The `[parameters]`, `[[layer]]` and `[[event]]` tables as they are written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{Maybe, Numbers, Text};

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { value = 0 } or { keys = [[0, 0], [1, 2]] }"
)]
pub struct Parameter {
    pub value: Maybe<f64>,
    pub keys: Maybe<Vec<Numbers<2>>>,
    pub range: Maybe<Numbers<2>>,
    pub smooth_time: Maybe<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[layer]] table")]
pub struct Layer {
    pub name: Option<Text>,
    pub weight: Maybe<Input>,
    pub mask: Option<BTreeMap<Text, Spanned<f64>>>,
    pub additive: Option<Text>,
    #[serde(default)]
    pub state: Vec<Spanned<Tree>>,
    #[serde(default)]
    pub transition: Vec<Transition>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this should be a number, or a parameter's name")]
pub enum Input {
    Number(f64),
    Parameter(String),
}

/// A state, a point of a blend space or a part of a mix. Some keys belong to only one of those.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `clip`, a `blend` or a `mix`")]
pub struct Tree {
    pub name: Option<Text>,
    #[serde(rename = "loop")]
    pub looped: Maybe<bool>,
    pub at: Maybe<OneOrMore<f64>>,
    pub weight: Maybe<Input>,
    pub speed: Maybe<Input>,
    pub clip: Option<Text>,
    pub blend: Maybe<OneOrMore<String>>,
    pub points: Maybe<Vec<Spanned<Tree>>>,
    pub mix: Maybe<Vec<Spanned<Tree>>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "this should be one value or a list of them: numbers for `at`, and otherwise text"
)]
pub enum OneOrMore<V> {
    One(V),
    More(Vec<V>),
}

impl<V> OneOrMore<V> {
    pub fn all(&self) -> &[V] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(more) => more,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[layer.transition]] table")]
pub struct Transition {
    pub from: Option<Text>,
    pub to: Text,
    pub when: Maybe<OneOrMore<String>>,
    pub played: Maybe<f64>,
    pub seconds: Maybe<f64>,
    pub curve: Option<Text>,
    pub fade: Option<Text>,
    pub interruptible: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[event]] table")]
pub struct Event {
    pub name: String,
    pub clip: Text,
    pub time: Spanned<f64>,
}
