//! Random projects and random changes to them, against a model of access that shares no code with the product.

use std::collections::BTreeMap;

use mcpform_core::Inputs;
use mcpform_core::diff::Direction;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const GENES: usize = 160;
const TOOLS: [&str; 3] = ["a", "b", "later"];
const POLICIES: [&str; 3] = ["always_ask", "auto", "always_allow"];
const LEVELS: [&str; 4] = ["off", "ask", "auto", "allow"];
const PROBES: [&str; 5] = ["a.com", "x.a.com", "y.a.com", "b.com", "elsewhere.org"];

/// Numbers that are read off in turn. Every choice takes one, so that a change of one changes one choice.
struct Genes<'a>(std::slice::Iter<'a, u8>);

impl Genes<'_> {
    fn below(&mut self, count: usize) -> usize {
        *self.0.next().unwrap() as usize % count
    }

    fn some<T: Copy>(&mut self, all: &[T]) -> Vec<T> {
        let bits = self.below(1 << all.len());
        all.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1).map(|(_, one)| *one).collect()
    }

    fn settings(&mut self) -> Value {
        let (enabled, policy) = (self.below(3), self.below(4));
        let (mut settings, policy) = (json!({}), POLICIES.get(policy).map(|policy| json!({ "type": policy })));
        let both = [("enabled", [json!(true), json!(false)].get(enabled).cloned()), ("permission_policy", policy)];
        both.into_iter().filter_map(|(key, value)| Some((key, value?))).for_each(|(key, value)| settings[key] = value);
        settings
    }

    fn toolset(&mut self, mut toolset: Value, tools: &[&str]) -> Value {
        toolset["default_config"] = self.settings();
        let entry = |name: &&str| {
            let mut entry = self.settings();
            entry["name"] = json!(name);
            entry
        };
        toolset["configs"] = tools.iter().map(entry).collect();
        toolset
    }
}

fn level(toolset: &Value, tool: &str, fallback: &str) -> usize {
    let entry =
        toolset["configs"].as_array().unwrap().iter().find(|entry| entry["name"] == tool).unwrap_or(&Value::Null);
    let setting = |key: &str| entry.get(key).or(toolset["default_config"].get(key));
    let policy = setting("permission_policy").map_or(fallback, |policy| policy["type"].as_str().unwrap());
    if setting("enabled") == Some(&json!(false)) {
        0
    } else {
        1 + POLICIES.iter().position(|known| *known == policy).unwrap()
    }
}

#[derive(Default)]
struct World {
    tree: Tree,
    /// Each thing that somebody may do, and how freely.
    access: BTreeMap<String, usize>,
}

impl World {
    fn grant(&mut self, what: String, level: usize) {
        let known = self.access.entry(what).or_default();
        *known = level.max(*known);
    }

    fn write(&mut self, path: &str, value: &Value) {
        let yaml = serde_yaml::to_string(value).unwrap();
        let text = match path.rsplit('.').next() {
            Some("json") => value.to_string(),
            Some("md") => format!("---\n{yaml}---\n"),
            _ => yaml,
        };
        self.tree.write(path, &text);
    }

    /// `genes` decide the access, and `style` only how it is written.
    fn of(genes: &[u8], style: &[u8]) -> Self {
        let (mut world, genes, style) = (Self::default(), &mut Genes(genes.iter()), &mut Genes(style.iter()));
        let mut place = |folder: &str, stem: String| {
            let (team, suffix) = (["a", "b"][style.below(2)], ["", "-v2"][style.below(2)]);
            format!("{team}/{folder}/{stem}{suffix}.{}", ["yaml", "json", "md"][style.below(3)])
        };
        let agents: Vec<String> = (0..3).map(|n| place("agents", format!("bot{n}"))).collect();
        let environments: Vec<String> = (0..2).map(|n| place("environments", format!("env{n}"))).collect();
        let deployments: Vec<String> = (0..2).map(|n| place("deployments", format!("job{n}"))).collect();
        let exists: Vec<bool> = agents.iter().map(|_| genes.below(6) > 0).collect();
        let lock: Value = (0..3)
            .filter(|n| exists[*n])
            .map(|n| (agents[n].clone(), json!({ "kind": "agent", "id": format!("agent_{n}") })))
            .collect();
        world.write("claude-lock.json", &json!({ "version": 1, "resources": lock }));
        let name_of = |n: usize, style: &mut Genes| {
            [format!("../../{}", agents[n]), format!("agent_{n}")][style.below(2)].clone()
        };
        let shared = genes.toolset(json!({ "type": "mcp_toolset", "mcp_server_name": "s0" }), &TOOLS[..2]);
        let shared_path = ["shared/read.yaml", "common/tools.json"][style.below(2)];
        world.write(shared_path, &shared);
        let mildness = genes.below(3);
        for (n, path) in agents.iter().enumerate() {
            let (mut own, mut servers, mut tools) = (Self::default(), Vec::new(), Vec::new());
            for slot in 0..2 {
                let (url, kind) = (genes.below(3), genes.below(3));
                let is_shared = slot == 0 && kind == 1;
                let name = if is_shared { "s0".to_owned() } else { format!("{}{slot}", ["s", "t"][style.below(2)]) };
                let toolset = genes.toolset(json!({ "type": "mcp_toolset", "mcp_server_name": name }), &TOOLS[..2]);
                let toolset = if is_shared { shared.clone() } else { toolset };
                let spellings = [
                    format!("https://h{url}.com/mcp"),
                    format!("https://H{url}.com:443/mcp/"),
                    format!("${{URL{url}}}"),
                ];
                if kind > 0 {
                    for tool in &TOOLS {
                        own.grant(format!("{n} {url} {tool}"), level(&toolset, tool, "always_ask"));
                    }
                    servers.push(json!({ "type": "url", "name": name, "url": spellings[style.below(3)] }));
                    tools.push(if is_shared && style.below(3) > 0 {
                        json!(format!("../../{shared_path}"))
                    } else {
                        toolset
                    });
                }
            }
            let mut built_in = genes.toolset(json!({ "type": "agent_toolset_20260401" }), &["bash", "web_fetch"]);
            let (domains, is_allowlist) = (genes.some(&["a.com", "x.a.com", "b.com"]), genes.below(2) == 0);
            if !domains.is_empty() {
                built_in["configs"][1][if is_allowlist { "allowed_domains" } else { "blocked_domains" }] =
                    json!(domains);
            }
            for tool in &["bash", "read"] {
                own.grant(format!("{n} {tool}"), level(&built_in, tool, "always_allow"));
            }
            for probe in PROBES {
                let is_listed = domains.iter().any(|domain| probe == *domain || probe.ends_with(&format!(".{domain}")));
                let is_open = domains.is_empty() || is_listed == is_allowlist;
                own.grant(
                    format!("{n} fetch {probe}"),
                    level(&built_in, "web_fetch", "always_allow") * usize::from(is_open),
                );
            }
            tools.push(built_in);
            if style.below(2) == 0 {
                servers.reverse();
                tools.reverse();
            }
            let mut agent = json!({ "name": format!("Bot {n}"), "model": "claude-opus-5", "system": format!("Be {n}."), "mcp_servers": servers, "tools": tools });
            let skills = genes.some(&["skill_1", "skill_2"]);
            for skill in &skills {
                own.grant(format!("{n} {skill}"), 1);
            }
            agent["skills"] = skills
                .iter()
                .map(|id| [json!(id), json!({ "type": "custom", "skill_id": id })][style.below(2)].clone())
                .collect();
            if let role @ 1.. = genes.below(3) {
                agent["execution_identity"] =
                    json!({ "type": "aws_role", "role_arn": format!("arn:aws:iam::1:role/{role}") });
                own.grant(format!("{n} role {role}"), 1);
            }
            let delegates: Vec<usize> =
                genes.some(&[1, 2]).into_iter().filter(|other| n == 0 && exists[*other]).collect();
            if !delegates.is_empty() {
                for other in &delegates {
                    own.grant(format!("{n} delegates {other}"), 1);
                }
                agent["multiagent"] = json!({ "type": "coordinator", "agents": delegates.iter().map(|other| name_of(*other, style)).collect::<Vec<_>>() });
            }
            if exists[n] {
                world.write(path, &agent);
                world.access.extend(own.access);
            }
        }
        let mut admitted = Vec::new();
        for (n, path) in environments.iter().enumerate() {
            let (is_open, hosts, has_servers) =
                (genes.below(4) == 0, genes.some(&["*.a.com", "x.a.com", "b.com"]), genes.below(2) == 0);
            let limited = json!({ "type": "limited", "allowed_hosts": hosts, "allow_mcp_servers": has_servers });
            let networking = if is_open { json!({ "type": "unrestricted" }) } else { limited };
            world.write(
                path,
                &json!({ "name": format!("Env {n}"), "config": { "type": "cloud", "networking": networking } }),
            );
            let admits = |probe: &&str| {
                is_open || hosts.iter().any(|host| host == probe || (*host == "*.a.com" && probe.ends_with(".a.com")))
            };
            admitted.push(
                PROBES
                    .into_iter()
                    .filter(admits)
                    .chain((is_open || has_servers).then_some("servers"))
                    .collect::<Vec<_>>(),
            );
            admitted[n].iter().for_each(|host| world.grant(format!("env{n} {host}"), 1));
        }
        for (n, path) in deployments.iter().enumerate() {
            let (agent, environment, vaults) = (genes.below(4), genes.below(2), genes.some(&["vlt_1", "vlt_2"]));
            if exists.get(agent) == Some(&true) {
                let (name, environment_id) = (format!("Job {n}"), format!("../../{}", environments[environment]));
                let events = json!([{ "type": "user.message", "content": [{ "type": "text", "text": name }] }]);
                world.write(path, &json!({ "name": name, "agent": name_of(agent, style), "environment_id": environment_id, "vault_ids": vaults, "initial_events": events }));
                world.grant(format!("job{n} runs {agent}"), 1);
                vaults.iter().chain(&admitted[environment]).for_each(|what| world.grant(format!("job{n} {what}"), 1));
            }
        }
        let (writes, destructive, hosts) = (genes.below(4), genes.below(4), genes.some(&["a.com", "b.com"]));
        world.access.extend([
            ("writes".into(), writes),
            ("destructive".into(), destructive.min(writes)),
            ("rule".into(), mildness),
        ]);
        for host in &hosts {
            world.grant(format!("policy {host}"), 1);
        }
        let vars: String = (0..3).map(|url| format!("vars.URL{url} = 'https://h{url}.com/mcp'\n")).collect();
        let (rule, [writes, destructive]) =
            (["error", "warning", "off"][mildness], [writes, destructive].map(|level| LEVELS[level]));
        let policy = format!("[policy]\nhosts = {hosts:?}\nwrites = '{writes}'\ndestructive = '{destructive}'\n");
        world.tree.write("mcpform.toml", &format!("[rules]\nno-tools = '{rule}'\n[stages.prod]\n{vars}{policy}"));
        world
    }

    fn exceeds(&self, other: &Self) -> bool {
        self.access.iter().any(|(what, level)| level > other.access.get(what).unwrap_or(&0))
    }
}

fn genes() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), GENES)
}

#[test]
fn a_gain_is_reported_exactly_when_the_model_has_one() {
    let mutations = prop::collection::vec((0..GENES, any::<u8>()), 0..6);
    let verdicts = std::cell::RefCell::new([0; 3]);
    let run = proptest::test_runner::TestRunner::new(seeded(1_500)).run(
        &(genes(), mutations, genes(), prop::option::of(genes())),
        |(genes, mutations, style, restyled)| {
            let mut mutated = genes.clone();
            for (at, value) in &mutations {
                mutated[*at] = *value;
            }
            let (old, new) = (World::of(&genes, &style), World::of(&mutated, restyled.as_ref().unwrap_or(&style)));
            let review = old.tree.review(&new.tree, &Inputs::default());
            let told = || {
                review
                    .differences
                    .iter()
                    .map(|one| format!("{:?} {} {}\n", one.direction, one.path, one.text))
                    .collect::<String>()
            };
            prop_assert_eq!(review.widens(), new.exceeds(&old), "{}", told());
            let is_equal = !new.exceeds(&old) && !old.exceeds(&new);
            prop_assert!(
                !is_equal || review.differences.iter().all(|one| one.direction == Direction::Other),
                "{}",
                told()
            );
            verdicts.borrow_mut()[if is_equal { 0 } else { 1 + usize::from(review.widens()) }] += 1;
            Ok(())
        },
    );
    run.unwrap_or_else(|error| panic!("{}", error.to_string().split("minimal failing input").next().unwrap()));
    assert!(verdicts.borrow().iter().all(|count| *count > 150), "{verdicts:?}");
}
