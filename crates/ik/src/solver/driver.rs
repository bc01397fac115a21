//! What the iterative solvers have in common: load the chain, search with a method, write the pose, and report.

use alloc::boxed::Box;

use super::{
    Budget, Observer, Phase, Report, Settings,
    chain::Chain,
    geared::Geared,
    goal::Request,
    iterate::{Method, Search},
    miss::Flaw,
    tracking::Tracking,
};
use crate::{LocalPose, Real};

#[derive(Clone, Debug)]
pub(super) struct Driver<T: Real, M> {
    pub chain: Chain<T>,
    pub method: M,
    pub budget: Budget,
    search: Search<T>,
    /// It takes the place of a method that cannot move geared joints.
    geared: Option<Box<Geared<T>>>,
}

impl<T: Real, M: Method<T>> Driver<T, M> {
    pub fn new(method: M, chain: Chain<T>) -> Self {
        let geared = if M::MOVES_ALL_AT_ONCE { None } else { Geared::new(&chain) };
        let search = Search::new(&chain, M::MOVES_ALL_AT_ONCE);
        Self { budget: Budget::default(), search, geared, method, chain }
    }

    pub fn settings(&self) -> Settings {
        Settings::from(self.chain.tolerance).with_budget(self.budget)
    }

    pub fn configure(&mut self, settings: &Settings) {
        (self.chain.tolerance, self.budget) = (settings.tolerance(), settings.budget());
    }

    /// Solves a chain that has one goal.
    #[inline]
    pub fn solve_one(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        request: (Request<T>, Tracking<T>),
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        let Self { chain, method, budget, search, geared } = self;
        match geared {
            Some(geared) => geared.solve(chain, pose, request, *budget, observer),
            None => search.solve_one(chain, method, pose, request, *budget, observer),
        }
    }

    /// Solves for `count` goals, and fills a report for each tip. Says whether the pose and the count could be used.
    #[inline]
    pub fn solve_all(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        (count, request): (usize, impl Fn(usize) -> Request<T>),
        tracking: Tracking<T>,
        reports: &mut [Report<T>],
        observer: &mut impl Observer<T>,
    ) -> bool {
        let Self { chain, method, budget, search, geared } = self;
        let loaded = match count == chain.targets.len() {
            true => chain.load(pose, request),
            false => Err((Flaw::NoGoal, chain.links[0].joint)),
        };
        if let Err((flaw, joint)) = loaded {
            reports.fill(Report::invalid(flaw, joint));
            return false;
        }
        let ending = match geared {
            Some(geared) => geared.run(chain, (*budget, tracking), observer),
            None => search.run(chain, method, (*budget, tracking), observer),
        };
        chain.store(pose);
        chain.show(observer, Phase::Finish);
        reports.iter_mut().enumerate().for_each(|(tip, it)| *it = chain.report(tip, ending));
        true
    }
}
