//! The output of `ik solve` for people: a row for each goal, showing its worst frame.

use std::{
    io::{self, Write},
    path::Path,
};

use ik::{Real, Reason, Report, SolverKind};
use ik_scene::Scene;

use crate::{
    climb::Ascent,
    coordinates,
    feet::Feet,
    layers::Story,
    parts::Parts,
    table::{self, counted, number, plain},
};

/// One goal, over the frames so far.
#[derive(Clone, Default)]
struct Tally<T: Real> {
    reached: usize,
    worst: Option<(f64, Report<T>)>,
    most_iterations: u32,
    /// When the pole first had trouble, and what it was.
    pole: Option<(f64, &'static str)>,
    /// When it first swung over.
    swing: Option<f64>,
}

impl<T: Real> Tally<T> {
    fn add(&mut self, time: f64, report: Report<T>) {
        let badness =
            |it: &Report<T>| (!it.reached(), !it.distance().is_finite(), it.distance(), it.angle());
        self.reached += usize::from(report.reached());
        self.most_iterations = self.most_iterations.max(report.iterations());
        let weak = report.pole_is_weak().then_some("the pole is nearly on the line to the goal");
        let blocked = report.pole_is_blocked().then_some("a limit stops the roll toward the pole");
        self.pole = self.pole.or(weak.or(blocked).map(|words| (time, words)));
        self.swing = self.swing.or(report.is_swinging_over().then_some(time));
        if self.worst.is_none_or(|(_, worst)| badness(&report) > badness(&worst)) {
            self.worst = Some((time, report));
        }
    }
}

pub fn write<T: Real>(scene: &Scene<T>, path: &Path, out: &mut impl Write) -> io::Result<()> {
    let (skeleton, frames) = (scene.skeleton(), scene.frame_count());
    let (joints, title) =
        (counted(skeleton.joints().len(), "joint"), plain(&path.to_string_lossy()));
    writeln!(out, "{title}: {joints}, {}\n", counted(frames, "frame"))?;
    let moves_feet = scene.walk().is_some() || scene.climb().is_some();
    let mut parts = Parts::default();
    if scene.solves().is_empty() && !moves_feet && scene.blending().is_none() && !scene.has_parts()
    {
        return writeln!(
            out,
            "There is nothing to solve: add a [[solve]], a [feet] or a [climb] table."
        );
    }
    let mut tallies: Vec<_> =
        scene.solves().iter().map(|solve| vec![Tally::default(); solve.tips().count()]).collect();
    let (mut player, mut feet) = (scene.player(), scene.walk().map(Feet::new));
    let mut ascent = scene.climb().map(|climb| Ascent::new(climb, skeleton));
    let mut story = Story::default();
    while let Some(frame) = player.advance() {
        frame.animator().into_iter().for_each(|animator| story.add(frame.time(), animator));
        ascent.iter_mut().zip(frame.climb()).for_each(|(it, state)| it.add(frame.time(), state));
        feet.iter_mut().for_each(|feet| feet.add(&frame));
        parts.add(&frame);
        for (solve, tallies) in tallies.iter_mut().enumerate() {
            tallies
                .iter_mut()
                .zip(frame.reports(solve))
                .for_each(|(tally, &report)| tally.add(frame.time(), report));
        }
    }

    story.write(out)?;
    feet.iter().try_for_each(|feet| feet.write(skeleton, out))?;
    ascent.iter().try_for_each(|ascent| ascent.write(out))?;
    if scene.has_parts() {
        if moves_feet {
            writeln!(out)?;
        }
        parts.write(out)?;
    }
    if tallies.is_empty() {
        return Ok(());
    } else if moves_feet || scene.has_parts() {
        writeln!(out)?;
    }
    let when =
        |time: f64| if frames > 1 { format!("at {} s, ", number(time)) } else { String::new() };
    let (mut rows, mut is_stuck) = (Vec::new(), false);
    for (solve, tallies) in scene.solves().iter().zip(tallies) {
        for (tip, tally) in solve.tips().zip(tallies) {
            let (time, worst) = tally.worst.unwrap_or_default();
            let miss = worst.miss().map(|miss| format!("{}{}", when(time), miss.explain(skeleton)));
            // Restarts would pop in an animation, and the closed forms have none.
            is_stuck |= frames == 1
                && matches!(solve.solver(), SolverKind::Ccd | SolverKind::Fabrik | SolverKind::Dls)
                && worst
                    .miss()
                    .is_some_and(|it| matches!(it.reason(), Reason::Limit | Reason::Stalled));
            let pole = tally.pole.map(|(time, words)| format!("{}{words}", when(time)));
            let swing = tally.swing.map(|time| format!("{}it begins to swing over", when(time)));
            let degrees = worst.angle().widen().to_degrees();
            rows.push([
                solve.solver().name().into(),
                skeleton.joints()[tip].name().into(),
                match frames {
                    1 => if worst.reached() { "yes" } else { "no" }.into(),
                    _ => format!("{} of {frames}", tally.reached),
                },
                number(worst.distance().widen()),
                if degrees > 0.0 { format!("{degrees:.2}°") } else { String::new() },
                tally.most_iterations.to_string(),
                miss.into_iter().chain(pole).chain(swing).collect::<Vec<_>>().join("; "),
            ]);
        }
    }
    let (distance, iterations) =
        if frames > 1 { ("worst distance", "most iterations") } else { ("distance", "iterations") };
    table::write(out, ["solver", "goal", "reached", distance, "angle", iterations, "why"], rows)?;
    player.current().map_or(Ok(()), |last| coordinates::write(scene, last.solved(), out))?;
    if is_stuck {
        writeln!(
            out,
            "\nThe search is local. If the goal may be in reach, give the [[solve]] `restarts = 100`."
        )?;
    }
    Ok(())
}
