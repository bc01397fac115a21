//! The ground or the wall around a character, as the tables that put it there again.

use std::fmt::Write;

use ik::{
    Placement, Pose, Real,
    climb::Hold,
    nalgebra::{Point3, Vector3},
    record::format,
};
use ik_scene_file::write_body;

use super::{list, name};
use crate::{ClimbState, Frame, Walk, place_roots};

/// Holds that are farther from every limb than this many times the limbs are apart are left out.
const NEAR: f64 = 1.5;

fn point(at: Point3<f64>) -> String {
    list(&at.coords.map(|it| it as f32))
}

impl<T: Real> Frame<'_, T> {
    pub(super) fn surroundings(&self) -> Option<String> {
        let scene = self.player.scene();
        let walk = scene.walk().filter(|_| self.feet().next().is_some());
        let feet = || self.write_ground(walk?);
        let tables = self
            .climb()
            .filter(|it| !it.face.is_crag)
            .and_then(|state| self.write_wall(state))
            .or_else(feet)?;
        Some(format!("{tables}\n{}", write_body(&scene.body(), scene.skeleton())))
    }

    /// The input pose in model space, and where that is in the world.
    pub(super) fn before_planting(&self) -> (Pose<T>, Placement) {
        let mut pose = self.input().clone();
        let Some(place) = self.player.walker.as_ref().map(|it| it.capsule.place) else {
            return (pose, self.placements()[0]);
        };
        let [there, back] =
            [place, place.inverse()].map(|it| Placement::new(it.translation.vector, it.rotation));
        place_roots(self.player.scene().skeleton(), &mut pose, back);
        (pose, there)
    }

    /// A profile through the ground under the feet, along the line between the two that are farthest apart.
    fn write_ground(&self, walk: &Walk<T>) -> Option<String> {
        let (placement, up) = (self.before_planting().1, *walk.terrain.up);
        let soles = self.feet().map(|foot| {
            let at = placement.point_to_model::<f64>(foot.report.contact());
            (at, placement.direction_to_model::<f64>(foot.report.normal()))
        });
        let soles: Vec<_> = soles.collect();
        let pairs = soles.iter().flat_map(|a| soles.iter().map(|b| b.0 - a.0));
        let level = pairs
            .map(|way| way - up * way.dot(&up))
            .max_by(|a, b| a.norm().total_cmp(&b.norm()))?;
        let along = level.try_normalize(1e-9).unwrap_or(*walk.terrain.along());
        let half = (0.15 * walk.leg_length()).min(0.45 * level.norm());
        let mut profile: Vec<[f64; 2]> = Vec::new();
        for (at, normal) in &soles {
            let slope = -normal.dot(&along) / normal.dot(&up);
            profile.extend(
                [-half, half]
                    .map(|by| [at.coords.dot(&along) + by, at.coords.dot(&up) + by * slope]),
            );
        }
        profile.iter().flatten().all(|it| it.is_finite()).then_some(())?;
        profile.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let profile = ik_scene_file::list(profile.iter().map(|row| list(&row.map(|it| it as f32))));
        let along = point(along.into());
        Some(format!("\n[feet]\n\n[ground]\nalong = {along}\nprofile = {profile}\n"))
    }

    fn write_wall(&self, state: &ClimbState<T>) -> Option<String> {
        let (skeleton, climber) = (self.player.scene().skeleton(), state.climber());
        let going = |limb| climber.present_move().filter(|it| it.limb == limb).map(|it| it.hold);
        let held = climber.holds().enumerate().map(|(limb, hold)| hold.or(going(limb)));
        let held: Vec<usize> =
            held.map(|hold| hold.filter(|&it| it < state.holds.len())).collect::<Option<_>>()?;
        let gaps =
            |at: Point3<f64>| held.iter().map(move |&it| (state.holds[it].position() - at).norm());
        let span = held.iter().flat_map(|&it| gaps(state.holds[it].position())).fold(0.0, f64::max);
        let is_near = |hold: &Hold| gaps(hold.position()).any(|gap| gap <= NEAR * span);
        let (mut holds, mut kept) = (String::new(), Vec::new());
        for (index, hold) in state.holds.iter().enumerate().filter(|it| is_near(it.1)) {
            let format::Hold { position, turn: orientation, takes } = hold.into();
            let rotation = (orientation != [0.0, 0.0, 0.0, 1.0])
                .then(|| format!(", rotation = {}", list(&orientation)));
            let only = [(1, ", only = \"feet\""), (0, ", only = \"hands\"")]
                .into_iter()
                .find(|it| !takes[it.0]);
            let end = hold.other_end().map(|it| format!(", to = {}", point(it)));
            let _ = match end.unwrap_or_default()
                + &rotation.unwrap_or_default()
                + only.map_or("", |it| it.1)
            {
                keys if keys.is_empty() => writeln!(holds, "    {},", point(position.into())),
                keys => writeln!(holds, "    {{ position = {}{keys} }},", point(position.into())),
            };
            kept.push(index);
        }
        let start: Vec<_> =
            held.iter().map(|hold| kept.iter().position(|it| it == hold)).collect::<Option<_>>()?;
        let limbs: Vec<_> = climber.limbs().iter().map(|&limb| name(skeleton, limb)).collect();
        let wall = &state.face;
        let obstacles = wall.obstacles.iter().map(|it| match format::Obstacle::from(it) {
            format::Obstacle::HalfSpace { point, normal } => {
                format!("{{ point = {}, normal = {} }}", list(&point), list(&normal))
            }
            format::Obstacle::Capsule { ends: [from, to], radius } => {
                format!("{{ point = {}, to = {}, radius = {radius:?} }}", list(&from), list(&to))
            }
        });
        let way = |way: Vector3<f64>| point(way.into());
        Some(format!(
            "\n[climb]\nlimbs = [{}]\nwall = {{ point = {}, normal = {} }}\nup = {}\nstart = {start:?}\nobstacles = [{}]\nholds = [\n{holds}]\n",
            limbs.join(", "),
            point(wall.point),
            way(*wall.normal),
            way(*wall.up),
            obstacles.collect::<Vec<_>>().join(", "),
        ))
    }
}
