//! The rock of a recorded climb, which is known only by the answers that it gave in one call.

use ik::{
    Placement,
    ground::{Ground, Hit, Probe, Rock},
    nalgebra::{Point3, Vector3},
    record::format,
};

use super::recorded_frame::Call;

/// A query that was recorded gets its own answer. Any other meets the plane of the answer to the most similar one.
pub(super) struct RecordedRock<'a>(pub &'a Call<'a>);

fn most_similar<'a, Q: 'a>(
    answers: &'a [(Q, Option<format::Hit>)],
    gap: impl Fn(&Q) -> f64,
) -> Option<(Hit, bool)> {
    let (query, hit) = answers.iter().min_by(|a, b| gap(&a.0).total_cmp(&gap(&b.0)))?;
    Some(((*hit)?.into(), gap(query) == 0.0))
}

impl Ground for RecordedRock<'_> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let gap = |it: &format::Probe| {
            let way = Vector3::from(it.direction) * it.length - *probe.direction() * probe.length();
            (Point3::from(it.origin) - probe.origin()).norm() + way.norm()
        };
        let (hit, is_same) = most_similar(&self.0.probes, gap)?;
        let distance = (hit.point() - probe.origin()).dot(&hit.normal())
            / probe.direction().dot(&hit.normal());
        let moved = (0.0..=probe.length())
            .contains(&distance)
            .then(|| Hit::new(probe.at(distance), hit.normal()));
        if is_same { Some(hit) } else { moved }
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        self.0.platforms.iter().find(|it| it.0 == id)?.1.map(Into::into)
    }
}

impl Rock for RecordedRock<'_> {
    fn nearest(&mut self, point: Point3<f64>, _: f64) -> Option<Hit> {
        let (hit, is_same) =
            most_similar(&self.0.nearest, |it| (Point3::from(*it) - point).norm())?;
        let normal = hit.normal().normalize();
        Some(if is_same {
            hit
        } else {
            Hit::new(point - normal * (point - hit.point()).dot(&normal), normal)
        })
    }
}
