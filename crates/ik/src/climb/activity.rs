//! What a climber does next: it finishes a move, plans another, goes back, or rests.

use super::{
    Climber, Hold, Move,
    climber::State,
    motion::{Grip, Passage, SHIFT},
    planner::{Plan, Scene},
    wall::Site,
};
use crate::{
    Real,
    whole_body::{Obstacle, digest},
};

/// A limb that has not arrived after this share of its time goes back.
const PATIENCE: f64 = 1.3;
/// In limbs.
const TORN: f64 = 0.1;
/// In seconds: how often a climber at rest looks again at a wall that keeps changing.
const GLANCE: f64 = 0.25;

impl<T: Real> Climber<T> {
    /// When the body cannot span its holds, the limb that is farthest from its own loses it.
    fn drop_torn_holds(&mut self, site: Site) {
        let gap = |limb: usize| self.reports[limb].distance().widen();
        let held = self.holds().enumerate().filter_map(|(limb, hold)| hold.and(Some(limb)));
        let Some(limb) = held
            .max_by(|&a, &b| gap(a).total_cmp(&gap(b)))
            .filter(|&it| gap(it) > TORN * site.unit)
        else {
            return;
        };
        self.grips[limb] = Grip::lost(self.solver.position(self.solver.ragdoll.tips[limb]));
        if !matches!(self.state, State::Moving(..)) {
            self.state = State::Planning(None);
        }
        self.planner.forget();
    }

    /// What to do after this frame.
    pub(crate) fn decide(&mut self, site: Site, dt: f64) {
        self.drop_torn_holds(site);
        let mut spare = 0.0;
        match self.state {
            State::Moving(Passage { limb, to, done }, is_going_back) if done >= 1.0 => {
                if self.reports[limb].reached() || is_going_back {
                    (self.grips[limb], self.state) = (to, State::Planning(None));
                    spare = (done - 1.0).min(dt / self.seconds).min(0.5 * SHIFT);
                    if !is_going_back {
                        self.planner.succeed();
                    }
                } else if done > PATIENCE {
                    self.planner.fail();
                    let to = core::mem::replace(&mut self.grips[limb], to);
                    self.state = State::Moving(Passage { limb, to, done: 0.0 }, true);
                }
            }
            State::Resting(rest, digest, seconds) => {
                let has_changed = seconds + dt >= GLANCE && digest != wall_digest(site);
                if has_changed {
                    self.planner.forget();
                }
                self.state = match has_changed {
                    true => State::Planning(Some(rest)),
                    false => State::Resting(
                        rest,
                        digest,
                        if seconds + dt >= GLANCE { 0.0 } else { seconds + dt },
                    ),
                };
            }
            _ => {}
        }
        let State::Planning(rest) = self.state else { return };
        let Self { solver, physique, grips, seconds, planner, .. } = self;
        let scene = &mut Scene { solver, physique, site, grips, seconds: *seconds };
        self.state = match planner.plan(scene) {
            Plan::Go(Move { limb, hold }) => State::Moving(
                Passage {
                    limb,
                    to: Grip { index: hold, hold: site.wall.holds[hold] },
                    done: spare,
                },
                false,
            ),
            Plan::Think => State::Planning(rest),
            Plan::Stop => State::Resting(planner.explain(scene), wall_digest(site), 0.0),
        };
    }
}

/// A number that changes when the wall does.
fn wall_digest(site: Site) -> f64 {
    let holds = site.wall.holds.iter().enumerate().filter(|(_, hold)| hold.is_there());
    let each = holds.map(|(index, Hold { position, takes, turn })| {
        let kind = f64::from(u8::from(takes[0]) + 2 * u8::from(takes[1]));
        (digest(*position) + (kind + digest(turn.v)) * site.unit) * (1.0 + index as f64 * 0.01)
    });
    let obstacles = site.wall.obstacles.iter().copied().chain([site.wall.plane()]);
    each.chain(obstacles.filter(Obstacle::is_usable).map(|it| it.digest())).sum()
}
