//! Holds our shapes against the request types of the installed Python SDK, so that a new release shows what to add.

use std::process::Command;

use mcpform_core::shape::agent::MODELS;
use mcpform_core::shape::{Field, Need, Shape, agent, bedrock, resources, runs};
use serde_json::{Value, json};

fn sdk_type(name: &str) -> Value {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sdk_types.py");
    let output = Command::new("python3").args([script, name]).output().unwrap();
    assert!(output.status.success(), "run this through ./dev test: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// What the SDK's alternatives have at a place, and the shape lacks.
fn lacking(shape: &Shape, alternatives: &Value, at: &str) -> Vec<String> {
    alternatives.as_array().unwrap().iter().flat_map(|theirs| lacking_in(shape, theirs, at)).collect()
}

fn lacking_in(shape: &Shape, theirs: &Value, at: &str) -> Vec<String> {
    let (word, plain, fields) = (theirs["word"].as_str(), theirs["plain"].as_str(), theirs["fields"].as_object());
    let unless = |is_known: bool| if is_known { vec![] } else { vec![format!("{at}: {theirs}")] };
    match shape {
        Shape::Any => vec![],
        Shape::OrPath(inner) => lacking_in(inner, theirs, at),
        Shape::Either(text, object) => lacking_in(if fields.is_some() { object } else { text }, theirs, at),
        Shape::Bool => unless(plain == Some("bool")),
        Shape::Integer(..) => unless(plain == Some("int")),
        Shape::Word(words) => unless(word.is_some_and(|word| words.contains(&word))),
        // A built-in tool's `type` repeats its name, and a model's id is open.
        Shape::Text(..) => unless(
            matches!(plain, Some("str" | "datetime"))
                || word.is_some_and(|word| {
                    [MODELS, &agent::BUILT_IN_CONFIG.words(), &bedrock::MEMORY_CONFIG.words()].concat().contains(&word)
                }),
        ),
        Shape::List(item, ..) if theirs["items"].is_array() => lacking(item, &theirs["items"], &format!("{at}[]")),
        Shape::Pairs(_, _, value) if theirs["values"].is_array() => lacking(value, &theirs["values"], at),
        Shape::Open(_) if theirs["values"].is_array() => vec![],
        Shape::Object(ours) | Shape::Open(ours) if fields.is_some() => lacking_fields(ours, theirs, "", at),
        Shape::Tagged(tag, variants) if theirs["fields"][tag].is_array() => {
            let names = theirs["fields"][tag].as_array().unwrap().iter().map(|name| name["word"].as_str().unwrap());
            let of_variant = |name| match variants.iter().find(|(known, _)| *known == name) {
                Some((_, ours)) => lacking_fields(ours, theirs, tag, &format!("{at}({name})")),
                None => vec![format!("{at}.{tag}: {name}")],
            };
            names.flat_map(of_variant).collect()
        }
        _ => unless(false),
    }
}

fn lacking_fields(ours: &[Field], theirs: &Value, tag: &str, at: &str) -> Vec<String> {
    let of_field = |(key, alternatives): (&String, &Value)| {
        let Some(field) = ours.iter().find(|field| field.key == key) else { return vec![format!("{at}.{key}")] };
        let mut alternatives = alternatives.as_array().unwrap().clone();
        alternatives.retain(|one| field.need != Need::Nullable || one["plain"] != "NoneType");
        lacking(&field.shape, &alternatives.into(), &format!("{at}.{key}"))
    };
    theirs["fields"].as_object().unwrap().iter().filter(|(key, _)| *key != tag).flat_map(of_field).collect()
}

#[test]
fn the_sdk_has_no_key_type_or_value_that_our_shapes_lack() {
    let lacks: Vec<String> = [
        ("agent_create_params:AgentCreateParams", &agent::AGENT),
        ("deployment_create_params:DeploymentCreateParams", &runs::DEPLOYMENT),
        ("session_create_params:SessionCreateParams", &runs::SESSION),
        ("environment_create_params:EnvironmentCreateParams", &resources::ENVIRONMENT),
        ("vault_create_params:VaultCreateParams", &resources::VAULT),
        ("vaults.credential_create_params:CredentialCreateParams", &resources::CREDENTIAL),
        ("memory_store_create_params:MemoryStoreCreateParams", &resources::MEMORY_STORE),
        ("bedrock.bedrock_agent_create_params:BedrockAgentCreateParams", &bedrock::AGENT),
        ("bedrock.bedrock_session_create_params:BedrockSessionCreateParams", &bedrock::SESSION),
    ]
    .into_iter()
    .flat_map(|(name, shape)| lacking(shape, &sdk_type(name), name.split(':').next_back().unwrap()))
    .collect();
    assert!(lacks.is_empty(), "add these to crates/core/src/shape:\n{}", lacks.join("\n"));
}

#[test]
fn a_new_key_type_or_value_is_named() {
    let newer = json!([{ "fields": {
        "region": [{ "plain": "str" }],
        "name": [{ "plain": "int" }, { "plain": "NoneType" }],
        "scope": [{ "word": "account" }, { "word": "team" }],
        "config": [{ "fields": { "type": [{ "word": "edge" }] } }],
    } }]);
    assert_eq!(
        lacking(&resources::ENVIRONMENT, &newer, ""),
        [
            ".region", r#".name: {"plain":"int"}"#, r#".name: {"plain":"NoneType"}"#, r#".scope: {"word":"team"}"#,
            ".config.type: edge"
        ]
    );
}
