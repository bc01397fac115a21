//! The keys that steer a character, as seen from the camera.

use std::collections::HashSet;

use egui::{Event, InputState, Key};
use ik::nalgebra::Vector3;

use super::camera::Camera;
use crate::driving::Stick;

/// Those for right, left, away and toward.
pub const KEYS: [[Key; 2]; 4] = [
    [Key::D, Key::ArrowRight],
    [Key::A, Key::ArrowLeft],
    [Key::W, Key::ArrowUp],
    [Key::S, Key::ArrowDown],
];

#[derive(Default)]
pub struct Steering {
    /// By their places on the keyboard, so that the four letters lie together in any layout.
    held: HashSet<Key>,
    is_hurried: bool,
}

impl Steering {
    /// Every key counts as up unless the view `has_keys`, which a text field or a dialog may have taken.
    pub fn listen(&mut self, input: &InputState, has_keys: bool) {
        for event in &input.events {
            if let Event::Key { key, physical_key, pressed, modifiers, .. } = *event {
                let key = physical_key.unwrap_or(key);
                match pressed && !modifiers.command {
                    true => self.held.insert(key),
                    false => self.held.remove(&key),
                };
            }
        }
        self.held.retain(|_| has_keys);
        self.is_hurried = input.modifiers.shift;
    }

    /// `up` is that of a walker's ground. A climber has none, and goes by its own right and up.
    pub fn stick(&self, camera: &Camera, up: Option<Vector3<f64>>) -> Option<Stick> {
        let [right, left, away, toward] =
            KEYS.map(|keys| f64::from(keys.iter().any(|key| self.held.contains(key))));
        let way = Vector3::new(right - left, away - toward, 0.0);
        let way = up.map_or(way, |up| {
            let ahead = up.cross(&camera.right());
            (ahead.cross(&up) * way.x + ahead * way.y).normalize()
        });
        (way.norm() > 0.0).then_some(Stick { way, is_hurried: self.is_hurried })
    }
}
