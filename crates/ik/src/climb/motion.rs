//! What the body is asked for at each moment of a move. It depends only on the holds and on how far the
//! move has come, so a move can be tried in a few coarse steps before it is made.

use super::{Hold, X, Y, Z, physique::Physique, stance::Spot, wall::Site};
use crate::{
    math::Lane,
    whole_body::{Balance, BodyGoal, Rotation, Vector, goal::RotationTask, solver::BodySolver},
};

/// The share of a move in which the weight shifts, before the limb lets go.
pub(crate) const SHIFT: f64 = 0.2;
/// How far a limb comes away from the wall.
const ARC: f64 = 0.11;
const BALANCE: f64 = 25.0;
/// The stiffness of the root's bearing and the chest's, and of a grip that is plain and one that is turned.
const TRUNK: [f64; 2] = [5.0, 3.0];
const GRIP: [f64; 2] = [0.6, 4.0];
/// The share of the slant from the feet to the hands by which the trunk leans.
const LEAN: f64 = 0.5;

/// A limb's hold, as it was last seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grip {
    pub index: usize,
    pub hold: Hold,
}

/// A move under way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage {
    pub limb: usize,
    pub to: Grip,
    /// From 0 to 1.
    pub done: f64,
}

impl Grip {
    /// A hold that has gone is held where it was, and takes no limb again.
    pub fn follow(&mut self, site: Site) {
        self.hold =
            site.wall.hold(self.index).copied().unwrap_or(Hold { takes: [false; 2], ..self.hold });
    }

    /// In the air, at a point of model space.
    pub fn lost(position: Vector) -> Self {
        Self { index: usize::MAX, hold: Hold { takes: [false; 2], ..Hold::at::<f64>(position) } }
    }

    pub fn is_lost(&self) -> bool {
        self.hold.takes == [false; 2]
    }

    pub fn spot(&self, site: Site) -> Spot {
        Spot { hold: self.index, at: site.place(self.hold.position), takes: self.hold.takes }
    }
}

impl Passage {
    pub fn has_let_go(&self) -> bool {
        self.done > SHIFT
    }
}

/// Rises from 0 to 1 as `x` does, with no speed or acceleration at either end.
fn eased(x: f64) -> f64 {
    let x = x.within(0.0, 1.0);
    x * x * x * (10.0 + x * (6.0 * x - 15.0))
}

/// Is 1 from `up` to `down`, and 0 at 0 and 1.
fn plateau(x: f64, up: f64, down: f64) -> f64 {
    (x / up).smooth_step() * ((1.0 - x) / (1.0 - down)).smooth_step()
}

/// Sets the solver's tasks. Gives where the root should be, in model space.
pub(super) fn steer(
    solver: &mut BodySolver,
    physique: &Physique,
    site: Site,
    grips: &[Grip],
    passage: Option<Passage>,
) -> Vector {
    let (wall, model_tasks) = (site.wall, &mut solver.model_tasks);

    model_tasks.set_obstacles([wall.plane()].into_iter().chain(wall.obstacles.iter().copied()));

    // The body sets off before the limb does.
    let places =
        grips.iter().enumerate().map(|(limb, grip)| match passage.filter(|it| it.limb == limb) {
            Some(it) => {
                site.place(grip.hold.position.lerp(it.to.hold.position, it.done.smooth_step()))
            }
            None => site.place(grip.hold.position),
        });
    let mut centre = physique.centre(places.clone());
    let lean = if physique.is_upright {
        lean(physique, places.clone(), centre)
    } else {
        Rotation::identity()
    };
    let mut gaze = Vector::new(0.0, 0.3, 1.0);
    if let Some(Passage { limb, to, done }) = passage {
        let others = places.zip(&physique.limbs).enumerate().filter(|(other, _)| *other != limb);
        let (moment, total) = others.fold((0.0, 0.0), |(moment, total), (_, (place, limb))| {
            let bears = if limb.is_hand { 1.0 } else { 1.6 };
            (moment + bears * place.x, total + bears)
        });
        centre.x += (moment / total - centre.x).within(-0.15, 0.15) * plateau(done, 0.45, 0.5);
        let sight = site.place(to.hold.position) - centre - Y * 0.75;
        let look = Vector::new(sight.x.within(-0.5, 0.5), (1.5 * sight.y).within(-0.7, 0.9), 1.0);
        gaze = gaze.lerp(look, plateau(done, 0.4, 0.55));
    }
    model_tasks.balance = Some(
        Balance::at::<f64>(site.in_model(centre + physique.centre_of_mass)).with_stiffness(BALANCE),
    );
    model_tasks.gaze = physique.is_upright.then(|| site.in_model(centre + gaze * 100.0));
    for ((link, rotation), stiffness) in physique.trunk.into_iter().zip(TRUNK).rev() {
        model_tasks.rotations[link] =
            RotationTask { rotation: wall.turn * lean * rotation, stiffness };
    }

    for (index, (limb, &Grip { hold, .. })) in physique.limbs.iter().zip(grips).enumerate() {
        let firmness =
            |hold: Hold| GRIP[0] + (GRIP[1] - GRIP[0]) * (hold.turn.v.length() / 0.1).smooth_step();
        let (mut goal, mut turn, mut stiffness) =
            (BodyGoal::contact::<f64>(hold.position), hold.turn, firmness(hold));
        if let Some(Passage { to, done, .. }) =
            passage.filter(|it| it.limb == index && it.has_let_go())
        {
            let flown = ((done - SHIFT) / (1.0 - SHIFT)).at_most(1.0);
            let (share, bump) = (eased(flown), 4.0 * flown * (1.0 - flown));
            let out = wall.normal * (ARC * site.unit * limb.length.square_root() * bump * bump);
            goal = BodyGoal::reach::<f64>(hold.position.lerp(to.hold.position, share) + out);
            (turn, stiffness) = (
                turn.nlerp(to.hold.turn, share),
                stiffness + (firmness(to.hold) - stiffness) * share,
            );
        }
        model_tasks.goals[index] = goal.pole_direction::<f64>(wall.turn.rotate(limb.pole));
        let stiffness = if physique.is_upright { stiffness } else { stiffness - 0.8 * GRIP[0] };
        model_tasks.rotations[limb.links[2]] =
            RotationTask { rotation: turn * wall.turn * limb.grip, stiffness };
    }
    site.in_model(centre)
}

/// The trunk's roll about the wall's normal.
fn lean(physique: &Physique, places: impl Iterator<Item = Vector>, centre: Vector) -> Rotation {
    let (moment, spread) =
        places.zip(&physique.limbs).fold((0.0, 1e-3), |(moment, spread), (place, limb)| {
            (
                moment + (place - centre - limb.ease).dot(X) * limb.ease.y,
                spread + limb.ease.y * limb.ease.y,
            )
        });
    Rotation::from_rotation_vector(Z * (-LEAN * moment / spread).within(-0.35, 0.35))
}
