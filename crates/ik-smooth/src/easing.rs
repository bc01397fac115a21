//! Curves that pace a motion.

use core::{f64::consts::PI, fmt, str::FromStr};

use nalgebra::ComplexField as Float;

use crate::Real;

macro_rules! easings {
    ($($variant:ident = $name:literal, $end:ident, $shape:ident;)*) => {
        /// A curve from (0, 0) to (1, 1) that paces a motion: Robert Penner's, and smoothstep.
        ///
        /// `In` is gentle at the start, `Out` at the finish, and `InOut` at both. `Back` and
        /// `Elastic` go outside 0 to 1 on the way.
        ///
        /// ```
        /// use ik_smooth::Easing;
        ///
        /// let easing: Easing = "cubic-out".parse()?;
        /// assert_eq!(easing.apply(0.5), 0.875);
        /// assert!(Easing::ALL.contains(&easing));
        /// # Ok::<(), ik_smooth::UnknownEasing>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Easing {
            $(#[doc = concat!("Named `", $name, "`.")] $variant,)*
        }

        impl Easing {
            /// Every curve, for a menu or a plot.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a file, such as "quad-in-out".
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            #[inline]
            fn curve(self, t: f64) -> f64 {
                match self {
                    $(Self::$variant => $end($shape, t),)*
                }
            }
        }
    };
}

easings! {
    Linear = "linear", ease_in, linear;
    QuadIn = "quad-in", ease_in, quad;
    QuadOut = "quad-out", ease_out, quad;
    QuadInOut = "quad-in-out", ease_in_out, quad;
    CubicIn = "cubic-in", ease_in, cubic;
    CubicOut = "cubic-out", ease_out, cubic;
    CubicInOut = "cubic-in-out", ease_in_out, cubic;
    QuartIn = "quart-in", ease_in, quart;
    QuartOut = "quart-out", ease_out, quart;
    QuartInOut = "quart-in-out", ease_in_out, quart;
    QuintIn = "quint-in", ease_in, quint;
    QuintOut = "quint-out", ease_out, quint;
    QuintInOut = "quint-in-out", ease_in_out, quint;
    SineIn = "sine-in", ease_in, sine;
    SineOut = "sine-out", ease_out, sine;
    SineInOut = "sine-in-out", ease_in_out, sine;
    ExpoIn = "expo-in", ease_in, expo;
    ExpoOut = "expo-out", ease_out, expo;
    ExpoInOut = "expo-in-out", ease_in_out, expo;
    CircIn = "circ-in", ease_in, circ;
    CircOut = "circ-out", ease_out, circ;
    CircInOut = "circ-in-out", ease_in_out, circ;
    BackIn = "back-in", ease_in, back;
    BackOut = "back-out", ease_out, back;
    BackInOut = "back-in-out", ease_in_out, half_back;
    ElasticIn = "elastic-in", ease_in, elastic;
    ElasticOut = "elastic-out", ease_out, elastic;
    ElasticInOut = "elastic-in-out", ease_in_out, half_elastic;
    BounceIn = "bounce-in", ease_in, bounce;
    BounceOut = "bounce-out", ease_out, bounce;
    BounceInOut = "bounce-in-out", ease_in_out, bounce;
    SmoothStep = "smoothstep", ease_in, smooth_step;
}

impl Easing {
    /// The share of the way at this share of the time, which is clamped to 0 to 1. The ends are exact,
    /// and NaN gives 0.
    #[inline]
    pub fn apply<T: Real>(self, share: T) -> T {
        match share.widen() {
            1.0.. => T::one(),
            t if t > 0.0 => T::of(self.curve(t)),
            _ => T::zero(),
        }
    }
}

/// A name that is not an [`Easing`]'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownEasing;

/// Takes a [name](Easing::name) in any letter case, with any separators or none.
impl FromStr for Easing {
    type Err = UnknownEasing;

    fn from_str(name: &str) -> Result<Self, UnknownEasing> {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            let letters = name.chars().filter(|it| !matches!(it, '-' | '_' | ' '));
            letters.map(|it| it.to_ascii_lowercase())
        }
        let named = |easing: &Self| letters(easing.name()).eq(letters(name));
        Self::ALL.iter().copied().find(named).ok_or(UnknownEasing)
    }
}

impl fmt::Display for Easing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for UnknownEasing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("there is no such easing: try a name like linear, quad-in or sine-in-out")
    }
}

impl core::error::Error for UnknownEasing {}

// Each shape below is gentle at 0. These three put that end where it is wanted.

fn ease_in(shape: fn(f64) -> f64, t: f64) -> f64 {
    shape(t)
}

fn ease_out(shape: fn(f64) -> f64, t: f64) -> f64 {
    1.0 - shape(1.0 - t)
}

fn ease_in_out(shape: fn(f64) -> f64, t: f64) -> f64 {
    if t < 0.5 { shape(2.0 * t) / 2.0 } else { 1.0 - shape(2.0 - 2.0 * t) / 2.0 }
}

fn linear(t: f64) -> f64 {
    t
}

fn smooth_step(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

fn quad(t: f64) -> f64 {
    t * t
}

fn cubic(t: f64) -> f64 {
    t * t * t
}

fn quart(t: f64) -> f64 {
    quad(quad(t))
}

fn quint(t: f64) -> f64 {
    t * quart(t)
}

fn sine(t: f64) -> f64 {
    1.0 - Float::cos(t * PI / 2.0)
}

/// It starts a thousandth above 0, as the published curve does.
fn expo(t: f64) -> f64 {
    Float::exp2(10.0 * t - 10.0)
}

fn circ(t: f64) -> f64 {
    1.0 - Float::sqrt(1.0 - t * t)
}

/// The constant that makes it dip by 10%.
const PULL_BACK: f64 = 1.70158;

fn back(t: f64) -> f64 {
    t * t * (t + PULL_BACK * (t - 1.0))
}

/// Dips by 20%, which is 10% again at half size.
fn half_back(t: f64) -> f64 {
    t * t * (t + 1.525 * PULL_BACK * (t - 1.0))
}

fn elastic(t: f64) -> f64 {
    expo(t) * Float::cos((1.0 - t) * 2.0 * PI / 0.3)
}

fn half_elastic(t: f64) -> f64 {
    expo(t) * Float::cos((1.0 - t) * 2.0 * PI / 0.45)
}

/// A ball's height with time run backward. Each rebound lasts half as long as the one before, and
/// the fall takes 4/11 of the time.
fn bounce(t: f64) -> f64 {
    let falls = (1.0 - t) * 2.75;
    let (top, half_flight) = match falls {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.5),
        ..2.5 => (2.25, 0.25),
        _ => (2.625, 0.125),
    };
    quad(half_flight) - quad(falls - top)
}
