//! "Can I reach this?", answered without disturbing the body.

use alloc::sync::Arc;
use core::marker::PhantomData;

use nalgebra::Point3;

use super::{
    BodyGoal, Rotation, narrow,
    priority::Priority,
    solver::{BodySolver, Mode},
};
use crate::{
    LocalPose, Miss, Real, Report,
    solver::{bend_hinged, miss::Flaw},
};

/// If the coarse search gets within this share of a limb, a fine one follows.
const NEAR: f64 = 0.02;
const MOST_STEPS: u32 = 24;
/// This many steps in a row that gain under 5% end a search.
const MOST_IDLE: u32 = 4;

/// A pose in which a goal is reached, and every contact is kept.
#[derive(Clone, Copy, Debug)]
pub struct Reached<'a, T: Real = f32> {
    solver: &'a BodySolver,
    precision: PhantomData<T>,
}

impl<T: Real> Reached<'_, T> {
    /// Writes the joints that are solved. A pose that is too short is left alone. It allocates for a body that needs a
    /// [`Proxy`](crate::Proxy).
    pub fn write(&self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        self.solver.write_through(self.solver.proxy.clone().as_deref_mut(), pose, 1.0);
    }

    /// Its centre of mass, in model space.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> Point3<T> {
        narrow(self.solver.centre_of_mass())
    }
}

/// The memory in which a reach query searches. Keep one for each thread that asks.
///
/// It allocates on its first use. After that it serves a solver and all its clones with no allocation.
#[derive(Clone, Debug, Default)]
pub struct ReachScratch(Option<BodySolver>);

impl ReachScratch {
    pub(crate) fn ask<T: Real>(
        &mut self,
        from: &BodySolver,
        tip: usize,
        goal: BodyGoal,
    ) -> Result<Reached<'_, T>, Miss<T>> {
        self.ask_then(from, tip, goal, |_| ())
    }

    /// `finish` may change the pose that has been found.
    pub(crate) fn ask_then<T: Real>(
        &mut self,
        from: &BodySolver,
        tip: usize,
        goal: BodyGoal,
        finish: impl FnOnce(&mut BodySolver),
    ) -> Result<Reached<'_, T>, Miss<T>> {
        self.0.take_if(|own| !Arc::ptr_eq(&own.ragdoll, &from.ragdoll));
        let solver = self.0.get_or_insert_with(|| BodySolver { trace: None, ..from.clone() });
        solver.copy_from(from);
        let miss = solver.try_reach(tip, goal).miss();
        finish(solver);
        miss.map_or(Ok(Reached { solver, precision: PhantomData }), Err)
    }
}

impl BodySolver {
    /// Moves the body toward another goal for one tip. Gives the report of that tip, or of a contact that it cost.
    pub(crate) fn try_reach<T: Real>(&mut self, tip: usize, goal: BodyGoal) -> Report<T> {
        let own = match self.model_tasks.goals.get(tip) {
            _ if !self.is_warm => return Report::invalid(Flaw::NoPose, usize::MAX),
            None => return Report::invalid(Flaw::NoGoal, usize::MAX),
            Some(&own) => own,
        };
        self.try_goal(tip, BodyGoal { is_contact: false, slack: 0.0, ..goal });
        let is_held = |other: &usize| *other != tip && self.model_tasks.goals[*other].holds();
        let tips = [tip].into_iter().chain((0..self.model_tasks.goals.len()).filter(is_held));
        let missed = tips.map(|it| self.report(it)).find(|it| !it.reached());
        let report = missed.unwrap_or_else(|| self.report(tip));
        self.model_tasks.goals[tip] = own;
        report
    }

    /// Solves for another goal of one tip, with no regard for time or posture.
    fn try_goal(&mut self, tip: usize, goal: BodyGoal) {
        self.model_tasks.goals[tip] = goal;
        self.forget_surfaces_of(tip);
        self.begin_solve();
        // Only contacts have to hold meanwhile.
        for (other, goal) in self.chain_tasks.goals.iter_mut().enumerate() {
            if other != tip && !goal.holds() {
                (*goal, self.residuals[other]) = Default::default();
            }
        }
        if self.beyond_span(tip).is_some() {
            return;
        }
        // Only the end counts, so on the way a limb may brush the wall and pass through the body.
        self.mode = Mode::CoarseQuery;
        self.point_limb(tip);
        self.measure();
        let is_near = self.pursue(tip, NEAR / self.tolerances[0]);
        self.mode = Mode::Query;
        self.measure();
        if is_near {
            self.pursue(tip, 0.9);
        }
        self.mode = Mode::Posing;
    }

    /// Gives the search its start. The tip's own limb is bent to the goal's distance and pointed there, as far as its
    /// limits allow.
    fn point_limb(&mut self, tip: usize) {
        let (Some(limb), Some(goal)) =
            (self.ragdoll.tip_limbs[tip], self.chain_tasks.goals[tip].position)
        else {
            return;
        };
        let ([root, mid, _], end, chain) =
            (self.ragdoll.limbs[limb], self.ragdoll.tips[tip], &mut self.chain);
        let [origin, knee, tip] = [root, mid, end].map(|link| chain.current[link].chain_position);
        let [upper, lower, line] =
            [knee - origin, tip - knee, goal - origin].map(|it| it * (1.0 / chain.unit));
        let bend = upper.cross(lower);
        let axis = match chain.links[mid].freedom.angular.motion_count() {
            1 => chain.current[mid].chain_rotation.x_axis(),
            _ => bend.unit(),
        };
        // A straight limb does not show which way it bends.
        if axis.dot(bend).abs() > 1e-3 {
            let axis = axis * axis.dot(bend).signum();
            let turn =
                bend_hinged(upper.cast(), lower.cast(), axis.cast(), line.length_squared() as f32);
            chain.rotate(mid, turn.cast().unit());
            chain.update_kinematics_from(mid);
        }
        chain.rotate(root, Rotation::between(chain.current[end].chain_position - origin, line));
        chain.update_kinematics_from(root);
    }

    /// Steps until every error is within so many tolerances, and says so, or until a tip gets no nearer.
    fn pursue(&mut self, tip: usize, enough: f64) -> bool {
        let gap = |solver: &Self| {
            solver.residuals[tip].iter().flatten().map(|it| it.error.length()).sum::<f64>()
        };
        let (mut least, mut idle) = (f64::MAX, 0);
        for _ in 0..MOST_STEPS {
            if self.worst(Priority::Reach) <= enough || idle == MOST_IDLE {
                break;
            }
            self.step(Priority::Reach, 0.0, 1.0);
            // While the contacts are astray, the gap says little.
            let left = gap(self) + self.worst(Priority::ContactRotation) * self.tolerances[0];
            (least, idle) = (left.min(least), if left < 0.95 * least { 0 } else { idle + 1 });
        }
        self.worst(Priority::Reach) <= enough
    }
}
