//! Reads a pose's local transforms into the links, and writes them back.

use super::{Chain, LinkPose, load::Unusable};
use crate::{
    LocalPose, Reach,
    math::{Quat, Real, Vec3, accelerated},
    rig::{Local, freedom::Linear},
    solver::miss::Flaw,
};

/// What a link needs of its parent.
#[derive(Clone, Copy, Default)]
struct Above<T: Real> {
    /// This is no `Option`, since the compiler would multiply by the bits of a `None` too, and denormal ones are slow.
    scale: Vec3<T>,
    post: Option<Quat<T>>,
    reach: Reach<T>,
    position: Vec3<T>,
    frame: Quat<T>,
}

/// Where reading a run of links stopped.
enum Stop<T> {
    Leaf(usize),
    /// This link needs more work. If it is outside its limit, the rotation is the excess.
    Unfinished(usize, Option<Quat<T>>),
}

impl<T: Real> Chain<T> {
    /// Fills the links from the pose, and updates the kinematics.
    #[inline(never)]
    pub(super) fn read(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        accelerated(
            #[inline(always)]
            || self.read_links(pose),
        )
    }

    #[inline(always)]
    fn read_links(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        self.uneven = None;
        let mut reframe = core::mem::take(&mut self.reframed);
        let mut index = 0;
        while index < self.links.len() {
            index = 1 + match self.read_run(pose, index, reframe) {
                Stop::Leaf(last) => last,
                Stop::Unfinished(last, excess) => {
                    self.finish_link(last, excess, &mut reframe);
                    last
                }
            };
        }
        for target in &mut self.targets {
            let link = &self.links[target.link];
            if target.has_offset() || target.own_axis != Vec3::zero() {
                target.point = link.vector_from_joint(target.offset);
                target.axis = link.vector_from_joint(target.own_axis).unit();
            } else {
                target.point = Vec3::zero();
            }
        }
        if self.uneven.is_some() {
            self.place_exactly();
        }
        if self.is_finite() {
            return Ok(());
        }
        let broken = |&index: &usize| {
            let LinkPose { chain_position: position, chain_rotation: frame, .. } =
                self.current[index];
            !(position.length_squared() + frame.w + self.links[index].scale.length()).is_finite()
        };
        let index = (0..self.links.len()).find(broken).unwrap_or(0);
        Err((Flaw::Pose, self.links[index].joint))
    }

    #[inline(always)]
    fn above(&self, index: usize) -> Above<T> {
        if index == 0 {
            return Above { scale: Vec3::one(), ..Above::default() };
        }
        let parent = self.links[index].parent;
        let (link, at) = (&self.links[parent], &self.current[parent]);
        Above {
            scale: link.scale,
            post: link.post_rotation,
            reach: link.reach,
            position: at.chain_position,
            frame: at.chain_rotation,
        }
    }

    /// Reads links from `first` on, to the end of their branch or to one that is unfinished. On the
    /// way, what a link needs of its parent stays in registers.
    #[inline(always)]
    fn read_run(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
        first: usize,
        reframe: bool,
    ) -> Stop<T> {
        let Above { scale, mut post, mut reach, mut position, mut frame } = self.above(first);
        let is_unusual = reframe || scale != Vec3::one();
        let (links, current) = (&mut self.links[first..], &mut self.current[first..]);
        let mut index = first;
        for (link, at) in links.iter_mut().zip(current) {
            let local = Local::from(pose.local(link.joint));
            let mut offset = local.translation.scaled(scale);
            if index == 0 {
                offset = Vec3::zero();
            } else if let Some(post) = post {
                offset = post.rotate(offset);
            }
            let (core, excess) = link.freedom.split(local.rotation.ensure_unit());
            let length = offset.length();
            (reach, position) = (reach.with_bone(length), position + frame.rotate(offset));
            (frame, post) = (frame * link.with_pre_rotation(core), link.post_rotation);
            (link.corrected, link.length, link.reach) = (excess.is_some(), length, reach);
            (link.local_scale, link.scale) = (local.scale, local.scale);
            *at = LinkPose {
                core,
                offset,
                translation: local.translation,
                chain_position: position,
                chain_rotation: frame,
                ..*at
            };
            if is_unusual
                || local.scale != Vec3::one()
                || excess.is_some()
                || link.freedom.linear.motion_count() > 0
            {
                return Stop::Unfinished(index, excess);
            } else if link.end == index + 1 {
                break;
            }
            index += 1;
        }
        Stop::Leaf(index)
    }

    /// Does what only some links need: scale, mirrors, an input outside its limit, and sliding. `reframe` says whether
    /// pre-rotations may be out of date, and becomes true if this link's changes.
    #[inline(never)]
    fn finish_link(&mut self, index: usize, excess: Option<Quat<T>>, reframe: &mut bool) {
        let above = self.above(index);
        let (link, above_scale) = (&mut self.links[index], above.scale);
        link.scale = above_scale.scaled(link.local_scale);
        if !link.scale.is_even() && link.end > index + 1 {
            self.uneven.get_or_insert(index);
        }
        let excess = excess.filter(|_| link.weight < T::one());
        if excess.is_some() || above_scale.reverses() {
            (self.reframed, *reframe) = (true, true);
        }
        let slides = link.freedom.linear.motion_count() > 0;
        if *reframe {
            self.frame_link(index, above_scale, excess);
        }
        if slides {
            self.read_slide(index, above.reach);
        }
        if *reframe || slides {
            self.update_link(index);
        }
    }

    /// Gives each link the pre-rotation and the post-rotation that it has with no mirror and no excess.
    #[inline]
    pub fn frame_usually(&mut self) {
        if core::mem::take(&mut self.reframed) {
            (0..self.links.len()).for_each(|index| self.frame_link(index, Vec3::one(), None));
        }
    }

    /// Works out a link's pre-rotation and post-rotation. Only a mirror changes them, or the `excess` of an input
    /// outside its limit, which a fading goal leaves in part. That goes into the post-rotation, so solvers never see
    /// it.
    #[cold]
    fn frame_link(&mut self, index: usize, above_scale: Vec3<T>, excess: Option<Quat<T>>) {
        let parent_post = self.links[self.links[index].parent].post_rotation.filter(|_| index > 0);
        let link = &mut self.links[index];
        let kept = excess.map(|excess| excess.fraction(T::one() - link.weight)).unwrap_or_default();
        let mut frames =
            link.freedom.is_limited().then(|| (link.freedom.before, kept * link.freedom.after));
        if above_scale.reverses() {
            let (flip, (before, after)) = (Quat::flip(above_scale), frames.unwrap_or_default());
            frames = Some((flip * before, after * flip.inverse()));
        }
        link.post_rotation = frames.map(|(_, after)| after);
        link.pre_rotation = match (parent_post, frames) {
            (Some(post), Some((before, _))) => Some(post * before),
            (post, frames) => post.or(frames.map(|(before, _)| before)),
        };
    }

    /// Brings a sliding joint onto its rail or its plane, and adds its travel to `reach`, which is its parent's.
    #[inline(never)]
    fn read_slide(&mut self, index: usize, reach: Reach<T>) {
        let (sliding, given) = (self.links[index].freedom.linear, self.current[index].translation);
        if let Some(legal) = sliding.correction(given) {
            self.links[index].corrected = true;
            self.translate(index, given.lerp(legal, self.links[index].weight));
        }
        let mut travel = T::of(f64::INFINITY);
        if let Linear::Rail(rail) = sliding {
            let [low, high] = rail.room(self.current[index].translation);
            travel = high.max(-low) * self.lift(index, rail.axis).length();
        }
        let link = &mut self.links[index];
        link.length = self.current[index].offset.length();
        link.reach = reach.with_bone(link.length).with_travel(travel);
    }

    /// Looks only at the tips, since a number that is not finite spreads to every link below it.
    #[inline]
    fn is_finite(&self) -> bool {
        self.targets.iter().all(|target| {
            let at = &self.current[target.link];
            (at.chain_position.length_squared() + at.chain_rotation.dot(at.chain_rotation))
                .is_finite()
        })
    }

    #[inline(always)]
    pub(super) fn local_rotation(&self, index: usize) -> Quat<T> {
        let link = &self.links[index];
        let Some(post) = link.post_rotation.filter(|_| link.corrected) else {
            return link.freedom.local_of(self.current[index].core);
        };
        let above = if index == 0 { Vec3::one() } else { self.links[link.parent].scale };
        // The post-rotation holds what is left of the excess, and then undoes the flip of any mirror above.
        let after = if above.reverses() { post * Quat::flip(above) } else { post };
        link.freedom.before * self.current[index].core * after
    }

    /// Writes the joints that have moved.
    #[inline]
    pub fn store(&mut self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        // This happens only when absurd sizes overflow.
        if !self.is_finite() {
            self.restart();
        }
        for (index, link) in self.links.iter().enumerate() {
            if link.weight == T::zero() {
                continue;
            }
            let (current, start) = (&self.current[index], &self.start[index]);
            let limited = link.freedom.is_limited();
            if current.core != start.core || (link.corrected && limited) {
                pose.set_rotation(link.joint, self.local_rotation(index).renormalized().into());
            }
            if current.translation != start.translation
                || (link.corrected && link.freedom.is_guided())
            {
                pose.set_translation(link.joint, current.translation.into());
            }
        }
        if self.has_mimics() {
            self.store_mimics(pose);
        }
    }
}
