//! A small game: a built-in character, a clock, and a capsule that snaps to the ground.

use std::sync::{Arc, LazyLock};

use ik::{
    Body, BodyHints, Joint, Placement, Pose, Skeleton,
    feet::{Footstep, Gait, Motion, Planter},
    ground::{Ground, HeightFunction},
};
use ik_anim::Clip;
use ik_scene::AnyScene;
use support::{Rotation, Vector, World, Y, world};

#[derive(Clone)]
pub struct Character {
    pub skeleton: Skeleton,
    pub body: Body,
    pub planter: Planter,
    pub clips: Arc<[(Clip, Arc<Gait>)]>,
    pub clip: Clip,
    pub gait: Arc<Gait>,
    pub time: f64,
    pub rate: f64,
    pub dt: f64,
    /// Along its own Z.
    pub speed: f64,
    pub at: Vector,
    pub rotation: Rotation,
    pub scale: Vector,
    pub looks_ahead: bool,
    /// At 0 the feet are reported, and left as they are animated.
    pub weight: f32,
}

/// One frame, in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub pose: Pose,
    pub pelvis: Vector,
    pub legs: Vec<Leg>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub hip: Vector,
    pub knee: Vector,
    pub ankle: Vector,
    pub toe: Vector,
    /// The points of the sole that are under the ankle and the toe at rest.
    pub sole: [Vector; 2],
    /// The ankle, before IK.
    pub animated: Vector,
    /// The way that the foot points.
    pub heading: Vector,
    pub is_planted: bool,
    pub footstep: Option<Footstep>,
}

impl Character {
    /// A leg of 0.84 m, with its ankle 0.08 above its sole. Its walk goes at 1.1 m/s.
    pub fn person(clip: &str) -> Self {
        static PERSON: LazyLock<Character> = LazyLock::new(|| Character::new("walk"));
        let mut person = PERSON.clone();
        person.play(clip);
        person
    }

    pub fn dog() -> Self {
        Self::new("quadruped")
    }

    /// The dog, with a second leg behind each of its own.
    pub fn eight_legged() -> Self {
        let dog = Self::dog();
        let (mut joints, mut channels) =
            (dog.skeleton.joints().to_vec(), dog.clip.channels().to_vec());
        let mut legs = Vec::new();
        for leg in dog.body.legs() {
            let (own, first) =
                ([leg.root(), leg.mid(), leg.end(), leg.toe().unwrap()], joints.len());
            for (index, source) in own.into_iter().enumerate() {
                let joint = &dog.skeleton.joints()[source];
                let (mut rest, mut parent) = (*joint.rest(), Some(first + index - 1));
                if index == 0 {
                    (rest.translation.z, parent) = (rest.translation.z - 0.2, joint.parent());
                }
                joints.push(Joint::new(format!("{}_2", joint.name()), parent, rest));
                let moving =
                    dog.clip.channels().into_owned().into_iter().filter(|it| it.0 == source);
                channels.extend(moving.map(|(_, channel)| (first + index, channel)));
            }
            legs.extend(
                [own, [0, 1, 2, 3].map(|it| first + it)]
                    .map(|[a, b, c, toe]| ([a, b, c], Some(toe))),
            );
        }
        let skeleton = Skeleton::new(joints).unwrap();
        let hints = BodyHints::new().up(Y).forward(Vector::z()).legs(legs);
        let body = Body::detect(&skeleton, &skeleton.rest_pose(), &hints).unwrap();
        Self::of(skeleton, body, &[Clip::new("Walk", channels)])
    }

    fn new(scene: &str) -> Self {
        let Ok(AnyScene::F32(scene)) = AnyScene::open(scene) else { panic!("no built-in {scene}") };
        Self::of(scene.skeleton().clone(), scene.body(), &scene.rig().clips)
    }

    fn of(skeleton: Skeleton, body: Body, clips: &[Clip]) -> Self {
        let planter = Planter::new(&skeleton, &body).unwrap();
        let with_gait = |clip: &Clip| (clip.clone(), Arc::new(clip.gait(&planter).unwrap()));
        // A rig with no idle of its own stands in its rest pose.
        let clips: Arc<[_]> = clips.iter().chain([&Clip::new("Idle", [])]).map(with_gait).collect();
        let mut character = Self {
            clip: clips[0].0.clone(),
            gait: clips[0].1.clone(),
            time: 0.0,
            rate: 1.0,
            dt: 1.0 / 60.0,
            speed: 0.0,
            at: Vector::zeros(),
            rotation: Rotation::identity(),
            scale: Vector::repeat(1.0),
            looks_ahead: true,
            weight: 1.0,
            skeleton,
            body,
            planter,
            clips,
        };
        character.play("Walk");
        character
    }

    /// Cuts to a clip, and moves at its speed.
    pub fn play(&mut self, name: &str) {
        (self.clip, self.gait) =
            self.clips.iter().find(|(clip, _)| clip.name() == name).unwrap().clone();
        self.speed = self.gait.velocity().z;
    }

    pub fn animated(&self) -> Pose {
        let mut pose = self.skeleton.rest_pose();
        self.clip.sample(self.clip.wrap(self.time).1, &mut pose);
        pose
    }

    /// Lets one frame's time pass.
    pub fn advance(&mut self) {
        self.time += self.rate * self.dt;
        self.at += self.rotation * Vector::z() * self.speed * self.scale.z * self.dt;
    }

    pub fn motion<'a>(&self, gait: &'a Gait) -> Motion<'a> {
        let placement = Placement::new(self.at, self.rotation).with_scale(self.scale);
        let motion = Motion::new(placement, self.dt).weight(self.weight);
        if self.looks_ahead { motion.gait(gait, self.time) } else { motion }
    }

    /// Plants the feet where the character is.
    pub fn plant(&mut self, ground: impl Ground) -> Shot {
        self.plant_with(ground, |motion| motion)
    }

    pub fn plant_with(
        &mut self,
        ground: impl Ground,
        change: impl FnOnce(Motion) -> Motion,
    ) -> Shot {
        let (mut pose, gait) = (self.animated(), self.gait.clone());
        let motion = change(self.motion(&gait));
        _ = self.planter.update(&mut pose, motion, ground);
        self.shot(pose)
    }

    /// One frame over ground whose height along Y is given.
    pub fn step(&mut self, height: impl Fn(Vector) -> f64) -> Shot {
        self.advance();
        self.at.y = height(self.at);
        self.plant(ground(height))
    }

    pub fn walk(&mut self, seconds: f64, height: impl Fn(Vector) -> f64) -> Vec<Shot> {
        (0..(seconds / self.dt).round() as usize).map(|_| self.step(&height)).collect()
    }

    pub fn shot(&self, pose: Pose) -> Shot {
        let animated = self.animated();
        let placed = |at: Vector| self.at + self.rotation * at.component_mul(&self.scale);
        let pelvis = world(&self.skeleton, &pose, self.body.pelvis().unwrap());
        let legs = self.body.legs().iter().zip(self.planter.feet()).map(|(limb, report)| {
            let hip = world(&self.skeleton, &pose, limb.root());
            let knee = hip.child(&pose[limb.mid()]);
            let ankle = knee.child(&pose[limb.end()]);
            let toe = ankle.child(&pose[limb.toe().unwrap()]);
            // Both rigs rest with no rotations.
            let height = |joint| -> f32 {
                self.skeleton
                    .lineage(joint)
                    .map(|it| self.skeleton.joints()[it].rest().translation.y)
                    .sum()
            };
            let under = |at: &World, joint| placed(at.point(-Y * f64::from(height(joint))));
            Leg {
                hip: placed(hip.position()),
                knee: placed(knee.position()),
                ankle: placed(ankle.position()),
                toe: placed(toe.position()),
                sole: [under(&ankle, limb.end()), under(&toe, limb.toe().unwrap())],
                animated: placed(world(&self.skeleton, &animated, limb.end()).position()),
                heading: self.rotation * ankle.direction(Vector::z()),
                is_planted: report.is_planted(),
                footstep: report.footstep(),
            }
        });
        Shot { legs: legs.collect(), pelvis: placed(pelvis.position()), pose }
    }
}

pub fn ground(height: impl Fn(Vector) -> f64) -> impl Ground {
    HeightFunction::new(Y, move |at| height(at.coords))
}
