//! The bytes behind buffer views, read when first needed.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    File,
    document::{Document, Whole, item},
};
use crate::{linked::Linked, read::MOST_BYTES};

pub(super) struct Buffers<'a> {
    document: &'a Document,
    /// A GLB's own chunk.
    binary: Option<&'a [u8]>,
    file: &'a Path,
    loaded: Vec<OnceCell<Result<Arc<Vec<u8>>, String>>>,
    /// For each buffer view.
    #[cfg(feature = "meshopt")]
    expanded: Vec<OnceCell<Result<Vec<u8>, String>>>,
    #[cfg(feature = "meshopt")]
    expanded_bytes: Cell<u64>,
    /// So that many buffers that name one file hold it once.
    files: RefCell<HashMap<PathBuf, Arc<Vec<u8>>>>,
    /// Of those files and the binary chunk.
    held_bytes: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, file: &'a Path) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        Self {
            document,
            binary,
            file,
            held_bytes: (binary.map_or(0, <[u8]>::len) as u64).into(),
            loaded,
            files: RefCell::default(),
            #[cfg(feature = "meshopt")]
            expanded: vec![OnceCell::new(); document.buffer_views.len()],
            #[cfg(feature = "meshopt")]
            expanded_bytes: 0.into(),
        }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), String> {
        let view = item(&self.document.buffer_views, "bufferViews", index)?;
        let bytes = match &view.extensions.meshopt {
            #[cfg(feature = "meshopt")]
            Some(packed) => self.expanded(index, packed),
            _ => self.span(view.buffer, view.byte_offset, view.byte_length),
        };
        let bytes = bytes.map_err(|why| format!("bufferViews[{index}]: {why}"))?;
        Ok((bytes, view.byte_stride.map(|it| it.0)))
    }

    fn span(&self, Whole(buffer): Whole, offset: Whole, length: Whole) -> Result<&[u8], String> {
        let whole = self.buffer(buffer).map_err(|why| format!("buffers[{buffer}]: {why}"))?;
        let bytes = whole.get(offset.0..).and_then(|rest| rest.get(..length.0));
        bytes.ok_or_else(|| format!("it runs past the {} bytes of its buffer", whole.len()))
    }

    #[cfg(feature = "meshopt")]
    fn expanded(&self, view: usize, packed: &super::document::Packed) -> Result<&[u8], String> {
        let expand = || {
            let size = packed.count.0.saturating_mul(packed.byte_stride.0) as u64;
            self.expanded_bytes.set(self.expanded_bytes.get().saturating_add(size));
            if self.expanded_bytes.get() > crate::read::MOST_NUMBERS * 4 {
                return Err("the compressed data expands past the limit of 400 MB".into());
            }
            let bytes = self.span(packed.buffer, packed.byte_offset, packed.byte_length)?;
            super::meshopt::expand(packed, bytes)
        };
        Ok(self.expanded[view].get_or_init(expand).as_ref()?)
    }

    pub fn buffer(&self, index: usize) -> Result<&[u8], String> {
        let buffer = item(&self.document.buffers, "buffers", index)?;
        let chunk = self.binary.filter(|_| index == 0);
        let bytes = match self.loaded(index) {
            Some(loaded) => loaded?.as_slice(),
            None => chunk.ok_or("it has no uri, and is not a GLB's binary chunk")?,
        };
        match buffer.byte_length.0 {
            length if length <= bytes.len() => Ok(bytes),
            length => Err(format!("it is cut short: it has {} of its {length} bytes", bytes.len())),
        }
    }

    /// The bytes of a buffer that has a URI.
    pub fn loaded(&self, index: usize) -> Option<Result<&Arc<Vec<u8>>, String>> {
        let uri = self.document.buffers[index].uri.as_ref()?;
        let bytes = self.loaded[index].get_or_init(|| self.load(uri, Linked::Buffer));
        Some(bytes.as_ref().map_err(String::clone))
    }

    pub fn load(&self, uri: &str, kind: Linked) -> Result<Arc<Vec<u8>>, String> {
        if let Ok(data) = DataUrl::process(uri) {
            let (bytes, _) =
                data.decode_to_vec().map_err(|error| format!("its data is damaged: {error}"))?;
            return Ok(Arc::new(bytes));
        }
        let name = percent_decode_str(uri).decode_utf8_lossy();
        let path = kind.resolve(self.file, &name)?;
        if let Some(bytes) = self.files.borrow().get(&path) {
            return Ok(bytes.clone());
        }
        let held = self.held_bytes.get() + path.metadata().map_or(0, |about| about.len());
        if held > MOST_BYTES {
            let most = MOST_BYTES >> 20;
            return Err(format!(
                "with {name:?}, its buffers and images pass the limit of {most} MiB"
            ));
        }
        let bytes = Arc::new(crate::read::bytes(&path).map_err(|why| format!("{name:?}: {why}"))?);
        self.held_bytes.set(held);
        self.files.borrow_mut().insert(path, bytes.clone());
        Ok(bytes)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Images<'a> {
    #[serde(borrow)]
    images: Vec<Image<'a>>,
}

#[derive(Deserialize)]
struct Image<'a> {
    /// As it is written, so that the data in one is not copied.
    #[serde(borrow)]
    uri: Option<&'a RawValue>,
}

/// The files of its buffers and images.
pub(super) fn linked_files(file: &File<'_>) -> Vec<PathBuf> {
    let resolve = |kind: Linked, uri: &str| {
        let name = Some(uri).filter(|uri| !uri.starts_with("data:")).map(percent_decode_str)?;
        kind.resolve(file.path, &name.decode_utf8_lossy()).ok()
    };
    let Images { images } = file.container.parse().unwrap_or_default();
    let images = images.into_iter().filter_map(|image| {
        let uri = image.uri.map(RawValue::get).filter(|uri| !uri.starts_with("\"data:"))?;
        resolve(Linked::Image, &serde_json::from_str::<String>(uri).ok()?)
    });
    let buffers =
        file.document.buffers.iter().filter_map(|it| resolve(Linked::Buffer, it.uri.as_ref()?));
    buffers.chain(images).collect()
}
