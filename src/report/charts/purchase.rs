//! What each option costs: by part, over time, and against its waste.

use super::axis::Axis;
use super::bars::{Bars, Panel, Part};
use super::canvas::{Canvas, Chart, Pen};
use super::palette::*;
use super::plot::Plot;
use crate::purchase::{Comparison, Cost, Fit, Offer};
use crate::report::purchase::{money, order, quarter};
use crate::words::{count, decimal};

const MOST_BARS: usize = 12;
const MOST_LINES: usize = 5;
/// Options dearer than this many times the best would squeeze the ones that matter into a corner.
const DEAREST_PLOTTED: f64 = 3.0;

pub fn of_purchase(comparison: &Comparison) -> Vec<Chart> {
    if comparison.ranked().next().is_none_or(|(.., cost)| cost.total() == 0.0) {
        return Vec::new();
    }
    let mut charts = vec![cost_by_part(comparison), cumulative_cost(comparison), cost_against_waste(comparison)];
    charts.extend((comparison.terms.growth > 0.0).then(|| nodes_over_time(comparison)));
    charts
}

fn in_money(comparison: &Comparison, what: &str) -> String {
    let currency = Some(comparison.terms.currency).filter(|currency| !currency.is_empty());
    format!("{what}, in {}", currency.map_or("the sheet's currency".into(), str::to_uppercase))
}

fn cost_by_part(comparison: &Comparison) -> Chart {
    let terms = &comparison.terms;
    let kinds = [(BLUE, "purchase"), (SKY, "yearly cost"), (ORANGE, "power"), (GREEN, "hourly price")];
    let amounts = |cost: &Cost| [cost.purchase, cost.yearly, cost.power, cost.hourly];
    let shown: Vec<_> = comparison.ranked().take(MOST_BARS).collect();
    let note = format!(
        "The {} cheapest of {}, spares included.",
        shown.len(),
        count(comparison.ranked().count(), "priced option")
    );
    let mut canvas = Canvas::new(&format!("Cost over {}", count(terms.years, "year")), &note);
    let bar =
        |cost| amounts(cost).into_iter().zip(kinds).map(|(amount, (colour, _))| Part::plain(amount, colour)).collect();
    let axis = Axis::to(in_money(comparison, "cost"), shown.iter().map(|(.., cost)| cost.total()).fold(0.0, f64::max));
    Bars {
        labels: shown.iter().map(|(offer, fit, _)| order(offer, fit)).collect(),
        panels: vec![Panel { axis, bars: shown.iter().map(|(.., cost)| bar(cost)).collect() }],
        notes: shown.iter().map(|(.., cost)| money(terms, cost.total(), 0)).collect(),
        thickness: 22.0,
    }
    .draw(&mut canvas);
    let is_used = |&(kind, _): &(usize, _)| shown.iter().any(|(.., cost)| amounts(cost)[kind] > 0.0);
    canvas.legend(kinds.into_iter().enumerate().filter(is_used).map(|(_, (colour, name))| (colour, name.to_owned())));
    canvas.finish("cost-by-part")
}

fn cumulative_cost(comparison: &Comparison) -> Chart {
    let shown: Vec<_> = comparison.ranked().take(MOST_LINES).collect();
    let crossings: Vec<_> =
        shown[1..].iter().filter_map(|(offer, _, cost)| Some((offer, shown[0].2.breaks_even_with(cost)?))).collect();
    let note = match crossings.is_empty() {
        true => "The cheapest is never dearer than the others, so there is no break-even to wait for.",
        false => "A dot is where the cheapest breaks even with another.",
    };
    let mut canvas = Canvas::new("Cumulative cost", note);
    let y =
        Axis::around(in_money(comparison, "spent so far"), shown.iter().map(|(.., cost)| cost.total()).chain([0.0]));
    let mut plot = Plot::new(&mut canvas, Axis::to("years from now", comparison.terms.years), y, 280.0);
    for (index, (.., cost)) in shown.iter().enumerate().rev() {
        plot.line(cost.cumulative.iter().copied(), series(index), if index == 0 { 4 } else { 2 });
    }
    crossings.iter().for_each(|(_, point)| plot.dot(*point, 5.0, INK));
    for (offer, point) in crossings {
        plot.label(point, &format!("{}: {} months", offer.hardware.node.name, decimal(point.0 * 12.0)), Pen::PLAIN);
    }
    canvas.legend(shown.iter().enumerate().map(|(index, (offer, fit, _))| (series(index), order(offer, fit))));
    canvas.finish("cumulative-cost")
}

fn cost_against_waste(comparison: &Comparison) -> Chart {
    let place = |(offer, fit, cost): (&Offer, &Fit, &Cost)| {
        let (cores, memory) = fit.account.waste();
        ((50.0 * (cores + memory), cost.total()), offer.hardware.node.name.clone())
    };
    let mut points: Vec<_> = comparison.ranked().map(place).collect();
    let (all, dearest) = (points.len(), points[0].0.1 * DEAREST_PLOTTED);
    points.retain(|((_, cost), _)| all <= MOST_BARS || *cost <= dearest);
    points.sort_by(|(a, _), (b, _)| a.1.total_cmp(&b.1).then(a.0.total_cmp(&b.0)));
    let mut least_waste = f64::INFINITY;
    let (frontier, others): (Vec<_>, Vec<_>) = points.iter().partition(|((waste, _), _)| {
        let is_less = *waste < least_waste;
        least_waste = least_waste.min(*waste);
        is_less
    });
    let mut note = "On the frontier, no other option is both cheaper and less wasteful.".to_owned();
    if points.len() < all {
        note += &format!(" Not shown: {} at over {DEAREST_PLOTTED} times the best cost.", all - points.len());
    }
    let mut canvas = Canvas::new("Cost against waste", &note);
    let x =
        Axis::around("wasted, % of what is bought (the mean of cores and memory)", points.iter().map(|((x, _), _)| *x));
    let y = Axis::around(in_money(comparison, "cost"), points.iter().map(|((_, y), _)| *y));
    let mut plot = Plot::new(&mut canvas, x, y, 300.0);
    plot.line(frontier.iter().map(|(point, _)| *point), BLUE, 2);
    let is_crowded = others.len() > 2 * MOST_BARS;
    others.iter().for_each(|(point, _)| {
        if is_crowded { plot.speck(*point, lightened(GREY, 0.4)) } else { plot.dot(*point, 4.0, GREY) }
    });
    frontier.iter().for_each(|(point, _)| plot.dot(*point, 6.0, BLUE));
    frontier.iter().for_each(|(point, name)| plot.label(*point, name, Pen::BOLD));
    others.iter().filter(|_| !is_crowded).for_each(|(point, name)| plot.label(*point, name, Pen::NOTE));
    canvas.legend([(BLUE, "the frontier".into()), (GREY, "other options".into())]);
    canvas.finish("cost-against-waste")
}

fn nodes_over_time(comparison: &Comparison) -> Chart {
    let terms = &comparison.terms;
    let shown: Vec<_> = comparison.ranked().take(MOST_LINES).collect();
    let runs_out = comparison.retune.as_ref().and_then(|retune| retune.runs_out);
    let today = runs_out.map(|step| format!(" Today's cluster runs out in {}, at the dark line.", quarter(step)));
    let note = format!("Each quarter is sized for its end, spares included.{}", today.unwrap_or_default());
    let mut canvas = Canvas::new("Nodes over time", &note);
    let title = if terms.keep_existing { "nodes added" } else { "nodes" };
    let y = Axis::around(title, shown.iter().map(|(_, fit, _)| f64::from(fit.nodes())).chain([0.0])).whole();
    let top = y.most;
    let mut plot = Plot::new(&mut canvas, Axis::to("years from now", terms.years), y, 260.0);
    for (index, (_, fit, _)) in shown.iter().enumerate() {
        let steps = terms.steps().zip(&fit.nodes_by_step);
        let corners =
            steps.flat_map(|(step, &nodes)| [step.start, step.start + step.years].map(|year| (year, f64::from(nodes))));
        // Lines often coincide, so the cheapest's is wide and lies under the others.
        plot.line(corners, series(index), if index == 0 { 6 } else { 2 });
    }
    if let Some(step) = runs_out.and_then(|step| terms.steps().nth(step)) {
        plot.line([(step.start, 0.0), (step.start, top)], INK, 2);
    }
    canvas
        .legend(shown.iter().enumerate().map(|(index, (offer, ..))| (series(index), offer.hardware.node.name.clone())));
    canvas.finish("nodes-over-time")
}
