//! Solves that remember the last frame, under goals that move.

mod changes;
mod character;
mod game;
mod motions;
mod play;
mod random;
