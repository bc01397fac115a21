//! Skinning, against values worked out by hand and by plain `f64` sums.

use ik::nalgebra::{Matrix4, Point3, Vector3};
use ik_anim::{Binding, Mesh, MorphTarget, Skin};

use super::*;

fn skinned(mesh: &Mesh, skeleton: &Skeleton<f64>, pose: &[Transform<f64>], morphs: &[f32]) -> Skin {
    let (mut model, mut skin) = (Vec::new(), Skin::default());
    skeleton.model_pose(pose, &mut model);
    skin.update(mesh, &model, morphs, &Matrix4::identity());
    skin
}

/// Bound to a pole at rest.
fn mesh(
    positions: &[Vector],
    normals: &[Vector],
    joints: usize,
    weights: Vec<Vec<(u32, f32)>>,
) -> Mesh {
    let binding = |joint: usize| {
        Binding::new(Some(joint), Matrix4::new_translation(&(Y * -(joint as f64 + 1.0)).cast()))
    };
    let (positions, normals) =
        (positions.iter().map(|it| it.cast().into()), normals.iter().map(|it| it.cast()));
    let rigid = Mesh::rigid(positions.collect(), Some(normals.collect()), Vec::new(), binding(0));
    rigid.unwrap().skinned((0..joints).map(binding).collect(), weights).unwrap()
}

#[test]
fn an_elbow_bends_a_vertex_that_has_been_morphed() {
    let bulge = MorphTarget::new(1, [(0, Vector3::x() * 2.0, Vector3::z() * 2.0)]);
    let mesh = mesh(&[X + Y * 2.0], &[X], 2, vec![vec![(0, 3.0), (1, 3.0)]])
        .with_targets([bulge])
        .unwrap();
    let mut pose = pole(2).rest_pose();
    pose[1].rotation = turn(Z, 90.0);

    let plain = skinned(&mesh, &pole(2), &pose, &[9.0]);
    assert_abs_diff_eq!(plain.positions()[0], Point3::new(0.5, 2.5, 0.0), epsilon = 1e-6);
    assert_abs_diff_eq!(
        plain.normals()[0],
        Vector3::new(1.0, 1.0, 0.0).normalize(),
        epsilon = 1e-6
    );
    // The blend shrinks the XY plane by √2, which tips a normal toward it.
    let bulging = skinned(&mesh, &pole(2), &pose, &[9.0, 0.5]);
    assert_abs_diff_eq!(bulging.positions()[0], Point3::new(1.0, 3.0, 0.0), epsilon = 1e-6);
    assert_abs_diff_eq!(
        bulging.normals()[0],
        Vector3::new(1.0, 1.0, 1.0).normalize(),
        epsilon = 1e-6
    );
}

#[test]
fn vertices_are_weighted_sums_and_normals_stay_square_to_the_surface() {
    let (mut random, skeleton) = (Random::new(1), pole(6));
    for case in 0..40 {
        let mut pose = skeleton.rest_pose();
        for local in pose.iter_mut() {
            let scale = Vector::from_fn(|_, _| random.between(0.7, 1.4));
            *local = Transform::new(random.direction(), turn(random.direction(), 25.0), scale);
        }
        let is_mirrored = case % 2 == 1;
        pose[0].scale.x *= if is_mirrored { -1.0 } else { 1.0 };
        let count = 1 + random.below(40);
        let positions: Vec<_> = (0..count).map(|_| random.direction() + Y * 3.0).collect();
        let normals: Vec<_> = (0..count).map(|_| random.direction()).collect();
        let mut influences = |_| {
            (0..=random.below(6))
                .map(|_| (random.below(6) as u32, random.between(0.1, 1.0) as f32))
                .collect()
        };
        let weights: Vec<Vec<_>> = (0..count).map(&mut influences).collect();
        let skin = skinned(&mesh(&positions, &normals, 6, weights.clone()), &skeleton, &pose, &[]);

        assert_eq!((skin.positions().len(), skin.normals().len()), (count, count));
        for (vertex, weights) in weights.iter().enumerate() {
            let total: f64 = weights.iter().map(|it| f64::from(it.1)).sum();
            let moved = |at: Vector| -> Vector {
                let by = |joint: u32| {
                    world(&skeleton, &pose, joint as usize).point(at - Y * f64::from(joint + 1))
                };
                weights.iter().map(|&(joint, weight)| by(joint) * f64::from(weight) / total).sum()
            };
            let (at, normal) = (positions[vertex], normals[vertex]);
            assert_under!((skin.positions()[vertex].coords.cast() - moved(at)).norm(), 1e-5, case);
            let along = normal.cross(&random.direction());
            let [u, v] =
                [along, normal.cross(&along)].map(|tangent| moved(at + tangent) - moved(at));
            let outward = u.cross(&v).normalize() * if is_mirrored { -1.0 } else { 1.0 };
            assert_under!((skin.normals()[vertex].cast() - outward).norm(), 1e-4, case);
        }
    }
}
