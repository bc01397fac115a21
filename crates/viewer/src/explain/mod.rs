//! The work behind the panels that say why: timing, tracing, comparing and mapping.

pub mod compare;
pub mod job;
pub mod reach_map;
pub mod steps;
pub mod survey;
pub mod timing;
pub mod walk;

use ik::nalgebra::Point3;

/// A joint that jumps by this share of its chain's length, for little cause, has flipped.
const FLIP: f64 = 0.1;

/// The place of the point that moved most, and how far it did.
fn largest_move(from: &[Point3<f64>], to: &[Point3<f64>]) -> (usize, f64) {
    let moves = from.iter().zip(to).map(|(from, to)| (to - from).norm()).enumerate();
    moves.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
