//! The engine's options. Each is declared once, and both fronts advertise and set them from here.

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use assay_common::text;
use assay_rules::Variant;

use crate::eval::FEATURES;
use crate::search::{CONSTANTS, TECHNIQUES};
use crate::{Engine, EngineError, RATINGS};

/// The `Skill Level` of full strength.
pub(crate) const FULL_SKILL: i64 = 20;
const USUAL_RATING: i64 = 1500;

/// What the names of the search's constants begin with.
const TUNABLE: &str = "Tune_";

static SHOWS_TUNABLES: AtomicBool = AtomicBool::new(false);

type Setter<T> = Box<dyn Fn(&mut Engine, T) -> Result<(), EngineError> + Send + Sync>;
type TextSetter = fn(&mut Engine, &str) -> Result<(), EngineError>;

pub(crate) enum Kind {
    Check {
        default: bool,
        set: Setter<bool>,
    },
    Spin {
        default: i64,
        min: i64,
        max: i64,
        set: Setter<i64>,
    },
    /// A choice among these and the variants of the rule file.
    Variants {
        built_in: Vec<&'static str>,
    },
    Text {
        default: &'static str,
        set: TextSetter,
    },
    Button(fn(&mut Engine)),
}

pub(crate) struct EngineOption {
    pub(crate) name: String,
    pub(crate) kind: Kind,
}

fn check(default: bool, set: impl Fn(&mut Engine, bool) + Send + Sync + 'static) -> Kind {
    Kind::Check { default, set: infallible(set) }
}

fn spin(default: i64, min: i64, max: i64, set: fn(&mut Engine, i64)) -> Kind {
    Kind::Spin { default, min, max, set: infallible(set) }
}

fn infallible<T>(set: impl Fn(&mut Engine, T) + Send + Sync + 'static) -> Setter<T> {
    Box::new(move |engine, value| {
        set(engine, value);
        Ok(())
    })
}

fn feature_check(feature: String) -> EngineOption {
    let name = format!("Eval_{feature}");
    EngineOption { name, kind: check(true, move |engine, on| engine.evaluation().set_check(&feature, on)) }
}

/// The names of the options that switch the search techniques.
pub fn search_options() -> impl Iterator<Item = String> {
    TECHNIQUES.iter().map(|row| format!("Search_{}", row.name))
}

pub(crate) static OPTIONS: LazyLock<Vec<EngineOption>> = LazyLock::new(|| {
    // Chess960 is chess with `UCI_Chess960` set.
    let variants = Variant::names().filter(|&name| name != "chess960").collect();
    let fixed = [
        ("UCI_Variant", Kind::Variants { built_in: variants }),
        ("UCI_Chess960", check(false, |engine, on| engine.settings.chess960 = on)),
        ("UCI_ShowWDL", check(false, |engine, on| engine.settings.shows_chances = on)),
        ("Hash", Kind::Spin { default: 16, min: 1, max: 1 << 16, set: Box::new(Engine::set_hash) }),
        ("Clear Hash", Kind::Button(Engine::forget)),
        ("Threads", spin(1, 1, 256, Engine::set_threads)),
        ("MultiPV", spin(1, 1, 256, |engine, lines| engine.settings.multi_pv = lines as usize)),
        // It only tells a GUI that `go ponder` is understood.
        ("Ponder", check(false, |_, _| ())),
        (
            "Move Overhead",
            spin(30, 0, 10_000, |engine, ms| engine.settings.overhead = Duration::from_millis(ms as u64)),
        ),
        ("Skill Level", spin(FULL_SKILL, 0, FULL_SKILL, |engine, level| engine.settings.skill = level)),
        ("UCI_LimitStrength", check(false, |engine, on| engine.settings.limits_strength = on)),
        ("UCI_Elo", spin(USUAL_RATING, *RATINGS.start(), *RATINGS.end(), |engine, elo| engine.settings.rating = elo)),
        ("Seed", spin(0, 0, i32::MAX.into(), |engine, seed| engine.settings.seed = seed as u64)),
        ("Random", check(false, |engine, on| engine.settings.random = on)),
        ("OwnBook", check(false, |engine, on| engine.settings.own_book = on)),
        ("BookFile", Kind::Text { default: "", set: Engine::set_book }),
        ("SyzygyPath", Kind::Text { default: "", set: Engine::set_tablebases }),
        ("VariantPath", Kind::Text { default: "", set: Engine::set_rule_file }),
        ("SetupPool", Kind::Text { default: "", set: Engine::set_pool }),
        ("SetupArmy", Kind::Text { default: "", set: Engine::set_army }),
        ("FeatureFile", Kind::Text { default: "", set: |engine, path| engine.evaluation().set_feature_file(path) }),
        ("Weights", Kind::Text { default: "tuned", set: |engine, choice| engine.evaluation().set_weights(choice) }),
        ("Features", Kind::Text { default: "all", set: |engine, list| engine.evaluation().set_list(list) }),
        ("FeatureWeights", Kind::Text { default: "", set: |engine, list| engine.evaluation().set_terms(list) }),
        ("UseNN", check(true, |engine, on| engine.evaluation().use_network = on)),
        ("NNModelPath", Kind::Text { default: "", set: |engine, path| engine.evaluation().set_network(path) }),
    ];
    let features = FEATURES.iter().map(|feature| feature_check(feature.name().into()));
    let techniques = search_options()
        .enumerate()
        .map(|(index, name)| (name, check(true, move |engine, on| engine.settings.techniques_off[index] = !on)));
    let constants = CONSTANTS.iter().map(|constant| {
        let [default, min, max] = [constant.default, *constant.range.start(), *constant.range.end()].map(i64::from);
        let set = infallible(move |engine, value: i64| engine.settings.constants.set(constant, value as i32));
        (format!("{TUNABLE}{}", constant.name), Kind::Spin { default, min, max, set })
    });

    let fixed = fixed.into_iter().map(|(name, kind)| (name.to_owned(), kind));
    let named = |(name, kind)| EngineOption { name, kind };
    fixed.map(named).chain(features).chain(techniques.chain(constants).map(named)).collect()
});

/// From now on, this process advertises the search's constants too. They would only clutter a GUI.
pub(crate) fn advertise_tunables() {
    SHOWS_TUNABLES.store(true, Relaxed);
}

/// The options that a client is told of.
pub(crate) fn advertised() -> impl Iterator<Item = &'static EngineOption> {
    OPTIONS.iter().filter(|option| SHOWS_TUNABLES.load(Relaxed) || !option.name.starts_with(TUNABLE))
}

impl Engine {
    /// The checks of the features that its files define.
    pub(crate) fn further_options(&self) -> Vec<EngineOption> {
        self.defined_features().into_iter().map(feature_check).collect()
    }

    /// Sets an option by its UCI name, which is read without case.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), EngineError> {
        let further = self.further_options();
        let options = OPTIONS.iter().chain(&further);
        let Some(option) = options.clone().find(|option| option.name.eq_ignore_ascii_case(name)) else {
            return Err(EngineError::Unknown(text::unknown(
                "option",
                name,
                options.map(|option| option.name.as_str()),
            )));
        };

        let refuse = |wanted: &str| {
            Err(EngineError::Value { option: option.name.clone(), wanted: wanted.into(), value: text::excerpt(value) })
        };
        match &option.kind {
            Kind::Check { set, .. } if value == "1" || value.eq_ignore_ascii_case("true") => set(self, true),
            Kind::Check { set, .. } if value == "0" || value.eq_ignore_ascii_case("false") => set(self, false),
            Kind::Check { .. } => refuse("true or false"),
            Kind::Spin { min, max, set, .. } => match value.parse() {
                Ok(number) if (*min..=*max).contains(&number) => set(self, number),
                _ => refuse(&format!("a whole number from {min} to {max}")),
            },
            Kind::Variants { .. } => self.set_variant(value),
            Kind::Text { set, .. } => set(self, if value == "<empty>" { "" } else { value }),
            Kind::Button(press) => {
                press(self);
                Ok(())
            }
        }
    }

    /// Switches every search technique off, which leaves plain alpha-beta.
    pub fn use_plain_search(&mut self) {
        self.settings.techniques_off.fill(true);
    }

    /// Gives the numbers their advertised defaults.
    pub(crate) fn apply_defaults(&mut self) {
        for option in OPTIONS.iter() {
            if let Kind::Spin { default, set, .. } = &option.kind {
                // Only `Hash` can fail, and then the smaller table stays.
                let _ = set(self, *default);
            }
        }
    }
}
