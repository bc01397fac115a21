//! The solver behind [`WholeBody`](super::WholeBody) and the climber: damped least squares in joint space.
//!
//! 1. Add what the animation has changed by to the last frame's posture (`pose_io`).
//! 2. Make every task a spring on one link. Goals and collisions are very stiff springs, whose force is capped by
//!    their `priority`. The posture, balance, gaze and poles are soft ones (`posture`).
//! 3. Find the step at which the springs balance, with the [`Linkage`] that `Dls` uses for many goals (`step`).
//! 4. Repeat a few times. If tasks still conflict, drop the lowest priority until the higher ones are met.
//!
//! It works in `f64` whatever the pose is in, since its springs differ in stiffness by nine powers of ten.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};

use super::{
    Rotation, Vector,
    collision::Collisions,
    goal::{Tasks, rotation_in_chain},
    priority::Priority,
    ragdoll::Ragdoll,
    residual::{Load, Residual},
    surface::Surface,
    work_space::WorkSpace,
};
use crate::{
    Body, Error, Skeleton, Tolerance,
    body::Proxied,
    debug::BodyStep,
    math::Lane,
    solver::{
        chain::{Chain, LinkPose},
        check_tips,
        linkage::{Linkage, Springs},
        miss::Cause,
    },
};

/// The time constant, in seconds, with which the posture relaxes.
const RELAX_SECONDS: f64 = 0.1;
/// When nothing changes, the body slows down between these two times, in seconds, and then does not move at all.
const SLEEP_SECONDS: [f64; 2] = [1.0, 2.0];
/// The most steps with every task: in a frame that follows another, and in a first frame.
const WARM_STEPS: u32 = 6;
const COLD_STEPS: u32 = 60;

/// A joint's own spring, which pulls its core toward a preferred one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JointSpring {
    pub core: Rotation,
    pub stiffness: f64,
    /// Within this many radians of a stop, the joint starts to push back.
    pub margin: f64,
    /// Whether `core` follows the input pose.
    pub is_animated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Posing,
    /// Only the root may move.
    Rigid,
    /// A reach query leaves balance, gaze and poles out, since they would only slow the answer.
    Query,
    /// Its first steps also leave out fingers, toes and the body's collisions with itself.
    CoarseQuery,
}

/// What held one tip back in the last step that worked on it, with the joint to name.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blame(pub Option<(Cause<f64>, usize)>);

/// All that a frame leaves to the next.
#[derive(Clone, Debug)]
pub(crate) struct State {
    /// The last frame's posture, while the chain takes a new input.
    pub(crate) posture: Vec<LinkPose<f64>>,
    /// For each link, how hard the last step pulled on it.
    pub(crate) tensions: Vec<f64>,
    /// The seconds since anything changed.
    pub(crate) idle_seconds: f64,
    pub(crate) iterations: u32,
}

impl State {
    fn copy_from(&mut self, other: &Self) {
        self.tensions.copy_from_slice(&other.tensions);
        (self.idle_seconds, self.iterations) = (other.idle_seconds, other.iterations);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BodySolver {
    pub chain: Chain<f64>,
    pub ragdoll: Arc<Ragdoll>,
    /// What the caller asks for, in model space.
    pub model_tasks: Tasks,
    pub tolerance: Tolerance<f64>,
    pub joint_springs: Vec<JointSpring>,
    /// Whether there is a posture to go on from.
    pub is_warm: bool,
    /// The same tasks in chain space.
    pub(crate) chain_tasks: Tasks,
    /// The tolerances of distance, in work space, and of angle, in radians.
    pub(crate) tolerances: [f64; 2],
    pub(crate) mode: Mode,
    pub(crate) state: State,
    /// The last frame's input pose.
    pub(crate) input: Vec<LinkPose<f64>>,

    pub(super) work: WorkSpace,
    pub(crate) linkage: Linkage,
    /// All of a step's springs but those of collisions.
    pub(crate) soft_springs: Vec<Springs>,
    pub(super) collisions: Collisions,
    /// For each of the ragdoll's spheres, the surface near it.
    pub(crate) surfaces: Vec<Surface>,
    /// For each tip, the errors of its position and its rotation, and the force on its position in the last step.
    pub(super) residuals: Vec<[Option<Residual>; 2]>,
    pub(crate) forces: Vec<Vector>,
    pub(super) loads: Vec<Load>,
    pub(crate) blame: Vec<Blame>,
    /// This frame's steps, if it explains itself.
    pub(crate) trace: Option<Vec<BodyStep>>,
    /// For a body whose limbs need one. The chain's joints are then the proxy's.
    pub(crate) proxy: Option<Box<Proxied<f64>>>,
}

impl BodySolver {
    /// The body's limbs must be ordinary ones of this skeleton. They and the head are solved too if they are under
    /// `root`, though they have no goals.
    pub fn new(
        skeleton: &Skeleton<f64>,
        body: &Body<f64>,
        root: usize,
        tips: &[usize],
    ) -> Result<Self, Error> {
        check_tips(tips)?;

        let limbs = body.arms().iter().chain(body.legs()).map(|limb| limb.end());
        let others = limbs.chain(body.head()).filter(|&joint| skeleton.is_at_or_below(joint, root));
        let all_tips: Vec<_> = tips.iter().copied().chain(others).collect();
        let chain = Chain::new(skeleton, root, &all_tips)?;
        let mut model = Vec::new();
        skeleton.model_pose(body.pose(), &mut model);
        let (ragdoll, links) =
            (Ragdoll::new(skeleton, body, &model, &chain, tips.len()), chain.links.len());
        let joint_spring = |stiffness| JointSpring {
            core: Rotation::identity(),
            stiffness,
            margin: 0.35,
            is_animated: true,
        };
        Ok(Self {
            model_tasks: Tasks::new(tips.len(), links),
            chain_tasks: Tasks::new(tips.len(), links),
            tolerance: Tolerance::new(),
            tolerances: [0.0; 2],
            mode: Mode::Posing,
            joint_springs: ragdoll.segments.iter().map(|it| joint_spring(it.stiffness)).collect(),
            is_warm: false,
            state: State {
                posture: chain.current.clone(),
                tensions: vec![0.0; links],
                idle_seconds: 0.0,
                iterations: 0,
            },
            input: chain.current.clone(),
            work: WorkSpace::new(&ragdoll),
            linkage: Linkage::new(&chain),
            soft_springs: vec![Springs::default(); links],
            collisions: Collisions::new(),
            surfaces: vec![Surface::default(); ragdoll.spheres.len()],
            residuals: vec![[None; 2]; tips.len()],
            forces: vec![Vector::zero(); tips.len()],
            loads: vec![Load::default(); links],
            blame: vec![Blame::default(); tips.len()],
            ragdoll: Arc::new(ragdoll),
            proxy: None,
            trace: None,
            chain,
        })
    }

    /// Becomes a copy of a solver of the same ragdoll, with no allocation.
    pub fn copy_from(&mut self, other: &Self) {
        debug_assert!(Arc::ptr_eq(&self.ragdoll, &other.ragdoll));
        self.chain.copy_from(&other.chain);
        self.model_tasks.copy_from(&other.model_tasks);
        self.chain_tasks.copy_from(&other.chain_tasks);
        self.state.copy_from(&other.state);
        self.joint_springs.clone_from(&other.joint_springs);
        self.work.attachments.clone_from(&other.work.attachments);
        self.linkage.axes.clone_from(&other.linkage.axes);
        self.surfaces.clone_from(&other.surfaces);
        self.forces.clone_from(&other.forces);
        self.blame.clone_from(&other.blame);
        (self.tolerance, self.is_warm) = (other.tolerance, other.is_warm);
    }

    pub fn wake(&mut self) {
        self.state.idle_seconds = 0.0;
    }

    /// The length of the longest limb, in model units.
    pub fn unit(&self) -> f64 {
        self.chain.space.length_out(Vector::one().unit() * self.chain.unit)
    }

    /// Brings the tasks into chain space, and wakes the body if they have changed.
    pub(crate) fn follow_tasks(&mut self) {
        if self.chain_tasks.follow(&self.model_tasks, &self.chain, &self.ragdoll.tips) {
            self.wake();
        }
    }

    /// Takes this frame's tasks and tolerances, and measures the body against them.
    pub(crate) fn begin_solve(&mut self) {
        self.follow_tasks();
        let unit = self.unit();
        let distance = self.tolerance.distance_for(unit) / unit;
        self.tolerances =
            [distance, 2.0 * self.tolerance.half_angle_sine()].map(|it| it.at_least(1e-12));
        self.state.iterations = 0;
        self.trace.iter_mut().for_each(Vec::clear);
        self.measure();
    }

    /// Before a first frame, this puts the root at a point of model space, with the rotation that its task asks for.
    pub fn start_at(&mut self, point: Vector) {
        let rotation = rotation_in_chain(&self.chain, 0, self.model_tasks.rotations[0].rotation);
        self.place_root(rotation, point);
    }

    /// Roughly the radians between a link's rotation and a model rotation.
    pub fn angle_from(&self, link: usize, rotation: Rotation) -> f64 {
        let wanted = rotation_in_chain(&self.chain, link, rotation);
        (wanted * self.chain.current[link].chain_rotation.inverse()).rotation_vector().length()
    }

    /// Lets `dt` seconds pass. With no posture to go on from, it finds one at rest.
    pub fn run(&mut self, dt: f64) {
        self.begin_solve();
        if !core::mem::replace(&mut self.is_warm, true) {
            self.face_goals();
            for step in 0..COLD_STEPS {
                // A hand that starts in a wall would be turned aside for good, so limbs first find their way through.
                if step < COLD_STEPS / 3 {
                    self.collisions.clear();
                }
                self.step(Priority::Reach, 0.4, 1.0);
            }
            self.state.idle_seconds = 0.0;
            return self.settle(COLD_STEPS, 1.0);
        }
        let [slowing, asleep] = SLEEP_SECONDS;
        let pace = ((asleep - self.state.idle_seconds) / (asleep - slowing)).smooth_step();
        self.state.idle_seconds += dt;
        if pace > 0.0 {
            self.step(Priority::Reach, (dt / (dt + RELAX_SECONDS)).at_most(0.5), pace);
            // A second step is always taken, since one that came and went would show as a tremor.
            self.step(Priority::Reach, 0.0, pace);
        }
        self.settle(WARM_STEPS - 2, pace);
    }

    /// Moves a root that nothing else places to where its pose best fits the goals. Otherwise a body that
    /// starts facing away would meet them by crossing its limbs.
    fn face_goals(&mut self) {
        if self.chain_tasks.root_pull > 0.0 || self.chain_tasks.rotations[0].stiffness > 0.0 {
            return;
        }
        self.mode = Mode::Rigid;
        for _ in 0..COLD_STEPS {
            self.collisions.clear();
            self.step(Priority::Reach, 0.0, 1.0);
            self.state.tensions.fill(0.0);
        }
        self.mode = Mode::Posing;
    }

    /// Moves the whole body rigidly in model space: it turns about its root, which then goes to a point.
    pub fn move_root(&mut self, turn: Rotation, point: Vector) {
        let chain = &mut self.chain;
        let [turned, unturned] = [turn, Rotation::identity()].map(|it| chain.space.rotation_in(it));
        let rotation = turned * unturned.inverse() * chain.current[0].chain_rotation;
        self.place_root(rotation.unit(), point);
    }

    /// Puts the root at a point of model space, and gives each link that rotates the legal core nearest to what `turned`
    /// makes of its own.
    pub fn turn_cores(
        &mut self,
        root: Vector,
        mut turned: impl FnMut(usize, Rotation) -> Rotation,
    ) {
        let chain = &mut self.chain;
        for (index, (link, at)) in chain.links.iter().zip(&mut chain.current).enumerate() {
            if link.rotates() {
                at.core = link.freedom.angular.nearest(turned(index, at.core).unit());
            }
        }
        chain.slide(0, chain.space.point_in(root) - chain.current[0].offset);
        chain.update_blended();
    }

    /// `rotation` is in chain space, and `point` in model space.
    fn place_root(&mut self, rotation: Rotation, point: Vector) {
        let chain = &mut self.chain;
        chain.current[0].core = chain.links[0].without_pre_rotation(rotation);
        chain.slide(0, chain.space.point_in(point) - chain.current[0].offset);
        chain.update_kinematics();
    }

    /// How many limbs deep the body is in an obstacle or a surface.
    pub fn depth(&self) -> f64 {
        self.collisions.depth()
    }

    /// From 0 to 1, how hard the body is pressed against a surface.
    pub fn squeeze(&self) -> f64 {
        self.collisions.squeeze()
    }

    /// Where the input pose has a link, in model space.
    pub fn input_position(&self, link: usize) -> Vector {
        self.chain.space.point_out(self.chain.start[link].chain_position)
    }

    /// Where a link is, in model space.
    pub fn position(&self, link: usize) -> Vector {
        self.chain.space.point_out(self.chain.current[link].chain_position)
    }

    /// The centre of mass, in model space.
    pub fn centre_of_mass(&self) -> Vector {
        let parts = self.chain.current.iter().zip(&self.ragdoll.segments);
        let centre = parts.fold(Vector::zero(), |sum, (at, it)| sum + at.chain_position * it.mass);
        self.chain.space.point_out(centre)
    }
}
