//! The working copy of a chain or a tree of joints, which every solver moves.
//!
//! Loading a pose turns it into rigid links in *chain space*: the space of the root's parent, moved to the root.
//! Scale goes into the links' offsets. Mirrors and the limits' frames go into two constant rotations, so that
//!
//! ```text
//! link's rotation  = parent link's rotation * pre_rotation * core
//! joint's rotation = link's rotation * post_rotation
//! ```
//!
//! A solver then sees only cores to rotate, and is the same on every rig.

mod blame;
mod gears;
mod link;
mod load;
mod locals;
mod measure;
mod moves;
mod space;
mod target;
mod tracked;
mod uneven;

use alloc::{collections::BTreeMap, vec, vec::Vec};

use self::link::lineage;
pub(crate) use self::{
    link::{Link, LinkPose, blend, place},
    load::Unusable,
    measure::{Ending, least_gain},
    space::Space,
    target::{ANGLE_LEVER, FAINT, Target, TargetPose},
};
use super::{Tolerance, miss::Flaw};
use crate::{
    Error, Mimic, Reach, Skeleton,
    math::{Real, Vec3},
    rig::freedom::{Angular, Freedom},
};

#[derive(Clone, Debug)]
pub(crate) struct Chain<T: Real> {
    /// The links are in depth-first order, from the root.
    pub links: Vec<Link<T>>,
    pub current: Vec<LinkPose<T>>,
    /// The posture as it was loaded.
    pub start: Vec<LinkPose<T>>,
    /// The posture that an observer is shown.
    pub shown: Vec<LinkPose<T>>,
    /// A tracked solve keeps the loaded posture here while it starts from others, and has room for one more.
    pub input: Vec<LinkPose<T>>,
    pub spare: Vec<LinkPose<T>>,
    /// Whether a tracker is holding it back from its answer.
    is_swinging: bool,
    /// How far past its goal a tracked search should aim its first step, which a tracker carries from frame to frame.
    pub lead: Vec3<T>,
    /// Whether a search leaves its poles and twists out, since they are applied at another time.
    pub skips_poles: bool,
    pub targets: Vec<Target<T>>,
    pub gears: Vec<Gear<T>>,
    /// Each link that leads joints outside the chain, with their mimic.
    pub leaders: Vec<(usize, Mimic<T>)>,
    pub space: Space<T>,
    pub tolerance: Tolerance<T>,
    /// The length of the longest path's bones, in chain space. It is never zero, so lengths can be divided by it.
    pub unit: T,
    pub iteration: u32,
    /// Whether a position is met before its rotation, rather than traded against it.
    pub position_first: bool,
    /// The first link with a scale that changes angles below it.
    pub uneven: Option<usize>,
    /// While the scale is uneven, this has each link's exact axes.
    axes: Vec<[Vec3<T>; 3]>,
    /// Whether a mirror or an excess has changed some link's pre-rotation.
    reframed: bool,
    /// Whether any joint is a hinge.
    pub has_hinges: bool,
    /// The highest index that a pose must hold.
    pub last_joint: usize,
    /// What was wrong with a goal, and its joint.
    flaw: Option<(Flaw, usize)>,
}

/// A mimic that has a follower in the chain.
#[derive(Clone, Debug)]
pub(crate) struct Gear<T: Real> {
    pub mimic: Mimic<T>,
    /// Each of its links, with the index of that joint among the mimic's members.
    links: Vec<(usize, usize)>,
    /// It is 1 less the stiffness of its stiffest joint.
    pub compliance: T,
}

impl<T: Real> Chain<T> {
    /// A chain of the joints from `root` down to each of `tips`.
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
                compliance: T::one() - skeleton.joints()[joint].stiffness(),
                may_be_blamed: true,
                pre_rotation: None,
                post_rotation: None,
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
        let link_of = |&tip: &usize| links.iter().position(|link| link.joint == tip);
        let ends: Vec<usize> = tips.iter().filter_map(link_of).collect();
        let joints = links.iter().map(|link| link.joint).chain(skeleton.lineage(root));
        let placed = vec![LinkPose::default(); links.len()];
        let mut chain = Self {
            gears: Vec::new(),
            leaders: Vec::new(),
            last_joint: joints.max().unwrap_or(root),
            targets: ends.iter().map(|&end| Target::new(&links, &ends, end)).collect(),
            axes: vec![Vec3::axes(); links.len()],
            has_hinges: false,
            links,
            current: placed.clone(),
            start: placed.clone(),
            input: placed.clone(),
            spare: placed.clone(),
            shown: placed,
            is_swinging: false,
            lead: Vec3::zero(),
            skips_poles: false,
            space: Space::new(skeleton, root),
            tolerance: Tolerance::new(),
            unit: T::one(),
            iteration: 0,
            position_first: true,
            uneven: None,
            flaw: None,
            reframed: true,
        };
        debug_assert!((1..chain.links.len()).all(|link| chain.links[link].parent < link));
        chain.find_gears(skeleton);
        chain.has_hinges =
            chain.links.iter().any(|link| matches!(link.freedom.angular, Angular::Hinge(_)));
        Ok(chain)
    }

    /// Scales the compliances so that the loosest joint above the tip has 1. In a sweep, stiffness would otherwise slow
    /// the solve as well as share the work out.
    pub fn loosened(mut self) -> Self {
        let above_tip =
            self.links.iter().rev().skip(1).filter(|link| link.rotates() || link.slides());
        let most = above_tip.fold(T::zero(), |most, link| most.max(link.compliance));
        if most > T::zero() {
            for link in &mut self.links {
                link.compliance = (link.compliance / most).min(T::one());
            }
        }
        self
    }

    /// A link, then its ancestors up to the root.
    pub fn lineage(&self, link: usize) -> impl Iterator<Item = usize> {
        lineage(&self.links, link)
    }

    /// A link, and those below it.
    pub fn subtree(&self, link: usize) -> core::ops::Range<usize> {
        link..self.links[link].end
    }

    /// Forward kinematics: brings each link's position and rotation in chain space up to date.
    #[inline]
    pub fn update_kinematics(&mut self) {
        self.update_kinematics_inline();
    }

    /// The same, for hot loops that are compiled for a processor's own instructions.
    #[inline(always)]
    pub fn update_kinematics_inline(&mut self) {
        place(&self.links, &mut self.current);
        if self.uneven.is_some() {
            self.place_exactly();
        }
    }

    /// Brings a link and those below it up to date, given that the others are.
    pub fn update_kinematics_from(&mut self, top: usize) {
        if top == 0 || self.uneven.is_some() {
            return self.update_kinematics();
        }
        self.subtree(top).for_each(|link| self.update_link(link));
    }

    /// Brings one link up to date, given that its parent is.
    #[inline(always)]
    pub fn update_link(&mut self, index: usize) {
        let (link, above) = (&self.links[index], self.parent_frame(index));
        let origin =
            if index == 0 { Vec3::zero() } else { self.current[link.parent].chain_position };
        let at = &mut self.current[index];
        (at.chain_position, at.chain_rotation) =
            (origin + above.rotate(at.offset), above * link.with_pre_rotation(at.core));
    }

    #[inline]
    pub fn restore(&mut self, from: &[LinkPose<T>]) {
        self.current.copy_from_slice(from);
        if self.uneven.is_some() {
            self.place_exactly();
        }
    }

    /// Takes the pose that another chain of the same joints has loaded, and its posture, with no allocation.
    pub fn copy_from(&mut self, other: &Self) {
        self.links.clone_from(&other.links);
        self.current.clone_from(&other.current);
        self.start.clone_from(&other.start);
        self.axes.clone_from(&other.axes);
        self.space.locals.clone_from(&other.space.locals);
        (self.space.origin, self.space.size) = (other.space.origin, other.space.size);
        (self.unit, self.uneven, self.reframed) = (other.unit, other.uneven, other.reframed);
    }

    /// Swaps the present posture with another.
    pub fn exchange(&mut self, other: &mut Vec<LinkPose<T>>) {
        core::mem::swap(&mut self.current, other);
        if self.uneven.is_some() {
            self.place_exactly();
        }
    }

    /// The highest priority of an active goal that is under `ceiling`, if there is one.
    pub fn priority_below(&self, ceiling: Option<i32>) -> Option<i32> {
        let priorities = self.targets.iter().filter(|t| t.is_active).map(|target| target.priority);
        priorities.filter(|&priority| ceiling.is_none_or(|ceiling| priority < ceiling)).max()
    }

    /// Whether rotating a link changes anything that an active goal asks for.
    pub fn rotation_matters(&self, link: usize) -> bool {
        self.targets.iter().any(|target| {
            let wanted = &target.faded;
            let own = target.has_offset() || wanted.rotation.is_some() || wanted.aim.is_some();
            target.is_active
                && (link + usize::from(!own)..self.links[link].end).contains(&target.link)
        })
    }

    /// Goes back to the loaded pose.
    pub fn restart(&mut self) {
        self.current.copy_from_slice(&self.start);
        self.update_kinematics();
    }

    /// Goes `share` of the way back to another posture, and stays legal.
    pub fn blend_toward(&mut self, other: &[LinkPose<T>], share: T) {
        blend(&self.links, &mut self.current, other, share);
        self.update_blended();
    }
}
