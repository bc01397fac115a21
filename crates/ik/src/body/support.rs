//! Which way is up, and which limbs the body stands on.

use alloc::vec::Vec;

use super::{
    BodyHints, Limb,
    evidence::Model,
    names::Part,
    point_tree::{PointTree, Vector, mean, snapped},
    symmetry::{Branch, Mirror, partners},
};

/// A foot is within this share of its leg's length from the floor.
const NEAR_FLOOR: f64 = 0.22;
/// In a clip, a limb bears weight within this share of a leg from the lowest. One that is not down in the pose must come
/// twice as near.
const BEARING: f64 = 0.12;
/// A stance counts for this much more if its feet are at height 0.
const ON_ORIGIN: f64 = 1.6;
/// An arm is at least this share of a leg's length.
const SHORTEST_ARM: f64 = 0.35;

pub(super) struct Support {
    pub up: Vector,
    /// For each branch, whether the body stands on it.
    pub is_leg: Vec<bool>,
    /// How well the legs carry the body: how far they reach down, and out to the side.
    score: f64,
    /// Whether it is a person on all fours.
    kneels: bool,
}

/// The best stance, and whether another way up is nearly as good.
pub(super) fn best(
    tree: &PointTree,
    mirror: &Mirror,
    branches: &[Branch],
    hints: &BodyHints,
) -> Option<(Support, bool)> {
    let twins = partners(tree, mirror, branches);
    let mut ups: Vec<(Vector, f64)> = Vec::new();
    let mut offer = |up: Vector, worth: f64| {
        let in_plane = up - mirror.normal * mirror.normal.dot(&up);
        let Some(up) = in_plane.try_normalize(up.norm() * 0.8).map(snapped) else { return };
        let is_likely = hints.likely_up.is_some_and(|it| it.dot(&up) > 0.97);
        ups.push((up, worth * if is_likely { 1.35 } else { 1.0 }));
    };
    for axis in 0..3 {
        offer(Vector::ith(axis, 1.0), 1.0);
        offer(Vector::ith(axis, -1.0), 1.0);
    }
    // These are for a rig that is tilted as a whole. Few are, so these must score better.
    let rise = |branch: &Branch| branch.at(tree, 0.0) - branch.at(tree, 0.8);
    for (branch, &twin) in branches.iter().zip(&twins) {
        offer(rise(branch) + rise(&branches[twin]), 0.96);
    }
    offer(mean(branches.iter().map(rise)), 0.96);
    if let Some(up) = hints.up {
        ups = [(up, 1.0)].into();
    }
    let candidates = ups.into_iter().map(|(up, worth)| {
        let candidate = Support::new(tree, mirror, branches, &twins, up);
        // Most characters stand on their origin.
        let legs = branches.iter().zip(&candidate.is_leg).filter(|it| *it.1).map(|it| it.0);
        let heights =
            legs.map(|leg| [0.0, 1.0].map(|share| leg.at(tree, share).dot(&up) / leg.length));
        let is_on_origin = up.amax() == 1.0
            && mirror.normal.amax() == 1.0
            && heights.into_iter().all(|[top, foot]| top > 0.4 && (-0.03..0.15).contains(&foot));
        Support {
            score: candidate.score * worth * if is_on_origin { ON_ORIGIN } else { 1.0 },
            ..candidate
        }
    });
    let mut candidates: Vec<_> = candidates.filter(|candidate| candidate.score > 0.0).collect();
    // A rig whose sides are along an axis is not tilted just so that its hands reach the floor too.
    let legs = |it: &Support| it.is_leg.iter().filter(|&&is_leg| is_leg).count();
    let square: Vec<_> = candidates
        .iter()
        .filter(|it| it.up.amax() == 1.0 && it.is_leg[0])
        .map(|it| (it.up, legs(it)))
        .collect();
    candidates.retain(|it| {
        let is_outdone = |&(up, count): &(Vector, usize)| up.dot(&it.up) > 0.8 && count < legs(it);
        mirror.normal.amax() < 1.0 || !square.iter().any(is_outdone)
    });
    candidates.sort_by(|a, b| a.score.total_cmp(&b.score));
    let best = candidates.pop()?;
    let is_rival = |it: &Support| it.up.dot(&best.up) < 0.5 && it.score > best.score * 0.87;
    let is_close = candidates.iter().any(is_rival);
    let is_tilted = hints.up.is_none() && hints.likely_up.is_some() && best.up.amax() < 1.0;
    Some((best, is_close || is_tilted))
}

impl Support {
    fn new(
        tree: &PointTree,
        mirror: &Mirror,
        branches: &[Branch],
        twins: &[usize],
        up: Vector,
    ) -> Self {
        let height = |branch: &Branch, share: f64| branch.at(tree, share).dot(&up);
        let foot = |branch: &Branch| height(branch, 1.0).min(height(branch, 0.85));
        let joints = branches.iter().flat_map(|branch| &branch.path);
        let floor = joints.map(|&joint| tree.at[joint].dot(&up)).fold(f64::MAX, f64::min);
        let drop = |branch: &Branch| height(branch, 0.0) - foot(branch);
        let stands = |branch: &Branch| {
            foot(branch) - floor < branch.length * NEAR_FLOOR
                && drop(branch) > branch.length * -0.05
        };
        // One foot may be in the air.
        let pair_stands = |own: usize| stands(&branches[own]) || stands(&branches[twins[own]]);
        let mut is_leg: Vec<bool> = (0..branches.len()).map(pair_stands).collect();

        let legs: Vec<usize> = (0..branches.len()).filter(|&index| is_leg[index]).collect();
        let span = |branch: &Branch| branch.at(tree, 0.85) - branch.at(tree, 0.0);
        let sprawl = |branch: &Branch| span(branch).dot(&mirror.normal).abs();
        // A person on all fours has knees on the floor and shins behind. A lizard's go out to the side.
        let kneels = |branch: &Branch| {
            height(branch, 0.42) - floor < branch.length * 0.14
                && sprawl(branch) < branch.length * 0.45
        };
        let longest =
            legs.iter().copied().max_by(|&a, &b| branches[a].length.total_cmp(&branches[b].length));
        let kneeling = longest
            .map(|leg| [leg, twins[leg]])
            .filter(|pair| legs.len() == 4 && pair.iter().any(|&leg| kneels(&branches[leg])));
        for &leg in &legs {
            // Long arms may reach the floor, but from an upright trunk.
            let is_above = |&other: &usize| is_above(tree, (branches, twins), [leg, other], up);
            is_leg[leg] = kneeling.map_or(!legs.iter().any(is_above), |pair| pair.contains(&leg));
        }
        // A robe reaches the floor too, beside legs that are named as legs.
        for &leg in &legs {
            is_leg[leg] &= !legs.iter().any(|&other| is_named_beside(tree, branches, [other, leg]));
        }
        // One bone that is beside longer legs is a flap or a stray foot.
        let least = legs
            .iter()
            .map(|&leg| &branches[leg])
            .filter(|it| !it.is_one_bone())
            .map(|it| it.length)
            .fold(0.0, f64::max);
        for &leg in legs.iter().filter(|&&leg| branches[leg].is_one_bone()) {
            is_leg[leg] &= branches[leg].length > 0.7 * least;
        }
        // Nothing stands on two legs that are stretched out sideways.
        let is_splayed = |&leg: &usize| drop(&branches[leg]) < sprawl(&branches[leg]) * 0.4;
        if legs.len() == 2 && legs.iter().all(is_splayed) {
            is_leg.fill(false);
        }
        let carriers = legs.iter().filter(|&&leg| is_leg[leg] || kneeling.is_some());
        let carriers = carriers.map(|&leg| &branches[leg]);
        let score: f64 = carriers.clone().map(|leg| drop(leg) + sprawl(leg) * 0.4).sum();
        // Legs that trail along the floor carry nothing.
        let trail = |leg: &Branch| span(leg).dot(&up.cross(&mirror.normal)).abs();
        // Six feet or more do not meet one floor by chance.
        let least = longest.map_or(0.0, |leg| branches[leg].length * 0.6);
        let is_crowded =
            legs.iter().filter(|&&leg| is_leg[leg] && branches[leg].length > least).count() >= 6;
        let score =
            if is_crowded { score * 1.6 } else { score - carriers.map(trail).sum::<f64>() * 0.25 };
        // Nothing stands with its tail or its head far under the floor, as a bird would on the tips of its wings.
        let is_buried = |point: usize| {
            tree.deforms(point) == Some(true)
                && !tree.hints[point].is_extra
                && tree.at[point].dot(&up) < floor - 0.25 * least
        };
        let score = if (0..tree.at.len()).any(is_buried) { 0.4 * score } else { score };
        Self { up, is_leg, score, kneels: kneeling.is_some() }
    }

    /// Corrects which limbs are legs by how often the clips have each pair on the floor. The arms of an upright body stay
    /// arms, though it may crawl.
    pub fn heed_clips(&mut self, tree: &PointTree, branches: &[Branch], twins: &[usize]) {
        let legs: Vec<_> = (0..branches.len()).filter(|&index| self.is_leg[index]).collect();
        let Some(size) = legs.iter().map(|&leg| branches[leg].length).reduce(f64::max) else {
            return;
        };
        let bottoms = |model: &Model| -> Vec<f64> {
            let height = |&point: &usize| tree.at_in(model, point).dot(&self.up);
            branches
                .iter()
                .map(|it| it.path.iter().take(16).map(height).fold(f64::MAX, f64::min))
                .collect()
        };
        let lowest = |bottoms: &[f64]| bottoms.iter().copied().fold(f64::MAX, f64::min);
        let floors = [0.0, lowest(&bottoms(&tree.model))];
        let mut frames: Vec<_> = tree.evidence.motion.frames.iter().map(bottoms).collect();
        frames
            .retain(|it| floors.iter().any(|floor| (lowest(it) - floor).abs() < NEAR_FLOOR * size));
        if frames.len() < 3 || self.kneels {
            return;
        }
        let share = |own: usize, near: f64| {
            let is_down = |it: &&Vec<f64>| it[own].min(it[twins[own]]) - lowest(it) < near * size;
            frames.iter().filter(is_down).count() as f64 / frames.len() as f64
        };
        if legs.iter().all(|&leg| share(leg, BEARING) < 0.5) {
            return;
        }
        for (own, is_leg) in self.is_leg.iter_mut().enumerate() {
            let is_upright =
                || legs.iter().any(|&leg| is_above(tree, (branches, twins), [own, leg], self.up));
            let branch = &branches[own];
            let hangs =
                (branch.at(tree, 0.0) - branch.at(tree, 1.0)).dot(&self.up) > 0.3 * branch.length;
            let is_cloth = || {
                branch.is_one_bone()
                    || legs.iter().any(|&leg| is_named_beside(tree, branches, [leg, own]))
            };
            *is_leg = match *is_leg {
                true => share(own, BEARING) > 0.25,
                false => {
                    share(own, 0.5 * BEARING) > 0.6
                        && (hangs || legs.len() > 2)
                        && !is_upright()
                        && !is_cloth()
                }
            };
        }
    }
}

/// Whether one pair of limbs hangs from an upright trunk, above another.
fn is_above(
    tree: &PointTree,
    (branches, twins): (&[Branch], &[usize]),
    [own, other]: [usize; 2],
    up: Vector,
) -> bool {
    let girdle = |index: usize| {
        branches[index].at(tree, 0.0).lerp(&branches[twins[index]].at(tree, 0.0), 0.5)
    };
    let trunk = girdle(own) - girdle(other);
    trunk.dot(&up) > (trunk.norm() * 0.8).max(branches[own].length * 0.15)
}

/// Whether one branch is named as a leg, and hangs from the same joint as another that is named as nothing.
fn is_named_beside(tree: &PointTree, branches: &[Branch], pair: [usize; 2]) -> bool {
    let [named, other] = pair.map(|index| &branches[index]);
    tree.is_named_limb(named.path.iter().copied())
        && other.path.iter().all(|&joint| tree.hints[joint].part.is_none())
        && parent_of(tree, named) == parent_of(tree, other)
}

/// Picks the arms from the `others`, which are not legs. A skirt hangs from the hips, and hair and ears hang from well
/// above the arms, so they are left out.
pub(super) fn arms(
    tree: &PointTree,
    branches: &[Branch],
    mut others: Vec<usize>,
    legs: &[Limb],
) -> Vec<usize> {
    let shortest_leg = legs.iter().map(|leg| leg.size(tree)).reduce(f64::min);
    let least = shortest_leg.unwrap_or(0.0) * SHORTEST_ARM;
    let parent_of = |index: usize| parent_of(tree, &branches[index]);
    // A centaur's neck goes on above its arms. A stag's head ends at its antlers.
    let has_neck = |index: usize| {
        let is_neck = |&child: &usize| {
            tree.descent(child).nth(1).is_some() && branches.iter().all(|it| it.path[0] != child)
        };
        tree.children[parent_of(index)].iter().any(is_neck)
    };
    let is_named = |&index: &usize| tree.is_named_limb(branches[index].path.iter().copied());
    if others.iter().any(is_named) {
        others.retain(is_named);
    } else {
        others.retain(|&index| {
            branches[index].length > least && (legs.len() <= 2 || has_neck(index))
        });
    }
    // One bone may as well be an ear or a flap, so it is an arm only where there is no other, and a head is beside it.
    let are_all_one_bone = others.iter().all(|&index| branches[index].is_one_bone());
    others.retain(|&index| {
        let is_on_trunk =
            || tree.hints[parent_of(index)].part != Some(Part::Head) && has_neck(index);
        !branches[index].is_one_bone() || are_all_one_bone && legs.len() <= 2 && is_on_trunk()
    });
    let hips = tree.common_ancestor(legs.iter().map(Limb::root));
    if others.iter().any(|&index| Some(parent_of(index)) != hips) {
        others.retain(|&index| Some(parent_of(index)) != hips);
    }
    let is_above = |own: usize, other: usize| {
        tree.is_at_or_below(own, other) && tree.depths[own] > tree.depths[other] + 1
    };
    let is_lowest =
        |&own: &usize| !others.iter().any(|&it| is_above(parent_of(own), parent_of(it)));
    others.iter().copied().filter(is_lowest).collect()
}

fn parent_of(tree: &PointTree, branch: &Branch) -> usize {
    tree.parents[branch.path[0]].unwrap_or(branch.path[0])
}
