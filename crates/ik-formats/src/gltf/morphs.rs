//! From morph targets to [`Morph`]s. A weight belongs to a node, so each use of a mesh has its own.

use std::{collections::BTreeMap, ops::Range};

use ik::nalgebra::Vector3;
use ik_anim::{Morph, MorphTarget};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Container,
    accessor::Accessors,
    document::{Document, Whole},
};
use crate::read::MOST_MORPHS;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shapes {
    meshes: Vec<Shape>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    name: Option<String>,
    weights: Vec<f32>,
    primitives: Vec<Primitive>,
    extras: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Primitive {
    targets: Vec<Target>,
    extras: Option<Box<RawValue>>,
}

/// The accessors of a target's offsets.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Target {
    position: Option<Whole>,
    normal: Option<Whole>,
}

/// The specification has no names. Exporters agree on this key of `extras`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    target_names: Vec<Option<String>>,
}

#[derive(Default)]
pub(super) struct Morphs {
    pub all: Vec<Morph>,
    /// Why there are none, if they could not be read. That stops nothing else.
    pub warning: Option<String>,
    /// For each node that has some, which they are.
    pub of_node: BTreeMap<usize, Range<usize>>,
    shapes: Vec<Shape>,
}

impl Morphs {
    pub fn new(document: &Document, container: &Container<'_>) -> Self {
        Self::read(document, container)
            .unwrap_or_else(|why| Self { warning: Some(left_out(&why)), ..Self::default() })
    }

    fn read(document: &Document, container: &Container<'_>) -> Result<Self, String> {
        let mut morphs = Self { shapes: container.parse::<Shapes>()?.meshes, ..Self::default() };
        let most_targets = |shape: &Shape| shape.primitives.iter().map(|it| it.targets.len()).max();
        let counts: Vec<_> = morphs.shapes.iter().map(most_targets).collect();
        for (index, node) in document.nodes.iter().enumerate() {
            let Some(shape) = node.mesh.map(|it| it.0) else { continue };
            let Some(&Some(count @ 1..)) = counts.get(shape) else { continue };
            let (shape, first) = (&morphs.shapes[shape], morphs.all.len());
            if first + count > MOST_MORPHS {
                return Err(format!("they pass the limit of {MOST_MORPHS}"));
            }
            let mesh = node.name.clone().or(shape.name.clone()).unwrap_or(format!("node_{index}"));
            // VRM's exporter has the names on the primitive.
            let names = [&shape.extras, &shape.primitives[0].extras]
                .map(|it| serde_json::from_str::<Names>(it.as_ref()?.get()).ok());
            let weights = node.weights.as_ref().unwrap_or(&shape.weights);
            morphs.all.extend((0..count).map(|target| {
                let name =
                    names.iter().flatten().find_map(|it| it.target_names.get(target)?.as_deref());
                let rest = weights.get(target).copied().filter(|it| it.is_finite()).unwrap_or(0.0);
                let name = name.map_or_else(|| format!("{mesh}_{target}"), String::from);
                Morph::new(name, &mesh, rest)
            }));
            morphs.of_node.insert(index, first..first + count);
        }
        Ok(morphs)
    }

    /// Those that a channel of a node sets, if its path is "weights", or names one as "weights/2" does.
    pub fn animated_by(&self, node: usize, path: &str) -> Option<Range<usize>> {
        let mut own = self.of_node.get(&node)?.clone();
        match path.strip_prefix("weights")? {
            "" => Some(own),
            one => own.nth(one.strip_prefix('/')?.parse().ok()?).map(|morph| morph..morph + 1),
        }
    }

    /// Those of one primitive of a node's mesh, which has so many `vertices`.
    pub fn targets(
        &self,
        accessors: &Accessors<'_>,
        [node, shape, primitive]: [usize; 3],
        vertices: usize,
    ) -> Result<Vec<MorphTarget>, String> {
        let Some(own) = self.of_node.get(&node) else { return Ok(Vec::new()) };
        let read = |name: &str, accessor: Option<Whole>| {
            let Some(Whole(accessor)) = accessor else { return Ok(Vec::new()) };
            match accessors.read::<3>(accessor)? {
                rows if rows.len() == vertices => Ok(rows),
                _ => Err(format!("a target's {name} is not one for each vertex")),
            }
        };
        let target = |(morph, target): (usize, &Target)| {
            let positions = read("POSITION", target.position)?;
            let normals = read("NORMAL", target.normal)?;
            let at = |rows: &[[f32; 3]], vertex: usize| {
                Vector3::from(rows.get(vertex).copied().unwrap_or_default())
            };
            let offsets = (0..positions.len().max(normals.len()))
                .map(|vertex| (vertex as u32, at(&positions, vertex), at(&normals, vertex)));
            Ok(MorphTarget::new(morph, offsets))
        };
        own.clone().zip(&self.shapes[shape].primitives[primitive].targets).map(target).collect()
    }
}

pub(super) fn left_out(why: &str) -> String {
    format!("morph targets were left out: {why}")
}
