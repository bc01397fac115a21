//! Many characters of one skeleton, planted together.

use alloc::{vec, vec::Vec};

use super::{FootReport, Motion, Planter, PlanterState, Trouble};
use crate::{LocalPose, Real, ground::Ground};

/// Plants the feet of many characters that share a skeleton, on one thread or on several.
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
    /// Each takes the states in turn. The first serves [`Self::update`], and the others are for threads.
    planters: Vec<Planter<T>>,
}

/// Slices of one length.
struct Part<'a, P> {
    states: &'a mut [PlanterState],
    poses: &'a mut [P],
    motions: &'a [Motion<'a>],
    troubles: &'a mut [Option<Trouble>],
}

impl<T: Real> Crowd<T> {
    /// For characters like this planter's, with its [settings](Planter::settings). They share its gaits.
    pub fn new(planter: &Planter<T>) -> Self {
        let mut planter = planter.clone();
        planter.restore(&PlanterState::new(planter.legs.each.len()));
        Self { planters: vec![planter] }
    }

    /// A character that has had no frame yet. A [planter's state](Planter::state) will do too, and
    /// [`Planter::restore`] takes a character out of the crowd.
    pub fn new_state(&self) -> PlanterState {
        self.planters[0].state.clone()
    }

    /// As [`Planter::feet`], for one of its characters.
    pub fn feet<'a>(
        &self,
        state: &'a PlanterState,
    ) -> impl ExactSizeIterator<Item = FootReport<'a>> + use<'a, T> {
        state.reports(self.planters[0].legs.upright)
    }

    /// As [`Planter::update`] for the state, the pose and the motion at each index, and fills
    /// `troubles` with what that returns. It gives the first of those, and never allocates.
    ///
    /// If the slices differ in length, nothing is planted and the trouble is [`Crowd`](Trouble::Crowd).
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
        all.plant(&mut self.planters[0], &mut ground);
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
        while self.planters.len() < parts {
            self.planters.push(self.planters[0].clone());
        }
        let size = all.states.len().div_ceil(parts).max(1);
        let (states, poses) = (all.states.par_chunks_mut(size), all.poses.par_chunks_mut(size));
        (
            &mut self.planters[..],
            states,
            poses,
            all.motions.par_chunks(size),
            all.troubles.par_chunks_mut(size),
        )
            .into_par_iter()
            .with_max_len(1)
            .for_each(|(planter, states, poses, motions, troubles)| {
                Part { states, poses, motions, troubles }.plant(planter, &mut ground.clone());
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

    fn plant<T: Real>(self, planter: &mut Planter<T>, ground: &mut impl Ground)
    where
        P: LocalPose<T>,
    {
        let Self { states, poses, motions, troubles } = self;
        for (((state, pose), &motion), trouble) in
            states.iter_mut().zip(poses).zip(motions).zip(troubles)
        {
            if state.feet.len() != planter.legs.each.len() {
                *trouble = Some(Trouble::Crowd);
                continue;
            }
            *trouble =
                planter.update_with((state, &mut Default::default()), pose, motion, &mut *ground);
        }
    }
}
