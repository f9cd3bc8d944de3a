//! Where cores and memory go: for one candidate, and for all side by side.

use super::axis::Axis;
use super::bars::{Bars, Panel, Part};
use super::canvas::{Canvas, Chart, Pen};
use super::palette::*;
use super::plot::Plot;
use crate::candidate::Account;
use crate::plan::Plan;
use crate::report::phrases;
use crate::words::{self, percent};

const NOTE: &str = "Allocation, not usage. Stranded room fits no executor; free room is headroom, not waste.";
/// More candidates than this would make the comparison too tall to read.
const MOST_COMPARED: usize = 40;
pub const SUMMARY_PARTS: [(RGBColor, &str); 4] =
    [(BLUE, "allocated"), (VERMILION, "wasted"), (PALE, "free"), (GREY, "reserved")];

pub fn parts(name: String, title: &str, account: &Account) -> Chart {
    let Account { reserved, drivers, stranded, free, bought, .. } = *account;
    let cores = [
        (BLUE, "executors", account.executor_cpu),
        (INDIGO, "drivers", drivers.cpu),
        (VERMILION, "stranded (waste)", stranded.cpu),
        (PALE, "free", free.cpu),
        (GREY, "reserved", reserved.cpu),
    ];
    let memory = [
        (BLUE, "heap", account.heap),
        (SKY, "overhead", account.overhead),
        (GREEN, "off-heap", account.off_heap),
        (PURPLE, "PySpark", account.python),
        (INDIGO, "drivers", drivers.memory),
        (ORANGE, "rounding (waste)", account.rounding),
        (VERMILION, "stranded (waste)", stranded.memory),
        (PALE, "free", free.memory),
        (GREY, "reserved", reserved.memory),
    ];
    let mut canvas = Canvas::new(title, NOTE);
    let ((cores_used, memory_used), (cores_wasted, memory_wasted)) = (account.utilization(), account.waste());
    let heading = |what: &str, used, wasted| format!("{what}: {} allocated, {} wasted", percent(used), percent(wasted));
    let cores = cores.map(|(colour, name, amount)| (colour, name, amount.as_cores()));
    whole_in_parts(&mut canvas, &heading("Cores", cores_used, cores_wasted), "cores", bought.cpu.as_cores(), &cores);
    canvas.bottom += 18.0;
    let memory = memory.map(|(colour, name, amount)| (colour, name, amount.as_gib()));
    whole_in_parts(&mut canvas, &heading("Memory", memory_used, memory_wasted), "GiB", bought.memory.as_gib(), &memory);
    canvas.finish(name)
}

fn whole_in_parts(canvas: &mut Canvas, heading: &str, unit: &str, whole: f64, parts: &[(RGBColor, &str, f64)]) {
    canvas.paragraph(heading, Pen::BOLD);
    let parts = || parts.iter().filter(|(.., amount)| *amount > 0.0);
    let part = |&(colour, name, amount): &(RGBColor, &str, f64)| {
        let share = percent(amount / whole);
        Part { amount, colour, labels: vec![format!("{name} {share}"), share] }
    };
    let axis = Axis::to(format!("{unit}, of {} bought", words::decimal(whole)), whole);
    let panels = vec![Panel { axis, bars: vec![parts().map(part).collect()] }];
    Bars { labels: vec![String::new()], panels, notes: Vec::new(), thickness: 36.0 }.draw(canvas);
    canvas.legend(parts().map(|&(colour, name, amount)| (colour, format!("{name} {}", words::decimal(amount)))));
}

/// Of the cores and of the memory: the percentages of `SUMMARY_PARTS`.
pub type Shares = [[f64; 4]; 2];

pub fn shares(account: &Account) -> Shares {
    let parts = [account.allocated(), account.wasted(), account.free, account.reserved]
        .map(|part| part.fractions_of(account.bought));
    [parts.map(|(cpu, _)| 100.0 * cpu), parts.map(|(_, memory)| 100.0 * memory)]
}

/// A row for each summary, with its label and its note.
pub fn side_by_side(canvas: &mut Canvas, rows: &[(String, Shares, String)]) {
    let bar = |parts: [f64; 4]| {
        let part = |(amount, (colour, _)): (f64, (RGBColor, &str))| Part {
            amount,
            colour,
            labels: vec![format!("{amount:.0}%")],
        };
        parts.into_iter().zip(SUMMARY_PARTS).map(part).collect()
    };
    let panel = |(index, what): (usize, &str)| Panel {
        axis: Axis::to(format!("% of {what} bought"), 100.0),
        bars: rows.iter().map(|(_, summary, _)| bar(summary[index])).collect(),
    };
    Bars {
        labels: rows.iter().map(|(label, ..)| label.clone()).collect(),
        panels: ["cores", "memory"].into_iter().enumerate().map(panel).collect(),
        notes: rows.iter().map(|(.., note)| note.clone()).collect(),
        thickness: 22.0,
    }
    .draw(canvas);
    canvas.legend(SUMMARY_PARTS.map(|(colour, name)| (colour, name.to_owned())));
}

pub fn comparison(plan: &Plan) -> Chart {
    let first = if plan.fits() { "Candidate 1 is recommended." } else { "None is recommended." };
    let mut canvas = Canvas::new("Every candidate", &format!("{first} 17×5c is 17 executors of 5 cores. {NOTE}"));
    let rows = plan.candidates.iter().zip(1..).take(MOST_COMPARED).map(|(candidate, rank): (_, u32)| {
        let lands =
            candidate.landing.as_ref().map(|tally| format!(", lands {}", percent(tally.landing()))).unwrap_or_default();
        let limit = if candidate.is_limit { " (limit)" } else { "" };
        let note =
            format!("{} {}{limit}{lands}", phrases::objective(plan.objective()), phrases::value(candidate.value));
        (format!("{rank}. {}", phrases::splits(&candidate.jobs)), shares(&candidate.account), note)
    });
    side_by_side(&mut canvas, &rows.collect::<Vec<_>>());
    canvas.finish("candidates")
}

pub fn utilization_against_waste(plan: &Plan) -> Chart {
    let mean = |(cores, memory): (f64, f64)| 50.0 * (cores + memory);
    let place = |account: &Account| (mean(account.waste()), mean(account.utilization()));
    let mut points: Vec<_> = (plan.candidates.iter().zip(1..))
        .map(|(candidate, rank): (_, u32)| match (candidate.loss, candidate.is_limit) {
            (None, true) => (place(&candidate.account), BLUE, format!("{rank}. recommended, and the limit")),
            (None, false) => (place(&candidate.account), BLUE, format!("{rank}. recommended")),
            (_, true) => (place(&candidate.account), ORANGE, format!("{rank}. the limit")),
            _ => (place(&candidate.account), GREY, rank.to_string()),
        })
        .collect();
    points.extend(
        plan.today
            .iter()
            .flat_map(|today| &today.outcome)
            .map(|outcome| (place(&outcome.account), VERMILION, "today".into())),
    );
    points.sort_by_key(|(_, colour, _)| *colour == GREY);

    let mut canvas =
        Canvas::new("Utilization against waste", "Each is the mean of cores and memory. Up and to the left is better.");
    let x = Axis::around("wasted, % of what was bought", points.iter().map(|((x, _), ..)| *x));
    let y = Axis::around("allocated, % of what was bought", points.iter().map(|((_, y), ..)| *y));
    let mut plot = Plot::new(&mut canvas, x, y, 300.0);
    points
        .iter()
        .rev()
        .for_each(|(point, colour, _)| plot.dot(*point, if *colour == GREY { 4.0 } else { 7.0 }, *colour));
    points.iter().for_each(|(point, colour, label)| {
        plot.label(*point, label, if *colour == GREY { Pen::NOTE } else { Pen::BOLD })
    });
    canvas.finish("utilization-against-waste")
}
