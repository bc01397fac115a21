//! Which joints a layer moves.

use ik::{Real, Skeleton};

/// A weight from 0 to 1 for each joint. The default is 1 for all.
///
/// ```
/// use ik::{Joint, Skeleton, Transform};
///
/// let joint = |parent| Joint::new("", parent, Transform::<f32>::identity());
/// let skeleton = Skeleton::new([joint(None), joint(Some(0)), joint(Some(1)), joint(Some(2))])?;
/// let upper = ik_anim::Mask::none().with_branch(&skeleton, 1, 1.0).with_joint(1, 0.5);
/// assert_eq!([0, 1, 2, 3].map(|joint| upper.weight(joint)), [0.0, 0.5, 1.0, 1.0]);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Mask {
    weights: Vec<f32>,
    /// The weight of any joint that is past the end of that list.
    others: f32,
}

impl Mask {
    /// 1 for every joint.
    pub const fn all() -> Self {
        Self { weights: Vec::new(), others: 1.0 }
    }

    /// 0 for every joint.
    pub const fn none() -> Self {
        Self { weights: Vec::new(), others: 0.0 }
    }

    /// Sets one joint's weight.
    pub fn with_joint(mut self, joint: usize, weight: f32) -> Self {
        self.weights.resize(self.weights.len().max(joint + 1), self.others);
        self.weights[joint] = if weight > 0.0 { weight.min(1.0) } else { 0.0 };
        self
    }

    /// Sets the weight of `top` and of every joint below it.
    pub fn with_branch<T: Real>(mut self, skeleton: &Skeleton<T>, top: usize, weight: f32) -> Self {
        let mut is_inside = vec![false; skeleton.joints().len()];
        for &joint in skeleton.parents_first() {
            if joint == top || skeleton.joints()[joint].parent().is_some_and(|it| is_inside[it]) {
                (is_inside[joint], self) = (true, self.with_joint(joint, weight));
            }
        }
        self
    }

    /// A joint's weight.
    #[inline]
    pub fn weight(&self, joint: usize) -> f32 {
        self.weights.get(joint).copied().unwrap_or(self.others)
    }
}

impl Default for Mask {
    fn default() -> Self {
        Self::all()
    }
}
