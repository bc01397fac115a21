//! Sets a chain up for a solve: its pose, its goals, and their weights.

use super::{Chain, lineage};
use crate::{
    LocalPose,
    math::{Real, Vec3},
    solver::{goal::Request, miss::Flaw, settings::share},
};

/// What is wrong with a pose, and at which joint.
pub(crate) type Unusable = (Flaw, usize);

impl<T: Real> Chain<T> {
    /// Reads the pose, and a request for each target. If a request is unusable, every goal gets a weight of zero.
    #[inline]
    pub fn load(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
        request: impl Fn(usize) -> Request<T>,
    ) -> Result<(), Unusable> {
        self.load_space(pose)?;
        (self.iteration, self.flaw, self.is_swinging) = (0, None, false);
        let mut fading = false;
        for (index, target) in self.targets.iter_mut().enumerate() {
            let request = request(index);
            if !request.is_usable() {
                self.flaw = Some((Flaw::Goal, self.links[target.link].joint));
            }
            target.weigh(share(request.goal.weight));
            target.offset = request.goal.offset;
            target.own_axis = request.aim.map_or(Vec3::zero(), |sight| sight.axis);
            fading |= target.weight < T::one();
        }
        // A fading goal starts from the input as it is, inside its limits or not.
        let untouched = fading || self.flaw.is_some();
        let weight = if untouched { T::zero() } else { T::one() };
        self.links.iter_mut().for_each(|link| link.weight = weight);
        self.read(pose)?;
        self.unit = T::zero();
        for index in 0..self.targets.len() {
            self.ask(index, &request(index));
        }
        if self.flaw.is_some() {
            self.targets.iter_mut().for_each(|target| target.weigh(T::zero()));
            self.links.iter_mut().for_each(|link| link.weight = T::zero());
            if !untouched {
                self.read(pose)?;
            }
        } else if fading {
            self.fade_excess(pose)?;
        }
        if !self.gears.is_empty() {
            self.load_gears(pose)?;
        }
        for target in &mut self.targets {
            if let (Some(rotation), Some(post)) =
                (&mut target.faded.rotation, self.links[target.link].post_rotation)
            {
                *rotation = *rotation * post.inverse();
            }
        }
        self.start.copy_from_slice(&self.current);
        Ok(())
    }

    /// Reads the pose alone, for a solver that keeps its own goals.
    pub fn load_pose(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        self.load_space(pose)?;
        if !self.space.origin.length_squared().is_finite() {
            return Err((Flaw::Pose, self.links[0].joint));
        }
        self.read(pose)?;
        self.start.copy_from_slice(&self.current);
        Ok(())
    }

    #[inline(always)]
    fn load_space(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        if pose.joint_count() <= self.last_joint {
            return Err((Flaw::ShortPose, self.last_joint));
        }
        self.space.load(pose, self.links[0].joint).map_err(|joint| (Flaw::Pose, joint))
    }

    fn fade_excess(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Unusable> {
        for target in &self.targets {
            self.links[target.link].weight = self.links[target.link].weight.max(target.weight);
        }
        for index in (1..self.links.len()).rev() {
            let (parent, weight) = (self.links[index].parent, self.links[index].weight);
            self.links[parent].weight = self.links[parent].weight.max(weight);
        }
        if self.links.iter().any(|link| link.corrected) { self.read(pose) } else { Ok(()) }
    }

    #[inline]
    fn ask(&mut self, index: usize, request: &Request<T>) {
        let target = &mut self.targets[index];
        let link = &self.links[target.link];
        target.ask(request, &self.space, link, &self.current);
        target.reach = link.reach;
        if target.has_offset() {
            target.reach = link.reach.with_bone(target.point.length());
        }
        let bones = match self.space.size {
            Some(size) => target.reach.bones() * size,
            None => {
                let ends =
                    lineage(&self.links, target.link).map(|link| self.current[link].chain_position);
                let (start, sum) = (target.effector(&self.current), T::zero());
                let add =
                    |(from, sum): (Vec3<T>, T), to| (to, sum + self.space.length_out(from - to));
                ends.fold((start, sum), add).1
            }
        };
        // With no bones to measure by, the goal's own numbers give the scale.
        let boneless = target.reach.bones() < T::of(1e6 * T::TINY).sqrt();
        let size = if boneless { request.goal.position.length() * T::of(1e-2) } else { bones };
        target.tolerance = self.tolerance.distance_for(size);
        let sight = target.requested.aim.filter(|_| !target.aims_at_direction);
        let away = target.requested.position.or(sight).unwrap_or_default();
        let unit =
            if boneless { away.length().at_least(T::of(1e-9)) } else { target.reach.bones() };
        self.unit = self.unit.at_least(unit);
        if !away.length_squared().is_finite() {
            self.flaw = Some((Flaw::Goal, link.joint));
        } else if let Some(sight) = sight {
            let rounding = request.aim.map_or(T::zero(), |sight| sight.point.length()) + bones;
            let distance = self.space.length_out(sight - target.effector(&self.current));
            if distance <= rounding * T::of(8.0 * T::ROUNDING) && target.is_active {
                self.flaw = Some((Flaw::AimAtSelf, link.joint));
            }
        }
    }
}
