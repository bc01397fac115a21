//! Lifts and tilts the body, so that it rests on the floor with the parts that the source's does.

use ik::nalgebra::{Matrix3, Point3};

use crate::retarget::{Rotation, Vector, posed::Posed, ramp, transfer::Transfer};

/// Between these heights, a joint and a part of the trunk less and less rest on the floor.
pub(super) const KNEELING: [f64; 2] = [0.1, 0.25];
pub(super) const LEANING: [f64; 2] = [0.15, 0.35];
const LYING: [f64; 2] = [0.03, 0.15];
/// How much each counts. Feet and hands count for less than knees, since their limbs can bend to make up for a miss.
const FOOT: f64 = 0.3;
const HAND: f64 = 1.0;
const KNEE: f64 = 3.0;
const TRUNK: f64 = 3.0;
const UNDER_THE_FLOOR: f64 = 100.0;
/// How much it counts to stay as it is, for the height and for the tilt.
const STAYING: [f64; 2] = [0.05, 0.1];
const MOST_TILT: f64 = 0.6;
const PASSES: usize = 6;

/// A point of the target that may bear on the floor.
struct Support {
    at: Vector,
    /// How far it should rise, and how much that counts.
    rise: f64,
    weight: f64,
    /// How far it must rise, to be above the floor.
    least: f64,
}

/// The height that one of the target's wrists or elbows should have near the floor, if the source's has this one.
pub(super) fn wrist_height([source, target]: [&Posed; 2], height: f64) -> f64 {
    let [theirs, ours] = [source, target].map(|it| it.shape.as_ref().map_or(0.0, |it| it.arm));
    height + ours - theirs
}

fn supports(transfer: &Transfer, ground: f64, mut add: impl FnMut(Support)) {
    let Transfer { source, target, arms, .. } = transfer;
    let near = |height: f64, range| 1.0 - ramp(height - ground, range);
    let free = f64::MIN;
    for (index, (leg, own)) in source.legs().iter().zip(target.legs()).enumerate() {
        let weight = FOOT * near(source.clearance(index), LYING);
        add(Support { at: target.at(own.end), rise: 0.0, weight, least: free });
        let (height, at) = (source.at(leg.mid).y, target.at(own.mid));
        let weight = KNEE * near(height, KNEELING) * f64::from(target.shape.is_some());
        add(Support { at, rise: height - at.y, weight, least: free });
    }
    for &[from, to] in arms {
        let (height, at) = (source.at(source.limbs[from].end).y, target.at(target.limbs[to].end));
        let rise = wrist_height([source, target], height) - at.y;
        add(Support { at, rise, weight: HAND * near(height, LEANING), least: free });
        let (height, at) = (source.at(source.limbs[from].mid).y, target.at(target.limbs[to].mid));
        let rise = wrist_height([source, target], height) - at.y;
        add(Support { at, rise, weight: HAND * near(height, KNEELING), least: ground - at.y });
    }
    let Some(shapes) = source.shape.as_ref().zip(target.shape.as_ref()) else { return };
    let heads = shapes.0.head.iter().zip(&shapes.1.head);
    for (part, own) in shapes.0.trunk.iter().zip(&shapes.1.trunk).chain(heads) {
        let (height, at) = (source.undersides(part)[0].y, target.undersides(own)[0]);
        let (weight, least) = (TRUNK * near(height, LYING), height.min(ground) - at.y);
        add(Support { at, rise: height - at.y, weight, least });
    }
}

/// The tilt about X, the lift, and the tilt about Z.
pub(super) fn find(transfer: &Transfer, ground: f64) -> Vector {
    let (hips, mut change) = (transfer.target.hips(), Vector::zeros());
    let row = |at: Vector| Vector::new(hips.z - at.z, 1.0, at.x - hips.x);
    for _ in 0..PASSES {
        let mut matrix = Matrix3::from_diagonal(&Vector::new(STAYING[1], STAYING[0], STAYING[1]));
        let mut sum = Vector::zeros();
        supports(transfer, ground, |Support { at, rise, weight, least }| {
            let row = row(at);
            let under =
                if row.dot(&change) < least { (least, UNDER_THE_FLOOR) } else { (0.0, 0.0) };
            for (rise, weight) in [(rise, weight), under] {
                matrix += row * row.transpose() * weight;
                sum += row * rise * weight;
            }
        });
        change = matrix.cholesky().map_or(change, |it| it.solve(&sum));
    }
    let tilt = change.xz().cap_magnitude(MOST_TILT);
    (change.x, change.z) = (tilt.x, tilt.y);
    supports(transfer, ground, |it| change.y += (it.least - row(it.at).dot(&change)).max(0.0));
    change
}

/// The limbs keep their directions.
pub(super) fn apply(target: &mut Posed, change: Vector) {
    let Some(carrier) = target.carrier.filter(|_| change.norm() > 1e-9) else { return };
    let (hips, tilt) = (target.hips(), Vector::new(change.x, 0.0, change.z));
    let mut placed = target.placed(carrier);
    placed.append_rotation_wrt_point_mut(&Rotation::new(tilt), &Point3::from(hips));
    placed.translation.y += change.y;
    target.put(carrier, placed);
    for index in 0..target.limbs.len() {
        let root = target.limbs[index].root;
        target.set_frame(root, Rotation::new(-tilt) * target.frame(root));
    }
    target.place();
}
