//! Chooses the next move. The search proposes a route from the holds alone, and the body then tries it on
//! a copy, in coarse steps. What it cannot do is ruled out, and the search goes again.

use alloc::vec::Vec;

use super::{
    Heading, Move, Rest,
    motion::{Grip, Passage, steer},
    physique::Physique,
    search::Search,
    stance::{Aim, Judge},
    wall::Site,
};
use crate::{
    Miss, Real,
    whole_body::{
        BodyGoal, Rotation,
        solver::{BodySolver, State},
    },
};

const TRIAL_STEPS: u32 = 8;
/// The most that a limb straightens, as a share of its length, and that the trunk turns from its
/// bearing, in radians: in an easy move, and in one for which there is no easy way.
const MOST_STRETCH: [f64; 2] = [0.985, 1.1];
const MOST_TURN: [f64; 2] = [0.5, 0.75];
/// Likewise, how far a limb may be from its arc on the way.
const MOST_STRAY: [f64; 2] = [0.002, 0.03];

#[derive(Clone, Debug)]
pub(crate) struct Planner {
    pub search: Search,
    pub judge: Judge,
    pub heading: Heading,
    /// Whether the limbs that lead have been chosen.
    pub is_aimed: bool,
    pub is_straining: bool,
    aside: State,
    grips: Vec<Grip>,
}

/// The climber, as the planner needs it.
pub(crate) struct Scene<'a> {
    pub solver: &'a mut BodySolver,
    pub(super) physique: &'a Physique,
    pub site: Site<'a>,
    pub grips: &'a [Grip],
    /// Of a move.
    pub seconds: f64,
}

pub(crate) enum Plan {
    Go(Move),
    /// It goes on in the next frame, so that no frame is long.
    Think,
    Stop,
}

impl Planner {
    pub fn new(solver: &BodySolver, grips: &[Grip]) -> Self {
        Self {
            search: Search::new(grips.len()),
            judge: Judge::new(grips.len()),
            heading: Heading::default(),
            is_aimed: false,
            is_straining: false,
            aside: solver.new_checkpoint(),
            grips: grips.into(),
        }
    }

    /// Says whether it takes that for a change.
    pub fn set_heading(&mut self, heading: Heading, unit: f64) -> bool {
        let is_new = !self.heading.is_like(&heading, unit);
        if is_new {
            self.heading = heading;
            self.forget();
        }
        is_new
    }

    pub fn forget(&mut self) {
        self.search.lift_bans();
        (self.is_aimed, self.search.moves_left, self.is_straining) = (false, 0, false);
    }

    /// The move that it last gave has been made.
    pub fn succeed(&mut self) {
        self.search.moves_left = self.search.moves_left.saturating_sub(1);
        if self.search.moves_left == 0 {
            self.search.lift_bans();
            self.is_straining = false;
        }
    }

    pub fn fail(&mut self) {
        if self.search.moves_left > 0 {
            self.search.ban(self.search.moves_left);
        }
    }

    pub fn plan(&mut self, scene: &mut Scene) -> Plan {
        let Scene { physique, site, grips, .. } = *scene;
        if self.search.moves_left > 0 {
            let step = self.search.step(self.search.moves_left);
            if site.wall.hold(step.hold).is_some() {
                return Plan::Go(step);
            }
            self.search.moves_left = 0;
        }
        let held = grips.iter().map(|grip| grip.spot(site));
        let centre = physique.centre(held.clone().map(|spot| spot.at));
        self.judge.aim(
            self.heading,
            site,
            physique,
            centre,
            !core::mem::replace(&mut self.is_aimed, true),
        );
        if self.heading.0 == Aim::Stay && !grips.iter().any(Grip::is_lost) {
            return Plan::Stop;
        }
        self.search.gather(site, physique, centre, held.clone());
        self.judge.set_terms(held.clone(), self.is_straining);
        if self.search.is_out_of_bans() || !self.search.find_route(physique, &self.judge) {
            self.search.lift_bans();
            let may_strain = !self.is_straining && !self.judge.has_arrived(held);
            self.is_straining = may_strain;
            return if may_strain { Plan::Think } else { Plan::Stop };
        }
        self.begin_trial(scene);
        let failure = (1..=self.search.moves_left).rev().find(|&left| {
            let step = self.search.step(left);
            self.try_move::<f64>(scene, step, self.is_straining).is_err()
        });
        self.end_trial(scene);
        failure.iter().for_each(|&left| self.search.ban(left));
        failure.map_or_else(|| Plan::Go(self.search.step(self.search.moves_left)), |_| Plan::Think)
    }

    /// Whether the body can make a move at all.
    pub fn vet<T: Real>(&mut self, scene: &mut Scene, step: Move) -> Option<Miss<T>> {
        self.begin_trial(scene);
        let miss = self.try_move(scene, step, true).err().flatten();
        self.end_trial(scene);
        miss
    }

    fn begin_trial(&mut self, scene: &Scene) {
        scene.solver.checkpoint(&mut self.aside);
        self.grips.copy_from_slice(scene.grips);
    }

    fn end_trial(&self, scene: &mut Scene) {
        steer(scene.solver, scene.physique, scene.site, scene.grips, None);
        scene.solver.roll_back(&self.aside);
    }

    /// Fails with the miss, or with none if the move is only uncomfortable.
    fn try_move<T: Real>(
        &mut self,
        scene: &mut Scene,
        Move { limb, hold }: Move,
        is_straining: bool,
    ) -> Result<(), Option<Miss<T>>> {
        let (to, effort) = (
            Grip { index: hold, hold: *scene.site.wall.hold(hold).ok_or(None)? },
            usize::from(is_straining),
        );
        let limits = discomfort(scene).map(|it| it + 0.005);
        let limits = [limits[0].max(MOST_STRETCH[effort]), limits[1].max(MOST_TURN[effort])];
        let mut is_easy = true;
        for step in 1..=TRIAL_STEPS {
            let done = f64::from(step) / f64::from(TRIAL_STEPS);
            steer(
                scene.solver,
                scene.physique,
                scene.site,
                &self.grips,
                Some(Passage { limb, to, done }),
            );
            scene.solver.run(scene.seconds / f64::from(TRIAL_STEPS));
            if step == TRIAL_STEPS && !scene.solver.report::<T>(limb).reached() {
                scene.solver.run(0.1);
            }
            let stray =
                if step == TRIAL_STEPS { 0.0 } else { MOST_STRAY[effort] * scene.site.unit };
            if let Some(miss) =
                scene.solver.report::<T>(limb).miss().filter(|it| it.distance().widen() > stray)
            {
                return Err(Some(miss));
            }
            is_easy &= discomfort(scene).iter().zip(limits).all(|(&it, most)| it <= most);
            if !is_easy && !is_straining {
                break;
            }
        }
        self.grips[limb] = to;
        if is_easy { Ok(()) } else { Err(None) }
    }

    /// Why it has stopped.
    pub fn explain<T: Real>(&mut self, scene: &mut Scene) -> Rest<T> {
        let Scene { physique, site, grips, .. } = *scene;
        let held = grips.iter().map(|grip| grip.spot(site));
        if let Some(limb) = grips.iter().position(Grip::is_lost) {
            return Rest::LostHold(limb);
        } else if self.heading.0 == Aim::Stay {
            return Rest::Idle;
        } else if self.judge.has_arrived(held.clone()) {
            return Rest::Arrived;
        }
        let way = self.judge.way;
        let front = held.clone().map(|spot| spot.at.dot(way)).fold(f64::MIN, f64::max);
        let holds = site.wall.holds.iter().enumerate().filter(|(_, hold)| hold.is_there());
        let ahead = holds.filter(|&(index, hold)| {
            self.heading.0 == Aim::Hold(index) || site.place(hold.position).dot(way) > front + 0.15
        });
        let moves = ahead.flat_map(|(index, hold)| {
            let limbs = physique.limbs.iter().zip(grips).enumerate();
            let suited = limbs.filter(|(_, (limb, _))| hold.takes[usize::from(limb.is_hand)]);
            suited.map(move |(limb, (_, grip))| {
                (Move { limb, hold: index }, (hold.position - grip.hold.position).length())
            })
        });
        let Some((step, _)) = moves.min_by(|a, b| a.1.total_cmp(&b.1)) else { return Rest::NoHold };
        let goal = BodyGoal::reach::<f64>(site.wall.holds[step.hold].position);
        self.miss(scene.solver, step.limb, goal)
            .map_or(Rest::Awkward(step), |miss| Rest::OutOfReach(step, miss))
    }

    /// Why a limb cannot reach a goal, if it cannot. The body is put back as it was.
    pub fn miss<T: Real>(
        &mut self,
        solver: &mut BodySolver,
        limb: usize,
        goal: BodyGoal,
    ) -> Option<Miss<T>> {
        solver.follow_tasks();
        solver.checkpoint(&mut self.aside);
        let report = solver.try_reach(limb, goal);
        solver.roll_back(&self.aside);
        report.miss()
    }
}

/// The straightest limb's stretch, and the trunk's turn from facing the wall.
fn discomfort(Scene { solver, physique, site, .. }: &Scene) -> [f64; 2] {
    let stretches = physique.limbs.iter().map(|limb| {
        let [root, mid, end] = limb.links.map(|link| solver.chain.current[link].chain_position);
        (end - root).length() / ((mid - root).length() + (end - mid).length() + 1e-30)
    });
    let turns = physique.trunk.iter().map(|&(link, rotation): &(usize, Rotation)| {
        solver.angle_from(link, site.wall.turn * rotation)
    });
    [stretches.fold(0.0, f64::max), turns.fold(0.0, f64::max)]
}
