//! Colours by role, type and spacing. The greys are neutral, so that they do not tint the picture.

use egui::{
    Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow, Stroke, TextStyle, vec2,
};

use crate::export::{FONT, Marker};

pub const CANVAS: Color32 = Color32::from_gray(22);
pub const PANEL: Color32 = Color32::from_gray(33);
pub const CARD: Color32 = Color32::from_gray(42);
pub const CONTROL: Color32 = Color32::from_gray(56);
pub const HOVERED: Color32 = Color32::from_gray(70);
pub const RAIL: Color32 = Color32::from_gray(78);
pub const BORDER: Color32 = Color32::from_gray(14);
pub const TEXT: Color32 = Color32::from_gray(228);
pub const TEXT_SECONDARY: Color32 = Color32::from_gray(165);
/// Also for figures that are out of date.
pub const TEXT_FAINT: Color32 = Color32::from_gray(112);
pub const ACCENT: Color32 = Color32::from_rgb(Marker::COLOUR[0], Marker::COLOUR[1], Marker::COLOUR[2]);
pub const ON_ACCENT: Color32 = Color32::from_gray(20);
pub const ERROR: Color32 = Color32::from_rgb(255, 122, 112);
pub const SCRIM: Color32 = Color32::from_black_alpha(185);

pub const GAP: f32 = 8.0;
pub const MARGIN: i8 = 12;
pub const ROW: f32 = 24.0;
pub const RADIUS: u8 = 5;

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn panel(margin: Margin) -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(margin)
}

pub fn install(context: &egui::Context) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(11.5)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Monospace, FontId::proportional(13.0)),
            (TextStyle::Heading, strong(16.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(GAP, 6.0);
        style.spacing.button_padding = vec2(9.0, 3.0);
        style.spacing.interact_size = vec2(ROW, ROW);
        style.spacing.menu_margin = Margin::same(6);
        style.spacing.tooltip_width = 280.0;
        paint(&mut style.visuals);
    });
}

fn paint(visuals: &mut egui::Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = CARD;
    visuals.window_stroke = Stroke::new(1.0, HOVERED);
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(8);
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(110) };
    visuals.window_shadow = Shadow { offset: [0, 8], blur: 32, ..visuals.popup_shadow };
    visuals.extreme_bg_color = CANVAS;
    visuals.weak_text_color = Some(TEXT_SECONDARY);
    visuals.hyperlink_color = ACCENT;
    visuals.error_fg_color = ERROR;
    visuals.selection.bg_fill = Color32::from_gray(84);
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.text_cursor.stroke.color = ACCENT;
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (state, fill, outline) in [
        (&mut widgets.noninteractive, PANEL, Stroke::new(1.0, BORDER)),
        (&mut widgets.inactive, CONTROL, Stroke::NONE),
        (&mut widgets.hovered, HOVERED, Stroke::NONE),
        (&mut widgets.active, HOVERED, Stroke::new(1.0, ACCENT)),
        (&mut widgets.open, CONTROL, Stroke::NONE),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, outline);
        (state.fg_stroke, state.corner_radius, state.expansion) =
            (Stroke::new(1.2, TEXT), CornerRadius::same(RADIUS), 0.0);
    }
}

/// The text font's digits are all of one width, so figures do not jitter.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("regular", FONT), ("strong", include_bytes!("../../assets/Inter-SemiBold.otf"))] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    // The icons sit on the baseline, and look centred on the text only a little lower.
    let lowered = egui::FontTweak { y_offset_factor: 0.12, ..Default::default() };
    fonts
        .font_data
        .insert("icons".into(), FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(lowered).into());
    for (family, text) in
        [(FontFamily::Proportional, "regular"), (FontFamily::Monospace, "regular"), (strong(0.0).family, "strong")]
    {
        fonts.families.insert(family, vec![text.into(), "icons".into()]);
    }
    fonts
}
