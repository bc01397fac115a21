//! Runs the steps of detection, and notes what stays in doubt.

use alloc::vec::Vec;

use nalgebra::Vector3;

use super::{
    Body, BodyHints, Doubt, Limb, Side, Sole,
    evidence::{self, Evidence, Motion},
    hints::NamedLimb,
    limb_joints,
    loose::Loose,
    point_tree::{PointTree, Vector, mean},
    skin::Hulls,
    sole, support,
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
    /// If the pose is too short, or a hint names a missing joint or joints that cannot be a limb.
    /// A skeleton that is no body is not an error: see [`doubts`](Self::doubts).
    pub fn detect(
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
        hints: &BodyHints,
    ) -> Result<Self, Error> {
        Self::detect_in(skeleton, &whole(skeleton, pose)?, hints, &Motion::default())
    }

    pub(super) fn detect_in(
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        hints: &BodyHints,
        motion: &Motion,
    ) -> Result<Self, Error> {
        hints.head.into_iter().try_for_each(|head| skeleton.check(head))?;
        let (skin, mut loose) = (hints.skin.as_deref(), Vec::new());
        let mut limb = |named: &NamedLimb| {
            let [_, mid, end] = named.bends;
            if skeleton.path(mid, end).is_err() {
                loose.push(Loose::of(skeleton, named.bends)?);
            }
            let tip = |skin: &Hulls| skin.tip(end, &evidence::model(skeleton, pose)[end]);
            Limb::new(
                skeleton,
                named,
                skin.filter(|_| mid == end).and_then(tip).unwrap_or_default(),
                &loose,
            )
        };
        let [legs, arms] = [&hints.legs, &hints.arms]
            .map(|named| Some(named.as_ref()?.iter().map(&mut limb).collect()));
        let known = [legs.transpose()?, arms.transpose()?];
        for (index, new) in loose.iter().enumerate() {
            let holds = |it: &Loose| skeleton.is_at_or_below(it.carrier, new.joint);
            if loose.iter().any(holds) || loose[..index].iter().any(|it| it.joint == new.joint) {
                return Err(skeleton.not_below(new.carrier, new.joint));
            }
        }
        let attempt = |reads_names, skin| {
            let find = |finds_loose_ends| {
                let evidence = Evidence { reads_names, finds_loose_ends, skin, motion };
                Self::find(
                    &PointTree::new(skeleton, pose, evidence, &loose),
                    pose.clone(),
                    hints,
                    known.clone(),
                )
            };
            // Every limb has to be one that the two-bone solver takes.
            let is_usable = |limb: &Limb| {
                skeleton.is_at_or_below(limb.end, limb.mid)
                    || Loose::of(skeleton, limb.bends()).is_ok()
            };
            Some(find(true))
                .filter(|body| body.limbs().all(is_usable))
                .unwrap_or_else(|| find(false))
        };
        // Names can hide a whole body, as when every joint's says "ctrl". So can a mesh that is only a part of it.
        let first = attempt(true, skin);
        let fallbacks = [(false, skin)].into_iter().chain(skin.map(|_| (true, None)));
        let mut others =
            fallbacks.filter(|_| first.legs.is_empty()).map(|(names, skin)| attempt(names, skin));
        let mut body = others.find(|it| !it.legs.is_empty()).unwrap_or(first);
        body.find_hinges(skeleton, motion);
        Ok(body)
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
            known_legs.iter().flatten().map(|leg| Branch::new(tree, leg.points(tree))).collect();
        let carriers = if known_legs.is_some() { &standing } else { &branches };
        let (stance, is_close) = support::best(tree, &mirror, carriers, hints).unzip();

        let up = stance.as_ref().map(|it| it.up).or(hints.up).or(hints.likely_up);
        let mut doubts = Vec::from_iter((is_close == Some(true)).then_some(Doubt::Up));
        let mut stance = stance.filter(|_| known_legs.is_none());
        let partners = symmetry::partners(tree, &mirror, &branches);
        stance.iter_mut().for_each(|it| it.heed_clips(tree, &branches, &partners));
        let is_leg = |index: usize| stance.as_ref().is_some_and(|it| it.is_leg[index]);
        let (legs, others): (Vec<_>, Vec<_>) =
            (0..branches.len()).partition(|&index| is_leg(index));
        let mut limb = |index: usize, is_leg: bool| {
            let (branch, partner) = (&branches[index], &branches[partners[index]]);
            let is_animal = is_leg && legs.len() > 2;
            let (limb, is_close) =
                limb_joints::choose(tree, &mirror, [branch, partner], [is_leg, is_animal]);
            doubts.extend(is_close.then_some(Doubt::Limb(limb.root)));
            doubts.extend(branch.has_spare.then_some(Doubt::Spare(limb.root)));
            limb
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
            floor: 0.0,
            loose: Vec::new(),
            pelvis: None,
            spine: Vec::new(),
            head: None,
            legs,
            arms,
            doubts,
        };
        body.keep_loose_ends(tree);
        body.find_trunk(tree, &mirror, hints);
        for leg in &mut body.legs {
            leg.sole = Sole::of(tree, leg, [body.up, body.forward]);
        }
        body.floor = sole::floor(tree, &body.legs, body.up);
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
        if self.limbs().next().is_none() {
            return self.head = hints.head;
        }
        self.doubts.extend((!is_sure).then_some(Doubt::Forward));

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
        self.add_doubts(tree, hints, top);
    }

    /// Keeps the loose ends that belong to its limbs. One that is beside a limb's own end goes with that end.
    fn keep_loose_ends(&mut self, tree: &PointTree) {
        let own = |&Loose { joint, carrier }: &Loose| {
            let limb = self.limbs().find(|limb| tree.is_at_or_below(carrier, limb.root))?;
            let is_beside = limb.end != joint && tree.is_at_or_below(limb.end, carrier);
            Some(Loose { joint, carrier: if is_beside { limb.end } else { carrier } })
        };
        self.loose = tree.loose.iter().filter_map(own).collect();
    }
}

/// A pose of just the skeleton's joints.
pub(super) fn whole<T: Real>(
    skeleton: &Skeleton<T>,
    pose: &(impl LocalPose<T> + ?Sized),
) -> Result<Pose<T>, Error> {
    let (count, given) = (skeleton.joints().len(), pose.joint_count());
    if given < count {
        return Err(Error::NoSuchJoint { index: count - 1, count: given });
    }
    Ok((0..count).map(|joint| pose.local(joint)).collect())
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
