//! An orbiting camera, in model space and `f64`, so that neither units nor distance matter.

use std::f64::consts::FRAC_PI_2;

use egui::{Pos2, Rect, Vec2, pos2};
use ik::nalgebra::{Matrix3, Matrix4, Point3, UnitQuaternion, Vector3};

/// The focal length, as a multiple of the view's shorter side: about 28° across.
const FOCAL: f64 = 2.0;
/// What is nearer than this share of the distance to the focus is cut off.
pub const NEAR: f64 = 0.02;
const RADIANS_PER_POINT: f64 = 0.008;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub focus: Point3<f64>,
    pub distance: f64,
    pub yaw: f64,
    pub pitch: f64,
    pub z_is_up: bool,
}

/// A camera, and the part of the screen that it fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub rect: Rect,
    /// In points.
    pub focal: f64,
    pub eye: Point3<f64>,
    pub distance: f64,
    /// Rows of right, up and back.
    axes: Matrix3<f64>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { focus: Point3::origin(), distance: 1.0, yaw: 0.5, pitch: 0.22, z_is_up: false }
    }
}

impl Camera {
    /// Columns of the ground's side, up and front.
    pub fn ground(&self) -> Matrix3<f64> {
        let up = if self.z_is_up { Vector3::z() } else { Vector3::y() };
        Matrix3::from_columns(&[Vector3::x(), up, Vector3::x().cross(&up)])
    }

    /// The direction that shows as going to the right.
    pub fn right(&self) -> Vector3<f64> {
        self.ground() * Vector3::new(self.yaw.cos(), 0.0, -self.yaw.sin())
    }

    pub fn lens(&self, rect: Rect) -> Lens {
        let ((sin_yaw, cos_yaw), (sin, cos)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        let right = self.right();
        let back = self.ground() * Vector3::new(sin_yaw * cos, sin, cos_yaw * cos);
        Lens {
            rect,
            focal: FOCAL * f64::from(rect.size().min_elem().max(1.0)),
            eye: self.focus + back * self.distance,
            distance: self.distance,
            axes: Matrix3::from_columns(&[right, back.cross(&right), back]).transpose(),
        }
    }

    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= f64::from(drag.x) * RADIANS_PER_POINT;
        self.pitch =
            (self.pitch + f64::from(drag.y) * RADIANS_PER_POINT).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn pan(&mut self, drag: Vec2, rect: Rect) {
        self.focus -= self.lens(rect).shift(drag, self.distance);
    }

    /// What is under `toward`, at the depth of the focus, stays there. `size` is the rig's.
    pub fn zoom(&mut self, factor: f64, toward: Pos2, rect: Rect, size: f64) {
        let distance = (self.distance / factor)
            .clamp((size * 1e-4).min(self.distance), (size * 1e4).max(self.distance));
        self.focus += self.lens(rect).shift(toward - rect.center(), self.distance - distance);
        self.distance = distance;
    }

    /// Turns to the broad side of the points, but never quite square on. A body that faces `forward`
    /// is seen from the front.
    pub fn face(&mut self, points: &[Point3<f64>], forward: Option<Vector3<f64>>) {
        let forward = forward.map_or(Vector3::z(), |way| self.ground().tr_mul(&way));
        let heading = forward.x.atan2(forward.z);
        let unturned = UnitQuaternion::new(Vector3::y() * -heading);
        let (low, high) =
            bounds(points.iter().map(|at| unturned * self.ground().tr_mul(&at.coords)));
        let size = high - low;
        self.yaw = heading + size.z.atan2(size.x).max(0.0).clamp(0.45, 1.15);
        let is_flat = size.y * 1.5 < size.x.min(size.z);
        self.pitch = if is_flat { 0.6 } else { Self::default().pitch };
    }

    /// Turns so that `way` goes to the right, and so many radians `toward` the eye.
    pub fn flank(&mut self, way: Vector3<f64>, toward: f64) {
        let way = self.ground().tr_mul(&way);
        (self.yaw, self.pitch) = (way.x.atan2(way.z) - FRAC_PI_2 + toward, Self::default().pitch);
    }

    /// Moves so that the points fill the view. They count as at least `least` across.
    pub fn frame(&mut self, points: &[Point3<f64>], least: f64, rect: Rect) {
        let Lens { axes, focal, .. } = self.lens(rect);
        let seen = || points.iter().map(|at| axes * at.coords).filter(|at| at.sum().is_finite());
        let (low, high) = bounds(seen());
        if !(high - low).sum().is_finite() {
            return;
        }
        let slopes =
            [rect.width(), rect.height()].map(|side| f64::from(side.max(1.0)) * 0.42 / focal);
        // On each axis, the two sides of the view that just touch the points meet at the eye.
        let [(x, from_x), (y, from_y)] = [0, 1].map(|axis| {
            let side = |sign: f64| {
                seen().map(|at| sign * at[axis] + at.z * slopes[axis]).fold(f64::MIN, f64::max)
            };
            ((side(1.0) - side(-1.0)) / 2.0, (side(1.0) + side(-1.0)) / (2.0 * slopes[axis]))
        });
        let depth = f64::midpoint(low.z, high.z);
        self.focus = axes.tr_mul(&Vector3::new(x, y, depth)).into();
        self.distance = (from_x.max(from_y) - depth).max(least * FOCAL).max(high.z - low.z);
    }
}

pub fn bounds(points: impl Iterator<Item = Vector3<f64>>) -> (Vector3<f64>, Vector3<f64>) {
    let none = Vector3::repeat(f64::INFINITY);
    points.fold((none, -none), |(low, high), at| (low.inf(&at), high.sup(&at)))
}

impl Lens {
    /// A direction as right, up and back.
    pub fn turned(&self, direction: Vector3<f64>) -> Vector3<f64> {
        self.axes * direction
    }

    /// View space: right, up and back from the eye, with the focus at 1 in front.
    pub fn seen(&self, at: Point3<f64>) -> Vector3<f64> {
        self.axes * (at - self.eye) / self.distance
    }

    /// [`seen`](Self::seen) as a matrix.
    pub fn view(&self) -> Matrix4<f64> {
        (self.axes / self.distance).to_homogeneous().prepend_translation(&-self.eye.coords)
    }

    /// How far in front of the eye, in model units.
    pub fn depth(&self, at: Point3<f64>) -> f64 {
        -self.seen(at).z * self.distance
    }

    fn flatten(&self, seen: Vector3<f64>) -> Pos2 {
        let scale = self.focal / -seen.z;
        pos2((seen.x * scale) as f32, (-seen.y * scale) as f32) + self.rect.center().to_vec2()
    }

    pub fn project(&self, at: Point3<f64>) -> Option<Pos2> {
        let seen = self.seen(at);
        (-seen.z >= NEAR).then(|| self.flatten(seen)).filter(|at| at.is_finite())
    }

    /// The part of a line that is in front of the eye.
    pub fn project_line(&self, from: Point3<f64>, to: Point3<f64>) -> Option<[Pos2; 2]> {
        Some(self.seen_line(from, to)?.map(|end| self.flatten(end)))
            .filter(|ends| ends.iter().all(|end| end.is_finite()))
    }

    /// The same, in view space.
    pub fn seen_line(&self, from: Point3<f64>, to: Point3<f64>) -> Option<[Vector3<f64>; 2]> {
        let (from, to) = (self.seen(from), self.seen(to));
        let cut = |end: Vector3<f64>| {
            if -end.z >= NEAR { end } else { from.lerp(&to, (-NEAR - from.z) / (to.z - from.z)) }
        };
        (-from.z.min(to.z) >= NEAR).then(|| [cut(from), cut(to)])
    }

    /// The move, at this depth, that shows as `drag`.
    pub fn shift(&self, drag: Vec2, depth: f64) -> Vector3<f64> {
        self.axes.tr_mul(&Vector3::new(drag.x.into(), (-drag.y).into(), 0.0)) * depth / self.focal
    }

    /// The length, at the focus, that shows as so many points.
    pub fn length_of(&self, points: f64) -> f64 {
        points * self.distance / self.focal
    }
}
