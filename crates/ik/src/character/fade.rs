//! How parts come and go.

use crate::math::Lane;

/// The seconds in which the feet, and the help of the shoulders and the back, fade in or out.
pub(super) const SECONDS: f64 = 0.35;

/// How much of a character's IK runs. Each level has all that the one before it has, and a change fades with no pop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Detail {
    /// Nothing runs, and the pose is left as it comes.
    Off,
    /// Hands and the weapon follow their targets. No ray is cast.
    Low,
    /// The feet are planted too, and the head looks.
    Medium,
    /// The eyes, the shoulders, the lean of the back, twist bones and the game's own chains move too.
    #[default]
    Full,
}

/// A factor of a part's speed, brought into its range.
pub(super) fn usable_speed(speed: f64) -> f64 {
    if speed.is_nan() { 1.0 } else { speed.clamp(0.1, 100.0) }
}

/// A weight that eases between 0 and 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fade {
    progress: f64,
}

impl Fade {
    /// A whole fade takes `seconds`. It gives the new weight.
    pub fn advance(&mut self, is_on: bool, dt: f64, seconds: f64) -> f64 {
        self.progress = (self.progress + if is_on { dt } else { -dt } / seconds).within(0.0, 1.0);
        self.progress.smooth_step()
    }

    pub fn is_off(&self) -> bool {
        self.progress == 0.0
    }
}
