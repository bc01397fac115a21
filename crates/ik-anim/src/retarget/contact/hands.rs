//! Finds where the target's hands go, so that they touch what the source's do and stay out of the body.

use super::{STRAIGHTEST, support};
use crate::retarget::{
    Rotation, Vector,
    measure::{Limb, Part, Shape},
    posed::Posed,
    ramp,
    transfer::Transfer,
};

/// Between these shares of an arm, a wrist less and less touches the other.
pub(super) const MEETING: [f64; 2] = [0.3, 0.5];
/// Hands that are on their way to meet begin to close in from farther apart, so that they do not jerk.
const NEARING: [f64; 2] = [0.35, 0.8];
/// A wrist that is this share of an arm below its shoulder, and this share away from it, only hangs beside the body.
const HANGING: [f64; 2] = [0.7, 0.85];
const STRAIGHT: [f64; 2] = [0.87, 0.94];
/// On a trunk whose radius is this share of an arm, the hands are always near the body.
const STOUT: [f64; 2] = [0.4, 0.55];
const PASSES: usize = 6;

/// Between these shares of an arm, a wrist less and less touches a body. One whose girth is a guess has more leeway.
pub(super) fn touching(shape: &Shape) -> [f64; 2] {
    if shape.has_skin { [0.0, 0.12] } else { [0.1, 0.3] }
}

/// A point, as it lies beside a part of the body.
pub(super) struct Beside {
    /// The share of the way along the part's axis, and the unit direction from there in its frame.
    along: f64,
    way: Vector,
    /// How far an arm that is there is from the part's surface.
    pub gap: f64,
}

impl Beside {
    pub fn new(posed: &Posed, shape: &Shape, part: &Part, point: Vector) -> Self {
        let [from, to] = part.ends.map(|end| posed.point(end));
        let along = ((point - from).dot(&(to - from)) / (to - from).norm_squared().max(1e-12))
            .clamp(0.0, 1.0);
        let out = posed.frame(part.ends[0].joint).inverse() * (point - from.lerp(&to, along));
        let way = out.try_normalize(0.0).unwrap_or(Vector::z());
        Self { along, way, gap: out.norm() - part.radius(way) - shape.arm }
    }

    fn point(&self, posed: &Posed, shape: &Shape, part: &Part) -> Vector {
        let [from, to] = part.ends.map(|end| posed.point(end));
        let out = self.way * (part.radius(self.way) + shape.arm + self.gap);
        from.lerp(&to, self.along) + posed.frame(part.ends[0].joint) * out
    }
}

/// 1 for an arm that may mean to touch the body, and 0 for one that is only beside it.
pub(super) fn may_touch(posed: &Posed, shape: &Shape, arm: &Limb) -> f64 {
    let way = posed.at(arm.root) - posed.at(arm.end);
    let up = posed.frame(shape.trunk[1].ends[0].joint) * Vector::y();
    let girth = shape.trunk[0].radius(Vector::x()) / arm.length;
    (1.0 - ramp(way.dot(&up) / arm.length, HANGING) * ramp(way.norm() / arm.length, STRAIGHT))
        * (1.0 - ramp(girth, STOUT))
}

/// The nearest place to `point` that is out of the trunk, as far as an arm can get so far from its shoulder.
fn out_of_the_trunk(target: &Posed, shape: &Shape, arm: &Limb, point: Vector) -> Vector {
    let shoulder = target.at(arm.root);
    shape.trunk.iter().fold(point, |point, part| {
        let own = Beside::new(target, shape, part, point);
        let most = Beside::new(target, shape, part, shoulder).gap + 0.7 * (point - shoulder).norm();
        Beside { gap: own.gap.max(most.min(0.0)), ..own }.point(target, shape, part)
    })
}

/// Turns each upper arm until its elbow is out of the trunk.
pub(super) fn clear_elbows(target: &mut Posed) {
    let own = target.own.clone();
    let Some(shape) = own.shape.as_ref().filter(|it| it.has_skin) else { return };
    for arm in own.arms() {
        let (shoulder, elbow) = (target.at(arm.root), target.at(arm.mid));
        let (bone, forearm) = (elbow - shoulder, target.frame(arm.mid));
        let out = (0..PASSES).fold(bone, |way, _| {
            (out_of_the_trunk(target, shape, arm, shoulder + way) - shoulder).normalize()
                * bone.norm()
        });
        if let Some(turn) = Rotation::rotation_between(&bone, &out).filter(|it| it.angle() > 1e-6) {
            target.turn(arm.root, turn);
            // Half of the turn is left to the forearm, so that a straight arm does not bend much.
            target.set_frame(arm.mid, turn.powf(0.5) * forearm);
            target.place();
        }
    }
}

/// Two arms, each by its place among the source's limbs and the target's.
type Arms = [[usize; 2]; 2];

/// How far each wrist should move, to touch what the source's does and to stay out of the trunk.
pub(super) fn shifts(transfer: &Transfer, arms: Arms) -> [Vector; 2] {
    let Transfer { source, target, .. } = transfer;
    let Some(shapes) = source.shape.as_ref().zip(target.shape.as_ref()) else {
        return Default::default();
    };
    let now = arms.map(|it| target.at(target.limbs[it[1]].end));
    let touch = |[from, to]: [usize; 2]| {
        let (arm, own) = (&source.limbs[from], &target.limbs[to]);
        let (mut sum, mut weights, mut firmest) = (Vector::zeros(), 1e-12, 0.0_f64);
        for (part, own_part) in shapes.0.parts().zip(shapes.1.parts()) {
            let mut beside = Beside::new(source, shapes.0, part, source.at(arm.end));
            let weight = 1.0 - ramp(beside.gap / arm.length, touching(shapes.0));
            // The source's girth may be a guess, so a hand that seems to be inside it is on it.
            let least = if shapes.1.has_skin { 0.0 } else { f64::MIN };
            beside.gap = (beside.gap * own.length / arm.length).max(least);
            sum += beside.point(target, shapes.1, own_part) * weight * weight;
            (weights, firmest) = (weights + weight * weight, firmest.max(weight));
        }
        let wrist =
            target.at(own.end).lerp(&(sum / weights), firmest * may_touch(source, shapes.0, arm));
        if shapes.1.has_skin { out_of_the_trunk(target, shapes.1, own, wrist) } else { wrist }
    };
    let wrists = meet(transfer, arms, arms.map(touch), NEARING);
    [wrists[0] - now[0], wrists[1] - now[1]]
}

/// Puts these wrists exactly on the floor or together, where the source's are.
pub(super) fn settle(
    transfer: &Transfer,
    arms: Arms,
    ground: f64,
    mut wrists: [Vector; 2],
) -> [Vector; 2] {
    let Transfer { source, target, .. } = transfer;
    for ([from, _], wrist) in arms.into_iter().zip(&mut wrists) {
        let height = source.at(source.limbs[from].end).y;
        let wanted = support::wrist_height([source, target], height);
        wrist.y += (wanted - wrist.y) * (1.0 - ramp(height - ground, support::LEANING));
    }
    meet(transfer, arms, wrists, MEETING)
}

/// Gives the wrists the way between the source's, less and less over a `range` of its length.
fn meet(transfer: &Transfer, arms: Arms, wrists: [Vector; 2], range: [f64; 2]) -> [Vector; 2] {
    let Transfer { source, target, .. } = transfer;
    let (theirs, ours) = (arms.map(|it| source.limbs[it[0]]), arms.map(|it| target.limbs[it[1]]));
    let apart = (source.at(theirs[0].end) - source.at(theirs[1].end)) / theirs[0].length;
    let (weight, half) = (1.0 - ramp(apart.norm(), range), apart * ours[0].length / 2.0);
    let mut middle = wrists[0].lerp(&wrists[1], 0.5);
    // Short arms on wide shoulders meet nearer to the chest.
    for _ in 0..PASSES {
        let excess = |(arm, sign): (&Limb, f64)| {
            let way = middle + half * sign - target.at(arm.root);
            way - way.cap_magnitude(STRAIGHTEST * arm.length)
        };
        middle -= ours.iter().zip([1.0, -1.0]).map(excess).sum::<Vector>();
    }
    [wrists[0].lerp(&(middle + half), weight), wrists[1].lerp(&(middle - half), weight)]
}
