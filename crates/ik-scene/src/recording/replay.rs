//! Plays a recording's frames: makes each call again, and keeps the recorded result beside its own.

use std::slice::IterMut;

use ik::{
    Placement, Pose, Real, SolverKind, Tracker, Transform,
    climb::Hold,
    record::format::{Part, STATE_VERSION},
    whole_body::WholeBody,
};

use super::{
    CharacterTrack, Difference,
    climber::{face, replay_poser, update_holds},
    difference::{are_alike, difference, misreported},
    planter::Planted,
    recorded_frame::{Call, RecordedFrame, Step},
};
use crate::{ClimbState, Scene, Solve};

/// A changed scene goes on from its own state, and takes the recorded one only once in so many key frames,
/// about a minute. So any frame can be had soon, and is the same however it was come to.
const KEYS_BETWEEN_RESYNCS: usize = 120;

#[derive(Clone, Debug)]
pub(crate) struct Replay<T: Real> {
    block: Vec<Vec<u8>>,
    /// The tip of a goal whose report was not the recorded one.
    misreported: Option<usize>,
    /// There is a slot for each solver that remembers.
    slots: Vec<Option<Slot<T>>>,
    holds: Vec<Hold>,
    /// The slots that this frame has used for the scene's walk and its climb.
    planter: Option<usize>,
    climber: Option<usize>,

    pub recorded: Pose<T>,
    /// The placements of the input pose and of the result.
    pub placements: [Placement; 2],
    /// The solves that ran, in order.
    pub order: Vec<usize>,
    pub notes: Vec<(String, String)>,
    pub difference: Option<Difference>,
    /// Whether a changed scene went back to the recorded state.
    pub is_cut: bool,
    pub problem: Option<String>,
}

#[derive(Clone, Debug)]
struct Slot<T: Real> {
    solver: u64,
    memory: Memory<T>,
    /// Whether it is to take the next state that comes.
    is_lost: bool,
}

#[derive(Clone, Debug)]
enum Memory<T: Real> {
    Planter(Box<Planted<T>>),
    Climber(Box<ClimbState<T>>),
    Poser(Box<WholeBody<T>>),
    /// There is one for each of the scene's solves that stands for the call.
    Trackers(Vec<Tracker<T>>),
}

/// One frame's work.
struct Run<'a, T: Real> {
    scene: &'a Scene<T>,
    track: &'a CharacterTrack<T>,
    parsed: &'a RecordedFrame<'a>,
    solves: &'a mut [Solve<T>],
    pose: &'a mut Pose<T>,
    spare: &'a mut Pose<T>,
    called: Vec<usize>,
}

impl<T: Real> Scene<T> {
    /// Whether the recorded state is of no use to it from one key frame to the next.
    fn keeps_own_state(&self, track: &CharacterTrack<T>) -> bool {
        self.is_changed || track.character().has_stale_state
    }

    /// The last frame up to this one at which a replay can start.
    pub(crate) fn start_for(&self, track: &CharacterTrack<T>, frame: usize) -> usize {
        let character = track.character();
        let key = character.keys.partition_point(|&key| key <= frame).saturating_sub(1);
        match character.has_state {
            false => frame,
            true if self.keeps_own_state(track) => character.keys[key - key % KEYS_BETWEEN_RESYNCS],
            true => character.keys[key],
        }
    }
}

impl<T: Real> Replay<T> {
    pub fn new(rest: Pose<T>) -> Self {
        Self {
            block: Vec::new(),
            misreported: None,
            slots: Vec::new(),
            holds: Vec::new(),
            planter: None,
            climber: None,
            recorded: rest,
            placements: Default::default(),
            order: Vec::new(),
            notes: Vec::new(),
            difference: None,
            is_cut: false,
            problem: None,
        }
    }

    fn memory(&self, slot: Option<usize>) -> Option<&Memory<T>> {
        Some(&self.slots[slot?].as_ref()?.memory)
    }

    pub fn planted(&self) -> Option<&Planted<T>> {
        let Memory::Planter(planted) = self.memory(self.planter)? else { return None };
        Some(planted)
    }

    pub fn climb(&self) -> Option<&ClimbState<T>> {
        let Memory::Climber(climb) = self.memory(self.climber)? else { return None };
        Some(climb)
    }

    pub fn play(
        &mut self,
        (scene, track): (&Scene<T>, &CharacterTrack<T>),
        frame: usize,
        solves: &mut [Solve<T>],
        [input, pose, spare]: [&mut Pose<T>; 3],
    ) {
        input.clone_from(&scene.pose);
        (self.planter, self.climber, self.placements, self.misreported) = Default::default();
        self.order.clear();
        self.notes.clear();
        solves.iter_mut().filter_map(|it| it.recorded.as_mut()).for_each(|it| it.is_active = false);
        self.is_cut = scene.keeps_own_state(track)
            && scene.start_for(track, frame) == frame
            && !self.slots.is_empty();
        if self.is_cut {
            self.slots.clear();
        }
        let mut block = std::mem::take(&mut self.block);
        let parsed = track.read_frame(frame, &mut block);
        parsed.iter().for_each(|parsed| apply(&parsed.input, input));
        pose.clone_from(input);
        self.recorded.clone_from(input);
        let played = parsed.and_then(|parsed| {
            let mut run =
                Run { scene, track, parsed: &parsed, solves, pose, spare, called: Vec::new() };
            self.run(&mut run, input)
        });
        (self.problem, self.block) = (played.err(), block);
    }

    /// Compares the frame with the recorded one, once the scene's own solves have run too.
    pub fn judge(&mut self, scene: &Scene<T>, pose: &Pose<T>) {
        let in_report = self.misreported.filter(|_| !scene.is_changed).map(Difference::in_report);
        self.difference = difference(scene.skeleton(), pose, &self.recorded).or(in_report);
    }

    fn run(&mut self, run: &mut Run<T>, input: &Pose<T>) -> Result<(), String> {
        let (parsed, mut placements) = (run.parsed, Vec::new());

        for step in &parsed.steps {
            match step {
                &Step::Set(joint, part) => {
                    edit(part, &mut run.pose[joint], &mut self.recorded[joint])
                }
                Step::Input(parts) => {
                    let mut input = run.scene.pose.clone();
                    apply(parts, &mut input);
                    for ((input, ours), recorded) in
                        input.iter().zip(run.pose.iter_mut()).zip(self.recorded.iter_mut())
                    {
                        Part::between(&{ *recorded }, input, |part| edit(part, ours, recorded));
                    }
                }
                &Step::Placed(place) => placements.push(place),
                Step::Call(call) => {
                    placements.extend(call.motion.map(|it| it.placement));
                    apply(&call.writes, &mut self.recorded);
                    self.call(run, call)?;
                    let carried = self.climb().filter(|_| call.crag.is_some());
                    placements.extend(carried.map(|it| Transform::from(it.climber().placement())));
                }
            }
        }
        placements.retain(|it| {
            it.translation
                .iter()
                .chain(&it.rotation.coords)
                .chain(&it.scale)
                .sum::<f64>()
                .is_finite()
        });
        self.placements = [placements.first(), placements.last()]
            .map(|it| it.map(|&it| it.into()).unwrap_or_default());
        let own = parsed.notes.iter().filter(|note| !note.0.starts_with("ik."));
        self.notes.extend(own.map(|&(name, text)| (name.into(), text.into())));
        if let (Some(walk), Some(Slot { memory: Memory::Planter(planted), .. })) =
            (run.scene.walk(), self.planter.and_then(|slot| self.slots[slot].as_mut()))
        {
            let [first, last] = self.placements;
            let poses = [(&*run.pose, last), (input, first), (&self.recorded, last)];
            planted.measure((walk, run.scene.skeleton()), poses, &parsed.notes);
        }
        Ok(())
    }

    /// A pose that was too short for its skeleton is as short again.
    fn call(&mut self, run: &mut Run<T>, call: &Call) -> Result<(), String> {
        let count = run.parsed.joint_count;
        if count >= run.pose.len() {
            return self.call_whole(run, call);
        }
        let mut whole = std::mem::replace(run.pose, run.pose[..count].iter().copied().collect());
        let result = self.call_whole(run, call);
        whole[..count].copy_from_slice(run.pose);
        *run.pose = whole;
        result
    }

    fn call_whole(&mut self, run: &mut Run<T>, call: &Call) -> Result<(), String> {
        let (scene, track, joints) = (run.scene, run.track, &run.track.setup(call.solver)?.spec);
        let mut posed = None;
        if !matches!(joints.kind, SolverKind::Planter | SolverKind::Climber) {
            let solve_index = track
                .character()
                .index_of(joints, &run.called)
                .map_err(|_| "a solve is missing")?;
            run.called.push(solve_index);
            let recorded = run.solves.iter().filter_map(|it| it.recorded.as_ref());
            let stand_ins = recorded.filter(|it| it.solve_index == solve_index).count();
            let mut trackers =
                trackers(&mut self.slots, call, (joints.kind, stand_ins), (scene, track))?;
            for (index, solve) in run.solves.iter_mut().enumerate() {
                if solve.recorded.as_ref().is_some_and(|it| it.solve_index == solve_index) {
                    self.order.push(index);
                    let goals =
                        solve.follow(call, scene.skeleton(), run.pose, run.parsed.head.seconds);
                    if solve.solver() == SolverKind::WholeBody {
                        posed = Some((index, goals));
                    } else {
                        let mut tracker = trackers.as_mut().and_then(|it| it.next());
                        solve.trackers = tracker.as_deref().map(|it| [it.clone(), it.clone()]);
                        solve.replay(call, (track, scene.skeleton()), [run.pose, run.spare])?;
                        tracker
                            .iter_mut()
                            .zip(&solve.trackers)
                            .for_each(|(kept, [_, now])| kept.clone_from(now));
                        self.misreported =
                            self.misreported.or(misreported(call, &solve.reports, &joints.tips));
                    }
                }
            }
        }
        if !matches!(joints.kind, SolverKind::Planter | SolverKind::Climber | SolverKind::WholeBody)
        {
            return Ok(());
        }
        let index = call.slot;
        let slot = Slot::fill(&mut self.slots, call, joints.kind, scene, track)?;
        let state = slot.state_for(call, scene, track);
        match (&mut slot.memory, &call.motion, &call.climbing, call.posing.as_ref().zip(posed)) {
            (Memory::Planter(planted), Some(motion), ..) => {
                planted.replay((call, motion), state, (track, scene.walk()), run.pose);
                self.planter =
                    scene.walk().filter(|walk| planted.is_of(walk)).map(|_| index).or(self.planter);
            }
            (Memory::Climber(climb), _, Some(climbing), _) => {
                update_holds(&mut self.holds, call, climbing);
                let is_followed = track.character().has_stale_state && !scene.is_changed;
                let poses = (&mut *run.pose, &self.recorded, self.placements[1]);
                climb.replay(
                    (call, climbing),
                    (state, is_followed),
                    (&self.holds, &run.parsed.notes),
                    poses,
                );
                self.misreported =
                    self.misreported.or(misreported(call, climb.reports(), &joints.tips));
                let is_shown =
                    scene.climb().is_some_and(|it| it.limbs() == climb.climber().limbs());
                self.climber = is_shown.then_some(index).or(self.climber);
            }
            (Memory::Poser(poser), .., Some((posing, (solve, goals)))) => {
                let (solve, poses) = (&mut run.solves[solve], (&mut *run.pose, &self.recorded));
                let reports =
                    replay_poser(poser, (call, posing), state, (&goals, &solve.settings), poses);
                solve.reports.copy_from_slice(reports);
                self.misreported = self.misreported.or(misreported(call, reports, &joints.tips));
                poser.steps().clone_into(&mut solve.body_steps);
            }
            _ => {}
        }
        Ok(())
    }
}

impl<T: Real> Slot<T> {
    /// Makes the call's solver, unless the slot has it.
    fn fill<'a>(
        slots: &'a mut Vec<Option<Self>>,
        call: &Call,
        kind: SolverKind,
        scene: &Scene<T>,
        track: &CharacterTrack<T>,
    ) -> Result<&'a mut Self, String> {
        slots.resize(slots.len().max(call.slot + 1), None);
        let slot = &mut slots[call.slot];
        let (solver, skeleton) =
            (track.recording.alias(call.solver).unwrap_or_default(), scene.skeleton());
        if let Some(kept) = slot.take().filter(|slot| slot.solver == solver) {
            return Ok(slot.insert(kept));
        }
        let memory = match kind {
            SolverKind::Planter => {
                Memory::Planter(Planted::new(track.planter(solver, skeleton)?).into())
            }
            SolverKind::Climber if let Some(climbing) = &call.climbing => {
                let climber = track.climber(solver, skeleton)?;
                Memory::Climber(ClimbState::of(climber, face(call, climbing)).into())
            }
            SolverKind::Climber | SolverKind::WholeBody => {
                let mut poser = track.poser(solver, skeleton)?;
                poser.set_explains(true);
                Memory::Poser(poser.into())
            }
            _ => Memory::Trackers(Vec::new()),
        };
        Ok(slot.insert(Self { solver, memory, is_lost: true }))
    }

    /// `Some` if it is to start again, with the recorded state if that suits it.
    fn state_for<'a>(
        &mut self,
        call: &Call<'a>,
        scene: &Scene<T>,
        track: &CharacterTrack<T>,
    ) -> Option<Option<&'a [u8]>> {
        let state = call.state?;
        let is_due =
            std::mem::take(&mut self.is_lost) || state.is_break || !scene.keeps_own_state(track);
        // A body's posture is measured from the middle of each limit. A planter's state knows of none.
        let suits = state.version == STATE_VERSION
            && (matches!(self.memory, Memory::Planter(_)) || *scene.skeleton() == track.skeleton);
        is_due.then(|| suits.then_some(state.bytes))
    }
}

/// If a call is tracked, the trackers of the solves that stand for it, of which there are `count`.
fn trackers<'a, T: Real>(
    slots: &'a mut Vec<Option<Slot<T>>>,
    call: &Call,
    (kind, count): (SolverKind, usize),
    (scene, track): (&Scene<T>, &CharacterTrack<T>),
) -> Result<Option<IterMut<'a, Tracker<T>>>, String> {
    if call.tracked.is_none() || kind == SolverKind::WholeBody {
        return Ok(None);
    }
    let slot = Slot::fill(slots, call, kind, scene, track)?;
    let state = slot.state_for(call, scene, track);
    let Memory::Trackers(trackers) = &mut slot.memory else { return Ok(None) };
    trackers.resize(count, Tracker::default());
    for (tracker, bytes) in trackers.iter_mut().filter_map(|it| Some((it, state?))) {
        if bytes.and_then(|bytes| tracker.restore_state(bytes)).is_none() {
            tracker.reset();
        }
    }
    Ok(Some(trackers.iter_mut()))
}

fn apply<T: Real>(parts: &[(usize, Part)], pose: &mut Pose<T>) {
    parts.iter().for_each(|&(joint, part)| part.apply(&mut pose[joint]));
}

/// Makes the game's own change. Where a replay has come to differ, it changes that by as much.
fn edit<T: Real>(part: Part, ours: &mut Transform<T>, recorded: &mut Transform<T>) {
    let before = *recorded;
    part.apply(recorded);
    if are_alike(ours, &before) {
        return *ours = *recorded;
    }
    ours.translation += recorded.translation - before.translation;
    if recorded.rotation.coords != before.rotation.coords {
        ours.rotation = recorded.rotation * before.rotation.inverse() * ours.rotation;
    }
    ours.scale = recorded.scale;
}
