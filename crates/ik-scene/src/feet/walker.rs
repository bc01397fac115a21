//! Moves the character as a game's capsule would, and runs its planter.

use ik::{
    Limb, Placement, Pose, Real, Skeleton,
    feet::{FootReport, Gait, Motion, Planter},
    ground::{Ground, Hit, Probe},
    nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3},
    record::RecordedPose,
};
use ik_anim::RootMotion;

use super::{
    Sole, Terrain, Tread,
    gauge::{Gauge, Reading},
    terrain::Instant,
};
use crate::place_roots;

/// How far the ground is looked for, in legs, when there is none within a step.
const FAR: f64 = 1e5;

/// A scene's `[feet]` table: a character, and the ground that it crosses.
#[derive(Debug)]
pub struct Walk<T: Real = f32> {
    pub(crate) planter: Planter<T>,
    pub(crate) terrain: Terrain,
    pub(crate) legs: Vec<Limb>,
    pub(crate) looks_ahead: bool,
    pub(crate) weight: f32,
    /// A recorded character has none.
    pub(crate) stroll: Option<Stroll<T>>,
}

/// How a scene's own character travels.
#[derive(Debug)]
pub(crate) struct Stroll<T: Real> {
    pub gait: Gait,
    /// The clip's time at which the gait begins.
    pub gait_start: f64,
    pub root_motion: Option<RootMotion<T>>,
    pub pelvis: usize,
    pub soles: Vec<Sole>,
    /// In model space, beyond any root motion.
    pub velocity: Vector3<f64>,
    /// In radians a second.
    pub turn: f64,
    pub paces: bool,
}

/// One foot in one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FootState<'a> {
    /// What the planter says of it.
    pub report: FootReport<'a>,
    /// As it is measured in the solved pose.
    pub tread: Tread,
    /// The same in the input pose.
    pub tread_without_ik: Tread,
}

#[derive(Clone, Debug)]
pub(crate) struct Walker<T: Real> {
    pub planter: Planter<T>,
    /// The character's, in the world.
    pub place: Isometry3<f64>,
    platform: Option<u64>,
    /// The root motion so far, and since the last frame.
    travelled: Option<Vector3<f64>>,
    step: Vector3<f64>,
    clip_time: f64,
    /// Each foot's, with IK and without.
    gauges: Vec<[Gauge; 2]>,
    pub probes: Vec<(Probe, Option<Hit>)>,
}

/// When a frame is.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub seconds: f64,
    pub dt: f64,
    pub laps: i64,
    pub clip_time: f64,
}

struct Logged<'a>(Instant<'a>, &'a mut Vec<(Probe, Option<Hit>)>);

impl Ground for Logged<'_> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let hit = self.0.probe(probe);
        self.1.push((*probe, hit));
        hit
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        self.0.platform(id)
    }
}

impl<T: Real> Walk<T> {
    /// The ground.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The legs that are planted, in the order of [`Frame::feet`](crate::Frame::feet).
    pub fn legs(&self) -> &[Limb] {
        &self.legs
    }

    /// Their mean length, from hip to knee to ankle.
    pub fn leg_length(&self) -> f64 {
        self.planter.leg_length()
    }
}

impl<T: Real> Walker<T> {
    pub fn new(walk: &Walk<T>) -> Self {
        Self {
            planter: walk.planter.clone(),
            place: Isometry3::identity(),
            platform: None,
            travelled: None,
            step: Vector3::zeros(),
            clip_time: 0.0,
            gauges: vec![Default::default(); walk.legs.len()],
            probes: Vec::new(),
        }
    }

    /// Both poses come as [`take_root_motion`](Self::take_root_motion) left the input, and leave with their roots in world space.
    pub fn advance(
        &mut self,
        walk: &Walk<T>,
        skeleton: &Skeleton<T>,
        clock: Clock,
        input: &mut Pose<T>,
        planted: &mut RecordedPose<Pose<T>, T>,
    ) {
        let Some(stroll) = &walk.stroll else { return };
        let velocity = stroll.velocity
            * if stroll.paces { self.planter.suggested_speed().into() } else { 1.0 };
        let step = self.step + velocity * clock.dt;
        let pelvis = skeleton.model_transform(input, stroll.pelvis).position().map(T::widen);
        self.travel(walk, stroll.turn, clock, step, pelvis);

        self.clip_time = clock.clip_time - stroll.gait_start;
        let placement = Placement::new(self.place.translation.vector, self.place.rotation);
        let mut motion = Motion::new(placement, clock.dt).weight(walk.weight);
        if walk.looks_ahead {
            motion = motion.gait(&stroll.gait, self.clip_time);
        }
        if stroll.root_motion.is_none() {
            motion = motion.velocity(self.place.rotation * velocity);
        }

        self.probes.clear();
        self.planter.update(
            planted,
            motion,
            Logged(Instant(&walk.terrain, clock.seconds), &mut self.probes),
        );

        place_roots(skeleton, input, placement);
        place_roots(skeleton, planted.edit(), placement);
        planted.place(Placement::default());
    }

    /// Takes the root motion out of the pose, for the character to travel by.
    pub fn take_root_motion(
        &mut self,
        walk: &Walk<T>,
        skeleton: &Skeleton<T>,
        clock: Clock,
        pose: &mut Pose<T>,
    ) {
        let Some(Stroll { root_motion: Some(root_motion), .. }) = &walk.stroll else { return };
        let travelled = root_motion.extract(skeleton, pose).map(T::widen)
            + root_motion.lap().map(T::widen) * clock.laps as f64;
        self.step = travelled - self.travelled.replace(travelled).unwrap_or_default();
    }

    /// Rides any platform, turns about the pelvis, takes a `step`, and snaps to the ground.
    fn travel(
        &mut self,
        walk: &Walk<T>,
        turn: f64,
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
        let half_turn = Isometry3::rotation_wrt_point(
            UnitQuaternion::from_axis_angle(&up, turn * dt * 0.5),
            pelvis,
        );
        self.place = self.platform.and_then(carried).unwrap_or_default()
            * self.place
            * half_turn
            * Translation3::from(step)
            * half_turn;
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

    /// Measures the feet of the poses after IK and before.
    pub fn measure(
        &mut self,
        walk: &Walk<T>,
        skeleton: &Skeleton<T>,
        seconds: f64,
        poses: [&Pose<T>; 2],
    ) {
        let Some(stroll) = &walk.stroll else { return };
        let floor = self.place.translation.vector.dot(&walk.terrain.up);
        for (index, ((sole, gauges), report)) in
            stroll.soles.iter().zip(&mut self.gauges).zip(self.planter.feet()).enumerate()
        {
            let joints = poses.map(|pose| {
                sole.joints
                    .map(|joint| skeleton.model_transform(pose, joint).position().map(T::widen))
            });
            let [heel, toe] = [0, 1].map(|end| {
                joints[1][end].coords.dot(&walk.terrain.up) - floor - sole.thickness[end]
            });
            let in_contact = stroll.gait.is_down(index, self.clip_time);
            // A step of the planter's own is not a fault.
            let is_down = [in_contact && (report.is_planted() || !walk.looks_ahead), in_contact];
            for ((gauge, joints), is_down) in gauges.iter_mut().zip(joints).zip(is_down) {
                let reading = Reading { joints, own_height: heel.min(toe), is_down };
                gauge.read(&mut Instant(&walk.terrain, seconds), sole, walk.leg_length(), reading);
            }
        }
    }

    pub fn feet(&self) -> impl Iterator<Item = FootState<'_>> {
        let state = |(report, [with, without]): (_, &[Gauge; 2])| FootState {
            report,
            tread: with.tread,
            tread_without_ik: without.tread,
        };
        self.planter.feet().zip(&self.gauges).map(state)
    }
}
