//! Poses a whole character from its hands and feet, which all pull on one spine and pelvis.
//!
//! A [`WholeBody`] keeps its goals and its pose from frame to frame. `docs/whole-body.md` says what is
//! met before what.
//!
//! ```
//! use ik::{*, whole_body::*};
//! # let mut joints = vec![Joint::new("pelvis", None, Transform::from_translation([0.0, 0.9, 0.0])).with_limit(Limit::Free)];
//! # let mut add = |name: &str, parent, at: [f32; 3]| { joints.push(Joint::new(name, Some(parent), Transform::from_translation(at))); joints.len() - 1 };
//! # let chest = add("chest", 0, [0.0, 0.5, 0.0]);
//! # add("head", chest, [0.0, 0.2, 0.0]);
//! # for x in [1.0, -1.0] {
//! #     [("shoulder", 0.18), ("elbow", 0.3), ("hand", 0.26)].into_iter().fold(chest, |above, (name, by)| add(name, above, [x * by, 0.0, 0.0]));
//! #     [("hip", [x * 0.1, 0.0, 0.0]), ("knee", [0.0, -0.44, 0.03]), ("foot", [0.0, -0.42, -0.03])].into_iter().fold(0, |above, (name, at)| add(name, above, at));
//! # }
//! # let skeleton = Skeleton::new(joints)?;
//! let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new())?;
//! let tips = [body.legs()[0].end(), body.legs()[1].end(), body.arms()[0].end()];
//! let mut poser = WholeBody::new(&skeleton, &body, body.pelvis().unwrap(), &tips)?;
//! poser.set_goal(0, BodyGoal::contact([0.1, 0.04, 0.0]));
//! poser.set_goal(1, BodyGoal::contact([-0.1, 0.04, 0.0]));
//! poser.set_goal(2, BodyGoal::reach([0.3, 4.0, 0.0]));
//!
//! let mut pose = skeleton.rest_pose(); // each frame: the animated pose
//! let reports = poser.update(&mut pose, 1.0 / 60.0);
//! assert!(reports[0].reached() && reports[1].reached() && !reports[2].reached());
//!
//! let mut scratch = ReachScratch::default();
//! assert!(poser.can_reach(2, BodyGoal::reach([0.3, 0.6, 0.5]), &mut scratch).is_ok());
//! # Ok::<(), Error>(())
//! ```

pub(crate) mod blame;
mod collision;
pub(crate) mod goal;
pub(crate) mod obstacle;
mod pose_io;
mod poser;
mod posture;
mod priority;
mod query;
pub(crate) mod ragdoll;
mod residual;
pub(crate) mod solver;
mod step;
pub(crate) mod surface;
mod trace;
mod work_space;

pub use goal::{Balance, BodyGoal};
pub use obstacle::Obstacle;
pub use poser::WholeBody;
pub use query::{ReachScratch, Reached};

use crate::math::{Quat, Real, Vec3};

pub(crate) type Vector = Vec3<f64>;
pub(crate) type Rotation = Quat<f64>;

pub(crate) fn widen<T: Real>(vector: impl Into<Vec3<T>>) -> Vector {
    vector.into().cast()
}

pub(crate) fn widen_rotation<T: Real>(rotation: nalgebra::UnitQuaternion<T>) -> Rotation {
    Quat::from(rotation).cast().unit()
}

pub(crate) fn narrow<T: Real>(point: Vector) -> nalgebra::Point3<T> {
    point.cast::<T>().into()
}
