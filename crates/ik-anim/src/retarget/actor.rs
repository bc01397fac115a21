//! What retargeting needs to know of one character: above all, how each bone would lie in a T-pose.
//!
//! Every joint gets a *frame*, fixed to it, whose axes are left, up and forward when the body stands in a
//! T-pose with its feet flat. Two characters are in the same pose when their frames agree, whatever their
//! joints' own axes and rest poses.

use ik::{Body, Limb, Pose, Proxy, Real, Side, Skeleton, nalgebra::UnitQuaternion};

use super::{Model, Rotation, Vector};
use crate::{Clip, Error, Morph, error::require, model_pose};

const SAMPLED_POSES: usize = 160;
/// The weight of a hinge's usual way against that which the poses show, as the square of a bend's sine.
const USUAL_HINGE: f64 = 0.02;

/// One side of a [`Retargeter`](super::Retargeter).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Actor<'a, T: Real = f32> {
    skeleton: &'a Skeleton<T>,
    body: &'a Body<T>,
    clips: &'a [Clip<T>],
    pub(super) morphs: &'a [Morph],
}

impl<'a, T: Real> Actor<'a, T> {
    /// A skeleton, and the body that was detected in it.
    pub fn new(skeleton: &'a Skeleton<T>, body: &'a Body<T>) -> Self {
        Self { skeleton, body, clips: &[], morphs: &[] }
    }

    /// Clips that show which way its knees and elbows bend. Give them for motion capture, where they also show
    /// how its feet lie on the floor.
    pub fn clips(self, clips: &'a [Clip<T>]) -> Self {
        Self { clips, ..self }
    }

    /// Its morphs, whose weights carry over by name.
    pub fn morphs(self, morphs: &'a [Morph]) -> Self {
        Self { morphs, ..self }
    }

    fn sampled_poses(&self) -> impl Iterator<Item = Pose<f64>> {
        let each = (SAMPLED_POSES / self.clips.len().max(1)).max(1);
        let shares = (0..each).map(move |part| (part as f64 + 0.5) / each as f64);
        let pose = |clip: &Clip<T>, share: f64| {
            let mut pose = self.skeleton.rest_pose();
            clip.sample(clip.duration() * T::of(share), &mut pose);
            pose.cast()
        };
        let clips = self.clips.iter().take(SAMPLED_POSES);
        clips.flat_map(move |clip| shares.clone().map(move |share| pose(clip, share)))
    }
}

/// An actor's proportions and frames, as they were measured.
#[derive(Clone, Debug)]
pub(super) struct Proportions {
    /// These are the proxy's, if the actor needs one.
    pub skeleton: Skeleton<f64>,
    pub body: Body<f64>,
    pub proxy: Option<Proxy<f64>>,
    /// The real skeleton's rest pose, and the one that its body was found in.
    pub real_rest: Pose<f64>,
    pub real_pose: Pose<f64>,
    /// The rotation from left, up and forward to model space.
    pub axes: Rotation,
    /// For each joint: its rotation in model space times this is its frame.
    pub frames: Vec<Rotation>,
    pub legs: Vec<Leg>,
    /// The legs' mean length or, with none, the skeleton's size.
    pub size: f64,
    /// The ankles' mean height when the feet are flat on the floor.
    pub ankle_height: f64,
    /// Where the arms or the front legs hang from.
    pub chest: Option<usize>,
    /// For a humanoid: about how many radians out its arms must hang, to clear its waist.
    pub stoutness: Option<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct Leg {
    pub length: f64,
    /// The axis that the knee bends about, in the thigh's frame: left, or for a foreleg, maybe right.
    pub hinge: Vector,
    /// From the ankle to the toe, in the foot's frame.
    pub toe: Vector,
    pub ankle_height: f64,
}

/// The rotation whose Y is along `up`, and whose X is as near to `left` as that allows.
fn frame(left: Vector, up: Vector) -> Option<Rotation> {
    let up = up.try_normalize(0.0)?;
    let forward = left.try_normalize(0.0)?.cross(&up).try_normalize(1e-6)?;
    Some(UnitQuaternion::from_basis_unchecked(&[up.cross(&forward), up, forward]))
}

/// From the middle of the right limbs to that of the left ones.
fn across(limbs: &[Limb], model: &[Model]) -> Vector {
    let sign = |limb: &Limb| if limb.side() == Side::Left { 1.0 } else { -1.0 };
    let middle = middle(limbs, model);
    limbs.iter().map(|limb| (model[limb.root()].position().coords - middle) * sign(limb)).sum()
}

/// The middle of the limbs' roots.
pub(super) fn middle(limbs: &[Limb], model: &[Model]) -> Vector {
    let roots = limbs.iter().map(|limb| model[limb.root()].position().coords);
    roots.sum::<Vector>() / limbs.len() as f64
}

/// The nearest joint that all of these are at or below.
pub(super) fn common_ancestor(skeleton: &Skeleton<f64>, joints: &[usize]) -> Option<usize> {
    let mut visits = vec![0; skeleton.joints().len()];
    joints.iter().flat_map(|&joint| skeleton.lineage(joint)).for_each(|it| visits[it] += 1);
    skeleton.lineage(*joints.first()?).find(|&joint| visits[joint] == joints.len())
}

fn bones(limb: &Limb, model: &[Model]) -> [Vector; 2] {
    let [root, mid, end] = [limb.root(), limb.mid(), limb.end()].map(|it| model[it].position());
    [mid - root, end - mid]
}

/// A skeleton says little of girth, but a waist tends to be twice as wide as the hip joints are apart.
fn stoutness(body: &Body<f64>, model: &[Model]) -> f64 {
    let [hips, shoulders] = [body.legs(), body.arms()].map(|limbs| across(limbs, model).norm());
    let arm: f64 = bones(&body.arms()[0], model).iter().map(Vector::norm).sum();
    (hips - 0.5 * shoulders).atan2(0.6 * arm)
}

impl Proportions {
    pub fn new<T: Real>(actor: &Actor<T>) -> Result<Self, Error> {
        let (skeleton, body) = (crate::widened(actor.skeleton), actor.body.cast::<f64>());
        let count = skeleton.joints().len();
        require!(body.pose().len() == count && count > 0, "the body is not of this skeleton");
        let (real_rest, real_pose) = (skeleton.rest_pose(), body.pose().clone());
        let (skeleton, body, proxy) = match Proxy::new(&skeleton, &body)? {
            Some((proxy, body)) => (proxy.skeleton().clone(), body, Some(proxy)),
            None => (skeleton, body, None),
        };
        let mut proxied = skeleton.rest_pose();
        let sample = |pose: Pose<f64>| match &proxy {
            Some(proxy) => {
                proxy.read(&pose, &mut proxied);
                model_pose(&skeleton, &proxied)
            }
            None => model_pose(&skeleton, &pose),
        };
        let samples: Vec<_> = actor.sampled_poses().map(sample).collect();
        let standing = model_pose(&skeleton, body.pose());
        let hanging = if body.arms().is_empty() { body.legs() } else { body.arms() };
        let fronts = hanging.chunk_by(|a, b| a.side() == b.side()).map(|side| side[0].root());
        let reach = standing.iter().map(|it| (it.position() - standing[0].position()).norm());
        let mut proportions = Self {
            axes: frame(body.up().cross(&body.forward()), *body.up()).unwrap_or_default(),
            frames: Vec::new(),
            legs: Vec::new(),
            size: reach.fold(0.0, f64::max),
            ankle_height: 0.0,
            chest: common_ancestor(&skeleton, &fronts.collect::<Vec<_>>()),
            stoutness: body.is_humanoid().then(|| stoutness(&body, &standing)),
            skeleton,
            body,
            proxy,
            real_rest,
            real_pose,
        };
        proportions.measure(&standing, &samples);
        Ok(proportions)
    }

    fn measure(&mut self, standing: &[Model], samples: &[Vec<Model>]) {
        // These are in model space, as it stands. A joint that has no frame of its own shares its parent's.
        let mut frames = vec![None; standing.len()];
        if self.body.is_humanoid() && *self.body.pose() != self.skeleton.rest_pose() {
            self.frame_trunk(standing, samples, &mut frames);
        }
        for arm in self.body.arms() {
            let sign = if arm.side() == Side::Left { 1.0 } else { -1.0 };
            let usual = bones(arm, standing)[0].cross(&self.body.forward());
            let hinge = self.hinge(arm, usual, standing, samples);
            for (joint, bone) in [arm.root(), arm.mid()].into_iter().zip(bones(arm, standing)) {
                frames[joint] = frame(bone * sign, bone.cross(&hinge).cross(&bone) * -sign);
            }
        }
        for leg in self.body.legs() {
            let left = self.axes * Vector::x();
            let hinge = self.hinge(leg, left, standing, samples);
            let sign = if self.body.legs().len() > 2 { hinge.dot(&left).signum() } else { 1.0 };
            for (joint, bone) in [leg.root(), leg.mid()].into_iter().zip(bones(leg, standing)) {
                frames[joint] = frame(hinge * sign, -bone);
            }
            let length = bones(leg, standing).iter().map(Vector::norm).sum();
            let (flat, up) = (self.flat(leg, length, standing, samples), *self.body.up());
            let ankle = flat.unwrap_or(standing)[leg.end()].position();
            let toe = flat.unwrap_or(standing)[leg.toe().unwrap_or(leg.end())].position() - ankle;
            let heading = Some(up.cross(&toe)).filter(|it| it.norm() > 0.03 * length);
            let foot = frame(heading.unwrap_or(left), up).unwrap_or(self.axes);
            for joint in leg.toe().into_iter().chain([leg.end()]) {
                let then = flat.unwrap_or(standing)[joint].rotation();
                frames[joint] = Some(standing[joint].rotation() * then.inverse() * foot);
            }
            let toe = foot.inverse() * toe;
            let ankle_height = flat.map_or(-toe.y, |_| ankle.coords.dot(&up));
            self.legs.push(Leg { length, hinge: Vector::x() * sign, toe, ankle_height });
        }
        if !self.legs.is_empty() {
            let count = self.legs.len() as f64;
            let mean = |of: fn(&Leg) -> f64| self.legs.iter().map(of).sum::<f64>() / count;
            (self.size, self.ankle_height) = (mean(|it| it.length), mean(|it| it.ankle_height));
        }
        for &joint in self.skeleton.parents_first() {
            frames[joint] =
                frames[joint].or(self.skeleton.joints()[joint].parent().and_then(|it| frames[it]));
        }
        let own = |(joint, frame): (&Model, Option<_>)| {
            joint.rotation().inverse() * frame.unwrap_or(self.axes)
        };
        self.frames = standing.iter().zip(frames).map(own).collect();
    }

    /// For a body that was found in a frame of a clip, where its trunk may lean and twist. Each joint is taken to be
    /// straight on average.
    fn frame_trunk(
        &self,
        standing: &[Model],
        samples: &[Vec<Model>],
        frames: &mut [Option<Rotation>],
    ) {
        let (legs, arms, spine) = (self.body.legs(), self.body.arms(), self.body.spine());
        let back = spine.iter().position(|&it| Some(it) == self.chest).map_or(0, |it| it + 1);
        let trunk = self.body.pelvis().into_iter().chain(spine.iter().copied());
        for (place, joint) in trunk.chain(self.body.head()).enumerate() {
            let share = (place as f64 / back.max(1) as f64).min(1.0);
            let own = |model: &[Model]| {
                let [hips, shoulders] = [legs, arms].map(|limbs| across(limbs, model).normalize());
                let trunk = (middle(arms, model) - middle(legs, model)).normalize();
                // A head stays level on a trunk that leans a little.
                let is_level =
                    Some(joint) == self.body.head() && trunk.angle(&self.body.up()) < 0.5;
                let ways =
                    [hips.lerp(&shoulders, share), if is_level { *self.body.up() } else { trunk }];
                ways.map(|way| model[joint].rotation().inverse() * way)
            };
            let add = |sum: [Vector; 2], more: [Vector; 2]| [sum[0] + more[0], sum[1] + more[1]];
            let [left, up] = samples.iter().map(|model| own(model)).fold(own(standing), add);
            frames[joint] = frame(left, up).map(|own| standing[joint].rotation() * own);
        }
    }

    /// The axis that a limb bends about, in model space as it stands.
    fn hinge(
        &self,
        limb: &Limb,
        usual: Vector,
        standing: &[Model],
        samples: &[Vec<Model>],
    ) -> Vector {
        let upper = self.skeleton.joints()[limb.mid()].parent().unwrap_or(limb.root());
        let bend = |model: &[Model]| {
            let [above, below] =
                bones(limb, model).map(|it| it.try_normalize(0.0).unwrap_or_default());
            let axis = model[upper].rotation().inverse() * above.cross(&below);
            axis * axis.norm()
        };
        let seen = samples.iter().fold(bend(standing), |sum, model| sum + bend(model));
        standing[upper].rotation() * seen / (samples.len() + 1) as f64
            + usual.try_normalize(0.0).unwrap_or_default() * USUAL_HINGE
    }

    /// A pose in which this foot is flat on the floor, if one is known.
    fn flat<'a>(
        &self,
        leg: &Limb,
        length: f64,
        standing: &'a [Model],
        samples: &'a [Vec<Model>],
    ) -> Option<&'a [Model]> {
        let height =
            |model: &[Model], joint: usize| model[joint].position().coords.dot(&self.body.up());
        let lowest =
            height(standing, leg.toe().unwrap_or(leg.end())).min(height(standing, leg.end()));
        let is_rest = *self.body.pose() == self.skeleton.rest_pose();
        if is_rest && (-0.05..0.45).contains(&(lowest / length)) {
            return Some(standing);
        }
        // The ankle is lowest from when the heel lands until it lifts, and for most of that the foot is flat.
        let mut low: Vec<_> = samples.iter().map(|model| &model[..]).collect();
        low.sort_by(|a, b| height(a, leg.end()).total_cmp(&height(b, leg.end())));
        low.truncate(low.len().div_ceil(4));
        let up = |model: &[Model]| model[leg.end()].rotation().inverse() * *self.body.up();
        let oddness =
            |model: &[Model]| low.iter().map(|it| (up(it) - up(model)).norm()).sum::<f64>();
        low.iter().copied().min_by(|a, b| oddness(a).total_cmp(&oddness(b)))
    }
}
