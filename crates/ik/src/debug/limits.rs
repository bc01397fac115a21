//! Limits, as arcs, cones and rails.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::{
    Drawing, Kind,
    drawing::{Painter, across, side_of},
};
use crate::{
    LocalPose, ModelTransform, Real, Skeleton,
    math::Quat,
    rig::freedom::{Freedom, Linear, Motion},
};

/// Where one joint's limit is drawn.
struct LimitGizmo<T: Real> {
    hub: Point3<T>,
    radius: T,
    parent: ModelTransform<T>,
}

impl<T: Real> Drawing<T> {
    /// The limits of these joints: an arc that a hinge's bone sweeps, one for each of three angles,
    /// a ball's cone with a collar on the bone for its twist, or a slider's rail.
    ///
    /// # Panics
    /// If the skeleton or the pose lacks a joint.
    pub fn limits(
        &mut self,
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
        joints: impl IntoIterator<Item = usize>,
    ) {
        skeleton.model_pose(pose, &mut self.model);
        self.find_pointers(skeleton);
        let Self { size, painter, model, pointers } = self;
        for index in joints {
            let (joint, local) = (&skeleton.joints()[index], pose.local(index));
            let freedom = Freedom::new(joint);
            let parent = joint.parent().map(|parent| model[parent]).unwrap_or_default();
            painter.joint = Some(index);
            if let Linear::Rail(rail) = freedom.linear {
                let ends = rail.range.map(|end| parent.point(rail.origin + rail.axis * end));
                painter.line(Kind::Limit, ends[0], ends[1]);
                ends.into_iter().for_each(|end| painter.cube(Kind::Limit, end, *size * T::of(0.2)));
                continue;
            }
            let bone = model[index].direction(pointers[index]).norm();
            let radius = (bone * T::of(0.45)).at_most(*size * T::of(6.0)).max(*size * T::of(2.0));
            let gizmo = LimitGizmo { hub: model[index].position(), radius, parent };
            let core = freedom.split(Quat::from(local.rotation).unit()).0;
            let legal = UnitQuaternion::from(freedom.local_of(core));
            let pointer = pointers[index].component_mul(&local.scale).try_normalize(T::zero());
            let pointer = pointer.unwrap_or_else(Vector3::y);
            gizmo.cone(painter, &freedom);
            freedom.single_axes(core).for_each(|motion| gizmo.arc(painter, motion, legal, pointer));
        }
        painter.joint = None;
    }

    /// A joint with no child points the way that its own bone came.
    fn find_pointers(&mut self, skeleton: &Skeleton<T>) {
        let (joints, pointers) = (skeleton.joints(), &mut self.pointers);
        pointers.clear();
        pointers.resize(joints.len(), Vector3::zeros());
        for (parent, rest) in joints.iter().filter_map(|it| Some((it.parent()?, it.rest()))) {
            if rest.translation.norm_squared() > pointers[parent].norm_squared() {
                pointers[parent] = rest.translation;
            }
        }
        for (pointer, joint) in pointers.iter_mut().zip(joints) {
            if *pointer == Vector3::zeros() {
                *pointer = joint.rest().rotation.inverse() * joint.rest().translation * T::of(0.5);
            }
        }
    }
}

impl<T: Real> LimitGizmo<T> {
    /// `direction` is in the parent's space.
    fn rim(&self, direction: Vector3<T>) -> Point3<T> {
        self.hub + self.parent.direction(direction).normalize() * self.radius
    }

    fn cone(&self, painter: &mut Painter<T>, freedom: &Freedom<T>) {
        let Some(edge) = freedom.cone_edge() else { return };
        let at = |share: T| self.rim(edge(share * T::two_pi()).into());
        painter.curve(Kind::Limit, 32, Some(self.hub), at);
        (0..4).for_each(|rib| painter.line(Kind::Limit, self.hub, at(T::of(f64::from(rib) / 4.0))));
    }

    /// `pointer` is the bone's direction in the joint's own frame, which `rotation` turns.
    fn arc(
        &self,
        painter: &mut Painter<T>,
        motion: Motion<T>,
        rotation: UnitQuaternion<T>,
        pointer: Vector3<T>,
    ) {
        let [low, high] =
            if motion.room[1].is_finite() { motion.room } else { [-T::pi(), T::pi()] };
        if high - low < T::of(1e-4) {
            return;
        }
        let (axis, bone) = (Vector3::from(motion.axis), rotation * pointer);
        // A rotation about the bone itself would sweep nothing, so it gets a collar.
        let twists = axis.dot(&bone).abs() > T::of(0.9);
        let (gizmo, spoke) = if twists {
            let collar = Self { hub: self.rim(bone), radius: self.radius * T::of(0.36), ..*self };
            (collar, across(rotation * side_of(pointer), axis))
        } else {
            (Self { ..*self }, bone)
        };
        let at = |angle: T| gizmo.rim(UnitQuaternion::from_scaled_axis(axis * angle) * spoke);
        let parts = ((high - low).widen() * 6.0) as usize + 1;
        painter.curve(Kind::Limit, parts, Some(gizmo.hub), |share| at(low + (high - low) * share));
        if motion.room[1].is_finite() {
            [low, high].into_iter().for_each(|end| painter.line(Kind::Limit, gizmo.hub, at(end)));
        }
        let now = at(T::zero()) - gizmo.hub;
        painter.line(Kind::Needle, gizmo.hub + now * T::of(0.75), gizmo.hub + now * T::of(1.2));
    }
}
