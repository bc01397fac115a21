//! `[[look_at]]`, `[[aim]]` and `[[hand]]`.

use serde::Deserialize;

use super::{Maybe, Numbers, Text};

/// The three tables share most of their keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `position`, a `path` or `attach`")]
pub struct Target {
    pub position: Maybe<Numbers<3>>,
    pub path: Maybe<Vec<Numbers<4>>>,
    pub curve: Option<Text>,
    pub attach: Option<Text>,
    pub weight: Maybe<f64>,
    pub from: Maybe<f64>,
    pub until: Maybe<f64>,
    pub side: Option<Text>,
    pub rotation: Maybe<Numbers<4>>,
    pub pole_direction: Maybe<Numbers<3>>,
    pub offset: Maybe<Numbers<3>>,
    pub joint: Option<Text>,
    pub axis: Maybe<Numbers<3>>,
}
