//! Inertialization: the offset between the old motion and the new, which dies away (Bollo 2018).

use ik::{Real, Transform, nalgebra::Vector3};
use ik_smooth::{Delta, Easing, Smooth};

use super::sample::Sample;

#[derive(Clone, Debug)]
pub(super) struct Inertia<T: Real> {
    joints: Offsets<Transform<T>>,
    morphs: Offsets<f32>,
    velocity: Vector3<f64>,
    turn_rate: f64,
    elapsed: f64,
    seconds: f64,
    easing: Easing,
}

/// For each value, how far the old motion was from the new, and how fast that was changing.
#[derive(Clone, Debug)]
struct Offsets<V: Smooth>(Vec<[V::Delta; 2]>);

impl<T: Real, V: Smooth<Scalar = T>> Offsets<V> {
    fn new(count: usize) -> Self {
        Self(vec![[Delta::none(); 2]; count])
    }

    /// The old motion is known in the last two frames, and the new in the last and in this one.
    fn measure(&mut self, [before, last, from, to]: [&[V]; 4], [last_dt, dt]: [f64; 2]) {
        for (index, [offset, change]) in self.0.iter_mut().enumerate() {
            *offset = from[index].delta_to(last[index]);
            let ahead = if last_dt > 0.0 { dt / last_dt } else { 0.0 };
            let coasting = last[index].moved_by(before[index].delta_to(last[index]) * T::of(ahead));
            let drift = to[index].moved_by(*offset).delta_to(coasting);
            *change = if dt > 0.0 { drift * T::of(1.0 / dt) } else { Delta::none() };
        }
    }

    fn apply(&self, values: &mut [V], [left, carried]: [f64; 2]) {
        for (value, &[offset, change]) in values.iter_mut().zip(&self.0) {
            *value = value.moved_by(offset * T::of(left)).moved_by(change * T::of(carried));
        }
    }
}

impl<T: Real> Inertia<T> {
    pub fn new(like: &Sample<T>) -> Self {
        Self {
            joints: Offsets::new(like.joints.len()),
            morphs: Offsets::new(like.morphs.len()),
            velocity: Vector3::zeros(),
            turn_rate: 0.0,
            elapsed: 0.0,
            seconds: 0.0,
            easing: Easing::Linear,
        }
    }

    /// Starts it over, to last so many `seconds`. With 0, there is none.
    pub fn begin(&mut self, seconds: f64, easing: Easing) {
        (self.elapsed, self.seconds, self.easing) = (0.0, seconds, easing);
    }

    /// Measures the offset from four samples: the last two frames as they were shown, and the new state then and now.
    pub fn measure(&mut self, samples: [&Sample<T>; 4], dts: [f64; 2]) {
        self.joints.measure(samples.map(|it| &it.joints[..]), dts);
        self.morphs.measure(samples.map(|it| &it.morphs[..]), dts);
        self.velocity = samples[1].velocity - samples[2].velocity;
        self.turn_rate = samples[1].turn_rate - samples[2].turn_rate;
    }

    pub fn advance(&mut self, dt: f64) {
        self.elapsed += dt;
    }

    pub fn is_over(&self) -> bool {
        self.elapsed >= self.seconds
    }

    pub fn apply(&self, sample: &mut Sample<T>) {
        if !self.is_over() {
            let share = self.elapsed / self.seconds;
            // The old velocity carries on at first, and is gone with no kink at the end.
            let shares = [1.0 - self.easing.apply(share), self.elapsed * (1.0 - share).powi(3)];
            self.joints.apply(&mut sample.joints, shares);
            self.morphs.apply(&mut sample.morphs, shares);
            sample.velocity += self.velocity * shares[0];
            sample.turn_rate += self.turn_rate * shares[0];
        }
    }
}
