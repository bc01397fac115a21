//! The two-bone solve on the working chain, which can do everything: fading, offsets, stretch, any limits and any
//! scale.

use super::{
    TwoBone,
    kernel::{Bent, Limb},
    shape::{LimbShape, MidJoint},
    swivel::{legal_swivel, swivel_for_tip},
    triangle::Triangle,
};
use crate::{
    Budget, Goal, LocalPose, Reach, Report,
    math::{HalfAngle, Quat, Real, Vec3},
    solver::{
        ccd::Sweeps,
        chain::{Chain, Ending},
        iterate::{Fade, Objective},
        tracking::{Attempt, Strategy, Tracked, Tracking},
    },
};

/// The closed form is repeated this many times for a limb whose bones change length as it bends.
const UNEVEN_ROUNDS: u32 = 12;

/// A limb that a limit has pushed off the closed form's answer gets this many CCD sweeps.
const SWEEPS: u32 = 32;

/// One solve in progress.
struct Solve<'a, T: Real> {
    chain: &'a mut Chain<T>,
    shape: &'a LimbShape<T>,
    soften: Option<T>,
    stretch: T,
    /// The goal's position, before soft extension moves it.
    goal: Vec3<T>,
    /// The share of the way to the pole, and of the twist, that it goes.
    swivel: T,
}

/// The solves of one frame, of which a tracker may ask for several.
struct Solves<'a, T: Real> {
    shape: &'a LimbShape<T>,
    fade: &'a mut Fade<T>,
    sweeps: &'a mut Sweeps<T>,
    soften: Option<T>,
    stretch: T,
}

impl<T: Real> Tracked<T> for Solves<'_, T> {
    const STRATEGY: Strategy = Strategy::ColdFirst;

    fn attempt(&mut self, chain: &mut Chain<T>, attempt: Attempt<T>) -> Ending {
        let Self { shape, fade, sweeps, .. } = self;
        // The cold solve comes first, and leaves the goal where soft extension holds the tip.
        let (soften, stretch, swivel) = match attempt {
            Attempt::Cold => (self.soften, self.stretch, T::one()),
            Attempt::Warm(share) => (None, self.stretch, share),
            Attempt::Hold | Attempt::Poles => (None, T::zero(), T::zero()),
        };
        let goal = chain.targets[0].faded.position.unwrap_or_default();
        fade.run(chain, |chain, _| {
            Solve { chain, shape, soften, stretch, goal, swivel }.run(sweeps);
            Ending::Stalled
        });
        Ending::Stalled
    }
}

impl<T: Real> TwoBone<T> {
    #[inline(never)]
    pub(super) fn solve_generally(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
        tracking: Tracking<T>,
    ) -> Report<T> {
        let Some(mut proxy) = self.proxy.take() else {
            return self.solve_chain(pose, goal, tracking);
        };
        let report = self.solve_chain(proxy.read(pose), goal, tracking);
        proxy.write(pose);
        self.proxy = Some(proxy);
        report
    }

    fn solve_chain(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
        tracking: Tracking<T>,
    ) -> Report<T> {
        let tip = self.chain.links.len() - 1;
        // A tip that is the knee or the hip cannot be rotated as well as placed.
        let goal = &Goal { rotation: goal.rotation.filter(|_| self.shape.mid < tip), ..*goal };
        if let Some(geared) = &mut self.geared {
            return geared.solve(
                &mut self.chain,
                pose,
                ((*goal).into(), tracking),
                Budget::default(),
                &mut (),
            );
        }
        if let Err((flaw, joint)) = self.chain.load(pose, |_| (*goal).into()) {
            return Report::invalid(flaw, joint);
        }
        self.solve_loaded(tracking);
        self.chain.store(pose);
        self.chain.report(0, Ending::Stalled)
    }

    fn solve_loaded(&mut self, tracking: Tracking<T>) {
        let bends = self.bends();
        let Self { shape, chain, fade, sweeps, soften, stretch, .. } = self;
        // Twist bones do not bend, so the reach is that of two bones.
        let (knee, target) = (chain.current[shape.mid].chain_position, &mut chain.targets[0]);
        let grown = T::one() + *stretch;
        // An offset is part of the lower bone, unless the tip turns.
        let end = match target.faded.rotation {
            Some(_) => chain.current[target.link].chain_position,
            None => target.effector(&chain.current),
        };
        let offset = target.effector(&chain.current) - end;
        let reach = Reach::default().with_bone(knee.length()).with_bone((end - knee).length());
        target.reach =
            reach.with_bone(offset.length()).with_travel(reach.bones() * (grown - T::one()));
        let mut solves = Solves { shape, fade, sweeps, soften: *soften, stretch: *stretch };
        match tracking {
            Some((tracker, dt)) => {
                tracker.expand(chain, bends);
                tracker.follow(chain, dt, &mut solves)
            }
            None => solves.attempt(chain, Attempt::Cold),
        };
    }
}

impl<T: Real> Solve<'_, T> {
    fn run(&mut self, sweeps: &mut Sweeps<T>) {
        self.chain.iteration = 1;
        let before = Objective::Position.error(self.chain);
        if self.shape.mid == 0 {
            return self.aim();
        }
        let mut stopped = self.attempt(None);
        if let MidJoint::Hinge { bends_both_ways: true, .. } = self.shape.knee
            && !self.is_placed()
        {
            // The side that it was bent to may run out of range where the other does not.
            let (first, error) = (self.side(), Objective::Position.error(self.chain));
            self.chain.restart();
            stopped = self.attempt(Some(-first));
            if Objective::Position.error(self.chain) > error - self.chain.least_gain(error) {
                self.chain.restart();
                stopped = self.attempt(None);
            }
        }
        if (stopped || self.chain.uneven.is_some()) && !self.is_placed() {
            sweeps.place_only(self.chain, SWEEPS);
            // Sweeps end a little differently each time, which would shake a limb that is fed back.
            let gain = before - Objective::Position.error(self.chain);
            if self.chain.targets[0].pole.is_none() && gain < self.chain.least_gain(before) {
                self.chain.restart();
                Objective::Position.orient_tip(self.chain);
            }
        }
    }

    /// Points a limb of one bone at its goal.
    fn aim(&mut self) {
        let (current, target) = (&self.chain.current, &self.chain.targets[0]);
        let [from, to] =
            [target.effector(current), self.goal].map(|it| it - current[0].chain_position);
        self.chain.rotate(0, Quat::between(from, to));
        self.chain.update_kinematics();
        Objective::Pose.orient_tip(self.chain);
    }

    fn is_placed(&self) -> bool {
        self.chain.targets[0].is_placed(&self.chain.current, &self.chain.space, T::one())
    }

    /// The side of straight that a hinge is bent to now.
    fn side(&self) -> T {
        let (current, mid) = (&self.chain.current, self.shape.mid);
        let lower = self.chain.targets[0].effector(current) - current[mid].chain_position;
        T::one().signed_as(
            current[mid]
                .chain_rotation
                .x_axis()
                .dot((current[mid].chain_position - current[0].chain_position).cross(lower)),
        )
    }

    /// Solves in closed form. Says whether a limit stopped that from being the best answer.
    fn attempt(&mut self, side: Option<T>) -> bool {
        let target = &self.chain.targets[0];
        let rotates_tip =
            target.faded.rotation.is_some() && self.chain.links[target.link].rotates();
        let has_offset = target.has_offset();
        let mut objective = if rotates_tip { Objective::Pose } else { Objective::Position };
        let mut stopped = self.place_tip(objective, side, true);
        Objective::Pose.orient_tip(self.chain);
        if rotates_tip && has_offset && !self.is_placed() {
            // The tip could not turn all the way, so place the point from where it did turn to.
            let target = &self.chain.targets[0];
            if !target.is_oriented(
                &self.chain.current,
                &self.chain.space,
                &self.chain.tolerance,
                T::of(0.01),
            ) {
                objective = Objective::Position;
                stopped = self.place_tip(objective, side, false);
            }
        }
        for _ in 0..if self.chain.uneven.is_some() { UNEVEN_ROUNDS } else { 0 } {
            if self.is_placed() {
                break;
            }
            stopped = self.place_tip(objective, side, false);
            objective.orient_tip(self.chain);
        }
        stopped
    }

    /// Bends, stretches and aims the limb. Only the `first` time does it soften and stretch; later
    /// times keep the side that the first chose.
    fn place_tip(&mut self, objective: Objective, side: Option<T>, first: bool) -> bool {
        if first {
            self.chain.targets[0].faded.position = Some(self.goal);
        }
        let (point, goal) = objective.point_and_goal(self.chain);
        let (current, target) = (&self.chain.current, &self.chain.targets[0]);
        let (root, knee, tip) = (
            current[0].chain_position,
            current[self.shape.mid].chain_position,
            current[target.link],
        );
        let lower = tip.chain_position + tip.chain_rotation.rotate(point) - knee;
        let pole = if first { target.pole_from(root) } else { Vec3::zero() };
        let limb = Limb::new(knee - root, lower, goal - root, pole);
        let part = |twist: HalfAngle<T>| match self.swivel < T::one() {
            true => twist.shortest().raw_share(self.swivel).unit(),
            false => twist,
        };
        let (weight, twist) =
            (target.weight * self.swivel, target.twist.filter(|_| first).map(part));
        let heeds_tip = first
            && target.pole.is_none()
            && self.swivel > T::zero()
            && (objective == Objective::Pose || !target.has_offset());
        if first {
            self.chain.targets[0].weak_pole =
                target.pole.is_some() && limb.pole_strength < T::one();
        }

        let (mut bent, stopped) = self.bend(&limb, side, self.soften.filter(|_| first));
        let effector = |chain: &Chain<T>| {
            let tip = &chain.current[chain.targets[0].link];
            tip.chain_position + tip.chain_rotation.rotate(point) - root
        };
        if first && self.stretch > T::zero() {
            let before = effector(self.chain).length();
            self.lengthen(effector(self.chain), limb.distance);
            bent.lag = (bent.lag - (effector(self.chain).length() - before)).at_least(T::zero());
        }
        if bent.lag > T::zero() {
            self.chain.targets[0].faded.position = Some(self.goal - limb.line * bent.lag);
        }
        let bent = bent.with_tip(effector(self.chain), limb.upper);
        let delta = Quat::about(limb.line, twist.unwrap_or_default()) * limb.aim(&bent, weight);
        let mut swivel = legal_swivel(self.chain, &limb, &bent, delta);
        if heeds_tip && swivel.is_legal {
            swivel = swivel_for_tip(self.chain, &limb, swivel);
        }
        self.chain.targets[0].blocked_swivel |= swivel.is_blocked;
        self.chain.targets[0].blocked_pole |=
            swivel.is_blocked && (pole != Vec3::zero() || twist.is_some());
        self.chain.rotate(0, swivel.delta);
        self.chain.update_kinematics();
        stopped || !swivel.is_legal
    }

    /// Bends the middle joint, and updates the kinematics. Says whether a limit got in the way, other than a hinge's,
    /// whose stops the closed form knows.
    fn bend(&mut self, limb: &Limb<T>, side: Option<T>, soften: Option<T>) -> (Bent<T>, bool) {
        let (chain, mid) = (&mut *self.chain, self.shape.mid);
        let (link, at) = (&chain.links[mid], chain.current[mid]);
        let (bent, stopped) = match self.shape.knee {
            MidJoint::Hinge { stop, lean, bends_both_ways, .. } => {
                let axis = at.chain_rotation.x_axis();
                let centred =
                    Quat::about(axis, HalfAngle::raw_about_x(at.core)).unrotate(limb.lower);
                // A mirror above the hinge reverses its bones and its axis alike, so sides hold.
                let own_side = || if bends_both_ways { limb.side(axis, lean) } else { lean };
                let side = side.unwrap_or_else(own_side);
                let triangle = Triangle::new(limb.upper, centred, axis);
                let (angle, bent) = limb.bend_triangle(triangle, side, Some(stop), soften);
                if link.rotates() {
                    chain.current[mid].core = angle.about_x();
                }
                (bent, false)
            }
            MidJoint::Free { rest_axis, hinge } => {
                let (parent, frame) =
                    (&chain.links[mid - 1], chain.current[mid - 1].chain_rotation);
                // An axis of rotation is reversed once more by an odd number of mirrors.
                let handed = parent.scale.x * parent.scale.y * parent.scale.z;
                let placed = |axis: Vec3<T>| {
                    frame.rotate(parent.vector_from_joint(axis)).unit()
                        * axis.length().signed_as(handed)
                };
                let axes = [Some(placed(rest_axis)), hinge.map(placed)];
                let bone = chain.current[chain.targets[0].link].chain_position - at.chain_position;
                let bone = if bone == Vec3::zero() { limb.lower } else { bone };
                let (delta, bent) = limb.bend_freely(Some(bone), axes, soften);
                let stopped = !link.freedom.angular.allows(chain.current[mid].core_after(delta));
                chain.rotate(mid, delta);
                (bent, stopped)
            }
        };
        chain.update_kinematics();
        (bent, stopped)
    }

    /// Grows the bones, but not the offset, until `effector` is `distance` from the root.
    fn lengthen(&mut self, effector: Vec3<T>, distance: T) {
        let current = &mut self.chain.current;
        let bones = current[current.len() - 1].chain_position - current[0].chain_position;
        let (squared, along) = (bones.length_squared(), bones.dot(effector));
        let lacking = distance * distance - effector.length_squared();
        if lacking <= distance * distance * T::of(16.0 * T::ROUNDING) || squared <= T::zero() {
            return;
        }
        let growth = ((along * along + squared * lacking).sqrt() - along) / squared;
        let factor = T::one() + growth.at_most(self.stretch);
        for (at, link) in current.iter_mut().zip(&self.chain.links).skip(1) {
            if !link.freedom.is_guided() {
                (at.offset, at.translation) = (at.offset * factor, at.translation * factor);
            }
        }
        self.chain.update_kinematics();
    }
}
