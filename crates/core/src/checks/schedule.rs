//! A deployment's schedule.

use mcpform_yaml::Op;

use super::Check;
use crate::Rule;
use crate::kind::FileKind;
use crate::placeholders::is_templated;
use crate::text::{is_made_of, shown};

pub(super) const RULES: &[&Rule] = &[&SCHEDULE];

macro_rules! deployment_at {
    ($expression:literal) => {
        concat!(
            "---\nname: Digest\nagent: agent_01\nenvironment_id: env_01\nschedule: { type: cron, expression: \"",
            $expression,
            "\", timezone: UTC }\n---\nWrite the digest.\n"
        )
    };
}

static SCHEDULE: Rule = Rule {
    id: "schedule",
    explanation: "A schedule is five fields of POSIX cron, with no shortcut such as `@daily`, no seconds or year, and none of `L`, `W`, `#` and `?`. Its time zone is an IANA name such as `Europe/Berlin`, of which the area is checked and the city is not.",
    source: "Python SDK",
    file: "deployment.md",
    bad: deployment_at!("@daily"),
    good: deployment_at!("0 0 * * *"),
    ..Rule::ERROR
}.declared();

const SHORTCUTS: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

/// Each with its range, and the names that cron commonly takes for numbers.
const FIELDS: [(&str, u8, u8, &str); 5] = [
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day of the month", 1, 31, ""),
    ("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    ("day of the week", 0, 7, "sun mon tue wed thu fri sat"),
];

/// What the names in the IANA database start with, and the whole of those that have no area.
const AREAS: &[&str] = &[
    "Africa", "America", "Antarctica", "Arctic", "Asia", "Atlantic", "Australia", "Brazil", "Canada", "Chile", "Etc",
    "Europe", "Indian", "Mexico", "Pacific", "US",
];
const LONE_ZONES: &[&str] = &[
    "CET", "CST6CDT", "Cuba", "EET", "EST", "EST5EDT", "Egypt", "Eire", "GB", "GB-Eire", "GMT", "GMT+0", "GMT-0",
    "GMT0", "Greenwich", "HST", "Hongkong", "Iceland", "Iran", "Israel", "Jamaica", "Japan", "Kwajalein", "Libya",
    "MET", "MST", "MST7MDT", "NZ", "NZ-CHAT", "Navajo", "PRC", "PST8PDT", "Poland", "Portugal", "ROC", "ROK",
    "Singapore", "Turkey", "UCT", "UTC", "Universal", "W-SU", "WET", "Zulu",
];

fn is_zone(name: &str) -> bool {
    match name.split_once('/') {
        Some((area, place)) => AREAS.contains(&area) && !place.is_empty() && is_made_of(place, b"/_+-"),
        None => LONE_ZONES.contains(&name),
    }
}

fn fits(field: &str, (_, least, most, names): (&str, u8, u8, &str)) -> bool {
    let is_value = |value: &str| {
        value.parse().is_ok_and(|number| (least..=most).contains(&number))
            || names.split_whitespace().any(|name| name.eq_ignore_ascii_case(value))
    };
    field.split(',').all(|part| {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        step.parse::<u16>().is_ok_and(|step| step > 0) && (range == "*" || range.splitn(2, '-').all(is_value))
    })
}

pub(super) fn check(check: &mut Check<'_>) {
    let Some(schedule) = check.root_of(FileKind::Deployment).and_then(|root| root.get("schedule")) else { return };
    let given = |key| schedule.get(key).filter(|node| !node.text().is_empty() && !is_templated(node.text()));
    if let Some(node) = given("expression") {
        let fields: Vec<&str> = node.text().split_whitespace().collect();
        if fields.len() != FIELDS.len() {
            let problem = check.add(&SCHEDULE, node, format!("{} is not five fields", shown(node.text())));
            problem.help("The API takes minute, hour, day of the month, month and day of the week, and no shortcuts.");
            if let Some((_, long)) = SHORTCUTS.iter().find(|(name, _)| *name == node.text()) {
                problem.choice(format!("Write `{long}`"), Op::Set(node.path(), (*long).into()));
            }
        } else if let Some((field, (name, least, most, _))) =
            fields.iter().zip(FIELDS).find(|(field, rule)| !fits(field, *rule))
        {
            check
                .add(&SCHEDULE, node, format!("{} cannot be the {name}", shown(field)))
                .help(format!("The API takes {least} to {most}, with `*`, lists, ranges and steps."));
        }
    }
    if let Some(zone) = given("timezone").filter(|zone| !is_zone(zone.text())) {
        check
            .add(&SCHEDULE, zone, format!("{} is not the name of a time zone", shown(zone.text())))
            .help("The API takes an IANA name, such as `Europe/Paris` or `UTC`.");
    }
}
