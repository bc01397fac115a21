//! The joints that a planter works with.

use alloc::vec::Vec;

use nalgebra::UnitQuaternion;

use super::{
    FORWARD, Turn, UP, Vector,
    animated::{Animated, TrunkPose},
    level,
    space::Upright,
};
use crate::{
    Body, Error, Limb, Limit, Pose, Real, Skeleton, SolverKind, SolverSpec,
    math::{Quat, Vec3},
    rig::tap::Origin,
};

/// What is the same for every character of one skeleton.
#[derive(Debug)]
pub(crate) struct Legs<T: Real> {
    pub upright: Upright,
    /// From a root down to the trunk.
    pub to_trunk: Vec<usize>,
    /// The joint that carries the legs and the spine.
    pub trunk: usize,
    /// The joint that leans, on a body that stands erect.
    pub torso: Option<usize>,
    pub each: Vec<Leg>,
    pub rest: Pose<T>,
    pub(crate) origin: Origin,
}

#[derive(Debug)]
pub(crate) struct Leg {
    /// The joints below the trunk down to the hip, then down to the knee, the ankle and the toe.
    pub bones: [Vec<usize>; 4],
    pub hip: usize,
    pub knee: usize,
    pub ankle: usize,
    pub toe: Option<usize>,
    /// What the knee bends about, in its parent's axes, until a clip shows better.
    pub hinge: Vector,
    /// The heights of the ankle and the toe when it stands.
    pub standing: [f32; 2],
    /// How far the sole reaches behind the ankle, and beyond the toe.
    pub overhang: [f32; 2],
}

/// Whether no solver may turn a joint.
pub(crate) fn is_fixed<T: Real>(skeleton: &Skeleton<T>, joint: usize) -> bool {
    let joint = &skeleton.joints()[joint];
    matches!(joint.limit(), Limit::Fixed | Limit::Slider { .. } | Limit::Mimic { .. })
        || joint.stiffness() == T::one()
}

impl<T: Real> Legs<T> {
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let refusal = |problem| Error::BadInput { problem };
        if body.pose().len() != skeleton.joints().len() {
            return Err(refusal("the body was detected on another skeleton"));
        }
        if body.legs().is_empty() {
            return Err(refusal("the body has no legs to plant"));
        }
        let pelvis = body.pelvis().ok_or(refusal("the legs hang from no common joint"))?;
        let torso = body.spine().first().copied();
        let fork = torso.and_then(|torso| skeleton.joints()[torso].parent());
        let trunk = fork.filter(|&fork| skeleton.lineage(pelvis).any(|it| it == fork));
        let (torso, trunk) = (trunk.and(torso), trunk.unwrap_or(pelvis));

        let at = |joint| skeleton.model_transform(body.pose(), joint).position().map(T::widen);
        let length = |leg: &Limb| {
            (at(leg.mid()) - at(leg.root())).norm() + (at(leg.end()) - at(leg.mid())).norm()
        };
        let leg = body.legs().iter().map(length).sum::<f64>() / body.legs().len() as f64;
        if !(leg as f32).is_normal() {
            return Err(refusal("the legs have no length"));
        }
        let [forward, up] = [body.forward(), body.up()].map(|way| way.map(T::widen));
        let turn = UnitQuaternion::face_towards(&forward, &up).inverse().into();
        let mut to_trunk: Vec<_> = skeleton.lineage(trunk).collect();
        to_trunk.reverse();
        let each = body.legs().iter().map(|limb| Leg::new(skeleton, trunk, limb));
        let ankles: Vec<_> = body.legs().iter().map(Limb::end).collect();
        let mut legs = Self {
            upright: Upright { turn, leg },
            each: each.collect::<Result<_, _>>()?,
            torso: None,
            rest: skeleton.rest_pose(),
            to_trunk,
            trunk,
            origin: SolverSpec::new(SolverKind::Planter, trunk, &ankles)
                .origin_with(skeleton, body),
        };
        let is_erect = legs.each.len() <= 2;
        legs.torso = torso.filter(|it| {
            is_erect
                && !is_fixed(skeleton, *it)
                && legs.each.iter().all(|leg| !leg.bones[0].contains(it))
        });
        let standing = TrunkPose::of(&legs, body.pose());
        for leg in &mut legs.each {
            leg.measure(skeleton, body.pose(), &standing, is_erect);
        }
        Ok(legs)
    }

    /// Those that a planter looks at.
    pub fn joints_read(&self) -> impl Iterator<Item = usize> {
        let legs = self.each.iter().flat_map(|leg| leg.bones.iter().flatten());
        self.to_trunk.iter().chain(legs).copied()
    }
}

impl Leg {
    /// The hip, the knee, the ankle and the toe.
    pub fn joints(&self) -> [Option<usize>; 4] {
        [Some(self.hip), Some(self.knee), Some(self.ankle), self.toe]
    }

    fn new<T: Real>(skeleton: &Skeleton<T>, trunk: usize, limb: &Limb) -> Result<Self, Error> {
        if limb.root() == trunk {
            return Err(skeleton.bad_joint(trunk, "a leg needs a joint above its root"));
        }
        let below = |upper, lower| skeleton.path(upper, lower).map(|mut path| path.split_off(1));
        Ok(Self {
            bones: [
                below(trunk, limb.root())?,
                below(limb.root(), limb.mid())?,
                below(limb.mid(), limb.end())?,
                below(limb.end(), limb.toe().unwrap_or(limb.end()))?,
            ],
            hip: limb.root(),
            knee: limb.mid(),
            ankle: limb.end(),
            toe: limb.toe(),
            hinge: Vector::zero(),
            standing: [0.0; 2],
            overhang: [0.0; 2],
        })
    }

    /// Takes its proportions from a standing pose.
    fn measure<T: Real>(
        &mut self,
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        trunk: &TrunkPose,
        is_erect: bool,
    ) {
        let animated = Animated::of(self, trunk, pose);
        let (leg, bend) = (animated.pose, animated.bend());
        let heights = [leg.ankle().y, leg.ankle().y + leg.foot.y];
        let lowest = heights[0].min(heights[1]);
        // Motion capture rests with its hips at the origin, which says nothing of the floor.
        let floor = if (-0.05..0.4).contains(&lowest) { 0.0 } else { lowest - 0.05 };
        self.standing = heights.map(|height| height - floor);
        self.overhang = match (is_erect, self.toe) {
            (true, Some(_)) => [0.06, (level(leg.foot).length() * 0.4).clamp(0.04, 0.12)],
            (true, None) => [0.06, 0.2],
            (false, _) => [0.04, 0.06],
        };

        let parent = animated.parents[1];
        let knee_forward =
            parent.turn.unrotate(FORWARD.cross(leg.thigh + leg.shin - UP * 1e-3).unit());
        let is_bent = bend.length() > 0.1;
        self.hinge = if is_bent { bend.unit() } else { knee_forward };
        if let Limit::Hinge { axis, range: [low, high] } =
            skeleton.joints()[self.knee].limit().cast::<f32>()
        {
            let own =
                Turn::from(pose[self.knee].cast::<f32>().rotation).rotate(Vec3::from(axis).unit());
            let axis = Quat::flip(parent.scale).rotate(own);
            let is_one_sided = !is_bent && (low + high).abs() > 0.5;
            let side = if is_one_sided { low + high } else { axis.dot(self.hinge) };
            self.hinge = axis * 1_f32.copysign(side);
        }
    }
}
