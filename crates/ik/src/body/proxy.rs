//! A stand-in for a skeleton whose limbs are not all three joints in one line of descent.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use nalgebra::{UnitQuaternion, Vector3};

use super::{Body, Limb, evidence, loose::Loose};
use crate::{
    Error, Joint, LocalPose, ModelTransform, Pose, Real, Skeleton, Transform,
    math::{Quat, Vec3},
};

/// A virtual knee stands out from its bone by this share of the bone's length, so that it has a side to bend to.
const KNEE_OUT: f64 = 0.1;

/// A skeleton in which every limb of a body is ordinary, for a solver to work on in place of the real one.
///
/// A loose foot is its shin's child here. A limb that has no joint at its end gets a virtual one, and a limb of one bone
/// gets a virtual knee. Real joints keep their indices, and virtual ones come after them. The library's own solvers
/// do this by themselves.
#[derive(Clone, Debug)]
pub struct Proxy<T: Real = f32> {
    skeleton: Skeleton<T>,
    /// The real joints that are read and written, and how many the real skeleton has.
    joints: Vec<usize>,
    count: usize,
    reparented: Vec<Reparented>,
    /// The root, the virtual knee and the end of each limb of one bone.
    rigid: Vec<[usize; 3]>,
}

/// A proxy, with a pose of its skeleton to work in. Clones share the proxy.
#[derive(Clone, Debug)]
pub(crate) struct Proxied<T: Real> {
    pub proxy: Arc<Proxy<T>>,
    pose: Pose<T>,
}

/// A skeleton and a body to solve on, with their proxy if they are not the real ones.
type Ordinary = (Skeleton<f64>, Body<f64>, Option<Box<Proxied<f64>>>);

impl Proxied<f64> {
    pub fn if_needed<T: Real>(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Ordinary, Error> {
        let (skeleton, body) = (skeleton.cast()?, body.cast());
        Ok(match Proxy::new(&skeleton, &body)? {
            Some((proxy, body)) => (proxy.skeleton.clone(), body, Some(Self::new(proxy))),
            None => (skeleton, body, None),
        })
    }
}

impl<T: Real> Proxied<T> {
    pub fn new(proxy: Proxy<T>) -> Box<Self> {
        Box::new(Self { pose: proxy.skeleton.rest_pose(), proxy: proxy.into() })
    }

    pub fn read<U: Real>(&mut self, pose: &(impl LocalPose<U> + ?Sized)) -> &mut [Transform<T>] {
        self.proxy.read(pose, &mut self.pose)
    }

    pub fn write<U: Real>(&mut self, pose: &mut (impl LocalPose<U> + ?Sized)) {
        self.proxy.write(&mut self.pose, pose);
    }
}

/// A joint that has another parent here.
#[derive(Clone, Debug)]
struct Reparented {
    joint: usize,
    /// The joints down to its real parent, and those down to its parent here. Each line begins below their fork.
    real: Vec<usize>,
    proxied: Vec<usize>,
}

fn transform<T: Real>(
    joints: &[usize],
    local: impl Fn(usize) -> Transform<T>,
) -> ModelTransform<T> {
    joints.iter().fold(ModelTransform::default(), |above, &joint| above.child(&local(joint)))
}

/// A child of the last joint of one line, as a child of the last of another.
fn moved<T: Real>(
    joint: usize,
    [from, to]: [&[usize]; 2],
    local: impl Fn(usize) -> Transform<T>,
) -> Transform<T> {
    let own = local(joint);
    transform(from, &local).child(&own).relative_to(&transform(to, &local)).unwrap_or(own)
}

impl<T: Real> Proxy<T> {
    /// The proxy for a body, and that body as it is there. `None` if its limbs are ordinary already.
    ///
    /// # Errors
    /// If the body is not of this skeleton.
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Option<(Self, Body<T>)>, Error> {
        let count = skeleton.joints().len();
        if body.pose.len() != count {
            return Err(Error::BadInput { problem: "the body was detected on another skeleton" });
        } else if body.loose.is_empty() && body.limbs().all(Limb::has_three_joints) {
            return Ok(None);
        }
        let (mut joints, mut own) = (skeleton.joints().to_vec(), body.clone());
        let (mut parents, mut rigid) = (core::mem::take(&mut own.loose), Vec::new());
        let model = evidence::model(skeleton, &body.pose);
        let mut add = |parent: usize, at: Vector3<f64>| {
            joints.push(Joint::new("", Some(parent), Transform::from_translation(at.map(T::of))));
            joints.len() - 1
        };
        let legs = own.legs.iter_mut().map(|leg| (leg, body.forward));
        for (limb, out) in legs.chain(own.arms.iter_mut().map(|arm| (arm, -body.forward))) {
            let mut offset = core::mem::take(&mut limb.offset);
            if limb.is_one_bone() {
                let root = &model[limb.root];
                let bone = model[limb.end].point(offset) - root.position();
                let out = bone
                    .cross(&(out + body.up * 0.1))
                    .cross(&bone)
                    .try_normalize(0.0)
                    .unwrap_or_default();
                let knee = root
                    .inverse_direction(bone * 0.5 + out * KNEE_OUT * bone.norm())
                    .unwrap_or_default();
                limb.mid = add(limb.root, knee);
                limb.joints.insert(1, limb.mid);
                if limb.end == limb.root {
                    (limb.end, offset) = (limb.mid, offset - knee);
                } else {
                    parents.retain(|it| it.joint != limb.end);
                    parents.push(Loose { joint: limb.end, carrier: limb.mid });
                }
            }
            if offset != Vector3::zeros() {
                limb.end = add(limb.end, offset);
                limb.joints.push(limb.end);
            }
            rigid.extend((limb.mid >= count).then_some(limb.bends()));
        }
        let proxy = Self { rigid, ..Self::reparent(joints, count, &parents)? };
        own.pose = proxy.skeleton.rest_pose();
        proxy.read(&body.pose, &mut own.pose);
        Ok(Some((proxy, own)))
    }

    /// The proxy for one loose end. It reads and writes only that and what it hangs from.
    pub(crate) fn of_loose(skeleton: &Skeleton<T>, loose: Loose) -> Result<Self, Error> {
        let mut joints: Vec<_> =
            skeleton.lineage(loose.joint).chain(skeleton.lineage(loose.carrier)).collect();
        joints.sort_unstable();
        joints.dedup();
        Ok(Self {
            joints,
            ..Self::reparent(skeleton.joints().to_vec(), skeleton.joints().len(), &[loose])?
        })
    }

    /// The first `count` of the joints are real.
    fn reparent(mut joints: Vec<Joint<T>>, count: usize, parents: &[Loose]) -> Result<Self, Error> {
        let (before, mut reparented) = (Skeleton::new(joints.clone())?, Vec::new());
        for &Loose { joint, carrier } in parents {
            let mut real: Vec<_> = before.lineage(joint).skip(1).collect();
            let mut proxied: Vec<_> = before.lineage(carrier).collect();
            while real.last().is_some() && real.last() == proxied.last() {
                _ = (real.pop(), proxied.pop());
            }
            real.reverse();
            proxied.reverse();
            // Its own limit is measured from its real parent, so it says nothing here.
            let rest = moved(joint, [&real, &proxied], |it| *before.joints()[it].rest());
            joints[joint] = Joint::new(joints[joint].name(), Some(carrier), rest);
            reparented.push(Reparented { joint, real, proxied });
        }
        let (skeleton, joints) = (Skeleton::new(joints)?, (0..count).collect());
        Ok(Self { skeleton, joints, count, reparented, rigid: Vec::new() })
    }

    /// The skeleton to solve on.
    pub fn skeleton(&self) -> &Skeleton<T> {
        &self.skeleton
    }

    /// A joint of its own skeleton if that is real, or else the real joint that it hangs from.
    pub fn real_joint(&self, joint: usize) -> usize {
        self.skeleton.lineage(joint).find(|&it| it < self.count).unwrap_or(joint)
    }

    /// The real joints that a reparented one is worked out from.
    pub(crate) fn lineages(&self) -> impl Iterator<Item = usize> {
        self.reparented.iter().flat_map(|it| it.real.iter().copied())
    }

    /// Fills `proxied`, which is a pose of its own skeleton, from a real `pose`. It gives the part of that which is
    /// usable: all of it, or nothing if `pose` is too short.
    pub fn read<'a, U: Real>(
        &self,
        pose: &(impl LocalPose<U> + ?Sized),
        proxied: &'a mut Pose<T>,
    ) -> &'a mut [Transform<T>] {
        if pose.joint_count() < self.count {
            return &mut [];
        }
        let local = |joint| self.real_local(pose, joint);
        for joint in self.joints.iter().copied().chain(self.count..proxied.len()) {
            proxied[joint] = local(joint);
        }
        for it in &self.reparented {
            proxied[it.joint] = moved(it.joint, [&it.real, &it.proxied], local);
        }
        proxied
    }

    /// Writes whatever is different in `proxied` into a real `pose`. A limb of one bone is aimed at its end, and slides
    /// along itself into the body by as much as its virtual knee is bent.
    pub fn write<U: Real>(&self, proxied: &mut Pose<T>, pose: &mut (impl LocalPose<U> + ?Sized)) {
        if pose.joint_count() < self.count {
            return;
        }
        self.rigid.iter().for_each(|&limb| straighten(limb, proxied));
        for it in &self.reparented {
            let local = |joint| self.real_local(&*pose, joint);
            let is_untouched =
                it.real.iter().chain(&it.proxied).all(|&it| proxied[it] == local(it))
                    && proxied[it.joint] == moved(it.joint, [&it.real, &it.proxied], local);
            proxied[it.joint] = match is_untouched {
                true => local(it.joint),
                false => moved(it.joint, [&it.proxied, &it.real], |it| proxied[it]),
            };
        }
        for &joint in &self.joints {
            let (old, new) = (self.real_local(&*pose, joint), proxied[joint]);
            if new.rotation.coords != old.rotation.coords {
                pose.set_rotation(joint, new.cast().rotation);
            }
            if new.translation != old.translation {
                pose.set_translation(joint, new.cast().translation);
            }
        }
    }

    /// A virtual joint is at rest.
    fn real_local<U: Real>(
        &self,
        pose: &(impl LocalPose<U> + ?Sized),
        joint: usize,
    ) -> Transform<T> {
        if joint < self.count {
            pose.local(joint).cast()
        } else {
            *self.skeleton.joints()[joint].rest()
        }
    }
}

/// Takes the bend out of a virtual knee, and keeps the limb's end as it is.
fn straighten<T: Real>([root, knee, end]: [usize; 3], pose: &mut Pose<T>) {
    if pose[knee].rotation.coords == UnitQuaternion::identity().coords {
        return;
    }
    let bent = transform(&[root, knee, end], |joint| pose[joint]);
    pose[knee].rotation = UnitQuaternion::identity();
    let straight = transform(&[root, knee, end], |joint| pose[joint]);
    let [from, to] = [straight, bent].map(|it| it.position().coords - pose[root].translation);
    let aim: UnitQuaternion<T> = Quat::between(Vec3::from(from), Vec3::from(to)).into();
    pose[root].rotation = aim * pose[root].rotation;
    pose[root].translation += to - aim * from;
    let above = transform(&[root, knee], |joint| pose[joint]);
    pose[end].rotation = bent.relative_to(&above).unwrap_or(pose[end]).rotation;
}
