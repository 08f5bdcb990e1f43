//! What a picture's values mean.

use moxcms::{
    Chromaticity, ColorPrimaries, ColorProfile, DataColorSpace, LocalizableString, ProfileText, ToneReprCurve,
};

/// How values stand for light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Light {
    /// Ready for a screen, by the profile's curves.
    #[default]
    Display,
    /// In proportion to light, with white at 1.
    Linear,
    /// The same, with highlights above white.
    LinearHdr,
    /// The two HDR curves of ITU-R BT.2100.
    Pq,
    Hlg,
}

/// The curve from values to light, near enough for adjusting them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transfer {
    Linear,
    Srgb,
    Gamma(f32),
    Pq,
    Hlg,
}

/// The default is sRGB, which is what a file that says nothing is taken for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Colour {
    /// An ICC profile. Its curves count only for [`Light::Display`].
    pub profile: Option<Vec<u8>>,
    pub light: Light,
}

/// The xy chromaticities of red, green, blue and white.
pub type Primaries = [[f32; 2]; 4];

pub const SRGB_PRIMARIES: Primaries = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], [0.3127, 0.329]];

impl Colour {
    /// A profile that cannot be read, or is not for grey or RGB, counts as none.
    pub fn from_profile(profile: Option<Vec<u8>>) -> Self {
        let is_usable = |parsed: ColorProfile| matches!(parsed.color_space, DataColorSpace::Rgb | DataColorSpace::Gray);
        Self {
            profile: profile.filter(|bytes| ColorProfile::new_from_slice(bytes).is_ok_and(is_usable)),
            light: Light::Display,
        }
    }

    pub fn adobe_rgb() -> Self {
        Self::from_profile(ColorProfile::new_adobe_rgb().encode().ok())
    }

    /// Light is the value to the power of `gamma`, or follows sRGB's curve if there is none.
    pub fn from_primaries(primaries: Primaries, gamma: Option<f32>, is_grey: bool) -> Self {
        let mut profile = if is_grey { ColorProfile::new_gray_with_gamma(1.0) } else { ColorProfile::new_srgb() };
        let curve = gamma.map(|gamma| ToneReprCurve::Parametric(vec![gamma])).or(ColorProfile::new_srgb().red_trc);
        if is_grey {
            profile.gray_trc = curve;
        } else {
            let [red, green, blue, white] = primaries.map(|[x, y]| Chromaticity::new(x, y));
            profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
            (profile.red_trc, profile.green_trc, profile.blue_trc) = (curve.clone(), curve.clone(), curve);
        }
        let gamut = KNOWN_PRIMARIES.iter().find(|known| known.1 == primaries).map_or("Own primaries", |known| known.2);
        let name = match gamma {
            None => gamut.into(),
            Some(1.0) => format!("{gamut}, linear"),
            Some(gamma) => format!("{gamut}, gamma {gamma:.2}"),
        };
        profile.description =
            Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), name)]));
        profile.cicp = None;
        // A fixed date, so that one picture always gives the same file.
        let mut bytes = profile.encode().ok();
        bytes.iter_mut().for_each(|bytes| bytes[24..36].copy_from_slice(&[7, 208, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]));
        Self::from_profile(bytes)
    }

    pub fn linear(primaries: Primaries, is_grey: bool) -> Self {
        Self { light: Light::Linear, ..Self::from_primaries(primaries, Some(1.0), is_grey) }
    }

    /// From the code points of ITU-T H.273. Unknown ones count as sRGB's, and so do the curves of
    /// video cameras, which is how viewers show stills that carry them.
    pub fn from_code_points(primaries: u32, transfer: u32, is_grey: bool) -> Self {
        let primaries =
            KNOWN_PRIMARIES.iter().find(|known| known.0 == primaries).map_or(SRGB_PRIMARIES, |known| known.1);
        match transfer {
            4 => Self::from_primaries(primaries, Some(2.2), is_grey),
            5 => Self::from_primaries(primaries, Some(2.8), is_grey),
            8 => Self::linear(primaries, is_grey),
            16 => Self { light: Light::Pq, ..Self::linear(primaries, is_grey) },
            18 => Self { light: Light::Hlg, ..Self::linear(primaries, is_grey) },
            _ if primaries == SRGB_PRIMARIES => Self::default(),
            _ => Self::from_primaries(primaries, None, is_grey),
        }
    }

    pub(super) fn parsed(&self) -> ColorProfile {
        self.profile
            .as_deref()
            .and_then(|bytes| ColorProfile::new_from_slice(bytes).ok())
            .unwrap_or_else(ColorProfile::new_srgb)
    }

    /// Whether a file with this many colours can carry the profile.
    pub fn suits(&self, colours: usize) -> bool {
        self.profile.is_none() || (self.parsed().color_space == DataColorSpace::Gray) == (colours == 1)
    }

    pub fn has_linear_curves(&self) -> bool {
        self.transfer_of_curves() == Transfer::Linear
    }

    pub fn transfer(&self) -> Transfer {
        match self.light {
            Light::Display if self.profile.is_none() => Transfer::Srgb,
            Light::Display => self.transfer_of_curves(),
            Light::Linear | Light::LinearHdr => Transfer::Linear,
            Light::Pq => Transfer::Pq,
            Light::Hlg => Transfer::Hlg,
        }
    }

    fn transfer_of_curves(&self) -> Transfer {
        const SRGB_AT_HALF: f32 = 0.214_041;
        let profile = self.parsed();
        let curve = profile.green_trc.or(profile.gray_trc).and_then(|curve| curve.make_linear_evaluator().ok());
        match curve.map_or(SRGB_AT_HALF, |curve| curve.evaluate_value(0.5)) {
            light if (light - 0.5).abs() < 1e-3 => Transfer::Linear,
            light if (light - SRGB_AT_HALF).abs() > 1e-3 && (0.01..0.9).contains(&light) => {
                Transfer::Gamma(-light.log2())
            }
            _ => Transfer::Srgb,
        }
    }

    pub fn name(&self) -> String {
        let description = match self.profile.as_ref().map(|_| self.parsed().description) {
            None => Some("sRGB".into()),
            Some(Some(ProfileText::PlainString(text))) => Some(text),
            Some(Some(ProfileText::Description(text))) => Some(text.ascii_string),
            Some(Some(ProfileText::Localizable(texts))) => texts.into_iter().next().map(|text| text.value),
            Some(None) => None,
        };
        let name = description.unwrap_or_else(|| "Unnamed profile".into()).replace('\0', "");
        match self.light {
            Light::Pq => name.replace("linear", "PQ"),
            Light::Hlg => name.replace("linear", "HLG"),
            Light::LinearHdr => name + ", HDR",
            Light::Display | Light::Linear => name,
        }
    }
}

/// Each with its code point and name.
const KNOWN_PRIMARIES: [(u32, Primaries, &str); 6] = [
    (1, SRGB_PRIMARIES, "sRGB"),
    (5, [[0.64, 0.33], [0.29, 0.6], [0.15, 0.06], [0.3127, 0.329]], "BT.601 PAL"),
    (6, [[0.63, 0.34], [0.31, 0.595], [0.155, 0.07], [0.3127, 0.329]], "BT.601 NTSC"),
    (9, [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], [0.3127, 0.329]], "BT.2020"),
    (11, [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], [0.314, 0.351]], "DCI-P3"),
    (12, [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], [0.3127, 0.329]], "Display P3"),
];
