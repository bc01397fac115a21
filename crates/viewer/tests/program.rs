//! The `ik-viewer` program, from outside and with no display.

use std::{path::Path, process::Command};

fn viewer(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ik-viewer"));
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

fn assert_refuses(command: &mut Command, status: i32, words: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && said.contains(words) && !said.contains("panicked"),
        "{said}"
    );
}

#[test]
fn wrong_input_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bad.toml"), "\n[rig]\nbuiltin = 'humanod'").unwrap();
    std::fs::write(folder.path().join("bad.glb"), "glTF").unwrap();
    for (arguments, words) in [
        (&["bad.toml"][..], "bad.toml:3:11: there is no built-in rig"),
        (&["bad.glb"], "error: bad.glb: "),
        (
            &["fabric"],
            "the built-ins are two-bone, ccd, fabrik, reach, walk, locomotion, guard, no-clip, wall-walk, avatar, tentacle, quadruped, crowd, climb, boulder, spider, smoothing",
        ),
        (&["--size", "9x9"], "like 1440x900"),
        (&["--time", "-1"], "0 or more"),
        (&["--snapshot", "bad.toml"], "should end in .png"),
        (&["--clip", "Dance"], "there is no clip \"Dance\""),
        (&["smoothing", "--show", "steps"], "needs a scene with a goal"),
        (&["--snapshot", "out.gif"], "needs --until"),
        (&["walk", "--snapshot", "out.png", "--time", "2", "--until", "1"], "before the start"),
        (
            &["walk", "--snapshot", "out.gif", "--until", "18", "--size", "4000x4000"],
            "lower --count",
        ),
        (&["walk", "--mesh", "bad.glb"], "error: bad.glb: "),
    ] {
        assert_refuses(&mut viewer(folder.path(), arguments), 2, words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_or_no_adapter_it_says_what_to_do() {
    let folder = tempfile::tempdir().unwrap();
    assert_refuses(&mut viewer(folder.path(), &[]), 2, "--snapshot");
    let no_drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
        .map(|name| (name, "none"));
    assert_refuses(
        viewer(folder.path(), &["--snapshot", "out.png"]).envs(no_drivers),
        2,
        "mesa-vulkan-drivers",
    );
    assert!(!folder.path().join("out.png").exists());
}

#[test]
#[ignore = "needs a graphics adapter, such as mesa-vulkan-drivers"]
fn a_snapshot_has_the_size_asked_for_and_follows_the_time() {
    let folder = tempfile::tempdir().unwrap();
    let goal_at = |time: &str| {
        let arguments = ["two-bone", "--snapshot", "out.png", "--size", "1000x700", "--time", time];
        assert!(viewer(folder.path(), &arguments).status().unwrap().success());
        let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (1000, 700));
        let green = picture
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel.0 == ik::debug::Kind::Goal.colour());
        let (panel, view): (Vec<_>, Vec<_>) = green.partition(|(x, ..)| *x > 700);
        assert!(!panel.is_empty(), "the panel should say that the goal is reached");
        view[view.len() / 2].1
    };
    assert!(goal_at("0.75") > goal_at("2.25") + 100, "the foot is lowest at 0.75 s");
    assert_refuses(
        &mut viewer(folder.path(), &["--snapshot", "missing/out.png"]),
        1,
        "missing/out.png: cannot be written",
    );
}

#[test]
#[ignore = "needs a graphics adapter, such as mesa-vulkan-drivers"]
fn a_range_of_time_is_a_strip_or_an_animation_of_pictures_that_differ() {
    use image::{AnimationDecoder, GenericImageView, codecs::gif::GifDecoder};

    let folder = tempfile::tempdir().unwrap();
    for out in ["out.png", "out.gif"] {
        let arguments =
            ["two-bone", "--snapshot", out, "--until", "1", "--count", "4", "--size", "200x240"];
        assert!(viewer(folder.path(), &arguments).status().unwrap().success());
    }
    let strip = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
    assert_eq!(strip.dimensions(), (800, 240));
    assert!(strip.view(0, 0, 200, 240).to_image() != strip.view(400, 0, 200, 240).to_image());

    let bytes = std::io::Cursor::new(std::fs::read(folder.path().join("out.gif")).unwrap());
    let frames = GifDecoder::new(bytes).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), frames[0].delay().numer_denom_ms()), (4, (250, 1)));
    assert!(frames[0].buffer() != frames[2].buffer());
}
