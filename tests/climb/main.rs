//! Whole-body posing and the climber, measured by independent kinematics.

mod boulders;
mod climber;
mod corpus;
mod film;
mod outing;
mod person;
mod queries;
mod rock;
mod steering;
mod whole_body;

const DT: f32 = 1.0 / 60.0;
