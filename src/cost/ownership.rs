//! What some nodes cost over the years.

use super::cents;
use super::terms::{Step, Terms};
use crate::answer::{CostParts, Order, YearCost};
use crate::model::RateCard;

/// The nodes of one step.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The most at once.
    pub nodes: u32,
    /// Where they autoscale: the mean over the schedule.
    pub mean: Option<f64>,
}

impl From<u32> for Usage {
    fn from(nodes: u32) -> Self {
        Self { nodes, mean: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub parts: CostParts,
    /// Each payment as it is worth at the start.
    present: f64,
    /// Years from now, and all that is spent by then. Spending is even between these points.
    pub cumulative: Vec<(f64, f64)>,
    pub years: Vec<YearCost>,
    pub orders: Vec<Order>,
}

impl Cost {
    /// Nodes are bought at the start of the step that needs them. `None` without a price: a missing one is not zero.
    pub fn new(terms: &Terms, steps: &[Step], rates: &RateCard, usage: &[Usage]) -> Option<Self> {
        [rates.purchase, rates.hourly, rates.monthly].into_iter().flatten().find(|&price| price > 0.0)?;
        let mut cost = Self::over(terms);
        let mut owned = 0;
        for (step, usage) in steps.iter().zip(usage) {
            let added = usage.nodes.saturating_sub(owned);
            owned += added;
            let bought = rates.purchase.map(|price| price * f64::from(added));
            cost.parts.purchase += bought.unwrap_or(0.0);
            cost.pay(terms, step.start, bought.unwrap_or(0.0));
            if added > 0 && (usage.mean.is_none() || bought.is_some()) {
                let order_by =
                    step.date.and_then(|date| date.checked_sub(jiff::Span::new().days(terms.lead_days)).ok());
                let [order_by, needed_by] = [order_by, step.date].map(|date| date.map(|date| date.to_string()));
                cost.orders.push(Order {
                    order_by,
                    needed_by,
                    quarter: step.quarter(),
                    nodes: added,
                    cost: bought.map(cents),
                });
            }
            cost.cumulative.push((step.start, cost.total()));

            let running = rates.running(step.node_use(terms, owned.into(), usage.mean), terms.power_at_the_node());
            cost.parts.yearly += running.support;
            cost.parts.power += running.power;
            cost.parts.hourly += running.rent;
            cost.parts.fee += running.fee;
            cost.run(terms, step, running.total());
            cost.cumulative.push((step.start + step.years, cost.total()));
        }
        cost.parts.residual = f64::from(owned) * rates.purchase.and(rates.residual).unwrap_or(0.0);
        cost.pay(terms, terms.years, -cost.parts.residual);
        cost.cumulative.push((terms.years, cost.total()));
        Some(cost)
    }

    fn over(terms: &Terms) -> Self {
        let year = |year| YearCost { year, capital: 0.0, running: 0.0 };
        Self { years: (1..=terms.years.ceil() as u32).map(year).collect(), ..Self::default() }
    }

    /// Of nodes that are there already, each step costing so much to run.
    pub fn of_running(terms: &Terms, steps: &[Step], amounts: &[f64]) -> Self {
        let mut cost = Self::over(terms);
        for (step, &amount) in steps.iter().zip(amounts) {
            cost.parts.yearly += amount;
            cost.run(terms, step, amount);
        }
        cost
    }

    fn pay(&mut self, terms: &Terms, at: f64, amount: f64) {
        let last = self.years.len() - 1;
        self.years[last.min((at + 1e-9) as usize)].capital += amount;
        self.present += amount * (1.0 + terms.discount.unwrap_or(0.0)).powf(-at);
    }

    /// Spent evenly over the step.
    fn run(&mut self, terms: &Terms, step: &Step, amount: f64) {
        let (end, rate) = (step.start + step.years, terms.discount.unwrap_or(0.0).ln_1p());
        for (year, from) in self.years.iter_mut().zip(0..) {
            year.running += amount * (end.min(f64::from(from + 1)) - step.start.max(from.into())).max(0.0) / step.years;
        }
        let worth =
            if rate > 0.0 { ((-rate * step.start).exp() - (-rate * end).exp()) / (rate * step.years) } else { 1.0 };
        self.present += amount * worth;
    }

    pub fn total(&self) -> f64 {
        cents(self.parts.sum())
    }

    /// What options are ranked by. With no discount it is the total.
    pub fn present(&self) -> f64 {
        cents(self.present)
    }
}

impl CostParts {
    fn sum(&self) -> f64 {
        self.purchase + self.yearly + self.power + self.hourly + self.fee - self.residual
    }

    pub(crate) fn in_cents(self) -> Self {
        let [purchase, yearly, power, hourly, fee, residual] =
            [self.purchase, self.yearly, self.power, self.hourly, self.fee, self.residual].map(cents);
        Self { purchase, yearly, power, hourly, fee, residual }
    }
}
