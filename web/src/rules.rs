//! Making a variant in the browser.

use std::num::NonZeroU32;

use assay_invent::{EXAMPLES, Playtest, Proposal};
use assay_rules::{KeyKind, RULE_KEYS, RuleFile, RuleKey, Variant};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Shared;
use crate::error::{Answer, Body, Refusal, within};

const MAX_PLAYTEST_GAMES: u32 = 1000;
const MAX_SAVED: usize = 200;

pub(crate) async fn format(State(lab): Shared) -> Json<Value> {
    let key = |key: &RuleKey| {
        let choices = if let KeyKind::Choice(words) = key.kind { Some(words) } else { None };
        json!({ "name": key.name, "default": key.default, "description": key.description, "choices": choices })
    };

    Json(json!({
        "keys": RULE_KEYS.iter().map(key).collect::<Vec<_>>(),
        "parents": RuleFile::parents(),
        "examples": EXAMPLES,
        "model_problem": lab.settings.model.as_ref().err(),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rules {
    /// A rule file. Its last section is the one meant.
    text: String,
    games: Option<u32>,
}

impl Rules {
    fn variant(&self) -> Answer<&'static Variant> {
        let variant = RuleFile::parse("text", &self.text).and_then(|file| file.variant(file.names().last().copied()));
        variant.map_err(|error| Refusal::field("text", error))
    }
}

pub(crate) async fn check(State(lab): Shared, Body(rules): Body<Rules>) -> Answer<Json<Value>> {
    within("games", rules.games, 0, MAX_PLAYTEST_GAMES)?;
    let variant = rules.variant()?;
    match rules.games.and_then(NonZeroU32::new) {
        Some(games) => lab.work(move |_| Ok(Json(serde_json::to_value(Playtest::of(variant, games, 1)?)?))).await,
        None => Ok(Json(json!({ "name": variant.name(), "words": variant.in_words() }))),
    }
}

/// A saved variant is never replaced, so that no rules are lost.
pub(crate) async fn save(State(lab): Shared, Body(rules): Body<Rules>) -> Answer<Json<Value>> {
    let variant = rules.variant()?;
    let known = lab.variants();
    let path = lab.variants_folder().join(format!("{}.ini", variant.name()));
    if !known.contains(&variant) {
        if path.exists() || known.iter().any(|other| other.is_called(variant.name())) {
            return Err(Refusal::new(
                StatusCode::CONFLICT,
                format!("text: there are other rules called {}; choose another name", variant.name()),
            ));
        } else if known.len() >= Variant::all().len() + MAX_SAVED {
            return Err(Refusal::busy(format!("the lab keeps {MAX_SAVED} variants")));
        }
        std::fs::create_dir_all(lab.variants_folder())?;
        assay_files::write_file(&path, &rules.text)?;
    }

    Ok(Json(json!({ "name": variant.name() })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wish {
    sentence: String,
}

pub(crate) async fn ask(State(lab): Shared, Body(wish): Body<Wish>) -> Answer<Json<Proposal>> {
    within("sentence", Some(wish.sentence.trim().chars().count()), 1, assay_invent::MAX_SENTENCE_CHARS)?;
    let model = lab.settings.model.clone().map_err(|problem| Refusal::new(StatusCode::CONFLICT, problem))?;
    let propose = move || assay_invent::propose(&model, &wish.sentence, &mut drop);
    lab.work(move |_| propose().map(Json).map_err(|error| Refusal::new(StatusCode::BAD_GATEWAY, format!("{error:#}"))))
        .await
}
