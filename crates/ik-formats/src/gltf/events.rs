//! A clip's events. glTF has none, so they are in an animation's `extras`.

use ik_anim::Event;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Extras {
    events: Vec<Stored>,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    name: String,
    /// In seconds.
    time: f64,
}

/// Another program's `extras` may hold anything, and then give none.
pub(super) fn read(extras: Option<&RawValue>) -> impl Iterator<Item = Event> {
    let extras: Extras =
        extras.and_then(|it| serde_json::from_str(it.get()).ok()).unwrap_or_default();
    extras.events.into_iter().map(|it| Event::new(it.name, it.time))
}

pub(super) fn write(events: &[Event]) -> Option<Extras> {
    let stored = |it: &Event| Stored { name: it.name().into(), time: it.seconds() };
    (!events.is_empty()).then(|| Extras { events: events.iter().map(stored).collect() })
}
