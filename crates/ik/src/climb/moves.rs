//! The moves that are under way and those that wait, and when each begins.

use alloc::{vec, vec::Vec};

use arrayvec::ArrayVec;

use super::{
    grip::{Grip, On, RELIEF},
    physique::Physique,
    posture::Posture,
    site::Site,
};
use crate::{
    math::Lane,
    whole_body::{Rotation, Vector},
};

pub(crate) const MOST_WAITING: usize = 24;
/// How many limbs a tip comes away from the rock on its way.
const ARC: f64 = 0.125;
/// The share of a move in which the weight shifts before the limb lets go, where one limb moves at a time.
const SHIFT: f64 = 0.15;
/// A move of this many limbs takes the time that is set.
const USUAL_LENGTH: f64 = 0.5;
/// At any speed, a move of one limb's length takes at least this many seconds. Shorter ones go by the square root.
const QUICKEST: f64 = 0.46;
/// With a speed, each limb is on its way for this share of the time.
const SWING: f64 = 0.42;
/// A body that has fallen behind its speed makes up at most so many seconds.
const CATCHING_UP: f64 = 0.3;

/// How fast a climber goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The time of a usual move, where there is no speed.
    pub seconds: f64,
    /// In model units a second.
    pub speed: Option<f64>,
}

/// One limb goes to a grip.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Step {
    pub limb: usize,
    pub to: Grip,
    /// How far the middle of its path is from the straight line: to get round the rock, and to come away from it.
    pub detour: Vector,
    pub arc: Vector,
    /// The seconds before the limb lets go, and from then until it lands.
    pub shift: f64,
    pub seconds: f64,
    /// How far it takes the body on its way.
    pub gain: Vector,
    /// The body's frame after it.
    pub frame: Rotation,
    /// In a script, this replaces the posture that the grips would give.
    pub posture: Option<Posture>,
    /// Whether it begins with the one before it, and not after.
    pub joins: bool,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Flight {
    pub step: Step,
    pub elapsed: f64,
    /// Whether it is going back from a grip that it could not reach.
    pub is_retreat: bool,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LimbState {
    /// During a flight, this is the grip that it leaves.
    pub grip: Grip,
    pub flight: Option<Flight>,
    /// For a limb that has no grip, its offset from where it would hang, after each of two stages of smoothing.
    pub slack: [Vector; 2],
    /// How far the tip was from where it should have been, if that was not a contact.
    pub lag: Vector,
    /// Where the tip was, and how fast it moved.
    pub motion: Option<(Vector, f64)>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Moves {
    pub limbs: Vec<LimbState>,
    pub waiting: ArrayVec<Step, MOST_WAITING>,
    /// The step that began last, which gives the body's frame.
    pub latest: Step,
    /// How far the body is ahead of its speed.
    ahead: f64,
    /// The seconds of the last frame that were left when a limb landed.
    pub spare: f64,
}

impl Pace {
    /// The same with a speed that is in a crag's units taken into the climber's.
    pub fn in_model(self, site: &Site) -> Self {
        Self { speed: self.speed.map(|it| it / site.length_out(1.0)), ..self }
    }
}

impl Step {
    /// Plans the path and the time from one grip to another. The body's `frame` is that after the step.
    pub(super) fn new(
        (physique, site, pace): (&Physique, &mut Site, Pace),
        limb: usize,
        [from, to]: [Grip; 2],
        frame: Rotation,
    ) -> Self {
        let (unit, chord) = (site.unit, to.position - from.position);
        let out = (from.normal + to.normal).unit();
        // Rays from outside find what stands in the way, such as a corner or a lip.
        let mut detour: f64 = 0.0;
        for share in [0.2, 0.35, 0.5, 0.65, 0.8] {
            let (point, range) = (from.position + chord * share, 0.5 * unit);
            let hit = site
                .probe(point + out * range, -out * range)
                .filter(|_| from.is_held() && to.is_held());
            let height = hit.map_or(0.0, |it| (it.point - point).dot(out) + RELIEF * unit);
            detour = detour.max(height / (4.0 * share * (1.0 - share)));
        }
        let detour = (detour - 0.02 * unit).within(0.0, 0.5 * unit);
        // A way round an edge counts for more than its length, since the limb has to feel its way.
        let length = (chord.length() + 3.0 * detour) / unit;
        let quickest = QUICKEST * length.at_least(0.3).square_root();
        let (shift, seconds) = match pace.speed {
            Some(speed) => {
                (0.0, (SWING * length * unit / speed).at_most(2.0 * pace.seconds).max(quickest))
            }
            None => {
                let whole = pace.seconds * (length / USUAL_LENGTH).square_root().within(0.7, 2.0);
                (SHIFT * whole, (1.0 - SHIFT) * whole)
            }
        };
        let arc = ARC
            * unit
            * physique.limbs[limb].length.square_root()
            * (length / 0.4).within(0.4, 1.0);
        Self {
            limb,
            to,
            detour: out * detour,
            arc: out * arc,
            shift,
            seconds,
            frame,
            ..Self::default()
        }
    }

    /// Whether it is one of the steps of getting off.
    pub fn is_scripted(&self) -> bool {
        self.posture.is_some()
    }

    pub fn duration(&self) -> f64 {
        self.shift + self.seconds
    }
}

impl Flight {
    pub fn has_let_go(&self) -> bool {
        self.elapsed > self.step.shift || self.is_retreat
    }

    /// The share of its time in the air that has gone. It passes 1 while the limb is late.
    pub fn flown(&self) -> f64 {
        ((self.elapsed - self.step.shift) / self.step.seconds).at_least(0.0)
    }

    /// The share of the way that it has gone, which sets off and arrives with no speed or acceleration.
    pub fn share(&self) -> f64 {
        let x = self.flown().at_most(1.0);
        x * x * x * (10.0 + x * (6.0 * x - 15.0))
    }

    pub fn position(&self, from: Vector) -> Vector {
        let hump = |x: f64| 4.0 * x * (1.0 - x);
        let (share, rise) = (self.share(), hump(self.flown().at_most(1.0)));
        from.lerp(self.step.to.position, share)
            + self.step.detour * hump(share)
            + self.step.arc * (rise * rise)
    }
}

impl LimbState {
    /// The grip that it has, or is on its way to.
    pub fn goal(&self) -> Grip {
        self.flight.map_or(self.grip, |it| it.step.to)
    }

    /// Where its tip should be at this moment.
    pub fn position(&self) -> Vector {
        self.flight.map_or(self.grip.position, |it| it.position(self.grip.position))
    }

    /// From 0 on a grip to 1 in the air, with no step as it leaves or lands.
    pub fn looseness(&self) -> f64 {
        let flown = self.flight.map_or(0.0, |it| it.flown());
        let away =
            |grip: Grip, share: f64| if grip.is_held() { (2.0 * share).smooth_step() } else { 1.0 };
        away(self.grip, flown).min(away(self.goal(), 1.0 - flown))
    }

    /// What it holds at this moment.
    pub fn on(&self) -> On {
        if self.flight.is_some_and(|it| it.has_let_go()) { On::Nothing } else { self.grip.on }
    }
}

impl Moves {
    pub fn new(limbs: usize) -> Self {
        let (waiting, latest) = Default::default();
        Self { limbs: vec![LimbState::default(); limbs], waiting, latest, ahead: 0.0, spare: 0.0 }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.limbs.copy_from_slice(&other.limbs);
        self.waiting.clone_from(&other.waiting);
        (self.latest, self.ahead, self.spare) = (other.latest, other.ahead, other.spare);
    }

    /// Starts again with no move, from one grip for each limb.
    pub fn reset(&mut self, grips: impl Iterator<Item = Grip>, frame: Rotation) {
        self.limbs
            .iter_mut()
            .zip(grips)
            .for_each(|(it, grip)| *it = LimbState { grip, ..Default::default() });
        self.restart(frame);
    }

    /// Starts again from the grips that the limbs have been given.
    pub fn restart(&mut self, frame: Rotation) {
        self.waiting.clear();
        (self.latest, self.ahead) = (Step { frame, seconds: 1.0, ..Step::default() }, 0.0);
    }

    pub fn flights(&self) -> impl Iterator<Item = &Flight> + Clone {
        self.limbs.iter().filter_map(|it| it.flight.as_ref())
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.flights().next().is_none()
    }

    /// Each limb's grip once every move has been made.
    pub fn planned(&self) -> impl Iterator<Item = Grip> + Clone {
        self.limbs.iter().enumerate().map(|(limb, it)| {
            self.waiting.iter().rfind(|step| step.limb == limb).map_or(it.goal(), |step| step.to)
        })
    }

    pub fn last(&self) -> &Step {
        self.waiting.last().unwrap_or(&self.latest)
    }

    /// Lets the next move begin with no regard for the speed.
    pub fn hurry(&mut self) {
        self.ahead = 0.0;
    }

    /// Lets time pass for the flights, and begins those that may.
    pub(super) fn advance(&mut self, physique: &Physique, pace: Pace, dt: f64) {
        let speed = pace.speed.unwrap_or_default();
        let least = if self.is_idle() { 0.0 } else { -CATCHING_UP * speed };
        self.ahead = (self.ahead - speed * dt).at_least(least) * f64::from(speed > 0.0);
        while let Some(mut step) =
            self.waiting.first().copied().filter(|it| self.may_begin(it, physique, pace))
        {
            self.waiting.remove(0);
            // It does not land before one that began earlier, since it may need that one's grip to reach its own.
            let left = self.flights().map(|it| it.step.duration() - it.elapsed).fold(0.0, f64::max);
            step.seconds = step.seconds.max(left - step.shift);
            self.ahead += step.gain.length() * f64::from(speed > 0.0);
            step.shift = (step.shift - self.spare).at_least(0.0);
            self.begin(step);
        }
        self.spare = 0.0;
        self.limbs.iter_mut().flat_map(|it| &mut it.flight).for_each(|it| it.elapsed += dt);
    }

    pub fn begin(&mut self, step: Step) {
        self.limbs[step.limb].flight = Some(Flight { step, ..Flight::default() });
        self.latest = step;
    }

    fn may_begin(&self, step: &Step, physique: &Physique, pace: Pace) -> bool {
        let is_paired = |it: &Flight| {
            let is_ordinary = !step.is_scripted() && !it.step.is_scripted() && !it.is_retreat;
            pace.speed.is_some()
                && is_ordinary
                && physique.may_move_together(step.limb, it.step.limb)
        };
        match step.joins {
            true => self.limbs[step.limb].flight.is_none(),
            false => self.ahead <= 0.0 && self.flights().all(is_paired),
        }
    }
}
