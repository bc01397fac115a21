//! Picks a limb's hip, knee and ankle, or shoulder, elbow and wrist, from among its joints.

use alloc::vec::Vec;

use nalgebra::ComplexField;

use super::{
    Limb, Side,
    loose::{self, Loose},
    names::Part,
    point_tree::{PointTree, Vector},
    symmetry::{Branch, Mirror},
};

/// Only the first so many joints of a branch are looked at.
const MOST_JOINTS: usize = 14;

/// The indices in a branch's path of a limb's root, middle and end, and whether others are nearly as likely.
type LimbJoints = ([usize; 3], bool);

/// The limb on a branch, and whether other joints are nearly as likely.
pub(super) fn choose(
    tree: &PointTree,
    mirror: &Mirror,
    pair: [&Branch; 2],
    [is_leg, is_animal]: [bool; 2],
) -> (Limb, bool) {
    let [branch, partner] = &pair.map(|it| it.without_short_tip(tree));
    let path = &branch.path;
    let loose = (2..path.len()).find(|&place| tree.loose.iter().any(|it| it.joint == path[place]));
    let (places, is_close) = match (of_one_bone(tree, branch), loose) {
        (Some(found), None) => found,
        // A loose joint is the end, whatever hangs from it.
        (_, Some(end)) => {
            let [root, mid, _] = of_animal(tree, mirror, &Branch::new(tree, path[..=end].into()));
            (
                [root, mid, end],
                loose::is_guess(tree, Loose { joint: path[end], carrier: path[end - 1] }),
            )
        }
        _ if is_animal => (of_animal(tree, mirror, branch), false),
        _ => of_biped(tree, mirror, branch, partner),
    };
    let places =
        if is_leg && loose.is_none() { with_short_foot(tree, path, places) } else { places };
    (Limb::on(tree, branch, places, is_leg), is_close)
}

/// A branch is one bone if that is all of it, or all but a short hip or foot.
fn of_one_bone(tree: &PointTree, branch: &Branch) -> Option<LimbJoints> {
    let path = &branch.path;
    let root =
        (0..path.len() - 1).find(|&it| tree.length(&path[it..=it + 1]) > 0.72 * branch.length)?;
    let end = tree.hints[path[root + 1]];
    // With no skin to go by, its last joint may be a knee whose shin has no end.
    let is_sure = tree.evidence.skin.is_some() && end.part != Some(Part::Lower)
        || end.is_tip
        || end.part == Some(Part::End);
    (path.len() <= 3).then_some(([root, root, root + 1], !is_sure))
}

/// A leg's two bones have to do its reaching. Where names would leave it a foot that is nearly as long, as on a bird,
/// its ankle is one joint lower. So is the rest of it, if its first bone is the shortest.
fn with_short_foot(tree: &PointTree, path: &[usize], [root, mid, end]: [usize; 3]) -> [usize; 3] {
    let bone = |from: usize, to: usize| tree.distance(path[from], path[to]);
    let has_toe = path.get(end + 2).is_some_and(|&it| tree.tip(it).is_none());
    if root == mid || !has_toe || bone(end, end + 1) < 0.6 * (bone(root, mid) + bone(mid, end)) {
        [root, mid, end]
    } else if bone(root, mid) < bone(mid, end) {
        [mid, end, end + 1]
    } else {
        [root, mid, end + 1]
    }
}

/// A person's limb is two long bones of like length, with little above and below them.
/// Its partner has an equal say, so that left and right agree.
fn of_biped(tree: &PointTree, mirror: &Mirror, branch: &Branch, partner: &Branch) -> LimbJoints {
    let path = &branch.path[..branch.path.len().min(MOST_JOINTS)];
    let named = |part| path.iter().position(|&joint| tree.hints[joint].part == Some(part));
    if let [Some(root), Some(mid), Some(end)] = [Part::Upper, Part::Lower, Part::End].map(named) {
        // A bird's leg has three long bones, so names that agree and are in proportion settle it.
        let [upper, lower] = [root, end].map(|far| tree.distance(path[mid], path[far]));
        let are_alike = upper.min(lower) > upper.max(lower) * 0.35;
        if root < mid && mid < end && are_alike && upper + lower > branch.length * 0.4 {
            return ([root, mid, end], false);
        }
    }
    let triples = (0..path.len()).flat_map(|root| {
        (root + 1..path.len())
            .flat_map(move |mid| (mid + 1..path.len()).map(move |end| [root, mid, end]))
    });
    let shared = |places: [usize; 3]| {
        let other = if places[2] < partner.path.len() { partner } else { branch };
        f64::midpoint(score(tree, mirror, branch, places), score(tree, mirror, other, places))
    };
    let mut rated: Vec<_> = triples.map(|places| (places, shared(places))).collect();
    rated.retain(|(_, score)| score.is_finite());
    rated.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(best, score)) = rated.first() else { return ([0, 1, 2], true) };
    let is_elsewhere = |places: &[usize; 3]| {
        (0..3).any(|bend| tree.distance(path[places[bend]], path[best[bend]]) > branch.length * 0.1)
    };
    let ends_early = named(Part::Lower) == Some(best[2]);
    let has_rival =
        rated.iter().any(|(places, other)| score - other < 0.04 && is_elsewhere(places));
    (best, ends_early || has_rival)
}

fn score(tree: &PointTree, mirror: &Mirror, branch: &Branch, [root, mid, end]: [usize; 3]) -> f64 {
    let (path, total) = (&branch.path, branch.length);
    let part = |place: usize| tree.hints[path[place]].part;
    let (upper, lower) =
        (tree.distance(path[root], path[mid]), tree.distance(path[mid], path[end]));
    let mut score =
        (upper + lower) / total - 0.6 * (ComplexField::ln(upper / lower).abs() - 0.25).max(0.0);

    // Joints inside a bone are twist bones, or a robot's further axes.
    score -= (tree.length(&path[root..=end]) - upper - lower) / total * 2.0;
    for (head, tail) in [(root, mid), (mid, end)] {
        let is_expected = |inner: usize| {
            tree.hints[path[inner]].is_twist || part(inner).is_some() && part(inner) == part(head)
        };
        score -=
            (head + 1..tail).map(|inner| if is_expected(inner) { 0.03 } else { 0.2 }).sum::<f64>();
    }
    for (head, tail) in [(root, mid), (mid, end)] {
        let [from, to] = [head, tail].map(|place| tree.at[path[place]]);
        let is_kink = |&inner: &usize| {
            !tree.is_hinge[inner]
                && (tree.at[inner] - from).cross(&(to - from)).norm()
                    > (to - from).norm_squared() * 0.12
        };
        score -= if path[head + 1..tail].iter().any(is_kink) { 0.3 } else { 0.0 };
    }
    // Twist bones divide bones that are alike. Where they are not, the joint inside is the real bend.
    score -= if end - root > 2 && upper.max(lower) > 1.5 * upper.min(lower) { 0.2 } else { 0.0 };
    // A hand or a foot moves the mesh, and a joint that only marks an end does not.
    score -= if tree.holds_skin(path[end]) == Some(false) { 0.25 } else { 0.0 };
    let above = tree.length(&path[..=root]);
    for (rest, bone) in [(above, upper), (total - tree.length(&path[..=end]), lower)] {
        score -= if rest > bone * 0.95 { 0.6 * rest / total } else { 0.0 };
    }
    // A clavicle starts by the spine, and fingers fork below the wrist.
    score -= 0.3 * (1.0 - mirror.offset(tree.at[path[root]]).abs() / (0.07 * total)).max(0.0);
    let forks = |&joint: &usize| {
        tree.children[joint].iter().filter(|&&child| !tree.children[child].is_empty()).count() > 1
    };
    score -= if path[mid..end].iter().any(forks) { 0.3 } else { 0.0 };

    let is_first = |place: usize, wanted: Part| {
        (0..path.len()).find(|&it| part(it) == Some(wanted)) == Some(place)
    };
    let named = [
        (root, Part::Upper, 0.3),
        (root, Part::Girdle, 0.1),
        (root, Part::Clavicle, -0.3),
        (mid, Part::Lower, 0.3),
        (end, Part::End, 0.3),
    ];
    let fitting = named.into_iter().filter(|&(place, part, _)| is_first(place, part));
    score + fitting.map(|(.., worth)| worth).sum::<f64>()
}

/// An animal's leg may have any number of long bones. It runs from the first of them to the last.
fn of_animal(tree: &PointTree, mirror: &Mirror, branch: &Branch) -> [usize; 3] {
    let (path, last) = (&branch.path, branch.path.len() - 1);
    let bone = |place: usize| tree.distance(path[place], path[place + 1]);
    let longest = (0..last).map(bone).fold(0.0, f64::max);
    let named = |wanted: Part, mut places: core::ops::Range<usize>| {
        places.find(|&it| tree.hints[path[it]].part == Some(wanted))
    };
    let is_root = |&place: &usize| {
        let is_aside = mirror.offset(tree.at[path[place]]).abs() > branch.length * 0.04;
        let is_clavicle = tree.hints[path[place]].part == Some(Part::Clavicle);
        is_aside && bone(place) > longest * 0.3 && !is_clavicle
    };
    let root = named(Part::Upper, 0..last - 1).or((0..last - 1).find(is_root)).unwrap_or(0);
    let is_bend = |&place: &usize| {
        !tree.hints[path[place]].is_twist && tree.distance(path[root], path[place]) > longest * 0.2
    };
    let mid =
        named(Part::Lower, root + 1..last).or((root + 1..last).find(is_bend)).unwrap_or(root + 1);
    let end = named(Part::End, mid + 1..last + 1)
        .or((mid + 1..=last).rfind(|&place| bone(place - 1) > longest * 0.5))
        .unwrap_or(mid + 1);
    [root, mid, end]
}

impl Limb {
    /// The limb whose root, middle and end have these indices in a branch's path.
    fn on(
        tree: &PointTree,
        branch: &Branch,
        [mut root, mid, mut end]: [usize; 3],
        is_leg: bool,
    ) -> Self {
        let path = &branch.path;
        // A robot's hip or wrist is several hinges in a row.
        let is_one_joint = |pair: &[usize]| {
            pair.iter().all(|&it| tree.is_hinge[it]) && tree.length(pair) < branch.length * 0.25
        };
        root -= path[..=root].windows(2).rev().take_while(|pair| is_one_joint(pair)).count();
        end += path[end..].windows(2).take_while(|pair| is_one_joint(pair)).count();
        let is_apart = |&place: &usize| {
            is_leg
                && tree.tip(path[place]).is_none()
                && tree.distance(path[end], path[place]) > branch.length * 0.02
        };
        let beyond = || (end + 1..path.len()).filter(is_apart);
        let named = beyond().find(|&place| tree.hints[path[place]].part == Some(Part::Toe));
        let toe = named.or(beyond().next());
        let mut joints = path[root..=toe.unwrap_or(end)].to_vec();
        joints.retain(|&joint| tree.tip(joint).is_none());
        let (end, offset) = tree.tip(path[end]).unwrap_or((path[end], Vector::zeros()));
        let (root, mid, toe) = (path[root], path[mid], toe.map(|toe| path[toe]));
        Self { joints, root, mid, end, toe, offset, sole: None, hinge: None, side: Side::Left }
    }

    /// Its joints, and its tip if it ends at one.
    pub(super) fn points(&self, tree: &PointTree) -> Vec<usize> {
        let tip = tree.children[self.end].iter().find(|&&it| tree.tip(it).is_some());
        self.joints.iter().chain(tip.filter(|_| self.offset != Vector::zeros())).copied().collect()
    }

    /// Its length along all its bones.
    pub(super) fn size(&self, tree: &PointTree) -> f64 {
        tree.length(&self.points(tree))
    }
}
