//! The solver behind [`WholeBody`](super::WholeBody) and the climber: its state, and a frame of it.
//!
//! It works in `f64` whatever the pose is in, since its springs differ in stiffness by nine powers of ten.

use alloc::{sync::Arc, vec, vec::Vec};
use core::marker::PhantomData;

use nalgebra::{UnitQuaternion, Vector3};

use super::{
    BodyGoal, Turn, Vector,
    blame::Suspects,
    fences::Fences,
    figure::Figure,
    goal::{Wishes, rotation_in_chain},
    layout::Layout,
    linkage::{Linkage, Springs},
    rank::Rank,
    step::{Load, Task},
};
use crate::{
    Body, Error, LocalPose, Real, Skeleton, Tolerance, Transform,
    math::{Lane, Vec3},
    solver::{
        chain::{Chain, Placed, Unusable},
        check_tips,
    },
};

/// The time constant, in seconds, with which the posture relaxes.
const RELAXING: f64 = 0.1;
/// With nothing changing, it slows down between these times, and then does not move at all.
const FALLING_ASLEEP: [f64; 2] = [1.0, 2.0];
/// Steps with every goal, in a frame and in a first frame.
const WARM_STEPS: u32 = 6;
const COLD_STEPS: u32 = 60;

/// What a joint's own spring pulls toward.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Habit {
    pub core: Turn,
    pub stiffness: f64,
    /// In radians: this near to a stop, the joint starts to push back.
    pub margin: f64,
    /// Whether `core` follows the input pose.
    pub is_animated: bool,
}

/// All that a frame leaves to the next.
#[derive(Clone, Debug)]
pub(crate) struct State {
    /// Filled when the state is put aside. The chain has the present one.
    posture: Vec<Placed<f64>>,
    /// For each link.
    pub(super) tensions: Vec<f64>,
    /// Seconds since anything changed.
    calm: f64,
    pub(super) iterations: u32,
}

impl State {
    fn copy_from(&mut self, other: &Self) {
        self.tensions.copy_from_slice(&other.tensions);
        (self.calm, self.iterations) = (other.calm, other.iterations);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub chain: Chain<f64>,
    pub figure: Arc<Figure>,
    /// In model space.
    pub wishes: Wishes,
    pub tolerance: Tolerance<f64>,
    pub habits: Vec<Habit>,
    /// Whether there is a posture to go on from.
    pub is_warm: bool,
    /// The wishes in chain space.
    pub(super) aims: Wishes,
    /// In work space, and in radians.
    pub(super) tolerances: [f64; 2],
    /// Whether only the root may move.
    pub(super) is_rigid: bool,
    pub(super) state: State,
    /// The last frame's input pose.
    input: Vec<Placed<f64>>,

    pub(super) layout: Layout,
    pub(super) linkage: Linkage,
    /// All of a step's springs but the fences.
    pub(super) gentle: Vec<Springs>,
    pub(super) fences: Fences,
    /// For each tip, with the force on its position in the last step.
    pub(super) tasks: Vec<[Option<Task>; 2]>,
    pub(super) forces: Vec<Vector>,
    pub(super) loads: Vec<Load>,
    pub(super) suspects: Vec<Suspects>,
}

/// A pose, as the engine reads it.
struct Widened<'a, T, P: ?Sized>(&'a P, PhantomData<T>);

impl<T: Real, P: LocalPose<T> + ?Sized> LocalPose<f64> for Widened<'_, T, P> {
    fn joint_count(&self) -> usize {
        self.0.joint_count()
    }

    #[inline]
    fn local(&self, joint: usize) -> Transform<f64> {
        let local = self.0.local(joint);
        let mut wide: Transform<f64> = local.cast();
        // What was rounding in the pose's own precision should not count as uneven scale.
        if Vec3::from(local.scale).is_even() {
            wide.scale = wide.scale.map(|it| wide.scale.x.signed_as(it));
        }
        wide
    }

    fn set_rotation(&mut self, _: usize, _: UnitQuaternion<f64>) {}

    fn set_translation(&mut self, _: usize, _: Vector3<f64>) {}
}

impl Engine {
    /// The body's limbs and head are solved too where they are under `root`, though they have no goals.
    pub fn new(
        skeleton: &Skeleton<f64>,
        body: &Body<f64>,
        root: usize,
        tips: &[usize],
    ) -> Result<Self, Error> {
        check_tips(tips)?;
        if body.pose().len() != skeleton.joints().len() {
            return Err(Error::BadInput { problem: "the body was detected in another skeleton" });
        }
        let limbs = body.arms().iter().chain(body.legs()).map(|limb| limb.end());
        let others =
            limbs.chain(body.head()).filter(|&joint| skeleton.lineage(joint).any(|it| it == root));
        let chain =
            Chain::new(skeleton, root, &tips.iter().copied().chain(others).collect::<Vec<_>>())?;
        let mut model = Vec::new();
        skeleton.model_pose(body.pose(), &mut model);
        let (figure, links) =
            (Figure::new(skeleton, body, &model, &chain, tips.len()), chain.links.len());
        let habit = |stiffness| Habit {
            core: Turn::identity(),
            stiffness,
            margin: 0.35,
            is_animated: true,
        };
        Ok(Self {
            wishes: Wishes::new(tips.len(), links),
            aims: Wishes::new(tips.len(), links),
            tolerance: Tolerance::new(),
            tolerances: [0.0; 2],
            is_rigid: false,
            habits: figure.flesh.iter().map(|flesh| habit(flesh.stiffness)).collect(),
            is_warm: false,
            state: State {
                posture: chain.now.clone(),
                tensions: vec![0.0; links],
                calm: 0.0,
                iterations: 0,
            },
            input: chain.now.clone(),
            layout: Layout::new(&figure),
            linkage: Linkage::new(&chain),
            gentle: vec![Springs::default(); links],
            fences: Fences::new(),
            tasks: vec![[None; 2]; tips.len()],
            forces: vec![Vector::zero(); tips.len()],
            loads: vec![Load::default(); links],
            suspects: vec![Suspects::default(); tips.len()],
            figure: Arc::new(figure),
            chain,
        })
    }

    /// Takes this frame's input pose. What it has changed by is added to the posture, so that an
    /// animation passes through with no lag.
    pub fn read<T: Real>(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        let pose = Widened(pose, PhantomData);
        self.state.posture.copy_from_slice(&self.chain.now);
        self.chain.load_pose(&pose).inspect_err(|_| self.is_warm = false)?;
        self.chain.unit = self.figure.unit(&self.chain, |link| self.chain.links[link].length);
        self.layout.read_riders(&self.figure, &self.chain, &pose);
        self.take_input();
        Ok(())
    }

    fn take_input(&mut self) {
        let Self { chain, habits, state, input, wishes, is_warm, .. } = self;
        for (index, (habit, kept)) in habits.iter_mut().zip(&state.posture).enumerate() {
            let (link, given, last) = (&chain.links[index], chain.start[index], input[index]);
            input[index] = given;
            if habit.is_animated {
                habit.core = given.core;
            }
            if !*is_warm {
                if link.turns() {
                    chain.now[index].core = habit.core;
                }
                continue;
            }
            let (turns, slides) = (link.turns(), link.slides());
            let follows = habit.is_animated && (index > 0 || !slides || wishes.root_pull > 0.0);
            let has_moved = given.core != last.core || given.translation != last.translation;
            if has_moved && (follows || !turns) {
                state.calm = 0.0;
            }
            if turns {
                chain.now[index].core = match follows && has_moved {
                    true => link
                        .freedom
                        .turning
                        .nearest((kept.core * last.core.inverse() * given.core).unit()),
                    false => kept.core,
                };
            }
            if slides {
                chain.slide(
                    index,
                    kept.translation - if follows { last.translation } else { given.translation },
                );
            }
        }
        chain.place();
        if !*is_warm {
            state.tensions.fill(0.0);
        }
    }

    pub fn wake(&mut self) {
        self.state.calm = 0.0;
    }

    /// Model units in the longest limb.
    pub fn unit(&self) -> f64 {
        self.chain.space.length_out(Vector::one().unit() * self.chain.unit)
    }

    /// Brings the wishes into chain space, and measures the body against them.
    fn aim(&mut self) {
        if self.aims.follow(&self.wishes, &self.chain, &self.figure.tips) {
            self.state.calm = 0.0;
        }
        let unit = self.unit();
        let distance = self.tolerance.distance_for(unit) / unit;
        self.tolerances =
            [distance, 2.0 * self.tolerance.half_angle_sine()].map(|it| it.at_least(1e-12));
        self.state.iterations = 0;
        self.survey();
    }

    /// Before a first frame: puts the root at a point of model space and on its bearing.
    pub fn start_at(&mut self, point: Vector) {
        let chain = &mut self.chain;
        chain.now[0].core =
            chain.links[0].unmounted(rotation_in_chain(chain, 0, self.wishes.bearings[0].rotation));
        chain.slide(0, chain.space.point_in(point) - chain.now[0].offset);
        chain.place();
    }

    /// About the radians between a link and a model rotation.
    pub fn turn_from(&self, link: usize, rotation: Turn) -> f64 {
        (rotation_in_chain(&self.chain, link, rotation) * self.chain.now[link].frame.inverse())
            .turn()
            .length()
    }

    /// Lets `dt` seconds pass. With no posture to go on from, it finds one at rest.
    pub fn run(&mut self, dt: f64) {
        self.aim();
        if !core::mem::replace(&mut self.is_warm, true) {
            self.face_goals();
            for step in 0..COLD_STEPS {
                // A hand that starts in a wall would be turned aside for good, so limbs first find their way through.
                if step < COLD_STEPS / 3 {
                    self.fences.clear();
                }
                self.step(Rank::Reach, 0.4, 1.0);
            }
            self.state.calm = 0.0;
            return self.settle(COLD_STEPS, 1.0);
        }
        let [drowsy, asleep] = FALLING_ASLEEP;
        let pace = ((asleep - self.state.calm) / (asleep - drowsy)).smooth_step();
        self.state.calm += dt;
        if pace > 0.0 {
            self.step(Rank::Reach, (dt / (dt + RELAXING)).at_most(0.5), pace);
            // A second step is always taken, since one that came and went would show as a tremor.
            self.step(Rank::Reach, 0.0, pace);
        }
        self.settle(WARM_STEPS - 2, pace);
    }

    /// Moves a root that nothing else places to where its pose best fits the goals. Otherwise a body that
    /// starts facing away would meet them by crossing its limbs.
    fn face_goals(&mut self) {
        if self.aims.root_pull > 0.0 || self.aims.bearings[0].stiffness > 0.0 {
            return;
        }
        self.is_rigid = true;
        for _ in 0..COLD_STEPS {
            self.fences.clear();
            self.step(Rank::Reach, 0.0, 1.0);
            self.state.tensions.fill(0.0);
        }
        self.is_rigid = false;
    }

    /// Solves for another goal of one tip, with no regard for time or posture. It leaves the body
    /// there, so [put it aside](Self::put_aside) first.
    pub fn try_goal(&mut self, tip: usize, goal: BodyGoal) {
        const MOST_STEPS: u32 = 30;
        self.wishes.goals[tip] = goal;
        self.aim();
        if self.beyond_span(tip).is_some() {
            return;
        }
        let mut least = f64::MAX;
        for _ in 0..MOST_STEPS / 3 {
            let worst = self.worst(Rank::Reach);
            if worst > 0.8 * least {
                break;
            }
            least = worst;
            for _ in 0..3 {
                if self.worst(Rank::Reach) < 0.9 {
                    return;
                }
                self.step(Rank::Reach, 0.0, 1.0);
            }
        }
        self.settle(0, 0.0);
    }

    /// A state to [put aside](Self::put_aside) into.
    pub fn new_state(&self) -> State {
        self.state.clone()
    }

    pub fn put_aside(&self, aside: &mut State) {
        aside.copy_from(&self.state);
        aside.posture.copy_from_slice(&self.chain.now);
    }

    /// Goes back to a state of this same frame, and to the wishes as they now are.
    pub fn take_back(&mut self, aside: &State) {
        self.chain.restore(&aside.posture);
        self.linkage.axes.iter_mut().for_each(|axis| axis.pin = None);
        self.aims.follow(&self.wishes, &self.chain, &self.figure.tips);
        self.state.copy_from(aside);
    }

    /// In model space.
    pub fn position(&self, link: usize) -> Vector {
        self.chain.space.point_out(self.chain.now[link].position)
    }

    /// In model space.
    pub fn centre_of_mass(&self) -> Vector {
        let parts = self.chain.now.iter().zip(&self.figure.flesh);
        self.chain
            .space
            .point_out(parts.fold(Vector::zero(), |sum, (at, it)| sum + at.position * it.mass))
    }

    /// Blends a `weight` of a posture into the input pose. `None` is the present one.
    pub fn write<T: Real>(
        &self,
        state: Option<&State>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        weight: f64,
    ) {
        let posture = state.map_or(&self.chain.now, |state| &state.posture);
        if weight <= 0.0 || pose.joint_count() <= self.chain.last_joint {
            return;
        }
        for (link, at) in self.chain.links.iter().zip(posture) {
            let given = || pose.local(link.joint).cast::<f64>();
            let (mut rotation, mut translation) = (link.freedom.local_of(at.core), at.translation);
            if weight < 1.0 {
                rotation = Turn::from(given().rotation).unit().nlerp(rotation, weight);
                translation = Vector::from(given().translation).lerp(translation, weight);
                // The way between two legal rotations may pass outside a limit.
                if link.freedom.allows(Turn::from(given().rotation).unit()) || !link.corrected {
                    rotation = link.freedom.nearest_local(rotation);
                }
            }
            if link.turns() || link.corrected && link.freedom.is_limited() {
                let Turn { v, w } = rotation.unit();
                pose.set_rotation(
                    link.joint,
                    crate::math::Quat::new(T::of(v.x), T::of(v.y), T::of(v.z), T::of(w)).into(),
                );
            }
            if link.slides() {
                pose.set_translation(link.joint, Vector3::from(translation).map(T::of));
            }
        }
    }
}
