//! Solves that remember the last frame, under goals that move.

mod avatar;
mod changes;
mod character;
mod corpus;
mod game;
mod motions;
mod play;
mod random;
mod wearer;
