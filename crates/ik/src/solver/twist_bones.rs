//! Shares a hand's or a foot's roll among twist bones.

use alloc::vec::Vec;

use crate::{
    Error, LocalPose, Skeleton,
    math::{HalfAngle, Quat, Real, Vec3},
    rig::{
        Local,
        freedom::{Angular, Freedom},
    },
};

/// Spreads the roll of a hand or a foot along the forearm or the shin, so that the skin does not
/// pinch at the wrist. Run it after a solve.
///
/// Each twist bone takes the share of the roll that matches its place along the bone. It may lie in
/// the line from the elbow to the wrist, or hang beside it as in Unreal's mannequin. The hand stays
/// as it is in model space, and running it twice changes nothing more.
///
/// ```
/// use ik::{Joint, Skeleton, Transform, TwistBones, nalgebra::UnitQuaternion};
///
/// let out = Transform::from_translation([0.125, 0.0, 0.0]);
/// let skeleton = Skeleton::new([
///     Joint::new("elbow", None, out),
///     Joint::new("forearm_twist", Some(0), out),
///     Joint::new("wrist", Some(1), out),
/// ])?;
/// let forearm = TwistBones::new(&skeleton, 0, 2, &[1])?;
///
/// let mut pose = skeleton.rest_pose();
/// pose[2].rotation = UnitQuaternion::from_euler_angles(1.0_f32, 0.0, 0.0);
/// forearm.apply(&mut pose);
/// assert!((pose[1].rotation.angle() - 0.5).abs() < 1e-5);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TwistBones<T: Real = f32> {
    /// The joints from below the elbow down to the wrist.
    path: Vec<usize>,
    /// The wrist's rotation at rest, and the unit direction to it, in the elbow's frame.
    rest: Quat<T>,
    axis: Vec3<T>,
    /// Each twist bone comes after any that is above it.
    bones: Vec<Bone<T>>,
    last_joint: usize,
}

#[derive(Clone, Debug)]
struct Bone<T: Real> {
    joint: usize,
    /// The joints from below the elbow down to this bone.
    path: Vec<usize>,
    /// Its rotation at rest, in the elbow's frame.
    rest: Quat<T>,
    share: T,
    freedom: Freedom<T>,
    /// A bone that lies in the line has a next joint toward the wrist, which must twist back.
    next: Option<(usize, Freedom<T>)>,
}

impl<T: Real> TwistBones<T> {
    /// For the bone from `upper`, such as the elbow, to `tip`, such as the wrist. Each of `bones`
    /// is below `upper`, and not below `tip`.
    ///
    /// # Errors
    /// If the joints are not arranged so.
    pub fn new(
        skeleton: &Skeleton<T>,
        upper: usize,
        tip: usize,
        bones: &[usize],
    ) -> Result<Self, Error> {
        let below_upper = |joint: usize| match &skeleton.path(upper, joint)?[1..] {
            [] => Err(skeleton.not_below(upper, joint)),
            path => Ok(path.to_vec()),
        };
        let (path, pose) = (below_upper(tip)?, skeleton.rest_pose());
        let (line, rest) = compose(&pose, &path);
        let freedom = |joint: usize| {
            let joint = &skeleton.joints()[joint];
            if joint.stiffness() < T::one() { Freedom::new(joint) } else { Freedom::fixed() }
        };
        let bone = |&joint: &usize| {
            let own_path = below_upper(joint)?;
            if own_path.contains(&tip) {
                return Err(
                    skeleton.bad_joint(joint, "a twist bone must be above or beside the tip")
                );
            }
            let (position, rest) = compose(&pose, &own_path);
            let along = position.dot(line) / (line.length_squared() + T::of(T::TINY));
            let next = path.iter().position(|&other| other == joint).map(|at| path[at + 1]);
            Ok(Bone {
                joint,
                path: own_path,
                rest,
                share: along.within(T::zero(), T::one()),
                freedom: freedom(joint),
                next: next.map(|next| (next, freedom(next))),
            })
        };
        let mut bones = bones.iter().map(bone).collect::<Result<Vec<_>, _>>()?;
        bones.sort_by_key(|bone| bone.path.len());
        let joints = bones.iter().flat_map(|bone| &bone.path).chain(&path);
        let last_joint = joints.copied().max().unwrap_or(tip);
        Ok(Self { path, rest, axis: line.unit(), bones, last_joint })
    }

    /// Rolls the twist bones in `pose`, as far as their limits allow. A pose that is too short or
    /// not finite is left alone.
    ///
    /// The roll is measured the short way from rest, so it jumps at half a turn.
    pub fn apply(&self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        self.apply_share(pose, T::one());
    }

    /// Rolls each by this share of what it should.
    pub(crate) fn apply_share(&self, pose: &mut (impl LocalPose<T> + ?Sized), share: T) {
        if pose.joint_count() <= self.last_joint {
            return;
        }
        let roll = self.roll(compose(pose, &self.path).1, self.rest);
        for bone in
            self.bones.iter().filter(|bone| !matches!(bone.freedom.angular, Angular::Locked))
        {
            let (frame, own) =
                (compose(pose, &bone.path).1, Quat::from(pose.local(bone.joint).rotation));
            let angle = HalfAngle::of((roll * bone.share - self.roll(frame, bone.rest)) * share);
            let mut axis = frame.unrotate(self.axis);
            if let Some((next, _)) = bone.next {
                // Twist about the line to the next joint, so that it does not move even if it is off the axis.
                let line = Vec3::from(pose.local(next).translation).unit();
                axis = if line == Vec3::zero() {
                    axis
                } else {
                    line * T::one().signed_as(line.dot(axis))
                };
            }
            let rolled = bone.freedom.nearest_local((own * Quat::about(axis, angle)).unit());
            if !rolled.is_finite() {
                continue;
            }
            if let Some((next, freedom)) = &bone.next {
                let taken = own.inverse() * rolled;
                let back = (taken.inverse() * pose.local(*next).rotation.into()).unit();
                let stays = taken.v.cross(axis).length() < T::of(1e-4);
                if !stays || matches!(freedom.angular, Angular::Locked) || !freedom.allows(back) {
                    continue;
                }
                pose.set_rotation(*next, back.into());
            }
            pose.set_rotation(bone.joint, rolled.into());
        }
    }

    /// The radians by which a frame is rolled about the bone from how it is at rest.
    fn roll(&self, frame: Quat<T>, rest: Quat<T>) -> T {
        let motion = (frame * rest.inverse()).shortest();
        HalfAngle { cos: motion.w, sin: motion.v.dot(self.axis) }.radians()
    }
}

/// The position and the rotation at the end of `path`, in the frame of the joint above it.
fn compose<T: Real>(pose: &(impl LocalPose<T> + ?Sized), path: &[usize]) -> (Vec3<T>, Quat<T>) {
    path.iter().rev().fold((Vec3::zero(), Quat::identity()), |(position, rotation), &joint| {
        let Local { translation, rotation: own, scale } = pose.local(joint).into();
        (translation + own.rotate(position.scaled(scale)), own * rotation)
    })
}
