//! The bytes behind buffer views, read when first needed.

use std::{
    borrow::Cow,
    cell::{OnceCell, RefCell},
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::document::{Document, item};

pub(super) struct Buffers<'a> {
    document: &'a Document,
    /// A GLB's own chunk.
    binary: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Result<Rc<Vec<u8>>, String>>>,
    /// For each buffer view.
    #[cfg(feature = "meshopt")]
    expanded: Vec<OnceCell<Result<Vec<u8>, String>>>,
    #[cfg(feature = "meshopt")]
    expanded_bytes: std::cell::Cell<u64>,
    /// So that many buffers that name one file hold it once.
    files: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, file: &'a Path) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let folder = file.parent().unwrap_or(Path::new(""));
        Self {
            document,
            binary,
            folder,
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
        Ok((bytes.map_err(|why| format!("bufferViews[{index}]: {why}"))?, view.byte_stride))
    }

    fn span(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        let whole = self.buffer(buffer).map_err(|why| format!("buffers[{buffer}]: {why}"))?;
        let bytes = whole.get(offset..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| format!("it runs past the {} bytes of its buffer", whole.len()))
    }

    #[cfg(feature = "meshopt")]
    fn expanded(&self, view: usize, packed: &super::document::Packed) -> Result<&[u8], String> {
        let expand = || {
            let size = packed.count.saturating_mul(packed.byte_stride) as u64;
            self.expanded_bytes.set(self.expanded_bytes.get().saturating_add(size));
            if self.expanded_bytes.get() > crate::read::MOST_NUMBERS * 4 {
                return Err("the compressed data expands past the limit of 400 MB".into());
            }
            super::meshopt::expand(
                packed,
                self.span(packed.buffer, packed.byte_offset, packed.byte_length)?,
            )
        };
        Ok(self.expanded[view].get_or_init(expand).as_ref()?)
    }

    pub fn buffer(&self, index: usize) -> Result<&[u8], String> {
        let buffer = item(&self.document.buffers, "buffers", index)?;
        let bytes = match &buffer.uri {
            Some(uri) => self.loaded[index].get_or_init(|| self.load(uri)).as_ref()?.as_slice(),
            None => self
                .binary
                .filter(|_| index == 0)
                .ok_or("it has no uri, and is not a GLB's binary chunk")?,
        };
        match buffer.byte_length.0 {
            length if length <= bytes.len() as u64 => Ok(bytes),
            length => Err(format!("it is cut short: it has {} of its {length} bytes", bytes.len())),
        }
    }

    pub fn load(&self, uri: &str) -> Result<Rc<Vec<u8>>, String> {
        if let Ok(data) = DataUrl::process(uri) {
            let (bytes, _) =
                data.decode_to_vec().map_err(|error| format!("its data is damaged: {error}"))?;
            return Ok(Rc::new(bytes));
        }
        let name: Cow<'_, str> = percent_decode_str(uri).decode_utf8_lossy();
        if !crate::read::stays_below(&name) {
            return Err(format!(
                "{name:?} is outside the file's folder: move it beside the file or below"
            ));
        }
        let path = self.folder.join(&*name);
        if let Some(bytes) = self.files.borrow().get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = Rc::new(crate::read::bytes(&path).map_err(|why| format!("{name:?}: {why}"))?);
        self.files.borrow_mut().insert(path, bytes.clone());
        Ok(bytes)
    }
}
