//! One frame of one character, as the file has it.

use ik::{
    AnyGoal, Setting, Settings, Transform,
    feet::{PathPoint, PlanterSettings, Trouble},
    record::format::{
        Block, Climbing, Event, Head, Hit, Hold, Motion, Obstacle, Outcome, Part, Posing, Probe,
        Rotation, State,
    },
};

pub(super) struct RecordedFrame<'a> {
    pub head: Head,
    /// How the input differs from the rest pose, and how many joints it has.
    pub input: Vec<(usize, Part)>,
    pub joint_count: usize,
    pub steps: Vec<Step<'a>>,
    pub notes: Vec<(&'a str, &'a str)>,
    pub has_foreign_solve: bool,
}

pub(super) enum Step<'a> {
    /// The game's own change.
    Set(usize, Part),
    Placed(Transform<f64>),
    /// A later part of the frame begins, with this input.
    Input(Vec<(usize, Part)>),
    Call(Box<Call<'a>>),
}

/// A call of any solver. Each kind of solver uses a few of the fields.
#[derive(Default)]
pub(super) struct Call<'a> {
    pub solver: u64,
    pub slot: usize,
    pub settings: Settings,
    pub goals: Vec<AnyGoal<f64>>,
    pub preferred: Vec<(usize, Rotation)>,
    /// The seconds since the last frame, if it is tracked.
    pub tracked: Option<f64>,
    pub hinge: Option<[f64; 3]>,
    pub state: Option<State<'a>>,
    pub motion: Option<Motion>,
    pub planter_settings: PlanterSettings,
    pub path: Vec<PathPoint>,
    pub contacts: Vec<f32>,
    /// For a generated walk, the phases that the game gave.
    pub generated: Option<Vec<f32>>,
    pub is_clinging: bool,
    pub probes: Vec<(Probe, Option<Hit>)>,
    pub platforms: Vec<(u64, Option<Transform<f64>>)>,
    pub posing: Option<Posing>,
    pub obstacles: Vec<Obstacle>,
    pub climbing: Option<Climbing>,
    pub pace: (Option<f64>, bool),
    /// For a climb on a crag, the world's up, and the rock's answers to the queries for what is nearest.
    pub crag: Option<[f64; 3]>,
    pub nearest: Vec<([f64; 3], Option<Hit>)>,
    /// Each has its index, and its span and normal.
    pub holds: Vec<(usize, Hold, [[f64; 3]; 2])>,
    pub grips: Vec<Option<usize>>,

    pub writes: Vec<(usize, Part)>,
    pub outcomes: Vec<Outcome>,
    pub trouble: Option<Trouble>,
}

impl<'a> RecordedFrame<'a> {
    pub fn parse(block: &'a [u8]) -> Result<Self, &'static str> {
        let Ok((Block::Frame(head), mut rest)) = postcard::take_from_bytes::<Block>(block) else {
            return Err("a frame has no head");
        };
        let mut next = || -> Result<Option<Event<'a>>, &'static str> {
            if rest.is_empty() {
                return Ok(None);
            }
            let event;
            (event, rest) =
                postcard::take_from_bytes(rest).map_err(|_| "an event cannot be read")?;
            Ok(Some(event))
        };
        let mut input = Vec::with_capacity(block.len() / 32);
        let joint_count = loop {
            match next()? {
                Some(Event::Set(joint, part)) => input.push((joint, part)),
                Some(Event::Input(count)) => break count,
                _ => return Err("a frame has no input pose"),
            }
        };
        let (steps, notes) = Default::default();
        let mut parsed = Self { head, input, joint_count, steps, notes, has_foreign_solve: false };
        while let Some(event) = next()? {
            match event {
                Event::Set(joint, part) => parsed.steps.push(Step::Set(joint, part)),
                Event::Placed(place) => parsed.steps.push(Step::Placed(place)),
                Event::Note { name, text } => parsed.notes.push((name, text)),
                Event::Foreign => parsed.has_foreign_solve = true,
                Event::Extra(..) => {}
                Event::Call(solver) => {
                    let mut call = Box::new(Call { solver, ..Call::default() });
                    while call.add(next()?.ok_or("a call has no end")?)? {}
                    parsed.steps.push(Step::Call(call));
                }
                _ => return Err("an event is outside any call"),
            }
        }
        Ok(parsed)
    }

    /// Goes on with a later part of the same frame.
    pub fn extend(&mut self, later_part: Self) {
        self.steps.push(Step::Input(later_part.input));
        self.steps.extend(later_part.steps);
        self.notes.extend(later_part.notes);
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call<'a>> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Call(call) = step { Some(&**call) } else { None })
    }

    /// Every joint that it names, if it is of one part.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        let edits = self.steps.iter().filter_map(|step| match step {
            Step::Set(joint, _) => Some(*joint),
            _ => None,
        });
        let parts = self.input.iter().chain(self.calls().flat_map(|call| &call.writes));
        let preferred = self.calls().flat_map(|call| &call.preferred);
        parts.map(|it| it.0).chain(preferred.map(|it| it.0)).chain(edits)
    }
}

impl<'a> Call<'a> {
    /// Says whether the call goes on.
    fn add(&mut self, event: Event<'a>) -> Result<bool, &'static str> {
        match event {
            Event::Done => return Ok(false),
            Event::Set(joint, part) => self.writes.push((joint, part)),
            Event::Version1Settings(settings) => self.settings = settings.into(),
            Event::Setting(index, value) => {
                let known = Setting::ALL.get(index as usize);
                self.settings =
                    known.map_or(self.settings, |&it| self.settings.with(it, Some(value)));
            }
            Event::Goal(goal) => self.goals.push(goal),
            Event::Preferred(joint, rotation) => self.preferred.push((joint, rotation)),
            Event::Outcome(outcome) => self.outcomes.push(outcome),
            Event::State(state) => self.state = Some(state),
            Event::Motion(motion) => self.motion = Some(motion),
            Event::PlanterSetting(index, value) => self.planter_settings.restore(index, value),
            Event::PathPoint(seconds, place) => {
                self.path.push(PathPoint { seconds, placement: place.into() })
            }
            Event::Contact(contact) => self.contacts.push(contact),
            Event::Generated => self.generated = Some(Vec::new()),
            Event::Clinging => self.is_clinging = true,
            Event::Phase(phase) => self.generated.get_or_insert_default().push(phase),
            Event::Probe(probe, hit) => self.probes.push((probe, hit)),
            Event::Platform(id, place) => self.platforms.push((id, place)),
            Event::Trouble(trouble) => self.trouble = Some(trouble),
            Event::Posing(posing) => self.posing = Some(posing),
            Event::Obstacle(obstacle) => self.obstacles.push(obstacle),
            Event::Climbing(climbing) => self.climbing = Some(climbing),
            Event::Hold(index, hold) => self.holds.push((index, hold, Default::default())),
            Event::HoldShape(shape) => {
                self.holds.last_mut().into_iter().for_each(|it| it.2 = shape)
            }
            Event::Pace(speed, gets_off) => self.pace = (speed, gets_off),
            Event::Crag(up) => self.crag = Some(up),
            Event::Nearest(point, hit) => self.nearest.push((point, hit)),
            Event::Grip(hold) => self.grips.push(hold),
            Event::Tracked(dt) => self.tracked = Some(dt),
            Event::Hinge(axis) => self.hinge = Some(axis),
            Event::Slot(slot) => self.slot = slot,
            Event::Extra(..) => {}
            Event::Input(_)
            | Event::Placed(_)
            | Event::Note { .. }
            | Event::Foreign
            | Event::Call(_) => {
                return Err("a call has an event that is not its own");
            }
        }
        Ok(true)
    }
}
