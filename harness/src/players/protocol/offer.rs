//! What an engine says about itself, and whether it can do what is asked of it.

use assay_common::text;
use assay_rules::{Dialect, Variant};

use super::Unsupported;

/// The most options that are remembered of one engine.
const MAX_OPTIONS: usize = 10_000;
/// The option by which an engine reads variants from a file.
pub(super) const RULE_FILE: &str = "VariantPath";

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Check,
    Spin(i64, i64),
    Combo(Vec<String>),
    Text,
    Button,
}

/// A value that an option accepts.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Check(bool),
    Text(String),
    /// Whether the button is to be pressed.
    Button(bool),
}

#[derive(Clone, Default)]
pub struct Offer {
    /// The name that it gave itself.
    pub name: String,
    pub options: Vec<(String, Kind)>,
    /// The default of each option that has one, by its name.
    pub defaults: std::collections::HashMap<String, String>,
    /// In its own spelling.
    pub(super) variants: Vec<String>,
    /// Whether a spin may be given a fraction, which tuners send and most engines cut off.
    pub(super) takes_fractions: bool,
    pub(super) dialect: Dialect,
    /// What it has been found to play without any option for that.
    pub(super) only_variant: Option<&'static Variant>,
}

impl Offer {
    pub(super) fn add_option(&mut self, name: &str, kind: Kind, default: Option<&str>) {
        if self.options.len() < MAX_OPTIONS {
            self.defaults.extend(default.map(|value| (name.into(), value.into())));
            self.options.push((name.into(), kind));
        }
    }

    pub fn option(&self, name: &str) -> Option<&(String, Kind)> {
        let find = |name: &str| self.options.iter().find(|option| option.0.eq_ignore_ascii_case(name));
        find(name).or_else(|| find(&self.dialect.option_name(name)))
    }

    /// The engine's spelling of an option and its value, or why it would not take them.
    pub(super) fn accept<'a>(&'a self, name: &'a str, value: &str) -> Result<(&'a str, Value), Unsupported> {
        // Our engine gains such a check for each feature of a file that it is given, and objects itself to one that it lacks.
        let is_further = self.is_ours()
            && self.option("FeatureFile").is_some()
            && name.starts_with("Eval_")
            && !name.contains(char::is_whitespace);
        let listed = self.option(name).map(|(name, kind)| (name.as_str(), kind));
        let (name, kind) = listed.or(is_further.then_some((name, &Kind::Check))).ok_or_else(|| {
            Unsupported::Option(text::unknown("option", name, self.options.iter().map(|option| option.0.as_str())))
        })?;
        let truth = match value.to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        };

        // JSON and tuners write 32 as 32.0.
        let is_zeros = |fraction: &str| fraction.bytes().all(|digit| digit == b'0');
        let whole = value.split_once('.').filter(|parts| is_zeros(parts.1)).map_or(value, |parts| parts.0).trim();

        let accepted = match kind {
            Kind::Spin(0, 1) if truth.is_some() => Ok(Value::Text(u8::from(truth == Some(true)).to_string())),
            Kind::Check => truth.map(Value::Check).ok_or_else(|| "true or false".into()),
            Kind::Button => truth.map(Value::Button).ok_or_else(|| "true or false".into()),
            Kind::Spin(min, max) if whole.parse().is_ok_and(|number| (*min..=*max).contains(&number)) => {
                Ok(Value::Text(whole.into()))
            }
            Kind::Spin(min, max)
                if self.takes_fractions
                    && value.parse().is_ok_and(|number| (*min as f64..=*max as f64).contains(&number)) =>
            {
                Ok(Value::Text(value.into()))
            }
            Kind::Spin(min, max) => Err(format!("a whole number from {min} to {max}")),
            Kind::Combo(choices) => {
                let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
                choice.cloned().map(Value::Text).ok_or_else(|| format!("one of {}", choices.join(", ")))
            }

            // A line break would let the value smuggle in a command.
            Kind::Text if value.contains(char::is_control) => Err("text on one line".into()),
            Kind::Text => Ok(Value::Text(value.into())),
        };

        accepted.map(|value| (name, value)).map_err(|wanted| Unsupported::Value {
            name: name.into(),
            wanted,
            value: text::excerpt(value),
        })
    }

    /// Whether the engine would take an option's value.
    pub fn check(&self, name: &str, value: &str) -> Result<(), Unsupported> {
        self.accept(name, value).map(drop)
    }

    /// Whether it is assay's own engine, of whatever build.
    pub fn is_ours(&self) -> bool {
        self.name.starts_with("assay ")
    }

    pub fn reads_rule_files(&self) -> bool {
        self.option(RULE_FILE).is_some()
    }

    /// The rule file that the engine needs: a user's always, and the library's if it does not know the variant.
    pub(super) fn rules_needed(&self, variant: &Variant) -> Option<String> {
        if self.only_variant == Some(variant) {
            return None;
        }

        let is_known = self.variant_name(variant, variant.name()).is_some();
        if is_known { variant.rule_file() } else { variant.rules_for_others() }
    }

    /// Counts on the engine to know a variant once it has been given the rule file.
    pub(super) fn learn_variant(&mut self, variant: &Variant) -> Result<(), Unsupported> {
        if !self.reads_rule_files() {
            return Err(Unsupported::Rules(format!(
                "does not play {}: it has no option {RULE_FILE} to read the rules with",
                variant.name()
            )));
        } else if self.variants.iter().any(|name| name == variant.name()) {
            // Fairy-Stockfish would keep its own rules without a word. Our engine lets a file replace its library's.
            let problem = format!("has its own rules for {}; give the variant another name", variant.name());
            return if self.is_ours() { Ok(()) } else { Err(Unsupported::Rules(problem)) };
        }

        self.variants.push(variant.name().into());
        let name = self.dialect.option_name("UCI_Variant");
        let lists = self.options.iter_mut().filter(|option| option.0.eq_ignore_ascii_case(&name));
        for option in lists {
            option.1 = Kind::Combo(self.variants.clone());
        }
        Ok(())
    }

    /// The engine's name for a variant: `usual` if it knows that, or else any spelling.
    pub(super) fn variant_name(&self, variant: &Variant, usual: &str) -> Option<&str> {
        let mut names = self.variants.iter().map(String::as_str);
        names.clone().find(|&name| name == usual).or_else(|| names.find(|name| variant.is_called(name)))
    }
}
