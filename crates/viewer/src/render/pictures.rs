//! Writes pictures with no display: one of the window, or a strip or an animation of the view.

use std::{
    io::{self, Cursor},
    path::Path,
    thread,
    time::Duration,
};

use ik_scene_file::Failure;
use image::{
    Delay, DynamicImage, Frame, ImageFormat, RgbImage,
    codecs::gif::{GifEncoder, Repeat},
    imageops,
};
use kiss3d::window::{CanvasSetup, Window};

use super::{NO_ADAPTER, Renderer};
use crate::App;

/// egui lays some things out from the frame before, and kiss3d learns its size in the first.
const FRAMES_TO_SETTLE: usize = 3;
/// From 1 to 30, how hastily a GIF's colours are chosen.
const GIF_SPEED: i32 = 10;

fn settled(app: &mut App, [width, height]: [u32; 2]) -> Result<Renderer, Failure> {
    let window = Window::new_headless_with_setup(width, height, CanvasSetup::default());
    let mut renderer = Renderer::start(window, NO_ADAPTER)?;
    renderer.frame(app);
    while !app.is_settled() {
        thread::sleep(Duration::from_millis(20));
        renderer.frame(app);
    }
    (0..FRAMES_TO_SETTLE).for_each(|_| _ = renderer.frame(app));
    Ok(renderer)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    Ok(ik_scene_file::write_whole(path, |out| out.write_all(bytes))?)
}

fn write_png(path: &Path, picture: &RgbImage) -> Result<(), Failure> {
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).map_err(io::Error::other)?;
    write(path, png.get_ref())
}

pub fn snapshot(app: &mut App, size: [u32; 2], path: &Path) -> Result<(), Failure> {
    write_png(path, &settled(app, size)?.window.snap_image())
}

/// A picture of each of these frames. The camera follows the character as it would in play.
fn film<'a>(
    app: &'a mut App,
    size: [u32; 2],
    frames: &'a [usize],
) -> Result<impl Iterator<Item = RgbImage> + 'a, Failure> {
    let mut renderer = settled(app, size)?;
    Ok(frames.iter().map(move |&frame| {
        app.play_to(frame);
        renderer.frame(app);
        renderer.window.snap_image()
    }))
}

/// The frames side by side.
pub fn strip(
    app: &mut App,
    size @ [width, height]: [u32; 2],
    frames: &[usize],
    path: &Path,
) -> Result<(), Failure> {
    let mut strip = RgbImage::new(width * frames.len() as u32, height);
    for (index, picture) in (0..).zip(film(app, size, frames)?) {
        imageops::replace(&mut strip, &picture, index * i64::from(width), 0);
    }
    write_png(path, &strip)
}

/// A GIF that shows each of the frames for this long, and loops.
pub fn animation(
    app: &mut App,
    size: [u32; 2],
    (frames, each): (&[usize], Duration),
    path: &Path,
) -> Result<(), Failure> {
    let (mut bytes, delay) = (Vec::new(), Delay::from_saturating_duration(each));
    let frames = film(app, size, frames)?
        .map(|it| Frame::from_parts(DynamicImage::from(it).into(), 0, 0, delay));
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, GIF_SPEED);
    encoder
        .set_repeat(Repeat::Infinite)
        .and_then(|()| encoder.encode_frames(frames))
        .map_err(io::Error::other)?;
    drop(encoder);
    write(path, &bytes)
}
