//! A room of boxes for a body that clings, with exact distances. Lengths are in legs.

use ik::{
    Placement,
    feet::{Cling, Motion},
    ground::{Ground, Hit, Probe},
};
use support::{Random, Vector};

use crate::walker::{Leg, Walker};

/// Each box is its least corner and its greatest.
#[derive(Clone, Copy)]
pub struct Room(pub &'static [[[f64; 3]; 2]]);

/// Four walls, a floor and a ceiling, with a block across the floor.
pub const HALL: Room = Room(&[
    [[-9.0, -3.0, -9.0], [9.0, 0.0, 15.0]],
    [[-9.0, 7.0, -9.0], [9.0, 10.0, 15.0]],
    [[-9.0, -3.0, -9.0], [9.0, 10.0, -6.0]],
    [[-9.0, -3.0, 12.0], [9.0, 10.0, 15.0]],
    [[-9.0, -3.0, -9.0], [-6.0, 10.0, 15.0]],
    [[6.0, -3.0, -9.0], [9.0, 10.0, 15.0]],
    [[-9.0, -3.0, 3.0], [2.5, 3.0, 7.0]],
]);

impl Room {
    /// It is negative inside a box.
    pub fn distance(self, at: Vector) -> f64 {
        let of_box = |[low, high]: &[[f64; 3]; 2]| {
            let beyond = (Vector::from(*low) - at).sup(&(at - Vector::from(*high)));
            beyond.sup(&Vector::zeros()).norm() + beyond.max().min(0.0)
        };
        self.0.iter().map(of_box).fold(f64::MAX, f64::min)
    }
}

/// A room, for legs that are so long.
pub struct Scaled(pub Room, pub f64);

impl Ground for Scaled {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let (from, way) = (probe.origin().coords, *probe.direction());
        let entries = self.0.0.iter().filter_map(|corners| {
            let [low, high] =
                corners.map(|it| (Vector::from(it) * self.1 - from).component_div(&way));
            let (axis, enters) = low.inf(&high).argmax();
            ((0.0..=probe.length()).contains(&enters) && enters <= low.sup(&high).min())
                .then_some((enters, axis))
        });
        let (distance, axis) = entries.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Hit::new(probe.at(distance), Vector::ith(axis, -way[axis].signum())))
    }
}

/// One frame of a body that clings.
pub struct Clinging {
    pub legs: Vec<Leg>,
    pub hips: Vec<Vector>,
    pub up: Vector,
}

impl Walker {
    /// Walks from the origin at up to this speed. With a seed it soon starts, stops and turns, and without one it goes straight on.
    pub fn cling(
        &mut self,
        room: Room,
        seed: Option<u64>,
        (seconds, top_speed): (f64, f64),
    ) -> Vec<Clinging> {
        let (leg, mut cling) =
            (self.planter.leg_length(), Cling::new(&self.planter, self.placement()));
        let (mut random, mut until, mut wanted, mut stick) =
            (seed.map(Random::new), 3.5, [top_speed, 0.0], [0.0; 2]);
        let frames = (0..(seconds / self.dt) as usize).map(|_| {
            until -= self.dt;
            if let Some(random) = random.as_mut().filter(|_| until < 0.0) {
                until = random.between(0.5, 2.5);
                wanted = [
                    top_speed * random.pick(&[0.0, 0.5, 1.0, 1.0, 1.0, -0.4]),
                    random.pick(&[0.0, 1.0]) * random.between(-2.0, 2.0),
                ];
            }
            stick =
                [0, 1].map(|it| stick[it] + (wanted[it] - stick[it]) * self.dt / (self.dt + 0.1));
            let placement: Placement = cling.advance(
                self.body.forward().cast().into_inner() * (stick[0] * leg),
                stick[1],
                self.dt,
                Scaled(room, leg),
            );
            assert!(cling.is_attached());
            self.pose.clone_from(self.body.pose());
            let motion = Motion::new(placement, self.dt).clinging().weight(self.weight);
            assert_eq!(self.planter.update(&mut self.pose, motion, Scaled(room, leg)), None);
            let hip =
                |it: &ik::Limb| support::world(&self.skeleton, &self.pose, it.root()).position();
            Clinging {
                legs: self.legs_at(placement),
                hips: self
                    .body
                    .legs()
                    .iter()
                    .map(|it| placement.point_to_world::<f64>(hip(it)).coords / leg)
                    .collect(),
                up: placement.direction_to_world::<f32>(*self.body.up()),
            }
        });
        frames.collect()
    }
}

/// In percent: how deep any foot is, how deep any thigh or shin, how far a planted foot is from the surface, and how far one slides in a
/// stance. Each is the 99th percentile and then the worst.
pub fn faults(frames: &[Clinging], room: Room) -> [[f64; 2]; 4] {
    let most = |of: &dyn Fn(&Leg, Vector) -> f64| {
        crate::walker::summary(frames.iter().map(|it| {
            it.legs.iter().zip(&it.hips).map(|(leg, &hip)| of(leg, hip)).fold(0.0, f64::max)
        }))
    };
    let slips = (0..frames[0].legs.len()).flat_map(|leg| {
        let stances = frames
            .chunk_by(move |a, b| a.legs[leg].is_planted == b.legs[leg].is_planted)
            .filter(move |it| it[0].legs[leg].is_planted);
        stances.map(move |it| {
            it.windows(2)
                .map(|it| (it[1].legs[leg].joints[2] - it[0].legs[leg].joints[2]).norm())
                .sum()
        })
    });
    [
        most(&|leg, _| -room.distance(leg.joints[2])),
        most(&|leg, hip| {
            (0..=8)
                .map(|it| f64::from(it) / 10.0)
                .map(|it| {
                    -room
                        .distance(leg.joints[0].lerp(&leg.joints[2], it))
                        .min(room.distance(hip.lerp(&leg.joints[0], it)))
                })
                .fold(0.0, f64::max)
        }),
        most(&|leg, _| room.distance(leg.sole[1]) * f64::from(leg.is_planted)),
        crate::walker::summary(slips),
    ]
}
