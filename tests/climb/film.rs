//! Poses in a row, and what can be measured of them.

use ik::{Pose, Skeleton};
use support::{Vector, World, degrees_apart, excess, widen, world};

pub struct Film {
    pub skeleton: Skeleton,
    pub poses: Vec<Pose>,
    /// For each frame, each joint.
    pub places: Vec<Vec<Vector>>,
}

pub fn most(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::MIN, |most, it| if it > most || it.is_nan() { it } else { most })
}

impl Film {
    pub fn new(skeleton: &Skeleton) -> Self {
        Self { skeleton: skeleton.clone(), poses: Vec::new(), places: Vec::new() }
    }

    pub fn add(&mut self, pose: Pose) {
        self.places.push(
            (0..pose.len()).map(|joint| world(&self.skeleton, &pose, joint).position()).collect(),
        );
        self.poses.push(pose);
    }

    /// In the last frame.
    pub fn at(&self, name: &str) -> Vector {
        self.places.last().unwrap()[self.skeleton.find(name).unwrap()]
    }

    pub fn world(&self, name: &str) -> World {
        world(&self.skeleton, self.poses.last().unwrap(), self.skeleton.find(name).unwrap())
    }

    pub fn track(&self, name: &str) -> impl Iterator<Item = Vector> {
        let joint = self.skeleton.find(name).unwrap();
        self.places.iter().map(move |places| places[joint])
    }

    /// The farthest that a joint moves in a frame.
    pub fn jump(&self) -> f64 {
        most(
            self.places
                .windows(2)
                .flat_map(|it| it[0].iter().zip(&it[1]).map(|(a, b)| (b - a).norm())),
        )
    }

    /// The sharpest change of a joint's velocity from one frame to the next.
    pub fn jolt(&self) -> f64 {
        most(self.places.windows(3).flat_map(|it| {
            (0..it[0].len()).map(|at| (it[0][at] - it[1][at] * 2.0 + it[2][at]).norm())
        }))
    }

    /// The most degrees that a joint turns in a frame.
    pub fn spin(&self) -> f64 {
        let pairs = self.poses.windows(2).flat_map(|it| it[0].iter().zip(it[1].iter()));
        most(pairs.map(|(a, b)| degrees_apart(widen(a).rotation, widen(b).rotation)))
    }

    /// The most degrees by which a joint is outside its limit.
    pub fn excess(&self) -> f64 {
        let skeleton = self.skeleton.cast::<f64>().unwrap();
        let locals = self.poses.iter().flat_map(|pose| skeleton.joints().iter().zip(pose.iter()));
        most(locals.map(|(joint, local)| excess(joint, &widen(local))))
    }

    /// Whether the last half second is one pose, to the bit.
    pub fn ends_still(&self) -> bool {
        self.poses.iter().rev().take(30).all(|pose| Some(pose) == self.poses.last())
    }
}
