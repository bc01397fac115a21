//! A camera that follows a character.

use nalgebra::{Point3, UnitVector3, Vector3};

use crate::{Real, Response, Spring};

/// Looks at a smoothed focus from a rigid offset.
///
/// Smoothing the eye and looking at the character would nod the view with every step. Here the eye
/// and the focus move as one, so the view's direction never changes unless the offset does.
///
/// ```
/// use ik_smooth::{FollowCamera, Response, nalgebra::{Point3, Vector3}};
///
/// let behind = Vector3::new(0.0_f32, 2.0, -5.0);
/// let mut camera = FollowCamera::new(Point3::origin(), behind, Response::smooth_time(0.3));
/// camera.lock_height(Vector3::y_axis(), 0.0);
///
/// camera.update(Point3::new(0.0, 0.1, 1.0), 1.0 / 60.0);
/// assert_eq!(camera.focus().y, 0.0);
/// assert_eq!(camera.eye(), camera.focus() + behind);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FollowCamera<T: Real = f32> {
    focus: Spring<Point3<T>>,
    offset: Vector3<T>,
    /// The way up, and the height along it.
    lock: Option<(UnitVector3<T>, T)>,
}

impl<T: Real> FollowCamera<T> {
    /// Starts at rest, looking at `focus` from `focus + offset`.
    pub fn new(focus: Point3<T>, offset: Vector3<T>, response: Response) -> Self {
        Self { focus: Spring::new(focus, response), offset, lock: None }
    }

    /// Holds the focus at `height` along `up`, so that it ignores bobbing and jumps. It eases there,
    /// so this can be called again at each landing.
    pub fn lock_height(&mut self, up: UnitVector3<T>, height: T) {
        self.lock = Some((up, height));
    }

    /// Lets the focus follow in height again.
    pub fn unlock_height(&mut self) {
        self.lock = None;
    }

    /// Moves the eye about the focus at once, to orbit or to zoom.
    pub fn set_offset(&mut self, offset: Vector3<T>) {
        self.offset = offset;
    }

    /// Goes on by `dt` seconds, at the end of which the character is at `subject`.
    pub fn update(&mut self, subject: Point3<T>, dt: T) {
        self.focus.update(self.levelled(subject), dt);
    }

    /// Cuts straight to `subject`, as after a teleport.
    pub fn reset(&mut self, subject: Point3<T>) {
        self.focus.reset(self.levelled(subject));
    }

    /// What to look at.
    pub fn focus(&self) -> Point3<T> {
        self.focus.value()
    }

    /// Where to look from.
    pub fn eye(&self) -> Point3<T> {
        self.focus() + self.offset
    }

    fn levelled(&self, subject: Point3<T>) -> Point3<T> {
        self.lock.map_or(subject, |(up, height)| subject + *up * (height - up.dot(&subject.coords)))
    }
}
