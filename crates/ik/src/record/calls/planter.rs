//! A planter's frames and state, as a recording has them.

use alloc::{boxed::Box, vec::Vec};
use core::mem;

use crate::{
    LocalPose, Placement, Real,
    feet::{
        Gait, Motion, Planter, PlanterSettings, PlanterState, Trouble,
        foot::Foot,
        generator::Generator,
        planter::{BeforeAsk, Call},
        space::Supports,
        state::BodyState,
    },
    ground::{Ground, Hit, Probe},
    record::{
        format::{self, Event, append, vector},
        frame::FrameWriter,
    },
    rig::tap::{Intercept, StateStamp},
};

/// So many platforms in one `ask` need no allocation.
const USUAL_PLATFORMS: usize = 32;

/// A ground that writes its answers down as events.
pub(super) struct Logged<'a, G>(pub G, pub &'a mut Vec<u8>);

impl<G: Ground> Ground for Logged<'_, G> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let hit = self.0.probe(probe);
        append(self.1, &Event::Probe(probe.into(), hit.map(Into::into)));
        hit
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        let placement = self.0.platform(id);
        append(self.1, &Event::Platform(id, placement.map(Into::into)));
        placement
    }
}

/// An `ask` and its `answer` are recorded as the `update` that they equal.
impl<T: Real, P: LocalPose<T> + ?Sized, G: Ground> Intercept<P, (Call, Motion<'_>, G)>
    for &mut Planter<T>
{
    type Output = Option<Trouble>;

    fn intercept(
        self,
        pose: &mut P,
        (call, motion, ground): (Call, Motion<'_>, G),
    ) -> Option<Trouble> {
        let mut events = Vec::new();
        if let Some(writer) = FrameWriter::of(pose) {
            self.begin_recorded(writer, &call, &motion);
            // The pose holds the writer, so the ground's events wait here until the call is over.
            events = mem::take(&mut writer.spare);
            events.clear();
        }
        let trouble = match call {
            Call::Update => self.plant(pose, motion, Logged(ground, &mut events)),
            Call::Answer => self.take_answers(pose, motion, Logged(ground, &mut events)),
        };
        if let Some(writer) = FrameWriter::of(pose).and_then(FrameWriter::in_call) {
            writer.put_bytes(&events);
            trouble.into_iter().for_each(|trouble| writer.put(&Event::Trouble(trouble)));
            writer.has_missed |= trouble.is_some();
            self.stamp = writer.stamp();
            writer.end_call::<T>(&[]);
        }
        FrameWriter::of(pose).into_iter().for_each(|it| it.spare = mem::take(&mut events));
        trouble
    }
}

impl<T: Real> Planter<T> {
    fn begin_recorded(&mut self, writer: &mut FrameWriter, call: &Call, motion: &Motion) {
        match (call, &self.before_ask) {
            (Call::Update, _) => {
                self.drop_unanswered();
                self.begin_call(writer, motion, self.stamp, &self.state);
            }
            (Call::Answer, Some(before)) => {
                let Some(writer) = self.begin_call(writer, motion, before.stamp, &before.state)
                else {
                    return;
                };
                for &(id, placement) in &before.platforms {
                    writer.put(&Event::Platform(id, placement.map(Into::into)));
                }
            }
            (Call::Answer, None) => {
                let (state, platforms) = (self.state.clone(), Vec::with_capacity(USUAL_PLATFORMS));
                self.before_ask =
                    Some(Box::new(BeforeAsk { stamp: StateStamp::default(), state, platforms }));
            }
        }
    }

    fn begin_call<'a>(
        &self,
        writer: &'a mut FrameWriter,
        motion: &Motion,
        stamp: StateStamp,
        state: &PlanterState,
    ) -> Option<&'a mut FrameWriter> {
        let writer = writer.begin_call::<T>(&self.legs.origin)?;
        let gait = motion.gait.map(|(gait, seconds)| (writer.name(&gait.origin), seconds));
        writer.put(&Event::Motion(format::Motion {
            placement: motion.placement.into(),
            dt: motion.dt,
            gait,
            velocity: motion.velocity.map(vector),
            weight: motion.weight,
            is_airborne: motion.is_airborne,
            lean: self.settings.lean,
        }));
        let (mut settings, mut defaults) = (self.settings, PlanterSettings::default());
        for (index, (own, default)) in (0..).zip(settings.each().into_iter().zip(defaults.each())) {
            if own.0 != default.0 {
                writer.put(&Event::PlanterSetting(index, *own.0));
            }
        }
        for point in motion.path {
            writer.put(&Event::PathPoint(point.seconds, point.placement.into()));
        }
        motion.contacts.iter().for_each(|&contact| writer.put(&Event::Contact(contact)));
        if motion.is_generated {
            writer.put(&Event::Generated);
            motion.phases.iter().for_each(|&phase| writer.put(&Event::Phase(phase)));
        }
        if motion.is_clinging {
            writer.put(&Event::Clinging);
        }
        writer.put_state(&self.legs.origin, stamp, |bytes| {
            // A gait's id is a digest, which another build may work out otherwise.
            let (mut body, id) = (state.body, motion.gait.map(|(gait, _)| gait.id));
            body.travel.gait = body.travel.gait.map(|last| u64::from(Some(last) == id));
            let generator = Some(&state.generator).filter(|it| it.is_in_use());
            append(bytes, &(body, &state.supports, &state.feet, generator));
        });
        Some(writer)
    }

    /// For a replay: takes a recorded state, for a call with this gait. Gives `None` if it is not one of such a planter.
    pub fn restore_state(&mut self, bytes: &[u8], gait: Option<&Gait>) -> Option<()> {
        let (mut body, supports, feet, generator): (
            BodyState,
            Supports,
            Vec<Foot>,
            Option<Generator>,
        ) = postcard::from_bytes(bytes).ok()?;
        let gait = gait.filter(|gait| body.travel.gait == Some(1) && gait.fits(&self.legs));
        body.travel.gait = body.travel.gait.map(|_| gait.map_or(0, |gait| gait.id));
        let generator = generator.unwrap_or_else(|| Generator::new(feet.len()));
        ([feet.len(), generator.steps.len()] == [self.state.feet.len(); 2])
            .then(|| self.restore(&PlanterState { body, supports, feet, generator }))
    }
}

impl PlanterSettings {
    /// For a replay: takes the setting that a recording has at this index. It skips an index that it does not know.
    pub fn restore(&mut self, index: u32, value: f32) {
        self.each().into_iter().nth(index as usize).into_iter().for_each(|(own, _)| *own = value);
    }
}
