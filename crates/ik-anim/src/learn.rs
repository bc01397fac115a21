//! Finds the limits that a skeleton's clips keep within.

use std::{f64::consts::TAU, ops::RangeInclusive};

use ik::{
    Limit, Real, Skeleton, Transform,
    nalgebra::{Matrix3, UnitQuaternion, Vector3},
};

use crate::{Channel, Clip};

type Vector = Vector3<f64>;
type Rotation = UnitQuaternion<f64>;

/// Degrees of room beyond the clips, for rounding and for what lies between samples.
const MARGIN: f64 = 1.0;
/// Degrees off its axis that a hinge may be: no more than rounding.
const HINGE_PLAY: f64 = 0.04;
/// A joint that strays from an axis by less than this share of its angle about it is nearly a hinge.
const NEAR_HINGE: f64 = 0.2;
/// Degrees between the samples taken from one key to the next.
const FINEST_STEP: f64 = 2.0;

/// For each joint, the tightest simple limit that holds all of every clip, between keys too.
///
/// A joint that turns about one axis gets a hinge. One that nearly does gets a narrow ball about that
/// axis, whose twist is the hinge's range. Others get a cone around their bone. Joints at the top that
/// travel are free, and one that never leaves its rest pose is fixed.
pub fn learn_limits<T: Real>(skeleton: &Skeleton<T>, clips: &[Clip<T>]) -> Vec<Limit<T>> {
    let joints = skeleton.joints();
    let (mut channels, mut bones) =
        (vec![Vec::new(); joints.len()], vec![Vector::zeros(); joints.len()]);
    let tracks: Vec<_> = clips.iter().map(Clip::channels).collect();
    for (index, own) in tracks.iter().enumerate() {
        for (joint, channel) in own.iter().filter(|(joint, _)| *joint < joints.len()) {
            channels[*joint].push((index, channel));
        }
    }
    let mut children = vec![0; joints.len()];
    for joint in joints {
        let Some(parent) = joint.parent() else { continue };
        let bone = joint.rest().translation.map(T::widen);
        bones[parent] = if bone.norm() > bones[parent].norm() { bone } else { bones[parent] };
        children[parent] += 1;
    }

    let (mut limits, mut may_travel) = (vec![Limit::Fixed; joints.len()], vec![true; joints.len()]);
    for &index in skeleton.parents_first() {
        let rest = joints[index].rest();
        // From the first fork down, the body travels as one.
        may_travel[index] = joints[index].parent().is_none_or(|parent| {
            may_travel[parent] && (children[parent] == 1 || limits[parent] != Limit::Free)
        });
        let (own, bone) = (&channels[index], bones[index]);
        let moves = |(_, channel): &(_, &Channel<T>)| travels(channel, rest, bone.norm());
        if may_travel[index] && children[index] > 0 && own.iter().any(moves) {
            limits[index] = Limit::Free;
            continue;
        }
        let rotating =
            own.iter().filter(|it| matches!(it.1, Channel::Rotation(_) | Channel::RawRotation(_)));
        let mut motions: Vec<_> = rotating.clone().flat_map(|(_, it)| motions(it, rest)).collect();
        let mut animated: Vec<_> = rotating.map(|(clip, _)| clip).collect();
        animated.dedup();
        motions.extend((animated.len() < clips.len()).then(Rotation::identity));
        limits[index] = fit(&motions, bone.component_mul(&rest.scale.map(T::widen)));
    }
    limits
}

fn travels<T: Real>(channel: &Channel<T>, rest: &Transform<T>, bone: f64) -> bool {
    let Channel::Translation(track) = channel else { return false };
    let (first, size) = (track.sample(T::zero()), bone.max(rest.translation.norm().widen()));
    track.times().iter().any(|&time| (track.sample(time) - first).norm().widen() > size * 0.01)
}

/// Rotations from rest, at each key and often enough between.
fn motions<T: Real>(channel: &Channel<T>, rest: &Transform<T>) -> Vec<Rotation> {
    let at = |seconds: T| {
        let mut local = *rest;
        channel.sample(seconds, &mut local);
        rest.cast::<f64>().rotation.inverse() * local.cast::<f64>().rotation
    };
    let mut motions = vec![at(channel.times()[0])];
    for span in channel.times().windows(2) {
        let angle = at(span[1]).angle_to(&motions[motions.len() - 1]).to_degrees();
        // A cubic can stray far between keys that are alike.
        let least = if matches!(channel, Channel::RawRotation(_)) { 32.0 } else { 1.0 };
        let parts = (angle / FINEST_STEP).ceil().max(least);
        let time = |part: u32| span[0] + (span[1] - span[0]) * T::of(f64::from(part) / parts);
        motions.extend((1..=parts as u32).map(time).map(at));
    }
    motions
}

fn fit<T: Real>(motions: &[Rotation], bone: Vector) -> Limit<T> {
    let largest =
        motions.iter().map(|it| it.imag().norm()).fold(0.0, f64::max).min(1.0).asin() * 2.0;
    if largest.to_degrees() < HINGE_PLAY {
        return Limit::Fixed;
    }
    let narrow = |vector: Vector| vector.map(|it| T::of((it * 1e6).round() / 1e6));
    let spread: Matrix3<f64> = motions.iter().map(|it| it.imag() * it.imag().transpose()).sum();
    let eigen = spread.symmetric_eigen();
    let mut axis: Vector = eigen.eigenvectors.column(eigen.eigenvalues.imax()).into();
    // Point the axis so that the joint bends the positive way.
    axis *= motions.iter().map(|it| it.imag().dot(&axis) * it.w).sum::<f64>().signum();
    let (swing, twist) = (widest_swing(motions, axis, axis), twist_range(motions, axis, axis));
    if swing.to_degrees() < HINGE_PLAY {
        return Limit::hinge(narrow(axis), span(twist));
    }
    let axis = match bone.try_normalize(0.0) {
        Some(bone) if swing > (twist[1] - twist[0]) * NEAR_HINGE => bone,
        _ => axis,
    };
    let centre = cone_centre(motions, axis);
    let swing = (widest_swing(motions, axis, centre).to_degrees() + MARGIN).ceil().min(180.0);
    // Toward half a turn of swing, a small move changes the twist by any amount.
    let twist = if swing > 150.0 { [0.0, TAU] } else { twist_range(motions, axis, centre) };
    Limit::ball(narrow(axis), T::of(swing.to_radians()), span(twist)).centred_on(narrow(centre))
}

/// Widens a range by the margin, to whole degrees.
fn span<T: Real>([low, high]: [f64; 2]) -> RangeInclusive<T> {
    let (low, high) = ((low.to_degrees() - MARGIN).floor(), (high.to_degrees() + MARGIN).ceil());
    let [low, high] = if high - low >= 360.0 { [-180.0, 180.0] } else { [low, high] };
    T::of(low.to_radians())..=T::of(high.to_radians())
}

fn widest_swing(motions: &[Rotation], axis: Vector, centre: Vector) -> f64 {
    let chord = motions.iter().map(|motion| (motion * axis - centre).norm()).fold(0.0, f64::max);
    (chord / 2.0).min(1.0).asin() * 2.0
}

/// Near the middle of the smallest cone, by stepping ever less far toward the farthest direction.
fn cone_centre(motions: &[Rotation], axis: Vector) -> Vector {
    let directions: Vec<Vector> =
        motions.iter().step_by(motions.len() / 4000 + 1).map(|motion| motion * axis).collect();
    let mut centre = directions[0];
    for round in 2..100 {
        let farthest = directions.iter().min_by(|a, b| a.dot(&centre).total_cmp(&b.dot(&centre)));
        centre = centre.lerp(farthest.unwrap_or(&axis), 1.0 / f64::from(round));
    }
    // The rotation to a centre that is opposite the axis could go any way round.
    let usable = centre.try_normalize(1e-3).filter(|it| (-0.99..0.9999).contains(&it.dot(&axis)));
    usable.map_or(axis, |centre| centre.map(|it| (it * 1e3).round() / 1e3).normalize())
}

/// The range of the twist, which is all of the circle but its widest empty arc.
fn twist_range(motions: &[Rotation], axis: Vector, centre: Vector) -> [f64; 2] {
    let untilt = Rotation::rotation_between(&centre, &axis).unwrap_or_default();
    let twist = |motion: &Rotation| {
        let motion = untilt * motion;
        (2.0 * motion.imag().dot(&axis).atan2(motion.w)).rem_euclid(TAU)
    };
    let mut angles: Vec<f64> = motions.iter().map(twist).collect();
    angles.sort_by(f64::total_cmp);
    angles.push(angles[0] + TAU);
    let widest = angles.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let gap = widest.unwrap_or(&[0.0; 2]);
    let (low, high) = (gap[1], gap[0] + TAU);
    let turns = (f64::midpoint(low, high) / TAU).round() * TAU;
    [low - turns, high - turns]
}
