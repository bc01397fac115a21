//! A body from a head and two hands.

use ik::{
    Placement, Side,
    character::{AvatarRig, CharacterRig, Device},
};
use ik_scene::AnyScene;
use support::{Random, Rotation, Vector, X, Y, Z, assert_under, turn};

use crate::wearer::{Shot, Wearer};

fn wearing(clip: &str, speed: f64) -> Wearer {
    let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { unreachable!() };
    let clip = scene.rig().clips.iter().find(|it| it.name() == clip).unwrap();
    Wearer { velocity: Some(Z * speed), ..Wearer::new(scene.skeleton(), &scene.body(), clip) }
}

fn at(wearer: &Wearer, shot: &Shot, name: &str) -> Vector {
    shot.avatar[wearer.skeleton.find(name).unwrap()]
}

/// Plays for some seconds, with every device moved as a function of the time since the start.
fn moved(
    wearer: &mut Wearer,
    seconds: f64,
    change: impl Fn(f64, Device, Vector, Rotation) -> Option<Placement>,
) -> Vec<Shot> {
    let times = (0..(seconds / wearer.dt) as u32).map(|it| f64::from(it) / 90.0);
    times
        .map(|time| wearer.step(|device, at, rotation| change(time, device, at, rotation)))
        .collect()
}

#[test]
fn it_walks_in_step_with_its_player_at_any_frame_rate() {
    for (fps, start) in [(30.0, 0.0), (90.0, 0.5), (144.0, 0.25)] {
        let mut wearer = Wearer { dt: 1.0 / fps, time: start, ..wearing("Walk", 1.15) };
        wearer.play(5.0);
        let shots = wearer.play(3.0);
        let [left, right] = ["foot_l", "foot_r"].map(|it| wearer.skeleton.find(it).unwrap());
        let agrees = |it: &&Shot| {
            (it.avatar[left].z > it.avatar[right].z) == (it.player[left].z > it.player[right].z)
        };
        assert_under!(0.8, shots.iter().filter(agrees).count() as f64 / shots.len() as f64, fps);
        assert_under!(wearer.error(&shots), 0.12, fps);
        assert_under!(wearer.slip(&shots), 0.01, fps);
        let head = wearer.body.head().unwrap();
        shots
            .iter()
            .for_each(|it| assert_under!((it.avatar[head] - it.player[head]).norm(), 0.003, fps));
    }
}

#[test]
fn more_devices_pin_the_pelvis_and_the_feet() {
    let mut wearer = Wearer { worn: Device::ALL.to_vec(), ..wearing("Walk", 1.15) };
    let shots = wearer.play(2.0);
    for joint in
        ["pelvis", "foot_l", "foot_r", "hand_l"].map(|it| wearer.skeleton.find(it).unwrap())
    {
        shots.iter().for_each(|it| {
            assert_under!((it.avatar[joint] - it.player[joint]).norm(), 0.02, joint)
        });
    }
}

#[test]
fn it_crouches_and_bends_on_planted_feet() {
    let mut wearer = wearing("Idle", 0.0);
    let standing = wearer.play(0.5).pop().unwrap();
    let down = |time: f64| (Z * 0.15 - Y * 0.55) * time.min(1.0);
    let shots = moved(&mut wearer, 2.0, |time, _, at, rotation| {
        Some(Placement::new(at + down(time), rotation))
    });
    let low = |name| at(&wearer, shots.last().unwrap(), name);
    assert_under!(wearer.slip(&shots), 0.01);
    assert_under!((low("foot_l").y - at(&wearer, &standing, "foot_l").y).abs(), 0.03);
    assert_under!(low("pelvis").y, 0.6);
    assert!(low("knee_l").z > low("foot_l").z + 0.1 && low("head").z > low("pelvis").z + 0.2);
}

#[test]
fn the_hips_ignore_a_glance_and_follow_a_turn_late() {
    let hips_after = |degrees: f64, seconds: f64| {
        let mut wearer = Wearer { worn: vec![Device::Head], ..wearing("Idle", 0.0) };
        let shots = moved(&mut wearer, seconds, |time, _, at, rotation| {
            Some(Placement::new(at, turn(Y, degrees * (time / 0.3).min(1.0)) * rotation))
        });
        let [left, right] = ["hip_l", "hip_r"].map(|it| at(&wearer, shots.last().unwrap(), it));
        (left - right).angle(&X).to_degrees()
    };
    assert_under!(hips_after(20.0, 1.0), 10.0);
    assert_under!(hips_after(120.0, 0.25), 45.0);
    assert_under!(100.0, hips_after(120.0, 2.0));
}

#[test]
fn it_rides_out_devices_that_are_lost_or_jump() {
    for (index, faulty) in Device::ALL.into_iter().enumerate() {
        let start =
            Wearer { worn: Device::ALL[..index.max(2) + 1].to_vec(), ..wearing("Walk", 1.15) };
        let mut wearer = start.clone();
        let shots = moved(&mut wearer, 7.0, |time, device, at, rotation| match time {
            _ if device != faulty => Some(Placement::new(at, rotation)),
            1.0..1.03 => Some(Placement::new(at + Y * 5.0, turn(X, 150.0) * rotation)),
            1.5..1.7 => None,
            2.5..2.6 => Some(Placement::new(at * f64::NAN, rotation)),
            3.0..3.5 => Some(Placement::new(at + X * 0.3, rotation)),
            4.0..5.0 => None,
            _ => Some(Placement::new(at, rotation)),
        });
        let (pop, frame, joint) = wearer.pop(&shots);
        assert_under!(pop, 0.05, (faulty, frame, wearer.skeleton.joints()[joint].name()));
        assert!(wearer.avatar.is_following(faulty));
        assert_under!(wearer.error(&shots[shots.len() - 20..]), 0.15, faulty);
    }
}

#[test]
fn it_fits_itself_to_a_player_who_starts_crouched_and_not_to_a_jump() {
    let mut wearer = wearing("Idle", 0.0);
    wearer.avatar = wearer.rig.avatar();
    let lift = |time: f64| match time {
        ..1.0 => time - 1.0,
        6.0..6.5 => 2.0 * (time - 6.0) * (6.5 - time) * 4.0,
        _ => 0.0,
    };
    let shots = moved(&mut wearer, 8.0, |time, _, at, rotation| {
        Some(Placement::new(at * 0.7 + Y * 0.4 * lift(time), rotation))
    });
    assert_under!((wearer.avatar.eye_height().unwrap() - 0.7 * 1.638).abs(), 0.02);
    assert_under!(at(&wearer, shots.last().unwrap(), "toe_l").y, 0.04);
}

#[test]
fn its_fit_outlasts_an_unset_pose_a_headset_on_the_floor_and_a_stretch() {
    let heights: [fn(f64) -> f64; 3] = [
        |time| if time < 0.05 { -1.638 } else { 0.0 },
        |time| (time - 2.5).clamp(-1.55, 0.0),
        |time| 0.3 * ((time - 1.0).min(3.5 - time) / 0.4).clamp(0.0, 1.0),
    ];
    for (case, height) in heights.into_iter().enumerate() {
        let mut wearer = wearing("Idle", 0.0);
        wearer.avatar = wearer.rig.avatar();
        let shots = moved(&mut wearer, 6.0, |time, _, at, rotation| {
            Some(Placement::new(at + Y * height(time), rotation))
        });
        assert_under!(wearer.error(&shots[shots.len() - 9..]), 0.06, case);
    }
}

#[test]
fn a_device_that_is_slower_than_the_frames_is_believed() {
    let (mut wearer, hand) = (wearing("Idle", 0.0), Device::Hand(Side::Right));
    let mut held = None;
    for frame in 0..200 {
        let swing = Z * 0.5 * (f64::from(frame) * 0.085).sin() * (f64::from(frame) / 50.0).min(1.0);
        wearer.step(|device, at, rotation| match device == hand {
            true if frame % 3 == 0 => Some(*held.insert(Placement::new(at + swing, rotation))),
            true => held,
            false => Some(Placement::new(at, rotation)),
        });
        assert!(wearer.avatar.is_following(hand), "{frame}");
    }
}

#[test]
fn it_lies_back_with_a_player_who_wears_every_device() {
    let mut wearer = Wearer { worn: Device::ALL.to_vec(), ..wearing("Idle", 0.0) };
    let lying = |time: f64| turn(X, -90.0 * (time / 2.0).min(1.0));
    let shots = moved(&mut wearer, 2.5, |time, _, at, rotation| {
        Some(Placement::new(lying(time) * at + Y * 0.05 * time, lying(time) * rotation))
    });
    let pelvis = wearer.skeleton.find("pelvis").unwrap();
    for (time, shot) in (0..).map(|it| f64::from(it) / 90.0).zip(&shots) {
        let wanted = lying(time) * shot.player[pelvis] + Y * 0.05 * time;
        assert_under!((shot.avatar[pelvis] - wanted).norm(), 0.03, time);
    }
}

#[test]
fn with_three_devices_it_lies_down_on_its_back_and_gets_up() {
    for seconds in [2.0, 1.0] {
        let mut wearer = wearing("Idle", 0.0);
        let shots = moved(&mut wearer, 6.5, |time, _, at, rotation| {
            let share = (time.min(6.0 - time) / seconds).clamp(0.0, 1.0);
            let share = share * share * (3.0 - 2.0 * share);
            let lying = turn(X, -90.0 * share);
            Some(Placement::new(lying * at + Y * 0.15 * share, lying * rotation))
        });
        let case = format!("in {seconds} s");
        let pop = wearer.pop(&shots);
        assert_under!(pop.0, 0.03, (&case, pop));
        let joints = wearer.main_joints();
        for joint in joints {
            for (frame, shot) in shots.iter().enumerate() {
                assert_under!(-shot.avatar[joint].y, 0.01, (&case, frame, joint));
            }
        }
        // The pelvis lies between the head and where the feet stood.
        let [head, pelvis] = ["head", "pelvis"].map(|it| at(&wearer, &shots[270], it));
        assert_under!(0.4, pelvis.z - head.z, case);
        assert_under!(wearer.error(&shots[shots.len() - 1..]), 0.12, case);
    }
}

#[test]
fn a_snap_turn_takes_the_feet_along() {
    let mut wearer = wearing("Idle", 0.0);
    let (before, foot) = (wearer.play(0.5).pop().unwrap(), wearer.skeleton.find("foot_l").unwrap());
    let frame = (Placement::new(Vector::zeros(), turn(Y, 45.0)), wearer.dt);
    wearer.rig.update(&mut wearer.avatar, &mut wearer.pose, frame, ());
    let now = support::world(&wearer.skeleton, &wearer.pose, foot).position();
    let now = wearer.avatar.placement().point_to_world::<f64>(now).coords;
    assert_under!((now - turn(Y, 45.0) * before.avatar[foot]).norm(), 0.03);
}

#[test]
fn any_input_gives_a_finite_pose_which_rolls_back_with_no_allocation() {
    let (mut wearer, mut random) = (wearing("Walk", 1.0), Random::new(3));
    let (mut other, mut pose) = (wearer.rig.avatar(), wearer.pose.clone());
    for frame in 0..1500 {
        if random.chance(0.2) {
            let size = random.pick(&[0.0, 1e-9, 1.0, 1.0, 2.0, 1e3, 1e30, f64::INFINITY]);
            let place = Placement::new(random.direction() * size, random.rotation());
            wearer
                .avatar
                .set(random.pick(&Device::ALL), Some(place).filter(|_| random.chance(0.8)));
        }
        if random.chance(0.01) {
            wearer.avatar.set_eye_height(random.pick(&[1.6, 0.0, f64::NAN, 1e-3]));
        }
        let frame_of =
            (Placement::default(), random.pick(&[0.0, 0.011, 0.011, 0.011, 0.1, -1.0, 2.0]));
        let counted = allocation_counter::measure(|| {
            other.clone_from(&wearer.avatar);
            wearer.rig.update(&mut other, &mut pose, frame_of, ());
            wearer.rig.update(&mut wearer.avatar, &mut wearer.pose, frame_of, ());
        });
        assert_eq!((counted.count_total, &pose), (0, &wearer.pose), "{frame}");
        assert!(
            pose.iter().all(|it| (it.translation.norm() + it.rotation.norm()).is_finite()),
            "{frame}"
        );
    }
}

#[test]
fn a_device_has_the_axes_of_openxr_and_a_dog_is_refused() {
    let wearer = wearing("Idle", 0.0);
    let axis = |device, axis: Vector| {
        wearer.rig.worn(device, &wearer.skeleton.rest_pose()).direction_to_world::<f64>(axis)
    };
    for (device, forward) in [
        (Device::Head, Z),
        (Device::Hand(Side::Left), X),
        (Device::Hand(Side::Right), -X),
        (Device::Foot(Side::Left), Z),
    ] {
        assert_under!(
            (axis(device, -Z) - forward).norm() + (axis(device, Y) - Y).norm(),
            0.1,
            device
        );
    }
    let Ok(AnyScene::F32(dog)) = AnyScene::open("quadruped") else { unreachable!() };
    assert!(AvatarRig::new(CharacterRig::new(dog.skeleton(), &dog.body()).unwrap()).is_err());
}
