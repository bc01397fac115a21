//! One character's track in a recording, in its own precision.

use std::{collections::HashMap, sync::Arc};

use ik::{
    AnySolver, Body, Real, Skeleton, SolverKind, SolverSpec,
    climb::Climber,
    feet::{Gait, Planter},
    record::format::{self, Setup},
    whole_body::WholeBody,
};
use ik_formats::Rig;

use super::{
    Recording,
    climber::{face, update_holds},
    index::{Character, MOST_SOLVES},
    recorded_frame::RecordedFrame,
};
use crate::Climb;

/// Frames are counted at this rate where a recording's own cannot be told.
const USUAL_FPS: f64 = 60.0;

#[derive(Debug)]
pub(crate) struct CharacterTrack<T: Real> {
    pub recording: Arc<Recording>,
    pub index: usize,
    /// Its skeleton as recorded, but for names that had to be made unique.
    pub skeleton: Skeleton<T>,
    pub(super) gaits: HashMap<u64, Gait>,
}

impl<T: Real> CharacterTrack<T> {
    /// Makes each of its solvers once, so that what makes no sense is refused now.
    pub fn new(recording: Arc<Recording>, index: usize) -> Result<Self, String> {
        let refusal = |why: String| format!("the recording is damaged: {why}");
        let character = &recording.characters[index];
        let mut joints = recording.joints(character.skeleton).unwrap_or_default().to_vec();
        let names =
            ik_formats::unique_names(joints.iter().map(|it| Some(&*it.name)).enumerate(), "joint");
        joints.iter_mut().zip(names).for_each(|(joint, name)| joint.name = name);
        if joints.is_empty() {
            return Err(format!("the skeleton of {:?} has no joints", character.name));
        }
        let skeleton = format::to_skeleton(&joints).map_err(|error| refusal(error.to_string()))?;
        let mut track =
            Self { recording: recording.clone(), index, skeleton, gaits: HashMap::new() };
        track.check_solvers(&track.skeleton).map_err(refusal)?;
        for (&id, gait) in character.gaits.iter().filter_map(|id| Some((id, recording.gait(*id)?)))
        {
            let planter = track.planter(gait.planter, &track.skeleton).map_err(refusal)?;
            let gait = gait.find(&planter).map_err(|error| refusal(error.to_string()))?;
            track.gaits.insert(id, gait);
        }
        Ok(track)
    }

    pub fn character(&self) -> &Character {
        &self.recording.characters[self.index]
    }

    /// Its rig, with the body of its first solver that has one as its hints.
    pub fn rig(&self) -> Rig<T> {
        let mut rig = Rig::from(self.skeleton.clone());
        let mut solvers = self.character().solvers.iter();
        if let Some((body, _)) = solvers.find_map(|&id| self.recording.setup(id)?.body.as_ref()) {
            let hints = rig.hints.clone().up(body.up).forward(body.forward);
            let hints = hints.legs(body.legs.iter().map(|it| (it.bends, it.toe)));
            let named = hints.arms(body.arms.iter().map(|it| it.bends));
            // A limb that ends at no joint cannot be named without its mesh.
            let fits = Body::detect(&rig.skeleton, &rig.skeleton.rest_pose(), &named).is_ok();
            rig.hints = if fits { named } else { rig.hints.up(body.up).forward(body.forward) };
        }
        rig.warnings = self.recording.warnings().to_vec();
        rig
    }

    /// The median of its frame rate.
    pub fn fps(&self) -> f64 {
        let frames = self.character().frames.windows(2).take(4096);
        let mut rates: Vec<_> = frames.map(|pair| 1.0 / (pair[1].1 - pair[0].1)).collect();
        rates.retain(|rate| (1e-3..1e6).contains(rate));
        rates.sort_by(f64::total_cmp);
        rates.get(rates.len() / 2).map_or(USUAL_FPS, |&rate| f64::from(rate as f32))
    }

    /// Whether each of its solvers can be made, with the changes that `edited` has.
    pub fn check_solvers(&self, edited: &Skeleton<T>) -> Result<(), String> {
        self.character().solvers.iter().try_for_each(|&id| match self.setup(id)?.spec.kind {
            SolverKind::Planter => self.planter(id, edited).map(drop),
            SolverKind::Climber => self.climber(id, edited).map(drop),
            SolverKind::WholeBody => self.poser(id, edited).map(drop),
            _ => self.solver(id, &self.setup(id)?.spec, edited).map(drop),
        })
    }

    pub(super) fn setup(&self, id: u64) -> Result<&Setup, String> {
        self.recording.setup(id).ok_or("a solver is missing".into())
    }

    /// A solver's own skeleton, with each joint that `edited` has changed from the character's.
    fn skeleton_of(&self, setup: &Setup, edited: &Skeleton<T>) -> Result<Skeleton<T>, ik::Error> {
        let own = format::to_skeleton(self.recording.joints(setup.skeleton).unwrap_or_default())?;
        let mut joints = own.joints().to_vec();
        for (joint, (edited, recorded)) in
            joints.iter_mut().zip(edited.joints().iter().zip(self.skeleton.joints()))
        {
            if edited != recorded {
                *joint =
                    joint.clone().with_limit(*edited.limit()).with_stiffness(edited.stiffness());
            }
        }
        Skeleton::new(joints)
    }

    /// Makes a solver on the skeleton of the recorded solver `id`. A whole-body solver is kept elsewhere.
    pub fn solver(
        &self,
        id: u64,
        joints: &SolverSpec,
        edited: &Skeleton<T>,
    ) -> Result<Option<AnySolver<T>>, String> {
        let skeleton = self.skeleton_of(self.setup(id)?, edited);
        let solver =
            (joints.kind != SolverKind::WholeBody).then(|| AnySolver::new(&skeleton?, joints));
        solver.transpose().map_err(|error| error.to_string())
    }

    fn with_body<S>(
        &self,
        id: u64,
        edited: &Skeleton<T>,
        make: impl FnOnce(&Skeleton<T>, &Body<T>, &SolverSpec) -> Result<S, ik::Error>,
    ) -> Result<S, String> {
        let setup = self.setup(id)?;
        let body = setup.body.as_ref().ok_or("a solver has no body")?;
        let made = self
            .skeleton_of(setup, edited)
            .and_then(|it| make(&it, &body.0.on(&body.1, &it)?, &setup.spec));
        made.map_err(|error| error.to_string())
    }

    pub fn body(&self, id: u64) -> Result<Body<T>, String> {
        self.with_body(id, &self.skeleton, |_, body, _| Ok(body.clone()))
    }

    pub fn planter(&self, id: u64, edited: &Skeleton<T>) -> Result<Planter<T>, String> {
        self.with_body(id, edited, |skeleton, body, _| Planter::new(skeleton, body))
    }

    pub(super) fn climber(&self, id: u64, edited: &Skeleton<T>) -> Result<Climber<T>, String> {
        self.with_body(id, edited, |skeleton, body, it| {
            Climber::with_limbs(skeleton, body, Some(it.root), &it.tips)
        })
    }

    pub(super) fn poser(&self, id: u64, edited: &Skeleton<T>) -> Result<WholeBody<T>, String> {
        self.with_body(id, edited, |skeleton, body, it| {
            WholeBody::new(skeleton, body, it.root, &it.tips)
        })
    }

    /// The wall as the character first met it.
    pub fn climb(&self, edited: &Skeleton<T>) -> Result<Option<Climb<T>>, String> {
        let Some((id, frame)) = self.character().climber else { return Ok(None) };
        let mut block = Vec::new();
        let parsed = self.read_frame(frame, &mut block)?;
        let found = parsed.calls().find_map(|call| Some((call, call.climbing?)));
        let Some((call, climbing)) = found else { return Ok(None) };
        let mut holds = Vec::new();
        update_holds(&mut holds, call, &climbing);
        let (climber, face) = (self.climber(id, edited)?, face(call, &climbing));
        Ok(Some(Climb { climber, face, holds, paths: Vec::new(), orders: Default::default() }))
    }

    pub(super) fn read_frame<'a>(
        &self,
        frame: usize,
        blocks: &'a mut Vec<Vec<u8>>,
    ) -> Result<RecordedFrame<'a>, String> {
        let Character { frames, later_parts, .. } = self.character();
        let later_parts = later_parts[later_parts.partition_point(|it| it.0 < frame)..]
            .iter()
            .take_while(|it| it.0 == frame);
        blocks.resize(1 + later_parts.clone().count(), Vec::new());
        let offsets = [frames[frame].0].into_iter().chain(later_parts.map(|it| it.1));
        offsets
            .zip(blocks.iter_mut())
            .try_for_each(|(offset, block)| self.recording.read_block(offset, block))?;
        let mut parsed = self.parse(&blocks[0])?;
        for block in &blocks[1..] {
            parsed.extend(self.parse(block)?);
        }
        Ok(parsed)
    }

    fn parse<'a>(&self, block: &'a [u8]) -> Result<RecordedFrame<'a>, String> {
        let is_same = |parsed: &RecordedFrame| {
            parsed.joints().all(|joint| joint < self.skeleton.joints().len())
                && parsed.calls().all(|call| call.slot < MOST_SOLVES)
        };
        RecordedFrame::parse(block)
            .ok()
            .filter(is_same)
            .ok_or("the recording has changed since it was opened".into())
    }
}
