//! The joints that a planter works with, and their proportions.

use alloc::{boxed::Box, vec::Vec};

use nalgebra::UnitQuaternion;

use super::{
    animated::{Animated, Trunk},
    generator::Layout,
    geometry::{FORWARD, Rotation, UP, Vector, level},
    posing::{Arm, JointLimits, Spine, hip_hinges},
    space::Upright,
};
use crate::{
    Body, Error, Limb, Limit, Pose, Proxy, Real, Skeleton, Sole, SolverKind, SolverSpec,
    body::Proxied,
    math::{Quat, Vec3},
    rig::tap::Origin,
};

/// A biped's foot with no toe joint is taken to reach this far ahead of its ankle, in legs.
const TOELESS_FOOT: f32 = 0.14;
/// Toes are taken to be this long where no mesh shows them.
pub(super) const TOES: f32 = 0.06;
/// A larger foot would fit on no stair, so the rest of it is let overhang.
const LONGEST_TOES: f32 = 0.3;
const LONGEST_HEEL: f32 = 0.1;
const WIDEST_SOLE: f32 = 0.2;

/// What is the same for every character of one skeleton.
#[derive(Debug)]
pub(crate) struct Legs<T: Real> {
    pub upright: Upright,
    /// The joints from a root down to the trunk.
    pub to_trunk: Vec<usize>,
    /// The joint that carries the legs and the spine.
    pub trunk: usize,
    pub each: Vec<Leg>,
    pub(super) spine: Spine,
    /// Only a biped has these.
    pub(super) arms: Vec<Arm>,
    pub(super) layout: Layout,
    pub(super) limits: JointLimits<T>,
    /// The real skeleton's rest pose.
    pub rest: Pose<T>,
    /// The height of the clip's floor, in legs.
    pub floor: f32,
    /// For a body whose limbs need one. Every joint here is then the proxy's.
    pub proxy: Option<Box<Proxied<T>>>,
    pub(crate) origin: Origin,
}

#[derive(Debug, Default)]
pub(crate) struct Leg {
    /// The joints below the trunk down to the hip, then down to the knee, the ankle and the toe.
    pub bones: [Vec<usize>; 4],
    pub hip: usize,
    pub knee: usize,
    pub ankle: usize,
    pub toe: Option<usize>,
    /// The axis that the knee bends about, in its parent's axes.
    pub hinge: Vector,
    /// Whether a limit sets that axis. Otherwise a clip may show a better one.
    pub is_hinged: bool,
    /// For a robot, the hinges that its hip is made of, each with its axis in its parent's axes.
    pub hip_hinges: Vec<(usize, Vector)>,
    /// The direction to the foot's left, in the foot's own axes.
    pub across: Vector,
    /// The heights of the ankle and the toe when it stands.
    pub standing: [f32; 2],
    /// The level distance from the ankle to the toe when it stands.
    pub foot_length: f32,
    /// How far the ball of the foot is ahead of the toe, or of the ankle if there is no toe.
    pub forefoot: f32,
    /// How far the tips of the toes are ahead of the same joint.
    pub tip: f32,
    /// How far the heel reaches behind the ankle, and how wide the sole is, if its mesh is known.
    pub heel: f32,
    pub width: Option<f32>,
    /// Whether it is a leg of a body that stays erect.
    pub is_erect: bool,
    /// Whether it stands out to the side of its hip, as a spider's does.
    pub is_splayed: bool,
    /// This is 1 for a leg on the left, and -1 for one on the right.
    pub side: f32,
    /// The leg across the body from it, which it must not cross.
    pub partner: Option<usize>,
}

impl<T: Real> Legs<T> {
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let mut legs = match Proxy::new(skeleton, body)? {
            Some((proxy, body)) => {
                let legs = Self::of_ordinary(proxy.skeleton(), &body)?;
                Self { proxy: Some(Proxied::new(proxy)), ..legs }
            }
            None => Self::of_ordinary(skeleton, body)?,
        };
        let ankles: Vec<_> = body.legs().iter().map(Limb::end).collect();
        let spec = SolverSpec::new(SolverKind::Planter, legs.trunk, &ankles);
        (legs.rest, legs.origin) = (skeleton.rest_pose(), spec.origin_with(skeleton, body));
        Ok(legs)
    }

    fn of_ordinary(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let refusal = |problem| Error::BadInput { problem };
        if body.legs().is_empty() {
            return Err(refusal("the body has no legs to plant"));
        }
        let pelvis = body.pelvis().ok_or(refusal("the legs hang from no common joint"))?;
        let fork = body.spine().first().and_then(|&torso| skeleton.joints()[torso].parent());
        let trunk = fork.filter(|&fork| skeleton.is_at_or_below(pelvis, fork)).unwrap_or(pelvis);

        let at = |joint| skeleton.model_transform(body.pose(), joint).position().map(T::widen);
        let length = |leg: &Limb| {
            (at(leg.mid()) - at(leg.root())).norm() + (at(leg.end()) - at(leg.mid())).norm()
        };
        let leg = body.legs().iter().map(length).sum::<f64>() / body.legs().len() as f64;
        if !(leg as f32).is_normal() {
            return Err(refusal("the legs have no length"));
        }
        let [forward, up] = [body.forward(), body.up()].map(|way| way.map(T::widen));
        let rotation = UnitQuaternion::face_towards(&forward, &up).inverse().into();
        let mut to_trunk: Vec<_> = skeleton.lineage(trunk).collect();
        to_trunk.reverse();
        let each = body.legs().iter().map(|limb| Leg::new(skeleton, trunk, limb));
        let mut legs = Self {
            upright: Upright { rotation, leg },
            each: each.collect::<Result<_, _>>()?,
            spine: Spine::new(skeleton, body, trunk),
            arms: body
                .arms()
                .iter()
                .filter(|_| body.legs().len() <= 2)
                .filter_map(|it| Arm::new(skeleton, trunk, it))
                .collect(),
            layout: Layout::default(),
            limits: JointLimits::new(skeleton),
            rest: skeleton.rest_pose(),
            to_trunk,
            trunk,
            floor: (body.floor().widen() / leg) as f32,
            proxy: None,
            origin: Origin::NONE,
        };
        let (is_erect, trunk) = (legs.is_erect(), Trunk::of(&legs, body.pose()));
        let standing: Vec<_> =
            legs.each.iter().map(|leg| Animated::of(leg, &trunk, body.pose())).collect();
        let length = leg;
        for ((leg, animated), limb) in legs.each.iter_mut().zip(&standing).zip(body.legs()) {
            leg.measure_foot(animated, is_erect);
            limb.sole().into_iter().for_each(|sole| leg.take_sole(sole, length));
            leg.find_hinge(skeleton, body.pose(), animated);
            leg.hip_hinges = hip_hinges(skeleton, leg);
        }
        legs.pair_up(&standing);
        legs.layout = Layout::new(&legs.each, &standing);
        // The body's pose may be in the middle of a stride, so a pair goes by the foot that is lower or flatter.
        for index in 0..legs.each.len() {
            let Some(partner) = legs.each[index].partner else { continue };
            let Ok([leg, partner]) = legs.each.get_disjoint_mut([index, partner]) else { continue };
            if leg.toe.is_some() == partner.toe.is_some() {
                leg.foot_length = leg.foot_length.max(partner.foot_length);
                leg.standing = [0, 1].map(|end| leg.standing[end].min(partner.standing[end]));
            }
        }
        Ok(legs)
    }

    /// Whether the body stays erect on a slope. One on more than two legs tilts with the ground.
    pub fn is_erect(&self) -> bool {
        self.each.len() <= 2
    }

    /// Gives each leg its side, and pairs it with the nearest leg on the other side if that is mutual.
    fn pair_up(&mut self, standing: &[Animated]) {
        let knees: Vec<_> = standing.iter().map(|it| it.hip + it.thigh).collect();
        let middle = knees.iter().map(|knee| knee.x).sum::<f32>() / knees.len() as f32;
        let side = |leg: usize| 1_f32.copysign(knees[leg].x - middle);
        let nearest = |leg: usize| {
            let apart = |other: &usize| (knees[*other].z - knees[leg].z).abs();
            let across = (0..knees.len()).filter(|&other| side(other) != side(leg));
            across.min_by(|a, b| apart(a).total_cmp(&apart(b)))
        };
        for (index, leg) in self.each.iter_mut().enumerate() {
            leg.side = side(index);
            leg.partner = nearest(index).filter(|&other| nearest(other) == Some(index));
        }
    }

    /// The joints that a gait is found from.
    pub fn joints_read(&self) -> impl Iterator<Item = usize> {
        let legs = self.each.iter().flat_map(|leg| leg.bones.iter().flatten());
        let loose = self.proxy.iter().flat_map(|it| it.proxy.lineages());
        self.to_trunk.iter().chain(legs).copied().chain(loose).filter(|&it| it < self.rest.len())
    }

    /// The width of its widest sole, if its mesh is known.
    pub fn foot_width(&self) -> Option<f32> {
        self.each.iter().filter_map(|leg| leg.width).reduce(f32::max)
    }
}

impl Leg {
    pub(super) fn new<T: Real>(
        skeleton: &Skeleton<T>,
        trunk: usize,
        limb: &Limb,
    ) -> Result<Self, Error> {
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
            ..Self::default()
        })
    }

    fn measure_foot(&mut self, standing: &Animated, is_erect: bool) {
        let heights = standing.foot_pose(self).joints().map(|joint| joint.y);
        let lowest = heights[0].min(heights[1]);
        // Motion capture rests with its hips at the origin, which says nothing of the floor.
        let floor = if (-0.05..0.4).contains(&lowest) { 0.0 } else { lowest - 0.05 };
        self.standing = heights.map(|height| height - floor);
        self.is_erect = is_erect;
        self.is_splayed = !is_erect && level(standing.thigh + standing.shin).length() > 0.35;
        self.foot_length = level(standing.foot).length();
        self.forefoot = if is_erect && self.toe.is_none() { TOELESS_FOOT } else { 0.0 };
        self.tip = self.forefoot.max(TOES);
        let heading = if self.foot_length > 0.05 { level(standing.foot).unit() } else { FORWARD };
        self.across = standing.parents[3].rotation.unrotate(UP.cross(heading));
    }

    /// Takes the foot's size from its mesh, for legs that are so long in model units.
    fn take_sole(&mut self, sole: Sole, length: f64) {
        let [ahead, behind, width] =
            [sole.ahead, sole.behind, sole.width].map(|it| (it / length) as f32);
        self.tip = (ahead - self.foot_length).clamp(0.0, LONGEST_TOES);
        if self.toe.is_none() && self.is_erect {
            self.forefoot = (self.tip - TOES).max(0.0);
        }
        (self.heel, self.width) = (behind.min(LONGEST_HEEL), Some(width.clamp(0.06, WIDEST_SOLE)));
    }

    /// A knee bends as its limit says, or else as it is bent when it stands, or else forward.
    fn find_hinge<T: Real>(&mut self, skeleton: &Skeleton<T>, pose: &Pose<T>, standing: &Animated) {
        let (parent, bend) = (standing.parents[1], standing.bend());
        let line = standing.thigh + standing.shin - UP * 1e-3;
        let forward = parent.rotation.unrotate(FORWARD.cross(line).unit());
        self.hinge = match bend.length() > 0.1 {
            true => bend.unit(),
            // A foreleg's middle joint may be an elbow, which even a slight bend tells from a knee.
            false if !self.is_erect && bend.dot(forward) < -0.01 => -forward,
            false => forward,
        };
        if let Limit::Hinge { axis, range: [low, high] } =
            skeleton.joints()[self.knee].limit().cast::<f32>()
        {
            let local = Rotation::from(pose[self.knee].cast::<f32>().rotation);
            let axis = Quat::flip(parent.scale).rotate(local.rotate(Vec3::from(axis).unit()));
            // A thigh that is set out from its hip makes a kink across the axis, which is no bend.
            let side = match (bend.dot(axis), low + high) {
                (bent, _) if bent.abs() > 0.1 => bent,
                (_, lopsided) if lopsided.abs() > 0.5 => lopsided,
                _ => axis.dot(forward),
            };
            (self.hinge, self.is_hinged) = (axis * 1_f32.copysign(side), true);
        }
    }
}
