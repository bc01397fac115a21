//! A ragdoll that is estimated from a skeleton: how thick and how heavy each part is, and how firmly each joint keeps
//! to its pose.

use alloc::{vec, vec::Vec};

use super::{
    Vector,
    obstacle::nearest_shares,
    surface::{Sphere, spheres},
};
use crate::{Body, Limb, ModelTransform, Skeleton, math::Lane, solver::chain::Chain};

/// The radii of a limb's upper and lower halves, as shares of its length. With one density
/// throughout, they give a person's limbs about their usual shares of the mass.
const LIMB_RADII: [f64; 2] = [0.078, 0.057];
/// A joint off the chain that is farther from it than this share of a limb is a rigger's control, and cannot collide.
const MOST_OVERHANG: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Trunk,
    Neck,
    /// Between the trunk and one limb, as a clavicle is.
    Girdle,
    Upper,
    Lower,
    /// A hand or a foot.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub part: Part,
    /// The body's radius around the joint.
    pub radius: f64,
    /// The share of the body's mass that is taken to be at the joint.
    pub mass: f64,
    pub stiffness: f64,
}

/// A capsule between two links.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bone {
    pub ends: [usize; 2],
    /// The link that it moves with.
    pub link: usize,
    pub radius: f64,
    pub is_lower: bool,
}

/// Two bones that should not come nearer than `clearance`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub bones: [Bone; 2],
    pub clearance: f64,
}

/// A joint that is not solved, and that a link carries: a finger, a toe or a tail.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attachment {
    pub joint: usize,
    pub link: usize,
    /// Its parent's index among the attachments, or `None` if its parent is the link.
    pub parent: Option<usize>,
}

/// Lengths are in units of the longest limb.
#[derive(Debug, Default)]
pub(crate) struct Ragdoll {
    /// Each tip's link, and its limb if it is on one.
    pub tips: Vec<usize>,
    pub tip_limbs: Vec<Option<usize>>,
    /// The links of each limb's root, middle and end.
    pub limbs: Vec<[usize; 3]>,
    /// Each link has one segment.
    pub segments: Vec<Segment>,
    /// The head's link, and the way that it looks in the joint's own frame.
    pub head: Option<(usize, Vector)>,
    pub(super) bones: Vec<Bone>,
    pub(super) pairs: Vec<Pair>,
    pub(super) attachments: Vec<Attachment>,
    pub spheres: Vec<Sphere>,
}

/// The length of the bones from one link down to another. `length` gives a link's own.
fn span(chain: &Chain<f64>, [top, bottom]: [usize; 2], length: impl Fn(usize) -> f64) -> f64 {
    chain.lineage(bottom).take_while(|&link| link != top).map(length).sum()
}

impl Ragdoll {
    /// `model` is the body's own pose. The chain's first tips are the caller's, of which there are `tips`.
    pub fn new(
        skeleton: &Skeleton<f64>,
        body: &Body<f64>,
        model: &[ModelTransform<f64>],
        chain: &Chain<f64>,
        tips: usize,
    ) -> Self {
        let mut links = vec![None; model.len()];
        chain.links.iter().enumerate().for_each(|(index, link)| links[link.joint] = Some(index));
        let at: Vec<Vector> =
            chain.links.iter().map(|it| model[it.joint].position().into()).collect();
        let length = |link: usize| (at[link] - at[chain.links[link].parent]).length();
        let head = body.head().and_then(|joint| {
            Some((links[joint]?, model[joint].inverse_direction(*body.forward())?.into()))
        });
        let detected = body.arms().iter().chain(body.legs());
        let limb = |it: &Limb| Some([links[it.root()]?, links[it.mid()]?, links[it.end()]?]);
        let mut ragdoll = Self {
            tips: chain.targets[..tips].iter().map(|target| target.link).collect(),
            limbs: detected.filter_map(limb).collect(),
            head,
            ..Self::default()
        };
        ragdoll.match_tips(chain, length);
        let unit = ragdoll.unit(chain, length);
        let at: Vec<Vector> = at.iter().map(|&it| (it - at[0]) * (1.0 / unit)).collect();
        ragdoll.find_segments(chain, &at, body.up().cross(&body.forward()).into());
        ragdoll.weigh(&at);
        ragdoll.pair_bones(&at);
        ragdoll.attachments = attachments(skeleton, &links, |joint, link| {
            let is_end = matches!(ragdoll.segments[link].part, Part::End | Part::Neck);
            let away = model[joint].position() - model[chain.links[link].joint].position();
            away.norm() < unit * if is_end { 1.0 } else { MOST_OVERHANG }
        });
        let crown = head.and_then(|(link, _)| {
            let neck = at[link] - at[chain.links[link].parent];
            Some(model[chain.links[link].joint].inverse_direction(neck)?.into())
        });
        ragdoll.spheres = spheres(&ragdoll, chain, crown);
        ragdoll
    }

    /// The longest limb's length, or with no limbs, half that of the longest path.
    pub fn unit(&self, chain: &Chain<f64>, length: impl Fn(usize) -> f64 + Copy) -> f64 {
        let limbs = self.limbs.iter().map(|limb| span(chain, [limb[0], limb[2]], length));
        let paths = self.tips.iter().map(|&tip| 0.5 * span(chain, [0, tip], length));
        let longest = limbs.reduce(f64::max).unwrap_or_else(|| paths.fold(0.0, f64::max));
        if longest > 1e-30 { longest } else { 1.0 }
    }

    /// A tip on a branch that is no known limb makes one of it, which bends nearest to its middle.
    fn match_tips(&mut self, chain: &Chain<f64>, length: impl Fn(usize) -> f64 + Copy) {
        for (&tip, target) in self.tips.iter().zip(&chain.targets) {
            let mut limb = self.limbs.iter().position(|limb| chain.subtree(limb[0]).contains(&tip));
            let is_head = self.head.is_some_and(|(head, _)| (target.branch..=tip).contains(&head));
            let is_trunk =
                self.limbs.iter().any(|it| chain.subtree(target.branch).contains(&it[0]));
            if limb.is_none() && !is_head && !is_trunk {
                let top = target.branch.max(1);
                let off_middle = |link: usize| {
                    (span(chain, [top, link], length) - span(chain, [link, tip], length)).abs()
                };
                let inside = chain.lineage(tip).skip(1).take_while(|&link| link > top);
                if let Some(mid) = inside.min_by(|&a, &b| off_middle(a).total_cmp(&off_middle(b))) {
                    limb = Some(self.limbs.len());
                    self.limbs.push([top, mid, tip]);
                }
            }
            self.tip_limbs.push(limb);
        }
    }

    /// Gives each link its segment. The trunk's thickness is estimated from how far to the side the limbs begin.
    fn find_segments(&mut self, chain: &Chain<f64>, at: &[Vector], left: Vector) {
        let length = |link: usize| (at[link] - at[chain.links[link].parent]).length();
        let widths = self.limbs.iter().map(|limb| at[limb[0]].dot(left).abs());
        let trunk = (0.8 * widths.sum::<f64>() / self.limbs.len().max(1) as f64).within(0.04, 0.4);
        let segment = |part, radius, stiffness| Segment { part, radius, mass: 0.0, stiffness };
        self.segments = vec![segment(Part::Trunk, trunk, 1.0); at.len()];
        for link in 1..at.len() {
            let below = chain.subtree(link);
            let limbs = self.limbs.iter().filter(|limb| below.contains(&limb[0])).count();
            let is_neck = |head| below.contains(&head) || chain.subtree(head).contains(&link);
            if limbs == 0 && self.head.is_some_and(|(head, _)| is_neck(head)) {
                self.segments[link] = segment(Part::Neck, 0.9 * trunk, 0.8);
            } else if limbs == 1 {
                self.segments[link] = segment(Part::Girdle, 0.5 * trunk, 1.0);
            }
        }
        for &[root, mid, end] in &self.limbs {
            let [upper, lower] = LIMB_RADII
                .map(|radius| radius * span(chain, [root, end], length).at_most(8.0 * trunk));
            self.segments[chain.subtree(root)].fill(segment(Part::Upper, upper, 0.3));
            self.segments[chain.subtree(mid)].fill(segment(Part::Lower, lower, 0.2));
            self.segments[chain.subtree(end)].fill(segment(Part::End, 0.0, 0.3));
            for (ends, radius, is_lower) in [([root, mid], upper, false), ([mid, end], lower, true)]
            {
                self.bones.push(Bone { ends, link: chain.links[ends[1]].parent, radius, is_lower });
            }
        }
        // Springs in a row are softer, and a spine of many joints should bend as one of two does.
        let is_back =
            |link: &usize| self.segments[*link].part == Part::Trunk && chain.links[*link].rotates();
        let backs: Vec<usize> = (1..at.len()).filter(is_back).collect();
        backs.iter().for_each(|&link| self.segments[link].stiffness = 0.7 * backs.len() as f64);
        let is_trunk = |&link: &usize| matches!(self.segments[link].part, Part::Trunk | Part::Neck);
        for link in (1..at.len()).filter(is_trunk) {
            let (parent, radius) = (chain.links[link].parent, self.segments[link].radius);
            self.bones.push(Bone { ends: [parent, link], link: parent, radius, is_lower: false });
        }
        if self.bones.len() == 2 * self.limbs.len() {
            self.bones.push(Bone { ends: [0, 0], link: 0, radius: trunk, is_lower: false });
        }
    }

    /// Shares out the mass. Each bone is a cylinder with half its mass at each end, and the root, the head, the hands
    /// and the feet have some more.
    fn weigh(&mut self, at: &[Vector]) {
        let mut add = |link: usize, mass: f64| self.segments[link].mass += mass;
        for &Bone { ends: [from, to], radius, is_lower, .. } in &self.bones {
            let mass = (at[to] - at[from]).length() * radius * radius;
            add(from, 0.5 * mass);
            add(to, if is_lower { 0.85 * mass } else { 0.5 * mass });
        }
        let lump = self.segments[0].radius * self.segments[0].radius * self.segments[0].radius;
        self.segments[0].mass += 1.2 * lump;
        self.head.iter().for_each(|&(head, _)| self.segments[head].mass += 0.6 * lump);
        let total: f64 = self.segments.iter().map(|segment| segment.mass).sum();
        self.segments.iter_mut().for_each(|segment| segment.mass /= total);
    }

    /// Lists the bones that may collide. The lower half of a limb keeps clear of all that is not that limb, but by no
    /// more than it does at rest.
    fn pair_bones(&mut self, at: &[Vector]) {
        for (index, &lower) in self.bones.iter().enumerate().filter(|(_, it)| it.is_lower) {
            for (other, &bone) in self.bones.iter().enumerate() {
                if other + 1 == index || bone.is_lower && other <= index {
                    continue;
                }
                let [ours, theirs] = [lower, bone].map(|it| it.ends.map(|link| at[link]));
                let [s, t] = nearest_shares(ours, theirs);
                let resting = (ours[0].lerp(ours[1], s) - theirs[0].lerp(theirs[1], t)).length();
                let clearance = (lower.radius + bone.radius).at_most(0.75 * resting);
                self.pairs.push(Pair { bones: [lower, bone], clearance });
            }
        }
    }
}

/// Finds the attachments. `links` has each joint's link, if it has one.
fn attachments(
    skeleton: &Skeleton<f64>,
    links: &[Option<usize>],
    can_collide: impl Fn(usize, usize) -> bool,
) -> Vec<Attachment> {
    let (mut attachments, mut places) = (Vec::<Attachment>::new(), vec![None; links.len()]);
    for &joint in skeleton.parents_first().iter().filter(|&&joint| links[joint].is_none()) {
        let Some(above) = skeleton.joints()[joint].parent() else { continue };
        let parent: Option<usize> = places[above];
        let link = links[above].or(parent.map(|parent| attachments[parent].link));
        if let Some(link) = link.filter(|&link| can_collide(joint, link)) {
            places[joint] = Some(attachments.len());
            attachments.push(Attachment { joint, link, parent });
        }
    }
    attachments
}
