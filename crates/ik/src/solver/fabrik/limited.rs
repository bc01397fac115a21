//! FABRIK's two passes on a chain with limits, which have to carry rotations as well as points.

use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::Angular,
    solver::{
        Observer, Phase,
        chain::{Chain, LinkPose},
        iterate::Objective,
    },
};

/// Puts the tip on its goal and drags each parent after it. Where that breaks the child's limit,
/// it is the parent that turns.
#[inline]
pub(super) fn inward<T: Real>(
    chain: &mut Chain<T>,
    objective: Objective,
    dragged: &mut [LinkPose<T>],
    observer: &mut impl Observer<T>,
) {
    let (point, goal) = objective.point_and_goal(chain);
    let tip = chain.links.len() - 1;
    let at = &chain.current[tip];
    // With nothing asked of the tip's own frame, it goes wherever its parent takes it.
    let mut child = match objective {
        Objective::Pose => chain.targets[0].faded.rotation,
        Objective::Position if point == Vec3::zero() => None,
        Objective::Position => Some(
            Quat::between(at.chain_rotation.rotate(point), goal - at.chain_position)
                * at.chain_rotation,
        ),
    };
    let mut position = goal - child.map_or(Vec3::zero(), |frame| frame.rotate(point));
    (dragged[tip].chain_position, dragged[tip].chain_rotation) =
        (position, child.unwrap_or(at.chain_rotation));
    for index in (0..tip).rev() {
        let (at, below, link) =
            (&chain.current[index], &chain.current[index + 1], &chain.links[index + 1]);
        let swing =
            Quat::between(below.chain_position - at.chain_position, position - at.chain_position);
        let mut frame = swing * at.chain_rotation;
        let rotates = link.rotates()
            && (index + 1 < tip || objective == Objective::Pose || objective.swings_tip(chain));
        if let Some(child) = child.filter(|_| !rotates || link.freedom.is_limited()) {
            let core = link.without_pre_rotation(frame.inverse() * child);
            let legal = if rotates { link.freedom.angular.nearest(core) } else { below.core };
            if legal != core {
                frame = child * link.with_pre_rotation(legal).inverse();
            }
        }
        position -= frame.rotate(below.offset);
        (dragged[index].chain_position, dragged[index].chain_rotation) = (position, frame);
        child = Some(frame);
    }
    chain.show_at(observer, Phase::Inward, dragged.iter().map(|at| at.chain_position));
}

/// Puts the root back, and points each bone at where the inward pass left its end, within its limit.
#[inline]
pub(super) fn outward<T: Real>(
    chain: &mut Chain<T>,
    objective: Objective,
    dragged: &[LinkPose<T>],
    observer: &mut impl Observer<T>,
) {
    let (point, goal) = objective.point_and_goal(chain);
    let (tip, swings_tip) = (chain.links.len() - 1, objective.swings_tip(chain));
    let (mut position, mut frame) = (Vec3::zero(), Quat::identity());
    for index in 0..=tip {
        if chain.links[index].slides() {
            let wanted = frame.unrotate(dragged[index].chain_position - position)
                - chain.current[index].offset;
            chain.slide_toward(index, wanted * chain.links[index].compliance);
        }
        position += frame.rotate(chain.current[index].offset);
        let link = &chain.links[index];
        let base = link.pre_rotation.map_or(frame, |pre| frame * pre);
        if link.rotates() && (index < tip || swings_tip) {
            let (bone, end) = match chain.current.get(index + 1) {
                Some(below) => (below.offset, dragged[index + 1].chain_position),
                None => (point, goal),
            };
            let mut core = base.inverse() * dragged[index].chain_rotation;
            let wanted = base.unrotate(end - position);
            core = match link.freedom.angular {
                Angular::Hinge(_) => along_hinge(core, bone, wanted),
                _ => (Quat::raw_between(core.rotate(bone), wanted) * core).unit(),
            };
            core = link.freedom.angular.nearest(core);
            if link.compliance < T::one() {
                core = link.freedom.angular.blend(chain.current[index].core, core, link.compliance);
            }
            chain.current[index].core = core;
        }
        let at = &mut chain.current[index];
        frame = base * at.core;
        (at.chain_position, at.chain_rotation) = (position, frame);
    }
    if chain.uneven.is_some() {
        chain.update_kinematics();
    }
    objective.orient_tip(chain);
    chain.show(observer, Phase::Outward);
}

/// The rotation about X that points `bone` along `wanted`. A bone on the axis points nowhere, so the angle then comes
/// from `dragged`, the core that the inward pass asks for.
#[inline(always)]
pub(super) fn along_hinge<T: Real>(dragged: Quat<T>, bone: Vec3<T>, wanted: Vec3<T>) -> Quat<T> {
    let HalfAngle { cos, sin } = HalfAngle::raw_about_x(dragged);
    let weight = bone.length_squared() * T::of(1e-3) + T::of(1e-12);
    let x = bone.y * wanted.y + bone.z * wanted.z + (cos * cos - sin * sin) * weight;
    let y = bone.y * wanted.z - bone.z * wanted.y + (cos + cos) * sin * weight;
    HalfAngle::of_point(x, y).about_x()
}
