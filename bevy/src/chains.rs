//! Keeps a character's solvers in step with its [`IkChains`].

use std::mem::discriminant;

use ik::{
    Skeleton, SolverKind, SolverSpec,
    character::{ChainId, Character, CharacterRig},
};

use crate::{ChainSolver, IkChain, IkChains, goals::Scene};

/// Every chain that a character has had. One that is no longer asked for fades out, and is used again if it comes back.
#[derive(Default)]
pub struct Chains(pub Vec<Known>);

pub struct Known {
    /// As it was first seen.
    chain: IkChain,
    /// `None` if it could not be made.
    pub id: Option<ChainId>,
    /// Its place in the component in this frame.
    pub place: Option<usize>,
    pub is_missing: bool,
}

fn is_alike(a: &IkChain, b: &IkChain) -> bool {
    (discriminant(&a.solver), &a.root, &a.tips, a.goals.len())
        == (discriminant(&b.solver), &b.root, &b.tips, b.goals.len())
}

fn add(rig: &mut CharacterRig, skeleton: &Skeleton, chain: &IkChain) -> Result<ChainId, String> {
    let find = |name: &String| {
        skeleton.find(name).ok_or_else(|| format!("it has no joint called {name:?}"))
    };
    let (root, tips) =
        (find(&chain.root)?, chain.tips.iter().map(find).collect::<Result<Vec<_>, _>>()?);
    let (&tip, goals) = (tips.first().ok_or("it has no tip")?, chain.goals.len());
    if goals != tips.len() && chain.solver != ChainSolver::Spline {
        return Err(format!("it has {goals} goals for {} tips", tips.len()));
    }
    let spec = |kind| SolverSpec::new(kind, root, &tips);
    let added = match chain.solver {
        ChainSolver::TwoBone => {
            let mid = middle(skeleton, root, tip).map_err(|why| why.to_string())?;
            rig.add_chain(&SolverSpec { mid, ..spec(SolverKind::TwoBone) })
        }
        ChainSolver::Ccd => rig.add_chain(&spec(SolverKind::Ccd)),
        ChainSolver::Fabrik => rig.add_chain(&spec(SolverKind::Fabrik)),
        ChainSolver::FabrikTree => rig.add_chain(&spec(SolverKind::FabrikTree)),
        ChainSolver::Dls => rig.add_chain(&spec(SolverKind::Dls)),
        ChainSolver::Spline => rig.add_spline(root, tip, goals),
        ChainSolver::Aim(axis) => rig.add_aim(root, tip, axis),
    };
    added.map_err(|why| why.to_string())
}

/// The joint between two that is most nearly as far from each.
fn middle(skeleton: &Skeleton, root: usize, tip: usize) -> Result<Option<usize>, ik::Error> {
    let (path, rest) = (skeleton.path(root, tip)?, skeleton.rest_pose());
    let at = |joint| skeleton.model_transform(&rest, joint).position();
    let uneven =
        |&joint: &usize| ((at(joint) - at(root)).norm() - (at(joint) - at(tip)).norm()).abs();
    Ok(path
        .into_iter()
        .filter(|&it| it != root && it != tip)
        .min_by(|a, b| uneven(a).total_cmp(&uneven(b))))
}

impl Chains {
    /// `name` is the character's, for the log.
    pub fn update(
        &mut self,
        wanted: Option<&IkChains>,
        (rig, character): (&mut CharacterRig, &mut Character),
        (name, skeleton): (&str, &Skeleton),
        scene: Scene,
    ) {
        self.0.iter_mut().for_each(|it| it.place = None);
        let wanted = wanted.map_or(&[][..], |it| &it.0);
        for (place, chain) in wanted.iter().enumerate() {
            if let Some(known) =
                self.0.iter_mut().find(|it| it.place.is_none() && is_alike(&it.chain, chain))
            {
                known.place = Some(place);
                continue;
            }
            let id = add(rig, skeleton, chain).inspect_err(|why| {
                log::warn!("{name}'s chain from {:?} is left out: {why}", chain.root)
            });
            rig.refit(character);
            self.0.push(Known {
                chain: chain.clone(),
                id: id.ok(),
                place: Some(place),
                is_missing: false,
            });
        }
        for (id, place) in self.0.iter().filter_map(|it| Some((it.id?, it.place))) {
            match place
                .map(|it| &wanted[it].goals)
                .filter(|it| it.iter().all(|goal| scene.target(goal).is_some()))
            {
                Some(goals) => {
                    character.chain(id).hold_all(goals.iter().filter_map(|it| scene.target(it)))
                }
                None => character.chain(id).release(),
            }
        }
    }
}
