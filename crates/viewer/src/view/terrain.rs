//! A walk's ground and platforms, or a climb's wall and holds, as meshes in view space.

use std::{
    collections::HashSet,
    f64::consts::PI,
    sync::{Arc, LazyLock},
};

use ik::{
    Placement,
    ground::{Rock, TriangleMesh},
    nalgebra::{Matrix3, Matrix4, Point3, UnitQuaternion, Vector3},
};
use ik_anim::{Binding, Mesh};

use super::{
    camera::{Lens, bounds},
    feet::ring,
    skinned::Skinned,
};
use crate::{
    explain::walk::WalkSummary,
    stage::{ClimbInfo, Ray, WalkInfo},
};

/// In legs: how much ground shows beside the feet and beyond the ends of the walk, and how thick a
/// platform looks.
const MARGIN: [f64; 2] = [0.55, 4.0];
const THICKNESS: f64 = 0.12;
/// In legs, the radius of the ground that is drawn around a recorded hit.
const TILE: f64 = 0.075;

/// From 0 to 1 on each axis.
static CUBE: LazyLock<Option<Mesh>> = LazyLock::new(|| {
    let faces = (0..3).flat_map(|axis| [(axis, 0.0), (axis, 1.0)]).flat_map(|(axis, side)| {
        let [out, u, v] = [0, 1, 2].map(|turn| Vector3::ith((axis + turn) % 3, 1.0));
        let ([u, v], corner) = (if side > 0.0 { [u, v] } else { [v, u] }, (out * side).into());
        [[corner, corner + u, corner + u + v], [corner, corner + u + v, corner + v]]
    });
    faceted(faces, Point3::origin())
});

static SLAB: LazyLock<Arc<[Mesh]>> = LazyLock::new(|| CUBE.iter().cloned().collect());

#[derive(Default)]
pub struct TerrainMesh {
    /// What can be stood on, and walls.
    pub ground: [Skinned; 2],
    pub platforms: Skinned,
    /// What the wall's meshes were made for.
    holds: Vec<Point3<f64>>,
    capsules: Vec<([Point3<f64>; 2], f64)>,
    rock: Option<Arc<TriangleMesh>>,
}

/// A capsule of so many `parts` around, or between equal ends a ball.
fn capsule(
    [from, to]: [Point3<f64>; 2],
    radius: f64,
    parts: usize,
) -> impl Iterator<Item = [Point3<f64>; 3]> {
    let turn = UnitQuaternion::rotation_between(&Vector3::y(), &(to - from))
        .unwrap_or(UnitQuaternion::from_euler_angles(PI, 0.0, 0.0));
    let rings = parts / 2;
    let at = move |ring: usize, part: usize| {
        // The equator comes twice, once at each end.
        let (end, ring) = if ring <= rings / 2 { (to, ring) } else { (from, ring - 1) };
        let (down, around) =
            (PI * ring as f64 / rings as f64, 2.0 * PI * part as f64 / parts as f64);
        end + turn
            * Vector3::new(down.sin() * around.sin(), down.cos(), down.sin() * around.cos())
            * radius
    };
    (0..=rings).flat_map(move |ring| {
        (0..parts).flat_map(move |part| {
            let [a, b, c, d] =
                [at(ring, part), at(ring + 1, part), at(ring + 1, part + 1), at(ring, part + 1)];
            [[a, b, c], [a, c, d]]
        })
    })
}

/// Each triangle has vertices of its own, so that edges stay sharp.
fn faceted(triangles: impl Iterator<Item = [Point3<f64>; 3]>, from: Point3<f64>) -> Option<Mesh> {
    let corners: Vec<_> = triangles.flatten().map(|at| (at - from).cast().into()).collect();
    let indices = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]);
    Mesh::rigid(corners, None, indices.collect(), Binding::new(None, Matrix4::identity())).ok()
}

/// The ground around some places, as floors and walls, and the point that its vertices are measured from.
pub fn ground(walk: &WalkInfo, places: &[Point3<f64>]) -> ([Arc<[Mesh]>; 2], Point3<f64>) {
    let triangles = walk.terrain.triangles(places, MARGIN.map(|legs| legs * walk.leg_length));
    let from = places.first().copied().unwrap_or_default();
    let is_wall = |[a, b, c]: &[Point3<f64>; 3]| {
        let normal = (b - a).cross(&(c - a));
        normal.dot(&walk.terrain.up()).abs() < 0.3 * normal.norm()
    };
    let part = |walls| faceted(triangles.iter().copied().filter(|it| is_wall(it) == walls), from);
    ([false, true].map(|walls| part(walls).into_iter().collect()), from)
}

/// All that a recording knows of its ground: a small tile at each hit. `leg` is as long as one, in the world.
pub fn tiles(rays: &[(usize, Ray)], leg: Vector3<f64>) -> ([Arc<[Mesh]>; 2], Point3<f64>) {
    let (radius, mut taken) = (TILE * leg.norm(), HashSet::new());
    let hits = rays.iter().filter(|(_, ray)| !ray.is_guessed && !ray.is_on_platform);
    let hits = hits.filter_map(|(_, ray)| Some((ray.to, ray.normal?.try_normalize(0.0)?)));
    let hits: Vec<_> = hits
        .filter(|(at, normal)| {
            (at + normal).coords.sum().is_finite()
                && taken.insert(at.map(|it| (2.0 * it / radius) as i64))
        })
        .collect();
    let triangles = hits.iter().flat_map(|&(at, normal)| {
        let rim = ring(at, normal, radius);
        (0..rim.len() - 1).step_by(2).map(move |part| [at, rim[part], rim[part + 2]])
    });
    let from = hits.first().map(|hit| hit.0).unwrap_or_default();
    ([faceted(triangles, from).into_iter().collect(), Arc::default()], from)
}

impl TerrainMesh {
    /// `size` is the rig's.
    pub fn pose_wall(&mut self, climb: &ClimbInfo, holds: &[Point3<f64>], size: f64, lens: &Lens) {
        let ([across, up], from) = (climb.axes(), holds.first().copied().unwrap_or(climb.point));
        let (mut knobs, mut props) = (self.platforms.meshes.clone(), self.ground[0].meshes.clone());
        let mut faces = self.ground[1].meshes.clone();
        let is_same_rock =
            self.rock.as_ref().map(Arc::as_ptr) == climb.rock.as_ref().map(Arc::as_ptr);
        if self.holds != holds
            || self.capsules != climb.capsules
            || !is_same_rock
            || knobs.is_empty() != holds.is_empty()
        {
            (self.holds, self.capsules, self.rock) =
                (holds.into(), climb.capsules.clone(), climb.rock.clone());
            let radius = 0.03 * size;
            let knob = |&at: &Point3<f64>| {
                // It stands on the rock behind it, and ends just under the joint that takes it.
                let way = match climb.rock.as_deref() {
                    Some(mut rock) => {
                        rock.nearest(at, 0.3 * size).map_or(Vector3::zeros(), |it| it.point() - at)
                    }
                    None if climb.is_crag => Vector3::zeros(),
                    None => -*climb.normal * climb.depth(at).min(0.3 * size),
                };
                capsule(
                    [way, way.cap_magnitude(radius)].map(|it| at + it - up * 0.3 * radius),
                    radius,
                    8,
                )
            };
            let rungs = climb
                .edges
                .iter()
                .flat_map(|ends| capsule(ends.map(|it| it - up * 0.5 * radius), 0.6 * radius, 8));
            knobs = faceted(holds.iter().flat_map(knob).chain(rungs), from).into_iter().collect();
            let is_level = |[a, b, c]: &[Point3<f64>; 3]| {
                (b - a).cross(&(c - a)).normalize().dot(&climb.up) > 0.7
            };
            let rock = |level| {
                climb
                    .rock
                    .iter()
                    .flat_map(|it| it.triangles())
                    .filter(move |it| is_level(it) == level)
            };
            let capsules =
                climb.capsules.iter().flat_map(|&(ends, radius)| capsule(ends, radius, 32));
            props = faceted(capsules.chain(rock(true)), from).into_iter().collect();
            faces = faceted(rock(false), from).into_iter().collect();
        }
        let view = vec![lens.view().prepend_translation(&from.coords)];
        self.platforms.place(&knobs, view.clone());
        self.ground[0].place(&props, view.clone());
        if climb.is_crag {
            return self.ground[1].place(&faces, view);
        }

        let axes = Matrix3::from_columns(&[across, up, *climb.normal]);
        // A bare wall is shown for some way round its point.
        let bare = [-3.0, 3.0].map(|it| climb.point + (across + up) * (it * size));
        let bare = bare.iter().filter(|_| climb.holds.is_empty());
        let places = climb.holds.iter().chain(climb.edges.as_flattened()).chain(bare);
        let (low, high) = bounds(places.map(|at| axes.tr_mul(&(at - climb.point))));
        let (margin, span) = (0.5 * size, high - low);
        let corner = Vector3::new(low.x - margin, low.y - margin, -0.05 * size);
        let sides = Vector3::new(span.x + 2.0 * margin, span.y + 2.0 * margin, 0.05 * size);
        let slab = (axes * Matrix3::from_diagonal(&sides))
            .to_homogeneous()
            .append_translation(&(climb.point.coords + axes * corner));
        self.ground[1].place(&SLAB, vec![lens.view() * slab]);
    }

    pub fn pose(
        &mut self,
        walk: Option<(&WalkInfo, &WalkSummary)>,
        (seconds, placement): (f64, Placement),
        lens: &Lens,
    ) {
        (self.holds, self.rock) = Default::default();
        let Some((walk, WalkSummary { ground: (meshes, from), .. })) = walk else {
            self.ground.iter_mut().for_each(Skinned::clear);
            return self.platforms.clear();
        };
        for (part, meshes) in self.ground.iter_mut().zip(meshes) {
            let axes =
                [0, 1, 2].map(|axis| placement.direction_to_model::<f64>(Vector3::ith(axis, 1.0)));
            let to_model = Matrix3::from_columns(&axes)
                .to_homogeneous()
                .append_translation(&placement.point_to_model(*from).coords);
            part.place(meshes, vec![lens.view() * to_model]);
        }
        let depth = *walk.terrain.up() * walk.leg_length * THICKNESS;
        let boxes = walk.terrain.platforms(seconds).map(|[corner, along, _, across]| {
            let sides = [across - corner, depth, along - corner].map(|side| side.push(0.0));
            let origin = (corner - depth).to_homogeneous();
            lens.view() * Matrix4::from_columns(&[sides[0], sides[1], sides[2], origin])
        });
        let boxes: Vec<_> = boxes.collect();
        let cubes = match self.platforms.meshes.len() == boxes.len() {
            true => self.platforms.meshes.clone(),
            false => boxes.iter().filter_map(|_| CUBE.clone()).collect(),
        };
        self.platforms.place(&cubes, boxes);
    }
}
