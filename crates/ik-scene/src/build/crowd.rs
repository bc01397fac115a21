//! The `crowd` of a `[feet]` table.

use ik::nalgebra::Vector3;
use ik_scene_file::{Problem, checked, tables::feet::Crowd};
use oorandom::Rand32;
use toml::Spanned;

use crate::feet::CrowdStart;

const MOST_CHARACTERS: usize = 100_000;
const MOST_JOINTS: usize = 5_000_000;
/// The characters stand this many legs apart.
const SPACING: f64 = 1.8;
/// How far each may be from its place in the grid, as a share of the spacing.
const STRAYING: f64 = 0.22;

/// What the crowd is made of.
pub(super) struct Model {
    pub joints: usize,
    pub leg: f64,
    pub up: Vector3<f64>,
    pub forward: Vector3<f64>,
    /// The seconds of its clip, if that loops.
    pub lap: f64,
}

/// A mark for each but the scene's own character, who leads from the middle of the first row.
pub(super) fn marks(table: &Spanned<Crowd>, model: &Model) -> Result<Vec<CrowdStart>, Problem> {
    let Crowd { rows, columns, ref spacing } = *table.get_ref();
    let count = rows.saturating_mul(columns);
    if count == 0 {
        return Err(Problem::at(table, "a `crowd` needs at least one row and one column"));
    }
    if count > MOST_CHARACTERS || count * model.joints > MOST_JOINTS {
        let limit = format!("{MOST_CHARACTERS} characters, and {MOST_JOINTS} joints in all");
        return Err(Problem::at(table, format!("the limit for a `crowd` is {limit}")));
    }
    let spacing = checked(spacing, "spacing", "above 0", |it| it > 0.0 && it.is_finite())?;
    let spacing = spacing.unwrap_or(SPACING * model.leg);
    let mut random = Rand32::new(0);
    let mark = |index: usize| {
        let [aside, back, lead] = [(); 3].map(|()| f64::from(random.rand_float()));
        let [aside, back] = [aside, back].map(|share| STRAYING * (2.0 * share - 1.0));
        let across = (index % columns) as f64 - (columns / 2) as f64 + aside;
        let behind = (index / columns) as f64 + back;
        let place = model.up.cross(&model.forward) * across - model.forward * behind;
        CrowdStart { place: place * spacing, lead: lead * model.lap }
    };
    Ok((0..count).filter(|&index| index != columns / 2).map(mark).collect())
}
