//! Measures a foot against the ground, from the pose alone. It takes nothing from the planter's plans.

use ik::{
    Limb, Pose, Real, Skeleton,
    ground::{Ground, Hit, Probe},
    nalgebra::{Point3, Rotation3, Vector3},
};

use super::terrain::Instant;

/// A sole is measured at this many points along it.
const POINTS: usize = 5;
/// A sole reaches at least this far to each side, in legs.
const HALF_WIDTH: f64 = 0.06;
/// A probe starts so many legs above a sole.
const ABOVE: f64 = 0.6;

/// How a foot meets the ground in one frame, in world units.
///
/// A sole runs from under the ankle to under the toe, as far below each as the clip ever lets that
/// joint come to its floor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FootErrors {
    /// The height of the sole's lowest point, square to the ground. `None` where there is no ground.
    pub height: Option<f64>,
    /// How much deeper in the ground the sole is than the clip has it in its floor.
    pub sink: f64,
    /// While the foot is down, how much higher the sole is than the clip has it.
    pub hover: f64,
    /// While it is down, how far it has slid since it landed. It may roll from heel to toe.
    pub slip: f64,
}

/// The underside of a leg's foot.
#[derive(Clone, Debug)]
pub(crate) struct Sole {
    pub leg: Limb,
    /// How far it is below the ankle and below the toe.
    pub thickness: [f64; 2],
}

/// Where a leg's ankle and its toe are in a pose. With no toe, both are the ankle.
pub(crate) fn ankle_and_toe<T: Real>(
    leg: &Limb,
    skeleton: &Skeleton<T>,
    pose: &Pose<T>,
) -> [Point3<T>; 2] {
    let ankle = skeleton.model_transform(pose, leg.end()).point(leg.offset::<T>());
    [ankle, leg.toe().map_or(ankle, |toe| skeleton.model_transform(pose, toe).position())]
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gauge {
    pub errors: FootErrors,
    /// The last frame's time and joints, if the foot was down.
    last: Option<(f64, [Point3<f64>; 2])>,
}

/// One frame's foot.
pub(super) struct Reading {
    pub joints: [Point3<f64>; 2],
    /// The unit vector from which it comes down on the ground.
    pub up: Vector3<f64>,
    /// The height of the sole's lowest point over the clip's floor.
    pub own_height: f64,
    pub is_down: bool,
}

impl Gauge {
    /// `leg` is a leg's length.
    pub fn read(
        &mut self,
        ground: &mut Instant,
        sole: &Sole,
        leg: f64,
        Reading { joints, up, own_height, is_down }: Reading,
    ) {
        let (terrain, seconds) = (ground.0, ground.1);
        let mut under =
            |at: Point3<f64>| ground.probe(&Probe::new(at + up * leg * ABOVE, up * leg * -3.0));
        let hits = joints.map(&mut under);
        let normal = |hit: Option<Hit>| hit.map_or(up, |hit| hit.normal().normalize());
        let [heel, toe] = [0, 1].map(|end| {
            joints[end] - up * (sole.thickness[end] / normal(hits[end]).dot(&up).max(0.5))
        });
        let mut gap = |at: Point3<f64>| {
            under(at).map(|hit| (at - hit.point()).dot(&hit.normal().normalize()))
        };
        let gaps = (0..POINTS).filter_map(|point| {
            let at = heel.lerp(&toe, point as f64 / (POINTS - 1) as f64);
            let vertical = gap(at)?;
            // A toe that grazes a riser is not as deep as the stair is high.
            let is_near_riser = |&radius: &f64| {
                around(up).any(|way| gap(at + way * radius).is_none_or(|it| it >= 0.0))
            };
            let radii = (1..)
                .map(|step| leg * 0.005 * f64::from(step))
                .take_while(|&radius| radius < -vertical);
            Some(radii.into_iter().find(is_near_riser).map_or(vertical, |radius| -radius))
        });
        let height = gaps.min_by(f64::total_cmp);
        // A sole that rests on one of its sides does not hover.
        let half_width = sole.leg.sole().map_or(0.0, |it| 0.5 * it.width).max(HALF_WIDTH * leg);
        let across = normal(hits[0]).cross(&(toe - heel));
        // A paw is about as long as it is wide, so any of its sides will do.
        let is_paw = across.norm() < 2.0 * HALF_WIDTH * leg;
        let across = across.try_normalize(0.0).unwrap_or_default();
        let ways = || [across, -across].into_iter().chain(around(up).filter(move |_| is_paw));
        let sides =
            [heel, toe].into_iter().flat_map(|end| ways().map(move |it| end + it * half_width));
        let resting = height
            .filter(|_| is_down)
            .map(|height| sides.filter_map(&mut gap).fold(height, f64::min));

        let platform = hits.iter().flatten().find_map(Hit::platform);
        let slid = self.last.filter(|_| is_down).map(|(then, before)| {
            let carried = |id| {
                Some(terrain.platform_at(id, seconds)? * terrain.platform_at(id, then)?.inverse())
            };
            let moves = [0, 1].map(|end| {
                let moved =
                    joints[end] - platform.and_then(carried).unwrap_or_default() * before[end];
                slid(moved, up, normal(hits[end]))
            });
            self.errors.slip + moves[0].min(moves[1])
        });
        self.last = is_down.then_some((seconds, joints));
        self.errors = FootErrors {
            height,
            sink: height.map_or(0.0, |height| own_height.min(0.0) - height).max(0.0),
            hover: resting.map_or(0.0, |height| height - own_height.max(0.0)).max(0.0),
            slip: slid.unwrap_or(0.0),
        };
    }
}

/// The normal of the surface that is nearest to a point along any axis, if one is as near as a gauge's probes start. It points
/// toward the `open` air.
pub(super) fn nearest_face(
    ground: &mut Instant,
    [at, open]: [Point3<f64>; 2],
    leg: f64,
) -> Option<Vector3<f64>> {
    let ways = (0..3).flat_map(|axis| [leg, -leg].map(|it| Vector3::ith(axis, it * ABOVE)));
    let hits = ways.filter_map(|way| ground.probe(&Probe::new(at + way, way * -2.0)));
    let hit = hits.min_by(|a, b| (a.point() - at).norm().total_cmp(&(b.point() - at).norm()))?;
    // Over an edge the body may be behind the face, so a foot that is off it goes by its own side.
    let [own, body] = [at, open].map(|it| hit.normal().normalize().dot(&(it - hit.point())));
    let is_inside = ground.probe(&Probe::new(open, at - open)).is_some() && body.abs() > own.abs();
    hit.normal()
        .try_normalize(0.0)
        .map(|it| it * if is_inside || own.abs() < 1e-3 * leg { body } else { own }.signum())
}

/// How much of a joint's move is sliding. Settling straight down, or square to the ground, is not.
pub(crate) fn slid(moved: Vector3<f64>, up: Vector3<f64>, normal: Vector3<f64>) -> f64 {
    moved.cross(&up).norm().min(moved.cross(&normal).norm())
}

/// Eight level directions.
pub(super) fn around(up: Vector3<f64>) -> impl Iterator<Item = Vector3<f64>> {
    let first = up.cross(&Vector3::ith(up.iamin(), 1.0)).normalize();
    (0..8).map(move |eighth| {
        Rotation3::new(up * (f64::from(eighth) * std::f64::consts::FRAC_PI_4)) * first
    })
}
