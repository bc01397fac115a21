//! A scene's ground and platforms.

use ik::{
    Placement,
    ground::{Ground, HeightFunction, Hit, Probe, TriangleMesh},
    nalgebra::{Isometry3, Point3, UnitQuaternion, UnitVector3, Vector3},
};
use ik_smooth::Track;

/// The most squares along each side of a patch of rough ground, as it is drawn.
const MOST_SQUARES: f64 = 160.0;

/// What a scene's character walks on, in world space.
#[derive(Clone, Debug)]
pub struct Terrain {
    pub(crate) up: UnitVector3<f64>,
    /// A place's distance is its dot product with this.
    pub(crate) along: Vector3<f64>,
    pub(crate) shape: Shape,
    pub(crate) boxes: Option<TriangleMesh>,
    pub(crate) platforms: Vec<Platform>,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Distances, in order, and heights. There is at least one.
    Profile(Vec<[f64; 2]>, Option<Rough>),
    Mesh(TriangleMesh),
    /// A recording has only the answers to its probes.
    Unknown,
}

/// Bumps on top of a profile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rough {
    pub height: f64,
    pub size: f64,
    pub span: [f64; 2],
}

/// A level rectangle that moves.
#[derive(Clone, Debug)]
pub(crate) struct Platform {
    /// Its size across the terrain and along it.
    pub size: [f64; 2],
    pub path: Track<Vector3<f64>>,
    /// How fast it yaws, in radians a second.
    pub spin: f64,
}

/// The terrain at one time.
pub(crate) struct Instant<'a>(pub &'a Terrain, pub f64);

impl Rough {
    /// Value noise, which fades out over one bump at each end.
    fn at(&self, across: f64, distance: f64) -> f64 {
        let ease = |share: f64| share * share * (3.0 - 2.0 * share);
        let inside = (distance - self.span[0]).min(self.span[1] - distance) / self.size;
        let [x, z] = [across, distance].map(|it| it / self.size);
        let corner = |dx: f64, dz: f64| {
            let seed =
                ((x.floor() + dx) as i64 as u64) << 32 ^ (z.floor() + dz) as i64 as u32 as u64;
            f64::from(oorandom::Rand32::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)).rand_float())
        };
        let [u, v] = [x, z].map(|it| ease(it - it.floor()));
        let [near, far] = [0.0, 1.0].map(|dz| corner(0.0, dz) * (1.0 - u) + corner(1.0, dz) * u);
        self.height * ease(inside.clamp(0.0, 1.0)) * (near * (1.0 - v) + far * v)
    }
}

/// At a riser, the height is that beyond it.
fn profile_height(points: &[[f64; 2]], distance: f64) -> f64 {
    let next = points.partition_point(|point| point[0] <= distance);
    match (points[next.saturating_sub(1)], points.get(next).filter(|_| next > 0)) {
        ([from, low], Some([to, high])) => low + (high - low) * (distance - from) / (to - from),
        ([_, height], None) => height,
    }
}

impl Terrain {
    /// Which way is up.
    pub fn up(&self) -> UnitVector3<f64> {
        self.up
    }

    /// The level direction in which a profile runs.
    pub fn along(&self) -> UnitVector3<f64> {
        self.axes() * Vector3::z_axis()
    }

    /// The rotation from across, up and along to the world's axes.
    fn axes(&self) -> UnitQuaternion<f64> {
        let along = self.along - *self.up * self.along.dot(&self.up);
        UnitQuaternion::face_towards(&along, &self.up)
    }

    pub(crate) fn platform_at(&self, index: u64, seconds: f64) -> Option<Isometry3<f64>> {
        let platform = self.platforms.get(usize::try_from(index).ok()?)?;
        let orientation =
            UnitQuaternion::from_axis_angle(&self.up, platform.spin * seconds) * self.axes();
        Some(Isometry3::from_parts(platform.path.sample(seconds).into(), orientation))
    }

    /// How far a point is under the ground or inside a box, if it is. A mesh is searched only `within` that distance.
    pub fn depth(&self, point: Point3<f64>, within: f64) -> Option<f64> {
        let in_mesh = |mut mesh: &TriangleMesh| {
            let nearest = ik::ground::Rock::nearest(&mut mesh, point, within)?;
            // A floor whose triangles face down has nothing above it.
            mesh.probe(&Probe::new(point, *self.up * within * 100.0))?;
            Some((nearest.point() - point).dot(&nearest.normal())).filter(|&depth| depth > 0.0)
        };
        let in_ground = match &self.shape {
            Shape::Unknown => None,
            Shape::Mesh(mesh) => in_mesh(mesh),
            Shape::Profile(points, rough) => {
                Some(self.height(points, *rough, point) - point.coords.dot(&self.up))
                    .filter(|&depth| depth > 0.0)
            }
        };
        in_ground.or_else(|| in_mesh(self.boxes.as_ref()?))
    }

    fn height(&self, profile: &[[f64; 2]], rough: Option<Rough>, at: Point3<f64>) -> f64 {
        let distance = at.coords.dot(&self.along);
        let across = || self.axes().inverse_transform_point(&at).x;
        profile_height(profile, distance) + rough.map_or(0.0, |rough| rough.at(across(), distance))
    }

    /// The ground as triangles, without the platforms. A profile is a block with a wall on each
    /// side, cut off at the bounds of `places`, grown by a `margin` across and along.
    pub fn triangles(&self, places: &[Point3<f64>], margin: [f64; 2]) -> Vec<[Point3<f64>; 3]> {
        let mut triangles = self.shape_triangles(places, margin);
        triangles.extend(self.boxes.iter().flat_map(TriangleMesh::triangles));
        triangles
    }

    fn shape_triangles(&self, places: &[Point3<f64>], margin: [f64; 2]) -> Vec<[Point3<f64>; 3]> {
        let (points, rough) = match &self.shape {
            Shape::Unknown => return Vec::new(),
            Shape::Mesh(mesh) => return mesh.triangles().collect(),
            Shape::Profile(points, rough) => (points, rough),
        };
        let axes = self.axes();
        let unit = (axes * Vector3::z()).dot(&self.along);
        let bounds = |axis: usize, margin: f64| {
            let all = places.iter().map(|place| axes.inverse_transform_point(place)[axis]);
            all.fold([f64::MAX, f64::MIN], |[low, high], at| {
                [low.min(at - margin), high.max(at + margin)]
            })
        };
        let (sides, ends) = (bounds(0, margin[0]), bounds(2, margin[1]).map(|end| end * unit));
        let divided = |[from, to]: [f64; 2], rough: &Rough| {
            let count = ((to - from) / rough.size * 6.0).ceil().clamp(1.0, MOST_SQUARES);
            (0..=count as usize).map(move |step| from + (to - from) * step as f64 / count)
        };
        let mut distances = ends.to_vec();
        distances.extend(
            rough
                .iter()
                .flat_map(|it| divided([it.span[0].max(ends[0]), it.span[1].min(ends[1])], it)),
        );
        let mut rows = points.clone();
        rows.extend(
            distances.into_iter().map(|distance| [distance, profile_height(points, distance)]),
        );
        rows.retain(|row| (ends[0]..=ends[1]).contains(&row[0]));
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let place = |across: f64, [distance, height]: [f64; 2]| {
            let bump = rough.map_or(0.0, |rough| rough.at(across, distance));
            axes * Point3::new(across, height + bump, distance / unit)
        };
        let base = rows.iter().map(|row| row[1]).fold(f64::MAX, f64::min) - margin[0];
        let mut triangles = Vec::new();
        for pair in rows.windows(2) {
            let bumpy = rough.filter(|it| it.span[0] < pair[1][0] && pair[0][0] < it.span[1]);
            let columns = bumpy.map_or(sides.to_vec(), |rough| divided(sides, &rough).collect());
            for side in columns.windows(2) {
                let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                    .map(|(column, row)| place(side[column], pair[row]));
                triangles.extend([[a, b, c], [a, c, d]]);
            }
            for (side, ends) in sides.into_iter().zip([[pair[1], pair[0]], [pair[0], pair[1]]]) {
                let [a, b] = ends.map(|row| place(side, row));
                let [d, c] =
                    ends.map(|[distance, _]| axes * Point3::new(side, base, distance / unit));
                triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        triangles
    }

    /// The four corners of each platform at a time, anticlockwise from above.
    pub fn platforms(&self, seconds: f64) -> impl Iterator<Item = [Point3<f64>; 4]> {
        (0..).zip(&self.platforms).filter_map(
            move |(index, Platform { size: [across, along], .. })| {
                let place = self.platform_at(index, seconds)?;
                let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)];
                Some(corners.map(|(x, z)| place * Point3::new(x * across, 0.0, z * along)))
            },
        )
    }
}

impl Ground for Instant<'_> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let &mut Self(terrain, seconds) = self;
        let ground = match &terrain.shape {
            Shape::Unknown => None,
            Shape::Mesh(mesh) => { mesh }.probe(probe),
            Shape::Profile(points, rough) => {
                let height = |at| terrain.height(points, *rough, at);
                HeightFunction::new(*terrain.up, height).probe(probe)
            }
        };
        let platforms =
            (0..).zip(&terrain.platforms).filter_map(|(index, Platform { size, .. })| {
                let place = terrain.platform_at(index, seconds)?;
                let (from, way) = (
                    place.inverse_transform_point(&probe.origin()),
                    place.inverse_transform_vector(&probe.direction()),
                );
                let (distance, over) = (from.y / -way.y, from + way * (from.y / -way.y));
                let is_over = over.x.abs() * 2.0 <= size[0] && over.z.abs() * 2.0 <= size[1];
                (is_over && (0.0..=probe.length()).contains(&distance))
                    .then(|| Hit::new(probe.at(distance), *terrain.up).on_platform(index))
            });
        let nearness = |hit: &Hit| -hit.point().coords.dot(&probe.direction());
        let boxes = terrain.boxes.as_ref().and_then(|mut mesh| mesh.probe(probe));
        ground
            .into_iter()
            .chain(boxes)
            .chain(platforms)
            .max_by(|a, b| nearness(a).total_cmp(&nearness(b)))
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        self.0
            .platform_at(id, self.1)
            .map(|place| Placement::new(place.translation.vector, place.rotation))
    }
}
