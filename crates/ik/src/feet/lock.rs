//! Takes the sliding out of a foot's stances, over a whole clip.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use nalgebra::Vector3;

use super::geometry::Vector;
use crate::math::Lane;

/// The offset that holds a foot still through each of its stances, for each of a clip's samples. A
/// [`Gait`](super::Gait) locks its feet so, and a tool can lock a hand or anything else.
///
/// `stances` are the runs of samples in which it is down, in order. `slide` gives how far it slides from a sample to the
/// next. Each stance stays centred on where the clip has it, and a lock takes hold and lets go over `fade` samples.
///
/// ```
/// use ik::nalgebra::Vector3;
///
/// let offsets = ik::feet::lock_offsets(3, &[0..3], 0.0, |_| Vector3::x());
/// assert_eq!(offsets, [Vector3::x(), Vector3::zeros(), -Vector3::x()]);
/// ```
///
/// # Panics
/// If a stance is empty, or ends past the last of the `samples`.
pub fn lock_offsets(
    samples: usize,
    stances: &[Range<usize>],
    fade: f32,
    slide: impl Fn(usize) -> Vector3<f32>,
) -> Vec<Vector3<f32>> {
    // While a lock fades, it takes out a share of the slide at its stance's nearest end. So the foot is moved no more
    // sharply than the clip moves it.
    let mut slides = vec![Vector::zero(); samples];
    for stance in stances.iter().filter(|it| it.len() > 1) {
        let margin = fade as usize + 1;
        let near = slides.iter_mut().enumerate().take(stance.end - 1 + margin);
        for (at, sum) in near.skip(stance.start.saturating_sub(margin)) {
            let nearest = at.clamp(stance.start, stance.end - 2);
            let firmness = 1.0 - (at.abs_diff(nearest) as f32 / (fade + 1.0)).smooth_step();
            *sum += Vector::from(slide(nearest)) * firmness;
        }
    }
    let mut sum = Vector::zero();
    let mut sum_before = |slide: &Vector| {
        sum += *slide;
        sum - *slide
    };
    let slid: Vec<_> = slides.iter().map(&mut sum_before).collect();

    // Each swing goes from one stance's centre to the next.
    let centre = |stance: &Range<usize>| {
        let span = &slid[stance.clone()];
        span.iter().fold(Vector::zero(), |sum, &it| sum + it) * (1.0 / span.len() as f32)
    };
    let centres: Vec<_> = stances.iter().map(centre).collect();
    let offset = |at: usize| {
        let index = stances.partition_point(|it| it.start <= at).saturating_sub(1);
        let (lift, next) = (stances.get(index)?.end - 1, (index + 1).min(stances.len() - 1));
        let phase =
            at.saturating_sub(lift) as f32 / stances[next].start.saturating_sub(lift).max(1) as f32;
        Some((centres[index].lerp(centres[next], phase.smooth_step()) - slid[at]).into())
    };
    (0..samples).map(|at| offset(at).unwrap_or_default()).collect()
}
