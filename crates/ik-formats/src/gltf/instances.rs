//! `EXT_mesh_gpu_instancing`, by which a node shows its mesh at many places.

use ik::{
    ModelTransform, Transform,
    nalgebra::{Matrix4, Quaternion, UnitQuaternion},
};
use serde::Deserialize;

use super::{
    accessor::Accessors,
    document::{Document, Whole},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<Box<Instancing>>,
}

#[derive(Deserialize)]
struct Instancing {
    attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Attributes {
    translation: Option<Whole>,
    rotation: Option<Whole>,
    scale: Option<Whole>,
}

impl Node {
    fn attributes(&self) -> Option<&Attributes> {
        self.extensions.instancing.as_ref().map(|it| &it.attributes)
    }

    /// How many times the node shows its mesh.
    pub fn count(&self, document: &Document) -> usize {
        let Some(attributes) = self.attributes() else { return 1 };
        let used = [attributes.translation, attributes.rotation, attributes.scale];
        let count = |accessor: Option<Whole>| Some(document.accessors.get(accessor?.0)?.count.0);
        used.into_iter().filter_map(count).max().unwrap_or(1)
    }

    /// Where each of so many instances is, in the node's frame. `None` if it has none, and shows its mesh once.
    pub fn places(
        &self,
        accessors: &Accessors<'_>,
        count: usize,
    ) -> Result<Option<Vec<Matrix4<f32>>>, String> {
        fn read<const N: usize>(
            accessors: &Accessors<'_>,
            accessor: Option<Whole>,
            usual: [f32; N],
            count: usize,
        ) -> Result<Vec<[f32; N]>, String> {
            match accessor.map_or(Ok(vec![usual; count]), |it| accessors.read(it.0))? {
                rows if rows.len() == count => Ok(rows),
                _ => Err("its instances' attributes differ in length".into()),
            }
        }
        let Some(attributes) = self.attributes() else { return Ok(None) };
        let translations = read(accessors, attributes.translation, [0.0; 3], count)?;
        let rotations = read(accessors, attributes.rotation, [0.0, 0.0, 0.0, 1.0], count)?;
        let scales = read(accessors, attributes.scale, [1.0; 3], count)?;
        let place = |index: usize| {
            let rotation = UnitQuaternion::try_new(Quaternion::from(rotations[index]), 1e-6);
            let rotation = rotation.ok_or(format!("instance {index} has a rotation of zero"))?;
            let local = Transform::new(translations[index], rotation, scales[index]);
            Ok(ModelTransform::default().child(&local).matrix())
        };
        (0..count).map(place).collect::<Result<_, _>>().map(Some)
    }
}
