//! Gathers faults into runs of frames, and keeps the worst.

use std::{collections::HashMap, ops::RangeInclusive};

use ik::{Real, Skeleton};

const MOST: usize = 1000;
/// Jolts that are no more than this many frames apart are one.
const ONE_JOLT: usize = 6;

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
    /// A hip or a knee is in the ground.
    Buried,
    /// No foot is near the ground, though the animation has one down.
    Airborne,
    /// The knees that bear the body are bent far more than the animation's.
    Crouch,
    /// A knee bent or straightened at a stroke, and the animation's did not.
    Snap,
    /// The shins pass through each other.
    Crossed,
    /// A knee or an elbow is bent sideways.
    OffHinge,
    /// A climber cannot go on.
    Stuck,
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
            Self::Buried => "buried",
            Self::Airborne => "airborne",
            Self::Crouch => "crouch",
            Self::Snap => "snap",
            Self::Crossed => "crossed",
            Self::OffHinge => "off-hinge",
            Self::Stuck => "stuck",
        }
    }
}

/// A run of frames in which one thing is wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// What is wrong.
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

/// What moves a chain: a goal of a solve, a planted foot, a climber's limb, or the input itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Goal(usize, usize),
    Foot(usize),
    Limb(usize),
    /// The pose as a whole, or its limb with this index.
    Body(usize),
    Input,
}

impl Owner {
    /// The same for all that one solver moves.
    pub fn group(self) -> Self {
        match self {
            Self::Goal(solve, _) => Self::Goal(solve, 0),
            Self::Foot(_) => Self::Foot(0),
            Self::Limb(_) => Self::Limb(0),
            Self::Body(_) => Self::Body(0),
            Self::Input => Self::Input,
        }
    }
}

#[derive(Default)]
pub(super) struct SuspectList {
    open: HashMap<(Fault, Owner), (Suspect, Owner)>,
    closed: Vec<(Suspect, Owner)>,
    omitted: usize,
}

fn is_jolt(fault: Fault) -> bool {
    matches!(fault, Fault::Flip | Fault::Pop | Fault::Jitter | Fault::Snap)
}

impl SuspectList {
    /// `words` is called only for the worst frame so far.
    pub fn add(
        &mut self,
        fault: Fault,
        owner: Owner,
        (frame, joint): (usize, usize),
        size: f64,
        words: impl FnOnce() -> String,
    ) {
        // The goals of one solve share joints, and so their jolts, and fail together on a bad input.
        let is_shared = matches!(fault, Fault::Pop | Fault::Jitter | Fault::Invalid);
        let key = (fault, if is_shared { owner.group() } else { owner });
        let gap = if is_jolt(fault) || fault == Fault::Stop { ONE_JOLT } else { 1 };
        let mut frames = frame..=frame;
        match self.open.remove(&key) {
            Some(run) if frame > run.0.frames.end() + gap => self.close(run),
            Some(mut run) => {
                frames = frame.min(*run.0.frames.start())..=frame.max(*run.0.frames.end());
                if size <= run.0.size {
                    run.0.frames = frames;
                    self.open.insert(key, run);
                    return;
                }
            }
            None => {}
        }
        let goal = if let Owner::Goal(solve, goal) = owner { Some([solve, goal]) } else { None };
        self.open.insert(
            key,
            (Suspect { fault, frames, worst: frame, joint, goal, size, words: words() }, owner),
        );
    }

    /// Has a run that was just added to reach over these frames too.
    pub fn widen(&mut self, fault: Fault, owner: Owner, [first, last]: [usize; 2]) {
        if let Some((run, _)) = self.open.get_mut(&(fault, owner)) {
            run.frames = first.min(*run.frames.start())..=last.max(*run.frames.end());
        }
    }

    fn close(&mut self, run: (Suspect, Owner)) {
        self.closed.push(run);
        if self.closed.len() == 4 * MOST {
            self.prune(2 * MOST);
        }
    }

    /// A flip is a jump too, and often ends on a stop, but it is listed once.
    fn prune(&mut self, most: usize) {
        let flips =
            self.closed.iter().chain(self.open.values()).filter(|it| it.0.fault == Fault::Flip);
        let flips: Vec<_> =
            flips.map(|(flip, owner)| (flip.frames.clone(), owner.group())).collect();
        self.closed.retain(|(it, owner)| {
            let is_within = |(frames, group): &(RangeInclusive<usize>, Owner)| {
                *group == owner.group()
                    && it.frames.start() + 2 >= *frames.start()
                    && *it.frames.end() <= frames.end() + 2
            };
            !(it.fault == Fault::Pop && flips.iter().any(is_within))
        });
        let order = |it: &Suspect| (it.worst, it.joint, it.fault as u8, it.goal);
        self.closed
            .sort_by(|(a, _), (b, _)| b.size.total_cmp(&a.size).then(order(a).cmp(&order(b))));
        self.omitted += self.closed.len().saturating_sub(most);
        self.closed.truncate(most);
    }

    /// The worst first, and how many more there were.
    pub fn finish(mut self) -> (Vec<Suspect>, usize) {
        self.closed.extend(self.open.drain().map(|(_, run)| run));
        self.prune(MOST);
        (self.closed.into_iter().map(|(suspect, _)| suspect).collect(), self.omitted)
    }
}

pub(super) fn name<T: Real>(skeleton: &Skeleton<T>, joint: usize) -> &str {
    skeleton.joints()[joint].name()
}

pub(super) fn percent(share: f64) -> String {
    let percent = share * 100.0;
    format!("{percent:.*}% of the limb", usize::from(percent < 9.95))
}
