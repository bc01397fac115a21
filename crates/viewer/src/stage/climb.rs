//! A scene's climber and wall.

use std::sync::Arc;

use ik::{
    Real, Skeleton,
    climb::{Contact, Hold, Move},
    ground::TriangleMesh,
    nalgebra::{Point3, UnitVector3, Vector3},
};
use ik_scene::Face;

pub struct ClimbInfo {
    pub point: Point3<f64>,
    pub normal: UnitVector3<f64>,
    pub up: UnitVector3<f64>,
    /// The joints that take holds.
    pub limbs: Vec<usize>,
    /// At the start.
    pub holds: Vec<Point3<f64>>,
    pub capsules: Vec<([Point3<f64>; 2], f64)>,
    /// The ends of the holds that are edges.
    pub edges: Vec<[Point3<f64>; 2]>,
    /// Whether the wall is only the plane that the climber faces, and the rock if the scene has it.
    pub is_crag: bool,
    pub rock: Option<Arc<TriangleMesh>>,
}

pub struct ClimbState {
    /// As it now is.
    pub wall: ClimbInfo,
    pub holds: Vec<Point3<f64>>,
    pub limbs: Vec<LimbState>,
    pub present_move: Option<Move>,
    /// The move that it is stuck at.
    pub wanted_move: Option<Move>,
    pub centre_of_mass: Point3<f64>,
    /// Why it rests, in words.
    pub rest: Option<String>,
}

pub struct LimbState {
    pub contact: Contact,
    pub hold: Option<usize>,
    /// In words.
    pub miss: Option<String>,
}

/// For each hold, whether one limb can reach it, or else why not, in words.
pub type Reaches = Vec<Result<(), String>>;

impl ClimbInfo {
    pub(super) fn new(face: &Face, limbs: &[usize], holds: &[Hold]) -> Self {
        let ((point, normal), places) = (face.plane(), holds.iter().map(Hold::position));
        Self {
            point,
            normal,
            up: face.up(),
            limbs: limbs.into(),
            holds: places.filter(|at| at.coords.sum().is_finite()).collect(),
            capsules: face.capsules().collect(),
            edges: holds.iter().filter_map(|it| Some([it.position(), it.other_end()?])).collect(),
            is_crag: face.is_crag(),
            rock: face.mesh().cloned(),
        }
    }

    /// Across the wall, and up it.
    pub fn axes(&self) -> [Vector3<f64>; 2] {
        let spare = || self.normal.cross(&Vector3::ith(self.normal.iamin(), 1.0)).normalize();
        let across = self.up.cross(&self.normal).try_normalize(1e-6).unwrap_or_else(spare);
        [across, self.normal.cross(&across)]
    }

    /// How far a point is out from the wall.
    pub fn depth(&self, at: Point3<f64>) -> f64 {
        (at - self.point).dot(&self.normal)
    }
}

impl ClimbState {
    pub(super) fn new<T: Real>(state: &ik_scene::ClimbState<T>, skeleton: &Skeleton<T>) -> Self {
        let climber = state.climber();
        let is_there = |&hold: &usize| hold < state.holds().len();
        let each = climber.contacts().zip(climber.holds()).zip(state.reports());
        let limbs = each.map(|((contact, hold), report)| LimbState {
            contact,
            hold: hold.filter(is_there),
            miss: report
                .miss()
                .filter(|_| matches!(contact, Contact::Hold(_) | Contact::Rock))
                .map(|miss| miss.explain(skeleton).to_string()),
        });
        Self {
            holds: state.holds().iter().map(|hold| hold.position()).collect(),
            limbs: limbs.collect(),
            present_move: climber.present_move().filter(|it| is_there(&it.hold)),
            wanted_move: state.wanted_move().filter(|it| is_there(&it.hold)),
            wall: ClimbInfo::new(state.face(), climber.limbs(), state.holds()),
            centre_of_mass: state
                .placement()
                .unwrap_or_default()
                .point_to_world(climber.centre_of_mass()),
            rest: state.explain(skeleton),
        }
    }

    /// The limb that has a hold.
    pub fn holder(&self, hold: usize) -> Option<usize> {
        self.limbs.iter().position(|limb| limb.hold == Some(hold))
    }
}

pub(super) fn reaches<T: Real>(
    state: &ik_scene::ClimbState<T>,
    skeleton: &Skeleton<T>,
    limb: usize,
) -> Reaches {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let placement = state.placement().unwrap_or_default();
    let answers = state.holds().iter().map(|hold| {
        let answer = state.climber().can_reach(
            limb,
            placement.point_to_model::<T>(hold.position()),
            &mut scratch,
        );
        answer.map(|_| ()).map_err(|miss| miss.explain(skeleton).to_string())
    });
    answers.collect()
}
