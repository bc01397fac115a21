//! The table of `ik solve` for a climb: each limb's holds and worst miss, and how the climb ended.

use std::io::{self, Write};

use ik::{Real, Report, Skeleton, climb::Contact};
use ik_scene::{Climb, ClimbState};

use crate::table::{self, number, plain};

pub struct Ascent<'a, T: Real> {
    climb: &'a Climb<T>,
    skeleton: &'a Skeleton<T>,
    limbs: Vec<Limb<T>>,
    /// Since when it has rested, and why.
    rest: Option<(f64, String)>,
}

#[derive(Clone, Copy, Default)]
struct Limb<T: Real> {
    first: Option<usize>,
    last: Option<usize>,
    moves: usize,
    is_moving: bool,
    worst: Option<(f64, Report<T>)>,
}

impl<'a, T: Real> Ascent<'a, T> {
    pub fn new(climb: &'a Climb<T>, skeleton: &'a Skeleton<T>) -> Self {
        Self { climb, skeleton, limbs: vec![Limb::default(); climb.limbs().len()], rest: None }
    }

    pub fn add(&mut self, time: f64, state: &ClimbState<T>) {
        for ((limb, contact), &report) in
            self.limbs.iter_mut().zip(state.climber().contacts()).zip(state.reports())
        {
            let was_moving = std::mem::replace(&mut limb.is_moving, contact == Contact::Moving);
            limb.moves += usize::from(was_moving && !limb.is_moving);
            if let Contact::Hold(hold) = contact {
                limb.last = Some(hold);
                limb.first.get_or_insert(hold);
            }
            // A limb on its way may be held up by the rock, which is no miss.
            if !limb.is_moving
                && limb.worst.is_none_or(|(_, worst)| report.distance() > worst.distance())
            {
                limb.worst = Some((time, report));
            }
        }
        let since = self.rest.as_ref().map_or(time, |(since, _)| *since);
        self.rest = state.explain(self.skeleton).map(|why| (since, why));
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let rows = self.limbs.iter().zip(self.climb.limbs()).map(|(limb, &joint)| {
            let (time, worst) = limb.worst.unwrap_or_default();
            let [first, last] =
                [limb.first, limb.last].map(|it| it.map_or(String::new(), |it| it.to_string()));
            let why =
                worst.miss().map(|miss| format!("at {time:.2} s, {}", miss.explain(self.skeleton)));
            let name = self.skeleton.joints()[joint].name().into();
            let distance = number(worst.distance().widen());
            [name, first, last, limb.moves.to_string(), distance, why.unwrap_or_default()]
        });
        let heading = ["limb", "first hold", "last hold", "moves", "worst distance", "why"];
        table::write(out, heading, rows)?;
        match &self.rest {
            Some((since, why)) => writeln!(out, "\nFrom {since:.2} s it rests: {}.", plain(why)),
            None => writeln!(
                out,
                "\nIt is still climbing at the end. To see more, raise `seconds` in [play]."
            ),
        }
    }
}
