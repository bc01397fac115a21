//! The planter's face to a game.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::mem::swap;

use nalgebra::Vector3;

use super::{
    FootReport, Motion, PlanterSettings, PlanterState, Trouble,
    frame::{Context, Frame},
    legs::Legs,
    space::Platforms,
};
use crate::{
    Body, Error, LocalPose, Placement, Real, Skeleton,
    body::Proxied,
    ground::{Ground, Hit, Probe},
    rig::tap::{StateStamp, offer_to_tap},
};

/// Puts one character's feet on the ground, frame after frame. See the [module](super).
///
/// It moves the pelvis, bends the spine, and rotates each leg's hip, knee, ankle and toe, within their
/// limits. A loose foot goes with its leg. Other joints keep their pose. After set-up it never allocates.
///
/// A clone shares what depends only on the skeleton, so make one planter and clone it for a crowd.
#[derive(Clone, Debug)]
pub struct Planter<T: Real = f32> {
    pub(crate) legs: Arc<Legs<T>>,
    pub(crate) settings: PlanterSettings,
    pub(crate) state: PlanterState,
    frame: Frame,
    proxy: Option<Box<Proxied<T>>>,
    pub(crate) stamp: StateStamp,
    /// An `ask` cannot tell whether its pose is tapped, so this is kept from the first tapped `answer` on.
    pub(crate) before_ask: Option<Box<BeforeAsk>>,
}

/// The planter as it was before an `ask`, and where the game said in that call that its platforms were.
#[derive(Clone, Debug)]
pub(crate) struct BeforeAsk {
    pub stamp: StateStamp,
    pub state: PlanterState,
    pub platforms: Vec<(u64, Option<Placement>)>,
}

/// Whether a call is a whole `update`, or only its second half.
pub(crate) enum Call {
    Update,
    Answer,
}

/// A batch's hits and its platforms, as a ground.
struct Batch<H, F>(H, F);

impl<H: Iterator<Item = Option<Hit>>, F: FnMut(u64) -> Option<Placement>> Ground for Batch<H, F> {
    fn probe(&mut self, _: &Probe) -> Option<Hit> {
        self.0.next().flatten()
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        self.1(id)
    }
}

impl<T: Real> Planter<T> {
    /// A planter for all the legs of a body, which also says which way is up.
    ///
    /// # Errors
    /// If the body is not of this skeleton, has no legs, or has no joint that they all hang from.
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let legs = Legs::new(skeleton, body)?;
        let mut settings = PlanterSettings::default();
        settings.foot_width = legs.foot_width().unwrap_or(settings.foot_width);
        Ok(Self {
            settings,
            proxy: legs.proxy.clone(),
            state: PlanterState::new(legs.each.len()),
            frame: Frame::new(&legs),
            legs: Arc::new(legs),
            stamp: StateStamp::default(),
            before_ask: None,
        })
    }

    /// The legs' mean length from hip to knee to ankle, in model units. All of the planter's own
    /// distances are shares of it.
    pub fn leg_length(&self) -> f64 {
        self.legs.upright.leg
    }

    /// The height of the clip's floor along the body's up, in model space. The placement should put that on the ground.
    pub fn floor(&self) -> f64 {
        f64::from(self.legs.floor) * self.legs.upright.leg
    }

    /// Its settings.
    pub fn settings(&self) -> PlanterSettings {
        self.settings
    }

    /// Changes its settings, which may be done between any two frames. Each is brought into its usable range.
    pub fn set_settings(&mut self, settings: PlanterSettings) {
        self.settings = settings.usable();
    }

    /// Sets [`PlanterSettings::lean`] alone.
    pub fn set_lean(&mut self, lean: f32) {
        self.set_settings(PlanterSettings { lean, ..self.settings });
    }

    /// Adjusts this frame's animated `pose`. Give it a newly animated pose each time, and not its own
    /// last result. Says what was wrong with the input, if anything.
    ///
    /// `ground` is usually `&mut` something. To share one among threads, implement [`Ground`] for `&` it.
    #[must_use = "a trouble means that the feet were not planted as asked"]
    pub fn update(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        ground: impl Ground,
    ) -> Option<Trouble> {
        offer_to_tap!(self, pose, (Call::Update, motion, ground));
        self.plant(pose, motion, ground)
    }

    #[inline]
    pub(crate) fn plant(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        mut ground: impl Ground,
    ) -> Option<Trouble> {
        self.begin(pose, &motion, &mut |id| ground.platform(id));
        self.take_answers(pose, motion, ground)
    }

    #[inline]
    pub(crate) fn take_answers(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        mut ground: impl Ground,
    ) -> Option<Trouble> {
        let Self { legs, settings, state, frame, proxy, .. } = self;
        let (motion, misfit) = motion.usable(legs);
        if !motion.is_finite() || !frame.is_for(&motion) || pose.joint_count() < legs.rest.len() {
            frame.trouble.get_or_insert(Trouble::NotAsked);
        }
        let context = &Context { legs, settings, motion: &motion };
        let Some(proxy) = proxy else {
            return frame.answer(state, pose, context, &mut ground).or(misfit);
        };
        let trouble = frame.answer(state, proxy.read(pose), context, &mut ground);
        if trouble.is_none() {
            proxy.write(pose);
        }
        trouble.or(misfit)
    }

    /// The most probes that one frame can ask for, to size a batch by. A usual frame asks for very few.
    pub fn most_probes(&self) -> usize {
        self.frame.most_probes()
    }

    /// The first half of [`update`](Self::update), for a game that casts its rays in a batch. It lists
    /// all of this frame's probes. `platforms` is as [`Ground::platform`].
    pub fn ask<P: LocalPose<T> + ?Sized, F: FnMut(u64) -> Option<Placement>>(
        &mut self,
        pose: &P,
        motion: Motion,
        mut platforms: F,
    ) -> impl Iterator<Item = Probe> + use<'_, T, P, F> {
        self.drop_unanswered();
        let mut before = self.before_ask.take();
        if let Some(before) = &mut before {
            before.stamp = self.stamp;
            before.state.clone_from(&self.state);
            before.platforms.clear();
        }
        self.begin(pose, &motion, &mut |id| {
            let placement = platforms(id);
            before.iter_mut().for_each(|before| before.platforms.push((id, placement)));
            placement
        });
        self.before_ask = before;
        self.frame.probes()
    }

    /// The second half. It takes the same pose and motion as [`ask`](Self::ask) did, and an answer to
    /// each probe, in order. The result is that of [`update`](Self::update), bit for bit.
    #[must_use = "a trouble means that the feet were not planted as asked"]
    pub fn answer(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        hits: impl IntoIterator<Item = Option<Hit>, IntoIter: ExactSizeIterator>,
        platforms: impl FnMut(u64) -> Option<Placement>,
    ) -> Option<Trouble> {
        let hits = hits.into_iter();
        if self.frame.trouble.is_none() && hits.len() != self.frame.probes().count() {
            self.frame.trouble = Some(Trouble::Answers);
        }
        offer_to_tap!(self, pose, (Call::Answer, motion, Batch(hits, platforms)));
        self.before_ask = None;
        self.take_answers(pose, motion, Batch(hits, platforms))
    }

    /// Each foot, in the order of the [body's legs](Body::legs).
    pub fn feet(&self) -> impl ExactSizeIterator<Item = FootReport<'_>> {
        self.state.reports(self.legs.upright)
    }

    /// Whether it keeps its [`candidates`](Self::candidates). That is off by default, since it allocates.
    pub fn set_explains(&mut self, explains: bool) {
        self.frame.candidates = explains.then(Default::default);
    }

    /// The footholds that it weighed when it last planned each foot's step. On a plane there is only the one that it took.
    pub fn candidates(&self) -> &[crate::debug::Candidate] {
        self.frame.candidates.as_deref().unwrap_or_default()
    }

    /// Whether the character is on the ground. If not, the planter has faded out, or is fading.
    pub fn is_grounded(&self) -> bool {
        self.state.is_grounded()
    }

    /// The share of its usual speed at which the character should cross the ground just ahead: 1 on
    /// the level, and about a half on stairs. Keep the clip's rate, and the stride shortens to suit.
    pub fn suggested_speed(&self) -> f32 {
        self.state.suggested_speed()
    }

    /// Forgets everything, so that the next frame is taken as it comes. Call it after a teleport. It
    /// happens by itself after a frame of over 0.3 s, a move of over half a leg plus 12 legs a second, or a
    /// snap up or down by more than a step.
    pub fn reset(&mut self) {
        self.stamp.mark_replaced();
        self.state.reset();
        self.frame.trouble = Some(Trouble::NotAsked);
    }

    /// Says that `shift` has been added to every world position, as when a large world moves its
    /// origin. Locks and plans are kept.
    pub fn shift_origin(&mut self, shift: impl Into<Vector3<f64>>) {
        self.stamp.mark_replaced();
        self.state.shift_origin(shift);
    }

    /// All that it remembers between frames. Clone it to roll back to later.
    pub fn state(&self) -> &PlanterState {
        &self.state
    }

    /// Goes back to a [`state`](Self::state). The same frames then give the same poses, bit for bit. A
    /// state with another number of legs is a [`reset`](Self::reset).
    pub fn restore(&mut self, state: &PlanterState) {
        self.reset();
        if state.feet.len() == self.state.feet.len() {
            self.state.clone_from(state);
        }
    }

    /// As [`update`](Self::update), for a character whose state is kept elsewhere.
    pub(crate) fn update_with(
        &mut self,
        (state, stamp): (&mut PlanterState, &mut StateStamp),
        pose: &mut (impl LocalPose<T> + ?Sized),
        motion: Motion,
        ground: impl Ground,
    ) -> Option<Trouble> {
        self.drop_unanswered();
        let mut exchange = |own: &mut Self| {
            swap(&mut own.state, state);
            swap(&mut own.stamp, stamp);
        };
        exchange(self);
        let trouble = self.update(pose, motion, ground);
        exchange(self);
        trouble
    }

    /// A plan that was never answered has holes in it.
    #[inline]
    pub(crate) fn drop_unanswered(&mut self) {
        if self.frame.trouble.is_none() {
            self.reset();
        }
    }

    #[inline]
    pub(crate) fn begin(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
        motion: &Motion,
        platforms: Platforms,
    ) {
        self.drop_unanswered();
        self.stamp.mark_replaced();
        let (legs, settings, motion) = (&*self.legs, &self.settings, &motion.usable(&self.legs).0);
        let context = &Context { legs, settings, motion };
        match &mut self.proxy {
            Some(proxy) => self.frame.ask(&mut self.state, proxy.read(pose), context, platforms),
            None => self.frame.ask(&mut self.state, pose, context, platforms),
        }
    }
}
