//! A damped spring, in closed form.

use core::f64::consts::TAU;

use nalgebra::ComplexField as Float;

use crate::{
    Delta, Real, Smooth,
    chase::{Chase, non_negative},
};

/// Bounds on the natural frequency, in radians a second, and on the damping ratio. They are as good
/// as none and infinite, and keep every product finite.
const FREQUENCIES: [f64; 2] = [1e-9, 1e12];
const MOST_DAMPING: f64 = 1e6;

/// With a top speed, a step is cut into pieces of this many radians of the natural frequency,
const PIECE: f64 = 0.1;
/// but no more pieces than this.
const MOST_PIECES: f64 = 256.0;

/// How a [`Spring`] or an [`Inertializer`](crate::Inertializer) moves. A number that is negative or
/// NaN counts as zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Response {
    omega: f64,
    damping: f64,
}

/// What one step makes of an offset, a velocity, and the goal's travel during it.
pub(crate) struct Step {
    offset: [f64; 3],
    velocity: [f64; 3],
}

impl Response {
    /// Critically damped, as Unity's `SmoothDamp`: the fastest motion that does not overshoot. From
    /// rest it covers 59% of a gap in this time, and it lags a moving goal by this time. The natural
    /// frequency is `2 / seconds` radians a second.
    pub fn smooth_time<T: Real>(seconds: T) -> Self {
        Self::new(2.0 / non_negative(seconds).abs(), 1.0)
    }

    /// Swings `hertz` times a second if undamped. A `damping_ratio` of 1 is critical, less bounces,
    /// and more creeps.
    pub fn frequency<T: Real>(hertz: T, damping_ratio: T) -> Self {
        Self::new(TAU * non_negative(hertz), non_negative(damping_ratio))
    }

    fn new(omega: f64, damping: f64) -> Self {
        Self {
            omega: omega.clamp(FREQUENCIES[0], FREQUENCIES[1]),
            damping: damping.min(MOST_DAMPING),
        }
    }

    /// Solves `x'' = ω² (goal - x) - 2 ζ ω x'` over `dt`, for a goal that moves steadily. The offset
    /// is from where the goal ends.
    #[inline]
    pub(crate) fn step(self, dt: f64) -> Step {
        let Self { omega, damping } = self;
        let phase = (omega * dt).min(1e30);
        let spread = Float::sqrt((damping * damping - 1.0).abs());
        // The decayed cosine and sine, or their hyperbolic kin, with the sine divided by `spread`.
        let (cos, sin) = if damping == 1.0 {
            let decay = Float::exp(-phase);
            (decay, decay * phase)
        } else if damping < 1.0 {
            let (decay, (sin, cos)) =
                (Float::exp(-damping * phase), Float::sin_cos(spread * phase));
            (decay * cos, decay * sin / spread)
        } else {
            let slow = Float::exp(-phase / (damping + spread));
            let gap = -0.5 * slow * Float::exp_m1(-2.0 * spread * phase);
            (slow - gap, gap / spread)
        };
        let (kept, coasting) = (cos + damping * sin, cos - damping * sin);
        // Behind a moving goal the spring settles `2 ζ / ω` seconds back, and swings about there.
        // In a very short step these two cancel to nothing but rounding.
        let (lag, push) = match phase > 1e-7 {
            true => {
                (kept + (2.0 * damping * (kept - 1.0) - sin) / phase, (1.0 - kept) / phase - sin)
            }
            false => (0.0, 0.0),
        };
        Step { offset: [kept, sin / omega, lag], velocity: [-sin * omega, coasting, push * omega] }
    }
}

impl Step {
    /// The new offset and velocity.
    #[inline]
    pub fn apply<T: Real, D: Delta<T>>(&self, offset: D, velocity: D, travel: D) -> (D, D) {
        let mix = |[a, b, c]: [f64; 3]| offset * T::of(a) + velocity * T::of(b) + travel * T::of(c);
        (mix(self.offset), mix(self.velocity))
    }
}

/// Chases a goal on a damped spring, so that its velocity never jumps. It is exact at any `dt`.
///
/// The goal is taken to move steadily from one update to the next.
///
/// ```
/// use ik_smooth::{Response, Spring, nalgebra::Vector3};
///
/// let mut hand = Spring::new(Vector3::zeros(), Response::smooth_time(0.2));
/// let at = hand.update(Vector3::<f32>::x(), 0.2);
/// assert!((at.x - 0.594).abs() < 1e-3);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Spring<V: Smooth> {
    chase: Chase<V>,
    velocity: V::Delta,
    response: Response,
    top_speed: Option<f64>,
}

impl<T: Real, V: Smooth<Scalar = T>> Spring<V> {
    /// Starts at `value`, at rest.
    pub fn new(value: V, response: Response) -> Self {
        Self { chase: Chase::new(value), velocity: Delta::none(), response, top_speed: None }
    }

    /// Never moves faster than this, per second. While that holds it back, it is not exact, and
    /// frame rates differ a little.
    #[must_use]
    pub fn with_top_speed(self, speed: T) -> Self {
        Self { top_speed: Some(non_negative(speed)).filter(|speed| speed.is_finite()), ..self }
    }

    /// Changes the response from now on.
    pub fn set_response(&mut self, response: Response) {
        self.response = response;
    }

    /// Gives it a kick. A velocity that is not finite is ignored.
    pub fn set_velocity(&mut self, velocity: V::Delta) {
        if velocity.size().is_finite() {
            self.velocity = velocity;
        }
    }

    /// Goes on by `dt` seconds, at the end of which the goal is at `goal`, and returns the value.
    #[inline]
    pub fn update(&mut self, goal: V, dt: T) -> V {
        let (travel, dt) = (self.chase.follow(goal), non_negative(dt));
        match self.top_speed {
            _ if dt == 0.0 => {}
            Some(speed) => self.update_slowly(travel, dt.min(1e30), speed),
            None => {
                (self.chase.offset, self.velocity) =
                    self.response.step(dt).apply(self.chase.offset, self.velocity, travel);
            }
        }
        self.value()
    }

    fn update_slowly(&mut self, travel: V::Delta, dt: f64, top_speed: f64) {
        let pieces = Float::ceil(dt * self.response.omega / PIECE).clamp(1.0, MOST_PIECES);
        let (step, farthest) = (self.response.step(dt / pieces), top_speed * dt / pieces);
        let travel = travel * T::of(1.0 / pieces);
        for to_come in (0..pieces as u32).rev() {
            let from = self.chase.offset + travel * T::of(f64::from(to_come));
            let (to, velocity) = step.apply(from, self.velocity, travel);
            let (distance, speed) = ((to - from).size().widen(), velocity.size().widen());
            let allowed = |most: f64, size: f64| T::of(if size > most { most / size } else { 1.0 });
            self.chase.offset = self.chase.offset + (to - from) * allowed(farthest, distance);
            self.velocity = velocity * allowed(top_speed, speed);
        }
    }

    /// Says that the goal has jumped here just now. Otherwise the next update would spread the jump
    /// over its step, which is half a frame later on average.
    pub fn jump_goal(&mut self, goal: V) {
        self.chase.follow(goal);
    }

    /// Starts again at `value`, at rest, as after a teleport.
    pub fn reset(&mut self, value: V) {
        (self.chase, self.velocity) = (Chase::new(value), Delta::none());
    }

    /// Where it is now.
    #[inline]
    pub fn value(&self) -> V {
        self.chase.value()
    }

    /// How fast it is changing, per second.
    pub fn velocity(&self) -> V::Delta {
        self.velocity
    }
}
