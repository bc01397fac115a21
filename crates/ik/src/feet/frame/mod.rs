//! One frame of a planter, in two halves: up to the probes (`ask`), and from their answers (`answer`). The first half
//! decides which feet are down (`stepping`), moves their corrections on (`correcting`), and lists the probes.

mod answer;
mod ask;
mod clinging;
mod correcting;
mod footing;
mod generating;
mod stepping;

use alloc::{boxed::Box, vec, vec::Vec};

use super::{
    Motion, PlanterSettings, Trouble,
    animated::{Animated, FootPose, Trunk},
    barriers::{self, BarrierProbes},
    foot::{Corrections, Duty, Foot, SOLE_PROBES, SoleProbes, Timing},
    forecast::Forecast,
    generator::Planned,
    geometry::{Rotation, UP, Vector, Yaw, about},
    legs::{Leg, Legs},
    pelvis::PROBES_AHEAD,
    probes::Probes,
    space::Space,
    state::BodyState,
    steps::{Contact, Steps},
    swing::{self, Survey, Target},
};
use crate::{Placement, Real, debug::Candidate, ground::Probe};

/// A frame surveys the ground for no more feet than this, and any others wait for the next. A character's first frame
/// may do more, since it has to put every foot somewhere.
const MOST_SURVEYS: usize = 2;
const MOST_FIRST_SURVEYS: usize = 4;

/// What the first half hands to the second.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    space: Space,
    trunk: Trunk,
    limbs: Box<[Limb]>,
    /// The middle of the hips, and the greatest level distance of a hip from there.
    middle: Vector,
    radius: f32,
    probes: Probes,
    barrier_probes: BarrierProbes,
    /// The index of the probe under the body.
    under_body: Option<usize>,
    /// The index of the first probe along the body's way.
    ahead: Option<usize>,
    /// How fast the placement is rising over the ground.
    rise_rate: f32,
    /// Whether there is nothing to go on from, so that the corrections are made at once.
    is_new: bool,
    /// Whether a generated walk has begun or ended in this frame.
    has_changed_over: bool,
    /// Whether it is time to plan the pelvis, and to look over the other plans.
    is_tick: bool,
    /// The motion that the probes were asked for, as far as the second half depends on it.
    asked: (Placement, Option<u64>),
    /// Why the frame has been given up. It has no trouble only while its probes await their answers.
    pub trouble: Option<Trouble>,
    /// Each foot's places in its last survey, if the planter explains itself.
    pub candidates: Option<Vec<Candidate>>,
}

/// One leg in one frame.
#[derive(Clone, Debug, Default)]
struct Limb {
    animated: Animated,
    /// The length of its thigh and its shin together.
    length: f32,
    /// The animated leg, with the gait's cleanup, the stride's yaw and the shift from barriers.
    pose: FootPose,
    /// How far the toe is moved from the pose's, to take out a clip's sliding or to take a generated step.
    cleanup: Vector,
    generated: Option<Planned>,
    /// The angle by which a generated step has its heel up.
    pitch: f32,
    /// What the gait says of a foot that is down. See [`FootSample`](super::gait::FootSample).
    is_on_heel: bool,
    is_skating: bool,
    duty: Duty,
    /// The foot's corrections before this frame.
    before: Corrections,
    /// Its offset in this frame, before its bounds.
    unbounded: Vector,
    contact: Contact,
    timing: Timing,
    target: Target,
    sole_probes: SoleProbes,
    survey: Option<Survey>,
}

/// What stays the same through a frame.
pub(super) struct Context<'a, T: Real> {
    pub legs: &'a Legs<T>,
    pub settings: &'a PlanterSettings,
    pub motion: &'a Motion<'a>,
}

impl Limb {
    /// Finds the leg's pose, from the animation's and the cleanup. `middle` is the middle of the hips.
    #[inline]
    fn place(&mut self, leg: &Leg, middle: Vector, body: &BodyState) {
        let (pose, shift) = (self.animated.foot_pose(leg), body.pelvis.shift.value);
        self.pose = match body.pelvis.stride_yaw.value {
            0.0 => pose.moved(shift),
            yaw => pose.placed(middle, Yaw::new(yaw), middle + shift),
        };
        if let Some(planned) = &self.generated {
            self.cleanup = planned.toe() - self.pose.toe;
        }
        self.pose.toe += self.cleanup;
        self.pose.hip += body.sway.offset.value;
        if self.pitch != 0.0 {
            self.pose.foot = self.pitched().rotate(self.pose.foot);
        }
    }

    #[inline]
    fn pitched(&self) -> Rotation {
        about(UP.cross(self.pose.heading), self.pitch)
    }

    /// Whether its swing begins soon enough to be planned, for a body with this `speed`.
    #[inline]
    fn is_about_to_swing(&self, speed: f32) -> bool {
        self.timing.lift < (0.7 / speed).clamp(0.07, 0.4)
    }

    #[inline]
    fn steps<'a>(&'a self, forecast: &'a Forecast, index: usize, foot: &'a Foot) -> Steps<'a> {
        Steps::new(
            forecast,
            (index, &self.pose, self.contact),
            (&foot.cadence, foot.thickness),
            self.generated.as_ref(),
        )
    }
}

impl Frame {
    pub fn new<T: Real>(legs: &Legs<T>) -> Self {
        let count = legs.each.len();
        let most = 1
            + PROBES_AHEAD
            + barriers::MOST_PROBES
            + count * SOLE_PROBES
            + count.min(MOST_FIRST_SURVEYS) * swing::MOST_PROBES;
        Self {
            space: Space::new(legs.upright, Placement::default()),
            trunk: Trunk::default(),
            limbs: vec![Limb::default(); count].into(),
            middle: Vector::zero(),
            radius: 0.0,
            probes: Probes::new(most),
            barrier_probes: BarrierProbes::default(),
            under_body: None,
            ahead: None,
            rise_rate: 0.0,
            is_new: true,
            has_changed_over: false,
            is_tick: false,
            asked: (Placement::default(), None),
            trouble: Some(Trouble::NotAsked),
            candidates: None,
        }
    }

    pub fn most_probes(&self) -> usize {
        self.probes.capacity()
    }

    pub fn probes(&self) -> impl Iterator<Item = Probe> + '_ {
        self.probes.in_world(&self.space).filter(|_| self.trouble.is_none())
    }

    /// Whether the probes were asked for this motion.
    pub fn is_for(&self, motion: &Motion) -> bool {
        self.asked == (motion.placement, motion.gait.map(|(gait, _)| gait.id))
    }
}
