//! Everything that is blended: the joints, the morphs, and what the feet are doing.

use ik::{Real, Transform, nalgebra::Vector3};

use super::{
    Compiled,
    clock::Leaf,
    mixer::{Key, Mixer},
};
use crate::{Mask, blend};

#[derive(Clone, Debug)]
pub(super) struct Sample<T: Real> {
    pub joints: Vec<Transform<T>>,
    pub morphs: Vec<f32>,
    /// For each leg, 1 while its foot is down.
    pub contacts: Vec<f32>,
    /// How fast the body travels, in model space.
    pub velocity: Vector3<f64>,
    /// How fast it turns about its up, in radians a second.
    pub turn_rate: f64,
}

fn mix(numbers: &mut [f32], others: &[f32], how: impl Fn(f32, f32) -> f32) {
    numbers.iter_mut().zip(others).for_each(|(number, &other)| *number = how(*number, other));
}

impl<T: Real> Sample<T> {
    /// A sample that stands still.
    pub fn new(joints: Vec<Transform<T>>, morphs: Vec<f32>, legs: usize) -> Self {
        Self {
            joints,
            morphs,
            contacts: vec![1.0; legs],
            velocity: Vector3::zeros(),
            turn_rate: 0.0,
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.joints.copy_from_slice(&other.joints);
        self.morphs.copy_from_slice(&other.morphs);
        self.contacts.copy_from_slice(&other.contacts);
        (self.velocity, self.turn_rate) = (other.velocity, other.turn_rate);
    }

    /// A leaf's clip when its clock reads `clock`. The morphs that it leaves alone are `morphs`.
    pub fn sample_leaf(&mut self, compiled: &Compiled<T>, leaf: &Leaf, clock: f64, morphs: &[f32]) {
        let clip = &compiled.clips[leaf.clip];
        let time = clip.time(clock, leaf.is_looping);
        self.joints.copy_from_slice(&compiled.rest.joints);
        self.morphs.copy_from_slice(morphs);
        clip.sample(time, &mut self.joints);
        clip.sample_morphs(time, &mut self.morphs);

        let Some(gait) = compiled.gait(leaf.clip) else { return };
        for (leg, contact) in self.contacts.iter_mut().enumerate() {
            *contact = gait.is_down(leg, time.widen()).into();
        }
        let is_moving = leaf.is_looping || (0.0..clip.duration().widen()).contains(&clock);
        let rate = if is_moving { leaf.rate } else { 0.0 };
        (self.velocity, self.turn_rate) = (gait.velocity() * rate, 0.0);
        if let Some(turning) = &compiled.turnings[leaf.clip] {
            let (velocity, turn_rate) =
                turning.take_out(time.widen(), &compiled.roots, &mut self.joints);
            (self.velocity, self.turn_rate) = (velocity * rate, turn_rate * rate);
        } else if gait.has_root_motion() {
            // Only the steady part of the travel is taken out, so the hips keep their sway.
            let travel = gait.velocity().map(T::of) * time;
            compiled.roots.iter().for_each(|&root| self.joints[root].translation -= travel);
        }
    }

    /// Begins a sum, whose weights must come to 1.
    pub fn clear(&mut self) {
        blend::clear(&mut self.joints);
        self.morphs.fill(0.0);
        self.contacts.fill(0.0);
        (self.velocity, self.turn_rate) = (Vector3::zeros(), 0.0);
    }

    pub fn accumulate(&mut self, other: &Self, weight: f64, mixer: &mut Mixer<T>, key: Key) {
        let add = |sum: f32, other: f32| sum + other * weight as f32;
        mixer.accumulate(&mut self.joints, &other.joints, T::of(weight), key);
        mix(&mut self.morphs, &other.morphs, add);
        mix(&mut self.contacts, &other.contacts, add);
        self.velocity += other.velocity * weight;
        self.turn_rate += other.turn_rate * weight;
    }

    pub fn finish(&mut self) {
        blend::average(&mut self.joints, T::one());
    }

    /// `leg_share` is the share of the legs that the layer takes.
    pub fn overlay(
        &mut self,
        layer: &Self,
        weight: f64,
        mask: &Mask,
        leg_share: f64,
        mixer: &mut Mixer<T>,
    ) {
        let toward = |share: f64| move |from: f32, to: f32| from + (to - from) * share as f32;
        mixer.overlay(&mut self.joints, &layer.joints, T::of(weight), mask);
        mix(&mut self.morphs, &layer.morphs, toward(weight));
        mix(&mut self.contacts, &layer.contacts, toward(leg_share));
        self.velocity = self.velocity.lerp(&layer.velocity, leg_share);
        self.turn_rate += (layer.turn_rate - self.turn_rate) * leg_share;
    }

    pub fn add_difference(
        &mut self,
        [reference, layer]: [&Self; 2],
        weight: f64,
        mask: &Mask,
        mixer: &mut Mixer<T>,
    ) {
        let joints = [&reference.joints[..], &layer.joints];
        mixer.add_difference(&mut self.joints, joints, T::of(weight), mask);
        mix(&mut self.morphs, &layer.morphs, |sum, to| sum + to * weight as f32);
        mix(&mut self.morphs, &reference.morphs, |sum, from| sum - from * weight as f32);
    }
}
