//! Parameters in the formats of other tuners: reading them, and writing the best values back.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use assay_common::{files, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::parameters::{Parameter, ParameterConfig, Type};
use crate::settings::SettingError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Listing {
    /// Our own `[[parameters]]`.
    #[default]
    Toml,
    /// `name, int, value, min, max, c_end, r_end`
    Openbench,
    /// The same without the type.
    Fishtest,
    /// JSON: for each name its `value`, `min_value`, `max_value` and `step`.
    WeatherFactory,
}

#[derive(Deserialize)]
struct WeatherFactoryEntry {
    value: f64,
    min_value: f64,
    max_value: f64,
    step: Option<f64>,
}

fn read_line(line: &str) -> Result<(Listing, ParameterConfig)> {
    let fields: Vec<&str> =
        line.trim_end_matches([',', ' ', '\t']).split(',').map(|field| field.trim().trim_matches('"').trim()).collect();
    let (listing, kind, numbers) = match fields[..] {
        [_, kind, _, _, _, _, _] if kind.eq_ignore_ascii_case("int") => {
            (Listing::Openbench, Some(Type::Int), &fields[2..])
        }
        [_, kind, _, _, _, _, _] if kind.eq_ignore_ascii_case("float") => {
            (Listing::Openbench, Some(Type::Float), &fields[2..])
        }
        [_, _, _, _, _, _] => (Listing::Fishtest, None, &fields[1..]),
        _ => bail!("expected `name, int or float, value, min, max, c_end, r_end`, or the same without the type"),
    };

    let number = |field: &&str| field.parse().ok().with_context(|| format!("'{}' is no number", text::excerpt(field)));
    let numbers: Vec<f64> = numbers.iter().map(number).collect::<Result<_>>()?;
    let mut config = ParameterConfig::named(fields[0].into());
    config.kind = kind;
    [config.start, config.min, config.max, config.c_end, config.r_end] =
        std::array::from_fn(|index| Some(numbers[index]));
    Ok((listing, config))
}

fn read_json(source: &str) -> Result<Vec<ParameterConfig>> {
    let entry = |(name, value): (String, Value)| {
        let entry: WeatherFactoryEntry = serde_json::from_value(value).with_context(|| text::excerpt(&name))?;
        let mut config = ParameterConfig::named(name);
        [config.start, config.min, config.max] = [entry.value, entry.min_value, entry.max_value].map(Some);
        config.step = entry.step;
        Ok(config)
    };
    serde_json::from_str::<Map<String, Value>>(source)?.into_iter().map(entry).collect()
}

pub(super) fn read(path: &Path) -> Result<(Listing, Vec<ParameterConfig>)> {
    let source = files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut listing = Listing::WeatherFactory;
    let mut configs = Vec::new();

    if source.trim_start().starts_with('{') {
        configs = read_json(&source).with_context(|| format!("cannot read {}", path.display()))?;
    } else {
        for (line, number) in source.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim).zip(1..) {
            if line.trim_matches([',', ' ']).is_empty() || line.starts_with('#') || line.starts_with("//") {
                continue;
            }
            let (format, config) = read_line(line).map_err(|error| SettingError::InFile {
                path: path.into(),
                line: number,
                problem: error.to_string(),
                quoted: text::excerpt(line),
            })?;
            listing = format;
            configs.push(config);
        }
    }

    ensure!(!configs.is_empty(), "{} has no parameters", path.display());
    Ok((listing, configs))
}

impl Parameter {
    /// A value as JSON: without a fraction if the parameter has none.
    pub fn json(&self, value: f64) -> Value {
        if self.dimension.is_whole { json!(value.round() as i64) } else { json!(value) }
    }
}

impl Listing {
    pub fn name(self) -> &'static str {
        match self {
            Listing::Toml => "a config",
            Listing::Openbench => "OpenBench",
            Listing::Fishtest => "fishtest",
            Listing::WeatherFactory => "weather-factory",
        }
    }

    /// The parameters in this format, with these values as their start.
    pub fn write(self, parameters: &[Parameter], values: &[f64]) -> Result<String> {
        let all = parameters.iter().zip(values.iter().copied());
        let line = |(parameter, value): (&Parameter, f64)| {
            let Parameter { name, dimension, step } = parameter;
            let numbers =
                [value, dimension.min, dimension.max, step.c_end, step.r_end].map(|number| number.to_string());
            match self {
                Listing::Fishtest => format!("{name},{}\n", numbers.join(",")),
                _ => format!("{name}, {}, {}\n", if dimension.is_whole { "int" } else { "float" }, numbers.join(", ")),
            }
        };
        let entry = |(parameter, value): (&Parameter, f64)| {
            let [value, min, max] =
                [value, parameter.dimension.min, parameter.dimension.max].map(|number| parameter.json(number));
            let step = parameter.step.c_first.unwrap_or(parameter.step.c_end);
            let step = if step.fract() == 0.0 { parameter.json(step) } else { json!(step) };
            (parameter.name.clone(), json!({ "value": value, "min_value": min, "max_value": max, "step": step }))
        };
        let row = |(parameter, value): (&Parameter, f64)| {
            let dimension = &parameter.dimension;
            let name = toml::Value::from(parameter.name.as_str());
            let kind = if dimension.is_whole { ", type = \"int\"" } else { "" };
            let scale = if dimension.is_logarithmic { ", scale = \"log\"" } else { "" };
            let [value, min, max] = [value, dimension.min, dimension.max].map(|number| parameter.json(number));
            format!("  {{ option = {name}, start = {value}, min = {min}, max = {max}{kind}{scale} }},\n")
        };

        Ok(match self {
            Listing::Toml => format!("parameters = [\n{}]\n", all.map(row).collect::<String>()),
            Listing::Openbench | Listing::Fishtest => all.map(line).collect(),
            Listing::WeatherFactory => serde_json::to_string_pretty(&all.map(entry).collect::<Map<_, _>>())? + "\n",
        })
    }
}
