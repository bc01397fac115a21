//! Gets to a frame of a scene in which each frame depends on the one before: from the nearest checkpoint, on another thread.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Instant,
};

use super::player::AnyPlayer;

type Boxed = Box<dyn AnyPlayer>;

/// A scene has at most so many checkpoints, evenly spaced, and no closer than so many frames.
const MOST: usize = 48;
const LEAST_SPACING: usize = 60;

pub(super) struct Checkpoints {
    spacing: usize,
    /// Copies of the player, in the order of their frames.
    kept: Vec<Boxed>,
    worker: Option<Worker>,
}

struct Worker {
    /// The frame that it is heading for, which may change on the way.
    target: Arc<AtomicUsize>,
    is_dropped: Arc<AtomicBool>,
    /// It gives its player, and the checkpoints that it passed.
    thread: Option<JoinHandle<(Boxed, Vec<Boxed>)>>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.is_dropped.store(true, Relaxed);
    }
}

/// Plays toward a frame while it `may_go_on`, and at least one frame. Gives the checkpoints that it passed.
fn play(
    player: &mut Boxed,
    spacing: usize,
    target: impl Fn() -> usize,
    may_go_on: impl Fn() -> bool,
) -> Vec<Boxed> {
    let mut passed = Vec::new();
    player.head_for(target());
    while let Some(frame) = player.advance() {
        if frame > 0 && frame.is_multiple_of(spacing) {
            passed.push(player.copy());
        }
        if frame >= target() || !may_go_on() {
            break;
        }
    }
    passed
}

impl Checkpoints {
    pub fn new(frames: usize) -> Self {
        Self { spacing: frames.div_ceil(MOST).max(LEAST_SPACING), kept: Vec::new(), worker: None }
    }

    /// For when the player's scene has changed.
    pub fn clear(&mut self) {
        (self.kept, self.worker) = Default::default();
    }

    fn keep(&mut self, passed: Vec<Boxed>) {
        self.kept.extend(passed);
        self.kept.sort_by_key(|it| it.frame());
        self.kept.dedup_by_key(|it| it.frame());
    }

    /// Brings `player` toward a frame until the deadline, and leaves the rest of the way to the other thread. A later call
    /// takes that thread's result.
    pub fn seek(&mut self, player: &mut Boxed, frame: usize, deadline: Instant) {
        if let Some(worker) = &mut self.worker {
            worker.target.store(frame, Relaxed);
            let Some(thread) = worker.thread.take_if(|it| it.is_finished()) else { return };
            let (arrived, passed) =
                thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it));
            (*player, self.worker) = (arrived, None);
            self.keep(passed);
        }
        let own = player.frame().filter(|&it| it <= frame);
        if let Some(nearer) =
            self.kept.iter().rfind(|it| it.frame() <= Some(frame) && it.frame() > own)
        {
            *player = nearer.copy();
        }
        if player.frame() != Some(frame) {
            let passed = play(player, self.spacing, || frame, || Instant::now() < deadline);
            self.keep(passed);
        }
        if player.frame() != Some(frame) {
            self.hand_over(player.copy(), frame);
        }
    }

    fn hand_over(&mut self, mut player: Boxed, frame: usize) {
        let (target, is_dropped) =
            (Arc::new(AtomicUsize::new(frame)), Arc::<AtomicBool>::default());
        let (spacing, seen) = (self.spacing, (target.clone(), is_dropped.clone()));
        let thread = thread::spawn(move || {
            let passed =
                play(&mut player, spacing, || seen.0.load(Relaxed), || !seen.1.load(Relaxed));
            (player, passed)
        });
        self.worker = Some(Worker { target, is_dropped, thread: Some(thread) });
    }
}
