//! The root motion of a clip that turns.

use ik::{
    Body, Real, Skeleton, Transform,
    nalgebra::{Isometry3, UnitQuaternion, Vector3},
};

use crate::{
    Clip,
    root_path::{self, Heading, Waypoint},
};

const FPS: f64 = 60.0;
/// A clip that ends up turned by fewer radians only sways. A foot planter draws the line here too.
const LEAST_TURN: f64 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Turning {
    /// From left, up and forward to model space.
    axes: UnitQuaternion<f64>,
    path: Vec<Waypoint>,
    fps: f64,
}

impl Turning {
    /// `None` for a clip that does not turn.
    pub fn new<T: Real>(skeleton: &Skeleton<T>, body: &Body<T>, clip: &Clip<T>) -> Option<Self> {
        let [up, forward] = [body.up(), body.forward()].map(|it| it.map(T::widen));
        let (axes, pelvis) = (UnitQuaternion::face_towards(&forward, &up), body.pelvis()?);
        let placed = |pose: &[Transform<T>]| {
            let own = skeleton.model_transform(pose, pelvis);
            (
                own.position().coords.map(T::widen),
                UnitQuaternion::new_normalize(own.rotation().coords.map(T::widen).into()),
            )
        };
        let (standing, duration) = (placed(body.pose()).1, clip.duration().widen());
        let (steps, mut pose) = ((duration * FPS).ceil().max(1.0), skeleton.rest_pose());
        let heading = |step: usize| {
            clip.sample(T::of(duration * step as f64 / steps), &mut pose);
            let (at, rotation) = placed(&pose);
            Heading::new(axes.inverse() * at, axes.inverse() * rotation * standing.inverse() * axes)
        };
        let (hips, fps): (Vec<_>, _) = (
            (0..=steps as usize).map(heading).collect(),
            (duration > 0.0).then(|| steps / duration)?,
        );
        let path = root_path::path(&hips, fps.min(2.0 * FPS), true);
        ((path[path.len() - 1].yaw - path[0].yaw).abs() > LEAST_TURN).then_some(Self {
            axes,
            path,
            fps,
        })
    }

    /// Takes the path out of the `roots` of a pose at so many seconds. It gives the velocity, and the radians a second.
    pub fn take_out<T: Real>(
        &self,
        seconds: f64,
        roots: &[usize],
        pose: &mut [Transform<T>],
    ) -> (Vector3<f64>, f64) {
        let step = ((seconds * self.fps) as usize).min(self.path.len() - 2);
        let (from, to, share) =
            (self.path[step], self.path[step + 1], seconds * self.fps - step as f64);
        let now = Waypoint {
            at: from.at.lerp(&to.at, share),
            yaw: from.yaw + (to.yaw - from.yaw) * share,
        }
        .isometry();
        let back: Isometry3<f64> = self.axes * now.inverse() * self.axes.inverse();
        for &root in roots {
            let mut local = pose[root].cast::<f64>();
            local.translation = back.rotation * local.translation + back.translation.vector;
            local.rotation = back.rotation * local.rotation;
            pose[root] = local.cast();
        }
        (
            self.axes * now.rotation.inverse() * (to.at - from.at) * self.fps,
            (to.yaw - from.yaw) * self.fps,
        )
    }
}
