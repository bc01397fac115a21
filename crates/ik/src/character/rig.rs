//! What every character of one skeleton shares.

use alloc::{sync::Arc, vec::Vec};

use nalgebra::Vector3;

use super::{
    Character, CharacterReport, Detail, Effector,
    arm::Shoulder,
    fade::{self, Fade},
    frame::{Frame, Placed},
    model_cache::ModelCache,
    section::Section,
    state::{Part, Status},
    trunk::Attention,
    upper_body::{Chain, UpperBody},
};
use crate::{
    AnyGoal, AnySolver, Body, BodyHints, Error, LocalPose, Real, Skeleton, SolverKind, SolverSpec,
    Tracker,
    feet::{Motion, Planter, PlanterState, Trouble},
    ground::Ground,
    rig::tap::StateStamp,
};

/// A frame that is longer than this many seconds is a cut.
const LONGEST_FRAME: f64 = 0.3;

/// A first frame or a cut counts as this long, so that everything has settled.
pub(super) const SETTLED: f64 = 100.0;

/// A skeleton's body, with a solver for each of its parts. See the [module](super).
///
/// It keeps nothing of one character from frame to frame, so one serves them all. Clone it for each thread. It obeys
/// the skeleton's own limits, and needs none. After set-up it never allocates.
#[derive(Clone, Debug)]
pub struct CharacterRig<T: Real = f32> {
    pub(super) skeleton: Arc<Skeleton<T>>,
    body: Arc<Body<T>>,
    pub(super) planter: Option<Planter<T>>,
    pub(super) upper: UpperBody<T>,
    pub(super) cache: ModelCache<T>,
}

/// A chain that was [added](CharacterRig::add_chain) to a rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChainId(pub(super) usize);

impl<T: Real> CharacterRig<T> {
    /// Finds the body in a skeleton's rest pose. A file's skin and clips give a surer one, for [`new`](Self::new).
    ///
    /// # Errors
    /// As for `new`.
    pub fn detect(skeleton: &Skeleton<T>) -> Result<Self, Error> {
        Self::new(skeleton, &Body::detect(skeleton, &skeleton.rest_pose(), &BodyHints::new())?)
    }

    /// A rig with whatever parts the body has.
    ///
    /// # Errors
    /// If the body is not of this skeleton, or has legs that a [`Planter`] refuses.
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let planter = (!body.legs().is_empty()).then(|| Planter::new(skeleton, body));
        Self::with_planter(skeleton, body, planter.transpose()?)
    }

    /// The same with a planter of your own for this skeleton, or with none.
    ///
    /// # Errors
    /// If the body is not of this skeleton.
    pub fn with_planter(
        skeleton: &Skeleton<T>,
        body: &Body<T>,
        planter: Option<Planter<T>>,
    ) -> Result<Self, Error> {
        if body.pose().len() != skeleton.joints().len() {
            return Err(Error::BadInput { problem: "the body was detected on another skeleton" });
        }
        Ok(Self {
            planter,
            upper: UpperBody::new(skeleton, body)?,
            cache: ModelCache::new(skeleton),
            skeleton: skeleton.clone().into(),
            body: body.clone().into(),
        })
    }

    /// The body that it moves.
    pub fn body(&self) -> &Body<T> {
        &self.body
    }

    /// Its planter, if it has legs. A clip's [`Gait`](crate::feet::Gait) is made with that.
    pub fn planter(&self) -> Option<&Planter<T>> {
        self.planter.as_ref()
    }

    /// The same, to change its settings.
    pub fn planter_mut(&mut self) -> Option<&mut Planter<T>> {
        self.planter.as_mut()
    }

    /// The last joint of the spine that carries arms and no legs. A hand's target on that moves with the shoulders.
    pub fn chest(&self) -> Option<usize> {
        self.upper.trunk.chest
    }

    /// The joints that turn as eyes. By default they are those below the head that are named so.
    pub fn eyes(&self) -> impl Iterator<Item = usize> {
        self.upper.trunk.eyes()
    }

    /// Replaces those. Each should look along the body's forward in the body's pose.
    ///
    /// # Errors
    /// If the skeleton lacks one.
    pub fn set_eyes(&mut self, eyes: &[usize]) -> Result<(), Error> {
        eyes.iter().try_for_each(|&eye| self.skeleton.check(eye))?;
        self.upper.trunk.set_eyes(&self.skeleton, &self.body, eyes.iter().copied());
        Ok(())
    }

    /// Adds a chain of the game's own, such as a tail, with any solver that goes to a point. It takes a target for each
    /// of the `tips`. A character that was made before it needs a [`refit`](Self::refit).
    ///
    /// # Errors
    /// Those of [`AnySolver::new`], and if the solver is one that [aims](Self::add_aim).
    pub fn add_chain(&mut self, spec: &SolverSpec) -> Result<ChainId, Error> {
        if spec.kind == SolverKind::Aim {
            return Err(Error::BadInput {
                problem: "a chain that aims needs an axis, so add it with `add_aim`",
            });
        }
        self.add(spec, None)
    }

    /// Adds a chain that points an `axis` of its tip at its target, as a turret does.
    ///
    /// # Errors
    /// Those of [`Aim::new`](crate::Aim::new).
    pub fn add_aim(
        &mut self,
        root: usize,
        tip: usize,
        axis: impl Into<Vector3<T>>,
    ) -> Result<ChainId, Error> {
        self.add(&SolverSpec::new(SolverKind::Aim, root, &[tip]), Some(axis.into()))
    }

    fn add(&mut self, spec: &SolverSpec, aim: Option<Vector3<T>>) -> Result<ChainId, Error> {
        let (solver, tip) = (AnySolver::new(&self.skeleton, spec)?, spec.tips[0]);
        let at = |joint| Placed::new(&self.skeleton, self.body.pose(), Some(joint)).position();
        let path = self.skeleton.path(spec.root, tip).unwrap_or(alloc::vec![spec.root, tip]);
        let length = path.windows(2).map(|bone| (at(bone[1]) - at(bone[0])).length()).sum();
        self.upper.chains.push(Chain {
            solver,
            tip,
            length,
            aim,
            goals: alloc::vec![AnyGoal::default(); spec.tips.len()],
        });
        Ok(ChainId(self.upper.arms.len() + self.upper.chains.len() - 1))
    }

    /// Adds a chain that lies along a curve through so many `points`, as a [`Spline`](crate::Spline) does.
    ///
    /// # Errors
    /// Those of [`Spline::new`](crate::Spline::new).
    pub fn add_spline(&mut self, root: usize, tip: usize, points: usize) -> Result<ChainId, Error> {
        let tips = alloc::vec![tip; points.min(crate::solver::MOST_TIPS + 1)];
        self.add_chain(&SolverSpec { tips, ..SolverSpec::new(SolverKind::Spline, root, &[]) })
    }

    /// The solver of a chain, to change its settings.
    pub fn solver_mut(&mut self, ChainId(index): ChainId) -> Option<&mut AnySolver<T>> {
        Some(&mut self.upper.chains.get_mut(index.checked_sub(self.upper.arms.len())?)?.solver)
    }

    /// A new character, which plants its feet and has no other goal.
    pub fn character(&self) -> Character<T> {
        let arms =
            self.upper.arms.iter().map(|it| {
                (Effector::new(1, it.solver.tracker()), it.limb.end(), Some(it.limb.side()))
            });
        let chains = self
            .upper
            .chains
            .iter()
            .map(|it| (Effector::new(it.goals.len(), it.solver.tracker()), it.tip, None));
        let part =
            |(effector, tip, side)| (effector, Part { tip, side, shoulder: Shoulder::new() });
        let (mut effectors, parts): (Vec<_>, _) = arms.chain(chains).map(part).unzip();
        effectors.push(Effector::new(1, Tracker::default()));
        let status = Status {
            detail: Detail::Full,
            plants_feet: true,
            has_begun: false,
            is_refused: false,
            feet: Fade::default(),
            help: Fade::default(),
            stamp: StateStamp::default(),
            upright: self.planter.as_ref().map(|it| it.legs.upright),
            attention: Attention::new(),
            trouble: None,
        };
        let feet = PlanterState::new(self.leg_count());
        let sections = [&self.upper.trunk.back, &self.upper.trunk.neck].map(Section::memory);
        Character { status, feet, effectors, parts, sections }
    }

    /// Gives one of its characters the chains that have been added since that was made. All else goes on as it was.
    pub fn refit(&self, character: &mut Character<T>) {
        let (mut new, known) = (self.character(), character.parts.len());
        if known < new.parts.len() {
            character.effectors.splice(known.., new.effectors.drain(known..));
            character.parts.extend(new.parts.drain(known..));
        }
    }

    fn leg_count(&self) -> usize {
        self.planter.as_ref().map_or(0, |it| it.state.feet.len())
    }

    /// Adjusts this frame's animated `pose` for all that `character` has been asked for. Give it a newly animated pose
    /// each time, and not its own last result.
    ///
    /// `motion` and `ground` are as for [`Planter::update`], and the motion's weight is for the feet alone. Where no
    /// feet are planted, `()` will do as the ground. If the pose is too short, the motion is not finite or the character
    /// is of another rig, the pose is left alone and the report has a [trouble](CharacterReport::trouble).
    pub fn update<'a>(
        &mut self,
        character: &'a mut Character<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        ground: impl Ground,
    ) -> CharacterReport<'a, T> {
        if let Some(dt) = self.begin(character, pose.joint_count(), &motion) {
            self.plant(character, pose, (motion, dt, true), ground);
            let frame =
                &mut Frame::new((&self.skeleton, &mut self.cache), pose, motion.placement, dt);
            self.upper.pose(character, frame, true);
        }
        character.report()
    }

    /// Gives the seconds that a frame counts as, unless it is refused.
    pub(super) fn begin(
        &self,
        character: &mut Character<T>,
        joint_count: usize,
        motion: &Motion,
    ) -> Option<f64> {
        character.status.trouble = self.trouble(character, joint_count, motion);
        let (status, dt) = (&mut character.status, f64::from(motion.dt).max(0.0));
        status.is_refused = status.trouble.is_some();
        (!status.is_refused).then(|| {
            if core::mem::replace(&mut status.has_begun, true) && dt <= LONGEST_FRAME {
                dt
            } else {
                SETTLED
            }
        })
    }

    fn trouble(
        &self,
        character: &Character<T>,
        joint_count: usize,
        motion: &Motion,
    ) -> Option<Trouble> {
        let arms = self.upper.arms.iter().map(|it| (it.limb.end(), 1));
        let own = arms.chain(self.upper.chains.iter().map(|it| (it.tip, it.goals.len())));
        let parts = character
            .parts
            .iter()
            .zip(&character.effectors)
            .map(|(part, it)| (part.tip, it.reports.len()));
        if !own.eq(parts) || character.feet.feet.len() != self.leg_count() {
            Some(Trouble::Character)
        } else if joint_count < self.skeleton.joints().len() {
            Some(Trouble::Pose)
        } else {
            (!motion.is_finite()).then_some(Trouble::Motion)
        }
    }

    pub(super) fn plant(
        &mut self,
        Character { status, feet, .. }: &mut Character<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        (motion, dt, is_needed): (Motion, f64, bool),
        ground: impl Ground,
    ) {
        let Some(planter) = &mut self.planter else { return };
        let is_on = is_needed && status.plants_feet && status.detail >= Detail::Medium;
        let weight = status.feet.advance(is_on, dt, fade::SECONDS) as f32;
        if dt == SETTLED || status.feet.is_off() {
            status.stamp.mark_replaced();
            feet.reset();
        }
        if !status.feet.is_off() {
            let motion = motion.weight(motion.weight * weight);
            status.trouble = planter.update_with((feet, &mut status.stamp), pose, motion, ground);
        }
    }
}
