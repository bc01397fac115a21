//! The ground, as far as the recorded probes have shown it.

use std::collections::VecDeque;

use ik::{
    Placement, Transform,
    ground::{Ground, Hit, Probe},
    nalgebra::{Point3, Vector3},
    record::format,
};

use super::recorded_frame::Call;

/// It remembers this many hits, which is some seconds of a walk.
const MOST_REMEMBERED: usize = 512;
/// A probe within this share of a leg from a recorded one is that one, as another machine has rounded it.
const SAME: f64 = 1e-3;

#[derive(Clone, Debug, Default)]
pub(super) struct KnownGround {
    /// The latest hits, each with where its platform then was.
    hits: VecDeque<(Hit, Option<Placement>)>,
    /// Where each of their platforms was last seen.
    platforms: Vec<(u64, Option<Placement>)>,
    /// This frame's probes, and for each whether it was guessed.
    pub probes: Vec<(Probe, Option<Hit>)>,
    pub guesses: Vec<bool>,
}

/// The ground of one call.
pub(super) struct Replayed<'a> {
    known: &'a mut KnownGround,
    recorded: &'a [(format::Probe, Option<format::Hit>)],
    leg: f64,
}

impl KnownGround {
    /// `leg` is a leg's length in the world.
    pub fn during<'a>(&'a mut self, call: &'a Call, leg: f64) -> Replayed<'a> {
        self.probes.clear();
        self.guesses.clear();
        for &(id, place) in &call.platforms {
            self.platforms.retain(|it| it.0 != id);
            let unscaled = |it: Transform<f64>| Placement::new(it.translation, it.rotation);
            self.platforms.push((id, place.map(unscaled)));
        }
        for hit in call.probes.iter().filter_map(|it| it.1.map(Hit::from)) {
            if self.hits.iter().rev().take(16).all(|it| it.0 != hit) {
                self.hits.push_back((hit, hit.platform().and_then(|id| self.platform(id))));
            }
        }
        self.hits.drain(..self.hits.len().saturating_sub(MOST_REMEMBERED));
        self.platforms.drain(..self.platforms.len().saturating_sub(MOST_REMEMBERED));
        Replayed { known: self, recorded: &call.probes, leg }
    }

    pub fn platform(&self, id: u64) -> Option<Placement> {
        self.platforms.iter().rfind(|it| it.0 == id)?.1
    }

    /// Where a probe meets the plane of the hit that is nearest to it.
    fn guess(&self, probe: &Probe) -> Option<Hit> {
        let planes = self.hits.iter().map(|(hit, then)| {
            let Some((then, now)) = then.zip(hit.platform().and_then(|id| self.platform(id)))
            else {
                return (hit, hit.point(), hit.normal());
            };
            let carried = |at: Point3<f64>| now.point_to_world::<f64>(then.point_to_model(at));
            (hit, carried(hit.point()), carried(hit.point() + hit.normal()) - carried(hit.point()))
        });
        let distance = |point: Point3<f64>| {
            let along = (point - probe.origin()).dot(&probe.direction());
            (point - probe.at(along.clamp(0.0, probe.length().max(0.0)))).norm_squared()
        };
        let planes = planes.filter(|plane| distance(plane.1).is_finite());
        let (hit, point, normal) = planes.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
        let along = (point - probe.origin()).dot(&normal) / probe.direction().dot(&normal);
        let hit =
            format::Hit { point: probe.at(along).into(), normal: normal.into(), ..(*hit).into() };
        (0.0..=probe.length()).contains(&along).then(|| hit.into())
    }
}

impl Ground for Replayed<'_> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let is_same = |(recorded, _): &&(format::Probe, _)| {
            let way = Vector3::from(recorded.direction) * recorded.length;
            let apart = (probe.origin() - Point3::from(recorded.origin)).norm()
                + (*probe.direction() * probe.length() - way).norm();
            apart <= SAME * self.leg
        };
        let in_turn = self.recorded.get(self.known.probes.len());
        let recorded = in_turn.into_iter().chain(self.recorded).find(is_same);
        let hit = recorded.map_or_else(|| self.known.guess(probe), |it| it.1.map(Into::into));
        self.known.probes.push((*probe, hit));
        self.known.guesses.push(recorded.is_none());
        hit
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        self.known.platform(id)
    }
}
