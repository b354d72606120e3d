//! Credentials and environments that are given beside a project. Each is read, and checked as the API would check it.

use std::sync::Arc;

use mcpform_yaml::{Document, Format, Path};

use super::{Analysis, Inputs};
use crate::connect::{Environment, Listing};
use crate::facts::Facts;
use crate::files::{FileId, NoFiles};
use crate::{Problem, ReadError, Severity, secrets};

fn errors(document: &Arc<Document>, now: i64) -> Vec<Problem> {
    let inputs = Inputs { facts: Facts { now, ..Facts::default() }, ..Inputs::default() };
    let findings = Analysis::of_file(document, &NoFiles, &inputs).findings;
    let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| Problem { fixes: Vec::new(), related: None, ..(*finding.problem).clone() }).collect()
}

/// The vaults, and what the API would refuse. `name` is for the vault that takes rows with no `vault_id`.
pub fn credentials(text: &str, file: &str, name: &str, now: i64) -> Result<(Listing, Vec<Problem>), ReadError> {
    let (file, mut faults) = (FileId::from(file), Vec::new());
    let mut listing = Listing::read(text, name, |line, payload| {
        let errors = errors(&Arc::new(Document::parse(payload.to_string(), Format::Json)), now).into_iter();
        faults.extend(errors.filter(|error| error.rule.id != secrets::RULE_ID).map(|error| error.on_line(&file, line)));
    })?;
    for row in listing.vaults.iter_mut().flat_map(|vault| &mut vault.credentials) {
        row.file = file.clone();
    }
    Ok((listing, faults))
}

/// Only the faults of its networking count, since it may be a retrieved one.
pub fn environment(file: &str, text: &str) -> Result<(Environment, Vec<Problem>), ReadError> {
    let document = Arc::new(Document::parse_named("", text));
    let faults = errors(&document, 0).into_iter().filter(|error| error.path.starts_with(&Path::of("config")));
    let lines = document.lines();
    let placed = faults.map(|fault| (lines.line(fault.location.span.start), fault));
    Ok((Environment::read(file, text)?, placed.map(|(line, fault)| fault.on_line(&file.into(), line)).collect()))
}
