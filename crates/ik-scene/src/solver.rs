//! Any of the solvers for chains, made from its joints and its settings.

use ik::{
    Aim, Budget, Ccd, Dls, DlsGoal, Fabrik, FabrikTree, Real, Skeleton, Tolerance, TreeGoal,
    TwoBone,
    record::format::{Joints, Kind, Settings},
};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a scene has few solves, and each keeps its kind")]
pub(crate) enum Solver<T: Real> {
    TwoBone(TwoBone<T>),
    Ccd(Ccd<T>),
    Fabrik(Fabrik<T>),
    /// Each with room for a frame's goals.
    FabrikTree(Box<FabrikTree<T>>, Vec<TreeGoal<T>>),
    Dls(Box<Dls<T>>, Vec<DlsGoal<T>>),
    Aim(Aim<T>),
    /// One that remembers, which a recording's player keeps.
    Elsewhere,
}

impl<T: Real> Solver<T> {
    pub fn new(skeleton: &Skeleton<T>, joints: &Joints) -> Result<Self, ik::Error> {
        let &Joints { kind, root, mid, ref tips } = joints;
        let tip = if let [tip] = tips[..] { tip } else { usize::MAX };
        Ok(match kind {
            Kind::TwoBone => Self::TwoBone(TwoBone::new(skeleton, root, mid.unwrap_or(root), tip)?),
            Kind::Ccd => Self::Ccd(Ccd::new(skeleton, root, tip)?),
            Kind::Fabrik => Self::Fabrik(Fabrik::new(skeleton, root, tip)?),
            Kind::Aim => Self::Aim(Aim::new(skeleton, root, tip)?),
            Kind::FabrikTree => Self::FabrikTree(
                FabrikTree::new(skeleton, root, tips)?.into(),
                Vec::with_capacity(tips.len()),
            ),
            Kind::Dls => {
                Self::Dls(Dls::new(skeleton, root, tips)?.into(), Vec::with_capacity(tips.len()))
            }
            Kind::WholeBody | Kind::Planter | Kind::Climber => Self::Elsewhere,
        })
    }

    /// Sets each setting that it has, to its default if none is given.
    pub fn configure(&mut self, settings: &Settings) {
        let (tolerance, or_zero) =
            (tolerance(settings), |value: Option<f64>| T::of(value.unwrap_or(0.0)));
        let budget = (settings.iterations.map_or_else(Budget::default, Budget::iterations))
            .seed(settings.seed.unwrap_or(0));
        let budget = settings.restarts.map_or(budget, |restarts| budget.restarts(restarts));
        match self {
            Self::TwoBone(solver) => {
                solver.set_tolerance(tolerance);
                solver.set_soften(or_zero(settings.soften));
                solver.set_stretch(or_zero(settings.stretch));
            }
            Self::Ccd(solver) => {
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
                solver.set_max_step(settings.max_step.map_or(T::two_pi(), T::of));
                solver.set_taper(or_zero(settings.taper));
            }
            Self::Fabrik(solver) => {
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
            }
            Self::FabrikTree(solver, _) => {
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
            }
            Self::Dls(solver, _) => {
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
                solver.set_pull(or_zero(settings.pull));
            }
            Self::Aim(solver) => solver.set_tolerance(tolerance),
            Self::Elsewhere => {}
        }
    }
}

pub(crate) fn tolerance<T: Real>(settings: &Settings) -> Tolerance<T> {
    let usual = Tolerance::new();
    let near = settings.tolerance.map_or(usual, |distance| usual.distance(T::of(distance)));
    settings.angle_tolerance.map_or(near, |radians| near.angle(T::of(radians)))
}

/// `base`, but for what `given` sets.
pub(crate) fn overridden(base: Settings, given: Settings) -> Settings {
    Settings {
        tolerance: given.tolerance.or(base.tolerance),
        angle_tolerance: given.angle_tolerance.or(base.angle_tolerance),
        iterations: given.iterations.or(base.iterations),
        restarts: given.restarts.or(base.restarts),
        seed: given.seed.or(base.seed),
        soften: given.soften.or(base.soften),
        stretch: given.stretch.or(base.stretch),
        max_step: given.max_step.or(base.max_step),
        taper: given.taper.or(base.taper),
        pull: given.pull.or(base.pull),
    }
}
