//! The table of `ik solve` for planted feet: each one's worst sink, hover and slip.

use std::io::{self, Write};

use ik::{Real, Skeleton, feet::Footstep};
use ik_scene::{Frame, Walk};

use crate::table::{self, number};

pub struct Feet<'a, T: Real> {
    walk: &'a Walk<T>,
    feet: Vec<Foot>,
    frames: usize,
    probes: usize,
    /// How many more walk in a crowd.
    others: usize,
}

/// The worst of each figure so far, and its time.
#[derive(Clone, Copy, Default)]
struct Foot {
    steps: usize,
    has_stood: bool,
    worst: [(f64, f64); 3],
    shortfall: (f64, f64),
}

impl<'a, T: Real> Feet<'a, T> {
    pub fn new(walk: &'a Walk<T>) -> Self {
        let feet = vec![Foot::default(); walk.legs().len()];
        Self { walk, feet, frames: 0, probes: 0, others: 0 }
    }

    pub fn add(&mut self, frame: &Frame<T>) {
        (self.frames, self.probes) = (self.frames + 1, self.probes + frame.probes().len());
        self.others = frame.crowd_solved().len();
        let keep = |worst: &mut (f64, f64), value: f64| {
            if value > worst.0 {
                *worst = (value, frame.time());
            }
        };
        for (foot, state) in self.feet.iter_mut().zip(frame.feet()) {
            foot.steps += usize::from(state.report.footstep() == Some(Footstep::Landed));
            foot.has_stood |= state.report.is_planted();
            let figures = [state.errors.sink, state.errors.hover, state.errors.slip];
            foot.worst.iter_mut().zip(figures).for_each(|(worst, value)| keep(worst, value));
            if state.report.is_planted() {
                keep(&mut foot.shortfall, state.report.shortfall());
            }
        }
    }

    pub fn write(&self, skeleton: &Skeleton<T>, out: &mut impl Write) -> io::Result<()> {
        let leg = self.walk.leg_length();
        let shown = |(value, time): (f64, f64)| match 100.0 * value / leg {
            ..0.05 => "0".into(),
            percent => format!("{} ({percent:.1}%) at {time:.2} s", number(value)),
        };
        let rows = self.feet.iter().zip(self.walk.legs()).map(|(foot, limb)| {
            let ([sink, hover, slip], (shortfall, time)) = (foot.worst.map(shown), foot.shortfall);
            let why = if shortfall > 0.01 * leg {
                format!("at {time:.2} s, the leg is {} too short for its stride", number(shortfall))
            } else if foot.has_stood {
                String::new()
            } else {
                "it is never planted: it is in the air throughout, or finds no ground".into()
            };
            let name = skeleton.joints()[limb.end()].name().into();
            [name, foot.steps.to_string(), sink, hover, slip, why]
        });
        let heading = ["foot", "steps", "worst sink", "worst hover", "worst slip", "why"];
        table::write(out, heading, rows)?;
        let probes = self.probes as f64 / self.frames as f64;
        writeln!(
            out,
            "\nPercentages are of the leg's length, {}. Ground probes in a frame: {probes:.1}.",
            number(leg)
        )?;
        if self.others > 0 {
            writeln!(out, "The figures are for the first of a crowd of {}.", self.others + 1)?;
        }
        Ok(())
    }
}
