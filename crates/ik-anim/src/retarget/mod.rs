//! Plays one character's motion on another.

mod actor;
mod feet;
mod map;
mod names;
mod stances;
mod transfer;

use std::ops::{Bound, RangeBounds};

pub use actor::Actor;
use actor::Proportions;
use feet::FootPlan;
use ik::{
    ModelTransform, Pose, Real, Transform,
    nalgebra::{UnitQuaternion, Vector3},
};
use map::Drive;
use transfer::Transfer;

use crate::{Baker, Clip, Error, Event, error::require};

type Vector = Vector3<f64>;
type Rotation = UnitQuaternion<f64>;
type Model = ModelTransform<f64>;

/// At fewer keys a second, a planted foot strays between them.
const LEAST_FPS: f64 = 59.0;
const MOST_SECONDS: f64 = 3600.0;
const MOST_KEYS: usize = 20_000_000;

/// Takes motion from one skeleton to another, whatever their axes, units, rest poses and numbers of joints.
///
/// The parts of the two bodies are paired, and other joints by name. Each bone is turned to point as the source's
/// does, a spine's bend is spread over the target's joints, and travel is scaled by the length of the legs.
/// Joint limits and animated scale play no part.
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
    /// For each of the target's morphs, the source's.
    morphs: Vec<Option<usize>>,
    plants_feet: bool,
}

impl Retargeter {
    /// Pairs the joints of two actors. Those with no legs are paired by name alone.
    ///
    /// # Errors
    /// If a body is not of its skeleton, or the two have different numbers of legs.
    pub fn new<S: Real, T: Real>(source: Actor<S>, target: Actor<T>) -> Result<Self, Error> {
        let morphs = names::morphs(source.morphs, target.morphs);
        let transfer = Transfer::new(Proportions::new(&source)?, Proportions::new(&target)?)?;
        Ok(Self { transfer, morphs, plants_feet: true })
    }

    /// Makes one of the target's joints follow this one of the source's or, with `None`, move with its parent.
    ///
    /// # Panics
    /// If either skeleton lacks its joint.
    pub fn set_source(&mut self, joint: usize, source: Option<usize>) {
        let count = self.transfer.source.real_rest.len();
        assert!(source.is_none_or(|it| it < count), "the source has no such joint");
        let is_carried = self.transfer.carrier.is_some();

        self.transfer.drives[joint] =
            source.map(|it| Drive { slides: !is_carried, ..Drive::of(it) });
    }

    /// The source's joints that one of the target's follows: none, one, or two that it lies between.
    pub fn sources(&self, joint: usize) -> impl Iterator<Item = usize> + use<> {
        let drive = self.transfer.drives.get(joint).copied().flatten();
        let real =
            |joint| self.transfer.source.proxy.as_ref().map_or(joint, |it| it.real_joint(joint));
        let drive = drive.map(|it| Drive { from: it.from.map(real), ..it });
        let joints = |it: Drive| it.from.into_iter().take(if it.share > 0.0 { 2 } else { 1 });
        drive.into_iter().flat_map(joints)
    }

    /// The target's units of travel to one of the source's.
    pub fn scale(&self) -> f64 {
        self.transfer.scale
    }

    /// How much farther out from the body the target's arms hang than the source's, in radians.
    pub fn arm_spread(&self) -> f64 {
        self.transfer.arm_spread
    }

    /// Sets that, for arms that sink into a wide body. By default it is judged from the hips' width beside the
    /// shoulders'. One that is not finite is ignored.
    pub fn set_arm_spread(&mut self, radians: f64) {
        self.transfer.arm_spread =
            if radians.is_finite() { radians } else { self.transfer.arm_spread };
    }

    /// Whether [`clip`](Self::clip) keeps planted feet planted, as it does by default.
    pub fn set_plants_feet(&mut self, plants_feet: bool) {
        self.plants_feet = plants_feet;
    }

    /// Retargets one local pose, with no allocation. One frame does not show which feet are planted, so
    /// they may slide: follow it with a [`Planter`](ik::feet::Planter).
    pub fn pose<T: Real>(&mut self, source: &[Transform<T>], target: &mut [Transform<T>]) {
        self.transfer.give(source);
        self.transfer.follow();
        self.transfer.take(target);
    }

    /// Retargets some `seconds` of a clip, or with `..` all of it, with its morphs and its events. The result
    /// starts at time 0, and has about 60 frames a second, or the clip's own if those are more.
    ///
    /// Wherever the source's foot is planted, IK holds the target's still, and a loop stays a loop.
    ///
    /// # Errors
    /// If nothing is paired, if the seconds lie outside the clip, or past an hour or 20 million keys.
    pub fn clip<T: Real>(
        &mut self,
        clip: &Clip<T>,
        seconds: impl RangeBounds<f64>,
    ) -> Result<Clip<T>, Error> {
        let Self { transfer, morphs, plants_feet } = self;
        let is_paired =
            transfer.drives.iter().any(Option::is_some) || morphs.iter().any(Option::is_some);
        require!(is_paired, "no legs were found, and the two have no joint's name in common");
        let duration = clip.duration().widen();
        let time = |bound: Bound<&f64>, open: f64| match bound {
            Bound::Included(&time) | Bound::Excluded(&time) => time,
            Bound::Unbounded => open,
        };
        let (start, end) = (time(seconds.start_bound(), 0.0), time(seconds.end_bound(), duration));
        let is_inside = (0.0..=duration).contains(&start);
        require!(is_inside, "the start, at {start} s, lies outside a clip of {duration:.3} s");
        require!(start <= end, "the end, at {end} s, comes before the start, at {start} s");
        let length = end.min(duration) - start;
        require!(length <= MOST_SECONDS, "the limit for retargeting is {MOST_SECONDS} seconds");
        let own_fps = (clip.frame_count() - 1) as f64 / duration;
        let steps = (length * own_fps * (LEAST_FPS / own_fps).ceil()).round() as usize;
        let fps = if steps > 0 { steps as f64 / length } else { LEAST_FPS };
        let keys = transfer.drives.iter().flatten().count() + morphs.iter().flatten().count() + 1;
        require!(keys * steps <= MOST_KEYS, "the limit for retargeting is {MOST_KEYS} keys");

        let rest: Pose<T> = transfer.source.real_rest.cast();
        let mut sampled = rest.clone();
        let mut sample = |seconds: f64, transfer: &mut Transfer| {
            sampled.copy_from_slice(&rest);
            clip.sample(T::of(start + seconds), &mut sampled);
            transfer.give(&sampled);
        };
        let plants_feet = *plants_feet && transfer.carrier.is_some();
        let mut foot_plan = plants_feet
            .then(|| FootPlan::plan(transfer, (steps + 1, fps), &mut sample))
            .transpose()?;

        let tracks = clip.morphs();
        let track = |(own, source): (usize, &Option<usize>)| {
            Some((own, &tracks.iter().rfind(|(morph, _)| Some(*morph) == *source)?.1))
        };
        let tracks: Vec<_> = morphs.iter().enumerate().filter_map(track).collect();
        let mut pose: Pose<T> = transfer.target.real_rest.cast();
        let mut baker = Baker::new(&pose, fps);
        for frame in 0..=steps {
            let seconds = frame as f64 / fps;
            sample(seconds, transfer);
            transfer.follow();
            foot_plan.iter_mut().for_each(|foot_plan| foot_plan.plant(frame, transfer));
            transfer.take(&mut pose);
            baker.push(&pose);
            let time = (start + seconds) as f32;
            baker.set_morphs(tracks.iter().map(|(own, track)| (*own, track.sample(time))));
        }
        let events = clip.events().iter().filter(|event| (start..=end).contains(&event.seconds()));
        let events = events.map(|it| Event::new(it.name(), it.seconds() - start));
        Ok(baker.finish(clip.name()).with_events(events))
    }
}
