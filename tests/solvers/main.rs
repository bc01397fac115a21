//! The library from outside, checked against the independent kinematics of `tests/support`.
//!
//! It is one program, so that the generic solvers are compiled once.

mod aim;
mod allocation;
mod any;
mod batches;
mod chain_batches;
mod chains;
mod dls;
mod drawing;
mod ecosystem;
mod faults;
mod limits;
mod rig;
mod robots;
mod spline;
mod tree;
mod twist_bones;
mod two_bone;

use ik::Goal;
use support::{Vector, narrow};

fn at(position: Vector) -> Goal {
    Goal::at(narrow(position))
}

#[track_caller]
fn assert_near(actual: Vector, expected: Vector, within: f64) {
    let off = (actual - expected).norm();
    assert!(off <= within, "{actual:?} is {off:e} from {expected:?}, and {within:e} is allowed");
}
