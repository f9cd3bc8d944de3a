//! A comparison of hardware, for the terminal and for the review page.

use super::charts::Chart;
use super::page::{Block, Table};
use super::{assumptions, phrases};
use crate::problem::Problem;
use crate::purchase::{Comparison, Fit, Offer, Retune, Terms, needed_cores};
use crate::words::{self, count, decimal, percent};

pub const RETUNE: &str = "retune and buy nothing";
const ROWS_ON_A_SCREEN: usize = 10;
const ROWS_ON_A_PAGE: usize = 50;

pub fn screen(comparison: &Comparison) -> Vec<Block> {
    let mut blocks = verdict(comparison);
    blocks.extend([options(comparison, ROWS_ON_A_SCREEN), Block::Text(basis(comparison))]);
    blocks.extend(splits(comparison, ROWS_ON_A_SCREEN));
    blocks.extend(rejected(comparison, 5));
    blocks.push(Block::Problems(comparison.warnings.clone()));
    blocks
}

pub fn page(comparison: &Comparison, charts: &[Chart]) -> Vec<Block> {
    let mut blocks = verdict(comparison);
    blocks.push(Block::Problems(comparison.warnings.clone()));
    blocks.extend([
        Block::heading("Every option"),
        options(comparison, ROWS_ON_A_PAGE),
        Block::Text(basis(comparison)),
    ]);
    blocks.extend(charts.iter().cloned().map(Block::Chart));
    blocks.extend(splits(comparison, usize::MAX));
    blocks.extend(rejected(comparison, ROWS_ON_A_PAGE));
    let mut scenario = comparison.scenario.clone();
    scenario.pools.retain(|_| comparison.terms.has_cluster);
    blocks.extend(assumptions(&scenario));
    blocks
}

/// `$12,500`, or `CHF 12,500`.
pub fn money(terms: &Terms, amount: f64, decimals: usize) -> String {
    let gap = if terms.currency.starts_with(|c: char| c.is_ascii_alphabetic()) { " " } else { "" };
    format!("{}{gap}{}", terms.currency.to_uppercase(), words::grouped(amount, decimals))
}

/// The quarter of a step, where there is growth.
pub fn quarter(step: usize) -> String {
    format!("year {}, quarter {}", step / 4 + 1, step % 4 + 1)
}

/// `9 × m7i.2xlarge`.
pub fn order(offer: &Offer, fit: &Fit) -> String {
    format!("{} × {}", fit.nodes(), offer.hardware.node.name)
}

fn verdict(comparison: &Comparison) -> Vec<Block> {
    let (terms, mut ranked) = (&comparison.terms, comparison.ranked());
    let (best, second) = (ranked.next(), ranked.next());
    let purchase = best.map(|(offer, fit, cost)| {
        format!("{} for {} over {}", order(offer, fit), money(terms, cost.total(), 0), count(terms.years, "year"))
    });
    let margin = best.zip(second).map(|((.., best), (offer, fit, cost))| match cost.total() - best.total() {
        ..0.5 => format!(", the same as {}", order(offer, fit)),
        more => {
            format!(", {} ({}) less than {}", money(terms, more, 0), percent(more / cost.total()), order(offer, fit))
        }
    });
    let purchase = purchase.map(|purchase| purchase + &margin.unwrap_or_default());
    let text = match &purchase {
        _ if comparison.retune_holds() => {
            format!(
                "Buy nothing: retuned, today's cluster of {} holds the workload.",
                count(comparison.scenario.node_total(), "node")
            )
        }
        Some(purchase) => format!("{} {purchase}.", if terms.keep_existing { "Add" } else { "Buy" }),
        None if comparison.fits() => "No option that holds the workload has a price, so none is ranked.".into(),
        None => "No option holds the workload.".into(),
    };
    let is_needed = !(terms.keep_existing && comparison.retune_holds());
    let runner_up = best.zip(second).filter(|((.., best), (.., cost))| cost.total() > best.total()).map(
        |((.., best), (offer, _, cost))| {
            let name = &offer.hardware.node.name;
            match cost.price_to_match(&offer.hardware.prices, best.total()) {
                Some((price, true)) => {
                    format!("{name} would win below {} an hour", money(terms, (price * 1e4).floor() / 1e4, 4))
                }
                Some((price, false)) => format!("{name} would win below {} a node", money(terms, price.floor(), 0)),
                None => format!("{name} would lose even as a gift: it costs more to run"),
            }
        },
    );
    let facts = Block::facts([
        ("To replace it", purchase.filter(|_| is_needed && comparison.retune_holds())),
        ("Nodes", best.filter(|_| is_needed).map(|(offer, fit, _)| nodes(comparison, offer, fit))),
        (
            "By quarter",
            best.filter(|_| is_needed && terms.growth > 0.0).map(|(_, fit, _)| words::list(&fit.nodes_by_step, 40)),
        ),
        ("Runner-up", runner_up),
        (
            "Today's cluster",
            comparison.retune.as_ref().and_then(|retune| shortfall(terms, retune)).map(|problem| problem.message),
        ),
        (
            "Replaces",
            (terms.has_cluster && !terms.keep_existing && !comparison.retune_holds() && best.is_some())
                .then(|| "all of today's nodes; --keep-existing buys only what must be added to them".into()),
        ),
    ]);
    vec![Block::Verdict { good: comparison.fits(), text }, facts]
}

fn nodes(comparison: &Comparison, offer: &Offer, fit: &Fit) -> String {
    let (node, spare) = (&offer.hardware.node, comparison.scenario.search.spare);
    let landing = match &fit.recommendation().landing {
        Some(tally) => phrases::landing(&fit.plan.scenario, tally),
        None => "it packs, but at confidence 0 no scheduler was simulated".into(),
    };
    let spares = match comparison.terms.keep_existing {
        true => "With today's nodes,".to_owned(),
        false => format!("{} spare; on the other {},", spare, fit.nodes() - spare),
    };
    let proof = fit.least_possible.map(|least| match least == fit.nodes() {
        true => ". No packing takes fewer (proven)".into(),
        false => format!(". No packing takes fewer than {least}, spares included"),
    });
    format!("each offers {}. {spares} {landing}{}", node.usable, proof.unwrap_or_default())
}

/// Why today's cluster is not enough.
pub fn shortfall(terms: &Terms, retune: &Retune) -> Option<Problem> {
    let step = retune.runs_out?;
    let when = if terms.growth > 0.0 { format!("runs out in {}", quarter(step)) } else { "is not enough".into() };
    Some(match retune.sizing.as_ref().err().and_then(|reasons| reasons.first()) {
        Some(reason) => Problem::blocking(reason.code, format!("{when}: {reason}")),
        None => Problem::blocking(crate::problem::Code::DoesNotLand, format!("{when}, even retuned")),
    })
}

fn options(comparison: &Comparison, most: usize) -> Block {
    let terms = &comparison.terms;
    let retune = comparison.retune.iter().filter(|retune| retune.runs_out.is_none()).map(|_| {
        let cells =
            [RETUNE.to_owned(), String::new(), comparison.scenario.node_total().to_string(), "nothing new".into()];
        cells.into_iter().chain(vec![String::new(); 4]).collect()
    });
    let row = |(offer, fit): (&Offer, &Fit)| {
        let (Offer { hardware, .. }, total) = (offer, offer.total());
        let stranded =
            offer.stranded_cost().map(|cost| format!("{} ({:.0}%)", money(terms, cost, 0), 100.0 * fit.stranded()));
        vec![
            hardware.node.name.clone(),
            format!("{} × {}", hardware.node.physical.cpu, phrases::gib(hardware.node.physical.memory)),
            fit.nodes().to_string(),
            total.map_or("no price".into(), |total| money(terms, total, 0)),
            comparison.over_best(offer).map(|over| format!("+{}%", decimal(100.0 * over))).unwrap_or_default(),
            comparison.cost_per_core_hour(offer).map(|cost| money(terms, cost, 4)).unwrap_or_default(),
            stranded.unwrap_or_default(),
            offer.rack_units().map(decimal).unwrap_or_default(),
        ]
    };
    let rows =
        comparison.offers.iter().filter_map(|offer| Some((offer, offer.fit().filter(|fit| fit.nodes() > 0)?))).map(row);
    let titles =
        ["option", ">cores × memory", ">nodes", ">cost", ">over best", ">per core-hour", ">stranded", ">rack units"];
    Block::Table(Table::new(&titles, retune.chain(rows), most))
}

/// What the costs rest on.
fn basis(comparison: &Comparison) -> String {
    let terms = &comparison.terms;
    let growth = if terms.growth > 0.0 { format!(", growing {} a year", percent(terms.growth)) } else { String::new() };
    let power = terms
        .power_price
        .map(|price| format!(", with power at {} a kWh and a PUE of {}", money(terms, price, 3), terms.pue));
    let mut text = format!(
        "Costs are new spending over {} at {} a day{}, for {} at once{growth}. Nodes include {}.",
        count(terms.years, "year"),
        count(terms.hours_per_day, "hour"),
        power.unwrap_or_default(),
        count(needed_cores(&comparison.scenario), "core"),
        count(comparison.scenario.search.spare, "spare"),
    );
    text += &format!(" An option that states no reserve keeps back {}.", terms.reserve.describe());
    if terms.has_cluster {
        text += " What today's nodes cost to run is not counted.";
    }
    if comparison.left_out > 0 {
        text += &format!(
            " {} not among the cheapest.",
            count(comparison.left_out, "more option") + if comparison.left_out == 1 { " is" } else { " are" }
        );
    }
    text
}

/// The executors of what is recommended.
fn splits(comparison: &Comparison, most: usize) -> Vec<Block> {
    let retuned =
        comparison.retune.as_ref().filter(|_| comparison.retune_holds()).and_then(|retune| retune.sizing.as_ref().ok());
    let bought = comparison.ranked().next().map(|(offer, fit, _)| (offer.hardware.node.name.as_str(), fit));
    let Some((place, fit)) = retuned.map(|fit| ("today's cluster", fit)).or(bought) else { return Vec::new() };
    let when = if comparison.terms.growth > 0.0 { ", in the last quarter" } else { "" };
    vec![
        Block::heading(format!("The jobs on {place}{when}")),
        super::plan::flags(&fit.plan, fit.recommendation(), most),
        super::plan::yarn_settings(&fit.plan),
    ]
}

fn rejected(comparison: &Comparison, most: usize) -> Vec<Block> {
    let reason = |offer: &Offer| {
        Some(vec![offer.hardware.node.name.clone(), (*offer.sizing).as_ref().err()?.first()?.to_string()])
    };
    let table = Table::new(&["option", "why it does not fit"], comparison.offers.iter().filter_map(reason), most);
    if table.rows.is_empty() { Vec::new() } else { vec![Block::heading("Rejected"), Block::Table(table)] }
}
