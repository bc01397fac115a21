//! Keeps a knee from snapping straight, and swivels a biped's outward so that it passes the other leg.

use super::Foot;
use crate::{
    feet::{
        animated::FootPose,
        geometry::{UP, Vector, ramp},
    },
    math::Lane,
};

/// A knee passes the other ankle with this much room, beyond the width of a foot.
const ROOM: f32 = 0.04;
const MOST_SWIVEL: f32 = 0.9;
/// A knee that is much nearer than this to the line from its hip to its ankle gains too little by a swivel.
const LEAST_RADIUS: f32 = 0.17;
/// The frequency of the swivel's spring, in radians a second.
const FREQUENCY: f32 = 40.0;
/// It sets off so many seconds early for legs that are closing, to make up for that spring's lag.
const ANTICIPATION: f32 = 0.05;

impl Foot {
    /// How near to straight its leg may come in this frame. There a knee moves many times as far as its ankle, so the last of
    /// the slack is given up gradually. `running` is from 0 to 1.
    #[inline]
    pub(in crate::feet) fn least_slack(&self, running: f32, dt: f32) -> f32 {
        /// The time constant of that, in a walk and in a run.
        const STRAIGHTENING: [f32; 2] = [0.04, 0.006];
        let seconds = STRAIGHTENING[0] + (STRAIGHTENING[1] - STRAIGHTENING[0]) * running;
        self.slack.at_most(0.1) * seconds / (seconds + dt)
    }
}

/// `knees` are the animated ones, from midway between hip and ankle. `left` points to the first foot's side, and `lift` is how far the pelvis has been raised.
#[inline]
pub(in crate::feet) fn part_knees(
    feet: [&mut Foot; 2],
    (poses, knees): ([&FootPose; 2], [Vector; 2]),
    (left, width): (Vector, f32),
    lift: f32,
    dt: f32,
) {
    let ankles = [0, 1].map(|it| {
        let (foot, height) = (&*feet[it], poses[it].ankle().y);
        // A foot that is tilted to a slope has its ankle downhill of its sole.
        foot.ball - foot.sole - foot.corrections.tilt.value * (0.9 * height) + UP * (height - lift)
    });
    let rates = [0, 1].map(|it| feet[it].corrections.offset.rate);
    for (own, other, outward) in [(0, 1, left), (1, 0, -left)] {
        let hip = poses[own].hip;
        // Seen from the front, a knee is about midway between its hip and its ankle.
        let gap = |ankles: [Vector; 2]| (hip.lerp(ankles[own], 0.5) - ankles[other]).dot(outward);
        let closing = (rates[other] - rates[own] * 0.5).dot(outward).within(0.0, 2.0);
        let lack = gap(poses.map(FootPose::ankle)).at_most(width + ROOM) - gap(ankles)
            + ANTICIPATION * closing;
        let radius = 0.5 * (1.0 - (hip - ankles[own]).length_squared()).at_least(0.0).square_root();
        // An ankle that is drawn outward and up swings its knee inward, which the last frame shows.
        let swung = (knees[own] - feet[own].knee).dot(outward)
            + radius * feet[own].corrections.swivel.value;
        let angle = ramp(lack + (swung - 0.03).at_least(0.0), ROOM) * radius
            / (radius * radius + LEAST_RADIUS * LEAST_RADIUS);
        feet[own].corrections.swivel.chase(angle.at_most(MOST_SWIVEL), FREQUENCY, dt);
    }
}
