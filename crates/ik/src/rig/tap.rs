//! The one seam between the solvers and a recorder. Solvers know nothing else of recording.
//!
//! 1. A solver keeps its [`Origin`], which is what it was made from.
//! 2. Each public call begins with [`offer_to_tap`]. If the pose has a [`Tap`], the recorder takes the call
//!    over: it writes the arguments down, makes the call, and writes the result down.
//! 3. A solver that remembers also keeps a [`StateStamp`], so that its state need not be written in every frame.
//!
//! An ordinary pose has no tap, which the compiler can see, so the offer costs it nothing.

use alloc::{boxed::Box, sync::Arc};
use core::{
    any::Any,
    fmt,
    sync::atomic::{AtomicUsize, Ordering},
};

/// Whether this build has a recorder. Without one, nothing is kept for it.
pub(crate) const CAN_RECORD: bool = cfg!(feature = "record");

/// The frame that is being recorded, which [`LocalPose::tap`](crate::LocalPose::tap) gives. A game can only pass it on.
#[derive(Debug)]
pub struct Tap<Writer: ?Sized = dyn Any + Send + Sync>(pub(crate) Writer);

/// A call of a solver, as the recorder makes it. It implements this for a reference to each solver.
pub(crate) trait Intercept<Pose: ?Sized, Arguments> {
    type Output;

    fn intercept(self, pose: &mut Pose, arguments: Arguments) -> Self::Output;
}

/// If the pose has a tap, hands the call to the recorder and returns its result.
macro_rules! offer_to_tap {
    ($solver:expr, $pose:expr, $arguments:expr) => {
        #[cfg(feature = "record")]
        if $pose.tap().is_some() {
            return $crate::rig::tap::Intercept::intercept($solver, $pose, $arguments);
        }
    };
}
pub(crate) use offer_to_tap;

/// What a skeleton, a solver or a gait was made from. Each has to carry that, since it is made before any
/// recorder knows of it. Clones share one.
#[derive(Clone)]
pub(crate) struct Origin(pub Option<Arc<Source>>);

pub(crate) struct Source {
    pub id: u64,
    pub data: Box<dyn Any + Send + Sync>,
    /// What the data refers to, such as a solver's skeleton. A skeleton has none.
    pub base: Origin,
}

impl Origin {
    pub const NONE: Self = Self(None);

    /// `data` is called only in a build that can record.
    pub fn new<D: Any + Send + Sync>(base: &Self, data: impl FnOnce() -> D) -> Self {
        let source = || Source { id: serial(), data: Box::new(data()), base: base.clone() };
        Self(CAN_RECORD.then(|| Arc::new(source())))
    }
}

/// An origin says nothing that its owner's other fields do not.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Origin")
    }
}

/// A number above 0 that has not been given before.
pub(crate) fn serial() -> u64 {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed) as u64
}

/// Tells whether a solver is as its last recorded call left it. If so, a replay has its state already.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StateStamp {
    /// The serial of that call, or 0 if the state has been replaced since.
    pub call: u64,
    pub is_changed: bool,
}

impl StateStamp {
    /// For a reset, a command or a call, after which a replay must take the recorded state.
    #[inline]
    pub fn mark_replaced(&mut self) {
        self.call = 0;
    }

    /// For a small change, such as a query leaves. A replay with edited settings may keep its own state.
    #[inline]
    pub fn mark_changed(&mut self) {
        self.is_changed = true;
    }
}
