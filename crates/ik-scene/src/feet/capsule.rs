//! Moves a character as a game's capsule would.

use ik::{
    Placement, Pose, Real, Skeleton, Transform,
    feet::{Cling, Motion},
    ground::{Ground, Hit, Probe},
    nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3},
};
use ik_smooth::{Angle, Smooth};

use super::{Clock, Drive, Lead, Travel, Walk, gauge::around, terrain::Instant};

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
    /// How far it has been steered round, and how fast it is yawing.
    heading: f64,
    yaw_rate: f64,
    /// What moves it, if it clings.
    cling: Option<Cling>,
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
        let mut velocity =
            travel.velocity.unwrap_or(lead.velocity) * if travel.paces { pace.into() } else { 1.0 };
        let pelvis = skeleton.model_transform(input, travel.pelvis).position().map(T::widen);
        let pelvis = pelvis
            - *walk.terrain.up * (pelvis.coords.dot(&walk.terrain.up) - walk.planter.floor());
        let ground = &mut Instant(&walk.terrain, clock.seconds);
        self.steer(travel, lead.drive, clock);
        if travel.clings {
            if self.cling.is_none() {
                self.snap((walk, travel), ground, pelvis);
            }
            let start = self.placement();
            let cling = self.cling.get_or_insert_with(|| Cling::new(&walk.planter, start));
            let Transform { translation, rotation, .. } =
                cling.advance(velocity, self.yaw_rate, clock.dt, ground).into();
            self.place = Isometry3::from_parts(translation.into(), rotation);
            return Motion::new(self.placement(), clock.dt).weight(walk.weight).clinging();
        }
        if lead.drive.is_some() {
            velocity = self.slid_along_walls((walk, travel), ground, pelvis, velocity, clock.dt);
        }
        self.travel(walk, clock, self.step + velocity * clock.dt, pelvis);
        self.snap((walk, travel), ground, pelvis);

        let mut motion =
            Motion::new(self.placement(), clock.dt).contacts(lead.contacts).weight(walk.weight);
        if let Some((gait, seconds)) = lead.gait.filter(|_| walk.looks_ahead) {
            motion = motion.gait(gait, seconds);
        }
        if travel.is_generated {
            motion = motion.generated();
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

    /// The heading at which it would travel this `way` in the world. A platform may have turned it since the start.
    /// One that clings takes the way as if its walls were laid flat.
    pub fn heading_of(&self, drive: &Drive, up: Vector3<f64>, way: Vector3<f64>) -> f64 {
        let facing = match self.cling {
            Some(_) => UnitQuaternion::new(up * self.heading) * drive.forward,
            None => self.place * drive.forward,
        };
        let heading = self.heading + facing.cross(&way).dot(&up).atan2(facing.dot(&way));
        Angle(0.0).delta_to(Angle(heading))
    }

    fn steer<T: Real>(
        &mut self,
        travel: &Travel<T>,
        drive: Option<&Drive>,
        Clock { seconds, dt, .. }: Clock,
    ) {
        /// The time constant with which a turn starts and ends.
        const INERTIA: f64 = 0.03;
        self.yaw_rate = drive.map_or(travel.yaw_rate, |drive| {
            let wanted = drive.yaw_rate(seconds, self.heading) / (1.0 + 8.0 * dt);
            self.yaw_rate + (wanted - self.yaw_rate) * dt / (dt + INERTIA)
        });
        self.heading += self.yaw_rate * dt;
    }

    /// Takes out of a velocity in model space whatever would take the capsule into a wall, or off all ground.
    fn slid_along_walls<T: Real>(
        &self,
        (walk, travel): (&Walk<T>, &Travel<T>),
        ground: &mut Instant,
        pelvis: Point3<f64>,
        velocity: Vector3<f64>,
        dt: f64,
    ) -> Vector3<f64> {
        let (up, settings) = (walk.terrain.up, walk.planter.settings());
        let knee = self.place * pelvis + *up * f64::from(settings.step_height) * walk.leg_length();
        let velocity = around(*up).fold(self.place * velocity, |velocity, way| {
            let hit = ground
                .probe(&Probe::new(knee, way * (travel.radius + velocity.norm() * dt + 1e-9)));
            let wall = hit
                .map(|hit| hit.normal().normalize())
                .filter(|it| it.dot(&up) < f64::from(settings.max_slope).cos());
            let out = wall
                .and_then(|normal| (normal - *up * normal.dot(&up)).try_normalize(0.0))
                .unwrap_or_default();
            velocity - out * velocity.dot(&out).min(0.0)
        });
        let has_floor = ground
            .probe(&Probe::new(knee + velocity * dt, *up * -FAR * walk.leg_length()))
            .is_some();
        self.place.inverse_transform_vector(&velocity) * f64::from(has_floor)
    }

    /// Rides any platform, turns about the pelvis, and takes a `step`.
    fn travel<T: Real>(
        &mut self,
        walk: &Walk<T>,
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
            UnitQuaternion::from_axis_angle(&up, self.yaw_rate * dt * 0.5),
            pelvis,
        );
        self.place = self.platform.and_then(carried).unwrap_or_default()
            * self.place
            * half_yaw
            * Translation3::from(step)
            * half_yaw;
        self.place.rotation.renormalize();
    }

    /// Stands on the ground under the pelvis, unless that is in a gap that the capsule is too wide for.
    fn snap<T: Real>(
        &mut self,
        (walk, travel): (&Walk<T>, &Travel<T>),
        ground: &mut Instant,
        pelvis: Point3<f64>,
    ) {
        let (up, floor, leg) = (*walk.terrain.up, self.place * pelvis, walk.leg_length());
        let mut look = |aside: Vector3<f64>, above: f64| {
            ground.probe(&Probe::new(floor + aside + up * above * leg, up * -(above + FAR) * leg))
        };
        let height = |hit: &Hit| (hit.point() - floor).dot(&up);
        let mut hit = look(Vector3::zeros(), 1.0);
        // Both rims of a gap are far above its bottom, and are no higher than a step.
        for way in around(up).take(4).filter(|_| travel.radius > 0.0) {
            let rims = look(way * travel.radius, 0.5).zip(look(way * -travel.radius, 0.5));
            let lower =
                rims.map(|(one, other)| if height(&one) < height(&other) { one } else { other });
            hit = lower
                .filter(|rim| hit.is_none_or(|it| height(rim) > height(&it) + 0.1 * leg))
                .or(hit);
        }
        let hit = hit.or_else(|| look(Vector3::zeros(), FAR));
        self.platform = hit.and_then(|hit| hit.platform());
        self.place.translation.vector += up * hit.as_ref().map_or(0.0, height);
    }
}
