//! The `[feet]`, `[ground]` and `[[platform]]` tables as they are written.

use serde::Deserialize;

use super::{Maybe, Numbers, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [feet] table")]
pub struct Feet {
    pub legs: Option<Vec<Leg>>,
    pub up: Maybe<Numbers<3>>,
    pub velocity: Maybe<Numbers<3>>,
    pub turn: Maybe<f64>,
    pub drive: Maybe<Vec<toml::Spanned<Numbers<3>>>>,
    pub player: Maybe<Player>,
    pub radius: Maybe<f64>,
    pub step_height: Maybe<f64>,
    pub max_crouch: Maybe<f64>,
    pub max_slope: Maybe<f64>,
    #[serde(default)]
    pub pace: bool,
    pub look_ahead: Option<bool>,
    pub generate: Option<bool>,
    #[serde(default)]
    pub cling: bool,
    pub avatar: Maybe<Vec<Text>>,
    pub weight: Maybe<f64>,
    pub crowd: Maybe<Crowd>,
}

impl Feet {
    /// Whether the walk is made up. By default it is, for a character that moves and `has_animation` of none.
    pub fn generates(&self, has_animation: bool) -> bool {
        let is_steered = self.drive.is_some() || self.player.is_some();
        let moves = is_steered || self.velocity.is_some() || self.turn.is_some();
        self.cling || self.generate.unwrap_or(moves && !has_animation)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { seed = 1 }")]
pub struct Player {
    pub seed: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { rows = 10, columns = 10 }")]
pub struct Crowd {
    pub rows: usize,
    pub columns: usize,
    pub spacing: Maybe<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of root, ankle and toe")]
pub struct Leg {
    pub root: Text,
    pub knee: Option<Text>,
    pub ankle: Text,
    pub toe: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [ground] table")]
pub struct Ground {
    pub along: Maybe<Numbers<3>>,
    pub profile: Maybe<Vec<toml::Spanned<Numbers<2>>>>,
    pub mesh: Option<Text>,
    pub boxes: Maybe<Vec<toml::Spanned<Numbers<6>>>>,
    pub rough: Option<Rough>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { height = 0.1, size = 0.5 }")]
pub struct Rough {
    pub height: toml::Spanned<f64>,
    pub size: toml::Spanned<f64>,
    pub span: Maybe<Numbers<2>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[platform]] table")]
pub struct Platform {
    pub size: toml::Spanned<Numbers<2>>,
    pub position: Maybe<Numbers<3>>,
    pub path: Maybe<Vec<Numbers<4>>>,
    pub spin: Maybe<f64>,
}
