//! FABRIK on a chain that points alone can stand for: passes on points, then rotations found once.
//!
//! That is a chain whose joints are unlimited, or have round cones centred on a straight line of
//! bones, as a tail's do. Such a cone bounds only the angle between two bones.

use alloc::{vec, vec::Vec};

use super::overshoot;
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
    /// The cosine and the sine of the most that each joint may bend.
    cones: Vec<Option<[T; 2]>>,
    has_cones: bool,
}

impl<T: Real> Points<T> {
    pub fn new(chain: &Chain<T>) -> Option<Self> {
        let count = chain.links.len();
        let mut cones = Vec::with_capacity(count);
        for (index, link) in chain.links.iter().enumerate() {
            let suits = link.give == T::one() && !link.slides();
            cones.push(match link.freedom.turning {
                Turning::Any if suits => None,
                Turning::Ball(ball) if suits && ball.cone().is_some() => ball.cone(),
                // With no offset, the tip's own limit is no concern of the passes.
                _ if index + 1 == count && !link.slides() => None,
                _ => return None,
            });
        }
        Some(Self {
            points: vec![Vec3::zero(); count + 1],
            lengths: vec![T::zero(); count],
            has_cones: cones[..count - 1].iter().any(Option::is_some),
            cones,
        })
    }

    /// Whether each cone lines up with the bones on both sides of it, in this pose.
    #[inline]
    fn fits(&self, chain: &Chain<T>, aiming: Aiming) -> bool {
        let tip = &chain.links[chain.links.len() - 1];
        let unhindered = matches!(tip.freedom.turning, Turning::Any) && tip.give == T::one();
        if chain.uneven.is_some()
            || (chain.targets[0].has_offset() && (self.has_cones || !unhindered))
        {
            return false;
        }
        let along =
            |bone: Vec3<T>, axis: Vec3<T>, length: T| bone.dot(axis) > length * T::of(1.0 - 1e-6);
        let lines_up = |index: usize| {
            let (link, below) = (&chain.links[index], &chain.links[index + 1]);
            let centre = link.mount.unwrap_or_default().x_axis();
            self.cones[index].is_none()
                || along(chain.now[index + 1].offset, Vec3::axes()[0], below.length)
                    && (index == 0 || along(chain.now[index].offset, centre, link.length))
        };
        (aiming == Aiming::Position || unhindered)
            && (!self.has_cones || (0..chain.links.len() - 1).all(lines_up))
    }

    /// If the chain fits, makes passes for as long as they gain, and leaves it placed.
    #[inline(always)]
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
        if bones == 0 || chain.iteration >= until || !self.fits(chain, aiming) {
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
        if goal.length_squared() >= lengths.iter().fold(T::zero(), |sum, &bone| sum + bone).powi(2)
        {
            // Out of reach, the answer is a straight line, which the outward pass then draws.
            points[1..].fill(goal);
        }
        let (cones, centre) =
            (&self.cones[..bones], chain.links[0].mount.unwrap_or_default().x_axis());
        let mut lure = goal;
        while chain.iteration < until {
            chain.iteration += 1;
            // A joint's cone bounds the bone after it going out, and the bone before it going in.
            let inward =
                lengths[1..].iter().rev().zip(core::iter::once(&None).chain(cones.iter().rev()));
            drag(lure, Vec3::zero(), points[1..].iter_mut().rev(), inward);
            show(chain, points, Some(lengths[0]), observer);
            drag(Vec3::zero(), centre, points.iter_mut(), lengths.iter().zip(cones));
            show(chain, points, None, observer);
            let (gap, before) = (goal - points[bones], error);
            error = gap.length_squared();
            if chain.space.length_squared_out(gap) <= allowed || error > before * T::of(0.9) {
                break;
            }
            let ends = points.windows(2).zip(&*lengths);
            lure = goal
                + overshoot(
                    ends.map(|(ends, &length)| (ends[1] - ends[0], length)),
                    gap,
                    chain.unit,
                );
        }
        recover(chain, points, lengths, last);
        aiming.orient_tip(chain);
    }
}

/// Moves the first point to `to`, and each of the others toward the one before, to a bone's length
/// and within its cone. `heading` is what the first cone is centred on.
#[inline(always)]
fn drag<'a, T: Real>(
    mut to: Vec3<T>,
    mut heading: Vec3<T>,
    mut points: impl Iterator<Item = &'a mut Vec3<T>>,
    bones: impl Iterator<Item = (&'a T, &'a Option<[T; 2]>)>,
) {
    if let Some(first) = points.next() {
        *first = to;
    }
    for (point, (&length, cone)) in points.zip(bones) {
        let away = *point - to;
        let squared = away.length_squared() + T::of(T::TINY);
        // The root and the division do not wait for each other this way.
        let (distance, reciprocal) = (squared.sqrt(), T::one() / squared);
        match *cone {
            Some([cos, sin]) if away.dot(heading) < cos * distance => {
                let side = away.across(heading);
                let side = if side.length_squared() > squared * T::of(1e-6) {
                    side
                } else {
                    heading.perpendicular()
                };
                heading = (heading * cos + side.unit() * sin).unit();
                to += heading * length;
            }
            _ => {
                heading = away * (distance * reciprocal);
                to += away * (distance * (reciprocal * length));
            }
        }
        *point = to;
    }
}

/// Swings each joint by the least that points its bone along the solved one.
#[inline(always)]
fn recover<T: Real>(chain: &mut Chain<T>, points: &[Vec3<T>], lengths: &[T], last: Vec3<T>) {
    let (mut position, mut frame) = (Vec3::zero(), Quat::identity());
    // The frame again, at whatever length it has come to, so that no joint waits for a square root.
    let (mut raw, mut size) = (frame, T::one());
    let mut on_points = chain.targets[0].point == Vec3::zero();
    for (index, link) in chain.links.iter().enumerate() {
        // While every bone lies along its points, the points are the joints' positions.
        position = match points.get(index) {
            Some(&point) if on_points => point,
            _ => position + frame.rotate(chain.now[index].offset),
        };
        let base = link.mount.map_or(frame, |mount| frame * mount);
        let mut core = chain.now[index].core;
        raw = raw * link.mounted(core);
        let length = lengths.get(index).copied().unwrap_or_default();
        if length > T::of(1e-9) {
            let bone = if index + 1 == lengths.len() { last } else { chain.now[index + 1].offset };
            let wanted = points[index + 1] - points[index];
            let (before, squared) = (size, length * length);
            on_points &= (wanted.length_squared() - squared).abs() < squared * T::of(1e-3);
            raw = raw.raw_swung(bone * (T::one() / squared), wanted);
            size = raw.dot(raw);
            frame = raw.times(size.sqrt() * (T::one() / size));
            if size < before * T::of(0.01) || !(T::of(1e-6)..T::of(1e12)).contains(&size) {
                frame = Quat::between((base * core).rotate(bone), wanted) * base * core;
                (raw, size) = (frame, T::one());
            }
            core = base.inverse() * frame;
            if link.freedom.is_limited() {
                let legal = link.freedom.turning.nearest(core);
                if legal != core {
                    (core, frame, on_points) = (legal, base * legal, false);
                    (raw, size) = (frame, T::one());
                }
            }
        } else {
            frame = base * core;
        }
        let at = &mut chain.now[index];
        (at.core, at.position, at.frame) = (core, position, frame);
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
