//! A whole body from a player's head and hands.
//!
//! 1. Follow each device through losses and jumps (`device`), and fit the avatar to the player's height (`stature`).
//! 2. Guess where the player stands and faces, which gives the avatar's placement (`posture`).
//! 3. Let the planter step a standing body after that placement, and keep only its feet and its swinging arms.
//! 4. Hang the trunk from the head, and take the legs to those feet, or to tracked ones (`posing`).
//! 5. Take the hands to their devices, as any character's.

mod device;
mod figure;
mod posing;
mod posture;
mod rhythm;
mod state;
mod stature;

use alloc::vec::Vec;

pub use self::{device::Device, state::Avatar};
use self::{
    device::{Reading, Readings, Signal},
    figure::{FORWARD, Figure, LEFT, UP},
    posture::{Posture, about},
    state::Status,
};
use super::{
    Character, CharacterReport, CharacterRig, Target, Vector, fade,
    frame::{Frame, Placed},
    rig::SETTLED,
};
use crate::{
    Error, Limb, Limit, LocalPose, Placement, Real, Side, TwoBone,
    feet::{Motion, PlanterSettings},
    ground::Ground,
    math::{Lane, Quat},
};

/// A device that is lost is held for so many seconds, and its part then fades out.
const HOLDING: f64 = 0.3;
/// A head that has jumped farther than so many legs has teleported.
const TELEPORT: f64 = 1.5;
/// A head that is over so many heights from the floor counts as lost, and so does any other device this far from the head.
const FARTHEST: [f64; 2] = [20.0, 2.0];
/// A play space that turns by more than this many radians in a frame, plus this rate, has made a snap turn.
const SNAP_TURN: [f64; 2] = [0.2, 8.0];
/// The avatar is this much larger than an exact fit, so that its knees are not locked straight.
const SLACK: f64 = 1.012;
/// A player whose head is higher than it stands by more than this many legs is in the air.
const JUMPING: f64 = 0.15;
/// One whose head is under this many legs high has the elbows out to the sides, since they would hang into the floor.
const LYING: f64 = 0.6;

/// A [`CharacterRig`] that is moved by tracked devices, as a player's body in VR is. `docs/avatar.md` is the manual.
///
/// It keeps nothing of one avatar from frame to frame, so one serves them all. After set-up it never allocates.
#[derive(Clone, Debug)]
pub struct AvatarRig<T: Real = f32> {
    rig: CharacterRig<T>,
    figure: Figure<T>,
    /// The left one, and then the right.
    legs: [Leg<T>; 2],
    /// The joints of the back that may move apart.
    stretching: Vec<usize>,
    /// The planter's own setting, which each avatar's rhythm scales.
    cadence: f32,
}

#[derive(Clone, Debug)]
struct Leg<T: Real> {
    solver: TwoBone<T>,
    hip: usize,
    length: f64,
}

/// The indices of the first limb on the left, and of the first on the right.
fn by_side(limbs: &[Limb]) -> Option<[usize; 2]> {
    let find = |side| limbs.iter().position(|it| it.side() == side);
    Some([find(Side::Left)?, find(Side::Right)?])
}

/// A device's own axes are upright ones, turned half round.
fn turned_round(rotation: Quat<f64>) -> Quat<f64> {
    rotation * Quat { v: UP, w: 0.0 }
}

impl<T: Real> AvatarRig<T> {
    /// # Errors
    /// If the body is not a biped with a head and two arms, if it is a robot with hinges for hips, or if the rig has no planter.
    pub fn new(rig: CharacterRig<T>) -> Result<Self, Error> {
        let (figure, skeleton, body) = (Figure::new(&rig)?, &*rig.skeleton, rig.body());
        let leg = |limb: &Limb| {
            let [hip, knee, ankle] = [limb.root(), limb.mid(), limb.end()]
                .map(|it| Placed::new(skeleton, body.pose(), Some(it)).position());
            let length = (knee - hip).length() + (ankle - knee).length();
            Ok::<_, Error>(Leg {
                solver: TwoBone::for_limb(skeleton, limb)?,
                hip: limb.root(),
                length,
            })
        };
        let [left, right] =
            by_side(body.legs()).unwrap_or_default().map(|it| leg(&body.legs()[it]));
        // Hinges do not come apart.
        let is_soft =
            |&joint: &usize| !matches!(skeleton.joints()[joint].limit(), Limit::Hinge { .. });
        let stretching = rig.upper.trunk.back.joints().filter(is_soft).collect();
        let cadence = rig.planter().map_or(1.0, |it| it.settings().cadence);
        Ok(Self { legs: [left?, right?], cadence, stretching, figure, rig })
    }

    /// A new avatar, with no device set.
    pub fn avatar(&self) -> Avatar<T> {
        Avatar::new(self.rig.character(), self.legs.each_ref().map(|it| it.solver.tracker()))
    }

    /// Where a device would be in model space, if a body in this pose wore it. Use that to drive an avatar from a clip.
    pub fn worn(&self, device: Device, pose: &(impl LocalPose<T> + ?Sized)) -> Placement {
        let Reading { position, rotation } =
            self.figure.mount(device).read(&self.rig.skeleton, pose);
        Placement::new(position, turned_round(rotation))
    }

    /// The height of its eyes over its floor as it stands, in model units.
    pub fn eye_height(&self) -> f64 {
        self.figure.eye_height()
    }

    /// Poses an avatar for its devices, `dt` seconds after the last frame. Draw the pose at [`Avatar::placement`].
    ///
    /// `space` places the play space in the world. That has +Y up and its floor at 0, and should be about on the ground
    /// under the player. The spine and the limbs of the `pose` are replaced, and the rest is left, such as the fingers.
    /// Until the head has been seen, the avatar stands at the play space's origin.
    pub fn update<'a>(
        &mut self,
        avatar: &'a mut Avatar<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        (space, dt): (Placement, f64),
        ground: impl Ground,
    ) -> CharacterReport<'a, T> {
        let was = core::mem::replace(&mut avatar.status.space, space.rotation);
        if was.chord(space.rotation) > SNAP_TURN[0] + SNAP_TURN[1] * dt.at_least(0.0) {
            avatar.character.reset();
        }
        if let Some(step) =
            self.rig.begin(&mut avatar.character, pose.joint_count(), &Motion::new(space, dt))
        {
            let step = self.listen(avatar, step);
            self.pose(avatar, pose, (space, [dt, step]), ground);
        }
        avatar.character.report()
    }

    /// The play space's units in one of the model's.
    fn scale(&self, status: &Status) -> f64 {
        status.stature.eye_height.map_or(1.0, |it| SLACK * it / self.figure.eye_height())
    }

    /// Follows the devices. It gives the frame's time, which is long after a cut.
    fn listen(&self, avatar: &mut Avatar<T>, mut dt: f64) -> f64 {
        let (status, head) = (&mut avatar.status, Device::Head.index());
        let leg = self.figure.leg * self.scale(status);
        let is_first = status.posture.is_none() && status.given[head].is_some();
        if is_first || status.signals[head].lag() > TELEPORT * leg || dt == SETTLED {
            (status.posture, status.signals, dt) = (None, [Signal::new(); 6], SETTLED);
        }
        for (index, device) in Device::ALL.into_iter().enumerate() {
            let carried = match device {
                Device::Head => (Vector::zero(), f64::INFINITY),
                _ => (status.signals[head].velocity, HOLDING + fade::SECONDS),
            };
            let worn_by =
                if index == head { Vector::zero() } else { status.signals[head].shown().position };
            let most = if index == head { FARTHEST[0] } else { FARTHEST[1] }
                * self.figure.eye_height()
                * self.scale(status);
            let is_near = |it: &Reading| {
                let way = it.position - worn_by;
                if index == head {
                    way.y.abs() <= most || status.stature.eye_height.is_none()
                } else {
                    way.length() <= most
                }
            };
            let given = status.given[index].filter(is_near);
            status.signals[index].advance(given, carried, leg, dt.at_most(1.0));
        }
        if status.signals[head].lost == 0.0 {
            status.stature.measure(status.signals[head].shown().position.y, dt.at_most(0.1));
        }
        dt
    }

    /// Fades each device in or out. Until the head has been seen, it stands at the origin.
    fn readings(&self, status: &mut Status, dt: f64) -> Readings {
        let (leg, build) = (self.figure.leg * self.scale(status), &self.figure.build);
        Readings(core::array::from_fn(|index| {
            let signal = &status.signals[index];
            let Reading { position, rotation } = signal.shown();
            let reading = match index == Device::Head.index() && signal.lost.is_infinite() {
                true => Reading { position: build.head + build.eyes, rotation: Quat::identity() },
                false => {
                    Reading { position: position * (1.0 / leg), rotation: turned_round(rotation) }
                }
            };
            (reading, status.fades[index].advance(signal.lost < HOLDING, dt, fade::SECONDS))
        }))
    }

    /// `seconds` is the frame's own time, and `dt` is what that counts as.
    fn pose<P: LocalPose<T> + ?Sized>(
        &mut self,
        Avatar { status, character, legs }: &mut Avatar<T>,
        pose: &mut P,
        (space, [seconds, dt]): (Placement, [f64; 2]),
        ground: impl Ground,
    ) {
        let (mut readings, scale) = (self.readings(status, dt), self.scale(status));
        status.stature.fit_pelvis(&mut readings, &self.figure.build, dt);
        let (posture, carriage) = Posture::after(status.posture, &readings, &self.figure.build, dt);
        status.posture = status.signals[Device::Head.index()].lost.is_finite().then_some(posture);

        let Figure { axes, base, leg, build, .. } = self.figure;
        let rotation = about(UP, posture.yaw) * axes.inverse();
        let origin = (posture.stance * leg - rotation.rotate(base)) * scale;
        status.placement = Placement {
            origin: space.point_to_world::<f64>(origin).into(),
            rotation: space.rotation * rotation,
            scale: Vector::one() * (scale * space.scale.y.abs()),
        };
        let in_model = Readings(readings.0.map(|(it, weight)| {
            let position = base + rotation.unrotate(it.position - posture.stance) * leg;
            (Reading { position, rotation: rotation.inverse() * it.rotation }, weight)
        }));

        let is_airborne =
            readings[Device::Head].0.position.y > (build.head + build.eyes).y + JUMPING;
        let motion = Motion::new(status.placement, seconds).generated().airborne(is_airborne);
        self.walk((status, character), pose, (motion, dt), &readings, ground);
        let wanted = self.wanted(
            pose,
            &in_model,
            [carriage.pelvis, carriage.chest].map(|it| rotation.inverse() * it),
        );
        let forward = about(UP, posture.yaw).rotate(FORWARD);
        let feet_ahead = axes.unrotate(wanted.feet[1].position - wanted.feet[0].position).z / leg;
        status.rhythm.follow(
            [readings.hands_apart().dot(forward), feet_ahead],
            posture.velocity.dot(forward),
            dt.at_most(0.1),
        );

        self.figure.stand(pose, true);
        let (skeleton, mut cache) =
            (self.rig.skeleton.clone(), core::mem::take(&mut self.rig.cache));
        let frame = &mut Frame::new((&skeleton, &mut cache), pose, status.placement, dt);
        self.hang_trunk(frame, &wanted, &mut status.dip);
        self.solve_legs(frame, &wanted, legs, &mut status.sitting);
        for side in [Side::Left, Side::Right] {
            let device = Device::Hand(side);
            let (Reading { position, rotation }, mount) =
                (in_model[device].0, self.figure.mount(device));
            let mut target = Target::on_prop(status.placement, position)
                .rotation(rotation * mount.axes.inverse());
            if readings[Device::Head].0.position.y < LYING {
                let out = if side == Side::Left { LEFT } else { -LEFT };
                target = target.pole_direction(axes.rotate(out + UP * 0.3));
            }
            match status.signals[device.index()].lost < HOLDING {
                true => character.hand(side).follow(target),
                false => character.hand(side).release(),
            }
        }
        self.rig.upper.pose(character, frame, false);
        self.rig.cache = cache;
    }

    /// Has the planter step a standing body, unless both feet are tracked or it is down on the floor.
    fn walk<P: LocalPose<T> + ?Sized>(
        &mut self,
        (status, character): (&Status, &mut Character<T>),
        pose: &mut P,
        (motion, dt): (Motion, f64),
        readings: &Readings,
        ground: impl Ground,
    ) {
        if let Some(planter) = &mut self.rig.planter {
            let cadence = self.cadence * status.rhythm.cadence();
            planter.set_settings(PlanterSettings { cadence, ..planter.settings() });
        }
        let is_needed = !status.posture.is_some_and(|it| it.is_down())
            && [Side::Left, Side::Right].iter().any(|&it| readings[Device::Foot(it)].1 < 1.0);
        self.figure.stand(pose, false);
        self.rig.plant(character, pose, (motion, dt, is_needed), ground);
    }
}
