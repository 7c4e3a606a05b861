//! A rule file from a sentence. The model only fills in a form, which the ordinary reader then checks.

use anyhow::{Result, bail, ensure};
use assay_common::text;
use assay_rules::{KeyKind, Position, RULE_KEYS, RuleFile, Variant};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Model;

/// How often the model is sent an error and asked to mend it.
const REPAIRS: usize = 3;
/// The longest description.
pub const MAX_SENTENCE_CHARS: usize = 2000;
const MAX_SETTINGS: usize = 16;
/// The parents that the model may choose from. Each is described to it, so they are kept few.
const PARENTS: [&str; 12] = [
    "chess",
    "atomic",
    "antichess",
    "crazyhouse",
    "kingofthehill",
    "3check",
    "horde",
    "racingkings",
    "extinction",
    "capablanca",
    "losalamos",
    "shatranj",
];

const BETZA: &str = "Betza's notation: W steps straight and F diagonally, and K does both. D and A leap two squares straight \
    and diagonally, and H and G three. N leaps 2 by 1, C 3 by 1 and Z 3 by 2. R, B and Q slide; R3 slides up to three squares \
    and NN repeats a leap. Before one of these, m means without capturing, c only to capture, f forward, b back, s sideways, \
    n that it can be blocked, p that it hops over one piece, and g that it lands right behind that piece.";
const REGIONS: &str =
    "mobilityRegionWhiteKing, mobilityRegionBlackCustomPiece1 and so on: the only squares that those pieces may go to";

#[derive(Deserialize)]
struct Setting {
    key: String,
    value: Value,
}

#[derive(Deserialize)]
struct Form {
    name: String,
    parent: String,
    settings: Vec<Setting>,
    unsupported: Vec<String>,
}

/// Valid rules that a model wrote. Whether they are the ones that were meant, the user must judge from `words`.
#[derive(Serialize, utoipa::ToSchema)]
pub struct Proposal {
    pub name: &'static str,
    /// The rule file.
    pub text: String,
    pub words: Vec<String>,
    /// What the model says that it left out, because the format cannot express it.
    pub unsupported: Vec<String>,
}

fn object(properties: Value) -> Value {
    let names: Vec<&String> = properties.as_object().into_iter().flatten().map(|property| property.0).collect();
    json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
}

/// Each key can take only values of its kind.
fn schema() -> Value {
    let matching = |pattern: &str| json!({ "type": "string", "pattern": format!("^{pattern}$") });
    let mut kinds: Vec<KeyKind> = Vec::new();
    for key in RULE_KEYS.iter() {
        if !kinds.contains(&key.kind) {
            kinds.push(key.kind);
        }
    }
    let setting = |&kind: &KeyKind| {
        let keys: Vec<&str> = RULE_KEYS.iter().filter(|key| key.kind == kind).map(|key| key.name).collect();
        let value = match kind {
            KeyKind::Choice(words) => json!({ "type": "string", "enum": words }),
            KeyKind::Number(low, high) => json!({ "type": "integer", "minimum": low, "maximum": high }),
            KeyKind::File => matching("[a-l]"),
            KeyKind::Letter => matching("[a-z-]"),
            KeyKind::Piece => matching("(-|[a-z]:([mcipgnefblrvsh]{0,6}[WFDNAHCZGKRBQ][1-9]?){1,8})"),
            KeyKind::PieceLetter => matching("[a-z*-]"),
            KeyKind::PieceLetters => matching("[a-z*-]{1,12}"),
            KeyKind::Pairs => matching("[a-z]:[a-z-]( [a-z]:[a-z-]){0,11}"),
            KeyKind::Amounts => matching("[a-z]:[0-9]{1,4}( [a-z]:[0-9]{1,4}){0,11}"),
            KeyKind::Names => matching("[a-z]:[a-z][a-z_]{1,15}( [a-z]:[a-z][a-z_]{1,15}){0,11}"),
            KeyKind::Squares => matching("(-|[a-l*]([1-9*]|10)( [a-l*]([1-9*]|10)){0,31})"),
            _ => matching("[a-zA-Z0-9/*+]{5,140}(\\[[a-zA-Z]{0,16}\\])? [wb] [A-La-lQq-]{1,16} - ([1-9][+][1-9] )?0 1"),
        };

        object(json!({ "key": { "type": "string", "enum": keys }, "value": value }))
    };
    object(json!({
        "name": matching("[a-z][a-z0-9-]{2,23}"),
        "parent": { "type": "string", "enum": PARENTS },
        "settings": { "type": "array", "maxItems": MAX_SETTINGS, "items": { "anyOf": kinds.iter().map(setting).collect::<Vec<_>>() } },
        "unsupported": { "type": "array", "maxItems": 5, "items": matching("[a-zA-Z0-9 ,.-]{1,120}") },
    }))
}

fn briefing() -> Vec<Value> {
    let parent = |variant: &'static Variant| {
        format!("{}: {}. It starts from {}\n", variant.name(), variant.summary(), Position::start(variant).fen())
    };
    let parents: String = PARENTS.iter().filter_map(|name| Variant::find(name).ok()).map(parent).collect();
    let keys: String = RULE_KEYS
        .iter()
        .filter(|key| !key.is_rare)
        .map(|key| format!("{} (in chess: {}): {}\n", key.name, key.default, key.description))
        .collect();
    let system = format!(
        "You write chess variants as JSON. Choose the nearest parent, a new name, and only the settings that differ from \
         the parent. A board has up to 12 files and 10 ranks; another size needs its own startFen and promotion \
         regions. A new piece needs a letter, a place in startFen, and usually one in promotionPieceTypes. Put each part \
         of the request that the settings cannot express into `unsupported`, and do not imitate it with another \
         rule.\n\n{BETZA}\n\nParents:\n{parents}\nKeys:\n{keys}{REGIONS}"
    );
    let setting = |key: &str, value: &str| json!({ "key": key, "value": value });
    let examples = [
        (
            "Crazyhouse, but pawns step only once and the queen may move twice",
            json!({
                "name": "slow-house", "parent": "crazyhouse", "settings": [setting("doubleStep", "false")], "unsupported": ["the queen may move twice"],
            }),
        ),
        (
            "Chess in which the knights may also step one square straight",
            json!({
                "name": "strong-knights", "parent": "chess", "unsupported": [],
                "settings": [
                    setting("customPiece1", "n:NW"), setting("promotionPieceTypesWhite", "nbrq"), setting("promotionPieceTypesBlack", "nbrq"),
                ],
            }),
        ),
        (
            "Chess in which stalemate loses and pawns promote only to knights",
            json!({
                "name": "knightly", "parent": "chess", "unsupported": [],
                "settings": [setting("stalemateValue", "loss"), setting("promotionPieceTypesWhite", "n"), setting("promotionPieceTypesBlack", "n")],
            }),
        ),
    ];
    let turns = examples
        .into_iter()
        .flat_map(|(request, answer)| [message("user", request), message("assistant", &answer.to_string())]);
    [message("system", &system)].into_iter().chain(turns).collect()
}

fn message(role: &str, content: &str) -> Value {
    json!({ "role": role, "content": content })
}

/// A server may not enforce the schema, so nothing in the reply is trusted to stay on its line.
fn checked(reply: &str, sentence: &str, model: &str) -> Result<Proposal> {
    let json = reply.trim().trim_start_matches("```json").trim_matches('`');
    ensure!(
        json.trim_start().starts_with('{'),
        "the reply is prose, and no JSON with rules: '{}'",
        text::excerpt(json)
    );
    let form: Form = serde_json::from_str(json)
        .map_err(|error| anyhow::anyhow!("that is not the JSON that was asked for: {error}"))?;
    let unsupported: Vec<String> = form.unsupported.iter().take(MAX_SETTINGS).map(|part| text::excerpt(part)).collect();
    let mut lines = vec![format!("# Written by the language model {model} from: {sentence}")];
    lines.extend(unsupported.iter().map(|part| format!("# Left out: {part}")));

    // Small models like to name a variant after its parent, which is not worth a repair.
    let is_taken = Variant::find(&form.name).is_ok() || RuleFile::parents().contains(&form.name.as_str());
    lines.push(format!("[{}{}:{}]", if is_taken { "my-" } else { "" }, form.name, form.parent));
    for Setting { key, value } in &form.settings {
        if !key.starts_with(|c: char| c.is_ascii_alphabetic()) {
            bail!("the key '{}' is not supported", text::excerpt(key));
        }
        lines.push(format!("{key} = {}", value.as_str().map_or(value.to_string(), String::from)));
    }

    let text: String = lines.iter().map(|line| text::one_line(line) + "\n").collect();
    let variant = RuleFile::parse("", &text).and_then(|file| file.variant(None));
    let variant = variant.map_err(|error| anyhow::anyhow!("{}", error.problem()))?;
    Ok(Proposal { name: variant.name(), words: variant.in_words(), text, unsupported })
}

/// Asks a model for the rules that a sentence describes. `note` hears of each repair and each wait.
pub fn propose(model: &Model, sentence: &str, note: &mut dyn FnMut(String)) -> Result<Proposal> {
    ensure!(
        (1..=MAX_SENTENCE_CHARS).contains(&sentence.trim().chars().count()),
        "describe the variant in 1 to {MAX_SENTENCE_CHARS} characters"
    );
    let mut messages = briefing();
    let schema = schema();
    messages.push(message("user", sentence));

    for repair in 0.. {
        let (reply, author) = model.reply(&messages, &schema, note)?;
        match checked(&reply, sentence, &author) {
            Ok(proposal) => return Ok(proposal),
            Err(error) if repair == REPAIRS => {
                bail!("the model's rules are still wrong after {REPAIRS} repairs: {error}")
            }
            Err(error) => {
                note(format!("the model's rules are refused, and it is asked to repair them: {error}"));
                let request =
                    format!("Those rules are refused: {error}. Answer again, with that mended, for: {sentence}");
                messages.extend([message("assistant", &reply), message("user", &request)]);
            }
        }
    }

    unreachable!("the last repair returns")
}
