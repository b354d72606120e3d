use mcpform_core::{Analysis, Inputs, Severity};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const URL: &str = "https://mcp.example.com/mcp";
const LIST: &str = r#"{"tools": [{"name": "search", "annotations": {"readOnlyHint": true}},
    {"name": "post", "annotations": {"destructiveHint": false}}, {"name": "wipe", "annotations": {"destructiveHint": true}}, {"name": "vague"}]}"#;

fn allowlist(tools: &[(&str, &str)]) -> String {
    let entry = |(name, policy): &(&str, &str)| {
        format!("      - {{ name: {name}, enabled: true, permission_policy: {{ type: {policy} }} }}\n")
    };
    format!("    default_config: {{ enabled: false }}\n    configs:\n{}", tools.iter().map(entry).collect::<String>())
}

fn analyze(settings: &str, files: &[(&str, &str)], inputs: &Inputs) -> Analysis {
    Tree::of(&[&[("mcpform.toml", settings)], files].concat()).analyze(inputs)
}

/// The policy's problems, and those of the settings, as `path:line rule`.
fn breaks_in(settings: &str, files: &[(&str, &str)], inputs: &Inputs) -> Vec<String> {
    let analysis = analyze(settings, files, inputs);
    let is_wanted = |id: &str| id.starts_with("policy-") || ["settings", "unused-exception"].contains(&id);
    let line = |finding: &mcpform_core::Finding| {
        let lines = analysis.project.files[&finding.location.file].reading.document.lines();
        assert_eq!(finding.severity, finding.rule.severity);
        format!("{}:{} {}", &*finding.location.file, lines.line(finding.location.span.start), finding.rule.id)
    };
    analysis.findings.iter().filter(|finding| is_wanted(finding.rule.id)).map(line).collect()
}

fn breaks(settings: &str, agent: &str) -> Vec<String> {
    breaks_in(settings, &[("agents/a.yaml", agent)], &with_tool_list(LIST))
}

#[test]
fn each_tool_is_held_to_the_limit_of_its_hint() {
    let tools = ["search", "post", "wipe", "vague", "unlisted"].map(|tool| (tool, "always_allow"));
    let lines = |policy: &str| {
        let found = breaks(&format!("[policy]\n{policy}\n"), &agent(URL, &allowlist(&tools)));
        found.iter().map(|found| found[14..16].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(lines("writes = 'auto'"), ["13", "14", "15", "16"]);
    assert_eq!(lines("destructive = 'off'"), ["14", "15", "16"]);
    assert_eq!(lines("new-tools = 'off'\nwrites = 'allow'"), [""; 0]);
}

#[test]
fn taking_a_tool_list_away_never_lets_an_agent_pass() {
    let (policy, asks) = ("[policy]\nnew-tools = 'ask'\ndestructive = 'off'\n", agent(URL, ""));
    assert_eq!(breaks(policy, &asks), ["agents/a.yaml:9 policy-level"]);
    let partial =
        with_tool_list(r#"{"tools": [{"name": "search", "annotations": {"readOnlyHint": true}}], "nextCursor": "2"}"#);
    for inputs in [Inputs::default(), partial] {
        let findings = analyze(policy, &[("agents/a.yaml", &asks)], &inputs).findings;
        assert!(
            findings.iter().any(|found| found.rule.id == "policy-level" && found.help.contains("mcpform tools sync"))
        );
    }
    let harmless = agent(URL, "    configs: [{ name: wipe, enabled: false }, { name: vague, enabled: false }]\n");
    assert_eq!(breaks(policy, &harmless), [""; 0]);
    assert_eq!(breaks("[policy]\ndestructive = 'off'\n", &harmless), ["agents/a.yaml:9 policy-level"]);
}

#[test]
fn a_host_passes_only_if_it_is_read_and_listed() {
    let policy = "[policy]\nhosts = ['API.other.org', '*.example.com']\n[stages.s]\nvars = { GOOD = 'https://a.example.com', BAD = 'https://a.net' }\n";
    for url in [URL, "https://API.other.org:8443/x", "${GOOD}/x", "https://a.example.com/${UNSET}"] {
        assert_eq!(breaks(policy, &agent(url, "")), [""; 0], "{url}");
    }
    for url in [
        "https://example.com",
        "https://notexample.com",
        "https://a.example.com.evil.net",
        "https://a.example.com@evil.net",
        "https://a.example.com\\@evil.net",
        "https://evil.net/a.example.com",
        "https://a.example.com${UNSET}",
        "${BAD}",
        "${UNSET}",
        "[a]",
        "https://a.example.com\n    url: https://a.example.com",
    ] {
        assert_eq!(breaks(policy, &agent(url, "")), ["agents/a.yaml:6 policy-host"], "{url}");
    }
}

#[test]
fn what_cannot_be_read_breaks_the_policy_until_it_is_excepted() {
    let policy = "[policy]\nhosts = ['*.example.com']\nwrites = 'ask'\nbuilt-in = { bash = 'ask' }\n";
    for (text, rule, written) in [
        (agent(URL, "    default_config: { permission_policy: { type: '${P}' } }\n"), "level", ""),
        (agent(URL, "    configs: '${C}'\n"), "level", ""),
        (
            format!("{HEAD}tools: [{{ type: agent_toolset_20260401, default_config: {{ enabled: '${{E}}' }} }}]\n"),
            "level",
            "",
        ),
        (format!("{HEAD}tools: [{{ type: next_toolset }}]\n"), "level", ""),
        (format!("{HEAD}tools: [../../outside.yaml]\n"), "level", "../../outside.yaml"),
        (format!("{HEAD}mcp_servers: '${{S}}'\n"), "host", "${S}"),
        (format!("{HEAD}tools: [{{ type: mcp_toolset, mcp_server_name: x }}]\n"), "host", "x"),
        (format!("{HEAD}multiagent: {{ type: coordinator, agents: [agent_9] }}\n"), "level", "agent_9"),
    ] {
        let found = breaks(policy, &text);
        assert!(found.len() == 1 && found[0].ends_with(rule), "{found:?}\n{text}");
        let excepted = format!("{policy}[[policy.exceptions]]\nunread = '{written}'\nreason = 'Known'\n");
        assert_eq!(breaks(&excepted, &text).is_empty(), !written.is_empty(), "{text}");
    }
}

#[test]
fn no_comment_skip_or_rule_entry_silences_it() {
    let text = agent("https://a.net # mcpform: ignore policy-host", &allowlist(&[("wipe", "auto")]))
        .replace("tools:", "# mcpform: ignore policy-level\ntools:");
    let settings = "skip = ['tools', 'mcp_servers']\n[rules]\npolicy-host = 'note'\npolicy-level = 'off'\n[policy]\nhosts = []\nwrites = 'ask'\n";
    let expected = ["agents/a.yaml:6 policy-host", "agents/a.yaml:13 policy-level"];
    assert_eq!(
        breaks(settings, &text),
        [&expected[..], &["mcpform.toml:3 unused-exception", "mcpform.toml:4 unused-exception"]].concat()
    );
}

#[test]
fn an_exception_excuses_only_what_it_names() {
    let text = agent("https://a.net", &format!("{}  - type: agent_toolset_20260401\n", allowlist(&[("wipe", "auto")])));
    let left = |exception: &str| {
        let policy =
            "[policy]\nhosts = []\nwrites = 'ask'\nbuilt-in.bash = 'off'\n[[policy.exceptions]]\nreason = 'R'\n";
        let found = breaks(&format!("{policy}{exception}\n"), &text);
        found.iter().map(|found| found.split([':', ' ']).nth(1).unwrap()).collect::<Vec<_>>().join(" ")
    };
    // The host is on line 6, the tool on 12 and bash on 13. The exception is on line 5 of its file.
    for (exception, lines) in [
        ("server = 'docs'", "6 13"),
        ("server = 'https://A.net/'\ntools = ['wipe']\nagents = ['agents']", "6 13"),
        ("server = 'built-in'\nagents = ['./agents/*.yaml']", "6 12"),
        ("host = 'a.net'", "12 13"),
        ("host = 'a.net'\ntools = ['wipe']", "13"),
        ("server = 'docs'\ntools = ['post']", "6 12 13 5"),
        ("server = 'docs'\nagents = ['agents/b.yaml']", "6 12 13 5"),
        ("server = 'docs'\nagents = []", "6 12 13 5"),
    ] {
        assert_eq!(left(exception), lines, "{exception}");
    }
}

#[test]
fn a_shared_toolset_breaks_once_for_the_agents_that_have_no_exception() {
    let including = format!("{HEAD}mcp_servers: [{{ type: url, name: docs, url: {URL} }}]\ntools: [../shared.yaml]\n");
    let toolset = "type: mcp_toolset\nmcp_server_name: docs\n";
    let files = [("agents/a.yaml", including.as_str()), ("agents/b.yaml", &including), ("shared.yaml", toolset)];
    let of = |settings: &str| {
        let findings = analyze(settings, &files, &Inputs::default()).findings;
        let mut errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
        errors.next().filter(|_| errors.next().is_none()).unwrap()
    };
    let policy = "[policy]\nnew-tools = 'off'\n";
    let fixed = of(policy).fixes[0].change.apply(&parse(toolset)).unwrap().document;
    assert_eq!(fixed.text(), format!("{toolset}default_config:\n  enabled: false\n"));
    let partly =
        of(&format!("{policy}[[policy.exceptions]]\nagents = ['agents/a.yaml']\nserver = 'docs'\nreason = 'R'\n"));
    assert_eq!(
        (&*partly.location.file, &partly.agents[..], partly.fixes.len()),
        ("shared.yaml", &["agents/b.yaml".into()][..], 0)
    );
}

#[test]
fn one_stage_does_not_judge_the_values_or_exceptions_of_another() {
    let settings = "[stages.a]\ndeployments = ['deployments/a.md']\nvars.U = 'https://a.net'\n[stages.b]\ndeployments = []\n\
        [policy]\nhosts = []\n[[policy.exceptions]]\nhost = 'a.net'\nreason = 'R'\n";
    let files =
        [("agents/a.yaml", &*agent("${U}", "")), ("deployments/a.md", &deployment("../agents/a.yaml", "env_1", ""))];
    let mut inputs = Inputs::default();
    assert_eq!(breaks_in(settings, &files, &inputs), [""; 0]);
    inputs.settings.stage = Some("b".into());
    assert_eq!(breaks_in(settings, &files, &inputs), [""; 0]);
}

#[test]
fn a_mistake_in_the_policy_is_one_error_at_its_line() {
    for (policy, line) in [
        ("write = 'ask'", 2),
        ("writes = 'always_ask'", 2),
        ("hosts = 'a.net'", 2),
        ("hosts = ['https://a.net']", 2),
        ("hosts = ['*']", 2),
        ("built-in = { bsh = 'off' }", 2),
        ("[policy.exceptions]\nserver = 'a'", 2),
        ("[[policy.exceptions]]\nserver = 'a'", 2),
        ("[[policy.exceptions]]\nserver = 'a'\nreason = ' '", 2),
        ("[[policy.exceptions]]\nreason = 'R'", 2),
        ("[[policy.exceptions]]\nserver = 'a'\nhost = 'a.net'\nreason = 'R'", 2),
        ("[[policy.exceptions]]\nserver = 'a'\ntool = ['b']\nreason = 'R'", 4),
    ] {
        assert_eq!(
            breaks(&format!("[policy]\n{policy}\n"), HEAD),
            [format!("mcpform.toml:{line} settings")],
            "{policy}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn its_fixes_settle_and_only_narrow(
        default in crate::tool_lists::settings(),
        entries in prop::collection::vec(prop::option::of(crate::tool_lists::settings()), 4),
        limits in prop::array::uniform3(prop::sample::select(vec!["off", "ask", "auto", "allow"])),
    ) {
        let names = ["search", "post", "wipe", "vague"];
        let configs = entries.into_iter().zip(names).filter_map(|(entry, name)| entry.map(|mut entry| { entry["name"] = json!(name); entry }));
        let mut text = agent(URL, &format!("    default_config: {default}\n    configs: {}\n", json!(configs.collect::<Vec<_>>())));
        let policy = format!("[policy]\nnew-tools = '{}'\nwrites = '{}'\ndestructive = '{}'\n", limits[0], limits[1], limits[2]);
        let levels = |text: &str| [&names[..], &["later"]].concat().iter().map(|name| analysis(text).agent.toolsets[0].access(name)).collect::<Vec<_>>();
        for _ in 0..6 {
            let findings = analyze(&policy, &[("agents/a.yaml", &text)], &with_tool_list(LIST)).findings;
            let Some(found) = findings.iter().find(|finding| finding.rule.id == "policy-level") else { break };
            let fixed = found.fixes[0].change.apply(&parse(&text)).unwrap().document.text().to_owned();
            prop_assert!(levels(&fixed).iter().zip(levels(&text)).all(|(new, old)| *new <= old), "{text}\n{fixed}");
            text = fixed;
        }
        let highest = limits.map(|limit| ["off", "ask", "auto", "allow"].iter().position(|known| *known == limit).unwrap());
        let allowed = [3, highest[1], highest[1].min(highest[2]), highest[1].min(highest[2]), highest[0]];
        prop_assert!(levels(&text).iter().zip(allowed).all(|(level, allowed)| *level as usize <= allowed), "{text}");
        prop_assert_eq!(breaks(&policy, &text), [""; 0]);
    }
}
