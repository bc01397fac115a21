//! What is written once, and that frames refer to by its id.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{LimitVariants, Part, Vector};
use crate::{Error, Limit, Real, Skeleton, Sole, SolverSpec, Transform};

/// Something that frames refer to by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Definition {
    Skeleton(Vec<Joint>),
    Character {
        name: String,
        skeleton: u64,
        is_f64: bool,
    },
    /// Version 1 has this in place of [`Solver`](Self::Solver).
    Version1Solver(Setup<Body>),
    Gait(Gait),
    Solver(Setup),
}

/// A [`Joint`](crate::Joint) of a skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Transform<f64>,
    #[serde(with = "LimitVariants")]
    pub limit: Limit<f64>,
    pub stiffness: f64,
}

/// What a solver was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup<B = (Body, Shape)> {
    pub skeleton: u64,
    pub spec: SolverSpec,
    pub body: Option<B>,
}

impl From<Setup<Body>> for Setup {
    fn from(Setup { skeleton, spec, body }: Setup<Body>) -> Self {
        Self { skeleton, spec, body: body.map(|body| (body, Shape::default())) }
    }
}

/// What a body's skin and clips showed of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub floor: f64,
    /// Each loose end, with the joint that carries it.
    pub loose: Vec<[usize; 2]>,
    /// The offset and the sole of each leg, and then of each arm.
    pub limbs: Vec<(Vector, Option<Sole>)>,
}

/// A [`Body`](crate::Body), with the local pose in which it was detected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub pose: Vec<Transform<f64>>,
    pub up: Vector,
    pub forward: Vector,
    pub pelvis: Option<usize>,
    pub spine: Vec<usize>,
    pub head: Option<usize>,
    pub legs: Vec<Limb>,
    pub arms: Vec<Limb>,
}

/// A leg or an arm of a body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limb {
    /// The root, the middle and the end.
    pub bends: [usize; 3],
    pub toe: Option<usize>,
    pub is_right: bool,
}

/// The clip that a gait was found from, as far as the legs go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gait {
    pub planter: u64,
    pub seconds: f64,
    /// Evenly spaced from the start to the end, each as it differs from the rest pose.
    pub samples: Vec<Vec<(usize, Part)>>,
    /// For each leg and sample, if the game gave them.
    pub contacts: Option<Vec<Vec<bool>>>,
}

impl<T: Real> From<&crate::Joint<T>> for Joint {
    fn from(joint: &crate::Joint<T>) -> Self {
        Self {
            name: joint.name().into(),
            parent: joint.parent(),
            rest: joint.rest().cast(),
            limit: joint.limit().cast(),
            stiffness: joint.stiffness().widen(),
        }
    }
}

pub fn to_skeleton<T: Real>(joints: &[Joint]) -> Result<Skeleton<T>, Error> {
    Skeleton::new(joints.iter().map(|joint| {
        crate::Joint::new(&joint.name, joint.parent, joint.rest.cast())
            .with_limit(joint.limit.cast())
            .with_stiffness(T::of(joint.stiffness))
    }))
}
