//! FABRIK on a chain with no limits: passes on points, then rotations found once.

use alloc::{vec, vec::Vec};

use crate::{
    math::{Quat, Real, Vec3},
    rig::freedom::Turning,
    solver::{Observer, Phase, Step, chain::Chain, iterate::Aiming},
};

#[derive(Clone, Debug)]
pub(super) struct Points<T> {
    /// Each joint that turns, then the point that should arrive.
    points: Vec<Vec3<T>>,
    /// From each point to the next.
    lengths: Vec<T>,
}

impl<T: Real> Points<T> {
    pub fn new(chain: &Chain<T>) -> Option<Self> {
        let unhindered = chain.links.iter().all(|link| {
            matches!(link.freedom.turning, Turning::Any) && link.give == T::one() && !link.slides()
        });
        let count = chain.links.len();
        unhindered.then(|| Self {
            points: vec![Vec3::zero(); count + 1],
            lengths: vec![T::zero(); count],
        })
    }

    /// Makes passes for as long as they gain, and leaves the chain placed.
    #[inline]
    pub fn solve(
        &mut self,
        chain: &mut Chain<T>,
        aiming: Aiming,
        until: u32,
        observer: &mut impl Observer<T>,
    ) {
        let (point, goal) = aiming.task(chain);
        let tip = chain.links.len() - 1;
        let bones = tip + usize::from(aiming.swings_tip(chain));
        if bones == 0 || chain.iteration >= until {
            return;
        }
        let (points, lengths) = (&mut self.points[..=bones], &mut self.lengths[..bones]);
        for (index, (link, at)) in chain.links.iter().zip(&chain.now).enumerate().skip(1) {
            (points[index], lengths[index - 1]) = (at.position, link.length);
        }
        // The last bone runs to the point that should arrive, in the frame of the last that turns.
        let mut last = chain.now[tip].offset;
        if point != Vec3::zero() {
            let at = &chain.now[tip];
            last = if bones > tip {
                point
            } else {
                last + chain.links[tip].mounted(at.core).rotate(point)
            };
            points[bones] = at.position + at.frame.rotate(point);
            lengths[bones - 1] = last.length();
        }

        let allowed = (chain.targets[0].tolerance * T::of(0.95)).powi(2);
        let mut error = (goal - points[bones]).length_squared();
        let mut lure = goal;
        if goal.length_squared() >= lengths.iter().fold(T::zero(), |sum, &bone| sum + bone).powi(2)
        {
            // Out of reach, the answer is a straight line, which the outward pass then draws.
            points[1..].fill(goal);
        }
        while chain.iteration < until {
            chain.iteration += 1;
            drag(lure, points[1..].iter_mut().rev(), lengths[1..].iter().rev());
            show(chain, points, Some(lengths[0]), observer);
            drag(Vec3::zero(), points.iter_mut(), lengths.iter());
            show(chain, points, None, observer);
            let (gap, before) = (goal - points[bones], error);
            error = gap.length_squared();
            if chain.space.length_squared_out(gap) <= allowed || error > before * T::of(0.9) {
                break;
            }
            lure = goal + overshoot(points, lengths, gap, chain.unit);
        }
        recover(chain, points, last);
        aiming.orient_tip(chain);
    }
}

/// Moves the first point to `to`, and each of the others toward the one before, to a bone's length.
#[inline(always)]
fn drag<'a, T: Real>(
    mut to: Vec3<T>,
    mut points: impl Iterator<Item = &'a mut Vec3<T>>,
    lengths: impl Iterator<Item = &'a T>,
) {
    if let Some(first) = points.next() {
        *first = to;
    }
    for (point, &length) in points.zip(lengths) {
        let away = *point - to;
        let squared = away.length_squared() + T::of(T::TINY);
        // The root and the division do not wait for each other this way.
        to += away * (length / squared) * squared.sqrt();
        *point = to;
    }
}

/// How far past the goal to drag the tip, so that it ends on the goal.
///
/// A pull along the last bone reaches the root reduced by `c`, the product of the cosines between
/// the bones, and comes back reduced by `c` again. So the passes undo `c²` of it, which is nearly
/// all on a taut chain.
fn overshoot<T: Real>(points: &[Vec3<T>], lengths: &[T], gap: Vec3<T>, unit: T) -> Vec3<T> {
    let (mut along, mut carried) = (None, T::one());
    for (pair, &length) in points.windows(2).zip(lengths).filter(|(_, length)| **length > T::zero())
    {
        let direction = (pair[1] - pair[0]) * (T::one() / length);
        carried *= along.map_or(T::one(), |before: Vec3<T>| before.dot(direction));
        along = Some(direction);
    }
    let (along, undone) = (along.unwrap_or_default(), (carried * carried).at_most(T::of(0.995)));
    // The estimate holds only while no bone turns far.
    let most = unit * T::of(0.5) / T::of(lengths.len() as f64);
    along * (gap.dot(along) * undone / (T::one() - undone)).within(-most, most)
}

/// Swings each joint by the least that points its bone along the solved one.
#[inline(always)]
fn recover<T: Real>(chain: &mut Chain<T>, points: &[Vec3<T>], last: Vec3<T>) {
    let bones = points.len() - 1;
    let (mut position, mut frame) = (Vec3::zero(), Quat::identity());
    for (index, link) in chain.links.iter().enumerate() {
        position += frame.rotate(chain.now[index].offset);
        if index < bones {
            let bone = if index + 1 == bones { last } else { chain.now[index + 1].offset };
            let turn = link.mounted(chain.now[index].core);
            let wanted = frame.unrotate(points[index + 1] - points[index]);
            let turn = (Quat::raw_between(turn.rotate(bone), wanted) * turn).unit();
            chain.now[index].core = link.unmounted(turn);
        }
        let at = &mut chain.now[index];
        frame = frame * link.mounted(at.core);
        (at.position, at.frame) = (position, frame);
    }
}

/// After the inward pass, `first_bone` is given: the root's own drift is never needed, only shown.
#[inline(always)]
fn show<T: Real, O: Observer<T>>(
    chain: &mut Chain<T>,
    points: &[Vec3<T>],
    first_bone: Option<T>,
    observer: &mut O,
) {
    if !O::WATCHING {
        return;
    }
    chain.shown.copy_from_slice(&chain.now);
    chain.shown.iter_mut().zip(points).for_each(|(at, &point)| at.position = point);
    if let Some(length) = first_bone {
        chain.shown[0].position = points[1] - points[1].unit() * length;
    }
    let phase = if first_bone.is_some() { Phase::Inward } else { Phase::Outward };
    observer.observe(&Step { phase, chain });
}
