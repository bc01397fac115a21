//! Finds the pose that a mesh was bound in, from its inverse bind matrices.

use ik::{
    ModelTransform, Pose, Real, Skeleton, Transform,
    nalgebra::{Matrix3, Matrix4, UnitQuaternion},
};
use ik_anim::Mesh;

/// A bind matrix fits its joint if that takes no more than this much scale or shear.
const FITS: f64 = 0.02;
/// A top joint that is bound over this share of the skeleton's size from its rest is kept at rest.
const ASTRAY: f64 = 0.15;

/// That of the mesh with the most joints. Joints that it does not use are at rest.
pub(crate) fn find<T: Real>(skeleton: &Skeleton<T>, meshes: &[Mesh]) -> Option<Pose<T>> {
    let mesh =
        meshes.iter().max_by_key(|it| it.bindings().len()).filter(|it| it.bindings().len() > 1)?;
    let mut binds = vec![None; skeleton.joints().len()];
    for binding in mesh.bindings() {
        *binds.get_mut(binding.joint()?)? = binding.inverse_bind().cast::<f64>().try_inverse();
    }
    let rest: Pose<f64> = skeleton.rest_pose().cast();
    let top = skeleton.parents_first().iter().copied().find(|&joint| binds[joint].is_some())?;

    // Exporters write these in model space, or in that of the armature. The right one turns the top joint least.
    let above: Vec<_> = skeleton.lineage(top).skip(1).collect();
    let mut spaces = vec![ModelTransform::default()];
    above.iter().rev().for_each(|&joint| spaces.push(spaces[spaces.len() - 1].child(&rest[joint])));
    let turn = |space: &ModelTransform<f64>| {
        let own = local(spaces.last()?, space.matrix() * binds[top]?, &rest[top])?;
        Some((own.rotation.angle_to(&rest[top].rotation), space.matrix()))
    };
    let space = spaces.iter().filter_map(turn).min_by(|a, b| a.0.total_cmp(&b.0))?.1;

    let (mut pose, mut model) = (rest.clone(), vec![ModelTransform::default(); rest.len()]);
    for &joint in skeleton.parents_first() {
        let parent = skeleton.joints()[joint].parent().map(|it| model[it]).unwrap_or_default();
        if let Some(bind) = binds[joint] {
            pose[joint] = local(&parent, space * bind, &rest[joint])?;
        }
        model[joint] = parent.child(&pose[joint]);
    }
    // The matrices may also be written from the mesh's own origin, which moves the whole body.
    let (own, other) = (model[top].position(), spaces.last()?.child(&rest[top]).position());
    let size = model
        .iter()
        .zip(&binds)
        .filter(|it| it.1.is_some())
        .map(|it| (it.0.position() - own).norm());
    if (own - other).norm() > ASTRAY * size.fold(0.0, f64::max) {
        pose[top].translation = rest[top].translation;
    }
    Some(pose.cast())
}

/// The transform that gives a child of `parent` this matrix, if it can with the scale that it has at `rest`.
fn local(
    parent: &ModelTransform<f64>,
    matrix: Matrix4<f64>,
    rest: &Transform<f64>,
) -> Option<Transform<f64>> {
    let own = parent.matrix().try_inverse()? * matrix;
    let turn = own.fixed_view::<3, 3>(0, 0) * Matrix3::from_diagonal(&rest.scale.map(f64::recip));
    let fits =
        (turn.transpose() * turn - Matrix3::identity()).amax() < FITS && turn.determinant() > 0.0;
    let axes = [0, 1, 2].map(|axis| turn.column(axis).into_owned());
    let rotation = UnitQuaternion::new_normalize(*UnitQuaternion::from_basis_unchecked(&axes));
    fits.then(|| Transform::new(own.column(3).xyz(), rotation, rest.scale))
}
