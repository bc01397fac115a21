//! The working copy of a chain or a tree of joints, which every solver moves.
//!
//! Loading a pose turns it into rigid links in *chain space*: the space of the root's parent, moved
//! to the root. Scale goes into the links' offsets, and mirrors and limit frames into their
//! constant `mount`s. A solver then sees only cores to turn, and is the same on every rig.

mod blame;
mod load;
mod locals;
mod measure;
mod space;
mod target;
mod uneven;

use alloc::{collections::BTreeMap, vec, vec::Vec};

pub(super) use self::{
    measure::Ending,
    space::Space,
    target::{ANGLE_LEVER, Target, Wish},
};
use super::{Observer, Phase, Step, Tolerance, miss::Flaw};
use crate::{
    Error, Reach, Skeleton,
    math::{Quat, Real, Vec3},
    rig::freedom::{Freedom, Motion, Sliding, Turning},
};

#[derive(Clone, Debug)]
pub(super) struct Chain<T: Real> {
    /// Depth first, from the root.
    pub links: Vec<Link<T>>,
    pub now: Vec<Placed<T>>,
    /// As loaded.
    pub start: Vec<Placed<T>>,
    /// What an observer is looking at.
    pub shown: Vec<Placed<T>>,
    pub targets: Vec<Target<T>>,
    pub space: Space<T>,
    pub tolerance: Tolerance<T>,
    /// The longest path's bones, in chain space. Never zero, so lengths can be measured in it.
    pub unit: T,
    pub iteration: u32,
    /// Whether a position is met before its rotation, rather than traded against it.
    pub position_first: bool,
    /// The first link with a scale that changes angles below it.
    pub uneven: Option<usize>,
    /// Each link's exact axes, while `uneven`.
    axes: Vec<[Vec3<T>; 3]>,
    /// Whether some link's mount is not the one that it usually has.
    reframed: bool,
    /// Whether any joint is a hinge.
    pub has_hinges: bool,
    /// The highest index that a pose must hold.
    pub last_joint: usize,
    /// What was wrong with a goal, and its joint.
    flaw: Option<(Flaw, usize)>,
}

/// What does not change during a solve.
#[derive(Clone, Debug)]
pub(super) struct Link<T: Real> {
    pub joint: usize,
    /// An index of `links`. The root has its own.
    pub parent: usize,
    /// One past this link's last descendant.
    pub end: usize,
    pub freedom: Freedom<T>,
    /// 1 less the stiffness.
    pub give: T,
    /// Whether a report may blame it for not moving: false if the solver chose to leave it.
    pub answerable: bool,
    /// From the parent's frame to where the core begins, if that is any turn at all.
    pub mount: Option<Quat<T>>,
    /// From this link's frame to the joint's own, likewise.
    pub exit: Option<Quat<T>>,
    /// Of the joint's own frame, in chain space.
    pub scale: Vec3<T>,
    local_scale: Vec3<T>,
    /// Of the bone from the parent.
    pub length: T,
    /// From the root to here.
    pub reach: Reach<T>,
    /// That of the heaviest goal at or below it.
    weight: T,
    /// Whether the input was outside its limit.
    corrected: bool,
}

/// What a solve changes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placed<T: Real> {
    pub core: Quat<T>,
    /// In the parent link's frame.
    pub offset: Vec3<T>,
    /// The same offset as the pose has it.
    pub translation: Vec3<T>,
    /// In chain space, as of the last [`Chain::place`].
    pub position: Vec3<T>,
    /// Likewise.
    pub frame: Quat<T>,
}

impl<T: Real> Link<T> {
    /// The turn from the parent's frame to this link's.
    #[inline(always)]
    pub fn mounted(&self, core: Quat<T>) -> Quat<T> {
        match self.mount {
            Some(mount) => mount * core,
            None => core,
        }
    }

    /// The core that gives this turn from the parent's frame.
    #[inline(always)]
    pub fn unmounted(&self, turn: Quat<T>) -> Quat<T> {
        match self.mount {
            Some(mount) => mount.inverse() * turn,
            None => turn,
        }
    }

    /// Takes a vector from the joint's own frame to this link's.
    #[inline(always)]
    pub fn adopt(&self, vector: Vec3<T>) -> Vec3<T> {
        let scaled = vector.scaled(self.scale);
        match self.exit {
            Some(exit) => exit.rotate(scaled),
            None => scaled,
        }
    }

    #[inline(always)]
    pub fn turns(&self) -> bool {
        self.give > T::zero() && !matches!(self.freedom.turning, Turning::Never)
    }

    #[inline(always)]
    pub fn slides(&self) -> bool {
        self.give > T::zero() && !matches!(self.freedom.sliding, Sliding::Never)
    }
}

impl<T: Real> Chain<T> {
    /// The joints from `root` down to each of `tips`.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tips: &[usize]) -> Result<Self, Error> {
        let mut children = BTreeMap::<usize, Vec<usize>>::new();
        for &tip in tips {
            for pair in skeleton.path(root, tip)?.windows(2) {
                let known = children.entry(pair[0]).or_default();
                if !known.contains(&pair[1]) {
                    known.push(pair[1]);
                }
            }
        }
        let mut links = Vec::new();
        let mut waiting = vec![(root, 0)];
        while let Some((joint, parent)) = waiting.pop() {
            let below = children.get(&joint).into_iter().flatten().rev();
            waiting.extend(below.map(|&child| (child, links.len())));
            links.push(Link {
                joint,
                parent,
                end: links.len() + 1,
                freedom: Freedom::new(&skeleton.joints()[joint]),
                give: T::one() - skeleton.joints()[joint].stiffness(),
                answerable: true,
                mount: None,
                exit: None,
                scale: Vec3::one(),
                local_scale: Vec3::one(),
                length: T::zero(),
                reach: Reach::default(),
                weight: T::one(),
                corrected: false,
            });
        }
        for index in (1..links.len()).rev() {
            let Link { parent, end, .. } = links[index];
            links[parent].end = links[parent].end.max(end);
        }
        let ends: Vec<usize> = tips
            .iter()
            .filter_map(|&tip| links.iter().position(|link| link.joint == tip))
            .collect();
        let joints = links.iter().map(|link| link.joint).chain(skeleton.lineage(root));
        let placed = vec![Placed::default(); links.len()];
        Ok(Self {
            last_joint: joints.max().unwrap_or(root),
            targets: ends.iter().map(|&end| Target::new(&links, &ends, end)).collect(),
            axes: vec![Vec3::axes(); links.len()],
            has_hinges: links.iter().any(|link| matches!(link.freedom.turning, Turning::Hinge(_))),
            links,
            now: placed.clone(),
            start: placed.clone(),
            shown: placed,
            space: Space::new(skeleton, root),
            tolerance: Tolerance::new(),
            unit: T::one(),
            iteration: 0,
            position_first: true,
            uneven: None,
            flaw: None,
            reframed: true,
        })
    }

    /// Scales the gives so that the loosest joint above the tip has 1. In a sweep, stiffness would
    /// otherwise slow the solve as well as share it out.
    pub fn loosened(mut self) -> Self {
        let above_tip =
            self.links.iter().rev().skip(1).filter(|link| link.turns() || link.slides());
        let most = above_tip.fold(T::zero(), |most, link| most.max(link.give));
        if most > T::zero() {
            self.links.iter_mut().for_each(|link| link.give = (link.give / most).min(T::one()));
        }
        self
    }

    /// A link, then its ancestors up to the root.
    pub fn lineage(&self, link: usize) -> impl Iterator<Item = usize> {
        lineage(&self.links, link)
    }

    /// Forward kinematics: brings positions and frames up to date.
    #[inline]
    pub fn place(&mut self) {
        self.place_inline();
    }

    /// The same, for hot loops that are compiled for a processor's own instructions.
    #[inline(always)]
    pub fn place_inline(&mut self) {
        place(&self.links, &mut self.now);
        if self.uneven.is_some() {
            self.place_exactly();
        }
    }

    /// Brings one link up to date, given that its parent is.
    #[inline(always)]
    pub fn place_link(&mut self, index: usize) {
        let (link, above) = (&self.links[index], self.parent_frame(index));
        let origin = if index == 0 { Vec3::zero() } else { self.now[link.parent].position };
        let at = &mut self.now[index];
        (at.position, at.frame) = (origin + above.rotate(at.offset), above * link.mounted(at.core));
    }

    #[inline]
    pub fn restore(&mut self, from: &[Placed<T>]) {
        self.now.copy_from_slice(from);
        if self.uneven.is_some() {
            self.place_exactly();
        }
    }

    /// Swaps the present posture with another.
    pub fn exchange(&mut self, other: &mut Vec<Placed<T>>) {
        core::mem::swap(&mut self.now, other);
        if self.uneven.is_some() {
            self.place_exactly();
        }
    }

    /// The highest priority of an engaged goal that is under `ceiling`, if there is one.
    pub fn priority_below(&self, ceiling: Option<i32>) -> Option<i32> {
        let priorities = self.targets.iter().filter(|t| t.engaged).map(|target| target.priority);
        priorities.filter(|&priority| ceiling.is_none_or(|ceiling| priority < ceiling)).max()
    }

    /// Whether turning a link changes anything that an engaged goal asks for.
    pub fn turning_matters(&self, link: usize) -> bool {
        self.targets.iter().any(|target| {
            let wish = &target.eased;
            let own = target.has_offset() || wish.rotation.is_some() || wish.sight.is_some();
            target.engaged
                && (link + usize::from(!own)..self.links[link].end).contains(&target.link)
        })
    }

    /// Goes back to the loaded pose.
    pub fn restart(&mut self) {
        self.now.copy_from_slice(&self.start);
        self.place();
    }

    /// Goes `share` of the way back to another posture, and stays legal.
    pub fn blend_toward(&mut self, other: &[Placed<T>], share: T) {
        blend(&self.links, &mut self.now, other, share);
        self.place();
    }

    /// The frame that a link's offset and mount are in.
    #[inline(always)]
    pub fn parent_frame(&self, link: usize) -> Quat<T> {
        if link == 0 { Quat::identity() } else { self.now[self.links[link].parent].frame }
    }

    /// Takes a change of a joint's local translation to its parent link's frame.
    #[inline(always)]
    pub fn lift(&self, link: usize, shift: Vec3<T>) -> Vec3<T> {
        if link == 0 { shift } else { self.links[self.links[link].parent].adopt(shift) }
    }

    /// Visits each way that a joint can slide, with unit axes in chain space and steps in chain
    /// lengths.
    #[inline(always)]
    pub fn slides(&self, link: usize, mut visit: impl FnMut(Motion<T>)) {
        let placed = |axis| self.parent_frame(link).rotate(self.lift(link, axis));
        match self.links[link].freedom.sliding {
            Sliding::Never => {}
            Sliding::Any => {
                Vec3::axes().into_iter().for_each(|x| visit(Motion::unbounded(placed(x).unit())));
            }
            Sliding::Rail(rail) => {
                let (axis, room) = (placed(rail.axis), rail.room(self.now[link].translation));
                let room = room.map(|end| end * axis.length() / self.unit);
                visit(Motion { axis: axis.unit(), room });
            }
        }
    }

    /// Changes a sliding joint's local translation by `shift`, as far as its limit allows.
    pub fn slide(&mut self, link: usize, shift: Vec3<T>) {
        let from = self.now[link].translation;
        let shift = match self.links[link].freedom.sliding {
            Sliding::Never => return,
            Sliding::Any => shift,
            Sliding::Rail(rail) => {
                let [low, high] = rail.room(from);
                rail.axis * shift.dot(rail.axis).within(low, high)
            }
        };
        self.translate(link, from + shift);
    }

    /// Gives a joint a new local translation, legal or not.
    fn translate(&mut self, link: usize, to: Vec3<T>) {
        self.now[link].offset =
            if link == 0 { to - self.space.origin } else { self.lift(link, to) };
        self.now[link].translation = to;
    }

    /// Slides a joint as nearly by `wish`, which is in its parent link's frame, as it may.
    pub fn slide_toward(&mut self, link: usize, wish: Vec3<T>) {
        let along = |axis: Vec3<T>| {
            let lifted = self.lift(link, axis);
            axis * (wish.dot(lifted) / (lifted.length_squared() + T::of(T::TINY)))
        };
        let shift = match self.links[link].freedom.sliding {
            Sliding::Never => return,
            Sliding::Rail(rail) => along(rail.axis),
            Sliding::Any => Vec3::axes().into_iter().fold(Vec3::zero(), |sum, x| sum + along(x)),
        };
        self.slide(link, shift);
    }

    /// The core that a link would have after a turn in chain space, legal or not.
    #[inline(always)]
    pub fn core_after(&self, link: usize, turn: Quat<T>) -> Quat<T> {
        let Placed { core, frame, .. } = self.now[link];
        (core * Quat { v: frame.unrotate(turn.v), w: turn.w }).tidied()
    }

    /// Turns a link by a turn in chain space, as far as its limit allows.
    #[inline]
    pub fn turn(&mut self, link: usize, turn: Quat<T>) {
        if self.links[link].turns() {
            self.now[link].core =
                self.links[link].freedom.turning.nearest(self.core_after(link, turn));
        }
    }

    /// Shows the present cores to an observer, without disturbing anything.
    #[inline(always)]
    pub fn show<O: Observer<T>>(&mut self, observer: &mut O, phase: Phase) {
        if O::WATCHING {
            self.shown.copy_from_slice(&self.now);
            place(&self.links, &mut self.shown);
            observer.observe(&Step { phase, chain: self });
        }
    }
}

fn lineage<T: Real>(links: &[Link<T>], link: usize) -> impl Iterator<Item = usize> {
    core::iter::successors(Some(link), |&link| (link > 0).then(|| links[link].parent))
}

#[inline(always)]
fn place<T: Real>(links: &[Link<T>], placed: &mut [Placed<T>]) {
    let placed = &mut placed[..links.len()];
    let (mut position, mut frame) = (placed[0].offset, links[0].mounted(placed[0].core));
    (placed[0].position, placed[0].frame) = (position, frame);
    for (index, link) in links.iter().enumerate().skip(1) {
        // Along a branch, the parent is still in registers.
        if link.parent + 1 != index {
            Placed { position, frame, .. } = placed[link.parent];
        }
        let at = &mut placed[index];
        position += frame.rotate(at.offset);
        frame = frame * link.mounted(at.core);
        (at.position, at.frame) = (position, frame);
    }
}

/// Moves `posture` by `share` toward `other`. Positions and frames go stale.
pub(super) fn blend<T: Real>(
    links: &[Link<T>],
    posture: &mut [Placed<T>],
    other: &[Placed<T>],
    share: T,
) {
    for ((link, at), other) in links.iter().zip(posture).zip(other) {
        if at.core != other.core {
            at.core = link.freedom.turning.blend(at.core, other.core, share);
        }
        at.offset = at.offset.lerp(other.offset, share);
        at.translation = at.translation.lerp(other.translation, share);
    }
}
