//! Where hinges and sliders stand, which is what a robot's user solves for.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use ik::{Limit, Pose, Real};
use ik_scene::Scene;

use crate::table::{self, number};

/// For each joint, degrees if it is a hinge, and a distance if it is a slider.
pub fn coordinates<T: Real>(scene: &Scene<T>, pose: &Pose<T>) -> Vec<Option<f64>> {
    let joints = scene.skeleton().joints();
    let mut all: Vec<_> =
        joints.iter().zip(pose.iter()).map(|(joint, local)| joint.coordinate(local)).collect();
    let geared = scene.rig().mimics.iter().flat_map(|mimic| mimic.coordinates(pose));
    geared.for_each(|(joint, coordinate)| all[joint] = Some(coordinate));
    let shown = |(value, joint): (Option<T>, &ik::Joint<T>)| {
        value.map(|it| if joint.limit().has_angle() { it.widen().to_degrees() } else { it.widen() })
    };
    all.into_iter().zip(joints).map(shown).collect()
}

/// Lists the joints that the solves move, if each is a hinge, a slider or planar.
pub fn write<T: Real>(scene: &Scene<T>, pose: &Pose<T>, out: &mut impl Write) -> io::Result<()> {
    let (skeleton, joints) = (scene.skeleton(), scene.skeleton().joints());
    let chains = (scene.solves().iter())
        .flat_map(|solve| solve.tips().filter_map(|tip| skeleton.path(solve.root(), tip).ok()));
    let mut moving: BTreeSet<_> =
        chains.flatten().filter(|&joint| *joints[joint].limit() != Limit::Fixed).collect();
    for mimic in &scene.rig().mimics {
        let geared = || mimic.followers().chain([mimic.leader()]);
        if geared().any(|joint| moving.contains(&joint)) {
            moving.extend(geared());
        }
    }
    let coordinates = coordinates(scene, pose);
    let row = |&index: &usize| {
        let joint = &joints[index];
        let place = match (coordinates[index], joint.limit()) {
            (Some(value), limit) => {
                format!("{}{}", number(value), if limit.has_angle() { "°" } else { "" })
            }
            (None, &Limit::Planar { normal, .. }) => {
                let (rest, local) = (joint.rest().cast::<f64>(), pose[index].cast::<f64>());
                let shift = rest.rotation.inverse() * (local.translation - rest.translation);
                let angle = (rest.rotation.inverse() * local.rotation)
                    .scaled_axis()
                    .dot(&normal.map(T::widen).normalize());
                let shift = shift.data.0[0].map(number).join(", ");
                format!("[{shift}], {}°", number(angle.to_degrees()))
            }
            _ => return None,
        };
        Some([joint.name().into(), place])
    };
    let rows = moving.iter().map(row).collect::<Option<Vec<_>>>();
    let Some(rows) = rows.filter(|rows| !rows.is_empty()) else { return Ok(()) };
    writeln!(out)?;
    table::write(out, ["joint", "ends at"], rows)
}
