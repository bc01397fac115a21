//! The times at which animation curves have to be sampled, for straight lines between the samples to follow them.

use ufbx::{AnimCurve, Extrapolation, ExtrapolationMode, Interpolation, Keyframe};

/// Keys that are closer than these seconds were baked by the exporter. Their angles may wrap from one to the next,
/// so nothing is sampled between them.
const BAKED_SECONDS: f64 = 1.0 / 19.5;

/// Rotations are interpolated the short way, so samples of an angle are at most so many degrees apart.
const MOST_DEGREES: f64 = 60.0;

/// Times that are closer than these seconds are one, and a value that jumps is read so far to each side.
pub(super) const INSTANT: f64 = 1e-7;

/// A time at which to sample, and whether a value may jump there.
pub(super) type Moment = (f64, bool);

/// Gathers the times for the curves of one node or morph.
pub(super) struct Times {
    /// The take's, in the file's seconds.
    span: [f64; 2],
    /// Samples in a second, between keys that are far apart.
    rate: f64,
    moments: Vec<Moment>,
    /// How many more may be added. Curves can repeat, so the size of the file does not bound them.
    room: usize,
}

impl Times {
    pub fn new(span: [f64; 2], rate: f64, room: usize) -> Self {
        Self { span, rate, moments: span.map(|end| (end, false)).into(), room }
    }

    /// `None` if there are too many.
    pub fn add(&mut self, curve: &AnimCurve, is_angle: bool) -> Option<()> {
        let keys: &[Keyframe] = &curve.keyframes;
        let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return Some(()) };
        self.add_keys(keys, is_angle, |time| time)?;
        self.extrapolate(keys, is_angle, &curve.pre_extrapolation, (first, -1.0))?;
        self.extrapolate(keys, is_angle, &curve.post_extrapolation, (last, 1.0))
    }

    /// In order, from the start of the span to its end.
    pub fn finish(mut self) -> Vec<Moment> {
        self.moments.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.moments.dedup_by(|later, earlier| {
            let is_same = later.0 - earlier.0 < 4.0 * INSTANT;
            earlier.1 |= is_same && later.1;
            is_same
        });
        self.moments
    }

    fn push(&mut self, time: f64, jumps: bool) -> Option<()> {
        self.room = self.room.checked_sub(1)?;
        if (self.span[0]..=self.span[1] + INSTANT).contains(&time) {
            self.moments.push((time.min(self.span[1]), jumps));
        }
        Some(())
    }

    /// `place` gives the time at which a key of this time is played.
    fn add_keys(
        &mut self,
        keys: &[Keyframe],
        is_angle: bool,
        place: impl Fn(f64) -> f64,
    ) -> Option<()> {
        keys.first().map_or(Some(()), |key| self.push(place(key.time), false))?;
        for [from, to] in keys.array_windows() {
            let ends = [from.time, to.time].map(&place);
            if ends[0].max(ends[1]) < self.span[0] || ends[0].min(ends[1]) > self.span[1] {
                continue;
            }
            let is_flat = from.value == to.value && from.right.dy == 0.0 && to.left.dy == 0.0;
            match from.interpolation {
                _ if is_flat => {}
                Interpolation::ConstantPrev => self.push(ends[1], true)?,
                Interpolation::ConstantNext => self.push(ends[0], true)?,
                _ if to.time - from.time <= BAKED_SECONDS => {}
                _ if is_angle => {
                    self.resample(ends, (to.value - from.value) / (to.time - from.time))?
                }
                _ => self.resample(ends, 0.0)?,
            }
            self.push(ends[1], false)?;
        }
        Some(())
    }

    /// Adds times on the frame rate's grid between two ends, or on a finer one if that many `degrees` a second need it.
    fn resample(&mut self, ends: [f64; 2], degrees: f64) -> Option<()> {
        let rate = self.rate * (degrees.abs() / (MOST_DEGREES * self.rate)).ceil().max(1.0);
        let margin = 0.25 / rate;
        let from = ends[0].min(ends[1]).max(self.span[0]) + margin;
        let to = ends[0].max(ends[1]).min(self.span[1]) - margin;
        let (first, last) = ((from * rate).ceil() as i64, (to * rate).floor() as i64);
        if last.saturating_sub(first) > self.room as i64 {
            return None;
        }
        (first..=last).try_for_each(|sample| self.push(sample as f64 / rate, false))
    }

    /// Adds what lies beyond the key at one `end` of a curve. `way` is -1 before the curve, and 1 after it.
    fn extrapolate(
        &mut self,
        keys: &[Keyframe],
        is_angle: bool,
        extrapolation: &Extrapolation,
        (end, way): (&Keyframe, f64),
    ) -> Option<()> {
        let (start, length) = (keys[0].time, keys[keys.len() - 1].time - keys[0].time);
        let [near, far] = if way > 0.0 { self.span } else { [self.span[1], self.span[0]] };
        let laps_to = |time: f64| ((time - end.time) * way / length).max(0.0);
        match extrapolation.mode {
            _ if (far - end.time) * way <= 0.0 => Some(()),
            ExtrapolationMode::Constant => Some(()),
            ExtrapolationMode::Slope => {
                let tangent = if way > 0.0 { &end.left } else { &end.right };
                let slope = f64::from(tangent.dy / tangent.dx);
                let degrees = if is_angle && slope.is_finite() { slope } else { 0.0 };
                self.resample([end.time, far], degrees)
            }
            _ if length < INSTANT => Some(()),
            mode => {
                let most = u64::try_from(extrapolation.repeat_count).unwrap_or(u64::MAX);
                for lap in laps_to(near) as u64..(laps_to(far).ceil() as u64).min(most) {
                    let begins = start + way * (lap + 1) as f64 * length;
                    let is_reversed = mode == ExtrapolationMode::Mirror && lap % 2 == 0;
                    let place = |time: f64| {
                        begins + if is_reversed { start + length - time } else { time - start }
                    };
                    self.add_keys(keys, is_angle, place)?;
                    // A plain repeat starts again from its first value.
                    let seam = end.time + way * lap as f64 * length;
                    let ends_differ = keys[0].value != keys[keys.len() - 1].value;
                    self.push(seam, mode == ExtrapolationMode::Repeat && ends_differ)?;
                }
                Some(())
            }
        }
    }
}
