//! Finds the parts of a body in a skeleton, and fits a person's limits to them (`anatomy`).
//!
//! 1. Find the plane of symmetry. The limbs are the branches that have a mirrored twin (`symmetry`).
//! 2. Find which way is up, as the way in which the limbs best carry the body. That tells legs from arms (`support`).
//! 3. Pick each limb's three main joints, by the lengths of its bones (`limb_joints`).
//! 4. Find which way the body faces, and then its head and its spine (`trunk`).
//!
//! The joints' names only tip the balance in each step (`names`).

mod bends;
pub(crate) mod hints;
pub(crate) mod limb;
mod shape;
mod stance;
mod symmetry;
mod trunk;
mod words;

use alloc::vec::Vec;

use nalgebra::{UnitVector3, Vector3};

pub use hints::BodyHints;
use hints::NamedLimb;
pub use limb::{Limb, Side};
use shape::{Shape, Vector, mean};
use symmetry::{Branch, Mirror};

use crate::{Error, LocalPose, Pose, Real, Skeleton};

/// The parts of a character, as joints of its skeleton.
///
/// ```
/// use ik::{Body, BodyHints, Joint, Skeleton, Transform};
///
/// let joint = |parent, at: [f32; 3]| Joint::new("", parent, Transform::from_translation(at));
/// let leg = |x, first| [(0, [x, 0.0, 0.0]), (first, [0.0, -0.45, 0.0]), (first + 1, [0.0, -0.4, 0.0]), (first + 2, [0.0, -0.05, 0.15])];
/// let legs = [leg(0.1, 1), leg(-0.1, 5)].concat().into_iter().map(|(parent, at)| joint(Some(parent), at));
/// let skeleton = Skeleton::new([joint(None, [0.0, 0.9, 0.0])].into_iter().chain(legs))?;
///
/// let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new())?;
/// let left = &body.legs()[0];
/// assert_eq!([left.root(), left.mid(), left.end()], [1, 2, 3]);
/// assert_eq!(body.forward().z, 1.0);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Body<T: Real = f32> {
    pub(crate) pose: Pose<T>,
    pub(crate) up: Vector,
    pub(crate) forward: Vector,
    pub(crate) pelvis: Option<usize>,
    pub(crate) spine: Vec<usize>,
    pub(crate) head: Option<usize>,
    pub(crate) legs: Vec<Limb>,
    pub(crate) arms: Vec<Limb>,
    pub(crate) doubts: Vec<Doubt>,
}

/// Something that [`Body::detect`] is not sure of. [`BodyHints`] can settle each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Doubt {
    /// No legs were found, so up and forward are guesses.
    NoLegs,
    /// The body does not stand straight in this pose. Another may serve better.
    Crooked,
    /// It could stand another way up.
    Up,
    /// It could face the other way.
    Forward,
    /// The limb with this root could have its root, middle or end at another joint.
    Limb(usize),
    /// This joint is named as a knee or an elbow, and is in no limb that was found.
    Stray(usize),
}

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
        let limbs = |named: &Option<Vec<NamedLimb>>| {
            named
                .as_ref()
                .map(|named| named.iter().map(|limb| Limb::new(skeleton, limb)).collect())
                .transpose()
        };
        let known = [limbs(&hints.legs)?, limbs(&hints.arms)?];
        let pose: Pose<T> = (0..count).map(|joint| pose.local(joint)).collect();
        let attempt = |reads_names| {
            Self::find(
                &Shape::new(skeleton, &pose, reads_names),
                pose.clone(),
                hints,
                known.clone(),
            )
        };
        // Names can hide a whole body, as when every joint's says "ctrl".
        let named = attempt(true);
        Ok(if named.legs.is_empty() {
            Some(attempt(false)).filter(|it| !it.legs.is_empty()).unwrap_or(named)
        } else {
            named
        })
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
        shape: &Shape,
        pose: Pose<T>,
        hints: &BodyHints,
        [known_legs, known_arms]: [Option<Vec<Limb>>; 2],
    ) -> Self {
        let (mirror, branches) = symmetry::limbs(shape).unzip();
        let known = || known_legs.iter().chain(&known_arms).flatten();
        let mirror = mirror
            .unwrap_or_else(|| mirror_of(shape, known_legs.as_deref().unwrap_or_default(), hints));
        let mut branches = branches.unwrap_or_default();
        branches.retain(|branch| !known().any(|limb| branch.path.contains(&limb.mid)));
        let standing: Vec<_> =
            known_legs.iter().flatten().map(|leg| Branch::new(shape, leg.joints.clone())).collect();
        let stance = stance::best(
            shape,
            &mirror,
            if known_legs.is_some() { &standing } else { &branches },
            hints,
        );

        let up = stance
            .as_ref()
            .map(|(stance, _)| stance.up)
            .or(hints.up)
            .or(hints.likely_up)
            .unwrap_or(Vector::y());
        let mut doubts =
            Vec::from_iter(stance.as_ref().filter(|(_, is_close)| *is_close).map(|_| Doubt::Up));
        let is_leg = |index: usize| {
            known_legs.is_none() && stance.as_ref().is_some_and(|(stance, _)| stance.is_leg[index])
        };
        let (legs, others): (Vec<_>, Vec<_>) =
            (0..branches.len()).partition(|&index| is_leg(index));
        let partners = symmetry::partners(shape, &mirror, &branches);
        let mut limb = |index: usize, is_leg: bool| {
            let branch = &branches[index];
            let (places, is_close) = match is_leg && legs.len() > 2 {
                true => (bends::of_animal(shape, &mirror, branch), false),
                false => bends::of_biped(shape, &mirror, branch, &branches[partners[index]]),
            };
            doubts.extend(is_close.then_some(Doubt::Limb(branch.path[places[0]])));
            Limb::on(shape, branch, places, is_leg)
        };
        let legs =
            known_legs.unwrap_or_else(|| legs.iter().map(|&index| limb(index, true)).collect());

        let arms = known_arms.unwrap_or_else(|| {
            stance::arms(shape, &branches, others, &legs)
                .into_iter()
                .map(|index| limb(index, false))
                .collect()
        });
        let mut body = Self {
            pose,
            up,
            forward: Vector::zeros(),
            pelvis: None,
            spine: Vec::new(),
            head: None,
            legs,
            arms,
            doubts,
        };
        body.find_trunk(shape, &mirror, hints);
        body
    }

    fn find_trunk(&mut self, shape: &Shape, mirror: &Mirror, hints: &BodyHints) {
        let level = |way: Vector| (way - self.up * self.up.dot(&way)).try_normalize(1e-6);
        let guess = level(mirror.normal.cross(&self.up))
            .or(level(Vector::z()))
            .or(level(-Vector::y()))
            .unwrap_or(Vector::z());
        let (forward, is_sure) = match hints.forward.and_then(level) {
            Some(forward) => (forward, true),
            None => trunk::forward(shape, &self.legs, &self.arms, self.up, guess),
        };
        self.forward = level(forward).unwrap_or(forward);
        let left = self.up.cross(&self.forward);
        for limbs in [&mut self.legs, &mut self.arms] {
            let middle = mean(limbs.iter().map(|limb| shape.at[limb.root]));
            let is_alone = limbs.len() == 1;
            for limb in limbs.iter_mut() {
                let out = shape.at[limb.root].lerp(&shape.at[limb.mid], 0.1)
                    - if is_alone { mirror.point } else { middle };
                limb.side = if out.dot(&left) >= 0.0 { Side::Left } else { Side::Right };
            }
            let behind =
                |limb: &Limb| -shape.at[limb.root].lerp(&shape.at[limb.mid], 0.5).dot(&forward);
            limbs.sort_by(|a, b| a.side.cmp(&b.side).then(behind(a).total_cmp(&behind(b))));
        }
        let limbs = || self.legs.iter().chain(&self.arms);
        self.doubts.extend((self.legs.is_empty() && hints.legs.is_none()).then_some(Doubt::NoLegs));
        let Some(size) = limbs().next().map(|limb| shape.length(&limb.joints)) else {
            return self.head = hints.head;
        };
        let centre = mean(
            if self.legs.is_empty() { &self.arms } else { &self.legs }
                .iter()
                .map(|limb| shape.at[limb.root]),
        );
        self.doubts.extend((!is_sure).then_some(Doubt::Forward));
        let is_stray = |&joint: &usize| {
            !limbs().any(|limb| {
                shape.is_at_or_below(
                    joint,
                    shape.parents[limb.root]
                        .filter(|&it| shape.children[it].len() == 1)
                        .unwrap_or(limb.root),
                )
            })
        };
        let strays = (0..shape.at.len()).filter(|&joint| shape.is_named_limb([joint].into_iter()));
        self.doubts.extend(
            strays
                .take(64)
                .find(is_stray)
                .filter(|_| hints.legs.is_none() || hints.arms.is_none())
                .map(Doubt::Stray),
        );
        self.pelvis =
            shape.meeting(self.legs.iter().map(|leg| shape.parents[leg.root].unwrap_or(leg.root)));
        let toward = self.up
            + self.forward * if self.legs.len() > 2 && self.arms.is_empty() { 2.0 } else { 0.5 };
        self.head = hints.head.or_else(|| trunk::head(shape, &self.legs, &self.arms, toward));
        let top = self.head.or(shape.meeting(self.arms.iter().map(|arm| arm.root)));
        if let Some((top, fork)) = top.zip(shape.meeting(top.into_iter().chain(self.pelvis))) {
            self.spine = shape
                .lineage(top)
                .take_while(|&joint| joint != fork)
                .filter(|&joint| Some(joint) != self.head)
                .collect();
            self.spine.reverse();
        }
        let is_crooked = |trunk: Vector| {
            let lies = self.is_humanoid() && trunk.dot(&self.up) < trunk.norm() * 0.35;
            lies || trunk.dot(&left).abs() > size * 0.25
        };
        let fits_its_name = |limb: &Limb| Some(shape.meanings[limb.root].side? == limb.side);
        let is_crossed = [true, false].map(|fits| {
            self.legs.iter().chain(&self.arms).any(|limb| fits_its_name(limb) == Some(fits))
        }) == [true; 2];
        if is_crossed || top.is_some_and(|top| is_crooked(shape.at[top] - centre)) {
            self.doubts.push(Doubt::Crooked);
        }
    }

    /// The same body in the other precision.
    pub fn cast<U: Real>(&self) -> Body<U> {
        let Self { pose, up, forward, pelvis, spine, head, legs, arms, doubts } = self.clone();
        Body {
            pose: pose.iter().map(|local| local.cast()).collect(),
            up,
            forward,
            pelvis,
            spine,
            head,
            legs,
            arms,
            doubts,
        }
    }

    /// The local pose in which it was detected, and in which up and forward hold.
    pub fn pose(&self) -> &Pose<T> {
        &self.pose
    }

    /// Which way is up, in model space.
    pub fn up(&self) -> UnitVector3<T> {
        UnitVector3::new_normalize(self.up.map(T::of))
    }

    /// Which way it faces, in model space. It is at right angles to [`up`](Self::up).
    pub fn forward(&self) -> UnitVector3<T> {
        UnitVector3::new_normalize(self.forward.map(T::of))
    }

    /// The legs' nearest common ancestor.
    pub fn pelvis(&self) -> Option<usize> {
        self.pelvis
    }

    /// The joints between the pelvis and the head, neck included, from the pelvis on.
    pub fn spine(&self) -> &[usize] {
        &self.spine
    }

    /// The joint that turns the skull.
    pub fn head(&self) -> Option<usize> {
        self.head
    }

    /// Its legs: the left ones and then the right, each from front to back. A quadruped has four.
    pub fn legs(&self) -> &[Limb] {
        &self.legs
    }

    /// Its arms, in the same order as the legs.
    pub fn arms(&self) -> &[Limb] {
        &self.arms
    }

    /// Whether it has two legs, two arms and a pelvis.
    pub fn is_humanoid(&self) -> bool {
        self.legs.len() == 2 && self.arms.len() == 2 && self.pelvis.is_some()
    }

    /// What it is not sure of. Usually nothing.
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }
}

/// The plane of symmetry of a body whose legs are known, though they are not twins.
fn mirror_of(shape: &Shape, legs: &[Limb], hints: &BodyHints) -> Mirror {
    let roots = || legs.iter().map(|leg| shape.at[leg.root]);
    let between = roots()
        .zip(roots().skip(1))
        .filter_map(|(a, b)| Some((b - a, (b - a).try_normalize(0.0)?)));
    let narrowest =
        between.min_by(|a, b| a.0.norm().total_cmp(&b.0.norm())).map(|(_, normal)| normal);
    let side =
        hints.up.zip(hints.forward).and_then(|(up, forward)| up.cross(&forward).try_normalize(0.0));
    Mirror { point: mean(roots()), normal: side.or(narrowest).unwrap_or(Vector3::x()) }
}
