//! Solvers that are chosen from data, and settings by name.

use ik::{
    AnyGoal, AnySolver, Budget, Reason, Setting, SettingRange, SettingValue, Settings, SolverKind,
    SolverSpec, Tolerance,
};
use support::{
    Random, Z, narrow, rigs,
    solvers::{ALL, Kind, Solver},
};

use crate::at;

#[test]
fn any_solver_gives_the_bits_of_the_one_that_it_stands_for() {
    let (rig, mut random) = (rigs::limited_arm(), Random::new(1));
    let skeleton = rig.skeleton();
    let tolerance = Tolerance::new().distance(1e-4_f32).angle(0.05_f32.to_radians());
    let kinds = [SolverKind::TwoBone, SolverKind::Ccd, SolverKind::Fabrik, SolverKind::Dls];
    for (kind, own) in kinds.into_iter().zip(ALL) {
        let mid = (own == Kind::TwoBone).then_some(1);
        let spec = SolverSpec { mid, ..SolverSpec::new(kind, 0, &[3]) };
        let mut any = AnySolver::new(&skeleton, &spec).unwrap().clone();
        let mut own = Solver::new(own, &skeleton, 0, 3, 1e-4);
        any.configure(&tolerance.into());
        for _ in 0..20 {
            let goal = at(random.direction() * 0.4).pole(narrow(Z)).weight(0.9);
            let (mut ours, mut theirs, mut report) = (rig.input(), rig.input(), Default::default());
            let work = || report = any.solve(&mut ours, &[goal.into()])[0];
            assert_eq!(allocation_counter::measure(work).count_total, 0);
            assert_eq!((report, ours), (own.solve(&mut theirs, goal), theirs), "{kind:?}");
        }
        let too_many = any.solve(&mut rig.input(), &[AnyGoal::default(); 2])[0];
        assert_eq!(too_many.miss().unwrap().reason(), Reason::Invalid);
    }
    assert!(AnySolver::new(&skeleton, &SolverSpec::new(SolverKind::Ccd, 0, &[2, 3])).is_err());
    assert!(AnySolver::new(&skeleton, &SolverSpec::new(SolverKind::Planter, 0, &[3])).is_err());
}

/// This fails for a setting that is in the table, and that its solver does not both take and give back.
#[test]
fn each_solver_keeps_exactly_the_settings_that_the_table_gives_it() {
    let value = |setting: Setting| match setting.range() {
        SettingRange::Count(_) => SettingValue::Whole(3 + setting as u64),
        _ => SettingValue::Real(1.0 / (2.0 + setting as u32 as f64)),
    };
    let given = |is_given: &dyn Fn(Setting) -> bool| {
        let each = Setting::ALL.iter().filter(|&&it| is_given(it));
        each.fold(Settings::default(), |all, &it| all.with(it, Some(value(it))))
    };
    let skeleton = rigs::limited_arm().skeleton::<f64>();
    macro_rules! check {
        ($($solver:ident($($joints:expr),*)),*) => {$(
            let mut solver = ik::$solver::new(&skeleton, $($joints),*).unwrap();
            let defaults = solver.settings();
            solver.configure(&given(&|_| true));
            assert_eq!(solver.settings(), given(&|it| it.is_for(SolverKind::$solver)));
            solver.configure(&Settings::default());
            assert_eq!(solver.settings(), defaults);
        )*};
    }
    check!(TwoBone(0, 1, 3), Ccd(0, 3), Fabrik(0, 3), FabrikTree(0, &[3]), Dls(0, &[3]), Aim(0, 3));
    assert_eq!(Settings::default().budget(), Budget::default());
}

#[test]
fn settings_keep_the_places_that_recordings_know_them_by() {
    let released =
        "tolerance angle_tolerance iterations restarts seed soften stretch max_step taper pull";
    assert!(released.split(' ').zip(Setting::ALL).all(|(name, it)| it.name() == name));
}
