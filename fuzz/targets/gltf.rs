#![no_main]

use ik_formats::{Glb, Meshes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = ik_fuzz::stored("rig.gltf", bytes);
    ik_fuzz::use_rig(&path);
    _ = Meshes::open(&path);
    _ = Glb::open(&path).map(|glb| glb.write(&mut std::io::sink()));
});
