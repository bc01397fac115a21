//! A planter's frames and state, as a recording has them.

use alloc::{boxed::Box, vec::Vec};
use core::mem;

use super::{
    Gait, Motion, Planter, PlanterState, Trouble,
    foot::{Foot, MOST_PRINTS},
    space::Supports,
    state::BodyState,
};
use crate::{
    LocalPose, Placement, Real,
    ground::{Ground, Hit, Probe},
    record::{
        Memo, Tap,
        format::{self, Event, append, vector},
    },
};

/// What a planter keeps for a recorder.
#[derive(Clone, Debug, Default)]
pub(super) struct Journal {
    pub memo: Memo,
    /// There from the first recorded `answer` on, since an `ask` cannot tell whether it is recorded.
    asking: Option<Box<Asking>>,
}

/// The planter as it was before an `ask`, and what the game told it in that.
#[derive(Clone, Debug)]
struct Asking {
    memo: Memo,
    state: PlanterState,
    events: Vec<u8>,
}

struct Logged<'a, G>(G, &'a mut Vec<u8>);

impl<G: Ground> Ground for Logged<'_, G> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let hit = self.0.probe(probe);
        append(self.1, &Event::Probe(probe.into(), hit.map(Into::into)));
        hit
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        logged(id, self.0.platform(id), self.1)
    }
}

fn logged(id: u64, placement: Option<Placement>, events: &mut Vec<u8>) -> Option<Placement> {
    append(events, &Event::Platform(id, placement.map(Into::into)));
    placement
}

impl<T: Real> Planter<T> {
    pub(super) fn update_recorded<P: LocalPose<T> + ?Sized>(
        &mut self,
        pose: &mut P,
        motion: Motion,
        ground: impl Ground,
    ) -> Option<Trouble> {
        self.drop_unanswered();
        if let Some(tap) = pose.tap() {
            self.begin_call(tap, &motion, self.journal.memo, &self.state);
        }
        self.log(pose, ground, |planter, pose, ground| planter.plant(pose, motion, ground))
    }

    /// Says whether it has done the asking, which it does only for a planter that is being recorded.
    pub(super) fn ask_recorded(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
        motion: &Motion,
        platforms: &mut impl FnMut(u64) -> Option<Placement>,
    ) -> bool {
        let Some(mut asking) = self.journal.asking.take() else { return false };
        self.drop_unanswered();
        asking.memo = self.journal.memo;
        asking.state.clone_from(&self.state);
        asking.events.clear();
        self.begin(pose, motion, &mut |id| logged(id, platforms(id), &mut asking.events));
        self.journal.asking = Some(asking);
        true
    }

    /// The call is recorded as the `update` that it equals.
    pub(super) fn answer_recorded<P: LocalPose<T> + ?Sized>(
        &mut self,
        pose: &mut P,
        motion: Motion,
        answers: impl Ground,
    ) -> Option<Trouble> {
        if let Some((tap, asking)) = pose.tap().zip(self.journal.asking.as_deref()) {
            let tap = self.begin_call(tap, &motion, asking.memo, &asking.state);
            tap.into_iter().for_each(|tap| tap.put_bytes(&asking.events));
        }
        self.journal.asking.get_or_insert_with(|| {
            let (state, events) = (self.state.clone(), Vec::with_capacity(1024));
            Box::new(Asking { memo: Memo::default(), state, events })
        });
        self.log(pose, answers, |planter, pose, ground| planter.take_answers(pose, motion, ground))
    }

    /// After an `answer` that no recorder saw.
    pub(super) fn stop_journal(&mut self) {
        self.journal.asking = None;
    }

    fn begin_call<'a>(
        &self,
        tap: &'a mut Tap,
        motion: &Motion,
        memo: Memo,
        state: &PlanterState,
    ) -> Option<&'a mut Tap> {
        let tap = tap.begin_call(&self.legs.label)?;
        let gait = motion.gait.map(|(gait, seconds)| (tap.name(&gait.label), seconds));
        tap.put(&Event::Motion(format::Motion {
            placement: motion.placement.into(),
            dt: motion.dt,
            gait,
            velocity: motion.velocity.map(vector),
            weight: motion.weight,
            is_airborne: motion.is_airborne,
            lean: self.lean,
        }));
        motion.contacts.iter().for_each(|&contact| tap.put(&Event::Contact(contact)));
        tap.put_state(&self.legs.label, memo, |bytes| {
            // A gait's id is a digest, which another build may work out otherwise.
            let (mut body, id) = (state.body, motion.gait.map(|(gait, _)| gait.id));
            body.travel.gait = body.travel.gait.map(|last| u64::from(Some(last) == id));
            append(bytes, &(body, &state.supports, &state.feet));
        });
        Some(tap)
    }

    /// Runs a call with a ground that logs its answers, and ends it.
    fn log<P: LocalPose<T> + ?Sized, G: Ground>(
        &mut self,
        pose: &mut P,
        ground: G,
        call: impl FnOnce(&mut Self, &mut P, Logged<G>) -> Option<Trouble>,
    ) -> Option<Trouble> {
        let mut events = pose.tap().map(|tap| mem::take(&mut tap.spare)).unwrap_or_default();
        events.clear();
        let trouble = call(self, pose, Logged(ground, &mut events));
        if let Some(tap) = pose.tap().and_then(Tap::in_call) {
            tap.put_bytes(&events);
            trouble.into_iter().for_each(|trouble| tap.put(&Event::Trouble(trouble)));
            tap.has_missed |= trouble.is_some();
            self.journal.memo = tap.stamp();
            tap.end_call::<T>(&[]);
        }
        pose.tap().into_iter().for_each(|tap| tap.spare = mem::take(&mut events));
        trouble
    }

    /// Takes a recorded state, for a call with this gait. `None` if it is not one of such a planter.
    #[doc(hidden)]
    pub fn load_state(&mut self, bytes: &[u8], gait: Option<&Gait>) -> Option<()> {
        let (mut body, supports, feet): (BodyState, Supports, Vec<Foot>) =
            postcard::from_bytes(bytes).ok()?;
        let gait = gait.filter(|gait| body.travel.gait == Some(1) && gait.fits(&self.legs));
        body.travel.gait = body.travel.gait.map(|_| gait.map_or(0, |gait| gait.id));
        let is_sound = |(index, foot): (usize, &Foot)| {
            let stances =
                gait.filter(|_| !body.travel.is_reversed).map(|it| it.feet[index].stances.len());
            foot.planned <= MOST_PRINTS
                && foot.stance < u32::MAX as usize
                && stances
                    .is_none_or(|count| foot.planned < 2 || foot.stance + foot.planned <= count)
        };
        (feet.len() == self.state.feet.len() && feet.iter().enumerate().all(is_sound))
            .then(|| self.restore(&PlanterState { body, supports, feet }))
    }
}
