//! Plays a whole scene, to find the moments that are worth a look. `docs/recording.md` gives each one's test.

mod jolts;
mod list;
mod strand;
mod swivel;

use std::ops::RangeInclusive;

use ik::{Real, Reason, Report, Skeleton, climb::Rest};

use self::{
    list::List,
    strand::{Owner, Strand},
};
use crate::{Difference, Frame, Scene};

/// A foot that slides, hovers or sinks by this share of its limb, foot included, is suspect.
const MISSTEP: f64 = 0.05;
/// A goal that was reached is undone when its tip ends this share of the limb away.
const UNDONE: f64 = 0.02;

/// What is wrong in a [`Suspect`] moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// A goal, a pose or a motion was not finite, or could not be used for another reason.
    Invalid,
    /// A goal was not reached, and no limit is to blame.
    Miss,
    /// A joint's stop kept a goal from being reached, or halted the joint at speed.
    Stop,
    /// A limb's bend went over to the other side.
    Flip,
    /// A joint jumped, and the animation did not.
    Pop,
    /// A joint shook, and the animation did not.
    Jitter,
    /// A planted foot moved over the ground.
    Slide,
    /// A planted foot is above the ground.
    Hover,
    /// A foot is in the ground.
    Sink,
}

impl Fault {
    /// As `ik replay` spells it, such as "flip".
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Miss => "miss",
            Self::Stop => "stop",
            Self::Flip => "flip",
            Self::Pop => "pop",
            Self::Jitter => "jitter",
            Self::Slide => "slide",
            Self::Hover => "hover",
            Self::Sink => "sink",
        }
    }
}

/// A run of frames in which one thing is wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// What is.
    pub fault: Fault,
    /// From its first frame to its last.
    pub frames: RangeInclusive<usize>,
    /// The frame in which it is worst, which the other fields are of.
    pub worst: usize,
    /// The joint to look at.
    pub joint: usize,
    /// The indices of the solve and of the goal, unless it is a foot's or a climber's.
    pub goal: Option<[usize; 2]>,
    /// How far it takes a joint from where it should be, as a share of the limb's length. An invalid input's
    /// is infinite.
    pub size: f64,
    /// Its cause, in words.
    pub words: String,
}

/// What a whole scene comes to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The worst first. At most 1,000 are kept.
    pub suspects: Vec<Suspect>,
    /// How many lesser ones are left out.
    pub omitted: usize,
    /// For each frame, the largest distance from a goal, or slip of a foot, as a share of its limb's length.
    pub errors: Vec<f32>,
    /// For each frame, how fast the fastest joint that IK moves is turning, in radians a second.
    pub speeds: Vec<f32>,
    /// Of a recording: the first frame that differs from the recorded one in any bit.
    pub first_difference: Option<(usize, Difference)>,
    /// The first that differs [significantly](Difference::is_significant).
    pub first_significant: Option<(usize, Difference)>,
    /// The frames in which a [probe was guessed](Frame::probe_is_guessed).
    pub guessed: Vec<RangeInclusive<usize>>,
    /// The [problem](Frame::problem) that ended it early.
    pub problem: Option<String>,
}

impl<T: Real> Scene<T> {
    /// Plays every frame and shows it to `each`, which stops the survey by giving `None`.
    #[doc(hidden)]
    pub fn survey(&self, mut each: impl FnMut(Frame<'_, T>) -> Option<()>) -> Option<Survey> {
        let (mut survey, mut list) = (Survey::default(), List::default());
        let (mut player, mut strands) = (self.player(), Strand::all(self));
        while let Some(frame) = player.advance() {
            if let Some(problem) = frame.problem() {
                survey.problem = Some(format!("at frame {}, {problem}", frame.index()));
                break;
            }
            each(frame)?;
            survey.compare(&frame);
            let (mut error, mut speed) = (0.0_f64, 0.0_f64);
            let has_bad_input = bad_input(&frame, &mut list);
            for strand in &mut strands {
                strand.add(&frame);
                error = error.max(shortcomings(&frame, strand, has_bad_input, &mut list));
                speed = speed.max(strand.speed());
                swivel::review(strand, self.skeleton(), &mut list);
                jolts::review(strand, self.skeleton(), &mut list);
            }
            survey.errors.push(error as f32);
            survey.speeds.push(speed as f32);
        }
        strands.iter_mut().for_each(|strand| swivel::conclude(strand, self.skeleton(), &mut list));
        (survey.suspects, survey.omitted) = list.finish();
        Some(survey)
    }
}

impl Survey {
    fn compare<T: Real>(&mut self, frame: &Frame<T>) {
        let (index, difference) = (frame.index(), frame.difference().map(|it| (frame.index(), it)));
        self.first_difference = self.first_difference.or(difference);
        self.first_significant =
            self.first_significant.or(difference.filter(|it| it.1.is_significant));
        if (0..frame.probes().len()).any(|probe| frame.probe_is_guessed(probe)) {
            let run = self.guessed.pop_if(|run| run.end() + 1 == index);
            self.guessed.push(run.map_or(index, |run| *run.start())..=index);
        }
    }
}

/// Says whether the pose is not finite, before IK or after. No solver may have read the joint, and it would show all the same.
fn bad_input<T: Real>(frame: &Frame<T>, list: &mut List) -> bool {
    let is_bad = |it: &ik::Transform<T>| {
        !(it.translation.sum() + it.rotation.coords.sum() + it.scale.sum()).is_finite()
    };
    let found = |pose: &ik::Pose<T>, which| Some((pose.iter().position(is_bad)?, which));
    let joint = found(frame.input(), "input").or_else(|| found(frame.solved(), "edited"));
    if let Some((joint, which)) = joint {
        let words = || {
            format!(
                "the {which} transform of {} is not finite",
                name(frame.player.scene().skeleton(), joint)
            )
        };
        list.add(Fault::Invalid, Owner::Input, (frame.index(), joint), f64::INFINITY, words);
    }
    joint.is_some()
}

/// Lists what the solvers themselves say is wrong, and gives the strand's error.
fn shortcomings<T: Real>(
    frame: &Frame<T>,
    strand: &Strand,
    has_bad_input: bool,
    list: &mut List,
) -> f64 {
    let (skeleton, tip) = (frame.player.scene().skeleton(), strand.tip());
    let mut add = |fault, joint, size, words: &dyn Fn() -> String| {
        if fault != Fault::Invalid || !has_bad_input {
            list.add(fault, strand.owner, (frame.index(), joint), size, words);
        }
    };
    if let Owner::Foot(index) = strand.owner {
        let tip = frame.player.scene().walk().map_or(tip, |walk| walk.legs()[index].end());
        if let Some(trouble) = frame.tape().and_then(|it| it.planted()?.trouble) {
            add(Fault::Invalid, tip, f64::INFINITY, &|| {
                format!("the feet were not planted as asked: {trouble}")
            });
        }
        let is_bad = |hit: &ik::ground::Hit| !(hit.point().coords + hit.normal()).sum().is_finite();
        if frame.probes().iter().filter_map(|it| it.1.as_ref()).any(is_bad) {
            add(Fault::Invalid, tip, f64::INFINITY, &|| {
                "the ground gave a hit that is not finite".into()
            });
        }
        let Some(foot) = frame.feet().nth(index) else { return 0.0 };
        let [slip, hover, sink, short] =
            [foot.tread.slip, foot.tread.hover, foot.tread.sink, foot.report.shortfall()]
                .map(|it| it / strand.length());
        if slip > MISSTEP {
            let why = match short > 0.005 {
                true => "the leg is too short for the stride",
                false => "its lock is fading, or a limit or a later solve moves it",
            };
            let words =
                || format!("{} slides {} while planted: {why}", name(skeleton, tip), percent(slip));
            add(Fault::Slide, tip, slip, &words);
        }
        let unfit = "it may not fit the tread, or a limit or a later solve moves it";
        if hover > MISSTEP {
            let why =
                if short > 0.005 { "the leg is too short to reach the ground" } else { unfit };
            let words = || {
                format!("{} hovers {} while planted: {why}", name(skeleton, tip), percent(hover))
            };
            add(Fault::Hover, tip, hover, &words);
        }
        if sink > MISSTEP {
            let words = || {
                format!("{} is {} deep in the ground: {unfit}", name(skeleton, tip), percent(sink))
            };
            add(Fault::Sink, tip, sink, &words);
        }
        return slip;
    }
    let Some(report) = report(frame, strand.owner) else { return 0.0 };
    let size = report.distance().widen() / strand.length() + report.angle().widen() * strand::LEVER;
    let Some(miss) = report.miss().filter(|miss| miss.reason() != Reason::Eased) else {
        let Some(gap) =
            undone(frame, strand).filter(|gap| report.reached() && *gap > UNDONE + size)
        else {
            return if report.reached() { size } else { 0.0 };
        };
        let words = || {
            format!(
                "{} reached its goal, and a later solve or edit takes it {} away",
                name(skeleton, tip),
                percent(gap)
            )
        };
        add(Fault::Miss, tip, gap, &words);
        return gap;
    };
    let (joint, explained) = (miss.joint().unwrap_or(tip), miss.explain(skeleton));
    let words = || format!("{} is {explained}", name(skeleton, tip));
    match miss.reason() {
        Reason::Invalid => add(Fault::Invalid, joint, f64::INFINITY, &|| explained.to_string()),
        Reason::Limit => add(Fault::Stop, joint, size, &words),
        _ => add(Fault::Miss, joint, size, &words),
    }
    size
}

/// How far a goal's tip is from it at the end of the frame, unless another solve has the same tip.
fn undone<T: Real>(frame: &Frame<T>, strand: &Strand) -> Option<f64> {
    let Owner::Goal(solve, index) = strand.owner else { return None };
    let (solves, skeleton) = (&frame.player.solves, frame.player.scene().skeleton());
    let crate::PlacedGoal { joint, goal, .. } = solves[solve].placed[index];
    let position = goal.point()?;
    let mut rivals = solves.iter().enumerate().filter(|it| it.0 != solve && it.1.is_active());
    let is_own = goal.aim.is_none() && !rivals.any(|it| it.1.tips().any(|tip| tip == joint));
    let tip = is_own.then(|| skeleton.model_transform(frame.solved(), joint).point(goal.offset))?;
    Some((tip - position).norm().widen() / strand.length())
}

/// A climber that is off the wall has none, nor has a limb on its way from one hold to the next.
fn report<T: Real>(frame: &Frame<T>, owner: Owner) -> Option<Report<T>> {
    match owner {
        Owner::Goal(solve, goal) => frame.reports(solve).get(goal).copied(),
        Owner::Limb(limb) => {
            let state = frame.climb().filter(|it| it.climber().rest() != Some(Rest::Off))?;
            let is_moving = state.climber().present_move().is_some_and(|it| it.limb == limb);
            let report = state.reports().get(limb).copied()?;
            (!is_moving || report.distance().widen().is_nan()).then_some(report)
        }
        Owner::Foot(_) | Owner::Input => None,
    }
}

fn name<T: Real>(skeleton: &Skeleton<T>, joint: usize) -> &str {
    skeleton.joints()[joint].name()
}

fn percent(share: f64) -> String {
    let percent = share * 100.0;
    format!("{percent:.*}% of the limb", usize::from(percent < 9.95))
}
