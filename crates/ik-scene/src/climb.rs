//! A character that climbs a scene's wall.

use ik::{
    Pose, Real, Report,
    climb::{Climber, Hold, Move, Refusal, Rest, Wall},
    nalgebra::{Point3, UnitVector3, Vector3},
    record::{RecordedPose, format},
    whole_body::Obstacle,
};
use ik_smooth::Track;

use crate::recording::MOVE_NOTE;

/// A scene's `[climb]` table: a character, and the wall that it climbs.
#[derive(Debug)]
pub struct Climb<T: Real = f32> {
    /// The climber, on its first holds.
    pub(crate) climber: Climber<T>,
    pub(crate) face: Face,
    /// The holds as they are at the start.
    pub(crate) holds: Vec<Hold>,
    /// The paths of the holds that move, each with its index.
    pub(crate) paths: Vec<(usize, Track<Vector3<f64>>)>,
    pub(crate) moves: Vec<Move>,
}

/// A wall without its holds.
#[derive(Clone, Debug)]
pub struct Face {
    pub(crate) point: Point3<f64>,
    pub(crate) normal: UnitVector3<f64>,
    pub(crate) up: UnitVector3<f64>,
    pub(crate) obstacles: Vec<Obstacle>,
}

/// A climb in one frame.
#[derive(Clone, Debug)]
pub struct ClimbState<T: Real = f32> {
    pub(crate) climber: Climber<T>,
    pub(crate) face: Face,
    pub(crate) holds: Vec<Hold>,
    pub(crate) reports: Vec<Report<T>>,
    /// How many of the scene's own moves have begun.
    begun: usize,
    refusal: Option<(Move, Refusal<T>)>,
}

impl<T: Real> Climb<T> {
    /// The joint by which each limb takes holds.
    pub fn limbs(&self) -> &[usize] {
        self.climber.limbs()
    }

    /// The wall as it is at the start.
    pub fn face(&self) -> &Face {
        &self.face
    }

    /// The holds as they are at the start.
    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }
}

impl Face {
    /// A point of the wall, and its normal.
    pub fn plane(&self) -> (Point3<f64>, UnitVector3<f64>) {
        (self.point, self.normal)
    }

    /// The way that is higher.
    pub fn up(&self) -> UnitVector3<f64> {
        self.up
    }

    /// The ends and the radius of each obstacle that is a capsule or a sphere.
    pub fn capsules(&self) -> impl Iterator<Item = ([Point3<f64>; 2], f64)> {
        self.obstacles.iter().filter_map(|obstacle| match obstacle.into() {
            format::Obstacle::Capsule { ends, radius } => Some((ends.map(Into::into), radius)),
            format::Obstacle::HalfSpace { .. } => None,
        })
    }

    pub(crate) fn wall<'a>(&'a self, holds: &'a [Hold]) -> Wall<'a> {
        Wall::new::<f64>(self.point, *self.normal, *self.up, holds).obstacles(&self.obstacles)
    }
}

impl<T: Real> ClimbState<T> {
    pub(crate) fn new(climb: &Climb<T>) -> Self {
        Self { holds: climb.holds.clone(), ..Self::of(climb.climber.clone(), climb.face.clone()) }
    }

    pub(crate) fn of(climber: Climber<T>, face: Face) -> Self {
        Self { climber, face, holds: Vec::new(), reports: Vec::new(), begun: 0, refusal: None }
    }

    pub(crate) fn advance(
        &mut self,
        climb: &Climb<T>,
        seconds: f64,
        dt: f64,
        pose: &mut RecordedPose<Pose<T>, T>,
    ) {
        let mut holds = std::mem::take(&mut self.holds);
        for (index, path) in &climb.paths {
            holds[*index] = holds[*index].moved_to::<f64>(path.sample(seconds));
        }
        let wall = climb.face.wall(&holds);
        self.reports.clear();
        self.reports.extend_from_slice(self.climber.update(pose, &wall, T::of(dt)));
        let is_ready = self.refusal.is_none() && self.climber.present_move().is_none();
        if let Some(&step) = climb.moves.get(self.begun).filter(|_| is_ready) {
            pose.note(MOVE_NOTE, &format!("{} {}", step.limb, step.hold));
            self.make_move(&wall, step);
        }
        self.holds = holds;
    }

    pub(crate) fn make_move(&mut self, wall: &Wall, step: Move) {
        self.refusal = self.climber.make_move(wall, step).err().map(|refusal| (step, refusal));
        self.begun += 1;
    }

    /// The climber as this frame has left it.
    pub fn climber(&self) -> &Climber<T> {
        &self.climber
    }

    /// The wall as it now is. Only a recorded wall moves.
    pub fn face(&self) -> &Face {
        &self.face
    }

    /// Where the wall's holds now are.
    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }

    /// A report for each limb.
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
