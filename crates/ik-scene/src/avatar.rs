//! A scene's avatar, which follows devices that the scene's own character wears.

use ik::{
    LocalPose, Placement, Pose, Real, Transform,
    character::{Avatar, AvatarRig, Character, Device},
    ground::Ground,
    nalgebra::{UnitQuaternion, UnitVector3, Vector3},
};

#[derive(Clone, Debug)]
pub(crate) struct Follower<T: Real> {
    rig: AvatarRig<T>,
    avatar: Avatar<T>,
    worn: Vec<Device>,
}

impl<T: Real> Follower<T> {
    pub fn new(rig: AvatarRig<T>, worn: Vec<Device>) -> Self {
        let mut avatar = rig.avatar();
        avatar.set_eye_height(rig.eye_height());
        Self { rig, avatar, worn }
    }

    /// Poses it after a `player` who stands at a `placement`, and gives its own. The play space has its `floor` so far along `up`.
    pub fn follow(
        &mut self,
        (player, placement): (&Pose<T>, Placement),
        (up, floor): (UnitVector3<f64>, f64),
        pose: &mut impl LocalPose<T>,
        dt: f64,
        ground: impl Ground,
    ) -> Placement {
        let space = Placement::new(
            *up * floor,
            UnitQuaternion::face_towards(&up.cross(&Vector3::ith(up.iamin(), 1.0)), &up),
        );
        for &device in &self.worn {
            let Transform { translation, rotation, .. } = self.rig.worn(device, player).into();
            let position =
                space.point_to_model::<f64>(placement.point_to_world::<f64>(translation));
            let rotation =
                space.rotation_to_model::<f64>(placement.rotation_to_world::<f64>(rotation));
            self.avatar.set(device, Placement::new(position, rotation));
        }
        self.rig.update(&mut self.avatar, pose, (space, dt), ground);
        self.avatar.placement()
    }

    pub fn character(&self) -> &Character<T> {
        self.avatar.character()
    }
}
