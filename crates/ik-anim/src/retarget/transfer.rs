//! Gives the target the source's pose, one frame at a time.

use ik::{Limb, Pose, Real, Side, Transform, nalgebra::Quaternion};
use ik_smooth::slerp;

use super::{
    Model, Rotation, Vector,
    actor::{self, Proportions},
    map::{self, Drive},
};
use crate::Error;

/// If two bodies' arms should hang less than this many radians apart, they get no spread.
const ALIKE: f64 = 0.07;

/// The two characters, and their poses in one frame.
#[derive(Clone, Debug)]
pub(super) struct Transfer {
    pub source: Proportions,
    pub target: Proportions,
    pub drives: Vec<Option<Drive>>,
    /// The target's joint that its whole body hangs from, if it has legs.
    pub carrier: Option<usize>,

    /// The target's units to one of the source's.
    pub scale: f64,
    /// How much farther out the target's arms hang, in radians.
    pub arm_spread: f64,
    /// For each of the target's joints, the rotation that this spread gives it.
    spreads: Vec<Rotation>,
    pub given: Pose<f64>,
    pub source_model: Vec<Model>,
    pub pose: Pose<f64>,
    pub model: Vec<Model>,
}

/// An axis of rotation as the children of a joint write it, which differs below a mirror.
pub(super) fn unmirrored(parent: &Model, axis: Vector) -> Vector {
    let sign = |way: Vector| parent.direction(way).dot(&(parent.rotation() * way)).signum();
    let signs = Vector::from_fn(|axis, _| sign(Vector::ith(axis, 1.0)));
    axis.component_mul(&signs) * signs.product()
}

/// Gives a child of `parent` this rotation in model space.
fn set_model_rotation(local: &mut Transform<f64>, parent: &Model, rotation: Rotation) {
    let relative = parent.rotation().inverse() * rotation;
    let wanted = Quaternion::from_parts(relative.w, unmirrored(parent, relative.imag()));
    // Rounding alone should not make a joint that holds still need keys.
    if wanted.dot(&local.rotation).abs() < wanted.norm() * local.rotation.norm() * (1.0 - 1e-13) {
        local.rotation = Rotation::new_normalize(wanted);
    }
}

impl Transfer {
    pub fn new(source: Proportions, mut target: Proportions) -> Result<Self, Error> {
        let scale = Some(target.size / source.size).filter(|it| it.is_normal()).unwrap_or(1.0);
        for (own, other) in target.legs.iter_mut().zip(&source.legs) {
            // A biped's foot has some length, though no joint may show it.
            if own.toe == Vector::zeros() && target.body.is_humanoid() {
                own.toe.z = other.toe.z * scale;
            }
        }
        let (body, count) = (&target.body, target.frames.len());
        let parts = body.legs().iter().chain(body.arms()).map(Limb::root).chain(body.head());
        let parts: Vec<_> = body.pelvis().into_iter().chain(parts).collect();
        let carrier = actor::common_ancestor(&target.skeleton, &parts).or(body.pelvis());
        let carrier = carrier.filter(|_| !body.legs().is_empty());
        let stouter =
            target.stoutness.zip(source.stoutness).map_or(0.0, |(own, other)| own - other);
        let drives = map::map(&source, &target, carrier)?;
        Ok(Self {
            scale,
            arm_spread: stouter - stouter.clamp(-ALIKE, ALIKE),
            spreads: vec![Rotation::identity(); count],
            given: source.skeleton.rest_pose(),
            source_model: vec![Model::default(); source.frames.len()],
            pose: target.skeleton.rest_pose(),
            model: vec![Model::default(); count],
            drives,
            carrier,
            source,
            target,
        })
    }

    /// Takes a pose of the source's real skeleton. Joints that it lacks stay as they were.
    pub fn give<T: Real>(&mut self, pose: &[Transform<T>]) {
        match &self.source.proxy {
            Some(proxy) => _ = proxy.read(pose, &mut self.given),
            None => cast_into(&mut self.given, pose),
        }
    }

    /// Writes the target's pose into one of its real skeleton.
    pub fn take<T: Real>(&mut self, pose: &mut [Transform<T>]) {
        match &self.target.proxy {
            Some(proxy) => {
                cast_into(pose, &self.target.real_pose);
                proxy.write(&mut self.pose, pose);
            }
            None => cast_into(pose, &self.pose),
        }
    }

    fn parent(&self, joint: usize) -> Model {
        self.target.skeleton.joints()[joint].parent().map(|it| self.model[it]).unwrap_or_default()
    }

    /// Gives the target the pose that the source has been `given`.
    pub fn follow(&mut self) {
        self.source.skeleton.model_pose(&self.given, &mut self.source_model);
        let across = self.target.axes * self.source.axes.inverse();
        for place in 0..self.pose.len() {
            let Self { source, target, given, source_model, .. } = &*self;
            let joint = target.skeleton.parents_first()[place];
            let (parent, mut local) = (self.parent(joint), target.body.pose()[joint]);
            let mut spread = target.skeleton.joints()[joint].parent().map(|it| self.spreads[it]);
            if let Some(Drive { from, share, slides }) = self.drives[joint] {
                let [first, second] =
                    from.map(|it| source_model[it].rotation() * source.frames[it]);
                let frame = across * slerp(first, second, share);
                spread = self.spread(joint, frame).or(spread);
                let rotation = spread.unwrap_or_default() * frame * target.frames[joint].inverse();
                set_model_rotation(&mut local, &parent, rotation);
                if slides {
                    let above =
                        source.skeleton.joints()[from[0]].parent().map(|it| source_model[it]);
                    let slid = given[from[0]].translation - source.body.pose()[from[0]].translation;
                    let slid = across * above.unwrap_or_default().direction(slid) * self.scale;
                    local.translation += parent.inverse_direction(slid).unwrap_or_default();
                }
            }
            (self.pose[joint], self.model[joint]) = (local, parent.child(&local));
            self.spreads[joint] = spread.unwrap_or_default();
        }
        if self.carrier.is_some() {
            let Self { source, target, .. } = &*self;
            let hips = actor::middle(source.body.legs(), &self.source_model);
            let wanted = across * (hips - *source.body.up() * source.ankle_height) * self.scale
                + *target.body.up() * target.ankle_height;
            self.carry(wanted - actor::middle(target.body.legs(), &self.model));
        }
    }

    /// If a joint is a shoulder and would have this frame, gives the rotation that keeps its arm out of the body.
    fn spread(&self, joint: usize, frame: Rotation) -> Option<Rotation> {
        let arm = self.target.body.arms().iter().find(|arm| arm.root() == joint)?;
        let (chest, out) = (self.target.chest?, if arm.side() == Side::Left { 1.0 } else { -1.0 });
        let trunk = self.model[chest].rotation() * self.target.frames[chest];
        let hanging = (trunk.inverse() * frame * Vector::x() * out).y.min(0.0).powi(2);
        Some(Rotation::new(trunk * Vector::z() * (out * self.arm_spread * hanging)))
    }

    /// Moves the target's whole body, in model space.
    pub fn carry(&mut self, shift: Vector) {
        let Some(carrier) = self.carrier else { return };
        let shift = self.parent(carrier).inverse_direction(shift);
        self.pose[carrier].translation += shift.unwrap_or_default();
        self.place();
    }

    /// Brings the model transforms up to date.
    pub fn place(&mut self) {
        self.target.skeleton.model_pose(&self.pose, &mut self.model);
    }

    /// Turns one of the target's joints so that it has this frame. Model transforms below it are left stale.
    pub fn set_frame(&mut self, joint: usize, frame: Rotation) {
        let (parent, rotation) = (self.parent(joint), frame * self.target.frames[joint].inverse());
        set_model_rotation(&mut self.pose[joint], &parent, rotation);
    }
}

fn cast_into<T: Real, U: Real>(to: &mut [Transform<T>], from: &[Transform<U>]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = from.cast());
}
