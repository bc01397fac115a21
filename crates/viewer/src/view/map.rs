//! Draws a reach map in its place in space. Each verdict has a pattern as well as a colour.

use egui::{
    Color32, ColorImage, Context, Mesh, Painter, Pos2, Stroke, TextureHandle, TextureOptions,
    epaint::Vertex, pos2, vec2,
};
use ik::debug::Kind;

use super::{camera::Lens, canvas::Canvas};
use crate::{
    explain::reach_map::{CELLS, ReachMap, Verdict},
    theme::{self, color},
};

/// Texels along a cell's side.
const GRAIN: usize = 8;
/// Quads along the map's side, so that it keeps its perspective.
const TILES: u32 = 18;

pub const KEY: [(Verdict, &str); 5] = [
    (Verdict::Reached, "Reached"),
    (Verdict::Limited, "Stopped by a limit"),
    (Verdict::TooFar, "Too far"),
    (Verdict::TooClose, "Too close"),
    (Verdict::Unsolved, "Stalled or held back"),
];

fn texel(verdict: Verdict, x: usize, y: usize) -> Color32 {
    let (ink, ground, on_pattern) = match verdict {
        Verdict::Reached => (color(Kind::Goal), 0.36, false),
        Verdict::Limited => (color(Kind::Stop), 0.16, (x + y) % 8 < 2),
        Verdict::TooFar => (color(Kind::Ghost), 0.08, x % 8 / 2 == 1 && y % 8 / 2 == 1),
        Verdict::TooClose => (color(Kind::Miss), 0.2, x % 8 == 3 || y % 8 == 3),
        Verdict::Unsolved => (theme::ACCENT, 0.16, y % 4 == 1),
    };
    ink.gamma_multiply(if on_pattern { ground + 0.25 } else { ground })
}

/// A square of `side` texels, each in the pattern of the verdict at its column and row.
pub fn pattern(side: usize, verdict: impl Fn(usize, usize) -> Verdict) -> ColorImage {
    let places = (0..side * side).map(|index| (index % side, index / side));
    ColorImage::new([side; 2], places.map(|(x, y)| texel(verdict(x, y), x, y)).collect())
}

pub fn picture(map: &ReachMap) -> ColorImage {
    pattern(CELLS * GRAIN, |x, y| map.cells[y / GRAIN * CELLS + x / GRAIN])
}

pub fn upload(context: &Context, picture: ColorImage) -> TextureHandle {
    context.load_texture("reach map", picture, TextureOptions::LINEAR)
}

pub fn paint_cells(painter: &Painter, lens: &Lens, map: &ReachMap, texture: &TextureHandle) {
    let mut mesh = Mesh::with_texture(texture.id());
    for tile in 0..TILES * TILES {
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(across, down)| {
            let uv =
                pos2((tile % TILES + across) as f32, (tile / TILES + down) as f32) / TILES as f32;
            Some(Vertex {
                pos: lens.project(map.slice.at(uv.x.into(), uv.y.into()))?,
                uv,
                color: Color32::WHITE,
            })
        });
        if let [Some(a), Some(b), Some(c), Some(d)] = corners {
            let first = mesh.vertices.len() as u32;
            mesh.vertices.extend([a, b, c, d]);
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
    }
    painter.add(mesh);
}

/// Two lines, and their stroke.
pub fn cross(at: Pos2, in_reach: bool) -> ([[Pos2; 2]; 2], Stroke) {
    let (arm, stroke) = if in_reach {
        (3.5, (1.8, Color32::WHITE))
    } else {
        (1.8, (1.0, Color32::from_white_alpha(110)))
    };
    ([vec2(arm, arm), vec2(arm, -arm)].map(|arm| [at - arm, at + arm]), stroke.into())
}

pub fn paint_flips(canvas: &mut Canvas, map: &ReachMap) {
    let lens = canvas.lens;
    for (lines, stroke) in
        map.flips.iter().filter_map(|flip| Some(cross(lens.project(flip.at)?, flip.in_reach)))
    {
        lines.into_iter().for_each(|ends| canvas.flat_line(ends, stroke.width, stroke.color));
    }
}
