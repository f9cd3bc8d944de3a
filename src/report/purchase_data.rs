//! A comparison of hardware as JSON and as CSV. Keys and columns are promised: add, but never rename or remove.

use serde_json::{Value as Json, json};

use super::json::{self, merged, object};
use super::purchase::{RETUNE, shortfall};
use super::sheet;
use crate::problem::Problem;
use crate::purchase::{Comparison, Fit, Offer, Retune, needed_cores};

fn cents(amount: f64) -> Json {
    json::number((amount * 100.0).round() / 100.0)
}

pub fn document(comparison: &Comparison) -> Json {
    let (terms, mut ranked) = (&comparison.terms, comparison.ranked());
    let runner_up = ranked.next().zip(ranked.next()).map(|((.., best), (offer, _, cost))| {
        let price = cost.price_to_match(&offer.hardware.prices, best.total());
        let as_kind = |hourly: bool| price.filter(|&(_, is_hourly)| is_hourly == hourly).map(|(price, _)| price);
        json!({
            "name": offer.hardware.node.name,
            "margin": cents(cost.total() - best.total()),
            "wins_below_hourly_price": as_kind(true),
            "wins_below_purchase_price": as_kind(false),
        })
    });
    let best = comparison.ranked().next().map(|(offer, ..)| offer.hardware.node.name.as_str());
    let rest = object([
        ("recommendation", if comparison.retune_holds() { Some(RETUNE) } else { best }.into()),
        ("runner_up", runner_up.into()),
        ("options", options(comparison).collect()),
        ("left_out", comparison.left_out.into()),
        (
            "terms",
            json!({
                "years": json::number(terms.years), "hours_per_day": json::number(terms.hours_per_day),
                "power_price": terms.power_price, "pue": terms.pue, "growth": terms.growth,
                "keep_existing": terms.keep_existing, "currency": terms.currency.to_uppercase(),
                "needed_cores": needed_cores(&comparison.scenario),
            }),
        ),
        ("assumptions", json::assumptions(&comparison.scenario)),
    ]);
    merged(json::verdict(comparison.fits(), &comparison.warnings), rest)
}

/// Retuning stands first where it is enough, as it costs nothing new, and last where it is not.
fn options(comparison: &Comparison) -> impl Iterator<Item = Json> {
    let row = comparison.retune.as_ref().map(|row| retune(comparison, row));
    let (first, last) = if comparison.retune_holds() { (row, None) } else { (None, row) };
    let offers = comparison.offers.iter().zip(1..).map(|(each, rank)| offer(comparison, each, rank));
    first.into_iter().chain(offers).chain(last)
}

fn retune(comparison: &Comparison, retune: &Retune) -> Json {
    let holds = retune.runs_out.is_none();
    let head = json!({
        "name": RETUNE,
        "fits": holds,
        "nodes": comparison.scenario.node_total(),
        "total_cost": holds.then_some(0),
        "problems": shortfall(&comparison.terms, retune).as_slice(),
        "rank": null,
        "runs_out_in_quarter": retune.runs_out.filter(|_| comparison.terms.growth > 0.0).map(|step| step + 1),
    });
    merged(head, retune.sizing.as_ref().ok().filter(|_| holds).map(splits).into())
}

fn offer(comparison: &Comparison, offer: &Offer, rank: u32) -> Json {
    let (hardware, fit, total) = (&offer.hardware, offer.fit(), offer.total());
    let problems: &[Problem] = (*offer.sizing).as_ref().err().map_or(&[], Vec::as_slice);
    let head = json!({
        "name": hardware.node.name,
        "fits": fit.is_some(),
        "nodes": fit.map(Fit::nodes),
        "total_cost": total.map(cents),
        "problems": problems,
        "rank": total.map(|_| rank),
        "node": hardware.node.physical,
        "usable": hardware.node.usable,
        "least_possible_nodes": fit.and_then(|fit| fit.least_possible),
        "nodes_by_quarter": fit.filter(|_| comparison.terms.growth > 0.0).map(|fit| &fit.nodes_by_step),
        "cost": offer.cost.as_ref().map(|cost| json!({
            "purchase": cents(cost.purchase), "yearly": cents(cost.yearly), "power": cents(cost.power), "hourly": cents(cost.hourly),
        })),
        "over_best": comparison.over_best(offer),
        "cost_per_core_hour": comparison.cost_per_core_hour(offer),
        "stranded_cost": offer.stranded_cost().map(cents),
        "rack_units": offer.rack_units().map(json::number),
    });
    merged(head, fit.map(splits).into())
}

fn splits(fit: &Fit) -> Json {
    let first = fit.recommendation();
    let landing = first.landing.as_ref().map(|tally| tally.landing());
    merged(
        object([("landing", landing.into()), ("jobs", json::planned_jobs(&fit.plan, first))]),
        json::account(&fit.account),
    )
}

/// A row for each option.
pub fn table(comparison: &Comparison) -> Vec<u8> {
    let columns = [
        ("rank", "/rank", 1.0),
        ("name", "/name", 1.0),
        ("fits", "/fits", 1.0),
        ("nodes", "/nodes", 1.0),
        ("node_cores", "/node/millicores", 0.001),
        ("node_memory_mib", "/node/memory_mib", 1.0),
        ("usable_cores", "/usable/millicores", 0.001),
        ("usable_memory_mib", "/usable/memory_mib", 1.0),
        ("total_cost", "/total_cost", 1.0),
        ("purchase_cost", "/cost/purchase", 1.0),
        ("yearly_cost", "/cost/yearly", 1.0),
        ("power_cost", "/cost/power", 1.0),
        ("hourly_cost", "/cost/hourly", 1.0),
        ("over_best_percent", "/over_best", 100.0),
        ("cost_per_core_hour", "/cost_per_core_hour", 1.0),
        ("stranded_cost", "/stranded_cost", 1.0),
        ("cores_waste_percent", "/waste/cores", 100.0),
        ("memory_waste_percent", "/waste/memory", 100.0),
        ("landing_percent", "/landing", 100.0),
        ("rack_units", "/rack_units", 1.0),
        ("reason", "/problems/0/message", 1.0),
    ];
    sheet::of_objects(&columns, options(comparison))
}
