//! The humanoid map of a VRM or of a VRM animation, as hints for finding its body.

use std::collections::BTreeMap;

use ik::Real;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Container, document::Whole};
use crate::Rig;

#[derive(Deserialize)]
struct Root<'a> {
    #[serde(borrow)]
    extensions: BTreeMap<String, &'a RawValue>,
}

#[derive(Deserialize)]
struct Extension<Bones> {
    humanoid: Map<Bones>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Map<Bones> {
    human_bones: Bones,
}

#[derive(Deserialize)]
struct Bone {
    /// VRM 0 has a list, in which each says its name.
    #[serde(default)]
    bone: String,
    /// VRM 0 has -1 for a bone that the avatar lacks.
    node: Option<f64>,
}

pub(super) struct Humanoid {
    /// The node of each bone. A map that is damaged has none, since the skeleton does not depend on it.
    bones: BTreeMap<String, usize>,
    /// VRM 0 faces -Z, and VRM 1 faces +Z.
    is_version_0: bool,
}

fn bones<'a, Bones: Deserialize<'a> + Default>(extension: &'a RawValue) -> Bones {
    let extension = serde_json::from_str::<Extension<Bones>>(extension.get());
    extension.map(|it| it.humanoid.human_bones).unwrap_or_default()
}

impl Humanoid {
    pub fn read(container: &Container<'_>) -> Option<Self> {
        let Root { extensions } = container.parse().ok().filter(|_| cfg!(feature = "vrm"))?;
        let map =
            |name: &str| extensions.get(name).filter(|it| it.get().contains("\"humanBones\""));
        let new = map("VRMC_vrm").or(map("VRMC_vrm_animation"));
        let named: Vec<_> = if let Some(new) = new {
            let named = bones::<BTreeMap<String, Option<Bone>>>(new).into_iter();
            named.filter_map(|(name, it)| Some((name, it?.node))).collect()
        } else {
            bones::<Vec<Bone>>(map("VRM")?).into_iter().rev().map(|it| (it.bone, it.node)).collect()
        };
        let found =
            |(name, node): (String, Option<f64>)| Some((name, Whole::try_from(node?).ok()?.0));
        Some(Self {
            bones: named.into_iter().filter_map(found).collect(),
            is_version_0: new.is_none(),
        })
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.bones.values().copied()
    }

    /// Gives the rig its hints, or a warning.
    pub fn describe<T: Real>(&self, joint_of_node: &[Option<usize>], rig: &mut Rig<T>) {
        let joint = |bone: &str| *joint_of_node.get(*self.bones.get(bone)?)?;
        let limb = |side: &str, bones: [&str; 3]| {
            let [root, mid, end] = bones.map(|bone| joint(&format!("{side}{bone}")));
            Some([root?, mid?, end?])
        };
        let leg = |side| {
            Some((limb(side, ["UpperLeg", "LowerLeg", "Foot"])?, joint(&format!("{side}Toes"))))
        };
        let arm = |side| limb(side, ["UpperArm", "LowerArm", "Hand"]);
        let hints = || {
            let hints = (rig.hints.clone())
                .up([0.0, 1.0, 0.0])
                .forward([0.0, 0.0, if self.is_version_0 { -1.0 } else { 1.0 }])
                .legs([leg("left")?, leg("right")?])
                .arms([arm("left")?, arm("right")?])
                .head(joint("head")?);
            let body = ik::Body::detect(&rig.skeleton, &rig.skeleton.rest_pose(), &hints);
            body.is_ok().then_some(hints)
        };
        let role = |bone: &String| Some((joint(bone)?, bone.clone()));
        match hints() {
            Some(hints) => {
                (rig.hints, rig.roles) = (hints, self.bones.keys().filter_map(role).collect())
            }
            None => rig.warnings.push(
                "its VRM humanoid map lacks a bone or does not fit its nodes, and was not used"
                    .into(),
            ),
        }
    }
}
