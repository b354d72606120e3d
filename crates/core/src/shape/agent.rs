//! The body of a request that creates an agent.

use super::Shape::{Any, Bool, Either, Integer, List, Object, Open, OrPath, Pairs, Tagged, Text, Word};
use super::{Field, Shape, UNLIMITED, Variant, nullable, optional, required};

pub const MAX_SERVERS: usize = 20;
pub(crate) const MAX_DOMAINS: usize = 64;
pub const MAX_TOOLS: usize = 256;
pub const MAX_SERVER_NAME: usize = 255;
pub const MCP_TOOLSET: &str = "mcp_toolset";
pub const BUILT_IN_TOOLSET: &str = "agent_toolset_20260401";
pub const MEMORY_TOOLSET: &str = "memory_toolset_20261030";
pub const GATEWAY: &str = "aws_agentcore_gateway";
pub const EFFORTS: &[&str] = &["low", "medium", "high", "xhigh", "max"];
pub const SPEEDS: &[&str] = &["standard", "fast"];

/// The id is an open string. These are the ones that the SDK and the docs list.
pub const MODELS: &[&str] = &[
    "claude-opus-5-6", "claude-sonnet-5-6", "claude-fable-5-2", "claude-haiku-5-5", "claude-sonnet-5-5",
    "claude-opus-5-5", "claude-fable-5-1", "claude-sonnet-5", "claude-fable-5", "claude-opus-5", "claude-opus-4-8",
    "claude-opus-4-7", "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5", "claude-haiku-4-5-20251001",
    "claude-opus-4-5", "claude-opus-4-5-20251101", "claude-mythos-5-2", "claude-mythos-5-1", "claude-mythos-5",
    "claude-mythos-preview",
];

/// Where a new key goes among those that are there.
pub const KEY_ORDER: &[&str] = &[
    "type", "name", "id", "effort", "speed", "model", "description", "system", "url", "mcp_servers", "tools",
    "mcp_server_name", "default_config", "configs", "enabled", "permission_policy",
];

pub static AGENT: Shape = Object(&[
    NAME,
    required("model", MODEL, "A model id, or an object with `id`, `effort` and `speed`."),
    DESCRIPTION,
    SYSTEM,
    SERVERS,
    TOOLS,
    SKILLS,
    LABELS,
    nullable("multiagent", MULTIAGENT, "The agents that this one may delegate to."),
    nullable("execution_identity", IDENTITY, "Whom the sandbox runs as."),
]);

pub(super) const NAME: Field =
    required("name", Text(1, 256), "The agent's name. `ant apply` takes it from the file name when it is missing.");
pub(super) const DESCRIPTION: Field = nullable("description", Text(0, 2_048), "What the agent is for.");
pub(super) const SYSTEM: Field =
    nullable("system", Text(0, 100_000), "The system prompt. In a Markdown file, the body is the prompt.");
pub(super) const SERVERS: Field = optional(
    "mcp_servers",
    List(&SERVER_OR_PATH, 0, UNLIMITED),
    "Remote MCP servers. Each needs one `mcp_toolset` in `tools`.",
);
pub(super) const TOOLS: Field = optional(
    "tools",
    List(&TOOL_OR_PATH, 0, UNLIMITED),
    "The built-in toolset, a toolset for each MCP server, and custom tools.",
);
pub(super) const SKILLS: Field = optional(
    "skills",
    List(&OrPath(&SKILL), 0, UNLIMITED),
    "Skills by id, or by path under `ant apply`. They need the `read` tool.",
);
pub(super) const LABELS: Field = optional("metadata", Pairs(16, 64, &Text(0, 512)), "Your own labels, as text.");

pub(super) const MODEL_ID: Field = required("id", Text(1, UNLIMITED), "The model's id.");
pub(super) const EFFORT: Field = nullable(
    "effort",
    Either(&Word(EFFORTS), &Object(&[required("type", Word(EFFORTS), "The level.")])),
    "How hard the model works. The default depends on the model.",
);

pub(super) const MODEL: Shape = Either(
    &Text(1, UNLIMITED),
    &Object(&[
        MODEL_ID,
        EFFORT,
        nullable("speed", Word(SPEEDS), "`standard` unless set. Not every model has `fast`."),
        nullable("inference_geo", Text(0, UNLIMITED), "Where inference runs, such as `us` or `global`."),
    ]),
);

pub(super) const SERVER_NAME: Field =
    required("name", Text(1, MAX_SERVER_NAME), "The name that the server's toolset refers to.");

static SERVER_OR_PATH: Shape = OrPath(&SERVER);
static TOOL_OR_PATH: Shape = OrPath(&TOOL);

pub static SERVER: Shape = Tagged(
    "type",
    &[(
        "url",
        &[
            SERVER_NAME,
            required("url", Text(0, 2_048), "The server's endpoint. Vault credentials are matched against it."),
        ],
    )],
);

pub static TOOL: Shape = Tagged("type", &[MCP_TOOLS, BUILT_IN_TOOLS, CUSTOM_TOOL]);

pub(super) const MCP_TOOLS: Variant = (
    MCP_TOOLSET,
    &[
        required("mcp_server_name", Text(1, MAX_SERVER_NAME), "The `name` of an entry in `mcp_servers`."),
        DEFAULT_CONFIG,
        optional(
            "configs",
            List(&MCP_CONFIG, 0, UNLIMITED),
            "Settings for single tools. What an entry leaves out comes from `default_config`.",
        ),
    ],
);

pub(super) const BUILT_IN_TOOLS: Variant = (
    BUILT_IN_TOOLSET,
    &[DEFAULT_CONFIG, optional("configs", List(&BUILT_IN_CONFIG, 0, UNLIMITED), "Settings for single built-in tools.")],
);

pub(super) const CUSTOM_TOOL: Variant = (
    "custom",
    &[
        required("name", Text(1, 128), "Letters, digits, `_` and `-`."),
        required("description", Text(1, UNLIMITED), "Tells the model when to call the tool."),
        required("input_schema", INPUT_SCHEMA, "A JSON Schema for the tool's input."),
        POLICY,
    ],
);

const ENABLED: Field =
    nullable("enabled", Bool, "Whether the agent has the tool. Unless set, it follows the default, and then is true.");

const POLICY: Field = nullable(
    "permission_policy",
    Tagged("type", &[("always_ask", &[]), ("auto", &[]), ("always_allow", &[])]),
    "Whether a call waits for approval. Unless set, MCP tools ask and all others run.",
);

pub(super) const DEFAULT_CONFIG: Field = nullable(
    "default_config",
    Object(&[ENABLED, POLICY]),
    "Settings for every tool that `configs` leaves alone, and any added later.",
);

const MCP_CONFIG: Shape = Object(&[
    required("name", Text(1, 128), "The tool's name as the server lists it, with no prefix or wildcard."),
    ENABLED,
    POLICY,
]);

const TOOL_TYPE: Field = optional("type", Text(0, UNLIMITED), "The same as `name`. It can be left out.");
pub(super) const PLAIN_TOOL: &[Field] = &[TOOL_TYPE, ENABLED, POLICY];
const ALLOWED_DOMAINS: Field =
    nullable("allowed_domains", List(&Text(1, 255), 1, MAX_DOMAINS), "Only these domains, subdomains included.");
const BLOCKED_DOMAINS: Field =
    nullable("blocked_domains", List(&Text(1, 255), 1, MAX_DOMAINS), "All but these domains, subdomains included.");

pub static BUILT_IN_CONFIG: Shape = Tagged(
    "name",
    &[
        ("bash", PLAIN_TOOL),
        ("edit", PLAIN_TOOL),
        ("read", PLAIN_TOOL),
        ("write", PLAIN_TOOL),
        ("glob", PLAIN_TOOL),
        ("grep", PLAIN_TOOL),
        (
            "web_fetch",
            &[
                TOOL_TYPE,
                ENABLED,
                POLICY,
                ALLOWED_DOMAINS,
                BLOCKED_DOMAINS,
                nullable("max_content_tokens", Integer(1, i32::MAX as i64), "The most tokens that one page may add."),
                nullable(
                    "url_sources",
                    Object(URL_SOURCES),
                    "Where a URL must have appeared before it may be fetched.",
                ),
            ],
        ),
        (
            "web_search",
            &[
                TOOL_TYPE,
                ENABLED,
                POLICY,
                ALLOWED_DOMAINS,
                BLOCKED_DOMAINS,
                nullable(
                    "user_location",
                    Tagged("type", &[("approximate", LOCATION)]),
                    "Where searches seem to come from.",
                ),
            ],
        ),
    ],
);

pub const ALL_OR_NONE: &[&str] = &["all", "none"];
const TOOL_REFERENCE: Shape =
    Tagged("type", &[("tool_reference", &[required("name", Text(1, 128), "A tool's name.")])]);
const SOURCE_TOOLS: &[Field] = &[required("tools", List(&TOOL_REFERENCE, 1, 128), "The tools that are meant.")];
const TOOL_SOURCE: Shape = Either(
    &Word(ALL_OR_NONE),
    &Tagged("type", &[("all", &[]), ("none", &[]), ("only", SOURCE_TOOLS), ("except", SOURCE_TOOLS)]),
);

pub const URL_SOURCES: &[Field] = &[
    nullable(
        "user_input",
        Either(&Word(ALL_OR_NONE), &Tagged("type", &[("all", &[]), ("none", &[])])),
        "URLs in the user's messages",
    ),
    nullable("client_tool_results", TOOL_SOURCE, "URLs from custom tools"),
    nullable("server_tool_results", TOOL_SOURCE, "URLs from searches and fetched pages"),
];

pub const LOCATION: &[Field] = &[
    nullable("city", Text(1, 255), "City"),
    nullable("region", Text(1, 255), "Region"),
    nullable("country", Text(0, UNLIMITED), "Country code"),
    nullable("timezone", Text(1, 255), "Time zone"),
];

const INPUT_SCHEMA: Shape = Open(&[
    required("type", Word(&["object"]), "Always `object`."),
    nullable("properties", Pairs(UNLIMITED, UNLIMITED, &Any), "A schema for each input."),
    nullable("required", List(&Text(0, UNLIMITED), 0, UNLIMITED), "The inputs that must be given."),
]);

const SKILL_FIELDS: &[Field] = &[
    required("skill_id", Text(1, 64), "The skill's id."),
    nullable("version", Text(1, 64), "A version, as text. The latest unless set."),
];
const SKILL: Shape = Tagged("type", &[("anthropic", SKILL_FIELDS), ("custom", SKILL_FIELDS)]);

pub(super) const AGENT_ID: Field = required("id", Text(1, 128), "The agent's id.");
pub(super) const VERSION: Field =
    optional("version", Integer(1, i32::MAX as i64), "The version to pin. The latest unless set.");
pub(super) const BY_ID: &[Field] = &[AGENT_ID, VERSION];
const ADVISOR: &[Field] = &[required("model", Text(1, 256), "The advisor's model.")];
const ROSTER_ENTRY: Shape =
    Either(&Text(1, 128), &Tagged("type", &[("agent", BY_ID), ("self", &[]), ("advisor", ADVISOR)]));
pub(super) const DELEGATE: Shape = Either(&Text(1, 128), &Tagged("type", &[("agent", BY_ID), ("self", &[])]));

const DELEGATION: Shape = Tagged(
    "type",
    &[
        ("disabled", &[]),
        (
            "enabled",
            &[
                nullable(
                    "inline_agents",
                    Tagged("type", &[("enabled", &[]), ("disabled", &[])]),
                    "Agents made up on the spot, with this agent's tools. On unless set.",
                ),
                nullable("predefined_agents", List(&OrPath(&DELEGATE), 0, 20), "Saved agents, by id or by path."),
            ],
        ),
    ],
);

const MULTIAGENT: Shape = Tagged(
    "type",
    &[
        ("coordinator", &[required("agents", List(&OrPath(&ROSTER_ENTRY), 1, 20), "The roster, by id or by path.")]),
        (
            "multiagent_20261001",
            &[
                nullable("subagents", DELEGATION, "On unless set."),
                nullable("workflows", DELEGATION, "On unless set."),
                nullable("advisor", Tagged("type", &[("disabled", &[]), ("enabled", ADVISOR)]), "Off unless set."),
            ],
        ),
    ],
);

pub(super) const AWS_ROLE: Variant = ("aws_role", &[required("role_arn", Text(1, 2_048), "The role to assume.")]);
const IDENTITY: Shape = Tagged("type", &[("service_account", &[]), AWS_ROLE]);
