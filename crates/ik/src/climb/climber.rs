//! The climber's face to a game.

use alloc::{sync::Arc, vec, vec::Vec};

use nalgebra::{Point3, Vector3};

use super::{
    Contact, Crag, Heading, Move, Rest,
    carriage::Carriage,
    grip::On,
    heading::Aim,
    inertia::Inertia,
    mover::Mover,
    moves::{Moves, Pace},
    physique::{Physique, knuckle},
    progress::{Phase, Progress},
    route::Planner,
};
use crate::{
    Body, Error, Limit, LocalPose, Placement, Real, Report, Skeleton, SolverKind, SolverSpec,
    body::Proxied,
    rig::tap::{Origin, StateStamp, offer_to_tap},
    solver::settings::{non_negative, share},
    whole_body::{
        Rotation, narrow,
        solver::{BodySolver, JointSpring},
        widen,
    },
};

const MOST_LIMBS: usize = 64;

/// Takes one character up, down and across a [`Crag`] or a [`Wall`](super::Wall). See the [module](super).
///
/// It moves the root, the spine, the head, the limbs and the fingers, within their limits. Other joints keep their
/// pose. After set-up it never allocates.
#[derive(Clone, Debug)]
pub struct Climber<T: Real = f32> {
    pub(super) physique: Arc<Physique>,
    pub(super) joints: Vec<usize>,
    pub(crate) heading: Heading,
    /// Its speed is in the crag's units.
    pub(crate) pace: Pace,
    pub(crate) gets_off: bool,
    pub(crate) weight: f64,

    pub(crate) body: Mover,
    pub(crate) planner: Planner,
    pub(crate) inertia: Inertia,
    pub(crate) carriage: Carriage,
    pub(crate) progress: Progress,
    /// How far each limb's fingers are closed.
    pub(crate) closures: Vec<f64>,
    pub(crate) rest: Option<Rest<T>>,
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
            .flat_map(|limb| limb.links.iter().zip([(0.12, 0.35), (0.15, 0.85), (0.3, 0.35)]))
        {
            // A T-pose is no guide to how a limb should bend on a wall. The middle of its range is.
            let is_animated =
                !physique.is_upright || !solver.chain.links[link].freedom.is_limited();
            solver.joint_springs[link] =
                JointSpring { core: Rotation::identity(), stiffness, margin, is_animated };
        }
        // Toes and knuckles keep their pose, and leave it to the limb to get them clear of the rock.
        for limb in &physique.limbs {
            solver
                .chain
                .subtree(limb.links[2])
                .skip(1)
                .for_each(|link| solver.joint_springs[link].stiffness = 2.0);
        }
        // The length of a limb is needed before the first frame.
        _ = solver.read(body.pose());
        let body = Mover { solver, moves: Moves::new(limbs.len()), bearing: Default::default() };
        Ok(Self {
            physique: Arc::new(physique),
            joints: limbs.into(),
            heading: Heading::default(),
            pace: Pace { seconds: 0.8, speed: None },
            gets_off: true,
            weight: 1.0,
            planner: Planner::new(&body),
            inertia: Inertia::new(body.solver.chain.links.len()),
            body,
            carriage: Carriage::default(),
            progress: Progress::default(),
            closures: vec![0.0; limbs.len()],
            rest: Some(Rest::Off),
            reports: vec![Report::default(); limbs.len()],
            origin,
            stamp: StateStamp::default(),
        })
    }

    /// The joint by which each limb takes holds.
    pub fn limbs(&self) -> &[usize] {
        &self.joints
    }

    /// Says where the character is in the world. Do that before it gets on a [`Crag`], and while it drops off one. From when
    /// it gets on until it is off, the climber decides, and this does nothing.
    pub fn set_placement(&mut self, placement: Placement) {
        if !self.is_on() && self.carriage.given.replace(placement) != Some(placement) {
            self.stamp.mark_changed();
        }
    }

    /// Says that `shift` has been added to every world position, as when a large world moves its origin.
    pub fn shift_origin(&mut self, shift: impl Into<Vector3<f64>>) {
        let shift = widen(shift.into());
        self.stamp.mark_replaced();
        self.carriage.shift_origin(shift);
        for aim in [&mut self.heading.0, &mut self.progress.aim] {
            if let Aim::Point(point) = aim {
                *point += shift;
            }
        }
    }

    /// Where to draw the last pose. On a [`Crag`] it goes along with the body, and a biped's stays upright.
    pub fn placement(&self) -> Placement {
        self.carriage.given.unwrap_or_else(|| self.carriage.in_world(self.carriage.shown))
    }

    /// Where the animated pose stands, and whether any of it shows or is about to.
    pub(crate) fn standing_placement(&self) -> (Placement, bool) {
        let is_hidden =
            self.is_on() && self.progress.fade == 1.0 && self.body.posture().standing < 0.2;
        (self.carriage.in_world(self.carriage.standing), !is_hidden)
    }

    /// Whether it leaves the pose alone.
    pub(crate) fn is_off(&self) -> bool {
        self.progress.phase == Phase::Off
    }

    /// Whether it is on the rock, or on its way on or off by itself. It then decides its own placement.
    pub fn is_on(&self) -> bool {
        matches!(self.progress.phase, Phase::Climbing | Phase::Leaving)
    }

    /// Sets where it is making for. The moves that have begun are finished first. A direction within 30° of the one that it
    /// set off in, or a point within a fifth of a limb, steers it but does not rouse it from a rest.
    pub fn set_heading(&mut self, heading: Heading) {
        let limb = self.body.solver.unit() * self.carriage.space.scale.x.abs();
        if !self.progress.aim.is_like(heading.0, limb) {
            self.stamp.mark_changed();
            (self.heading, self.progress.aim) = (heading, heading.0);
            self.planner.forget();
            if self.progress.phase == Phase::Climbing && self.progress.fade > 0.0 {
                self.body.moves.waiting.clear();
                self.rest = None;
            }
        } else if self.rest.is_none() {
            self.heading = heading;
        }
    }

    /// Sets how long a move of half a limb takes where there is no speed, from 0.1 to 60. The default is 0.8.
    pub fn set_seconds_per_move(&mut self, seconds: T) {
        self.pace.seconds = non_negative(seconds).widen().clamp(0.1, 60.0);
    }

    /// Sets how far the body should go in a second, as far as the holds allow. It then keeps moving, and a hand may move
    /// together with the opposite foot. With none, the default, one limb moves at a time.
    pub fn set_speed(&mut self, speed: Option<T>) {
        self.pace.speed = speed.map(T::widen).filter(|it| it.is_normal() && *it > 0.0);
    }

    /// Sets whether a biped gets off a [`Crag`] by itself: over the lip when it heads up to a top, and onto the ground when
    /// it heads down to that. By default it does.
    pub fn set_gets_off(&mut self, gets_off: bool) {
        self.gets_off = gets_off;
    }

    /// Blends the result with the animated pose: 0 leaves that alone, and 1 is the default.
    pub fn set_weight(&mut self, weight: T) {
        self.weight = share(weight).widen();
    }

    /// Adjusts this frame's animated `pose`, `dt` seconds after the last, and reports on each limb. Give
    /// it a newly animated pose each time, and not its own last result. The rest pose will do.
    ///
    /// If the pose or the wall is not finite, the pose is left alone, and the climb waits.
    pub fn update<'a>(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        crag: impl Into<Crag<'a>>,
        dt: T,
    ) -> &[Report<T>] {
        let crag = crag.into();
        offer_to_tap!(self, pose, (crag, dt));
        self.run(pose, crag, dt);
        &self.reports
    }

    /// What each limb is doing.
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = Contact> {
        self.body.moves.limbs.iter().map(|limb| match limb.on() {
            _ if !self.is_on() => Contact::Free,
            On::Hold(index, _) => Contact::Hold(index),
            On::Rock | On::Floor => Contact::Rock,
            On::Nothing if limb.goal().is_held() => Contact::Moving,
            On::Nothing => Contact::Free,
        })
    }

    /// The hold that each limb has. One that is on its way or on bare rock has none, nor has one whose hold has gone or has
    /// been pulled out of its reach. It never falls by itself.
    pub fn holds(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.contacts().map(|it| if let Contact::Hold(index) = it { Some(index) } else { None })
    }

    /// The move to a hold that is under way, from when the weight starts to shift. Of several, it is the one that began first.
    pub fn present_move(&self) -> Option<Move> {
        let flights =
            self.body.moves.flights().filter(|it| self.is_on() && it.step.to.hold().is_some());
        let step = flights.max_by(|a, b| a.elapsed.total_cmp(&b.elapsed))?.step;
        Some(Move { limb: step.limb, hold: step.to.hold()? })
    }

    /// Why it is resting, if it is. It goes on by itself when its heading or the rock changes.
    pub fn rest(&self) -> Option<Rest<T>> {
        self.rest
    }

    /// That of the last result before the blend, in model space. On a wall, it is what a camera or a capsule should follow.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> Point3<T> {
        narrow(self.carriage.shown.undo(self.body.solver.centre_of_mass()))
    }
}
