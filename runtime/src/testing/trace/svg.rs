//! A timeline as a picture that needs no other file.
//!
//! Each task has a lane. Each moment of virtual time is a shaded band with a column for each of its
//! polls, and the gaps between bands grow with the time that passed.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Places;
use super::timeline::{Cause, Ending, Step, Timeline};
use crate::executor::Site;
use crate::testing::FailureKind;

/// A picture shows no more than this. The JSON has the rest.
const MOST_STEPS: usize = 1000;
const MOST_LANES: usize = 100;

// Lengths, in pixels.
const MARGIN: usize = 16;
const TOP: usize = 64;
const LANE: usize = 44;
const COLUMN: usize = 34;
const SHORTEST_GAP: usize = 24;
const LONGEST_GAP: usize = 160;
/// Room to say what tasks still wait for at the end.
const TAIL: usize = 170;
const LEGEND: usize = 860;
/// The width of a character of the 11-pixel monospace font, rounded up.
const CHARACTER: usize = 7;
const LONGEST_LABEL: usize = 32;

const STYLE: &str = "text{font:11px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#1f2937}\
.title{font-size:14px;font-weight:bold}.note{fill:#5b6472;stroke:#fff;stroke-width:3;paint-order:stroke}\
.moment{fill:#f1f4f8}.run{fill:#2563eb}.overtakes{fill:#c026d3}.panics{fill:#dc2626}.timer{fill:#d97706}\
.outside{fill:#64748b}.wait{stroke:#b6c0cf;stroke-width:4}.stuck{stroke:#dc2626;stroke-width:4}\
.ready{stroke:#2563eb;stroke-width:1.5;stroke-dasharray:2 3}.end{stroke:#1f2937;stroke-width:2}\
.wake{fill:none;stroke:#059669;stroke-width:1.3;marker-end:url(#tip)}";

pub(super) fn render(timeline: &Timeline, places: Places) -> String {
    let mut picture = Picture::new(timeline, places);
    picture.draw_moments();
    picture.draw_lanes();
    let steps = picture.steps;
    (0..steps.len())
        .zip(timeline.successors())
        .for_each(|(index, next)| picture.draw_wait(index, next));
    (0..steps.len()).for_each(|index| picture.draw_wake(index));
    (0..steps.len()).for_each(|index| picture.draw_poll(index));
    picture.finish()
}

struct Picture<'a> {
    timeline: &'a Timeline,
    places: Places,
    /// Those that are shown.
    steps: &'a [Step],
    /// The middle of each step's column.
    columns: Vec<usize>,
    /// The middle of each task's lane.
    rows: BTreeMap<u32, usize>,
    right: usize,
    bottom: usize,
    shapes: Vec<String>,
}

impl<'a> Picture<'a> {
    fn new(timeline: &'a Timeline, places: Places) -> Self {
        let lanes = timeline.lanes.iter().take(MOST_LANES);
        let middles = (TOP + LANE / 2..).step_by(LANE);
        let rows: BTreeMap<_, _> = lanes.clone().map(|(&task, _)| task).zip(middles).collect();
        let shown =
            timeline.steps.iter().take(MOST_STEPS).take_while(|step| rows.contains_key(&step.task));
        let steps = &timeline.steps[..shown.count()];

        let label = lanes.map(|(_, lane)| lane.label.chars().count()).max().unwrap_or(0);
        let mut right = 2 * MARGIN + CHARACTER * label.min(LONGEST_LABEL);
        let gaps: Vec<_> = steps.windows(2).map(|pair| pair[1].time - pair[0].time).collect();
        let longest = gaps.iter().copied().max().unwrap_or(0) as f64;
        let mut columns = Vec::new();
        for gap in [0].into_iter().chain(gaps).take(steps.len()) {
            if gap > 0 {
                right += SHORTEST_GAP
                    + ((LONGEST_GAP - SHORTEST_GAP) as f64 * gap as f64 / longest) as usize;
            }
            columns.push(right + COLUMN / 2);
            right += COLUMN;
        }
        let last_steps: BTreeMap<_, _> = steps.iter().map(|step| (step.task, step)).collect();
        let ends_waiting = last_steps.values().any(|step| step.ending.wait().is_some());
        right += if ends_waiting { TAIL } else { MARGIN };
        let bottom = TOP + LANE * rows.len();
        Self { timeline, places, steps, columns, rows, right, bottom, shapes: Vec::new() }
    }

    fn draw_moments(&mut self) {
        let (mut first, mut free) = (0, 0);
        for moment in self.steps.chunk_by(|step, next| step.time == next.time) {
            let (x, width) = (self.columns[first] - COLUMN / 2, COLUMN * moment.len());
            let height = self.bottom - TOP;
            self.shapes.push(format!(
                r#"<rect class="moment" x="{x}" y="{TOP}" width="{width}" height="{height}"/>"#
            ));
            let time = format!("{:?}", Duration::from_nanos(moment[0].time));
            if x >= free {
                free = x + CHARACTER * (time.chars().count() + 1);
                self.text("", x, TOP - 6, &time, "");
            }
            first += moment.len();
        }
    }

    fn draw_lanes(&mut self) {
        for (task, y) in self.rows.clone() {
            let lane = &self.timeline.lanes[&task];
            let place = lane
                .spawned_at
                .and_then(Site::place)
                .map(|place| (self.places)(&format!(", spawned at {place}")));
            let whole = format!("{}{}", lane.label, place.unwrap_or_default());
            self.text("", MARGIN, y + 4, &shorten(&lane.label, LONGEST_LABEL), &whole);
        }
    }

    /// What made the step's task ready.
    fn draw_wake(&mut self, index: usize) {
        let (x, y) = self.middle(index);
        match self.steps[index].cause {
            Cause::Step(waker) if self.steps[waker].task != self.steps[index].task => {
                let (from_x, from_y) = self.middle(waker);
                let to_y = if from_y < y { y - 4 } else { y + 4 };
                self.arrow((from_x, from_y), to_y);
                self.line("ready", from_x, x, y, "ready");
            }
            Cause::Step(waker) => self.line("ready", self.columns[waker], x, y, "ready"),
            Cause::Timer => self.diamond("timer", x - 13, y),
            Cause::Outside => self.diamond("outside", x - 13, y),
            Cause::Start => {}
        }
    }

    /// The wait that the step ends in, up to what ends it.
    fn draw_wait(&mut self, index: usize, next: Option<usize>) {
        let ending = &self.steps[index].ending;
        let Some(wait) = ending.wait() else { return };
        let (x, y) = self.middle(index);
        let shown = next.filter(|&next| next < self.steps.len());
        let until = shown.map_or(self.right - MARGIN, |next| match self.steps[next].cause {
            Cause::Step(waker) => self.columns[waker],
            _ => self.columns[next] - 18,
        });
        let is_stuck = next.is_none() && self.timeline.failure == Some(FailureKind::Deadlock);
        let details = (self.places)(&ending.describe());
        self.line(if is_stuck { "stuck" } else { "wait" }, x, until, y, &details);
        let room = until.saturating_sub(x + 10) / CHARACTER;
        if room >= 5 {
            self.text("note", x + 10, y - 8, &shorten(&wait, room), &details);
        }
    }

    fn draw_poll(&mut self, index: usize) {
        let (step, (x, y)) = (&self.steps[index], self.middle(index));
        let class = match step.ending {
            Ending::Panics => "panics",
            _ if step.ahead_of.is_some() => "overtakes",
            _ => "run",
        };
        let details =
            format!("step {}: {}", index + 1, (self.places)(&self.timeline.describe(step)));
        self.block(class, x, y, &details);
        if matches!(step.ending, Ending::Finishes | Ending::Panics) {
            self.shapes.push(format!(r#"<path class="end" d="M{} {}v22"/>"#, x + 10, y - 11));
        }
    }

    fn draw_legend(&mut self, y: usize) {
        let mut x = MARGIN + 8;
        for meaning in [
            "runs",
            "runs out of turn",
            "panics",
            "waits",
            "stuck",
            "ready",
            "wakes or spawns",
            "timer",
            "outside",
        ] {
            match meaning {
                "runs" => self.block("run", x, y, ""),
                "runs out of turn" => self.block("overtakes", x, y, ""),
                "panics" => self.block("panics", x, y, ""),
                "waits" => self.line("wait", x - 8, x + 8, y, ""),
                "ready" | "stuck" => self.line(meaning, x - 8, x + 8, y, ""),
                "wakes or spawns" => self.arrow((x, y - 8), y + 8),
                class => self.diamond(class, x, y),
            }
            self.text("note", x + 13, y + 4, meaning, "");
            x += 40 + CHARACTER * meaning.len();
        }
    }

    fn finish(mut self) -> String {
        let Timeline { steps, omitted, end, failure, .. } = self.timeline;
        let (total, end) = (steps.len() + omitted, Duration::from_nanos(*end));
        let outcome = match failure {
            None => "Finished",
            Some(FailureKind::Deadlock) => "Deadlock",
            Some(_) => "Failed",
        };
        let title = match self.steps.len() {
            shown if shown < total => {
                format!("{outcome} after {total} steps, of which these are the first {shown}")
            }
            _ => format!(
                "{outcome} at {end:?}, after {total} step{}",
                if total == 1 { "" } else { "s" }
            ),
        };
        self.text("title", MARGIN, 28, &title, "");
        self.draw_legend(self.bottom + 26);
        let (width, height) = (self.right.max(LEGEND), self.bottom + 52);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<style>{STYLE}</style>
<marker id="tip" viewBox="0 0 6 6" refX="5" refY="3" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L6 3L0 6z" fill="#059669"/></marker>
<rect width="100%" height="100%" fill="#fff"/>
{}
</svg>
"##,
            self.shapes.join("\n"),
        )
    }

    fn middle(&self, step: usize) -> (usize, usize) {
        (self.columns[step], self.rows[&self.steps[step].task])
    }

    fn block(&mut self, class: &str, x: usize, y: usize, details: &str) {
        let (x, y, details) = (x - 6, y - 9, tooltip(details));
        self.shapes.push(format!(r#"<rect class="{class}" x="{x}" y="{y}" width="12" height="18" rx="3">{details}</rect>"#));
    }

    fn line(&mut self, class: &str, from: usize, to: usize, y: usize, details: &str) {
        self.shapes.push(format!(
            r#"<path class="{class}" d="M{from} {y}H{to}">{}</path>"#,
            tooltip(details)
        ));
    }

    fn arrow(&mut self, (x, y): (usize, usize), to_y: usize) {
        self.shapes.push(format!(r#"<path class="wake" d="M{x} {y}V{to_y}"/>"#));
    }

    fn diamond(&mut self, class: &str, x: usize, y: usize) {
        self.shapes.push(format!(r#"<path class="{class}" d="M{x} {}l6 6l-6 6l-6-6z"/>"#, y - 6));
    }

    fn text(&mut self, class: &str, x: usize, y: usize, text: &str, details: &str) {
        let (text, details) = (escape(text), tooltip(details));
        self.shapes.push(format!(
            r#"<g>{details}<text class="{class}" x="{x}" y="{y}">{text}</text></g>"#
        ));
    }
}

fn tooltip(details: &str) -> String {
    if details.is_empty() { String::new() } else { format!("<title>{}</title>", escape(details)) }
}

fn shorten(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.to_owned()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

/// XML has no way at all to write most control characters.
fn escape(text: &str) -> String {
    (text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
        .replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
