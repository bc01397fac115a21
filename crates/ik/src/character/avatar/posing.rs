//! Hangs an avatar's trunk from its head, and stands it on its feet. Everything here is in model space.

use super::{
    AvatarRig, Device,
    device::{Reading, Readings},
    figure::{FORWARD, Figure, LEFT, UP},
    posture::LOW_HEAD,
};
use crate::{
    Goal, LocalPose, Real, Side, Tracker,
    character::{
        Vector,
        frame::{Frame, narrow},
    },
    math::{Lane, Quat},
};

/// The spine is stretched or pressed by at most this many legs, to keep both the head and the pelvis in their places.
const MOST_STRETCH: f64 = 0.07;
/// The pelvis is let down so that a leg is straightened to only the first share of its length. Where that is not enough,
/// the foot rises before the leg has the second.
const REACH: [f64; 2] = [0.98, 0.998];
/// The time constant with which the pelvis does so.
const DIPPING: f64 = 0.03;
/// A hip is near the floor under this many legs.
const LOW_HIP: f64 = 0.52;
/// The feet are pushed ahead of such a hip, and come back, at these shares of the way in a second.
const SITTING: [f64; 2] = [7.0, 2.0];
/// A knee's joint stays this many legs off the floor.
const KNEE: f64 = 0.06;
/// The back bends by at most this many radians to join the head to the pelvis.
const MOST_LEAN: f64 = 1.2;

/// Where the body is wanted in one frame.
pub(super) struct Wanted {
    pub head: Reading,
    pub chest: Quat<f64>,
    /// Its position counts only by the weight.
    pub pelvis: (Reading, f64),
    pub feet: [Reading; 2],
    /// How high the planter has the pelvis, along up.
    pub planned_height: f64,
    /// From 0 to 1, how far the pelvis may be let down to reach each foot.
    pub bearing: [f64; 2],
}

impl<T: Real> AvatarRig<T> {
    fn read<P: LocalPose<T> + ?Sized>(&self, frame: &Frame<T, P>, device: Device) -> Reading {
        self.figure.mount(device).read(frame.skeleton, frame.pose())
    }

    /// Puts together the devices, the feet of a pose that has `walked`, and the rotations of the pelvis and the chest.
    pub(super) fn wanted(
        &self,
        walked: &(impl LocalPose<T> + ?Sized),
        readings: &Readings,
        [pelvis, chest]: [Quat<f64>; 2],
    ) -> Wanted {
        let own = |device| self.figure.mount(device).read(&self.rig.skeleton, walked);
        let ((tracked, known), feet) =
            (readings[Device::Pelvis], [Side::Left, Side::Right].map(Device::Foot));
        let foot = |device| {
            let (own, (tracked, weight)) = (own(device), readings[device]);
            Reading {
                position: own.position.lerp(tracked.position, weight),
                rotation: own.rotation.nlerp(tracked.rotation, weight),
            }
        };
        Wanted {
            head: readings[Device::Head].0,
            chest,
            pelvis: (Reading { rotation: pelvis, ..tracked }, known),
            feet: feet.map(foot),
            planned_height: own(Device::Pelvis).position.dot(self.figure.axes.rotate(UP)),
            bearing: feet.map(|it| 1.0 - known * readings[it].1),
        }
    }

    /// Poses the pelvis, the back and the neck, which come standing. `dip` is in legs.
    pub(super) fn hang_trunk<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        wanted: &Wanted,
        dip: &mut f64,
    ) {
        let (figure, trunk) = (&self.figure, &self.rig.upper.trunk);
        let (pelvis, weight) = wanted.pelvis;
        let turn_head = |frame: &mut Frame<T, P>| {
            let left = |frame: &Frame<T, P>| {
                wanted.head.rotation * self.read(frame, Device::Head).rotation.inverse()
            };
            trunk.neck.turn(frame, left);
        };
        let gap =
            |frame: &Frame<T, P>| wanted.head.position - self.read(frame, Device::Head).position;

        let chest = wanted.chest * figure.axes.inverse() * frame.placed(trunk.chest).rotation();
        frame.turn(&figure.trunk, pelvis.rotation * figure.axes.inverse());
        trunk.back.turn(frame, |frame| chest * frame.placed(trunk.chest).rotation().inverse());
        turn_head(frame);
        frame.shift(figure.trunk.joint, gap(frame));

        let up = figure.axes.rotate(UP);
        let shift = (pelvis.position - self.read(frame, Device::Pelvis).position) * weight;
        let height = (self.read(frame, Device::Pelvis).position + shift).dot(up);
        let planned = (height - wanted.planned_height) / figure.leg * (1.0 - weight);
        let needed =
            self.lacking(frame, wanted, shift, REACH[0]).max(planned).at_most(MOST_STRETCH);
        *dip += (needed - *dip) * frame.dt / (frame.dt + DIPPING);
        frame.shift(figure.trunk.joint, shift - up * (*dip * figure.leg));

        for _ in 0..if weight > 0.0 { 2 } else { 0 } {
            let head = &mut [(figure.mount(Device::Head).joint, gap(frame) * weight)];
            trunk.back.lean(frame, head, 0.5 * MOST_LEAN);
            turn_head(frame);
        }
        let stretch = gap(frame);
        let share = (MOST_STRETCH * figure.leg / stretch.length()).at_most(1.0)
            / self.stretching.len() as f64;
        self.stretching.iter().for_each(|&joint| frame.shift(joint, stretch * share));
        frame.shift(figure.trunk.joint, gap(frame));
    }

    /// How many legs lower the pelvis would have to be after a `shift`, for each leg to reach with a `share` of its length.
    fn lacking<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &Frame<T, P>,
        wanted: &Wanted,
        shift: Vector,
        share: f64,
    ) -> f64 {
        let up = self.figure.axes.rotate(UP);
        let each =
            self.legs.iter().zip(wanted.feet).zip(wanted.bearing).map(|((leg, foot), bearing)| {
                let line = frame.placed(leg.hip).position() + shift - foot.position;
                let reach = share * leg.length;
                let height =
                    (reach * reach - line.across(up).length_squared()).at_least(0.0).square_root();
                bearing * (line.dot(up) - height) / self.figure.leg
            });
        each.fold(0.0, f64::max)
    }

    /// Hips that are low or lie back push the feet ahead of them, since a foot that passed by its hip would flip the knee.
    /// `sitting` is the weight of that. It is negative for a body that lies on its front, whose feet trail behind.
    pub(super) fn solve_legs<P: LocalPose<T> + ?Sized>(
        &mut self,
        frame: &mut Frame<T, P>,
        wanted: &Wanted,
        trackers: &mut [Tracker<T>; 2],
        sitting: &mut f64,
    ) {
        let Reading { position, rotation: pelvis } = self.read(frame, Device::Pelvis);
        let Figure { axes, base, leg, .. } = self.figure;
        let low = ((LOW_HIP - axes.unrotate(position - base).y / leg) / 0.3).smooth_step();
        let spine = axes.unrotate(wanted.chest.rotate(UP));
        let reclining = ((-spine.z - 0.15) / 0.4).smooth_step();
        let head = axes.unrotate(wanted.head.position - base).y / leg;
        let prone = ((LOW_HEAD - head) / 0.25).smooth_step() * (1.0 - reclining);
        let [up, down] = SITTING.map(|it| it * frame.dt);
        *sitting += (low.max(reclining) * (1.0 - prone) - prone - *sitting)
            .within(-down, if *sitting < 0.0 { down } else { up });
        for (index, side) in [Side::Left, Side::Right].into_iter().enumerate() {
            let (foot, hip) = (wanted.feet[index], frame.placed(self.legs[index].hip).position());
            let ankle = self.ankle(wanted, index, hip, *sitting);
            // A knee bends about the axis across its foot and its hips, wherever the foot is.
            let outward = if side == Side::Left { 0.1 } else { -0.1 };
            let across = foot.rotation.rotate(LEFT) + pelvis.rotate(LEFT - FORWARD * outward) * 1.2;
            let pole = self.knee([hip, ankle], across, outward, self.legs[index].length);
            let rotation = foot.rotation * self.figure.mount(Device::Foot(side)).axes.inverse();
            let goal = Goal::at(narrow::<T>(ankle))
                .rotation(rotation.cast::<T>())
                .pole_direction(narrow::<T>(pole));
            let dt = T::of(frame.dt);
            self.legs[index].solver.track(&mut trackers[index], frame.pose_mut(), goal, dt);
        }
    }

    /// Where a leg's ankle goes. Unless it is tracked, it gives way to a `hip` that is too near or too far.
    fn ankle(&self, wanted: &Wanted, index: usize, hip: Vector, sitting: f64) -> Vector {
        let [up, forward] = [UP, FORWARD].map(|it| self.figure.axes.rotate(it));
        let (length, bearing) = (self.legs[index].length, wanted.bearing[index]);
        let ankle = wanted.feet[index].position;
        let (way, most) = if sitting < 0.0 { (-forward, 1.85) } else { (forward, 1.4) };
        let lacking = (most * sitting.abs() - 0.9) * length - (ankle - hip).dot(way);
        // The push sets in gently.
        let lacking = lacking.at_least(0.0);
        let ankle = ankle + way * (bearing * lacking * lacking / (lacking + 0.1 * length));

        // A foot that is out of reach goes straight up, so that it does not slide, and its knee does not snap straight.
        let (line, [soft, most]) = (ankle - hip, REACH.map(|it| it * length));
        let over = (line.length() - soft).at_least(0.0);
        let reached = line.length() - over * over / (over + most - soft);
        let drop = (reached * reached - line.across(up).length_squared())
            .at_least(0.25 * soft * soft)
            .square_root();
        ankle + up * ((-line.dot(up) - drop).at_least(0.0) * bearing * f64::from(over > 0.0))
    }

    /// The way that a knee points when it bends about the axis `across`. One that would go into the floor turns `outward` instead.
    fn knee(&self, [hip, ankle]: [Vector; 2], across: Vector, outward: f64, length: f64) -> Vector {
        let (line, up) = (ankle - hip, self.figure.axes.rotate(UP));
        let pole = line.cross(across).unit();
        let jut = 0.5 * (length * length - line.length_squared()).at_least(0.0).square_root();
        let room = (hip.lerp(ankle, 0.5) - self.figure.base).dot(up) - KNEE * length;
        let kept =
            (room.at_least(0.0) / (-jut * pole.dot(up)).at_least(1e-9 * length)).at_most(1.0);
        let out = across.across(line.unit()).unit();
        pole * kept + out * (1.0 - kept * kept).square_root().copysign(outward)
    }
}
