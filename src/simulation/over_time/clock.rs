//! One trial: each crowded stretch of its timetable is played on the engine, from moment to moment.

mod progress;
mod release;
mod snapshot;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{ControlFlow, Range};

use progress::Progress;
use release::Turns;
pub use snapshot::Snapshot;

use super::fleet::Fleet;
use super::timetable::{Courses, Draw, fraction, mixed};
use super::trial::Trial;
use super::{Ending, Experiment, Failure, Scope, Setup};
use crate::model::{Arrival, Id, JobId, Millis, NodeCounts, NodeId, Per, RunId, margin};
use crate::scheduler;
use crate::simulation::engine::{App, AppId, Detail, Driver};
use crate::simulation::{Engine, Event, Meter, ServiceOrder};
use crate::sorting::StableSort;

const RUNS_BETWEEN_LOOKS: usize = 256;

pub struct Clock<'a> {
    setup: &'a Setup<'a>,
    nodes: &'a NodeCounts,
    pub(super) engine: Engine<'a>,
    seed: u64,
    /// Those that are still to come, the earliest last.
    stretches: Vec<Range<Millis>>,
    /// Later runs are played only as far as they are in the way of earlier ones.
    last_due: Millis,
    /// Where nothing waits, all those earlier runs have ended by now.
    horizon: Millis,
    pub(super) now: Millis,
    /// How many of the calendar's runs have come due.
    due: usize,
    /// No more of them do.
    most_due: usize,
    /// Those of the scope's that have not been seen to end.
    awaited: &'a [RunId],
    progress: Per<AppId, Option<Progress<'a>>>,
    /// Runs that came due in this stretch and had to wait for others.
    held: Vec<RunId>,
    turns: Turns,
    /// When the delays of such runs end.
    releases: BinaryHeap<Reverse<(Millis, RunId)>>,
    /// When runs end, or want another number of executors.
    events: BinaryHeap<Reverse<(Millis, AppId)>>,
    /// Runs in the engine that are not on their timetable: those due by `last_due`, and the later ones.
    behind: [u32; 2],
    pub(super) failure: Option<(Millis, NodeId)>,
    pub(super) trial: Trial,
    fleet: Option<Fleet<'a>>,
    meter: Option<Meter<'a>>,
    // Scratch space.
    ready: Vec<RunId>,
    submitted: Vec<AppId>,
    apps: Vec<AppId>,
}

impl<'a> Clock<'a> {
    pub fn new(experiment: &'a Experiment<'a>, draw: Draw, scope: &'a Scope) -> Self {
        let Experiment { setup, nodes, crowding, .. } = experiment;
        let calendar = setup.calendar;
        let seed = draw.seed(setup.scenario.search.seed);
        let time = scope.played.clone();
        let mut courses = Courses::timetable(setup, draw, time.start.saturating_sub(setup.reach)..time.end + Millis(1));
        let last_end = if scope.awaited.is_empty() {
            courses.entries().map(|(_, course)| course.finished).max()
        } else {
            scope.awaited.iter().map(|&run| courses[run].finished).max()
        };
        let horizon = last_end.unwrap_or_default().max(time.end) + Millis(1);
        // Later runs can still be in the way of those that are followed.
        let until = time.end + if let Draw::Mean = draw { Millis(1) } else { margin(setup.reach) };
        courses.extend(setup, calendar.due_before(horizon.min(until)));
        let mut stretches = crowding.stretches(setup, &courses, time.start..horizon);
        stretches.reverse();
        let failure = setup.failure.filter(|_| nodes.total() > 0 && matches!(draw, Draw::Trial(_))).map(|failure| {
            let drawn = calendar.window.opens + calendar.window.length().times(fraction(mixed(seed ^ 1)));
            let node = NodeId::new((fraction(mixed(seed ^ 2)) * f64::from(nodes.total())) as usize);
            let at = if let Failure::At(at) = failure { at } else { drawn };
            (at.max(time.start), node)
        });
        Self {
            setup,
            nodes,
            engine: Engine::new(&setup.scenario.cluster, &setup.workload, nodes, Detail::OverTime),
            seed,
            stretches,
            last_due: time.end,
            horizon,
            now: time.start,
            due: 0,
            most_due: calendar.due_before(until),
            awaited: &scope.awaited,
            progress: Per::default(),
            held: Vec::new(),
            turns: Turns::new(),
            releases: BinaryHeap::new(),
            events: BinaryHeap::new(),
            behind: [0; 2],
            failure,
            trial: Trial::new(setup, courses, scope.judged.clone()),
            meter: None,
            fleet: Fleet::new(setup, nodes, time.start..horizon, draw),
            ready: Vec::new(),
            submitted: Vec::new(),
            apps: Vec::new(),
        }
    }

    pub fn recording(mut self) -> Self {
        self.trial.played = Some(Default::default());
        self.fleet.iter_mut().for_each(|fleet| fleet.is_recorded = true);
        self
    }

    /// Where each container sits decides its charge, so no stretch is skipped.
    pub fn metering(mut self) -> Self {
        self.stretches = vec![self.now..self.horizon];
        self.meter = Some(Meter::new(self.setup.scenario, &self.setup.workload, self.setup.billed.clone()));
        self
    }

    pub fn run(mut self) -> Trial {
        self.play_until(Millis::NEVER, |_| {});
        self.finish()
    }

    /// Now and then `look` is shown the trial so far and the time, and may give it up.
    pub fn run_watched<T>(mut self, mut look: impl FnMut(&Trial, Millis) -> ControlFlow<T>) -> ControlFlow<T, Trial> {
        let mut next_look = 0;
        let watch = |clock: &Self| {
            if clock.due < next_look {
                return ControlFlow::Continue(());
            }
            next_look = clock.due + RUNS_BETWEEN_LOOKS;
            look(&clock.trial, clock.now)
        };
        self.play_stretches(Millis::NEVER, watch, |_| {})?;
        ControlFlow::Continue(self.finish())
    }

    fn finish(mut self) -> Trial {
        if let Some(mut fleet) = self.fleet {
            fleet.count_until(Millis::NEVER);
            self.trial.node_time = fleet.time;
        }
        if let Some(mut meter) = self.meter {
            let billed = &self.setup.billed;
            meter.close_all(billed.end);
            self.trial.charges = Some(meter.charges(billed.end - billed.start));
        }
        self.trial
    }

    /// `watch` is shown each moment that is played.
    pub(super) fn play_until(&mut self, stop: Millis, mut watch: impl FnMut(&Self)) {
        let go_on = |clock: &Self| {
            watch(clock);
            ControlFlow::<()>::Continue(())
        };
        _ = self.play_stretches(stop, go_on, |_| {});
    }

    /// `at_end` is shown the last moment of each stretch.
    fn play_stretches<T>(
        &mut self,
        stop: Millis,
        mut watch: impl FnMut(&Self) -> ControlFlow<T>,
        mut at_end: impl FnMut(&Self),
    ) -> ControlFlow<T> {
        while let Some(stretch) = self.stretches.pop_if(|stretch| stretch.start <= stop) {
            let mut crowded_until = stretch.end;
            self.enter(stretch.start);
            let left_at = loop {
                while let Some(next) = self.stretches.pop_if(|next| next.start <= crowded_until.max(self.now)) {
                    crowded_until = crowded_until.max(next.end);
                }
                let leaves_at = match self.behind {
                    [0, 0] => crowded_until.max(self.now),
                    [0, _] => self.horizon.max(self.now),
                    _ => Millis::NEVER,
                };
                match self.next_moment() {
                    next if next > leaves_at.min(stop) || next == Millis::NEVER => break leaves_at.min(stop),
                    next => self.step(next),
                }
                watch(self)?;
                if self.sees_the_last_awaited_end() {
                    self.stretches.clear();
                    break self.now;
                }
            };
            at_end(self);
            self.leave(stretch.start..left_at);
            while self.stretches.pop_if(|next| next.start <= left_at).is_some() {}
        }
        ControlFlow::Continue(())
    }

    fn sees_the_last_awaited_end(&mut self) -> bool {
        let were_any = !self.awaited.is_empty();
        while let [run, rest @ ..] = self.awaited
            && self.trial.courses[*run].finished <= self.now
        {
            self.awaited = rest;
        }
        were_any && self.awaited.is_empty()
    }

    /// Gives the engine what the timetable has running just before this moment: streams first, then the oldest.
    fn enter(&mut self, at: Millis) {
        let Setup { scenario, calendar, .. } = self.setup;
        let service_order = match scenario.search.arrival {
            Arrival::Staggered => ServiceOrder::Staggered,
            _ if calendar.is_trace() => ServiceOrder::Together,
            _ => ServiceOrder::Racing,
        };
        let sequence = at.0.wrapping_sub(calendar.window.opens.0);
        self.engine.restart(
            self.fleet.as_ref().map_or(self.nodes, Fleet::up),
            service_order,
            scheduler::random(self.seed, sequence),
        );
        let due = calendar.due_in(at.saturating_sub(self.setup.reach)..at);
        let due = due.start..due.end.min(self.most_due);
        self.trial.courses.extend(self.setup, due.end);
        (self.now, self.due) = (at, due.end);
        let mut streams = Vec::new();
        for &(job, _) in &calendar.streams {
            streams.push((self.submit(job, None), &self.setup.demands[job]));
            self.dispatch();
        }
        // A stream grows only once all have their least.
        for (app, demand) in streams.into_iter().filter(|(_, demand)| demand.least() < demand.most) {
            self.engine.apply(Event::Wants(app, demand.most));
            self.dispatch();
        }
        let mut running = Vec::new();
        for run in due.map(RunId::new) {
            match self.trial.courses[run].unhindered {
                Range { start, .. } if start >= at => self.hold(run),
                Range { end, .. } if end >= at && self.trial.courses[run].finished == end => running.push(run),
                _ => {}
            }
        }
        running.order_by_key(|&run| (self.trial.courses[run].queued, self.trial.courses[run].seed));
        running.iter().for_each(|&run| self.trial.courses[run].finished = Millis::NEVER);
        for run in self.held.clone() {
            self.release(run);
        }
        for run in running {
            if self.takes_its_turn(run) {
                self.submit(calendar.runs[run].job, Some(run));
                self.dispatch();
            }
        }
        // What is running already has its nodes already.
        self.fleet.iter_mut().for_each(|fleet| fleet.have_changed(at));
        while let Some(fleet) = &mut self.fleet {
            fleet.settle(at, &mut self.engine);
            if !fleet.arrive(at, Millis::NEVER, &mut self.engine) {
                break;
            }
            self.dispatch();
        }
    }

    /// Hands the runs that are left back to the timetable, unless they are stuck.
    fn leave(&mut self, played: Range<Millis>) {
        let is_stuck = played.end == Millis::NEVER;
        for app in self.progress.ids() {
            let Some(mut progress) = self.progress[app].take() else { continue };
            progress.count_until(played.end, &mut self.trial);
            self.held.extend(progress.run);
            match (progress.run, self.engine.app(app)) {
                (Some(run), app) => self.trial.courses[run].held_by = app.held_by,
                (None, app) => {
                    let known = &mut self.trial.shortages[app.job].held_by;
                    *known = known.or(app.held_by);
                }
            }
            let has_a_driver = progress.run.is_some() && matches!(self.engine.app(app).driver, Driver::On(_));
            self.trial.deadlocked_drivers += u32::from(is_stuck && has_a_driver);
        }
        for run in self.held.drain(..).filter(|_| !is_stuck) {
            let course = &mut self.trial.courses[run];
            if !course.is_finished() {
                course.put_on_time(self.setup.demand(&self.setup.calendar.runs[run]).most);
            }
        }
        self.events.clear();
        self.releases.clear();
        self.turns.clear();
        self.behind = [0; 2];
        self.trial.played.iter_mut().for_each(|record| record.stretches.push(played.clone()));
    }

    fn next_due(&self) -> Millis {
        if self.due < self.most_due { self.setup.calendar.runs[RunId::new(self.due)].due } else { Millis::NEVER }
    }

    fn next_event(&mut self) -> Option<(Millis, AppId)> {
        // A run leaves its old entry behind whenever its pace changes.
        while let Some(&Reverse((at, app))) = self.events.peek() {
            if self.progress[app].as_ref().is_some_and(|progress| progress.next_event == at) {
                return Some((at, app));
            }
            self.events.pop();
        }
        None
    }

    fn next_moment(&mut self) -> Millis {
        let others = self.next_event().map(|(at, _)| at).into_iter().chain(self.failure.map(|(at, _)| at));
        let others = others.chain(self.releases.peek().map(|&Reverse((at, _))| at));
        others.chain(self.fleet.as_ref().map(Fleet::next_moment)).fold(self.next_due(), Millis::min)
    }

    /// Does everything that happens at this moment.
    fn step(&mut self, now: Millis) {
        let calendar = self.setup.calendar;
        self.now = now;
        while let Some((_, app)) = self.next_event().filter(|&(at, _)| at == now) {
            self.events.pop();
            self.handle_event(app);
        }
        self.fleet.iter_mut().for_each(|fleet| _ = fleet.arrive(now, now, &mut self.engine));
        if let Some((_, node)) = self.failure.take_if(|(at, _)| *at == now) {
            self.fail(node);
        }
        self.queue_what_is_due();

        let mut ready = std::mem::take(&mut self.ready);
        if !calendar.is_trace() {
            // The other half of its seed drew its duration.
            ready.order_by_key(|&run| self.trial.courses[run].seed as u32);
        }
        for &run in &ready {
            let app = self.submit(calendar.runs[run].job, Some(run));
            self.submitted.push(app);
        }
        self.dispatch();
        for (run, app) in ready.drain(..).zip(self.submitted.drain(..)) {
            self.trial.courses[run].was_held_back = self.engine.app(app).driver == Driver::NotAdmitted;
        }
        self.ready = ready;
        self.fleet.iter_mut().for_each(|fleet| fleet.settle(now, &mut self.engine));
    }

    /// Where nodes come and go, one of those that are up stands for the one that was drawn.
    fn fail(&mut self, drawn: NodeId) {
        let up: Vec<NodeId> = self.engine.nodes().ids().filter(|&node| self.engine.nodes()[node].is_up()).collect();
        let Some(&node) = up.get(drawn.index() % up.len().max(1)) else { return };
        self.trial.lost_node = Some((self.now, self.engine.nodes()[node].pool));
        match &mut self.fleet {
            Some(fleet) => fleet.lose(node, self.now, &mut self.engine),
            None => self.engine.apply(Event::NodeLeaves(node)),
        }
    }

    /// With no run, it is a stream.
    fn submit(&mut self, job: JobId, run: Option<RunId>) -> AppId {
        let demand = self.setup.demand_of(job, run);
        let app = self.engine.submit(job, &demand.ask);
        let course = run.map(|run| (run, &self.trial.courses[run]));
        let progress = Progress::new(demand, self.engine.app(app), course, self.now);
        if progress.asked < demand.most {
            self.engine.apply(Event::Wants(app, progress.asked));
        }
        if run.is_none() {
            self.engine.persist(app);
        }
        self.count_behind(run, false, progress.is_behind);
        if app.index() == self.progress.len() {
            self.progress.push(None);
        }
        self.progress[app] = Some(progress);
        app
    }

    fn count_behind(&mut self, run: Option<RunId>, was: bool, is: bool) {
        if let Some(run) = run.filter(|_| was != is) {
            let count = &mut self.behind[usize::from(self.setup.calendar.runs[run].due > self.last_due)];
            *count = *count + u32::from(is) - u32::from(was);
        }
    }

    fn dispatch(&mut self) {
        self.engine.dispatch();
        let mut changed = std::mem::take(&mut self.apps);
        self.engine.take_changed(&mut changed);
        for app in changed.drain(..) {
            let Some(progress) = &mut self.progress[app] else { continue };
            let (was_behind, last_event) = (progress.is_behind, progress.next_event);
            progress.follow(self.now, &self.engine, app, &mut self.trial);
            self.meter.iter_mut().for_each(|meter| meter.follow(&self.engine, app, self.now));
            if progress.next_event != last_event && progress.next_event != Millis::NEVER {
                self.events.push(Reverse((progress.next_event, app)));
            }
            let (run, is_behind) = (progress.run, progress.is_behind);
            self.count_behind(run, was_behind, is_behind);
        }
        self.apps = changed;
    }

    fn handle_event(&mut self, app: AppId) {
        let Some(progress) = &mut self.progress[app] else { return };
        progress.count_until(self.now, &mut self.trial);
        let (run, was_behind) = (progress.run.expect("a stream has no event"), progress.is_behind);
        let &App { driver, held_by, .. } = self.engine.app(app);
        progress.next_event = Millis::NEVER;
        let ending = match driver {
            Driver::Gone if progress.retries > 0 => {
                progress.retries -= 1;
                return self.engine.apply(Event::Retries(app));
            }
            Driver::Gone if held_by.is_some() => Ending::Refused,
            Driver::Gone => Ending::Lost,
            _ if progress.ends > self.now => {
                return self.engine.apply(Event::Wants(app, progress.target(self.now, &self.trial)));
            }
            _ => Ending::Plain,
        };
        self.progress[app] = None;
        self.count_behind(Some(run), was_behind, false);
        self.trial.courses[run].held_by = held_by;
        self.meter.iter_mut().for_each(|meter| meter.close(app, self.now));
        self.engine.apply(Event::Finishes(app));
        self.end(run, ending);
        self.pass_the_turn(run);
    }
}
