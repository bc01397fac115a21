//! Poses mixed by hand, blend spaces, and playheads.

use ik::nalgebra::Vector2;
use ik_anim::{BlendLine, BlendPlane, Event, Mask, Playhead, add_difference, blend, overlay};

use super::*;

fn local(x: f64, degrees: f64, scale: f64) -> Transform<f64> {
    Transform::new(X * x, turn(Z, degrees), [scale; 3])
}

fn assert_same(found: Transform<f64>, expected: Transform<f64>) {
    assert_abs_diff_eq!(found.translation, expected.translation, epsilon = 1e-9);
    assert_abs_diff_eq!(found.scale, expected.scale, epsilon = 1e-9);
    assert_under!(degrees_apart(found.rotation, expected.rotation), 1e-6);
}

#[test]
fn a_blend_is_the_mean_whatever_the_sign_of_a_quaternion() {
    // 400° is 40°, with the other sign.
    let poses = [
        local(0.0, 20.0, 1.0),
        local(4.0, 400.0, 3.0),
        local(8.0, 60.0, 1.0),
        local(9.0, 9.0, 9.0),
    ]
    .map(|it| [it]);
    let mut pose = [Transform::identity()];
    blend(&mut pose, poses.iter().map(|it| &it[..]).zip([2.0, 4.0, 2.0, f64::NAN]));
    assert_same(pose[0], local(4.0, 40.0, 2.0));
    blend(&mut pose, poses.iter().map(|it| (&it[..], 0.0)));
    assert_same(pose[0], local(4.0, 40.0, 2.0));
}

#[test]
fn a_mask_keeps_a_layer_to_its_joints() {
    let skeleton = pole(4);
    let mask = Mask::none()
        .with_branch(&skeleton, 1, 1.0)
        .with_joint(1, 0.5)
        .with_branch(&skeleton, 3, 0.0);
    let mut pose = [local(0.0, 0.0, 1.0); 4];
    overlay(&mut pose, &[local(2.0, 80.0, 3.0); 4], 1.0, &mask);
    for (found, share) in pose.into_iter().zip([0.0, 0.5, 1.0, 0.0]) {
        assert_same(found, local(2.0 * share, 80.0 * share, 1.0 + 2.0 * share));
    }
}

#[test]
fn an_additive_layer_adds_its_difference_about_the_joints_own_axes() {
    let (reference, layer) = ([local(1.0, 10.0, 2.0)], [local(2.0, 40.0, 3.0)]);
    for weight in [1.0, 0.3, 2.0, -1.0] {
        let mut pose = [Transform::new(Y, turn(X, 90.0), [1.0; 3])];
        add_difference(&mut pose, [&reference, &layer], weight, &Mask::all());
        let rotation = turn(X, 90.0) * turn(Z, 30.0 * weight);
        assert_same(pose[0], Transform::new(Y + X * weight, rotation, [1.0 + 0.5 * weight; 3]));
    }
}

#[test]
fn a_line_gives_back_the_place_and_holds_its_ends() {
    let points = [3.0, -1.0, 0.5];
    let line = BlendLine::new(points).unwrap();
    for at in [-9.0, -1.0, 0.0, 0.5, 2.9, 3.0, f64::INFINITY] {
        let found: f64 =
            line.weights(at).iter().map(|&(point, weight)| points[point] * weight).sum();
        assert_abs_diff_eq!(found, at.clamp(-1.0, 3.0), epsilon = 1e-12);
    }
    assert!(BlendLine::new([]).is_err() && BlendLine::new([1.0, 1.0]).is_err());
}

#[test]
fn a_plane_gives_back_the_nearest_place_in_its_hull() {
    let mut random = Random::new(1);
    for case in 0..200 {
        // Two corners make both spans 1. Grids have points in lines and on circles.
        let mut points = vec![Vector2::zeros(), Vector2::repeat(1.0)];
        let mut number =
            || if case % 2 == 0 { random.between(0.0, 1.0) } else { random.below(5) as f64 / 4.0 };
        for point in (0..case % 13).map(|_| Vector2::new(number(), number())) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        let plane = BlendPlane::new(points.iter().map(|it| [it.x * 300.0, it.y])).unwrap();
        for _ in 0..20 {
            let at = Vector2::from_fn(|_, _| random.between(-0.5, 1.5));
            let weights = plane.weights([at.x * 300.0, at.y]);
            assert!(weights.iter().all(|it| it.1 >= 0.0));
            assert_abs_diff_eq!(weights.iter().map(|it| it.1).sum::<f64>(), 1.0, epsilon = 1e-8);
            // A convex set's nearest point is the one from which none of it lies toward `at`.
            let found: Vector2<f64> =
                weights.iter().map(|&(point, weight)| points[point] * weight).sum();
            points
                .iter()
                .for_each(|point| assert_under!((point - found).dot(&(at - found)), 1e-8, case));
        }
    }
}

#[test]
fn a_playhead_meets_each_event_once_a_lap_at_any_speed() {
    let events = [Event::new("b", 0.3), Event::new("a", 0.0), Event::new("c", 1.0)];
    let clip = Clip::<f64>::new("", []).lasting(1.0).with_events(events);
    let heard = |mut playhead: Playhead, steps: usize| {
        let dt = 1.25 / steps as f64;
        (0..steps)
            .flat_map(|_| playhead.advance(&clip, dt).map(Event::name).collect::<Vec<_>>())
            .collect::<String>()
    };
    for steps in [5, 7, 100] {
        assert_eq!(heard(Playhead::looping().with_speed(2.0), steps), "abcabcab");
        assert_eq!(heard(Playhead::looping().with_speed(-2.0), steps), "cbacbac");
        assert_eq!(heard(Playhead::once(), steps), "abc");
        assert_eq!(heard(Playhead::once().with_speed(-1.0), steps), "cba");
    }
}
