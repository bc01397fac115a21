//! Where hinges and sliders stand, which is what a robot's user solves for.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use ik::{Joint, Limit, Pose, Real, Transform};
use ik_scene::Scene;

use crate::table::{self, number};

/// Degrees for a hinge, and a distance for a slider.
pub fn coordinate<T: Real>(joint: &Joint<T>, local: &Transform<T>) -> Option<f64> {
    let value = joint.coordinate(local)?.widen();
    Some(if is_hinge(joint) { value.to_degrees() } else { value })
}

fn is_hinge<T: Real>(joint: &Joint<T>) -> bool {
    matches!(joint.limit(), Limit::Hinge { .. })
}

/// Lists the joints that the solves move, if a number describes each.
pub fn write<T: Real>(scene: &Scene<T>, pose: &Pose<T>, out: &mut impl Write) -> io::Result<()> {
    let (skeleton, joints) = (scene.skeleton(), scene.skeleton().joints());
    let chains = (scene.solves().iter())
        .flat_map(|solve| solve.tips().filter_map(|tip| skeleton.path(solve.root(), tip).ok()));
    let moving: BTreeSet<_> =
        chains.flatten().filter(|&joint| *joints[joint].limit() != Limit::Fixed).collect();
    let row = |&index: &usize| {
        let (joint, unit) = (&joints[index], if is_hinge(&joints[index]) { "°" } else { "" });
        Some([joint.name().into(), format!("{}{unit}", number(coordinate(joint, &pose[index])?))])
    };
    let rows = moving.iter().map(row).collect::<Option<Vec<_>>>();
    let Some(rows) = rows.filter(|rows| !rows.is_empty()) else { return Ok(()) };
    writeln!(out)?;
    table::write(out, ["joint", "ends at"], &rows)
}
