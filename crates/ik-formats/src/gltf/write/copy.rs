//! Takes over a glTF file whole, with all that it refers to moved inside.

use std::{collections::HashMap, path::Path, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Glb, Props,
    json::{Json, Object},
};
use crate::{
    gltf::{File, accessor::Accessors, buffers::Buffers, clips, document::Whole},
    linked::Linked,
};

const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub(super) fn of(bytes: Arc<Vec<u8>>, path: &Path) -> Result<Glb, String> {
    let file = File::new(&bytes, path)?;
    let (document, buffers) = (&file.document, file.buffers());
    let (skeleton, joint_of_node) = file.skeleton::<f32>()?;
    let mut joints = vec![Default::default(); skeleton.joints().len()];
    for (node, joint) in
        joint_of_node.iter().enumerate().filter_map(|(node, joint)| Some((node, (*joint)?)))
    {
        joints[joint] = (node, *skeleton.joints()[joint].rest());
    }
    drop(skeleton);
    let rests = |own: &std::ops::Range<usize>| {
        own.clone().map(|it| (it, file.morphs.all[it].rest())).collect()
    };
    let json = Json::new(file.container.parse()?)
        .map_err(|list| format!("this is not valid glTF: `{list}` is not a list of objects"))?;
    let mut glb = Glb {
        json,
        joints,
        metres_per_unit: 1.0,
        nodes_with_matrices: (0..document.nodes.len())
            .filter(|&it| document.nodes[it].matrix.is_some())
            .collect(),
        morphed: file.morphs.of_node.iter().map(|(&node, own)| (node, rests(own))).collect(),
        clip_names: document.animations.iter().map(|it| it.name.clone()).collect(),
        other_chunks: bytes[file.container.other_chunks.clone()].into(),
        ..Glb::default()
    };
    if !clips::are_compressed(document) {
        let accessors = Accessors::new(document, &buffers);
        glb.props = Props::read(&file, &accessors, &joint_of_node, &mut glb.warnings);
    }
    let places = gather_buffers(&mut glb, &file, &bytes, &buffers)?;
    move_views(&mut glb, &places)?;
    embed_images(&mut glb, &buffers);
    Ok(glb)
}

/// For each of the file's buffers, the one that has its bytes now, and their offset in that.
///
/// A GLB has one binary chunk, and the buffers are joined in it. That can stand for only one buffer's name and extras,
/// so any other that has some stays apart, with its bytes in a data URI.
fn gather_buffers(
    glb: &mut Glb,
    file: &File<'_>,
    bytes: &Arc<Vec<u8>>,
    buffers: &Buffers<'_>,
) -> Result<Vec<(usize, usize)>, String> {
    let (mut places, mut offsets) = (Vec::new(), HashMap::new());
    glb.buffers.push(Object::default());
    for (index, mut entry) in glb.json.take("buffers").enumerate() {
        let (length, loaded) = (file.document.buffers[index].byte_length.0, buffers.loaded(index));
        let own = buffers.buffer(index);
        // meshopt's stand-in for the expanded data has no bytes of its own.
        if own.is_err() && loaded.is_none() && entry.get::<Object>("extensions").is_some() {
            places.push((glb.buffers.len(), 0));
            glb.buffers.push(entry);
            continue;
        }
        let own = own.map_err(|why| format!("buffers[{index}]: {why}"))?;
        entry.remove("uri");
        entry.remove("byteLength");
        if !entry.is_empty() && !glb.buffers[0].is_empty() {
            entry.set("byteLength", length);
            let encoded = BASE64_STANDARD.encode(&own[..length]);
            entry.set("uri", format!("data:application/octet-stream;base64,{encoded}"));
            places.push((glb.buffers.len(), 0));
            glb.buffers.push(entry);
            continue;
        } else if !entry.is_empty() {
            glb.buffers[0] = entry;
        }
        let chunk = file.container.binary.as_ref().map_or(0, |chunk| chunk.start);
        let (source, start) = loaded.transpose()?.map_or((bytes, chunk), |loaded| (loaded, 0));
        // Buffers that name one file share its bytes.
        let key = (Arc::as_ptr(source), length);
        let append = || glb.append(source.clone(), start..start + length);
        places.push((0, *offsets.entry(key).or_insert_with(append)));
    }
    Ok(places)
}

fn move_views(glb: &mut Glb, places: &[(usize, usize)]) -> Result<(), String> {
    let move_span = |span: &mut Object| {
        let &(buffer, shift) = places.get(span.get::<Whole>("buffer")?.0)?;
        let Whole(offset) = span.get("byteOffset").unwrap_or_default();
        span.set("byteOffset", offset.saturating_add(shift));
        span.set("buffer", buffer);
        Some(())
    };
    let move_view = |view: &mut Object| {
        let mut extensions: Object = view.get("extensions").unwrap_or_default();
        for name in MESHOPT {
            let Some(mut packed) = extensions.get(name) else { continue };
            move_span(&mut packed)?;
            extensions.set(name, packed);
            view.set("extensions", &extensions);
        }
        move_span(view)
    };
    (0..glb.json.count("bufferViews")).try_for_each(|index| {
        (glb.json.edit("bufferViews", index, move_view).flatten()).ok_or_else(|| {
            format!("bufferViews[{index}] names a buffer that the file does not have")
        })
    })
}

fn embed_images(glb: &mut Glb, buffers: &Buffers<'_>) {
    let mut views = HashMap::new();
    for (index, mut image) in glb.json.take("images").enumerate() {
        let loaded = image.get::<String>("uri").map(|uri| {
            let bytes = buffers.load(&uri, Linked::Image)?;
            Ok::<_, String>((media_type(&bytes).ok_or("it is not PNG, JPEG, WebP or KTX2")?, bytes))
        });
        match loaded {
            Some(Ok((media_type, bytes))) => {
                let view = *views.entry(Arc::as_ptr(&bytes)).or_insert_with(|| glb.view(bytes));
                image.set("bufferView", view);
                image.set("mimeType", media_type);
                image.remove("uri");
            }
            Some(Err(why)) => {
                glb.warnings.push(format!("images[{index}] was left as a link: {why}"))
            }
            None => {}
        }
        glb.json.push("images", image);
    }
}

pub(super) fn media_type(image: &[u8]) -> Option<&'static str> {
    match image {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', ..] => Some("image/webp"),
        [0xab, b'K', b'T', b'X', ..] => Some("image/ktx2"),
        _ => None,
    }
}
