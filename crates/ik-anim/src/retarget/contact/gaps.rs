//! Measures how far a character is from each contact that it could make.

use super::{
    hands::{self, Beside},
    support,
};
use crate::retarget::{posed::Posed, transfer::Transfer};

/// A foot is on the floor below this height.
const DOWN: f64 = 0.02;
/// A contact is kept if the target's gap is at most this much wider than the source's.
const KEPT: f64 = 0.05;

/// How many of the source's contacts the target has in this frame, and how many there are: of feet, knees and hands with the
/// floor, of hands with the body, and of one hand with the other.
pub(in crate::retarget) fn count_kept(transfer: &Transfer) -> [usize; 2] {
    let (Transfer { source, target, arms, .. }, mut counts) = (transfer, [0, 0]);
    let mut add = |[theirs, ours]: [f64; 2], touching: f64| {
        if theirs < touching {
            counts = [counts[0] + usize::from(ours < theirs.max(0.0) + KEPT), counts[1] + 1];
        }
    };
    let both = |gap: &dyn Fn(&Posed, usize) -> f64| [gap(source, 0), gap(target, 1)];
    for leg in 0..source.legs().len() {
        add(both(&|it, _| it.clearance(leg)), DOWN);
        add(both(&|it, _| it.at(it.limbs[leg].mid).y), support::KNEELING[0]);
    }
    let Some(shapes) = source.shape.as_ref().zip(target.shape.as_ref()) else { return counts };
    let shapes = [shapes.0, shapes.1];
    let wrist = |it: &Posed, arm: usize| it.at(it.limbs[arm].end);
    for arm in arms {
        add(
            both(&|it, side| wrist(it, arm[side]).y - shapes[side].arm),
            support::LEANING[0] - shapes[0].arm,
        );
        let from_body = |it: &Posed, side: usize| {
            let gap = |part| Beside::new(it, shapes[side], part, wrist(it, arm[side])).gap;
            shapes[side].parts().map(gap).fold(f64::MAX, f64::min) / it.limbs[arm[side]].length
        };
        if hands::may_touch(source, shapes[0], &source.limbs[arm[0]]) == 1.0 {
            add(both(&from_body), hands::touching(shapes[0])[0]);
        }
    }
    if let [left, right] = arms[..] {
        let apart = |it: &Posed, side: usize| {
            (wrist(it, left[side]) - wrist(it, right[side])).norm() / it.limbs[left[side]].length
        };
        add(both(&apart), hands::MEETING[0]);
    }
    counts
}
