//! What a plan should give, worked out with a list of times and no futures.

use std::collections::VecDeque;
use std::mem;

use chaski::iter::ConsumptionFailure::{self, Callback, Cancelled, Deadline, Item, Limit, Source};
use chaski::iter::ErrorPolicy::{FailFast, Ignore};
use chaski::iter::{Attempted, Consumption, Progress};

use super::plan::{Kind, Method, Plan};
use super::{Event, Observed};

type Ending = Result<(), ConsumptionFailure<usize, usize, usize>>;

struct Model<'p> {
    plan: &'p Plan,
    now: u64,
    progress: Progress,
    events: Vec<Event>,
    /// Values read and not handed over.
    pending: Vec<usize>,
    /// Inputs that are running, or have failed and are not done being reported.
    held: Vec<usize>,
    /// When each running call ends.
    calls: Vec<(u64, Vec<usize>)>,
    unreported: VecDeque<Vec<usize>>,
    /// When the pending advancement ends.
    reading: Option<u64>,
    /// The step of an advancement that has ended and has not been acted on.
    arrived: Option<usize>,
    exhausted: bool,
    /// The errors that `collect` keeps.
    retained: Vec<usize>,
}

pub fn predict(plan: &Plan) -> Observed {
    let mut model = Model {
        plan,
        now: 0,
        progress: Progress::default(),
        events: Vec::new(),
        pending: Vec::new(),
        held: Vec::new(),
        calls: Vec::new(),
        unreported: VecDeque::new(),
        reading: None,
        arrived: None,
        exhausted: false,
        retained: Vec::new(),
    };
    let ending = model.run();
    model.observed(ending)
}

impl Model<'_> {
    fn run(&mut self) -> Ending {
        // One call at a time is a concurrent run with one slot.
        let slots = if let Method::Concurrent(limit) = self.plan.method { limit } else { 1 };
        loop {
            let over = self.exhausted || self.plan.max_items == Some(self.progress.seen);
            if let Some(input) = self.unreported.pop_front() {
                self.report_call(&input)?;
            } else if let Some(id) = self.arrived.take() {
                self.act_on(id)?;
            } else if over && self.held.is_empty() {
                return if self.exhausted { Ok(()) } else { Err(Limit(self.progress.seen)) };
            } else if !over && self.reading.is_none() && self.calls.len() < slots {
                self.stop_by(self.now)?;
                let step = self.plan.steps.get(self.progress.seen);
                self.reading = Some(self.now + step.map_or(0, |step| step.read));
                self.pass_time(self.now)?;
            } else {
                self.pass_time(self.next_event().unwrap())?;
            }
        }
    }

    /// Fails with the first stop that fires by `time`, and moves the clock to it.
    fn stop_by(&mut self, time: u64) -> Ending {
        let stops = [(self.plan.cancel_at, Cancelled), (self.plan.deadline_at, Deadline)];
        let fired = stops.into_iter().filter_map(|(at, stop)| Some((at?, stop)));
        let Some((at, stop)) = fired.filter(|(at, _)| *at <= time).min_by_key(|(at, _)| *at) else {
            return Ok(());
        };
        self.now = at;
        Err(stop)
    }

    fn next_event(&self) -> Option<u64> {
        self.calls.iter().map(|(end, _)| *end).chain(self.reading).min()
    }

    /// Lets the calls and the advancement that end by `until` do so.
    fn pass_time(&mut self, until: u64) -> Ending {
        while let Some(time) = self.next_event().filter(|&time| time <= until) {
            self.stop_by(time)?;
            self.now = time;
            match self.calls.iter().position(|(end, _)| *end == time) {
                Some(index) => self.end_call(index),
                None => self.end_read(),
            }
        }
        self.stop_by(until)?;
        self.now = until;
        Ok(())
    }

    fn end_read(&mut self) {
        let id = self.progress.seen;
        (self.reading, self.arrived) = (None, Some(id));
        match self.plan.steps.get(id).map(|step| step.kind) {
            None | Some(Kind::SourceFailure) => return,
            Some(Kind::BadItem) => self.progress.item_failures += 1,
            Some(Kind::Good | Kind::Refused) => {
                self.events.push(Event::Read(id));
                self.pending.push(id);
            }
        }
        self.progress.seen += 1;
    }

    fn end_call(&mut self, index: usize) {
        let (_, input) = self.calls.remove(index);
        if self.plan.steps[input[0]].kind == Kind::Good {
            self.progress.delivered += input.len();
            self.events.push(Event::Delivered(input.clone()));
        } else {
            self.progress.callback_failures += 1;
            self.events.push(Event::Failed(input.clone()));
            if self.plan.callback_policy != Ignore {
                return self.unreported.push_back(input);
            }
        }
        self.held.retain(|id| !input.contains(id));
    }

    fn act_on(&mut self, id: usize) -> Ending {
        match self.plan.steps.get(id).map(|step| step.kind) {
            Some(Kind::SourceFailure) => return Err(Source(id)),
            Some(Kind::BadItem) => return self.report_item(id),
            Some(Kind::Good | Kind::Refused) => {}
            None => self.exhausted = true,
        }
        let due = match self.plan.method {
            Method::Collect { .. } => false,
            Method::Batch(size) => self.exhausted || self.pending.len() == size,
            Method::Each | Method::Concurrent(_) => true,
        };
        if due && !self.pending.is_empty() {
            let input = mem::take(&mut self.pending);
            self.events.push(Event::Started(input.clone()));
            self.held.extend(&input);
            self.calls.push((self.now + self.plan.steps[input[0]].call, input));
        }
        self.pass_time(self.now)
    }

    fn report(&mut self, id: usize) -> Ending {
        self.events.push(Event::Reported(id));
        self.pass_time(self.now + self.plan.steps[id].report)
    }

    fn report_item(&mut self, id: usize) -> Ending {
        let silent = self.plan.method == Method::Collect { reporter: false };
        match self.plan.item_policy {
            Ignore => Ok(()),
            FailFast if silent => Err(Item(id)),
            FailFast => {
                let _stopped = self.report(id);
                Err(Item(id))
            }
            _ if silent => {
                self.retained.push(id);
                Ok(())
            }
            _ => self.report(id),
        }
    }

    fn report_call(&mut self, input: &[usize]) -> Ending {
        if self.plan.callback_policy == FailFast {
            self.reading = None;
            let _stopped = self.report(input[0]);
            return Err(Callback(input[0]));
        }
        self.report(input[0])?;
        self.held.retain(|id| !input.contains(id));
        Ok(())
    }

    fn observed(mut self, mut ending: Ending) -> Observed {
        if let (Err(Cancelled | Deadline), FailFast, Some(input)) =
            (&ending, self.plan.callback_policy, self.unreported.front())
        {
            ending = Err(Callback(input[0]));
        }
        match self.arrived.and_then(|id| Some((id, self.plan.steps.get(id)?.kind))) {
            Some((id, Kind::SourceFailure)) => ending = Err(Source(id)),
            Some((id, Kind::BadItem)) if self.plan.item_policy == FailFast => {
                ending = Err(Item(id))
            }
            _ => {}
        }
        if let Method::Collect { .. } = self.plan.method {
            self.progress.delivered = self.pending.len();
            self.events.push(Event::Delivered(mem::take(&mut self.pending)));
            self.events.extend(self.retained.into_iter().map(Event::Reported));
        }

        let concurrent = matches!(self.plan.method, Method::Concurrent(_));
        let (attempted, in_flight): (Vec<_>, Vec<_>) =
            self.held.iter().partition(|id| match &ending {
                Err(Callback(failed)) => !concurrent || *id == failed,
                Err(Cancelled | Deadline) => true,
                _ => false,
            });
        let attempted = match (attempted.is_empty(), self.plan.takes) {
            (true, _) => Attempted::Nothing,
            (false, true) => Attempted::Consumed,
            (false, false) => Attempted::Retained(attempted),
        };
        let Self { progress, pending, .. } = self;
        Observed {
            outcome: match ending {
                Ok(()) => Consumption::Completed(progress),
                Err(failure) => Consumption::Stopped { progress, failure, pending, attempted },
            },
            returned_by_shutdown: if self.plan.takes { Vec::new() } else { in_flight },
            events: self.events,
            nanoseconds: self.now,
        }
    }
}
