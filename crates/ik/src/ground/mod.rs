//! What feet stand on and climbers hold. A game implements [`Ground`] and [`Rock`] with its own physics; the shapes here are for
//! games that have none, and for tools. Everything is in world space.

mod field;
mod function;
#[cfg(feature = "mesh")]
mod mesh;

pub use field::HeightField;
pub use function::HeightFunction;
#[cfg(feature = "mesh")]
pub use mesh::TriangleMesh;
use nalgebra::{Point3, UnitVector3, Vector3};

use crate::Placement;

/// Answers rays that are cast at the ground. Most go down, and a few go sideways to find walls and drops.
///
/// A hit that is not on its probe counts as none, so a ground that takes every probe to go down works too. Its feet
/// then know less of walls and drops.
///
/// ```
/// use ik::ground::{Ground, Hit, Probe};
///
/// struct Floor;
///
/// impl Ground for Floor {
///     fn probe(&mut self, probe: &Probe) -> Option<Hit> {
///         let distance = -probe.origin().y / probe.direction().y;
///         (0.0..=probe.length()).contains(&distance).then(|| Hit::new(probe.at(distance), [0.0, 1.0, 0.0]))
///     }
/// }
/// # assert!(Floor.probe(&Probe::new([0.0, 1.0, 0.0], [0.0, -2.0, 0.0])).is_some());
/// ```
pub trait Ground {
    /// The first surface along the probe, if any, however steep it is. Leave out the character's own body.
    fn probe(&mut self, probe: &Probe) -> Option<Hit>;

    /// Where a platform that a [`Hit`] has named is now. Its scale is not used. `None` means that it
    /// is gone.
    fn platform(&mut self, id: u64) -> Option<Placement> {
        let _ = id;
        None
    }
}

/// Ground that a [climber](crate::climb) can hold on to. A ray cannot tell how near an edge is, so this also answers what
/// physics engines call a point projection, or a closest-point query.
pub trait Rock: Ground {
    /// The point of the surface that is nearest to `point`, if one is `within` this distance. The hit's normal points out
    /// of the rock, which is how a point that is inside is known. Leave out the character's own body.
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit>;
}

impl<R: Rock + ?Sized> Rock for &mut R {
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit> {
        (**self).nearest(point, within)
    }
}

/// No ground at all, for a character whose feet are not planted.
impl Ground for () {
    fn probe(&mut self, _: &Probe) -> Option<Hit> {
        None
    }
}

impl<G: Ground + ?Sized> Ground for &mut G {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        (**self).probe(probe)
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        (**self).platform(id)
    }
}

/// A ray of limited length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    pub(crate) origin: Point3<f64>,
    pub(crate) direction: UnitVector3<f64>,
    pub(crate) length: f64,
}

impl Probe {
    /// From `origin` to `origin + way`.
    pub fn new(origin: impl Into<Point3<f64>>, way: impl Into<Vector3<f64>>) -> Self {
        let (direction, length) = UnitVector3::new_and_get(way.into());
        Self { origin: origin.into(), direction, length }
    }

    /// Where it starts.
    pub fn origin(&self) -> Point3<f64> {
        self.origin
    }

    /// Which way it goes.
    pub fn direction(&self) -> UnitVector3<f64> {
        self.direction
    }

    /// How far it goes.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The point at this distance along it.
    #[inline]
    pub fn at(&self, distance: f64) -> Point3<f64> {
        self.origin + *self.direction * distance
    }

    /// Whether a point on its line lies between its ends.
    #[inline]
    pub(crate) fn spans(&self, point: Point3<f64>) -> bool {
        (0.0..=self.length).contains(&(point - self.origin).dot(&self.direction))
    }
}

/// Where a [`Probe`] met the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    point: Point3<f64>,
    normal: Vector3<f64>,
    platform: Option<u64>,
    surface: u32,
}

impl Hit {
    /// On ground that does not move. The normal may have any length.
    pub fn new(point: impl Into<Point3<f64>>, normal: impl Into<Vector3<f64>>) -> Self {
        Self { point: point.into(), normal: normal.into(), platform: None, surface: 0 }
    }

    /// On something that moves, which [`Ground::platform`] knows by this id.
    #[must_use]
    pub fn on_platform(self, id: u64) -> Self {
        Self { platform: Some(id), ..self }
    }

    /// Tags it with a number of the game's own, such as a material, which footsteps report back.
    #[must_use]
    pub fn with_surface(self, surface: u32) -> Self {
        Self { surface, ..self }
    }

    /// Where it is.
    pub fn point(&self) -> Point3<f64> {
        self.point
    }

    /// Square to the ground, as it was given.
    pub fn normal(&self) -> Vector3<f64> {
        self.normal
    }

    /// The platform that it is on, if any.
    pub fn platform(&self) -> Option<u64> {
        self.platform
    }

    /// Its tag, or 0.
    pub fn surface(&self) -> u32 {
        self.surface
    }
}
