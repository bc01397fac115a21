//! The sliders for a scene's parameters and morphs.

use egui::accesskit::Role;

use super::{
    panels::{bench, click, enter, shows, window},
    *,
};

/// A triangle, with one morph that is a quarter on.
pub const FACE: &str = r#"{"asset": {"version": "2.0"},
    "nodes": [{"name": "head", "mesh": 0}],
    "meshes": [{"weights": [0.25], "extras": {"targetNames": ["smile"]},
        "primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
        "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
        "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]
}"#;

#[test]
fn a_slider_holds_a_morph_until_it_is_given_back() {
    let (_folder, path) = write("face.gltf", FACE);
    let mut window = window(path);
    enter(&mut window, Role::SpinButton, "smile", "0.75");
    assert_eq!(bench(&window).session.stage.moment.morphs, [0.75]);
    click(&mut window, "Follow the clip");
    assert_eq!(bench(&window).session.stage.moment.morphs, [0.25]);
}

#[test]
fn a_slider_sets_a_parameter_and_the_state_follows() {
    let mut window = window("locomotion");
    assert!(shows(&window, "legs (idle)"));
    enter(&mut window, Role::SpinButton, "speed", "2");
    assert_eq!(bench(&window).session.stage.moment.layers.parameters[0], 2.0);
    assert!(shows(&window, "move)"));
}
