//! Seeded random numbers.

use ik::nalgebra::Vector4;
use oorandom::Rand64;

use crate::{Rotation, Vector};

pub struct Random(Rand64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Rand64::new(seed.into()))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.rand_float()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.rand_range(0..count as u64) as usize
    }

    pub fn chance(&mut self, of_true: f64) -> bool {
        self.0.rand_float() < of_true
    }

    pub fn pick<V: Copy>(&mut self, choices: &[V]) -> V {
        choices[self.below(choices.len())]
    }

    /// Normally distributed, with a deviation of 1.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.0.rand_float()).ln()).sqrt();
        radius * self.between(0.0, std::f64::consts::TAU).cos()
    }

    pub fn direction(&mut self) -> Vector {
        Vector::from_fn(|_, _| self.normal()).normalize()
    }

    pub fn rotation(&mut self) -> Rotation {
        Rotation::new_normalize(Vector4::from_fn(|_, _| self.normal()).into())
    }
}
