//! A character that climbs a scene's wall.

use ik::{
    Pose, Real, Report,
    climb::{Climber, Hold, Move, Refusal, Rest, Wall},
    nalgebra::{Point3, UnitVector3, Vector3},
    whole_body::Obstacle,
};
use ik_smooth::Track;

/// A scene's `[climb]` table: a character, and the wall that it climbs.
#[derive(Debug)]
pub struct Climb<T: Real = f32> {
    /// On its first holds.
    pub(crate) climber: Climber<T>,
    pub(crate) point: Point3<f64>,
    pub(crate) normal: UnitVector3<f64>,
    pub(crate) up: UnitVector3<f64>,
    /// At the start.
    pub(crate) holds: Vec<Hold>,
    /// Of the holds that move, each with its index.
    pub(crate) paths: Vec<(usize, Track<Vector3<f64>>)>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) capsules: Vec<([Point3<f64>; 2], f64)>,
    pub(crate) moves: Vec<Move>,
}

/// A climb in one frame.
#[derive(Clone, Debug)]
pub struct ClimbState<T: Real = f32> {
    climber: Climber<T>,
    holds: Vec<Hold>,
    reports: Vec<Report<T>>,
    /// How many of the scene's own moves have begun.
    begun: usize,
    refusal: Option<(Move, Refusal<T>)>,
}

impl<T: Real> Climb<T> {
    /// The joint by which each limb takes holds.
    pub fn limbs(&self) -> &[usize] {
        self.climber.limbs()
    }

    /// A point of the wall, and its normal.
    pub fn plane(&self) -> (Point3<f64>, UnitVector3<f64>) {
        (self.point, self.normal)
    }

    /// The way that is higher.
    pub fn up(&self) -> UnitVector3<f64> {
        self.up
    }

    /// As they are at the start.
    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }

    /// The ends and the radius of each obstacle that is a capsule or a sphere.
    pub fn capsules(&self) -> &[([Point3<f64>; 2], f64)] {
        &self.capsules
    }

    pub(crate) fn wall<'a>(&'a self, holds: &'a [Hold]) -> Wall<'a> {
        Wall::new::<f64>(self.point, *self.normal, *self.up, holds).obstacles(&self.obstacles)
    }
}

impl<T: Real> ClimbState<T> {
    pub(crate) fn new(climb: &Climb<T>) -> Self {
        Self {
            climber: climb.climber.clone(),
            holds: climb.holds.clone(),
            reports: Vec::new(),
            begun: 0,
            refusal: None,
        }
    }

    pub(crate) fn advance(&mut self, climb: &Climb<T>, seconds: f64, dt: f64, pose: &mut Pose<T>) {
        for (index, path) in &climb.paths {
            self.holds[*index] = self.holds[*index].moved_to::<f64>(path.sample(seconds));
        }
        let wall = climb.wall(&self.holds);
        self.reports.clear();
        self.reports.extend_from_slice(self.climber.update(pose, &wall, T::of(dt)));
        let is_ready = self.refusal.is_none() && self.climber.present_move().is_none();
        if let Some(&step) = climb.moves.get(self.begun).filter(|_| is_ready) {
            self.refusal = self.climber.make_move(&wall, step).err().map(|refusal| (step, refusal));
            self.begun += 1;
        }
    }

    /// Clone it to ask what it [can reach](Climber::can_reach).
    pub fn climber(&self) -> &Climber<T> {
        &self.climber
    }

    /// Where the wall's holds now are.
    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }

    /// For each limb.
    pub fn reports(&self) -> &[Report<T>] {
        &self.reports
    }

    /// Why the climber is at rest, if it is, in words.
    pub fn explain(&self, skeleton: &ik::Skeleton<T>) -> Option<String> {
        let name = |limb: usize| skeleton.joints()[self.climber.limbs()[limb]].name();
        let Some((Move { limb, hold }, refusal)) = self.refusal else {
            return self.climber.rest().map(|rest| match rest {
                Rest::LostHold(limb) => {
                    format!("{} has lost its hold, and can reach no other", name(limb))
                }
                rest => rest.explain(skeleton).to_string(),
            });
        };

        Some(format!("{} cannot move to hold {hold}: {}", name(limb), refusal.explain(skeleton)))
    }

    /// The move of the scene's own `moves` that could not be made, if one could not. No later one is tried.
    pub fn refusal(&self) -> Option<(Move, Refusal<T>)> {
        self.refusal
    }
}
