//! Where the camera goes by itself: to fit what is on show, and to follow it.

use std::f64::consts::FRAC_PI_2;

use egui::{Key, Rect, Vec2};
use ik::{
    ModelTransform, Pose,
    nalgebra::{Point3, Vector3},
    smooth::{FollowCamera, Response},
};

use super::{beside::Beside, camera::bounds, controls::Controls, rig_mesh::RigMesh};
use crate::{
    explain::reach_map::Slice,
    session::Session,
    stage::{GoalState, SolvedFrame, Stage, WalkInfo},
};

/// A side of the character to look from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Side {
    Front,
    #[value(name = "side")]
    Flank,
    Top,
}

impl Side {
    pub const KEYS: [(Key, Self); 3] =
        [(Key::Num1, Self::Front), (Key::Num2, Self::Flank), (Key::Num3, Self::Top)];
}

#[derive(Default)]
pub struct Framing {
    pub follows: bool,
    /// It is in the world.
    follower: Option<FollowCamera<f64>>,
    /// The place that it was last taken to look at, in model space.
    followed: Point3<f64>,
    /// What the camera was last fitted to.
    fitted: Option<(Vec2, Option<usize>)>,
    has_faced: bool,
    /// The axis of the reach map that is on show.
    mapped: Option<usize>,
    /// The grid's height.
    pub floor: f64,
}

fn handles(goal: &GoalState) -> impl Iterator<Item = Point3<f64>> {
    [goal.position, goal.unsmoothed, goal.pole.map(|pole| pole.at)].into_iter().flatten()
}

/// The pose that travels. A climber leaves its input pose behind.
fn subject(moment: &SolvedFrame) -> &Pose<f64> {
    if moment.climb.is_some() { &moment.solved } else { &moment.input }
}

/// The joints before and after IK, but for those with no bone, such as a file's lights.
fn body(session: &Session) -> Vec<Point3<f64>> {
    let (skeleton, moment, mut input) =
        (&session.stage.info.skeleton, &session.stage.moment, Vec::new());
    skeleton.model_pose(subject(moment), &mut input);
    let bones = skeleton
        .joints()
        .iter()
        .enumerate()
        .filter_map(|(child, joint)| Some([joint.parent()?, child]));
    // A climber leaves its stand far behind.
    let is_left = |&joint: &usize| moment.climb.is_some() && session.stage.info.is_stand[joint];
    bones
        .flatten()
        .filter(|joint| !is_left(joint))
        .flat_map(|joint| [moment.at(joint), input[joint].position()])
        .collect()
}

fn everything(session: &Session, rig_mesh: &RigMesh) -> Vec<Point3<f64>> {
    let (info, moment) = (&session.stage.info, &session.stage.moment);
    let mut points = [rig_mesh.extent(moment), body(session)].concat();
    if points.is_empty() {
        points.extend(moment.model.iter().map(|joint| joint.position()));
    }
    if let Some(walk) = &info.walk {
        // Room for the next steps, and for a stair under the feet.
        let [along, up] = [walk.terrain.along(), walk.terrain.up()].map(|it| *it * walk.leg_length);
        // The camera lags a body that goes up stairs.
        let top = points.iter().max_by(|a, b| a.coords.dot(&up).total_cmp(&b.coords.dot(&up)));
        points.extend(top.map(|at| at + up * 0.3));
        let feet = walk.legs.iter().map(|leg| moment.at(leg.end()));
        points.extend(feet.flat_map(|at| [at + along * 1.2, at - along * 1.2, at - up * 0.5]));
        points.extend(&moment.crowd);
    }
    if let Some((climb, state)) = info.climb.as_ref().zip(moment.climb.as_ref()) {
        // Room for the next holds.
        let held = state.limbs.iter().filter_map(|limb| Some(state.holds[limb.hold?]));
        let held = held.chain(state.wanted_move.map(|it| state.holds[it.hold]));
        let [across, up] = climb.axes().map(|axis| axis * info.size * 0.3);
        points.extend(held.flat_map(|at| [at + across + up, at - across - up]));
    }
    let paths = info.solves.iter().flat_map(|solve| solve.paths.iter().flatten().copied());
    // A goal that is wildly off would leave the rig a speck.
    let is_near = |at: &Point3<f64>| (at - middle(&moment.model)).norm() < info.size * 8.0;
    points.extend(moment.goals.iter().flat_map(handles).chain(paths).filter(is_near));
    points
}

fn middle(model: &[ModelTransform<f64>]) -> Point3<f64> {
    let sum: Vector3<f64> = model.iter().map(|joint| joint.position().coords).sum();
    (sum / model.len().max(1) as f64).into()
}

impl Framing {
    /// Has the camera fit everything again, until the user next moves it.
    pub fn reset(&mut self, controls: &mut Controls) {
        (self.fitted, self.follower, controls.camera_is_placed) = (None, None, false);
    }

    /// Turns the camera square to the character, and fits everything again. A climber's front is the side off the rock.
    pub fn look_from(&mut self, side: Side, controls: &mut Controls, session: &Session) {
        let (stage, body) = (&session.stage, &session.anatomy.body);
        let forward = match (&stage.moment.climb, &stage.info.walk) {
            (Some(climb), _) => *climb.wall.normal,
            (_, Some(walk)) => *walk.terrain.along(),
            _ if body.legs().is_empty() => controls.camera.ground().column(2).into(),
            _ => *body.forward(),
        };
        let camera = &mut controls.camera;
        let forward = camera.ground().tr_mul(&forward);
        let heading = forward.x.atan2(forward.z);
        (camera.yaw, camera.pitch) = match side {
            Side::Front => (heading, 0.0),
            Side::Flank => (heading - FRAC_PI_2, 0.0),
            Side::Top => (heading, FRAC_PI_2),
        };
        self.has_faced = true;
        self.reset(controls);
    }

    /// `slice` is a reach map's, with its axis. `beside` is a source that stands next to the rig.
    pub fn fit(
        &mut self,
        controls: &mut Controls,
        session: &Session,
        rig_mesh: &RigMesh,
        rect: Rect,
        slice: Option<(usize, Slice)>,
        beside: Option<&Beside>,
    ) {
        let wanted = Some((rect.size(), slice.map(|(axis, _)| axis)));
        // A map that has just been opened, or turned, is of no use edge on.
        let axis = slice.map(|(axis, _)| axis);
        if std::mem::replace(&mut self.mapped, axis) != axis && axis.is_some() {
            self.reset(controls);
        }
        if controls.camera_is_placed || !controls.is_idle() || self.fitted == wanted {
            return;
        }
        let (camera, mut points) = (&mut controls.camera, everything(session, rig_mesh));
        let (low, high) = bounds(points.iter().map(|at| camera.ground().tr_mul(&at.coords)));
        // A rig that stands on 0, or nearly, has that as its floor.
        self.floor = if low.y.abs() < (high - low).norm() * 0.2 { 0.0 } else { low.y };
        let before = std::mem::replace(&mut self.fitted, wanted).and_then(|(_, axis)| axis);
        let forward = session.anatomy.body.legs().first().map(|_| *session.anatomy.body.forward());
        match slice {
            Some((axis, slice)) => {
                let toward = camera.ground().row(axis).into_owned();
                // It is seen from the side that the goal is on, so that the body does not hide it.
                let side = session.picked_goal().map_or(1.0, |it| {
                    (it.place() - middle(&session.stage.moment.model))[axis].signum()
                });
                let toward = toward * side;
                (camera.yaw, camera.pitch) = match toward[1] == 0.0 {
                    true => (toward[0].atan2(toward[2]) + 0.1, 0.1),
                    false => (0.0, 1.45),
                };
                points = session
                    .picked_goal()
                    .into_iter()
                    .flat_map(handles)
                    .filter(|at| points.contains(at))
                    .collect();
                points.extend(
                    [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)]
                        .map(|(across, down)| slice.at(across, down)),
                );
            }
            None if self.has_faced && before.is_none() => {}
            None if let Some(walk) = &session.stage.info.walk => {
                camera.flank(*walk.terrain.along(), 0.22);
                if !session.stage.moment.crowd.is_empty() {
                    // From ahead and above, where the ranks do not hide each other.
                    (camera.yaw, camera.pitch) = (camera.yaw + 0.45, 0.5);
                }
            }
            None if let Some(climb) = &session.stage.info.climb => {
                camera.face(&body(session), Some(*climb.normal))
            }
            None => camera.face(
                &body(session)
                    .into_iter()
                    .chain(
                        session
                            .stage
                            .moment
                            .goals
                            .iter()
                            .filter(|_| forward.is_none())
                            .flat_map(handles),
                    )
                    .collect::<Vec<_>>(),
                forward,
            ),
        }
        points.extend(beside.iter().flat_map(|it| it.bones(session, camera.right())).flatten());
        (self.has_faced, self.follower) = (true, None);
        let least = if low == high { session.stage.info.size } else { 0.0 };
        camera.frame(&points, least, rect);
    }

    /// Fits the picked handle's chain, or else the picked joint and what hangs from it.
    pub fn fit_selection(&mut self, controls: &mut Controls, session: &Session, rect: Rect) {
        let (info, moment) = (&session.stage.info, &session.stage.moment);
        let points: Vec<_> =
            match (session.picked_goal().filter(|_| session.grip.is_some()), session.joint) {
                (Some(goal), _) => info
                    .chain(goal.id)
                    .iter()
                    .map(|&joint| moment.at(joint))
                    .chain(handles(goal))
                    .collect(),
                (None, Some(picked)) => {
                    let mut below = vec![false; moment.model.len()];
                    for &joint in info.skeleton.parents_first() {
                        below[joint] = joint == picked
                            || info.skeleton.joints()[joint].parent().is_some_and(|it| below[it]);
                    }
                    (0..below.len())
                        .filter(|&joint| below[joint])
                        .map(|joint| moment.at(joint))
                        .collect()
                }
                (None, None) => return self.reset(controls),
            };
        controls.camera.frame(&points, info.size * 0.2, rect);
        controls.camera_is_placed = true;
    }

    /// Follows a character that is to be driven. Unless the user has placed the camera, it stands back to show the
    /// way ahead, and square to the ground's profile, so that one key goes straight along that.
    pub fn make_room(&mut self, controls: &mut Controls, stage: &Stage, walk: &WalkInfo) {
        self.follows = true;
        if !std::mem::replace(&mut controls.camera_is_placed, true) {
            let camera = &mut controls.camera;
            camera.flank(*walk.terrain.along(), 0.0);
            (camera.pitch, camera.distance) = (0.35, 7.5 * walk.leg_length);
            (camera.focus, self.follower) = (middle(&stage.moment.model), None);
        }
    }

    /// Moves the camera as the animation moves the character, on a spring that takes out the bob of a walk.
    pub fn follow(&mut self, controls: &mut Controls, stage: &Stage, dt: f64) {
        if !self.follows {
            self.follower = None;
        } else if !controls.is_dragging_handle() {
            let mut input = Vec::new();
            stage.info.skeleton.model_pose(&stage.moment.input, &mut input);
            let subject =
                stage.moment.climb.as_ref().map_or(middle(&input), |it| it.centre_of_mass);
            let placement = stage.moment.placement;
            let subject = placement.point_to_world(subject);
            if self.follower.is_none() {
                self.followed = placement.point_to_model(subject);
            }
            let follower = self.follower.get_or_insert_with(|| {
                FollowCamera::new(subject, Vector3::zeros(), Response::smooth_time(0.25))
            });
            // Model space may snap up a stair, and the camera should not.
            follower.update(subject, dt);
            // A runner would leave the picture if the spring could lag as far as it liked.
            let lag = (follower.focus() - subject).cap_magnitude(0.2 * stage.info.size);
            let followed = placement.point_to_model(subject + lag);
            controls.camera.focus += followed - std::mem::replace(&mut self.followed, followed);
        }
    }
}
