//! A goal in chain space.

use super::{Link, LinkPose, Space, lineage};
use crate::{
    Reach, Tolerance,
    math::{HalfAngle, Quat, Real, Vec3},
    solver::goal::{Pole, Request},
};

/// A radian of error counts as this share of the chain's length.
pub(crate) const ANGLE_LEVER: f64 = 0.25;

/// Below this weight, a result is blended with what it would be without the goal.
pub(crate) const FAINT: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Target<T: Real> {
    pub link: usize,
    /// The topmost link that leads to no other goal, except through this one.
    pub branch: usize,
    /// Whether other goals hang from its link.
    pub carries_others: bool,
    /// What the caller asked for.
    pub requested: TargetPose<T>,
    /// What the solver aims for: that, faded by the weight.
    pub faded: TargetPose<T>,
    /// The point that should arrive, in the link's frame.
    pub point: Vec3<T>,
    /// The same point in the joint's own frame.
    pub offset: Vec3<T>,
    /// The unit axis that should aim, in the link's frame.
    pub axis: Vec3<T>,
    /// The same axis in the joint's own frame.
    pub own_axis: Vec3<T>,
    /// Whether its aim is a direction, and not a point.
    pub aims_at_direction: bool,
    /// The pole in chain space, where one from the tip has become a direction.
    pub pole: Option<Pole<Vec3<T>>>,
    pub twist: Option<HalfAngle<T>>,
    pub weak_pole: bool,
    pub blocked_pole: bool,
    /// Whether a limit chose its swivel, with or without a pole.
    pub blocked_swivel: bool,
    pub weight: T,
    /// How much of the result is solved with this goal. It is 1 unless the weight is very small.
    pub blend: T,
    /// Whether the search in progress works on it.
    pub is_active: bool,
    pub priority: i32,
    pub importance: T,
    pub reach: Reach<T>,
    /// The distance that counts as reached, in model units.
    pub tolerance: T,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TargetPose<T: Real> {
    pub position: Option<Vec3<T>>,
    /// A requested rotation is for the joint's own frame, and a faded one is for the link's.
    pub rotation: Option<Quat<T>>,
    /// What to aim at.
    pub aim: Option<Vec3<T>>,
}

impl<T: Real> Target<T> {
    /// `ends` holds every goal's link, this one's included.
    pub(super) fn new(links: &[Link<T>], ends: &[usize], link: usize) -> Self {
        let under = |top: usize, end: usize| (top..links[top].end).contains(&end);
        // A goal on `top` itself cannot let it turn, so that link is shared too.
        let is_own = |top: &usize| ends.iter().all(|&end| !under(*top, end) || under(link, end));
        Self {
            link,
            branch: lineage(links, link).take_while(is_own).last().unwrap_or(link),
            carries_others: ends.iter().filter(|&&end| under(link, end)).count() > 1,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn weigh(&mut self, weight: T) {
        self.weight = weight;
        self.blend = (weight * T::of(1.0 / FAINT)).smooth_step();
        self.is_active = self.blend > T::zero();
    }

    /// Brings a request into chain space. `placed` is the input pose.
    #[inline]
    pub(super) fn ask(
        &mut self,
        request: &Request<T>,
        space: &Space<T>,
        link: &Link<T>,
        placed: &[LinkPose<T>],
    ) {
        let goal = &request.goal;
        self.requested = TargetPose {
            position: request.placed.then(|| space.point_in(goal.position)),
            rotation: goal.rotation.map(|rotation| space.rotation_in(rotation.ensure_unit())),
            aim: request.aim.map(|sight| match sight.is_direction {
                true => space.direction_in(sight.point).unit(),
                false => space.point_in(sight.point),
            }),
        };
        self.aims_at_direction = request.aim.is_some_and(|sight| sight.is_direction);
        self.faded = self.requested;
        let own_frame =
            || placed[self.link].chain_rotation * link.post_rotation.unwrap_or_default();
        self.pole = goal.pole.map(|pole| match pole {
            Pole::Point(point) => Pole::Point(space.point_in(point)),
            Pole::Direction(direction) => Pole::Direction(space.direction_in(direction)),
            Pole::FromTip(toes) => {
                let rotation = self.requested.rotation.unwrap_or_else(own_frame);
                Pole::Direction(rotation.rotate(toes.scaled(link.scale)))
            }
        });
        let handed =
            |twist: HalfAngle<T>| if space.is_mirrored() { twist.negated() } else { twist };
        self.twist = request.twist(self.weight).map(handed);
        (self.weak_pole, self.blocked_pole, self.blocked_swivel) = (false, false, false);
        (self.priority, self.importance) = (request.priority, request.importance);
        if self.weight < T::one() {
            let (from, weight) = (self.effector(placed), self.weight);
            self.faded = TargetPose {
                position: self.requested.position.map(|to| from.lerp(to, weight)),
                rotation: (self.requested.rotation)
                    .map(|to| (to * own_frame().inverse()).fraction(weight) * own_frame()),
                aim: self.requested.aim.map(|to| {
                    let (from, ahead) = (self.eye(placed), self.ahead(placed));
                    let delta = Quat::between(ahead, to - from).fraction(weight);
                    from + delta.rotate(ahead) * (to - from).length()
                }),
            };
        }
    }

    /// Where the point that should arrive is.
    #[inline(always)]
    pub fn effector(&self, placed: &[LinkPose<T>]) -> Vec3<T> {
        let at = &placed[self.link];
        if self.has_offset() {
            at.chain_position + at.chain_rotation.rotate(self.point)
        } else {
            at.chain_position
        }
    }

    /// Where the line of sight starts. For an aim at a direction, that is the origin.
    #[inline(always)]
    pub fn eye(&self, placed: &[LinkPose<T>]) -> Vec3<T> {
        if self.aims_at_direction { Vec3::zero() } else { self.effector(placed) }
    }

    #[inline(always)]
    pub fn has_offset(&self) -> bool {
        self.offset != Vec3::zero()
    }

    /// Where the axis that should aim points.
    #[inline(always)]
    pub fn ahead(&self, placed: &[LinkPose<T>]) -> Vec3<T> {
        placed[self.link].chain_rotation.rotate(self.axis)
    }

    /// The vector from the effector to a position that is asked for.
    #[inline(always)]
    pub fn gap(&self, wanted: &TargetPose<T>, placed: &[LinkPose<T>]) -> Option<Vec3<T>> {
        wanted.position.map(|position| position - self.effector(placed))
    }

    /// The rotation in chain space that would bring the link to the faded rotation.
    #[inline(always)]
    pub fn rotation_error(&self, placed: &[LinkPose<T>]) -> Option<Quat<T>> {
        self.faded.rotation.map(|rotation| rotation * placed[self.link].chain_rotation.inverse())
    }

    /// The error of an aim in model space, as the squared sine of half the angle.
    #[inline(always)]
    pub fn aim_error(
        &self,
        wanted: &TargetPose<T>,
        placed: &[LinkPose<T>],
        space: &Space<T>,
    ) -> Option<T> {
        wanted.aim.map(|sight| {
            let seen = |direction| match space.size {
                Some(_) => Vec3::unit(direction),
                None => space.direction_out(direction).unit(),
            };
            let chord = seen(sight - self.eye(placed)) - seen(self.ahead(placed));
            chord.length_squared() * T::of(0.25)
        })
    }

    /// Where the link's own origin has to be, for both the position and the rotation to be met.
    #[inline(always)]
    pub fn wrist(&self) -> Option<Vec3<T>> {
        Some(self.faded.position? - self.faded.rotation?.rotate(self.point))
    }

    /// The direction of the pole from `origin`, or zero for none.
    #[inline]
    pub fn pole_from(&self, origin: Vec3<T>) -> Vec3<T> {
        match self.pole {
            Some(Pole::Point(point)) => point - origin,
            Some(Pole::Direction(direction)) => direction,
            None | Some(Pole::FromTip(_)) => Vec3::zero(),
        }
    }

    /// Whether the faded position is met within `slack` times the tolerance.
    #[inline(always)]
    pub fn is_placed(&self, placed: &[LinkPose<T>], space: &Space<T>, slack: T) -> bool {
        let allowed = self.tolerance * slack;
        let gap = self.gap(&self.faded, placed);
        gap.is_none_or(|gap| space.length_squared_out(gap) <= allowed * allowed)
    }

    /// Whether the faded rotation and aim are met within `slack` times the tolerance.
    #[inline(always)]
    pub fn is_oriented(
        &self,
        placed: &[LinkPose<T>],
        space: &Space<T>,
        tolerance: &Tolerance<T>,
        slack: T,
    ) -> bool {
        let allowed = (tolerance.half_angle_sine() * slack).powi(2);
        self.rotation_error(placed).is_none_or(|delta| delta.v.length_squared() <= allowed)
            && self.aim_error(&self.faded, placed, space).is_none_or(|error| error <= allowed)
    }
}
