//! What can go wrong while setting up. A solve cannot fail.

use alloc::string::String;

/// Why something could not be set up.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An index is not one of the skeleton's joints.
    #[error("there is no joint {index}: the skeleton has {count}")]
    #[non_exhaustive]
    NoSuchJoint {
        /// The index given.
        index: usize,
        /// The number of joints.
        count: usize,
    },
    /// A joint's description cannot be used.
    #[error("joint {name:?}: {problem}")]
    #[non_exhaustive]
    BadJoint {
        /// The joint's index.
        index: usize,
        /// Its name.
        name: String,
        /// What is wrong, in words.
        problem: &'static str,
    },
    /// The joints given to a solver do not lie along one line of descent.
    #[error("joint {lower:?} is not below {upper:?} in the skeleton")]
    #[non_exhaustive]
    NotBelow {
        /// The name of the joint that should be the ancestor.
        upper: String,
        /// The name of the joint that should descend from it.
        lower: String,
    },
    /// Something else that was given cannot be used.
    #[error("{problem}")]
    #[non_exhaustive]
    BadInput {
        /// What is wrong, in words.
        problem: &'static str,
    },
    /// A list given to a solver has a length that it cannot use.
    #[error("{given} {what} given, but {} are needed", Range(*least, *most))]
    #[non_exhaustive]
    Count {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        given: usize,
        /// The shortest usable length.
        least: usize,
        /// The longest usable length.
        most: usize,
    },
}

/// Shows a least and a most count, or one number where they are the same.
struct Range(usize, usize);

impl core::fmt::Display for Range {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        if self.0 == self.1 {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{} to {}", self.0, self.1)
        }
    }
}
