//! A posed skeleton as a tree of points.

use alloc::{vec, vec::Vec};
use core::iter::successors;

use nalgebra::Vector3;

use super::{
    evidence::{self, Evidence, Model},
    loose::{self, Loose},
    names::{NameHint, Part, shared_prefix},
};
use crate::{Joint, Limit, Pose, Real, Skeleton};

pub(super) type Vector = Vector3<f64>;

/// A bone is compared with no more than this many others.
const MOST_TWINS: usize = 256;

/// Its points are the skeleton's joints, and then the tips: the places where the skin ends on bones that have no joint
/// there. A loose foot is its shin's child.
pub(super) struct PointTree<'a> {
    pub at: Vec<Vector>,
    pub parents: Vec<Option<usize>>,
    /// Each joint's children, with the longest branch first. Controls, props, hair and cloth are left out.
    pub children: Vec<Vec<usize>>,
    /// The length of the longest way down from each joint.
    pub below: Vec<f64>,
    pub hints: Vec<NameHint>,
    pub is_hinge: Vec<bool>,
    pub depths: Vec<usize>,
    /// The joints' transforms.
    pub model: Model,
    pub loose: Vec<Loose>,
    pub evidence: Evidence<'a>,
    /// Where each tip is, in its parent's frame.
    tips: Vec<Vector>,
    /// For each point, whether it or one below it deforms the mesh.
    holds_skin: Vec<bool>,
}

impl<'a> PointTree<'a> {
    /// `loose` are the loose ends that are known already.
    pub fn new<T: Real>(
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        evidence: Evidence<'a>,
        loose: &[Loose],
    ) -> Self {
        let (joints, model) = (skeleton.joints(), evidence::model(skeleton, pose));
        let finite = |number: f64| if number.is_finite() { number } else { 0.0 };
        let prefix = shared_prefix(joints.iter().map(Joint::name));
        let hint = |name: &str| NameHint::of(name.strip_prefix(prefix).unwrap_or(name));
        let mut tree = Self {
            at: model.iter().map(|joint| joint.position().coords.map(finite)).collect(),
            parents: joints.iter().map(|joint| joint.parent()).collect(),
            children: Vec::new(),
            below: Vec::new(),
            hints: joints
                .iter()
                .map(|it| hint(if evidence.reads_names { it.name() } else { "" }))
                .collect(),
            is_hinge: joints.iter().map(|it| matches!(it.limit(), Limit::Hinge { .. })).collect(),
            depths: Vec::new(),
            model,
            loose: Vec::new(),
            evidence,
            tips: Vec::new(),
            holds_skin: Vec::new(),
        };
        tree.link();
        tree.loose =
            if evidence.finds_loose_ends { loose::find(&tree, loose.into()) } else { loose.into() };
        for &Loose { joint, carrier } in &tree.loose {
            tree.parents[joint] = Some(carrier);
            for control in [joint, carrier].into_iter().chain(tree.children[joint].iter().copied())
            {
                tree.hints[control].is_extra = false;
            }
        }
        tree.link();
        tree.add_tips();
        let order = tree.link();
        tree.prune(&order);
        tree
    }

    /// Works out all that follows from the parents, and gives the points with parents first.
    fn link(&mut self) -> Vec<usize> {
        let count = self.at.len();
        (self.children, self.below) = (vec![Vec::new(); count], vec![0.0; count]);
        self.depths = vec![0; count];
        self.holds_skin = (0..count).map(|joint| self.deforms(joint) == Some(true)).collect();
        let mut order = Vec::with_capacity(count);
        for (joint, parent) in self.parents.iter().enumerate() {
            parent.map_or(&mut order, |parent| &mut self.children[parent]).push(joint);
        }
        let mut done = 0;
        while let Some(&joint) = order.get(done) {
            self.depths[joint] = self.parents[joint].map_or(0, |parent| self.depths[parent] + 1);
            order.extend(&self.children[joint]);
            done += 1;
        }
        for &joint in order.iter().rev() {
            self.sort_children(joint, |_| false);
            let holds_skin = self.children[joint].iter().any(|&child| self.holds_skin[child]);
            self.holds_skin[joint] |= holds_skin;
        }
        order
    }

    /// Puts the longest branch first, and any helpers last.
    fn sort_children(&mut self, joint: usize, is_helper: impl Fn(usize) -> bool) {
        let mut children = core::mem::take(&mut self.children[joint]);
        let length = |&child: &usize| self.below[child] + self.distance(joint, child);
        children.sort_by(|a, b| {
            is_helper(*a).cmp(&is_helper(*b)).then(length(b).total_cmp(&length(a))).then(a.cmp(b))
        });
        self.below[joint] = children.first().map_or(0.0, length);
        self.children[joint] = children;
    }

    fn add_tips(&mut self) {
        let Some(skin) = self.evidence.skin else { return };
        let tip = |joint: usize| {
            let tip = skin.tip(joint, &self.model[joint])?;
            Some((joint, tip, self.model[joint].direction(tip).norm()))
        };
        let is_last = |&(joint, _, length): &(usize, Vector, f64)| {
            let goes_on = |&child: &usize| {
                self.holds_skin[child] && self.below[child] + self.bone(child) > 0.0
            };
            let is_carrier = self.loose.iter().any(|it| it.carrier == joint);
            !self.children[joint].iter().any(goes_on)
                && !is_carrier
                && self.below[joint] < 0.4 * length
        };
        let (last, others): (Vec<_>, Vec<_>) =
            (0..self.model.len()).filter_map(tip).partition(is_last);
        // A bone whose twin is the last of its limb is that too, and what hangs from it is a prop.
        let holds_a_prop = |&&(joint, _, length): &&(usize, Vector, f64)| {
            let is_alike = |a: f64, b: f64| (a - b).abs() <= 0.02 * a;
            last.iter().take(MOST_TWINS).any(|&(twin, _, own)| {
                self.depths[twin] == self.depths[joint]
                    && is_alike(own, length)
                    && is_alike(self.bone(twin), self.bone(joint))
            })
        };
        let all: Vec<_> = last.iter().chain(others.iter().filter(holds_a_prop)).copied().collect();
        for (joint, tip, _) in all {
            self.at.push(self.model[joint].point(tip).coords);
            self.parents.push(Some(joint));
            self.hints.push(NameHint {
                is_tip: true,
                is_extra: self.hints[joint].is_extra,
                ..NameHint::default()
            });
            self.is_hinge.push(false);
            self.tips.push(tip);
        }
    }

    /// Leaves out what is no part of the body. `order` has parents first.
    fn prune(&mut self, order: &[usize]) {
        let has_twin = self.twin_bones();
        let is_helper = self.helpers(&has_twin);
        // For each joint, how many at or below it are extras, less how many are not.
        let mut extras = vec![0_isize; order.len()];
        for &joint in order.iter().rev() {
            let mut children = core::mem::take(&mut self.children[joint]);
            extras[joint] = children.iter().map(|&child| extras[child]).sum::<isize>()
                + if self.hints[joint].is_extra { 1 } else { -1 };
            if let Some(&tip) = children.iter().find(|&&child| self.tip(child).is_some()) {
                children = vec![tip];
            }
            let is_foot = |child: usize| self.loose.iter().any(|it| it.joint == child);
            // Where the skin goes on, a branch with none is a control or a spare chain. Where it stops, that is its end.
            let goes_on = children.iter().any(|&child| self.holds_skin[child] || is_foot(child));
            children.retain(|&child| {
                let below = || self.children[child].iter().flat_map(|&it| self.descent(it));
                let holds_no_part = self.children[child].is_empty()
                    || extras[child] > 0 && !self.is_named_limb(below());
                // A robot's "ankle_roll" is a real joint, where an animator's "foot_roll" is a control.
                let is_extra = self.hints[child].is_extra && holds_no_part && !self.is_hinge[child];
                // An exporter may leave any number in a bone's end, such as where it was in the world.
                let is_bare_end = self.below[child] == 0.0 && !self.holds_skin[child];
                let is_astray = is_bare_end
                    && has_twin[joint]
                    && !has_twin[child]
                    && self.bone(child) > 4.0 * self.bone(joint);
                is_foot(child) || !is_extra && !is_astray && (self.holds_skin[child] || !goes_on)
            });
            self.children[joint] = children;
            self.sort_children(joint, |child| is_helper[child]);
        }
    }

    /// The length of the bone that ends at a point.
    pub fn bone(&self, point: usize) -> f64 {
        self.parents[point].map_or(0.0, |parent| self.distance(parent, point))
    }

    /// For each point, whether another bone is as long as its own and as deep in the tree, as one on the other side is.
    fn twin_bones(&self) -> Vec<bool> {
        let length = |point| self.bone(point);
        let mut by_length: Vec<_> = (0..self.at.len()).collect();
        by_length.sort_by(|&a, &b| {
            self.depths[a].cmp(&self.depths[b]).then(length(a).total_cmp(&length(b)))
        });
        let mut has_twin = vec![false; self.at.len()];
        for (&a, &b) in by_length.iter().zip(by_length.iter().skip(1)) {
            if self.depths[a] == self.depths[b] && length(a) > 0.9 * length(b) {
                (has_twin[a], has_twin[b]) = (true, true);
            }
        }
        has_twin
    }

    /// For each point, whether it ends its branch at once, and has a sibling that is likelier to be a bone. That is
    /// one that the clips rotate, or one that has a twin.
    fn helpers(&self, has_twin: &[bool]) -> Vec<bool> {
        let length = |point| self.bone(point);
        let rank = |joint: usize| (self.evidence.motion.rotates(joint), has_twin[joint]);
        let mut is_helper = vec![false; self.at.len()];
        for siblings in &self.children {
            let longest = siblings.first().map_or(0.0, |&it| length(it) + self.below[it]);
            let bones = siblings
                .iter()
                .filter(|&&it| length(it) > 0.1 * longest && !self.hints[it].is_twist);
            let best = bones.map(|&it| rank(it)).max();
            for &joint in siblings {
                is_helper[joint] =
                    self.below[joint] <= 0.01 * length(joint) && Some(rank(joint)) < best;
            }
        }
        is_helper
    }

    /// Whether a joint deforms the mesh, if there is one.
    pub fn deforms(&self, joint: usize) -> Option<bool> {
        self.evidence.skin.map(|skin| self.tip(joint).is_some() || skin.deforms(joint))
    }

    /// Whether a joint or one below it does.
    pub fn holds_skin(&self, joint: usize) -> Option<bool> {
        self.evidence.skin.map(|_| self.holds_skin[joint])
    }

    /// If a point is a tip, its joint, and where it is in that joint's frame.
    pub fn tip(&self, point: usize) -> Option<(usize, Vector)> {
        self.parents[point].zip(self.tips.get(point.checked_sub(self.model.len())?).copied())
    }

    /// Where a point is in another pose.
    pub fn at_in(&self, model: &Model, point: usize) -> Vector {
        let (joint, offset) = self.tip(point).unwrap_or((point, Vector::zeros()));
        model[joint].point(offset).coords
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
