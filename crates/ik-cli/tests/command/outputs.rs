//! What a command writes keeps what it should, and takes the place of nothing that it reads.

use std::path::Path;

use serde_json::json;

use super::*;

const WALK: &str = "rig = { builtin = 'humanoid', clip = 'Walk' }\nfeet = {}\nplay.seconds = 0.2\n";

/// Runs `ik` in a folder, and gives its exit status, standard output and standard error.
fn ik_in(folder: &Path, arguments: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ik"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

/// A folder with `rig.gltf` and its `keys.bin`. The clip hides a bone from 0.45 s on, and moves a camera and a floor.
fn folder_with_rig() -> tempfile::TempDir {
    let numbers: [&[f32]; 4] = [
        &[0.0, 0.45, 1.0],
        &[1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        &[0.0, 0.0, 0.0, 0.45, 0.0, 0.0, 1.0, 0.0, 0.0],
        &[-9.0, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0],
    ];
    let accessor = |offset: usize, shape: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": shape});
    let channel = |sampler: usize, node: usize, path: &str| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "bone"}, {"name": "camera", "camera": 0}, {"name": "floor", "mesh": 0}],
        "skins": [{"joints": [0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 3}}]}],
        "buffers": [{"uri": "keys.bin", "byteLength": 120}],
        "bufferViews": [{"buffer": 0, "byteLength": 120}],
        "accessors": [accessor(0, "SCALAR"), accessor(12, "VEC3"), accessor(48, "VEC3"), accessor(84, "VEC3")],
        "animations": [{
            "name": "blink",
            "samplers": [{"input": 0, "output": 1, "interpolation": "STEP"}, {"input": 0, "output": 2}],
            "channels": [channel(0, 0, "scale"), channel(1, 1, "translation"), channel(1, 2, "translation")],
        }],
    });
    let folder = tempfile::tempdir().unwrap();
    let bytes: Vec<u8> = numbers.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    fs::write(folder.path().join("keys.bin"), bytes).unwrap();
    fs::write(folder.path().join("rig.gltf"), document.to_string()).unwrap();
    folder
}

#[test]
fn a_bake_keeps_steps_props_and_events() {
    let folder = folder_with_rig();
    let scene = "rig.file = 'rig.gltf'\nplay = { fps = 10, seconds = 0.9 }
        layer = [{ state = [{ clip = 'blink' }] }]
        event = [{ name = 'gone', clip = 'blink', time = 0.45 }]";
    fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let (status, _, errors) = ik_in(folder.path(), "bake scene.toml -o out.glb");
    assert_eq!((status, &*errors), (Some(0), ""));

    let path = folder.path().join("out.glb");
    let (rig, glb) =
        (ik_formats::Rig::<f32>::open(&path).unwrap(), ik_formats::Glb::open(&path).unwrap());
    let (mut pose, mut props) = (rig.skeleton.rest_pose(), glb.props().rest().to_vec());
    for (seconds, size) in [(0.41, 1.0), (0.449, 1.0), (0.451, 0.0), (0.49, 0.0)] {
        rig.clips[1].sample(seconds, &mut pose);
        glb.props().clips()[1].sample(seconds, &mut props);
        assert_eq!((pose[0].scale.x, props.len()), (size, 2));
        assert!(props.iter().all(|it| (it.translation.x - seconds).abs() < 1e-6), "{props:?}");
    }
    let [event] = rig.clips[1].events() else { panic!("{:?}", rig.clips[1].events()) };
    assert!(event.name() == "gone" && (event.seconds() - 0.45).abs() < 1e-6, "{event:?}");
}

#[test]
fn props_are_blended_as_joints_are() {
    let folder = folder_with_rig();
    for (keys, expected) in
        [("additive = 'blink'", 1.0), ("mask.bone = 1", 0.5), ("weight = 1", 0.25)]
    {
        let speed = if keys.starts_with("additive") { 1.0 } else { 0.5 };
        let scene = format!(
            "rig.file = 'rig.gltf'\nplay = {{ fps = 10, seconds = 0.5 }}
            layer = [{{ state = [{{ clip = 'blink' }}] }}, {{ {keys}, state = [{{ clip = 'blink', speed = {speed} }}] }}]"
        );
        fs::write(folder.path().join("scene.toml"), scene).unwrap();
        assert_eq!(ik_in(folder.path(), "bake scene.toml -o out.glb").2, "");
        let glb = ik_formats::Glb::open(folder.path().join("out.glb")).unwrap();
        let mut props = glb.props().rest().to_vec();
        glb.props().clips()[1].sample(0.5, &mut props);
        assert!((props[0].translation.x - expected).abs() < 1e-5, "{keys}: {props:?}");
    }
}

#[test]
fn a_robot_is_baked_upright() {
    let folder = tempfile::tempdir().unwrap();
    let mast = r#"<robot><link name="a"/><link name="b"/><joint name="top" type="fixed">
        <parent link="a"/><child link="b"/><origin xyz="1 2 3"/></joint></robot>"#;
    fs::write(folder.path().join("mast.urdf"), mast).unwrap();
    fs::write(folder.path().join("mast.toml"), "rig.file = 'mast.urdf'").unwrap();
    for name in ["mast.glb", "mast.bvh"] {
        assert_eq!(ik_in(folder.path(), &format!("bake mast.toml -o {name}")).0, Some(0));
        let played = play(format!("rig.file = {}", json!(folder.path().join(name))));
        assert!(distance(&played.row(0, "world", "top"), &[1.0, 3.0, -2.0]) < 1e-5, "{name}");
    }
}

#[test]
fn no_command_replaces_a_file_that_it_reads() {
    let folder = folder_with_rig();
    let (folder, ik) = (folder.path(), |arguments| ik_in(folder.path(), arguments));
    fs::write(folder.join("short.toml"), WALK).unwrap();
    fs::write(folder.join("level.toml"), "rig.file = 'rig.gltf'").unwrap();
    assert_eq!(
        [ik("bake level.toml -o level.glb").0, ik("bake short.toml -o walk.glb").0],
        [Some(0); 2]
    );
    for (name, ground) in [("scene.toml", "level.glb"), ("linked.toml", "rig.gltf")] {
        fs::write(folder.join(name), format!("{WALK}ground.mesh = '{ground}'")).unwrap();
    }
    fs::create_dir(folder.join("sub")).unwrap();
    fs::hard_link(folder.join("keys.bin"), folder.join("keys.glb")).unwrap();
    for (command, input) in [
        ("bake scene.toml -o level.glb", "level.glb"),
        ("bake scene.toml -o sub/../level.glb", "level.glb"),
        ("bake linked.toml -o keys.glb", "keys.bin"),
        ("replay scene.toml --frame 0 --export ./scene.toml", "scene.toml"),
        ("retarget walk.glb short.toml -o walk.glb", "walk.glb"),
    ] {
        let (before, (status, _, errors)) = (fs::read(folder.join(input)).unwrap(), ik(command));
        assert!(status == Some(2) && errors.contains("would be lost"), "{command}: {errors}");
        assert!(fs::read(folder.join(input)).unwrap() == before, "{command}");
    }
}

#[test]
fn every_command_prints_the_readers_warnings_and_no_name_raw() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("short.toml"), WALK).unwrap();
    assert_eq!(ik_in(folder.path(), "bake short.toml -o walk.bvh").0, Some(0));
    let text = fs::read_to_string(folder.path().join("walk.bvh")).unwrap();
    let text = text.replace("Head", "He\u{202e}ad") + "1 2 3\n";
    fs::write(folder.path().join("walk.bvh"), text).unwrap();
    let scene = "rig = { file = 'walk.bvh', clip = 0 }\nplay.seconds = 0.1";
    fs::write(folder.path().join("scene.toml"), scene).unwrap();
    for command in [
        "inspect walk.bvh",
        "solve scene.toml --json",
        "bake scene.toml -o out.glb",
        "replay scene.toml",
        "limits walk.bvh",
        "retarget walk.bvh short.toml -o out.glb",
    ] {
        let (status, out, errors) = ik_in(folder.path(), command);
        assert_eq!(status, Some(0), "{command}: {errors}");
        let all = out + &errors;
        assert!(all.contains("more rows") && !all.contains('\u{202e}'), "{command}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_bake_leaves_no_file() {
    use std::os::unix::process::ExitStatusExt;

    let folder = tempfile::tempdir().unwrap();
    let joints: String = (0..300).map(|it| format!("[[joint]]\nname = 'j{it}'\n")).collect();
    fs::write(folder.path().join("scene.toml"), joints + "[play]\nseconds = 30").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ik"));
    command.current_dir(&folder).args(["bake", "scene.toml", "-o", "out.bvh"]);
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    let file_count = || fs::read_dir(&folder).unwrap().count();
    while file_count() == 1 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().signal(), file_count()), (Some(2), 1));
}
