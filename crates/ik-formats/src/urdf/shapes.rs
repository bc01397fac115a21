//! The shapes of a robot's links, as meshes.

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
    path::{Path, PathBuf},
};

use ik::nalgebra::{Matrix4, Point3, Vector3};
use ik_anim::{Binding, Mesh};

use super::{
    elements::{Element, Robot},
    joint::origin,
};
use crate::{
    Material, Part, Surfaces,
    linked::Linked,
    read::{self, MOST_VERTICES},
};

/// A package's folder is looked for so many folders above the file.
const MOST_PARENTS: usize = 4;
/// A round shape has so many sides.
const SIDES: u32 = 24;

/// Linear red, green and blue.
type Color = [f64; 3];
/// A shape's vertices and triangles, and the colour that its own file gives it.
type Shape = (Vec<Point3<f32>>, Vec<[u32; 3]>, Option<Color>);

/// A link none of whose visual shapes can be had shows its collision shapes.
pub(super) fn read(robot: &Robot, joint_of_link: &[usize], file: &Path) -> Surfaces {
    let colors: HashMap<_, _> =
        robot.materials.iter().filter_map(|it| Some((it.get("name")?, color(it)?))).collect();
    let (mut surfaces, mut faults, mut vertices) = (Surfaces::default(), Vec::new(), 0);
    for own in robot.shapes.chunk_by(|a, b| a.0 == b.0) {
        let (first, joint) = (surfaces.parts.len(), joint_of_link[own[0].0]);
        for kind in ["<visual>", "<collision>"] {
            for (_, element) in own.iter().filter(|it| it.1.get(kind).is_some()) {
                if vertices > MOST_VERTICES {
                    surfaces
                        .warnings
                        .push(format!("its shapes pass the limit of {MOST_VERTICES} vertices"));
                    return surfaces;
                }
                let named = element.get("material name").and_then(|name| colors.get(name).copied());
                match meshes(element, joint, file) {
                    Ok(meshes) => meshes.into_iter().for_each(|(mesh, own)| {
                        vertices += mesh.vertex_count() as u64;
                        add(&mut surfaces, mesh, own.or(color(element)).or(named));
                    }),
                    Err(why) => faults.push(why),
                }
            }
            if surfaces.parts.len() > first {
                break;
            }
        }
    }
    if let Some(first) = faults.first() {
        surfaces
            .warnings
            .push(format!("{} of its shapes cannot be shown, such as on {first}", faults.len()));
    }
    surfaces
}

/// URDF's colours are as a screen shows them.
fn color(element: &Element) -> Option<Color> {
    let [red, green, blue, _] = element.numbers("color rgba").ok()??;
    Some([red, green, blue].map(|it| it.clamp(0.0, 1.0).powf(2.2)))
}

fn add(surfaces: &mut Surfaces, mesh: Mesh, color: Option<Color>) {
    let material = color.map(|color| {
        let (name, image) = Default::default();
        surfaces.materials.push(Material {
            name,
            color,
            metalness: 0.0,
            roughness: 0.6,
            image,
            is_cut_out: false,
        });
        surfaces.materials.len() - 1
    });
    surfaces.parts.push(Part { mesh, uvs: Vec::new(), material });
}

fn meshes(
    element: &Element,
    joint: usize,
    file: &Path,
) -> Result<Vec<(Mesh, Option<Color>)>, String> {
    let cylinder = element.number("cylinder radius")?.zip(element.number("cylinder length")?);
    let (shapes, scale) = if let Some(size) = element.numbers("box size")? {
        (vec![cube()], size)
    } else if let Some((radius, length)) = cylinder {
        // Each rim is there twice, so that it stays sharp.
        let outline = [[0.0, -0.5], [1.0, -0.5], [1.0, -0.5], [1.0, 0.5], [1.0, 0.5], [0.0, 0.5]];
        (vec![revolved(outline)], [radius, radius, length])
    } else if let Some(radius) = element.number("sphere radius")? {
        let outline = (0..=12_u8)
            .map(|ring| (f32::from(ring) / 12.0 * PI).sin_cos())
            .map(|(sin, cos)| [sin, -cos]);
        (vec![revolved(outline)], [radius; 3])
    } else if let Some(name) = element.get("mesh filename") {
        (
            load(name, file).or_else(|why| element.fault(why))?,
            element.numbers("mesh scale")?.unwrap_or([1.0; 3]),
        )
    } else {
        return element.fault("is not a box, a cylinder, a sphere or a mesh");
    };
    let origin = origin(element)?;
    let place = origin.rotation.to_homogeneous().append_translation(&origin.translation);
    let binding = Binding::new(
        Some(joint),
        (place * Matrix4::new_nonuniform_scaling(&Vector3::from(scale))).cast(),
    );
    let mesh = |(positions, triangles, color): Shape| {
        Ok((Mesh::rigid(positions, None, triangles, binding)?, color))
    };
    shapes
        .into_iter()
        .map(mesh)
        .collect::<Result<_, ik_anim::Error>>()
        .or_else(|why| element.fault(why))
}

/// A cube of side 1, whose faces share no corners.
fn cube() -> Shape {
    let corner = |index: usize| {
        let (axis, side) = (index / 8, if index % 8 < 4 { 0.5 } else { -0.5 });
        let [across, up] = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]][index % 4];
        let mut at = Point3::origin();
        (at[axis], at[(axis + 1) % 3], at[(axis + 2) % 3]) = (side, across * 2.0 * side, up);
        at
    };
    let triangles =
        (0..6).flat_map(|face| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| 4 * face + corner)));
    ((0..24).map(corner).collect(), triangles.collect(), None)
}

/// Turns an outline of radii and heights about Z.
fn revolved(outline: impl IntoIterator<Item = [f32; 2]>) -> Shape {
    let ring = |[radius, z]: [f32; 2]| {
        let angles = (0..SIDES).map(|side| (side as f32 / SIDES as f32 * TAU).sin_cos());
        angles.map(move |(sin, cos)| Point3::new(radius * cos, radius * sin, z))
    };
    let positions: Vec<_> = outline.into_iter().flat_map(ring).collect();
    let quad = |at: u32| {
        let next = at - at % SIDES + (at + 1) % SIDES;
        [[at, next, next + SIDES], [at, next + SIDES, at + SIDES]]
    };
    let triangles = (0..positions.len() as u32 - SIDES).flat_map(quad).collect();
    (positions, triangles, None)
}

/// Where a name leads. A package's folder is one of those above the file, or is in one of them.
fn find(name: &str, file: &Path) -> Result<PathBuf, String> {
    let Some(in_package) = name.strip_prefix("package://") else {
        return Linked::Shape.resolve(file, name);
    };
    let rest = in_package.split_once('/').map_or("", |it| it.1);
    let names =
        (0..=MOST_PARENTS).flat_map(|count| [in_package, rest].map(|it| "../".repeat(count) + it));
    let mut places = names.filter_map(|name| Linked::Shape.resolve(file, &name).ok());
    places.find(|it| it.is_file()).ok_or("no folder above the file has it".into())
}

fn load(name: &str, file: &Path) -> Result<Vec<Shape>, String> {
    let read = || {
        let path = find(name, file)?;
        // It is given no reader of its own, so a mesh file cannot name further files.
        let loader = mesh_loader::Loader::default().custom_reader(|_| Ok(Vec::new()));
        loader.load_from_slice(&read::bytes(&path)?, &path).map_err(|error| error.to_string())
    };
    let scene = read().map_err(|why| format!("names {name:?}: {why}"))?;
    let shape = |(index, mesh): (usize, mesh_loader::Mesh)| {
        let color = scene.materials.get(index).and_then(|it| it.color.diffuse);
        let color = color.map(|[red, green, blue, _]| [red, green, blue].map(f64::from));
        (mesh.vertices.into_iter().map(Point3::from).collect(), mesh.faces, color)
    };
    Ok(scene.meshes.into_iter().enumerate().map(shape).collect())
}
