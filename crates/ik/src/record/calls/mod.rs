//! Each solver's calls as the recorder [intercepts](crate::rig::tap) them, and the way back from a recorded call to
//! a solver that is ready to make it again.

mod chains;
mod climber;
mod planter;
mod whole_body;
