//! The worst of each fault over a run of frames, in metres.

use support::{Vector, Y};

use crate::character::{Leg, Shot};

pub fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    let checked = values.into_iter().inspect(|value| assert!(!value.is_nan()));
    checked.reduce(f64::max).expect("nothing was measured")
}

pub fn legs(shots: &[Shot]) -> impl Iterator<Item = &Leg> {
    shots.iter().flat_map(|shot| &shot.legs)
}

/// Each unbroken run of frames in which a foot is planted.
pub fn stances(shots: &[Shot]) -> Vec<Vec<Leg>> {
    let of_leg = |leg: usize| {
        let runs = shots.chunk_by(move |a, b| a.legs[leg].is_planted == b.legs[leg].is_planted);
        let planted = runs.filter(move |run| run[0].legs[leg].is_planted);
        planted.map(move |run| run.iter().map(|shot| shot.legs[leg]).collect())
    };
    (0..shots[0].legs.len()).flat_map(of_leg).collect()
}

/// Of the lowest point between heel and toe, straight above the ground.
pub fn clearance(leg: &Leg, height: impl Fn(Vector) -> f64) -> f64 {
    clearance_at(8, leg, height)
}

fn clearance_at(parts: u32, leg: &Leg, height: impl Fn(Vector) -> f64) -> f64 {
    let points =
        (0..=parts).map(|part| leg.sole[0].lerp(&leg.sole[1], f64::from(part) / f64::from(parts)));
    -most(points.map(|at| height(at) - at.y))
}

pub fn sink(shots: &[Shot], height: impl Fn(Vector) -> f64) -> f64 {
    most(legs(shots).map(|leg| -clearance(leg, &height)))
}

/// A sole is 12 cm wide, reaches 1.5 cm past its joints, and may rest on any of its edges.
pub fn hover(shots: &[Shot], height: impl Fn(Vector) -> f64) -> f64 {
    let lowest = |leg: &Leg| {
        let [heel, toe] = leg.sole;
        let (beyond, own) = ((toe - heel).normalize() * 0.015, clearance(leg, &height));
        let edge = Y.cross(&leg.heading).normalize() * 0.06;
        let [left, right] = [edge, -edge].map(|edge| {
            clearance_at(
                64,
                &Leg { sole: [heel - beyond + edge, toe + beyond + edge], ..*leg },
                &height,
            )
        });
        // Across a slope it is their mean that counts, since the sole is tilted to that.
        let is_straight = |[from, to]: [Vector; 2]| {
            (height(from) + height(to) - 2.0 * height(from.lerp(&to, 0.5))).abs() < 1e-3
        };
        let is_even = (left + right - 2.0 * own).abs() < 1e-3 && is_straight([heel, toe]);
        if is_even { own } else { left.min(right).min(own) }
    };
    most(legs(shots).filter(|leg| leg.is_planted).map(lowest))
}

/// How far a foot travels in one stance. It may roll from heel to toe.
pub fn slip(shots: &[Shot]) -> f64 {
    let moved = |pair: &[Leg]| {
        (pair[1].ankle - pair[0].ankle).xz().norm().min((pair[1].toe - pair[0].toe).xz().norm())
    };
    most(stances(shots).iter().map(|stance| stance.windows(2).map(moved).sum()))
}

/// The change, from one frame to the next, in how far a knee, an ankle or a toe moves in a frame.
pub fn kick(shots: &[Shot]) -> f64 {
    let joints = |shot: &Shot| -> Vec<Vector> {
        shot.legs.iter().flat_map(|leg| [leg.knee, leg.ankle, leg.toe]).collect()
    };
    most(shots.windows(3).flat_map(|three| {
        let [a, b, c] = [0, 1, 2].map(|frame| joints(&three[frame]));
        (0..a.len()).map(move |joint| (a[joint] - b[joint] * 2.0 + c[joint]).norm())
    }))
}
