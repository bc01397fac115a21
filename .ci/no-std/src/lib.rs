//! Builds only if nothing under `ik` links `std`, whose panic handler would clash with this one.

#![no_std]

/// Uses a solver, so that the library is really linked.
pub fn solve(limbs: &[ik::LimbPoints], turns: &mut [ik::LimbTurns]) {
    ik::LimbPoints::solve_batch(limbs, turns);
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
