//! The lists of lines and faces, and the shapes that everything is made of.

use alloc::vec::Vec;

use nalgebra::{Point3, Vector3};

use super::Kind;
use crate::{ModelTransform, Real};

/// A straight line in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line<T: Real = f32> {
    /// One end.
    pub from: Point3<T>,
    /// The other.
    pub to: Point3<T>,
    /// What it is part of.
    pub kind: Kind,
    /// The joint that it belongs to, if any. A bone belongs to the joint that turns it.
    pub joint: Option<usize>,
}

/// A triangle in model space. Faces fill bones and limits, and say nothing that the lines do not.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Face<T: Real = f32> {
    /// A bone's corners run anticlockwise, seen from outside. A limit's faces are meant to be seen from both sides.
    pub corners: [Point3<T>; 3],
    /// What it is part of.
    pub kind: Kind,
    /// As for a [`Line`].
    pub joint: Option<usize>,
}

/// Collects lines for a renderer. Whatever is not finite is left out.
#[derive(Clone, Debug)]
pub struct Drawing<T: Real = f32> {
    pub(super) size: T,
    pub(super) painter: Painter<T>,
    /// Scratch: the model pose.
    pub(super) model: Vec<ModelTransform<T>>,
    /// Scratch: for each joint, its longest bone in its own frame.
    pub(super) pointers: Vec<Vector3<T>>,
}

#[derive(Clone, Debug)]
pub(super) struct Painter<T: Real> {
    lines: Vec<Line<T>>,
    faces: Vec<Face<T>>,
    /// The owner of what is drawn next.
    pub joint: Option<usize>,
}

const MOST_DASHES: f64 = 48.0;

impl<T: Real> Drawing<T> {
    /// `size` is a goal marker's radius in model units, and everything else is in proportion. A
    /// fiftieth of a character's height looks right.
    pub fn new(size: T) -> Self {
        let painter = Painter { lines: Vec::new(), faces: Vec::new(), joint: None };
        Self { size, painter, model: Vec::new(), pointers: Vec::new() }
    }

    /// Forgets what was drawn, and keeps the memory.
    pub fn clear(&mut self) {
        self.painter.lines.clear();
        self.painter.faces.clear();
    }

    /// The lines, in the order that they were drawn.
    pub fn lines(&self) -> &[Line<T>] {
        &self.painter.lines
    }

    /// The faces, for a renderer that can fill triangles.
    pub fn faces(&self) -> &[Face<T>] {
        &self.painter.faces
    }
}

impl<T: Real> Painter<T> {
    pub fn line(&mut self, kind: Kind, from: Point3<T>, to: Point3<T>) {
        if (to - from).sum().is_finite() {
            self.lines.push(Line { from, to, kind, joint: self.joint });
        }
    }

    pub fn face(&mut self, kind: Kind, corners: [Point3<T>; 3]) {
        if corners.iter().all(|corner| corner.coords.sum().is_finite()) {
            self.faces.push(Face { corners, kind, joint: self.joint });
        }
    }

    /// Begins and ends with a dash, of about this length.
    pub fn dashes(&mut self, kind: Kind, from: Point3<T>, to: Point3<T>, dash: T) {
        let count = ((to - from).norm() / dash).widen() * 0.5;
        let parts = count.clamp(0.0, MOST_DASHES) as usize * 2 + 1;
        let at = |part: usize| from + (to - from) * T::of(part as f64 / parts as f64);
        (0..parts).step_by(2).for_each(|part| self.line(kind, at(part), at(part + 1)));
    }

    /// The curve through `at(0)` to `at(1)`, filled as a fan from `hub` if there is one.
    pub fn curve(
        &mut self,
        kind: Kind,
        parts: usize,
        hub: Option<Point3<T>>,
        at: impl Fn(T) -> Point3<T>,
    ) {
        let mut from = at(T::zero());
        for part in 1..=parts {
            let to = at(T::of(part as f64 / parts as f64));
            self.line(kind, from, to);
            hub.into_iter().for_each(|hub| self.face(kind, [hub, from, to]));
            from = to;
        }
    }

    pub fn cube(&mut self, kind: Kind, centre: Point3<T>, half: T) {
        for index in 0..8 {
            for bit in [1, 2, 4].into_iter().filter(|bit| index & bit == 0) {
                let [from, to] = [index, index | bit].map(|it| centre + corner::<T>(it) * half);
                self.line(kind, from, to);
            }
        }
    }

    /// The four diagonals of a [`cube`](Self::cube).
    pub fn star(&mut self, kind: Kind, centre: Point3<T>, half: T) {
        for arm in (0..4).map(|index| corner::<T>(index) * half) {
            self.line(kind, centre - arm, centre + arm);
        }
    }

    pub fn diamond(&mut self, kind: Kind, centre: Point3<T>, radius: T) {
        for axis in 0..3 {
            let (one, next) = (Vector3::ith(axis, radius), Vector3::ith((axis + 1) % 3, radius));
            for (from, to) in [(one, next), (next, -one), (-one, -next), (-next, one)] {
                self.line(kind, centre + from, centre + to);
            }
        }
    }
}

/// A corner of the cube from -1 to 1, with a bit of `index` for each axis.
fn corner<T: Real>(index: usize) -> Vector3<T> {
    Vector3::from_fn(|axis, _| if index >> axis & 1 == 1 { T::one() } else { -T::one() })
}

/// The part of `vector` that is square to the unit `axis`.
pub(super) fn across<T: Real>(vector: Vector3<T>, axis: Vector3<T>) -> Vector3<T> {
    vector - axis * vector.dot(&axis)
}

/// The coordinate axis that lies least along `direction`. Ties within exporters' noise go to Z and
/// then to Y, so that like bones get the same one.
pub(super) fn side_of<T: Real>(direction: Vector3<T>) -> Vector3<T> {
    let square = |&axis: &usize| direction[axis].abs() <= direction.norm() * T::of(0.6);
    Vector3::ith([2, 1].into_iter().find(square).unwrap_or(0), T::one())
}
