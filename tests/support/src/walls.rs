//! Walls for a person who stands at the origin and faces +Z.

use ik::{
    Body, BodyHints, Real, Skeleton,
    climb::{Hold, Wall},
};

use crate::{Random, Vector, Y, Z};

/// How far ahead the wall is, and how far its holds stand out.
pub const WALL: f64 = 0.35;
pub const RELIEF: f64 = 0.05;

pub fn hold(x: f64, y: f64) -> Hold {
    Hold::at([x, y, WALL - RELIEF])
}

pub fn wall(holds: &[Hold]) -> Wall<'_> {
    Wall::new::<f64>(Z * WALL, -Z, Y, holds)
}

/// Two crooked columns, left and right by turns.
pub fn columns(random: &mut Random, rows: usize) -> Vec<Hold> {
    let mut near = |at: f64| at + random.between(-0.06, 0.06);
    (0..2 * rows)
        .map(|it| hold(near([0.22, -0.22][it % 2]), near(0.2 + 0.28 * (it / 2) as f64)))
        .collect()
}

/// A band of 1.6 m by 4 m, filled with holds that are at least `gap` apart, from the bottom up.
pub fn scattered(random: &mut Random, gap: f64) -> Vec<Hold> {
    let mut holds = Vec::<Hold>::new();
    for _ in 0..2000 {
        let new = hold(random.between(-0.8, 0.8), random.between(0.1, 4.1));
        holds.extend(
            holds.iter().all(|it| (it.position() - new.position()).norm() > gap).then_some(new),
        );
    }
    holds.sort_by(|a, b| a.position().y.total_cmp(&b.position().y));
    holds
}

/// Of a rig that faces `forward`, with no need of toes to tell.
pub fn body<T: Real>(skeleton: &Skeleton<T>, forward: Vector) -> Body<T> {
    Body::detect(skeleton, &skeleton.rest_pose(), &BodyHints::new().likely_up(Y).forward(forward))
        .unwrap()
}
