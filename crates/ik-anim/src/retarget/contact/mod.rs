//! Makes the target touch what the source does, in one frame. Lengths are in legs.
//!
//! 1. The body is lifted and tilted onto the parts that bear on the floor (`support`).
//! 2. Each foot gets a goal at the source's height, and each hand one at what it touches (`hands`).
//! 3. Two-bone IK poses the limbs, and whatever is then under the floor is lifted out of it (`floor`).

mod floor;
mod gaps;
mod hands;
mod support;

pub(super) use gaps::count_kept;
use ik::{
    Goal, Joint, Skeleton, Tolerance, TwoBone,
    nalgebra::{Isometry3, Matrix3x5},
};

use super::{
    Rotation, Vector,
    posed::{Posed, unmirrored},
    ramp,
    transfer::Transfer,
};
use crate::Error;

/// The share of its length that a limb is straightened to, unless the source's is straighter. One that is pulled
/// straight snaps.
const STRAIGHTEST: f64 = 0.985;
/// Between these heights, a foot less and less needs to be as high as the source's.
const ALOFT: [f64; 2] = [0.3, 0.8];
/// Between these shares of a limb that lie level, it more and more bends its way to the floor, where another would crouch.
const SPRAWLING: [f64; 2] = [0.55, 0.75];
const PASSES: usize = 8;

/// What a clip smooths over time. Its columns are the body's [tilt and lift](support::find), the shift of each hand,
/// and the rotation vector of each.
pub(super) type Adjustments = Matrix3x5<f64>;

#[derive(Clone, Debug)]
pub(super) struct Contacts {
    /// For each limb: the place and the frame that its end should have, and the farthest that may be from its root.
    pub goals: Vec<Isometry3<f64>>,
    pub reaches: Vec<f64>,
    solvers: Vec<TwoBone<f64>>,
    bones: Vec<floor::Bone>,
    hands: Vec<Vec<usize>>,
    /// The joints that rise with each limb's goal, and those that only rise with the whole body.
    extremities: Vec<Vec<usize>>,
    others: Vec<usize>,
}

impl Contacts {
    /// `target` is as it stands.
    pub fn new(target: &Posed) -> Result<Self, Error> {
        // Limits are a later stage, which needs to see the pose that is wanted.
        let joints = target.skeleton.joints().iter().zip(target.standing.iter());
        let free =
            Skeleton::new(joints.map(|(it, &local)| Joint::new(it.name(), it.parent(), local)))?;
        let mut solvers = Vec::new();
        for limb in &target.limbs {
            let mut solver = TwoBone::new(&free, limb.root, limb.mid, limb.end)?;
            let (upper, axis) =
                (target.above(limb.mid), target.space.axes * target.frame(limb.root) * limb.hinge);
            solver.set_hinge(Some(unmirrored(&upper, upper.rotation().inverse() * axis)));
            solver.set_tolerance(Tolerance::new().distance(1e-6 * target.space.size).angle(1e-5));
            solvers.push(solver);
        }
        let limb_of = |joint| {
            target
                .limbs
                .iter()
                .position(|it| joint != it.mid && target.skeleton.is_at_or_below(joint, it.mid))
        };
        let on = |limb| target.members.iter().copied().filter(|&it| limb_of(it) == limb).collect();
        Ok(Self {
            extremities: (0..solvers.len()).map(|limb| on(Some(limb))).collect(),
            others: on(None),
            goals: vec![Isometry3::identity(); solvers.len()],
            reaches: vec![0.0; solvers.len()],
            bones: floor::bones(target),
            hands: floor::hands(target),
            solvers,
        })
    }

    /// Places the body, and finds the limbs' goals. The `ground` is the height that nothing should be below. It gives the
    /// adjustments that this frame calls for, unless it is given some to use in their place.
    pub fn aim(
        &mut self,
        transfer: &mut Transfer,
        ground: f64,
        given: Option<Adjustments>,
    ) -> Adjustments {
        let is_own = transfer.is_onto_own_rig();
        let mut made = given.unwrap_or_default();
        if !is_own {
            if given.is_none() {
                made.set_column(0, &support::find(transfer, ground));
            }
            support::apply(&mut transfer.target, made.column(0).into());
            hands::clear_elbows(&mut transfer.target);
        }
        let Transfer { source, target, .. } = &*transfer;
        for (index, limb) in target.limbs.iter().enumerate() {
            self.goals[index] = target.placed(limb.end);
            let span = (target.at(limb.end) - target.at(limb.root)).norm();
            self.reaches[index] = span.max(STRAIGHTEST * limb.length);
        }
        for (leg, goal) in self.goals[..target.legs().len()].iter_mut().enumerate() {
            let height = source.clearance(leg);
            goal.translation.y += (height - target.clearance(leg)) * (1.0 - ramp(height, ALOFT));
        }
        if let (false, &[left, right]) = (is_own, &transfer.arms[..]) {
            if given.is_none() {
                let shifts = hands::shifts(transfer, [left, right]);
                (0..2).for_each(|arm| made.set_column(1 + arm, &shifts[arm]));
            }
            let wrist =
                |arm: usize, to: usize| self.goals[to].translation.vector + made.column(1 + arm);
            let wrists = hands::settle(
                transfer,
                [left, right],
                ground,
                [wrist(0, left[1]), wrist(1, right[1])],
            );
            for (arm, [_, to]) in [left, right].into_iter().enumerate() {
                if given.is_none() {
                    let turn = floor::lay_hand(target, to, &self.hands[to], wrists[arm].y - ground);
                    made.set_column(3 + arm, &turn);
                }
                let rotation = Rotation::new(made.column(3 + arm)) * self.goals[to].rotation;
                self.goals[to] = Isometry3::from_parts(wrists[arm].into(), rotation);
            }
        }
        for ((goal, limb), &reach) in self.goals.iter_mut().zip(&target.limbs).zip(&self.reaches) {
            draw_in(&mut goal.translation.vector, target.at(limb.root), reach, ground);
        }
        made
    }

    /// Takes the limbs to their goals, with no joint under the `ground`.
    pub fn reach(&mut self, target: &mut Posed, ground: f64) {
        for _ in 0..PASSES {
            self.solve(target);
            self.bones.iter().for_each(|it| it.bend(target, ground));
            let depth = |joints: &[usize]| {
                joints.iter().map(|&it| ground - target.at(it).y).fold(0.0, f64::max)
            };
            if depth(&target.members) < 1e-4 {
                break;
            }
            for (goal, joints) in self.goals.iter_mut().zip(&self.extremities) {
                goal.translation.y += depth(joints);
            }
            target.carry(Vector::y() * depth(&self.others));
        }
    }

    fn solve(&mut self, target: &mut Posed) {
        for (index, solver) in self.solvers.iter_mut().enumerate() {
            let (limb, goal) = (target.limbs[index], self.goals[index]);
            let root = target.at(limb.root);
            let at = root + (goal.translation.vector - root).cap_magnitude(self.reaches[index]);
            if (at - target.at(limb.end)).norm() + goal.rotation.angle_to(&target.frame(limb.end))
                > 1e-6
            {
                let wanted = Goal::at(target.space.model_point(at));
                let rotation = target.rotation_for(limb.end, goal.rotation);
                let wanted =
                    if target.has_wrist(index) { wanted.rotation(rotation) } else { wanted };
                solver.solve(&mut target.pose, wanted);
            }
        }
        target.place();
    }
}

/// Brings a goal on the floor within `reach` of a sprawling limb's root, at the same height.
fn draw_in(goal: &mut Vector, root: Vector, reach: f64, ground: f64) {
    let way = *goal - root;
    let (level, most) =
        (way.xz().norm(), (reach.powi(2) - way.y.powi(2)).max(0.1 * reach.powi(2)).sqrt());
    if level > most {
        let share = ramp(level / reach, SPRAWLING) * (1.0 - ramp(goal.y - ground, ALOFT));
        *goal -= Vector::new(way.x, 0.0, way.z) * (share * (1.0 - most / level));
    }
}
