//! Proposes timetables: jobs are changed at random, and what lowers the load profile's strain is kept.
//!
//! A chain may spend only a part of its slack, since it needs the rest to wait for room. Each change has a small price,
//! so that a job which is in nobody's way stays as it is.

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;

use super::chains::{Chain, Choice, Stay};
use super::freedom::{Freedom, Shift};
use super::load::LoadProfile;
use crate::judge::Trouble;
use crate::model::{JobId, Lever, Millis, PerJob, margin};
use crate::scheduler::{self, Random};
use crate::simulation::over_time::Setup;
use crate::sorting::StableSort;

/// Each job that may change gets so many tries, as far as this many runs laid out pay for.
const TRIES_FOR_A_JOB: f64 = 300.0;
const MOST_RUNS_LAID_OUT: f64 = 3e6;
/// As parts of the strain for each chain: the price of spending all its slack, and what a try may add at first.
const PRICE: f64 = 0.1;
const HEAT: f64 = 0.1;
/// To change a job's start, or its executors, counts as spending this part of the slack.
const EDIT: f64 = 0.3;
/// Where the judge finds trouble, the strain counts for this much more, and the chain may spend this part of what it did.
const STRESS: f32 = 1.5;
const RESTRAINT: f64 = 0.8;

/// A chain in which some job may change.
struct Movable<'a> {
    chain: Chain<'a>,
    free: Vec<JobId>,
    today: Vec<Stay>,
    stays: Vec<Stay>,
    /// The part of its slack that it may spend, and that it does.
    may_spend: f64,
    spent: f64,
}

pub struct Flattener<'a> {
    setup: &'a Setup<'a>,
    freedom: PerJob<Freedom>,
    today: PerJob<Choice>,
    /// Today's, in milliseconds.
    slack: PerJob<f64>,
    choices: PerJob<Choice>,
    movables: Vec<Movable<'a>>,
    profile: LoadProfile,
    random: Random,
    /// Scratch space.
    tried: Vec<Stay>,
}

impl<'a> Flattener<'a> {
    /// It starts from today's timetable.
    pub fn new(setup: &'a Setup<'a>, levers: &[Lever], may_spend: f64) -> Self {
        let Setup { scenario, calendar, .. } = setup;
        let freedom = Freedom::of_all(scenario, levers);
        let today = Choice::all_today(setup);
        let mut profile = LoadProfile::new(scenario);
        for &(stream, _) in &calendar.streams {
            profile.add(stream, &(calendar.window.opens..calendar.window.closes), today[stream].size, 1.0);
        }
        let mut slack = today.map(|_| f64::INFINITY);
        let mut movables = Vec::new();
        for chain in Chain::all(setup) {
            let mut stays = Vec::new();
            chain.lay_out(&today, &mut stays);
            stays.iter().for_each(|stay| _ = profile.add(stay.job, &stay.time, stay.size, 1.0));
            chain.note_slack(&today, &mut slack);
            let may_change = |&job: &JobId| freedom[job].is_any() && slack[job] > 0.0 && slack[job].is_finite();
            let free: Vec<JobId> = chain.jobs.iter().copied().filter(may_change).collect();
            if !free.is_empty() {
                movables.push(Movable { chain, free, today: stays.clone(), stays, may_spend, spent: 0.0 });
            }
        }
        let random = scheduler::random(scenario.search.seed, may_spend.to_bits());
        Self { setup, freedom, choices: today.clone(), today, slack, movables, profile, random, tried: Vec::new() }
    }

    /// The largest part of some pools that is asked for at one time.
    pub fn peak(&self) -> f64 {
        self.profile.peak().0
    }

    /// The jobs that may change and that run at the peak, the largest first.
    pub fn jobs_at_the_peak(&self) -> Vec<JobId> {
        let (whole, (_, at)) = (self.setup.scenario.cluster.usable(), self.profile.peak());
        let stays = self.movables.iter().flat_map(|movable| &movable.stays);
        let mut going: Vec<&Stay> =
            stays.filter(|stay| stay.time.contains(&at) && self.freedom[stay.job].is_any()).collect();
        going.order_by(|a, b| b.size.dominant_share(whole).total_cmp(&a.size.dominant_share(whole)));
        going.into_iter().map(|stay| stay.job).collect()
    }

    pub fn shifts(&self) -> Vec<Shift> {
        let free = self.movables.iter().flat_map(|movable| &movable.free);
        free.filter(|&&job| self.choices[job] != self.today[job])
            .map(|&job| self.shift(job, self.choices[job]))
            .collect()
    }

    fn shift(&self, job: JobId, Choice { delay, executors, .. }: Choice) -> Shift {
        Shift { job, delay, executors: (executors != self.today[job].executors).then_some(executors) }
    }

    /// `effort` is the part of the usual tries that it makes. With less, it also strays less from where it is.
    pub fn flatten(&mut self, effort: f64) {
        let chains = self.movables.len() as f64;
        let jobs: usize = self.movables.iter().map(|movable| movable.free.len()).sum();
        // A job that runs every hour is dear to try, and makes no peak.
        let odds =
            |movable: &Movable<'_>| (movable.chain.len() as f64 / movable.chain.jobs.len() as f64).sqrt().recip();
        let Ok(picker) = WeightedIndex::new(self.movables.iter().map(odds)) else { return };
        let runs: f64 = self.movables.iter().map(|movable| odds(movable) * movable.chain.len() as f64).sum();
        let affordable = MOST_RUNS_LAID_OUT * picker.total_weight() / runs;
        let wanted = TRIES_FOR_A_JOB * jobs.max(10) as f64;
        let tries = (wanted.min(affordable) * effort * self.setup.scenario.search.effort) as u32;
        let mut strain = self.profile.strain();
        for number in 0..tries {
            let place = self.random.sample(&picker);
            let heat = HEAT * effort.min(1.0) * (1.0 - f64::from(number) / f64::from(tries)).powi(2);
            let tolerated = -heat * (1.0 - self.random.random::<f64>()).ln();
            let changes = self.propose(place);
            let unit = strain / chains;
            strain += self
                .change(place, &changes, |rise, spending| rise / unit + PRICE * spending < tolerated)
                .unwrap_or(0.0);
        }
    }

    /// Other choices for one job of the chain, or for all of them.
    fn propose(&mut self, place: usize) -> Vec<(JobId, Choice)> {
        let Movable { free, may_spend, .. } = &self.movables[place];
        let job = *free.choose(&mut self.random).expect("some job is free");
        let [size, split]: [f64; 2] = [self.random.random(), self.random.random()];
        let kind = self.random.random_range(0..8);
        let (now, today) = (self.choices[job], self.today[job]);
        let spending = size * may_spend * self.slack[job];
        let later =
            |job: JobId, time: f64| self.today[job].delay + Shift::STEP * (time / Shift::STEP.0 as f64).round() as u32;
        let longer = |job: JobId, time: f64, of: Millis| {
            (f64::from(self.today[job].executors) / (1.0 + time / of.0.max(1) as f64)).round() as u32
        };
        let (delay, executors) = match kind {
            0 => (today.delay, today.executors),
            1 => (later(job, spending), now.executors),
            2 => (now.delay, longer(job, spending, today.time)),
            3 if split < 0.5 => (now.delay.saturating_sub(Shift::STEP), now.executors),
            3 => (now.delay + Shift::STEP, now.executors),
            4 if split < 0.5 => (now.delay, now.executors.saturating_sub(1)),
            4 => (now.delay, now.executors + 1),
            5 => (later(job, spending * split), longer(job, spending * (1.0 - split), today.time)),
            _ => {
                let in_all = free.iter().map(|&job| self.today[job].time).sum();
                let is_first = |job: JobId| self.setup.scenario.jobs[job].timing.after.is_empty();
                let of_job = |&job: &JobId| {
                    let delay = later(job, if is_first(job) { spending * split } else { 0.0 });
                    (job, self.choice(job, delay, longer(job, spending * (1.0 - split), in_all)))
                };
                return free.iter().map(of_job).collect();
            }
        };
        vec![(job, self.choice(job, delay, executors))]
    }

    /// As near to this as the job is free to be.
    fn choice(&self, job: JobId, delay: Millis, executors: u32) -> Choice {
        let (freedom, today) = (self.freedom[job], self.today[job]);
        let delay = if freedom.may_wait { delay.max(today.delay) } else { today.delay };
        let executors = executors.max(freedom.fewest_executors.unwrap_or(u32::MAX));
        if executors >= today.executors {
            return Choice { delay, ..today };
        }
        let (own, demand) = (&self.setup.scenario.jobs[job], &self.setup.demands[job]);
        let time = own.timing.longest().times(own.slowdown_with(executors * demand.allocation.executor.cores));
        Choice { delay, executors, time, size: demand.size(executors) }
    }

    /// Makes these changes to a chain if it has the slack, and if the rise of the strain and of the spending `are_worth`
    /// it. Returns that rise.
    fn change(
        &mut self,
        place: usize,
        changes: &[(JobId, Choice)],
        are_worth: impl FnOnce(f64, f64) -> bool,
    ) -> Option<f64> {
        let before: Vec<(JobId, Choice)> = changes.iter().map(|&(job, _)| (job, self.choices[job])).collect();
        let is_in_its_period = |&(job, choice): &(JobId, Choice)| {
            choice.delay + choice.time <= self.freedom[job].period.max(self.today[job].delay + self.today[job].time)
        };
        if before == changes || !changes.iter().all(is_in_its_period) {
            return None;
        }
        let of_job = |&(job, own): &(JobId, Choice)| {
            f64::from(own.delay != self.today[job].delay) + f64::from(own.executors != self.today[job].executors)
        };
        let edits = |choices: &[(JobId, Choice)]| choices.iter().map(of_job).sum::<f64>();
        let more_edits = edits(changes) - edits(&before);
        changes.iter().for_each(|&(job, choice)| self.choices[job] = choice);
        self.movables[place].chain.lay_out(&self.choices, &mut self.tried);
        let Movable { may_spend, spent: spent_before, .. } = self.movables[place];
        let spent = self.spent_if_tried(place);
        if spent <= may_spend.max(spent_before) {
            let rise = self.swap_in(place, 1.0);
            if are_worth(rise, spent - spent_before + EDIT * more_edits) {
                let movable = &mut self.movables[place];
                std::mem::swap(&mut movable.stays, &mut self.tried);
                movable.spent = spent;
                return Some(rise);
            }
            self.swap_in(place, -1.0);
        }
        before.into_iter().for_each(|(job, choice)| self.choices[job] = choice);
        None
    }

    /// The largest part of its slack that any run of the chain spends, as it was tried.
    fn spent_if_tried(&self, place: usize) -> f64 {
        let Movable { chain, today, .. } = &self.movables[place];
        // The calendar has the runs that could be in a run's way only for so long after it is due.
        let farthest = margin(self.setup.calendar.longest_chain);
        let spent = |((tried, today), due): ((&Stay, &Stay), Millis)| match today.slack - tried.slack {
            _ if tried.time.end > today.time.end.max(due + farthest) => f64::INFINITY,
            lost if lost > 0.0 => lost / today.slack.max(0.0),
            _ => 0.0,
        };
        self.tried.iter().zip(today).zip(chain.dues()).map(spent).fold(0.0, f64::max)
    }

    /// Puts what was tried in the place of the chain's runs, or with -1, takes that back. Returns the rise of the strain.
    #[inline(always)]
    fn swap_in(&mut self, place: usize, sign: f32) -> f64 {
        let pairs = self.movables[place].stays.iter().zip(&self.tried);
        let differing = pairs.filter(|(old, new)| old.time != new.time || old.size != new.size);
        let mut rise = 0.0;
        for (old, new) in differing {
            rise += self.profile.add(old.job, &old.time, old.size, -sign);
            rise += self.profile.add(new.job, &new.time, new.size, sign);
        }
        rise
    }

    /// Later proposals keep more room at the time of this trouble, and more slack for its job.
    pub fn learn(&mut self, trouble: Trouble) {
        let Some(job) = trouble.job else { return };
        if let Some(due) = trouble.due.map(|due| self.setup.calendar.window.opens + due) {
            let Choice { delay, time, .. } = self.choices[job];
            let own = self.movables.iter().flat_map(|movable| movable.stays.iter().zip(movable.chain.dues()));
            let end =
                own.filter(|&(stay, own_due)| stay.job == job && own_due == due).map(|(stay, _)| stay.time.end).next();
            self.profile.stress(&(due..end.unwrap_or(due + delay + time).max(due + Millis::HOUR)), STRESS);
        }
        let Some(place) = self.movables.iter().position(|movable| movable.chain.jobs.contains(&job)) else { return };
        let movable = &mut self.movables[place];
        movable.may_spend = RESTRAINT * movable.spent;
        let reset: Vec<(JobId, Choice)> = movable.free.iter().map(|&job| (job, self.today[job])).collect();
        self.change(place, &reset, |_, _| true);
    }

    /// From today's timetable on, each is the one that lowers the strain most, once those before it are made.
    pub fn in_order_of_worth(mut self, shifts: &[Shift]) -> Vec<Shift> {
        let of_shift = |shift: &Shift| {
            let place = self.movables.iter().position(|movable| movable.free.contains(&shift.job))?;
            Some((place, shift.job, self.choice(shift.job, shift.delay, shift.executors.unwrap_or(u32::MAX))))
        };
        let mut left: Vec<(usize, JobId, Choice)> = shifts.iter().filter_map(of_shift).collect();
        let mut ordered = Vec::new();
        while !left.is_empty() {
            let mut best = (f64::INFINITY, 0);
            for (index, &(place, job, choice)) in left.iter().enumerate() {
                self.change(place, &[(job, choice)], |rise, _| {
                    best = if rise < best.0 { (rise, index) } else { best };
                    false
                });
            }
            let (place, job, choice) = left.remove(best.1);
            self.change(place, &[(job, choice)], |_, _| true);
            ordered.push(self.shift(job, choice));
        }
        ordered
    }
}
