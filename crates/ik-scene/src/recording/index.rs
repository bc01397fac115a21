//! What a recording holds, and where. It is read once from end to end, and only its index is kept.

use std::{
    collections::{BTreeSet, HashMap},
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use ik::{
    Setting, SettingRange, SolverKind, SolverSpec,
    record::format::{self, Block, Definition, MOST_BYTES, STATE_VERSION, Setup, append},
};
use ik_scene_file::Names;

use super::{
    blocks::{self, Found, damaged, unreadable},
    recorded_frame::{Call, RecordedFrame},
};
use crate::Error;

/// One character's frames may have this many different solves between them.
pub(super) const MOST_SOLVES: usize = 1024;
const TOO_MANY: &str = "a character has more solves than the limit of 1,024";
const MOST_HOLDS: usize = 1 << 20;

/// An open recording. Frames stay on the disk until they are played, as the rig of a
/// [`Scene`](crate::Scene).
#[derive(Debug)]
pub struct Recording {
    path: PathBuf,
    file: Mutex<File>,
    writer: String,
    /// Maps each id to the first that has the same definition.
    aliases: HashMap<u64, u64>,
    definitions: HashMap<u64, Definition>,
    pub(crate) characters: Vec<Character>,
    warnings: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Character {
    pub name: String,
    pub skeleton: u64,
    pub is_f64: bool,
    /// Each frame's place in the file, and its time.
    pub frames: Vec<(u64, f64)>,
    /// The later parts of frames, each as its frame and its place.
    pub later_parts: Vec<(usize, u64)>,
    /// The frames at which a replay can start.
    pub keys: Vec<usize>,
    /// Its solves, each as its joints, how many like it come before it in a frame, and its first solver.
    pub solves: Vec<(SolverSpec, usize, u64)>,
    pub solvers: BTreeSet<u64>,
    pub gaits: BTreeSet<u64>,
    /// Its first planter and its first climber, each with its frame.
    pub planter: Option<(u64, usize)>,
    pub climber: Option<(u64, usize)>,
    pub has_state: bool,
    /// Whether some state is of another version, and has to be rebuilt.
    pub has_stale_state: bool,
    has_foreign_solve: bool,
    /// What the last frame has so far: its solvers, its solves, and its pose's length.
    open: (Vec<u64>, Vec<usize>, usize),
}

impl Character {
    /// Which of its solves a call is. `earlier` has those of the frame so far.
    pub fn index_of(&self, joints: &SolverSpec, earlier: &[usize]) -> Result<usize, usize> {
        let nth = earlier.iter().filter(|&&index| self.solves[index].0 == *joints).count();
        self.solves.iter().position(|solve| solve.1 == nth && solve.0 == *joints).ok_or(nth)
    }
}

/// What is needed only while reading.
#[derive(Default)]
struct Scan {
    known: HashMap<Vec<u8>, u64>,
    bytes: usize,
    characters: HashMap<u64, usize>,
}

impl Recording {
    /// Checks the whole file. One that was cut off opens with its whole frames, and a
    /// [warning](Self::warnings).
    ///
    /// # Errors
    /// If it cannot be read, is damaged, is of a later version, or has no frames.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::read(path).map_err(|why| Error::of_file(path, why))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The build that wrote it, such as "ik 0.1.0 on x86_64 linux".
    pub fn writer(&self) -> &str {
        &self.writer
    }

    /// The names of its characters, which are made unique.
    pub fn characters(&self) -> impl ExactSizeIterator<Item = &str> {
        self.characters.iter().map(|it| it.name.as_str())
    }

    /// The time of a character's frame on the game's clock, if there is such a frame.
    pub fn time_of(&self, character: usize, frame: usize) -> Option<f64> {
        Some(self.characters.get(character)?.frames.get(frame)?.1)
    }

    /// The index of the character that a scene would mean by this name.
    ///
    /// # Errors
    /// Words for why there is none, with the nearest names.
    pub fn find_character(&self, name: &str) -> Result<usize, String> {
        Names::new("character", self.characters()).search(name)
    }

    /// What is missing from it, or has to be rebuilt, in words.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn read(path: &Path) -> Result<Self, String> {
        match path.metadata() {
            Ok(file) if !file.is_file() => return Err("this is not a regular file".into()),
            Err(_) if !path.exists() => return Err("there is no such file".into()),
            _ => {}
        }
        let file = File::open(path).map_err(unreadable)?;
        let mut reader = BufReader::with_capacity(1 << 18, &file);
        let mut next = blocks::read_start(&mut reader)?;
        let mut recording = Self {
            path: path.into(),
            file: file.try_clone().map_err(unreadable)?.into(),
            writer: String::new(),
            aliases: HashMap::new(),
            definitions: HashMap::new(),
            characters: Vec::new(),
            warnings: Vec::new(),
        };
        let (mut block, mut scan) = (Vec::new(), Scan::default());
        let (is_whole, end) = loop {
            let offset = next;
            if let Found::Cut = blocks::read_next(&mut reader, &mut next, &mut block)? {
                break (false, offset);
            }
            match postcard::from_bytes::<Block>(&block).map_err(|_| "a block cannot be read") {
                Ok(Block::End) => break (true, next),
                Ok(Block::Writer(name)) => {
                    recording.writer = name;
                    Ok(())
                }
                Ok(Block::Definition(id, definition)) => {
                    recording.define(id, definition, &mut scan)
                }
                Ok(Block::Extra(..)) => Ok(()),
                Ok(Block::Frame(_)) => recording.add_frame(offset, &block, &scan),
                Err(why) => Err(why),
            }
            .map_err(|why| damaged(offset, why))?;
        };
        recording.conclude(is_whole, end, file.metadata().map_err(unreadable)?.len())?;
        Ok(recording)
    }

    fn conclude(&mut self, is_whole: bool, end: u64, size: u64) -> Result<(), String> {
        self.characters.retain(|it| !it.frames.is_empty());
        match (self.characters.is_empty(), is_whole) {
            (true, true) => return Err("the recording has no frames".into()),
            (true, false) => return Err("the recording was cut off before its first frame".into()),
            (false, true) if end < size => return Err(damaged(end, "there is more after its end")),
            (false, true) => {}
            (false, false) => self.warnings.push(format!(
                "the recording was cut off at byte {end}, or is still being written: its whole frames are kept"
            )),
        }
        let names = self.characters.iter().map(|it| Some(it.name.as_str())).enumerate();
        let names = ik_formats::unique_names(names, "character");
        for (character, name) in self.characters.iter_mut().zip(names) {
            if character.has_stale_state {
                self.warnings.push(format!(
                    "another release recorded the solvers' private state for {name:?}, so it is rebuilt, and results may differ"
                ));
            }
            if character.has_foreign_solve {
                self.warnings.push(format!(
                    "a solver of another skeleton ran on {name:?}: its results are shown, and not solved again"
                ));
            }
            if character.solvers.is_empty() && !character.has_foreign_solve {
                self.warnings.push(format!("no solve was recorded for {name:?}: hand the solvers the recorded pose itself, and not its `edit()`"));
            }
            let steps = character.frames.windows(2);
            if 2 * steps.clone().filter(|pair| pair[1].1 == pair[0].1).count() > steps.len() {
                self.warnings.push(format!("the clock of {name:?} mostly stands still, and flips, pops and jitter are found only where it runs"));
            }
            character.name = name;
        }
        Ok(())
    }

    fn define(
        &mut self,
        id: u64,
        mut definition: Definition,
        scan: &mut Scan,
    ) -> Result<(), &'static str> {
        if self.aliases.contains_key(&id) {
            return Ok(());
        }
        if let Definition::Version1Solver(setup) = definition {
            definition = Definition::Solver(setup.into());
        }
        match &mut definition {
            Definition::Skeleton(_) | Definition::Version1Solver(_) => {}
            Definition::Character { skeleton, .. } | Definition::Solver(Setup { skeleton, .. }) => {
                let known = self.joints(*skeleton).and(self.alias(*skeleton));
                *skeleton = known.ok_or("a skeleton is missing")?;
            }
            Definition::Gait(format::Gait { planter, .. }) => {
                let is_planter =
                    self.setup(*planter).filter(|it| it.spec.kind == SolverKind::Planter);
                *planter =
                    is_planter.and(self.alias(*planter)).ok_or("a gait's planter is missing")?;
            }
        }
        if let Definition::Solver(Setup { skeleton, spec, .. }) = &definition {
            let SolverSpec { kind, root, mid, tips } = spec;
            let count = self.joints(*skeleton).map_or(0, <[_]>::len);
            if mid.is_some() != (*kind == SolverKind::TwoBone)
                || tips.iter().chain(mid).chain([root]).any(|&it| it >= count)
            {
                return Err("a solver's joints do not fit its kind or its skeleton");
            }
        }
        if let Definition::Character { name, skeleton, is_f64 } = definition {
            scan.characters.insert(id, self.characters.len());
            self.characters.push(Character { name, skeleton, is_f64, ..Character::default() });
            self.aliases.insert(id, id);
            return Ok(());
        }
        // A game may make its solvers anew in every frame.
        let mut bytes = Vec::new();
        append(&mut bytes, &definition);
        let size = bytes.len();
        let first = *scan.known.entry(bytes).or_insert(id);
        self.aliases.insert(id, first);
        if first == id {
            self.definitions.insert(id, definition);
            scan.bytes += size;
        }
        (scan.bytes <= MOST_BYTES)
            .then_some(())
            .ok_or("its skeletons and gaits pass the limit of 256 MiB")
    }

    fn add_frame(&mut self, offset: u64, block: &[u8], scan: &Scan) -> Result<(), &'static str> {
        let parsed = RecordedFrame::parse(block)?;
        let index =
            *scan.characters.get(&parsed.head.character).ok_or("a frame's character is missing")?;
        let mut character = std::mem::take(&mut self.characters[index]);
        let count = self.joints(character.skeleton).map_or(0, <[_]>::len);
        if parsed.joint_count > count || parsed.joints().any(|joint| joint >= count) {
            return Err("a frame names a joint that its skeleton lacks");
        } else if !parsed.head.seconds.is_finite() {
            return Err("a frame's time is not finite");
        } else if parsed.head.is_key {
            character.keys.push(character.frames.len());
        } else if character.keys.is_empty() {
            return Err("a character's first frame is no key frame");
        }
        // Systems that record one after another, at one time, make one frame. A solver's second call begins the next.
        let (mut solvers, mut solves, length) = std::mem::take(&mut character.open);
        let is_sequel = !parsed.head.is_key
            && character.frames.last().is_some_and(|last| last.1 == parsed.head.seconds)
            && length == parsed.joint_count
            && solvers.len() < MOST_SOLVES
            && parsed
                .calls()
                .all(|call| !solvers.contains(&self.alias(call.solver).unwrap_or_default()));
        if is_sequel {
            character.later_parts.push((character.frames.len() - 1, offset));
        } else {
            character.frames.push((offset, parsed.head.seconds));
            (solvers, solves) = Default::default();
        }
        // A part with no call counts too, so that a frame cannot grow for ever.
        solvers.extend(parsed.calls().filter_map(|call| self.alias(call.solver)).chain([0]));
        parsed
            .calls()
            .try_for_each(|call| self.add_call(&mut character, call, count, &mut solves))?;
        character.has_foreign_solve |= parsed.has_foreign_solve;
        character.open = (solvers, solves, parsed.joint_count);
        self.characters[index] = character;
        Ok(())
    }

    fn add_call(
        &self,
        character: &mut Character,
        call: &Call,
        joint_count: usize,
        solves: &mut Vec<usize>,
    ) -> Result<(), &'static str> {
        let fits =
            |setup: &&Setup| self.joints(setup.skeleton).is_some_and(|it| it.len() == joint_count);
        let (setup, id) = (self.setup(call.solver).filter(fits).zip(self.alias(call.solver)))
            .ok_or("a call's solver is missing, or is of another skeleton")?;
        if let SettingRange::Count(most) = Setting::Restarts.range()
            && call.settings.whole(Setting::Restarts) > Some(most.into())
        {
            return Err("a solve has more restarts than the limit of 10,000");
        }
        if call.slot >= MOST_SOLVES {
            return Err(TOO_MANY);
        }
        character.solvers.insert(id);
        character.has_state |= call.state.is_some();
        character.has_stale_state |= call.state.is_some_and(|it| it.version != STATE_VERSION);
        let frame = character.frames.len() - 1;
        match (setup.spec.kind, call.motion, call.climbing) {
            (SolverKind::Planter, Some(motion), None) => {
                character.planter.get_or_insert((id, frame));
                if let Some((gait, _)) = motion.gait {
                    let known = self.gait(gait).and(self.alias(gait));
                    character.gaits.insert(known.ok_or("a gait is missing")?);
                }
            }
            (SolverKind::Climber, None, Some(climbing)) => {
                if climbing.hold_count > MOST_HOLDS
                    || call.holds.iter().any(|it| it.0 >= climbing.hold_count)
                {
                    return Err("a wall has over a million holds, or lacks one");
                }
                character.climber.get_or_insert((id, frame));
            }
            (SolverKind::Planter | SolverKind::Climber, ..) | (_, Some(_), _) | (.., Some(_)) => {
                return Err("a call is not of its solver's kind");
            }
            (kind, ..) if (kind == SolverKind::WholeBody) != call.posing.is_some() => {
                return Err("a call is not of its solver's kind");
            }
            _ => solves.push(match character.index_of(&setup.spec, solves) {
                Ok(solve_index) => solve_index,
                Err(_) if character.solves.len() == MOST_SOLVES => {
                    return Err(TOO_MANY);
                }
                Err(nth) => {
                    character.solves.push((setup.spec.clone(), nth, id));
                    character.solves.len() - 1
                }
            }),
        }
        Ok(())
    }

    pub(super) fn alias(&self, id: u64) -> Option<u64> {
        self.aliases.get(&id).copied()
    }

    fn definition(&self, id: u64) -> Option<&Definition> {
        self.definitions.get(&self.alias(id)?)
    }

    pub(super) fn joints(&self, id: u64) -> Option<&[format::Joint]> {
        let Definition::Skeleton(joints) = self.definition(id)? else { return None };
        Some(joints)
    }

    pub(super) fn setup(&self, id: u64) -> Option<&Setup> {
        let Definition::Solver(setup) = self.definition(id)? else { return None };
        Some(setup)
    }

    pub(super) fn gait(&self, id: u64) -> Option<&format::Gait> {
        let Definition::Gait(gait) = self.definition(id)? else { return None };
        Some(gait)
    }

    pub(super) fn read_block(&self, offset: u64, block: &mut Vec<u8>) -> Result<(), String> {
        blocks::read_at(&self.file.lock().unwrap_or_else(PoisonError::into_inner), offset, block)
    }
}
