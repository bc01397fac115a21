//! Finds a font of the system's for names that the built-in one has no letters for, such as Japanese and Chinese ones.

use egui::{
    Context, FontData, FontFamily, FontId,
    epaint::text::{FontInsert, FontPriority, InsertFontFamily},
};

/// Fonts for those scripts that come with Linux, macOS and Windows. A font for Chinese has kana too, and Korean needs its own.
const FAMILIES: [&[&str]; 2] = [
    &[
        "Noto Sans CJK JP",
        "Source Han Sans",
        "PingFang SC",
        "Hiragino Sans GB",
        "Microsoft YaHei",
        "Yu Gothic",
        "Droid Sans Fallback",
        "WenQuanYi Micro Hei",
    ],
    &["Apple SD Gothic Neo", "Malgun Gothic", "NanumGothic"],
];

/// Such a font takes tens of megabytes, so it is read only when some `text` needs it, and only once.
pub fn cover(context: &Context, text: &str) {
    let id = egui::Id::new("system fonts");
    if context.data(|data| data.get_temp::<()>(id).is_some())
        || context.fonts_mut(|fonts| fonts.has_glyphs(&FontId::default(), text))
    {
        return;
    }
    context.data_mut(|data| data.insert_temp(id, ()));
    let mut all = fontdb::Database::new();
    all.load_system_fonts();
    for names in FAMILIES {
        let families: Vec<_> = names.iter().map(|name| fontdb::Family::Name(name)).collect();
        let face = all.query(&fontdb::Query { families: &families, ..Default::default() });
        let data = face.and_then(|face| {
            all.with_face_data(face, |bytes, index| FontData {
                index,
                ..FontData::from_owned(bytes.into())
            })
        });
        let family =
            InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
        data.into_iter().for_each(|data| {
            context.add_font(FontInsert::new(names[0], data, vec![family.clone()]))
        });
    }
}
