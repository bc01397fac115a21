//! Plans where the target's feet go through a whole clip, and takes its legs there.

use ik::{
    Goal, Joint, Limit, Skeleton, TwoBone,
    feet::{Gait, Planter},
    nalgebra::Isometry3,
};
use ik_smooth::Easing;

use super::{
    Rotation, Vector,
    actor::Proportions,
    stances::{self, LegFrame, heel_rise},
    transfer::{Transfer, unmirrored},
};
use crate::{Error, model_pose};

/// The share of its length that a leg is straightened to, unless the source's is straighter.
const COMFORTABLE: f64 = 0.985;
const STRAIGHTEST: f64 = 0.999;
/// The body sinks by at most this share of a leg, to keep its planted feet in reach.
const MOST_CROUCH: f64 = 0.2;
const CROUCH_SECONDS: f64 = 0.08;
/// A foot whose ankle is between these heights is less and less thought of as rolling on its toe.
const ROLLING: [f64; 2] = [0.4, 0.8];
/// The toes are taken to be this share as long as the way to them from the ankle.
const TOES: f64 = 0.8;
/// A clip whose legs end within this many legs of how they began is a loop.
const LOOP_GAP: f64 = 0.02;

pub(super) struct FootPlan {
    /// For each leg, in each frame.
    legs: Vec<Vec<LegFrame>>,
    /// How far the body sinks in each frame, so that its planted feet are in reach.
    crouches: Vec<f64>,
    /// How fast the ground slides by, in a frame.
    slide: Vector,
    solvers: Vec<TwoBone<f64>>,
}

impl FootPlan {
    /// `sample` gives the source its pose at so many seconds. The frames are `fps` to a second.
    pub fn plan(
        transfer: &mut Transfer,
        (frames, fps): (usize, f64),
        mut sample: impl FnMut(f64, &mut Transfer),
    ) -> Result<Self, Error> {
        let planter = Planter::new(&transfer.source.skeleton, &transfer.source.body)?;
        let gait = Gait::new(&planter, (frames - 1) as f64 / fps, |seconds, pose| {
            sample(seconds, transfer);
            pose.clone_from(&transfer.given);
        })?;
        let (from_source, scale) = (transfer.source.axes.inverse(), transfer.scale);
        let slide = if gait.has_root_motion() { Vector::zeros() } else { gait.velocity() };
        let slide = from_source * slide * scale / fps;

        let mut legs = vec![Vec::with_capacity(frames); transfer.target.legs.len()];
        for frame in 0..frames {
            let seconds = frame as f64 / fps;
            sample(seconds, transfer);
            transfer.follow();
            let Transfer { source, target, source_model, model, .. } = &*transfer;
            let (upright, slid) = (target.axes.inverse(), slide * frame as f64);
            let at =
                |joint: usize| from_source * source_model[joint].position().coords * scale + slid;
            for (index, (leg, own)) in source.body.legs().iter().zip(target.body.legs()).enumerate()
            {
                let hip = upright * model[own.root()].position().coords + slid;
                let rotation = upright * model[own.end()].rotation() * target.frames[own.end()];
                // A foot of another length than the source's needs its heel raised by another height.
                let toes = [target.legs[index].toe, source.legs[index].toe * scale];
                let [own_rise, rise] = toes.map(|toe| heel_rise(toe, stances::split(rotation)));
                let ankle = hip + at(leg.end()) - at(leg.root());
                let height = (ankle.y - target.ankle_height) / target.size;
                let aloft =
                    Easing::SmoothStep.apply((height - ROLLING[0]) / (ROLLING[1] - ROLLING[0]));
                let length = target.legs[index].length;
                let raised = ankle + (own_rise - rise) * (1.0 - aloft);
                legs[index].push(LegFrame {
                    hip,
                    reach: (ankle - hip).norm().clamp(COMFORTABLE * length, STRAIGHTEST * length),
                    foot: Isometry3::from_parts(raised.into(), rotation),
                    toe_clearance: 0.0,
                    source: [leg.end(), leg.toe().unwrap_or(leg.end())].map(at),
                    is_down: gait.is_down(index, seconds),
                });
            }
        }

        let (target, steps) = (&transfer.target, frames - 1);
        let lap = legs[0][steps].hip - legs[0][0].hip;
        let is_loop = steps > 0
            && legs.iter().all(|leg| {
                let ends = [leg[0], leg[steps]].map(|it| it.foot.translation.vector);
                (ends[1] - ends[0] - lap).norm() < LOOP_GAP * target.size
            });
        // A loop is planned as the middle one of three, so that its ends still meet.
        let lead = if is_loop { steps } else { 0 };
        let mut crouches = vec![0.0; frames + 2 * lead];
        for (leg_frames, leg) in legs.iter_mut().zip(&target.legs) {
            let before = leg_frames[..lead].iter().map(|&it| shifted(it, -lap));
            let after = leg_frames[frames - lead..].iter().map(|&it| shifted(it, lap));
            let mut all: Vec<_> = before.chain(leg_frames.iter().copied()).chain(after).collect();
            stances::hold(&mut all, leg, fps);
            for (crouch, leg_frame) in crouches.iter_mut().zip(&all) {
                *crouch = needed_crouch(leg_frame, leg.length).max(*crouch);
            }
            *leg_frames = all[lead..lead + frames].to_vec();
        }
        let crouches = smoothed(&crouches, (CROUCH_SECONDS * fps).ceil() as usize);
        let crouches = crouches[lead..lead + frames].to_vec();
        Ok(Self { legs, crouches, slide, solvers: solvers(target)? })
    }

    /// Corrects the pose that the target has just been given.
    pub fn plant(&mut self, frame: usize, transfer: &mut Transfer) {
        transfer.carry(*transfer.target.body.up() * -self.crouches[frame]);
        let Transfer { target, pose, model, .. } = transfer;
        for (index, (limb, leg)) in target.body.legs().iter().zip(&target.legs).enumerate() {
            let LegFrame { foot, reach, .. } = self.legs[index][frame];
            let [hip, knee, ankle] =
                [limb.root(), limb.mid(), limb.end()].map(|it| model[it].position());
            let line = (ankle - hip).normalize();
            let thigh = model[limb.root()].rotation() * target.frames[limb.root()];
            // A straight knee says nothing of where it points, and one that is bent far says it best.
            let bent = knee - hip - line * line.dot(&(knee - hip));
            let usual = line.cross(&(thigh * leg.hinge));
            let pole = usual * 0.1 * leg.length + bent * bent.normalize().dot(&usual).max(0.0);
            // A knee that is pulled straight snaps.
            let way =
                target.axes * (foot.translation.vector - self.slide * frame as f64) - hip.coords;
            let goal = Goal::at(hip + way.cap_magnitude(reach))
                .rotation(target.axes * foot.rotation * target.frames[limb.end()].inverse());
            self.solvers[index].solve(pose, goal.pole_direction(pole));
        }
        transfer.place();
        (0..self.legs.len())
            .for_each(|leg| lift_toes(transfer, leg, self.legs[leg][frame].toe_clearance));
    }
}

/// Bends toes that would point into the ground.
fn lift_toes(transfer: &mut Transfer, leg: usize, clearance: f64) {
    let target = &transfer.target;
    let Some(toe) = target.body.legs()[leg].toe() else { return };
    let frame = transfer.model[toe].rotation() * target.frames[toe];
    let [left, up, forward] = [Vector::x(), Vector::y(), Vector::z()].map(|axis| frame * axis);
    let pitch = (-forward.dot(&target.body.up())).atan2(up.dot(&target.body.up()));
    let room = clearance.max(0.0) / (TOES * target.legs[leg].toe.norm());
    // Past the vertical, a foot kneels or lies on its instep.
    let stands = 1.0 - Easing::SmoothStep.apply((pitch - 1.7) / 0.5);
    let excess = (pitch - 2.0 * room).max(0.0) * stands;
    transfer.set_frame(toe, Rotation::new(left * -excess.min(1.0)) * frame);
}

fn shifted(mut leg_frame: LegFrame, by: Vector) -> LegFrame {
    leg_frame.hip += by;
    leg_frame.foot.translation.vector += by;
    leg_frame.source = leg_frame.source.map(|it| it + by);
    leg_frame
}

fn needed_crouch(leg_frame: &LegFrame, length: f64) -> f64 {
    let way = leg_frame.hip - leg_frame.foot.translation.vector;
    let crouch = way.y - (leg_frame.reach.powi(2) - way.xz().norm_squared()).max(0.0).sqrt();
    if leg_frame.is_down { crouch.min(MOST_CROUCH * length) } else { 0.0 }
}

/// A smooth curve that is nowhere below these: their largest nearby, blurred twice.
fn smoothed(numbers: &[f64], radius: usize) -> Vec<f64> {
    let filtered = |numbers: &[f64], radius: usize, of: fn(&[f64]) -> f64| -> Vec<f64> {
        let window = |at: usize| at.saturating_sub(radius)..(at + radius + 1).min(numbers.len());
        (0..numbers.len()).map(|at| of(&numbers[window(at)])).collect()
    };
    let mean = |window: &[f64]| window.iter().sum::<f64>() / window.len() as f64;
    let largest =
        filtered(numbers, 2 * radius, |window| window.iter().copied().fold(0.0, f64::max));
    filtered(&filtered(&largest, radius, mean), radius, mean)
}

/// The solvers of the legs, with knees that are hinges and do not bend backward, and no other limits.
fn solvers(target: &Proportions) -> Result<Vec<TwoBone<f64>>, Error> {
    let model = model_pose(&target.skeleton, target.body.pose());
    let plain = target.skeleton.joints().iter().zip(target.body.pose().iter());
    let mut joints: Vec<_> =
        plain.map(|(it, &local)| Joint::new(it.name(), it.parent(), local)).collect();
    for (limb, leg) in target.body.legs().iter().zip(&target.legs) {
        let [hip, knee, ankle] = [limb.root(), limb.mid(), limb.end()].map(|it| model[it]);
        let axis = knee.rotation() * target.frames[limb.mid()] * leg.hinge;
        let (thigh, shin) = (knee.position() - hip.position(), ankle.position() - knee.position());
        let bend = thigh.cross(&shin).dot(&axis).atan2(thigh.dot(&shin));
        let parent = &model[joints[limb.mid()].parent().unwrap_or(limb.root())];
        let own = unmirrored(parent, knee.rotation().inverse() * axis);
        joints[limb.mid()] =
            joints[limb.mid()].clone().with_limit(Limit::hinge(own, -bend..=3.0 - bend));
    }
    let hinged = Skeleton::new(joints)?;
    let solver = |limb: &ik::Limb| {
        let mut solver = TwoBone::new(&hinged, limb.root(), limb.mid(), limb.end())?;
        solver.set_tolerance(ik::Tolerance::new().distance(1e-6 * target.size).angle(1e-5));
        Ok(solver)
    };
    target.body.legs().iter().map(solver).collect()
}
