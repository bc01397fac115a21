//! A VRM's humanoid map, as hints for finding its body.

use ik::Real;
use serde::Deserialize;
use serde_json::Value;

use crate::Rig;

#[derive(Deserialize)]
pub(super) struct Root {
    #[serde(default)]
    extensions: Value,
}

/// A map that is damaged is only left out, since the skeleton does not depend on it.
pub(super) fn read<T: Real>(root: &Root, joint_of_node: &[Option<usize>], rig: &mut Rig<T>) {
    let (old, new) = (
        &root.extensions["VRM"]["humanoid"]["humanBones"],
        &root.extensions["VRMC_vrm"]["humanoid"]["humanBones"],
    );
    if old.is_null() && new.is_null() {
        return;
    }
    let joint = |bone: String| {
        let listed = old.as_array().into_iter().flatten().find(|it| it["bone"] == *bone);
        let node = new.get(&bone).or(listed)?["node"].as_u64()?;
        *joint_of_node.get(usize::try_from(node).ok()?)?
    };
    let limb = |side: &str, bones: [&str; 3]| {
        let [root, mid, end] = bones.map(|bone| joint(format!("{side}{bone}")));
        Some([root?, mid?, end?])
    };
    let leg =
        |side| Some((limb(side, ["UpperLeg", "LowerLeg", "Foot"])?, joint(format!("{side}Toes"))));
    let arm = |side| limb(side, ["UpperArm", "LowerArm", "Hand"]);
    let hints = || {
        // VRM 0 faces -Z, and VRM 1 faces +Z.
        let hints = rig.hints.clone().up([0.0, 1.0, 0.0]).forward([
            0.0,
            0.0,
            if new.is_null() { -1.0 } else { 1.0 },
        ]);
        let hints = hints
            .legs([leg("left")?, leg("right")?])
            .arms([arm("left")?, arm("right")?])
            .head(joint("head".into())?);
        ik::Body::detect(&rig.skeleton, &rig.skeleton.rest_pose(), &hints).is_ok().then_some(hints)
    };
    match hints() {
        Some(hints) => rig.hints = hints,
        None => rig.warnings.push(
            "its VRM humanoid map lacks a bone or does not fit its nodes, and was not used".into(),
        ),
    }
}
