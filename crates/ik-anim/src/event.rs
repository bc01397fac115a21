//! Named moments of a clip.

/// A named moment of a [`Clip`](crate::Clip), such as the one at which a blow lands.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    name: String,
    seconds: f64,
}

impl Event {
    /// An event that is this many `seconds` from the clip's start.
    pub fn new(name: impl Into<String>, seconds: f64) -> Self {
        Self { name: name.into(), seconds }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its time from the clip's start.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}

/// The events that a clock passes, each at most once, in the order that it meets them. The clock does not
/// wrap, and `lap` is the duration of a clip that loops.
///
/// A span holds its earlier end and not its later one, so spans that follow on report nothing twice.
pub(crate) fn passed(
    events: &[Event],
    [from, to]: [f64; 2],
    lap: Option<f64>,
) -> impl Iterator<Item = &Event> {
    let lap = lap.filter(|&lap| lap > 0.0);
    let place = |seconds: f64| {
        let (laps, seconds) =
            lap.map_or((0.0, seconds), |lap| (seconds.div_euclid(lap), seconds.rem_euclid(lap)));
        laps * events.len() as f64 + events.partition_point(|it| it.seconds < seconds) as f64
    };
    let (start, end) = (place(from), place(to));
    (0..((end - start).abs() as usize).min(events.len())).map(move |step| {
        let index = if end > start { start + step as f64 } else { start - 1.0 - step as f64 };
        &events[index.rem_euclid(events.len() as f64) as usize]
    })
}
