//! What the editor may ask, and the answers.

use lsp_server::ErrorCode;
use lsp_types::{
    CompletionItem, CompletionItemKind, Hover, InlayHint, InlayHintParams, Location, MarkupContent, MarkupKind,
    PrepareRenamePlaceholder, ReferenceParams, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use mcpform_core::assist::{self, Spot, Suggestion, SuggestionKind};
use mcpform_core::commands::Edit;
use mcpform_core::edit::Refusal;
use mcpform_core::files::SETTINGS_FILE;
use mcpform_core::text::shown;
use mcpform_yaml::Document;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::actions;
use crate::client::Client;
use crate::view::View;
use crate::workspace::Workspace;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("mcpform has no such method.")]
    NoMethod,
    #[error("The parameters do not fit the method.")]
    BadParams,
    #[error("The first request must be `initialize`.")]
    NotInitialized,
    #[error("This request cannot come now.")]
    OutOfTurn,
    #[error("The request was cancelled.")]
    Cancelled,
    #[error("mcpform has a bug, and could not do this. The server's log says where.")]
    Panicked,
    #[error("{0}")]
    Refused(String),
    #[error("Not every file that uses this server may be known. Mend `{SETTINGS_FILE}` first.")]
    BrokenSettings,
    #[error("Not every file that uses this server may be known: {0}.")]
    Unsearched(String),
    #[error("{} is also a part of the project in {}, whose agents would not follow.", shown(.0), shown(.1))]
    SharedWithProject(String, String),
}

impl Failure {
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NoMethod => ErrorCode::MethodNotFound,
            Self::BadParams => ErrorCode::InvalidParams,
            Self::NotInitialized => ErrorCode::ServerNotInitialized,
            Self::OutOfTurn => ErrorCode::InvalidRequest,
            Self::Cancelled => ErrorCode::RequestCanceled,
            Self::Panicked => ErrorCode::InternalError,
            Self::Refused(_) | Self::BrokenSettings | Self::Unsearched(_) | Self::SharedWithProject(..) => {
                ErrorCode::RequestFailed
            }
        }
    }
}

pub const RENAME: &str = "textDocument/rename";

pub fn capabilities() -> Value {
    json!({
        // The whole text each time, so that a message that is lost does no lasting harm.
        "textDocumentSync": { "openClose": true, "change": 1 },
        "codeActionProvider": { "codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL] },
        "completionProvider": { "triggerCharacters": ["/", "\""] },
        "definitionProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

pub fn read<P: DeserializeOwned>(params: Value) -> Result<P, Failure> {
    serde_json::from_value(params).map_err(|_| Failure::BadParams)
}

pub fn answer(workspace: &Workspace, client: &mut Client<'_>, method: &str, params: Value) -> Result<Value, Failure> {
    fn reply(result: impl Serialize) -> Result<Value, Failure> {
        Ok(json!(result))
    }
    match method {
        "textDocument/codeAction" => reply(actions::at(workspace, &client.abilities, read(params)?)),
        "textDocument/completion" => reply(completion(workspace, &read(params)?)),
        "textDocument/definition" => reply(places(workspace, &read(params)?, Spot::definitions)),
        "textDocument/hover" => reply(hover(workspace, &read(params)?, client.abilities.shows_markdown)),
        "textDocument/inlayHint" => reply(hints(workspace, &read(params)?)),
        "textDocument/prepareRename" => reply(name_to_change(workspace, &read(params)?)),
        "textDocument/references" => {
            let ReferenceParams { context, text_document_position_params: at, .. } = read(params)?;
            reply(places(workspace, &at, |spot| spot.references(context.include_declaration)))
        }
        RENAME => reply(rename(workspace, client, &read(params)?)?),
        _ => Err(Failure::NoMethod),
    }
}

fn spot<'a>(workspace: &'a Workspace, at: &TextDocumentPositionParams) -> Option<(View<'a>, &'a Document, Spot<'a>)> {
    let (view, document) = View::of(workspace, &at.text_document.uri)?;
    let offset = view.positions(document).offset(at.position);
    Some((view, document, Spot::at(&view.project.analysis, document.name(), offset)?))
}

fn completion(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<Vec<CompletionItem>> {
    let (view, document, spot) = spot(workspace, at)?;
    let (span, suggestions) = spot.complete(&view.project.files)?;
    let range = view.positions(document).range(span);
    let item = |(index, suggestion): (usize, Suggestion)| CompletionItem {
        label: suggestion.label,
        kind: Some(match suggestion.kind {
            SuggestionKind::Key => CompletionItemKind::Property,
            SuggestionKind::Value => CompletionItemKind::Value,
            SuggestionKind::File => CompletionItemKind::File,
            SuggestionKind::Folder => CompletionItemKind::Folder,
        }),
        // Not `documentation`, which some editors show as Markdown whatever it is sent as.
        detail: Some(suggestion.help.replace('`', "")).filter(|help| !help.is_empty()),
        sort_text: Some(format!("{index:05}")),
        text_edit: Some(TextEdit { range, new_text: suggestion.insert }.into()),
        ..CompletionItem::default()
    };
    Some(suggestions.into_iter().enumerate().map(item).collect())
}

fn hover(workspace: &Workspace, at: &TextDocumentPositionParams, is_markdown: bool) -> Option<Hover> {
    let (view, document, spot) = spot(workspace, at)?;
    let (span, value) = spot.hover()?;
    let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    Some(Hover { contents: MarkupContent { kind, value }.into(), range: Some(view.positions(document).range(span)) })
}

fn hints(workspace: &Workspace, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
    let (view, document) = View::of(workspace, &params.text_document.uri)?;
    let positions = view.positions(document);
    let visible = positions.offset(params.range.start)..=positions.offset(params.range.end);
    let hint = |hint: assist::LevelHint| InlayHint {
        position: positions.position(hint.offset),
        label: hint.label.into(),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    };
    let all = assist::level_hints(&view.project.analysis, document.name());
    Some(all.into_iter().filter(|hint| visible.contains(&hint.offset)).map(hint).collect())
}

fn places<'a>(
    workspace: &'a Workspace,
    at: &TextDocumentPositionParams,
    find: impl FnOnce(Spot<'a>) -> Vec<mcpform_core::Location>,
) -> Option<Vec<Location>> {
    let (view, _, spot) = spot(workspace, at)?;
    Some(find(spot).iter().filter_map(|location| view.location(location)).collect())
}

fn name_to_change(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<PrepareRenamePlaceholder> {
    let (view, document, spot) = spot(workspace, at)?;
    let (span, placeholder) = spot.server_name()?;
    Some(PrepareRenamePlaceholder { range: view.positions(document).range(span), placeholder })
}

fn rename(
    workspace: &Workspace,
    client: &mut Client<'_>,
    params: &RenameParams,
) -> Result<Option<WorkspaceEdit>, Failure> {
    let Some((view, _, spot)) = spot(workspace, &params.text_document_position_params) else { return Ok(None) };
    if let Some(error) = &view.project.walk_error {
        return Err(Failure::Unsearched(error.clone()));
    } else if !view.project.analysis.settings_problems().is_empty() {
        return Err(Failure::BrokenSettings);
    }
    let refused = |refusal: Refusal| Failure::Refused(view.masked(refusal.to_string()));
    let plan = spot.rename(&params.new_name).map_err(refused)?;
    for other in workspace.projects.iter().filter(|other| other.home != view.project.home) {
        let is_shared = |edit: &&Edit| other.has(&other.name(&view.project.path(&edit.file)));
        if let Some(edit) = plan.edits.iter().find(is_shared) {
            return Err(Failure::SharedWithProject(edit.file.to_string(), other.home.root.clone()));
        }
    }
    let rewrites = plan.apply(&view.project.files).map_err(refused)?;
    for left in plan.left {
        client.warn(left);
    }
    let changes = rewrites.iter().map(|rewrite| (&*rewrite.before, &rewrite.edited.splices[..]));
    Ok(Some(view.edit(changes, &client.abilities)))
}
