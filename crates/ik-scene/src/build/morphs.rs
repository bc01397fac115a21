//! The `[morphs]` table.

use std::collections::BTreeSet;

use ik_anim::Morph;
use ik_scene_file::{Names, Problem, checked, tables::File};

/// The index and the weight of each morph that the scene holds still. A name stands for all that have it.
pub(super) fn held(file: &File, morphs: &[Morph]) -> Result<Vec<(usize, f32)>, Problem> {
    let names = Names::new("morph", morphs.iter().map(Morph::name).collect::<BTreeSet<_>>());
    let mut weights = std::collections::HashMap::new();
    for (key, weight) in &file.morphs {
        let weight = checked(weight, key.get_ref(), "finite", |it| (it as f32).is_finite())?;
        weights.insert(names.name(names.find(key)?), weight.unwrap_or(0.0) as f32);
    }
    let held = |(index, morph): (usize, &Morph)| Some((index, *weights.get(morph.name())?));
    Ok(morphs.iter().enumerate().filter_map(held).collect())
}
