//! One frame's probes of the ground, and their answers. Every stage adds its probes before any is answered, so that a
//! game can cast them as one batch.

use alloc::{boxed::Box, vec};
use core::ops::Range;

use nalgebra::ComplexField;

use super::{
    geometry::{Plane, UP, Vector, level},
    space::Space,
};
use crate::{
    ground::{Ground, Hit, Probe},
    math::Lane,
};

/// A hit that is farther than this from its probe counts as none. It leaves room for a small sphere cast.
const OFF_PROBE: f32 = 0.08;

/// A piece of ground.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Patch {
    /// This is level where the ground is too steep.
    pub plane: Plane,
    pub platform: Option<u64>,
    pub surface: u32,
    /// Whether a foot can stand there. If not, it is too steep, or there is nothing.
    pub is_walkable: bool,
}

/// The mean gradient of those of some patches that are walkable.
#[inline]
pub(super) fn mean_gradient(patches: impl Iterator<Item = Patch>) -> Vector {
    let (sum, count) = patches
        .filter(|it| it.is_walkable)
        .fold((Vector::zero(), 0.0), |(sum, count), it| (sum + it.plane.gradient, count + 1_f32));
    sum * (1.0 / count.at_least(1.0))
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ray {
    pub from: Vector,
    pub way: Vector,
    pub hit: Option<Patch>,
    /// The hit's unit normal.
    pub normal: Vector,
}

#[derive(Clone, Debug)]
pub(super) struct Probes {
    rays: Box<[Ray]>,
    count: usize,
}

impl Probes {
    pub fn new(capacity: usize) -> Self {
        Self { rays: vec![Ray::default(); capacity].into(), count: 0 }
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.rays.len()
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds a probe from a point to that point plus `way`, and gives its index.
    #[inline]
    pub fn add(&mut self, from: Vector, way: Vector) -> usize {
        let ray = &mut self.rays[self.count];
        (ray.from, ray.way) = (from, way);
        self.count += 1;
        self.count - 1
    }

    /// Adds a probe that passes down through a point, from so far above it to so far below.
    #[inline]
    pub fn add_down(&mut self, point: Vector, [above, below]: [f32; 2]) -> usize {
        self.add(point + UP * above, UP * -(above + below))
    }

    #[inline]
    pub fn get(&self, indices: Range<usize>) -> &[Ray] {
        &self.rays[indices]
    }

    #[inline]
    pub fn hit(&self, index: usize) -> Option<Patch> {
        self.rays[index].hit
    }

    pub fn in_world<'a>(&'a self, space: &'a Space) -> impl Iterator<Item = Probe> + 'a {
        self.rays[..self.count].iter().map(|ray| space.probe(ray.from, ray.way))
    }

    /// Casts them all. `max_slope` is in radians.
    #[inline]
    pub fn cast(&mut self, space: &Space, max_slope: f32, ground: &mut impl Ground) {
        // The margin keeps a slope of exactly the greatest angle walkable.
        let least_upright = ComplexField::cos(max_slope) - 1e-3;
        for ray in &mut self.rays[..self.count] {
            let hit = ground.probe(&space.probe(ray.from, ray.way));
            ray.hit = hit.and_then(|hit| ray.read(&hit, space, least_upright));
        }
    }
}

impl Ray {
    #[inline]
    fn read(&mut self, hit: &Hit, space: &Space, least_upright: f32) -> Option<Patch> {
        let at = space.point_from_world(hit.point());
        let along = ((at - self.from).dot(self.way) / self.way.length_squared()).within(0.0, 1.0);
        let is_on_probe =
            (self.from + self.way * along - at).length_squared() < OFF_PROBE * OFF_PROBE;
        // A game's normal may point either way, or be missing.
        let normal = space.normal_from_world(hit.normal());
        self.normal =
            if normal.is_finite() { normal * -1_f32.copysign(normal.dot(self.way)) } else { UP };
        let is_walkable = self.normal.y.abs() >= least_upright;
        let gradient =
            if is_walkable { level(self.normal) * (-1.0 / self.normal.y) } else { Vector::zero() };
        let (platform, surface) = (hit.platform(), hit.surface());
        is_on_probe.then_some(Patch {
            plane: Plane { at, gradient },
            platform,
            surface,
            is_walkable,
        })
    }
}
