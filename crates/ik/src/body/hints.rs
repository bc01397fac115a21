//! What a caller knows of a body.

use alloc::{sync::Arc, vec::Vec};

use nalgebra::{Point3, Vector3};

use super::skin::Hulls;
use crate::Real;

/// What is known of a [`Body`](super::Body) beforehand. The rest is worked out.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BodyHints {
    pub(crate) up: Option<Vector3<f64>>,
    pub(crate) likely_up: Option<Vector3<f64>>,
    pub(crate) forward: Option<Vector3<f64>>,
    pub(crate) head: Option<usize>,
    pub(crate) legs: Option<Vec<NamedLimb>>,
    pub(crate) arms: Option<Vec<NamedLimb>>,
    pub(crate) skin: Option<Arc<Hulls>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NamedLimb {
    pub bends: [usize; 3],
    pub toe: Option<usize>,
}

fn unit<T: Real>(direction: impl Into<Vector3<T>>) -> Option<Vector3<f64>> {
    direction.into().map(T::widen).try_normalize(0.0).filter(|it| it.sum().is_finite())
}

impl BodyHints {
    /// Nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which way is up, in model space. A direction of zero says nothing.
    pub fn up<T: Real>(self, direction: impl Into<Vector3<T>>) -> Self {
        Self { up: unit(direction), ..self }
    }

    /// Which way is up by the convention of a file or an engine. The body's shape can overrule it.
    pub fn likely_up<T: Real>(self, direction: impl Into<Vector3<T>>) -> Self {
        Self { likely_up: unit(direction), ..self }
    }

    /// Which way the body faces, in model space.
    pub fn forward<T: Real>(self, direction: impl Into<Vector3<T>>) -> Self {
        Self { forward: unit(direction), ..self }
    }

    /// The head's joint.
    pub fn head(self, joint: usize) -> Self {
        Self { head: Some(joint), ..self }
    }

    /// The character's meshes. For each vertex and each joint that moves it, give the joint, the vertex in that joint's
    /// own frame, and the weight. They tell bones from controls, and give the floor, the soles, and the length of a bone
    /// that has no joint at its end.
    pub fn skin<T: Real>(
        self,
        influences: impl IntoIterator<Item = (usize, Point3<T>, T)>,
    ) -> Self {
        let widened = |(joint, at, weight): (usize, Point3<T>, T)| {
            (joint, [at.x, at.y, at.z].map(T::widen), weight.widen())
        };
        let skin = Hulls::new(influences.into_iter().map(widened));
        Self { skin: (!skin.is_empty()).then(|| skin.into()), ..self }
    }

    /// What was given as its [`up`](Self::up), and as its [`likely_up`](Self::likely_up).
    pub fn ups(&self) -> [Option<Vector3<f64>>; 2] {
        [self.up, self.likely_up]
    }

    /// The outermost points of the [`skin`](Self::skin) that a joint carries, in that joint's own frame.
    pub fn hull(&self, joint: usize) -> &[Vector3<f64>] {
        self.skin.as_ref().map_or(&[], |skin| skin.of(joint))
    }

    /// All the legs: each one's hip, knee and ankle, and its toe if it has one.
    ///
    /// The ankle may be a loose foot, which is not below the knee. For a leg of one bone, give the hip as the knee too.
    /// Where no joint is at the end of the leg, give its last joint as the ankle, and the [`skin`](Self::skin).
    pub fn legs(self, legs: impl IntoIterator<Item = ([usize; 3], Option<usize>)>) -> Self {
        let legs = legs.into_iter().map(|(bends, toe)| NamedLimb { bends, toe });
        Self { legs: Some(legs.collect()), ..self }
    }

    /// All the arms: each one's shoulder, elbow and wrist, in the same way.
    pub fn arms(self, arms: impl IntoIterator<Item = [usize; 3]>) -> Self {
        let arms = arms.into_iter().map(|bends| NamedLimb { bends, toe: None });
        Self { arms: Some(arms.collect()), ..self }
    }
}
