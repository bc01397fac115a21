//! Runs the steps of detection, and notes what stays in doubt.

use alloc::vec::Vec;

use nalgebra::Vector3;

use super::{
    Body, BodyHints, Doubt, Limb, Side,
    hints::NamedLimb,
    limb_joints,
    point_tree::{PointTree, Vector, mean},
    support,
    symmetry::{self, Branch, Mirror},
    trunk,
};
use crate::{Error, LocalPose, Pose, Real, Skeleton};

impl<T: Real> Body<T> {
    /// Works out a body from its shape in `pose`, in which it should stand on level ground: the rest
    /// pose usually does. Names are hints, and it can do without them. This is for set-up, and
    /// allocates.
    ///
    /// # Errors
    /// If the pose is too short, or a hint names a missing joint or a limb that is not one line of
    /// descent. A skeleton that is no body is not an error: see [`doubts`](Self::doubts).
    pub fn detect(
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
        hints: &BodyHints,
    ) -> Result<Self, Error> {
        let (count, given) = (skeleton.joints().len(), pose.joint_count());
        if given < count {
            return Err(Error::NoSuchJoint { index: count - 1, count: given });
        }
        hints.head.into_iter().try_for_each(|head| skeleton.check(head))?;
        let limbs = |named: &[NamedLimb]| named.iter().map(|it| Limb::new(skeleton, it)).collect();
        let [legs, arms] = [&hints.legs, &hints.arms].map(|named| named.as_deref().map(limbs));
        let known = [legs.transpose()?, arms.transpose()?];
        let pose: Pose<T> = (0..count).map(|joint| pose.local(joint)).collect();
        let attempt = |reads_names| {
            let tree = PointTree::new(skeleton, &pose, reads_names);
            Self::find(&tree, pose.clone(), hints, known.clone())
        };
        // Names can hide a whole body, as when every joint's says "ctrl".
        let named = attempt(true);
        let nameless = named.legs.is_empty().then(|| attempt(false));
        Ok(nameless.filter(|it| !it.legs.is_empty()).unwrap_or(named))
    }

    /// As [`detect`](Self::detect), but if `pose` leaves doubts, it tries `others` for one that leaves
    /// fewer. Some motion capture has no usable rest pose.
    ///
    /// # Errors
    /// Likewise.
    pub fn detect_among(
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        others: impl IntoIterator<Item = Pose<T>>,
        hints: &BodyHints,
    ) -> Result<Self, Error> {
        let gravity = |doubt: &Doubt| match doubt {
            Doubt::NoLegs => 100,
            Doubt::Crooked => 10,
            _ => 1,
        };
        let faults = |body: &Self| body.doubts.iter().map(gravity).sum::<usize>();
        let (mut best, mut others) = (Self::detect(skeleton, pose, hints)?, others.into_iter());
        let (first_up, had_legs) = (best.up, !best.legs.is_empty());
        while let Some(pose) = (faults(&best) > 0).then(|| others.next()).flatten() {
            let other = Self::detect(skeleton, &pose, hints)?;
            // Someone who lies flat looks like someone who stands along another axis.
            let stands = !had_legs
                || hints.likely_up.into_iter().chain([first_up]).any(|up| up.dot(&other.up) > 0.9);
            let limbs = |body: &Self| body.legs.len() + body.arms.len();
            if stands && limbs(&other) >= limbs(&best) && faults(&other) < faults(&best) {
                best = other;
            }
        }
        Ok(best)
    }

    fn find(
        tree: &PointTree,
        pose: Pose<T>,
        hints: &BodyHints,
        [known_legs, known_arms]: [Option<Vec<Limb>>; 2],
    ) -> Self {
        let (mirror, branches) = symmetry::limbs(tree).unzip();
        let known = || known_legs.iter().chain(&known_arms).flatten();
        let mirror = mirror
            .unwrap_or_else(|| mirror_of(tree, known_legs.as_deref().unwrap_or_default(), hints));
        let mut branches = branches.unwrap_or_default();
        branches.retain(|branch| !known().any(|limb| branch.path.contains(&limb.mid)));
        let standing: Vec<_> =
            known_legs.iter().flatten().map(|leg| Branch::new(tree, leg.joints.clone())).collect();
        let carriers = if known_legs.is_some() { &standing } else { &branches };
        let (stance, is_close) = support::best(tree, &mirror, carriers, hints).unzip();

        let up = stance.as_ref().map(|it| it.up).or(hints.up).or(hints.likely_up);
        let mut doubts = Vec::from_iter((is_close == Some(true)).then_some(Doubt::Up));
        let stance = stance.filter(|_| known_legs.is_none());
        let is_leg = |index: usize| stance.as_ref().is_some_and(|it| it.is_leg[index]);
        let (legs, others): (Vec<_>, Vec<_>) =
            (0..branches.len()).partition(|&index| is_leg(index));
        let partners = symmetry::partners(tree, &mirror, &branches);
        let mut limb = |index: usize, is_leg: bool| {
            let branch = &branches[index];
            let (places, is_close) = match is_leg && legs.len() > 2 {
                true => (limb_joints::of_animal(tree, &mirror, branch), false),
                false => limb_joints::of_biped(tree, &mirror, branch, &branches[partners[index]]),
            };
            doubts.extend(is_close.then_some(Doubt::Limb(branch.path[places[0]])));
            Limb::on(tree, branch, places, is_leg)
        };
        let legs =
            known_legs.unwrap_or_else(|| legs.iter().map(|&index| limb(index, true)).collect());

        let arms = known_arms.unwrap_or_else(|| {
            let arms = support::arms(tree, &branches, others, &legs);
            arms.into_iter().map(|index| limb(index, false)).collect()
        });
        let mut body = Self {
            pose,
            up: up.unwrap_or(Vector::y()),
            forward: Vector::zeros(),
            pelvis: None,
            spine: Vec::new(),
            head: None,
            legs,
            arms,
            doubts,
        };
        body.find_trunk(tree, &mirror, hints);
        body
    }

    fn find_trunk(&mut self, tree: &PointTree, mirror: &Mirror, hints: &BodyHints) {
        let level = |way: Vector| (way - self.up * self.up.dot(&way)).try_normalize(1e-6);
        let guess = level(mirror.normal.cross(&self.up))
            .or(level(Vector::z()))
            .or(level(-Vector::y()))
            .unwrap_or(Vector::z());
        let (forward, is_sure) = match hints.forward.and_then(level) {
            Some(forward) => (forward, true),
            None => trunk::forward(tree, &self.legs, &self.arms, self.up, guess),
        };
        self.forward = level(forward).unwrap_or(forward);
        let left = self.up.cross(&self.forward);
        for limbs in [&mut self.legs, &mut self.arms] {
            let middle = mean(limbs.iter().map(|limb| tree.at[limb.root]));
            let is_alone = limbs.len() == 1;
            for limb in limbs.iter_mut() {
                let out = tree.at[limb.root].lerp(&tree.at[limb.mid], 0.1)
                    - if is_alone { mirror.point } else { middle };
                limb.side = if out.dot(&left) >= 0.0 { Side::Left } else { Side::Right };
            }
            let behind =
                |limb: &Limb| -tree.at[limb.root].lerp(&tree.at[limb.mid], 0.5).dot(&forward);
            limbs.sort_by(|a, b| a.side.cmp(&b.side).then(behind(a).total_cmp(&behind(b))));
        }
        self.doubts.extend((self.legs.is_empty() && hints.legs.is_none()).then_some(Doubt::NoLegs));
        let Some(size) = self.limbs().next().map(|limb| tree.length(&limb.joints)) else {
            return self.head = hints.head;
        };
        let centre = trunk::centre(tree, &self.legs, &self.arms);
        self.doubts.extend((!is_sure).then_some(Doubt::Forward));
        if hints.legs.is_none() || hints.arms.is_none() {
            self.doubts.extend(self.stray(tree).map(Doubt::Stray));
        }
        let above_legs = self.legs.iter().map(|leg| tree.parents[leg.root].unwrap_or(leg.root));
        self.pelvis = tree.common_ancestor(above_legs);
        let is_animal = self.legs.len() > 2 && self.arms.is_empty();
        let toward = self.up + self.forward * if is_animal { 2.0 } else { 0.5 };
        self.head = hints.head.or_else(|| trunk::head(tree, &self.legs, &self.arms, toward));
        let top = self.head.or(tree.common_ancestor(self.arms.iter().map(|arm| arm.root)));
        let fork = tree.common_ancestor(top.into_iter().chain(self.pelvis));
        if let Some((top, fork)) = top.zip(fork) {
            let down_to_fork = tree.lineage(top).take_while(|&joint| joint != fork);
            self.spine = down_to_fork.filter(|&joint| Some(joint) != self.head).collect();
            self.spine.reverse();
        }
        let is_crooked = |trunk: Vector| {
            let lies = self.is_humanoid() && trunk.dot(&self.up) < trunk.norm() * 0.35;
            lies || trunk.dot(&left).abs() > size * 0.25
        };
        let fits_its_name = |limb: &Limb| Some(tree.hints[limb.root].side? == limb.side);
        let has_limb = |fits: bool| self.limbs().any(|limb| fits_its_name(limb) == Some(fits));
        let is_crossed = has_limb(true) && has_limb(false);
        if is_crossed || top.is_some_and(|top| is_crooked(tree.at[top] - centre)) {
            self.doubts.push(Doubt::Crooked);
        }
    }

    /// A joint that is named as a knee or an elbow, and is in no limb.
    fn stray(&self, tree: &PointTree) -> Option<usize> {
        let girdle =
            |limb: &Limb| tree.parents[limb.root].filter(|&it| tree.children[it].len() == 1);
        let top = |limb: &Limb| girdle(limb).unwrap_or(limb.root);
        let named = (0..tree.at.len()).filter(|&joint| tree.is_named_limb([joint].into_iter()));
        named.take(64).find(|&joint| !self.limbs().any(|it| tree.is_at_or_below(joint, top(it))))
    }
}

/// The plane of symmetry of a body whose legs are known, though they are not twins.
fn mirror_of(tree: &PointTree, legs: &[Limb], hints: &BodyHints) -> Mirror {
    let roots = || legs.iter().map(|leg| tree.at[leg.root]);
    let gaps = roots().zip(roots().skip(1)).map(|(a, b)| b - a).filter(|gap| gap.norm() > 0.0);
    let narrowest = gaps.min_by(|a, b| a.norm().total_cmp(&b.norm())).map(|gap| gap.normalize());
    let side =
        hints.up.zip(hints.forward).and_then(|(up, forward)| up.cross(&forward).try_normalize(0.0));
    Mirror { point: mean(roots()), normal: side.or(narrowest).unwrap_or(Vector3::x()) }
}
