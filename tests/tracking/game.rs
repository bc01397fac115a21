//! A small game: a person who walks, and is measured with kinematics of the test's own.

use std::sync::Arc;

use ik::{
    Body, BodyHints, Limit, Placement, Pose, Skeleton,
    character::{Character, CharacterRig},
    feet::{Gait, Motion},
    ground::HeightFunction,
};
use ik_anim::Clip;
use ik_scene::AnyScene;
use support::{Rig, Rotation, Vector, World, X, Y, Z, world};

#[derive(Clone)]
pub struct Game {
    pub skeleton: Skeleton,
    pub rig: CharacterRig,
    pub hero: Character,
    pub clip: Arc<(Clip, Gait)>,
    pub time: f64,
    pub dt: f64,
    /// At 0 it stands in the first frame of its walk.
    pub speed: f64,
    pub at: Vector,
    pub heading: Rotation,
    pub scale: Vector,
    pub input: Pose,
    pub pose: Pose,
}

impl Game {
    /// The built-in person, with eyes, a twist bone on each forearm and a tail of six bones.
    pub fn new(has_limits: bool) -> Self {
        let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { unreachable!() };
        let mut person = Rig::default();
        for joint in scene.skeleton().cast::<f64>().unwrap().joints() {
            person.add_joint(if has_limits {
                joint.clone()
            } else {
                joint.clone().with_limit(Limit::Unlimited)
            });
        }
        for (side, out) in [("l", X), ("r", -X)] {
            let (head, elbow) = (person.find("head"), person.find(&format!("elbow_{side}")));
            person.add(
                &format!("eye_{side}"),
                Some(head),
                out * 0.03 + (Y + Z) * 0.08,
                Limit::Unlimited,
            );
            person.add(&format!("forearm_twist_{side}"), Some(elbow), out * 0.13, Limit::Unlimited);
        }
        (0..6).fold(0, |parent, bone| {
            person.add(&format!("tail_{bone}"), Some(parent), -Z * 0.1, Limit::Unlimited)
        });
        let skeleton = person.skeleton();
        let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new()).unwrap();
        let rig = CharacterRig::new(&skeleton, &body).unwrap();
        let clip = scene.rig().clips.iter().find(|it| it.name() == "Walk").unwrap().clone();
        let gait = clip.gait(rig.planter().unwrap()).unwrap();
        Self {
            hero: rig.character(),
            clip: Arc::new((clip, gait)),
            time: 0.0,
            dt: 1.0 / 60.0,
            speed: 0.0,
            at: Vector::zeros(),
            heading: Rotation::identity(),
            scale: Vector::repeat(1.0),
            input: skeleton.rest_pose(),
            pose: skeleton.rest_pose(),
            skeleton,
            rig,
        }
    }

    pub fn placement(&self) -> Placement {
        Placement::new(self.at, self.heading).with_scale(self.scale)
    }

    /// Plays a frame on a gentle slope.
    pub fn step(&mut self) {
        self.step_recorded(&mut Default::default(), 0.0);
    }

    pub fn step_recorded(&mut self, recording: &mut ik::record::Character, clock: f64) {
        self.time += self.dt * self.speed;
        self.at += self.heading * Z * (1.1 * self.speed * self.dt);
        self.at.y = 0.1 * self.at.x;
        let (clip, gait) = &*self.clip;
        clip.sample(clip.wrap(self.time).1, &mut self.input);
        self.pose.clone_from(&self.input);
        let motion = Motion::new(self.placement(), self.dt).gait(gait, self.time);
        let (ground, pose) =
            (HeightFunction::new(Y, |at| 0.1 * at.x), &mut recording.record(&mut self.pose, clock));
        assert_eq!(self.rig.update(&mut self.hero, pose, motion, ground).trouble(), None);
    }

    pub fn play(&mut self, seconds: f64) {
        (0..(seconds / self.dt).round() as u32).for_each(|_| self.step());
    }

    pub fn find(&self, name: &str) -> usize {
        self.skeleton.find(name).unwrap()
    }

    /// A joint of the result, in model space.
    pub fn joint(&self, name: &str) -> World {
        world(&self.skeleton, &self.pose, self.find(name))
    }

    pub fn animated(&self, name: &str) -> World {
        world(&self.skeleton, &self.input, self.find(name))
    }

    pub fn to_model(&self, point: Vector) -> Vector {
        (self.heading.inverse() * (point - self.at)).component_div(&self.scale)
    }

    /// The degrees between an axis of a joint and the way from there to a point in the world.
    pub fn degrees_off(&self, name: &str, axis: Vector, point: Vector) -> f64 {
        let joint = self.joint(name);
        joint.direction(axis).angle(&(self.to_model(point) - joint.position())).to_degrees()
    }
}
