//! Moves a character as a game's capsule would.

use ik::{
    Placement, Pose, Real, Skeleton,
    feet::Motion,
    ground::{Ground, Probe},
    nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3},
};

use super::{Clock, Lead, Travel, Walk, terrain::Instant};

/// How far the ground is looked for, in legs, when there is none within a step.
const FAR: f64 = 1e5;

#[derive(Clone, Debug, Default)]
pub(crate) struct Capsule {
    /// Where it is in the world.
    pub place: Isometry3<f64>,
    platform: Option<u64>,
    /// The root motion so far, and since the last frame.
    travelled: Option<Vector3<f64>>,
    step: Vector3<f64>,
}

impl Capsule {
    pub fn at(place: Vector3<f64>) -> Self {
        Self { place: place.into(), ..Self::default() }
    }

    pub fn placement(&self) -> Placement {
        Placement::new(self.place.translation.vector, self.place.rotation)
    }

    /// Moves on by a frame, and gives what a planter needs to know of that. `input` is as
    /// [`take_root_motion`](Self::take_root_motion) left it, and `pace` is the planter's suggested speed.
    pub fn advance<'a, T: Real>(
        &mut self,
        (walk, travel): (&Walk<T>, &Travel<T>),
        skeleton: &Skeleton<T>,
        (clock, lead): (Clock, Lead<'a>),
        input: &Pose<T>,
        pace: f32,
    ) -> Motion<'a> {
        let velocity =
            travel.velocity.unwrap_or(lead.velocity) * if travel.paces { pace.into() } else { 1.0 };
        let step = self.step + velocity * clock.dt;
        let pelvis = skeleton.model_transform(input, travel.pelvis).position().map(T::widen);
        self.travel(walk, travel.yaw_rate, clock, step, pelvis);

        let mut motion =
            Motion::new(self.placement(), clock.dt).contacts(lead.contacts).weight(walk.weight);
        if let Some((gait, seconds)) = lead.gait.filter(|_| walk.looks_ahead) {
            motion = motion.gait(gait, seconds);
        }
        if travel.root_motion.is_none() {
            motion = motion.velocity(self.place.rotation * velocity);
        }
        motion
    }

    /// Takes the root motion out of the pose, for the character to travel by.
    pub fn take_root_motion<T: Real>(
        &mut self,
        walk: &Walk<T>,
        skeleton: &Skeleton<T>,
        clock: Clock,
        pose: &mut Pose<T>,
    ) {
        let Some(Travel { root_motion: Some(root_motion), .. }) = &walk.travel else { return };
        let travelled = root_motion.extract(skeleton, pose).map(T::widen)
            + root_motion.lap().map(T::widen) * clock.laps as f64;
        self.step = travelled - self.travelled.replace(travelled).unwrap_or_default();
    }

    /// Rides any platform, turns about the pelvis, takes a `step`, and snaps to the ground.
    fn travel<T: Real>(
        &mut self,
        walk: &Walk<T>,
        yaw: f64,
        Clock { seconds, dt, .. }: Clock,
        step: Vector3<f64>,
        pelvis: Point3<f64>,
    ) {
        let (terrain, up) = (&walk.terrain, walk.terrain.up);
        let carried = |id| {
            Some(
                terrain.platform_at(id, seconds)?
                    * terrain.platform_at(id, seconds - dt)?.inverse(),
            )
        };
        let half_yaw = Isometry3::rotation_wrt_point(
            UnitQuaternion::from_axis_angle(&up, yaw * dt * 0.5),
            pelvis,
        );
        self.place = self.platform.and_then(carried).unwrap_or_default()
            * self.place
            * half_yaw
            * Translation3::from(step)
            * half_yaw;
        self.place.rotation.renormalize();

        let floor = self.place * (pelvis - *up * pelvis.coords.dot(&up));
        let look = |above: f64| {
            let probe = Probe::new(
                floor + *up * above * walk.leg_length(),
                *up * -(above + FAR) * walk.leg_length(),
            );
            Instant(terrain, seconds).probe(&probe)
        };
        let hit = look(1.0).or_else(|| look(FAR));
        self.platform = hit.and_then(|hit| hit.platform());
        self.place.translation.vector +=
            *up * hit.map_or(0.0, |hit| (hit.point() - floor).dot(&up));
    }
}
