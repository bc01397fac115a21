//! Whether a replayed frame is the recorded one.

use ik::{Pose, Real, Report, Skeleton, record::format::Outcome};

use super::recorded_frame::Call;

/// A joint may be this share of its skeleton's size from where it was, and turned by these degrees.
pub(super) const DISTANCE: f64 = 0.002;
const DEGREES: f64 = 1.0;

/// How a frame that has been solved again differs from the recorded one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The joint that differs most.
    pub joint: usize,
    /// Its distance from where it was, in model units.
    pub distance: f64,
    /// The angle between its two local rotations.
    pub degrees: f64,
    /// Whether that is more than another build or machine may explain: 0.2% of the skeleton's size, or 1°.
    pub is_significant: bool,
    /// Whether the pose is the same to the bit, and it is the reason given for this joint's goal that differs.
    pub is_in_report: bool,
}

impl Difference {
    pub(super) fn in_report(joint: usize) -> Self {
        Self { joint, distance: 0.0, degrees: 0.0, is_significant: true, is_in_report: true }
    }
}

/// The first of the `tips` whose report has another reason than the recorded one.
pub(super) fn misreported<T: Real>(
    call: &Call,
    reports: &[Report<T>],
    tips: &[usize],
) -> Option<usize> {
    let mut pairs = call.outcomes.iter().zip(reports).zip(tips);
    pairs
        .find(|((recorded, report), _)| recorded.miss != Outcome::from(*report).miss)
        .map(|(_, &tip)| tip)
}

/// Two numbers that are both NaN are alike.
pub(super) fn are_alike<T: Real>(ours: &ik::Transform<T>, theirs: &ik::Transform<T>) -> bool {
    let alike = |ours: &[T], theirs: &[T]| {
        ours.iter().zip(theirs).all(|(a, b)| a == b || a.widen().is_nan() && b.widen().is_nan())
    };
    alike(ours.translation.as_slice(), theirs.translation.as_slice())
        && alike(ours.rotation.coords.as_slice(), theirs.rotation.coords.as_slice())
        && alike(ours.scale.as_slice(), theirs.scale.as_slice())
}

/// `None` if they are the same to the last bit.
pub(super) fn difference<T: Real>(
    skeleton: &Skeleton<T>,
    ours: &Pose<T>,
    theirs: &Pose<T>,
) -> Option<Difference> {
    let first = ours.iter().zip(theirs.iter()).position(|(a, b)| !are_alike(a, b))?;
    let [rest, here, there] = [&skeleton.rest_pose(), ours, theirs].map(|pose| {
        let mut model = Vec::new();
        skeleton.model_pose(pose, &mut model);
        model.iter().map(|joint| joint.position().map(T::widen)).collect::<Vec<_>>()
    });
    let size =
        rest.iter().map(|at| (at - rest[skeleton.parents_first()[0]]).norm()).fold(1e-30, f64::max);
    // What is not finite on one side only is as different as can be.
    let gap = |gap: f64, are_alike: bool| {
        if !gap.is_nan() {
            gap
        } else if are_alike {
            0.0
        } else {
            f64::INFINITY
        }
    };
    let of = |joint: usize| {
        let is_alike = are_alike(&ours[joint], &theirs[joint]);
        let [a, b] = [ours, theirs].map(|pose| pose[joint].rotation.coords.map(T::widen));
        let chord = (a - b).norm().min((a + b).norm());
        let degrees = gap(4.0 * (0.5 * chord).asin().to_degrees(), is_alike);
        let distance = gap((here[joint] - there[joint]).norm(), is_alike);
        let excess = (distance / (DISTANCE * size)).max(degrees / DEGREES);
        let is_significant = excess > 1.0;
        (excess, Difference { joint, distance, degrees, is_significant, is_in_report: false })
    };
    let worse = |worst: (f64, _), it: (f64, _)| if it.0 > worst.0 { it } else { worst };
    Some((0..ours.len()).map(of).fold(of(first), worse).1)
}
