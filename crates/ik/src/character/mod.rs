//! All of a character's IK in one call a frame: feet, gaze, weapon, hands, other chains and twist bones.
//!
//! A [`CharacterRig`] is made once for a skeleton, and serves every character that has it. A [`Character`] is what one
//! of them has been asked for and remembers. Goals are in the world, stay until they are changed, and fade in and out
//! by themselves. `docs/character-rig.md` is the manual.
//!
//! ```
//! use ik::{*, character::*, feet::Motion, ground::HeightFunction};
//! # let joint = |name: &str, parent, at: [f32; 3]| Joint::new(name, parent, Transform::from_translation(at));
//! # let mut joints = vec![joint("hips", None, [0.0, 0.9, 0.0]), joint("chest", Some(0), [0.0, 0.3, 0.0]), joint("head", Some(1), [0.0, 0.35, 0.0])];
//! # for x in [1.0, -1.0] {
//! #     let n = joints.len();
//! #     joints.extend([joint("thigh", Some(0), [0.1 * x, 0.0, 0.0]), joint("shin", Some(n), [0.0, -0.42, 0.02]), joint("foot", Some(n + 1), [0.0, -0.4, -0.02]), joint("toe", Some(n + 2), [0.0, -0.06, 0.15])]);
//! #     joints.extend([joint("arm", Some(1), [0.2 * x, 0.2, 0.0]), joint("forearm", Some(n + 4), [0.3 * x, 0.0, 0.0]), joint("hand", Some(n + 5), [0.27 * x, 0.0, 0.0])]);
//! # }
//! # let skeleton = Skeleton::new(joints)?;
//! let mut rig = CharacterRig::detect(&skeleton)?;
//! let mut hero = rig.character();
//! hero.look_at([2.0, 1.6, 3.0]);
//! hero.hand(Side::Left).hold([0.3, 1.2, 0.35]);
//!
//! let mut pose = skeleton.rest_pose(); // each frame: the animated pose
//! let motion = Motion::new(Placement::default(), 1.0 / 60.0);
//! let report = rig.update(&mut hero, &mut pose, motion, HeightFunction::new([0.0, 1.0, 0.0], |at| 0.1 * at.x));
//! assert!(report.hand(Side::Left).unwrap().reached() && report.gaze().unwrap().angle() < 0.01);
//! # Ok::<(), Error>(())
//! ```
//!
//! # Order
//!
//! Each stage moves only joints that leave the earlier ones' results standing, or that those can do without.
//!
//! 1. The planter places the pelvis and the legs.
//! 2. A hand whose target rides on the chest goes there, since it may hold the weapon (`arm`).
//! 3. The back takes its share of the gaze, leans toward far targets, and then aims the weapon (`trunk`, `sight`).
//! 4. The neck, the head and the eyes finish the gaze.
//! 5. The other hands go to their targets. One that follows the other hand goes last.
//! 6. The game's own chains follow their targets, in the order that they were added.
//!
//! Everything inside is in model space and in `f64`, and angles are radians.

mod arm;
mod avatar;
mod climbing;
mod effector;
mod fade;
mod frame;
mod inertia;
mod model_cache;
mod report;
mod rig;
mod section;
mod sight;
mod state;
mod target;
mod torso;
mod trunk;
mod upper_body;
mod weapon;

pub use avatar::{Avatar, AvatarRig, Device};
pub use effector::Effector;
pub use fade::Detail;
pub use report::{CharacterReport, SightReport};
pub use rig::{ChainId, CharacterRig};
pub use state::Character;
pub use target::{Muzzle, Target};

type Vector = crate::math::Vec3<f64>;
