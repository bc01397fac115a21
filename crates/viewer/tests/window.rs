//! A real window under Xvfb, worked with a real pointer and watched through the screen's memory.
#![cfg(target_os = "linux")]

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use ik::debug::Kind;
use ik_scene::AnyScene;

const ARM: &str = r#"
joint = [
    { name = "shoulder" },
    { name = "elbow", parent = "shoulder", translation = [0.5, 0, 0] },
    { name = "hand", parent = "elbow", translation = [0.4, 0, 0] },
]
solve = [{ solver = "two-bone", root = "shoulder", mid = "elbow", goal = [{ joint = "hand", position = [0.6, 0.2, 0] }] }]
"#;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Frames take up to seconds here, so nothing waits for a set time.
fn wait_for<V>(what: &str, mut look: impl FnMut() -> Option<V>) -> V {
    let begun = Instant::now();
    loop {
        assert!(begun.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        match look() {
            Some(found) => return found,
            None => thread::sleep(Duration::from_millis(100)),
        }
    }
}

/// The pixels of a kind's colour in the view, between the panels. The screen's file is an XWD image.
fn pixels(folder: &Path, kind: Kind) -> Vec<[i32; 2]> {
    let file = fs::read(folder.join("Xvfb_screen0")).unwrap();
    let field =
        |index: usize| u32::from_be_bytes(file[index * 4..][..4].try_into().unwrap()) as usize;
    let (start, stride, [red, green, blue]) = (field(0) + field(19) * 12, field(12), kind.colour());
    let view = (80..650).flat_map(|y| (270..770).map(move |x| [x, y]));
    view.filter(|&[x, y]| {
        file[start + y as usize * stride + x as usize * 4..][..3] == [blue, green, red]
    })
    .collect()
}

/// The middle of the place where they are thickest.
fn thickest(pixels: &[[i32; 2]]) -> Option<[i32; 2]> {
    pixels.iter().copied().max_by_key(|&at| near(pixels, at))
}

fn near(pixels: &[[i32; 2]], [x, y]: [i32; 2]) -> usize {
    pixels.iter().filter(|it| (it[0] - x).abs().max((it[1] - y).abs()) <= 10).count()
}

fn elbow(scene: &Path) -> ik::nalgebra::Point3<f32> {
    let AnyScene::F32(scene) = AnyScene::open(scene).unwrap() else { panic!("not f32") };
    scene.skeleton().model_transform(scene.player().advance().unwrap().solved(), 1).position()
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn dragging_a_goal_changes_the_pose_and_saves() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, scene) = (folder.path(), folder.path().join("arm.toml"));
    fs::write(&scene, ARM).unwrap();
    let first_elbow = elbow(&scene);

    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1100x700x24", "-fbdir"])
        .arg(folder);
    let mut server =
        Running(server.stdout(Stdio::piped()).spawn().expect("Xvfb should be installed"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let on_display = |program: &str| {
        let mut command = Command::new(program);
        command.env("DISPLAY", format!(":{number}")).env_remove("WAYLAND_DISPLAY");
        command
    };
    let xdotool = |line: &str| {
        assert!(on_display("xdotool").args(line.split(' ')).status().unwrap().success(), "{line}")
    };
    let mut viewer = Running(
        on_display(env!("CARGO_BIN_EXE_ik-viewer"))
            .arg(&scene)
            .args(["--size", "1100x700"])
            .spawn()
            .unwrap(),
    );

    let mut last = None;
    let [x, y] = wait_for("the goal to show and hold still", || {
        thread::sleep(Duration::from_secs(1));
        let seen = thickest(&pixels(folder, Kind::Goal));
        seen.filter(|_| std::mem::replace(&mut last, seen) == seen)
    });
    let joints = pixels(folder, Kind::Joint);
    let target = [x - 110, y + 60];
    xdotool(&format!("mousemove {x} {y} mousedown 1 mousemove {} {}", target[0], target[1]));
    // The button is still down, so this is the solve running live.
    wait_for("the goal and the elbow to move", || {
        let (goal, now) = (pixels(folder, Kind::Goal), pixels(folder, Kind::Joint));
        let moved =
            now.iter().filter(|&&at| near(&joints, at) == 0 && near(&[target], at) == 0).count();
        (near(&goal, target) > 20 && near(&goal, [x, y]) == 0 && moved > 10).then_some(())
    });
    xdotool("mouseup 1 search --name arm.toml windowfocus --sync");
    xdotool("key ctrl+s");
    wait_for("the file to be saved", || (fs::read_to_string(&scene).unwrap() != ARM).then_some(()));
    assert!((elbow(&scene) - first_elbow).norm() > 0.05);

    xdotool("key ctrl+q");
    assert!(wait_for("the viewer to quit", || viewer.0.try_wait().unwrap()).success());
}
