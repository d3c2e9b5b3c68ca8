//! The ratios to the fastest peer as bars on a logarithmic scale, growing either way from 1x.

use crate::outcome::Outcome;
use crate::table;

const LABEL_WIDTH: f64 = 390.0;
const DOUBLING_WIDTH: f64 = 64.0;
const LINE_HEIGHT: f64 = 22.0;
const TOP: f64 = 70.0;
/// The scale's ends, as powers of two. A longer bar is cut off, and its label has the number.
const SCALE: (i32, i32) = (-2, 4);
const NOTE_WIDTH: f64 = 250.0;

const STYLE: &str = "text{font:13px sans-serif;fill:#24292f}.note{fill:#57606a}\
    .met{fill:#1f77b4}.short{fill:#e69f00}.grid{stroke:#d8dee4}.target{stroke:#000;stroke-width:2}";

fn position(ratio: f64) -> f64 {
    let (low, high) = (f64::from(SCALE.0), f64::from(SCALE.1));
    (LABEL_WIDTH + (ratio.log2().clamp(low, high) - low) * DOUBLING_WIDTH).round()
}

fn text(x: f64, y: f64, anchor: &str, class: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}" class="{class}">{content}</text>"#)
}

fn upright(x: f64, top: f64, length: f64, class: &str) -> String {
    format!(r#"<path d="M{x} {top}v{length}" class="{class}"/>"#)
}

pub fn svg(outcomes: &[Outcome]) -> String {
    let bars: Vec<_> = (outcomes.iter())
        .filter_map(|outcome| Some((outcome, outcome.fastest_peer()?, outcome.ratio_to_fastest()?)))
        .collect();
    let (plot_height, right) = (bars.len() as f64 * LINE_HEIGHT, position(f64::INFINITY));
    let (width, height) = (right + NOTE_WIDTH, TOP + plot_height + 12.0);
    let title = "The fastest peer's cost divided by chaski's. \
        A tick marks the target; an orange bar falls short of it.";
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">"#),
        format!(r##"<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>"##),
        text(width / 2.0, 26.0, "middle", "", title),
    ];
    for ratio in (SCALE.0..=SCALE.1).map(|power| 2_f64.powi(power)) {
        parts.push(upright(position(ratio), TOP - 4.0, plot_height + 4.0, "grid"));
        parts.push(text(position(ratio), TOP - 10.0, "middle", "note", &format!("{ratio}x")));
    }
    for (line, (outcome, (peer, peer_cost), ratio)) in bars.into_iter().enumerate() {
        let y = TOP + line as f64 * LINE_HEIGHT;
        let (start, end) = (position(1.0), position(ratio));
        let class = if outcome.met() == Some(false) { "short" } else { "met" };
        parts.push(text(LABEL_WIDTH - 10.0, y + 14.0, "end", "", &outcome.about));
        parts
            .push(format!(r#"<path d="M{start} {}H{end}v14H{start}z" class="{class}"/>"#, y + 2.0));
        if let Some(allowance) = outcome.allowance() {
            parts.push(upright(position(peer_cost / allowance), y, 18.0, "target"));
        }
        parts.push(text(right + 50.0, y + 14.0, "end", "", &table::ratio(ratio)));
        parts.push(text(right + 58.0, y + 14.0, "start", "note", peer));
    }
    parts.join("\n") + "\n</svg>\n"
}
