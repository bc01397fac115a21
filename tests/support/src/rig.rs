//! A rig in `f64` that can be posed, disguised, and narrowed to the precision under test.

use ik::{Joint, Limit, Pose, Real, Skeleton, Transform};

use crate::{Random, Rotation, Vector, World, excess::axes, narrow, narrow_rotation, turn, world};

/// Joints with parents first, and an input pose.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    pub joints: Vec<Joint<f64>>,
    pub pose: Vec<Transform<f64>>,
}

impl Rig {
    /// Adds a joint, and returns its index.
    pub fn add(
        &mut self,
        name: &str,
        parent: Option<usize>,
        offset: Vector,
        limit: Limit<f64>,
    ) -> usize {
        self.add_joint(
            Joint::new(name, parent, Transform::from_translation(offset)).with_limit(limit),
        )
    }

    pub fn add_joint(&mut self, joint: Joint<f64>) -> usize {
        self.pose.push(*joint.rest());
        self.joints.push(joint);
        self.tip()
    }

    /// A joint for each bone, with that limit, and one more for the tip.
    pub fn chain(bones: impl IntoIterator<Item = (Vector, Limit<f64>)>) -> Self {
        let (mut rig, mut parent, mut offset) = (Self::default(), None, Vector::zeros());
        for (index, (bone, limit)) in bones.into_iter().enumerate() {
            parent = Some(rig.add(&format!("j{index}"), parent, offset, limit));
            offset = bone;
        }
        rig.add("tip", parent, offset, Limit::Unlimited);
        rig
    }

    pub fn tip(&self) -> usize {
        self.joints.len() - 1
    }

    pub fn find(&self, name: &str) -> usize {
        self.joints.iter().position(|joint| joint.name() == name).unwrap()
    }

    pub fn bones(&self) -> f64 {
        self.pose[1..].iter().map(|local| local.translation.norm()).sum()
    }

    pub fn limited(mut self, joint: usize, limit: Limit<f64>) -> Self {
        self.joints[joint] = self.joints[joint].clone().with_limit(limit);
        self
    }

    /// With a joint turned from rest in the input pose.
    pub fn turned(mut self, joint: usize, motion: Rotation) -> Self {
        self.pose[joint].rotation = self.joints[joint].rest().rotation * motion;
        self
    }

    /// Under a new root, which comes last so that the other indices stay.
    pub fn mounted(&self, armature: Transform<f64>) -> Self {
        let mut rig = self.clone();
        for joint in &mut rig.joints {
            let parent = joint.parent().or(Some(self.joints.len()));
            *joint = rebuilt(joint, parent, *joint.rest(), *joint.limit());
        }
        rig.add_joint(Joint::new("armature", None, armature));
        rig
    }

    /// With a joint hung from another parent, and left where it is both at rest and in the input pose. No joint above
    /// either parent may be scaled.
    pub fn reparented(&self, joint: usize, parent: Option<usize>) -> Self {
        let (mut rig, skeleton) = (self.clone(), self.skeleton::<f64>());
        let local = |pose: &[Transform<f64>]| {
            let (own, above) =
                (world(&skeleton, pose, joint), parent.map(|it| world(&skeleton, pose, it)));
            let (at, back) =
                above.map_or_else(Default::default, |it| (it.position(), it.rotation().inverse()));
            Transform::new(back * (own.position() - at), back * own.rotation(), pose[joint].scale)
        };
        rig.joints[joint] =
            rebuilt(&self.joints[joint], parent, local(&skeleton.rest_pose()), Limit::Unlimited);
        rig.pose[joint] = local(&self.pose);
        rig
    }

    pub fn world(&self, joint: usize) -> World {
        world(&self.skeleton::<f64>(), &self.pose, joint)
    }

    pub fn skeleton<T: Real>(&self) -> Skeleton<T> {
        let joint = |joint| {
            rebuilt(
                joint,
                joint.parent(),
                narrow_local(joint.rest()),
                map_limit(joint.limit(), |axis| axis),
            )
        };
        Skeleton::new(self.joints.iter().map(joint)).unwrap()
    }

    pub fn input<T: Real>(&self) -> Pose<T> {
        self.pose.iter().map(narrow_local).collect()
    }

    /// The same body with random local axes at every joint, as another exporter might write it.
    /// Scales must be even, and no limit may be of separate angles.
    pub fn with_random_axes(&self, random: &mut Random) -> Self {
        let frames: Vec<Rotation> = self.joints.iter().map(|_| random.rotation()).collect();
        let mut rig = self.clone();
        for (index, joint) in self.joints.iter().enumerate() {
            let above =
                joint.parent().map_or(Rotation::identity(), |parent| frames[parent].inverse());
            let change = |local: &Transform<f64>| Transform {
                translation: above * local.translation,
                rotation: above * local.rotation * frames[index],
                scale: local.scale,
            };
            let limit = map_limit(joint.limit(), |axis| frames[index].inverse() * axis);
            rig.joints[index] = rebuilt(joint, joint.parent(), change(joint.rest()), limit);
            rig.pose[index] = change(&self.pose[index]);
        }
        rig
    }

    /// Each joint in the middle `share` of its range; above 1, some rest on their stops. Unlimited
    /// joints stay as they are.
    pub fn randomly_posed(&self, random: &mut Random, share: f64) -> Self {
        let mut rig = self.clone();
        for (joint, local) in self.joints.iter().zip(&mut rig.pose) {
            let mut within = |[low, high]: [f64; 2]| {
                ((low + high + random.between(-share, share) * (high - low)) / 2.0).clamp(low, high)
            };
            let rest = joint.rest();
            let motion = match *joint.limit() {
                Limit::Hinge { axis, range, .. } => turn(axis, within(range).to_degrees()),
                Limit::Angles { order, ranges, .. } => axes(order)
                    .map(|axis| Rotation::new(Vector::ith(axis, within(ranges[axis]))))
                    .into_iter()
                    .fold(Rotation::identity(), |all, next| all * next),
                Limit::Ball { axis, centre, toward, swing, twist, .. } => {
                    let twist = turn(axis, within(twist).to_degrees());
                    let (sin, cos) = random.between(0.0, std::f64::consts::TAU).sin_cos();
                    let out = (share * random.between(0.0, 1.0).sqrt()).min(1.0);
                    let across = axis.cross(&toward).normalize();
                    let edge = across * cos * (swing[0] / 4.0).tan()
                        + axis.normalize().cross(&across) * sin * (swing[1] / 4.0).tan();
                    let swing = Rotation::new(
                        edge.try_normalize(0.0).unwrap_or(edge) * edge.norm().atan() * 4.0 * out,
                    );
                    Rotation::rotation_between(&axis, &centre).unwrap() * swing * twist
                }
                Limit::Slider { axis, range, .. } => {
                    local.translation =
                        rest.translation + rest.rotation * axis.normalize() * within(range);
                    continue;
                }
                Limit::Planar { normal, .. } => {
                    let shift = random.direction().cross(&normal.normalize()) * share;
                    local.translation += rest.rotation * shift * rest.translation.norm();
                    turn(normal, random.between(-90.0, 90.0) * share)
                }
                Limit::Free => {
                    local.translation = rest.translation + random.direction() * 0.2 * share;
                    turn(random.direction(), random.between(0.0, 40.0 * share))
                }
                _ => continue,
            };
            local.rotation = rest.rotation * motion;
        }
        rig
    }
}

fn rebuilt<T: Real>(
    joint: &Joint<f64>,
    parent: Option<usize>,
    rest: Transform<T>,
    limit: Limit<T>,
) -> Joint<T> {
    Joint::new(joint.name(), parent, rest)
        .with_limit(limit)
        .with_stiffness(T::of(joint.stiffness()))
}

fn narrow_local<T: Real>(local: &Transform<f64>) -> Transform<T> {
    Transform {
        translation: narrow(local.translation),
        rotation: narrow_rotation(local.rotation),
        scale: narrow(local.scale),
    }
}

fn map_limit<T: Real>(limit: &Limit<f64>, change: impl Fn(Vector) -> Vector) -> Limit<T> {
    let (map, span) =
        (|axis| narrow::<T>(change(axis)), |[low, high]: [f64; 2]| T::of(low)..=T::of(high));
    match *limit {
        Limit::Hinge { axis, range, .. } => Limit::hinge(map(axis), span(range)),
        Limit::Ball { axis, centre, toward, swing, twist, .. } => {
            Limit::oval_ball(map(axis), map(toward), swing.map(T::of), span(twist))
                .centred_on(map(centre))
        }
        Limit::Angles { order, ranges, .. } => Limit::angles(order, ranges.map(span)),
        Limit::Slider { axis, range, .. } => Limit::slider(map(axis), span(range)),
        Limit::Planar { normal, .. } => Limit::planar(map(normal)),
        Limit::Mimic { axis, range, slides, leader, multiplier, offset, .. } => {
            let own = if slides { Limit::slider } else { Limit::hinge };
            own(map(axis), span(range)).mimicking(leader, T::of(multiplier), T::of(offset))
        }
        Limit::Fixed => Limit::Fixed,
        Limit::Free => Limit::Free,
        _ => Limit::Unlimited,
    }
}
