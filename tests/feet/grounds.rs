//! The three kinds of ground, against a plane whose height and normal are known.

use ik::{
    Placement,
    ground::{Ground, HeightField, HeightFunction, Probe, TriangleMesh},
};
use support::{Random, Vector, Y};

use crate::assert_under;

fn plane(x: f64, z: f64) -> f64 {
    0.25 * x - 0.5 * z + 1.0
}

/// Each covers 0 to 8 on X and Z, in cells of 2.
fn grounds() -> [Box<dyn Ground>; 3] {
    let corner = |index: u32| (f64::from(index % 5) * 2.0, f64::from(index / 5) * 2.0);
    let heights = (0..25).map(corner).map(|(x, z)| plane(x, z) as f32).collect();
    let cells = Placement::default().with_scale([2.0, 1.0, 2.0]);
    let triangles =
        (0..20).filter(|it| it % 5 < 4).flat_map(|it| [[it, it + 1, it + 6], [it, it + 5, it + 6]]);
    let triangles = triangles.map(|it| it.map(corner).map(|(x, z)| [x, plane(x, z), z]));
    let is_inside = |it: f64| (0.0..=8.0).contains(&it);
    [
        Box::new(HeightFunction::new(Y, move |at| {
            if is_inside(at.x) && is_inside(at.z) { plane(at.x, at.z) } else { f64::NAN }
        })),
        Box::new(HeightField::new(5, heights).unwrap().placed(cells)),
        Box::new(TriangleMesh::new(triangles)),
    ]
}

#[test]
fn each_finds_the_plane_even_on_its_seams() {
    for (kind, mut ground) in grounds().into_iter().enumerate() {
        let mut random = Random::new(1);
        let mut coordinate = || if random.chance(0.3) { 4.0 } else { random.between(0.0, 8.0) };
        for _ in 0..200 {
            let (x, z) = (coordinate(), coordinate());
            let hit = ground.probe(&Probe::new([x, 9.0, z], Y * -20.0)).unwrap();
            assert_under!((hit.point().coords - Vector::new(x, plane(x, z), z)).norm(), 1e-9, kind);
            assert_under!(hit.normal().angle(&Vector::new(-0.25, 1.0, 0.5)), 1e-6, kind);
        }
    }
}

#[test]
fn each_answers_a_slanting_or_a_level_ray() {
    for (kind, mut ground) in grounds().into_iter().enumerate() {
        let mut random = Random::new(2);
        for _ in 0..200 {
            let [x, z] = [(); 2].map(|()| random.between(2.0, 6.0));
            let rise = if random.chance(0.5) { 0.0 } else { random.between(-1.0, 0.0) };
            let (at, way) =
                (Vector::new(x, plane(x, z), z), Vector::new(random.between(0.0, 1.0), rise, -1.0));
            let hit = ground.probe(&Probe::new(at - way, way * 1.7)).unwrap();
            // A height function's hit is found by halving.
            assert_under!((hit.point().coords - at).norm(), 1e-4, kind);
            assert_under!(hit.normal().angle(&Vector::new(-0.25, 1.0, 0.5)), 1e-4, kind);
        }
    }
}

#[test]
fn none_answers_beyond_its_edge_or_the_probes_ends() {
    for mut ground in grounds() {
        for (origin, length) in [
            ([8.1, 9.0, 1.0], 20.0),
            ([1.0, 9.0, 1.0], 8.0),
            ([1.0, 0.5, 1.0], 9.0),
            ([f64::NAN; 3], 9.0),
        ] {
            assert_eq!(ground.probe(&Probe::new(origin, Y * -length)), None);
        }
    }
}

#[test]
fn a_mesh_gives_the_first_of_its_floors() {
    let floor = |y| [[-1.0, y, -1.0], [1.0, y, -1.0], [0.0, y, 1.0]];
    let mut mesh = TriangleMesh::new([0.0, 6.0, 3.0, f64::NAN].map(floor));
    let height = |from| mesh.probe(&Probe::new([0.0, from, 0.0], Y * -10.0)).unwrap().point().y;
    assert_eq!([7.0, 5.0, 1.0].map(height), [6.0, 3.0, 0.0]);
}

#[test]
fn a_field_needs_whole_rows() {
    assert!(
        [(0, 4), (2, 2), (2, 5)].iter().all(|&(columns, count)| HeightField::new(
            columns,
            vec![0.0; count]
        )
        .is_err())
    );
}
