//! Interpolation, easing and curves, against published values and nalgebra.

use approx::assert_abs_diff_eq;
use ik_smooth::{
    Angle, Easing, Smooth, Track, TrackError, Tween, bezier, catmull_rom, cubic_in_time, hermite,
    inverse_lerp, lerp, lerp_angle, move_toward,
    nalgebra::{Isometry3, Unit, UnitQuaternion, Vector2, Vector3},
    nlerp, remap, slerp, slerp_direction, slerp_direction_2d,
};

fn vectors() -> impl FnMut() -> Vector3<f64> {
    let mut random = oorandom::Rand64::new(1);
    move || Vector3::from_fn(|_, _| random.rand_float() * 4.0 - 2.0)
}

#[test]
fn ranges_may_be_backward_or_empty() {
    assert_eq!(
        [0.0, 0.25, 1.0, 2.0].map(|share| lerp(1e8_f32, 1.0, share)),
        [1e8, 7.5e7, 1.0, -1e8]
    );
    assert_eq!([inverse_lerp(4.0, 2.0, 1.0), inverse_lerp(3.0, 3.0, 5.0)], [1.5, 0.0]);
    assert_eq!([remap(15.0, 10.0..=20.0, 1.0..=3.0), remap(7.0, 7.0..=7.0, 1.0..=3.0)], [2.0, 1.0]);
}

#[test]
fn move_toward_lands_and_never_backs_away() {
    let to = Vector2::new(3.0, 4.0);
    assert_eq!(move_toward(Vector2::zeros(), to, 2.5), to / 2.0);
    assert_eq!(
        [9.0, 0.0, -1.0, f64::NAN].map(|step| move_toward(1.0, 2.0, step)),
        [2.0, 1.0, 1.0, 1.0]
    );
    assert_abs_diff_eq!(move_toward(Angle(3.0), Angle(-3.0), 0.1).0, 3.1);
}

#[test]
fn angles_go_the_short_way() {
    let halfway =
        |from: f64, to: f64| lerp_angle(from.to_radians(), to.to_radians(), 0.5).to_degrees();
    let halves =
        [halfway(170.0, -170.0), halfway(10.0, 710.0), halfway(0.0, 180.0), halfway(0.0, -180.0)];
    assert_abs_diff_eq!(halves[..], [180.0, 0.0, 90.0, 90.0], epsilon = 1e-9);
}

#[test]
fn slerps_agree_with_nalgebras() {
    let mut vector = vectors();
    for _ in 0..1000 {
        let (a, b, share) = (vector(), vector(), vector().x / 4.0 + 0.5);
        // Near and far rotations, and shares beyond the ends, take different ways.
        let (from, share) = (UnitQuaternion::new(a), share * 1.2 - 0.1);
        let to = from * UnitQuaternion::new(b * vector().x.powi(3) / 4.0);
        let apart = |a: UnitQuaternion<f64>, b| a.delta_to(b).norm();
        assert!(apart(slerp(from, to, share), from * (from.inverse() * to).powf(share)) < 1e-11);
        assert!(
            apart(
                slerp(from.cast::<f32>(), to.cast(), share as f32).cast(),
                from.slerp(&to, share)
            ) < 1e-6
        );
        let inside = share.clamp(0.0, 1.0);
        assert!(apart(nlerp(from, to, inside), from.slerp(&to, inside)).to_degrees() < 8.2);

        let (here, there) =
            (Isometry3::from_parts(b.into(), from), Isometry3::from_parts(a.into(), to));
        assert_abs_diff_eq!(
            lerp(here, there, share),
            here.lerp_slerp(&there, share),
            epsilon = 1e-6
        );
        let (from, to) = (Unit::new_normalize(a), Unit::new_normalize(b));
        assert_abs_diff_eq!(
            slerp_direction(from, to, share),
            from.slerp(&to, share),
            epsilon = 1e-10
        );
        let (from, to) = (Unit::new_normalize(a.xy()), Unit::new_normalize(b.xy()));
        assert_abs_diff_eq!(
            slerp_direction_2d(from, to, share),
            from.slerp(&to, share),
            epsilon = 1e-8
        );
    }
}

#[test]
fn slerp_sees_tiny_angles_and_no_motion_between_a_quaternion_and_its_negative() {
    let tiny = slerp(UnitQuaternion::identity(), UnitQuaternion::new(Vector3::x() * 2e-5_f32), 0.5);
    assert_abs_diff_eq!(tiny.i, 5e-6, epsilon = 1e-11);
    let q = UnitQuaternion::new(Vector3::new(0.3_f32, -1.0, 2.0));
    assert_abs_diff_eq!(slerp(q, Unit::new_unchecked(-q.into_inner()), 0.3).coords, q.coords);
}

#[test]
fn opposite_directions_have_one_answer() {
    let mut vector = vectors();
    for from in [Vector3::x()]
        .into_iter()
        .chain((0..200).map(|_| vector().cast::<f32>()))
        .map(Unit::new_normalize)
    {
        let middle = slerp_direction(from, -from, 0.5);
        assert_eq!(
            [0.0, 0.5, 1.0].map(|share| slerp_direction(from, -from, share)),
            [from, middle, -from]
        );
        assert_abs_diff_eq!([middle.norm(), middle.dot(&from)][..], [1.0, 0.0], epsilon = 1e-6);
        let nearly = Unit::new_normalize(-*from + *middle * 1e-5);
        assert_abs_diff_eq!(slerp_direction(from, nearly, 0.999_999), nearly, epsilon = 1e-5);
    }
    let x = Vector2::<f64>::x_axis();
    assert_abs_diff_eq!(slerp_direction_2d(x, -x, 0.5), Vector2::y_axis());
    assert_abs_diff_eq!(slerp_direction_2d(-x, x, 0.5), -Vector2::y_axis());
}

/// Worked by hand from Penner's equations: in at 0.5, out at 0.25, and in-out at 0.25.
#[test]
fn easings_have_their_published_values() {
    let families = [
        ("quad", [0.25, 0.4375, 0.125]),
        ("cubic", [0.125, 0.578125, 0.0625]),
        ("quart", [0.0625, 0.683594, 0.03125]),
        ("quint", [0.03125, 0.762695, 0.015625]),
        ("sine", [0.292893, 0.382683, 0.146447]),
        ("expo", [0.03125, 0.823223, 0.015625]),
        ("circ", [0.133975, 0.661438, 0.066987]),
        ("back", [-0.087698, 0.817410, -0.099682]),
        ("elastic", [-0.015625, 0.911612, 0.011969]),
        ("bounce", [0.234375, 0.472656, 0.117188]),
    ];
    for (family, [inward, outward, both]) in families {
        let at = |end: &str, share: f64| {
            format!("{family}-{end}").parse::<Easing>().unwrap().apply(share)
        };
        let values = [at("in", 0.5), at("out", 0.25), at("in-out", 0.25), at("in-out", 0.75)];
        assert_abs_diff_eq!(values[..], [inward, outward, both, 1.0 - both], epsilon = 1e-6);
    }
    assert_eq!([Easing::Linear.apply(0.25), Easing::SmoothStep.apply(0.25)], [0.25, 0.15625]);
}

#[test]
fn easings_are_listed_named_clamped_and_unbroken() {
    assert_eq!(Easing::ALL.len(), 32);
    for &easing in Easing::ALL {
        assert_eq!([easing.to_string().parse(), format!("{easing:?}").parse()], [Ok(easing); 2]);
        assert_eq!(
            [-1.0, 0.0, f32::NAN, 1.0, 9.0].map(|share| easing.apply(share)),
            [0.0, 0.0, 0.0, 1.0, 1.0]
        );
        let at = |step: i32| easing.apply(f64::from(step) / 1e5);
        assert!((0..100_000).all(|step| (at(step + 1) - at(step)).abs() < 0.005), "{easing}");
    }
    assert!("quad".parse::<Easing>().is_err());
}

#[test]
fn a_tween_is_clamped_in_time() {
    let mut tween = Tween::new(Angle(3.0_f32), Angle(-3.0), 2.0, Easing::BackOut);
    assert_eq!([-1.0, f32::NAN, 2.0, 9.0].map(|time| tween.sample(time).0), [3.0, 3.0, -3.0, -3.0]);
    assert_eq!([0.0, -1.0, f32::NAN].map(|dt| tween.update(dt).0), [3.0; 3]);
    assert!(tween.update(1.0) == tween.sample(1.0) && !tween.is_done());
    assert!(tween.update(f32::INFINITY).0 == -3.0 && tween.is_done());
    assert_eq!(Tween::new(0.0, 1.0, 0.0, Easing::Linear).value(), 1.0);
}

#[test]
fn cubics_match_their_polynomials() {
    let [a, b, c, d] = [1.0, -2.0, 5.0, 0.5];
    for t in [0.0, 0.2, 0.5, 0.9, 1.0_f64] {
        let (s, square, cube) = (1.0 - t, t * t, t.powi(3));
        let bernstein = a * s.powi(3) + 3.0 * s * t * (b * s + c * t) + d * cube;
        let gltf = (2.0 * cube - 3.0 * square + 1.0) * a
            + (cube - 2.0 * square + t) * b
            + (3.0 * square - 2.0 * cube) * c
            + (cube - square) * d;
        let uniform = b + 0.5
            * ((c - a) * t
                + (2.0 * a - 5.0 * b + 4.0 * c - d) * square
                + (3.0 * (b - c) + d - a) * cube);
        let ours = [bezier([a, b, c, d], t), hermite(a, b, c, d, t), catmull_rom([a, b, c, d], t)];
        assert_abs_diff_eq!(ours[..], [bernstein, gltf, uniform], epsilon = 1e-12);
    }
}

#[test]
fn the_cubic_through_uneven_keys_is_barry_and_goldmans() {
    let keys = [(0.0, 0.0), (1.0, 10.0), (3.0, 20.0), (3.5, 40.0)];
    let (times, track) = ([1.0, 1.5, 2.0, 2.5, 3.0], Track::cubic(keys).unwrap());
    for values in
        [times.map(|time| cubic_in_time(keys, time)), times.map(|time| track.sample(time))]
    {
        assert_abs_diff_eq!(values[..], [10.0, 10.8125, 8.8333, 9.9375, 20.0], epsilon = 1e-4);
    }
}

#[test]
fn a_cubic_track_of_rotations_has_no_jump_in_velocity() {
    let mut vector = vectors();
    let keys = [0.0, 0.5, 1.5, 1.8, 3.0].map(|time| (time, UnitQuaternion::new(vector() * 0.3)));
    let track = Track::cubic(keys).unwrap();
    for &(time, key) in &keys[1..4] {
        assert_eq!(track.sample(time), key);
        let (before, after) =
            (track.sample(time - 1e-6).delta_to(key), key.delta_to(track.sample(time + 1e-6)));
        assert!((before - after).norm() < 1e-4 * after.norm());
    }
}

#[test]
fn tracks_hold_their_ends_jump_at_twin_keys_and_refuse_disorder() {
    let keys = [(0.0, 0.0), (2.0, 4.0), (2.0, 10.0), (4.0, 0.0)];
    let sample = |track: Result<Track<f64>, _>| {
        [f64::NAN, -1.0, 0.5, 2.0, 3.0, 9.0].map(|time| track.clone().unwrap().sample(time))
    };
    assert_eq!(sample(Track::step(keys)), [0.0, 0.0, 0.0, 10.0, 10.0, 0.0]);
    assert_eq!(sample(Track::eased(keys, Easing::QuadIn)), [0.0, 0.0, 0.25, 10.0, 7.5, 0.0]);
    for straight in [Track::linear(keys), Track::cubic(keys)] {
        assert_abs_diff_eq!(sample(straight)[..], [0.0, 0.0, 1.0, 10.0, 5.0, 0.0], epsilon = 1e-12);
    }
    assert_eq!(Track::linear([(1.0, 0.0), (0.0, 0.0)]).unwrap_err(), TrackError::OutOfOrder(1));
    assert_eq!(Track::<f32>::step([]).unwrap_err(), TrackError::Empty);
}

#[test]
fn slerp_stays_of_unit_length_when_it_is_fed_back() {
    let (mut vector, mut current) = (vectors(), UnitQuaternion::<f32>::identity());
    for share in [0.001, 0.1, 0.9] {
        for _ in 0..20_000 {
            current = slerp(current, UnitQuaternion::new(vector().cast()), share);
            assert_abs_diff_eq!(current.norm(), 1.0, epsilon = 1e-5);
        }
    }
}
