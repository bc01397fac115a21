//! The built-in walk over stairs and ramps, which the planter's rows share.

use std::cell::Cell;

use ik::{
    Body, Joint, Placement, Pose, Skeleton,
    feet::{Gait, Motion, Planter},
    ground::{Ground, HeightFunction, Hit, Probe},
};
use ik_anim::Clip;
use ik_scene::AnyScene;
use support::{Vector, Y, world};

pub const DT: f64 = 1.0 / 60.0;
/// The ground repeats after this distance.
pub const LAP: f64 = 7.0;

/// Six stairs up, a landing, a ramp of 20° down, and level ground.
fn height(distance: f64) -> f64 {
    match distance - LAP * f64::from((distance / LAP) as i32) {
        ..1.0 => 0.0,
        along @ ..2.8 => 0.16 * f64::from(((along - 1.0) / 0.3) as i32 + 1),
        along => (0.96 - 0.364 * (along - 3.8)).clamp(0.0, 0.96),
    }
}

pub fn ground() -> impl Ground + Clone + Sync {
    HeightFunction::new(Y, |at| height(at.z))
}

/// Counts a ground's probes.
pub struct Counted<'a, G>(pub G, pub &'a Cell<usize>);

impl<G: Ground> Ground for Counted<'_, G> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        self.1.set(self.1.get() + 1);
        self.0.probe(probe)
    }
}

pub struct Walk {
    pub planter: Planter,
    pub gait: Gait,
    pub skeleton: Skeleton,
    pub body: Body,
    clip: Clip,
}

impl Walk {
    /// The built-in rig has joint limits, which a character from a file does not.
    pub fn new(with_limits: bool) -> Self {
        Self::of_clip("Walk", with_limits)
    }

    pub fn of_clip(name: &str, with_limits: bool) -> Self {
        let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { panic!("no built-in walk") };
        let unlimited = |joint: &Joint| Joint::new(joint.name(), joint.parent(), *joint.rest());
        let skeleton = match with_limits {
            true => scene.skeleton().clone(),
            false => Skeleton::new(scene.skeleton().joints().iter().map(unlimited)).unwrap(),
        };
        let (body, clip) = (
            scene.body().clone(),
            scene.rig().clips.iter().find(|it| it.name() == name).unwrap().clone(),
        );
        let planter = Planter::new(&skeleton, &body).unwrap();
        Self { gait: clip.gait(&planter).unwrap(), planter, skeleton, body, clip }
    }

    pub fn duration(&self) -> f64 {
        self.clip.duration().into()
    }

    pub fn pose(&self, seconds: f64) -> Pose {
        let mut pose = self.skeleton.rest_pose();
        self.sample(seconds, &mut pose);
        pose
    }

    pub fn sample(&self, seconds: f64, pose: &mut Pose) {
        pose.iter_mut().zip(self.skeleton.joints()).for_each(|(it, joint)| *it = *joint.rest());
        self.clip.sample(self.clip.wrap(seconds).1, pose);
    }

    /// Of a character that set out `lead` along the ground.
    pub fn origin(&self, seconds: f64, lead: f64) -> Vector {
        let distance = lead + self.gait.velocity().z * seconds;
        Vector::new(0.0, height(distance), distance)
    }

    pub fn motion(&self, seconds: f64, lead: f64) -> Motion<'_> {
        Motion::new(Placement::at(self.origin(seconds, lead)), DT).gait(&self.gait, seconds)
    }

    /// No sole is 1% of a leg deep in the ground, and no sole that is down is 2% above it.
    pub fn is_planted(&self, pose: &Pose, seconds: f64, lead: f64) -> bool {
        let mut gaps = self.gaps(pose, seconds, lead).enumerate();
        gaps.all(|(leg, gap)| gap > -0.01 && (gap < 0.02 || !self.gait.is_down(leg, seconds)))
    }

    /// How far each sole is above the ground, in legs.
    pub fn gaps(&self, pose: &Pose, seconds: f64, lead: f64) -> impl Iterator<Item = f64> {
        self.gaps_over(pose, Placement::at(self.origin(seconds, lead)), |at| height(at.z))
    }

    pub fn gaps_over(
        &self,
        pose: &Pose,
        placement: Placement,
        height: fn(Vector) -> f64,
    ) -> impl Iterator<Item = f64> {
        let skeleton = &self.skeleton;
        self.body.legs().iter().map(move |limb| {
            let gaps = [limb.end(), limb.toe().unwrap()].map(|joint| {
                let depth = world(skeleton, &skeleton.rest_pose(), joint).position().y;
                let sole = placement
                    .point_to_world::<f64>(world(skeleton, pose, joint).point(-Y * depth))
                    .coords;
                sole.y - height(sole)
            });
            gaps[0].min(gaps[1]) / self.planter.leg_length()
        })
    }

    pub fn standing(&self) -> Pose {
        self.skeleton.rest_pose()
    }
}
