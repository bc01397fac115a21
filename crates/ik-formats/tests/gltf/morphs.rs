//! Morph targets and their weights, read and written.

use ik::{nalgebra::Point3, smooth::Track};
use ik_anim::{Clip, Skin};
use ik_formats::{Glb, Meshes};

use super::*;

/// A triangle that can rise and can swell, and a clip of their weights.
fn face<const N: usize>(interpolation: &str, weights: [f32; N]) -> File {
    let mut file = File::animated("weights", interpolation, &weights.map(|it| [it]));
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let [positions, rise, swell] =
        [corners, [[0.0, 0.0, 2.0]; 3], corners].map(|it| file.accessor(&it));
    let primitive = json!({"attributes": {"POSITION": positions}, "targets": [{"POSITION": rise}, {"POSITION": swell}]});
    file.json["meshes"] = json!([{"primitives": [primitive], "weights": [0.5, 0], "extras": {"targetNames": ["rise"]}}]);
    file.json["nodes"][0]["mesh"] = 0.into();
    file
}

/// Where the second corner is under the file's last clip.
fn corner(glb: &[u8], seconds: f32) -> Point3<f32> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("face.glb");
    fs::write(&path, glb).unwrap();
    let (rig, mut skin) = (Rig::<f32>::open(&path).unwrap(), Skin::default());
    let mut weights: Vec<_> = rig.morphs.iter().map(|it| it.rest()).collect();
    rig.clips.last().unwrap().sample_morphs(seconds, &mut weights);
    skin.update::<f32>(
        &Meshes::open(&path).unwrap().meshes[0],
        &[],
        &weights,
        &Matrix4::identity(),
    );
    skin.positions()[1]
}

#[test]
fn weights_are_keyed_for_all_of_a_meshs_targets_at_once() {
    let file = face("LINEAR", [0.0, 1.0, 1.0, 3.0]);
    let morphs = file.open().unwrap().morphs;
    assert_eq!(
        morphs.iter().map(|it| (it.name(), it.rest())).collect::<Vec<_>>(),
        [("rise", 0.5), ("bone_1", 0.0)]
    );
    assert_eq!(corner(&file.glb(), 1.5), Point3::new(2.5, 0.0, 0.5));

    // A key is every tangent in, then every value, then every tangent out. Half way, a tangent out adds an
    // eighth of itself for each second between the keys.
    let cubic = face("CUBICSPLINE", [9.0, 9.0, 0.0, 1.0, 4.0, 0.0, 0.0, 0.0, 1.0, 3.0, 9.0, 9.0]);
    assert_abs_diff_eq!(corner(&cubic.glb(), 2.0), Point3::new(3.0, 0.0, 3.0), epsilon = 1e-6);
}

#[test]
fn a_clip_that_is_added_moves_one_morph_and_leaves_the_other_at_rest() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut bytes) = (folder.path().join("face.glb"), Vec::new());
    fs::write(&path, face("STEP", [0.0; 4]).glb()).unwrap();
    let mut glb = Glb::open(&path).unwrap();
    glb.add_clip(
        &Clip::<f32>::new("puff", [])
            .with_morphs([(1, Track::linear([(0.0, 0.0), (2.0, 1.0)]).unwrap())]),
    );
    glb.write(&mut bytes).unwrap();
    assert_eq!(corner(&bytes, 0.5), Point3::new(1.25, 0.0, 1.0));
}

#[test]
fn damaged_weights_do_not_stop_a_solve() {
    let rig = face("LINEAR", [0.0; 3]).open().unwrap();
    assert!(rig.clips[0].morphs().is_empty() && rig.warnings.len() == 1, "{:?}", rig.warnings);
}
