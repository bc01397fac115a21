//! The `[ground]` and `[[platform]]` tables.

use std::path::Path;

use ik::{
    ground::TriangleMesh,
    nalgebra::{Matrix4, Point3, UnitVector3, Vector3},
};
use ik_anim::Skin;
use ik_formats::{Meshes, Rig};
use ik_scene_file::{
    Problem, checked,
    tables::{File, Maybe, Numbers, Text, feet},
};
use ik_smooth::Track;
use toml::Spanned;

use super::{direction, finite};
use crate::{
    Terrain,
    feet::{Platform, Rough, Shape},
    inputs::Inputs,
};

/// The number is bounded because each platform is tried for every probe.
const MOST_PLATFORMS: usize = 256;

/// `forward` is the character's.
pub(super) fn terrain(
    file: &File,
    (folder, inputs): (&Path, &mut Inputs),
    up: Vector3<f64>,
    forward: Vector3<f64>,
) -> Result<Terrain, Problem> {
    if let Some(extra) = file.platform.get(MOST_PLATFORMS) {
        return Err(Problem::at(extra, format!("the limit is {MOST_PLATFORMS} platforms")));
    }
    let mut terrain = Terrain {
        up: UnitVector3::new_normalize(up),
        along: forward,
        shape: Shape::Profile(vec![[0.0; 2]], None),
        boxes: None,
        platforms: file.platform.iter().map(platform).collect::<Result<_, _>>()?,
    };
    let Some(feet::Ground { along, profile: points, mesh: name, rough: bumps, boxes: corners }) =
        file.ground.as_ref().map(Spanned::get_ref)
    else {
        return Ok(terrain);
    };
    let is_level = |Numbers(way): Numbers<3>| Vector3::from(way).normalize().dot(&up).abs() < 0.02;
    if let Some(way) = direction(along, "along")? {
        checked(along, "along", "square to up", is_level)?;
        terrain.along = way - up * way.dot(&up);
    }
    terrain.boxes = corners.as_ref().map(boxes).transpose()?;
    terrain.shape = match name {
        Some(name) if points.is_some() || bumps.is_some() => {
            return Err(Problem::at(
                name,
                "give [ground] a `mesh`, or a `profile` and `rough`, but not both",
            ));
        }
        Some(name) => Shape::Mesh(mesh(name, folder, inputs)?),
        None => Shape::Profile(
            points.as_ref().map_or(Ok(vec![[0.0; 2]]), profile)?,
            bumps.as_ref().map(rough).transpose()?,
        ),
    };
    Ok(terrain)
}

fn profile(points: &Spanned<Vec<Spanned<Numbers<2>>>>) -> Result<Vec<[f64; 2]>, Problem> {
    let mut last = f64::MIN;
    let point = |point: &Spanned<Numbers<2>>| match point.get_ref().0 {
        [distance, height] if !(distance + height).is_finite() => {
            Err(Problem::at(point, "a `profile` should be finite"))
        }
        [distance, _] if distance < std::mem::replace(&mut last, distance) => Err(Problem::at(
            point,
            format!("a `profile` should be in order of distance, and {distance} goes back"),
        )),
        point => Ok(point),
    };
    if points.get_ref().is_empty() {
        return Err(Problem::at(points, "a `profile` needs at least one [distance, height]"));
    }
    points.get_ref().iter().map(point).collect()
}

/// Each is given by two opposite corners.
pub(super) fn boxes(all: &Spanned<Vec<Spanned<Numbers<6>>>>) -> Result<TriangleMesh, Problem> {
    let mut triangles = Vec::new();
    for corners in all.get_ref() {
        let [one, other] =
            [0, 3].map(|first| Point3::from_slice(&corners.get_ref().0[first..first + 3]));
        let (low, size) = (one.inf(&other), (other - one).abs());
        if !(size.product().is_normal() && size.product() > 0.0) {
            return Err(Problem::at(
                corners,
                "a box is two opposite corners, which should be finite and differ along each axis",
            ));
        }
        for axis in 0..3 {
            let [through, u, v] =
                [0, 1, 2].map(|it| (axis + it) % 3).map(|it| Vector3::ith(it, size[it]));
            for (at, u, v) in [(low, v, u), (low + through, u, v)] {
                triangles.extend([[at, at + u, at + u + v], [at, at + u + v, at + v]]);
            }
        }
    }
    Ok(TriangleMesh::new(triangles))
}

fn positive(value: &Spanned<f64>, key: &str) -> Result<f64, Problem> {
    checked(&Some(value.clone()), key, "above 0", |it| it > 0.0 && it.is_finite())
        .map(|_| *value.get_ref())
}

fn rough(table: &feet::Rough) -> Result<Rough, Problem> {
    let span =
        checked(&table.span, "span", "two distances in order", |Numbers([from, to])| from < to)?;
    Ok(Rough {
        height: positive(&table.height, "height")?,
        size: positive(&table.size, "size")?,
        span: span.map_or([f64::NEG_INFINITY, f64::INFINITY], |span| span.0),
    })
}

/// Every mesh of the file, where its rest pose has it.
pub(super) fn mesh(
    name: &Text,
    folder: &Path,
    inputs: &mut Inputs,
) -> Result<TriangleMesh, Problem> {
    let path = folder.join(name.get_ref());
    let meshes = Meshes::open(&path).map_err(|error| Problem::at(name, error))?;
    let Rig { skeleton, linked_files, warnings, .. } =
        Rig::<f64>::open(&path).map_err(|error| Problem::at(name, error))?;
    let (mut model, mut skin, mut triangles) = (Vec::new(), Skin::default(), Vec::new());
    skeleton.model_pose(&skeleton.rest_pose(), &mut model);
    for mesh in &meshes.meshes {
        skin.update(mesh, &model, &[], &Matrix4::identity());
        let corner = |index: u32| skin.positions()[index as usize].cast::<f64>();
        // A mirrored mesh has its corners the other way round.
        let is_mirrored = mesh
            .matrices(&model, &Matrix4::identity())
            .next()
            .is_some_and(|it| it.determinant() < 0.0);
        let wound = mesh
            .triangles()
            .iter()
            .map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        triangles.extend(wound.map(|triangle| triangle.map(corner)));
    }
    if triangles.is_empty() {
        let why =
            [&[format!("{} has no triangles", path.display())][..], &meshes.warnings].concat();
        return Err(Problem::at(name, why.join("; ")));
    }
    let of_nodes = warnings.iter().filter(|warning| !meshes.warnings.contains(warning));
    inputs
        .warnings
        .extend(of_nodes.chain(&meshes.warnings).map(|it| format!("{}: {it}", path.display())));
    inputs.files.extend(linked_files.into_iter().chain([path]));
    Ok(TriangleMesh::new(triangles))
}

fn platform(table: &Spanned<feet::Platform>) -> Result<Platform, Problem> {
    let feet::Platform { size, position, path, spin } = table.get_ref();
    let is_size =
        |Numbers(sides): Numbers<2>| sides.iter().all(|side| *side > 0.0 && side.is_finite());
    checked(&Some(size.clone()), "size", "two lengths above 0", is_size)?;
    Ok(Platform {
        size: size.get_ref().0,
        path: route(table, "platform", position, path)?,
        spin: checked(spin, "spin", "finite", f64::is_finite)?.unwrap_or(0.0).to_radians(),
    })
}

/// Where a `thing` is at each time, from the `position` or the `path` of its table.
pub(super) fn route<V>(
    table: &Spanned<V>,
    thing: &str,
    position: &Maybe<Numbers<3>>,
    path: &Maybe<Vec<Numbers<4>>>,
) -> Result<Track<Vector3<f64>>, Problem> {
    let keys = match (finite(position, "position")?, path) {
        (Some(position), None) => vec![(0.0, position)],
        (None, Some(path)) => path
            .get_ref()
            .iter()
            .map(|&Numbers([time, x, y, z])| (time, Vector3::new(x, y, z)))
            .collect(),
        _ => {
            return Err(Problem::at(
                table,
                format!("a {thing} needs a `position` or a `path`, and not both"),
            ));
        }
    };
    let refusal = |why: String| Problem {
        span: path.as_ref().map(Spanned::span),
        message: format!("a {thing}'s `path`: {why}"),
    };
    if !keys.iter().all(|(_, at)| at.norm_squared().is_finite()) {
        return Err(refusal("it should be finite".into()));
    }
    Track::linear(keys).map_err(|error| refusal(error.to_string()))
}
