//! Humanoid maps, on a skeleton whose shape says nothing.

use super::*;

const BONES: [&str; 6] = ["UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand"];

/// The hips, the head, and four limbs of unequal bones.
fn avatar(extensions: impl Fn(Vec<(String, usize)>) -> Value) -> Rig {
    let mut nodes = vec![json!({"children": [1, 2, 5, 8, 11]}), json!({"translation": [0, 1, 0]})];
    let mut map = vec![("head".to_owned(), 1)];
    for (node, name) in (2..)
        .zip(["left", "right"].iter().flat_map(|side| BONES.map(|bone| format!("{side}{bone}"))))
    {
        nodes.push(json!({"translation": [0, -node * node, 0], "children": if node % 3 == 1 { vec![] } else { vec![node + 1] }}));
        map.push((name, node as usize));
    }
    let mut file = File::new(nodes.into());
    // Only the head is skinned, as on a figure of rigid parts.
    (file.json["extensions"], file.json["skins"]) = (extensions(map), json!([{"joints": [1]}]));
    let is_motion = file.json["extensions"].get("VRMC_vrm_animation").is_some();
    open(&[(if is_motion { "motion.vrma" } else { "avatar.VRM" }, &file.glb())]).unwrap()
}

#[test]
fn both_versions_and_an_animation_give_the_limbs_and_the_facing() {
    let old = avatar(
        |map| json!({"VRM": {"humanoid": {"humanBones": Value::from_iter(map.iter().map(|(bone, node)| json!({"bone": bone, "node": node})))}}}),
    );
    let [new, motion] = ["VRMC_vrm", "VRMC_vrm_animation"].map(|key| avatar(
        |map| json!({key: {"humanoid": {"humanBones": Value::from_iter(map.into_iter().map(|(bone, node)| (bone, json!({"node": node}))))}}}),
    ));
    for (rig, facing) in [(old, -1.0), (new, 1.0), (motion, 1.0)] {
        let body = rig.body().unwrap();
        let mut roots: Vec<_> = body.legs().iter().map(ik::Limb::root).collect();
        roots.sort_unstable();
        assert_eq!(
            (roots, body.arms().len(), body.head(), body.forward().z),
            (vec![2, 8], 2, Some(1), facing)
        );
    }
}

#[test]
fn a_damaged_map_is_left_out_with_a_warning() {
    let rig = avatar(
        |map| json!({"VRMC_vrm": {"humanoid": {"humanBones": Value::from_iter(map.into_iter().map(|(bone, node)| (bone, json!({"node": 14 - node}))))}}}),
    );
    assert!(rig.warnings[0].contains("humanoid map") && rig.body().is_ok());
}
