//! The climber's face to a game.

use alloc::{sync::Arc, vec, vec::Vec};

use nalgebra::Point3;

use super::{
    Heading, Hold, Move, Refusal, Rest, Wall,
    motion::{Grip, Passage, steer},
    physique::{Physique, knuckle},
    planner::{Planner, Scene},
    wall::Site,
};
use crate::{
    Body, Error, Limit, LocalPose, Miss, Real, Report, Skeleton, SolverKind, SolverSpec,
    body::Proxied,
    rig::tap::{Origin, StateStamp, offer_to_tap},
    solver::{
        miss::Flaw,
        settings::{non_negative, share},
    },
    whole_body::{
        BodyGoal, ReachScratch, Reached, Rotation, narrow,
        solver::{BodySolver, JointSpring},
    },
};

const MOST_LIMBS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) enum State<T: Real> {
    Off,
    /// With why it was resting, if it is only looking again.
    Planning(Option<Rest<T>>),
    /// With whether it is going back to where it came from.
    Moving(Passage, bool),
    /// With a digest of the wall as it was, and the seconds since.
    Resting(Rest<T>, f64, f64),
}

/// Takes one character up, down and across a [`Wall`]. See the [module](super).
///
/// It moves the root, the spine, the head and the limbs, within their limits. Other joints keep their
/// pose. After set-up it never allocates.
#[derive(Clone, Debug)]
pub struct Climber<T: Real = f32> {
    pub(crate) solver: BodySolver,
    pub(super) physique: Arc<Physique>,
    pub(crate) planner: Planner,
    joints: Vec<usize>,
    pub(crate) grips: Vec<Grip>,
    pub(crate) state: State<T>,
    pub(crate) seconds: f64,
    pub(crate) weight: f64,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) origin: Origin,
    pub(crate) stamp: StateStamp,
}

impl<T: Real> Climber<T> {
    /// A climber that uses [all the limbs](Self::limbs_of) of a body. One of more than two legs stands on the wall.
    ///
    /// Give the skeleton [limits](Body::anatomical_limits), or elbows and knees bend every way.
    ///
    /// # Errors
    /// As for [`with_limbs`](Self::with_limbs).
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        Self::with_limbs(skeleton, body, None, &Self::limbs_of(skeleton, body))
    }

    /// The joints by which a body takes holds: those of its arms, unless it has more than two legs, and then
    /// those of its legs. Each is a middle knuckle or a toe, or where there is none, the wrist or the ankle.
    pub fn limbs_of(skeleton: &Skeleton<T>, body: &Body<T>) -> Vec<usize> {
        let hands = body
            .arms()
            .iter()
            .filter(|_| body.legs().len() <= 2)
            .map(|arm| knuckle(skeleton, arm.end()));
        hands.chain(body.legs().iter().map(|leg| leg.toe().unwrap_or(leg.end()))).collect()
    }

    /// `limbs` are the joints that take holds, each at or beyond the end of a limb. The `root` carries the
    /// whole body, and by default is the lowest joint that they and the pelvis all hang from.
    ///
    /// # Errors
    /// If there are under 2 limbs or over 64, one is not the end of a limb under the root, or the root has
    /// a limit that keeps it from travelling. A robot's base may be fixed, and travels all the same.
    pub fn with_limbs(
        skeleton: &Skeleton<T>,
        body: &Body<T>,
        root: Option<usize>,
        limbs: &[usize],
    ) -> Result<Self, Error> {
        if !(2..=MOST_LIMBS).contains(&limbs.len()) {
            return Err(Error::Count {
                what: "limbs",
                given: limbs.len(),
                least: 2,
                most: MOST_LIMBS,
            });
        }
        limbs.iter().chain(&root).try_for_each(|&joint| skeleton.check(joint))?;
        let (wide, wide_body, proxy) = Proxied::if_needed(skeleton, body)?;
        // A limb that ends at no joint takes holds by its virtual one.
        let ends = || body.limbs().zip(wide_body.limbs());
        let tip =
            |&joint: &usize| ends().find(|it| it.0.end() == joint).map_or(joint, |it| it.1.end());
        let tips: Vec<_> = limbs.iter().map(tip).collect();
        let is_common = |&joint: &usize| {
            tips.iter().chain(&body.pelvis()).all(|&it| wide.is_at_or_below(it, joint))
        };
        let root = root.or(wide.lineage(tips[0]).find(is_common));
        let root =
            root.ok_or(Error::BadInput { problem: "the limbs hang from no common joint" })?;
        let own = &wide.joints()[root];
        // A robot's file fixes its base, since it does not say how that is joined to the world.
        let limit = |joint: usize| wide.joints()[joint].limit();
        let is_robot = body.limbs().all(|limb| matches!(limit(limb.root()), Limit::Hinge { .. }));
        let is_base = is_robot && wide.lineage(root).all(|it| *limit(it) == Limit::Fixed);
        if !is_base && !matches!(own.limit(), Limit::Free | Limit::Unlimited)
            || own.stiffness() == 1.0
        {
            let problem = "a climber's root has to travel, so its limit should be free";
            return Err(skeleton.bad_joint(root, problem));
        }
        let origin = SolverSpec::new(SolverKind::Climber, root, limbs).origin_with(skeleton, body);
        let (skeleton, body) = (wide.with_limits([(root, Limit::Free)])?, wide_body);
        let mut solver = BodySolver::new(&skeleton, &body, root, &tips)?;
        solver.proxy = proxy;
        let physique = Physique::new(&skeleton, &body, &solver)?;
        (solver.model_tasks.root_pull, solver.model_tasks.padding) = (0.0, 0.025);
        for (&link, (stiffness, margin)) in physique
            .limbs
            .iter()
            .flat_map(|limb| limb.links.iter().zip([(0.12, 0.35), (0.15, 0.85)]))
        {
            // A T-pose is no guide to how a limb should bend on a wall. The middle of its range is.
            let is_animated =
                !physique.is_upright || !solver.chain.links[link].freedom.is_limited();
            solver.joint_springs[link] =
                JointSpring { core: Rotation::identity(), stiffness, margin, is_animated };
        }
        let grips = vec![Grip::lost(Default::default()); limbs.len()];
        Ok(Self {
            planner: Planner::new(&solver, &grips),
            physique: Arc::new(physique),
            joints: limbs.into(),
            state: State::Off,
            seconds: 0.9,
            weight: 1.0,
            origin,
            stamp: StateStamp::default(),
            reports: vec![Report::default(); limbs.len()],
            solver,
            grips,
        })
    }

    /// The joint by which each limb takes holds.
    pub fn limbs(&self) -> &[usize] {
        &self.joints
    }

    /// Puts each limb on one of the wall's holds. The next frame has the body there: ease it in with
    /// [`set_weight`](Self::set_weight).
    ///
    /// # Errors
    /// If there is not one hold for each limb, or one is missing or given twice. Holds that the body
    /// cannot span are no error: the reports show them, and it loses one.
    pub fn start(&mut self, wall: &Wall, holds: &[usize]) -> Result<(), Error> {
        let count = self.grips.len();
        if holds.len() != count {
            return Err(Error::Count {
                what: "holds",
                given: holds.len(),
                least: count,
                most: count,
            });
        } else if holds.iter().any(|&hold| wall.hold(hold).is_none()) {
            return Err(Error::BadInput { problem: "a hold to start on is not on the wall" });
        } else if (1..count).any(|limb| holds[..limb].contains(&holds[limb])) {
            return Err(Error::BadInput { problem: "two limbs cannot start on one hold" });
        }
        self.grips
            .iter_mut()
            .zip(holds)
            .for_each(|(grip, &index)| *grip = Grip { index, hold: wall.holds[index] });
        self.begin();
        Ok(())
    }

    /// As [`start`](Self::start), on the easiest holds near where `pose` has the body.
    ///
    /// # Errors
    /// If the pose is not finite, or there are no such holds within two or three limbs' lengths.
    pub fn start_near(
        &mut self,
        wall: &Wall,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> Result<(), Error> {
        self.stamp.mark_changed();
        self.solver
            .read(pose)
            .map_err(|_| Error::BadInput { problem: "the pose is too short, or not finite" })?;
        let (site, search) = (Site { wall, unit: self.solver.unit() }, &mut self.planner.search);
        let centre = site.place(self.solver.chain.space.point_out(Default::default()));
        search.gather(site, &self.physique, centre, [].into_iter());
        let holds = search.first_stance(&self.physique, centre);
        let holds = holds.ok_or(Error::BadInput {
            problem: "there are not enough holds near the body to start on",
        })?;
        self.grips
            .iter_mut()
            .zip(holds)
            .for_each(|(grip, index)| *grip = Grip { index, hold: wall.holds[index] });
        self.begin();
        Ok(())
    }

    pub(crate) fn begin(&mut self) {
        self.stamp.mark_replaced();
        self.planner.forget();
        (self.state, self.solver.is_warm) = (State::Planning(None), false);
    }

    /// Leaves the wall. Until it starts again, it leaves the pose alone.
    pub fn let_go(&mut self) {
        self.stamp.mark_replaced();
        (self.state, self.solver.is_warm) = (State::Off, false);
    }

    /// Sets where it is making for. A move that has begun is finished first. A direction within 30° of the
    /// present one, or a point within a fifth of a limb, is taken for the same.
    pub fn set_heading(&mut self, heading: Heading) {
        if self.planner.set_heading(heading, self.solver.unit()) {
            self.stamp.mark_changed();
            if matches!(self.state, State::Resting(..) | State::Planning(_)) {
                self.state = State::Planning(None);
            }
        }
    }

    /// Sets how long a move takes, from 0.1 to 60. The default is 0.9.
    pub fn set_seconds_per_move(&mut self, seconds: T) {
        self.seconds = non_negative(seconds).widen().clamp(0.1, 60.0);
    }

    /// Blends the result with the animated pose: 0 leaves that alone, and 1 is the default.
    pub fn set_weight(&mut self, weight: T) {
        self.weight = share(weight).widen();
    }

    /// Begins a move of the game's own choice, if the body can make it. Unlike the climber's own, it may
    /// cross the limbs.
    ///
    /// # Errors
    /// Why not. Nothing has changed then.
    pub fn make_move(&mut self, wall: &Wall, step: Move) -> Result<(), Refusal<T>> {
        self.can_move(wall, step)?;
        self.stamp.mark_replaced();
        self.planner.forget();
        let to = Grip { index: step.hold, hold: wall.holds[step.hold] };
        self.state = State::Moving(Passage { limb: step.limb, to, done: 0.0 }, false);
        Ok(())
    }

    /// Whether [`make_move`](Self::make_move) would. It tries the whole way there, and so is stricter than
    /// [`can_reach`](Self::can_reach) and several times slower.
    ///
    /// # Errors
    /// Why not.
    pub fn can_move(&mut self, wall: &Wall, step: Move) -> Result<(), Refusal<T>> {
        match self.state {
            State::Moving(..) => return Err(Refusal::Busy),
            _ if !self.solver.is_warm || !wall.is_usable() => return Err(Refusal::Off),
            _ => {}
        }
        let suits = |hold: &&Hold| {
            self.physique.limbs.get(step.limb).is_some_and(|it| hold.takes[usize::from(it.is_hand)])
        };
        let hold = *wall.hold(step.hold).filter(suits).ok_or(Refusal::Unsuitable)?;
        if self.grips.iter().any(|grip| grip.index == step.hold) {
            return Err(Refusal::Taken);
        }
        self.stamp.mark_changed();
        let goal = BodyGoal::reach::<T>(narrow(hold.position));
        if let Some(miss) = self.planner.miss(&mut self.solver, step.limb, goal) {
            return Err(Refusal::OutOfReach(miss));
        }
        let Self { solver, physique, grips, seconds, planner, .. } = self;
        let site = Site { wall, unit: solver.unit() };
        let miss =
            planner.vet(&mut Scene { solver, physique, site, grips, seconds: *seconds }, step);
        miss.map_or(Ok(()), |miss| Err(Refusal::OutOfReach(miss)))
    }

    /// Whether a limb could get to a point from the last frame's pose, while the others keep their holds.
    /// The search runs in `scratch`, and leaves the climber as it is.
    ///
    /// # Errors
    /// Why not.
    pub fn can_reach<'a>(
        &self,
        limb: usize,
        point: impl Into<Point3<T>>,
        scratch: &'a mut ReachScratch,
    ) -> Result<Reached<'a, T>, Miss<T>> {
        scratch.ask(&self.solver, limb, BodyGoal::reach(point))
    }

    /// Adjusts this frame's animated `pose`, `dt` seconds after the last, and reports on each limb. Give
    /// it a newly animated pose each time, and not its own last result. The rest pose will do.
    ///
    /// If the pose or the wall is not finite, the pose is left alone, and the climb waits.
    pub fn update(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        wall: &Wall,
        dt: T,
    ) -> &[Report<T>] {
        offer_to_tap!(self, pose, (wall, dt));
        self.run(pose, wall, dt);
        &self.reports
    }

    pub(crate) fn run(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), wall: &Wall, dt: T) {
        self.stamp.mark_replaced();
        let read = match self.state {
            State::Off => Err((Flaw::NoHold, self.joints[0])),
            _ if !wall.is_usable() => Err((Flaw::Wall, self.joints[0])),
            _ => self.solver.read(pose),
        };
        if let Err((flaw, joint)) = read {
            return self.reports.fill(Report::invalid(flaw, joint));
        }
        let (site, dt) = (Site { wall, unit: self.solver.unit() }, share(dt).widen());
        self.grips.iter_mut().for_each(|grip| grip.follow(site));
        if let State::Moving(passage, _) = &mut self.state {
            passage.to.follow(site);
            passage.done += dt / self.seconds;
        }
        let passage = self.passage();
        let place = steer(&mut self.solver, &self.physique, site, &self.grips, passage);
        if !self.solver.is_warm {
            self.solver.start_at(place);
        }
        self.solver.run(dt);
        self.solver.write(pose, self.weight);
        self.reports
            .iter_mut()
            .enumerate()
            .for_each(|(limb, report)| *report = self.solver.report(limb));
        self.decide(site, dt);
    }

    pub(crate) fn passage(&self) -> Option<Passage> {
        let State::Moving(passage, _) = self.state else { return None };
        Some(passage)
    }

    /// The hold that each limb has. One that is on its way has none, nor has one whose hold has gone or has
    /// been pulled out of its reach. It never falls by itself.
    pub fn holds(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.grips.iter().enumerate().map(|(limb, grip)| match self.state {
            State::Off => None,
            State::Moving(it, is_going_back)
                if it.limb == limb && (it.has_let_go() || is_going_back) =>
            {
                None
            }
            _ => (!grip.is_lost()).then_some(grip.index),
        })
    }

    /// The move that is under way, from when the weight starts to shift.
    pub fn present_move(&self) -> Option<Move> {
        self.passage().map(|it| Move { limb: it.limb, hold: it.to.index })
    }

    /// Why it is resting, if it is. It goes on by itself when its heading or the wall changes.
    pub fn rest(&self) -> Option<Rest<T>> {
        match self.state {
            State::Off => Some(Rest::Off),
            State::Resting(rest, ..) => Some(rest),
            State::Planning(rest) => rest,
            State::Moving(..) => None,
        }
    }

    /// Of the last result before the blend, in model space: what a camera or a capsule should follow.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> Point3<T> {
        narrow(self.solver.centre_of_mass())
    }
}
