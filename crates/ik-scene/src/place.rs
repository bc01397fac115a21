//! From model space to the world.

use ik::{Placement, Pose, Real, Skeleton, Transform, nalgebra::UnitQuaternion};

/// Moves a pose's roots from model space into the world. An uneven scale is taken to act along each
/// root's own axes.
pub fn place_roots<T: Real>(skeleton: &Skeleton<T>, pose: &mut Pose<T>, placement: Placement) {
    if placement == Placement::default() {
        return;
    }
    let Transform { translation: shift, rotation: world_rotation, scale } = placement.into();
    // A mirror, moved past a rotation, turns that rotation's axis.
    let signs = scale.map(f64::signum) * scale.product().signum();
    for (_, local) in
        skeleton.joints().iter().zip(pose.iter_mut()).filter(|it| it.0.parent().is_none())
    {
        let mut wide = local.cast::<f64>();
        let own = UnitQuaternion::new_unchecked(
            wide.rotation.coords.component_mul(&signs.push(1.0)).into(),
        );
        wide.translation = shift + world_rotation * wide.translation.component_mul(&scale);
        (wide.rotation, wide.scale) = (world_rotation * own, wide.scale.component_mul(&scale));
        *local = wide.cast();
    }
}
