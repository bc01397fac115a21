//! A spider on walls and ceilings.

use ik::{
    Placement,
    feet::{Cling, Motion},
    ground::{Ground, Hit, Probe},
};
use support::{Vector, X, Y, Z, turn};

use crate::{
    assert_under,
    room::{HALL, Room, Scaled, faults},
    walker::Walker,
};

/// Sink and slip keep to the limits of a walk on stairs.
const LIMITS: [[f64; 2]; 4] = [[2.0, 9.0], [6.0, 15.0], [3.0, 9.0], [24.0, 85.0]];

fn assert_within_limits(found: [[f64; 2]; 4], case: impl std::fmt::Debug) {
    for (&figure, &limit) in found.as_flattened().iter().zip(LIMITS.as_flattened()) {
        assert_under!(figure, limit, (&case, found));
    }
}

#[test]
fn it_goes_over_a_block_up_a_wall_and_along_the_ceiling() {
    let frames = Walker::new("spider").cling(HALL, None, (40.0, 0.8));
    let mut faces = [Y, -Z, Y, Z, Y, -Z, -Y].into_iter().peekable();
    frames.iter().for_each(|frame| _ = faces.next_if(|it| it.dot(&frame.up) > 0.99));
    assert_eq!(faces.next(), None);
    assert_within_limits(faults(&frames, HALL), ());
    assert!(frames.iter().all(|it| it.legs.iter().any(|it| it.is_planted)));
}

#[test]
fn it_goes_round_the_rim_of_a_plate_and_up_a_pole() {
    let plate = Room(&[[[-50.0, -0.05, -50.0], [50.0, 0.0, 3.0]]]);
    let pole =
        Room(&[[[-50.0, -5.0, -50.0], [50.0, 0.0, 50.0]], [[-0.2, 0.0, 3.0], [0.2, 50.0, 3.4]]]);
    for (room, up) in [(plate, -Y), (pole, -Z)] {
        let frames = Walker::new("spider").cling(room, None, (12.0, 0.7));
        assert_under!((frames.last().unwrap().up - up).norm(), 0.02, up);
        for pair in frames.windows(2) {
            for (was, now) in pair[0].legs.iter().zip(&pair[1].legs) {
                assert_under!((now.joints[2] - was.joints[2]).norm(), 0.35, up);
            }
            pair[0]
                .hips
                .iter()
                .for_each(|&it| assert_under!(-room.distance(it), 0.01 * LIMITS[2][1], up));
        }
    }
}

#[test]
fn a_player_cannot_shake_it_off() {
    for (seed, fps) in [(40, 60.0), (41, 30.0), (42, 144.0)] {
        let walker = Walker { dt: 1.0 / fps, ..Walker::new("spider") };
        let [ours, without] = [1.0, 0.0]
            .map(|weight| Walker { weight, ..walker.clone() }.cling(HALL, Some(seed), (25.0, 0.9)));
        assert!(ours.iter().any(|it| it.up.y < 0.1), "{seed} stays on the floor");
        let [ours, without] = [ours, without].map(|it| faults(&it, HALL));
        assert_within_limits(ours, seed);
        assert_under!(ours[3][0], 0.5 * without[3][0], seed);
    }
}

#[test]
fn it_changes_to_and_from_an_ordinary_walk_with_no_pop_and_never_allocates() {
    let mut walker = Walker::new("spider");
    let (ground, mut last) = (|leg| Scaled(HALL, leg), walker.legs());
    for frame in 0..200 {
        walker.at.z = 0.01 * f64::from(frame);
        walker.pose.clone_from(walker.body.pose());
        let (motion, leg) =
            (Motion::new(walker.placement(), walker.dt), walker.planter.leg_length());
        let motion = if frame / 23 % 2 == 0 { motion.generated() } else { motion.clinging() };
        let counted = allocation_counter::measure(|| {
            assert_eq!(walker.planter.update(&mut walker.pose, motion, ground(leg)), None)
        });
        assert_eq!(counted.count_total, 0);
        for (now, was) in walker.legs().iter().zip(&last).filter(|_| frame > 0) {
            assert_under!((now.joints[2] - was.joints[2]).norm(), 0.08, frame);
            assert_under!(-now.sole[1].y, 0.01, frame);
        }
        last = walker.legs();
    }
}

/// A floor that tips over about X, and is a platform.
struct Tipping(f64);

impl Ground for Tipping {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let normal = turn(X, self.0) * Y;
        let distance = -probe.origin().coords.dot(&normal) / probe.direction().dot(&normal);
        (0.0..=probe.length())
            .contains(&distance)
            .then(|| Hit::new(probe.at(distance), normal).on_platform(7))
    }

    fn platform(&mut self, _: u64) -> Option<Placement> {
        Some(Placement::new(Vector::zeros(), turn(X, self.0)))
    }
}

#[test]
fn it_rides_a_floor_that_turns_over_and_is_not_moved_by_nonsense() {
    let mut walker = Walker::new("spider");
    let (mut cling, standing) = (
        Cling::new(&walker.planter, Placement::at(Z * 2.0)),
        walker.legs_at(Placement::at(Z * 2.0)),
    );
    for degrees in (0..=180).map(f64::from) {
        let placement = cling.advance(Vector::zeros(), 0.0, walker.dt, Tipping(degrees));
        let unmoved = cling.advance(Z * f64::NAN, 0.0, 0.1, Tipping(degrees));
        assert_under!(
            unmoved
                .point_to_model::<f64>(placement.point_to_world::<f64>(Y))
                .coords
                .metric_distance(&Y),
            1e-9
        );
        walker.pose.clone_from(walker.body.pose());
        assert_eq!(
            walker.planter.update(
                &mut walker.pose,
                Motion::new(placement, walker.dt).clinging(),
                Tipping(degrees)
            ),
            None
        );
        for (now, was) in walker.legs_at(placement).iter().zip(&standing) {
            assert_under!((now.joints[2] - turn(X, degrees) * was.joints[2]).norm(), 0.01, degrees);
        }
    }
    cling.advance(Z, 0.0, 0.1, ());
    assert!(!cling.is_attached());
}
