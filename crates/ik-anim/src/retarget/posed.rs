//! One character in one frame, as it is seen in upright space.

use std::{ops::Deref, sync::Arc};

use ik::{
    Pose, Real, Transform,
    nalgebra::{Isometry3, Quaternion},
};

use super::{
    Model, Rotation, Vector,
    measure::{Part, Point, Proportions, middle},
};

/// A pose, with model transforms that agree with it unless a method says otherwise.
#[derive(Clone, Debug)]
pub(super) struct Posed {
    pub own: Arc<Proportions>,
    pub pose: Pose<f64>,
    pub model: Vec<Model>,
}

impl Deref for Posed {
    type Target = Proportions;

    fn deref(&self) -> &Proportions {
        &self.own
    }
}

/// An axis of rotation as the children of a joint write it, which differs below a mirror.
pub(super) fn unmirrored(parent: &Model, axis: Vector) -> Vector {
    let sign = |way: Vector| parent.direction(way).dot(&(parent.rotation() * way)).signum();
    let signs = Vector::from_fn(|axis, _| sign(Vector::ith(axis, 1.0)));
    axis.component_mul(&signs) * signs.product()
}

pub(super) fn cast_into<T: Real, U: Real>(to: &mut [Transform<T>], from: &[Transform<U>]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = from.cast());
}

impl Posed {
    /// As it stands.
    pub fn new(own: Arc<Proportions>) -> Self {
        let model = crate::model_pose(&own.skeleton, &own.standing);
        Self { pose: own.standing.clone(), model, own }
    }

    pub fn at(&self, joint: usize) -> Vector {
        self.space.at(&self.model[joint])
    }

    pub fn frame(&self, joint: usize) -> Rotation {
        self.space.frame(&self.model[joint], self.frames[joint])
    }

    /// A joint's place and its frame.
    pub fn placed(&self, joint: usize) -> Isometry3<f64> {
        Isometry3::from_parts(self.at(joint).into(), self.frame(joint))
    }

    pub fn point(&self, point: Point) -> Vector {
        self.at(point.joint) + self.frame(point.joint) * point.offset
    }

    /// The middle of the hip joints.
    pub fn hips(&self) -> Vector {
        self.space.point(middle(self.legs(), &self.model))
    }

    /// How far a foot's lowest point is above the floor.
    pub fn clearance(&self, leg: usize) -> f64 {
        let ankle = self.limbs[leg].end;
        self.soles[leg].clearance(self.at(ankle), self.frame(ankle))
    }

    /// The lowest point of each end of a part.
    pub fn undersides(&self, part: &Part) -> [Vector; 2] {
        let radius = part.radius(self.frame(part.ends[0].joint).inverse() * -Vector::y());
        part.ends.map(|end| self.point(end) - Vector::y() * radius)
    }

    /// The height of the body's lowest joint.
    pub fn lowest(&self) -> f64 {
        self.members.iter().map(|&joint| self.at(joint).y).fold(f64::MAX, f64::min)
    }

    /// The same among its head and its limbs, since a capture's fingers and a rig's props may be anywhere.
    pub fn lowest_bone(&self) -> f64 {
        let limbs = self.limbs.iter().flat_map(|it| it.bends().into_iter().chain(it.toe));

        limbs.chain(self.body.head()).map(|joint| self.at(joint).y).fold(f64::MAX, f64::min)
    }

    /// The model transform of a joint's parent.
    pub fn above(&self, joint: usize) -> Model {
        self.parent(joint).map(|it| self.model[it]).unwrap_or_default()
    }

    /// The model rotation that gives a joint this frame.
    pub fn rotation_for(&self, joint: usize, frame: Rotation) -> Rotation {
        self.space.axes * frame * self.frames[joint].inverse()
    }

    /// Gives a joint this frame. Model transforms are left stale.
    pub fn set_frame(&mut self, joint: usize, frame: Rotation) {
        let parent = self.above(joint);
        let relative = parent.rotation().inverse() * self.rotation_for(joint, frame);
        let wanted = Quaternion::from_parts(relative.w, unmirrored(&parent, relative.imag()));
        let own = &mut self.pose[joint].rotation;
        // Rounding alone should not make a joint that holds still need keys.
        if wanted.dot(own).abs() < wanted.norm() * own.norm() * (1.0 - 1e-13) {
            *own = Rotation::new_normalize(wanted);
        }
    }

    /// Moves a joint by so much. Model transforms are left stale.
    pub fn shift(&mut self, joint: usize, by: Vector) {
        let by = self.above(joint).inverse_direction(self.space.model_direction(by));
        self.pose[joint].translation += by.unwrap_or_default();
    }

    /// Brings one joint's model transform up to date, if its parent's is.
    pub fn place_joint(&mut self, joint: usize) {
        self.model[joint] = self.above(joint).child(&self.pose[joint]);
    }

    /// Brings all the model transforms up to date.
    pub fn place(&mut self) {
        self.own.skeleton.model_pose(&self.pose, &mut self.model);
    }

    /// Turns a joint and all that is below it.
    pub fn turn(&mut self, joint: usize, by: Rotation) {
        self.set_frame(joint, by * self.frame(joint));
        self.place();
    }

    /// Gives a joint this place and frame.
    pub fn put(&mut self, joint: usize, placed: Isometry3<f64>) {
        self.set_frame(joint, placed.rotation);
        self.shift(joint, placed.translation.vector - self.at(joint));
        self.place();
    }

    /// Moves the whole body.
    pub fn carry(&mut self, by: Vector) {
        if let Some(carrier) = self.carrier.filter(|_| by != Vector::zeros()) {
            self.shift(carrier, by);
            self.place();
        }
    }
}
