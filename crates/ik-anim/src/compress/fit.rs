//! Fits one segment's curves, from the roots down.
//!
//! A joint is fitted under its parents as they will be played, so their errors count against it. Its own is
//! measured at the corners of a box around all that hangs from it, where it is largest. A parent's box holds
//! its child's, and its allowance is less, so keeping every key is always enough.

use ik::{
    ModelTransform, Pose, Skeleton,
    nalgebra::{Matrix4, Point3, Vector3},
};

use super::{
    keys,
    packed::{Part, Segment},
};
use crate::model_pose;

type Model = ModelTransform<f64>;

/// What is the same for each segment of a clip.
pub(super) struct Fit<'a> {
    pub skeleton: &'a Skeleton<f64>,
    /// For each joint, the parts that get a curve, and the error that there may be after each.
    pub curves: Vec<Vec<(Part, f64)>>,
    /// How far around each joint the error counts.
    pub skin_radius: f64,
}

/// A box's corners in a joint's own frame, each with the place where it should be.
type Corners = [[Point3<f64>; 2]; 8];

fn corners(joint: &Model, [low, high]: [Point3<f64>; 2]) -> Corners {
    let inverse = joint.matrix().try_inverse().unwrap_or(Matrix4::zeros());
    std::array::from_fn(|corner| {
        let at = Vector3::from_fn(|axis, _| [low, high][corner >> axis & 1][axis]);
        let own = Point3::from((inverse * at.push(1.0)).xyz());
        [own, joint.point(own)]
    })
}

fn error(joint: &Model, corners: &Corners) -> f64 {
    let squares = corners.iter().map(|&[own, exact]| (joint.point(own) - exact).norm_squared());
    squares.fold(0.0, f64::max).sqrt()
}

impl Fit<'_> {
    /// Adds the curves for these local poses, and gives the worst error in them.
    pub fn segment(&self, poses: &[Pose<f64>], segment: &mut Segment) -> f64 {
        let (joints, order) = (self.skeleton.joints(), self.skeleton.parents_first());
        // A joint's exact transform is replaced with the played one when its curves are known.
        let mut models: Vec<_> = poses.iter().map(|pose| model_pose(self.skeleton, pose)).collect();
        let boxes: Vec<_> = models.iter().map(|model| self.boxes(model)).collect();

        let mut worst = 0.0;
        for &joint in order {
            let parent = joints[joint].parent();
            let above = |model: &Vec<Model>| parent.map(|it| model[it]).unwrap_or_default();
            let parents: Vec<_> = models.iter().map(above).collect();
            let frames = models.iter().zip(&boxes);
            let below: Vec<_> =
                frames.map(|(model, it)| corners(&model[joint], it[joint])).collect();
            let mut locals: Vec<_> = poses.iter().map(|pose| pose[joint]).collect();
            for &(part, allowed) in &self.curves[joint] {
                let values: Vec<_> = locals.iter().map(|local| part.read(local)).collect();
                let frames = keys::pick(part, &values, allowed, |frame, value| {
                    let mut local = locals[frame];
                    part.write(value, &mut local);
                    error(&parents[frame].child(&local), &below[frame])
                });
                segment.push(joint, part, &frames, &values);
                let key = |key: usize| part.rounded(values[usize::from(frames[key])]);
                for (frame, local) in locals.iter_mut().enumerate() {
                    part.write(part.curve(&frames, key, frame as f32), local);
                }
            }
            for ((model, parent), local) in models.iter_mut().zip(&parents).zip(&locals) {
                let around = corners(&model[joint], self.around(&model[joint]));
                model[joint] = parent.child(local);
                worst = error(&model[joint], &around).max(worst);
            }
        }
        worst
    }

    fn around(&self, joint: &Model) -> [Point3<f64>; 2] {
        [-self.skin_radius, self.skin_radius].map(|side| joint.position() + Vector3::repeat(side))
    }

    /// For each joint, the lowest and the highest corner of what hangs from it.
    fn boxes(&self, model: &[Model]) -> Vec<[Point3<f64>; 2]> {
        let mut boxes: Vec<_> = model.iter().map(|joint| self.around(joint)).collect();
        for &joint in self.skeleton.parents_first().iter().rev() {
            if let Some(parent) = self.skeleton.joints()[joint].parent() {
                let ([low, high], [own_low, own_high]) = (boxes[parent], boxes[joint]);
                boxes[parent] = [low.inf(&own_low), high.sup(&own_high)];
            }
        }
        boxes
    }
}
