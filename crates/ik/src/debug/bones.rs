//! Bones and joints.

use nalgebra::{Point3, Vector3};

use super::{
    Drawing, Kind, Standing,
    drawing::{Painter, across, side_of},
};
use crate::{LocalPose, Real, Skeleton};

impl<T: Real> Drawing<T> {
    /// Draws every bone and joint, with a box on each joint that is on a stop or outside its limit.
    ///
    /// # Panics
    /// If the pose has fewer joints than the skeleton.
    pub fn bones(&mut self, skeleton: &Skeleton<T>, pose: &(impl LocalPose<T> + ?Sized)) {
        let Self { size, painter, model, .. } = self;
        skeleton.model_pose(pose, model);
        for (index, joint) in skeleton.joints().iter().enumerate() {
            let at = model[index].position();
            if let Some(parent) = joint.parent() {
                painter.joint = Some(parent);
                let keel = model[parent].direction(side_of(joint.rest().translation));
                bone(painter, model[parent].position(), at, keel, *size);
            }
            painter.joint = Some(index);
            for arm in (0..3).map(|axis| Vector3::ith(axis, *size * T::of(0.25))) {
                painter.line(Kind::Joint, at - arm, at + arm);
            }
            let half = *size * T::of(0.62);
            match Standing::of(joint, &pose.local(index)) {
                Standing::Inside => {}
                Standing::OnStop => painter.cube(Kind::Stop, at, half),
                Standing::Outside => {
                    painter.cube(Kind::Outside, at, half);
                    painter.star(Kind::Outside, at, half);
                }
            }
        }
        painter.joint = None;
    }

    /// Draws a second pose, such as the one before IK, as a dashed stick figure.
    ///
    /// # Panics
    /// If the pose has fewer joints than the skeleton.
    pub fn ghost(&mut self, skeleton: &Skeleton<T>, pose: &(impl LocalPose<T> + ?Sized)) {
        let Self { size, painter, model, .. } = self;
        skeleton.model_pose(pose, model);
        for (joint, at) in skeleton.joints().iter().zip(&*model) {
            if let Some(parent) = joint.parent() {
                painter.joint = Some(parent);
                let head = model[parent].position();
                painter.dashes(Kind::Ghost, head, at.position(), *size * T::of(0.5));
            }
        }
        painter.joint = None;
    }
}

fn bone<T: Real>(
    painter: &mut Painter<T>,
    head: Point3<T>,
    tail: Point3<T>,
    keel: Vector3<T>,
    size: T,
) {
    // A bone of no length has no direction, which leaves its corners NaN and so undrawn.
    let length = (tail - head).norm();
    let along = (tail - head) / length;
    let width = (length * T::of(0.09)).min(size * T::of(0.8));
    let out = across(keel, along).normalize() * width;
    let (waist, side) = (head + (tail - head) * T::of(0.2), along.cross(&out));
    let ring = [out * T::of(1.7), side, -out * T::of(0.8), -side].map(|spoke| waist + spoke);
    for (index, &corner) in ring.iter().enumerate() {
        let next = ring[(index + 1) % 4];
        let edge = if index == 0 { Kind::Roll } else { Kind::Bone };
        painter.line(edge, head, corner);
        painter.line(edge, corner, tail);
        painter.line(Kind::Bone, corner, next);
        let face = if index == 0 || index == 3 { Kind::Roll } else { Kind::Bone };
        painter.face(face, [head, next, corner]);
        painter.face(face, [tail, corner, next]);
    }
}
