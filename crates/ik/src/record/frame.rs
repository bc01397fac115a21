//! Writes one character's frames, event by event.

use alloc::vec::Vec;

use super::{
    Recorder,
    format::{Block, Event, Head, Part, STATE_VERSION, State, append},
};
use crate::{
    AnyGoal, LocalPose, Real, Reason, Report, Settings, Transform,
    climb::Hold,
    rig::tap::{Origin, StateStamp, serial},
};

/// Room is set aside for this many solvers and gaits on one character, and for a frame of this many bytes plus
/// some for each joint. Up to those sizes, recording does not allocate.
const USUAL_SOLVERS: usize = 32;
const USUAL_BYTES: usize = 24 << 10;
const BYTES_FOR_A_JOINT: usize = 128;
/// Misses that are fewer than this many frames apart are reported as one.
const ONE_MISS: u32 = 8;

/// What is behind a recorded pose's [tap](LocalPose::tap).
#[derive(Debug)]
pub(super) struct FrameWriter {
    bytes: Vec<u8>,
    /// Scratch space for bytes that cannot go straight into the frame.
    pub spare: Vec<u8>,
    joint_count: usize,
    /// The origins that frames have referred to since the last key frame, and how many of them the recorder has.
    origins: Vec<Origin>,
    submitted: usize,
    /// Where the call that is under way began.
    call: Option<usize>,
    /// There is a slot for each solver that remembers. `slot` is the index of the one whose call is under way.
    slots: Vec<Slot>,
    slot: usize,
    /// Every stamp that is given in this frame is greater than this one.
    frame_stamp: u64,
    /// The holds that have been written since the last key frame.
    pub holds: Vec<Hold>,
    pub has_missed: bool,
    /// Frames since the last with a miss.
    since_miss: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    solver: u64,
    stamp: u64,
    /// Whether its state has been written since the last key frame.
    has_state: bool,
}

impl FrameWriter {
    /// The writer of a pose, if it is being recorded.
    #[inline]
    pub fn of<T: Real>(pose: &mut (impl LocalPose<T> + ?Sized)) -> Option<&mut Self> {
        pose.tap()?.0.downcast_mut()
    }

    pub fn new(joint_count: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(USUAL_BYTES + BYTES_FOR_A_JOINT * joint_count),
            spare: Vec::with_capacity(USUAL_BYTES),
            joint_count,
            origins: Vec::with_capacity(USUAL_SOLVERS),
            submitted: 0,
            call: None,
            slots: Vec::with_capacity(USUAL_SOLVERS),
            slot: 0,
            frame_stamp: 0,
            since_miss: u32::MAX,
            holds: Vec::new(),
            has_missed: false,
        }
    }

    pub fn begin_frame(&mut self, head: Head, character: &Origin) {
        self.bytes.clear();
        (self.has_missed, self.call) = (false, None);
        self.frame_stamp = self.slots.iter().map(|slot| slot.stamp).max().unwrap_or(0);
        if head.is_key {
            self.origins.clear();
            self.holds.clear();
            self.submitted = 0;
            self.slots.iter_mut().for_each(|slot| slot.has_state = false);
            self.name(character);
        }
        append(&mut self.bytes, &<Block>::Frame(head));
    }

    pub fn end_frame(&mut self, recorder: &Recorder) {
        // A call is left open by a panic in the game's own ground or pose.
        if let Some(start) = self.call.take() {
            self.bytes.truncate(start);
            self.slots.clear();
            self.holds.clear();
        }
        let is_new_miss = self.has_missed && self.since_miss >= ONE_MISS;
        self.since_miss = if self.has_missed { 0 } else { self.since_miss.saturating_add(1) };
        recorder.submit(&self.bytes, &self.origins[self.submitted..], is_new_miss);
        self.submitted = self.origins.len();
    }

    pub fn put(&mut self, event: &Event) {
        append(&mut self.bytes, event);
    }

    /// The bytes of an [`Event::Set`], which is variant 0, without a look at all the other variants.
    #[inline]
    pub fn put_part(&mut self, joint: usize, part: Part) {
        if joint < self.joint_count {
            append(&mut self.bytes, &(0_u8, joint, part));
        }
    }

    pub fn put_changes<T: Real>(
        &mut self,
        before: &[Transform<T>],
        pose: &(impl LocalPose<T> + ?Sized),
    ) {
        for (joint, before) in before.iter().enumerate().take(pose.joint_count()) {
            Part::between(before, &pose.local(joint), |part| self.put_part(joint, part));
        }
    }

    /// Adds events that were put together elsewhere.
    pub fn put_bytes(&mut self, events: &[u8]) {
        self.bytes.extend_from_slice(events);
    }

    /// Makes sure that the file defines an origin, and gives its id.
    pub fn name(&mut self, origin: &Origin) -> u64 {
        if self.origins.iter().all(|known| known.id() != origin.id()) {
            self.origins.push(origin.clone());
        }
        origin.id()
    }

    /// Begins a call, unless the solver is of another skeleton.
    pub fn begin_call<T: Real>(&mut self, solver: &Origin) -> Option<&mut Self> {
        if solver.joint_count::<T>() != self.joint_count {
            self.put(&Event::Foreign);
            return None;
        }
        self.call = Some(self.bytes.len());
        let id = self.name(solver);
        self.put(&Event::Call(id));
        Some(self)
    }

    /// Begins a call of a solver that has settings and goals.
    pub fn begin_solve<T: Real>(
        &mut self,
        solver: &Origin,
        settings: Settings,
        goals: impl IntoIterator<Item = AnyGoal<f64>>,
    ) -> Option<&mut Self> {
        let writer = self.begin_call::<T>(solver)?;
        for (setting, value) in settings.iter() {
            writer.put(&Event::Setting(setting as u32, value));
        }
        goals.into_iter().for_each(|goal| writer.put(&Event::Goal(goal)));
        Some(writer)
    }

    /// Gives this writer back if a call is under way.
    pub fn in_call(&mut self) -> Option<&mut Self> {
        self.call.is_some().then_some(self)
    }

    /// For a solver that remembers: has `save` write its state if a replay needs that, and says whether it did.
    pub fn put_state(
        &mut self,
        solver: &Origin,
        stamp: StateStamp,
        save: impl FnOnce(&mut Vec<u8>),
    ) -> bool {
        self.slot = self.slot_for(solver.id(), stamp);
        self.put(&Event::Slot(self.slot));
        let slot = &mut self.slots[self.slot];
        slot.solver = solver.id();
        let is_break = stamp.call == 0 || stamp.call != slot.stamp;
        let is_needed =
            !core::mem::replace(&mut slot.has_state, true) || is_break || stamp.is_changed;
        if is_needed {
            self.spare.clear();
            save(&mut self.spare);
            let state = State { is_break, version: STATE_VERSION, bytes: &self.spare };
            append(&mut self.bytes, &Event::State(state));
        }
        is_needed
    }

    /// Picks the slot that the solver had last. Failing that, it picks one that this frame has not used: that of a
    /// clone of the solver, a new one, or the one that has been idle longest.
    fn slot_for(&mut self, solver: u64, stamp: StateStamp) -> usize {
        let slots = || self.slots.iter().enumerate();
        let idle = || slots().filter(|(_, slot)| slot.stamp <= self.frame_stamp);
        let own = slots().find(|(_, slot)| stamp.call != 0 && slot.stamp == stamp.call);
        let stalest = || {
            idle().min_by_key(|(_, slot)| slot.stamp).filter(|_| self.slots.len() >= USUAL_SOLVERS)
        };
        let found = own.or_else(|| idle().find(|(_, slot)| slot.solver == solver)).or_else(stalest);
        found.map(|(index, _)| index).unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        })
    }

    /// Gives a new stamp for the solver, after the call whose state [`put_state`](Self::put_state) was given.
    pub fn stamp(&mut self) -> StateStamp {
        let stamp = serial();
        self.slots[self.slot].stamp = stamp;
        StateStamp { call: stamp, is_changed: false }
    }

    pub fn end_call<T: Real>(&mut self, reports: &[Report<T>]) {
        if self.call.take().is_some() {
            for report in reports {
                self.put(&Event::Outcome(report.into()));
                self.has_missed |= report.miss().is_some_and(|it| it.reason() != Reason::Eased);
            }
            self.put(&Event::Done);
        }
    }
}
