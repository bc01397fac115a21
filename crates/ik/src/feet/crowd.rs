//! Many characters of one skeleton, planted together.

use alloc::{vec, vec::Vec};
use core::mem::swap;

use fearless_simd::{Simd, dispatch};

use super::{
    FootReport, Motion, Planter, PlanterState, Trouble,
    animated::Animated,
    frame::Frame,
    troop::{self, Troop},
};
use crate::{
    LocalPose, Real,
    ground::Ground,
    math::{Lanes, MOST_LANES, Wide, simd_level},
    solver::must_solve_alone,
};

/// The lanes' legs are on the stack, where this many take 20 KB.
const MOST_LEGS: usize = 8;

/// Plants the feet of many characters that share a skeleton, with their legs on SIMD lanes.
///
/// A character is only a [`PlanterState`], which the game keeps, so characters can come and go. Each
/// gets the pose that a [`Planter`] of its own would give it, bit for bit.
///
/// ```
/// use ik::{*, feet::*, ground::HeightFunction};
/// # let joint = |parent, at: [f32; 3]| Joint::new("", parent, Transform::from_translation(at));
/// # let leg = |x, first| [(0, [x, 0.0, 0.0]), (first, [0.0, -0.42, 0.02]), (first + 1, [0.0, -0.4, -0.02]), (first + 2, [0.0, -0.06, 0.15])];
/// # let legs = [leg(0.1, 1), leg(-0.1, 5)].concat().into_iter().map(|(parent, at)| joint(Some(parent), at));
/// # let skeleton = Skeleton::new([joint(None, [0.0, 0.9, 0.0])].into_iter().chain(legs))?;
/// # let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new())?;
/// let mut crowd = Crowd::new(&Planter::new(&skeleton, &body)?);
/// let mut states = vec![crowd.new_state(); 100];
/// let mut troubles = vec![None; 100];
/// let hill = HeightFunction::new([0.0, 1.0, 0.0], |at| 0.3 * at.x);
///
/// // Each frame:
/// let mut poses = vec![skeleton.rest_pose(); 100];
/// let place = |x: f64| Placement::at([x, 0.3 * x, 0.0]);
/// let motions: Vec<_> = (0..100).map(|x| Motion::new(place(x.into()), 1.0 / 60.0)).collect();
/// crowd.update(&mut states, &mut poses, &motions, hill, &mut troubles);
///
/// let left = crowd.feet(&states[50]).next().unwrap();
/// assert!((left.contact().y - 0.3 * 50.1).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Crowd<T: Real = f32> {
    /// The first serves [`Self::update`], and the others are for threads.
    crews: Vec<Crew<T>>,
}

/// What one thread works with.
#[derive(Clone, Debug)]
struct Crew<T: Real> {
    /// For a character that cannot go in a lane. Its own state stays new.
    planter: Planter<T>,
    frames: Vec<Frame>,
}

/// Slices of one length.
struct Part<'a, P> {
    states: &'a mut [PlanterState],
    poses: &'a mut [P],
    motions: &'a [Motion<'a>],
    troubles: &'a mut [Option<Trouble>],
}

impl<T: Real> Crowd<T> {
    /// For characters like this planter's, with its [lean](Planter::set_lean). They share its gaits.
    pub fn new(planter: &Planter<T>) -> Self {
        let mut planter = planter.clone();
        planter.restore(&PlanterState::new(planter.legs.each.len()));
        let frames = vec![Frame::new(&planter.legs); MOST_LANES];
        Self { crews: vec![Crew { planter, frames }] }
    }

    /// A character that has had no frame yet. A [planter's state](Planter::state) will do too, and
    /// [`Planter::restore`] takes a character out of the crowd.
    pub fn new_state(&self) -> PlanterState {
        self.crews[0].planter.state.clone()
    }

    /// As [`Planter::feet`], for one of its characters.
    pub fn feet<'a>(
        &self,
        state: &'a PlanterState,
    ) -> impl ExactSizeIterator<Item = FootReport<'a>> + use<'a, T> {
        state.reports(self.crews[0].planter.legs.upright)
    }

    /// As [`Planter::update`] for the state, the pose and the motion at each index, and fills
    /// `troubles` with what that returns. It gives the first of those, and never allocates.
    ///
    /// A body with over eight legs is planted without lanes, and so are the characters beside a pose that
    /// is being recorded. If the slices differ in length, nothing is planted and the trouble is
    /// [`Crowd`](Trouble::Crowd).
    #[must_use = "a trouble means that the feet were not planted as asked"]
    pub fn update<P: LocalPose<T>>(
        &mut self,
        states: &mut [PlanterState],
        poses: &mut [P],
        motions: &[Motion],
        mut ground: impl Ground,
        troubles: &mut [Option<Trouble>],
    ) -> Option<Trouble> {
        let Some(all) = Part::new(states, poses, motions, troubles) else {
            return Some(Trouble::Crowd);
        };
        self.crews[0].update(all, &mut ground);
        troubles.iter().find_map(|&trouble| trouble)
    }

    /// As [`update`](Self::update), on the threads of the current `rayon` pool. The results do not depend
    /// on how many there are. Each part of the crowd gets a clone of `ground`, so pass a reference to a large one.
    ///
    /// It allocates when it meets more threads than before, and `rayon` may when it is called from
    /// outside its pool.
    #[cfg(feature = "rayon")]
    #[must_use = "a trouble means that the feet were not planted as asked"]
    pub fn par_update<P: LocalPose<T> + Send>(
        &mut self,
        states: &mut [PlanterState],
        poses: &mut [P],
        motions: &[Motion],
        ground: impl Ground + Clone + Sync,
        troubles: &mut [Option<Trouble>],
    ) -> Option<Trouble> {
        use rayon::prelude::*;

        /// So that a thread that is held up leaves its work to the others.
        const PARTS_FOR_A_THREAD: usize = 16;
        let Some(all) = Part::new(states, poses, motions, troubles) else {
            return Some(Trouble::Crowd);
        };
        let parts = PARTS_FOR_A_THREAD * rayon::current_num_threads();
        while self.crews.len() < parts {
            self.crews.push(self.crews[0].clone());
        }
        let size = all.states.len().div_ceil(parts).max(1).next_multiple_of(MOST_LANES);
        let (states, poses) = (all.states.par_chunks_mut(size), all.poses.par_chunks_mut(size));
        (
            &mut self.crews[..],
            states,
            poses,
            all.motions.par_chunks(size),
            all.troubles.par_chunks_mut(size),
        )
            .into_par_iter()
            .with_max_len(1)
            .for_each(|(crew, states, poses, motions, troubles)| {
                crew.update(Part { states, poses, motions, troubles }, &mut ground.clone());
            });
        troubles.iter().find_map(|&trouble| trouble)
    }
}

impl<'a, P> Part<'a, P> {
    fn new(
        states: &'a mut [PlanterState],
        poses: &'a mut [P],
        motions: &'a [Motion<'a>],
        troubles: &'a mut [Option<Trouble>],
    ) -> Option<Self> {
        if [poses.len(), motions.len(), troubles.len()] != [states.len(); 3] {
            troubles.fill(Some(Trouble::Crowd));
            return None;
        }
        Some(Self { states, poses, motions, troubles })
    }

    /// Up to `count` of them from `first` on.
    #[inline(always)]
    fn some(&mut self, first: usize, count: usize) -> Part<'_, P> {
        let span = first..self.states.len().min(first + count);
        Part {
            states: &mut self.states[span.clone()],
            poses: &mut self.poses[span.clone()],
            motions: &self.motions[span.clone()],
            troubles: &mut self.troubles[span],
        }
    }
}

impl<T: Real> Crew<T> {
    fn update<P: LocalPose<T>>(&mut self, part: Part<P>, ground: &mut impl Ground) {
        dispatch!(simd_level(), simd => self.update_groups(simd, part, ground));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update_groups<S: Simd, P: LocalPose<T>>(
        &mut self,
        simd: S,
        mut part: Part<P>,
        ground: &mut impl Ground,
    ) {
        let (lanes, legs) = (Wide::<f32, S>::LANES, self.planter.legs.each.len());
        let last_joint = self.planter.legs.rest.len() - 1;
        let mut animated = [Animated::blank(Wide::new(simd, 0.0)); MOST_LEGS];
        for first in (0..part.states.len()).step_by(lanes) {
            let group = part.some(first, lanes);
            let is_usual = group.states.len() == lanes
                && group.states.iter().all(|state| state.feet.len() == legs)
                && !group.poses.iter_mut().any(|pose| must_solve_alone(pose, last_joint));
            match animated.get_mut(..legs).filter(|_| is_usual) {
                Some(animated) => self.update_together(group, animated, ground),
                None => self.update_singly(group, ground),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update_together<L: Lanes<One = f32>, P: LocalPose<T>>(
        &mut self,
        Part { states, poses, motions, troubles }: Part<P>,
        animated: &mut [Animated<L>],
        ground: &mut impl Ground,
    ) {
        let Self { planter: Planter { legs, limits, lean, .. }, frames } = self;
        // A large crowd is in no cache. Fetched together, its states cost less than one by one.
        for foot in states.iter().flat_map(|state| &state.feet) {
            core::hint::black_box(*foot);
        }
        let lanes = &poses[..L::LANES];
        troop::read(
            legs,
            #[inline(always)]
            |lane, joint| lanes[lane].local(joint),
            frames,
            animated,
        );
        for lane in 0..L::LANES {
            let (frame, state, (motion, misfit)) =
                (&mut frames[lane], &mut states[lane], motions[lane].usable(legs));
            frame.start(state, &legs.each, &motion, &mut |id| ground.platform(id));
            frame.finish(state, &legs.each, &motion, ground);
            troubles[lane] = misfit;
        }
        Troop { legs, limits, lean: *lean, frames, states, motions, poses }.pose(animated);
        for ((frame, state), trouble) in frames.iter().zip(states).zip(troubles) {
            if frame.trouble.is_some() {
                *trouble = frame.trouble;
                state.reset();
            }
        }
    }

    #[inline(never)]
    fn update_singly<P: LocalPose<T>>(&mut self, part: Part<P>, ground: &mut impl Ground) {
        let (planter, Part { states, poses, motions, troubles }) = (&mut self.planter, part);
        for (((state, pose), &motion), trouble) in
            states.iter_mut().zip(poses).zip(motions).zip(troubles)
        {
            if state.feet.len() != planter.legs.each.len() {
                *trouble = Some(Trouble::Crowd);
                continue;
            }
            planter.stamp.mark_replaced();
            swap(&mut planter.state, state);
            *trouble = planter.update(pose, motion, &mut *ground);
            swap(&mut planter.state, state);
        }
    }
}
