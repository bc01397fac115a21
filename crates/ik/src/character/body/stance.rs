//! Which way is up, and which limbs the body stands on.

use alloc::vec::Vec;

use super::{
    BodyHints,
    shape::{Shape, Vector, mean, snapped},
    symmetry::{Branch, Mirror},
};

/// A foot is within this share of its leg's length from the floor.
const NEAR_FLOOR: f64 = 0.22;

pub(super) struct Stance {
    pub up: Vector,
    /// For each branch.
    pub is_leg: Vec<bool>,
    /// How well the legs carry the body: their length and their drop.
    merit: f64,
}

/// The best stance, and whether another way up is nearly as good.
pub(super) fn best(
    shape: &Shape,
    mirror: &Mirror,
    branches: &[Branch],
    hints: &BodyHints,
) -> Option<(Stance, bool)> {
    let twins = twins(shape, mirror, branches);
    let mut ups: Vec<(Vector, f64)> = Vec::new();
    let mut offer = |up: Vector, worth: f64| {
        let up = (up - mirror.normal * mirror.normal.dot(&up))
            .try_normalize(up.norm() * 0.8)
            .map(snapped);
        ups.extend(up.map(|up| {
            (
                up,
                worth
                    * if hints.likely_up.is_some_and(|it| it.dot(&up) > 0.97) { 1.35 } else { 1.0 },
            )
        }));
    };
    (0..3)
        .flat_map(|axis| [1.0, -1.0].map(|sign| Vector::ith(axis, sign)))
        .for_each(|axis| offer(axis, 1.0));
    // For a rig that is tilted as a whole. Few are, so these must be clearly better.
    let rise = |branch: &Branch| branch.at(shape, 0.0) - branch.at(shape, 0.8);
    branches
        .iter()
        .zip(&twins)
        .for_each(|(branch, &twin)| offer(rise(branch) + rise(&branches[twin]), 0.85));
    offer(mean(branches.iter().map(rise)), 0.85);
    if let Some(up) = hints.up {
        ups = [(up, 1.0)].into();
    }
    let stances = ups.into_iter().map(|(up, worth)| {
        let stance = Stance::new(shape, branches, &twins, up);
        Stance { merit: stance.merit * worth, ..stance }
    });
    let mut stances: Vec<_> = stances.filter(|stance| stance.merit > 0.0).collect();
    stances.sort_by(|a, b| a.merit.total_cmp(&b.merit));
    let best = stances.pop()?;
    let is_close =
        stances.iter().any(|other| other.up.dot(&best.up) < 0.5 && other.merit > best.merit * 0.87);
    Some((best, is_close))
}

/// For each branch, the one whose top is nearest to its mirror image, or else itself.
fn twins(shape: &Shape, mirror: &Mirror, branches: &[Branch]) -> Vec<usize> {
    let twin = |own: usize| {
        let meeting = |other: usize| {
            shape
                .meeting([own, other].into_iter().map(|it| branches[it].path[0]))
                .map_or(0, |joint| shape.depths[joint])
        };
        let from = branches[own].at(shape, 0.15);
        let unlike = |other: &usize| {
            let gap = branches[*other].at(shape, 0.15) - from;
            (gap + mirror.normal * 2.0 * mirror.offset(from)).norm()
                - meeting(*other) as f64 * branches[own].length * 0.05
        };
        (0..branches.len())
            .filter(|&other| other != own)
            .min_by(|a, b| unlike(a).total_cmp(&unlike(b)))
            .unwrap_or(own)
    };
    (0..branches.len()).map(twin).collect()
}

impl Stance {
    fn new(shape: &Shape, branches: &[Branch], twins: &[usize], up: Vector) -> Self {
        let height = |branch: &Branch, share: f64| branch.at(shape, share).dot(&up);
        let foot = |branch: &Branch| height(branch, 1.0).min(height(branch, 0.85));
        let joints = branches.iter().flat_map(|branch| &branch.path);
        let floor = joints.map(|&joint| shape.at[joint].dot(&up)).fold(f64::MAX, f64::min);
        let drop = |branch: &Branch| height(branch, 0.0) - foot(branch);
        let stands = |branch: &Branch| {
            foot(branch) - floor < branch.length * NEAR_FLOOR
                && drop(branch) > branch.length * -0.05
        };
        // One foot may be in the air.
        let mut is_leg: Vec<bool> = branches
            .iter()
            .zip(twins)
            .map(|(own, &twin)| stands(own) || stands(&branches[twin]))
            .collect();

        let girdle = |index: usize| {
            branches[index].at(shape, 0.0).lerp(&branches[twins[index]].at(shape, 0.0), 0.5)
        };
        let legs: Vec<usize> = (0..branches.len()).filter(|&index| is_leg[index]).collect();
        // On all fours, a person's knees are on the floor, and an animal's are not.
        let kneels = |index: usize| {
            let branch = &branches[index];
            height(branch, 0.42) - floor < branch.length * 0.14
                && drop(branch) > branch.length * 0.25
        };
        let is_crawling = legs.len() == 4
            && legs.iter().filter(|&&leg| kneels(leg) || kneels(twins[leg])).count() == 2;
        for &leg in &legs {
            // Long arms may reach the floor, but from an upright trunk.
            let is_above = |&other: &usize| {
                let trunk = girdle(leg) - girdle(other);
                trunk.dot(&up) > (trunk.norm() * 0.8).max(branches[leg].length * 0.15)
            };
            is_leg[leg] =
                !legs.iter().any(is_above) && (!is_crawling || kneels(leg) || kneels(twins[leg]));
        }
        let counts = |index: &&usize| is_leg[**index] || is_crawling;
        let merit = legs
            .iter()
            .filter(counts)
            .map(|&leg| branches[leg].length * 0.3 + drop(&branches[leg]))
            .sum();
        Self { up, is_leg, merit }
    }
}
