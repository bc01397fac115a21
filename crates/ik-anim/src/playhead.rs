//! Plays one clip.

use ik::Real;

use crate::{Clip, Event, event};

/// A place in a clip, which moves at any speed and meets the clip's events.
///
/// ```
/// use ik_anim::{Clip, Event, Playhead};
///
/// let clip = Clip::<f32>::new("swing", []).lasting(1.0).with_events([Event::new("hit", 0.4)]);
/// let mut playhead = Playhead::looping().with_speed(2.0);
/// assert_eq!(playhead.advance(&clip, 0.125).count(), 0);
/// assert_eq!(playhead.advance(&clip, 0.125).next().unwrap().name(), "hit");
/// assert_eq!(playhead.seconds(&clip), 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    /// The clock does not wrap. It is `None` until the playhead first moves.
    clock: Option<f64>,
    speed: f64,
    is_looping: bool,
}

impl Playhead {
    /// At the start of a clip that holds its last pose. One that sets out backward starts at the end.
    pub fn once() -> Self {
        Self { clock: None, speed: 1.0, is_looping: false }
    }

    /// At the start of a clip that repeats.
    pub fn looping() -> Self {
        Self { is_looping: true, ..Self::once() }
    }

    /// As [`set_speed`](Self::set_speed).
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// The clip's seconds in a second. The default is 1, and a negative speed plays backward.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
    }

    /// What was [set](Self::set_speed).
    pub fn speed(&self) -> f64 {
        self.speed
    }

    fn clock<T: Real>(&self, clip: &Clip<T>) -> f64 {
        let starts_at_end = !self.is_looping && self.speed < 0.0;
        self.clock.unwrap_or(if starts_at_end { end(clip) } else { 0.0 })
    }

    /// Jumps to a time of the clip, with no events on the way. One that is not finite is ignored.
    pub fn seek(&mut self, seconds: f64) {
        self.clock = if seconds.is_finite() { Some(seconds) } else { self.clock };
    }

    /// Goes on by `dt` seconds, and gives the events that it has passed, in order. A step that is longer
    /// than a loop gives each of them once.
    pub fn advance<'a, T: Real>(
        &mut self,
        clip: &'a Clip<T>,
        dt: f64,
    ) -> impl Iterator<Item = &'a Event> + use<'a, T> {
        let Self { speed, is_looping, .. } = *self;
        let held = |clock: f64| if is_looping { clock } else { clock.clamp(0.0, end(clip)) };
        let from = held(self.clock(clip));
        let to = Some(from + speed * dt.max(0.0)).filter(|it| it.is_finite()).map_or(from, held);
        self.clock = Some(to);
        event::passed(clip.events(), [from, to], is_looping.then(|| clip.duration().widen()))
    }

    /// The time to [sample](Clip::sample) the clip at.
    pub fn seconds<T: Real>(&self, clip: &Clip<T>) -> T {
        clip.time(self.clock(clip), self.is_looping)
    }

    /// Whether it has come to the end that it is heading for. One that loops never does.
    pub fn has_finished<T: Real>(&self, clip: &Clip<T>) -> bool {
        let clock = self.clock(clip);
        let left = if self.speed < 0.0 { clock } else { clip.duration().widen() - clock };
        !self.is_looping && left <= 0.0
    }
}

/// Just past the clip's end, so that an event there is behind it.
fn end<T: Real>(clip: &Clip<T>) -> f64 {
    clip.duration().widen().next_up()
}
