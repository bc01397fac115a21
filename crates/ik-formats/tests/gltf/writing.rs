//! GLB files that gain a clip.

use ik_anim::Baker;
use ik_formats::Glb;

use super::*;

#[test]
fn a_file_keeps_what_it_has_and_takes_in_what_it_links_to() {
    let mut file = slide();
    file.json["nodes"][0] = json!({"name": "bone", "children": [1]});
    file.push("nodes", json!({"name": "tip", "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 5, 0, 1], "extras": {"mine": true}}));
    file.json["buffers"] = json!([{"uri": "data:application/octet-stream;base64,AAAA", "byteLength": 3, "name": "first", "extras": 5}, {"uri": "keys.bin", "byteLength": file.buffer.len()}]);
    (0..2).for_each(|view| file.json["bufferViews"][view]["buffer"] = 1.into());
    file.json["animations"][0]["name"] = "wave".into();
    (file.json["materials"], file.json["images"]) =
        (json!([{"name": "skin"}]), json!([{"uri": "my%20skin.png"}, {"uri": "gone.png"}]));
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("rig.gltf", file.json.to_string().as_bytes()),
        ("keys.bin", &file.buffer),
        ("my skin.png", b"\x89PNG..."),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }

    let path = folder.path().join("rig.gltf");
    let (rest, mut glb, mut bytes) = (
        Rig::<f32>::open(&path).unwrap().skeleton.rest_pose(),
        Glb::open(&path).unwrap(),
        Vec::new(),
    );
    let (mut baker, mut pose) = (Baker::new(&rest, 2.0), rest.clone());
    pose[1].translation.x = 7.0;
    (0..3).for_each(|_| baker.push(&pose));
    glb.add_clip(&baker.finish("wave"));
    glb.write(&mut bytes).unwrap();
    assert!(glb.warnings()[0].contains("images[1]") && glb.warnings().len() == 1);

    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let json: Value = serde_json::from_slice(&bytes[20..][..length]).unwrap();
    assert!(
        json["materials"][0]["name"] == "skin"
            && json["nodes"][1]["extras"]["mine"] == true
            && json["nodes"][1]["matrix"].is_null()
    );
    assert!(json["buffers"][0]["name"] == "first" && json["buffers"][0]["extras"] == 5);
    let image = &json["bufferViews"][json["images"][0]["bufferView"].as_u64().unwrap() as usize];
    assert!(
        bytes[28 + length + image["byteOffset"].as_u64().unwrap() as usize..]
            .starts_with(b"\x89PNG...")
    );

    let (rig, mut played) = (open(&[("alone.glb", &bytes)]).unwrap(), rest.clone());
    assert_eq!(
        rig.clips.iter().map(|clip| (clip.name(), clip.duration())).collect::<Vec<_>>(),
        [("wave", 3.0), ("wave_1", 1.0)]
    );
    rig.clips[1].sample(0.5, &mut played);
    assert_eq!(played, pose);
    rig.clips[0].sample(2.0, &mut played);
    assert_eq!(played[0].translation.x, 2.0);
}

#[test]
fn a_chunk_that_gltf_does_not_define_is_kept() {
    let (chunk, folder) = (b"\x04\0\0\0XTRAmine", tempfile::tempdir().unwrap());
    let mut source = [&slide().glb()[..], chunk].concat();
    let length = source.len() as u32;
    source[8..12].copy_from_slice(&length.to_le_bytes());
    fs::write(folder.path().join("rig.glb"), source).unwrap();
    let mut bytes = Vec::new();
    Glb::open(folder.path().join("rig.glb")).unwrap().write(&mut bytes).unwrap();
    assert!(bytes.ends_with(chunk) && bytes[8..12] == (bytes.len() as u32).to_le_bytes());
}
