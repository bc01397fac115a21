//! A posed skeleton as a tree of points.

use alloc::{vec, vec::Vec};
use core::iter::successors;

use nalgebra::Vector3;

use super::names::{NameHint, Part, shared_prefix};
use crate::{Joint, Limit, Pose, Real, Skeleton};

pub(super) type Vector = Vector3<f64>;

pub(super) struct PointTree {
    pub at: Vec<Vector>,
    pub parents: Vec<Option<usize>>,
    /// Each joint's children, with the longest branch first. Controls, props, hair and cloth are left out.
    pub children: Vec<Vec<usize>>,
    /// The length of the longest way down from each joint.
    pub below: Vec<f64>,
    pub hints: Vec<NameHint>,
    pub is_hinge: Vec<bool>,
    pub depths: Vec<usize>,
}

impl PointTree {
    pub fn new<T: Real>(skeleton: &Skeleton<T>, pose: &Pose<T>, reads_names: bool) -> Self {
        let (joints, mut model) = (skeleton.joints(), Vec::new());
        skeleton.model_pose(pose, &mut model);
        let finite = |number: T| Some(number.widen()).filter(|it| it.is_finite()).unwrap_or(0.0);
        let prefix = shared_prefix(joints.iter().map(Joint::name));
        let hint = |name: &str| NameHint::of(name.strip_prefix(prefix).unwrap_or(name));
        let mut tree = Self {
            at: model.iter().map(|joint| joint.position().coords.map(finite)).collect(),
            parents: joints.iter().map(|joint| joint.parent()).collect(),
            children: vec![Vec::new(); joints.len()],
            below: vec![0.0; joints.len()],
            hints: joints.iter().map(|it| hint(if reads_names { it.name() } else { "" })).collect(),
            is_hinge: joints.iter().map(|it| matches!(it.limit(), Limit::Hinge { .. })).collect(),
            depths: vec![0; joints.len()],
        };
        for &joint in skeleton.parents_first() {
            tree.depths[joint] = tree.parents[joint].map_or(0, |parent| tree.depths[parent] + 1);
        }
        // For each joint, how many at or below it are extras, less how many are not.
        let mut extras = vec![0_isize; joints.len()];
        for &joint in skeleton.parents_first().iter().rev() {
            let mut children = core::mem::take(&mut tree.children[joint]);
            let length = |child: &usize| tree.below[*child] + tree.distance(joint, *child);
            children.sort_by(|a, b| length(b).total_cmp(&length(a)).then(a.cmp(b)));
            let below = children.first().map_or(0.0, length);
            extras[joint] += if tree.hints[joint].is_extra { 1 } else { -1 };
            let holds_no_part = children.is_empty()
                || extras[joint] > 0
                    && !tree.is_named_limb(children.iter().flat_map(|&child| tree.descent(child)));
            // A robot's "ankle_roll" is a real joint, where an animator's "foot_roll" is a control.
            let is_dropped = tree.hints[joint].is_extra && holds_no_part && !tree.is_hinge[joint];
            if let Some(parent) = tree.parents[joint].filter(|_| !is_dropped) {
                tree.children[parent].push(joint);
            }
            tree.parents[joint].into_iter().for_each(|parent| extras[parent] += extras[joint]);
            (tree.children[joint], tree.below[joint]) = (children, below);
        }
        tree
    }

    /// Whether a knee or an elbow is named near the start of these joints.
    pub fn is_named_limb(&self, joints: impl Iterator<Item = usize>) -> bool {
        let is_lower = |hint: NameHint| hint.part == Some(Part::Lower) && !hint.is_extra;
        joints.take(8).any(|joint| is_lower(self.hints[joint]))
    }

    pub fn distance(&self, a: usize, b: usize) -> f64 {
        (self.at[a] - self.at[b]).norm()
    }

    pub fn length(&self, path: &[usize]) -> f64 {
        path.windows(2).map(|bone| self.distance(bone[0], bone[1])).sum()
    }

    /// A joint, and the longest way down from it.
    pub fn descent(&self, joint: usize) -> impl Iterator<Item = usize> {
        successors(Some(joint), |&joint| self.children[joint].first().copied())
    }

    /// A joint, and its ancestors.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        successors(Some(joint), |&joint| self.parents[joint])
    }

    pub fn is_at_or_below(&self, joint: usize, upper: usize) -> bool {
        let steps = self.depths[joint].checked_sub(self.depths[upper]);
        steps.and_then(|steps| self.lineage(joint).nth(steps)) == Some(upper)
    }

    /// The lowest joint that all of these are at or below.
    pub fn common_ancestor(&self, mut joints: impl Iterator<Item = usize>) -> Option<usize> {
        let first = joints.next()?;
        joints.try_fold(first, |mut a, mut b| {
            while a != b {
                let deeper = if self.depths[a] > self.depths[b] { &mut a } else { &mut b };
                *deeper = self.parents[*deeper]?;
            }
            Some(a)
        })
    }
}

/// The nearest coordinate axis, if that is within 12°.
pub(super) fn snapped(unit: Vector) -> Vector {
    let axis = unit.iamax();
    if unit[axis].abs() > 0.978 { Vector::ith(axis, unit[axis].signum()) } else { unit }
}

pub(super) fn mean(points: impl Iterator<Item = Vector>) -> Vector {
    let (sum, count) =
        points.fold((Vector::zeros(), 0.0), |(sum, count), at| (sum + at, count + 1.0));
    sum / f64::max(count, 1.0)
}
