#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    match ik_scene::AnyScene::parse(text, ik_fuzz::place("scene.toml")) {
        Ok(scene) => ik_fuzz::play(&scene),
        Err(error) => assert!(error.to_string().contains("scene.toml")),
    }
});
