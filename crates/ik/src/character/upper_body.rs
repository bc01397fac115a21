//! The order in which everything but the feet is posed.

use alloc::vec::Vec;

use nalgebra::Vector3;

use super::{
    Character, Detail, Effector, SightReport, Vector,
    arm::Arm,
    fade,
    frame::Frame,
    section::Ray,
    target::Anchor,
    trunk::{Attention, Trunk},
};
use crate::{AnyGoal, AnySolver, Body, CarriedEnd, Error, LocalPose, Real, Skeleton};

#[derive(Clone, Debug)]
pub(super) struct UpperBody<T: Real> {
    pub trunk: Trunk<T>,
    pub arms: Vec<Arm<T>>,
    pub chains: Vec<Chain<T>>,
    /// These are room for one frame: each arm's stage, its shoulder with its shift, and its hand if that is loose.
    stages: Vec<Stage>,
    shifts: Vec<(usize, Vector)>,
    loose: Vec<Option<CarriedEnd<T>>>,
}

/// One of the game's own chains.
#[derive(Clone, Debug)]
pub(super) struct Chain<T: Real> {
    pub solver: AnySolver<T>,
    pub tip: usize,
    pub length: f64,
    /// For a chain that aims, the axis of its tip that should point at the target.
    pub aim: Option<Vector3<T>>,
    /// Room for one frame's goals.
    pub goals: Vec<AnyGoal<T>>,
}

/// What a hand's target is on, which decides when the arm is solved.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Chest,
    World,
    Body,
    OtherArm,
}

impl<T: Real> UpperBody<T> {
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let arms = body.arms().iter();
        Ok(Self {
            trunk: Trunk::new(skeleton, body),
            arms: arms
                .clone()
                .map(|arm| Arm::new(skeleton, body, arm))
                .collect::<Result<_, _>>()?,
            chains: Vec::new(),
            stages: arms.clone().map(|_| Stage::World).collect(),
            shifts: arms.clone().map(|arm| (arm.root(), Vector::zero())).collect(),
            loose: arms.map(|_| None).collect(),
        })
    }

    /// An avatar's trunk has been posed already, so it is turned only if it `is_free`.
    pub fn pose<P: LocalPose<T> + ?Sized>(
        &mut self,
        character: &mut Character<T>,
        frame: &mut Frame<T, P>,
        is_free: bool,
    ) {
        let detail = character.status.detail;
        let help = character.status.help.advance(detail == Detail::Full, frame.dt, fade::SECONDS);
        for (index, hand) in character.effectors.iter().enumerate().take(self.arms.len()) {
            self.stages[index] = self.stage_of(index, hand, frame);
        }
        self.reach(Stage::Chest, character, frame, help);
        // A target in the world is found now, for the back to lean toward.
        for ((arm, hand), _) in self
            .arms
            .iter()
            .zip(&mut character.effectors)
            .zip(&self.stages)
            .filter(|it| *it.1 == Stage::World)
        {
            hand.begin(frame, detail >= Detail::Low, arm.length);
        }
        let sight = is_free.then(|| self.turn_trunk(character, frame, help)).flatten();
        for stage in [Stage::World, Stage::Body, Stage::OtherArm] {
            self.reach(stage, character, frame, help);
        }
        for (chain, effector) in
            self.chains.iter_mut().zip(&mut character.effectors[self.arms.len()..])
        {
            effector.begin(frame, detail == Detail::Full, chain.length);
            if effector.weight.is_some() {
                let dt = effector.scaled(frame.dt);
                for (own, goal) in chain.goals.iter_mut().zip(effector.goals()) {
                    *own = match chain.aim.zip(goal.position) {
                        None => goal,
                        aim => AnyGoal { aim, position: None, rotation: None, ..goal },
                    };
                }
                let reports = chain.solver.track(
                    &mut effector.tracker,
                    frame.pose_mut(),
                    &chain.goals,
                    T::of(dt),
                );
                effector.reports.copy_from_slice(reports);
            }
        }
        self.report(&mut character.status.attention, frame, detail, sight);
    }

    /// The index of the arm that a joint is on.
    fn arm_of(&self, skeleton: &Skeleton<T>, joint: usize) -> Option<usize> {
        let is_below =
            |upper| joint < skeleton.joints().len() && skeleton.is_at_or_below(joint, upper);
        self.arms.iter().position(|it| is_below(it.limb.root()) || is_below(it.limb.end()))
    }

    /// Measures the gaze and the aim in the finished pose. `sight` is the line of the gaze.
    fn report<P: LocalPose<T> + ?Sized>(
        &self,
        attention: &mut Attention,
        frame: &Frame<T, P>,
        detail: Detail,
        sight: Option<Ray>,
    ) {
        let look_at = attention.look_at.filter(|_| detail >= Detail::Medium);
        let point = look_at.and_then(|it| frame.resolve(&it)).map(|it| it.point);
        attention.on_arm = point.filter(|_| match look_at.map(|it| it.anchor) {
            Some(Anchor::Joint(joint)) => self.arm_of(frame.skeleton, joint).is_some(),
            _ => false,
        });
        let gaze = sight.zip(point).map(|(ray, point)| attention.head.report(&ray, point));
        attention.gaze_report = look_at.map(|_| gaze.unwrap_or(SightReport::UNUSABLE));
        let weapon = &attention.weapon;
        attention.aim_report = weapon
            .target
            .filter(|_| detail >= Detail::Low)
            .map(|_| weapon.report(frame, self.trunk.chest).unwrap_or(SightReport::UNUSABLE));
    }

    fn stage_of<P: LocalPose<T> + ?Sized>(
        &self,
        arm: usize,
        hand: &Effector<T>,
        frame: &Frame<T, P>,
    ) -> Stage {
        let Some(joint) = hand.anchor().filter(|&joint| frame.has_joint(joint)) else {
            return Stage::World;
        };
        if self.arm_of(frame.skeleton, joint).is_some_and(|it| it != arm) {
            Stage::OtherArm
        } else if self.trunk.rides_on_chest(frame.skeleton, joint) {
            Stage::Chest
        } else {
            Stage::Body
        }
    }

    fn reach<P: LocalPose<T> + ?Sized>(
        &mut self,
        stage: Stage,
        character: &mut Character<T>,
        frame: &mut Frame<T, P>,
        help: f64,
    ) {
        let Character { status, effectors, parts, .. } = character;
        for (index, arm) in
            self.arms.iter_mut().enumerate().filter(|(index, _)| self.stages[*index] == stage)
        {
            // A target in the world was found earlier.
            if stage != Stage::World {
                effectors[index].begin(frame, status.detail >= Detail::Low, arm.length);
            }
            arm.reach((&mut effectors[index], &mut parts[index].shoulder), frame, help);
        }
    }

    /// It gives the line of the gaze, if there is one.
    fn turn_trunk<P: LocalPose<T> + ?Sized>(
        &mut self,
        character: &mut Character<T>,
        frame: &mut Frame<T, P>,
        help: f64,
    ) -> Option<Ray> {
        // The back cannot aim a weapon that it does not carry, or whose hand is about to be taken elsewhere.
        let is_carried = character.status.attention.weapon.muzzle.is_some_and(|it| {
            match self.arm_of(frame.skeleton, it.joint) {
                Some(arm) => self.stages[arm] == Stage::Chest || !character.effectors[arm].is_held,
                None => {
                    let is_below = |chest| frame.skeleton.is_at_or_below(it.joint, chest);
                    frame.has_joint(it.joint) && self.trunk.chest.is_some_and(is_below)
                }
            }
        });
        let Self { trunk, arms, stages, shifts, loose, .. } = self;
        let Character { status, effectors, parts, sections: [back, neck], .. } = character;
        let (detail, attention) = (status.detail, &mut status.attention);
        let leans =
            |index: usize| stages[index] == Stage::World || parts[index].shoulder.is_leaning();
        if !attention.is_busy(detail)
            && back.iter().chain(&*neck).all(|it| it.correction.is_at_rest())
            && (0..arms.len()).all(|it| effectors[it].weight.is_none() || !leans(it))
        {
            return None;
        }
        loose.iter_mut().zip(&*arms).for_each(|(end, arm)| *end = arm.loose_hand(frame));
        let carry = |frame: &mut Frame<T, P>| {
            loose.iter().flatten().for_each(|end| end.put_back(frame.skeleton, frame.pose_mut()))
        };

        trunk.back.begin(frame, back);
        trunk.neck.begin(frame, neck);
        let gaze = trunk.begin_gaze(attention, frame, detail);
        carry(frame);
        for (index, arm) in arms.iter().enumerate() {
            let state = (&effectors[index], &mut parts[index].shoulder);
            shifts[index].1 = arm.lean(state, frame, stages[index] == Stage::World) * help;
        }
        trunk.lean(frame, shifts);
        carry(frame);
        attention.weapon.aim(trunk, frame, is_carried && detail >= Detail::Low);
        let hands = effectors.iter().take(arms.len()).map(|it| it.scaled(frame.dt));
        let dt =
            hands.fold(frame.dt * attention.head.speed.max(attention.weapon.sight.speed), f64::max);
        trunk.back.finish(frame, back, dt);
        carry(frame);
        gaze.iter().for_each(|gaze| _ = trunk.turn_neck(frame, gaze));
        trunk.neck.finish(frame, neck, dt);
        trunk.turn_eyes(frame, &gaze?)
    }
}
