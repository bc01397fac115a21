//! A crag as one climber sees it, in its own space.

use super::{
    Crag, Hold, Wall, Y,
    crag::Face,
    grip::{Grip, On},
};
use crate::{
    Placement,
    ground::{Hit, Probe},
    whole_body::{Rotation, Vector, surface::Plane},
};

/// A surface can be stood on if the cosine between its normal and up is over this.
const LEVEL: f64 = 0.75;
/// A grip belongs to the rock that is within this many limbs of it.
pub(super) const BACKING: f64 = 0.4;

pub(crate) struct Site<'a> {
    pub crag: Crag<'a>,
    /// It takes the climber's space to the crag's.
    pub space: Placement,
    /// Against gravity. On a wall, that is the way up it.
    pub up: Vector,
    /// The longest limb, in model units.
    pub unit: f64,
}

impl<'a> Site<'a> {
    pub fn new(crag: Crag<'a>, space: Placement, unit: f64) -> Self {
        let (space, up) = match &crag.face {
            Face::Wall(wall) => (Placement::default(), wall.turn.rotate(Y)),
            Face::Rock(_, up) => (space, *up),
        };
        let mut site = Self { crag, space, up, unit };
        site.up = site.direction_in(up).unit();
        site
    }

    pub fn wall(&self) -> Option<&Wall<'a>> {
        let Face::Wall(wall) = &self.crag.face else { return None };
        Some(wall)
    }

    pub fn is_bare(&self) -> bool {
        self.crag.holds.is_empty()
    }

    pub fn is_level(&self, normal: Vector) -> bool {
        normal.dot(self.up) > LEVEL
    }

    pub fn point_in(&self, point: Vector) -> Vector {
        self.space.point_to_model::<f64>(point).into()
    }

    pub fn direction_in(&self, direction: Vector) -> Vector {
        self.space.direction_to_model::<f64>(direction).into()
    }

    pub fn point_out(&self, point: Vector) -> Vector {
        self.space.point_to_world::<f64>(point).into()
    }

    pub fn length_out(&self, length: f64) -> f64 {
        length * self.space.scale.x.abs()
    }

    pub fn hold(&self, index: usize) -> Option<&'a Hold> {
        self.crag.holds.get(index).filter(|hold| hold.is_there())
    }

    /// A grip at a `share` of the way along a hold. Where neither the hold nor the rock gives a normal, it is `spare`.
    pub fn grip(&mut self, index: usize, share: f64, spare: Vector) -> Option<Grip> {
        let grip = Grip { on: On::Hold(index, share), normal: spare, ..Grip::default() };
        let mut grip = self.follow(grip)?;
        if self.hold(index)?.normal == Vector::zero() {
            grip.normal =
                self.nearest(grip.position, BACKING * self.unit).map_or(spare, |it| it.normal);
        }
        Some(grip)
    }

    /// A grip as it now is, unless its hold has gone.
    pub fn follow(&self, grip: Grip) -> Option<Grip> {
        let On::Hold(index, share) = grip.on else { return Some(grip) };
        let hold = self.hold(index)?;
        let normal = match self.wall() {
            _ if hold.normal != Vector::zero() => self.direction_in(hold.normal).unit(),
            Some(wall) => wall.normal,
            None => grip.normal,
        };
        let turn =
            Rotation::from(self.space.rotation_to_model::<f64>(hold.turn * self.space.rotation));
        Some(Grip {
            position: self.point_in(hold.position + hold.span * share),
            normal,
            turn,
            ..grip
        })
    }

    fn plane(&self, hit: Hit) -> Option<Plane> {
        let plane = Plane {
            point: self.point_in(hit.point().into()),
            normal: self.direction_in(hit.normal().into()).unit(),
        };
        (plane.point.is_finite() && plane.normal.length() > 0.5).then_some(plane)
    }

    fn nearest_hit(&mut self, point: Vector, within: f64) -> Option<Hit> {
        let (point, within) = (self.point_out(point), self.length_out(within));
        match &mut self.crag.face {
            Face::Wall(wall) => {
                let height = (point - wall.point).dot(wall.normal);
                (height <= within).then(|| Hit::new(point - wall.normal * height, wall.normal))
            }
            Face::Rock(rock, _) => rock.nearest(point.into(), within),
        }
    }

    /// The nearest point of the rock, with the direction that leads out of it there. At an edge, that is the way to the
    /// `point`, and not the normal of either face.
    pub fn nearest(&mut self, point: Vector, within: f64) -> Option<Plane> {
        let hit = self.nearest_hit(point, within)?;
        let plane = self.plane(hit)?;
        let way = point - plane.point;
        let is_apart = way.length_squared() > 1e-10 * self.unit * self.unit;
        let normal =
            if is_apart { way.unit() * way.dot(plane.normal).signum() } else { plane.normal };
        Some(Plane { normal, ..plane })
    }

    /// The first rock on the way from a point.
    pub fn probe(&mut self, from: Vector, way: Vector) -> Option<Plane> {
        let probe = Probe::new(self.point_out(from), self.space.direction_to_world::<f64>(way));
        match &mut self.crag.face {
            Face::Wall(wall) => {
                let share = (wall.point - from).dot(wall.normal) / way.dot(wall.normal);
                let plane = Plane { point: from + way * share, normal: wall.normal };
                (0.0..=1.0).contains(&share).then_some(plane)
            }
            Face::Rock(rock, _) => rock.probe(&probe).and_then(|hit| self.plane(hit)),
        }
    }

    /// The platform that the rock near a point is on.
    pub fn platform_near(&mut self, point: Vector) -> Option<u64> {
        self.nearest_hit(point, BACKING * self.unit)?.platform()
    }
}
