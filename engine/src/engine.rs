//! The one engine behind both protocols: its settings, its game and what it remembers.

use std::path::Path;
use std::time::Duration;

use assay_common::Rng;
use assay_rules::{Army, Game, Move, Position, RuleFile, Tablebases, Variant};

use crate::EngineError;
use crate::book::Book;
use crate::choice::{Choice, Evaluation};
use crate::draft::{Drafter, Pool};
use crate::eval::MAX_EVAL;
use crate::handicap::Handicap;
use crate::search::{
    self, Constants, Job, Limits, Memory, Observer, Score, SearchResult, Signal, Silent, TECHNIQUES, Techniques,
    TranspositionTable,
};

/// The nodes of the search that gives a weakened engine's move its true score.
const SCORING_NODES: u64 = 300;

/// The options that a search reads as they are.
#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) chess960: bool,
    pub(crate) multi_pv: usize,
    pub(crate) overhead: Duration,
    pub(crate) skill: i64,
    pub(crate) limits_strength: bool,
    pub(crate) rating: i64,
    pub(crate) seed: u64,
    pub(crate) random: bool,
    pub(crate) own_book: bool,
    pub(crate) shows_chances: bool,
    pub(crate) techniques_off: [bool; TECHNIQUES.len()],
    pub(crate) constants: Constants,
}

/// A chess engine.
pub struct Engine {
    pub(crate) settings: Settings,
    choice: Choice,
    /// Built from the choice when it is first needed.
    evaluation: Option<Evaluation>,
    game: Game,
    table: TranspositionTable,
    memories: Vec<Memory>,
    /// What weakened searches remember. Their errors stay out of the rest.
    weak_memory: Option<(TranspositionTable, Vec<Memory>)>,
    book: Option<Book>,
    tablebases: Option<Tablebases>,
    rule_file: Option<RuleFile>,
    drafter: Drafter,
    notes: Vec<String>,
}

impl Default for Engine {
    fn default() -> Engine {
        let mut engine = Engine {
            settings: Settings::default(),
            choice: Choice::default(),
            evaluation: None,
            game: Game::new(Position::start(Variant::standard())),
            table: TranspositionTable::new(1).expect("one megabyte is free"),
            memories: Vec::new(),
            weak_memory: None,
            book: None,
            tablebases: None,
            rule_file: None,
            drafter: Drafter::default(),
            notes: Vec::new(),
        };

        engine.apply_defaults();
        engine
    }
}

impl Engine {
    /// The game that the next search continues.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Replaces the game. Its variant becomes the engine's.
    pub fn set_game(&mut self, game: Game) {
        if game.start().variant() != self.variant() {
            self.evaluation = None;
        }
        self.game = game;
    }

    /// Plays a legal move in the game.
    pub fn play(&mut self, m: Move) {
        self.game.play(m);
    }

    /// Takes back moves until `plies` are left.
    pub fn truncate(&mut self, plies: usize) {
        self.game.truncate(plies);
    }

    pub(crate) fn variant(&self) -> &'static Variant {
        self.game.start().variant()
    }

    /// Forgets what earlier searches learned, so that the next one depends on nothing but its input.
    pub fn forget(&mut self) {
        self.table.clear();
        self.weak_memory = None;
        self.drafter.forget();
        self.memories.iter_mut().for_each(Memory::clear);
    }

    /// What the engine has to tell its user since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Chooses a move.
    pub fn think(&mut self, limits: &Limits, observer: &mut dyn Observer) -> SearchResult {
        let mut rng = Rng::derive(&[self.settings.seed, self.game.position().key(), self.game.moves().len() as u64]);
        if self.settings.random {
            let legal = self.game.position().legal_moves();
            return SearchResult::unsearched(
                rng.choose(if limits.moves.is_empty() { &legal } else { &limits.moves }).copied(),
            );
        }

        if self.game.position().is_drafting() {
            return self.draft(limits, observer);
        }

        let is_analysis = limits.is_unlimited() || limits.mate.is_some() || !limits.moves.is_empty();
        if self.settings.own_book
            && !is_analysis
            && let Some(m) = self.book_move(&mut rng)
        {
            return SearchResult::unsearched(Some(m));
        }

        let settings = &self.settings;
        let handicap = if settings.limits_strength {
            Handicap::of_rating(settings.rating, self.game.start().variant(), &mut rng)
        } else {
            Handicap::of_skill(settings.skill)
        };
        match handicap {
            None => self.search(None, limits, None, observer),
            Some(handicap) if handicap.noise == 0 && !handicap.is_careless => {
                self.search(None, &handicap.within(limits), None, observer)
            }
            Some(handicap) => self.choose_weakly(&handicap, limits, observer),
        }
    }

    /// Chooses a move with errors, and then searches that move without them, for the score that is shown.
    fn choose_weakly(&mut self, handicap: &Handicap, limits: &Limits, observer: &mut dyn Observer) -> SearchResult {
        struct Unheard<'a>(&'a mut dyn Observer);
        impl Observer for Unheard<'_> {
            fn poll(&mut self, elapsed: Duration, nodes: u64) -> Signal {
                self.0.poll(elapsed, nodes)
            }
        }

        let chosen = self.search(None, &handicap.within(limits), Some(handicap), &mut Unheard(observer));
        let Some(best) = chosen.best else { return chosen };
        let short = Limits {
            nodes: Some(limits.nodes.map_or(SCORING_NODES, |nodes| nodes.min(SCORING_NODES))),
            moves: vec![best],
            ..Limits::default()
        };
        let scored = self.search(None, &Limits { depth: limits.depth, ..short }, None, observer);
        SearchResult { best: chosen.best, nodes: chosen.nodes + scored.nodes, ..scored }
    }

    /// Chooses a placement. What the limits allow is spent on short searches of the positions that the draft may lead to.
    fn draft(&mut self, limits: &Limits, observer: &mut dyn Observer) -> SearchResult {
        let position = *self.game.position();
        let seed = self.settings.seed;
        let started = std::time::Instant::now();
        let (allowed, time) = limits.for_draft(self.settings.overhead);
        let mut drafter = std::mem::take(&mut self.drafter);
        let mut nodes = 0;
        let choice = drafter.choose(&position, seed, &mut |start, wanted| {
            let is_stopped = nodes > 0 && observer.poll(started.elapsed(), nodes) == Signal::Stop;
            if is_stopped || nodes + wanted > allowed || started.elapsed() >= time {
                return None;
            }

            let result = self.search(
                Some(&Game::new(*start)),
                &Limits::judging(wanted, time.saturating_sub(started.elapsed())),
                Handicap::of_skill(self.settings.skill).as_ref(),
                &mut Silent,
            );
            nodes += result.nodes.max(1);
            Some(match result.score {
                Some(Score::Centipawns(score)) => score,
                Some(Score::Mate(moves)) => moves.signum() * MAX_EVAL,
                None if result.best.is_some() => return None,
                None if start.in_check() => -MAX_EVAL,
                None => 0,
            })
        });

        self.drafter = drafter;
        let best =
            choice.filter(|m| limits.moves.is_empty() || limits.moves.contains(m)).or(limits.moves.first().copied());
        SearchResult { nodes, ..SearchResult::unsearched(best) }
    }

    /// Searches another game, or else the engine's own.
    fn search(
        &mut self,
        game: Option<&Game>,
        limits: &Limits,
        handicap: Option<&Handicap>,
        observer: &mut dyn Observer,
    ) -> SearchResult {
        let evaluation = self.take_evaluation();
        let settings = &self.settings;
        let is_careless = handicap.is_some_and(|handicap| handicap.is_careless);
        let techniques_off = if is_careless { [true; TECHNIQUES.len()] } else { settings.techniques_off };

        let job = Job {
            game: game.unwrap_or(&self.game),
            limits,
            evaluator: &evaluation.features,
            network: evaluation.network.as_deref(),
            techniques: Techniques::choose(self.variant(), &techniques_off, limits.mate.is_some()),
            constants: &settings.constants,
            tablebases: self.tablebases.as_ref(),
            multi_pv: settings.multi_pv,
            seed: settings.seed,
            noise: handicap.map_or(0, |handicap| handicap.noise),
            overhead: settings.overhead,
        };

        let result = if handicap.is_some() {
            let new = || (TranspositionTable::new(1).expect("one megabyte is free"), vec![Memory::new()]);
            let (table, memories) = self.weak_memory.get_or_insert_with(new);
            search::search(&job, table, memories, observer)
        } else {
            search::search(&job, &mut self.table, &mut self.memories, observer)
        };
        self.evaluation = Some(evaluation);
        if let Some(failure) = self.tablebases.as_ref().and_then(Tablebases::take_failure) {
            self.notes.push(format!("{failure}; searching on without it"));
        }

        result
    }

    /// The book's moves in the current position, each with its weight and the name of its line.
    pub(crate) fn book_moves(&mut self) -> Vec<(Move, u32, String)> {
        self.book.as_ref().unwrap_or_else(|| Book::built_in()).moves(self.game.position()).unwrap_or_else(|error| {
            self.notes.push(format!("cannot read the book: {error}"));
            Vec::new()
        })
    }

    fn book_move(&mut self, rng: &mut Rng) -> Option<Move> {
        let moves = self.book_moves();
        let (m, _, name) = rng.choose_weighted(&moves.iter().map(|entry| (entry, entry.1)).collect::<Vec<_>>())?;
        self.notes.push(format!("book move {name}"));
        Some(*m)
    }

    /// The evaluation's options, to be changed.
    pub(crate) fn evaluation(&mut self) -> &mut Choice {
        self.evaluation = None;
        &mut self.choice
    }

    /// The names of the features that a feature file or the weights define.
    pub(crate) fn defined_features(&self) -> Vec<String> {
        self.choice.known().iter().map(|definition| definition.name().into()).collect()
    }

    /// Builds the evaluation if an option has changed it, and notes which one is in use.
    pub(crate) fn prepare(&mut self) {
        self.evaluation = Some(self.take_evaluation());
    }

    /// Does that now if it could fail, which only what comes from a file can.
    pub(crate) fn prepare_files(&mut self) {
        if self.choice.may_not_fit(self.variant()) {
            self.prepare();
        }
    }

    /// Fails if the options do not fit together, as when a network is for another variant.
    pub fn check(&mut self) -> Result<(), EngineError> {
        self.prepare();
        self.notes
            .iter()
            .find_map(|note| note.strip_prefix("error: "))
            .map_or(Ok(()), |error| Err(EngineError::Mismatch(error.into())))
    }

    fn take_evaluation(&mut self) -> Evaluation {
        self.evaluation.take().unwrap_or_else(|| {
            self.forget();
            self.choice.build(self.variant(), &mut self.notes)
        })
    }

    /// Each active feature's name, raw value and contribution for the side to move, and their total in centipawns.
    /// If a network is in use, its score comes as a note.
    pub fn explain(&mut self) -> (Vec<(String, f32, f32)>, i32) {
        let evaluation = self.take_evaluation();
        let position = *self.game.position();
        let rows = evaluation.features.trace(&position, evaluation.weights.as_deref());
        let total = evaluation.features.evaluate_position(&position);
        self.notes.extend(evaluation.network.iter().map(|network| {
            format!("the network, which the search uses, gives {}", network.evaluate_plainly(&position))
        }));
        self.evaluation = Some(evaluation);
        (rows, total)
    }

    /// A variant of the rule file, a built-in one, or else that of the weights file.
    pub(crate) fn find_variant(&self, name: &str) -> Result<&'static Variant, EngineError> {
        let found = match &self.rule_file {
            Some(file) => file.variant(Some(name)),
            None => Variant::find(name),
        };
        found.or_else(|error| {
            self.choice.variant_of_weights().filter(|variant| variant.is_called(name)).ok_or(error.into())
        })
    }

    /// The variants of the rule file that can be played, but for those that take the place of one of the library.
    pub(crate) fn file_variants(&self) -> Vec<&'static str> {
        let known: Vec<&str> = Variant::names().collect();
        let names = self.rule_file.iter().flat_map(RuleFile::playable).map(Variant::name);
        names.filter(|name| !known.contains(name)).collect()
    }

    pub(crate) fn set_rule_file(&mut self, path: &str) -> Result<(), EngineError> {
        self.rule_file = (!path.is_empty()).then(|| RuleFile::load(Path::new(path))).transpose()?;
        let refused = self
            .rule_file
            .iter()
            .flat_map(|file| file.names().into_iter().filter_map(|name| file.variant(Some(name)).err()));
        self.notes.extend(refused.map(|problem| format!("left out: {problem}")));
        Ok(())
    }

    pub(crate) fn set_pool(&mut self, path: &str) -> Result<(), EngineError> {
        self.drafter.pool = if path.is_empty() { Pool::built_in() } else { Pool::load(Path::new(path))?.into() };
        Ok(())
    }

    pub(crate) fn set_army(&mut self, army: &str) -> Result<(), EngineError> {
        self.drafter.fixed = (!army.is_empty()).then(|| Army::parse(army)).transpose()?;
        Ok(())
    }

    pub(crate) fn set_variant(&mut self, name: &str) -> Result<(), EngineError> {
        let variant = self.find_variant(name)?;
        if variant != self.variant() {
            self.set_game(Game::new(Position::start(variant)));
        }
        Ok(())
    }

    pub(crate) fn set_hash(&mut self, megabytes: i64) -> Result<(), EngineError> {
        self.table = TranspositionTable::new(megabytes as usize).ok_or(EngineError::Memory(megabytes))?;
        Ok(())
    }

    pub(crate) fn set_threads(&mut self, threads: i64) {
        self.memories.resize_with(threads as usize, Memory::new);
    }

    pub(crate) fn set_book(&mut self, path: &str) -> Result<(), EngineError> {
        // A book that cannot be read must not be replaced by another without a word.
        self.book = (!path.is_empty()).then(Book::empty);
        if !path.is_empty() {
            self.book = Some(Book::load(Path::new(path)).map_err(|error| error.of("book", Path::new(path)))?);
        }
        Ok(())
    }

    pub(crate) fn set_tablebases(&mut self, path: &str) -> Result<(), EngineError> {
        let mut problems = Vec::new();
        self.tablebases =
            (!path.is_empty()).then(|| Tablebases::open(path, &mut problems)).filter(|tables| tables.files() > 0);
        self.notes.extend(self.tablebases.iter().map(|tables| format!("found {} Syzygy files", tables.files())));
        if problems.is_empty() { Ok(()) } else { Err(EngineError::Tablebases(problems)) }
    }
}
