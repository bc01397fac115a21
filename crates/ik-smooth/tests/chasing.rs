//! Decays and springs: their closed forms, and the same result however time is split.

use approx::assert_abs_diff_eq;
use ik_smooth::{
    Angle, Decay, Delta, Easing, FollowCamera, Inertializer, Rate, Real, Response, Smooth, Spring,
    Track, Tween, lerp,
    nalgebra::{Isometry3, Point3, Unit, UnitQuaternion, Vector2, Vector3},
};
use oorandom::Rand64;

fn apart<T: Real, V: Smooth<Scalar = T>>(a: V, b: V) -> f64 {
    a.delta_to(b).size().widen()
}

/// A decay, or a spring.
#[derive(Clone, Copy)]
enum Chaser<V: Smooth> {
    Decay(Decay<V>),
    Spring(Spring<V>),
}

impl<T: Real, V: Smooth<Scalar = T>> Chaser<V> {
    /// A decay with and without a delay, and springs of every kind of damping.
    fn all(start: V) -> Vec<Self> {
        let decay = Decay::new(start, Rate::half_life(0.2));
        let springs = [0.0, 0.3, 1.0, 1.000_001, 4.0]
            .map(|ratio| Self::Spring(Spring::new(start, Response::frequency(1.3, ratio))));
        [Self::Decay(decay), Self::Decay(decay.with_delay(T::of(0.23)))]
            .into_iter()
            .chain(springs)
            .collect()
    }

    fn update(&mut self, goal: V, dt: f64) -> V {
        match self {
            Self::Decay(decay) => decay.update(goal, T::of(dt)),
            Self::Spring(spring) => spring.update(goal, T::of(dt)),
        }
    }

    /// The value at the last of `times`, after an update at 0 and at each of them.
    fn run(mut self, goal: impl Fn(f64) -> V, times: &[f64]) -> V {
        let start = (0.0, self.update(goal(0.0), 0.0));
        times.iter().fold(start, |(last, _), &time| (time, self.update(goal(time), time - last))).1
    }
}

fn frames(fps: u32, seconds: f64) -> Vec<f64> {
    (1..=(seconds * f64::from(fps)).round() as u32)
        .map(|frame| f64::from(frame) / f64::from(fps))
        .collect()
}

/// The most that seeded random splits of 0.6 s differ from one whole step, over every kind of chaser.
fn split_error<T: Real, V: Smooth<Scalar = T>>(start: V, goal: V, velocity: V::Delta) -> f64 {
    let (mut random, mut worst) = (Rand64::new(1), 0.0_f64);
    let goal = |time: f64| goal.moved_by(velocity * T::of(time));
    for (chaser, cuts) in
        Chaser::all(start).into_iter().flat_map(|it| [1, 2, 3, 10, 40, 300].map(|cuts| (it, cuts)))
    {
        let mut times: Vec<f64> =
            (0..cuts).map(|_| random.rand_float() * 0.6).chain([0.6]).collect();
        times.sort_by(f64::total_cmp);
        let error = apart(chaser.run(goal, &times), chaser.run(goal, &[0.6]));
        worst = if error.is_nan() { f64::INFINITY } else { worst.max(error) };
    }
    worst
}

fn any_split_gives_the_same<T: Real>(within: f64) {
    let (of, vector) = (T::of, |x, y, z| Vector3::new(x, y, z).map(T::of));
    let (axis, other) = (vector(0.6, -0.3, 0.9), vector(-0.4, 0.8, 0.2));
    let (turned, heading) = (UnitQuaternion::new(other), Unit::new_normalize(axis.cross(&other)));
    for speed in [T::zero(), of(0.7)] {
        let placed = Isometry3::new(other, axis);
        let errors = [
            split_error(of(-1.0), of(2.0), speed),
            split_error(Angle(of(3.0)), Angle(of(-2.5)), speed),
            split_error(other, axis, vector(1.0, 2.0, -1.0) * speed),
            split_error(Vector2::x_axis(), Vector2::y_axis(), speed),
            // These are exact while the goal turns about the axis of the gap, or not at all.
            split_error(heading, heading.moved_by(axis), axis * speed),
            split_error(turned, turned.moved_by(axis), axis * speed),
            split_error(
                Isometry3::identity(),
                placed,
                Isometry3::identity().delta_to(placed) * speed,
            ),
        ];
        assert!(errors.iter().all(|&error| error < within), "{errors:?}");
    }
}

#[test]
fn any_split_of_a_time_span_gives_the_same_result() {
    any_split_gives_the_same::<f64>(1e-11);
    any_split_gives_the_same::<f32>(2e-5);
}

/// The most that 15, 60 and 144 Hz each differ from 14,400 Hz, at any third of a second up to 3 s.
fn rate_errors<V: Smooth<Scalar = f64>>(chaser: Chaser<V>, goal: impl Fn(f64) -> V) -> [f64; 3] {
    let ends = (1..=9).map(|third| f64::from(third) / 3.0);
    let fine: Vec<_> = ends.map(|end| (end, chaser.run(&goal, &frames(14_400, end)))).collect();
    [15, 60, 144].map(|fps| {
        fine.iter()
            .map(|&(end, value)| apart(chaser.run(&goal, &frames(fps, end)), value))
            .fold(0.0, f64::max)
    })
}

/// These are the figures in docs/smoothing.md.
#[test]
fn what_cannot_be_exact_is_within_its_stated_error() {
    let (decay, spring) = (Rate::half_life(0.2), Response::smooth_time(0.25));
    let (start, goal) =
        (UnitQuaternion::identity(), UnitQuaternion::new(Vector3::x() * 90_f64.to_radians()));
    let turning = |time: f64| goal.moved_by(Vector3::y() * time * 90_f64.to_radians());
    let capped = Chaser::Spring(Spring::new(0.0, spring).with_top_speed(1.0));

    let measured = [
        rate_errors(Chaser::Decay(Decay::new(start, decay)), turning).map(f64::to_degrees),
        rate_errors(Chaser::Spring(Spring::new(start, spring)), turning).map(f64::to_degrees),
        rate_errors(capped, |_| 2.0),
    ];

    let stated = [[0.15, 0.04, 0.015], [0.15, 0.04, 0.015], [0.0005; 3]];
    for (measured, stated) in measured.iter().zip(stated) {
        assert!(
            measured.iter().zip(stated).all(|(&measured, stated)| measured <= stated),
            "{measured:?}"
        );
    }
}

#[test]
fn a_snap_is_never_off_by_more_than_its_distance() {
    for (speed, fps) in
        [0.0, 0.03, 0.04, 1.0].into_iter().flat_map(|speed| [15, 144, 5000].map(|fps| (speed, fps)))
    {
        let mut exact = Decay::new(0.0, Rate::half_life(0.2));
        let mut snapping = exact.with_snap(0.01);
        for time in frames(fps, 3.0) {
            let (goal, dt) = (1.0 + speed * time, 1.0 / f64::from(fps));
            assert!((snapping.update(goal, dt) - exact.update(goal, dt)).abs() <= 0.01);
        }
        assert_eq!(snapping.has_arrived(), speed < 0.035);
    }
}

#[test]
fn a_half_life_is_the_same_at_any_frame_rate() {
    let decay = Chaser::Decay(Decay::new(0.0_f32, Rate::half_life(0.1)));
    for fps in [2, 30, 60, 144, 1000] {
        assert_abs_diff_eq!(decay.run(|_| 1.0, &frames(fps, 0.5)), 0.96875, epsilon = 1e-6);
    }
    for fps in [15, 144] {
        assert_abs_diff_eq!(
            4.0 - decay.run(|time| time as f32, &frames(fps, 4.0)),
            0.14427,
            epsilon = 1e-5
        );
    }
}

#[test]
fn a_share_for_each_frame_converts_to_a_rate_that_does_not_depend_on_frames() {
    let rate = Rate::per_frame(0.1, 60.0);
    assert_abs_diff_eq!(rate.get(), 6.3216, epsilon = 1e-4);
    let left = |fps: u32, share: f64| (0..fps).fold(1.0, |value, _| lerp(value, 0.0, share));
    for (fps, faulty) in [(30, 0.0424), (60, 0.0018), (144, 2.6e-7)] {
        assert_abs_diff_eq!(left(fps, 0.1) / faulty, 1.0, epsilon = 0.01);
        assert_abs_diff_eq!(
            left(fps, rate.share(1.0 / f64::from(fps))),
            left(60, 0.1),
            epsilon = 1e-12
        );
    }
}

#[test]
fn a_decay_waits_for_its_delay_and_snaps_to_its_goal() {
    let mut bar = Decay::new(0.0, Rate::half_life(0.1)).with_delay(0.5).with_snap(0.01);
    for goal in [1.0, 2.0] {
        assert_eq!(bar.update(goal, 0.4), goal - 1.0);
        assert_abs_diff_eq!(bar.update(goal, 0.2), goal - 0.5, epsilon = 1e-12);
        assert!(bar.update(goal, 0.5) < goal && !bar.has_arrived());
        assert!(bar.update(goal, 0.1) == goal && bar.has_arrived());
    }
}

#[test]
fn tiny_steps_do_not_stop_a_decay_short_in_f32() {
    let mut decay = Decay::new(1001.0_f32, Rate::half_life(1.0));
    (0..100_000).for_each(|_| _ = decay.update(1000.0, 1e-4));
    assert_abs_diff_eq!(decay.value(), 1000.001, epsilon = 1e-4);
}

#[test]
fn a_critical_spring_has_its_known_values_and_never_overshoots() {
    let at_rest = Spring::new(0.0_f32, Response::smooth_time(0.2));
    assert_abs_diff_eq!(at_rest.clone().update(1.0, 0.2), 0.594, epsilon = 1e-4);
    let mut spring = at_rest;
    for _ in 0..500 {
        let (value, velocity) = (spring.update(1.0, 0.016), spring.velocity());
        assert!(value <= 1.0 && (spring.update(1.0, 0.0), spring.velocity()) == (value, velocity));
    }
    for sign in [1.0, -1.0] {
        let mut kicked = at_rest;
        kicked.set_velocity(20.0 * sign);
        assert_abs_diff_eq!(kicked.update(0.0, 0.016), 0.27269 * sign, epsilon = 1e-5);
    }
}

#[test]
fn a_spring_of_any_damping_follows_its_differential_equation() {
    for ratio in [0.0, 0.2, 0.999_999, 1.0, 1.5, 20.0] {
        let (omega, goal, dt) = (1.5 * std::f64::consts::TAU, |time: f64| 2.0 - 3.0 * time, 1e-6);
        let (mut value, mut velocity) = (0.5, 4.0);
        for step in 0..400_000 {
            velocity += dt
                * omega
                * (omega * (goal(dt * f64::from(step)) - value) - 2.0 * ratio * velocity);
            value += dt * velocity;
        }
        let mut spring = Spring::new(0.5, Response::frequency(1.5, ratio));
        spring.set_velocity(4.0);
        spring.jump_goal(goal(0.0));
        assert_abs_diff_eq!(
            [spring.update(goal(0.4), 0.4), spring.velocity()][..],
            [value, velocity],
            epsilon = 2e-4
        );
    }
}

#[test]
fn a_top_speed_is_reached_and_never_passed() {
    for dt in [0.001, 1.0 / 60.0, 0.5] {
        let (goal, mut fastest) = (Vector2::new(3.0, 4.0), 0.0_f64);
        let mut spring =
            Spring::new(Vector2::zeros(), Response::smooth_time(0.1)).with_top_speed(2.0);
        for _ in 0..(4.0 / dt) as u32 {
            let from = spring.value();
            fastest = fastest
                .max((spring.update(goal, dt) - from).norm() / dt)
                .max(spring.velocity().norm());
            assert!(spring.value().y <= 4.0);
        }
        assert_abs_diff_eq!(fastest, 2.0, epsilon = 1e-9);
        assert_abs_diff_eq!(spring.value(), goal, epsilon = 1e-6);
    }
}

#[test]
fn a_rotation_does_not_pop_when_its_goal_jumps_about_another_axis() {
    for mut chaser in Chaser::all(UnitQuaternion::identity()) {
        let before = chaser.update(UnitQuaternion::new(Vector3::x() * 2.5), 0.01);
        assert!(apart(before, chaser.update(UnitQuaternion::new(Vector3::y() * 2.5), 1e-5)) < 1e-3);
    }
}

#[test]
fn bad_times_goals_and_settings_leave_a_sane_state() {
    let odd = [0.0, -0.0, -1.0, f32::NAN, 1e-30, 1e30, f32::INFINITY];
    let tuned = odd.into_iter().flat_map(|it| {
        let decay = |rate| Chaser::Decay(Decay::new(0.0, rate).with_snap(it).with_delay(it));
        let spring = |response| Spring::new(0.0, response);
        let springs = [
            spring(Response::smooth_time(it)),
            spring(Response::frequency(it, 1.0)),
            spring(Response::frequency(1.0, it)),
            spring(Response::smooth_time(0.1)).with_top_speed(it),
        ];
        [Rate::half_life(it), Rate::per_second(it), Rate::per_frame(it, it)]
            .map(decay)
            .into_iter()
            .chain(springs.map(Chaser::Spring))
    });
    for (index, mut chaser) in tuned.chain(Chaser::all(0.0_f32)).enumerate() {
        for (goal, dt) in [1.0, f32::NAN, -1.0, f32::INFINITY]
            .into_iter()
            .flat_map(|goal| odd.map(|dt| (goal, dt)))
        {
            let (before, after) = (chaser.update(f32::NAN, 0.0), chaser.update(goal, dt.into()));
            assert!(
                after.abs() < 5.0 && (dt > 0.0 || (after - before).abs() < 1e-6),
                "chaser {index}: {after} after {dt}"
            );
        }
    }
    for mut broken in Chaser::all(f32::NAN) {
        assert_eq!(broken.update(1.0, 0.1), 1.0);
    }
    assert_eq!(Decay::new(0.0, Rate::half_life(0.1)).update(1.0, f64::INFINITY), 1.0);
    assert_eq!(Spring::new(0.0, Response::smooth_time(0.1)).update(1.0, f64::INFINITY), 1.0);
}

#[test]
fn an_inertializer_hides_jumps_in_value_and_velocity_and_then_adds_no_lag() {
    let (first, second) = (|time: f64| 2.0 * time, |time: f64| 5.0 - time);
    let mut shown = Inertializer::new(Response::smooth_time(0.1));
    assert_eq!(shown.update(first(1.0), 1.0), 2.0);
    shown.jump_moving(first(1.0), 2.0, second(1.0), -1.0);
    assert_abs_diff_eq!((shown.update(second(1.0 + 1e-6), 1e-6) - 2.0) / 1e-6, 2.0, epsilon = 1e-3);

    let midway = shown.update(second(1.1), 0.1);
    shown.jump(second(1.1), first(1.1));
    shown.jump(f64::NAN, 0.0);
    assert_abs_diff_eq!(shown.update(first(1.1), f64::NAN), midway, epsilon = 1e-12);
    assert_abs_diff_eq!(shown.update(first(3.0), 1.9), first(3.0), epsilon = 1e-9);
}

#[test]
fn the_camera_never_nods() {
    let offset = Vector3::new(0.0, 2.0, -5.0);
    let mut camera = FollowCamera::new(Point3::origin(), offset, Response::smooth_time(0.3));
    for locked in [false, true] {
        camera.reset(Point3::origin());
        if locked {
            camera.lock_height(Vector3::y_axis(), 0.0);
        }
        let mut highest = 0.0_f64;
        for time in frames(60, 5.0) {
            camera.update(Point3::new(0.0, (time * 6.0).sin().abs(), 2.0 * time), 1.0 / 60.0);
            assert_abs_diff_eq!(camera.eye() - camera.focus(), offset, epsilon = 1e-12);
            highest = highest.max(camera.focus().y.abs());
        }
        assert_abs_diff_eq!(camera.focus().z, 2.0 * (5.0 - 0.3), epsilon = 1e-9);
        assert_eq!(highest < 1e-12, locked);
    }
}

#[test]
fn nothing_allocates_in_a_frame() {
    let (start, goal) = (Isometry3::identity(), Isometry3::new(Vector3::x(), Vector3::y()));
    let (mut chasers, track) =
        (Chaser::all(start), Track::cubic([(0.0, start), (1.0, goal)]).unwrap());
    let (mut tween, mut shown) = (
        Tween::new(start, goal, 1.0, Easing::BounceOut),
        Inertializer::new(Response::smooth_time(0.1)),
    );
    let counted = allocation_counter::measure(|| {
        chasers.iter_mut().for_each(|chaser| _ = chaser.update(track.sample(0.5), 0.1));
        shown.jump(start, goal);
        shown.update(tween.update(0.1), 0.1);
    });
    assert_eq!(counted.count_total, 0);
}
