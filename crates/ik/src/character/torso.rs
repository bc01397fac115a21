//! The room that a torso takes, which an elbow is swivelled out of. Points are measured from a shoulder, as forward, out
//! and up.

use super::Vector;
use crate::{Body, Real, math::Lane};

/// A forearm keeps out of an upright elliptical cylinder. Its half depth and its half width are these shares of the
/// distance from the spine to a shoulder.
const SECTION: [f64; 2] = [0.8, 1.0];
/// The points of the forearm that are kept out, as shares of the way from the elbow to the wrist.
const FOREARM: [f64; 3] = [0.0, 0.3, 0.6];
/// The swivel is found by so many steps downhill. They start from the side that was wanted, so the result moves with that.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Torso {
    /// How far the shoulder is out from the spine, and above the pelvis.
    width: f64,
    height: f64,
}

impl Torso {
    /// `shoulder` is the vector to that from the pelvis, in model space.
    pub fn new<T: Real>(body: &Body<T>, shoulder: Vector) -> Self {
        let [left, up] = [body.up.cross(&body.forward), body.up].map(Vector::from);
        Self { width: shoulder.dot(left).abs(), height: shoulder.dot(up) }
    }

    /// The level move that takes a point out of it. That fades above the shoulders and below the pelvis.
    fn way_out(&self, point: Vector) -> Vector {
        let across = Vector::new(point.x / SECTION[0], (point.y + self.width) / SECTION[1], 0.0);
        let depth = self.width - across.length();
        if depth <= 0.0 {
            return Vector::zero();
        }
        let beyond = point.z.max(-self.height - point.z) / self.width;
        Vector::new(across.x / SECTION[0], across.y / SECTION[1], 0.0).unit()
            * (depth * (1.0 - beyond).smooth_step())
    }

    /// Swivels the `side` of an elbow, until an arm that reaches the `goal` is no deeper in it than the animated one, which
    /// has this elbow and this hand.
    pub fn clear_side(&self, side: Vector, [elbow, hand]: [Vector; 2], goal: Vector) -> Vector {
        let (upper, lower) = (elbow.length(), (hand - elbow).length());
        let (line, distance) = (goal.unit(), goal.length().within(1e-3 * upper, upper + lower));
        // The elbow goes round a circle.
        let along =
            (0.5 * (distance + (upper * upper - lower * lower) / distance)).within(-upper, upper);
        let radius = (upper * upper - along * along).square_root();
        let own = FOREARM.map(|share| self.way_out(elbow.lerp(hand, share)).length());
        let mut side = side.across(line).unit();
        for _ in 0..ROUNDS {
            let (elbow, mut push) = (line * along + side * radius, Vector::zero());
            for (share, own) in FOREARM.into_iter().zip(own) {
                let way = self.way_out(elbow.lerp(line * distance, share));
                push += way.unit() * (way.length() - own).at_least(0.0);
            }
            if push == Vector::zero() {
                break;
            }
            // An arm that is nearly straight gains too little by a swivel.
            let gain = radius / (radius * radius + 0.05 * upper * upper);
            side = (side + push.across(line).across(side) * gain).unit();
        }
        side
    }
}
