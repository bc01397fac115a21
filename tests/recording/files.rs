//! Files that are old, cut off, damaged or newer.

use std::{ops::Range, path::Path, sync::Arc};

use ik::record::{Recorder, format::prefix};
use ik_analysis::Fault;
use ik_scene::{AnyScene, Recording};
use support::{Random, assert_under};

use crate::{
    Saved, assert_replays, at,
    games::{self, Walk},
    narrow, record, survey,
    suspects::example,
};

/// Where each block is, without its prefix.
fn blocks(bytes: &[u8]) -> Vec<Range<usize>> {
    let block = |at: usize| {
        Some(at + 12..at + 12 + u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    std::iter::successors(block(12), |last| block(last.end)).collect()
}

fn is_frame(bytes: &[u8], block: &Range<usize>) -> bool {
    bytes[block.start] == 2
}

fn mend_checksum(bytes: &mut [u8], block: &Range<usize>) {
    let prefix = prefix(&bytes[block.clone()]);
    bytes[block.start - 12..block.start].copy_from_slice(&prefix);
}

/// One of everything. `IK_WRITE_FIXTURE=FILE` stores it, for a new version of the format.
fn sampler(recorder: &Recorder) {
    games::chains::<f64>(recorder, 3);
    games::walk(recorder, Walk::Plain, 40);
    games::climb(recorder, false, 40);
    games::reach(recorder, 4);
}

#[test]
fn the_recording_of_version_1_opens_whole() {
    if let Some(path) = std::env::var_os("IK_WRITE_FIXTURE") {
        std::fs::write(path, record(sampler).0.bytes).unwrap();
    }
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recording/fixtures/version-1.ikrec");
    let recording = Arc::new(Recording::open(path).unwrap());
    assert_eq!(
        recording.characters().collect::<Vec<_>>(),
        ["person", "walker", "climber", "reacher"]
    );
    assert!(
        recording.warnings().iter().all(|it| it.contains("private state")),
        "{:?}",
        recording.warnings()
    );
    let counts = [0, 1, 2, 3].map(|index| match AnyScene::replay(&recording, index).unwrap() {
        AnyScene::F32(scene) => (scene.solves().len(), survey(&scene).errors.len()),
        AnyScene::F64(scene) => (scene.solves().len(), survey(&scene).errors.len()),
    });
    assert_eq!(counts, [(7, 3), (1, 40), (0, 40), (1, 4)]);
    // Whatever a later planter makes of it, the recorded result is there: the head looks at [0, 3, 5].
    let walker = narrow(AnyScene::replay(&recording, 1).unwrap());
    at(&walker, 39, |frame| {
        let head = support::world(
            walker.skeleton(),
            frame.recorded().unwrap(),
            crate::joint(walker.skeleton(), "head"),
        );
        assert_under!(
            head.direction(support::Z)
                .angle(&(support::Vector::new(0.0, 3.0, 5.0) - head.position())),
            1e-2
        );
        assert_eq!(frame.placements()[1], ik::Placement::at([0.0, 0.0, 0.8 * (39.0 * crate::DT)]));
    });
    // Until the state's version is raised, its layout must be the fixture's.
    if recording.warnings().is_empty() {
        for index in 1..4 {
            let scene = narrow(AnyScene::replay(&recording, index).unwrap());
            assert_eq!(survey(&scene).first_significant, None, "character {index}");
        }
    }
}

#[test]
fn a_file_that_is_cut_anywhere_has_all_its_whole_frames() {
    let (saved, live) = record(|recorder| games::chains::<f32>(recorder, 3));
    let frames: Vec<_> =
        blocks(&saved.bytes).into_iter().filter(|it| is_frame(&saved.bytes, it)).collect();
    let ends = frames.iter().flat_map(|it| it.end - 1..it.end + 13);
    for length in (0..saved.bytes.len()).step_by(97).chain(ends) {
        let whole = frames.iter().filter(|it| it.end <= length).count();
        // After a power cut, zeros may stand for what was never written.
        for zeros in [0, 4096].into_iter().filter(|&zeros| zeros == 0 || whole > 0) {
            let cut = Saved::new([&saved.bytes[..length], &vec![0; zeros]].concat());
            match cut.open() {
                Ok(recording) => {
                    assert!(recording.warnings()[0].contains("was cut off"), "{length}");
                    assert_replays(&cut.scene(""), &live[..whole]);
                }
                Err(error) => assert!(
                    whole == 0 && (length == 0 || error.contains("cut off")),
                    "{length}: {error}"
                ),
            }
        }
    }
}

#[test]
fn any_damaged_byte_is_refused_with_its_place() {
    let (saved, _) = record(|recorder| games::chains::<f32>(recorder, 2));
    for block in blocks(&saved.bytes) {
        for place in (block.start - 12..block.start).chain(block.clone().step_by(61)) {
            let mut bytes = saved.bytes.clone();
            bytes[place] ^= 0x10;
            let error = Saved::new(bytes).open().unwrap_err();
            assert!(
                error.contains(&format!(
                    "game.ikrec: the recording is damaged at byte {}:",
                    block.start - 12
                )),
                "{error}"
            );
        }
    }
}

#[test]
fn what_is_newer_or_no_recording_is_refused_in_words() {
    let bytes = record(|recorder| games::chains::<f32>(recorder, 1)).0.bytes;
    let newer = [&bytes[..8], &[3], &bytes[9..]].concat();
    let as_text: Vec<_> = bytes.iter().copied().filter(|&it| it != b'\r').collect();
    for (bytes, cause) in [
        (newer, "this is version 3 of the recording format"),
        (as_text, "copied as text"),
        ([&bytes[..], b"more"].concat(), "more after its end"),
        (b"[rig]\nbuiltin = 'humanoid'".to_vec(), "not an ik recording"),
        (Vec::new(), "the file is empty"),
    ] {
        let error = Saved::new(bytes).open().unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn state_of_another_version_is_rebuilt_and_said_to_be() {
    let recorder = Recorder::ring(2.0, 1 << 20);
    games::walk(&recorder, Walk::Plain, 300);
    let walk = Saved::of_ring(&recorder).bytes;
    let recorder = Recorder::ring(2.0, 1 << 20);
    games::climb(&recorder, false, 300);
    // A planter that starts on stairs may pick other treads, and falls into step after them. A climber has its holds.
    for (mut bytes, from, bound) in [(walk, 100, 0.1), (Saved::of_ring(&recorder).bytes, 0, 0.02)] {
        for block in blocks(&bytes) {
            use ik::record::format::{Block, Event};
            let Ok((Block::Frame(_), mut rest)) =
                postcard::take_from_bytes::<Block>(&bytes[block.clone()])
            else {
                continue;
            };
            let mut versions = Vec::new();
            while let Ok((event, after)) = postcard::take_from_bytes::<Event>(rest) {
                versions
                    .extend(matches!(event, Event::State(_)).then(|| block.end - rest.len() + 2));
                rest = after;
            }
            versions.into_iter().for_each(|at| bytes[at] = 99);
            mend_checksum(&mut bytes, &block);
        }
        let saved = Saved::new(bytes);
        assert!(
            saved.open().unwrap().warnings()[0].contains("it is rebuilt, and results may differ")
        );
        let (scene, mut gaps) = (saved.scene(""), Vec::new());
        let survey = ik_analysis::survey(&scene, |frame| {
            gaps.push(frame.difference().map_or(0.0, |it| it.distance));
            Some(())
        })
        .unwrap();
        assert!(survey.first_difference.is_some());
        assert!(survey.suspects.iter().all(|it| it.fault != Fault::Invalid));
        assert_under!(gaps[from..].iter().copied().fold(0.0, f64::max), bound);
    }
}

#[test]
fn a_result_that_differs_is_named_by_its_first_frame() {
    let (saved, ()) = record(|recorder| example::play(recorder, false).unwrap());
    let frames: Vec<_> =
        blocks(&saved.bytes).into_iter().filter(|it| is_frame(&saved.bytes, it)).collect();
    let scene = saved.scene("");
    let (elbow, mut bytes) = (crate::joint(scene.skeleton(), "elbow_r"), saved.bytes.clone());
    for (frame, by) in [(50, 1e-6), (90, 0.1)] {
        let number = at(&scene, frame, |it| it.solved()[elbow].rotation.i);
        let place = frames[frame].start
            + bytes[frames[frame].clone()]
                .windows(4)
                .rposition(|it| it == number.to_le_bytes())
                .unwrap();
        bytes[place..place + 4].copy_from_slice(&(number + by).to_le_bytes());
        mend_checksum(&mut bytes, &frames[frame]);
    }
    let survey = survey(&Saved::new(bytes).scene(""));
    assert_eq!(
        [survey.first_difference, survey.first_significant].map(|it| it.unwrap().0),
        [50, 90]
    );
}

/// Changes bytes under a checksum that is made to hold, so that what is inside gets read.
fn mutate(cases: u64) {
    let (saved, ()) = record(|recorder| {
        games::chains::<f32>(recorder, 2);
        games::walk(recorder, Walk::Plain, 34);
        games::climb(recorder, false, 2);
        games::reach(recorder, 2);
    });
    let blocks: Vec<_> = blocks(&saved.bytes)
        .into_iter()
        .filter(|it| it.len() > 1100 || !is_frame(&saved.bytes, it))
        .collect();
    let mut opened = 0;
    for seed in 0..cases {
        let (mut random, mut bytes) = (Random::new(seed), saved.bytes.clone());
        let block = &blocks[random.below(blocks.len())];
        for _ in 0..1 + random.below(3) {
            let (place, any) = (block.start + random.below(block.len()), random.below(256) as u8);
            bytes[place] = random.pick(&[0, 1, 2, 0x7f, 0xff, any, bytes[place].wrapping_add(1)]);
        }
        mend_checksum(&mut bytes, block);
        let mutant = Saved::new(bytes);
        let Ok(recording) = mutant.open() else { continue };
        let played = std::panic::catch_unwind(|| {
            for index in 0..recording.characters().len() {
                if let Ok(AnyScene::F32(scene)) = AnyScene::replay(&recording, index) {
                    ik_analysis::survey(&scene, |frame| {
                        (frame.index() % 16 != 1 || !frame.export().is_empty()).then_some(())
                    });
                }
            }
        });
        assert!(played.is_ok(), "seed {seed}");
        opened += 1;
    }
    assert!(opened > cases / 3, "{opened}");
}

#[test]
fn nonsense_with_sound_checksums_does_not_panic() {
    mutate(40);
}

#[test]
#[ignore = "a longer run, for a release build"]
fn much_nonsense_with_sound_checksums_does_not_panic() {
    mutate(std::env::var("IK_CASES").map_or(3000, |it| it.parse().unwrap()));
}
