//! Plays one character's motion on another.
//!
//! Both characters are measured once (`measure`), and their joints are paired (`map`). A frame then has these stages:
//!
//! 1. Each joint is turned as the source's is (`transfer`).
//! 2. The body and the limbs are moved, so that they touch what the source's do (`contact`). In a clip, what is planted
//!    is also held still (`plan`).
//! 3. The pose is brought within the target's limits (`limits`).
//! 4. The root takes the travel (`travel`), and twist bones and markers follow the limbs (`helpers`).

mod actor;
mod clip;
mod contact;
mod figures;
mod helpers;
mod limits;
mod map;
mod measure;
mod names;
mod plan;
mod posed;
mod transfer;
mod travel;

pub use actor::Actor;
use contact::{Adjustments, Contacts};
pub use figures::{Figures, Footing};
use helpers::Helpers;
use ik::{
    ModelTransform, Real, Transform,
    nalgebra::{Isometry3, Similarity3, UnitQuaternion, Vector3},
};
use ik_smooth::Easing;
use limits::{Held, Limits};
use map::Drive;
use measure::{Proportions, Role};
use transfer::Transfer;
pub use travel::Travel;

use crate::Error;

type Vector = Vector3<f64>;
type Rotation = UnitQuaternion<f64>;
type Model = ModelTransform<f64>;

/// Goes smoothly from 0 to 1 over a range.
fn ramp(value: f64, [from, to]: [f64; 2]) -> f64 {
    Easing::SmoothStep.apply((value - from) / (to - from))
}

/// Takes motion from one skeleton to another, whatever their axes, units, rest poses and numbers of joints.
///
/// The parts of the two bodies are paired, and other joints by name. Each bone is turned to point as the source's
/// does, and travel is scaled by the length of the legs. IK then keeps the source's contacts with the floor and with its own
/// body, within the target's limits. Motion that goes onto its own rig comes out as it went in.
///
/// ```no_run
/// # use ik::{Body, Skeleton};
/// # use ik_anim::{Actor, Clip, Retargeter};
/// # fn f(dancer: (&Skeleton, &Body), knight: (&Skeleton, &Body), clips: &[Clip]) -> Result<(), ik_anim::Error> {
/// let source = Actor::new(dancer.0, dancer.1).clips(clips);
/// let dance = Retargeter::new(source, Actor::new(knight.0, knight.1))?.clip(&clips[0], ..)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Retargeter {
    transfer: Transfer,
    contacts: Contacts,
    limits: Option<Limits>,
    helpers: Helpers,
    /// For each of the target's morphs, the source's.
    morphs: Vec<Option<usize>>,
    plants_feet: bool,
    /// Whether it corrects motion on the source's own rig.
    cleans: bool,
    travel: Travel,
    figures: Option<Figures>,
}

impl Retargeter {
    /// Pairs the joints of two actors. Those with no legs are paired by name alone.
    ///
    /// # Errors
    /// If a body is not of its skeleton, or the two have different numbers of legs.
    pub fn new<S: Real, T: Real>(source: Actor<S>, target: Actor<T>) -> Result<Self, Error> {
        let own = (!target.has_rig_of(&source)).then(|| Proportions::new(&target, Role::Target));
        let mut transfer =
            Transfer::new(Proportions::new(&source, Role::Source)?, own.transpose()?)?;
        let helpers = match transfer.is_onto_own_rig() {
            true => Helpers::default(),
            false => Helpers::new(&transfer.target)?,
        };
        helpers.leaders(&transfer.target).for_each(|[joint, _]| transfer.drives[joint] = None);
        Ok(Self {
            morphs: names::morphs(source.morphs, target.morphs),
            contacts: Contacts::new(&transfer.target)?,
            limits: Limits::new(
                &transfer.target,
                &crate::widened(target.skeleton),
                target.top_speeds,
            )?,
            helpers,
            transfer,
            plants_feet: true,
            cleans: false,
            travel: Travel::Auto,
            figures: None,
        })
    }

    /// A retargeter from an actor to itself, whose [`clip`](Self::clip) takes out foot skate and lifts what is under the
    /// floor. The travel stays as it is.
    ///
    /// # Errors
    /// If the body is not of its skeleton, or has no legs.
    pub fn cleaner<T: Real>(actor: Actor<T>) -> Result<Self, Error> {
        crate::error::require!(!actor.body.legs().is_empty(), "no legs were found");
        Ok(Self { cleans: true, ..Self::new(actor, actor)? })
    }

    /// Makes one of the target's joints follow this one of the source's or, with `None`, move with its parent.
    ///
    /// # Panics
    /// If either skeleton lacks its joint.
    pub fn set_source(&mut self, joint: usize, source: Option<usize>) {
        let count = self.transfer.source.real_rest.len();
        assert!(source.is_none_or(|it| it < count), "the source has no such joint");
        let drive = if self.transfer.target.carrier.is_some() { Drive::of } else { Drive::Sliding };
        self.transfer.drives[joint] = source.map(drive);
        self.helpers.release(joint);
    }

    /// The source's joints that one of the target's follows: none, one, or two that it lies between.
    pub fn sources(&self, joint: usize) -> impl Iterator<Item = usize> + use<> {
        let Transfer { source, target, drives, .. } = &self.transfer;
        let joint =
            self.helpers.leaders(target).find(|it| it[0] == joint).map_or(joint, |it| it[1]);
        let real = |joint| source.proxy.as_ref().map_or(joint, |it| it.real_joint(joint));
        let drive = drives.get(joint).copied().flatten();
        drive.into_iter().flat_map(Drive::sources).map(real).collect::<Vec<_>>().into_iter()
    }

    /// The target's units of travel to one of the source's.
    pub fn scale(&self) -> f64 {
        self.transfer.target.space.size / self.transfer.source.space.size
    }

    /// Takes the source's model space to the target's, so that the two have one floor, one forward and legs of one length.
    pub fn alignment(&self) -> Similarity3<f64> {
        let [from, to] = [&self.transfer.source, &self.transfer.target].map(|it| it.space);
        let origin = to.model_point(from.point(Vector::zeros()));
        Similarity3::from_parts(origin.into(), to.axes * from.axes.inverse(), self.scale())
    }

    /// How much farther out from the body the target's arms hang than the source's, in radians.
    pub fn arm_spread(&self) -> f64 {
        self.transfer.arm_spread
    }

    /// Sets that, for arms that sink into a wide body. By default it is judged from the hips' width beside the
    /// shoulders'. One that is not finite is ignored.
    pub fn set_arm_spread(&mut self, radians: f64) {
        if radians.is_finite() {
            self.transfer.arm_spread = radians;
        }
    }

    /// Whether IK keeps planted feet planted, and all other contacts, as it does by default. Without it, each bone just
    /// points as the source's does.
    pub fn set_plants_feet(&mut self, plants_feet: bool) {
        self.plants_feet = plants_feet;
    }

    /// Sets where the root motion goes.
    pub fn set_travel(&mut self, travel: Travel) {
        self.travel = travel;
    }

    /// What was measured of the last [`clip`](Self::clip), if the rigs have legs.
    pub fn figures(&self) -> Option<Figures> {
        self.figures
    }

    /// Retargets one local pose, with no allocation. It keeps the contacts and the limits. One frame does not show
    /// which feet are planted, so they may slide: follow it with a [`Planter`](ik::feet::Planter).
    ///
    /// A robot's limbs are solved from the pose before, so give each character a clone of its own.
    pub fn pose<T: Real>(&mut self, source: &[Transform<T>], target: &mut [Transform<T>]) {
        self.transfer.give(source);
        let source = &self.transfer.source;
        let ground = source.lowest_bone().min(0.0);
        let under_hips = || travel::under_hips(source).waypoint().isometry();
        let root =
            travel::source_root(source).filter(|_| source.root_moves).unwrap_or_else(under_hips);
        self.aim(ground, None);
        self.reach(ground, None);
        self.finish(ground, self.travel(self.transfer.source.root_moves), root, target);
    }

    fn keeps_contacts(&self) -> bool {
        let is_new = self.cleans || !self.transfer.is_onto_own_rig();
        self.plants_feet && is_new && self.transfer.target.carrier.is_some()
    }

    /// What [`Travel::Auto`] comes to, if that is what was asked for.
    fn travel(&self, is_on_root: bool) -> Travel {
        match self.travel {
            Travel::Auto if is_on_root && !self.transfer.is_onto_own_rig() => Travel::Root,
            travel => travel,
        }
    }

    /// Turns the joints as the source's are, and finds the limbs' goals.
    fn aim(&mut self, ground: f64, given: Option<Adjustments>) -> Adjustments {
        self.transfer.follow();
        self.limits.iter_mut().for_each(|it| it.bend_back(&mut self.transfer.target));
        match self.keeps_contacts() {
            true => self.contacts.aim(&mut self.transfer, ground, given),
            false => Adjustments::zeros(),
        }
    }

    /// Takes the limbs to their goals, as far as the limits allow `dt` seconds after the last frame.
    fn reach(&mut self, ground: f64, dt: Option<f64>) -> Held {
        let (keeps_contacts, target) = (self.keeps_contacts(), &mut self.transfer.target);
        if keeps_contacts {
            self.contacts.reach(target, ground);
        }
        self.helpers.twist(target);
        let held = self.limits.as_mut().map(|it| it.apply(target, dt)).unwrap_or_default();
        if keeps_contacts {
            target.carry(Vector::y() * (ground - target.lowest()).max(0.0));
        }
        held
    }

    fn finish<T: Real>(
        &mut self,
        ground: f64,
        travel: Travel,
        root: Isometry3<f64>,
        pose: &mut [Transform<T>],
    ) {
        travel::apply(&mut self.transfer.target, travel, root);
        self.helpers.move_markers(&mut self.transfer.target, ground);
        self.transfer.take(pose);
    }
}
