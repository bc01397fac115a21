//! A character that climbs a scene's wall or rock.

use std::sync::Arc;

use ik::{
    Placement, Pose, Real, Report,
    climb::{Climber, Crag, Heading, Hold, Move, Refusal, Rest, Wall},
    ground::TriangleMesh,
    nalgebra::{Point3, UnitVector3, Vector3},
    record::{RecordedPose, format},
    whole_body::Obstacle,
};
use ik_smooth::Track;

use crate::{place_roots, recording::MOVE_NOTE};

/// A scene's `[climb]` table: a character, and the wall that it climbs.
#[derive(Clone, Debug)]
pub struct Climb<T: Real = f32> {
    /// The climber, on its first holds.
    pub(crate) climber: Climber<T>,
    pub(crate) face: Face,
    /// The holds as they are at the start.
    pub(crate) holds: Vec<Hold>,
    /// The paths of the holds that move, each with its index.
    pub(crate) paths: Vec<(usize, Track<Vector3<f64>>)>,
    pub(crate) orders: Orders,
}

/// What a scene tells its climber as it plays.
#[derive(Clone, Debug, Default)]
pub(crate) struct Orders {
    pub moves: Vec<Move>,
    /// Keys of seconds, right and up, if it is steered.
    pub stick: Option<Vec<[f64; 3]>>,
    /// Whether it gets on from the first frame's pose, and whether it heads on up once it has arrived.
    pub mounts: bool,
    pub tops_out: bool,
}

/// A wall or a crag, without its holds. The plane of a crag is one that the climber faces.
#[derive(Clone, Debug)]
pub struct Face {
    pub(crate) point: Point3<f64>,
    pub(crate) normal: UnitVector3<f64>,
    pub(crate) up: UnitVector3<f64>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) is_crag: bool,
    /// A recorded crag has none.
    pub(crate) mesh: Option<Arc<TriangleMesh>>,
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

    /// The keys of its `stick`, if it is steered.
    pub fn stick(&self) -> Option<&[[f64; 3]]> {
        self.orders.stick.as_deref()
    }

    /// The holds as they are at the start.
    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }
}

impl Orders {
    /// Adds a key to the stick.
    pub fn steer(&mut self, key: [f64; 3]) -> Result<(), &'static str> {
        let keys = self.stick.as_mut().ok_or("the scene has no `stick`")?;
        if !key.iter().all(|it| it.is_finite()) || keys.last().is_some_and(|last| last[0] >= key[0])
        {
            return Err(
                "a key of `stick` is three finite numbers, and is later than the one before it",
            );
        }
        keys.push(key);
        Ok(())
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

    /// Its rock, if that is a mesh.
    pub fn mesh(&self) -> Option<&Arc<TriangleMesh>> {
        self.mesh.as_ref()
    }

    /// Whether it is a crag, whose holds are in the world.
    pub fn is_crag(&self) -> bool {
        self.is_crag
    }

    pub(crate) fn with_holds<R>(&self, holds: &[Hold], call: impl FnOnce(Crag) -> R) -> R {
        match self.mesh.as_deref() {
            Some(mut mesh) => call(Crag::new(&mut mesh, *self.up, holds)),
            None => {
                let wall = Wall::new::<f64>(self.point, *self.normal, *self.up, holds);
                call((&wall.obstacles(&self.obstacles)).into())
            }
        }
    }
}

impl<T: Real> ClimbState<T> {
    pub(crate) fn new(climb: &Climb<T>) -> Self {
        Self { holds: climb.holds.clone(), ..Self::of(climb.climber.clone(), climb.face.clone()) }
    }

    pub(crate) fn of(mut climber: Climber<T>, face: Face) -> Self {
        climber.set_explains(true);
        Self { climber, face, holds: Vec::new(), reports: Vec::new(), begun: 0, refusal: None }
    }

    pub(crate) fn advance(
        &mut self,
        (climb, skeleton): (&Climb<T>, &ik::Skeleton<T>),
        seconds: f64,
        dt: f64,
        pose: &mut RecordedPose<Pose<T>, T>,
    ) {
        let mut holds = std::mem::take(&mut self.holds);
        for (index, path) in &climb.paths {
            holds[*index] = holds[*index].moved_to::<f64>(path.sample(seconds));
        }
        let Orders { moves, stick, mounts, tops_out } = &climb.orders;
        if *mounts && dt == 0.0 {
            _ = climb
                .face
                .with_holds(&holds, |crag| self.climber.get_on(crag, &**pose, Vector3::zeros()));
        }
        if let Some(&[_, right, up]) = stick.iter().flatten().rfind(|key| key[0] <= seconds) {
            self.climber.set_heading(Heading::stick(right, up));
        } else if *tops_out && self.climber.rest() == Some(Rest::Arrived) {
            self.climber.set_heading(Heading::along(*climb.face.up));
        }
        climb.face.with_holds(&holds, |crag| {
            self.climber.update(pose, crag, T::of(dt)).clone_into(&mut self.reports);
        });
        let is_ready = self.refusal.is_none() && self.climber.rest().is_some();
        if let Some(&step) = moves.get(self.begun).filter(|_| is_ready) {
            pose.note(MOVE_NOTE, &format!("{} {}", step.limb, step.hold));
            climb.face.with_holds(&holds, |crag| self.make_move(crag, step));
        }
        if let Some(placement) = self.placement() {
            place_roots(skeleton, pose.edit(), placement);
            pose.place(Placement::default());
        }
        self.holds = holds;
    }

    /// On a crag, where the climber's model space is in the world. A scene's own poses have been moved there already.
    pub fn placement(&self) -> Option<Placement> {
        self.face.is_crag.then(|| self.climber.placement())
    }

    pub(crate) fn make_move(&mut self, crag: Crag, step: Move) {
        self.refusal = self.climber.make_move(crag, step).err().map(|refusal| (step, refusal));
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

    /// The move that it is stuck at, if it has one in mind.
    pub fn wanted_move(&self) -> Option<Move> {
        match (self.refusal, self.climber().rest()?) {
            (Some((step, _)), _) | (_, Rest::OutOfReach(step, _) | Rest::Awkward(step)) => {
                Some(step)
            }
            _ => None,
        }
    }
}
