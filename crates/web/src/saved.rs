//! The variants that were made in the browser, a rule file each.

use std::path::PathBuf;

use assay_common::{files, text};
use assay_rules::{RuleFile, Variant};
use axum::Json;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::catalogue::VARIANTS;
use crate::error::{Address, Answer, ApiError, Body, Id};
use crate::folders::inside;
use crate::lanes::Lane;
use crate::trash::Deleted;
use crate::{Lab, Shared, rules};

const MAX_SAVED: usize = 200;

impl Lab {
    /// The file that is named after a variant, if there is one.
    pub(crate) fn saved_file(&self, name: &str) -> Option<PathBuf> {
        let is_one_name = !name.contains(['/', '\\']);
        inside(&self.settings.runs, &format!("{VARIANTS}/{name}.ini")).filter(|path| is_one_name && path.is_file())
    }

    /// The variant that another's section inherits from.
    pub(crate) fn parent_of(&self, variant: &'static Variant) -> Option<&'static Variant> {
        let saved = self.saved_file(variant.name()).and_then(|path| RuleFile::load(&path).ok());
        saved.as_ref().or(self.settings.rule_file.as_ref())?.parent_of(variant)
    }

    /// Fails if saving a file would change what a listed name means. `replaced` are the variants of the file that it
    /// takes the place of.
    fn check_names(&self, file: &RuleFile, own: &Variant, replaced: &[&Variant]) -> Answer<()> {
        let mut listed = self.variants();
        listed.retain(|variant| !replaced.contains(variant));

        for variant in file.playable() {
            // One that was saved under a name of the library can still be revised.
            let of_library = Variant::find(variant.name()).ok().filter(|_| variant != own);
            let is_other = |other: &Variant| other != variant && other.is_called(variant.name());
            if listed.iter().copied().chain(of_library).any(is_other) {
                let problem = format!("there are other rules called {}; choose another name", variant.name());
                return Err(ApiError::field("text", problem).with_conflict());
            }
        }
        Ok(())
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Saving {
    /// A rule file. Its last section is the one meant.
    text: String,
    /// It has no effect here.
    #[expect(dead_code, reason = "the body of a playtest is taken too")]
    games: Option<u32>,
    /// Revise the saved variant of that name. Its old file goes to the trash.
    #[serde(default)]
    replace: bool,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Saved {
    name: &'static str,
}

/// Save a variant, so that it can be named.
#[utoipa::path(
    post,
    path = "/api/variants",
    request_body = Saving,
    responses((status = 200, description = "Done", body = Saved))
)]
pub(crate) async fn save(State(lab): Shared, Body(saving): Body<Saving>) -> Answer<Json<Saved>> {
    lab.work(Lane::Desk, move |lab| {
        let (file, variant) = rules::read(&saving.text)?;
        let saved = Json(Saved { name: variant.name() });
        let old = lab.saved_file(variant.name());
        let old_text = old.as_ref().and_then(|path| files::read_file(path).ok());
        if old_text.as_ref() == Some(&saving.text) {
            return Ok(saved);
        } else if old.is_none() && Variant::names().any(|name| variant.is_called(name)) {
            let problem = format!("the library has a variant called {}; choose another name", variant.name());
            return Err(ApiError::field("text", problem).with_conflict());
        }

        // A change of comments or of layout loses nothing, and needs no leave.
        let old_variants = old.as_ref().and_then(|path| RuleFile::load(path).ok()).map(|file| file.playable());
        let replaces = saving.replace || old_variants.as_ref().is_some_and(|old| *old == file.playable());
        lab.check_names(&file, variant, &old_variants.filter(|_| replaces).unwrap_or_default())?;
        match old {
            Some(path) if replaces => drop(lab.trash.put(&path)?),
            Some(_) => {
                return Err(ApiError::field("text", "a saved file has this name; choose another").with_conflict());
            }
            None if lab.variants().len() >= Variant::all().len() + MAX_SAVED => {
                return Err(ApiError::busy(format!("the lab keeps {MAX_SAVED} variants")));
            }
            None => {}
        }

        let folder = lab.settings.runs.join(VARIANTS);
        std::fs::create_dir_all(&folder)?;
        files::write_file(&folder.join(format!("{}.ini", variant.name())), &saving.text)?;
        Ok(saved)
    })
    .await
}

/// Move a saved variant to the trash. Runs keep their own copy of its rules.
#[utoipa::path(
    post,
    path = "/api/variants/{name}/delete",
    params(("name" = String, Path)),
    responses((status = 200, description = "Done", body = Deleted))
)]
pub(crate) async fn delete(State(lab): Shared, Address(Path(name)): Id) -> Answer<Json<Deleted>> {
    lab.work(Lane::Desk, move |lab| {
        let missing = || ApiError::missing(format!("saved variant '{}'", text::excerpt(&name)));
        lab.trash.put(&lab.saved_file(&name).ok_or_else(missing)?).map(Json)
    })
    .await
}
