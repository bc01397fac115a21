//! The frame that is being recorded, as the solvers see it.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{
    Label, Recorder,
    format::{Block, Event, Head, Part, STATE_VERSION, State, append},
    label::serial,
};
use crate::{
    LocalPose, Placement, Real, Reason, Report, Transform,
    climb::Hold,
    math::{Quat, Vec3},
};

/// So many solvers and gaits on one character need no allocation, nor a frame of so many bytes beside
/// its joints'.
const USUAL_SOLVERS: usize = 32;
const USUAL_BYTES: usize = 24 << 10;
const BYTES_FOR_A_JOINT: usize = 128;
/// Misses that are fewer frames apart are one.
const ONE_MISS: u32 = 8;

/// The frame that is being recorded, which [`LocalPose::tap`] hands to a solver. A game can only pass it on.
#[derive(Debug)]
pub struct Tap {
    bytes: Vec<u8>,
    /// For what cannot go straight into the frame.
    pub(crate) spare: Vec<u8>,
    joint_count: usize,
    /// What has been named since the last key frame, and how much of that the recorder has had.
    labels: Vec<Label>,
    submitted: usize,
    /// Where the call that is under way began.
    call: Option<usize>,
    /// One for each solver that remembers, and that of the call under way.
    slots: Vec<Slot>,
    slot: usize,
    /// The stamp that this frame's are all above.
    frame_stamp: u64,
    /// The holds that have been written since the last key frame.
    pub(crate) holds: Vec<Hold>,
    pub(crate) has_missed: bool,
    /// Frames since the last with a miss.
    since_miss: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    solver: u64,
    stamp: u64,
    /// Since the last key frame.
    has_state: bool,
}

/// Lets a recorder tell whether a solver is as its last recorded call left it. If so, a replay has
/// its state already.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// Of that call, or 0 after an unrecorded one, a reset, or a command.
    stamp: u64,
    /// Whether its state has changed in some small way that needs no command to explain.
    is_stirred: bool,
}

impl Memo {
    #[inline]
    pub fn break_off(&mut self) {
        self.stamp = 0;
    }

    pub fn stir(&mut self) {
        self.is_stirred = true;
    }
}

/// For a solver's state, since the public type has no serialised form.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Placement")]
pub(crate) struct PlacementFields {
    origin: Vec3<f64>,
    rotation: Quat<f64>,
    scale: Vec3<f64>,
}

impl Tap {
    pub(super) fn new(joint_count: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(USUAL_BYTES + BYTES_FOR_A_JOINT * joint_count),
            spare: Vec::with_capacity(USUAL_BYTES),
            joint_count,
            labels: Vec::with_capacity(USUAL_SOLVERS),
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

    pub(super) fn begin_frame(&mut self, head: Head, character: &Label) {
        self.bytes.clear();
        (self.has_missed, self.call) = (false, None);
        self.frame_stamp = self.slots.iter().map(|slot| slot.stamp).max().unwrap_or(0);
        if head.is_key {
            self.labels.clear();
            self.holds.clear();
            self.submitted = 0;
            self.slots.iter_mut().for_each(|slot| slot.has_state = false);
            self.name(character);
        }
        append(&mut self.bytes, &<Block>::Frame(head));
    }

    pub(super) fn end_frame(&mut self, recorder: &Recorder) {
        // A call is left open by a panic in the game's own ground or pose.
        if let Some(start) = self.call.take() {
            self.bytes.truncate(start);
            self.slots.clear();
            self.holds.clear();
        }
        let is_new_miss = self.has_missed && self.since_miss >= ONE_MISS;
        self.since_miss = if self.has_missed { 0 } else { self.since_miss.saturating_add(1) };
        recorder.submit(&self.bytes, &self.labels[self.submitted..], is_new_miss);
        self.submitted = self.labels.len();
    }

    pub(crate) fn put(&mut self, event: &Event) {
        append(&mut self.bytes, event);
    }

    /// The bytes of an [`Event::Set`], which is variant 0, without a look at all the other variants.
    #[inline]
    pub(super) fn put_part(&mut self, joint: usize, part: Part) {
        if joint < self.joint_count {
            append(&mut self.bytes, &(0_u8, joint, part));
        }
    }

    pub(super) fn put_changes<T: Real>(
        &mut self,
        before: &[Transform<T>],
        pose: &(impl LocalPose<T> + ?Sized),
    ) {
        for (joint, before) in before.iter().enumerate().take(pose.joint_count()) {
            Part::between(before, &pose.local(joint), |part| self.put_part(joint, part));
        }
    }

    /// Adds events that were put together elsewhere.
    pub(crate) fn put_bytes(&mut self, events: &[u8]) {
        self.bytes.extend_from_slice(events);
    }

    /// Has the file define it, and gives its id.
    pub(crate) fn name(&mut self, label: &Label) -> u64 {
        if self.labels.iter().all(|known| known.id() != label.id()) {
            self.labels.push(label.clone());
        }
        label.id()
    }

    /// Begins a call, unless the solver is of another skeleton.
    pub(crate) fn begin_call(&mut self, solver: &Label) -> Option<&mut Self> {
        if solver.joint_count() != self.joint_count {
            self.put(&Event::Foreign);
            return None;
        }
        self.call = Some(self.bytes.len());
        let id = self.name(solver);
        self.put(&Event::Call(id));
        Some(self)
    }

    /// Itself, if a call is under way.
    pub(crate) fn in_call(&mut self) -> Option<&mut Self> {
        self.call.is_some().then_some(self)
    }

    /// For a solver that remembers: has `save` write its state if a replay needs that, and says whether it did.
    pub(crate) fn put_state(
        &mut self,
        solver: &Label,
        memo: Memo,
        save: impl FnOnce(&mut Vec<u8>),
    ) -> bool {
        self.slot = self.slot_for(solver.id(), memo);
        self.put(&Event::Slot(self.slot));
        let slot = &mut self.slots[self.slot];
        slot.solver = solver.id();
        let is_break = memo.stamp == 0 || memo.stamp != slot.stamp;
        let is_needed =
            !core::mem::replace(&mut slot.has_state, true) || is_break || memo.is_stirred;
        if is_needed {
            self.spare.clear();
            save(&mut self.spare);
            let state = State { is_break, version: STATE_VERSION, bytes: &self.spare };
            append(&mut self.bytes, &Event::State(state));
        }
        is_needed
    }

    /// The one that it had last, or else one that this frame has not used: its like's, a new one, or the stalest.
    fn slot_for(&mut self, solver: u64, memo: Memo) -> usize {
        let slots = || self.slots.iter().enumerate();
        let idle = || slots().filter(|(_, slot)| slot.stamp <= self.frame_stamp);
        let own = slots().find(|(_, slot)| memo.stamp != 0 && slot.stamp == memo.stamp);
        let stalest = || {
            idle().min_by_key(|(_, slot)| slot.stamp).filter(|_| self.slots.len() >= USUAL_SOLVERS)
        };
        let found = own.or_else(|| idle().find(|(_, slot)| slot.solver == solver)).or_else(stalest);
        found.map(|(index, _)| index).unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        })
    }

    /// After the call that [`put_state`](Self::put_state) began.
    pub(crate) fn stamp(&mut self) -> Memo {
        let stamp = serial();
        self.slots[self.slot].stamp = stamp;
        Memo { stamp, is_stirred: false }
    }

    pub(crate) fn end_call<T: Real>(&mut self, reports: &[Report<T>]) {
        if self.call.take().is_some() {
            for report in reports {
                self.put(&Event::Outcome(report.into()));
                self.has_missed |= report.miss().is_some_and(|it| it.reason() != Reason::Eased);
            }
            self.put(&Event::Done);
        }
    }
}
