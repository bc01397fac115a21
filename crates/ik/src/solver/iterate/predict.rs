//! One step of least squares, which a tracked chain takes before a method that places one joint at a time.
//!
//! Such a method turns a joint far for a small gain, and frame after frame that winds a robot up to its stops. This step
//! is the least motion that closes the gap to first order, which is nearly all of it when the last answer is near.

use nalgebra::{Matrix3, Vector3};

use crate::{
    math::{Quat, Real, Vec3},
    rig::freedom::Angular,
    solver::chain::Chain,
};

/// The damping is this share of the squared gap, as in [`Dls`](crate::Dls).
const DAMPING: f64 = 0.1;

/// The share of its lead that a chain keeps. At 1, a step that a limit holds back would wind the lead up.
const KEPT_LEAD: f64 = 0.85;

/// Moves the chain if it has one goal, and that is a position alone. Any search that is still needed starts from there.
#[inline(always)]
pub(super) fn predict<T: Real>(chain: &mut Chain<T>) -> Option<()> {
    let lead = core::mem::take(&mut chain.lead);
    let [target] = &chain.targets[..] else { return None };
    let (effector, gap) =
        (target.effector(&chain.current), target.gap(&target.faded, &chain.current)?);
    if target.faded.rotation.is_some() || target.blend < T::one() || chain.is_solved() {
        return None;
    }
    let count = target.link + usize::from(target.has_offset());
    let damping = gap.length_squared() * T::of(DAMPING) + chain.unit * chain.unit * T::of(1e-5);
    // This is `J W Jᵀ`. A ball moves the tip any way but along its lever, and a hinge one way.
    let (mut isotropic, mut rows) = (damping, [Vec3::zero(); 3]);
    for (link, at) in chain.links[..count].iter().zip(&chain.current).filter(|it| it.0.rotates()) {
        let lever = effector - at.chain_position;
        let (way, weight) = match link.freedom.angular {
            Angular::Hinge(_) => (at.chain_rotation.x_axis().cross(lever), link.compliance),
            _ => {
                isotropic += lever.length_squared() * link.compliance;
                (lever, -link.compliance)
            }
        };
        rows.iter_mut().zip((way * weight).to_array()).for_each(|(row, part)| *row += way * part);
    }
    let matrix = Matrix3::from_columns(&rows.map(Vector3::from)) * (T::one() / isotropic)
        + Matrix3::identity();
    let force =
        Vec3::from(matrix.try_inverse()? * Vector3::from((gap + lead) * (T::one() / isotropic)));
    for (link, at) in
        chain.links[..count].iter().zip(&mut chain.current).filter(|it| it.0.rotates())
    {
        let moment = at.chain_rotation.unrotate((effector - at.chain_position).cross(force))
            * link.compliance;
        let turn = match link.freedom.angular {
            Angular::Hinge(_) => Vec3::new(moment.x, T::zero(), T::zero()),
            _ => moment,
        };
        // The step is of first order anyway, so it needs no sine.
        let turn = Quat { v: turn * T::of(0.5), w: T::one() };
        at.core = link.freedom.angular.nearest((at.core * turn).unit());
    }
    chain.update_kinematics_inline();
    // Out of reach such steps zigzag, so one has to halve the gap to be kept.
    let left = chain.targets[0].gap(&chain.targets[0].faded, &chain.current)?;
    if left.length_squared() >= gap.length_squared() * T::of(0.25) {
        chain.restart();
        return None;
    }
    // What is left is of second order, and will be about the same in the next frame.
    chain.lead = (lead + left) * T::of(KEPT_LEAD);
    if !chain.is_solved() {
        chain.start.copy_from_slice(&chain.current);
    }
    Some(())
}
