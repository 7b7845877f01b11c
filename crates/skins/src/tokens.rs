//! The names of a skin's colours, and their stock values.

use std::collections::BTreeMap;

use reins_protocol::SkinVariant;

use crate::color::Color;

pub(crate) type Token = &'static str;
pub(crate) type Palette = BTreeMap<Token, Color>;

/// Light and dark, as in the interface's `tokens.css`. A test compares them.
const STOCK: &[(Token, u32, u32)] = &[
    ("ground", 0xececeeff, 0x2b2b2bff),
    ("panel", 0xf8f8f8ff, 0x161616ff),
    ("inset", 0xffffffff, 0x202020ff),
    ("card", 0xffffffff, 0x2b2b2bff),
    ("menu-hover", 0xf0f0f0ff, 0x3a3a3aff),
    ("surface", 0x0d0d0d08, 0xffffff0d),
    ("hover", 0x0d0d0d0d, 0xffffff0f),
    ("selected", 0x0d0d0d14, 0xffffff1a),
    ("line", 0x0d0d0d1a, 0xffffff1a),
    ("line-strong", 0x0d0d0d33, 0xffffff33),
    ("ink", 0x171717ff, 0xf5f5f5ff),
    ("soft", 0x4a4a4aff, 0xcbcbcbff),
    ("faint", 0x5e5e5eff, 0xadadadff),
    ("primary", 0x0d0d0dff, 0xffffffff),
    ("on-primary", 0xffffffff, 0x0d0d0dff),
    ("secondary", 0xe6e6e6ff, 0x3a3a3aff),
    ("success", 0x177132ff, 0x50c37aff),
    ("warning", 0x9a4d00ff, 0xff913cff),
    ("danger", 0xbb2727ff, 0xff8c8cff),
    ("link", 0x005dccff, 0x80beffff),
    ("focus", 0x0284c7ff, 0x38bdf8ff),
    ("tint", 0xebf4ffff, 0x001d3dff),
    ("waiting", 0x166b32ff, 0x87d9a4ff),
    ("waiting-ground", 0xd9f0e0ff, 0x46bf7229),
    ("chip-file", 0x145e9bff, 0x8fc5efff),
    ("chip-command", 0x6f50a9ff, 0xc2abe8ff),
    ("chip-quote", 0x106661ff, 0x93d8d2ff),
    ("chart-1", 0x3b76e0ff, 0x6a9df5ff),
    ("chart-2", 0xd9822bff, 0xeba55cff),
    ("chart-3", 0x1a9a88ff, 0x4fbfadff),
    ("chart-4", 0x9469d6ff, 0xb196e8ff),
    ("chart-5", 0xd65a86ff, 0xe887a9ff),
    ("chart-rest", 0x929292ff, 0x808080ff),
    ("syntax-comment", 0x5e666fff, 0x8f979fff),
    ("syntax-keyword", 0xb4305cff, 0xf293b0ff),
    ("syntax-function", 0x6f47b8ff, 0xbda5e6ff),
    ("syntax-constant", 0x1361a8ff, 0x8fc5efff),
    ("syntax-string", 0x116d67ff, 0x93d8d2ff),
    ("syntax-parameter", 0x9a5200ff, 0xf0b67fff),
];

/// Tokens that repeat another unless they are given.
pub(crate) const ECHOES: [(Token, Token); 5] = [
    ("syntax-foreground", "ink"),
    ("syntax-punctuation", "soft"),
    ("syntax-link", "link"),
    ("syntax-inserted", "success"),
    ("syntax-deleted", "danger"),
];

/// Each plain colour with its bright one.
pub(crate) const TERMINAL: [[Token; 2]; 8] = [
    ["terminal-black", "terminal-bright-black"],
    ["terminal-red", "terminal-bright-red"],
    ["terminal-green", "terminal-bright-green"],
    ["terminal-yellow", "terminal-bright-yellow"],
    ["terminal-blue", "terminal-bright-blue"],
    ["terminal-magenta", "terminal-bright-magenta"],
    ["terminal-cyan", "terminal-bright-cyan"],
    ["terminal-white", "terminal-bright-white"],
];

/// Every token that a skin may give.
pub fn token_names() -> impl Iterator<Item = &'static str> {
    let named = STOCK.iter().map(|row| row.0).chain(ECHOES.map(|echo| echo.0));
    ["accent"].into_iter().chain(named).chain(TERMINAL.into_iter().flatten())
}

/// The look that the interface has without a skin.
pub(crate) fn stock(dark: bool) -> Palette {
    STOCK.iter().map(|&(token, on_light, on_dark)| (token, Color::hex(if dark { on_dark } else { on_light }))).collect()
}

pub(crate) fn variant_of(palette: &Palette) -> SkinVariant {
    let colors = palette.iter().map(|(token, color)| ((*token).to_owned(), color.to_string())).collect();
    SkinVariant { colors, background: None }
}

/// The token that was most likely meant.
pub(crate) fn nearest_token(name: &str) -> Token {
    let name = match name {
        "background" | "bg" => "panel",
        "foreground" | "fg" | "text" => "ink",
        "border" => "line",
        "sidebar" => "ground",
        "error" => "danger",
        name => name,
    };
    let ending = format!("-{name}");
    let name: String = name.chars().take(40).collect();
    token_names().min_by_key(|token| (!token.ends_with(&ending), strsim::levenshtein(&name, token))).unwrap_or("accent")
}
