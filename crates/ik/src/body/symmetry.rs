//! Finds limbs as the branches that come in mirrored pairs.

use alloc::{vec, vec::Vec};

use super::point_tree::{PointTree, Vector, snapped};

/// At most this many branches are looked at. A centipede has more, and is not detected.
const MOST_BRANCHES: usize = 48;
/// A limb is at least this share of the longest, unless its names say that it is one.
const SHORTEST: f64 = 0.12;
/// How far a captured body's left and right bones may differ, as a share of the limb.
const UNEVENNESS: f64 = 0.17;

/// The plane between left and right.
#[derive(Clone, Copy)]
pub(super) struct Mirror {
    pub point: Vector,
    pub normal: Vector,
}

impl Mirror {
    pub fn offset(&self, at: Vector) -> f64 {
        (at - self.point).dot(&self.normal)
    }

    fn reflect(&self, at: Vector) -> Vector {
        at - self.normal * 2.0 * self.offset(at)
    }
}

/// What may be a limb.
#[derive(Clone)]
pub(super) struct Branch {
    /// The longest way down, from where it leaves the trunk or its neighbours.
    pub path: Vec<usize>,
    pub length: f64,
    /// Whether another branch was in the same place, with nothing to tell which of them is the spare.
    pub has_spare: bool,
}

impl Branch {
    pub fn new(tree: &PointTree, path: Vec<usize>) -> Self {
        Self { length: tree.length(&path), path, has_spare: false }
    }

    /// The same branch without a tip that only shows how long a hand or a foot is.
    pub fn without_short_tip(&self, tree: &PointTree) -> Self {
        let (mut bones, last) =
            (self.path.windows(2).rev().map(|bone| tree.length(bone)), self.path.len() - 1);
        let [tip, lower, upper] = [(); 3].map(|()| bones.next().unwrap_or(0.0));
        let is_whole_without = lower.min(upper) > 0.6 * lower.max(upper);
        let most =
            bones.fold(lower.max(upper), f64::max) * if is_whole_without { 1.0 } else { 0.6 };
        let is_short = tree.tip(self.path[last]).is_some() && tip < most;
        Self::new(tree, self.path[..=last - usize::from(is_short)].into())
    }

    pub fn is_one_bone(&self) -> bool {
        self.path.len() == 2
    }

    /// The same branch without what lies beyond this length, such as a spear in one hand.
    fn cut_to(&self, tree: &PointTree, length: f64) -> Self {
        let reached = self.path.windows(2).scan(0.0, |sum, bone| {
            *sum += tree.length(bone);
            Some(*sum)
        });
        let bones = reached.take_while(|&sum| sum <= length).count();
        Self {
            has_spare: self.has_spare,
            ..Self::new(tree, self.path.iter().copied().take((bones + 1).max(3)).collect())
        }
    }

    /// Its place at a share of its length.
    pub fn at(&self, tree: &PointTree, share: f64) -> Vector {
        let mut left = self.length * share;
        for bone in self.path.windows(2) {
            let length = tree.distance(bone[0], bone[1]);
            if left < length {
                return tree.at[bone[0]].lerp(&tree.at[bone[1]], left / length);
            }
            left -= length;
        }
        tree.at[self.path[self.path.len() - 1]]
    }
}

/// Whether two siblings' bones match, as they do in any pose, for most of the shorter's length. What
/// they end in, such as a hand that holds something, may differ.
fn are_alike(tree: &PointTree, a: usize, b: usize) -> bool {
    let [first, second] = [a, b].map(|top| tree.descent(top).take(7).collect::<Vec<_>>());
    let bones =
        first.windows(2).zip(second.windows(2)).map(|(a, b)| (tree.length(a), tree.length(b)));
    let (shorter, longer) = (tree.below[a].min(tree.below[b]), tree.below[a].max(tree.below[b]));
    let (mut sum, mut difference) = (0.0, 0.0);
    let mut matches = bones.enumerate().map(|(place, (a, b))| {
        (sum, difference) = (sum + a.max(b), difference + (a - b).abs());
        // Branches that end very differently must match all the more closely.
        let leeway = if shorter > longer * 0.7 { UNEVENNESS } else { UNEVENNESS / 4.0 };
        (place >= 1 || first.len().max(second.len()) == 2)
            && difference < sum * leeway
            && (sum > shorter * 0.7 || place == 5)
    });
    matches.any(|matches| matches)
}

/// The branches that have a twin among their siblings, longest first, each with that twin.
fn twins(tree: &PointTree) -> Vec<(usize, usize)> {
    let mut twins = Vec::new();
    for siblings in tree.children.iter().filter(|children| children.len() > 1) {
        let siblings = &siblings[..siblings.len().min(MOST_BRANCHES)];
        for (place, &a) in siblings.iter().enumerate() {
            let alike = siblings[place + 1..].iter().filter(|&&b| are_alike(tree, a, b));
            twins.extend(alike.map(|&b| (a, b)));
        }
    }
    let length = |&(a, b): &(usize, usize)| tree.below[a].min(tree.below[b]);
    twins.sort_by(|a, b| length(b).total_cmp(&length(a)));
    let least = twins.first().map_or(0.0, |longest| length(longest) * SHORTEST);
    twins.retain(|twin| length(twin) >= least || tree.is_named_limb(tree.descent(twin.0)));
    twins.truncate(MOST_BRANCHES * 4);
    twins
}

/// Finds the plane of symmetry, and the branches to either side of it.
pub(super) fn limbs(tree: &PointTree) -> Option<(Mirror, Vec<Branch>)> {
    let twins = twins(tree);
    let mut tops: Vec<usize> = twins.iter().flat_map(|&(a, b)| [a, b]).collect();
    tops.sort_unstable();
    tops.dedup();
    // The upper part of a limb stays near its place as the limb moves.
    let marks = |top: usize| {
        let branch = Branch::new(tree, tree.descent(top).collect());
        [0.0, 0.15, 0.4].map(|share| branch.at(tree, share))
    };
    let marked: Vec<_> = tops.iter().map(|&top| (marks(top), tree.below[top])).collect();
    let fit = |mirror: &Mirror| -> f64 {
        let gap = |a: &[Vector; 3], b: &[Vector; 3]| {
            (0..3).map(|mark| (mirror.reflect(a[mark]) - b[mark]).norm()).sum::<f64>()
        };
        let fits = marked.iter().enumerate().map(|(own, (marks, length))| {
            let others = marked.iter().enumerate().filter(|&(other, _)| other != own);
            let nearest = others.map(|(_, other)| gap(marks, &other.0)).fold(f64::MAX, f64::min);
            length / (1.0 + nearest * 4.0 / length)
        });
        fits.sum()
    };
    let mirrors = twins.iter().filter_map(|&(a, b)| {
        let mut level = tree.descent(a).zip(tree.descent(b));
        let (a, b) =
            level.find(|&(one, other)| tree.distance(one, other) > tree.below[a] * 0.06)?;
        let normal = snapped((tree.at[a] - tree.at[b]).normalize());
        Some(Mirror { point: tree.at[a].lerp(&tree.at[b], 0.5), normal })
    });
    let (mirror, _) =
        mirrors.map(|mirror| (mirror, fit(&mirror))).max_by(|a, b| a.1.total_cmp(&b.1))?;

    // A pair parts to either side of the plane. A neck and a tail may be alike and not part, and so may a spine and a leg.
    let is_across = |&&(a, b): &&(usize, usize)| {
        let fork = tree.at[tree.parents[a].unwrap_or(a)];
        let level = tree.descent(a).zip(tree.descent(b)).take(4);
        let mut ways = level.map(|(a, b)| [tree.at[a] - fork, tree.at[b] - fork]);
        let across = |way: Vector| way.dot(&mirror.normal).abs();
        let parted = ways.find(|[one, other]| across(one - other) > tree.below[a] * 0.05);
        // The plane may be a little off, so two that are just as far from their fork count too.
        parted.is_some_and(|[one, other]| {
            across(one + other) < 0.8 * across(one - other)
                || (one.norm() - other.norm()).abs() < 0.02 * one.norm()
        })
    };
    let paired: Vec<usize> = twins.iter().filter(is_across).flat_map(|&(a, b)| [a, b]).collect();
    tops.retain(|top| {
        paired.contains(top)
            && !paired.iter().any(|upper| upper != top && tree.is_at_or_below(*top, *upper))
    });
    let mut branches: Vec<_> = tops.into_iter().flat_map(|top| split(tree, top)).collect();
    let is_aside = |branch: &Branch| {
        let offsets = [0.0, 0.15, 0.4].map(|share| mirror.offset(branch.at(tree, share)));
        offsets.iter().any(|offset| offset.abs() > branch.length * 0.02)
    };
    branches
        .retain(|branch| branch.path.len() >= 2 && is_aside(branch) && !doubles_back(tree, branch));
    // Controls come in pairs too, so one bone needs some sign that it is a limb.
    let are_all_there_is = branches.iter().all(Branch::is_one_bone);
    let is_likely =
        |top: usize| tree.deforms(top).unwrap_or(are_all_there_is || tree.hints[top].is_limb);
    branches.retain(|branch| !branch.is_one_bone() || is_likely(branch.path[0]));
    branches.sort_by(|a, b| b.length.total_cmp(&a.length));
    let least = branches.first()?.length * SHORTEST;
    branches
        .retain(|branch| branch.length >= least || tree.is_named_limb(branch.path.iter().copied()));
    branches.truncate(3 * MOST_BRANCHES);
    let mut branches = without_spares(tree, branches);
    branches.truncate(MOST_BRANCHES);
    let partners = partners(tree, &mirror, &branches);
    let paired =
        (0..branches.len()).filter(|&own| partners[own] != own && partners[partners[own]] == own);
    let cut = |own: usize| branches[own].cut_to(tree, branches[partners[own]].length * 1.2);
    Some((mirror, paired.map(cut).collect()))
}

/// Keeps one of the branches that lie in one place, as a limb's IK and FK chains do. It is the first that the clips move.
fn without_spares(tree: &PointTree, branches: Vec<Branch>) -> Vec<Branch> {
    let moves =
        |branch: &Branch| branch.path.iter().any(|&joint| tree.evidence.motion.rotates(joint));
    let mut kept = Vec::<Branch>::new();
    for branch in branches {
        let shares_joints = |other: &&mut Branch| {
            let is_shared = |&&joint: &&usize| {
                other.path.iter().take(8).any(|&it| tree.distance(it, joint) < 0.01 * branch.length)
            };
            let shared: Vec<_> = branch.path.iter().take(8).filter(is_shared).copied().collect();
            shared.len() >= 3 && tree.length(&shared) > 0.6 * branch.length
        };
        match kept.iter_mut().find(shares_joints) {
            None => kept.push(branch),
            Some(other) if moves(&branch) && !moves(other) => *other = branch,
            Some(other) => other.has_spare |= moves(other) == moves(&branch),
        }
    }
    kept
}

/// Splits a branch that holds several limbs, as when one side's legs hang from a joint of their own. A hand forks too,
/// but late.
fn split(tree: &PointTree, top: usize) -> Vec<Branch> {
    let (mut waiting, mut branches) = (vec![top], Vec::new());
    while let Some(top) = waiting.pop() {
        let limbs_at = |joint: usize| -> Vec<usize> {
            let is_long = |&&child: &&usize| {
                tree.below[child] > tree.below[top] * 0.45 && tree.descent(child).nth(2).is_some()
            };
            tree.children[joint].iter().filter(is_long).copied().collect()
        };
        match tree.descent(top).map(limbs_at).find(|limbs| limbs.len() > 1) {
            Some(limbs) => waiting.extend(limbs),
            None => branches.push(Branch::new(tree, tree.descent(top).collect())),
        }
    }
    branches
}

/// For each branch, the one whose top is nearest to its mirror image, or else itself.
pub(super) fn partners(tree: &PointTree, mirror: &Mirror, branches: &[Branch]) -> Vec<usize> {
    let near_top =
        |branch: &Branch, other: f64| branch.at(tree, 0.15 * (other / branch.length).min(1.0));
    let twin = |own: usize| {
        let common_ancestor = |other: usize| {
            tree.common_ancestor([own, other].into_iter().map(|it| branches[it].path[0]))
                .map_or(0, |joint| tree.depths[joint])
        };

        let unlike = |other: &usize| {
            let from = near_top(&branches[own], branches[*other].length);
            let gap = near_top(&branches[*other], branches[own].length) - from;
            (gap + mirror.normal * 2.0 * mirror.offset(from)).norm()
                - common_ancestor(*other) as f64 * branches[own].length * 0.05
        };
        let others = (0..branches.len()).filter(|&other| other != own);
        others.min_by(|a, b| unlike(a).total_cmp(&unlike(b))).unwrap_or(own)
    };
    (0..branches.len()).map(twin).collect()
}

/// An animator's foot controls run from toe to heel and back, as no limb does.
fn doubles_back(tree: &PointTree, branch: &Branch) -> bool {
    let bones = branch.path.windows(2).map(|bone| tree.at[bone[1]] - tree.at[bone[0]]);
    let bones: Vec<_> = bones.filter(|bone| bone.norm() > branch.length * 0.1).take(3).collect();
    bones.windows(2).any(|pair| pair[0].angle(&pair[1]) > 150_f64.to_radians())
}
