//! Slow work on another thread, whose last result stays on show until the next is ready.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// Work that is out of date may run this long, so that results keep coming during a drag.
const GRACE: Duration = Duration::from_secs(2);

pub struct Job<K, V> {
    /// With no value if the work failed, so that it is not tried again and again.
    done: Option<(K, Option<V>)>,
    running: Option<Running<K, V>>,
}

struct Running<K, V> {
    key: K,
    since: Instant,
    thread: JoinHandle<Option<V>>,
    _cancel: CancelOnDrop,
}

/// Work looks at this now and then, and gives `None` once it is set.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

struct CancelOnDrop(Cancel);

impl Cancel {
    pub fn check(&self) -> Option<()> {
        (!self.0.load(Ordering::Relaxed)).then_some(())
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

impl<K, V> Default for Job<K, V> {
    fn default() -> Self {
        Self { done: None, running: None }
    }
}

impl<K: PartialEq, V: Send + 'static> Job<K, V> {
    /// Starts the work that `prepare` gives, unless its result is here or other work is running.
    pub fn want<W>(&mut self, key: K, prepare: impl FnOnce() -> Option<W>)
    where
        W: FnOnce(&Cancel) -> Option<V> + Send + 'static,
    {
        if let Some(ended) = self.running.take_if(|it| it.thread.is_finished()) {
            self.done = Some((ended.key, ended.thread.join().ok().flatten()));
        }
        self.running.take_if(|it| it.key != key && it.since.elapsed() > GRACE);
        if self.running.is_none() && self.done.as_ref().is_none_or(|(done, _)| *done != key) {
            let Some(work) = prepare() else { return self.done = None };
            let cancel = Cancel::default();
            let seen = cancel.clone();
            let thread = thread::spawn(move || work(&seen));
            self.running =
                Some(Running { key, since: Instant::now(), thread, _cancel: CancelOnDrop(cancel) });
        }
    }

    pub fn latest(&self) -> Option<&V> {
        self.done.as_ref()?.1.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }
}
