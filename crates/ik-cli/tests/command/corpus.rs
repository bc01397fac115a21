//! Real characters. `IK_CORPUS` names a folder of them, which has their true joint positions from
//! another loader in `expected/`, and some of their legs in `walkers.json`.

use std::{fs, path::PathBuf};

use serde_json::{Value, from_value, json};

use crate::{Played, SOLVERS, baking::assert_plays_back, distance, feet::worst, play};

fn corpus() -> PathBuf {
    std::env::var_os("IK_CORPUS").expect("set IK_CORPUS to the folder of real rigs").into()
}

fn read(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The `[rig]` table for an entry, if it is of a rig file.
fn rig(entry: &Value) -> Option<String> {
    let file = entry["file"].as_str().filter(|file| ik_formats::is_rig_file(file))?;
    Some(format!("[rig]\nfile = {}\n", json!(corpus().join(file))))
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn every_joint_is_where_another_loader_puts_it() {
    let mut files = 0;
    for truth in
        fs::read_dir(corpus().join("expected")).unwrap().map(|entry| read(entry.unwrap().path()))
    {
        let Some(rig) = rig(&truth) else { continue };
        files += 1;
        let samples = truth["samples"].as_array().unwrap().iter();
        let timed = samples.map(|it| {
            (
                format!("clip = {}\ntime = {}", it["clip_index"].as_u64().unwrap_or(0), it["time"]),
                &it["positions"],
            )
        });
        for (when, expected) in timed.chain([(String::new(), &truth["rest"])]) {
            let expected: Vec<Vec<f64>> = from_value(expected.clone()).unwrap();
            let actual: Vec<Vec<f64>> =
                from_value(play(format!("{rig}{when}")).0["frames"][0]["world"].take()).unwrap();
            let size = expected.iter().map(|at| distance(at, &[0.0; 3])).fold(1e-3, f64::max);
            for at in expected {
                assert!(
                    actual.iter().any(|ours| distance(ours, &at) < 3e-4 * size),
                    "{rig}{when}: nothing at {at:?}"
                );
            }
        }
    }
    assert!(files > 0);
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn each_solver_lifts_a_foot_in_mid_clip() {
    let walkers = read(corpus().join("walkers.json"));
    let walkers: Vec<_> =
        walkers.as_array().unwrap().iter().filter_map(|it| Some((rig(it)?, it))).collect();
    assert!(!walkers.is_empty());
    for (rig, walker) in walkers {
        let (rig, leg) =
            (format!("{rig}clip = {}\ntime = 0.3\n", walker["clip"]), &walker["legs"][0]);
        let [root, knee, ankle] = ["root", "knee", "ankle"].map(|part| leg[part].as_str().unwrap());
        let [hip, mut goal] = [root, ankle].map(|joint| play(&rig).row(0, "world", joint));
        let length = distance(&hip, &goal);
        goal[1] += 0.25 * length;
        for solver in SOLVERS {
            let mid = if solver == "two-bone" { format!("mid = {knee:?}") } else { String::new() };
            let solve = format!(
                "[[solve]]\nsolver = {solver:?}\nroot = {root:?}\n{mid}\ngoal = [{{ joint = {ankle:?}, position = {goal:?} }}]"
            );
            let played = play(format!("{rig}{solve}"));
            assert!(
                distance(&played.row(0, "world", ankle), &goal) < 2e-3 * length,
                "{rig}{solver}"
            );
            assert_eq!(played.row(0, "world", root), hip);
        }
    }
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn a_real_walk_with_a_lifted_foot_bakes_to_both_formats() {
    let folder = tempfile::tempdir().unwrap();
    for walker in read(corpus().join("walkers.json")).as_array().unwrap() {
        let (rig, leg) = (rig(walker).unwrap(), &walker["legs"][0]);
        let goal =
            format!("{{ joint = {}, attach = {}, weight = 0.3 }}", leg["ankle"], leg["root"]);
        let solve = format!("[[solve]]\nsolver = 'ccd'\nroot = {}\ngoal = [{goal}]", leg["root"]);
        let scene = folder.path().join("scene.toml");
        fs::write(
            &scene,
            format!(
                "{rig}clip = {}\ntime = 0.1\n{solve}\n[play]\nseconds = 0.5\nfps = 20",
                walker["clip"]
            ),
        )
        .unwrap();
        ["out.glb", "out.bvh"]
            .iter()
            .for_each(|name| assert_plays_back(&scene, &folder.path().join(name)));
    }
}

/// Prints the table of `docs/feet.md`.
#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn real_clips_cross_slopes_and_stairs() {
    let mannequin = |clip, seconds| {
        ("gltf/Mannequin_rigify.glb", json!(clip), format!("seconds = {seconds}"), 0.83)
    };
    let capture = |file| (file, json!(0), String::new(), 92.4);
    let clips = [
        (mannequin("Walk_Loop", 5.0), 2.0),
        (capture("bvh/accad_male1_walk.bvh"), 2.0),
        (mannequin("Idle_Loop", 5.0), 1.0),
        (mannequin("Crouch_Fwd_Loop", 5.0), 5.0),
        (mannequin("Sprint_Loop", 1.5), 8.0),
        (capture("bvh/accad_male1_run.bvh"), 5.0),
        (capture("bvh/accad_male1_walk_turn_left90.bvh"), 3.0),
    ];
    let blind = clips[..2].iter().map(|(clip, _)| (clip.clone(), 35.0, false));
    let seeing = clips.iter().map(|(clip, most)| (clip.clone(), *most, true));
    let mut faults = Vec::new();
    for ((file, clip, seconds, leg), most, looks_ahead) in seeing.chain(blind) {
        let scene = format!(
            "[rig]\nfile = {}\nclip = {clip}\n[play]\n{seconds}\n[feet]\nlook_ahead = {looks_ahead}\n",
            json!(corpus().join(file))
        );
        let level = play(&scene);
        let frames = level.0["frames"].as_array().unwrap();
        let ankle = frames[0]["feet"][0]["ankle"].as_str().unwrap();
        let [from, to] = [0, frames.len() - 1].map(|frame| level.row(frame, "input", ankle));
        let (x, z) = (to[0] - from[0], to[2] - from[2]);
        let along =
            if x.hypot(z) > leg { [x, 0.0, z].map(|it| it / x.hypot(z)) } else { [1.0, 0.0, 0.0] };
        let start = from[0] * along[0] + from[2] * along[2] - 2.0 * leg;
        let over = |points: Vec<[f64; 2]>| {
            let profile: Vec<_> = points
                .iter()
                .map(|[distance, height]| [start + distance * leg, height * leg])
                .collect();
            play(format!("{scene}[ground]\nalong = {along:?}\nprofile = {profile:?}"))
        };
        let slopes = [0.364, -0.364].map(|grade| over(vec![[0.0, 0.0], [30.0, 30.0 * grade]]));
        let stairs = [0.18, -0.18].map(|rise| {
            [0.0, 0.25, 0.5, 0.75].map(|shift| {
                let corners = (0..60).flat_map(|step| {
                    [step, step + 1]
                        .map(|up| [0.36 * (f64::from(step) - shift), rise * f64::from(up)])
                });
                over(corners.collect())
            })
        });
        print!("| {file} {clip} {} ", if looks_ahead { "" } else { "with no gait" });
        for walks in [std::slice::from_ref(&level), &slopes, stairs.as_flattened()] {
            let figures = [0, 1, 2].map(|it| {
                walks.iter().map(|walk| 100.0 * worst(walk)[it] / leg).fold(0.0, f64::max)
            });
            print!("| {:.1}, {:.1}, {:.1} ", figures[0], figures[1], figures[2]);
            if figures.iter().any(|&it| it >= most) {
                faults.push(format!("{file} {clip}: {figures:?}"));
            }
            // A run keeps its flight, and a walk gains none.
            let gained =
                walks.iter().map(|walk| (flight(walk) - flight(&level)).abs()).fold(0.0, f64::max);
            if looks_ahead && gained >= 0.05 {
                faults.push(format!("{file} {clip}: its flight changes by {gained}"));
            }
        }
        println!("| {:.0}% |", 100.0 * flight(&level));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The share of the frames in which no foot is planted.
fn flight(played: &Played) -> f64 {
    let frames = played.0["frames"].as_array().unwrap();
    let flies = |frame: &&Value| {
        frame["feet"].as_array().unwrap().iter().all(|foot| foot["planted"] == false)
    };
    frames.iter().filter(flies).count() as f64 / frames.len() as f64
}

/// The Fox's idle has its elbows nearly straight. The Husky is long, and swings its legs far out in a turn. The Mech's
/// stride takes three stairs, which leaves both feet far from the ground under it.
#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn other_bodies_neither_jolt_nor_crouch_under_a_player() {
    for (file, clip, pelvis, leg, rise) in [
        ("gltf/Fox.glb", "Walk", "b_Hip_01", 39.6, 0.0),
        ("../wild/Husky.glb", "AnimalArmature|Walk", "Back", 1.39, 0.0),
        ("../wild/Mech_Stan.glb", "Walk", "Body", 3.1, 0.18),
    ] {
        let corners = (-30..30).flat_map(|step| {
            [step, step + 1]
                .map(|up| [0.36 * (f64::from(step) + 0.5) * leg, rise * f64::from(up) * leg])
        });
        let profile: Vec<_> = corners.collect();
        for seed in 1..=3 {
            let played = play(format!(
                "[rig]\nfile = {}\nclip = {clip:?}\n[feet]\nplayer = {{ seed = {seed} }}\n\
                 [ground]\nprofile = {profile:?}\n[play]\nseconds = 15",
                json!(corpus().join(file))
            ));
            let frames = played.0["frames"].as_array().unwrap();
            let kick = |frame: usize, field: &str, joint: &str| {
                let [a, b, c] = [0, 1, 2].map(|it| played.row(frame + it, field, joint));
                distance(&[0, 1, 2].map(|it| a[it] + c[it] - 2.0 * b[it]), &[0.0; 3])
            };
            for (frame, report) in frames[..frames.len() - 2].iter().enumerate() {
                for foot in report["feet"].as_array().unwrap() {
                    let ankle = foot["ankle"].as_str().unwrap();
                    let jolt = (kick(frame, "world", ankle) - kick(frame, "input", ankle)) / leg;
                    assert!(jolt < 0.2, "{file}, seed {seed}, frame {frame}: a jolt of {jolt}");
                }
                let [ours, own] =
                    ["world", "input"].map(|it| played.row(frame, it, pelvis)[1] / leg);
                assert!(
                    rise > 0.0 || own - ours < 0.12,
                    "{file}, seed {seed}, frame {frame}: it crouches"
                );
            }
        }
    }
}
