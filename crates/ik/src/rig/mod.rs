//! Skeletons, their poses, and the limits of their joints.

pub(crate) mod freedom;
mod joint;
mod limit;
mod model;
mod model_batch;
mod placement;
mod pose;
mod reach;
mod skeleton;
mod transform;

pub use joint::Joint;
pub use limit::{AxisOrder, Limit};
pub use model::ModelTransform;
pub use placement::Placement;
pub use pose::{LocalPose, Pose};
pub use reach::Reach;
pub use skeleton::Skeleton;
pub(crate) use transform::Local;
pub use transform::Transform;
