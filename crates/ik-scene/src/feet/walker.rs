//! A scene's walk, and the measuring of its own character's feet.

use ik::{
    Body, Limb, Placement, Pose, Real, Skeleton,
    feet::{FootReport, Gait, Planter},
    ground::{Ground, Hit, Probe},
    nalgebra::Vector3,
    record::RecordedPose,
};
use ik_anim::{RootMotion, graph::Animator};

use super::{
    Capsule, CrowdStart, Drive, FootErrors, Sole, Terrain,
    gauge::{Gauge, Reading, ankle_and_toe, nearest_face},
    terrain::Instant,
};
use crate::{Blending, character::Actor, place_roots};

/// A scene's `[feet]` table: a character, and the ground that it crosses.
#[derive(Debug)]
pub struct Walk<T: Real = f32> {
    pub(crate) planter: Planter<T>,
    pub(crate) body: Body<T>,
    pub(crate) terrain: Terrain,
    pub(crate) legs: Vec<Limb>,
    pub(crate) looks_ahead: bool,
    pub(crate) weight: f32,
    /// How the character travels. A recorded one has only its placements.
    pub(crate) travel: Option<Travel<T>>,
}

/// How a scene's own character travels.
#[derive(Debug)]
pub(crate) struct Travel<T: Real> {
    pub gait: Gait,
    /// The clip's time at which the gait begins.
    pub gait_start: f64,
    pub root_motion: Option<RootMotion<T>>,
    pub pelvis: usize,
    pub soles: Vec<Sole>,
    /// Its velocity in model space, beyond any root motion. By default it is that of what plays.
    pub velocity: Option<Vector3<f64>>,
    /// How fast it yaws, in radians a second.
    pub yaw_rate: f64,
    pub paces: bool,
    /// Whether the planter makes up its walk.
    pub is_generated: bool,
    /// Whether it goes up walls.
    pub clings: bool,
    /// The radius of its capsule.
    pub radius: f64,
    /// The others that walk with it.
    pub crowd: Vec<CrowdStart>,
}

/// A scene's layers as they stand, and what sets their parameters.
type Layers<'a, T> = (&'a Animator<T>, &'a Blending<T>);

/// What the input pose's feet are doing in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Lead<'a> {
    /// The gait that leads the feet, with its time.
    pub gait: Option<(&'a Gait, f64)>,
    pub contacts: &'a [f32],
    /// How fast the input travels, in model space.
    pub velocity: Vector3<f64>,
    /// What steers it, if anything does.
    pub drive: Option<&'a Drive>,
}

impl<T: Real> Travel<T> {
    /// What leads the feet in a frame: the scene's layers if it has any, or else its clip.
    pub fn lead<'a>(&'a self, clock: Clock, layers: Option<Layers<'a, T>>) -> Lead<'a> {
        match layers {
            Some((it, blending)) => Lead {
                gait: it.gait(),
                contacts: it.contacts(),
                velocity: match blending.drive().filter(|_| self.is_generated) {
                    Some(drive) => drive.forward * drive.speed(clock.seconds),
                    None => it.velocity(),
                },
                drive: blending.drive(),
            },
            None => Lead {
                gait: Some((&self.gait, clock.clip_time - self.gait_start)),
                contacts: &[],
                velocity: self.gait.velocity(),
                drive: None,
            },
        }
    }
}

/// One foot in one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FootState<'a> {
    /// What the planter says of it.
    pub report: FootReport<'a>,
    /// Its errors against the ground, measured in the solved pose.
    pub errors: FootErrors,
    /// The same in the input pose.
    pub errors_without_ik: FootErrors,
}

#[derive(Clone, Debug)]
pub(crate) struct Walker {
    pub capsule: Capsule,
    /// For each foot, whether the input has it down.
    contacts: Vec<bool>,
    /// Each foot has two gauges, with IK and without.
    gauges: Vec<[Gauge; 2]>,
    pub probes: Vec<(Probe, Option<Hit>)>,
}

/// The times of one frame.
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

    /// The body that walks.
    pub fn body(&self) -> &Body<T> {
        &self.body
    }

    /// The legs that are planted, in the order of [`Frame::feet`](crate::Frame::feet).
    pub fn legs(&self) -> &[Limb] {
        &self.legs
    }

    /// Whether the character goes up walls.
    pub fn clings(&self) -> bool {
        self.travel.as_ref().is_some_and(|it| it.clings)
    }

    /// The scene's `weight` for the planter, from 0 to 1.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// The highest step that a foot takes, in the rig's units. A recording has none, since its game may change that in any frame.
    pub fn step_height(&self) -> Option<f64> {
        let height = f64::from(self.planter.settings().step_height) * self.leg_length();
        self.travel.as_ref().map(|_| height)
    }

    /// Their mean length, from hip to knee to ankle.
    pub fn leg_length(&self) -> f64 {
        self.planter.leg_length()
    }
}

impl Walker {
    pub fn new<T: Real>(walk: &Walk<T>) -> Self {
        Self {
            capsule: Capsule::default(),
            contacts: vec![false; walk.legs.len()],
            gauges: vec![Default::default(); walk.legs.len()],
            probes: Vec::new(),
        }
    }

    /// Both poses come as [`Capsule::take_root_motion`] left the input, and leave with their roots in world space.
    pub fn advance<T: Real>(
        &mut self,
        (walk, actor): (&Walk<T>, &mut Actor<T>),
        skeleton: &Skeleton<T>,
        (clock, layers): (Clock, Option<Layers<T>>),
        input: &mut Pose<T>,
        planted: &mut RecordedPose<Pose<T>, T>,
    ) {
        let Some(travel) = &walk.travel else { return };
        let pace = actor.report().suggested_speed();
        let lead = travel.lead(clock, layers);
        let motion = self.capsule.advance((walk, travel), skeleton, (clock, lead), input, pace);
        for (leg, is_down) in self.contacts.iter_mut().enumerate() {
            *is_down = lead.gait.is_some_and(|(gait, seconds)| gait.is_down(leg, seconds));
        }

        self.probes.clear();
        let ground = Instant(&walk.terrain, clock.seconds);
        let placement = self.capsule.placement();
        let drawn = match actor.avatar.take() {
            None => {
                actor.update(planted, motion, Logged(ground, &mut self.probes));
                placement
            }
            Some(mut avatar) => {
                // The walk itself is the player, whose play space follows the stairs as smoothly as their pelvis does.
                let height = |pose: &Pose<T>| {
                    skeleton
                        .model_transform(pose, travel.pelvis)
                        .position()
                        .map(T::widen)
                        .coords
                        .dot(&walk.terrain.up)
                };
                let animated = height(input);
                actor.update(input, motion, ground);
                let floor = self.floor(walk) + height(input) - animated;
                let ground = Logged(Instant(&walk.terrain, clock.seconds), &mut self.probes);
                let drawn = avatar.follow(
                    (input, placement),
                    (walk.terrain.up, floor),
                    planted,
                    clock.dt,
                    ground,
                );
                actor.avatar = Some(avatar);
                drawn
            }
        };
        place_roots(skeleton, input, placement);
        place_roots(skeleton, planted.edit(), drawn);
        planted.place(Placement::default());
    }

    /// The height of the clip's floor in the world.
    fn floor<T: Real>(&self, walk: &Walk<T>) -> f64 {
        self.capsule.place.translation.vector.dot(&walk.terrain.up) + walk.planter.floor()
    }

    /// Measures the feet of the poses after IK and before.
    pub fn measure<T: Real>(
        &mut self,
        (walk, actor): (&Walk<T>, &Actor<T>),
        skeleton: &Skeleton<T>,
        seconds: f64,
        poses: [&Pose<T>; 2],
    ) {
        let Some(travel) = &walk.travel else { return };
        let (floor, is_own) = (self.floor(walk), travel.clings || actor.avatar.is_some());
        for (index, ((sole, gauges), report)) in
            travel.soles.iter().zip(&mut self.gauges).zip(actor.feet()).enumerate()
        {
            let joints = poses
                .map(|pose| ankle_and_toe(&sole.leg, skeleton, pose).map(|it| it.map(T::widen)));
            let [heel, toe] = [0, 1].map(|end| {
                joints[1][end].coords.dot(&walk.terrain.up) - floor - sole.thickness[end]
            });
            let in_contact = if travel.is_generated || is_own {
                report.is_planted()
            } else {
                self.contacts[index]
            };
            // A step of the planter's own is not a fault.
            let is_down = [in_contact && (report.is_planted() || !walk.looks_ahead), in_contact];
            for ((gauge, joints), is_down) in gauges.iter_mut().zip(joints).zip(is_down) {
                let ground = &mut Instant(&walk.terrain, seconds);
                let knee =
                    || skeleton.model_transform(poses[0], sole.leg.mid()).position().map(T::widen);
                let face = travel
                    .clings
                    .then(|| nearest_face(ground, [joints[0], knee()], walk.leg_length()))
                    .flatten();
                let up = face.unwrap_or(*walk.terrain.up);
                let reading = Reading {
                    joints,
                    up,
                    own_height: if is_own { 0.0 } else { heel.min(toe) },
                    is_down,
                };
                gauge.read(ground, sole, walk.leg_length(), reading);
            }
        }
    }

    pub fn feet<'a, T: Real>(&'a self, actor: &'a Actor<T>) -> impl Iterator<Item = FootState<'a>> {
        let state = |(report, [with, without]): (_, &[Gauge; 2])| FootState {
            report,
            errors: with.errors,
            errors_without_ik: without.errors,
        };
        actor.feet().zip(&self.gauges).map(state)
    }
}
