//! Rock that is a heap of convex solids, so that how deep a point is in it can be told with no help from the library.

use ik::{climb::Hold, ground::TriangleMesh};
use support::{Random, Vector, X, Y, Z, turn};

/// How far a hold stands from its rock.
pub const RELIEF: f64 = 0.05;

/// Each solid is its triangles, which run anticlockwise from outside.
#[derive(Clone, Default)]
pub struct Boulders(pub Vec<Vec<[Vector; 3]>>);

fn normal([a, b, c]: &[Vector; 3]) -> Vector {
    (b - a).cross(&(c - a)).normalize()
}

impl Boulders {
    /// A floor at height 0.
    pub fn floor() -> Self {
        Self::default().with_box([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0])
    }

    pub fn with_box(self, low: [f64; 3], high: [f64; 3]) -> Self {
        let (low, high) = (Vector::from(low), Vector::from(high));
        self.with_block(|it| low + (high - low).component_mul(&(it.add_scalar(1.0) / 2.0)))
    }

    /// Adds the cube from -1 to 1, moved by a `place` that keeps it convex.
    pub fn with_block(mut self, place: impl Fn(Vector) -> Vector) -> Self {
        let sides = [[X, Y, Z], [Y, Z, X], [Z, X, Y]].map(|[n, u, v]| [[n, u, v], [-n, v, u]]);
        let triangles = sides.as_flattened().iter().flat_map(|&[n, u, v]| {
            [[n - u - v, n + u - v, n + u + v], [n - u - v, n + u + v, n - u + v]]
        });
        self.0.push(triangles.map(|it| it.map(&place)).collect());
        self
    }

    /// Likewise a ball of radius 1, with 128 faces.
    pub fn with_ball(mut self, place: impl Fn(Vector) -> Vector) -> Self {
        let octant = |it: usize| {
            let [x, y, z] =
                [(X, 1), (Y, 2), (Z, 4)].map(|(axis, bit)| if it & bit > 0 { -axis } else { axis });
            if it.count_ones().is_multiple_of(2) { [x, y, z] } else { [x, z, y] }
        };
        let quarters = |[a, b, c]: [Vector; 3]| {
            let [ab, bc, ca] = [a + b, b + c, c + a].map(|it| it.normalize());
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        let triangles = (0..8).map(octant).flat_map(quarters).flat_map(quarters);
        self.0.push(triangles.map(|it| it.map(&place)).collect());
        self
    }

    /// A tower of 7 m, just ahead of a person at the origin, with tilted blocks and round bulges all over it.
    pub fn random(random: &mut Random) -> Self {
        let mut rock = Self::floor().with_box([-1.6, -1.0, 0.4], [1.6, 7.0, 3.6]);
        for index in 0..14 {
            let (side, height) = (turn(Y, 90.0 * f64::from(index % 4)), random.between(3.0, 6.0));
            let centre = Z * 2.0 + side * Vector::new(random.between(-1.4, 1.4), height, -1.3);
            let size = Vector::from([(); 3].map(|()| random.between(0.5, 1.0)));
            let tilt = turn(random.direction(), random.between(0.0, 35.0));
            let place = |it: Vector| centre + tilt * it.component_mul(&size);
            rock = if index % 3 == 0 { rock.with_block(place) } else { rock.with_ball(place) };
        }
        rock
    }

    pub fn mesh(&self) -> TriangleMesh {
        TriangleMesh::new(self.0.iter().flatten().copied())
    }

    /// How far a point is inside the solid that it is deepest in. It is negative outside.
    pub fn gauge(&self) -> impl Fn(Vector) -> f64 + use<> {
        let planes = |solid: &Vec<[Vector; 3]>| {
            solid.iter().map(|it| (normal(it), it[0].dot(&normal(it)))).collect()
        };
        let solids: Vec<Vec<_>> = self.0.iter().map(planes).collect();
        move |point| {
            let depth = |solid: &Vec<(Vector, f64)>| {
                let mut depths = solid.iter().map(|(normal, level)| level - normal.dot(&point));
                depths
                    .try_fold(f64::MAX, |least, it| (it > -0.1).then(|| least.min(it)))
                    .unwrap_or(-0.1)
            };
            solids.iter().map(depth).fold(f64::MIN, f64::max)
        }
    }

    /// Holds all over the steep faces of every solid but the first, at least a `gap` apart.
    pub fn holds(&self, random: &mut Random, gap: f64) -> Vec<Hold> {
        let (mut places, depth) = (Vec::<Vector>::new(), self.gauge());
        for triangle @ [a, b, c] in self.0[1..].iter().flatten().filter(|it| normal(it).y < 0.7) {
            for _ in 0..1 + (3.0 * (b - a).cross(&(c - a)).norm() / (gap * gap)) as usize {
                let [u, v] = [(); 2].map(|()| random.between(0.0, 1.0));
                let at =
                    a + (b - a) * u.min(v) + (c - a) * (u - v).abs() + normal(triangle) * RELIEF;
                let is_free =
                    depth(at) < -0.9 * RELIEF && places.iter().all(|it| (it - at).norm() > gap);
                places.extend((is_free && at.y > 0.15).then_some(at));
            }
        }
        places.into_iter().map(Hold::at).collect()
    }
}
