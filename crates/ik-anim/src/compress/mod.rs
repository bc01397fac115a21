//! Makes clips small, with a bound on the error in model space.

mod fit;
mod keys;
mod packed;
mod rotation;

use std::collections::BTreeSet;

use fit::Fit;
use ik::{Pose, Real, Skeleton};
pub(crate) use packed::Packed;
use packed::{Part, STEPS, Segment, Value};

use crate::{Clip, Error, error::require, model_pose};

const MOST_JOINTS: usize = 10_000;
const MOST_SAMPLES: usize = 100_000_000;
/// A translation, a rotation and a scale in `f32`.
const PLAIN_BYTES: usize = 40;
/// The skin around a joint is taken to be this share of the height away, and the error counts there too.
const SKIN_RADIUS: f64 = 0.02;
const MORPH_TOLERANCE: f64 = 0.002;
/// A part that is never farther from rest than this share of its size is at rest but for rounding.
const ROUNDING: f32 = 2e-7;
/// The share of the tolerance that is kept back for rounding as the clip is played.
const MARGIN: f64 = 0.02;
/// The power by which the allowed error rises along a chain. At 1, each curve would add an even share. But errors
/// seldom line up, and a trunk's keys move the most, so they get more of it.
const HEAD_START: f64 = 0.25;

/// A [compressed](Compressor) clip, and what it cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compressed<T: Real = f32> {
    /// It plays wherever the original would.
    pub clip: Clip<T>,
    /// The memory that its keys take.
    pub bytes: usize,
    /// How many times smaller it is than 40 bytes for each joint in each [frame](Clip::frame_count), and 4 for each
    /// morph that moves.
    pub ratio: f64,
    /// The farthest that any joint, or the skin around one, is from where it should be in any frame, in model units. It
    /// passes the tolerance only if that is finer than six bytes can hold a rotation.
    pub error: f64,
}

/// Compresses the clips of one skeleton.
///
/// It drops what stays at rest, and the keys that a Catmull-Rom curve through the others restores, and stores
/// a rotation in six bytes. The error is bounded in model space, after it has added up along each chain.
///
/// ```
/// use ik::{Joint, Skeleton, Transform, nalgebra::UnitQuaternion};
///
/// let hand = Joint::new("hand", Some(0), Transform::from_translation([0.0, 1.0_f32, 0.0]));
/// let skeleton = Skeleton::new([Joint::new("arm", None, Transform::identity()), hand])?;
/// let (mut pose, mut baker) = (skeleton.rest_pose(), ik_anim::Baker::new(&skeleton.rest_pose(), 60.0));
/// for frame in 0..600 {
///     pose[0].rotation = UnitQuaternion::from_euler_angles((frame as f32 / 30.0).sin(), 0.0, 0.0);
///     baker.push(&pose);
/// }
/// let small = ik_anim::Compressor::new(&skeleton).compress(&baker.finish("wave"))?;
/// assert!(small.ratio > 40.0 && small.error < 0.001);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compressor {
    skeleton: Skeleton<f64>,
    height: f64,
    tolerance: Option<f64>,
}

impl Compressor {
    /// The height is taken to be the longest side of the box around the rest pose, or 1 if it has none.
    pub fn new<T: Real>(skeleton: &Skeleton<T>) -> Self {
        let skeleton = crate::widened(skeleton);
        let model = model_pose(&skeleton, &skeleton.rest_pose());
        let extent = |axis: usize| spread(model.iter().map(|joint| joint.position()[axis]));
        let longest = (0..3).map(extent).fold(0.0, f64::max);
        Self { height: if longest.is_normal() { longest } else { 1.0 }, tolerance: None, skeleton }
    }

    /// Takes the height of a body that has legs, from its toes to its head joint as it stands. Some motion
    /// capture has no usable rest pose.
    pub fn for_body<T: Real>(self, body: &ik::Body<T>) -> Self {
        let body = body.cast::<f64>();
        let limbs = body.legs().iter().chain(body.arms()).flat_map(|limb| limb.joints());
        let tops = body.head().into_iter().chain(body.pelvis()).chain(limbs.copied());
        if body.legs().is_empty() || body.pose().len() != self.skeleton.joints().len() {
            return self;
        }
        let model = model_pose(&self.skeleton, body.pose());
        let heights = tops.map(|joint| model[joint].position().coords.dot(&body.up()));
        let height = spread(heights);
        Self { height: if height.is_normal() { height } else { self.height }, ..self }
    }

    /// The error that is allowed, in model units. The default is 0.1% of the [height](Self::height).
    pub fn tolerance(self, distance: f64) -> Self {
        Self { tolerance: Some(distance), ..self }
    }

    /// The height that the default tolerance goes by, in model units.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// The bound holds at each of the clip's [frames](Clip::frame_count), and morph weights are kept within 0.002.
    /// Like any clip, the result is sampled over the rest pose.
    ///
    /// # Errors
    /// If the tolerance is not above 0, if the clip is not finite, or past 10,000 joints or 100 million in
    /// all the frames.
    pub fn compress<T: Real>(&self, clip: &Clip<T>) -> Result<Compressed<T>, Error> {
        let tolerance = self.tolerance.unwrap_or(1e-3 * self.height);
        require!(tolerance > 0.0, "the tolerance should be above 0");
        let (joints, frames) = (self.skeleton.joints().len(), clip.frame_count());
        let morphs: BTreeSet<_> = clip.morphs().iter().map(|(morph, _)| *morph).collect();
        require!(joints <= MOST_JOINTS, "the limit for compression is {MOST_JOINTS} joints");
        require!(
            frames.saturating_mul((joints + morphs.len()).max(1)) <= MOST_SAMPLES,
            "the limit for compression is {MOST_SAMPLES} joints in all the frames"
        );
        let (steps, duration) = (frames - 1, clip.duration().widen());
        let time = |frame: usize| T::of(duration * frame as f64 / steps.max(1) as f64);
        let rest: Pose<T> = self.skeleton.rest_pose().cast();
        let pose = |frame: usize| {
            let mut pose = rest.clone();
            clip.sample(time(frame), &mut pose);
            pose.cast()
        };
        let moving = self.moving((0..frames).map(pose))?;
        let curves = self.allowances(moving, tolerance * (1.0 - MARGIN));
        let fit = Fit { skeleton: &self.skeleton, curves, skin_radius: SKIN_RADIUS * self.height };

        let (mut segments, mut error, tracks) = (Vec::new(), 0.0, clip.morphs());
        for start in (0..steps.max(1)).step_by(STEPS) {
            let (span, mut segment) = (start..=steps.min(start + STEPS), Segment::default());
            error =
                fit.segment(&span.clone().map(pose).collect::<Vec<_>>(), &mut segment).max(error);
            for (morph, track) in &*tracks {
                let weight = |frame| Value::x() * track.sample(time(frame).widen() as f32);
                let values: Vec<_> = span.clone().map(weight).collect();
                let error = |frame: usize, value: Value| (value.x - values[frame].x).abs().into();
                let frames = keys::pick(Part::Morph, &values, MORPH_TOLERANCE, error);
                segment.push(*morph, Part::Morph, &frames, &values);
            }
            segment.shrink_to_fit();
            segments.push(segment);
        }
        segments.shrink_to_fit();
        let packed = Packed { segments, steps, duration };
        let (bytes, plain) = (packed.bytes(), frames * (joints * PLAIN_BYTES + morphs.len() * 4));
        let ratio = plain as f64 / bytes as f64;
        Ok(Compressed { clip: clip.packed_as(packed), bytes, ratio, error })
    }

    /// For each joint, the parts that leave their rest.
    fn moving(&self, poses: impl Iterator<Item = Pose<f64>>) -> Result<Vec<Vec<Part>>, Error> {
        const PARTS: [Part; 3] = [Part::Translation, Part::Scale, Part::Rotation];
        let mut moves = vec![[false; 3]; self.skeleton.joints().len()];
        for pose in poses {
            for ((moves, local), joint) in moves.iter_mut().zip(&*pose).zip(self.skeleton.joints())
            {
                for (moves, part) in moves.iter_mut().zip(PARTS) {
                    let (value, rest) = (part.read(local), part.read(joint.rest()));
                    let name = joint.name();
                    require!(value.sum().is_finite(), "the clip is not finite at {name:?}");
                    *moves |= (value - rest).amax() > ROUNDING * rest.amax();
                }
            }
        }
        let parts = |moves: [bool; 3]| (0..3).filter(|&it| moves[it]).map(|it| PARTS[it]).collect();
        Ok(moves.into_iter().map(parts).collect())
    }

    /// The error that there may be after each curve. It rises along each chain, to the tolerance at its end.
    fn allowances(&self, moving: Vec<Vec<Part>>, tolerance: f64) -> Vec<Vec<(Part, f64)>> {
        let (joints, order) = (self.skeleton.joints(), self.skeleton.parents_first());
        let mut below = vec![0; joints.len()];
        for &joint in order.iter().rev() {
            if let Some(parent) = joints[joint].parent() {
                below[parent] = below[parent].max(below[joint] + moving[joint].len());
            }
        }
        let (mut spent, mut curves) = (vec![0.0; joints.len()], vec![Vec::new(); joints.len()]);
        for &joint in order {
            spent[joint] = joints[joint].parent().map_or(0.0, |parent| spent[parent]);
            let share = (tolerance - spent[joint]) / (below[joint] + moving[joint].len()) as f64;
            for &part in &moving[joint] {
                spent[joint] += share;
                curves[joint].push((part, tolerance * (spent[joint] / tolerance).powf(HEAD_START)));
            }
        }
        curves
    }
}

fn spread(numbers: impl Iterator<Item = f64> + Clone) -> f64 {
    numbers.clone().fold(f64::MIN, f64::max) - numbers.fold(f64::MAX, f64::min)
}
