//! A clip that stands in for a player who wears devices, and the measures of the avatar that follows it.

use std::sync::Arc;

use ik::{
    Body, Placement, Pose, Skeleton,
    character::{Avatar, AvatarRig, CharacterRig, Device},
    ground::HeightFunction,
};
use ik_anim::Clip;
use support::{Rotation, Vector, Y, world};

/// A person's eyes are at this share of their height.
const EYES: f64 = 0.936;

#[derive(Clone)]
pub struct Wearer {
    pub skeleton: Skeleton,
    pub body: Body,
    pub clip: Arc<Clip>,
    pub rig: AvatarRig,
    pub avatar: Avatar,
    pub worn: Vec<Device>,
    /// It takes the clip into the play space, where the player is 1.75 m tall.
    pub stage: Placement,
    /// For a clip that walks in place, its velocity in metres a second. It then loops.
    pub velocity: Option<Vector>,
    pub leg: f64,
    pub time: f64,
    pub dt: f64,
    pub pose: Pose,
}

/// Every joint in one frame, in metres.
#[derive(Clone)]
pub struct Shot {
    pub player: Vec<Vector>,
    pub avatar: Vec<Vector>,
    pub is_planted: [bool; 2],
}

impl Wearer {
    /// It wears a headset and holds two controllers.
    pub fn new(skeleton: &Skeleton, body: &Body, clip: &Clip) -> Self {
        let character = CharacterRig::new(skeleton, body).unwrap();
        let planter = character.planter().unwrap();
        let (leg, floor) = (planter.leg_length(), planter.floor());
        let rig = AvatarRig::new(character).unwrap();
        let (scale, mut avatar) = (EYES * 1.75 / rig.eye_height(), rig.avatar());
        avatar.set_eye_height(EYES * 1.75);
        let axes = Rotation::face_towards(&body.forward().cast(), &body.up().cast());
        Self {
            stage: Placement::new(-Y * floor * scale, axes.inverse()).with_scale([scale; 3]),
            leg: leg * scale,
            velocity: None,
            skeleton: skeleton.clone(),
            body: body.clone(),
            clip: Arc::new(clip.clone()),
            worn: Device::ALL[..3].to_vec(),
            time: 0.0,
            dt: 1.0 / 90.0,
            pose: skeleton.rest_pose(),
            rig,
            avatar,
        }
    }

    /// Plays a frame. `fault` may change what each device reads.
    pub fn step(
        &mut self,
        mut fault: impl FnMut(Device, Vector, Rotation) -> Option<Placement>,
    ) -> Shot {
        self.time += self.dt;
        let mut player = self.skeleton.rest_pose();
        self.clip.sample(
            self.velocity.map_or(self.time as f32, |_| self.clip.wrap(self.time).1),
            &mut player,
        );
        let mut stage = ik::Transform::from(self.stage);
        stage.translation += self.velocity.unwrap_or_default() * self.dt;
        self.stage = stage.into();
        for device in Device::ALL {
            let worn = ik::Transform::from(self.rig.worn(device, &player));
            let (at, rotation) = (
                self.stage.point_to_world::<f64>(worn.translation),
                self.stage.rotation_to_world::<f64>(worn.rotation),
            );
            self.avatar.set(
                device,
                fault(device, at.coords, rotation).filter(|_| self.worn.contains(&device)),
            );
        }
        self.pose.clone_from(self.body.pose());
        let floor = HeightFunction::new(Y, |_| 0.0);
        let report = self.rig.update(
            &mut self.avatar,
            &mut self.pose,
            (Placement::default(), self.dt),
            floor,
        );
        assert_eq!(report.trouble(), None);
        let is_planted = [0, 1].map(|it| report.feet().nth(it).is_some_and(|it| it.is_planted()));
        let joints = |pose: &Pose, placement: Placement| {
            let at = |joint| {
                placement.point_to_world::<f64>(world(&self.skeleton, pose, joint).position())
            };
            (0..pose.len()).map(|joint| at(joint).coords).collect()
        };
        Shot {
            player: joints(&player, self.stage),
            avatar: joints(&self.pose, self.avatar.placement()),
            is_planted,
        }
    }

    /// Plays on with no fault.
    pub fn play(&mut self, seconds: f64) -> Vec<Shot> {
        (0..(seconds / self.dt) as usize)
            .map(|_| self.step(|_, at, rotation| Some(Placement::new(at, rotation))))
            .collect()
    }

    /// The joints from the pelvis to the head, the hands and the toes. A rig's helpers may lie far outside its body.
    pub fn main_joints(&self) -> Vec<usize> {
        let limbs = self.body.limbs().flat_map(|it| it.joints().iter().copied().chain(it.toe()));
        limbs
            .chain(self.body.spine().iter().copied())
            .chain(self.body.pelvis())
            .chain(self.body.head())
            .collect()
    }

    /// The mean distance of every joint from the player's, in metres. Joints above the pelvis in the hierarchy are no part of the body.
    pub fn error(&self, shots: &[Shot]) -> f64 {
        let pelvis = self.body.pelvis().unwrap();
        let joints = (0..self.pose.len())
            .filter(|&it| it == pelvis || !self.skeleton.is_at_or_below(pelvis, it));
        self.error_of(joints, shots)
    }

    pub fn error_of(&self, joints: impl Iterator<Item = usize>, shots: &[Shot]) -> f64 {
        let errors: Vec<_> = joints
            .flat_map(|joint| {
                shots.iter().map(move |it| (it.player[joint] - it.avatar[joint]).norm())
            })
            .collect();
        errors.iter().sum::<f64>() / errors.len() as f64
    }

    /// The farthest that a planted foot slides in one stance, in legs. It may roll on either end.
    pub fn slip(&self, shots: &[Shot]) -> f64 {
        let of_leg = |(index, leg): (usize, &ik::Limb)| {
            let stances = shots
                .chunk_by(|a, b| a.is_planted[index] == b.is_planted[index])
                .filter(|it| it[0].is_planted[index]);
            let moved = |it: &[Shot]| {
                let [ankle, toe] = [leg.end(), leg.toe().unwrap_or(leg.end())]
                    .map(|joint| (it[1].avatar[joint] - it[0].avatar[joint]).xz().norm());
                ankle.min(toe)
            };
            stances.map(|it| it.windows(2).map(moved).sum()).fold(0.0, f64::max)
        };
        self.body.legs().iter().enumerate().map(of_leg).fold(0.0, f64::max) / self.leg
    }

    /// The worst pop of a main joint in metres, with its frame and its joint. That is a step that is longer than both of its neighbours, and
    /// by more than the player's own are.
    pub fn pop(&self, shots: &[Shot]) -> (f64, usize, usize) {
        let spike = |it: &[Shot], joint: usize, of: fn(&Shot) -> &[Vector]| {
            let step = |frame: usize| (of(&it[frame + 1])[joint] - of(&it[frame])[joint]).norm();
            (step(1) - step(0).max(step(2))).max(0.0)
        };
        let joints = &self.main_joints();
        let each = shots.windows(4).enumerate().flat_map(|(frame, it)| {
            let own =
                joints.iter().map(|&joint| spike(it, joint, |it| &it.player)).fold(0.0, f64::max);
            joints
                .iter()
                .map(move |&joint| (spike(it, joint, |it| &it.avatar) - own, frame + 2, joint))
        });
        each.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }
}
