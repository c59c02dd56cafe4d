//! What the pictures share as SVG: a card to draw on, and text that stays text.

pub const SANS: &str = r#"font-family="'DejaVu Sans',Verdana,sans-serif" font-size="12""#;
pub const MONO: &str =
    r#"font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="15""#;

/// Some shapes on a card of their own, which reads the same on light and dark pages.
pub fn card(width: f64, height: f64, font: &str, shapes: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" {font} fill="#1f2328">
<rect x="0.5" y="0.5" width="{}" height="{}" rx="10" fill="#fbfbf8" stroke="#b9c0c8"/>
{shapes}</svg>
"##,
        width - 1.0,
        height - 1.0,
    )
}

/// Printable text as XML, which also forbids two characters that are not controls.
pub fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
