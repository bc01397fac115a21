//! Retargets a whole clip.

use std::ops::{Bound, RangeBounds};

use ik::{Pose, Real, nalgebra::Isometry3};

use super::{
    Figures, Footing, Retargeter, Travel,
    contact::count_kept,
    limits::{Held, Limits},
    names,
    plan::{Plan, Survey},
    posed::Posed,
    transfer::Transfer,
    travel,
};
use crate::{
    Baker, Clip, Error, Event,
    error::require,
    root_path::{self, Waypoint},
};

/// At fewer keys a second, a planted foot strays between them.
const LEAST_FPS: f64 = 59.0;
/// More than this show nothing, though a clip may seem to have them if two of its keys are close together.
const MOST_FPS: f64 = 480.0;
const MOST_SECONDS: f64 = 3600.0;
const MOST_KEYS: usize = 20_000_000;

/// The part of a clip that is taken, and the frames that it is taken at.
struct Frames<'a, T: Real> {
    clip: &'a Clip<T>,
    seconds: [f64; 2],
    count: usize,
    fps: f64,
    /// The source's rest pose, and a pose to sample into.
    rest: Pose<T>,
    sampled: Pose<T>,
}

impl<'a, T: Real> Frames<'a, T> {
    fn new(
        clip: &'a Clip<T>,
        seconds: impl RangeBounds<f64>,
        rest: Pose<T>,
    ) -> Result<Self, Error> {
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
        let own_fps = ((clip.frame_count() - 1) as f64 / duration).min(MOST_FPS);
        let steps = (length * own_fps * (LEAST_FPS / own_fps).ceil()).round() as usize;
        let fps = if steps > 0 { steps as f64 / length } else { LEAST_FPS };
        Ok(Self { clip, seconds: [start, end], count: steps + 1, fps, sampled: rest.clone(), rest })
    }

    fn give(&mut self, seconds: f64, transfer: &mut Transfer) {
        self.sampled.copy_from_slice(&self.rest);
        self.clip.sample(T::of(self.seconds[0] + seconds), &mut self.sampled);
        transfer.give(&self.sampled);
    }
}

/// How far a joint or a sole is under the floor.
fn depth(posed: &Posed) -> f64 {
    (0..posed.legs().len()).map(|leg| -posed.clearance(leg)).fold(-posed.lowest(), f64::max)
}

impl Retargeter {
    /// Retargets some `seconds` of a clip, or with `..` all of it, with its morphs and its events. The result
    /// starts at time 0, and has about 60 frames a second, or the clip's own if those are more.
    ///
    /// Wherever the source's foot or hand is planted, IK holds the target's still, and a loop stays a loop.
    /// [`figures`](Self::figures) then says how well that went.
    ///
    /// # Errors
    /// If nothing is paired, if the seconds lie outside the clip, if there is no root joint for [`Travel::Root`], or past an
    /// hour or 20 million keys.
    pub fn clip<T: Real>(
        &mut self,
        clip: &Clip<T>,
        seconds: impl RangeBounds<f64>,
    ) -> Result<Clip<T>, Error> {
        self.clip_as(clip, seconds)
    }

    /// As [`clip`](Self::clip), for a target whose precision is not the source's.
    ///
    /// # Errors
    /// Likewise.
    pub fn clip_as<T: Real, U: Real>(
        &mut self,
        clip: &Clip<T>,
        seconds: impl RangeBounds<f64>,
    ) -> Result<Clip<U>, Error> {
        let keys =
            self.transfer.drives.iter().flatten().count() + self.morphs.iter().flatten().count();
        require!(keys > 0, "no legs were found, and the two have no joint's name in common");
        let has_root = self.travel != Travel::Root || self.transfer.target.root.is_some();
        require!(has_root, "the target has no joint above its hips to put the travel on");
        let mut frames = Frames::new(clip, seconds, self.transfer.source.real_rest.cast())?;
        let Frames { count, fps, seconds: [start, end], .. } = frames;
        require!((keys + 1) * count <= MOST_KEYS, "the limit for retargeting is {MOST_KEYS} keys");

        let has_legs = self.transfer.target.carrier.is_some();
        let give = |seconds, transfer: &mut Transfer| frames.give(seconds, transfer);
        let survey =
            has_legs.then(|| Survey::new(&mut self.transfer, (count, fps), give)).transpose()?;
        let plan =
            survey.as_ref().filter(|_| self.keeps_contacts()).map(|it| self.plan(&mut frames, it));
        let (travel, path) = survey.as_ref().map(|it| self.path(it, fps)).unwrap_or_default();

        let tracks = clip.morphs();
        let track = |(own, source): (usize, &Option<usize>)| {
            Some((own, &tracks.iter().rfind(|(morph, _)| Some(*morph) == *source)?.1))
        };
        let tracks: Vec<_> = self.morphs.iter().enumerate().filter_map(track).collect();
        let mut pose: Pose<U> = self.transfer.target.real_rest.cast();
        let mut baker = Baker::new(&pose, fps);
        let (mut feet, mut depths, mut contacts, mut held) =
            (Vec::new(), [0.0_f64; 2], [0, 0], [0, 0]);
        for frame in 0..count {
            let (ground, by) = self.solve(&mut frames, frame, survey.as_ref(), plan.as_ref());
            held = [held[0] + usize::from(by.by_range), held[1] + usize::from(by.by_speed)];
            if let Some(survey) = &survey {
                let (Transfer { source, target, .. }, kept) =
                    (&self.transfer, count_kept(&self.transfer));
                feet.extend(survey.feet(target, frame));
                depths = [depths[0].max(depth(source)), depths[1].max(depth(target))];
                contacts = [contacts[0] + kept[0], contacts[1] + kept[1]];
            }
            self.finish(ground, travel, path.get(frame).copied().unwrap_or_default(), &mut pose);
            baker.push(&pose);
            let time = (start + frame as f64 / fps) as f32;
            baker.set_morphs(tracks.iter().map(|(own, track)| (*own, track.sample(time))));
        }
        self.figures = survey.map(|survey| {
            let (slides, limits) = (survey.slides(&feet), self.limits.as_ref());
            let [source, result] =
                [0, 1].map(|it| Footing { slide: slides[it], penetration: depths[it] });
            Figures {
                source,
                result,
                contacts_kept: if contacts[1] > 0 {
                    contacts[0] as f64 / contacts[1] as f64
                } else {
                    1.0
                },
                at_a_stop: limits.map(|_| held[0] as f64 / count as f64),
                at_top_speed: limits
                    .filter(|it| it.has_top_speeds())
                    .map(|_| held[1] as f64 / count as f64),
            }
        });
        let events = clip.events().iter().filter(|event| (start..=end).contains(&event.seconds()));
        let events = events.map(|it| Event::new(it.name(), it.seconds() - start));
        Ok(baker.finish(clip.name()).with_events(events))
    }

    /// Gives the source its pose in a frame, and the height of the ground then.
    fn give<T: Real>(
        &mut self,
        frames: &mut Frames<T>,
        frame: usize,
        survey: Option<&Survey>,
    ) -> f64 {
        self.limits.iter_mut().filter(|_| frame == 0).for_each(Limits::reset);
        frames.give(frame as f64 / frames.fps, &mut self.transfer);
        survey.map_or(0.0, |it| it.ground(&self.transfer.source))
    }

    fn plan<T: Real>(&mut self, frames: &mut Frames<T>, survey: &Survey) -> Plan {
        let mut plan = Plan::new(survey, |frame, given, take| {
            let ground = self.give(frames, frame, Some(survey));
            let made = self.aim(ground, given);
            take(&self.transfer.target, &self.contacts, made);
        });
        for _ in 0..2 {
            let miss = |frame| {
                self.solve(frames, frame, Some(survey), Some(&plan));
                plan.miss(survey, frame, &self.transfer.target)
            };
            let misses: Vec<_> = (0..survey.hips.len()).map(miss).collect();
            if !plan.make_up(survey, &misses) {
                break;
            }
        }
        plan
    }

    /// Poses the target's body in a frame. It gives the height of the ground, and what the limits did.
    fn solve<T: Real>(
        &mut self,
        frames: &mut Frames<T>,
        frame: usize,
        survey: Option<&Survey>,
        plan: Option<&Plan>,
    ) -> (f64, Held) {
        let ground = self.give(frames, frame, survey);
        self.aim(ground, plan.map(|it| it.adjustments[frame]));
        plan.iter().for_each(|it| it.apply(frame, &mut self.transfer.target, &mut self.contacts));
        (ground, self.reach(ground, Some(1.0 / frames.fps)))
    }

    /// Where the travel goes, and the path that it takes.
    fn path(&self, survey: &Survey, fps: f64) -> (Travel, Vec<Isometry3<f64>>) {
        let target = &self.transfer.target;
        let has_root =
            target.root.is_some_and(|it| names::is_root(target.skeleton.joints()[it].name()));
        if travel::is_on_root(&survey.roots, &survey.hips) {
            return (self.travel(true), survey.roots.clone());
        }
        let path = root_path::path(&survey.hips, fps, survey.lap.is_some());
        (
            self.travel(has_root && travel::travels(&survey.hips)),
            path.into_iter().map(Waypoint::isometry).collect(),
        )
    }
}
