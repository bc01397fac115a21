//! Three ways to chase one goal, at a frame rate of the user's choosing.

use std::{collections::VecDeque, f64::consts::TAU};

use ik::{
    nalgebra::Point3,
    smooth::{Decay, Rate, Response, Spring},
};

/// Seconds of the past that are kept.
pub const MEMORY: f64 = 4.0;
/// The frame rate at which the lerp's share is tuned to match the others.
pub const TUNED_FPS: f64 = 60.0;

/// Lengths are in heights of the field, with Z at 0.
pub struct SmoothingDemo {
    pub fps: f64,
    /// Seconds by which each should trail a goal that moves steadily.
    pub lag: f64,
    /// Where the user holds the goal. Otherwise it roams.
    pub held: Option<Point3<f64>>,
    decay: Decay<Point3<f64>>,
    spring: Spring<Point3<f64>>,
    /// Seconds that have passed and are not yet a whole frame.
    owed: f64,
    /// Oldest first, and never empty.
    pub ticks: VecDeque<Tick>,
}

#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub time: f64,
    pub goal: Point3<f64>,
    /// The lerp, the decay and the spring.
    pub chasers: [Point3<f64>; 3],
}

fn roam(time: f64) -> Point3<f64> {
    let turn = time * TAU / 5.0;
    Point3::new(0.5 * turn.sin(), 0.3 * (2.0 * turn).sin(), 0.0)
}

impl Default for SmoothingDemo {
    fn default() -> Self {
        let (goal, lag) = (roam(0.0), 0.2);
        Self {
            fps: 20.0,
            lag,
            held: None,
            decay: Decay::new(goal, Rate::per_second(1.0 / lag)),
            spring: Spring::new(goal, Response::smooth_time(lag)),
            owed: 0.0,
            ticks: [Tick { time: 0.0, goal, chasers: [goal; 3] }].into(),
        }
    }
}

impl SmoothingDemo {
    /// The share of the gap that the lerp closes in every frame, however long.
    pub fn share(&self) -> f64 {
        1.0 / (1.0 + self.lag * TUNED_FPS)
    }

    pub fn now(&self) -> Tick {
        self.ticks[self.ticks.len() - 1]
    }

    /// Runs the frames that fit in `seconds`.
    pub fn advance(&mut self, seconds: f64) {
        self.decay.set_rate(Rate::per_second(1.0 / self.lag));
        self.spring.set_response(Response::smooth_time(self.lag));
        self.owed += seconds;
        let (dt, frames) = (1.0 / self.fps, (self.owed * self.fps).floor());
        self.owed -= frames * dt;
        for left in (1..=frames as usize).rev() {
            let last = self.now();
            let time = last.time + dt;
            let goal =
                self.held.map_or(roam(time), |held| last.goal.lerp(&held, 1.0 / left as f64));
            let chasers = [
                last.chasers[0].lerp(&goal, self.share()),
                self.decay.update(goal, dt),
                self.spring.update(goal, dt),
            ];
            self.ticks.push_back(Tick { time, goal, chasers });
            while self.ticks[0].time < time - MEMORY {
                self.ticks.pop_front();
            }
        }
    }

    /// Seconds by which a chaser has lately trailed: its mean distance from the goal, over the
    /// goal's mean speed. A goal at rest gives none.
    pub fn measured_lag(&self, chaser: usize) -> Option<f64> {
        let (mut area, mut travel) = (0.0, 0.0);
        for (last, tick) in self.ticks.iter().zip(self.ticks.iter().skip(1)) {
            area += (tick.goal - tick.chasers[chaser]).norm() * (tick.time - last.time);
            travel += (tick.goal - last.goal).norm();
        }
        (travel > 0.05).then(|| area / travel)
    }
}
