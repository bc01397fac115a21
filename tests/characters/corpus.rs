//! Real characters, from the folder that `IK_CORPUS` names.

use std::path::{Path, PathBuf};

use ik_anim::learn_limits;
use support::excess;

use super::*;

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                Vec::from_iter(ik_formats::is_rig_file(&path).then_some(path))
            }
        })
        .collect()
}

fn rigs() -> Vec<(String, ik_formats::Rig<f64>)> {
    let mut paths = files(
        std::env::var_os("IK_CORPUS").expect("set IK_CORPUS to the folder of real rigs").as_ref(),
    );
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .iter()
        .map(|path| {
            (
                path.file_name().unwrap().to_string_lossy().into(),
                ik_formats::Rig::open(path).unwrap(),
            )
        })
        .collect()
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn shape_alone_finds_what_names_and_hints_do_or_has_doubts() {
    let (mut random, mut wrong, mut count) = (Random::new(1), Vec::new(), 0);
    for (name, rig) in rigs() {
        let body = rig.body().unwrap();
        if !body.doubts().is_empty() {
            continue;
        }
        count += 1;
        let turn = quarter_turns(&mut random);
        let blind = detect(&disguised(
            &Rig { joints: rig.skeleton.joints().to_vec(), pose: body.pose().to_vec() },
            turn,
            &mut random,
        ));
        // Without names, an animal's hock may be its ankle or a second knee.
        let at = |joint: usize| support::world(&rig.skeleton, body.pose(), joint).position();
        let are_alike = |found: &[Limb], known: &[Limb]| {
            let is_near = |(found, known): ([usize; 3], [usize; 3])| {
                let leeway = (at(known[0]) - at(known[1])).norm() * 0.25;
                (0..if body.is_humanoid() { 3 } else { 2 })
                    .all(|bend| (at(found[bend]) - at(known[bend])).norm() < leeway)
            };
            found.len() == known.len() && bends(found).into_iter().zip(bends(known)).all(is_near)
        };
        let is_upright = blind.up().dot(&(turn * *body.up())) > 0.9
            && blind.forward().dot(&(turn * *body.forward())) > 0.9;
        let is_right = is_upright
            && are_alike(blind.legs(), body.legs())
            && are_alike(blind.arms(), body.arms());
        println!("{name}: {}, {:?}", if is_right { "right" } else { "wrong" }, blind.doubts());
        if !is_right && blind.doubts().is_empty() {
            let named = |limbs: &[Limb]| {
                bends(limbs)
                    .into_iter()
                    .map(|limb| limb.map(|it| rig.skeleton.joints()[it].name().to_owned()))
                    .collect::<Vec<_>>()
            };
            wrong.push(format!(
                "{name}: upright {is_upright}, {:?}, {:?}, {:?}",
                named(blind.legs()),
                named(blind.arms()),
                blind.doubts()
            ));
        }
    }
    assert!(wrong.is_empty() && count > 0, "of {count}:\n{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn every_moment_of_every_clip_is_legal_under_learned_limits() {
    for (name, rig) in rigs() {
        let joints =
            limited(&rig.skeleton, learn_limits(&rig.skeleton, &rig.clips).into_iter().enumerate());
        for clip in rig.clips.iter() {
            let mut pose = rig.skeleton.rest_pose();
            for frame in 0..=(clip.duration() * 240.0) as u32 {
                clip.sample(f64::from(frame) / 240.0, &mut pose);
                joints.iter().zip(pose.iter()).for_each(|(joint, local)| {
                    assert!(
                        excess(joint, local) < 0.05,
                        "{name}, {}, {frame}: {joint:?}",
                        clip.name()
                    )
                });
            }
        }
    }
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn real_walks_keep_near_the_anatomical_limits() {
    for (name, rig) in rigs() {
        let (body, mut pose) = (rig.body().unwrap(), rig.skeleton.rest_pose());
        let walk = rig
            .clips
            .iter()
            .find(|clip| (name.clone() + clip.name()).to_lowercase().contains("walk"));
        let Some(walk) = walk.filter(|_| body.is_humanoid()) else { continue };
        let joints = limited(&rig.skeleton, rig.anatomical_limits(&body));
        let ends: Vec<_> = body
            .legs()
            .iter()
            .chain(body.arms())
            .map(|limb| {
                (
                    limb.mid(),
                    limb.joints()
                        [limb.joints().iter().position(|&it| it == limb.mid()).unwrap() + 1],
                )
            })
            .collect();
        let (mut hinges, mut others) = (0.0_f64, 0.0_f64);
        for frame in 1..100 {
            walk.sample(walk.duration() * f64::from(frame) / 100.0, &mut pose);
            for (index, (joint, local)) in joints.iter().zip(pose.iter()).enumerate() {
                let ik::Limit::Hinge { axis, range, .. } = *joint.limit() else {
                    others = others.max(excess(joint, local));
                    continue;
                };
                // An animator's forearm also twists, which moves no joint. So measure where the bone points.
                let bone = pose[ends.iter().find(|(mid, _)| *mid == index).unwrap().1].translation;
                let legal = (0..=200).map(|part| {
                    joint.rest().rotation
                        * support::turn(
                            axis,
                            (range[0] + (range[1] - range[0]) * f64::from(part) / 200.0)
                                .to_degrees(),
                        )
                        * bone
                });
                hinges = hinges.max(
                    legal
                        .map(|way| way.angle(&(local.rotation * bone)).to_degrees())
                        .fold(180.0, f64::min),
                );
            }
        }
        println!("{name}: knees and elbows up to {hinges:.0}° off, and other joints {others:.0}°");
        assert!(hinges < 30.0 && others < 20.0, "{name}");
    }
}
