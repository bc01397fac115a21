//! The recorder, as a game meets it.

use std::io::{self, Write};

use ik::{
    Goal, Placement, TwoBone,
    feet::{Motion, Planter},
    record::{Character, Recorder},
};
use support::rigs;

use crate::{
    Bytes, DT, Saved, assert_replays, at, builtin,
    games::{self, Course, Walk},
};

#[test]
fn a_ring_has_its_last_seconds_and_replays_from_the_middle_of_a_walk() {
    let recorder = Recorder::ring(2.0, 1 << 20);
    let live = games::walk(&recorder, Walk::Plain, 407);
    let scene = Saved::of_ring(&recorder).scene("");
    let count = scene.frame_count();
    assert!((121..=151).contains(&count), "{count}");
    assert_replays(&scene, &live[407 - count..]);
    assert_eq!(at(&scene, count - 1, |frame| frame.time()), 406.0 * DT);
}

#[test]
fn a_ring_keeps_to_its_bytes() {
    let recorder = Recorder::ring(60.0, 100_000);
    let live = games::climb(&recorder, false, 300);
    let saved = Saved::of_ring(&recorder);
    let scene = saved.scene("");
    assert!(saved.bytes.len() < 110_000 && scene.frame_count() > 30);
    assert_replays(&scene, &live[300 - scene.frame_count()..]);

    let recorder = Recorder::ring(60.0, 10);
    games::climb(&recorder, false, 3);
    assert!(Saved::of_ring(&recorder).open().unwrap_err().contains("has no frames"));
}

#[test]
fn a_bipeds_frame_in_the_ring_does_not_allocate() {
    let scene = builtin("walk");
    let (skeleton, body, clip) =
        (scene.skeleton(), scene.body(), &scene.rig().clips[scene.playback().clip.unwrap()]);
    let (mut planter, limb) = (Planter::new(skeleton, &body).unwrap(), &body.arms()[0]);
    let (gait, mut pose) = (clip.gait(&planter).unwrap(), skeleton.rest_pose());
    let mut arm = TwoBone::new(skeleton, limb.root(), limb.mid(), limb.end()).unwrap();
    let recorder = Recorder::ring(1.0, 200_000);
    let mut character = recorder.character("walker", skeleton);
    let counted = allocation_counter::measure(|| {
        for seconds in (0..600).map(|frame| f64::from(frame) * DT) {
            clip.sample(clip.wrap(seconds).1, &mut pose);
            let mut pose = character.record(&mut pose, seconds);
            let place = Placement::at([0.0, Course(seconds).height(seconds), seconds]);
            _ = planter.update(
                &mut pose,
                Motion::new(place, DT).gait(&gait, seconds),
                Course(seconds),
            );
            pose.edit()[limb.root()].rotation = Default::default();
            arm.solve(&mut pose, Goal::at([0.3, 1.2, 0.3]));
            pose.note("state", "walking");
        }
    });
    assert_eq!(counted.count_total, 0);
    assert!(Saved::of_ring(&recorder).scene("").frame_count() > 60);
}

#[test]
fn a_miss_is_told_once_and_a_faded_goal_is_none() {
    let (recorder, skeleton) = (Recorder::ring(1.0, 10_000), rigs::leg().skeleton::<f32>());
    let (mut leg, mut character) =
        (TwoBone::new(&skeleton, 0, 1, 2).unwrap(), recorder.character("leg", &skeleton));
    let mut misses = |goal| {
        leg.solve(&mut character.record(&mut skeleton.rest_pose(), 0.0), goal);
        recorder.take_miss()
    };
    let near = Goal::at([0.0, -0.6, 0.0]);
    let far = Goal::at([0.0, -2.0, 0.0]);
    assert_eq!(
        [near.weight(0.5), far, far, near, far].map(&mut misses),
        [false, true, false, false, false]
    );
    assert_eq!([near; 8].map(&mut misses), [false; 8]);
    assert!(misses(far));
}

/// Takes so many bytes.
struct Disk(Bytes, usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(self.1);
        self.1 -= count;
        if count == 0 {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            self.0.write(&bytes[..count])
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_writer_that_fails_stops_the_recording_and_not_the_game() {
    let unrecorded = games::walk(&Recorder::default(), Walk::Plain, 200);
    for room in [0, 20, 90_000] {
        let bytes = Bytes::default();
        let recorder = Recorder::stream(Disk(bytes.clone(), room));
        assert_eq!(games::walk(&recorder, Walk::Plain, 200), unrecorded);
        assert!(!recorder.is_on());
        for _ in 0..2 {
            assert_eq!(recorder.finish().unwrap_err().kind(), io::ErrorKind::StorageFull);
        }
        let saved = Saved::new(bytes.0.lock().unwrap().clone());
        assert_eq!(saved.open().is_ok(), room > 20);
        if room > 20 {
            let scene = saved.scene("");
            assert_replays(&scene, &unrecorded[..scene.frame_count()]);
        }
    }
}

#[test]
fn a_stream_is_ended_when_its_last_user_goes() {
    let (bytes, skeleton) = (Bytes::default(), rigs::leg().skeleton::<f32>());
    let mut character: Character = Recorder::stream(bytes.clone()).character("leg", &skeleton);
    character.record(&mut skeleton.rest_pose(), f64::NAN).note("a \"name\"", "some\ntext");
    drop(character);
    let saved = Saved::new(bytes.0.lock().unwrap().clone());
    let recording = saved.open().unwrap();
    let [warning] = recording.warnings() else { panic!("it was cut off") };
    assert!(warning.starts_with("no solve was recorded"));
    assert_eq!(
        at(&saved.scene(""), 0, |it| it.notes().to_vec()),
        [("a \"name\"".into(), "some\ntext".into())]
    );
}

#[test]
fn a_pause_or_another_characters_clock_costs_the_ring_nothing() {
    let (recorder, skeleton) = (Recorder::ring(1.0, 100_000), rigs::leg().skeleton::<f32>());
    let [mut hero, mut other] = ["hero", "other"].map(|name| recorder.character(name, &skeleton));
    for frame in 0..200 {
        let seconds = f64::from(frame) * DT;
        hero.record(&mut skeleton.rest_pose(), seconds + if frame > 195 { 1e3 } else { 0.0 });
        other.record(&mut skeleton.rest_pose(), seconds - 1e6);
    }
    let saved = Saved::of_ring(&recorder);
    for name in ["hero", "other"] {
        let count = saved.scene(&format!("character = '{name}'")).frame_count();
        assert!((46..=92).contains(&count), "{name}: {count}");
    }
}
