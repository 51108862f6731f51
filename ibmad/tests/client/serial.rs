//! The client's rule, on random subnets in trouble: whatever a serial client with the same timeout
//! and retries would be answered, it is answered too, and a slow agent gets less, never more.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use ibmad::Config;
use ibmad::op::{Batch, Get, Request};
use ibmad::types::Lid;
use ibmad::wire::pma::PortCounters;
use ibmad::wire::smp::PortInfo;
use ibmad::wire::{DrPath, Status};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::{Just, ProptestConfig, Strategy, any, prop_oneof};
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::agents::{QUICK, Sent, client};

/// An agent serves one MAD at a time, and drops what its queue cannot hold.
#[derive(Clone, Copy, Debug, Default)]
struct Agent {
    service: Duration,
    /// Added to each answer, without keeping the agent busy.
    delay: Duration,
    /// It drops everything for so long from its first MAD.
    outage: Duration,
    is_smp: bool,
    /// How many addresses lead to it.
    routes: u8,
    first_asked: Option<Duration>,
    free_at: Duration,
}

impl Agent {
    /// How long the answer to a MAD takes that is sent at `now`.
    fn serve(&mut self, now: Duration) -> Option<Duration> {
        let queue = if self.is_smp { 8 } else { 4 };
        let is_out = now - *self.first_asked.get_or_insert(now) < self.outage;
        if is_out || self.free_at > now + self.service * (queue - 1) {
            return None;
        }
        self.free_at = self.free_at.max(now) + self.service;
        Some(self.free_at - now + self.delay)
    }
}

#[derive(Clone, Copy, Debug)]
struct Question {
    agent: usize,
    route: u8,
    /// So many of its attempts never arrive.
    lost: u8,
}

#[derive(Debug)]
struct Subnet {
    timeout: Duration,
    retries: u8,
    agents: Vec<Agent>,
    questions: Vec<Question>,
}

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    /// Agents answer within the timeout, each by one address.
    Slowness,
    All,
}

/// What makes a [`Subnet`]. It shrinks to the few agents and questions that a failure needs.
#[derive(Clone, Debug)]
struct Design {
    timeout: Duration,
    retries: u8,
    /// Each agent, and for each question to it a number that picks its route, and its lost attempts.
    agents: Vec<(Habits, Vec<(u8, u8)>)>,
    /// How many further agents never answer.
    hung: usize,
    has_loss: bool,
    /// The seed that mixes the questions of all agents.
    shuffle: Option<u64>,
}

/// The times of an [`Agent`], as shares of the time that a request is given.
#[derive(Clone, Copy, Debug)]
struct Habits {
    is_smp: bool,
    slowness: Option<f64>,
    delay: Option<f64>,
    outage: Option<f64>,
    routes: Option<u8>,
}

fn designs() -> impl Strategy<Value = Design> {
    let habits = (
        any::<bool>(),
        weighted(1.0 / 3.0, 0.0..1.0),
        weighted(1.0 / 6.0, 0.0..1.1),
        weighted(1.0 / 4.0, 0.0..1.1),
        weighted(1.0 / 3.0, 2..=40_u8),
    );
    let habits = habits.prop_map(|(is_smp, slowness, delay, outage, routes)| Habits {
        is_smp,
        slowness,
        delay,
        outage,
        routes,
    });
    let question = (any::<u8>(), prop_oneof![9 => Just(0), 1 => 1..=6_u8]);
    let parts = (
        select(&[200, 1000, 1000, 5000]).prop_map(Duration::from_millis),
        select(&[0, 1, 3, 3, 5]),
        vec((habits, vec(question, 1..50)), 1..12),
        prop_oneof![7 => Just(0), 1 => Just(150)],
        any::<bool>(),
        weighted(0.5, any::<u64>().no_shrink()),
    );
    parts.prop_map(|(timeout, retries, agents, hung, has_loss, shuffle)| Design {
        timeout,
        retries,
        agents,
        hung,
        has_loss,
        shuffle,
    })
}

impl Subnet {
    fn new(design: &Design, trouble: Trouble) -> Self {
        let &Design { timeout, retries, .. } = design;
        let whole = timeout * (u32::from(retries) + 1);
        let is_any = trouble == Trouble::All;
        let quick = Agent { service: QUICK, is_smp: true, routes: 1, ..Agent::default() };

        let (mut agents, mut questions) = (Vec::new(), Vec::new());
        for _ in 0..if is_any { design.hung } else { 0 } {
            questions.push(Question { agent: agents.len(), route: 0, lost: 0 });
            agents.push(Agent { outage: Duration::MAX, ..quick });
        }
        for (habits, asked) in &design.agents {
            let mut agent = Agent { is_smp: habits.is_smp, ..quick };
            if let Some(slowness) = habits.slowness {
                agent.service = timeout.mul_f64(0.99 * slowness.powi(2)).max(QUICK);
            }
            if is_any {
                agent.delay = whole.mul_f64(habits.delay.unwrap_or(0.0));
                agent.outage = whole.mul_f64(habits.outage.unwrap_or(0.0));
                agent.routes = habits.routes.filter(|_| habits.is_smp).unwrap_or(1);
            }
            for &(route, lost) in asked {
                let is_lost = is_any && design.has_loss && lost > 0;
                let lost = if is_lost { 1 + (lost - 1) % (retries + 1) } else { 0 };
                questions.push(Question { agent: agents.len(), route: route % agent.routes, lost });
            }
            agents.push(agent);
        }
        if let Some(seed) = design.shuffle {
            Rng::with_seed(seed).shuffle(&mut questions);
        }
        Self { timeout, retries, agents, questions }
    }

    /// Whether libibmad would be answered, if this were the first thing that it asked the agent. It
    /// sends once for each timeout, and takes any answer until the last has passed.
    fn answers_serial_client(&self, question: Question) -> bool {
        let mut agent = Agent { first_asked: Some(Duration::ZERO), ..self.agents[question.agent] };
        let end = self.timeout * (u32::from(self.retries) + 1);
        let mut arriving = (question.lost..=self.retries).map(|n| self.timeout * u32::from(n));
        arriving.any(|sent| agent.serve(sent).is_some_and(|wait| sent + wait < end))
    }

    fn request(&self, number: u32, question: Question) -> Request {
        let agent = question.agent as u8 + 1;
        match self.agents[question.agent].is_smp {
            true => {
                Request::get::<PortInfo>(DrPath::new(&[question.route, agent]).unwrap(), number)
            }
            false => Request::get::<PortCounters>(Lid::new(agent.into()), number),
        }
    }

    /// Which questions our client is answered, and each MAD with the time that it stayed open.
    fn run(&self) -> (Vec<bool>, Vec<(Sent, Duration)>) {
        let (mut agents, mut questions) = (self.agents.clone(), self.questions.clone());
        let open = Arc::new(Mutex::new(Vec::new()));
        let record = open.clone();
        let (client, _) = client(move |sent| {
            let question = &mut questions[sent.header().modifier() as usize];
            let agent = &mut agents[question.agent];
            agent.first_asked.get_or_insert(sent.at);
            let wait = if question.lost == 0 { agent.serve(sent.at) } else { None };
            question.lost = question.lost.saturating_sub(1);
            let open_for = wait.map_or(sent.timeout, |wait| wait.min(sent.timeout));
            record.lock().unwrap().push((sent.clone(), open_for));
            Ok(wait.map(|wait| (wait, sent.reply(Status::OK))).into_iter().collect())
        });
        let requests = (0..).zip(&self.questions).map(|(n, &question)| self.request(n, question));
        let mut client =
            client.with_config(Config::new().timeout(self.timeout).retries(self.retries));
        let outcomes = client.run(Batch::new(requests.map(Get::<PortInfo>::from_request))).unwrap();
        let open = open.lock().unwrap().clone();
        (outcomes.iter().map(Result::is_ok).collect(), open)
    }
}

fn most_open_at_once<'a>(mads: impl Iterator<Item = &'a (Sent, Duration)>) -> i32 {
    let mut changes: Vec<_> =
        mads.flat_map(|(sent, open_for)| [(sent.at, 1), (sent.at + *open_for, -1)]).collect();
    changes.sort_unstable();
    let counts = changes.iter().scan(0, |open, (_, change)| {
        *open += change;
        Some(*open)
    });
    counts.max().unwrap_or(0)
}

/// Runs `check` on the same subnets each time. A failure is shrunk before it is shown.
fn for_each_subnet(trouble: Trouble, check: impl FnMut(&Subnet)) {
    let cases = std::env::var("IBMAD_SEEDS").map_or(300, |count| count.parse().unwrap());
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    let config = ProptestConfig { cases, rng_seed, failure_persistence, ..Default::default() };
    let check = RefCell::new(check);
    let outcome = TestRunner::new(config).run(&designs(), |design| {
        check.borrow_mut()(&Subnet::new(&design, trouble));
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

#[test]
fn whatever_a_serial_client_is_answered_we_are_answered_too() {
    let (mut owed, mut hopeless, mut peak) = (0, 0, 0);
    for_each_subnet(Trouble::All, |subnet| {
        let (answered, mads) = subnet.run();
        for (&question, is_answered) in subnet.questions.iter().zip(answered) {
            let is_owed = subnet.answers_serial_client(question);
            let (agent, limits) = (subnet.agents[question.agent], (subnet.timeout, subnet.retries));
            assert!(is_answered || !is_owed, "{question:?} {agent:?} {limits:?}");
            *(if is_owed { &mut owed } else { &mut hopeless }) += 1;
        }
        let smps = mads.iter().filter(|(sent, _)| sent.header().class().is_smp());
        peak = peak.max(most_open_at_once(smps));
    });
    assert_eq!(peak, 128, "the kernel holds back what is sent beyond that");
    assert!(owed > 10_000 && hopeless > 1000, "{owed} and {hopeless}");
}

#[test]
fn a_slow_agent_gets_less_and_never_more() {
    let mut slow_agents = 0;
    for_each_subnet(Trouble::Slowness, |subnet| {
        let (answered, mads) = subnet.run();
        assert!(answered.iter().all(|&is_answered| is_answered));
        let mut by_agent: HashMap<usize, Vec<_>> = HashMap::new();
        for mad in &mads {
            let question = subnet.questions[mad.0.header().modifier() as usize];
            by_agent.entry(question.agent).or_default().push(mad);
        }
        for (index, mads) in by_agent {
            let agent = subnet.agents[index];
            let asked = subnet.questions.iter().filter(|question| question.agent == index).count();
            // Without retries, the second of the first two requests can expire in the queue.
            let spare = usize::from(subnet.retries == 0);
            assert!(mads.len() <= asked + spare, "{} for {asked}", mads.len());
            if agent.service > Duration::from_millis(25) {
                slow_agents += 1;
                let after_first_answer = mads.into_iter().skip(2);
                assert!(most_open_at_once(after_first_answer) <= 1, "{agent:?}");
            }
        }
    });
    assert!(slow_agents > 100, "{slow_agents}");
}
