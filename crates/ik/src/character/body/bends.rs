//! Picks a limb's hip, knee and ankle, or shoulder, elbow and wrist, from among its joints.

use alloc::vec::Vec;

use nalgebra::ComplexField;

use super::{
    shape::Shape,
    symmetry::{Branch, Mirror},
    words::Part,
};

/// Only the first so many joints of a branch are looked at.
const MOST_JOINTS: usize = 14;

/// The indices in a branch's path of a limb's root, middle and end, and whether others are nearly as likely.
pub(super) type Bends = ([usize; 3], bool);

/// A person's limb is two long bones of like length, with little above and below them.
/// Its partner has an equal say, so that left and right agree.
pub(super) fn of_biped(shape: &Shape, mirror: &Mirror, branch: &Branch, partner: &Branch) -> Bends {
    let path = &branch.path[..branch.path.len().min(MOST_JOINTS)];
    let named = |part| path.iter().position(|&joint| shape.meanings[joint].part == Some(part));
    if let [Some(root), Some(mid), Some(end)] = [Part::Upper, Part::Lower, Part::End].map(named) {
        // A bird's leg has three long bones, so names that agree and are in proportion settle it.
        let [upper, lower] = [root, end].map(|far| shape.distance(path[mid], path[far]));
        if root < mid
            && mid < end
            && upper.min(lower) > upper.max(lower) * 0.35
            && upper + lower > branch.length * 0.4
        {
            return ([root, mid, end], false);
        }
    }
    let triples = (0..path.len()).flat_map(|root| {
        (root + 1..path.len())
            .flat_map(move |mid| (mid + 1..path.len()).map(move |end| [root, mid, end]))
    });
    let shared = |places: [usize; 3]| {
        let other = if places[2] < partner.path.len() { partner } else { branch };
        f64::midpoint(merit(shape, mirror, branch, places), merit(shape, mirror, other, places))
    };
    let mut rated: Vec<_> = triples
        .map(|places| (places, shared(places)))
        .filter(|(_, merit)| merit.is_finite())
        .collect();
    rated.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(best, merit)) = rated.first() else { return ([0, 1, 2], true) };
    let is_elsewhere = |places: &[usize; 3]| {
        (0..3)
            .any(|bend| shape.distance(path[places[bend]], path[best[bend]]) > branch.length * 0.1)
    };
    let ends_early = named(Part::Lower) == Some(best[2]);
    (
        best,
        ends_early
            || rated.iter().any(|(places, other)| merit - other < 0.04 && is_elsewhere(places)),
    )
}

fn merit(shape: &Shape, mirror: &Mirror, branch: &Branch, [root, mid, end]: [usize; 3]) -> f64 {
    let (path, total) = (&branch.path, branch.length);
    let part = |place: usize| shape.meanings[path[place]].part;
    let (upper, lower) =
        (shape.distance(path[root], path[mid]), shape.distance(path[mid], path[end]));
    let mut merit =
        (upper + lower) / total - 0.6 * (ComplexField::ln(upper / lower).abs() - 0.25).max(0.0);

    // Joints inside a bone are twist bones, or a robot's further axes.
    merit -= (shape.length(&path[root..=end]) - upper - lower) / total * 2.0;
    for (head, tail) in [(root, mid), (mid, end)] {
        let is_expected = |inner: usize| {
            shape.meanings[path[inner]].is_twist
                || part(inner).is_some() && part(inner) == part(head)
        };
        merit -=
            (head + 1..tail).map(|inner| if is_expected(inner) { 0.03 } else { 0.2 }).sum::<f64>();
    }
    for (head, tail) in [(root, mid), (mid, end)] {
        let [from, to] = [head, tail].map(|place| shape.at[path[place]]);
        let is_kink = |&inner: &usize| {
            !shape.is_hinge[inner]
                && (shape.at[inner] - from).cross(&(to - from)).norm()
                    > (to - from).norm_squared() * 0.12
        };
        merit -= if path[head + 1..tail].iter().any(is_kink) { 0.3 } else { 0.0 };
    }
    let above = shape.length(&path[..=root]);
    for (rest, bone) in [(above, upper), (total - shape.length(&path[..=end]), lower)] {
        merit -= if rest > bone * 0.95 { 0.6 * rest / total } else { 0.0 };
    }
    // A clavicle starts by the spine, and fingers fork below the wrist.
    merit -= 0.3 * (1.0 - mirror.offset(shape.at[path[root]]).abs() / (0.07 * total)).max(0.0);
    let forks = |&joint: &usize| {
        shape.children[joint].iter().filter(|&&child| !shape.children[child].is_empty()).count() > 1
    };
    merit -= if path[mid..end].iter().any(forks) { 0.3 } else { 0.0 };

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
    merit
        + named
            .into_iter()
            .filter(|&(place, part, _)| is_first(place, part))
            .map(|(.., worth)| worth)
            .sum::<f64>()
}

/// An animal's leg may have any number of long bones. It runs from the first of them to the last.
pub(super) fn of_animal(shape: &Shape, mirror: &Mirror, branch: &Branch) -> [usize; 3] {
    let (path, last) = (&branch.path, branch.path.len() - 1);
    let bone = |place: usize| shape.distance(path[place], path[place + 1]);
    let longest = (0..last).map(bone).fold(0.0, f64::max);
    let named = |wanted: Part, mut places: core::ops::Range<usize>| {
        places.find(|&it| shape.meanings[path[it]].part == Some(wanted))
    };
    let is_root = |&place: &usize| {
        let is_aside = mirror.offset(shape.at[path[place]]).abs() > branch.length * 0.04;
        is_aside
            && bone(place) > longest * 0.3
            && shape.meanings[path[place]].part != Some(Part::Clavicle)
    };
    let root = named(Part::Upper, 0..last - 1).or((0..last - 1).find(is_root)).unwrap_or(0);
    let is_bend = |&place: &usize| {
        !shape.meanings[path[place]].is_twist
            && shape.distance(path[root], path[place]) > longest * 0.2
    };
    let mid =
        named(Part::Lower, root + 1..last).or((root + 1..last).find(is_bend)).unwrap_or(root + 1);
    let end = named(Part::End, mid + 1..last + 1)
        .or((mid + 1..=last).rfind(|&place| bone(place - 1) > longest * 0.5))
        .unwrap_or(mid + 1);
    [root, mid, end]
}
