//! Tries a move on a copy of the body, in a few coarse steps.

use super::{Context, Effort};
use crate::{
    Miss,
    climb::{
        grip::On,
        mover::{Mishap, Mover},
        moves::{Pace, Step},
        physique::Physique,
    },
};

/// A move is tried in so many steps: by a body of two legs, and by one of more, whose legs are seldom in doubt.
const STEPS: [f64; 2] = [4.0, 2.0];
/// The most radians by which the trunk turns from its posture, for each effort.
const MOST_TURN: [f64; 3] = [0.5, 0.8, 0.8];
/// Likewise, how many limbs a tip may be from its path on the way, and the root from its posture at the end.
const MOST_STRAY: [f64; 3] = [0.08, 0.14, 0.2];
const MOST_DRAG: [f64; 3] = [0.3, 0.5, 0.5];
/// Likewise, how hard the body may be pressed against the rock on the way, since it would jolt as it slid off an edge.
const MOST_SQUEEZE: [f64; 3] = [0.64, 0.82, 0.93];
/// How many limbs a tip may be from a grip that it has.
const MOST_SLIP: f64 = 1e-3;
/// How many limbs deep the body may be in the rock.
const MOST_DEPTH: f64 = 0.004;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trial {
    /// Whether the copy stands where the body will once it has made all its moves.
    pub is_in_step: bool,
    /// The body's [`strain`] before the move. A move that makes none worse is allowed.
    strain: Option<[f64; 4]>,
    steps: u32,
}

pub(super) enum Attempt {
    Unfinished,
    Passed,
    /// With the miss, or with none if the move is only awkward.
    Failed(Option<Miss<f64>>),
}

impl Trial {
    pub fn begin(&mut self, copy: &mut Mover, body: &Mover, step: Step) {
        if !self.is_in_step || body.moves.is_idle() {
            copy.copy_from(body);
        }
        self.go_on(copy, step);
    }

    pub fn go_on(&mut self, copy: &mut Mover, step: Step) {
        *self = Self::default();
        _ = copy.moves.waiting.try_push(Step { shift: 0.0, ..step });
    }

    /// Takes one step.
    pub fn advance(&mut self, copy: &mut Mover, context: &mut Context, effort: Effort) -> Attempt {
        let Context { physique, site, pace, .. } = context;
        let (effort, moves) = (effort as usize, &copy.moves);
        let Some(step) = moves.flights().map(|it| &it.step).chain(&moves.waiting).next().copied()
        else {
            return Attempt::Failed(None);
        };
        if moves.flights().next().is_none() && moves.waiting.len() == 1 {
            // The copy's collisions are still those of its last trial.
            copy.solver.measure();
            self.strain = Some(strain(copy, physique, site.unit));
        }
        // The moves that the body is still making have passed already.
        let steps =
            if self.strain.is_some() { STEPS[usize::from(!physique.is_upright)] } else { 2.0 };
        let pace = Pace { speed: None, ..*pace };
        copy.moves.hurry();
        let mishap = copy.advance(physique, site, pace, 1.001 * step.duration() / steps);
        self.steps += 1;
        match mishap {
            Some(Mishap::Short(limb, _)) => {
                return Attempt::Failed(copy.solver.report(limb).miss());
            }
            Some(Mishap::Lost) => return Attempt::Failed(None),
            None if self.steps > 100 => return Attempt::Failed(None),
            None => {}
        }
        let Some(before) = self.strain else { return Attempt::Unfinished };

        for (limb, state) in copy.moves.limbs.iter().enumerate() {
            let most = match state.on() {
                On::Nothing if state.goal().is_held() => MOST_STRAY[effort],
                On::Nothing => f64::MAX,
                _ => MOST_SLIP,
            };
            if state.lag.length() / site.unit > most {
                return Attempt::Failed(copy.solver.report(limb).miss());
            }
        }
        if copy.solver.squeeze() > MOST_SQUEEZE[effort].max(before[3] + 0.02) {
            return Attempt::Failed(None);
        } else if !copy.moves.is_idle() {
            return Attempt::Unfinished;
        }
        let limits = [MOST_TURN[effort], MOST_DRAG[effort], MOST_DEPTH].into_iter().zip(before);
        let mut each = strain(copy, physique, site.unit).into_iter().zip(limits);
        self.is_in_step = each.all(|(now, (most, before))| now <= most.max(1.01 * before));
        if self.is_in_step { Attempt::Passed } else { Attempt::Failed(None) }
    }
}

/// How far the trunk is turned from its posture, how far the root is from that, how deep the body is in the rock, and how
/// hard it is pressed against it.
fn strain(body: &Mover, physique: &Physique, unit: f64) -> [f64; 4] {
    let posture = &body.bearing.postures[0];
    let turns = physique.trunk.iter().zip(posture.trunk);
    let turns =
        turns.map(|(&(link, rotation), frame)| body.solver.angle_from(link, frame * rotation));
    [
        turns.fold(0.0, f64::max),
        (body.solver.position(0) - posture.root).length() / unit,
        body.solver.depth(),
        body.solver.squeeze(),
    ]
}
