//! Measures one character, once.
//!
//! Every joint gets a *frame*, fixed to it, whose axes are left, up and forward when the body stands in a T-pose with its
//! feet flat. Two characters are in the same pose when their frames agree, whatever their joints' own axes and rest poses.

mod fingers;
mod frames;
mod posture;
mod shape;
mod soles;
mod space;

pub(super) use fingers::Hand;
use ik::{Body, Limit, Pose, Proxy, Real, Side, Skeleton, nalgebra::Isometry3};
use posture::Humanoid;
pub(super) use shape::{Part, Point, Shape};
pub(super) use soles::Sole;
pub(super) use space::Space;

use super::{Actor, Model, Rotation, Vector, names};
use crate::{Error, error::require, model_pose};

/// A joint this many legs below the hips is a root, and one nearer to them belongs to the pelvis.
const ROOT_DEPTH: f64 = 0.5;
/// A root that moves by fewer legs and radians than these holds still.
const STILL: [f64; 2] = [0.02, 0.05];

/// Which side of a retargeter an actor is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Source,
    Target,
}

/// An actor's proportions and frames. Lengths are in legs.
#[derive(Clone, Debug)]
pub(super) struct Proportions {
    /// These are the proxy's, if the actor needs one.
    pub skeleton: Skeleton<f64>,
    pub body: Body<f64>,
    /// The pose that it was measured in.
    pub standing: Pose<f64>,
    pub proxy: Option<Proxy<f64>>,
    /// The real skeleton's rest pose, and its standing pose.
    pub real_rest: Pose<f64>,
    pub real_standing: Pose<f64>,
    pub space: Space,
    /// For each joint: its rotation in model space times this is its frame.
    pub frames: Vec<Rotation>,
    /// The legs, and then the arms.
    pub limbs: Vec<Limb>,
    /// One for each leg, and one for each arm.
    pub soles: Vec<Sole>,
    pub hands: Vec<Hand>,
    /// Where the arms or the front legs hang from.
    pub chest: Option<usize>,
    /// The highest joint at the hips, which the whole body hangs from. A rig with no legs has none.
    pub carrier: Option<usize>,
    /// That joint and all below it, except for the poles that a rig keeps for its own IK.
    pub members: Vec<usize>,
    /// Whether each joint carries some skin.
    pub has_skin: Vec<bool>,
    /// The joint above the carrier, which a game expects to find on the floor.
    pub root: Option<usize>,
    /// The root's height as it stands.
    pub root_height: f64,
    /// Whether the root moves in its clips.
    pub root_moves: bool,
    /// Only a humanoid has one.
    pub shape: Option<Shape>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limb {
    pub root: usize,
    pub mid: usize,
    pub end: usize,
    pub toe: Option<usize>,
    /// 1 on the left, and -1 on the right.
    pub side: f64,
    pub length: f64,
    /// The axis that it bends about, in the frame of its upper bone.
    pub hinge: Vector,
}

/// What a character is measured from, in model space.
struct Evidence<'a> {
    skeleton: &'a Skeleton<f64>,
    body: &'a Body<f64>,
    standing: Vec<Model>,
    /// Whether it was modelled so, where another standing pose is just some frame of a clip.
    is_neutral: bool,
    /// Its world's up, if the body was found lying or sitting.
    other_up: Option<Vector>,
    samples: Vec<Vec<Model>>,
    /// The corners of each joint's skin, in its own frame.
    hulls: Vec<&'a [Vector]>,
}

impl Limb {
    fn new(limb: &ik::Limb, skeleton: &Skeleton<f64>) -> Self {
        // A robot's hip or shoulder is a row of hinges. The first only carries the others out to the side.
        let is_hinge =
            |joint: usize| matches!(skeleton.joints()[joint].limit(), Limit::Hinge { .. });
        let second = limb.joints()[1];
        let is_row = second != limb.mid() && is_hinge(limb.root()) && is_hinge(second);
        Self {
            root: if is_row { second } else { limb.root() },
            mid: limb.mid(),
            end: limb.end(),
            toe: limb.toe(),
            side: if limb.side() == Side::Left { 1.0 } else { -1.0 },
            length: 0.0,
            hinge: Vector::x(),
        }
    }

    pub fn bends(&self) -> [usize; 3] {
        [self.root, self.mid, self.end]
    }

    fn bones(&self, model: &[Model]) -> [Vector; 2] {
        let [root, mid, end] = self.bends().map(|it| model[it].position());
        [mid - root, end - mid]
    }
}

/// The rotation whose Y is along `up`, and whose X is as near to `left` as that allows.
fn frame(left: Vector, up: Vector) -> Option<Rotation> {
    let up = up.try_normalize(0.0)?;
    let forward = left.try_normalize(0.0)?.cross(&up).try_normalize(1e-6)?;
    Some(Rotation::from_basis_unchecked(&[up.cross(&forward), up, forward]))
}

/// From the right limbs to the left ones.
fn across(limbs: &[Limb], model: &[Model]) -> Vector {
    let middle = middle(limbs, model);
    limbs.iter().map(|limb| (model[limb.root].position().coords - middle) * limb.side).sum()
}

/// The middle of the limbs' roots.
pub(super) fn middle(limbs: &[Limb], model: &[Model]) -> Vector {
    let roots = limbs.iter().map(|limb| model[limb.root].position().coords);
    roots.sum::<Vector>() / limbs.len() as f64
}

/// The nearest joint that all of these are at or below.
fn common_ancestor(skeleton: &Skeleton<f64>, joints: &[usize]) -> Option<usize> {
    let mut visits = vec![0; skeleton.joints().len()];
    joints.iter().flat_map(|&joint| skeleton.lineage(joint)).for_each(|it| visits[it] += 1);
    skeleton.lineage(*joints.first()?).find(|&joint| visits[joint] == joints.len())
}

/// The joints below one, each after its parent.
pub(super) fn below(skeleton: &Skeleton<f64>, top: usize) -> Vec<usize> {
    let mut is_inside = vec![false; skeleton.joints().len()];
    is_inside[top] = true;
    let mut enters = |joint: usize| {
        let is_below = skeleton.joints()[joint].parent().is_some_and(|parent| is_inside[parent]);
        is_inside[joint] |= is_below;
        is_below
    };
    skeleton.parents_first().iter().copied().filter(|&joint| enters(joint)).collect()
}

/// Whether a joint that has these places and frames moves or turns.
pub(super) fn moves(mut placed: impl Iterator<Item = Isometry3<f64>>) -> bool {
    let first = placed.next().unwrap_or_default();
    placed
        .map(|it| first.inv_mul(&it))
        .any(|it| it.translation.vector.norm() > STILL[0] || it.rotation.angle() > STILL[1])
}

impl Proportions {
    pub fn new<T: Real>(actor: &Actor<T>, role: Role) -> Result<Self, Error> {
        let (real, body) = (crate::widened(actor.skeleton), actor.body.cast::<f64>());
        let count = real.joints().len();
        require!(body.pose().len() == count && count > 0, "the body is not of this skeleton");
        let (real_rest, real_pose, body) =
            (real.rest_pose(), body.pose().clone(), body.rejoined(&real));
        let (skeleton, body, proxy) = match Proxy::new(&real, &body)? {
            Some((proxy, body)) => (proxy.skeleton().clone(), body, Some(proxy)),
            None => (real, body, None),
        };
        let proxied = |pose: &Pose<f64>| match &proxy {
            Some(proxy) => proxy.read(pose, &mut skeleton.rest_pose()).iter().copied().collect(),
            None => pose.clone(),
        };
        let placed = |pose: &Pose<f64>| model_pose(&skeleton, &proxied(pose));
        let mut limbs: Vec<_> = body.limbs().map(|limb| Limb::new(limb, &skeleton)).collect();
        let (leg_count, is_rest) = (body.legs().len(), real_pose == real_rest);

        let samples: Vec<_> = actor.sampled_poses().map(|pose| placed(&pose)).collect();
        let (found, humanoid) =
            ([placed(&real_pose)], body.is_humanoid().then_some(Humanoid(&limbs)));
        let bind_pose = actor.bind_pose.filter(|it| it.len() == count).map(Pose::cast);
        let (bound, poses) = (
            bind_pose.as_ref().map(placed),
            if samples.is_empty() { &found[..] } else { &samples },
        );
        let other_up =
            humanoid.and_then(|it| it.other_up(&body, actor.skin, bound.as_deref(), poses));
        let up = other_up.unwrap_or(*body.up());
        let is_neutral = is_rest
            && other_up.is_none()
            && humanoid.is_none_or(|it| it.is_neutral(&found[0], &samples, up));
        let is_bound_standing =
            humanoid.zip(bound).is_some_and(|(it, bound)| it.stands(&bound, up));
        let bind_pose = bind_pose.filter(|_| is_bound_standing && !is_neutral);
        let hull = |joint| actor.skin.map_or(&[][..], |skin| skin.hull(joint));
        let evidence = Evidence {
            skeleton: &skeleton,
            body: &body,
            standing: placed(bind_pose.as_ref().unwrap_or(&real_pose)),
            is_neutral: is_neutral || bind_pose.is_some(),
            other_up,
            samples,
            hulls: (0..skeleton.joints().len()).map(hull).collect(),
        };
        let standing = &evidence.standing;

        let parts = limbs.iter().map(|limb| limb.root).chain(body.head()).chain(body.pelvis());
        let fork = common_ancestor(&skeleton, &parts.collect::<Vec<_>>()).or(body.pelvis());
        let fork = fork.filter(|_| leg_count > 0);
        // A target stands as it was saved, where a source's first frame may face any way.
        let faces_forward = evidence.is_neutral || is_rest && role == Role::Target;
        let (space, facing) = Space::new(&evidence, &limbs, fork, faces_forward);
        for limb in &mut limbs {
            limb.length = limb.bones(standing).iter().map(Vector::norm).sum::<f64>() / space.size;
        }
        let hanging = if body.arms().is_empty() { &limbs[..] } else { &limbs[leg_count..] };
        let fronts: Vec<_> =
            hanging.chunk_by(|a, b| a.side == b.side).map(|it| it[0].root).collect();
        let chest = common_ancestor(&skeleton, &fronts);
        let (soles, feet) = soles::find(&evidence, &limbs[..leg_count], &space, facing);
        let mut frames = frames::find(&evidence, &mut limbs, chest, facing, &feet);

        let hips = middle(&limbs[..leg_count], standing);
        let is_at_hips = |&joint: &usize| {
            (standing[joint].position().coords - hips).norm() < ROOT_DEPTH * space.size
                && space.at(&standing[joint]).y > (1.0 - ROOT_DEPTH) * space.point(hips).y.abs()
        };
        let carrier =
            fork.map(|it| skeleton.lineage(it).take_while(is_at_hips).last().unwrap_or(it));
        let root = carrier.and_then(|it| skeleton.joints()[it].parent());
        // A root stays upright under a body that lies.
        if let Some(root) = root.filter(|_| other_up.is_some()) {
            frames[root] = standing[root].rotation().inverse() * space.axes;
        }
        let placed_root = |model: &[Model], root: usize| {
            (space.at(&model[root]), space.frame(&model[root], frames[root]))
        };
        let root_moves = root.is_some_and(|root| {
            let placed = evidence.samples.iter().map(|model| placed_root(model, root));
            moves(placed.map(|(at, frame)| Isometry3::from_parts(at.into(), frame)))
        });
        let is_pole = |joint: usize| {
            let is_on_limb = |it: &Limb| {
                skeleton.is_at_or_below(joint, it.root) || skeleton.is_at_or_below(it.root, joint)
            };
            names::is_pole(skeleton.joints()[joint].name())
                && hull(joint).is_empty()
                && !limbs.iter().any(is_on_limb)
        };
        let members = carrier.into_iter().flat_map(|it| [vec![it], below(&skeleton, it)].concat());
        let members = members.filter(|&joint| !is_pole(joint)).collect();
        let hand = |arm| Hand::new(&evidence, arm, &frames, actor.roles);
        let real_standing = bind_pose.unwrap_or(real_pose);
        Ok(Self {
            standing: proxied(&real_standing),
            hands: limbs[leg_count..].iter().map(hand).collect(),
            shape: chest.and_then(|chest| Shape::new(&evidence, &limbs, chest, &space, &frames)),
            root_height: root.map_or(0.0, |root| space.at(&standing[root]).y),
            members,
            has_skin: evidence.hulls.iter().map(|it| !it.is_empty()).collect(),
            root_moves,
            root,
            carrier,
            chest,
            soles,
            limbs,
            frames,
            space,
            real_standing,
            real_rest,
            proxy,
            body,
            skeleton,
        })
    }

    pub fn legs(&self) -> &[Limb] {
        &self.limbs[..self.soles.len()]
    }

    pub fn arms(&self) -> &[Limb] {
        &self.limbs[self.soles.len()..]
    }

    /// The ankles' mean height when the feet are flat on the floor.
    pub fn ankle_height(&self) -> f64 {
        self.soles.iter().map(|it| it.ankle_height).sum::<f64>() / self.soles.len() as f64
    }

    /// Whether a limb's end is a joint that can turn by itself, as an ankle or a wrist is.
    pub fn has_wrist(&self, limb: usize) -> bool {
        limb.checked_sub(self.soles.len()).is_none_or(|arm| self.hands[arm].has_wrist)
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.skeleton.joints()[joint].parent()
    }
}
