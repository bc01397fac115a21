//! Solves that remember the last frame, under goals that move.

mod motions;
mod play;
mod random;
