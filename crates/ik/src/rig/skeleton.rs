//! The hierarchy of joints.

use alloc::{format, vec, vec::Vec};
use core::iter::successors;

use super::{Joint, Limit, Pose, tap::Origin};
use crate::{Error, math::Real};

/// Joints and their hierarchy, immutable and shared by every character that has this shape.
///
/// A joint is known by its index in the list given to [`new`](Self::new), so an engine's own
/// indices carry over.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton<T: Real = f32> {
    joints: Vec<Joint<T>>,
    parents_first: Vec<usize>,
    pub(crate) origin: Origin,
}

impl<T: Real> Skeleton<T> {
    /// Takes joints in any order, with any number of roots.
    ///
    /// # Errors
    /// A missing parent, a loop of parents or of mimics, or a rest transform, limit or stiffness that makes no
    /// sense. The error names the joint.
    pub fn new(joints: impl IntoIterator<Item = Joint<T>>) -> Result<Self, Error> {
        let joints: Vec<_> = joints.into_iter().collect();
        let origin = Origin::new(&Origin::NONE, || joints.clone());
        let mut skeleton = Self { joints, parents_first: Vec::new(), origin };
        for (index, joint) in skeleton.joints.iter().enumerate() {
            if let Some(problem) = joint.problem(skeleton.joints.len()) {
                return Err(skeleton.bad_joint(index, problem));
            }
        }
        skeleton.parents_first = skeleton.sort()?;
        skeleton.find_mimics()?;
        Ok(skeleton)
    }

    /// Keeps the caller's order wherever parents already come first.
    fn sort(&self) -> Result<Vec<usize>, Error> {
        const UNSEEN: usize = usize::MAX;
        let mut reached_from = vec![UNSEEN; self.joints.len()];
        let mut order = Vec::with_capacity(self.joints.len());
        for start in 0..self.joints.len() {
            let placed = order.len();
            for joint in self.lineage(start) {
                match reached_from[joint] {
                    UNSEEN => reached_from[joint] = start,
                    from if from == start => {
                        return Err(self.bad_joint(joint, "it is its own ancestor"));
                    }
                    _ => break,
                }
                order.push(joint);
            }
            order[placed..].reverse();
        }
        Ok(order)
    }

    /// The joints, in the caller's order.
    pub fn joints(&self) -> &[Joint<T>] {
        &self.joints
    }

    /// Every joint's index, each after its parent's.
    pub fn parents_first(&self) -> &[usize] {
        &self.parents_first
    }

    /// The index of the first joint with exactly this name. It searches, so keep the answer.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name() == name)
    }

    /// A new pose with every joint at rest.
    pub fn rest_pose(&self) -> Pose<T> {
        self.joints.iter().map(|joint| *joint.rest()).collect()
    }

    /// The rest pose, with each hinge and slider in the middle of its range. A robot's cold solve is
    /// quicker from here, since its rest pose is often stretched out or on a stop.
    pub fn middle_pose(&self) -> Pose<T> {
        let middle = |joint: &Joint<T>| match (joint.limit(), joint.single_axis()) {
            (Limit::Mimic { .. }, _) | (_, None) => *joint.rest(),
            (_, Some(axis)) => axis.moved(axis.rest, axis.middle()),
        };
        let mut pose: Pose<T> = self.joints.iter().map(middle).collect();
        self.mimics().iter().for_each(|mimic| mimic.set(&mut pose, mimic.middle()));
        pose
    }

    /// A copy with these joints' limits replaced, as for a rig that was read from a file.
    ///
    /// # Errors
    /// If a joint is missing, or a limit makes no sense.
    pub fn with_limits(
        &self,
        limits: impl IntoIterator<Item = (usize, Limit<T>)>,
    ) -> Result<Self, Error> {
        let mut joints = self.joints.clone();
        for (joint, limit) in limits {
            self.check(joint)?;
            joints[joint] = joints[joint].clone().with_limit(limit);
        }
        Self::new(joints)
    }

    /// The same skeleton in the other precision.
    ///
    /// # Errors
    /// If a number is too large for it.
    pub fn cast<U: Real>(&self) -> Result<Skeleton<U>, Error> {
        Skeleton::new(self.joints.iter().map(|joint| {
            Joint::new(joint.name(), joint.parent(), joint.rest().cast())
                .with_limit(joint.limit().cast())
                .with_stiffness(U::of(joint.stiffness().widen()))
        }))
    }

    /// A joint, then its ancestors up to its root.
    ///
    /// # Panics
    /// If the skeleton lacks the joint.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        successors(Some(joint), |&joint| self.joints[joint].parent())
    }

    /// Whether `joint` is `upper`, or one of its descendants.
    ///
    /// # Panics
    /// If the skeleton lacks `joint`.
    pub fn is_at_or_below(&self, joint: usize, upper: usize) -> bool {
        self.lineage(joint).any(|it| it == upper)
    }

    /// The joints from `upper` down to `lower`, both included.
    ///
    /// # Errors
    /// If either is missing, or `lower` is not `upper` or below it.
    pub fn path(&self, upper: usize, lower: usize) -> Result<Vec<usize>, Error> {
        self.check(upper)?;
        self.check(lower)?;
        let mut path = Vec::new();
        for joint in self.lineage(lower) {
            path.push(joint);
            if joint == upper {
                path.reverse();
                return Ok(path);
            }
        }
        Err(self.not_below(upper, lower))
    }

    pub(crate) fn check(&self, index: usize) -> Result<(), Error> {
        let count = self.joints.len();
        if index < count { Ok(()) } else { Err(Error::NoSuchJoint { index, count }) }
    }

    pub(crate) fn not_below(&self, upper: usize, lower: usize) -> Error {
        let name = |joint: usize| match self.joints[joint].name() {
            "" => format!("#{joint}"),
            name => name.into(),
        };
        Error::NotBelow { upper: name(upper), lower: name(lower) }
    }

    pub(crate) fn bad_joint(&self, index: usize, problem: &'static str) -> Error {
        Error::BadJoint { index, name: self.joints[index].name().into(), problem }
    }
}

/// As the list of its joints.
#[cfg(feature = "serde")]
impl<T: Real + serde::Serialize> serde::Serialize for Skeleton<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.joints.serialize(serializer)
    }
}

/// With the checks of [`Skeleton::new`].
#[cfg(feature = "serde")]
impl<'de, T: Real + serde::Deserialize<'de>> serde::Deserialize<'de> for Skeleton<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
