use crate::ReadError;
use crate::connect::UrlFault;
use crate::model::Access;
use crate::shape::agent::MAX_SERVERS;
use crate::text::shown;

/// Why a change is not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Text(mcpform_yaml::Refusal),
    #[error("This is no longer in the file.")]
    Gone,
    #[error("Part of this is in {0}. Make the change there too, or move the entry here.")]
    Included(String),
    #[error("This comes from {} along with other entries that agents share. Remove it in that file.", shown(.0))]
    SharedWithOthers(String),
    #[error("In {}: {}", shown(.0), .1)]
    In(String, Box<Refusal>),
    #[error("{} may use this too, and has a syntax error. Mend that first.", shown(.0))]
    BrokenUser(String),
    #[error("This is not the name of a server.")]
    NoServerHere,
    #[error("No server has this URL.")]
    NoSuchServer,
    #[error("This URL comes from {}. Change that variable where it is set.", shown(.0))]
    UrlFromVariable(String),
    #[error("This file is not an environment.")]
    NoEnvironment,
    #[error("Its toolset may be in an included file that cannot be read. Open its folder, or use the source.")]
    ToolsetMayBeIncluded,
    #[error("This is all that the file holds. Close the file instead.")]
    OnlyEntry,
    #[error("This file has no list of servers.")]
    NoServerList,
    #[error("This sits inside another object, which the forms do not edit. Use the source.")]
    Nested,
    #[error("{}. {}", .0, .0.help())]
    BadUrl(UrlFault),
    #[error("This file is not a whole agent.")]
    NoAgent,
    #[error("Give the server a name.")]
    NoName,
    #[error("Another server is named {}.", shown(.0))]
    NameTaken(String),
    #[error("An agent has {MAX_SERVERS} servers at most, so {left} more fit.")]
    NoRoom { left: usize },
    #[error("A toolset is waiting for a server named {}, and it lets tools {}.", shown(.0), .1.effect())]
    WaitingToolset(String, Access),
    #[error("That is not a tool's name. Put a comma between two names.")]
    NoToolName,
    #[error("Some of this toolset cannot be read. Mend its problems first.")]
    UnreadableToolset,
    #[error("This needs the server's tool list.")]
    NoToolList,
    #[error("The list calls no tool read-only, so every tool would be off.")]
    NoReadOnlyTool,
    #[error("That is so already, and nothing would change.")]
    NothingToDo,
    #[error("Write a whole number.")]
    NoNumber,
    #[error("See {0}.")]
    NoJson(ReadError),
    #[error("A key is written twice. Keep one.")]
    RepeatedKey,
    #[error("Another entry has this key.")]
    KeyTaken,
    #[error("There is no place for a comment here.")]
    NoPlaceForComment,
    #[error("Its comment says more than that. Edit it in the source.")]
    CommentSaysMore,
}

impl From<mcpform_yaml::Refusal> for Refusal {
    fn from(refusal: mcpform_yaml::Refusal) -> Self {
        Self::Text(refusal)
    }
}
