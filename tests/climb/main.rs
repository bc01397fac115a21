//! Whole-body posing and the climber, measured by independent kinematics.

mod climber;
mod corpus;
mod film;
mod person;
mod queries;
mod whole_body;

const DT: f32 = 1.0 / 60.0;
