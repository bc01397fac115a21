//! Skeletons, their poses, and the limits of their joints.

mod axis;
pub(crate) mod freedom;
mod joint;
mod limit;
mod mimic;
mod model;
mod model_batch;
mod placement;
mod pose;
mod reach;
mod skeleton;
pub(crate) mod tap;
mod transform;

pub use joint::Joint;
pub use limit::{AxisOrder, Limit};
pub use mimic::Mimic;
pub use model::ModelTransform;
pub use placement::Placement;
pub use pose::{LocalPose, Pose};
pub use reach::Reach;
pub use skeleton::Skeleton;
pub(crate) use transform::Local;
pub use transform::Transform;
